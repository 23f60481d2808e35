//! Launching work in stages, for the kernels that use `sparse/triangular/stages`.

use std::ops::Range;

use crate::gpu::Launch;
use crate::sparse::Colouring;
use crate::{Array, Element, Gpu, Result};

/// The loop iterations that one invocation may spend on a run of stages, for the sake of Mesa's budget.
const MOST_ITERATIONS: usize = 12_000;

/// Consecutive ranges of items.
pub(crate) struct Stages {
    /// Where each starts, and then the last one's end.
    starts: Vec<u32>,
    on_device: Array<u32>,
}

impl Stages {
    /// The ranges of a colouring's order.
    pub(crate) fn new(gpu: &Gpu, groups: &Colouring) -> Result<Self> {
        let starts: Vec<_> = [0].into_iter().chain(groups.ranges().map(|range| range.end as u32)).collect();
        Ok(Self { on_device: gpu.upload(&starts)?, starts })
    }

    fn items(&self, stage: usize) -> usize {
        (self.starts[stage + 1] - self.starts[stage]) as usize
    }

    /// The stages of each launch, from `first` on. Those that fit a workgroup share one, as far as `iterations` for
    /// each allow.
    pub(crate) fn runs<T: Element>(
        &self,
        first: usize,
        group_items: usize,
        iterations: usize,
    ) -> impl Iterator<Item = Range<usize>> {
        let (count, mut end) = (self.starts.len() - 1, first);
        let most_iterations = MOST_ITERATIONS.min(self.on_device.gpu().most_steps::<T>());
        std::iter::from_fn(move || {
            let start = end;
            let narrow = (start..count).take(most_iterations / iterations);
            end += narrow.take_while(|&stage| self.items(stage) <= group_items).count().max(1);
            (start < count).then_some(start..end)
        })
    }

    /// Records a launch for one of the [`runs`](Self::runs).
    pub(crate) fn launch<'a>(&'a self, launch: Launch<'a, '_>, run: &Range<usize>, group_items: usize) -> Result<()> {
        // A lone stage reads no end, and binding none lets all of them share a bind group.
        let ends = (run.len() > 1).then(|| self.on_device.slice(run.start + 1..=run.end)).transpose()?;
        launch
            .param("group_items", group_items as u32)
            .param("first_item", self.starts[run.start])
            .param("end_item", self.starts[run.start + 1])
            .param("stages", run.len() as u32)
            .read_some("ends", ends)
            .workgroups(self.items(run.start).div_ceil(group_items))
    }
}
