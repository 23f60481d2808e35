//! Sparse approximate inverses. Each row comes from a small dense system, and applying one is a product.

mod block_jacobi;
mod fsai;
mod spai;

use std::sync::Arc;

pub use block_jacobi::BlockJacobi;
pub use fsai::Fsai;
pub use spai::Spai;

use crate::error::check_limit;
use crate::gpu::{Kernel, block_on};
use crate::scalar::SCALARS;
use crate::sparse::{Csr, Pattern};
use crate::{Error, Recorder, Result, Scalar};

pub(super) static LOCAL: Kernel = Kernel::new("solve/precond/local").types(&[SCALARS]);

/// The unknowns of a system that one invocation can solve within Mesa's loop budget.
const LONGEST_ROW: usize = 32;

/// The bytes of the systems that one launch solves.
const BATCH_BYTES: usize = 64 << 20;

/// The options of [`Fsai::with`] and [`Spai::with`], which choose the inverse's pattern.
///
/// The pattern is that of a power of the matrix, with the diagonal: its lower triangle for FSAI, and its transpose for SPAI.
/// An update keeps it.
#[derive(Clone, Debug)]
#[must_use]
pub struct InverseOptions {
    power: usize,
    longest_row: usize,
}

impl Default for InverseOptions {
    fn default() -> Self {
        Self::new()
    }
}

impl InverseOptions {
    /// The matrix's own pattern, with at most 32 entries in a row.
    pub fn new() -> Self {
        Self { power: 1, longest_row: LONGEST_ROW }
    }

    /// Takes the pattern of this power of the matrix, from 1 to 8.
    pub fn power(self, power: usize) -> Self {
        Self { power, ..self }
    }

    /// Keeps only this many of the largest entries in each row of the pattern, from 1 to 32. In a very long row,
    /// only the 2,048 entries nearest the diagonal compete.
    pub fn longest_row(self, longest_row: usize) -> Self {
        Self { longest_row, ..self }
    }

    fn check(&self) -> Result<()> {
        if self.power == 0 || self.longest_row == 0 {
            return Err(Error::invalid("the power and the longest row of an approximate inverse must be at least 1"));
        }
        check_limit("the power of an approximate inverse's pattern", self.power as u64, 8)?;
        check_limit("the longest row of an approximate inverse", self.longest_row as u64, LONGEST_ROW as u64)
    }

    /// The diagonal and the largest entries of the power of a matrix whose entries are about 1 at most.
    fn power_of<T: Scalar>(&self, rec: &mut Recorder<'_>, scaled: Csr<T>) -> Result<Csr<T>> {
        rec.flush()?;
        let base = scaled.add(T::ONE, T::ONE, &Csr::identity(rec.gpu(), scaled.rows())?)?;
        if self.power == 1 {
            return Ok(base);
        }
        // Twice the longest row leaves enough for a triangle.
        let base = base.largest(rec, 2 * LONGEST_ROW, true)?;
        (2..self.power)
            .try_fold(base.multiply(&base)?, |power, _| power.largest(rec, 2 * LONGEST_ROW, true)?.multiply(&base))
    }
}

/// The matrix with this pattern whose row g, with the columns J, solves g B(J, J) = the same part of `sides`.
/// A singular system is an error that `fault` makes of its row.
fn solve_rows<T: Scalar>(
    rec: &mut Recorder<'_>,
    pattern: &Arc<Pattern>,
    (b, sides): (&Csr<T>, &Csr<T>),
    fault: impl FnOnce(usize) -> Error,
) -> Result<Csr<T>> {
    let entry_rows = pattern.entry_rows(rec)?;
    let sources = sides.pattern.find(rec, entry_rows.view(), pattern.columns.view())?;
    let mut values = rec.gathered(sides.values(), sources.view())?;
    let (rows, width) = (pattern.rows(), pattern.profile.longest_row + 1);
    let most_bytes = BATCH_BYTES.min(rec.gpu().capabilities().binding_bytes as usize);
    let batch = (most_bytes / size_of::<T>() / (width * width)).min(rows).max(1);
    let mut systems = rec.unwritten::<T>(batch * width * width)?;
    let singular = block_on(rec.first_fault(|rec, fault| {
        (0..rows).step_by(batch).try_for_each(|first| {
            (b.pattern.bind(pattern.bind(rec.launch(LOCAL.of::<T>()), "a"), "b"))
                .param("first_row", first as u32)
                .param("batch", batch as u32)
                .param("width", width as u32)
                .read("b_values", b.values())
                .write("values", &mut values)
                .write("systems", &mut systems)
                .write("fault", &mut *fault)
                .steps(width.pow(3) / 3)
                .invocations(batch)?;
            rec.flush()
        })
    }))?;
    match singular {
        Some(row) => Err(fault(row)),
        None => Ok(Csr { pattern: pattern.clone(), values }),
    }
}
