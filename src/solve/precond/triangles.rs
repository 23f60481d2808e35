//! What Gauss–Seidel and the incomplete factorisations share: an order of the rows, and solves with two triangles.

use std::sync::Arc;

use crate::primitives::{gather, scatter};
use crate::sparse::{Csr, Levels, Triangle, Triangular};
use crate::{Array, Error, Operator, Recorder, Result, Scalar, View, ViewMut};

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

/// The order of the rows, if it is not their own.
pub(super) struct RowOrder(Option<Array<u32>>);

impl RowOrder {
    /// With colours, no path of up to `power` entries joins two rows of one colour.
    pub(super) fn new<T: Scalar>(matrix: &Csr<T>, solve: TriangularSolve, power: usize) -> Result<Self> {
        if solve != TriangularSolve::Colours {
            return Ok(Self(None));
        }
        let colouring = if power == 1 {
            matrix.colouring()?
        } else {
            let places = Csr::<i32> { pattern: matrix.pattern.clone(), values: matrix.gpu().zeros(matrix.entries())? };
            let step = places.add(1, 0, &Csr::identity(matrix.gpu(), matrix.rows())?)?;
            (2..power).try_fold(step.multiply(&step)?, |reach, _| reach.multiply(&step))?.colouring()?
        };
        Ok(Self(Some(colouring.into_order())))
    }

    pub(super) fn permute(&self, matrix: Csr<i32>) -> Result<Csr<i32>> {
        match &self.0 {
            Some(order) => matrix.permute(order),
            None => Ok(matrix),
        }
    }

    /// Makes an error about a row of the ordered matrix name the caller's row.
    pub(super) fn restore(&self, error: Error) -> Error {
        match &self.0 {
            Some(order) => renumbered(error, order.view()),
            None => error,
        }
    }

    /// Records y = M⁻¹ x, given the inverses of M's factors in this order, from its left.
    pub(super) fn solve<T: Scalar>(
        &self,
        rec: &mut Recorder<'_>,
        factors: &Triangles<T>,
        x: View<'_, T>,
        mut y: ViewMut<'_, T>,
    ) -> Result<()> {
        let Some(order) = &self.0 else { return factors.solve(rec, x, y) };
        let (mut ordered_x, mut ordered_y) = (rec.scratch(x.len())?, rec.scratch(x.len())?);
        gather(rec, x, order, &mut ordered_x)?;
        factors.solve(rec, ordered_x.view(), ordered_y.view_mut())?;
        scatter(rec, &ordered_y, order, y.view_mut())
    }
}

/// Replaces the row that an error names by its entry in a list.
pub(super) fn renumbered(mut error: Error, rows: View<'_, u32>) -> Error {
    if let Error::ZeroDiagonal { row } | Error::ZeroPivot { row } | Error::NotPositiveDefinite { row } = &mut error {
        match rows.slice(*row..=*row).and_then(|listed| listed.to_vec()) {
            Ok(listed) => *row = listed[0] as usize,
            Err(other) => return other,
        }
    }
    error
}

/// The inverse of a triangle of F = L + D + U, or of (D + L) D⁻¹ (D + U).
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

    /// The same for new values on the same pattern.
    pub(super) fn renewed(&self, factors: Csr<T>) -> Result<Self> {
        let first = self.first.renewed(&factors)?;
        let second = self.second.as_ref().map(|second| second.renewed(&with_unit_diagonal(factors)?));
        Ok(Self { first, second: second.transpose()? })
    }

    pub(super) fn rows(&self) -> usize {
        self.first.rows()
    }

    fn solve(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        let Some(second) = &self.second else { return self.first.apply(rec, x, y) };
        let mut between = rec.scratch(x.len())?;
        self.first.apply(rec, x, between.view_mut())?;
        second.apply(rec, between.view(), y)
    }
}

fn with_unit_diagonal<T: Scalar>(mut matrix: Csr<T>) -> Result<Csr<T>> {
    let (inverse, mut rec) = (matrix.inverse_diagonal()?, matrix.gpu().record());
    matrix.scale_rows(&mut rec, &inverse)?;
    rec.submit().map(|()| matrix)
}
