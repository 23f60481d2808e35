//! Sorting the suffixes or the rotations of many blocks, by prefix doubling.
//!
//! A radix sort orders the positions by their first few bytes. After that, a list holds only the groups that still tie.
//! If a group ties in its first d bytes, a round splits it by the ranks of the positions d bytes on, which doubles d. A
//! periodic block of bzip2 takes at most 18 rounds.
//! Large groups go through the radix sort again, and small ones are compared in workgroup memory.

use crate::compress::blocks::{Blocks, bytes_of_mut, zeroed};
use crate::compress::kernels::{COMPARE, FIRST_DEPTH, FIRST_KEYS, LIST_ITEMS, NEXT_KEYS, ORDER, REGROUP, SMALL_GROUP};
use crate::error::check_length;
use crate::gpu::{Kernel, Work, check_can_block};
use crate::primitives::Sort;
use crate::{Array, Recorder, Result, View, ViewMut};

/// The first keys have one byte for the number of the block.
pub(in crate::compress) const MOST_BLOCKS: usize = 256;

/// The bytes for each position in the arrays of a sort: the items, spare items, the ranks, the keys and the links. The
/// links also serve as the radix sort's spare keys.
pub(in crate::compress) const ARRAY_BYTES: [usize; 5] = [4, 4, 4, 8, 8];

/// What follows the last byte of a block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::compress) enum Ending {
    /// Its first byte, so that rotations are sorted.
    Wraps,
    /// Nothing, so that suffixes are.
    Stops,
}

/// Writes the start of each suffix of `text` to `order`, which has the same length, from the least suffix to the greatest.
/// A suffix comes before any longer one that starts with it.
///
/// It blocks, because the rounds of the sort depend on the text. Scratch is 30 bytes for each byte.
///
/// ```
/// let gpu = lanework::Gpu::open()?;
/// let (text, mut order) = (gpu.upload(b"banana")?, gpu.zeros(6)?);
/// lanework::compress::suffix_array(&text, &mut order)?;
/// assert_eq!(order.to_vec()?, [5, 3, 1, 0, 4, 2]);
/// # Ok::<(), lanework::Error>(())
/// ```
pub fn suffix_array<'v>(text: impl Into<View<'v, u8>>, order: impl Into<ViewMut<'v, u32>>) -> Result<()> {
    let (text, order) = (text.into(), order.into());
    check_length("the suffix array", order.len(), text.len())?;
    if text.is_empty() {
        return Ok(());
    }
    let mut rec = text.gpu().record();
    let sorted = Sorted::new(&mut rec, text, Ending::Stops)?;
    rec.copy(&sorted.order, order)?;
    rec.submit()
}

/// A caller's text as one sorted block.
pub(super) struct Sorted {
    pub(super) blocks: Blocks,
    pub(super) words: Array<u32>,
    pub(super) order: Array<u32>,
    pub(super) origins: Array<u32>,
}

impl Sorted {
    pub(super) fn new(rec: &mut Recorder<'_>, text: View<'_, u8>, ending: Ending) -> Result<Self> {
        check_can_block()?;
        let len = text.len();
        rec.gpu().padded_bytes::<u64>(len)?;
        let (blocks, mut words) = (Blocks::one(rec.gpu(), len, 0)?, rec.unwritten(len.div_ceil(4))?);
        rec.copy(text, bytes_of_mut(&mut words, len))?;
        let [a, b, c, d, e] = ARRAY_BYTES.map(|bytes| rec.unwritten(len * bytes / 4));
        let mut arrays = [a?, b?, c?, d?, e?];
        let origins = sort(rec, &blocks, words.view(), ending, &mut arrays)?;
        let [order, ..] = arrays;
        Ok(Self { blocks, words, order, origins })
    }
}

fn bits_for(greatest: usize) -> u32 {
    usize::BITS - greatest.leading_zeros()
}

