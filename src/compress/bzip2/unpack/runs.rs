//! Expanding runs. bzip2 codes them twice, and one pair of kernels undoes both.

use std::ops::Range;

use crate::compress::blocks::{Blocks, Ranges, zeroed};
use crate::compress::kernels::{EXPAND, MEASURE, PIECE, RUN_STATES, SPAN};
use crate::primitives::{Scan, Sum, Wgsl};
use crate::{Array, Readback, Recorder, Result, View, ViewMut};

pub(crate) const COMPOSE_STATES: Wgsl =
    Wgsl::new(include_str!("../../../../shaders/compress/unpack/compose_states.wgsl"));

/// Blocks of tokens, each of which stands for some copies of a byte.
#[derive(Clone, Copy)]
pub(super) struct Tokens<'a> {
    code: &'static str,
    blocks: &'a Blocks,
    bytes: View<'a, u32>,
    marks: View<'a, u32>,
}

/// Some of the bytes that one block of tokens stands for.
pub(super) struct Stretch {
    pub(super) block: usize,
    /// The block's bytes before these.
    pub(super) skipped: usize,
    /// Where they go.
    pub(super) output: Range<usize>,
}

/// The size of each block, on its way to the host.
pub(super) struct Sizes(Readback<u32>);

impl Sizes {
    pub(super) fn wait(self) -> Result<Vec<usize>> {
        Ok(self.0.wait()?.chunks(2).map(|total| total[1] as usize).collect())
    }
}

impl<'a> Tokens<'a> {
    /// The bytes after move-to-front, of which those with a digit are part of a run.
    pub(super) fn with_digits(blocks: &'a Blocks, bytes: View<'a, u32>, digits: View<'a, u32>) -> Self {
        Self { code: "digit_runs", blocks, bytes, marks: digits }
    }

    /// Records finding which bytes are counts. `spare` has a word for each span, and keeps the answer.
    pub(super) fn with_counts(
        rec: &mut Recorder<'_>,
        blocks: &'a Blocks,
        bytes: View<'a, u32>,
        spare: &'a mut Array<u32>,
    ) -> Result<Self> {
        let spans = blocks.extent() / SPAN;
        let launch = blocks.bind(rec.launch(RUN_STATES.plain())).read("bytes", bytes);
        launch.write("maps", spare.slice_mut(..spans)?).invocations(spans)?;
        Scan::exclusive(COMPOSE_STATES).record_in_place(rec, spare.slice_mut(..spans)?)?;
        Ok(Self { code: "counted_runs", blocks, bytes, marks: spare.view() })
    }

    /// Submits measuring the tokens. `offsets` has a word for each span.
    pub(super) fn measure(self, rec: &mut Recorder<'_>, offsets: &mut Array<u32>) -> Result<Sizes> {
        let (spans, mut totals) = (self.blocks.extent() / SPAN, zeroed(rec, 2 * self.blocks.count())?);
        let launch = self.blocks.bind(rec.launch(MEASURE.plain().with("code", self.code)));
        let launch = launch.read("bytes", self.bytes).read("marks", self.marks).write("totals", &mut totals);
        launch.write("sizes", offsets.slice_mut(..spans)?).steps(SPAN).invocations(spans)?;
        Scan::exclusive(Sum).record_in_place(rec, offsets.slice_mut(..spans)?)?;
        let sizes = rec.read(&totals)?;
        rec.flush()?;
        Ok(Sizes(sizes))
    }

    /// Records writing the stretches, which are in order, and returns their ranges.
    pub(super) fn expand(
        self,
        rec: &mut Recorder<'_>,
        offsets: View<'_, u32>,
        stretches: &[Stretch],
        output: ViewMut<'_, u32>,
    ) -> Result<Ranges> {
        let ranges = Ranges::new(rec.gpu(), stretches.iter().map(|stretch| (stretch.output.clone(), stretch.skipped)))?;
        let sources = stretches.iter().map(|stretch| &self.blocks.ranges[stretch.block]);
        let sources =
            rec.gpu().upload(&Vec::from_iter(sources.flat_map(|block| [block.start as u32, block.end as u32])))?;
        let mut output = output.into_first(stretches.last().map_or(0, |last| last.output.end.div_ceil(4)));
        rec.fill(&mut output, 0)?;
        rec.launch(EXPAND.plain().with("code", self.code))
            .read("bytes", self.bytes)
            .read("marks", self.marks)
            .read("ranges", &ranges.table)
            .read("sources", &sources)
            .read("offsets", offsets)
            .write("output", output)
            .steps(2 * PIECE)
            .invocations(ranges.pieces)?;
        Ok(ranges)
    }
}
