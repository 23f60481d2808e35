//! Passing arrays to and from CUDA libraries by DLPack. The host's arrays go through NumPy.
//!
//! Both ways use the unversioned capsule, which every version of the protocol lets a producer give and a consumer ask for.

use std::any::Any;
use std::ffi::{CStr, c_void};
use std::ptr::{NonNull, null_mut};

use lanework::{Error, Result, Tier};
use pyo3::exceptions::PyBufferError;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::buffer::Buffer;
use crate::process::{Held, detached, gpu};

const CAPSULE: &CStr = c"dltensor";

const CUDA: i32 = 2;

/// DLPack's code and bits for each of NumPy's types.
const TYPES: [(&str, u8, u8); 14] = [
    ("int8", 0, 8),
    ("int16", 0, 16),
    ("int32", 0, 32),
    ("int64", 0, 64),
    ("uint8", 1, 8),
    ("uint16", 1, 16),
    ("uint32", 1, 32),
    ("uint64", 1, 64),
    ("float16", 2, 16),
    ("float32", 2, 32),
    ("float64", 2, 64),
    ("complex64", 5, 64),
    ("complex128", 5, 128),
    ("bool", 6, 8),
];

/// `DLManagedTensor`, with the fields of its `DLTensor` first.
#[repr(C)]
struct Tensor {
    data: *mut c_void,
    device_type: i32,
    device_id: i32,
    ndim: i32,
    code: u8,
    bits: u8,
    lanes: u16,
    shape: *mut i64,
    strides: *mut i64,
    byte_offset: u64,
    manager: *mut c_void,
    deleter: Option<unsafe extern "C" fn(*mut Tensor)>,
}

/// A tensor, with all that it points to.
#[repr(C)]
struct Export {
    tensor: Tensor,
    _sizes: Vec<i64>,
    _memory: Held<Box<dyn Any + Send>>,
}

unsafe extern "C" fn delete(tensor: *mut Tensor) {
    // SAFETY: it is the start of the box that `export_to_cuda` gave up, and is deleted once.
    drop(unsafe { Box::from_raw(tensor.cast::<Export>()) });
}

/// A consumer renames the capsule, and then calls the deleter itself.
unsafe extern "C" fn delete_unless_taken(capsule: *mut ffi::PyObject) {
    // SAFETY: Python calls this with the capsule, which under its first name still owns the tensor.
    unsafe {
        if ffi::PyCapsule_IsValid(capsule, CAPSULE.as_ptr()) == 1 {
            delete(ffi::PyCapsule_GetPointer(capsule, CAPSULE.as_ptr()).cast());
        }
    }
}

fn refusal(message: &'static str) -> Error {
    Error::caller(PyBufferError::new_err(message))
}

#[cfg(feature = "cuda")]
mod cuda {
    use std::sync::Arc;

    pub use lanework::interop::cuda::device_ordinal;
    use lanework::interop::cuda::{self, Loan};
    use lanework::{Array, Element};

    use super::*;
    use crate::typed::typed;

    /// The loan is dropped before what it borrows from.
    struct Lent<T: Element>(Loan<'static, T>, #[expect(dead_code)] Box<dyn Any + Send>);

    // SAFETY: a loan holds only addresses and handles of the driver, which any thread may use.
    unsafe impl<T: Element> Send for Lent<T> {}

    /// A device pointer to the elements, or to a copy of them, and what keeps it valid.
    pub fn lend(buffer: Py<Buffer>, shares: bool) -> Result<(u64, Box<dyn Any + Send>)> {
        typed!(buffer.get().dtype(), T in all => {
            let (array, owner): (*const Array<T>, Box<dyn Any + Send>) = match shares {
                true => (buffer.get().array::<T>()?, Box::new(buffer)),
                false => buffer.get().copied::<T>().map(Arc::new).map(|copy| (Arc::as_ptr(&copy), Box::new(copy) as _))?,
            };
            // SAFETY: the array stays in its place while its owner lives, which is longer than the loan does.
            let lent = Lent(cuda::lend(unsafe { &*array })?, owner);
            if shares && lent.0.is_copy() {
                return Err(refusal("only an array of 8 MiB or more in one binding can be shared without a copy"));
            }
            Ok((lent.0.address(), Box::new(lent) as _))
        })
    }

    /// # Safety
    /// The address has that many elements.
    pub unsafe fn copy_from(dtype: &str, address: u64, len: usize) -> Result<Buffer> {
        // SAFETY: the caller's promise.
        typed!(dtype, T in all => Ok(unsafe { cuda::copy_from::<T>(gpu()?, address, len) }?.into()))
    }
}

#[cfg(not(feature = "cuda"))]
mod cuda {
    use super::*;

