//! The order in which Gauss–Seidel and the incomplete factorisations take the rows: their own, or by colour.

use super::triangles::{Triangles, TriangularSolve};
use crate::primitives::{gather, scatter};
use crate::sparse::Csr;
use crate::{Array, Error, Recorder, Result, Scalar, View, ViewMut};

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

    /// Whether the rows keep their own order.
    pub(super) fn is_natural(&self) -> bool {
        self.0.is_none()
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
