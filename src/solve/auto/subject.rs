//! What the automatic choice needs of a matrix, whether it is on one device or spread over several.

use super::Preconditioning;
use super::built::Built;
use super::fit::{self, InverseOfNormal};
use super::survey::Survey;
use crate::solve::units::Units;
use crate::solve::{AmgOptions, AmgReport, Direct, DirectOptions, Method, NullSpace, SpikeOptions, SpikeReport};
use crate::sparse::{Csr, Format, Matrix, Region, Storage};
use crate::{Gpu, Operator, Result, Scalar, dense};

/// What to build for one attempt.
pub(crate) struct Request<'a, T: Scalar> {
    pub(crate) method: Method,
    pub(crate) preconditioning: Preconditioning,
    pub(crate) null_space: Option<&'a NullSpace<T>>,
    pub(crate) deflation: Option<usize>,
    pub(crate) storage: Storage,
    /// These options have the null space too.
    pub(crate) multigrid: AmgOptions<'a, T>,
    pub(crate) direct: DirectOptions,
    pub(crate) spike: SpikeOptions,
}

/// The operators of one precision.
pub(crate) struct Operators<T: Scalar, S: Subject<T>> {
    pub(crate) matrix: S::Stored,
    pub(crate) format: Format,
    pub(crate) adjoint: Option<S::Stored>,
    pub(crate) preconditioner: Option<S::Inverse>,
    pub(crate) spike: Option<SpikeReport>,
    pub(crate) multigrid: Option<AmgReport>,
    /// For least squares, the columns that the factors found to depend on the others.
    pub(crate) dependent_columns: u32,
}

/// A matrix that the automatic choice can solve with. As an operator it has the sizes of this rank's share, but its other
/// methods give the same answers on every rank.
pub(crate) trait Subject<T: Scalar>: Operator<T> + std::fmt::Debug + Sized + 'static {
    /// The matrix in a format for iterating.
    type Stored: Operator<T>;
    /// A preconditioner.
    type Inverse: AsRef<dyn Operator<T>>;
    /// The same kind of matrix in single precision.
    type Single: Subject<T::Single>;

    fn gpu(&self) -> &Gpu;

    /// The rows and the columns of the whole.
    fn shape(&self) -> (usize, usize);

    /// The matrix, if it is all on this device.
    fn whole(&self) -> Option<&Csr<T>> {
        None
    }

    fn survey(&self, units: &Units) -> Result<Survey>;

    fn operators(&self, request: Request<'_, T>) -> Result<Operators<T, Self>>;

    /// Gives this matrix's values to operators that were built for its pattern, and returns whether they can take them.
    fn update(&self, _operators: &mut Operators<T, Self>) -> Result<bool> {
        Ok(false)
    }

    /// The matrix times the power of two that brings its largest entry near 1, rounded, and that power.
    fn in_single_precision(&self) -> Result<(Self::Single, f64)>;
}

impl<T: Scalar> Request<'_, T> {
    pub(crate) fn is_least_squares(&self) -> bool {
        self.method.is(Method::LSQR)
    }

    /// Builds the preconditioner for a matrix on one device.
    pub(crate) fn build(&self, matrix: &Csr<T>) -> Result<Built<T>> {
        let built = self.preconditioning.build_around(matrix, self.multigrid.clone(), (&self.direct, &self.spike));
        let Some(subdomains) = self.deflation else { return built };
        built?.deflated(matrix, subdomains)
    }
}

impl<T: Scalar> Subject<T> for Csr<T> {
    type Stored = Matrix<T>;
    type Inverse = Built<T>;
    type Single = Csr<T::Single>;

    fn gpu(&self) -> &Gpu {
        self.gpu()
    }

    fn shape(&self) -> (usize, usize) {
        (self.rows(), self.columns())
    }

    fn whole(&self) -> Option<&Csr<T>> {
        Some(self)
    }

    fn survey(&self, units: &Units) -> Result<Survey> {
        Survey::of(self, self, Some(units))
    }

    fn operators(&self, request: Request<'_, T>) -> Result<Operators<T, Self>> {
        let adjoint = request.is_least_squares().then(|| self.adjoint()).transpose()?;
        let (mut preconditioner, mut dependent_columns) = (None, 0);
        let is_narrow_fit = adjoint.is_some() && (1..=fit::MOST_COLUMNS).contains(&self.columns());
        if request.preconditioning == Preconditioning::Qr && is_narrow_fit {
            let inverse = InverseOfNormal::new(self)?;
            dependent_columns = inverse.dependent_columns();
            preconditioner = Some(Built::Fixed(Box::new(inverse)));
        } else if let (Preconditioning::Direct, Some(adjoint)) = (request.preconditioning, &adjoint) {
            let factors = Direct::of_normal_matrix(&adjoint.multiply(self)?, request.direct.clone())?;
            preconditioner = Some(Built::Fixed(Box::new(factors)));
        } else if request.preconditioning != Preconditioning::None {
            let normal = adjoint.as_ref().map(|adjoint| adjoint.multiply(self)).transpose()?;
            preconditioner = Some(request.build(normal.as_ref().unwrap_or(self))?);
        }
        let adjoint = adjoint.map(|adjoint| adjoint.into_format(Format::Auto)).transpose()?;
        let (matrix, spike) =
            (Matrix::new(self, request.storage)?, preconditioner.as_ref().and_then(Built::spike_report));
        let multigrid = preconditioner.as_ref().and_then(Built::multigrid_report);
        Ok(Operators { format: matrix.format(), matrix, adjoint, preconditioner, spike, multigrid, dependent_columns })
    }

    fn update(&self, operators: &mut Operators<T, Self>) -> Result<bool> {
        // A fit's adjoint and AᴴA have patterns of their own.
        if operators.adjoint.is_some() {
            return Ok(false);
        }
        if let Some(preconditioner) = &mut operators.preconditioner {
            if !preconditioner.update(self)? {
                return Ok(false);
            }
            (operators.spike, operators.multigrid) = (preconditioner.spike_report(), preconditioner.multigrid_report());
        }
        let mut rec = self.gpu().record();
        operators.matrix.update(&mut rec, self)?;
        rec.submit()?;
        Ok(true)
    }

    fn in_single_precision(&self) -> Result<(Self::Single, f64)> {
        let scale = scale_for(largest_entry(self)?);
        Ok((scaled_and_rounded(self, scale)?, scale))
    }
}

pub(crate) fn largest_entry<T: Scalar>(matrix: &Csr<T>) -> Result<f64> {
    let rec = &mut matrix.gpu().record();
    let mut largest = rec.scratch::<T::Real>(1)?;
    dense::max_norm(rec, matrix.values(), &mut largest)?;
    Ok(rec.wait_for(largest.view())?[0].into())
}

/// The power of two that brings `largest` to between 1 and 2.
pub(crate) fn scale_for(largest: f64) -> f64 {
    if largest.is_normal() { (-largest.log2().floor()).exp2() } else { 1.0 }
}

pub(crate) fn scaled_and_rounded<T: Scalar>(matrix: &Csr<T>, scale: f64) -> Result<Csr<T::Single>> {
    let (mut scaled, rec) = (matrix.with_values(matrix.values())?, &mut matrix.gpu().record());
    let mut values = rec.unwritten(matrix.entries())?;
    scaled.scale(rec, Region::All, T::from_parts(scale, 0.0))?;
    rec.change_precision(scaled.values(), values.view_mut())?;
    rec.flush()?;
    matrix.with_values::<T::Single>(&values)
}
