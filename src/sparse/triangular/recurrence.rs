//! Triangular solves as the recurrence x = G b + N x.
//!
//! When two levels are merged, an entry of N is *inner* if its row and its column now have the same level, and otherwise
//! *outer*. Substituting the inner entries away gives a recurrence with half as many levels.

use crate::gpu::{Kernel, block_on};
use crate::primitives::Scan;
use crate::primitives::run_length::SATURATING_SUM;
use crate::scalar::SCALARS;
use crate::sparse::{Csr, Pattern};
use crate::{Array, Operator, Recorder, Result, Scalar, View, ViewMut};

pub(in crate::sparse) static INNER: Kernel = Kernel::new("sparse/triangular/inner");
pub(in crate::sparse) static SPLIT: Kernel = Kernel::new("sparse/triangular/split").types(&[SCALARS]);

pub(super) struct Recurrence<T: Scalar> {
    /// G
    pub(super) from_b: Csr<T>,
    /// N, in which no row names one of its own level or a later one.
    pub(super) from_x: Csr<T>,
}

impl<T: Scalar> Recurrence<T> {
    pub(super) fn entries(&self) -> usize {
        self.from_b.entries() + self.from_x.entries()
    }

    /// The same recurrence for levels that each join two of the present ones, unless it takes too many terms.
    pub(super) fn merged(
        &self,
        rec: &mut Recorder<'_>,
        joined: View<'_, u32>,
        most_terms: usize,
    ) -> Result<Option<Self>> {
        let (rows, entries) = (self.from_x.rows(), self.from_x.entries());
        let (mut before, mut terms) = (rec.unwritten(entries + 1)?, rec.unwritten::<u32>(entries + 1)?);
        let launch = self.from_x.pattern.launch(rec, &INNER).read("from_b_offsets", self.from_b.offsets());
        launch.read("levels", joined).write("flags", &mut before).write("terms", &mut terms).invocations(entries)?;
        Scan::exclusive(SATURATING_SUM).record_in_place(rec, &mut terms)?;
        let all_terms = rec.read(terms.slice(entries..)?)?;
        let inner = block_on(rec.lengths_to_offsets(&mut before))?;
        drop(terms);
        if self.from_b.entries().saturating_add(all_terms.wait()?[0] as usize) > most_terms {
            return Ok(None);
        }
        // The square of the inner part is 0, so I plus that part is the inverse of I less it.
        let (outer, inverse) =
            (self.part(rec, &before, false, entries - inner)?, self.part(rec, &before, true, inner + rows)?);
        drop(before);
        Ok(Some(Self { from_b: inverse.multiply(&self.from_b)?, from_x: inverse.multiply(&outer)? }))
    }

    /// Records the outer entries of N, or waits for I plus its inner ones. `before` counts the inner ones before each entry.
    fn part(&self, rec: &mut Recorder<'_>, before: &Array<u32>, takes_inner: bool, entries: usize) -> Result<Csr<T>> {
        let whole = &self.from_x;
        let mut offsets = rec.unwritten(whole.rows() + 1)?;
        let (mut columns, mut values) = (rec.unwritten(entries)?, rec.unwritten(entries)?);
        (whole.pattern.bind(rec.launch(SPLIT.of::<T>()), "a"))
            .flag("takes_inner", takes_inner)
            .read("values", whole.values())
            .read("before", before)
            .write("part_offsets", &mut offsets)
            .write("part_columns", &mut columns)
            .write("part_values", &mut values)
            .invocations(whole.entries().max(whole.rows() + 1))?;
        // Only the rows of a product's first factor decide its kernels.
        let pattern = if takes_inner {
            block_on(Pattern::measured(rec, whole.columns(), offsets, columns))
        } else {
            block_on(Pattern::profiled(rec, whole.columns(), offsets, columns, whole.pattern.profile))
        };
        Ok(Csr { pattern: pattern?, values })
    }

    /// Records x = G b, and then x = G b + N x a number of times.
    pub(super) fn iterate(
        &self,
        rec: &mut Recorder<'_>,
        sweeps: usize,
        b: View<'_, T>,
        x: ViewMut<'_, T>,
    ) -> Result<()> {
        let (mut latest, mut next) = (rec.scratch(b.len())?, rec.scratch(b.len())?);
        self.from_b.apply(rec, b, latest.view_mut())?;
        for _ in 0..sweeps {
            self.from_b.apply(rec, b, next.view_mut())?;
            self.from_x.multiply_add(rec, T::ONE, &latest, T::ONE, &mut next)?;
            std::mem::swap(&mut latest, &mut next);
        }
        rec.copy(&latest, x)
    }
}
