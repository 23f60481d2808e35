//! The operators that a solver works with.

use super::scaling::Scaling;
use crate::operator::check_square;
use crate::primitives::Random;
use crate::solve::NullSpace;
use crate::solve::distributed::MaybeReducer;
use crate::solve::units::Powers;
use crate::{Array, Error, Operator, Recorder, Result, Scalar, View, ViewMut, dense};

#[derive(Clone, Copy)]
pub(in crate::solve) struct System<'a, T: Scalar> {
    pub(in crate::solve) matrix: &'a dyn Operator<T>,
    pub(in crate::solve) preconditioner: Option<&'a dyn Operator<T>>,
    /// The matrix's adjoint, if the problem is one of least squares.
    pub(in crate::solve) adjoint: Option<&'a dyn Operator<T>>,
    pub(in crate::solve) null_space: Option<&'a NullSpace<T>>,
    /// How a method sees the operators, if not as they are.
    pub(in crate::solve) scaling: Option<Scaling<'a>>,
}

impl<'a, T: Scalar> System<'a, T> {
    pub(in crate::solve) fn new(matrix: &'a dyn Operator<T>) -> Self {
        Self { matrix, preconditioner: None, adjoint: None, null_space: None, scaling: None }
    }

    /// Checks the shapes against each other.
    pub(in crate::solve) fn check(&self, method: &str) -> Result<()> {
        let (rows, columns) = (self.matrix.rows(), self.matrix.columns());
        if self.adjoint.is_none() {
            check_square(method, rows, columns)?;
        }
        for (name, other, shape) in
            [("preconditioner", self.preconditioner, (columns, columns)), ("adjoint", self.adjoint, (columns, rows))]
        {
            if let Some((height, width)) =
                other.map(|other| (other.rows(), other.columns())).filter(|&own| own != shape)
            {
                return Err(Error::shape(format!(
                    "the {name} is {height} x {width}, but the matrix is {rows} x {columns}"
                )));
            }
        }
        if let Some(space) = self.null_space {
            crate::error::check_length("a null vector", space.rows(), columns)?;
        }
        Ok(())
    }

    pub(in crate::solve) fn reducer(&self) -> MaybeReducer<'a, T> {
        self.matrix.reducer()
    }

    /// Whether b and the residuals are kept out of the null space. Least squares need no help with any part of b.
    pub(super) fn projects_residuals(&self) -> bool {
        self.null_space.is_some() && self.adjoint.is_none()
    }

    /// Records taking the null space out of a vector of x's length.
    pub(in crate::solve) fn project(&self, rec: &mut Recorder<'_>, x: ViewMut<'_, T>) -> Result<()> {
        if let Some(space) = self.null_space {
            space.project_over(rec, x, self.reducer())?;
        }
        Ok(())
    }

    pub(super) fn project_residual(&self, rec: &mut Recorder<'_>, r: ViewMut<'_, T>) -> Result<()> {
        if self.projects_residuals() { self.project(rec, r) } else { Ok(()) }
    }

    /// The L and the R of the scaling.
    pub(super) fn sides(&self) -> (Option<Powers<'a>>, Option<Powers<'a>>) {
        self.scaling.map_or((None, None), |scaling| (scaling.left, scaling.right))
    }

    /// Records y = `after` F(`before` x), where `work` records F.
    fn between(
        &self,
        rec: &mut Recorder<'_>,
        [after, before]: [Option<Powers<'_>>; 2],
        (x, mut y): (View<'_, T>, ViewMut<'_, T>),
        work: impl FnOnce(&mut Recorder<'_>, View<'_, T>, ViewMut<'_, T>) -> Result<()>,
    ) -> Result<()> {
        let Some(scaling) = self.scaling else { return work(rec, x, y) };
        scaling.with_scaled(rec, (before, x), |rec, x| work(rec, x, y.view_mut()))?;
        if let Some(after) = after {
            after.scale(rec, y)?;
        }
        Ok(())
    }

    /// Records y = A x.
    pub(super) fn multiply(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        self.between(rec, self.sides().into(), (x, y), |rec, x, mut y| {
            self.matrix.apply(rec, x, y.view_mut())?;
            self.project_residual(rec, y)
        })
    }

    /// Records y = Aᴴ x. Without an adjoint, the matrix is its own.
    pub(super) fn multiply_back(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        let (left, right) = self.sides();
        self.between(rec, [right, left], (x, y), |rec, x, y| self.adjoint.unwrap_or(self.matrix).apply(rec, x, y))
    }

    /// Whether [`precondition`](Self::precondition) is more than a copy.
    pub(super) fn is_preconditioned(&self) -> bool {
        self.preconditioner.is_some() || self.scaling.is_some_and(|scaling| scaling.substitute.is_some())
    }

    /// Records y = M x, or a copy if there is no preconditioner.
    pub(in crate::solve) fn precondition(
        &self,
        rec: &mut Recorder<'_>,
        x: View<'_, T>,
        y: ViewMut<'_, T>,
    ) -> Result<()> {
        let ((left, right), substitute) = (self.sides(), self.scaling.and_then(|scaling| scaling.substitute));
        // For least squares, M maps what Aᴴ gives.
        let sides = [right, if self.adjoint.is_some() { right } else { left }].map(|side| side.map(Powers::inverse));
        if !self.is_preconditioned() {
            return rec.copy(x, y);
        }
        self.between(rec, sides, (x, y), |rec, x, mut y| {
            match self.preconditioner {
                Some(preconditioner) => preconditioner.apply(rec, x, y.view_mut())?,
                None => substitute.unwrap_or_default().apply(rec, x, y.view_mut())?,
            }
            self.project(rec, y)
        })
    }

    /// Work vectors of x's length, which hold rubbish until they are written.
    pub(super) fn vector_list(&self, rec: &mut Recorder<'_>, count: usize) -> Result<Vec<Array<T>>> {
        (0..count).map(|_| rec.unwritten(self.matrix.columns())).collect()
    }

    pub(in crate::solve) fn vectors<const N: usize>(&self, rec: &mut Recorder<'_>) -> Result<[Array<T>; N]> {
        Ok(self.vector_list(rec, N)?.try_into().expect("N were made"))
    }

    /// Room for the preconditioner's result, if there is one.
    pub(super) fn preconditioned_vector(&self, rec: &mut Recorder<'_>) -> Result<Option<Array<T>>> {
        self.is_preconditioned().then(|| rec.unwritten(self.matrix.columns())).transpose()
    }

    /// Records filling x with numbers whose parts are uniform in [−½, ½). Each `stream` is the same on every run, and
    /// differs between the ranks of a distributed system.
    pub(in crate::solve) fn randomise(&self, rec: &mut Recorder<'_>, stream: usize, x: ViewMut<'_, T>) -> Result<()> {
        let (mut reals, part) = (x.cast::<T::Real>(), self.reducer().map_or(0, |reducer| reducer.part()));
        let mut shift = rec.scratch(reals.len())?;
        rec.fill(&mut shift, T::Real::from_parts(0.5, 0.0))?;
        Random::new(0x5eed + part as u64).stream(stream as u64).uniform(rec, &mut reals)?;
        dense::axpy(rec, T::Real::from_parts(-1.0, 0.0), &shift, reals)
    }
}
