//! Typed arrays that own device memory.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Range, RangeBounds};

use super::memory::{ARRAY_USAGE, Allocation};
use super::{Gpu, Readback, View, ViewMut, scratch};
use crate::error::check_limit;
use crate::{Element, Error, Result};

/// The device memory behind an array.
pub(crate) struct Storage {
    pub(super) gpu: Gpu,
    /// Whole buffers. Until kernels can walk several, a second one is a limit error.
    pub(super) segments: Vec<Allocation>,
    pooled: bool,
}

impl Drop for Storage {
    fn drop(&mut self) {
        for segment in self.segments.drain(..) {
            if self.pooled {
                self.gpu.0.scratch.put(segment, scratch::MOST_IDLE);
            } else {
                self.gpu.recycle(segment);
            }
        }
    }
}

/// An array in device memory, freed when it is dropped and recorded work has finished with it.
///
/// Operations take `&array`, `&mut array`, or a [`View`] or [`ViewMut`] of a range.
///
/// ```
/// let gpu = lanework::Gpu::open()?;
/// let mut array = gpu.upload(&[1u32, 2, 3, 4])?;
/// array.slice_mut(1..3)?.write(&[20, 30])?;
/// assert_eq!(array.to_vec()?, [1, 20, 30, 4]);
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct Array<T> {
    storage: Storage,
    /// In elements from the start of the storage.
    range: Range<usize>,
    element: PhantomData<T>,
}

impl Gpu {
    /// A new array of `len` elements with every byte zero.
    pub fn zeros<T: Element>(&self, len: usize) -> Result<Array<T>> {
        let allocation = self.allocate(self.padded_bytes::<T>(len)?, ARRAY_USAGE)?;
        Ok(Array::new(self, allocation, 0..len))
    }

    /// A new array that holds a copy of `data`. See [`ViewMut::write`] for when this waits.
    pub fn upload<T: Element>(&self, data: &[T]) -> Result<Array<T>> {
        let array = self.zeros(data.len())?;
        self.write_padded(array.view().region().buffer, bytemuck::cast_slice(data))?;
        Ok(array)
    }

    /// The size of the buffer for an array: whole packs, and never empty.
    pub(crate) fn padded_bytes<T: Element>(&self, len: usize) -> Result<u64> {
        check_element::<T>()?;
        let bytes = (len as u64).saturating_mul(size_of::<T>() as u64);
        let what = format_args!("bytes in an array of {len} {} on this adapter", T::WGSL.name);
        check_limit(what, bytes, self.capabilities().binding_bytes)?;
        Ok(bytes.max(1).next_multiple_of(16))
    }
}

/// Fails unless WGSL could have a type of this size.
pub(super) fn check_element<T: Element>() -> Result<()> {
    let (name, bytes) = (T::WGSL.name, size_of::<T>());
    if bytes == 0 || (bytes % 4 != 0 && !T::WGSL.is_narrow()) || bytes != T::WGSL.bytes {
        return Err(Error::invalid(format!(
            "the element type {name} has {bytes} bytes; it needs a positive multiple of 4, and `WgslType::new::<Self>`"
        )));
    }
    Ok(())
}

impl<T: Element> Array<T> {
    pub(super) fn new(gpu: &Gpu, allocation: Allocation, range: Range<usize>) -> Self {
        let storage = Storage { gpu: gpu.clone(), segments: vec![allocation], pooled: false };
        Self { storage, range, element: PhantomData }
    }

    pub(super) fn pooled(gpu: &Gpu, allocation: Allocation, len: usize) -> Self {
        let mut array = Self::new(gpu, allocation, 0..len);
        array.storage.pooled = true;
        array
    }

    /// The same storage as `len` elements of another type.
    pub(super) fn reinterpret<U>(self, len: usize) -> Array<U> {
        Array { storage: self.storage, range: 0..len, element: PhantomData }
    }

    /// The device that holds the array.
    pub fn gpu(&self) -> &Gpu {
        &self.storage.gpu
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.range.len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.range.is_empty()
    }

    /// The whole array, for reading.
    pub fn view(&self) -> View<'_, T> {
        View::new(&self.storage, self.range.clone())
    }

    /// The whole array, for writing.
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        ViewMut(self.view())
    }

    /// A range of the array, for reading.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<View<'_, T>> {
        self.view().slice(range)
    }

    /// A range of the array, for writing.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> {
        self.slice(range).map(ViewMut)
    }

    /// See [`ViewMut::write`].
    pub fn write(&mut self, data: &[T]) -> Result<()> {
        self.view_mut().write(data)
    }

    /// See [`View::to_vec`].
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.view().to_vec()
    }

    /// See [`View::read_into`].
    pub fn read_into(&self, destination: &mut [T]) -> Result<()> {
        self.view().read_into(destination)
    }

    /// See [`View::read`].
    pub fn read(&self) -> Result<Readback<T>> {
        self.view().read()
    }
}

impl<T: Element> fmt::Debug for Array<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Array<{}>[{}]", T::WGSL.name, self.len())
    }
}
