//! BiCGStab(l), after Sleijpen and Fokkema (1993).
//!
//! With B the matrix times the preconditioner, `r[j]` and `u[j]` are Bʲ times the residual and the direction. An
//! iteration is one step of BiCG, with two products. Every l-th ends a cycle with the polynomial in B that minimises
//! the residual. The steps add up in y, which passes through the preconditioner only at the end.

use std::fmt;

use super::driver::{self, Iterate, Method};
use super::options::{Options, builder_methods};
use super::state::SHARED_CELLS;
use super::sums::Sums;
use super::vectors::Factor::{Minus, One, Plus, Zero};
use super::vectors::{Dots, Factor, Update};
use crate::gpu::Kernel;
use crate::scalar::SCALARS;
use crate::solve::Report;
use crate::{Array, Error, Gpu, Operator, Recorder, Result, Scalar, View, ViewMut};

pub(super) static SCALARS_STEP: Kernel = Kernel::new("solve/bicgstab/scalars").types(&[SCALARS]);

const LARGEST_DEGREE: usize = 8;

/// The cells, slots and stages of `shaders/solve/bicgstab/scalars.wgsl`.
const ALPHA: usize = SHARED_CELLS + 1;
const BETA: usize = SHARED_CELLS + 2;
const DAMPING: usize = SHARED_CELLS + 3;
const X_STEP: usize = SHARED_CELLS + 4;
const GAMMA: usize = SHARED_CELLS + 4;

const SQUARE_SLOT: usize = 0;
const SHADOW_SLOT: usize = 1;

const fn gram_slot(i: usize, j: usize) -> usize {
    1 + i * (i + 1) / 2 + j
}

#[derive(Clone, Copy)]
enum Stage {
    Normalise,
    StepLength,
    NextStep,
    Minimise,
    NextCycle,
}

/// BiCGStab(l), for any nonsingular matrix. The preconditioner is applied on the right.
///
/// An iteration applies the matrix and the preconditioner twice, whatever l is. Beside b and x it holds 2 l + 5 vectors,
/// and one more with a preconditioner.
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
#[must_use]
pub struct BiCgStab<'a, T: Scalar> {
    options: Options<'a, T>,
    degree: usize,
}

impl<'a, T: Scalar> BiCgStab<'a, T> {
    /// A solver for systems with this matrix.
    pub fn new(matrix: &'a dyn Operator<T>) -> Self {
        Self { options: Options::new(matrix), degree: 2 }
    }

    builder_methods!();

    /// Sets l, from 1 to 8. The default is 2. With 1 this is plain BiCGStab, which stalls where eigenvalues are nearly
    /// imaginary.
    pub fn degree(self, degree: usize) -> Self {
        Self { degree, ..self }
    }

    /// Solves A x = b from the guess in `x`, and blocks until it is done.
    ///
    /// Success means that the true residual meets the tolerance. Anything else is
    /// [`Error::NotConverged`], with the best iterate left in `x`.
    pub fn solve<'v>(&mut self, b: impl Into<View<'v, T>>, x: impl Into<ViewMut<'v, T>>) -> Result<Report> {
        let degree = self.degree;
        if !(1..=LARGEST_DEGREE).contains(&degree) {
            return Err(Error::invalid(format!(
                "BiCGStab's degree is {degree}, but it must be from 1 to {LARGEST_DEGREE}"
            )));
        }
        driver::solve(&mut self.options, b.into(), x.into(), |gpu, options| Workspace::new(gpu, options, degree))
    }
}

impl<T: Scalar> fmt::Debug for BiCgStab<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { options, degree } = self;
        f.debug_struct("BiCgStab")
            .field("degree", degree)
            .field("tolerance", &options.tolerance)
            .finish_non_exhaustive()
    }
}

struct Workspace<'a, T: Scalar> {
    matrix: &'a dyn Operator<T>,
    /// The preconditioner, and room for its result.
    preconditioner: Option<(&'a dyn Operator<T>, Array<T>)>,
    shadow: Array<T>,
    y: Array<T>,
    /// `r[1..]`. The driver holds `r[0]`.
    powers: Vec<Array<T>>,
    u: Vec<Array<T>>,
    dots: Dots<'a, T>,
    norm_sums: Sums<'a, T::Real>,
    norm: Array<T::Real>,
    /// The iterations recorded since the start.
    steps: usize,
}

