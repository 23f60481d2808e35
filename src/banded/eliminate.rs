//! Launching factorisations without row exchanges, with the kernel that suits each bandwidth.
//!
//! A block is factored as L D U with unit L and U. UL is the same factorisation, run from the last row.

use std::ops::Range;

use super::panels::Panels;
use super::sections::{SegmentEnds, most_steps};
use super::table::{Group, Table, TaskSet};
use super::task::Extent;
use super::tuning::{NARROW, PANEL_WORKGROUP, launches};
use super::widths::{FACTOR_NARROW, MEDIUM, WIDE_PANEL, Width};
use crate::gpu::{Launch, Work};
use crate::{Array, Gpu, Recorder, Result, Scalar, View};

/// A narrow kernel's step is unrolled, and takes as long as this many turns of a loop.
pub(super) const NARROW_ITERATIONS: usize = 4;

/// Whether a group can be factored straight from a band that is in one segment. It must take only one launch.
pub(super) fn reads_band<T: Scalar>(gpu: &Gpu, group: &Group) -> bool {
    group.width != Width::Wide && launches::<T>(gpu, group.extent.rows, NARROW_ITERATIONS, usize::MAX).count() == 1
}

/// What becomes of a small pivot.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Boost {
    /// The largest pivot that is replaced.
    pub(super) threshold: f64,
    /// Whether sizes are fractions of the matrix's largest entry.
    pub(super) relative: bool,
}

/// The arrays of a factorisation.
pub(super) struct Elimination<'a, T> {
    pub(super) table: &'a Table,
    pub(super) factors: &'a mut Array<T>,
    /// As `shaders/banded/lib/state.wgsl` lays it out.
    pub(super) state: &'a mut Array<u32>,
    pub(super) boost: Boost,
}

impl<T: Scalar> Elimination<'_, T> {
    /// Records A = L D U for each matrix of the set, or LU with row exchanges if there is an array for those.
    pub(super) fn factor(
        &mut self,
        rec: &mut Recorder<'_>,
        set: &TaskSet,
        exchanges: Option<&mut Array<u32>>,
    ) -> Result<()> {
        match exchanges {
            Some(exchanges) => self.factor_with_exchanges(rec, set, exchanges, 0..usize::MAX),
            None => self.factor_from(rec, set, None),
        }
    }

    /// Records A = L D U. The matrices are in place already, unless they [can be read](reads_band) from a `band`.
    pub(super) fn factor_from(
        &mut self,
        rec: &mut Recorder<'_>,
        set: &TaskSet,
        band: Option<View<'_, T>>,
    ) -> Result<()> {
        let (gpu, table, ends) = (rec.gpu().clone(), self.table, SegmentEnds::of(&*self.factors));
        for group in set {
            let panel_columns = group.width.panel_columns::<T>(&gpu);
            // A step reaches this far back and this far ahead.
            let (variant, iterations, back, ahead) = match group.width {
                Width::Narrow => {
                    let narrow = gpu.tuned_for::<T>(&NARROW);
                    (FACTOR_NARROW.of::<T>(), NARROW_ITERATIONS, narrow, narrow)
                }
                Width::Medium(index) => {
                    (MEDIUM[index].factor.of::<T>(), 2 * panel_columns, 0, MEDIUM[index].widest::<T>(&gpu))
                }
                Width::Wide => {
                    self.factor_wide(rec, group, &ends)?;
                    continue;
                }
            };
            let most = most_steps::<T>(&gpu, table, group, &ends) / panel_columns;
            for steps in launches::<T>(&gpu, group.extent.rows.div_ceil(panel_columns), iterations, most) {
                let near = (steps.start * panel_columns).saturating_sub(back)..steps.end * panel_columns + ahead;
                for section in group.near(table, &ends, near) {
                    let [stored] = section.ranges.clone();
                    let launch = bind_steps(rec.launch(variant), &steps, iterations);
                    let launch = launch.work(
                        Work::multiply_add::<T>(&gpu) * section.count() * steps.len() * panel_columns * ahead * ahead,
                    );
                    let launch = section.bind(launch, table, [stored.start, 0, 0])?.read_some("source", band);
                    let launch = self.bind(launch, stored)?;
                    if group.width == Width::Narrow {
                        launch.invocations(section.count())
                    } else {
                        launch.workgroups(section.count())
                    }?;
                }
            }
        }
        Ok(())
    }

    fn factor_wide(&mut self, rec: &mut Recorder<'_>, group: &Group, ends: &SegmentEnds) -> Result<()> {
        let (Extent { rows, lower, upper, .. }, table) = (group.extent, self.table);
        let (mut panels, panel_columns) = (Panels::new(rec, group)?, group.width.panel_columns::<T>(rec.gpu()));
        let steps = ((lower + upper) / rec.gpu().tuned_for::<T>(&PANEL_WORKGROUP) + 2) * 3 * panel_columns;
        for top in (0..rows).step_by(panel_columns) {
            for section in group.near(table, ends, top..top + panel_columns + lower.max(upper)) {
                let [stored] = section.ranges.clone();
                let launch = panels.bind(rec.launch(WIDE_PANEL.of::<T>()), &section, top)?.steps(steps);
                self.bind(section.bind(launch, table, [stored.start, 0, 0])?, stored)?.workgroups(section.count())?;
                panels.update(rec, table, &section, self.factors, top)?;
            }
        }
        Ok(())
    }

    /// Binds what `shaders/banded/factor/pivots.wgsl` declares, with this range of the factors.
    fn bind<'a, 'e>(&'a mut self, launch: Launch<'a, 'e>, stored: Range<usize>) -> Result<Launch<'a, 'e>> {
        let Boost { threshold, relative } = self.boost;
        // This balances the change to the matrix against the growth that a small pivot causes.
        let replacement = threshold.max(crate::scalar::epsilon::<T>().sqrt());
        Ok(launch
            .write("factors", self.factors.slice_mut(stored)?)
            .flag("relative", relative)
            .param("threshold", T::Real::from_parts(threshold, 0.0))
            .param("replacement", T::Real::from_parts(replacement, 0.0))
            .write("state", &mut *self.state))
    }
}

/// Binds what `shaders/banded/lib/steps.wgsl` declares. Each step runs at most `iterations` loop iterations.
pub(super) fn bind_steps<'a, 'e>(launch: Launch<'a, 'e>, steps: &Range<usize>, iterations: usize) -> Launch<'a, 'e> {
    launch.param("first_step", steps.start as u32).param("end_step", steps.end as u32).steps(steps.len() * iterations)
}
