//! Restarted GMRES and its flexible form, after Saad and Schultz (1986) and Saad (1993).
//!
//! Each vector is orthogonalised twice by classical Gram-Schmidt, and the second time is put off until the next step
//! (Bielich and others, 2022). A step thus multiplies a vector u that has been orthogonalised once, and then reads the
//! basis only twice: for the dot products with u and with its product w, and to take those parts out of both. The
//! solution is a sum of the vectors that were multiplied, so a small triangle keeps each u in terms of the basis.

use super::context::Context;
use super::engine::Steps;
use super::solver::solver;
use super::state::{DAMPING, OWN, SQUARED_TARGET, X_SCALE};
use super::system::System;
use super::vectors::Factor::{Minus, One, Plus, Zero};
use super::vectors::Update;
use crate::gpu::Kernel;
use crate::scalar::SCALARS;
use crate::solve::Status;
use crate::solve::basis::{Basis, TERMS_AT_ONCE};
use crate::{Array, Recorder, Result, Scalar, ViewMut};

pub(super) static SCALARS_STEP: Kernel =
    Kernel::new("solve/gmres/scalars").types(&[SCALARS]).choices(&[("stage", &["PROJECT", "ROTATE", "SUBSTITUTE"])]);
pub(super) static EXTEND: Kernel = Kernel::new("solve/gmres/extend").types(&[SCALARS]).tuning(&[&TERMS_AT_ONCE]);

pub(super) const LONGEST_CYCLE: usize = 1024;

/// A cycle that leaves more than this of the squared residual has stagnated: the next would repeat it.
const LEAST_PROGRESS: f64 = 1.0 - 1e-5;

/// As in `shaders/solve/gmres/cells.wgsl`.
const CYCLE_START: usize = OWN;

/// The stages of `shaders/solve/gmres/scalars.wgsl`.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Project,
    Rotate,
    EndCycle,
    EndSolve,
}

solver! {
    /// Restarted GMRES, for any nonsingular matrix. The preconditioner is applied on the right.
    ///
    /// ```
    /// use lanework::{io::Triplets, solve::Gmres, sparse::Csr};
    ///
    /// let gpu = lanework::Gpu::open()?;
    /// // [[0, 1], [-1, 0]]
    /// let a = Csr::new(&gpu, &Triplets::from_csr(2, &[0, 1, 2], &[1, 0], &[1.0f32, -1.0])?)?;
    /// let (b, mut x) = (gpu.upload(&[1.0, 0.0])?, gpu.zeros(2)?);
    /// assert_eq!(Gmres::new(&a).restart(2).solve(&b, &mut x)?.iterations, 2);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    Gmres = GMRES, restart(usize)
}

solver! {
    /// Flexible GMRES, whose preconditioner may vary, as in the example of [`InnerSolver`](super::InnerSolver). It keeps
    /// twice the vectors of [`Gmres`].
    Fgmres = FGMRES, restart(usize)
}

pub(super) struct Workspace<T: Scalar> {
    basis: Basis<T>,
    /// Each u after the preconditioner, if that may vary.
    preconditioned: Option<Basis<T>>,
    u: Array<T>,
    w: Array<T>,
    z: Option<Array<T>>,
    /// The small arrays of `shaders/solve/gmres/scalars.wgsl`.
    projections: Array<T>,
    table: Array<T>,
    factors: Array<T>,
}

impl<T: Scalar> Workspace<T> {
    pub(super) fn new(rec: &mut Recorder<'_>, system: System<'_, T>, restart: usize, flexible: bool) -> Result<Self> {
        let (rows, gpu, [u, w]) = (system.matrix.rows(), rec.gpu().clone(), system.vectors(rec)?);
        let keeps_results = flexible && system.is_preconditioned();
        Ok(Self {
            basis: Basis::new(rec, rows, restart)?,
            preconditioned: keeps_results.then(|| Basis::new(rec, rows, restart)).transpose()?,
            u,
            w,
            z: system.preconditioned_vector(rec)?,
            projections: gpu.zeros(2 * restart)?,
            table: gpu.zeros((restart + 1) * (2 * restart + 3))?,
            factors: gpu.zeros(restart)?,
        })
    }