    const ABSENT: &str = "this build lacks the cuda feature";

    pub fn device_ordinal(_: &lanework::Gpu) -> Result<usize> {
        Err(refusal(ABSENT))
    }

    pub fn lend(_: Py<Buffer>, _: bool) -> Result<(u64, Box<dyn Any + Send>)> {
        Err(refusal(ABSENT))
    }

    pub unsafe fn copy_from(_: &str, _: u64, _: usize) -> Result<Buffer> {
        Err(refusal(ABSENT))
    }
}

/// CUDA's number for the card, if arrays can be passed to CUDA.
#[pyfunction]
pub fn cuda_ordinal(py: Python<'_>) -> PyResult<Option<usize>> {
    detached(py, || (gpu()?.tier() == Tier::Cuda).then(|| cuda::device_ordinal(gpu()?)).transpose())
}

#[pyfunction]
pub fn export_to_cuda<'py>(
    py: Python<'py>,
    buffer: Py<Buffer>,
    dtype: &str,
    shape: Vec<i64>,
    shares: bool,
) -> PyResult<Bound<'py, PyCapsule>> {
    let known = TYPES.into_iter().find(|known| known.0 == dtype);
    let (_, code, bits) = known.ok_or_else(|| PyBufferError::new_err("DLPack has no such type"))?;
    let (ordinal, (address, memory)) =
        detached(py, || Ok((cuda::device_ordinal(gpu()?)?, cuda::lend(buffer, shares)?)))?;
    let strides = (1..=shape.len()).map(|axis| shape[axis..].iter().product());
    let mut sizes = Vec::from_iter(shape.iter().copied().chain(strides));
    let tensor = Tensor {
        data: address as *mut c_void,
        device_type: CUDA,
        device_id: ordinal as i32,
        ndim: shape.len() as i32,
        code,
        bits,
        lanes: 1,
        shape: sizes.as_mut_ptr(),
        strides: sizes.as_mut_ptr().wrapping_add(shape.len()),
        byte_offset: 0,
        manager: null_mut(),
        deleter: Some(delete),
    };
    let export = NonNull::from(Box::leak(Box::new(Export { tensor, _sizes: sizes, _memory: Held::new(memory) })));
    // SAFETY: the tensor lives until the destructor or a consumer deletes it.
    unsafe { PyCapsule::new_with_pointer_and_destructor(py, export.cast(), CAPSULE, Some(delete_unless_taken)) }
}

/// A copy of the memory from a tensor's lowest element to its highest, with its type, shape and strides.
#[pyfunction]
pub fn import_from_cuda(
    py: Python<'_>,
    capsule: Bound<'_, PyCapsule>,
) -> PyResult<(Buffer, &'static str, Vec<i64>, Vec<i64>)> {
    // SAFETY: a capsule of this name holds a tensor, which lives as long as it does. It is not taken, so it deletes that.
    let tensor = unsafe { capsule.pointer_checked(Some(CAPSULE))?.cast::<Tensor>().as_ref() };
    let known = TYPES.into_iter().find(|&(_, code, bits)| (code, bits, 1) == (tensor.code, tensor.bits, tensor.lanes));
    let (dtype, _, bits) =
        known.ok_or_else(|| PyBufferError::new_err("NumPy has no type for this tensor's elements"))?;
    // SAFETY: the shape, and the strides unless they are null, have a number for each dimension.
    let read = |sizes: *mut i64| Vec::from_iter((0..tensor.ndim as usize).map(|axis| unsafe { *sizes.add(axis) }));
    let (shape, bytes) = (read(tensor.shape), i64::from(bits / 8));
    let strides: Vec<i64> = match tensor.strides.is_null() {
        true => (1..=shape.len()).map(|axis| shape[axis..].iter().product()).collect(),
        // CuPy divides a negative stride's bytes as an unsigned number. Multiplying it back wraps to the right ones.
        false => read(tensor.strides).iter().map(|stride| stride.wrapping_mul(bytes) / bytes).collect(),
    };
    let reaches = shape.iter().zip(&strides).map(|(size, stride)| (size - 1) * stride);
    let (lowest, span) = (reaches.clone().map(|reach| reach.min(0)).sum::<i64>(), reaches.map(i64::abs).sum::<i64>());
    let address = (tensor.data as u64 + tensor.byte_offset).wrapping_add_signed(lowest * bytes);
    let (len, stored) =
        (if shape.contains(&0) { 0 } else { span as usize + 1 }, if dtype == "bool" { "uint8" } else { dtype });
    // SAFETY: the tensor has its elements at these addresses, on the card that Python has checked.
    let buffer = detached(py, || unsafe { cuda::copy_from(stored, address, len) })?;
    Ok((buffer, dtype, shape, strides))
}
