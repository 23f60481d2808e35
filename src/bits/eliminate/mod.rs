//! Elimination over GF(2): ranks, echelon forms, factors and null spaces.

mod batch;
pub(super) mod panels;
mod solve;
mod strip;
mod sweep;

use std::fmt;
use std::ops::ControlFlow;

pub use batch::EchelonBatch;
use sweep::Goal;

use super::BitMatrix;
use super::place::{Operation, Placement};
use crate::Result;

/// One side of the diagonal, with the diagonal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Triangle {
    /// The entries whose column is at most their row.
    Lower,
    /// The entries whose column is at least their row.
    Upper,
}

/// How far an elimination has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The columns that have been submitted or passed over.
    pub columns_done: usize,
    /// The columns that may hold pivots. Elimination ends sooner if every row gets one.
    pub columns: usize,
}

/// A matrix in echelon form.
#[derive(Debug)]
#[non_exhaustive]
pub struct Echelon {
    /// It has the original's shape, with the zero rows last.
    pub matrix: BitMatrix,
    /// The column of each row's leading one, in ascending order. Their number is the rank.
    pub pivots: Vec<u32>,
}

/// The factors A = P L U Q of an m x n matrix of rank r: entry `(i, j)` of L U is entry `(rows[i], columns[j])` of A.
#[derive(Debug)]
#[non_exhaustive]
pub struct Pluq {
    /// The order of the rows.
    pub rows: Vec<u32>,
    /// L, which is m x r and lower triangular with ones on its diagonal.
    pub lower: BitMatrix,
    /// U, which is r x n and upper triangular with ones on its diagonal.
    pub upper: BitMatrix,
    /// The order of the columns. The first r are the pivot columns.
    pub columns: Vec<u32>,
}

/// Gaussian elimination over GF(2), for matrices of any shape and rank.
///
/// Each method works on a copy, after the work that has been submitted, and blocks until it is done. It holds that
/// copy, with B beside it for a solve, and the result.
///
/// It takes panels of 128 columns. From 2³⁰ bits, or past one binding, it gathers them into strips of 2,048 to 4,096
/// columns, or fewer to fit a binding. The result is the same, progress then comes once for each strip, and the scratch
/// is two strips of columns and one of rows.
///
/// ```
/// use lanework::bits::{BitMatrix, Elimination, HostBitMatrix};
///
/// let gpu = lanework::Gpu::open()?;
/// let a = BitMatrix::new(&gpu, &HostBitMatrix::from_words(3, 3, &[0b011, 0b111, 0b100])?)?;
/// let reduced = Elimination::new().reduced_echelon(&a)?;
/// assert_eq!(reduced.pivots, [0, 2]);
/// assert_eq!(reduced.matrix.to_host()?.to_string(), "110\n001\n000\n");
/// assert!(matches!(Elimination::new().inverse(&a), Err(lanework::Error::Singular { .. })));
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct Elimination<'a> {
    on_progress: Option<Box<dyn FnMut(Progress) -> ControlFlow<()> + 'a>>,
}

impl<'a> Elimination<'a> {
    /// Elimination with no callback.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets a function that is called after each submission. `Break` ends the work with
    /// [`Error::Cancelled`](crate::Error::Cancelled).
    pub fn on_progress(mut self, callback: impl FnMut(Progress) -> ControlFlow<()> + 'a) -> Self {
        self.on_progress = Some(Box::new(callback));
        self
    }

    /// The number of independent rows.
    pub fn rank(&mut self, a: &BitMatrix) -> Result<usize> {
        let mut rec = a.gpu().record();
        let mut work = a.copy(&mut rec)?;
        Ok(self.sweep(&mut rec, &mut work, a.columns(), Goal::Forward)?.pivots.len())
    }

    /// An echelon form, which may have ones above its pivots.
    pub fn echelon(&mut self, a: &BitMatrix) -> Result<Echelon> {
        self.echelon_form(a, Goal::Forward)
    }

    /// The reduced echelon form, in which each pivot is alone in its column.
    pub fn reduced_echelon(&mut self, a: &BitMatrix) -> Result<Echelon> {
        self.echelon_form(a, Goal::Reduced)
    }

