//! BiCGStab(l), after Sleijpen and Fokkema (1993).
//!
//! With B the matrix times the preconditioner, `r[j]` and `u[j]` are Bʲ times the residual and the direction. An
//! iteration is one step of BiCG, with two products. Every l-th ends a cycle with the polynomial in B that minimises
//! the residual. The steps add up in y, which passes through the preconditioner only at the end.

use super::context::Context;
use super::engine::Steps;
use super::solver::solver;
use super::state::{OWN, X_SCALE};
use super::system::System;
use super::vectors::Factor::{Minus, One, Plus, Zero};
use super::vectors::{Factor, Update};
use crate::gpu::Kernel;
use crate::scalar::SCALARS;
use crate::{Array, Recorder, Result, Scalar, ViewMut};

pub(super) static SCALARS_STEP: Kernel =
    Kernel::new("solve/bicgstab/scalars").types(&[SCALARS]).choices(&[("minimises", &["false", "true"])]);

pub(super) const LARGEST_DEGREE: usize = 8;

/// The cells, slots and stages of `shaders/solve/bicgstab/scalars.wgsl`.
const ALPHA: usize = OWN + 1;
const BETA: usize = OWN + 2;
const GAMMA: usize = OWN + 2;

const SQUARE_SLOT: usize = 0;
const SHADOW_SLOT: usize = 1;

const fn gram_slot(i: usize, j: usize) -> usize {
    1 + i * (i + 1) / 2 + j
}

#[derive(Clone, Copy)]
enum Stage {
    Start,
    StepLength,
    NextStep,
    Minimise,
    NextCycle,
}

solver! {
    /// BiCGStab(l), for any nonsingular matrix. The preconditioner is applied on the right.
    ///
    /// An iteration applies the matrix and the preconditioner twice, whatever l is. Beside b and x it holds 2 l + 5 vectors,
    /// and one more with a preconditioner. An iteration is one step of BiCG, and every l-th also applies the polynomial
    /// that minimises the residual.
    ///
    /// ```
    /// use lanework::solve::BiCgStab;
    /// use lanework::{io::Triplets, sparse::Csr};
    ///
    /// let gpu = lanework::Gpu::open()?;
    /// // [[1, 2], [0, 3]]
    /// let a = Csr::new(&gpu, &Triplets::from_csr(2, &[0, 2, 3], &[0, 1, 1], &[1.0f32, 2.0, 3.0])?)?;
    /// let (b, mut x) = (gpu.upload(&[5.0, 6.0])?, gpu.zeros(2)?);
    /// BiCgStab::new(&a).solve(&b, &mut x)?;
    /// assert!((x.to_vec()?[1] - 2.0).abs() < 1e-4);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    BiCgStab = BICGSTAB, degree(usize)
}

pub(super) struct Workspace<T: Scalar> {
    /// Room for the preconditioner's result.
    z: Option<Array<T>>,
    shadow: Array<T>,
    y: Array<T>,
    /// `r[1..]`. The driver holds `r[0]`.
    powers: Vec<Array<T>>,
    u: Vec<Array<T>>,
}

impl<T: Scalar> Workspace<T> {
    pub(super) fn new(rec: &mut Recorder<'_>, system: System<'_, T>, degree: usize) -> Result<Self> {
        let ([shadow, y], z) = (system.vectors(rec)?, system.preconditioned_vector(rec)?);
        Ok(Self { z, shadow, y, powers: system.vector_list(rec, degree)?, u: system.vector_list(rec, degree + 1)? })
    }

    fn scalars(&self, cx: &mut Context<'_, '_, T>, stage: Stage) -> Result<()> {
        let degree = self.powers.len();
        let (minimises, last_slot) =
            if let Stage::Minimise = stage { ("true", gram_slot(degree, degree)) } else { ("false", SHADOW_SLOT) };
        let launch = cx.launch_on_dots(SCALARS_STEP.of::<T>().with("minimises", minimises), last_slot + 1)?;
        launch.param("stage", stage as u32).param("degree", degree as u32).workgroups(1)
    }