impl<'a, T: Scalar> Workspace<'a, T> {
    fn new(gpu: &Gpu, options: &Options<'a, T>, degree: usize) -> Result<Self> {
        let (matrix, vector) = (options.matrix, || gpu.zeros(options.matrix.rows()));
        Ok(Self {
            matrix,
            preconditioner: options.preconditioner.map(|operator| vector().map(|z| (operator, z))).transpose()?,
            shadow: vector()?,
            y: vector()?,
            powers: (0..degree).map(|_| vector()).collect::<Result<_>>()?,
            u: (0..=degree).map(|_| vector()).collect::<Result<_>>()?,
            dots: Dots::new(gpu, matrix, gram_slot(degree, degree) + 1)?,
            norm_sums: Sums::for_norms(gpu, matrix)?,
            norm: gpu.zeros(1)?,
            steps: 0,
        })
    }

    fn scalars(&mut self, rec: &mut Recorder<'_>, iterate: &mut Iterate<'_, T>, stage: Stage) -> Result<()> {
        let degree = self.powers.len();
        let last_slot = if let Stage::Minimise = stage { gram_slot(degree, degree) } else { SHADOW_SLOT };
        self.dots
            .launch(rec, &SCALARS_STEP, last_slot + 1)?
            .param("stage", stage as u32)
            .param("degree", degree as u32)
            .param("squared_target", iterate.squared_target)
            .param("scale", iterate.scale)
            .read("norm", &self.norm)
            .write("state", &mut iterate.state)
            .workgroups(1)
    }

    /// Moves the directions `u[..=j]`, extends them by `u[j + 1]` and finds alpha.
    fn directions(&mut self, rec: &mut Recorder<'_>, iterate: &mut Iterate<'_, T>, j: usize) -> Result<()> {
        let kept = if self.steps == 0 { Zero } else { Minus(BETA) };
        for (u, r) in self.u[..=j].iter_mut().zip([&iterate.residual].into_iter().chain(&self.powers)) {
            Update::new(kept, u).plus(One, r).record(rec, &iterate.state, &mut self.dots)?;
        }
        let (known, next) = self.u.split_at_mut(j + 1);
        let source = preconditioned(rec, &mut self.preconditioner, known[j].view())?;
        self.matrix.apply(rec, source, next[0].view_mut())?;
        if self.steps == 0 {
            self.norm_sums.norm(rec, next[0].view(), self.norm.view_mut())?;
            self.scalars(rec, iterate, Stage::Normalise)?;
        }
        let damped = Update::new(Plus(DAMPING), &mut self.u[j + 1]).with_dot(SHADOW_SLOT, &self.shadow);
        damped.record(rec, &iterate.state, &mut self.dots)?;
        self.scalars(rec, iterate, Stage::StepLength)
    }

    /// Steps y and the residuals `r[..=j]`, and extends those by `r[j + 1]`.
    fn residuals(&mut self, rec: &mut Recorder<'_>, iterate: &mut Iterate<'_, T>, j: usize) -> Result<()> {
        let (Iterate { residual, state, .. }, dots) = (iterate, &mut self.dots);
        Update::new(One, &mut self.y).plus(Plus(ALPHA), &self.u[0]).record(rec, state, dots)?;
        let stepped = Update::new(One, &mut *residual).plus(Minus(ALPHA), &self.u[1]);
        stepped.with_square(SQUARE_SLOT).record(rec, state, dots)?;
        let (known, next) = self.powers.split_at_mut(j);
        for (r, u) in known.iter_mut().zip(&self.u[2..]) {
            Update::new(One, r).plus(Minus(ALPHA), u).record(rec, state, dots)?;
        }
        let source = preconditioned(rec, &mut self.preconditioner, known.last().unwrap_or(residual).view())?;
        self.matrix.apply(rec, source, next[0].view_mut())?;
        let ends_cycle = next.len() == 1;
        let damped = Update::new(Plus(DAMPING), &mut next[0]);
        if ends_cycle { damped } else { damped.with_dot(SHADOW_SLOT, &self.shadow) }.record(rec, state, dots)
    }

