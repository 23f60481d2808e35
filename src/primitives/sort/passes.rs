//! The passes of a radix sort.
//!
//! Each pass sorts by up to eight bits, from the lowest, in three launches. The upsweep counts the digits of each block
//! of keys, a scan turns the counts into offsets, and the downsweep scatters the keys. No workgroup ever waits for
//! another.
//!
//! The first count of a large sort also finds the digits that all keys share, whose passes then do little or nothing.

use std::ops::Range;

use super::key::{Key, ORDERS};
use super::shapes::Shape;
use crate::gpu::{Kernel, Launch, Sections, Tunable};
use crate::primitives::key_bits::{KEY_BITS, for_key, is_key};
use crate::primitives::{Scan, Sum};
use crate::scalar::PARTS;
use crate::{Array, Element, Recorder, Result, View, ViewMut};

const DIGIT_BITS: u32 = 8;
pub(super) const DIGITS: usize = 1 << DIGIT_BITS;

/// Up to this many, one invocation scans a digit's counts sooner than a workgroup could.
const FEW_STRETCHES: usize = 16;

/// A workgroup counts a stretch of blocks, if that leaves this many workgroups.
static ENOUGH_STRETCHES: Tunable = Tunable::new("SORT_STRETCHES", 2048, 2048);
const LONGEST_STRETCH: usize = 16;

/// From this many keys, two more small launches pay. One adds up the digits' totals, which each workgroup would otherwise
/// do, and one stands in for a pass whose digit all keys share.
static MANY_KEYS: Tunable = Tunable::new("SORT_MANY_KEYS", 1 << 24, 1 << 24);

/// The workgroups that fill a GPU with copies.
const COPYING_GROUPS: usize = 2048;

/// The packs that an invocation loads at once to count.
static COUNT_PACKS: Tunable = Tunable::new("COUNT_PACKS", 3, 3);

pub(in crate::primitives) static COUNT: Kernel = Kernel::new("primitives/sort/count")
    .types(&[KEY_BITS])
    .choices(&[("order", ORDERS)])
    .only(is_key)
    .tuning(&[&COUNT_PACKS]);

pub(in crate::primitives) static OFFSETS: Kernel = Kernel::new("primitives/sort/offsets").types(&[&[u32::WGSL]]);

pub(in crate::primitives) static COPY: Kernel = Kernel::new("primitives/sort/copy").types(&[KEY_BITS, PARTS]);

/// The values of one pass, each made of `parts` elements of `U`.
pub(super) struct Values<'v, U> {
    /// `None` stands for 0, 1, 2, …
    pub(super) from: Option<View<'v, U>>,
    pub(super) to: ViewMut<'v, U>,
    pub(super) parts: usize,
}

/// What the passes over one array of keys share.
pub(super) struct Passes<'a> {
    bits: Range<u32>,
    descending: bool,
    length: Option<View<'a, u32>>,
    shape: &'static Shape,
    /// A bit for each pass whose digit varies, once the first has run.
    varying: Option<Array<u32>>,
}

impl<'a> Passes<'a> {
    pub(super) fn new(
        rec: &mut Recorder<'_>,
        len: usize,
        shape: &'static Shape,
        bits: Range<u32>,
        descending: bool,
        length: Option<View<'a, u32>>,
    ) -> Result<Self> {
        let is_surveyed = len >= rec.gpu().tuned(&MANY_KEYS) && bits.len() > DIGIT_BITS as usize;
        let mut varying = is_surveyed.then(|| rec.scratch(1)).transpose()?;
        if let Some(word) = &mut varying {
            rec.fill(word, 0)?;
        }
        Ok(Self { bits, descending, length, shape, varying })
    }

    /// Even an empty range of bits takes a pass, which moves everything in order.
    pub(super) fn count(&self) -> usize {
        self.bits.len().div_ceil(DIGIT_BITS as usize).max(1)
    }

    /// Records one pass. With no `sorted`, only the values move.
    pub(super) fn record<K: Key, U: Element>(
        &mut self,
        rec: &mut Recorder<'_>,
        number: usize,
        keys: View<'_, K>,
        mut sorted: Option<ViewMut<'_, K>>,
        mut values: Option<Values<'_, U>>,
    ) -> Result<()> {
        let shift = self.bits.start + number as u32 * DIGIT_BITS;
        let (end_bit, descending, shape, length) = (self.bits.end, self.descending, self.shape, self.length);
        let pass = Pass { number, shift, end_bit, descending, shape, length, first_index: 0 };
        let mut sections = Sections::new(keys.len()).of(keys, 1).of_some(sorted.as_ref().map(ViewMut::view), 1);
        if let Some(Values { from, to, parts }) = &values {
            sections = sections.of_some(*from, *parts).of(to, *parts);
        }
        if sections.are_several() {
            // Passes are skipped in pairs. A pass by sections is never skipped, so no other pass may be.
            self.varying = None;
            return super::sections::record(rec, pass, keys, sorted, values);
        }
        let counts = pass.count(rec, keys, self.varying.as_mut())?;
        if number > 0 && self.varying.is_some() {
            rec.launch(COPY.of::<K::Bits>().and::<U>())
                .param("parts", values.as_ref().map_or(0, |values| values.parts as u32))
                .read_some("length", length)
                .read("counts", &counts.rows)
                .read("keys", keys.cast::<K::Bits>())
                .read_some("values", values.as_ref().and_then(|values| values.from))
                .write_some("sorted_keys", sorted.as_mut().map(|sorted| sorted.view_mut().cast::<K::Bits>()))
                .write_some("sorted_values", values.as_mut().map(|values| values.to.view_mut()))
                .workgroups(COPYING_GROUPS.min(counts.blocks()))?;
        }
        let mut starts = (keys.len() >= rec.gpu().tuned(&MANY_KEYS)).then(|| rec.scratch(DIGITS)).transpose()?;
        if let Some(starts) = &mut starts {
            Scan::exclusive(Sum).record(rec, counts.totals()?, starts)?;
        }
        pass.scatter(rec, keys, &counts, starts.as_ref().map(Array::view), sorted, values)
    }
}

