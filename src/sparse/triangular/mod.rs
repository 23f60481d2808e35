//! Solving with a sparse triangle.

mod levels;
mod recurrence;
mod stages;
mod substitution;

use std::fmt;
use std::sync::Arc;

pub(crate) use levels::Levels;
pub(super) use levels::{ENTRY_LEVELS, LEVELS};
use recurrence::Recurrence;
pub(super) use recurrence::{INNER, SPLIT};
pub(crate) use stages::Stages;
pub(super) use substitution::SOLVE;
use substitution::Substitution;

use super::{Csr, Origin, Region};
use crate::error::check_limit;
use crate::operator::check_vectors;
use crate::{Operator, Recorder, Result, Scalar, View, ViewMut};

/// Which triangle of a matrix to solve with. The other entries are ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Triangle {
    /// The lower one, with the diagonal.
    Lower,
    /// The lower one, with ones on the diagonal.
    UnitLower,
    /// The upper one, with the diagonal.
    Upper,
    /// The upper one, with ones on the diagonal.
    UnitUpper,
}

impl Triangle {
    fn is_upper(self) -> bool {
        matches!(self, Self::Upper | Self::UnitUpper)
    }

    fn recurrence<T: Scalar>(self, rec: &mut Recorder<'_>, matrix: &Csr<T>) -> Result<Recurrence<T>> {
        let mut from_x = matrix.region(if self.is_upper() { Region::StrictlyUpper } else { Region::StrictlyLower })?;
        let mut from_b = Csr::identity(matrix.gpu(), matrix.rows())?;
        if matches!(self, Self::Lower | Self::Upper) {
            from_b.values = matrix.inverse_diagonal()?;
            from_x.scale_rows(rec, &from_b.values)?;
        }
        from_x.scale(rec, Region::All, -T::ONE)?;
        rec.flush()?;
        Ok(Recurrence { from_b, from_x })
    }
}

#[derive(Clone)]
enum Method {
    Levels(Arc<Levels>),
    Sweeps(usize),
}

enum Solver<T: Scalar> {
    Exact(Substitution<T>),
    Sweeps(Recurrence<T>, usize),
}

/// The inverse of a triangle of a sparse matrix, as an [`Operator`]: applying it solves a system.
///
/// ```
/// use lanework::sparse::{Csr, Triangle, Triangular};
/// use lanework::{Operator, io::Triplets};
///
/// let gpu = lanework::Gpu::open()?;
/// // [[2, 0], [1, 4]]
/// let a = Csr::new(&gpu, &Triplets::from_csr(2, &[0, 1, 3], &[0, 0, 1], &[2.0f32, 1.0, 4.0])?)?;
/// let (b, mut x, mut rec) = (gpu.upload(&[2.0, 9.0])?, gpu.zeros(2)?, gpu.record());
/// Triangular::new(&a, Triangle::Lower)?.apply(&mut rec, b.view(), x.view_mut())?;
/// rec.submit()?;
/// assert_eq!(x.to_vec()?, [1.0, 2.0]);
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct Triangular<T: Scalar> {
    origin: Origin,
    rows: usize,
    triangle: Triangle,
    method: Method,
    solver: Solver<T>,
}

impl<T: Scalar> Triangular<T> {
    /// Prepares exact solves, level by level, and waits for that.
    /// A zero or missing diagonal entry is [`Error::ZeroDiagonal`](crate::Error::ZeroDiagonal).
    ///
    /// A row's level is one more than that of any row that it needs. Each level takes a launch, but consecutive levels that
    /// each fit a workgroup share one. With over 32 narrow levels, neighbouring ones are also merged, while a merge makes at
    /// most eight terms for each entry of the triangle. That changes only the rounding. On the 7-point stencil it merges four
    /// levels into one, and stores about four times the entries.
    pub fn new(matrix: &Csr<T>, triangle: Triangle) -> Result<Self> {
        Self::build(matrix, triangle, None)
    }

    /// Like [`new`](Self::new), for a triangle whose levels are known.
    pub(crate) fn with_levels(matrix: &Csr<T>, triangle: Triangle, levels: Arc<Levels>) -> Result<Self> {
        Self::build(matrix, triangle, Some(Method::Levels(levels)))
    }

    /// Prepares approximate solves: a division by the diagonal, and then up to 1,000 Jacobi sweeps.
    /// Each sweep makes one more level exact.
    pub fn approximate(matrix: &Csr<T>, triangle: Triangle, sweeps: usize) -> Result<Self> {
        check_limit("the sweeps of a triangular solve", sweeps as u64, 1000)?;
        Self::build(matrix, triangle, Some(Method::Sweeps(sweeps)))
    }

    /// Takes new values from the matrix that it was made from, or from one that shares its pattern, and waits for that.
    pub fn update(&mut self, matrix: &Csr<T>) -> Result<()> {
        *self = self.renewed(matrix)?;
        Ok(())
    }

    pub(crate) fn renewed(&self, matrix: &Csr<T>) -> Result<Self> {
        self.origin.check(matrix)?;
        Self::build(matrix, self.triangle, Some(self.method.clone()))
    }

    fn build(matrix: &Csr<T>, triangle: Triangle, method: Option<Method>) -> Result<Self> {
        matrix.pattern.check_square("a triangular solve")?;
        let rec = &mut matrix.gpu().record();
        let recurrence = triangle.recurrence(rec, matrix)?;
        let method = match method {
            Some(method) => method,
            None => Method::Levels(Arc::new(recurrence.from_x.pattern.levels(rec, triangle.is_upper())?)),
        };
        let solver = match &method {
            Method::Levels(levels) => Solver::Exact(Substitution::new(rec, recurrence, levels)?),
            Method::Sweeps(sweeps) => Solver::Sweeps(recurrence, *sweeps),
        };
        Ok(Self { origin: Origin::of(&matrix.pattern), rows: matrix.rows(), triangle, method, solver })
    }
}

impl<T: Scalar> Operator<T> for Triangular<T> {
    fn rows(&self) -> usize {
        self.rows
    }

    fn columns(&self) -> usize {
        self.rows
    }

    fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        check_vectors(self, x.len(), y.len())?;
        match &self.solver {
            Solver::Exact(substitution) => substitution.solve(rec, x, y),
            Solver::Sweeps(recurrence, sweeps) => recurrence.iterate(rec, *sweeps, x, y),
        }
    }
}

impl<T: Scalar> fmt::Debug for Triangular<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Triangular").field("triangle", &self.triangle).field("rows", &self.rows).finish_non_exhaustive()
    }
}
