//! Smoothing by the polynomials with the best bound on a V cycle (Lottes, 2023), which need only a bound on the spectrum.
//!
//! Each row is divided by the sum of its scaled magnitudes, which gives that bound without an estimate. So a V or W cycle of
//! a definite matrix is always definite.
//!
//! The polynomials grow off the real axis, so an unsymmetric matrix gets damped Jacobi steps.

use crate::gpu::Kernel;
use crate::scalar::SCALARS;
use crate::{Array, Operator, Recorder, Result, Scalar, View, ViewMut};

pub(super) static RELAX: Kernel = Kernel::new("solve/multigrid/relax").types(&[SCALARS]);

/// The weighted spectrum of a flow lies about the disc from 0 to 1, on which any factor under 2 is stable.
const JACOBI_FACTOR: f64 = 1.3;

/// The factors of the last step and of the weighted residual in a sweep.
///
/// With k sweeps and θ = π / (4k + 2), the error is multiplied by T₂ₖ₊₁(t) / t, where t² = sin² θ + λ cos² θ.
/// These are the terms of Chebyshev's recurrence, scaled to make that 1 at λ = 0.
fn recurrence(sweep: usize, sweeps: usize) -> (f64, f64) {
    let angle = std::f64::consts::PI / (4 * sweeps + 2) as f64;
    let [before, now, next] = [-1.0, 1.0, 3.0].map(|offset| libm::sin((2.0 * sweep as f64 + offset) * angle));
    (before.max(0.0) / next, 4.0 * libm::cos(angle).powi(2) * now / next)
}

pub(crate) struct Smoother<T: Scalar> {
    /// The weighted matrix has no eigenvalue past 1.
    pub(super) weights: Array<T>,
    pub(super) sweeps: usize,
    pub(super) is_symmetric: bool,
}

impl<T: Scalar> Smoother<T> {
    /// Records improving x, or with `from_zero` writing it. `product` is a spare vector.
    pub(super) fn smooth(
        &self,
        rec: &mut Recorder<'_>,
        matrix: &dyn Operator<T>,
        (b, x): (View<'_, T>, ViewMut<'_, T>),
        product: &mut Array<T>,
        from_zero: bool,
    ) -> Result<()> {
        let mut step = rec.scratch::<T>(if self.sweeps > 1 && self.is_symmetric { b.len() } else { 0 })?;
        self.smooth_with(rec, matrix, (b, x), [product, &mut step], from_zero)
    }

    /// Like [`smooth`](Self::smooth), with two spare vectors and no scratch, for a matrix that flushes.
    pub(crate) fn smooth_with(
        &self,
        rec: &mut Recorder<'_>,
        matrix: &dyn Operator<T>,
        (b, mut x): (View<'_, T>, ViewMut<'_, T>),
        [product, step]: [&mut Array<T>; 2],
        from_zero: bool,
    ) -> Result<()> {
        let (len, real) = (b.len(), |value| T::Real::from_parts(value, 0.0));
        for sweep in 0..self.sweeps {
            let is_zero = from_zero && sweep == 0;
            if !is_zero {
                matrix.apply(rec, x.view(), product.view_mut())?;
            }
            let (keep, factor) = if self.is_symmetric { recurrence(sweep, self.sweeps) } else { (0.0, JACOBI_FACTOR) };
            rec.launch(RELAX.of::<T>())
                .param("keep", real(keep))
                .param("factor", real(factor))
                .read("weights", &self.weights)
                .read("b", b)
                .read_some("product", (!is_zero).then(|| product.view()))
                .write("d", &mut *step)
                .write("x", x.view_mut())
                .invocations(len)?;
        }
        Ok(())
    }
}