    /// Moves the directions `u[..=j]`, extends them by `u[j + 1]` and finds alpha.
    fn directions(&mut self, cx: &mut Context<'_, '_, T>, residual: &Array<T>, j: usize) -> Result<()> {
        let kept = if cx.step == 0 { Zero } else { Minus(BETA) };
        for (u, r) in self.u[..=j].iter_mut().zip([residual].into_iter().chain(&self.powers)) {
            Update::new(kept, u).plus(One, r).record(cx)?;
        }
        let (known, next) = self.u.split_at_mut(j + 1);
        let source = cx.preconditioned(known[j].view(), &mut self.z)?;
        cx.product(source, &mut next[0])?.with_dot(SHADOW_SLOT, &self.shadow).record(cx)?;
        self.scalars(cx, Stage::StepLength)
    }

    /// Steps y and the residuals `r[..=j]`, and extends those by `r[j + 1]`.
    fn residuals(&mut self, cx: &mut Context<'_, '_, T>, residual: &mut Array<T>, j: usize) -> Result<()> {
        Update::new(One, &mut self.y).plus(Plus(ALPHA), &self.u[0]).record(cx)?;
        Update::new(One, &mut *residual).plus(Minus(ALPHA), &self.u[1]).with_square(SQUARE_SLOT).record(cx)?;
        let (known, next) = self.powers.split_at_mut(j);
        for (r, u) in known.iter_mut().zip(&self.u[2..]) {
            Update::new(One, r).plus(Minus(ALPHA), u).record(cx)?;
        }
        let source = cx.preconditioned(known.last().unwrap_or(residual).view(), &mut self.z)?;
        let ends_cycle = next.len() == 1;
        let damped = cx.product(source, &mut next[0])?;
        if ends_cycle { damped } else { damped.with_dot(SHADOW_SLOT, &self.shadow) }.record(cx)
    }

    /// Applies the polynomial that minimises the residual.
    fn minimise(&mut self, cx: &mut Context<'_, '_, T>, residual: &mut Array<T>) -> Result<()> {
        let r: Vec<_> = [&*residual].into_iter().chain(&self.powers).collect();
        for (i, j) in (1..r.len()).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            cx.dot(gram_slot(i, j), r[i].view(), r[j].view())?;
        }
        self.scalars(cx, Stage::Minimise)?;

        let lower_powers = [&*residual].into_iter().chain(&self.powers).take(self.powers.len());
        with_gammas(&mut self.y, Plus, lower_powers).record(cx)?;
        let (direction, higher) = self.u.split_at_mut(1);
        with_gammas(&mut direction[0], Minus, &*higher).record(cx)?;
        let minimised = with_gammas(residual, Minus, &self.powers).with_square(SQUARE_SLOT);
        minimised.with_dot(SHADOW_SLOT, &self.shadow).record(cx)?;
        self.scalars(cx, Stage::NextCycle)
    }
}

/// y plus or minus each vector times its coefficient of the polynomial.
fn with_gammas<'v, T: Scalar>(
    y: &'v mut Array<T>,
    sign: fn(usize) -> Factor,
    vectors: impl IntoIterator<Item = &'v Array<T>>,
) -> Update<'v, T> {
    Update::new(One, y).plus_all(vectors.into_iter().zip(1..).map(|(vector, j)| (sign(GAMMA + j), vector.view())))
}

impl<T: Scalar> Steps<T> for Workspace<T> {
    fn slots(&self) -> usize {
        gram_slot(self.powers.len(), self.powers.len()) + 1
    }

    fn start(&mut self, cx: &mut Context<'_, '_, T>, r: &mut Array<T>) -> Result<()> {
        cx.rec.fill(&mut self.y, T::ZERO)?;
        Update::new(Zero, &mut self.shadow).plus(One, &*r).with_square(SQUARE_SLOT).record(cx)?;
        self.scalars(cx, Stage::Start)
    }

    fn iterate(&mut self, cx: &mut Context<'_, '_, T>, _: ViewMut<'_, T>, r: &mut Array<T>) -> Result<()> {
        let j = cx.step % self.powers.len();
        self.directions(cx, r, j)?;
        self.residuals(cx, r, j)?;
        if j + 1 == self.powers.len() { self.minimise(cx, r) } else { self.scalars(cx, Stage::NextStep) }
    }

    fn finish(&mut self, cx: &mut Context<'_, '_, T>, x: ViewMut<'_, T>) -> Result<()> {
        let change = cx.preconditioned(self.y.view(), &mut self.z)?;
        Update::new(One, x).plus(Plus(X_SCALE), change).always().record(cx)
    }
}
