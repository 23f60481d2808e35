//! Stable merges, and sorts by a comparison.
//!
//! A merge moves each element once, by merge path. A sort orders tiles in workgroup memory, and then moves each element
//! once for each doubling of the runs. A tile is 1,792 keys of 4 bytes, or 768 of 16.

pub(super) mod passes;

use std::marker::PhantomData;

use passes::{Comparison, Items, ItemsMut};

use super::Wgsl;
use super::sort::Key;
use crate::error::check_length;
use crate::{Element, Recorder, Result, View, ViewMut};

/// Merges two sorted arrays. Equal keys keep their order, with those of the first array first.
/// The limits of [`MergeSort`] apply here too.
///
/// If an input is not sorted, or a comparison is not a strict weak order, each element of the output
/// is still one of the input's, but some may be repeated and others missing.
///
/// ```
/// use lanework::primitives::Merge;
///
/// let gpu = lanework::Gpu::open()?;
/// let (a, b, mut both) = (gpu.upload(&[-1.0f32, 4.0])?, gpu.upload(&[0.5f32, 2.0, 9.0])?, gpu.zeros(5)?);
/// let mut rec = gpu.record();
/// Merge::ascending().keys(&mut rec, &a, &b, &mut both)?;
/// rec.submit()?;
/// assert_eq!(both.to_vec()?, [-1.0, 0.5, 2.0, 4.0, 9.0]);
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Merge<K> {
    comparison: Comparison<'static>,
    key: PhantomData<K>,
}

impl<K: Key> Merge<K> {
    /// For keys in the order of [`Sort::ascending`](super::Sort::ascending).
    pub fn ascending() -> Self {
        Self { comparison: Comparison::Bits { order: K::ORDER, descending: false }, key: PhantomData }
    }

    /// For keys in the order of [`Sort::descending`](super::Sort::descending).
    pub fn descending() -> Self {
        Self { comparison: Comparison::Bits { order: K::ORDER, descending: true }, key: PhantomData }
    }
}

impl<K: Element> Merge<K> {
    /// For keys in the order of the caller's `fn less(a: K, b: K) -> bool`.
    pub fn by(less: Wgsl) -> Self {
        Self { comparison: Comparison::User(less), key: PhantomData }
    }

