//! Huffman coding of bytes, with a limit on the length of a code.
//!
//! Codes are canonical, so their lengths say everything: shorter codes come first, and then lower bytes. They are packed
//! with no gaps from the top bit of the first byte. An index of where every 256th code starts lets them be decoded in
//! parallel.
//!
//! ```
//! use lanework::compress::huffman;
//!
//! let gpu = lanework::Gpu::open()?;
//! let (bytes, counts) = (gpu.upload(&[0u8, 2, 0, 1, 0])?, gpu.upload(&[3, 1, 1])?);
//! let (mut lengths, mut packed) = (gpu.zeros(3)?, gpu.zeros(1)?);
//! let (mut index, mut restored) = (gpu.zeros(huffman::index_len(5))?, gpu.zeros(5)?);
//! let mut rec = gpu.record();
//! huffman::code_lengths(&mut rec, &counts, 15, &mut lengths)?;
//! huffman::encode(&mut rec, &bytes, &lengths, &mut packed, &mut index)?;
//! huffman::decode(&mut rec, &packed, &index, &lengths, &mut restored)?;
//! rec.submit()?;
//! assert_eq!((packed.to_vec()?, index.to_vec()?), (vec![0b0_11_0_10_0_0], vec![0, 7]));
//! assert_eq!(restored.to_vec()?, [0, 2, 0, 1, 0]);
//! # Ok::<(), lanework::Error>(())
//! ```

use super::blocks::{from_words, to_words, zeroed};
use super::kernels::{ALPHABET, BOOK_WORDS, BOOKS, DECODE, ENCODE, LENGTHS, LONGEST_CODE, PIECE};
use crate::error::{check_length, check_limit};
use crate::primitives::{Scan, Sum};
use crate::{Error, Recorder, Result, View, ViewMut};

/// Records writing the lengths of the best code for `counts` in which none has more than `longest` bits.
///
/// There are at most 256 counts, and `lengths` is as long. `longest` is at most 20, and leaves room for a code for every
/// count. A count of 0 gets the length 0, and a lone byte gets 1. The code is valid for any counts, and is the best one
/// if their sum times `longest` fits in a `u32`.
pub fn code_lengths<'v>(
    rec: &mut Recorder<'_>,
    counts: impl Into<View<'v, u32>>,
    longest: u32,
    lengths: impl Into<ViewMut<'v, u32>>,
) -> Result<()> {
    let (counts, lengths) = (counts.into(), lengths.into());
    check_table(counts)?;
    check_length("the array of code lengths", lengths.len(), counts.len())?;
    let shortest = counts.len().next_power_of_two().ilog2().max(1);
    if !(shortest..=LONGEST_CODE as u32).contains(&longest) {
        let count = counts.len();
        return Err(Error::invalid(format!(
            "the longest code for {count} counts must have {shortest} to {LONGEST_CODE} bits, not {longest}"
        )));
    }
    lengths_of_tables(rec, counts, counts.len(), longest, lengths)
}

/// The length of the index for `len` bytes.
pub fn index_len(len: usize) -> usize {
    len.div_ceil(PIECE) + 1
}

/// Records writing the codes of `bytes` to `packed`, and zeros after them.
///
/// `index` has [`index_len`] elements, and the last becomes the number of bits in all the codes. If that is more than
/// `packed` holds, the rest are dropped. With the best code for `bytes` and a limit of 8 or more, `packed` need be no
/// longer than they are. A byte that has no length from 1 to 20 is left out, and the result then doesn't decode.
pub fn encode<'v>(
    rec: &mut Recorder<'_>,
    bytes: impl Into<View<'v, u8>>,
    lengths: impl Into<View<'v, u32>>,
    packed: impl Into<ViewMut<'v, u8>>,
    index: impl Into<ViewMut<'v, u64>>,
) -> Result<()> {
    let (bytes, lengths, packed, mut index) = (bytes.into(), lengths.into(), packed.into(), index.into());
    check_table(lengths)?;
    check_length("the index of the codes", index.len(), index_len(bytes.len()))?;
    packed.view().check_on(rec.gpu(), "the array for the codes")?;
    let (words, mut book) = (to_words(rec, bytes)?, rec.scratch(BOOK_WORDS)?);
    books(rec, lengths, lengths.len(), book.view_mut())?;
    let pass = |rec: &mut Recorder<'_>, index: ViewMut<'_, u64>, output: Option<ViewMut<'_, u32>>| {
        let (pieces, launch) = (index.len(), rec.launch(ENCODE.plain()).param("len", bytes.len() as u32));
        let launch = launch.read("bytes", &words).read("books", &book).write("starts", index.cast::<u32>());
        launch.write_some("output", output).steps(PIECE).invocations(pieces)
    };
    pass(rec, index.view_mut(), None)?;
    Scan::exclusive(Sum).record_in_place(rec, &mut index)?;
    let mut output = zeroed(rec, packed.len().div_ceil(4).max(1))?;
    pass(rec, index, Some(output.view_mut()))?;
    from_words(rec, &output, packed)
}

/// Records filling `bytes` from what [`encode`] wrote with the same `lengths`. Other contents give unspecified bytes.
pub fn decode<'v>(
    rec: &mut Recorder<'_>,
    packed: impl Into<View<'v, u8>>,
    index: impl Into<View<'v, u64>>,
    lengths: impl Into<View<'v, u32>>,
    bytes: impl Into<ViewMut<'v, u8>>,
) -> Result<()> {
    let (packed, index, lengths, bytes) = (packed.into(), index.into(), lengths.into(), bytes.into());
    check_table(lengths)?;
    check_length("the index of the codes", index.len(), index_len(bytes.len()))?;
    let (input, mut book, mut words) =
        (to_words(rec, packed)?, rec.scratch(BOOK_WORDS)?, rec.scratch(bytes.len().div_ceil(4))?);
    books(rec, lengths, lengths.len(), book.view_mut())?;
    let launch = rec.launch(DECODE.plain()).read("input", &input).read("books", &book);
    launch
        .read("starts", index.cast::<u32>())
        .write("bytes", &mut words)
        .steps(2 * PIECE)
        .invocations(index.len() - 1)?;
    from_words(rec, &words, bytes)
}

fn check_table(table: View<'_, u32>) -> Result<()> {
    check_limit("entries in a Huffman table for bytes", table.len() as u64, 256)
}

/// Records the code lengths of tables of `symbols` counts each.
pub(super) fn lengths_of_tables(
    rec: &mut Recorder<'_>,
    counts: View<'_, u32>,
    symbols: usize,
    longest: u32,
    lengths: ViewMut<'_, u32>,
) -> Result<()> {
    let launch = rec.launch(LENGTHS.plain()).param("symbols", symbols as u32).param("longest", longest);
    launch.read("counts", counts).write("lengths", lengths).steps(2 * symbols).workgroups(counts.len() / symbols.max(1))
}

/// Records making a book from each table of `symbols` lengths.
pub(super) fn books(
    rec: &mut Recorder<'_>,
    lengths: View<'_, u32>,
    symbols: usize,
    books: ViewMut<'_, u32>,
) -> Result<()> {
    let (tables, launch) = (books.len() / BOOK_WORDS, rec.launch(BOOKS.plain()).param("symbols", symbols as u32));
    launch.read("lengths", lengths).write("books", books).steps(symbols).invocations(tables * ALPHABET)
}
