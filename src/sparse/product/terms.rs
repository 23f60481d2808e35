//! A product as a sum of terms: one for each layout of a format, in each section of the matrix.

use std::ops::Range;

use super::{Operands, Schedule, Values, multiply};
use crate::sparse::Value;
use crate::sparse::pattern::Pattern;
use crate::sparse::sections::Section;
use crate::{Error, Gpu, Recorder, Result, Scalar, View, ViewMut, dense};

/// Some of the entries in some rows.
pub(in crate::sparse) struct Term<'a, T> {
    pub(in crate::sparse) rows: Range<usize>,
    pub(in crate::sparse) schedule: Schedule<'a>,
    pub(in crate::sparse) values: Values<'a, T>,
}

impl<'a, T: Value> Term<'a, T> {
    pub(in crate::sparse) fn of_csr(pattern: &'a Pattern, values: Values<'a, T>) -> Result<Vec<Self>> {
        if !pattern.is_split(size_of::<T>()) {
            return Ok(vec![Self { rows: 0..pattern.rows(), schedule: pattern.schedule(T::WGSL)?, values }]);
        }
        let term = |Section { rows, entries, pattern }: &'a Section| {
            Ok(Self { rows: rows.clone(), schedule: pattern.schedule(T::WGSL)?, values: values.of(entries)? })
        };
        pattern.sections()?.iter().map(term).collect()
    }

    fn dot_shares(&self, gpu: &Gpu) -> Option<usize> {
        match &self.schedule {
            Schedule::Rows(rows) => rows.dot_shares(gpu, self.rows.len()),
            Schedule::Tiles(_) => None,
        }
    }
}

/// Terms that cover all the rows. None starts past the end of those before it.
pub(in crate::sparse) struct Terms<'a, T>(pub(in crate::sparse) Vec<Term<'a, T>>);

impl<'a, T: Value> Terms<'a, T> {
    /// Records a product whose operands have been checked.
    pub(in crate::sparse) fn multiply(self, rec: &mut Recorder<'_>, operands: Operands<'_, T>) -> Result<()> {
        self.each(rec, operands, |rec, term, operands| multiply(rec, term.schedule, term.values, operands))
    }

    /// Calls `record` with each term's share of the operands, such that beta scales each row of y just once.
    fn each(
        self,
        rec: &mut Recorder<'_>,
        Operands { alpha, x, beta, mut y }: Operands<'_, T>,
        mut record: impl FnMut(&mut Recorder<'_>, Term<'a, T>, Operands<'_, T>) -> Result<()>,
    ) -> Result<()> {
        let mut rows_begun = 0;
        for term in self.0 {
            let (begun, mut y) = (rows_begun.min(term.rows.end) - term.rows.start, y.rows_mut(&term.rows, 1)?);
            rows_begun = rows_begun.max(term.rows.end);
            if begun == 0 || begun == y.len() {
                record(rec, term, Operands { alpha, x, beta: if begun == 0 { beta } else { T::ONE }, y })?;
                continue;
            }
            // Earlier terms have begun only this term's first rows. Those are set aside, so that beta doesn't scale them again.
            let mut so_far = rec.scratch(begun)?;
            rec.copy(y.view().slice(..begun)?, &mut so_far)?;
            rec.fill(y.slice_mut(..begun)?, T::ZERO)?;
            record(rec, term, Operands { alpha, x, beta, y: y.view_mut() })?;
            dense::axpy(rec, T::ONE, &so_far, y.slice_mut(..begun)?)?;
        }
        Ok(())
    }
}

impl<T: Scalar> Terms<'_, T> {
    /// The shares that re(conj(x) · A x) comes in, if each term can sum its own as it multiplies.
    pub(in crate::sparse) fn dot_shares(&self, gpu: &Gpu) -> Option<usize> {
        let shares: usize = self.0.iter().map(|term| term.dot_shares(gpu)).sum::<Option<_>>()?;
        Some(shares).filter(|shares| (shares * size_of::<T>()) as u64 <= gpu.capabilities().binding_bytes)
    }

    /// Records y = A x and those shares, unless `stop[0]` is set.
    pub(in crate::sparse) fn multiply_with_dot(
        self,
        rec: &mut Recorder<'_>,
        operands: Operands<'_, T>,
        mut shares: ViewMut<'_, T::Real>,
        stop: View<'_, u32>,
    ) -> Result<()> {
        let mut next = 0;
        self.each(rec, operands, |rec, term, operands| {
            let (Some(count), Schedule::Rows(rows)) = (term.dot_shares(rec.gpu()), &term.schedule) else {
                return Err(Error::invalid("this product cannot be fused"));
            };
            next += count;
            let own = shares.slice_mut(next - count..next)?;
            rows.multiply_with_dot(rec, term.values, operands, term.rows.start, own, stop)
        })
    }
}
