//! A flat array on the device, which never changes.

use lanework::primitives::cast;
use lanework::{Array, Complex, Recorder, Result, f16};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;

use crate::errors::value_error;
use crate::process::{detached, gpu};
use crate::typed::{Dtype, Typed, typed};

#[pyclass(frozen, module = "lanework._native")]
pub struct Buffer {
    pub array: Typed,
    #[pyo3(get)]
    pub size: usize,
}

impl<T: Dtype> From<Array<T>> for Buffer {
    fn from(array: Array<T>) -> Self {
        Self { size: array.len(), array: Typed::new::<T>(array) }
    }
}

impl Buffer {
    pub fn array<T: Dtype>(&self) -> Result<&Array<T>> {
        self.array.get()
    }

    /// An array to change.
    pub fn copied<T: Dtype>(&self) -> Result<Array<T>> {
        made(self.size, |rec, copy| rec.copy(self.array::<T>()?, copy))
    }
}

/// A new array of zeros, after `record` has worked on it.
pub fn made<T: Dtype>(
    len: usize,
    record: impl FnOnce(&mut Recorder<'_>, &mut Array<T>) -> Result<()>,
) -> Result<Array<T>> {
    let (mut array, mut rec) = (gpu()?.zeros(len)?, gpu()?.record());
    record(&mut rec, &mut array)?;
    rec.submit().map(|()| array)
}

/// A copy of the guess, or else zeros.
pub fn starting_from<T: Dtype>(guess: Option<&Buffer>, len: usize) -> Result<Array<T>> {
    guess.map_or_else(|| gpu()?.zeros(len), Buffer::copied)
}

pub fn elements_of<T: bytemuck::Pod>(data: &PyBuffer<u8>) -> Result<&[T]> {
    let bytes = data.as_slice_ptr().ok_or_else(|| value_error("the data is not contiguous"))?;
    // SAFETY: the exporter keeps the memory while `data` lives. As with NumPy's own calls, no other thread may write it.
    let bytes = if bytes.is_empty() { return Ok(&[]) } else { unsafe { bytes.as_ref() } };
    bytemuck::try_cast_slice(bytes).map_err(|_| value_error("the data is not aligned"))
}

/// Lends the memory of an array that the package has just made for a result.
pub fn fill<T: bytemuck::Pod>(data: &PyBuffer<u8>, write: impl FnOnce(&mut [T]) -> Result<()>) -> Result<()> {
    let bytes = data.as_slice_ptr().filter(|_| !data.readonly());
    let mut bytes = bytes.ok_or_else(|| value_error("the result cannot be written"))?;
    // SAFETY: the exporter keeps the memory while `data` lives, and nothing else has seen the array.
    let bytes = if bytes.is_empty() { return write(&mut []) } else { unsafe { bytes.as_mut() } };
    write(bytemuck::try_cast_slice_mut(bytes).map_err(|_| value_error("the result is not aligned"))?)
}

#[pymethods]
impl Buffer {
    #[new]
    fn new(py: Python<'_>, data: PyBuffer<u8>, dtype: &str) -> PyResult<Self> {
        detached(py, || typed!(dtype, T in all => Ok(gpu()?.upload::<T>(elements_of(&data)?)?.into())))
    }

    #[getter]
    pub fn dtype(&self) -> &'static str {
        self.array.dtype
    }

    fn read_into(&self, py: Python<'_>, data: PyBuffer<u8>) -> PyResult<()> {
        detached(py, || typed!(self.dtype(), T in all => fill(&data, |data| self.array::<T>()?.read_into(data))))
    }

    fn slice(&self, py: Python<'_>, start: usize, end: usize) -> PyResult<Self> {
        detached(py, || {
            typed!(self.dtype(), T in all => {
                let part = self.array::<T>()?.slice(start..end)?;
                Ok(made(part.len(), |rec, copy| rec.copy(part, copy))?.into())
            })
        })
    }

    /// Among floats, among complex numbers, or from an integer to one of 32 or 64 bits.
    fn convert(&self, py: Python<'_>, dtype: &str) -> PyResult<Self> {
        macro_rules! among {
            ($types:tt) => {
                typed!(self.dtype(), T in $types => typed!(dtype, U in $types => {
                    Ok(made::<U>(self.size, |rec, result| rec.convert(self.array::<T>()?, result))?.into())
                }))
            };
        }
        detached(py, || match self.dtype() {
            "float16" | "float32" | "float64" => among!([f16, f32, f64]),
            "complex64" | "complex128" => among!([Complex<f32>, Complex<f64>]),
            integer => typed!(integer, T in integers => typed!(dtype, U in [u32, i32, u64, i64] => {
                Ok(made::<U>(self.size, |rec, result| cast(rec, self.array::<T>()?, result))?.into())
            })),
        })
    }
}
