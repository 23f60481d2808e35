//! Stable radix sorts. Equal keys keep their order, also in a descending sort.
//!
//! A pass sorts by eight bits. From 2²⁴ keys in one binding, a sort also finds the bytes that all keys share. Each of
//! those but the lowest then costs a copy or nothing.
//!
//! ```
//! use lanework::primitives::sort;
//!
//! let gpu = lanework::Gpu::open()?;
//! let (mut depths, mut ids) = (gpu.upload(&[2.5f32, -1.0, 2.5, 0.0])?, gpu.upload(&[0u32, 1, 2, 3])?);
//! let mut rec = gpu.record();
//! sort::pairs(&mut rec, &mut depths, &mut ids)?;
//! rec.submit()?;
//! assert_eq!(ids.to_vec()?, [1, 3, 0, 2]);
//! # Ok::<(), lanework::Error>(())
//! ```

pub(super) mod key;
pub(super) mod passes;
mod sections;
pub(super) mod segmented;
pub(super) mod shapes;

use std::ops::Range;

pub use key::Key;
use passes::{Passes, Values};
use shapes::Shape;

use super::key_bits::for_key;
use crate::cuda::routing;
use crate::cuda::sort::{Job, Order};
use crate::error::check_length;
use crate::gpu::shader::Variant;
use crate::{Array, Element, Recorder, Result, View, ViewMut};

/// Records sorting `keys` in ascending order.
pub fn keys<'v, K: Key>(rec: &mut Recorder<'_>, keys: impl Into<ViewMut<'v, K>>) -> Result<()> {
    Sort::ascending().keys(rec, keys)
}

/// Records sorting `keys` in ascending order, with each value following its key.
pub fn pairs<'v, K: Key, V: Element>(
    rec: &mut Recorder<'_>,
    keys: impl Into<ViewMut<'v, K>>,
    values: impl Into<ViewMut<'v, V>>,
) -> Result<()> {
    Sort::ascending().pairs(rec, keys, values)
}

/// A sort with options, which may be combined.
///
/// ```
/// use lanework::primitives::Sort;
///
/// let gpu = lanework::Gpu::open()?;
/// let (scores, mut order) = (gpu.upload(&[3i32, 9, 3, -4])?, gpu.zeros(4)?);
/// let mut rec = gpu.record();
/// Sort::descending().indices(&mut rec, &scores, &mut order)?;
/// rec.submit()?;
/// assert_eq!(order.to_vec()?, [1, 0, 2, 3]);
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Sort<'a> {
    descending: bool,
    bits: Option<Range<u32>>,
    length: Option<View<'a, u32>>,
    segments: Option<View<'a, u32>>,
    has_small_tiles: bool,
}

impl<'a> Sort<'a> {
    /// The least key comes first, and NaNs last.
    pub fn ascending() -> Self {
        Self { descending: false, bits: None, length: None, segments: None, has_small_tiles: false }
    }

    /// The greatest key comes first, after any NaNs.
    pub fn descending() -> Self {
        Self { descending: true, ..Self::ascending() }
    }

    /// Compares only these bits, which saves a pass for every eight left out. Signed and float keys
    /// are first mapped to unsigned numbers with the same order, so their top bits give a coarse sort.
    pub fn bits(mut self, bits: Range<u32>) -> Self {
        self.bits = Some(bits);
        self
    }

    /// Sorts only the first `length[0]` elements, or all if there are fewer. The rest stay.
    pub fn length(mut self, length: impl Into<View<'a, u32>>) -> Self {
        self.length = Some(length.into());
        self
    }

