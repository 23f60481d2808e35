//! Chebyshev iteration, and the relaxed fixed-point iteration that is its simplest case.
//!
//! The host knows every coefficient, so the only sum is the residual's norm.

use std::ops::RangeInclusive;

use super::context::Context;
use super::engine::Steps;
use super::solver::solver;
use super::spectrum::estimate_ends;
use super::state::SCALE;
use super::system::System;
use super::vectors::Factor::{Given, One, Plus, Zero};
use super::vectors::Update;
use crate::solve::Status;
use crate::{Array, Recorder, Result, Scalar, ViewMut};

/// The steps of CG that estimate the bounds.
const LANCZOS_STEPS: usize = 64;

solver! {
    /// Chebyshev iteration, for a preconditioned matrix whose eigenvalues are real and of one sign.
    ///
    /// Without [`bounds`](Self::bounds), the matrix and the preconditioner must be Hermitian, and each solve estimates
    /// them by 64 steps of CG. If those show that either is not definite, the solve breaks down.
    ///
    /// It is called as in the example of [`Cg`](super::Cg).
    Chebyshev = CHEBYSHEV, bounds(RangeInclusive<f64>)
}

solver! {
    /// The relaxed fixed-point iteration x ← x + ω M (b − A x), where M is the preconditioner.
    ///
    /// It converges if the eigenvalues of ω M A are within 1 of 1. With exact factors for M, it is iterative refinement.
    ///
    /// It is called as in the example of [`Cg`](super::Cg).
    FixedPoint = FIXED_POINT, relaxation(f64)
}

/// The coefficients of the steps d ← `kept` d + `added` M r, for eigenvalues between two bounds.
#[derive(Clone, Debug)]
pub(in crate::solve) struct Recurrence {
    centre: f64,
    /// The square of the half-width over the centre.
    spread: f64,
    /// `None` before the first step.
    weight: Option<f64>,
}

impl Recurrence {
    pub(in crate::solve) fn new((one, other): (f64, f64)) -> Self {
        let centre = one / 2.0 + other / 2.0;
        Self { centre, spread: ((other - centre) / centre).powi(2), weight: None }
    }

    /// `kept` and `added` for the next step.
    pub(in crate::solve) fn advance(&mut self) -> (f64, f64) {
        let weight = self.weight.map_or(1.0, |last| (1.0 - self.spread * last / 4.0).recip());
        self.weight = Some(if self.weight.is_none() { 2.0 } else { weight });
        (weight - 1.0, weight / self.centre)
    }
}

pub(super) struct Workspace<T: Scalar> {
    /// `None` if the matrix is not definite.
    bounds: Option<(f64, f64)>,
    recurrence: Recurrence,
    step: Array<T>,
    /// The preconditioned residual, and then the step's product.
    spare: Array<T>,
}

impl<T: Scalar> Workspace<T> {
    pub(super) async fn new(rec: &mut Recorder<'_>, system: System<'_, T>, given: Option<(f64, f64)>) -> Result<Self> {
        // An eigenvalue nearer to zero than its bound only converges slowly, but one further out diverges.
        let bounds = match given {
            None => estimate_ends(rec, system, LANCZOS_STEPS).await?.map(|(near, far)| (0.9 * near, 1.05 * far)),
            given => given,
        };
        let [step, spare] = system.vectors(rec)?;
        Ok(Self { bounds, recurrence: Recurrence::new((1.0, 1.0)), step, spare })
    }
}

impl<T: Scalar> Steps<T> for Workspace<T> {
    fn start(&mut self, cx: &mut Context<'_, '_, T>, _: &mut Array<T>) -> Result<()> {
        let Some(bounds) = self.bounds else {
            return cx.compute(|f| f.constant(1.0).stop_unless_below(f.constant(0.0), Status::Breakdown));
        };
        self.recurrence = Recurrence::new(bounds);
        Ok(())
    }

    fn iterate(&mut self, cx: &mut Context<'_, '_, T>, x: ViewMut<'_, T>, r: &mut Array<T>) -> Result<()> {
        let mut z = r.view();
        if cx.system.is_preconditioned() {
            cx.system.precondition(cx.rec, z, self.spare.view_mut())?;
            z = self.spare.view();
        }
        let (kept, added) = self.recurrence.advance();
        Update::new(if kept == 0.0 { Zero } else { Given(kept) }, &mut self.step).plus(Given(added), z).record(cx)?;
        Update::new(One, x).plus(Plus(SCALE), &self.step).record(cx)?;
        cx.system.multiply(cx.rec, self.step.view(), self.spare.view_mut())?;
        Update::new(One, r).plus(Given(-1.0), &self.spare).with_square(0).record(cx)?;
        cx.compute(|f| f.dot(0).finish_iteration())
    }
}
