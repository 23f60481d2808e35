//! Compressing. Each window of input is cut into blocks, which go through every stage together.
//!
//! | Stage | Method |
//! |---|---|
//! | Runs | A scan finds where runs start, and another places the tokens. |
//! | CRC | Each 256 bytes give a remainder, which is shifted by a multiplication in GF(2). |
//! | Sorting | A radix sort on seven bytes, then prefix doubling on the groups that still tie |
//! | Move-to-front | Each 512 bytes are summed up as a list, the lists are scanned, and the chunks are replayed. |
//! | Tables | Eight rounds, in which each group picks its cheapest table and package-merge rebuilds the tables |
//! | Packing | Every part is measured, the sizes are scanned, and the parts are written. |

mod coding;
mod runs;

use super::budget::{Arrays, capacity};
use super::format::{END_MAGIC, MAGIC_BITS, SIGNATURE, block_limit, combine};
use super::job::{Coder, Sink, Urgency};
use crate::compress::blocks::{Blocks, bytes_of, bytes_of_mut, padded, zeroed};
use crate::compress::bwt::suffixes::{self, ARRAY_BYTES, Ending, MOST_BLOCKS};
use crate::compress::kernels::PIECE;
use crate::compress::{bwt, crc, mtf};
use crate::{Gpu, Readback, Recorder, Result};
use coding::Coding;
use runs::{Cut, Runs};

/// bzip2 itself stays this far under the limit of a block, so some decoders may never have met more.
const BLOCK_MARGIN: usize = 19;

/// The place of the output among [`Batch::sorting`].
const OUTPUT: usize = 2;

pub(super) struct Packer {
    gpu: Gpu,
    level: u8,
    blocks_in_batch: usize,
    input: Arrays<1>,
    batch: Batch,
    has_begun: bool,
}

/// What passes from one batch of blocks to the next.
struct Batch {
    /// The text, which the ranks of move-to-front replace, and the last column.
    bytes: Arrays<2>,
    /// The arrays of the sort, which the later stages reuse:
    ///
    /// | Array | While sorting | Afterwards |
    /// |---|---|---|
    /// | 0 | Items | The sorted order |
    /// | 1 | Spare items | The symbols |
    /// | 2 | Ranks | The output |
    /// | 3 | Keys | The lists of move-to-front |
    /// | 4 | Links | Nothing |
    sorting: Arrays<5>,
    /// The GPU packs the last batch while the host uploads the next.
    pending: Option<Packed>,
    stream_crc: u32,
    partial: PartialByte,
}

/// What the host must know about a batch that has been submitted.
struct Packed {
    bits: Readback<u32>,
    crcs: Readback<u32>,
}

/// The last byte of the output so far, which is held back until it is full.
#[derive(Clone, Copy, Default)]
struct PartialByte {
    byte: u8,
    used_bits: usize,
}

impl Packer {
    pub(super) fn new(gpu: &Gpu, level: u8, budget: u64) -> Result<Self> {
        let stride = padded(block_limit(level));
        let blocks_in_batch = (capacity(gpu, budget, stride, 8)? / stride).min(MOST_BLOCKS);
        let positions = blocks_in_batch * stride;
        let (bytes, sorting) = (Arrays::new(positions, [1, 1]), Arrays::new(positions, ARRAY_BYTES));
        let batch = Batch { bytes, sorting, pending: None, stream_crc: 0, partial: PartialByte::default() };
        Ok(Self {
            gpu: gpu.clone(),
            level,
            blocks_in_batch,
            input: Arrays::new(positions, [1]),
            batch,
            has_begun: false,
        })
    }
}

impl Coder for Packer {
    /// A block ends up to a piece short, so input with no runs then makes exactly one batch.
    fn window(&self) -> usize {
        self.blocks_in_batch * (block_limit(self.level) - 2 * PIECE)
    }