    /// Sorts each range `offsets[i]..offsets[i + 1]` on its own. Elements outside them stay, and an arg-sort's
    /// indices count from the start of all the keys.
    ///
    /// An offset past the end stands for the end. Offsets that decrease give an unspecified order, with nothing lost.
    ///
    /// It costs an arg-sort of all the keys, one more pass for every 8 bits of a segment's number, and a gather. Short
    /// segments are no cheaper than long ones.
    ///
    /// ```
    /// use lanework::primitives::Sort;
    ///
    /// let gpu = lanework::Gpu::open()?;
    /// let (mut columns, row_starts) = (gpu.upload(&[8u32, 3, 5, 1, 0])?, gpu.upload(&[0, 3, 5])?);
    /// let mut rec = gpu.record();
    /// Sort::ascending().segments(&row_starts).keys(&mut rec, &mut columns)?;
    /// rec.submit()?;
    /// assert_eq!(columns.to_vec()?, [3, 5, 8, 0, 1]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    pub fn segments(mut self, offsets: impl Into<View<'a, u32>>) -> Self {
        self.segments = Some(offsets.into());
        self
    }

    /// An ascending sort of `u32` keys that are at most `greatest`.
    pub(crate) fn up_to(greatest: u32) -> Self {
        Self::ascending().bits(0..u32::BITS - greatest.leading_zeros())
    }

    /// For a sort that is a small part of its job. Large tiles would sort faster, but they take longer to compile.
    pub(crate) fn in_small_tiles(self) -> Self {
        Self { has_small_tiles: true, ..self }
    }

    /// The scatter of such a sort of `u32` keys and values.
    pub(crate) fn small_scatter() -> Variant {
        for_key::<u32>(&shapes::SMALL.scatter).and::<u32>().with("values", "small_values")
    }

    /// Records sorting `keys`.
    pub fn keys<'v, K: Key>(&self, rec: &mut Recorder<'_>, keys: impl Into<ViewMut<'v, K>>) -> Result<()> {
        match self.segments {
            Some(offsets) => self.segmented_in_place::<K, u32>(rec, offsets, keys.into(), None),
            None => self.in_place::<K, u32>(rec, keys.into(), None),
        }
    }

    /// Records sorting `keys`, with each value following its key.
    pub fn pairs<'v, K: Key, V: Element>(
        &self,
        rec: &mut Recorder<'_>,
        keys: impl Into<ViewMut<'v, K>>,
        values: impl Into<ViewMut<'v, V>>,
    ) -> Result<()> {
        let (keys, values) = (keys.into(), values.into());
        check_length("the array of values", values.len(), keys.len())?;
        if let Some(offsets) = self.segments {
            return self.segmented_in_place(rec, offsets, keys, Some(values));
        }
        match size_of::<V>() {
            1 => self.in_place(rec, keys, Some(values.cast::<u8>())),
            2 => self.in_place(rec, keys, Some(values.cast::<u16>())),
            _ => self.in_place(rec, keys, Some(values.cast::<u32>())),
        }
    }

    /// Records an arg-sort: `keys[indices[0]]`, `keys[indices[1]]`, … are in order, and `keys` stays.
    pub fn indices<'v, K: Key>(
        &self,
        rec: &mut Recorder<'_>,
        keys: impl Into<View<'v, K>>,
        indices: impl Into<ViewMut<'v, u32>>,
    ) -> Result<()> {
        let (keys, indices) = (keys.into(), indices.into());
        check_length("the array of indices", indices.len(), keys.len())?;
        if let Some(offsets) = self.segments {
            return self.segmented_indices(rec, offsets, keys, indices);
        }
        let mut passes = self.passes::<K>(rec, keys.len(), true)?;
        let last = passes.count() - 1;
        // The first pass reads the caller's keys, and the last writes none.
        let mut spare_keys = [
            rec.scratch::<K>(if last > 0 { keys.len() } else { 0 })?,
            rec.scratch(if last > 1 { keys.len() } else { 0 })?,
        ];
        let mut spare_indices = rec.scratch::<u32>(if last > 0 { keys.len() } else { 0 })?;
        let mut indices = [indices, spare_indices.view_mut()];
        let views = (spare_keys.each_ref().map(Array::view), indices.each_ref().map(ViewMut::view));
        if routing::sort(rec, Job::indices(self.order::<K>(), keys, views.0, views.1))? {
            return Ok(());
        }
        // The two arrays take turns, and the last pass must write the caller's.
        indices.rotate_left(last % 2);
        for pass in 0..=last {
            let ([keys_to, keys_from], [to, from]) = (&mut spare_keys, &mut indices);
            let values = Values { from: (pass > 0).then(|| from.view()), to: to.view_mut(), parts: 1 };
            passes.record(
                rec,
                pass,
                if pass > 0 { keys_from.view() } else { keys },
                (pass < last).then(|| keys_to.view_mut()),
                Some(values),
            )?;
            spare_keys.reverse();
            indices.reverse();
        }
        Ok(())
    }

    fn order<K: Key>(&self) -> Order {
        let bits = self.bits.clone().unwrap_or(0..8 * size_of::<K>() as u32);
        Order { kind: K::ORDER, bits, descending: self.descending, has_length: self.length.is_some() }
    }

    fn passes<K: Key>(&self, rec: &mut Recorder<'_>, len: usize, has_values: bool) -> Result<Passes<'a>> {
        let bits = self.order::<K>().bits;
        key::check_bits::<K>(&bits)?;
        if let Some(length) = self.length {
            check_length("a count on the device", length.len(), 1)?;
        }
        let shape = if self.has_small_tiles { &shapes::SMALL } else { Shape::pick(rec.gpu(), len, has_values) };
        Passes::new(rec, len, shape, bits, self.descending, self.length)
    }

    fn in_place<K: Key, U: Element>(
        &self,
        rec: &mut Recorder<'_>,
        keys: ViewMut<'_, K>,
        values: Option<ViewMut<'_, U>>,
    ) -> Result<()> {
        let parts = values.as_ref().map_or(0, |values| values.len() / keys.len().max(1));
        let (mut spare_keys, mut spare_values) = (rec.scratch(keys.len())?, rec.scratch_in_rows(keys.len(), parts)?);
        self.with_spares(rec, keys, values, spare_keys.view_mut(), spare_values.view_mut())
    }

    /// Keys and values go back and forth between their arrays and spare ones of the same lengths. Segments are ignored.
    pub(crate) fn with_spares<K: Key, U: Element>(
        &self,
        rec: &mut Recorder<'_>,
        mut keys: ViewMut<'_, K>,
        mut values: Option<ViewMut<'_, U>>,
        mut spare_keys: ViewMut<'_, K>,
        mut spare_values: ViewMut<'_, U>,
    ) -> Result<()> {
        let len = keys.len();
        let mut passes = self.passes::<K>(rec, len, values.is_some())?;
        let parts = values.as_ref().map_or(0, |values| values.len() / len.max(1));
        let mut key_sides = [keys.view_mut(), spare_keys.view_mut()];
        let mut value_sides = values.as_mut().map(|values| [values.view_mut(), spare_values.view_mut()]);
        let value_views = value_sides.as_ref().map(|sides| sides.each_ref().map(ViewMut::view));
        let job = Job::in_place(self.order::<K>(), key_sides.each_ref().map(ViewMut::view), value_views);
        let remaining = if routing::sort(rec, job)? { 0 } else { passes.count() };
        for pass in 0..remaining {
            let [from, to] = &mut key_sides;
            let moved =
                value_sides.as_mut().map(|[from, to]| Values { from: Some(from.view()), to: to.view_mut(), parts });
            passes.record(rec, pass, from.view(), Some(to.view_mut()), moved)?;
            key_sides.reverse();
            if let Some(sides) = &mut value_sides {
                sides.reverse();
            }
        }
        if passes.count() % 2 == 1 {
            rec.copy_up_to(spare_keys.view(), keys, self.length, 1)?;
            if let Some(values) = values {
                rec.copy_up_to(spare_values.view(), values, self.length, parts)?;
            }
        }
        Ok(())
    }
}
