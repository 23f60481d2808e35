//! The first coding of runs, whose sizes decide where blocks end.

use std::ops::Range;

use crate::compress::blocks::{Blocks, Ranges};
use crate::compress::kernels::{PACK_RUNS, PIECE, RUN_STARTS};
use crate::primitives::{Max, Scan, Sum};
use crate::{Array, Gpu, Recorder, Result, View, ViewMut};

/// Records finding, for each piece of `len` bytes, the start of the run that holds the byte before it.
pub(super) fn run_starts(rec: &mut Recorder<'_>, bytes: View<'_, u32>, len: usize) -> Result<Array<u32>> {
    let mut starts = rec.scratch(len.div_ceil(PIECE))?;
    let launch = rec.launch(RUN_STARTS.plain()).param("len", len as u32).read("bytes", bytes);
    launch.write("starts", &mut starts).invocations(len.div_ceil(PIECE))?;
    Scan::exclusive(Max).record_in_place(rec, &mut starts)?;
    Ok(starts)
}

/// The part of the input that makes one block.
pub(super) struct Cut {
    /// The pieces in which its tokens start, in bytes.
    pieces: Range<usize>,
    /// The bytes that its tokens stand for.
    input: Range<usize>,
    /// The bytes of its tokens.
    pub(super) len: usize,
}

pub(super) fn input_ranges(gpu: &Gpu, cuts: &[Cut]) -> Result<Ranges> {
    Ranges::new(gpu, cuts.iter().map(|cut| (cut.input.clone(), 0)))
}

/// A window of input whose tokens have been measured.
pub(super) struct Runs<'a> {
    pub(super) input: View<'a, u32>,
    len: usize,
    /// By piece: where its first token starts in the input, and in the coded form.
    first_tokens: Array<u32>,
    offsets: Array<u32>,
}

impl<'a> Runs<'a> {
    /// Waits for the sizes, and cuts the input into blocks whose tokens have at most `limit` bytes.
    pub(super) fn measure(
        rec: &mut Recorder<'_>,
        input: View<'a, u32>,
        len: usize,
        limit: usize,
    ) -> Result<(Self, Vec<Cut>)> {
        let (gpu, pieces) = (rec.gpu().clone(), len.div_ceil(PIECE));
        let mut runs = Self { input, len, first_tokens: gpu.zeros(pieces)?, offsets: gpu.zeros(pieces + 1)? };
        let (whole, starts) = (Ranges::new(&gpu, [(0..len, 0)].into_iter())?, run_starts(rec, input, len)?);
        runs.launch(rec, &whole, Some(starts.view()), None)?;
        Scan::exclusive(Sum).record_in_place(rec, &mut runs.offsets)?;
        let first_tokens = rec.read(&runs.first_tokens)?;
        let (offsets, first_tokens) = (rec.wait_for(runs.offsets.view())?, first_tokens.wait()?);

        let token_at = |piece: usize| first_tokens.get(piece).map_or(len, |&first| first as usize);
        let (mut cuts, mut first) = (Vec::new(), 0);
        while first < pieces {
            let end = offsets.partition_point(|&offset| offset as usize <= offsets[first] as usize + limit) - 1;
            cuts.push(Cut {
                pieces: first * PIECE..len.min(end * PIECE),
                input: token_at(first)..token_at(end),
                len: (offsets[end] - offsets[first]) as usize,
            });
            first = end;
        }
        Ok((runs, cuts))
    }

    /// Records writing the tokens of each cut as its block of `text`.
    pub(super) fn write(
        &mut self,
        rec: &mut Recorder<'_>,
        cuts: &[Cut],
        blocks: &Blocks,
        mut text: ViewMut<'_, u32>,
    ) -> Result<()> {
        let ranges = cuts.iter().zip(&blocks.ranges).map(|(cut, block)| (cut.pieces.clone(), block.start));
        rec.fill(&mut text, 0)?;
        self.launch(rec, &Ranges::new(rec.gpu(), ranges)?, None, Some(text))
    }

    fn launch(
        &mut self,
        rec: &mut Recorder<'_>,
        ranges: &Ranges,
        starts: Option<View<'_, u32>>,
        output: Option<ViewMut<'_, u32>>,
    ) -> Result<()> {
        rec.launch(PACK_RUNS.plain())
            .param("len", self.len as u32)
            .read("bytes", self.input)
            .read("ranges", &ranges.table)
            .read_some("run_starts", starts)
            .write("first_tokens", &mut self.first_tokens)
            .write("offsets", &mut self.offsets)
            .write_some("output", output)
            .steps(2 * PIECE)
            .invocations(ranges.pieces)
    }
}
