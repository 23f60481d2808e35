//! Move-to-front coding. Each byte becomes its place in a list, and then moves to the front of it.
//! The list starts as 0, 1, …, 255.
//!
//! ```
//! use lanework::compress::mtf;
//!
//! let gpu = lanework::Gpu::open()?;
//! let (bytes, mut ranks) = (gpu.upload(&[2u8, 2, 0, 2])?, gpu.zeros(4)?);
//! let mut rec = gpu.record();
//! mtf::forward(&mut rec, &bytes, &mut ranks)?;
//! rec.submit()?;
//! assert_eq!(ranks.to_vec()?, [2, 0, 1, 1]);
//! # Ok::<(), lanework::Error>(())
//! ```

use super::blocks::{Blocks, from_words, to_words};
use super::kernels::{CHUNK, COMBINE, FIRST_LISTS, GRANULE, MTF_FAN, RECENT, REPLAY, SLOT_WORDS};
use crate::error::check_length;
use crate::{Recorder, Result, View, ViewMut};

/// Records writing the place of each of `bytes` to `ranks`, which has the same length. Scratch is 2.6 bytes for each.
pub fn forward<'v>(
    rec: &mut Recorder<'_>,
    bytes: impl Into<View<'v, u8>>,
    ranks: impl Into<ViewMut<'v, u8>>,
) -> Result<()> {
    whole(rec, Direction::Forward(None), bytes.into(), ranks.into())
}

/// Records writing the byte at each of `ranks` to `bytes`, which has the same length. Scratch is 2.6 bytes for each.
pub fn inverse<'v>(
    rec: &mut Recorder<'_>,
    ranks: impl Into<View<'v, u8>>,
    bytes: impl Into<ViewMut<'v, u8>>,
) -> Result<()> {
    whole(rec, Direction::Back(None), ranks.into(), bytes.into())
}

/// With a set of 256 bits for each block, its list holds only those bytes.
pub(super) enum Direction<'a> {
    /// The sets start empty, and get the bytes that the blocks use.
    Forward(Option<ViewMut<'a, u32>>),
    Back(Option<View<'a, u32>>),
}

fn whole(rec: &mut Recorder<'_>, direction: Direction<'_>, input: View<'_, u8>, output: ViewMut<'_, u8>) -> Result<()> {
    check_length("the output of move-to-front", output.len(), input.len())?;
    if input.is_empty() {
        return Ok(());
    }
    let (blocks, words) = (Blocks::one(rec.gpu(), input.len(), 0)?, to_words(rec, input)?);
    let (mut moved, mut slots) = (rec.scratch(words.len())?, rec.scratch(slot_words(&blocks))?);
    of_blocks(rec, &blocks, direction, words.view(), moved.view_mut(), slots.view_mut())?;
    from_words(rec, &moved, output)
}

fn slot_words(blocks: &Blocks) -> usize {
    (blocks.extent() / CHUNK + 1) * SLOT_WORDS
}

/// Sums up each chunk, scans the summaries into the list that each chunk starts from, and replays the chunks.
/// `spare` has at least a byte for each position.
pub(super) fn of_blocks(
    rec: &mut Recorder<'_>,
    blocks: &Blocks,
    mut direction: Direction<'_>,
    input: View<'_, u32>,
    output: ViewMut<'_, u32>,
    spare: ViewMut<'_, u32>,
) -> Result<()> {
    let (chunks, mut slots) = (blocks.extent() / CHUNK, spare.into_first(slot_words(blocks)));
    let name = if matches!(direction, Direction::Forward(_)) { "forward" } else { "back" };
    let replay = |rec: &mut Recorder<'_>, slots: ViewMut<'_, u32>, output: Option<ViewMut<'_, u32>>| {
        let launch = blocks.bind(rec.launch(REPLAY.plain().with("direction", name))).param("chunks", chunks as u32);
        let launch = launch.read("input", input).write("slots", slots.cast::<[u32; 4]>());
        launch.steps(4 * CHUNK).write_some("output", output).invocations(chunks)
    };
    let used = match &mut direction {
        Direction::Forward(used) => {
            let launch = blocks.bind(rec.launch(RECENT.plain())).param("chunks", chunks as u32).read("bytes", input);
            let launch = launch.write_some("used", used.as_mut().map(ViewMut::view_mut));
            launch.steps(CHUNK).write("slots", &mut slots).invocations(chunks)?;
            used.as_ref().map(ViewMut::view)
        }
        Direction::Back(used) => {
            replay(rec, slots.view_mut(), None)?;
            *used
        }
    };
    let launch = blocks.bind(rec.launch(FIRST_LISTS.plain())).param("chunks", chunks as u32).read_some("used", used);
    launch.write("slots", &mut slots).steps(256).invocations(blocks.extent() / GRANULE)?;
    scan(rec, name, slots.slice_mut(..chunks * SLOT_WORDS)?)?;
    replay(rec, slots, Some(output))
}

fn scan(rec: &mut Recorder<'_>, direction: &'static str, mut slots: ViewMut<'_, u32>) -> Result<()> {
    let len = slots.len() / SLOT_WORDS;
    let groups = len.div_ceil(MTF_FAN);
    let mut totals = rec.scratch(groups * SLOT_WORDS)?;
    let mut combine = |rec: &mut Recorder<'_>, totals: ViewMut<'_, u32>, sums_up| {
        let launch = rec.launch(COMBINE.plain().with("direction", direction)).param("len", len as u32);
        launch
            .flag("sums_up", sums_up)
            .write("slots", &mut slots)
            .write("totals", totals)
            .steps(4 * MTF_FAN)
            .workgroups(groups)
    };
    if groups > 1 {
        combine(rec, totals.view_mut(), true)?;
        scan(rec, direction, totals.view_mut())?;
    }
    combine(rec, totals.view_mut(), false)
}
