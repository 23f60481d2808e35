//! Least-squares problems in which some rows have so much weight that they are really constraints.
//!
//! The rounding errors of those rows would drown the others. But once a row is met, more weight changes nothing. So the
//! problem is solved with lighter rows, and that x is kept if it meets them.

use super::columns::Columns;
use super::scale_for;
use super::search::{Job, Kept, Search};
use super::subject::Subject;
use crate::io::Triplets;
use crate::scalar::epsilon;
use crate::solve::Status;
use crate::solve::krylov::safe_weight;
use crate::sparse::Csr;
use crate::{Result, Scalar};

fn size<T: Scalar>(value: T) -> f64 {
    value.to_complex().norm()
}

/// What to multiply each row by. An entry is judged against the median of its column, so a column's units don't matter.
fn lightening<T: Scalar>(entries: &Triplets<T>) -> Vec<f64> {
    let mut columns = vec![Vec::new(); entries.columns()];
    entries.iter().filter(|entry| entry.2 != T::ZERO).for_each(|(_, column, value)| columns[column].push(size(value)));
    let median = |mut sizes: Vec<f64>| match sizes.len() {
        0 => 1.0,
        len => *sizes.select_nth_unstable_by((len - 1) / 2, f64::total_cmp).1,
    };
    let (medians, most) = (Vec::from_iter(columns.into_iter().map(median)), safe_weight::<T>());
    let mut excess = vec![1.0; entries.rows()];
    entries
        .iter()
        .for_each(|(row, column, value)| excess[row] = (size(value) / medians[column] / most).max(excess[row]));
    excess.into_iter().map(scale_for).collect()
}

/// Whether x meets each lightened row to half its digits. A row that sets one unknown to zero has no digits, so its
/// residual is held against the other rows' b.
fn meets<T: Scalar>(entries: &Triplets<T>, factors: &[f64], b: &[T], x: &[T]) -> bool {
    // For each row: its residual, the sum of the sizes of its terms, and their number.
    let mut rows = Vec::from_iter(b.iter().map(|&b| (b, size(b), 0)));
    for (row, column, value) in entries.iter().filter(|entry| entry.2 != T::ZERO) {
        let (term, (residual, terms, count)) = (value * x[column], rows[row]);
        rows[row] = (residual - term, terms + size(term), count + 1);
    }
    let light = b.iter().zip(factors).filter(|&(_, &factor)| factor == 1.0).map(|(&b, _)| size(b)).fold(0.0, f64::max);
    rows.into_iter().zip(b).zip(factors).all(|(((residual, terms, count), &b), &factor)| {
        let scale = if count == 1 && b == T::ZERO { safe_weight::<T>() * light } else { terms };
        factor == 1.0 || size(residual) <= epsilon::<T>().sqrt() * scale
    })
}

/// A matrix whose rows have been multiplied by `factors`.
pub(super) struct Lighter<T> {
    factors: Vec<f64>,
    entries: Triplets<T>,
    matrix: Csr<T>,
}

fn lighten<T: Scalar>(value: T, factor: f64) -> T {
    value * T::from_parts(factor, 0.0)
}

impl<T: Scalar, S: Subject<T>> Search<'_, '_, T, S> {
    /// The matrix with its heavy rows made lighter, if it is that of a fit and has any.
    pub(super) fn lighter(&mut self) -> Result<Option<Lighter<T>>> {
        let Some(matrix) = self.matrix.whole().filter(|_| self.is_least_squares()) else { return Ok(None) };
        if !self.has_uneven_rows()? {
            return Ok(None);
        }
        let entries = matrix.to_triplets()?;
        let factors = lightening(&entries);
        if factors.iter().all(|&factor| factor == 1.0) {
            return Ok(None);
        }
        let lighter = entries.iter().map(|(row, column, value)| (row, column, lighten(value, factors[row])));
        let entries = Triplets::from_entries(entries.rows(), entries.columns(), lighter)?;
        Ok(Some(Lighter { matrix: Csr::new(matrix.gpu(), &entries)?, factors, entries }))
    }

    /// Solves for each column with the lighter rows, or with the given ones where that is not the same fit.
    pub(super) fn run_lightened(&mut self, lighter: &Lighter<T>, mut columns: Columns<'_, T>) -> Result<()> {
        let mut kept = Kept::default();
        for index in 0..columns.count {
            if !self.try_lightened(lighter, &mut kept, columns.one(index)?)? {
                self.run_plans(columns.one(index)?)?;
            }
            if self.job.details.is_cancelled() {
                break;
            }
        }
        Ok(())
    }

    /// Solves for one column with the lighter rows, and returns whether that has settled it. If not, x and the details are as they were.
    fn try_lightened(
        &mut self,
        Lighter { factors, entries, matrix }: &Lighter<T>,
        kept: &mut Kept<T, Csr<T>>,
        Columns { b, x, .. }: Columns<'_, T>,
    ) -> Result<bool> {
        let b = Vec::from_iter(b.to_vec()?.into_iter().zip(factors).map(|(value, &factor)| lighten(value, factor)));
        let (on_device, mut rec) = (matrix.gpu().upload(&b)?, matrix.gpu().record());
        let mut trial = rec.copied(x.view())?;
        rec.flush()?;

        let Job { settings, null_space, near_null_space, ref mut stopping, ref mut details } = self.job;
        // An absolute tolerance is in the units of the rows as they were given.
        let (earlier, absolute) = (details.attempts.len(), std::mem::take(&mut stopping.absolute_tolerance));
        let mut inner = Search { matrix, kept, job: Job { settings, null_space, near_null_space, stopping, details } };
        let outcome = inner.run_plans(Columns { count: 1, b: on_device.view(), x: trial.view_mut() });
        stopping.absolute_tolerance = absolute;
        outcome?;
        let stands = match details.columns.last().map(|column| column.report.status) {
            Some(Status::Converged) => meets(entries, factors, &b, &trial.to_vec()?),
            other => other != Some(Status::HeavyRows),
        };
        if stands {
            rec.copy(&trial, x)?;
            rec.wait()?;
        } else {
            details.attempts.truncate(earlier);
            details.columns.pop();
        }
        Ok(stands)
    }
}
