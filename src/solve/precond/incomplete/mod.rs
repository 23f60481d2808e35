//! Incomplete LU and Cholesky factorisations.

mod elimination;
mod fill;
mod options;
mod threshold;

pub(super) use elimination::ELIMINATE;
use elimination::Elimination;
use options::Kept;
pub use options::{IcOptions, IluOptions};

use super::rearrangement::Rearrangement;
use super::row_order::RowOrder;
use super::triangles::{Triangles, TriangularSolve};
use super::{Preconditioner, first_bad_pivot, square_operator};
use crate::sparse::{Csr, Origin, Region};
use crate::{Error, Recorder, Result, Scalar, View, ViewMut};

/// An incomplete LU factorisation without row exchanges: ILU(0), ILU(p) or ILUT.
/// A diagonal entry that is not stored counts as 0.
///
/// ```
/// use lanework::solve::{BiCgStab, Ilu, IluOptions};
/// use lanework::sparse::{Csr, Stencil};
///
/// let gpu = lanework::Gpu::open()?;
/// let a = Csr::<f64>::new(&gpu, &Stencil::Poisson2d.triplets(12)?)?;
/// let (b, mut x) = (gpu.upload(&vec![1.0; a.rows()])?, gpu.zeros(a.rows())?);
/// let ilu = Ilu::with(&a, IluOptions::new().fill(1))?;
/// assert!(BiCgStab::new(&a).precondition(&ilu).solve(&b, &mut x)?.iterations < 12);
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct Ilu<T: Scalar> {
    origin: Origin,
    plan: Plan,
    triangles: Triangles<T>,
}

impl<T: Scalar> Ilu<T> {
    /// Builds ILU(0) in the rows' own order, and waits for that. A pivot of 0 is [`Error::ZeroPivot`].
    pub fn new(matrix: &Csr<T>) -> Result<Self> {
        Self::with(matrix, IluOptions::new())
    }

    /// The same with options.
    pub fn with(matrix: &Csr<T>, options: IluOptions) -> Result<Self> {
        matrix.pattern.check_square("an incomplete LU factorisation")?;
        let plan = Plan::new(matrix, options, false)?;
        Ok(Self { origin: Origin::of(&matrix.pattern), triangles: plan.factor(matrix, None)?, plan })
    }

    fn size(&self) -> usize {
        self.triangles.rows()
    }

    fn solve(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        self.plan.order.solve(rec, &self.triangles, x, y)
    }
}

impl<T: Scalar> Preconditioner<T> for Ilu<T> {
    fn update(&mut self, matrix: &Csr<T>) -> Result<()> {
        self.origin.check(matrix)?;
        self.triangles = self.plan.factor(matrix, Some(&self.triangles))?;
        Ok(())
    }
}

/// The incomplete Cholesky factorisation IC(0) of a symmetric or Hermitian matrix. Only the lower triangle is read.
///
/// ```
/// use lanework::solve::{Cg, Ic};
/// use lanework::sparse::{Csr, Stencil};
///
/// let gpu = lanework::Gpu::open()?;
/// let a = Csr::<f64>::new(&gpu, &Stencil::Poisson2d.triplets(12)?)?;
/// let (b, mut x) = (gpu.upload(&vec![1.0; a.rows()])?, gpu.zeros(a.rows())?);
/// assert!(Cg::new(&a).precondition(&Ic::new(&a)?).solve(&b, &mut x)?.iterations < 18);
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct Ic<T: Scalar>(Ilu<T>);

impl<T: Scalar> Ic<T> {
    /// Factors the matrix in the rows' own order, and waits for that. A pivot that is not positive is
    /// [`Error::ZeroPivot`], which some definite matrices meet too unless they are [shifted](IcOptions::shift).
    pub fn new(matrix: &Csr<T>) -> Result<Self> {
        Self::with(matrix, IcOptions::new())
    }

    /// The same with options.
    pub fn with(matrix: &Csr<T>, options: IcOptions) -> Result<Self> {
        matrix.pattern.check_square("an incomplete Cholesky factorisation")?;
        let whole = from_lower_triangle(matrix)?;
        let plan = Plan::new(&whole, options.0, true)?;
        Ok(Self(Ilu { origin: Origin::of(&matrix.pattern), triangles: plan.factor(&whole, None)?, plan }))
    }