/// The keys with each digit that come before each block.
pub(super) struct Counts {
    /// A row for each block, as `primitives/sort/count` lays them out, then one of totals, and then what the pass does.
    rows: Array<u32>,
    stretch: u32,
}

impl Counts {
    pub(super) fn totals(&self) -> Result<View<'_, u32>> {
        self.rows.slice(DIGITS * self.blocks()..self.rows.len() - 1)
    }

    fn blocks(&self) -> usize {
        self.rows.len() / DIGITS - 1
    }
}

/// One pass over one section.
#[derive(Clone, Copy)]
pub(super) struct Pass<'a> {
    pub(super) number: usize,
    /// The bits that this pass and the later ones sort by run from here to `end_bit`.
    pub(super) shift: u32,
    pub(super) end_bit: u32,
    pub(super) descending: bool,
    pub(super) shape: &'static Shape,
    pub(super) length: Option<View<'a, u32>>,
    /// The index of the section's first key.
    pub(super) first_index: u32,
}

impl<'a> Pass<'a> {
    /// Sets the arguments of `digit.wgsl`.
    fn digit<'r, 'e>(&self, launch: Launch<'r, 'e>) -> Launch<'r, 'e>
    where
        'a: 'r,
    {
        let mask = (1u32 << (self.end_bit - self.shift).min(DIGIT_BITS)) - 1;
        let launch = launch.param("shift", self.shift).param("digit_mask", mask);
        launch.param("inversion", if self.descending { mask } else { 0 }).read_some("length", self.length)
    }

    pub(super) fn count<K: Key>(
        &self,
        rec: &mut Recorder<'_>,
        keys: View<'_, K>,
        varying: Option<&mut Array<u32>>,
    ) -> Result<Counts> {
        let (found, known) = if self.number == 0 {
            (varying.map(Array::view_mut), None)
        } else {
            (None, varying.map(|word| word.view()))
        };
        let block_keys = self.shape.block_keys::<K::Bits>(rec.gpu());
        let blocks = keys.len().div_ceil(block_keys);
        let stretch = 1u32 << (blocks / rec.gpu().tuned(&ENOUGH_STRETCHES)).clamp(1, LONGEST_STRETCH).ilog2();
        let (stretches, mut rows) = (blocks.div_ceil(stretch as usize), rec.scratch(DIGITS * (blocks + 1) + 1)?);
        self.digit(rec.launch(for_key::<K>(&COUNT)))
            .param("block_keys", block_keys as u32)
            .param("stretch", stretch)
            .param("pass_number", self.number as u32)
            .param("bits_left", self.end_bit - self.shift)
            .read("keys", keys.cast::<K::Bits>())
            .write("counts", &mut rows)
            .write_some("found", found)
            .read_some("known", known)
            .workgroups(stretches)?;
        let are_few = stretches <= FEW_STRETCHES;
        rec.launch(OFFSETS.of::<u32>())
            .param("stretch", stretch)
            .param("stretches", stretches as u32)
            .flag("are_few", are_few)
            .write("counts", &mut rows)
            .workgroups(if are_few { 1 } else { DIGITS / 4 })?;
        Ok(Counts { rows, stretch })
    }

    /// Each digit's keys go to its place in `starts`, or else follow those of the digit before.
    pub(super) fn scatter<K: Key, U: Element>(
        &self,
        rec: &mut Recorder<'_>,
        keys: View<'_, K>,
        counts: &Counts,
        starts: Option<View<'_, u32>>,
        sorted: Option<ViewMut<'_, K>>,
        values: Option<Values<'_, U>>,
    ) -> Result<()> {
        let variant = for_key::<K>(&self.shape.scatter).and::<U>();
        let launch = match values {
            None => rec.launch(variant.with("values", "no_values")),
            Some(Values { from, to, parts }) => {
                let launch = match parts {
                    ..=1 => rec.launch(variant.with("values", "small_values")),
                    _ => rec.launch(variant.with("values", "large_values")).param("value_parts", parts as u32),
                };
                let first_index = if from.is_some() { 0 } else { self.first_index };
                launch.param("first_index", first_index).read_some("values", from).write("sorted_values", to)
            }
        };
        self.digit(launch)
            .read("keys", keys.cast::<K::Bits>())
            .param("stretch", counts.stretch)
            .read("counts", &counts.rows)
            .read_some("starts", starts)
            .write_some("sorted_keys", sorted.map(ViewMut::cast::<K::Bits>))
            .workgroups(counts.blocks())
    }
}
