//! A solver for any method, and the macro that gives each method a type of its own.

use std::fmt;

use super::driver::{self, OnIterate, Problem};
use super::gauge::Goal;
use super::inner::InnerSolver;
use super::least_squares;
use super::method::Method;
use super::scaling::{Scaling, Spare};
use super::stages::Stages;
use super::stopping::{Stopping, stopping_methods};
use super::system::System;
use crate::gpu::block_on;
use crate::solve::Report;
use crate::solve::units::KnownUnits;
use crate::{Error, Gpu, Operator, Result, Scalar, View, ViewMut};

/// A solver whose [`Method`] is chosen at run time. Each method's own type converts into this.
///
/// ```
/// use lanework::solve::{Method, Solver};
/// use lanework::sparse::{Csr, Stencil};
///
/// let gpu = lanework::Gpu::open()?;
/// let a = Csr::<f32>::new(&gpu, &Stencil::Poisson2d.triplets(8)?)?;
/// let (b, mut x) = (gpu.upload(&[1.0; 64])?, gpu.zeros(64)?);
/// let report = Solver::new(Method::GMRES.restart(20), &a).solve(&b, &mut x)?;
/// assert_eq!(report.history.len(), report.iterations + 1);
/// # Ok::<(), lanework::Error>(())
/// ```
#[must_use]
pub struct Solver<'a, T: Scalar> {
    pub(in crate::solve) method: Method,
    pub(in crate::solve) system: System<'a, T>,
    pub(in crate::solve) stopping: Stopping<'a>,
    pub(in crate::solve) units: KnownUnits,
    pub(in crate::solve) on_iterate: Option<Box<OnIterate<'a, T>>>,
}

impl<'a, T: Scalar> Solver<'a, T> {
    /// A solver for systems with this matrix. [`Method::LSQR`] also needs its adjoint, so start that from
    /// [`Lsqr::new`](super::Lsqr::new).
    pub fn new(method: Method, matrix: &'a dyn Operator<T>) -> Self {
        let (stopping, units, on_iterate) = Default::default();
        Self { method, system: System::new(matrix), stopping, units, on_iterate }
    }

    /// Sets an operator that approximates the matrix's inverse. The default is none.
    pub fn precondition(mut self, preconditioner: &'a dyn Operator<T>) -> Self {
        self.system.preconditioner = Some(preconditioner);
        self
    }

    stopping_methods!(stopping, system.null_space);

    /// Sets a function that [`solve`](Self::solve) shows x to after each iteration. Its error ends the solve.
    ///
    /// The host then waits for every iteration, so prefer [`on_progress`](Self::on_progress). GMRES and FGMRES, which
    /// have no x within a cycle, and LSQR refuse it.
    pub fn on_iterate(mut self, callback: impl Fn(View<'_, T>) -> Result<()> + 'a) -> Self {
        self.on_iterate = Some(Box::new(callback));
        self
    }

    /// Solves A x = b from the guess in `x`, and blocks until it is done.
    ///
    /// Success means that the true residual meets the tolerance. Anything else is
    /// [`Error::NotConverged`](crate::Error::NotConverged), with the best iterate left in `x`.
    pub fn solve<'v>(&mut self, b: impl Into<View<'v, T>>, x: impl Into<ViewMut<'v, T>>) -> Result<Report> {
        block_on(self.solve_async(b, x))
    }

