//! Lending arrays to the caller's own CUDA code.

use std::fmt;

use super::Cuda;
use super::driver::Memory;
use crate::gpu::ARRAY_USAGE;
use crate::{Array, Element, Gpu, Result, View, ViewMut};

/// An array that CUDA code may use, until this is finished or dropped.
#[must_use = "the address is valid only while the loan lasts"]
pub struct Loan<'a, T: Element> {
    cuda: &'a Cuda,
    address: u64,
    len: usize,
    /// Where the elements are, if the array itself cannot be shared.
    copy: Option<Memory>,
    /// Where a copy goes back to.
    home: Option<ViewMut<'a, T>>,
}

/// The number that CUDA gives `gpu`'s card, as `cudaSetDevice` takes it. Loans are in its primary context.
pub fn device_ordinal(gpu: &Gpu) -> Result<usize> {
    Ok(gpu.required_cuda()?.driver.ordinal())
}

/// A new array of zeros that is lent without a copy however short it is, as any array of 8 MiB or more is.
/// It takes at least that much memory.
pub fn zeros<T: Element>(gpu: &Gpu, len: usize) -> Result<Array<T>> {
    let bytes = gpu.required_cuda()?.smallest_shared();
    if gpu.padded_bytes::<T>(len)? >= bytes {
        return gpu.zeros(len);
    }
    Ok(gpu.array_in(gpu.allocate(bytes, ARRAY_USAGE)?, len))
}

/// Waits for all the context's CUDA work, and copies `len` elements at a device pointer into a new array.
///
/// # Safety
/// The address is in the primary context of `gpu`'s card, and has that many elements until this returns.
pub unsafe fn copy_from<T: Element>(gpu: &Gpu, address: u64, len: usize) -> Result<Array<T>> {
    let (cuda, mut array) = (gpu.required_cuda()?, gpu.zeros(len)?);
    if len > 0 {
        let loan = lend_mut(&mut array)?;
        cuda.driver.wait_for_context()?;
        // SAFETY: the caller's promise, and the loan has as many elements. Its end waits for the copy.
        unsafe { cuda.driver.copy(address, loan.address(), len * size_of::<T>()) }?;
        loan.finish()?;
    }
    Ok(array)
}

/// Waits for the submitted work, and lends `view` for reading.
pub fn lend<'a, T: Element>(view: impl Into<View<'a, T>>) -> Result<Loan<'a, T>> {
    let view = view.into();
    let cuda = view.gpu().required_cuda()?;
    cuda.driver.status()?;
    view.gpu().wait()?;
    let region = (view.segment_count() == 1).then(|| view.region());
    let shared = region.and_then(|region| Some(cuda.driver.address(region.buffer)? + region.bytes.start));
    let mut loan = Loan { cuda, address: shared.unwrap_or(0), len: view.len(), copy: None, home: None };
    if shared.is_none() {
        let elements = view.to_vec()?;
        let bytes = bytemuck::cast_slice(&elements);
        loan.address = loan.copy.insert(cuda.driver.upload(bytes, bytes.len() as u64)?).address();
    }
    Ok(loan)
}

/// Waits for the submitted work, and lends `view` for reading and writing.
pub fn lend_mut<'a, T: Element>(view: impl Into<ViewMut<'a, T>>) -> Result<Loan<'a, T>> {
    let view = view.into();
    let mut loan = lend(view.lasting_view())?;
    loan.home = Some(view);
    Ok(loan)
}

impl<T: Element> Loan<'_, T> {
    /// The device pointer of the first element. The others follow it.
    pub fn address(&self) -> u64 {
        self.address
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether CUDA sees a copy that went through the host, because the array could not be shared. That is so for an
    /// array under 8 MiB that is not from [`zeros`], for a wrapped buffer, and for a view across two segments.
    pub fn is_copy(&self) -> bool {
        self.copy.is_some()
    }

    /// Waits for all the context's CUDA work, on any stream, and gives the array back with what was written.
    /// Dropping the loan does the same, but can only log an error.
    pub fn finish(mut self) -> Result<()> {
        self.give_back()
    }

    fn give_back(&mut self) -> Result<()> {
        let (copy, home) = (self.copy.take(), self.home.take());
        self.cuda.driver.wait_for_context()?;
        let Some((copy, mut home)) = copy.zip(home) else { return Ok(()) };
        let mut elements = vec![T::zeroed(); self.len];
        copy.read(bytemuck::cast_slice_mut(&mut elements))?;
        home.write(&elements)
    }
}

impl<T: Element> Drop for Loan<'_, T> {
    fn drop(&mut self) {
        self.give_back().unwrap_or_else(|error| log::error!("an array did not come back from CUDA: {error}"));
    }
}

impl<T: Element> fmt::Debug for Loan<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Loan<{}>[{}] at {:#x}", T::WGSL.name, self.len, self.address)
    }
}
