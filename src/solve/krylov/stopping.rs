//! When a solve stops, and what it tells on the way.

use std::ops::ControlFlow;

use super::system::System;
use crate::scalar::is_single;
use crate::{Error, Result, Scalar};

/// How far a solve has got.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The iterations completed.
    pub iterations: usize,
    /// The method's own estimate of ‖b − Ax‖ / ‖b‖, with the rows scaled alike if it runs on them so.
    pub relative_residual: f64,
    /// Which of several right-hand sides those are for, counted from 0.
    pub column: usize,
}

/// After each `grace` iterations, a solve has stagnated unless its latest rate would end it within `most`.
#[derive(Clone, Copy)]
pub(in crate::solve) struct Pace {
    pub(in crate::solve) grace: usize,
    pub(in crate::solve) most: usize,
}

type Callback<'a> = Box<dyn FnMut(Progress) -> ControlFlow<()> + 'a>;

#[derive(Default)]
pub(in crate::solve) struct Stopping<'a> {
    pub(in crate::solve) tolerance: Option<f64>,
    pub(in crate::solve) absolute_tolerance: f64,
    pub(in crate::solve) max_iterations: Option<usize>,
    pub(in crate::solve) on_progress: Option<Callback<'a>>,
    /// The solve has stagnated if this many iterations fail to halve the least residual.
    pub(in crate::solve) patience: Option<usize>,
    pub(in crate::solve) pace: Option<Pace>,
    /// The right-hand side that the callback is told of.
    pub(in crate::solve) column: usize,
    /// Whether the callback has ever answered `Break`. A solve that converges in its last batches doesn't show that.
    pub(in crate::solve) has_cancelled: bool,
}

/// A solve has converged when it meets either of these.
#[derive(Clone, Copy)]
pub(in crate::solve) struct Tolerances {
    pub(in crate::solve) relative: f64,
    pub(in crate::solve) absolute: f64,
}

pub(in crate::solve) fn default_tolerance<T: Scalar>() -> f64 {
    if is_single::<T>() { 1e-5 } else { 1e-8 }
}

pub(in crate::solve) fn check_tolerance(what: &str, tolerance: f64) -> Result<()> {
    if (0.0..f64::INFINITY).contains(&tolerance) {
        return Ok(());
    }
    Err(Error::invalid(format!("{what} is {tolerance}, but it must be finite and not negative")))
}

pub(in crate::solve) fn default_iteration_limit(rows: usize) -> usize {
    rows.saturating_mul(10).max(1000)
}

impl Stopping<'_> {
    /// The same rules for a solve that follows `earlier` iterations, with no patience. It calls this one's callback.
    pub(in crate::solve) fn after(&mut self, earlier: usize) -> Stopping<'_> {
        let Self { tolerance, absolute_tolerance, .. } = *self;
        let max_iterations = self.max_iterations.map(|limit| limit - earlier);
        let forward = move |progress: Progress| self.tell(earlier + progress.iterations, progress.relative_residual);
        Stopping {
            tolerance,
            absolute_tolerance,
            max_iterations,
            on_progress: Some(Box::new(forward)),
            ..Stopping::default()
        }
    }

    pub(in crate::solve) fn tolerance<T: Scalar>(&self) -> Result<f64> {
        let tolerance = self.tolerance.unwrap_or(default_tolerance::<T>());
        check_tolerance("the tolerance", tolerance)?;
        Ok(tolerance)
    }

    pub(in crate::solve) fn tolerances<T: Scalar>(&self) -> Result<Tolerances> {
        Ok(Tolerances { relative: self.tolerance::<T>()?, absolute: self.absolute_tolerance })
    }

    /// The ranks of a distributed system differ in size, but must agree on this.
    pub(in crate::solve) fn iteration_limit<T: Scalar>(&self, system: System<'_, T>) -> usize {
        let size = system.matrix.rows().max(system.matrix.columns());
        let default = if system.reducer().is_some() { 1_000_000 } else { default_iteration_limit(size) };
        self.max_iterations.unwrap_or(default).min(u32::MAX as usize)
    }

    /// Tells the callback, and passes on its answer.
    pub(in crate::solve) fn tell(&mut self, iterations: usize, relative_residual: f64) -> ControlFlow<()> {
        if self.cancels_at(iterations, relative_residual) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// Tells the callback, and returns whether it cancels.
    pub(in crate::solve) fn cancels_at(&mut self, iterations: usize, relative_residual: f64) -> bool {
        let progress = Progress { iterations, relative_residual, column: self.column };
        let cancels = self.on_progress.as_mut().is_some_and(|callback| callback(progress).is_break());
        self.has_cancelled |= cancels;
        cancels
    }
}

/// Gives a solver the builder methods that all have, from the fields that hold its `Stopping` and its null space.
macro_rules! stopping_methods {
    ($($stopping:ident).+, $($null_space:ident).+) => {
        /// Sets the true ‖b − Ax‖ / ‖b‖ to reach, which for a stored matrix must also hold with its rows scaled alike.
        ///
        /// The default is 1e-8, or 1e-5 in single precision, or else
        /// [as low as rounding allows](crate::solve::Report::limited_by_rounding).
        pub fn tolerance(mut self, tolerance: f64) -> Self {
            self.$($stopping).+.tolerance = Some(tolerance);
            self
        }

        /// Limits the iterations. The default is ten for each row and at least 1,000, or a million
        /// for a distributed system.
        pub fn max_iterations(mut self, limit: usize) -> Self {
            self.$($stopping).+.max_iterations = Some(limit);
            self
        }

        /// Sets a function that is called after each batch of iterations. `Break` gives
        /// [`Error::NotConverged`](crate::Error::NotConverged) with [`Status::Cancelled`](crate::solve::Status::Cancelled),
        /// and leaves in x an iterate to go on from.
        pub fn on_progress(
            mut self,
            callback: impl FnMut($crate::solve::Progress) -> std::ops::ControlFlow<()> + 'a,
        ) -> Self {
            self.$($stopping).+.on_progress = Some(Box::new(callback));
            self
        }

        /// Declares the null space of a singular matrix. The part of b that lies in it is left out, and reported as
        /// [`null_part`](crate::solve::Report::null_part), and x comes out orthogonal to it.
        pub fn null_space(mut self, null_space: &'a $crate::solve::NullSpace<T>) -> Self {
            self.$($null_space).+ = Some(null_space);
            self
        }
    };
}

pub(in crate::solve) use stopping_methods;
