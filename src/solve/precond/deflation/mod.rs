//! Deflation, in the balancing form of Mandel (1993).
//!
//! Deflated CG is often written with a projected matrix or a special first guess. This form needs neither, so the driver
//! sees an ordinary preconditioner. It also stays Hermitian and definite when the coarse solve is inexact.

mod coarse;
mod inverse;
mod vectors;

use coarse::CoarseSpace;
pub use vectors::DeflationVectors;

use super::work::WorkVectors;
use super::{Jacobi, Preconditioner, check_inner, square_operator};
use crate::sparse::{Csr, Origin};
use crate::{Operator, Recorder, Result, Scalar, View, ViewMut};

/// A preconditioner that solves exactly in the span of some vectors, and leaves the rest to another. With
/// [`Cg`](crate::solve::Cg) it makes deflated CG.
///
/// Choose vectors that span the slow modes, such as one for each layer of a medium whose coefficients jump. For the
/// vectors Z, the other preconditioner M and Q = Z (Zᴴ A Z)⁻¹ Zᴴ, it applies Q + (I − Q A) M (I − A Q). That is Hermitian
/// and definite if A and M are, and any other solver can use it too, from any guess.
///
/// Beside M, it costs four sparse products with the entries of Z or A Z, and two with a dense inverse. The vectors may span
/// null vectors of A, whether or not those are declared.
///
/// This table is for diffusion on 128² points through eight layers, whose coefficients are 1 and c by turns, with one side
/// held fixed. CG runs to 1e-8 in `f64`, the true x is random in \[0, 1\], and there is a subdomain for each layer.
///
/// | c | M | Iterations | Largest error of x | Deflated: iterations | Deflated: largest error |
/// |--:|---|--:|--:|--:|--:|
/// | 1e-3 | Jacobi | 883 | 1e-6 | 461 | 9e-7 |
/// | 1e-7 | Jacobi | 319 | 0.5 | 310 | 1e-6 |
/// | 1e-7 | FSAI | 169 | 0.5 | 162 | 1e-6 |
///
/// ```
/// use lanework::solve::{Cg, Deflated, DeflationVectors, Ic};
/// use lanework::sparse::{Csr, Stencil};
///
/// let gpu = lanework::Gpu::open()?;
/// let a = Csr::<f64>::new(&gpu, &Stencil::Poisson2d.triplets(24)?)?;
/// let (b, mut x) = (gpu.upload(&vec![1.0; a.rows()])?, gpu.zeros(a.rows())?);
/// let deflated = Deflated::with(&a, DeflationVectors::Subdomains(144), Ic::new)?;
/// assert!(Cg::new(&a).precondition(&deflated).solve(&b, &mut x)?.iterations < 20);
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct Deflated<T: Scalar, P = Jacobi<T>> {
    origin: Origin,
    coarse: CoarseSpace<T>,
    inner: P,
    /// What `inner` is applied to, and the coarse system's right-hand side and solution.
    work: WorkVectors<T, 3>,
}

impl<T: Scalar> Deflated<T> {
    /// Deflates [`Jacobi`], and waits for the set-up. Vectors that are zero or dependent are
    /// [`Error::InvalidArgument`](crate::Error::InvalidArgument).
    pub fn new(matrix: &Csr<T>, vectors: DeflationVectors<'_, T>) -> Result<Self> {
        Self::with(matrix, vectors, Jacobi::new)
    }
}

impl<T: Scalar, P: Operator<T>> Deflated<T, P> {
    /// Deflates the preconditioner that `inner` makes of the matrix. It must be of the size of the matrix's inverse, as
    /// all of lanework's are.
    pub fn with(
        matrix: &Csr<T>,
        vectors: DeflationVectors<'_, T>,
        inner: impl FnOnce(&Csr<T>) -> Result<P>,
    ) -> Result<Self> {
        matrix.pattern.check_square("deflation")?;
        let vectors = vectors.checked(matrix.gpu(), matrix.rows())?;
        let (inner, rows, count) = (inner(matrix)?, matrix.rows(), vectors.columns());
        check_inner("the preconditioner to deflate", &inner, rows)?;
        let (coarse, work) =
            (CoarseSpace::new(matrix, &vectors)?, WorkVectors::new(matrix.gpu(), [rows, count, count])?);
        Ok(Self { origin: Origin::of(&matrix.pattern), coarse, inner, work })
    }

    fn size(&self) -> usize {
        self.inner.rows()
    }

    fn solve(&self, rec: &mut Recorder<'_>, x: View<'_, T>, mut y: ViewMut<'_, T>) -> Result<()> {
        let CoarseSpace { z, z_adjoint, a_z, z_adjoint_a, inverse } = &self.coarse;
        let [rest, side, solution] = &mut *self.work.lock();
        // rest = (I − A Q) x
        z_adjoint.apply(rec, x, side.view_mut())?;
        inverse.apply(rec, side.view(), solution.view_mut())?;
        rec.copy(x, &mut *rest)?;
        a_z.multiply_add(rec, -T::ONE, &*solution, T::ONE, &mut *rest)?;

        self.inner.apply(rec, rest.view(), y.view_mut())?;

        // y += Q (x − A y)
        z_adjoint_a.multiply_add(rec, -T::ONE, y.view(), T::ONE, &mut *side)?;
        inverse.apply(rec, side.view(), solution.view_mut())?;
        z.multiply_add(rec, T::ONE, solution.view(), T::ONE, y.view_mut())
    }
}

impl<T: Scalar, P: Preconditioner<T>> Preconditioner<T> for Deflated<T, P> {
    fn update(&mut self, matrix: &Csr<T>) -> Result<()> {
        self.origin.check(matrix)?;
        let coarse = CoarseSpace::new(matrix, &self.coarse.z_adjoint.adjoint()?)?;
        self.inner.update(matrix)?;
        self.coarse = coarse;
        Ok(())
    }
}

square_operator!(Deflated<P: Operator>);
