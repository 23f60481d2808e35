//! A check that no eigenvalue lies on the other side of zero.

use crate::scalar::epsilon;
use crate::solve::krylov::{System, default_iteration_limit, dot_of};
use crate::solve::units::{Powers, Units};
use crate::sparse::Csr;
use crate::{Array, Recorder, Result, Scalar, dense};

/// Whether a matrix with huge rows may have a direction in which `sign` xᴴ A x is negative. The search keeps out of those rows, so it
/// can miss an eigenvalue there. CG on the evenly scaled matrix cannot converge without meeting such a direction.
pub(super) fn hides_other_sign<T: Scalar>(
    rec: &mut Recorder<'_>,
    system: System<'_, T>,
    units: &Units,
    sign: f64,
    limit: usize,
) -> Result<bool> {
    if f64::from(units.rows.spread()).exp2() * epsilon::<T>().sqrt() < 1.0 {
        return Ok(false);
    }
    meets_other_sign(rec, system, Powers::over(&units.rows).root(), sign, limit)
}

/// Whether a matrix with ones on its diagonal has a direction in which xᴴ A x is negative.
pub(in crate::solve::eigen) fn is_indefinite<T: Scalar>(matrix: &Csr<T>) -> Result<bool> {
    let (rec, limit) = (&mut matrix.gpu().record(), default_iteration_limit(matrix.rows()));
    meets_other_sign(rec, System::new(matrix), Powers::default(), 1.0, limit)
}

/// Runs CG on `root` A `root`, and returns whether it fails to converge, as it does once a direction has the other sign.
fn meets_other_sign<T: Scalar>(
    rec: &mut Recorder<'_>,
    system: System<'_, T>,
    root: Powers<'_>,
    sign: f64,
    limit: usize,
) -> Result<bool> {
    let reducer = system.reducer();
    let [mut residual, mut direction, mut image, mut spare] = system.vectors(rec)?;
    let mut multiply = |rec: &mut Recorder<'_>, x: &Array<T>, y: &mut Array<T>| {
        root.apply(rec, x.view(), spare.view_mut())?;
        system.project(rec, spare.view_mut())?;
        system.matrix.apply(rec, spare.view(), y.view_mut())?;
        system.project(rec, y.view_mut())?;
        root.scale(rec, y.view_mut())
    };
    let dot = |rec: &mut Recorder<'_>, x: &Array<T>, y: &Array<T>| {
        dot_of(rec, x.view(), y.view(), reducer).map(|sum| sum.to_complex().re)
    };
    system.randomise(rec, 1, direction.view_mut())?;
    multiply(rec, &direction, &mut residual)?;
    rec.copy(&residual, &mut direction)?;
    let mut squared = dot(rec, &residual, &residual)?;
    let enough = squared * epsilon::<T>().powf(2.0 / 3.0);
    for _ in 0..limit {
        multiply(rec, &direction, &mut image)?;
        let curvature = dot(rec, &direction, &image)?;
        if squared <= enough || sign * curvature <= 0.0 {
            break;
        }
        dense::axpy(rec, T::from_parts(-squared / curvature, 0.0), &image, &mut residual)?;
        let earlier = std::mem::replace(&mut squared, dot(rec, &residual, &residual)?);
        dense::xpay(rec, &residual, T::from_parts(squared / earlier, 0.0), &mut direction)?;
    }
    Ok(squared > enough)
}
