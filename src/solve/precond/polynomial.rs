//! Polynomials in the matrix, after its diagonal has been divided out.

use std::ops::RangeInclusive;

use super::{Jacobi, Preconditioner, square_operator};
use crate::gpu::block_on;
use crate::solve::Method;
use crate::solve::krylov::{Recurrence, System, estimate_ends};
use crate::sparse::{Csr, Format, Matrix};
use crate::{Error, Recorder, Result, Scalar, View, ViewMut, dense};

const HIGHEST_DEGREE: usize = 1000;

/// The steps of CG that estimate Chebyshev's bounds.
const LANCZOS_STEPS: usize = 20;

/// The options of [`Polynomial::with`].
#[derive(Clone, Debug)]
#[must_use]
pub struct PolynomialOptions {
    degree: usize,
    /// `None` for Chebyshev's with estimated bounds. The Neumann series is that for a single eigenvalue.
    bounds: Option<(f64, f64)>,
}

impl Default for PolynomialOptions {
    fn default() -> Self {
        Self::chebyshev(4)
    }
}

impl PolynomialOptions {
    /// Chebyshev's polynomial of a degree up to 1,000, for a matrix that is Hermitian and definite, or nearly so.
    /// The default has degree 4. Twenty steps of CG and Gershgorin's discs estimate its bounds.
    pub fn chebyshev(degree: usize) -> Self {
        Self { degree, bounds: None }
    }

    /// Chebyshev's polynomial for these eigenvalues of D⁻¹A, where D is the diagonal.
    pub fn chebyshev_on(degree: usize, bounds: RangeInclusive<f64>) -> Self {
        Self { degree, bounds: Some(bounds.into_inner()) }
    }

    /// The Neumann series Σ (I − D⁻¹A)ᵏ D⁻¹ up to k = `degree`. An even degree keeps a definite matrix definite.
    pub fn neumann(degree: usize) -> Self {
        Self::chebyshev_on(degree, 1.0..=1.0)
    }

    fn check<T: Scalar>(&self, system: System<'_, T>) -> Result<()> {
        if self.degree > HIGHEST_DEGREE {
            return Err(Error::invalid(format!("the degree is {}, but the highest is {HIGHEST_DEGREE}", self.degree)));
        }
        system.check("a polynomial preconditioner")?;
        if let Some((low, high)) = self.bounds {
            Method::CHEBYSHEV.bounds(low..=high).check(system)?;
        }
        Ok(())
    }
}

/// A Chebyshev or Neumann polynomial in D⁻¹A, times D⁻¹. Applying it takes a product for each degree, and no sums.
///
/// It keeps a copy of the matrix in the format that suits it.
///
/// ```
/// use lanework::solve::{Cg, Polynomial, PolynomialOptions};
/// use lanework::sparse::{Csr, Stencil};
///
/// let gpu = lanework::Gpu::open()?;
/// let a = Csr::<f32>::new(&gpu, &Stencil::Poisson2d.triplets(10)?)?;
/// let (b, mut x) = (gpu.upload(&[1.0; 100])?, gpu.zeros(100)?);
/// let polynomial = Polynomial::with(&a, PolynomialOptions::chebyshev(8))?;
/// assert!(Cg::new(&a).precondition(&polynomial).solve(&b, &mut x)?.iterations < 8);
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct Polynomial<T: Scalar> {
    options: PolynomialOptions,
    bounds: (f64, f64),
    jacobi: Jacobi<T>,
    /// D⁻¹A
    scaled: Matrix<T>,
}

impl<T: Scalar> Polynomial<T> {
    /// Chebyshev's polynomial of degree 4. See [`with`](Self::with).
    pub fn new(matrix: &Csr<T>) -> Result<Self> {
        Self::with(matrix, PolynomialOptions::default())
    }

    /// Scales a copy of a square matrix, estimates the bounds if they were not given, and waits for that.
    /// A zero or missing diagonal entry is [`Error::ZeroDiagonal`].
    pub fn with(matrix: &Csr<T>, options: PolynomialOptions) -> Result<Self> {
        options.check(System::new(matrix))?;
        let (jacobi, mut scaled) = (Jacobi::new(matrix)?, matrix.with_values(matrix.values())?);
        let mut rec = matrix.gpu().record();
        scaled.scale_rows(&mut rec, &jacobi.inverse_diagonal)?;
        rec.submit()?;
        let system = System { preconditioner: Some(&jacobi), ..System::new(matrix) };
        let bounds = options.bounds.map_or_else(|| estimate_bounds(system, &scaled, options.degree), Ok)?;
        Ok(Self { options, bounds, jacobi, scaled: scaled.into_format(Format::Auto)? })
    }
}

/// The upper bound must not fall short. A polynomial can do little for eigenvalues far below it over its degree squared.
fn estimate_bounds<T: Scalar>(system: System<'_, T>, scaled: &Csr<T>, degree: usize) -> Result<(f64, f64)> {
    let gershgorin = scaled.gershgorin_bounds()?.1.into().max(1.0);
    let ends =
        block_on(estimate_ends(&mut scaled.gpu().record(), system, LANCZOS_STEPS))?.filter(|(near, _)| *near > 0.0);
    let (low, high) = ends.map_or((0.0, gershgorin), |(near, far)| (near, gershgorin.min(1.1 * far)));
    Ok((low.max(high / (2 * degree + 2).pow(2) as f64).min(high), high))
}

square_operator!(Polynomial);

impl<T: Scalar> Polynomial<T> {
    fn size(&self) -> usize {
        self.jacobi.inverse_diagonal.len()
    }

    fn solve(&self, rec: &mut Recorder<'_>, x: View<'_, T>, mut y: ViewMut<'_, T>) -> Result<()> {
        let (mut residual, mut step) = (rec.scratch(x.len())?, rec.scratch(x.len())?);
        dense::multiply(rec, &self.jacobi.inverse_diagonal, x, &mut residual)?;
        let mut recurrence = Recurrence::new(self.bounds);
        for power in 0..=self.options.degree {
            if power > 0 {
                self.scaled.multiply_add(rec, -T::ONE, &step, T::ONE, &mut residual)?;
            }
            let [kept, added] = <[f64; 2]>::from(recurrence.advance()).map(|factor| T::from_parts(factor, 0.0));
            dense::axpby(rec, added, &residual, kept, &mut step)?;
            dense::xpay(rec, &step, if power > 0 { T::ONE } else { T::ZERO }, &mut y)?;
        }
        Ok(())
    }
}

impl<T: Scalar> Preconditioner<T> for Polynomial<T> {
    fn update(&mut self, matrix: &Csr<T>) -> Result<()> {
        self.jacobi.origin.check(matrix)?;
        *self = Self::with(matrix, self.options.clone())?;
        Ok(())
    }
}
