//! Refining solutions until their backward error is that of rounding.

use super::scaled::{Form, Space};
use super::{Direct, DirectProgress};
use crate::scalar::epsilon;
use crate::solve::units::KnownUnits;
use crate::sparse::Csr;
use crate::{Array, Result, Scalar, View, ViewMut, dense};

/// A backward error of this many rounding units needs no further step.
const SETTLED: f64 = 32.0;

/// Refinement has worked if it ends with a backward error of at most this many rounding units.
const NEARLY_SETTLED: f64 = 1024.0;

const MOST_STEPS: usize = 16;

/// What refinement reached.
pub(super) struct Refined {
    /// After each solve that it took, the largest entry of a scaled residual over that of its b.
    pub(super) residuals: Vec<f64>,
    /// At the end, the largest entry of a scaled x over that of its b.
    pub(super) growth: f64,
    /// The largest backward error of the scaled system, and what that was before any refinement.
    error: f64,
    pub(super) first_error: f64,
}

/// The largest ratio between two lists of sizes, which are logarithms as in `shaders/lib/log_size.wgsl`.
fn largest_ratio<'a>(above: &[u32], below: impl IntoIterator<Item = &'a u32>) -> f64 {
    let pairs = above.iter().zip(below).filter(|&(&above, _)| above != 0);
    pairs.map(|(&above, &below)| ((f64::from(above) - f64::from(below)) / 16.0).exp2()).fold(0.0, f64::max)
}

impl Refined {
    pub(super) fn has_settled<T: Scalar>(&self) -> bool {
        self.error <= NEARLY_SETTLED * epsilon::<T>()
    }
}

impl<T: Scalar> Direct<T> {
    /// The matrix in a form, and the units that are known of it.
    pub(super) fn in_form(&self, form: Form) -> Result<(Csr<T>, KnownUnits)> {
        Ok(match form {
            Form::Plain => (self.matrix.shared(), self.units.clone()),
            Form::Transposed => (self.matrix.transpose()?, KnownUnits::default()),
            Form::Adjoint => (self.matrix.adjoint()?, KnownUnits::default()),
        })
    }

    /// Waits for the refined solutions of some vectors. `matrix` is in that `form`.
    pub(super) fn refine(&self, (matrix, form): (&Csr<T>, Form), b: View<'_, T>, x: ViewMut<'_, T>) -> Result<Refined> {
        let (factors, rec) = (self.factors()?, &mut matrix.gpu().record());
        let count = b.len().checked_div(matrix.rows()).unwrap_or(0);
        let (mut trial, mut residual) = (rec.unwritten(b.len())?, rec.unwritten::<T>(b.len())?);
        let (mut best, mut x) =
            (Refined { residuals: Vec::new(), growth: 0.0, error: f64::INFINITY, first_error: 0.0 }, x);
        for sweeps in 1..=MOST_STEPS {
            self.options.on_progress.tell(DirectProgress::Refining)?;
            factors.solve(
                rec,
                &self.layout,
                form,
                (if sweeps == 1 { b } else { residual.view() }, trial.view_mut()),
            )?;
            if sweeps > 1 {
                dense::axpy(rec, T::ONE, x.view(), &mut trial)?;
            }
            rec.copy(b, &mut residual)?;
            matrix.multiply_add_block(rec, count, -T::ONE, &trial, T::ONE, &mut residual)?;
            let mut sizes: Array<u32> = rec.filled(0, 3 * count)?;
            let measured =
                [(Space::Equations, residual.view()), (Space::Equations, b), (Space::Unknowns, trial.view())];
            for (index, (space, vectors)) in measured.into_iter().enumerate() {
                factors.measure(rec, form, space, vectors, sizes.slice_mut(index * count..(index + 1) * count)?)?;
            }
            let sizes = rec.wait_for(sizes.view())?;
            let (residuals, (sides, solutions)) = (&sizes[..count], sizes[count..].split_at(count));
            let error = largest_ratio(residuals, sides.iter().zip(solutions).map(|(b, x)| b.max(x)));
            if sweeps == 1 {
                best.first_error = error;
            }
            let gain = best.error / error;
            if sweeps == 1 || error < best.error {
                rec.copy(&trial, x.view_mut())?;
                best.residuals.push(largest_ratio(residuals, sides));
                (best.growth, best.error) = (largest_ratio(solutions, sides), error);
            }
            // A slow gain in single precision is better spent on factors in double.
            if error <= SETTLED * epsilon::<T>() || gain < if factors.is_single() { 8.0 } else { 2.0 } {
                break;
            }
        }
        rec.flush()?;
        Ok(best)
    }

    /// Like [`refine`](Self::refine), but factors again in full precision if single precision gains too slowly.
    pub(super) fn refine_in_any_precision(
        &mut self,
        system: (&Csr<T>, Form),
        b: View<'_, T>,
        mut x: ViewMut<'_, T>,
    ) -> Result<Refined> {
        let refined = self.refine(system, b, x.view_mut())?;
        if refined.has_settled::<T>() || !self.leave_single_precision()? {
            return Ok(refined);
        }
        self.refine(system, b, x)
    }
}