    /// [`solve`](Self::solve) for [a browser](crate#in-a-browser).
    pub async fn solve_async<'v>(&mut self, b: impl Into<View<'v, T>>, x: impl Into<ViewMut<'v, T>>) -> Result<Report> {
        self.solve_views(b.into(), x.into()).await
    }

    async fn solve_views(&mut self, b: View<'_, T>, x: ViewMut<'_, T>) -> Result<Report> {
        let Self { method, system, ref mut stopping, ref mut units, ref on_iterate } = *self;
        let on_iterate = on_iterate.as_deref();
        if on_iterate.is_some() && [Method::GMRES, Method::FGMRES, Method::LSQR].into_iter().any(|it| method.is(it)) {
            return Err(Error::invalid(format!("{} cannot show its iterates; use on_progress", method.name())));
        }
        let tolerance = stopping.tolerance::<T>()?;
        method.check(system)?;
        driver::check_vectors(system, b, &x)?;
        let (units, spare) = (units.of(b.gpu(), system, method.needs_hermitian()).await?, Spare::default());
        if method.is(Method::LSQR) {
            return least_squares::solve((system, units), stopping, (b, x)).await?.into_result();
        }
        let scaling = units.and_then(|units| Scaling::of_equations(units, method, &spare));
        let stages = Stages::of_equations(scaling, units, system.preconditioner.is_some());
        let problem = Problem { method: method.name(), system, units, goal: Goal::Equations, stages, on_iterate };
        let allocate = async |rec: &mut _, scaling| method.engine(rec, System { scaling, ..system }, tolerance).await;
        driver::solve(problem, stopping, (b, x), allocate).await?.into_result()
    }

    /// Makes this solver an operator, to precondition another. See [`InnerSolver`].
    pub fn into_preconditioner(self, gpu: &Gpu) -> Result<InnerSolver<'a, T>> {
        block_on(self.into_preconditioner_async(gpu))
    }

    /// [`into_preconditioner`](Self::into_preconditioner) for [a browser](crate#in-a-browser).
    pub async fn into_preconditioner_async(self, gpu: &Gpu) -> Result<InnerSolver<'a, T>> {
        InnerSolver::new(gpu, &self).await
    }
}

impl<T: Scalar> fmt::Debug for Solver<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solver")
            .field("method", &self.method)
            .field("tolerance", &self.stopping.tolerance)
            .finish_non_exhaustive()
    }
}

/// Declares a method's type. `Name = METHOD` also gives it `new`, and the listed settings of its [`Method`].
macro_rules! solver {
    ($(#[$doc:meta])* $name:ident = $method:ident $(, $setting:ident($kind:ty))*) => {
        solver! { $(#[$doc])* $name }

        impl<'a, T: Scalar> $name<'a, T> {
            /// A solver for systems with this matrix.
            pub fn new(matrix: &'a dyn $crate::Operator<T>) -> Self {
                Self { solver: super::Solver::new(super::Method::$method, matrix) }
            }

            $(
                #[doc = concat!("See [`Method::", stringify!($setting), "`](super::Method::", stringify!($setting), ").")]
                pub fn $setting(mut self, $setting: $kind) -> Self {
                    self.solver.method = self.solver.method.$setting($setting);
                    self
                }
            )*
        }
    };
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug)]
        #[must_use]
        pub struct $name<'a, T: Scalar> {
            solver: super::Solver<'a, T>,
        }

        impl<'a, T: Scalar> $name<'a, T> {
            /// Sets an operator that approximates the matrix's inverse. The default is none.
            pub fn precondition(self, preconditioner: &'a dyn $crate::Operator<T>) -> Self {
                Self { solver: self.solver.precondition(preconditioner) }
            }

            super::stopping::stopping_methods!(solver.stopping, solver.system.null_space);

            /// Solves A x = b from the guess in `x`, and blocks until it is done.
            ///
            /// Success means that the true residual meets the tolerance. Anything else is
            /// [`Error::NotConverged`](crate::Error::NotConverged), with the best iterate left in `x`.
            pub fn solve<'v>(
                &mut self,
                b: impl Into<$crate::View<'v, T>>,
                x: impl Into<$crate::ViewMut<'v, T>>,
            ) -> $crate::Result<$crate::solve::Report> {
                self.solver.solve(b, x)
            }

            /// [`solve`](Self::solve) for [a browser](crate#in-a-browser).
            pub async fn solve_async<'v>(
                &mut self,
                b: impl Into<$crate::View<'v, T>>,
                x: impl Into<$crate::ViewMut<'v, T>>,
            ) -> $crate::Result<$crate::solve::Report> {
                self.solver.solve_async(b, x).await
            }

            /// Makes this solver an operator, to precondition another. See [`InnerSolver`](super::InnerSolver).
            pub fn into_preconditioner(self, gpu: &$crate::Gpu) -> $crate::Result<super::InnerSolver<'a, T>> {
                self.solver.into_preconditioner(gpu)
            }

            /// [`into_preconditioner`](Self::into_preconditioner) for [a browser](crate#in-a-browser).
            pub async fn into_preconditioner_async(
                self,
                gpu: &$crate::Gpu,
            ) -> $crate::Result<super::InnerSolver<'a, T>> {
                self.solver.into_preconditioner_async(gpu).await
            }
        }

        impl<'a, T: Scalar> From<$name<'a, T>> for super::Solver<'a, T> {
            fn from(named: $name<'a, T>) -> Self {
                named.solver
            }
        }
    };
}

pub(super) use solver;
