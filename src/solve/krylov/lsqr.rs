//! LSQR, after Paige and Saunders (1982), in the inner product of the preconditioner.
//!
//! The vectors of the bidiagonalisation are kept times their norms: u, in the residual's place, times beta, and p and
//! v = M p times alpha.

use super::context::Context;
use super::engine::Steps;
use super::formulas::{Formulas, Term};
use super::solver::solver;
use super::spectrum::estimate_norm;
use super::state::{OWN, SCALE};
use super::system::System;
use super::vectors::Factor::{Minus, One, Plus, Zero};
use super::vectors::{Factor, Update};
use super::{Method, Solver};
use crate::solve::Status;
use crate::{Array, Operator, Recorder, Result, Scalar, ViewMut};

const BETA: usize = OWN;
const INVERSE_ALPHA: usize = OWN + 1;
/// The factors of a product and of the vector that it replaces.
const OF_PRODUCT: usize = OWN + 2;
const OF_OLD: usize = OWN + 3;
/// The diagonal entry and the right-hand side that the next rotation meets.
const DIAGONAL: usize = OWN + 4;
const SIDE: usize = OWN + 5;
const X_STEP: usize = OWN + 6;
const W_KEPT: usize = OWN + 7;
/// The square of ‖Aᴴ r‖ / ‖r‖.
const SQUARED_NORMAL: usize = OWN + 8;

solver! {
    /// LSQR, which minimises ‖b − A x‖ for a matrix of any shape and rank.
    ///
    /// It has converged when ‖r‖ / ‖b‖ or ‖Aᴴ r‖ / (‖A‖ ‖r‖) meets the tolerance, or when Aᴴ r has stopped falling
    /// within the rounding errors of r. For a stored matrix and adjoint, that is with the columns scaled alike.
    /// ‖A‖ is estimated from below. The error of x is the second ratio times the square of the condition number, so without
    /// a tolerance it goes on until Aᴴ r is down to rounding.
    ///
    /// A preconditioner approximates the inverse of Aᴴ A, and must be Hermitian and positive definite.
    ///
    /// # Several solutions
    ///
    /// Without a preconditioner it finds the solution that is nearest to the guess, or fails. Scaling the columns would
    /// change that. So a scaled solve is followed by a search for null vectors, at two solves each, and they are taken out
    /// of x. With more than 16 of them it first tries the columns as they are, and then looks for up to 512. A wide matrix
    /// keeps its columns as they are. [`dependent_columns`](crate::solve::Report::dependent_columns) counts what was found.
    ///
    /// # Rows with huge weights
    ///
    /// Rows keep the weights that you gave them. The rounding errors of a very heavy row can hide the other rows, which is
    /// dealt with in three ways:
    ///
    /// - Without a preconditioner, it first tries to match all the rows, which their weights don't affect.
    /// - The automatic choice, on one device, lowers each row to 2²¹ times the medians of its columns, or 2⁹ in single
    ///   precision. It keeps that x if those rows are met to half their digits, and its report is then of the lighter system.
    /// - Any other fit whose rows differ by more than 2¹³, or 2⁹ in single precision, is tested: x is disturbed and solved
    ///   for again. Unless every row comes back to within a thousandth, the status is
    ///   [`HeavyRows`](Status::HeavyRows).
    ///
    /// # Example
    ///
    /// ```
    /// use lanework::{io::Triplets, solve::Lsqr, sparse::Csr};
    ///
    /// let gpu = lanework::Gpu::open()?;
    /// // Two measurements of one number
    /// let a = Csr::new(&gpu, &Triplets::from_csr(1, &[0, 1, 2], &[0, 0], &[1.0f64, 1.0])?)?;
    /// let (b, mut x) = (gpu.upload(&[1.0, 2.0])?, gpu.zeros(1)?);
    /// Lsqr::new(&a, &a.adjoint()?).solve(&b, &mut x)?;
    /// assert!((x.to_vec()?[0] - 1.5).abs() < 1e-8);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    Lsqr
}

impl<'a, T: Scalar> Lsqr<'a, T> {
    /// A solver for problems with this matrix, whose conjugate transpose is `adjoint`.
    pub fn new(matrix: &'a dyn Operator<T>, adjoint: &'a dyn Operator<T>) -> Self {
        let mut solver = Solver::new(Method::LSQR, matrix);
        solver.system.adjoint = Some(adjoint);
        Self { solver }
    }
}

pub(super) struct Workspace<T: Scalar> {
    /// The power of two that products are multiplied by. A preconditioner scales them by itself.
    damping: f64,
    /// The ‖Aᴴ r‖ / ‖r‖ of the damped matrix at which to stop.
    normal_target: f64,
    forward: Array<T>,
    back: Array<T>,
    p: Array<T>,
    v: Option<Array<T>>,
    w: Array<T>,
}

