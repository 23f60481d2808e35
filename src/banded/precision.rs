//! Factors in a matrix's own precision or in single, and solving with either.

use num_complex::Complex32;

use super::Orientation;
use crate::{Array, Recorder, Result, Scalar, View, ViewMut};

/// Factors of any kind.
pub(crate) trait Solve<T> {
    /// Records x = A⁻¹ b for right-hand sides that follow one another.
    fn solve(&self, rec: &mut Recorder<'_>, b: View<'_, T>, x: ViewMut<'_, T>, orientation: Orientation) -> Result<()>;
}

/// One kind of factors, of the matrix's type or of the single-precision type that stands in for it.
pub(crate) enum Precision<Full, Real, Complex> {
    Full(Full),
    Real32(Real),
    Complex32(Complex),
}

/// Makes the [`Precision`] for a matrix of `$scalar`, from an expression that gives factors of any type.
macro_rules! in_precision {
    ($scalar:ty, $is_rounded:expr, $factors:expr) => {
        match ($is_rounded, <$scalar>::COMPLEX) {
            (false, _) => Precision::Full($factors),
            (true, false) => Precision::Real32($factors),
            (true, true) => Precision::Complex32($factors),
        }
    };
}

/// Evaluates an expression on the factors in a [`Precision`], whatever their type.
macro_rules! with_factors {
    ($precision:expr, $factors:ident => $body:expr) => {
        match $precision {
            Precision::Full($factors) => $body,
            Precision::Real32($factors) => $body,
            Precision::Complex32($factors) => $body,
        }
    };
}

pub(crate) use {in_precision, with_factors};

impl<T: Scalar, F: Solve<T>, R: Solve<f32>, C: Solve<Complex32>> Solve<T> for Precision<F, R, C> {
    fn solve(&self, rec: &mut Recorder<'_>, b: View<'_, T>, x: ViewMut<'_, T>, orientation: Orientation) -> Result<()> {
        match self {
            Self::Full(factors) => factors.solve(rec, b, x, orientation),
            Self::Real32(factors) => solve_rounded(rec, factors, b, x, orientation),
            Self::Complex32(factors) => solve_rounded(rec, factors, b, x, orientation),
        }
    }
}

fn solve_rounded<T: Scalar, Single: Scalar>(
    rec: &mut Recorder<'_>,
    factors: &dyn Solve<Single>,
    b: View<'_, T>,
    x: ViewMut<'_, T>,
    orientation: Orientation,
) -> Result<()> {
    let b = rounded(rec, b)?;
    let mut single = rec.scratch::<f32>(b.len())?;
    factors.solve(rec, b.view().cast(), single.view_mut().cast(), orientation)?;
    rec.convert(&single, x.cast::<f64>())
}

/// The parts of double-precision numbers, rounded into scratch.
pub(super) fn rounded<T: Scalar>(rec: &mut Recorder<'_>, values: View<'_, T>) -> Result<Array<f32>> {
    let parts = values.cast::<f64>();
    let mut rounded = rec.scratch(parts.len())?;
    rec.convert(parts, &mut rounded)?;
    Ok(rounded)
}