    fn echelon_form(&mut self, a: &BitMatrix, goal: Goal<'_>) -> Result<Echelon> {
        let mut rec = a.gpu().record();
        let mut work = a.copy(&mut rec)?;
        let mut found = self.sweep(&mut rec, &mut work, a.columns(), goal)?.pivots;
        found.sort_unstable_by_key(|pivot| pivot.column);
        let (mut rows, pivots): (Vec<_>, _) = found.iter().map(|pivot| (pivot.row, pivot.column)).unzip();
        rows.resize(a.rows(), u32::MAX);
        let matrix = work.select_rows(&mut rec, &a.gpu().upload(&rows)?)?;
        rec.wait()?;
        Ok(Echelon { matrix, pivots })
    }

    /// The factors A = P L U Q.
    pub fn pluq(&mut self, a: &BitMatrix) -> Result<Pluq> {
        let (gpu, mut rec) = (a.gpu(), a.gpu().record());
        let mut work = a.copy(&mut rec)?;
        let mut multipliers = BitMatrix::zeros(gpu, a.rows(), a.rows().min(a.columns()))?;
        let swept = self.sweep(&mut rec, &mut work, a.columns(), Goal::Factors(&mut multipliers))?;
        let (rows, columns): (Vec<_>, Vec<_>) = swept.pivots.iter().map(|pivot| (pivot.row, pivot.column)).unzip();
        let (rank, rows, columns) = (rows.len(), completed(rows, a.rows())?, completed(columns, a.columns())?);

        let row_order = gpu.upload(&rows)?;
        let mut lower = multipliers.submatrix(&mut rec, .., ..rank)?.select_rows(&mut rec, &row_order)?;
        Placement::new(Operation::Or).on_diagonal().ones(&mut rec, lower.target())?;
        let pivot_rows = work.select_rows(&mut rec, row_order.slice(..rank)?)?;
        let upper = pivot_rows.select_columns(&mut rec, &gpu.upload(&columns)?)?;
        rec.wait()?;
        Ok(Pluq { rows, lower, upper, columns })
    }

    /// A matrix whose rows are a basis of the x with A x = 0. It has no rows if only zero is such.
    ///
    /// Its columns at the places that are not pivots of A form the identity, so it is a systematic generator of the
    /// code whose parity checks are A.
    pub fn null_space(&mut self, a: &BitMatrix) -> Result<BitMatrix> {
        let (gpu, mut rec) = (a.gpu(), a.gpu().record());
        let Echelon { matrix: reduced, pivots } = self.reduced_echelon(a)?;
        let (rank, free) = (pivots.len(), a.columns() - pivots.len());
        // With the pivot columns first, the reduced rows are [I F], and the basis is [Fᵀ I].
        let mut basis = BitMatrix::zeros(gpu, free, a.columns())?;
        let order = completed(pivots, a.columns())?;
        let f = reduced.submatrix(&mut rec, ..rank, ..)?.select_columns(&mut rec, &gpu.upload(&order[rank..])?)?;
        let turned = f.transpose(&mut rec)?;
        basis.set_submatrix(&mut rec, 0, 0, &turned)?;
        Placement::new(Operation::Copy).on_diagonal().ones(&mut rec, basis.target().columns(rank..a.columns()))?;

        let mut places = vec![0; order.len()];
        for (&column, place) in order.iter().zip(0..) {
            places[column as usize] = place;
        }
        let basis = basis.select_columns(&mut rec, &gpu.upload::<u32>(&places)?)?;
        rec.wait()?;
        Ok(basis)
    }
}

/// Distinct indices below `count`, and then the others in ascending order.
fn completed(mut indices: Vec<u32>, count: usize) -> Result<Vec<u32>> {
    let mut taken = indices.clone();
    taken.sort_unstable();
    crate::io::reserve(&mut indices, count - taken.len())?;
    let mut taken = taken.into_iter().peekable();
    indices.extend((0..count as u32).filter(|index| taken.next_if_eq(index).is_none()));
    Ok(indices)
}

impl fmt::Debug for Elimination<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Elimination").finish_non_exhaustive()
    }
}
