//! Typed arrays that own device memory.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Range, RangeBounds};
use std::sync::Arc;

use super::memory::ARRAY_USAGE;
use super::storage::Storage;
use super::{Gpu, Readback, View, ViewMut};
use crate::{Element, Error, Result};

/// An array in device memory, freed when it is dropped and recorded work has finished with it.
///
/// Operations take `&array`, `&mut array`, or a [`View`] or [`ViewMut`] of a range. An array may be longer than
/// the adapter can bind at once.
///
/// ```
/// let gpu = lanework::Gpu::open()?;
/// let mut array = gpu.upload(&[1u32, 2, 3, 4])?;
/// array.slice_mut(1..3)?.write(&[20, 30])?;
/// assert_eq!(array.to_vec()?, [1, 20, 30, 4]);
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct Array<T> {
    storage: Arc<Storage>,
    /// In elements from the start of the storage.
    range: Range<usize>,
    element: PhantomData<T>,
}

impl Gpu {
    /// A new array of `len` elements with every byte zero.
    pub fn zeros<T: Element>(&self, len: usize) -> Result<Array<T>> {
        self.zeros_in_rows(len, 1)
    }

    /// The same for `rows` rows of `row_len` elements. No row that fits in a binding crosses from a segment to the next.
    pub(crate) fn zeros_in_rows<T: Element>(&self, rows: usize, row_len: usize) -> Result<Array<T>> {
        let storage = Storage::new::<T>(self, rows, row_len, &mut |bytes| self.allocate(bytes, ARRAY_USAGE))?;
        Ok(Array::new(storage, 0..rows * row_len))
    }

    /// The first `len` elements of a buffer.
    #[cfg(feature = "cuda")]
    pub(crate) fn array_in<T: Element>(&self, allocation: super::Allocation, len: usize) -> Array<T> {
        Array::new(Storage::of_buffer::<T>(self, allocation), 0..len)
    }

    /// A new array that holds a copy of `data`. See [`ViewMut::write`] for when this waits.
    pub fn upload<T: Element>(&self, data: &[T]) -> Result<Array<T>> {
        let array = self.zeros(data.len())?;
        let mut rest: &[u8] = bytemuck::cast_slice(data);
        for region in array.view().span().regions() {
            let part;
            (part, rest) = rest.split_at(region.bytes.end as usize);
            self.write_padded(region.buffer, part)?;
        }
        Ok(array)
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
    pub(super) fn new(storage: Storage, range: Range<usize>) -> Self {
        Self { storage: Arc::new(storage), range, element: PhantomData }
    }

    /// A range of an array that is never written again, in the same memory.
    pub(crate) fn shared(&self, range: Range<usize>) -> Self {
        debug_assert!(range.end <= self.len());
        let range = self.range.start + range.start..self.range.start + range.end;
        Self { storage: self.storage.clone(), range, element: PhantomData }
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
