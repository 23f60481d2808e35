//! Which entries of a level's matrix are strong.
//!
//! An entry *pulls* if its sign is opposite to the diagonal's, and otherwise it *pushes*. Only a pull can be strong.
//! Stretched elements have pushes that cancel some of their pulls, and `shaders/solve/multigrid/strength.wgsl` takes those
//! off first.

use crate::gpu::{Kernel, Launch, block_on};
use crate::scalar::SCALARS;
use crate::solve::precond::inverse_roots;
use crate::sparse::{Csr, NOWHERE};
use crate::{Array, Recorder, Result, Scalar, dense};

pub(super) static SURVEY: Kernel = Kernel::new("solve/multigrid/survey").types(&[SCALARS]);
pub(super) static STRENGTH: Kernel = Kernel::new("solve/multigrid/strength").types(&[SCALARS]);

/// A longer row is left to the smoother, since it would fill the coarse levels. So one invocation can walk a strong row.
const LONGEST_COUPLED: usize = 4096;

/// A row is also left to the smoother if its scaled magnitudes, with 1 on the diagonal, add up to less than this. A row at a
/// fixed boundary is one.
const LEAST_SUM: f64 = 1.05;

/// The longest row in which pushes may cancel pulls, which takes time with the square of its length.
const LONGEST_CANCELLED: usize = 256;

/// The numbers that the survey finds for each row.
const TOTALS: usize = 3;

/// The sizes of the entries of each row of a matrix, against its diagonal.
pub(super) struct Couplings<'a, T: Scalar> {
    pub(super) matrix: &'a Csr<T>,
    diagonal: Array<T>,
    scales: Array<T>,
    totals: Array<T::Real>,
}

impl<'a, T: Scalar> Couplings<'a, T> {
    /// Also returns a weight for each row, such that the weighted matrix has no eigenvalue past 1.
    pub(super) fn new(rec: &mut Recorder<'_>, matrix: &'a Csr<T>, is_symmetric: bool) -> Result<(Self, Array<T>)> {
        let (rows, diagonal) = (matrix.rows(), matrix.own_diagonal(rec)?);
        let mut scales = rec.copied(diagonal.view())?;
        inverse_roots(rec, &mut scales, None)?;
        let (mut totals, mut weights) = (rec.unwritten(TOTALS * rows)?, rec.unwritten(rows)?);
        let mut couplings = Self { matrix, diagonal, scales, totals: rec.unwritten(0)? };
        // Software arithmetic has loops of its own, which count against Mesa's budget.
        let step = 1024;
        for first in (0..matrix.pattern.profile.longest_row.max(1)).step_by(step) {
            let launch = couplings.launch(rec, &SURVEY).param("first_position", first as u32);
            let launch = launch.param("end_position", (first + step) as u32);
            launch
                .flag("is_symmetric", is_symmetric)
                .write("totals", &mut totals)
                .write("weights", &mut weights)
                .steps(4 * step.min(matrix.pattern.profile.longest_row))
                .invocations(rows)?;
        }
        couplings.totals = totals;
        Ok((couplings, weights))
    }

    fn launch<'l, 'e>(&'l self, rec: &'l mut Recorder<'e>, kernel: &'static Kernel) -> Launch<'l, 'e> {
        let pattern = &self.matrix.pattern;
        let longest = if pattern.profile.longest_row > LONGEST_COUPLED { LONGEST_COUPLED as u32 } else { NOWHERE };
        (pattern.bind(rec.launch(kernel.of::<T>()), "a"))
            .param("longest_coupled", longest)
            .read("values", self.matrix.values())
            .read("diagonal", &self.diagonal)
            .read("scales", &self.scales)
    }

    /// The diagonal and the strong entries.
    pub(super) fn strong(&self, rec: &mut Recorder<'_>, threshold: f64) -> Result<Strong<'a, T>> {
        let (whole, real) = (self.matrix, |value| T::Real::from_parts(value, 0.0));
        let mut flags = rec.unwritten(whole.entries())?;
        self.launch(rec, &STRENGTH)
            .param("threshold", real(threshold))
            .param("least_sum", real(LEAST_SUM))
            .param("longest_cancelled", LONGEST_CANCELLED as u32)
            .read("totals", &self.totals)
            .write("flags", &mut flags)
            .steps(2 * whole.pattern.profile.longest_row.min(LONGEST_CANCELLED))
            .invocations(whole.entries())?;
        let some_are_weak = block_on(rec.total(flags.view()))? < whole.entries();
        Ok(Strong { whole, part: some_are_weak.then(|| whole.keep(rec, flags.view())).transpose()? })
    }
}

/// The strong part of a matrix, which is no copy if that is all of it.
pub(super) struct Strong<'a, T: Scalar> {
    pub(super) whole: &'a Csr<T>,
    part: Option<Csr<T>>,
}

impl<T: Scalar> Strong<'_, T> {
    pub(super) fn matrix(&self) -> &Csr<T> {
        self.part.as_ref().unwrap_or(self.whole)
    }

    /// The sum of each row's weak entries, if there are any. On the diagonal, they keep the rows' sums as they were.
    pub(super) fn lumped(&self, rec: &mut Recorder<'_>) -> Result<Option<Array<T>>> {
        let Some(part) = &self.part else { return Ok(None) };
        let (mut sums, strong) = (self.whole.row_sums(rec)?, part.row_sums(rec)?);
        dense::axpy(rec, -T::ONE, &strong, &mut sums)?;
        Ok(Some(sums))
    }
}