    fn size(&self) -> usize {
        self.0.size()
    }

    fn solve(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        self.0.solve(rec, x, y)
    }
}

impl<T: Scalar> Preconditioner<T> for Ic<T> {
    fn update(&mut self, matrix: &Csr<T>) -> Result<()> {
        let Ilu { origin, plan, triangles } = &mut self.0;
        origin.check(matrix)?;
        *triangles = plan.factor(&from_lower_triangle(matrix)?, Some(triangles))?;
        Ok(())
    }
}

square_operator!(Ilu, Ic);

fn from_lower_triangle<T: Scalar>(matrix: &Csr<T>) -> Result<Csr<T>> {
    matrix.region(Region::Lower)?.add(T::ONE, T::ONE, &matrix.region(Region::StrictlyLower)?.adjoint()?)
}

/// The order and the pattern of the factors, which stay when the values change.
struct Plan {
    options: IluOptions,
    is_cholesky: bool,
    order: RowOrder,
    /// The ordered matrix, with zeros for the diagonal and the fill that it lacks.
    filled: Rearrangement,
    /// ILUT has none, since its pattern depends on the values.
    elimination: Option<Elimination>,
}

impl Plan {
    fn new<T: Scalar>(matrix: &Csr<T>, options: IluOptions, is_cholesky: bool) -> Result<Self> {
        options.check()?;
        let order = RowOrder::new(matrix, options.solve, options.colour_power)?;
        let lacks_diagonal = matrix.pattern.profile.gap_in_diagonal.is_some();
        let fill_levels = if let Kept::Levels(levels) = options.kept { levels } else { 0 };
        let rearrange = |entries| {
            let mut entries = order.permute(entries)?;
            if lacks_diagonal {
                entries = entries.add(1, 0, &Csr::identity(matrix.gpu(), matrix.rows())?)?;
            }
            match fill_levels {
                0 => Ok(entries),
                _ => entries.add(1, 0, &fill::pattern(&entries, fill_levels, &options)?),
            }
        };
        let filled = if order.is_natural() && !lacks_diagonal && fill_levels == 0 {
            Rearrangement::none(&matrix.pattern)
        } else {
            Rearrangement::new(&matrix.pattern, rearrange)?
        };
        let elimination = matches!(options.kept, Kept::Levels(_)).then(|| Elimination::new(&filled.pattern));
        Ok(Self { options, is_cholesky, order, filled, elimination: elimination.transpose()? })
    }

    fn factor<T: Scalar>(&self, matrix: &Csr<T>, earlier: Option<&Triangles<T>>) -> Result<Triangles<T>> {
        matrix.check_finite()?;
        let factors = self.factors(matrix).map_err(|error| self.order.restore(error))?;
        match (earlier, &self.elimination, self.options.solve) {
            (Some(earlier), Some(_), _) => earlier.renewed(factors),
            (_, Some(Elimination { levels: Some(levels), .. }), TriangularSolve::Levels | TriangularSolve::Colours) => {
                Triangles::with_levels(factors, levels.clone())
            }
            (.., solve) => Triangles::new(factors, None, solve),
        }
    }

    /// L + D + U, for the factorisation (D + L) D⁻¹ (D + U).
    fn factors<T: Scalar>(&self, matrix: &Csr<T>) -> Result<Csr<T>> {
        let rec = &mut matrix.gpu().record();
        let mut factors = self.filled.of(rec, matrix)?;
        factors.scale(rec, Region::Diagonal, T::from_parts(1.0 + self.options.shift, 0.0))?;
        if let Some(elimination) = &self.elimination {
            elimination.record(rec, &mut factors)?;
        }
        if let Kept::Largest { tolerance, count } = self.options.kept {
            rec.flush()?;
            factors = threshold::factors(&factors, tolerance, count, &self.options)?;
        }
        if let Some(row) = first_bad_pivot(rec, &factors, self.is_cholesky)? {
            return Err(Error::ZeroPivot { row });
        }
        if factors.find_non_finite()?.is_some() {
            let message = "the incomplete factors overflowed; shift the diagonal, or use SPIKE, which reorders first";
            return Err(Error::NonFinite { message: message.into() });
        }
        Ok(factors)
    }
}
