//! The solves with one or two triangles that Gauss–Seidel and the incomplete factorisations are applied by.

use std::sync::Arc;

use crate::sparse::{Csr, Levels, Triangle, Triangular};
use crate::{Operator, Recorder, Result, Scalar, View, ViewMut};

/// How a preconditioner solves with its triangles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TriangularSolve {
    /// Exactly, in the rows' own order, level by level. A mesh has hundreds of levels, and a narrow band one for each row.
    Levels,
    /// Exactly, after ordering the rows by colour. That leaves few levels, but usually a weaker preconditioner.
    Colours,
    /// Approximately, in the rows' own order, by this many Jacobi sweeps.
    Sweeps(usize),
}

/// Given factors that are stored together as L + D + U, this is the inverse of one triangle of them, or of the product
/// (D + L) D⁻¹ (D + U).
pub(super) struct Triangles<T: Scalar> {
    first: Triangular<T>,
    second: Option<Triangular<T>>,
}

impl<T: Scalar> Triangles<T> {
    /// Without `only`, it has both triangles.
    pub(super) fn new(factors: Csr<T>, only: Option<Triangle>, solve: TriangularSolve) -> Result<Self> {
        let prepare = |matrix: &Csr<T>, triangle| match solve {
            TriangularSolve::Sweeps(sweeps) => Triangular::approximate(matrix, triangle, sweeps),
            _ => Triangular::new(matrix, triangle),
        };
        let first = prepare(&factors, only.unwrap_or(Triangle::Lower))?;
        let second = only.is_none().then(|| prepare(&with_unit_diagonal(factors)?, Triangle::UnitUpper));
        Ok(Self { first, second: second.transpose()? })
    }

    /// Both triangles, for exact solves by these levels of each.
    pub(super) fn with_levels(factors: Csr<T>, [lower, upper]: [Arc<Levels>; 2]) -> Result<Self> {
        let first = Triangular::with_levels(&factors, Triangle::Lower, lower)?;
        let second = Triangular::with_levels(&with_unit_diagonal(factors)?, Triangle::UnitUpper, upper)?;
        Ok(Self { first, second: Some(second) })
    }

    /// These triangles with new values on the same pattern.
    pub(super) fn renewed(&self, factors: Csr<T>) -> Result<Self> {
        let first = self.first.renewed(&factors)?;
        let second = self.second.as_ref().map(|second| second.renewed(&with_unit_diagonal(factors)?));
        Ok(Self { first, second: second.transpose()? })
    }

    pub(super) fn rows(&self) -> usize {
        self.first.rows()
    }

    pub(super) fn solve(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        let Some(second) = &self.second else { return self.first.apply(rec, x, y) };
        let mut between = rec.scratch(x.len())?;
        self.first.apply(rec, x, between.view_mut())?;
        second.apply(rec, between.view(), y)
    }
}

fn with_unit_diagonal<T: Scalar>(mut matrix: Csr<T>) -> Result<Csr<T>> {
    let (inverse, mut rec) = (matrix.inverse_diagonal()?, matrix.gpu().record());
    matrix.scale_rows(&mut rec, &inverse)?;
    rec.submit()?;
    Ok(matrix)
}
