//! The passes of a radix sort.
//!
//! Each pass sorts by up to eight bits, from the lowest, in three launches: count the digits of each
//! block of keys, scan the counts, and scatter. No workgroup ever waits for another.

use std::ops::Range;

use super::key::{Key, ORDERS};
use super::shapes::Shape;
use crate::gpu::{Kernel, Launch};
use crate::primitives::key_bits::{KEY_BITS, for_key, is_key};
use crate::{Array, Element, Recorder, Result, View, ViewMut};

const DIGIT_BITS: u32 = 8;
const DIGITS: usize = 1 << DIGIT_BITS;

/// Up to this many, one invocation scans a digit's counts sooner than a workgroup could.
const FEW_BLOCKS: usize = 16;

pub(in crate::primitives) static COUNT: Kernel =
    Kernel::new("primitives/sort/count").types(&[KEY_BITS]).choices(&[("order", ORDERS)]).only(is_key);

pub(in crate::primitives) static OFFSETS: Kernel = Kernel::new("primitives/sort/offsets");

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
    block_keys: usize,
    blocks: usize,
    counts: Array<u32>,
}

impl<'a> Passes<'a> {
    pub(super) fn new<K: Key>(
        rec: &mut Recorder<'_>,
        len: usize,
        has_values: bool,
        bits: Range<u32>,
        descending: bool,
        length: Option<View<'a, u32>>,
    ) -> Result<Self> {
        let shape = Shape::pick(rec.gpu(), len, has_values);
        let block_keys = shape.block_keys::<K::Bits>(rec.gpu());
        let blocks = len.div_ceil(block_keys);
        Ok(Self { bits, descending, length, shape, block_keys, blocks, counts: rec.scratch(DIGITS * (blocks + 1))? })
    }

    /// Even an empty range of bits takes a pass, which moves everything in order.
    pub(super) fn count(&self) -> usize {
        self.bits.len().div_ceil(DIGIT_BITS as usize).max(1)
    }

    /// Sets the arguments of `digit.wgsl`.
    fn digit<'r, 'e>(&self, launch: Launch<'r, 'e>, pass: usize) -> Launch<'r, 'e>
    where
        'a: 'r,
    {
        let shift = self.bits.start + pass as u32 * DIGIT_BITS;
        let mask = (1u32 << (self.bits.end - shift).min(DIGIT_BITS)) - 1;
        launch
            .param("shift", shift)
            .param("digit_mask", mask)
            .param("inversion", if self.descending { mask } else { 0 })
            .read_some("length", self.length)
    }

    /// Records one pass. With no `sorted`, only the values move.
    pub(super) fn record<K: Key, U: Element>(
        &mut self,
        rec: &mut Recorder<'_>,
        pass: usize,
        keys: View<'_, K>,
        sorted: Option<ViewMut<'_, K>>,
        values: Option<Values<'_, U>>,
    ) -> Result<()> {
        let (keys, blocks) = (keys.cast::<K::Bits>(), self.blocks);
        let launch = self.digit(rec.launch(for_key::<K>(&COUNT)), pass);
        launch
            .param("block_keys", self.block_keys as u32)
            .read("keys", keys)
            .write("counts", &mut self.counts)
            .workgroups(blocks)?;
        rec.launch(OFFSETS.plain())
            .param("blocks", blocks as u32)
            .write("counts", &mut self.counts)
            .workgroups(if blocks <= FEW_BLOCKS { 1 } else { DIGITS })?;

        let variant = for_key::<K>(&self.shape.scatter).and::<U>();
        let launch = match values {
            None => rec.launch(variant.with("values", "no_values")),
            Some(Values { from, to, parts }) => {
                let launch = match parts {
                    ..=1 => rec.launch(variant.with("values", "small_values")),
                    _ => rec.launch(variant.with("values", "large_values")).param("value_parts", parts as u32),
                };
                launch.read_some("values", from).write("sorted_values", to)
            }
        };
        self.digit(launch, pass)
            .read("keys", keys)
            .read("counts", &self.counts)
            .write_some("sorted_keys", sorted.map(ViewMut::cast::<K::Bits>))
            .workgroups(blocks)
    }
}