    /// Records merging `a` and `b` into `output`, which is as long as both together.
    pub fn keys<'v>(
        &self,
        rec: &mut Recorder<'_>,
        a: impl Into<View<'v, K>>,
        b: impl Into<View<'v, K>>,
        output: impl Into<ViewMut<'v, K>>,
    ) -> Result<()> {
        self.record::<u32>(
            rec,
            [Items { keys: a.into(), values: None }, Items { keys: b.into(), values: None }],
            ItemsMut { keys: output.into(), values: None },
        )
    }

    /// Like [`keys`](Self::keys), with each value following its key. Each argument is the keys and their values.
    pub fn pairs<'v, V: Element>(
        &self,
        rec: &mut Recorder<'_>,
        a: (impl Into<View<'v, K>>, impl Into<View<'v, V>>),
        b: (impl Into<View<'v, K>>, impl Into<View<'v, V>>),
        output: (impl Into<ViewMut<'v, K>>, impl Into<ViewMut<'v, V>>),
    ) -> Result<()> {
        let inputs: [(View<K>, View<V>); 2] = [(a.0.into(), a.1.into()), (b.0.into(), b.1.into())];
        let [(a_keys, a_values), (b_keys, b_values)] = inputs;
        let (keys, values): (ViewMut<K>, ViewMut<V>) = (output.0.into(), output.1.into());
        check_length("the first array of values", a_values.len(), a_keys.len())?;
        check_length("the second array of values", b_values.len(), b_keys.len())?;
        check_length("the array of merged values", values.len(), keys.len())?;
        match size_of::<V>() {
            1 => self.record::<u8>(rec, inputs.map(in_parts), ItemsMut { keys, values: Some(values.cast()) }),
            2 => self.record::<u16>(rec, inputs.map(in_parts), ItemsMut { keys, values: Some(values.cast()) }),
            _ => self.record::<u32>(rec, inputs.map(in_parts), ItemsMut { keys, values: Some(values.cast()) }),
        }
    }

    fn record<U: Element>(
        &self,
        rec: &mut Recorder<'_>,
        inputs: [Items<'_, K, U>; 2],
        output: ItemsMut<'_, K, U>,
    ) -> Result<()> {
        check_length("the output of a merge", output.keys.len(), inputs[0].keys.len() + inputs[1].keys.len())?;
        match (self.comparison, size_of::<K>()) {
            (Comparison::Bits { .. }, 1) => self.record_as::<u8, U>(rec, inputs, output),
            (Comparison::Bits { .. }, 2) => self.record_as::<u16, U>(rec, inputs, output),
            (Comparison::Bits { .. }, 4) => self.record_as::<u32, U>(rec, inputs, output),
            (Comparison::Bits { .. }, _) => self.record_as::<u64, U>(rec, inputs, output),
            _ => self.comparison.merge(rec, inputs, output),
        }
    }

    fn record_as<Bits: Element, U: Element>(
        &self,
        rec: &mut Recorder<'_>,
        inputs: [Items<'_, K, U>; 2],
        ItemsMut { keys, values }: ItemsMut<'_, K, U>,
    ) -> Result<()> {
        let inputs = inputs.map(|Items { keys, values }| Items { keys: keys.cast::<Bits>(), values });
        self.comparison.merge(rec, inputs, ItemsMut { keys: keys.cast(), values })
    }
}

fn in_parts<'v, K, V: Element, U: Element>((keys, values): (View<'v, K>, View<'v, V>)) -> Items<'v, K, U> {
    Items { keys, values: Some(values.cast()) }
}

/// A stable sort by the caller's comparison. For numbers in their usual order, [`Sort`](super::Sort) does less work.
///
/// A key may have up to 1 KiB, and a value 8 KiB. Large keys compile slowly, so put what `less` doesn't read in the
/// value. One invocation calls `less` up to about 150 times. On Mesa 22.3, keep any loops in it to about 100 iterations
/// in all.
///
/// If the comparison is not a strict weak order, each element of the result is still one of the
/// input's, but some may be repeated and others missing.
///
/// ```
/// use lanework::primitives::{MergeSort, Wgsl};
///
/// const NEARER_ZERO: Wgsl = Wgsl::new("fn less(a: i32, b: i32) -> bool { return abs(a) < abs(b); }");
///
/// let gpu = lanework::Gpu::open()?;
/// let mut errors = gpu.upload(&[3, -1, -3, 2])?;
/// let mut rec = gpu.record();
/// MergeSort::by(NEARER_ZERO).keys(&mut rec, &mut errors)?;
/// rec.submit()?;
/// assert_eq!(errors.to_vec()?, [-1, 2, 3, -3]);
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct MergeSort<'a> {
    less: Wgsl,
    length: Option<View<'a, u32>>,
}

impl<'a> MergeSort<'a> {
    /// Sorts by the caller's `fn less(a: K, b: K) -> bool`.
    pub fn by(less: Wgsl) -> Self {
        Self { less, length: None }
    }

    /// Sorts only the first `length[0]` elements, or all if there are fewer. The rest stay.
    pub fn length(mut self, length: impl Into<View<'a, u32>>) -> Self {
        self.length = Some(length.into());
        self
    }

    /// Records sorting `keys`.
    pub fn keys<'v, K: Element>(&self, rec: &mut Recorder<'_>, keys: impl Into<ViewMut<'v, K>>) -> Result<()> {
        self.record::<K, u32>(rec, ItemsMut { keys: keys.into(), values: None })
    }

    /// Records sorting `keys`, with each value following its key.
    pub fn pairs<'v, K: Element, V: Element>(
        &self,
        rec: &mut Recorder<'_>,
        keys: impl Into<ViewMut<'v, K>>,
        values: impl Into<ViewMut<'v, V>>,
    ) -> Result<()> {
        let (keys, values) = (keys.into(), values.into());
        check_length("the array of values", values.len(), keys.len())?;
        match size_of::<V>() {
            1 => self.record(rec, ItemsMut { keys, values: Some(values.cast::<u8>()) }),
            2 => self.record(rec, ItemsMut { keys, values: Some(values.cast::<u16>()) }),
            _ => self.record(rec, ItemsMut { keys, values: Some(values.cast::<u32>()) }),
        }
    }

    fn record<K: Element, U: Element>(&self, rec: &mut Recorder<'_>, items: ItemsMut<'_, K, U>) -> Result<()> {
        if let Some(length) = self.length {
            check_length("a count on the device", length.len(), 1)?;
        }
        Comparison::User(self.less).sort(rec, items, self.length)
    }
}