    fn step(&mut self, input: &[u8], urgency: Urgency, sink: Sink<'_>) -> Result<usize> {
        if !std::mem::replace(&mut self.has_begun, true) {
            sink(&[&SIGNATURE[..], &[b'0' + self.level]].concat())?;
        }
        if !input.is_empty() {
            let mut rec = self.gpu.record().with_rounded_scratch();
            let [words] = self.input.fit(&mut rec, input.len())?;
            // Anything recorded with a new array must come before the upload.
            rec.flush()?;
            bytes_of_mut(words, input.len()).write(input)?;
            let (mut runs, cuts) =
                Runs::measure(&mut rec, words.view(), input.len(), block_limit(self.level) - BLOCK_MARGIN)?;
            for cuts in cuts.chunks(self.blocks_in_batch) {
                self.batch.pack(&mut rec, &mut runs, cuts, sink)?;
            }
        }
        if urgency != Urgency::Wait {
            self.batch.deliver(sink)?;
        }
        if urgency == Urgency::Finish {
            let PartialByte { byte, used_bits } = self.batch.partial;
            let trailer = u128::from(END_MAGIC) << 32 | u128::from(self.batch.stream_crc);
            let bits = used_bits + MAGIC_BITS + 32;
            sink(&(u128::from(byte) << 120 | trailer << (128 - bits)).to_be_bytes()[..bits.div_ceil(8)])?;
        }
        Ok(input.len())
    }
}

impl Batch {
    fn pack(&mut self, rec: &mut Recorder<'_>, runs: &mut Runs<'_>, cuts: &[Cut], sink: Sink<'_>) -> Result<()> {
        self.deliver(sink)?;
        let gpu = rec.gpu().clone();
        // A block's symbols, which may be one more than its bytes, take its place.
        let stride = padded(cuts.iter().map(|cut| cut.len).max().unwrap_or(0) + 1);
        // The sort needs the sum of the earlier lengths as each block's tag.
        let mut sum = 0;
        let tagged = cuts.iter().map(|cut| {
            let before = sum;
            sum += cut.len as u32;
            (cut.len, before)
        });
        let blocks = Blocks::new(&gpu, stride, tagged)?;
        let [text, column] = self.bytes.fit(rec, cuts.len() * stride)?;
        let sorting = self.sorting.fit(rec, cuts.len() * stride)?;

        runs.write(rec, cuts, &blocks, text.slice_mut(..blocks.extent() / 4)?)?;
        let origins = suffixes::sort(rec, &blocks, text.view(), Ending::Wraps, sorting)?;
        let [order, symbols, output, spare, _] = sorting;
        bwt::last_column(rec, &blocks, text.view(), order.view(), column.view_mut())?;
        let (ranks, mut used, mut crcs) = (text, zeroed(rec, 8 * cuts.len())?, rec.scratch(cuts.len())?);
        let direction = mtf::Direction::Forward(Some(used.view_mut()));
        mtf::of_blocks(rec, &blocks, direction, column.view(), ranks.view_mut(), spare.view_mut())?;
        crc::of_ranges(rec, runs.input, &runs::input_ranges(&gpu, cuts)?, 0, crcs.view_mut())?;

        let coding = Coding::new(rec, &blocks, stride, ranks.view(), used.view(), symbols)?;
        let bits = coding.write(rec, crcs.view(), origins.view(), self.partial, output)?;
        self.pending = Some(Packed { bits, crcs: rec.read(&crcs)? });
        rec.flush()
    }

    /// Waits for the last batch, and hands over its whole bytes.
    fn deliver(&mut self, sink: Sink<'_>) -> Result<()> {
        let Some(Packed { bits, crcs }) = self.pending.take() else { return Ok(()) };
        self.stream_crc = crcs.wait()?.into_iter().fold(self.stream_crc, combine);
        let bits = self.partial.used_bits + bits.wait()?[0] as usize;
        let output = bytes_of(self.sorting.held(OUTPUT), bits / 8 + 1)?;
        let (whole, last) = (output.slice(..bits / 8)?.read()?, output.slice(bits / 8..)?.read()?);
        self.partial = PartialByte { byte: last.wait()?[0], used_bits: bits % 8 };
        whole.visit(sink)
    }
}
