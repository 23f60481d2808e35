//! The Burrows-Wheeler transform, as bzip2 has it: the last bytes of the sorted rotations, with no sentinel.
//!
//! ```
//! use lanework::compress::bwt;
//!
//! let gpu = lanework::Gpu::open()?;
//! let (text, mut column, mut restored) = (gpu.upload(b"banana")?, gpu.zeros(6)?, gpu.zeros(6)?);
//! let origin = bwt::forward(&text, &mut column)?;
//! assert_eq!((column.to_vec()?, origin), (b"nnbaaa".to_vec(), 3));
//!
//! let mut rec = gpu.record();
//! bwt::inverse(&mut rec, &column, origin, &mut restored)?;
//! rec.submit()?;
//! assert_eq!(restored.to_vec()?, b"banana");
//! # Ok::<(), lanework::Error>(())
//! ```

pub(super) mod suffixes;

use super::blocks::{Blocks, from_words, to_words};
use super::kernels::{COLUMN_KEYS, CUT, LAST_COLUMN, PLACE, TEXT};
use crate::error::check_length;
use crate::primitives::{Sort, list};
use crate::{Array, Error, Recorder, Result, View, ViewMut};
use suffixes::{Ending, Sorted};

/// Writes the transform of `text` to `column`, which has the same length, and returns the origin: the place of the text
/// itself among its sorted rotations. If several rotations equal it, that is the first. An empty text's origin is 0.
///
/// It blocks, because the rounds of the sort depend on the text. Scratch is 31 bytes for each byte.
pub fn forward<'v>(text: impl Into<View<'v, u8>>, column: impl Into<ViewMut<'v, u8>>) -> Result<usize> {
    let (text, column) = (text.into(), column.into());
    check_length("the output of a Burrows-Wheeler transform", column.len(), text.len())?;
    if text.is_empty() {
        return Ok(0);
    }
    let mut rec = text.gpu().record();
    let Sorted { blocks, words, order, origins } = Sorted::new(&mut rec, text, Ending::Wraps)?;
    let mut last = rec.scratch(words.len())?;
    last_column(&mut rec, &blocks, words.view(), order.view(), last.view_mut())?;
    from_words(&mut rec, &last, column)?;
    Ok(rec.wait_for(origins.view())?[0] as usize)
}

/// Records writing the text whose transform is `column` and `origin` to `text`, which has the same length.
///
/// Any bytes give some text. Scratch is 22 bytes for each byte.
pub fn inverse<'v>(
    rec: &mut Recorder<'_>,
    column: impl Into<View<'v, u8>>,
    origin: usize,
    text: impl Into<ViewMut<'v, u8>>,
) -> Result<()> {
    let (column, text) = (column.into(), text.into());
    let len = column.len();
    check_length("the output of an inverse Burrows-Wheeler transform", text.len(), len)?;
    if origin >= len.max(1) {
        return Err(Error::invalid(format!("the origin is {origin}, but the transform has only {len} bytes")));
    }
    if len == 0 {
        return Ok(());
    }
    let (blocks, mut words) = (Blocks::one(rec.gpu(), len, origin as u32)?, to_words(rec, column)?);
    let mut spare = || rec.scratch(blocks.extent());
    let mut spares = [spare()?, spare()?, spare()?, spare()?, spare()?];
    invert_blocks(rec, &blocks, words.view_mut(), &mut spares)?;
    from_words(rec, &words, text)
}

pub(super) fn last_column(
    rec: &mut Recorder<'_>,
    blocks: &Blocks,
    text: View<'_, u32>,
    order: View<'_, u32>,
    column: ViewMut<'_, u32>,
) -> Result<()> {
    let launch = blocks.bind(rec.launch(LAST_COLUMN.plain())).read("text", text).read("order", order);
    launch.write("column", column).invocations(blocks.extent() / 4)
}

/// Records replacing each block's column by its text. A block's tag is its origin, and a spare has a word a position.
///
/// A stable sort of the column links each row to that of the next rotation, and ranking that list orders the bytes.
pub(super) fn invert_blocks(
    rec: &mut Recorder<'_>,
    blocks: &Blocks,
    bytes: ViewMut<'_, u32>,
    spares: &mut [Array<u32>; 5],
) -> Result<()> {
    let len = blocks.extent();
    let [mut successors, mut ranks, mut keys, mut spare, mut third] =
        spares.each_mut().map(|array| array.view_mut().into_first(len));
    let launch = blocks.bind(rec.launch(COLUMN_KEYS.plain())).read("column", &bytes);
    launch.write("keys", &mut keys).write("rows", &mut successors).invocations(len)?;
    let sort = Sort::up_to((blocks.count() as u32) * 256 - 1).in_small_tiles();
    sort.with_spares(rec, keys.view_mut(), Some(successors.view_mut()), spare.view_mut(), third.view_mut())?;

    let mut heads = rec.scratch::<u32>(blocks.count())?;
    let launch = blocks.bind(rec.launch(CUT.plain())).write("successors", &mut successors);
    launch.write("heads", &mut heads).invocations(len)?;
    list::rank_with_spares(rec, successors.view(), list::END, ranks.view_mut(), [keys, spare, third])?;

    let mut backward = successors;
    let launch = blocks.bind(rec.launch(PLACE.plain())).read("column", &bytes).read("ranks", &ranks);
    launch.write("backward", &mut backward).invocations(len)?;
    let launch = blocks.bind(rec.launch(TEXT.plain())).read("heads", &heads).read("ranks", &ranks);
    launch.read("backward", &backward).write("text", bytes).invocations(len / 4)
}
