//! Conjugate gradients.
//!
//! An iteration is five launches: q = A p with p · q; alpha; the residual with its dot products; beta;
//! and x and p together. It reads the matrix once and makes ten passes over vectors, or twelve with Jacobi.

use std::fmt;

use super::driver::{self, Iterate, Method};
use super::options::{Options, builder_methods};
use super::state::stop_flag;
use super::sums::Sums;
use crate::dense::sums::{dot_shares, share_count};
use crate::gpu::Kernel;
use crate::operator::Fusion;
use crate::primitives::fold::FOLD_ITEMS;
use crate::scalar::{REALS, SCALARS};
use crate::solve::Report;
use crate::{Array, Gpu, Operator, Recorder, Result, Scalar, View, ViewMut};

pub(super) static ALPHA: Kernel = Kernel::new("solve/cg/alpha").types(&[REALS]).tuning(&[&FOLD_ITEMS]);
pub(super) static RESIDUAL: Kernel = Kernel::new("solve/cg/residual").types(&[SCALARS]).tuning(&[&FOLD_ITEMS]);
pub(super) static PRECONDITIONED: Kernel =
    Kernel::new("solve/cg/preconditioned").types(&[SCALARS]).tuning(&[&FOLD_ITEMS]);
pub(super) static BETA: Kernel = Kernel::new("solve/cg/beta").types(&[REALS]).tuning(&[&FOLD_ITEMS]);
pub(super) static DIRECTION: Kernel = Kernel::new("solve/cg/direction").types(&[SCALARS]);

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
#[must_use]
pub struct Cg<'a, T: Scalar> {
    options: Options<'a, T>,
}

impl<'a, T: Scalar> Cg<'a, T> {
    /// A solver for systems with this matrix.
    pub fn new(matrix: &'a dyn Operator<T>) -> Self {
        Self { options: Options::new(matrix) }
    }

    builder_methods!();

    /// Solves A x = b from the guess in `x`, and blocks until it is done.
    ///
    /// Success means that the true residual meets the tolerance. Anything else is
    /// [`Error::NotConverged`](crate::Error::NotConverged), with the best iterate left in `x`.
    pub fn solve<'v>(&mut self, b: impl Into<View<'v, T>>, x: impl Into<ViewMut<'v, T>>) -> Result<Report> {
        driver::solve(&mut self.options, b.into(), x.into(), Workspace::new)
    }
}

impl<T: Scalar> fmt::Debug for Cg<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cg").field("tolerance", &self.options.tolerance).finish_non_exhaustive()
    }
}

struct Workspace<'a, T: Scalar> {
    matrix: &'a dyn Operator<T>,
    /// A preconditioner that the kernels multiply by, or nothing.
    diagonal: Option<View<'a, T>>,
    /// A preconditioner that is applied on its own, or nothing.
    unfused: Option<&'a dyn Operator<T>>,
    p: Array<T>,
    /// A p, and after the residual has used that, the result of an unfused preconditioner.
    q: Array<T>,
    /// p · q
    curvature: Sums<'a, T::Real>,
    /// r · r and r · z
    residual_sums: Sums<'a, T::Real>,
}

impl<'a, T: Scalar> Workspace<'a, T> {
    fn new(gpu: &Gpu, options: &Options<'a, T>) -> Result<Self> {
        let (matrix, len) = (options.matrix, options.matrix.rows());
        let (diagonal, unfused) = match options.preconditioner.map(Operator::fusion) {
            Some(Fusion::Diagonal(diagonal)) => (Some(diagonal), None),
            _ => (None, options.preconditioner),
        };
        let groups = share_count::<T>(gpu, len);
        let curvature_groups = if let Fusion::Dot(fused) = matrix.fusion() { fused.shares() } else { groups };
        Ok(Self {
            matrix,
            diagonal,
            unfused,
            p: gpu.zeros(len)?,
            q: gpu.zeros(len)?,
            curvature: Sums::new(gpu, 1, curvature_groups, matrix.reducer())?,
            residual_sums: Sums::new(gpu, 2, groups, matrix.reducer())?,
        })
    }
}

impl<T: Scalar> Method<T> for Workspace<'_, T> {
    const NAME: &'static str = "cg";
    const CELLS: usize = 5;

    fn start(&mut self, rec: &mut Recorder<'_>, iterate: &mut Iterate<'_, T>) -> Result<()> {
        self.next_direction(rec, iterate, true)
    }

    fn iterate(&mut self, rec: &mut Recorder<'_>, iterate: &mut Iterate<'_, T>) -> Result<()> {
        let (p, shares) = (self.p.view(), self.curvature.shares());
        if let Fusion::Dot(fused) = self.matrix.fusion() {
            fused.apply_with_dot(rec, p, self.q.view_mut(), shares, stop_flag(&iterate.state)?)?;
        } else {
            self.matrix.apply(rec, p, self.q.view_mut())?;
            // The real part of a complex dot product is the dot product of the parts.
            dot_shares(rec, p.cast(), self.q.view().cast(), shares)?;
        }
        let shares = self.curvature.gather(rec)?;
        let launch = rec.launch(ALPHA.of::<T::Real>()).param("scale", iterate.scale);
        launch.read("partials", shares).write("state", &mut iterate.state).workgroups(1)?;
        self.next_direction(rec, iterate, false)
    }
}

impl<T: Scalar> Workspace<'_, T> {
    /// The rest of an iteration once alpha is known. At the start, r and x stay and p is just z.
    fn next_direction(&mut self, rec: &mut Recorder<'_>, iterate: &mut Iterate<'_, T>, starting: bool) -> Result<()> {
        let Iterate { x, residual, state, .. } = iterate;
        let groups = self.residual_sums.groups();
        rec.launch(RESIDUAL.of::<T>())
            .read_some("q", (!starting).then(|| self.q.view()))
            .read("state", &*state)
            .read_some("diagonal", self.diagonal)
            .write("r", &mut *residual)
            .write("partials", self.residual_sums.shares())
            .workgroups(groups)?;

        let mut source = residual.view();
        if let Some(preconditioner) = self.unfused {
            preconditioner.apply(rec, source, self.q.view_mut())?;
            let launch = rec.launch(PRECONDITIONED.of::<T>()).read("r", source).read("z", &self.q);
            launch.write("partials", self.residual_sums.shares()).workgroups(groups)?;
            source = self.q.view();
        }

        let shares = self.residual_sums.gather(rec)?;
        let launch =
            rec.launch(BETA.of::<T::Real>()).flag("starting", starting).param("squared_target", iterate.squared_target);
        launch.read("partials", shares).write("state", &mut *state).workgroups(1)?;

        rec.launch(DIRECTION.of::<T>())
            .write_some("x", (!starting).then(|| x.view_mut()))
            .read("state", &*state)
            .read("source", source)
            .read_some("diagonal", self.diagonal)
            .write("p", &mut self.p)
            .invocations(source.packs())
    }
}