    /// Applies the polynomial that minimises the residual.
    fn minimise(&mut self, rec: &mut Recorder<'_>, iterate: &mut Iterate<'_, T>) -> Result<()> {
        let r: Vec<_> = [&iterate.residual].into_iter().chain(&self.powers).collect();
        for (i, j) in (1..r.len()).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            self.dots.dot(rec, gram_slot(i, j), r[i].view(), r[j].view())?;
        }
        self.scalars(rec, iterate, Stage::Minimise)?;

        let (Iterate { residual, state, .. }, dots) = (&mut *iterate, &mut self.dots);
        let lower_powers = [&*residual].into_iter().chain(&self.powers).take(self.powers.len());
        with_gammas(&mut self.y, Plus, lower_powers).record(rec, state, dots)?;
        let (direction, higher) = self.u.split_at_mut(1);
        with_gammas(&mut direction[0], Minus, &*higher).record(rec, state, dots)?;
        let minimised = with_gammas(residual, Minus, &self.powers).with_square(SQUARE_SLOT);
        minimised.with_dot(SHADOW_SLOT, &self.shadow).record(rec, state, dots)?;
        self.scalars(rec, iterate, Stage::NextCycle)
    }
}

/// y plus or minus each vector times its coefficient of the polynomial.
fn with_gammas<'v, T: Scalar>(
    y: &'v mut Array<T>,
    sign: fn(usize) -> Factor,
    vectors: impl IntoIterator<Item = &'v Array<T>>,
) -> Update<'v, T> {
    vectors.into_iter().zip(1..).fold(Update::new(One, y), |update, (vector, j)| update.plus(sign(GAMMA + j), vector))
}

/// The preconditioner times x, or x itself if there is none.
fn preconditioned<'v, T: Scalar>(
    rec: &mut Recorder<'_>,
    preconditioner: &'v mut Option<(&dyn Operator<T>, Array<T>)>,
    x: View<'v, T>,
) -> Result<View<'v, T>> {
    let Some((operator, z)) = preconditioner else { return Ok(x) };
    operator.apply(rec, x, z.view_mut())?;
    Ok(z.view())
}

impl<T: Scalar> Method<T> for Workspace<'_, T> {
    const NAME: &'static str = "bicgstab";
    const CELLS: usize = GAMMA + LARGEST_DEGREE + 1 - SHARED_CELLS;
    const FIRST_BATCH: usize = 1;
    const RESTARTS_AFTER_BREAKDOWN: bool = true;

    fn start(&mut self, rec: &mut Recorder<'_>, iterate: &mut Iterate<'_, T>) -> Result<()> {
        self.steps = 0;
        rec.fill(&mut self.y, T::ZERO)?;
        let shadow = Update::new(Zero, &mut self.shadow).plus(One, &iterate.residual);
        shadow.with_square(SQUARE_SLOT).record(rec, &iterate.state, &mut self.dots)
    }

    fn iterate(&mut self, rec: &mut Recorder<'_>, iterate: &mut Iterate<'_, T>) -> Result<()> {
        let j = self.steps % self.powers.len();
        self.directions(rec, iterate, j)?;
        self.residuals(rec, iterate, j)?;
        self.steps += 1;
        if j + 1 == self.powers.len() {
            self.minimise(rec, iterate)
        } else {
            self.scalars(rec, iterate, Stage::NextStep)
        }
    }

    fn finish(&mut self, rec: &mut Recorder<'_>, iterate: &mut Iterate<'_, T>) -> Result<()> {
        let change = preconditioned(rec, &mut self.preconditioner, self.y.view())?;
        Update::new(One, &mut iterate.x).plus(Plus(X_STEP), change).always().record(rec, &iterate.state, &mut self.dots)
    }
}