    fn scalars(&mut self, cx: &mut Context<'_, '_, T>, stage: Stage, step: usize) -> Result<()> {
        let name = match stage {
            Stage::Project => "PROJECT",
            Stage::Rotate => "ROTATE",
            Stage::EndCycle | Stage::EndSolve => "SUBSTITUTE",
        };
        cx.launch_on_dots(SCALARS_STEP.of::<T>().with("stage", name), usize::from(stage == Stage::Rotate))?
            .flag("ends_solve", stage == Stage::EndSolve)
            .param("step", step as u32)
            .param("restart", self.factors.len() as u32)
            .flag("flexible", self.preconditioned.is_some())
            .read("projections", &self.projections)
            .write("table", &mut self.table)
            .write("factors", &mut self.factors)
            .workgroups(1)
    }

    /// Makes u vector `step` of the basis, and w the next u.
    fn extend(&mut self, cx: &mut Context<'_, '_, T>, step: usize) -> Result<()> {
        let runs = self.basis.runs(step, step);
        let count = runs.len();
        runs.zip(1..).try_for_each(|(run, number)| {
            run.bind(cx.rec.launch(EXTEND.of::<T>()))
                .flag("is_last", number == count)
                .write("basis", self.basis.panel_mut(&run))
                .read("state", &cx.scalars.state)
                .read("projections", &self.projections)
                .write("u", &mut self.u)
                .write("w", &mut self.w)
                .write("shares", &mut cx.scalars.shares)
                .workgroups(cx.scalars.groups)
        })
    }

    /// Adds the steps that x doesn't have yet. With a residual, it moves that too and begins the next cycle.
    fn end_cycle(&mut self, cx: &mut Context<'_, '_, T>, x: ViewMut<'_, T>, r: Option<&mut Array<T>>) -> Result<()> {
        let steps = cx.step.min(self.factors.len());
        self.scalars(cx, if r.is_some() { Stage::EndCycle } else { Stage::EndSolve }, steps)?;
        let vectors = self.preconditioned.as_ref().unwrap_or(&self.basis);
        vectors.combine(cx.rec, self.factors.slice(..steps)?, self.u.view_mut())?;
        let change = match self.preconditioned {
            Some(_) => self.u.view(),
            None => cx.preconditioned(self.u.view(), &mut self.z)?,
        };
        let moved = Update::new(One, x).plus(Plus(X_SCALE), change);
        let Some(r) = r else { return moved.always().record(cx) };
        moved.record(cx)?;
        cx.system.multiply(cx.rec, change, self.w.view_mut())?;
        Update::new(One, &mut *r).plus(Minus(DAMPING), &self.w).with_square(0).record(cx)?;
        cx.compute(|f| {
            f.cell(SQUARED_TARGET).stop_unless_below(f.dot(0), Status::Converged);
            f.dot(0).stop_unless_below(f.cell(CYCLE_START) * f.constant(LEAST_PROGRESS), Status::Stagnated);
        })?;
        self.start(cx, r)
    }
}

impl<T: Scalar> Steps<T> for Workspace<T> {
    fn start(&mut self, cx: &mut Context<'_, '_, T>, r: &mut Array<T>) -> Result<()> {
        cx.rec.copy(&*r, &mut self.u)
    }

    fn iterate(&mut self, cx: &mut Context<'_, '_, T>, x: ViewMut<'_, T>, r: &mut Array<T>) -> Result<()> {
        let step = cx.step % self.factors.len();
        if step == 0 && cx.step > 0 {
            self.end_cycle(cx, x, Some(r))?;
        }
        let z = cx.preconditioned(self.u.view(), &mut self.z)?;
        if let Some(kept) = &mut self.preconditioned {
            Update::new(Zero, kept.vector_mut(step)?).plus(One, z).record(cx)?;
        }
        // The kernels below apply the damping.
        cx.product(z, &mut self.w)?;
        let projections = self.projections.slice_mut(..2 * step + 2)?;
        self.basis.dots(cx.rec, (self.u.view(), Some(self.w.view())), projections, cx.system.reducer())?;
        self.scalars(cx, Stage::Project, step)?;
        self.extend(cx, step)?;
        self.scalars(cx, Stage::Rotate, step)
    }

    fn finish(&mut self, cx: &mut Context<'_, '_, T>, x: ViewMut<'_, T>) -> Result<()> {
        self.end_cycle(cx, x, None)
    }
}
