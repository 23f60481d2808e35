//! Right-hand sides and their solutions, each one after another in an array.

use std::ops::Range;

use crate::error::check_length;
use crate::sparse::find_non_finite;
use crate::{Error, Operator, Result, Scalar, View, ViewMut};

/// The columns of b and of x, of which there is at least one. A rank of a distributed system may hold no element of any.
pub(in crate::solve) struct Columns<'v, T> {
    pub(super) count: usize,
    pub(super) b: View<'v, T>,
    pub(super) x: ViewMut<'v, T>,
}

impl<'v, T: Scalar> Columns<'v, T> {
    pub(in crate::solve) fn new(
        matrix: &dyn Operator<T>,
        count: usize,
        b: View<'v, T>,
        x: ViewMut<'v, T>,
    ) -> Result<Self> {
        if count == 0 {
            return Err(Error::invalid("there must be at least one right-hand side"));
        }
        check_length("the right-hand side", b.len(), count.saturating_mul(matrix.rows()))?;
        check_length("the solution vector", x.len(), count.saturating_mul(matrix.columns()))?;
        x.check_apart_from(b, "the right-hand side and the solution vector")?;
        Ok(Self { count, b, x })
    }

    /// The elements of one solution.
    pub(super) fn unknowns(&self) -> usize {
        self.x.len() / self.count
    }

    pub(super) fn range(&mut self, range: Range<usize>) -> Result<Columns<'_, T>> {
        let (rows, unknowns) = (self.b.len() / self.count, self.unknowns());
        Ok(Columns { count: range.len(), b: self.b.rows(&range, rows)?, x: self.x.rows_mut(&range, unknowns)? })
    }

    pub(super) fn one(&mut self, index: usize) -> Result<Columns<'_, T>> {
        self.range(index..index + 1)
    }

    /// Waits, and fails if b or x holds an infinity or a NaN.
    pub(in crate::solve) fn check_finite(&self) -> Result<()> {
        for (name, values) in [("b", self.b), ("the guess in x", self.x.view())] {
            let Some(index) = find_non_finite(values)? else { continue };
            let len = values.len() / self.count;
            let column = if self.count > 1 { format!(" of column {}", index / len) } else { String::new() };
            let message =
                format!("element {}{column} of {name}, counting from 0, is an infinity or a NaN", index % len);
            return Err(Error::NonFinite { message });
        }
        Ok(())
    }
}
