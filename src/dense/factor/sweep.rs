//! Applying the steps of a factorisation to columns, a panel at a time.

use std::ops::Range;

use super::{PANEL_COLUMNS, PATCH, TRIANGLE, UPDATE};
use crate::gpu::{Kernel, Launch, Work};
use crate::{Gpu, Recorder, Result, Scalar, View, ViewMut};

/// Splits `0..count` into runs of at most `most`.
pub(super) fn runs(count: usize, most: usize) -> impl DoubleEndedIterator<Item = Range<usize>> {
    (0..count).step_by(most).map(move |first| first..count.min(first + most))
}

pub(super) fn panels(gpu: &Gpu, columns: usize) -> impl DoubleEndedIterator<Item = Range<usize>> + use<> {
    runs(columns, gpu.tuned(&PANEL_COLUMNS))
}

/// The arguments of `shaders/dense/factor/operands.wgsl`.
pub(super) struct Sweep<'a, T> {
    pub(super) rows: usize,
    /// `None` while the factors are being made in `sides`.
    pub(super) factors: Option<View<'a, T>>,
    pub(super) sides: ViewMut<'a, T>,
    /// The first column of `sides` that changes.
    pub(super) left: usize,
}

impl<T: Scalar> Sweep<'_, T> {
    /// The columns that change.
    pub(super) fn columns(&self) -> usize {
        self.sides.len() / self.rows.max(1) - self.left
    }

    pub(super) fn launch<'l, 'e>(
        &'l mut self,
        rec: &'l mut Recorder<'e>,
        kernel: &'static Kernel,
        steps: &Range<usize>,
    ) -> Launch<'l, 'e> {
        rec.launch(kernel.of::<T>())
            .param("rows", self.rows as u32)
            .param("first", steps.start as u32)
            .param("end", steps.end as u32)
            .param("left", self.left as u32)
            .read_some("factors", self.factors)
            .write("sides", &mut self.sides)
    }

    /// Records a panel's row exchanges and its steps with L.
    pub(super) fn forward(
        &mut self,
        rec: &mut Recorder<'_>,
        panel: &Range<usize>,
        exchanges: View<'_, u32>,
    ) -> Result<()> {
        self.substitute(rec, panel, Some(exchanges), panel.end..self.rows)
    }

    /// Records solving with the upper triangle of the first `size` rows.
    pub(super) fn backward(&mut self, rec: &mut Recorder<'_>, size: usize) -> Result<()> {
        panels(rec.gpu(), size).rev().try_for_each(|panel| self.substitute(rec, &panel, None, 0..panel.start))
    }

    /// Solves for the panel's rows, and takes them out of the rows in `rest`.
    fn substitute(
        &mut self,
        rec: &mut Recorder<'_>,
        panel: &Range<usize>,
        exchanges: Option<View<'_, u32>>,
        rest: Range<usize>,
    ) -> Result<()> {
        let (columns, team, patch) = (self.columns(), rec.gpu().tuned(&PANEL_COLUMNS), rec.gpu().tuned(&PATCH));
        self.launch(rec, &TRIANGLE, panel)
            .read_some("exchanges", exchanges)
            .steps(4 * panel.len())
            .invocations(columns * team)?;
        let work = Work::multiply_add::<T>(rec.gpu()) * rest.len() * columns * panel.len();
        let launch = self
            .launch(rec, &UPDATE, panel)
            .steps(panel.len())
            .work(work)
            .param("top", rest.start as u32)
            .param("bottom", rest.end as u32);
        launch.invocations(rest.len().div_ceil(patch) * columns.div_ceil(patch))
    }
}
