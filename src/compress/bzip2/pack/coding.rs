//! From the ranks of move-to-front to the bits of the blocks: symbols, the choice of tables, and packing.

use super::PartialByte;
use super::runs::run_starts;
use crate::compress::blocks::{Blocks, zeroed};
use crate::compress::huffman;
use crate::compress::kernels::{
    ALPHABET, BOOK_WORDS, CHOOSE, GROUP, PACK_GROUPS, PACK_HEADERS, PACK_SELECTORS, PACK_SYMBOLS, PIECE, TABLES,
};
use crate::gpu::{Kernel, Launch};
use crate::primitives::{Scan, Sum};
use crate::{Array, Readback, Recorder, Result, View, ViewMut};

/// How often the groups choose their tables and the tables are rebuilt.
const ROUNDS: usize = 8;

/// Some decoders take no more. It also keeps the step between two lengths within one write.
const LONGEST_WRITTEN: u32 = 17;

/// More than a block's header and tables can take.
const HEADER_BYTES: usize = 8192;

/// The symbols of a batch and their tables, in scratch.
pub(super) struct Coding<'a> {
    blocks: usize,
    stride: usize,
    used: View<'a, u32>,
    symbols: View<'a, u32>,
    shapes: Array<u32>,
    selectors: Array<u32>,
    lengths: Array<u32>,
}

impl<'a> Coding<'a> {
    /// Records making the symbols of blocks that are `stride` apart, and choosing their tables.
    pub(super) fn new(
        rec: &mut Recorder<'_>,
        blocks: &Blocks,
        stride: usize,
        ranks: View<'_, u32>,
        used: View<'a, u32>,
        symbols: &'a mut Array<u32>,
    ) -> Result<Self> {
        let (count, pieces) = (blocks.count(), blocks.extent() / PIECE);
        let starts = run_starts(rec, ranks, blocks.extent())?;
        let (mut offsets, mut shapes) = (rec.scratch::<u32>(pieces)?, rec.scratch(2 * count)?);
        // The first launch counts each piece's symbols, and the second writes them.
        for symbols in [None, Some(symbols.view_mut())] {
            if symbols.is_some() {
                Scan::exclusive(Sum).record_in_place(rec, &mut offsets)?;
            }
            let launch = blocks.bind(rec.launch(PACK_SYMBOLS.plain())).read("ranks", ranks).read("run_starts", &starts);
            let launch = launch.read("used", used).write("offsets", &mut offsets).write("shapes", &mut shapes);
            launch.write_some("symbols", symbols).steps(PIECE).invocations(pieces)?;
        }

        let (groups, entries) = (stride.div_ceil(GROUP), count * TABLES * ALPHABET);
        let (mut selectors, mut lengths) = (rec.scratch(count * groups)?, rec.scratch(entries)?);
        for round in 0..ROUNDS {
            let mut weights = zeroed(rec, entries)?;
            shaped(rec.launch(CHOOSE.plain()), stride, shapes.view())
                .read("symbols", &*symbols)
                .read_some("lengths", (round > 0).then(|| lengths.view()))
                .write("selectors", &mut selectors)
                .write("weights", &mut weights)
                .steps(2 * ALPHABET)
                .workgroups(count * groups.div_ceil(Kernel::WORKGROUP))?;
            huffman::lengths_of_tables(rec, weights.view(), ALPHABET, LONGEST_WRITTEN, lengths.view_mut())?;
        }
        Ok(Self { blocks: count, stride, used, symbols: symbols.view(), shapes, selectors, lengths })
    }

    /// Records writing the blocks to `output`, after the first bits of a byte, and reading back how many bits they take.
    pub(super) fn write(
        &self,
        rec: &mut Recorder<'_>,
        crcs: View<'_, u32>,
        origins: View<'_, u32>,
        PartialByte { byte: first_byte, used_bits: first_bit }: PartialByte,
        output: &mut Array<u32>,
    ) -> Result<Readback<u32>> {
        let mut books = rec.scratch(self.blocks * TABLES * BOOK_WORDS)?;
        huffman::books(rec, self.lengths.view(), ALPHABET, books.view_mut())?;
        let part_count = self.blocks * (1 + Kernel::WORKGROUP + TABLES) + self.selectors.len();
        let mut parts = zeroed(rec, part_count + 1)?;
        // The best codes average at most nine bits, and a selector adds an eighth of one.
        let mut output = output.slice_mut(..self.blocks * (self.stride / 4 * 5 + HEADER_BYTES) / 4)?;
        rec.fill(&mut output, 0)?;
        rec.fill(output.slice_mut(..1)?, first_byte.into())?;

        // The first launches measure each part, and the second ones write it.
        for mut output in [None, Some(output)] {
            if output.is_some() {
                Scan::exclusive(Sum).record_in_place(rec, &mut parts)?;
            }
            let headers = self.part(rec.launch(PACK_HEADERS.plain()), first_bit, &mut parts, &mut output);
            let headers = headers.read("crcs", crcs).read("origins", origins).read("used", self.used);
            headers.read("lengths", &self.lengths).steps(4 * ALPHABET).invocations(self.blocks * (TABLES + 1))?;
            let selectors = self.part(rec.launch(PACK_SELECTORS.plain()), first_bit, &mut parts, &mut output);
            selectors.read("selectors", &self.selectors).steps(4 * Kernel::WORKGROUP).workgroups(self.blocks)?;
            let groups = self.part(rec.launch(PACK_GROUPS.plain()), first_bit, &mut parts, &mut output);
            let groups = groups.read("symbols", self.symbols).read("selectors", &self.selectors);
            groups.read("books", &books).steps(2 * GROUP).invocations(self.selectors.len())?;
        }
        rec.read(parts.slice(part_count..)?)
    }

    /// Sets the arguments of `parts.wgsl`.
    fn part<'l, 'e>(
        &'l self,
        launch: Launch<'l, 'e>,
        first_bit: usize,
        parts: &'l mut Array<u32>,
        output: &'l mut Option<ViewMut<'_, u32>>,
    ) -> Launch<'l, 'e> {
        let launch = shaped(launch, self.stride, self.shapes.view()).param("first_bit", first_bit as u32);
        launch.write("parts", parts).write_some("output", output.as_mut().map(ViewMut::view_mut))
    }
}

/// Sets the arguments of `shape.wgsl`.
fn shaped<'l, 'e>(launch: Launch<'l, 'e>, stride: usize, shapes: View<'l, u32>) -> Launch<'l, 'e> {
    launch.param("stride", stride as u32).param("group_stride", stride.div_ceil(GROUP) as u32).read("shapes", shapes)
}
