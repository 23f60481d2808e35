//! Quick proofs that a square system has no solution, which save trying one method after another.

use crate::gpu::block_on;
use crate::scalar::epsilon;
use crate::solve::krylov::{Tolerances, dot_of, norm_of, normalise};
use crate::solve::units::{Powers, Units};
use crate::{Error, Operator, Result, Scalar, View};

fn singular(cause: &str, share: f64, place: &str) -> Error {
    let message = format!("the matrix is singular: {cause}, and no x can match the {share:.2e} of b that {place}");
    Error::Singular { message }
}

/// Fails if more than the tolerances of b lies in rows of zeros.
pub(super) fn check_empty_rows<T: Scalar>(
    matrix: &dyn Operator<T>,
    units: &Units,
    b: View<'_, T>,
    tolerances: Tolerances,
) -> Result<()> {
    let (rec, reducer) = (&mut b.gpu().record(), matrix.reducer());
    let unmatched = block_on(units.unmatched(rec, b, reducer))?;
    let share = if unmatched > tolerances.absolute { unmatched / block_on(norm_of(rec, b, reducer))? } else { 0.0 };
    if share > tolerances.relative.max(epsilon::<T>()) {
        return Err(singular("some of its rows hold only zeros", share, "lies in them"));
    }
    Ok(())
}

/// Fails if a Hermitian matrix maps the constants to zero, and more than the tolerances of b is constant.
pub(super) fn check_balance<T: Scalar>(
    matrix: &dyn Operator<T>,
    units: &Units,
    b: View<'_, T>,
    tolerances: Tolerances,
) -> Result<()> {
    let (rec, reducer) = (&mut b.gpu().record(), matrix.reducer());
    let (mut constant, mut image) = (rec.filled(T::ONE, b.len())?, rec.unwritten(b.len())?);
    block_on(normalise(rec, constant.view_mut(), reducer))?;
    matrix.apply(rec, constant.view(), image.view_mut())?;
    Powers::over(&units.rows).scale(rec, image.view_mut())?;
    let is_null = block_on(norm_of(rec, image.view(), reducer))? <= 16.0 * epsilon::<T>();
    let part = dot_of(rec, constant.view(), b, reducer)?.to_complex().norm();
    let share = part / block_on(norm_of(rec, b, reducer))?;
    if is_null && part > tolerances.absolute && share > tolerances.relative.max(16.0 * epsilon::<T>()) {
        return Err(singular("it maps the constants to zero", share, "is constant, so the sources don't balance"));
    }
    Ok(())
}