/// Leaves each block's positions in order in the first array, and returns the place of each block's first position.
/// A block's tag is the sum of the earlier lengths. It waits for each round, and leaves its last launch unsubmitted.
pub(in crate::compress) fn sort(
    rec: &mut Recorder<'_>,
    blocks: &Blocks,
    text: View<'_, u32>,
    ending: Ending,
    arrays: &mut [Array<u32>; 5],
) -> Result<Array<u32>> {
    let gpu = rec.gpu().clone();
    let [items, spare_items, ranks, keys, links] = arrays;
    let (cyclic, small_group) = (ending == Ending::Wraps, gpu.tuned(&SMALL_GROUP));
    let owned = Kernel::WORKGROUP * gpu.tuned(&LIST_ITEMS);
    let longest = blocks.ranges.iter().map(ExactSizeIterator::len).max().unwrap_or(1);
    let rank_bits = bits_for(if cyclic { longest } else { 2 * longest });

    let mut depth = gpu.tuned(&FIRST_DEPTH);
    let (mut small, mut large) = (0, blocks.ranges.iter().map(ExactSizeIterator::len).sum::<usize>());
    let (mut shift, mut last_group) = (8 * depth as u32, blocks.count() - 1);
    let mut bases = rec.scratch::<u32>(blocks.count())?;
    let launch = blocks.bind(rec.launch(FIRST_KEYS.plain())).param("depth", depth as u32).flag("cyclic", cyclic);
    let launch = launch.read("text", text).write("keys", &mut *keys).write("items", &mut *items);
    launch.write("bases", &mut bases).invocations(blocks.extent())?;

    loop {
        let mut totals = zeroed(rec, 2)?;
        if large > 0 {
            Sort::ascending().bits(0..shift + bits_for(last_group)).with_spares(
                rec,
                keys.slice_mut(..2 * large)?.cast::<u64>(),
                Some(items.slice_mut(..large)?),
                links.slice_mut(..2 * large)?.cast(),
                spare_items.slice_mut(..large)?,
            )?;
        }
        let regroup = rec.launch(REGROUP.plain()).param("len", large as u32).param("shift", shift);
        let regroup = regroup.read("keys", &*keys).read("items", &*items).read("bases", &bases);
        let regroup = regroup.write("ranks", &mut *ranks).write("links", &mut *links);
        regroup.write("totals", &mut totals).work(Work::JUMP * large).workgroups(large.div_ceil(owned))?;
        let len = large + small;
        let compare = rec.launch(COMPARE.plain()).param("start", large as u32).param("end", len as u32);
        let compare = compare.read("keys", &*keys).read("items", &*items).write("ranks", &mut *ranks);
        compare
            .write("links", &mut *links)
            .write("totals", &mut totals)
            .work((Work::JUMP + Work::OPERATION * 4 * small_group) * small)
            .workgroups(small.div_ceil(owned))?;

        let tied = rec.wait_for(totals.view())?;
        (small, large) = (tied[0] as usize, tied[1] as usize);
        if small + large == 0 {
            break;
        }
        // Large groups start more than `small_group` places apart, which numbers them.
        (shift, last_group) = (rank_bits, large / small_group);
        drop(bases);
        bases = rec.scratch(last_group + 1)?;
        blocks
            .bind(rec.launch(NEXT_KEYS.plain()))
            .param("len", len as u32)
            .param("large", large as u32)
            .param("depth", depth as u32)
            .param("shift", shift)
            .flag("cyclic", cyclic)
            .read("links", &*links)
            .read("items", &*items)
            .read("ranks", &*ranks)
            .write("next_items", &mut *spare_items)
            .write("keys", &mut *keys)
            .write("bases", &mut bases)
            .work(Work::JUMP * len)
            .invocations(len)?;
        std::mem::swap(items, spare_items);
        depth *= 2;
    }

    let mut origins = gpu.zeros(blocks.count())?;
    let launch = blocks.bind(rec.launch(ORDER.plain())).read("ranks", &*ranks).write("order", items);
    launch.write("origins", &mut origins).invocations(blocks.extent())?;
    Ok(origins)
}
