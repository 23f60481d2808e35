//! Conjugate gradients.
//!
//! An iteration is five launches: q = A p with p · q; alpha; the residual with its dot products; beta;
//! and x and p together. It reads the matrix once and makes ten passes over vectors, or twelve with Jacobi.

use super::context::Context;
use super::engine::Steps;
use super::solver::solver;
use super::state::OWN;
use super::sums::Sums;
use super::system::System;
use crate::dense::sums::{dot_shares, share_count};
use crate::gpu::Kernel;
use crate::operator::{ApplyWithDot, Fusion};
use crate::primitives::fold::FOLD_ITEMS;
use crate::scalar::{REALS, SCALARS};
use crate::{Array, Operator, Recorder, Result, Scalar, ViewMut};

pub(super) static ALPHA: Kernel = Kernel::new("solve/cg/alpha").types(&[REALS]).tuning(&[&FOLD_ITEMS]);
pub(super) static RESIDUAL: Kernel = Kernel::new("solve/cg/residual").types(&[SCALARS]).tuning(&[&FOLD_ITEMS]);
pub(super) static PRECONDITIONED: Kernel =
    Kernel::new("solve/cg/preconditioned").types(&[SCALARS]).tuning(&[&FOLD_ITEMS]);
pub(super) static BETA: Kernel = Kernel::new("solve/cg/beta").types(&[REALS]).tuning(&[&FOLD_ITEMS]);
pub(super) static DIRECTION: Kernel = Kernel::new("solve/cg/direction").types(&[SCALARS]);

/// The cells of `shaders/solve/cg/cells.wgsl` that hold an iteration's coefficients.
pub(super) const ALPHA_CELL: usize = OWN + 1;
pub(super) const BETA_CELL: usize = OWN + 3;

solver! {
    /// Conjugate gradients, for a symmetric or Hermitian definite matrix and preconditioner.
    ///
    /// Beside b and x it holds four vectors.
    ///
    /// ```
    /// use lanework::solve::{Cg, Jacobi};
    /// use lanework::sparse::{Csr, Stencil};
    ///
    /// let gpu = lanework::Gpu::open()?;
    /// let a = Csr::<f64>::new(&gpu, &Stencil::Poisson2d.triplets(20)?)?;
    /// let b = gpu.upload(&vec![1.0; a.rows()])?;
    /// let mut x = gpu.zeros(a.rows())?;
    /// let report = Cg::new(&a).precondition(&Jacobi::new(&a)?).tolerance(1e-10).solve(&b, &mut x)?;
    /// assert!(report.relative_residual <= 1e-10);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    Cg = CG
}

pub(super) struct Workspace<T: Scalar> {
    p: Array<T>,
    /// A p, and after the residual has used that, the result of an unfused preconditioner.
    q: Array<T>,
    /// p · q
    curvature: Sums<T::Real>,
    /// r · r and r · z
    residual_sums: Sums<T::Real>,
}

/// A projection or a scaling comes after each operator, so nothing is fused with those.
fn fusion_of<'a, T: Scalar>(system: System<'a, T>, operator: Option<&'a dyn Operator<T>>) -> Fusion<'a, T> {
    operator.filter(|_| system.null_space.is_none() && system.scaling.is_none()).map_or(Fusion::None, Operator::fusion)
}

fn fused_product<T: Scalar>(system: System<'_, T>) -> Option<&dyn ApplyWithDot<T>> {
    if let Fusion::Dot(fused) = fusion_of(system, Some(system.matrix)) { Some(fused) } else { None }
}

impl<T: Scalar> Workspace<T> {
    pub(super) fn new(rec: &mut Recorder<'_>, system: System<'_, T>) -> Result<Self> {
        let ([p, q], gpu) = (system.vectors(rec)?, rec.gpu());
        let groups = share_count::<T>(gpu, p.len());
        let curvature = Sums::new(gpu, 1, fused_product(system).map_or(groups, ApplyWithDot::shares))?;
        Ok(Self { p, q, curvature, residual_sums: Sums::new(gpu, 2, groups)? })
    }

    /// The rest of an iteration once alpha is known. At the start there is no x, r stays and p is just z.
    fn next_direction(
        &mut self,
        cx: &mut Context<'_, '_, T>,
        x: Option<ViewMut<'_, T>>,
        r: &mut Array<T>,
    ) -> Result<()> {
        let (rec, system, state) = (&mut *cx.rec, cx.system, &mut cx.scalars.state);
        let (groups, starting) = (self.residual_sums.groups(), x.is_none());
        let diagonal = match fusion_of(system, system.preconditioner) {
            Fusion::Diagonal(diagonal) => Some(diagonal),
            _ => None,
        };
        rec.launch(RESIDUAL.of::<T>())
            .read_some("q", (!starting).then(|| self.q.view()))
            .read("state", &*state)
            .read_some("diagonal", diagonal)
            .write("r", &mut *r)
            .write("partials", self.residual_sums.shares())
            .workgroups(groups)?;

        let mut source = r.view();
        if system.is_preconditioned() && diagonal.is_none() {
            system.precondition(rec, source, self.q.view_mut())?;
            let launch = rec.launch(PRECONDITIONED.of::<T>()).read("r", source).read("z", &self.q);
            launch.write("partials", self.residual_sums.shares()).workgroups(groups)?;
            source = self.q.view();
        }

        let shares = self.residual_sums.gather(rec, system.reducer())?;
        let launch = rec.launch(BETA.of::<T::Real>()).flag("starting", starting);
        launch.read("partials", shares).write("state", &mut *state).workgroups(1)?;

        rec.launch(DIRECTION.of::<T>())
            .write_some("x", x)
            .read("state", &*state)
            .read("source", source)
            .read_some("diagonal", diagonal)
            .write("p", &mut self.p)
            .invocations(source.packs())
    }
}

impl<T: Scalar> Steps<T> for Workspace<T> {
    fn start(&mut self, cx: &mut Context<'_, '_, T>, r: &mut Array<T>) -> Result<()> {
        self.next_direction(cx, None, r)
    }

    fn iterate(&mut self, cx: &mut Context<'_, '_, T>, x: ViewMut<'_, T>, r: &mut Array<T>) -> Result<()> {
        let (rec, state) = (&mut *cx.rec, &mut cx.scalars.state);
        let (p, shares) = (self.p.view(), self.curvature.shares());
        if let Some(fused) = fused_product(cx.system) {
            fused.apply_with_dot(rec, p, self.q.view_mut(), shares, state.view().cast().slice(..1)?)?;
        } else {
            cx.system.multiply(rec, p, self.q.view_mut())?;
            // The real part of a complex dot product is the dot product of the parts.
            dot_shares(rec, p.cast(), self.q.view().cast(), shares)?;
        }
        let shares = self.curvature.gather(rec, cx.system.reducer())?;
        rec.launch(ALPHA.of::<T::Real>()).read("partials", shares).write("state", state).workgroups(1)?;
        self.next_direction(cx, Some(x), r)
    }
}
