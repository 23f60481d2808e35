//! The options that every Krylov solver has.

use std::ops::ControlFlow;

use crate::{Error, Operator, Result, Scalar};

/// How far a solve has got.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The iterations completed.
    pub iterations: usize,
    /// The method's own estimate of ‖b − Ax‖ / ‖b‖.
    pub relative_residual: f64,
}

type Callback<'a> = Box<dyn FnMut(Progress) -> ControlFlow<()> + 'a>;

pub(super) struct Options<'a, T: Scalar> {
    pub(super) matrix: &'a dyn Operator<T>,
    pub(super) preconditioner: Option<&'a dyn Operator<T>>,
    pub(super) tolerance: f64,
    pub(super) max_iterations: Option<usize>,
    pub(super) on_progress: Option<Callback<'a>>,
}

impl<'a, T: Scalar> Options<'a, T> {
    pub(super) fn new(matrix: &'a dyn Operator<T>) -> Self {
        let tolerance = if size_of::<T::Real>() == 4 { 1e-5 } else { 1e-8 };
        Self { matrix, preconditioner: None, tolerance, max_iterations: None, on_progress: None }
    }

    /// Checks the options against each other and against the lengths of b and x.
    pub(super) fn check(&self, method: &str, b: usize, x: usize) -> Result<()> {
        let (rows, columns) = (self.matrix.rows(), self.matrix.columns());
        if rows != columns {
            return Err(Error::shape(format!("{method} needs a square matrix, but this one is {rows} x {columns}")));
        }
        if let Some(other) = self.preconditioner.filter(|other| (other.rows(), other.columns()) != (rows, columns)) {
            let (other_rows, other_columns) = (other.rows(), other.columns());
            return Err(Error::shape(format!(
                "the preconditioner is {other_rows} x {other_columns}, but the matrix is {rows} x {columns}"
            )));
        }
        if !(0.0..f64::INFINITY).contains(&self.tolerance) {
            return Err(Error::invalid(format!(
                "the tolerance is {}, but it must be finite and not negative",
                self.tolerance
            )));
        }
        crate::error::check_length("the right-hand side", b, rows)?;
        crate::error::check_length("the solution vector", x, columns)
    }

    /// The parts of a distributed system differ in size, but must agree on this.
    pub(super) fn iteration_limit(&self) -> usize {
        let default =
            if self.matrix.reducer().is_some() { 1_000_000 } else { self.matrix.rows().saturating_mul(10).max(1000) };
        self.max_iterations.unwrap_or(default).min(u32::MAX as usize)
    }
}

/// Gives a solver with an `options` field the builder methods that they all share.
macro_rules! builder_methods {
    () => {
        /// Sets an operator that approximates the matrix's inverse. The default is none.
        pub fn precondition(mut self, preconditioner: &'a dyn Operator<T>) -> Self {
            self.options.preconditioner = Some(preconditioner);
            self
        }

        /// Sets the true ‖b − Ax‖ / ‖b‖ to reach. The default is 1e-8, or 1e-5 in single precision.
        pub fn tolerance(mut self, tolerance: f64) -> Self {
            self.options.tolerance = tolerance;
            self
        }

        /// Limits the iterations. The default is ten for each row and at least 1,000, or a million
        /// for a distributed system.
        pub fn max_iterations(mut self, limit: usize) -> Self {
            self.options.max_iterations = Some(limit);
            self
        }

        /// Sets a function that is called after each batch of iterations. `Break` cancels the solve.
        pub fn on_progress(mut self, callback: impl FnMut(super::Progress) -> std::ops::ControlFlow<()> + 'a) -> Self {
            self.options.on_progress = Some(Box::new(callback));
            self
        }
    };
}

pub(super) use builder_methods;
