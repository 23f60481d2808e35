//! The units of a stored matrix's equations and unknowns, so that a solve need not depend on them.
//!
//! A row's size is its largest entry, rounded down to a power of two so that scaling by it rounds nothing. Dividing by
//! those sizes evens out the equations. If the unknowns differ in their units too, some column has no entry near the size
//! of its row. Such a column is called *faint*, and then the rows and the columns are balanced together.
//!
//! Finding the sizes takes one or two passes over the matrix, once for each solver.

mod known;
mod powers;
mod sizes;

pub(super) use known::KnownUnits;
pub(super) use powers::{Powers, SCALE};
pub(super) use sizes::{SETTLE, Sizes};

use super::distributed::MaybeReducer;
use super::krylov::norm_of;
use crate::{Operator, Recorder, Result, Scalar, View};
use sizes::{Gatherer, Lines};

/// A column whose entries all lie this many octaves below their rows' sizes shows that the unknowns' units differ.
const FAINT_COLUMN: i32 = 12;

pub(crate) struct Units {
    /// The rows and the columns of the whole system.
    pub(super) shape: (usize, usize),
    pub(super) rows: Sizes,
    /// The rows and the columns of a square matrix with a faint column.
    pub(super) balanced: Option<[Sizes; 2]>,
    /// The largest entry of each column, for least squares.
    pub(super) columns: Option<Sizes>,
}

impl Units {
    /// Waits for the units of a matrix. An operator whose entries are not stored has none.
    pub(crate) async fn of<T: Scalar>(
        rec: &mut Recorder<'_>,
        matrix: &dyn Operator<T>,
        adjoint: Option<&dyn Operator<T>>,
        is_hermitian: bool,
    ) -> Result<Option<Self>> {
        let Some(stored) = matrix.stored() else { return Ok(None) };
        let (shape, mut gatherer) =
            (stored.whole_shape(), Gatherer { rec, matrix: stored, shape: (matrix.rows(), matrix.columns()) });
        let rows = gatherer.largest(Lines::Rows, None).await?;
        // The columns of a Hermitian matrix are as even as its rows.
        let may_be_faint = shape.0 == shape.1 && !(is_hermitian && rows.spread() < FAINT_COLUMN);
        let is_faint =
            may_be_faint && gatherer.largest(Lines::Columns, rows.each.as_ref()).await?.least < -FAINT_COLUMN;
        let balanced = if is_faint { Some(gatherer.balanced().await?.map(Sizes::trimmed)) } else { None };
        let columns = match adjoint.and_then(Operator::stored) {
            // On several ranks, only the rows of a matrix are whole.
            Some(stored) => {
                let mut gatherer = Gatherer { matrix: stored, shape: (matrix.columns(), matrix.rows()), ..gatherer };
                Some(gatherer.largest(Lines::Rows, None).await?.trimmed())
            }
            None => None,
        };
        Ok(Some(Self { shape, rows: rows.trimmed(), balanced, columns }))
    }

    /// Waits for the sizes of a stored matrix's columns, whatever the weights of its rows.
    pub(super) async fn natural_columns<T: Scalar>(
        rec: &mut Recorder<'_>,
        matrix: &dyn Operator<T>,
    ) -> Result<Option<Sizes>> {
        let Some(stored) = matrix.stored() else { return Ok(None) };
        let [_, columns] =
            Gatherer { rec, matrix: stored, shape: (matrix.rows(), matrix.columns()) }.balanced().await?;
        Ok(Some(columns))
    }

    /// The sizes that say best what the equations' units are.
    pub(super) fn of_equations(&self) -> &Sizes {
        self.balanced.as_ref().map_or(&self.rows, |[rows, _]| rows)
    }

    /// The sizes of the columns that go with [`of_equations`](Self::of_equations), if the columns differ.
    pub(super) fn of_unknowns(&self) -> Option<&Sizes> {
        self.balanced.as_ref().map(|[_, columns]| columns)
    }

    /// One over the sizes of each row and its column. This diagonal matrix is a crude inverse, of about the right size.
    pub(super) fn rough_inverse(&self) -> Powers<'_> {
        Powers::over_both(self.of_equations(), self.of_unknowns())
    }

    /// The least size of a row.
    pub(super) fn least_row(&self) -> f64 {
        f64::from(self.rows.least).exp2()
    }

    pub(super) fn largest_row(&self) -> f64 {
        f64::from(self.rows.most).exp2()
    }

    /// Waits for the norm of the part of b that lies in rows of zeros, which no x can match.
    pub(super) async fn unmatched<T: Scalar>(
        &self,
        rec: &mut Recorder<'_>,
        b: View<'_, T>,
        reducer: MaybeReducer<'_, T>,
    ) -> Result<f64> {
        if !self.rows.has_empty {
            return Ok(0.0);
        }
        let mut part = rec.scratch(b.len())?;
        Powers::where_empty(&self.rows).apply(rec, b, part.view_mut())?;
        norm_of(rec, part.view(), reducer).await
    }
}