impl<T: Scalar> Workspace<T> {
    pub(super) async fn new(rec: &mut Recorder<'_>, system: System<'_, T>, tolerance: f64) -> Result<Self> {
        let norm = estimate_norm(rec, system).await?;
        let is_damped = system.preconditioner.is_none() && norm.is_normal();
        let damping = if is_damped { (-norm.log2().floor()).exp2() } else { 1.0 };
        let normal_target = (tolerance / 2.0).max(crate::scalar::epsilon::<T>() / 16.0) * norm * damping;
        let ([back, p, w], forward) = (system.vectors(rec)?, rec.unwritten(system.matrix.rows())?);
        Ok(Self { damping, normal_target, forward, back, p, v: system.preconditioned_vector(rec)?, w })
    }

    /// From u and its square in slot 0, finds beta, p and v. It leaves p · p in slot 0 and p · v in slot 1.
    fn step_back(&mut self, cx: &mut Context<'_, '_, T>, u: &Array<T>, is_first: bool) -> Result<()> {
        cx.compute(|f| {
            let beta = f.dot(0).sqrt().store(BETA);
            (f.constant(self.damping) / beta.or(1.0)).store(OF_PRODUCT);
            (beta * f.cell(INVERSE_ALPHA)).store(OF_OLD);
        })?;
        cx.system.multiply_back(cx.rec, u.view(), self.back.view_mut())?;
        let kept = if is_first { Zero } else { Minus(OF_OLD) };
        Update::new(kept, &mut self.p).plus(Plus(OF_PRODUCT), &self.back).with_square(0).record(cx)?;
        let v = cx.preconditioned(self.p.view(), &mut self.v)?;
        cx.dot(1, self.p.view(), v)
    }

    fn turn_direction(&mut self, cx: &mut Context<'_, '_, T>, kept: Factor) -> Result<()> {
        Update::new(kept, &mut self.w).plus(Plus(INVERSE_ALPHA), self.v.as_ref().unwrap_or(&self.p)).record(cx)
    }

    /// Alpha, with the factors of the next update of u stored.
    fn alpha<'f>(&self, f: &'f Formulas) -> Term<'f> {
        let alpha = f.dot(1).sqrt();
        ((f.constant(1.0) / alpha.or(1.0)).store(INVERSE_ALPHA) * f.constant(self.damping)).store(OF_PRODUCT);
        (alpha / f.cell(BETA).or(1.0)).store(OF_OLD);
        alpha
    }
}

impl<T: Scalar> Steps<T> for Workspace<T> {
    fn start(&mut self, cx: &mut Context<'_, '_, T>, u: &mut Array<T>) -> Result<()> {
        cx.dot(0, u.view(), u.view())?;
        self.step_back(cx, u, true)?;
        cx.compute(|f| {
            self.alpha(f).store(DIAGONAL);
            f.cell(BETA).store(SIDE);
        })?;
        self.turn_direction(cx, Zero)
    }

    fn iterate(&mut self, cx: &mut Context<'_, '_, T>, x: ViewMut<'_, T>, u: &mut Array<T>) -> Result<()> {
        cx.system.multiply(cx.rec, self.v.as_ref().unwrap_or(&self.p).view(), self.forward.view_mut())?;
        Update::new(Minus(OF_OLD), &mut *u).plus(Plus(OF_PRODUCT), &self.forward).with_square(0).record(cx)?;
        self.step_back(cx, u, false)?;
        cx.compute(|f| {
            let (alpha, [beta, diagonal, side]) = (self.alpha(f), [BETA, DIAGONAL, SIDE].map(|cell| f.cell(cell)));
            let inverse = f.constant(1.0) / (diagonal * diagonal + beta * beta).sqrt();
            let (cosine, sine) = (diagonal * inverse, beta * inverse);
            (-cosine * alpha).store(DIAGONAL);
            (sine * side).store(SIDE);
            (cosine * side * inverse * (f.cell(SCALE) * f.constant(self.damping))).store(X_STEP);
            (sine * alpha * inverse).store(W_KEPT);
            (cosine * cosine * f.dot(0)).store(SQUARED_NORMAL);
        })?;
        Update::new(One, x).plus(Plus(X_STEP), &self.w).record(cx)?;
        self.turn_direction(cx, Minus(W_KEPT))?;
        cx.compute(|f| {
            (f.cell(SIDE) * f.cell(SIDE)).finish_iteration();
            f.constant(self.normal_target).stop_unless_below(f.cell(SQUARED_NORMAL).sqrt(), Status::Converged);
        })
    }
}
