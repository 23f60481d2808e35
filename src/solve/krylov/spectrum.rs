//! Estimates of where an operator's spectrum lies.

use super::cg::{self, ALPHA_CELL, BETA_CELL};
use super::engine::{Correction, Engine};
use super::state::{Cell, real_in};
use super::sums::normalise;
use super::system::System;
use crate::scalar::epsilon;
use crate::solve::distributed::agreed;
use crate::{Recorder, Result, Scalar};

/// Waits for an estimate of ‖A‖ from below, by two steps of the power method.
pub(in crate::solve) async fn estimate_norm<T: Scalar>(rec: &mut Recorder<'_>, system: System<'_, T>) -> Result<f64> {
    let ([mut x], mut y, reducer) = (system.vectors(rec)?, rec.unwritten(system.matrix.rows())?, system.reducer());
    system.randomise(rec, 0, x.view_mut())?;
    System { null_space: None, ..system }.multiply(rec, x.view(), y.view_mut())?;
    normalise(rec, y.view_mut(), reducer).await?;
    system.multiply_back(rec, y.view(), x.view_mut())?;
    normalise(rec, x.view_mut(), reducer).await
}

/// Waits for estimates, from inside, of the preconditioned matrix's eigenvalues that are nearest to zero and furthest
/// from it. They are those of the Lanczos matrix that `steps` of CG imply. It is `None` if CG shows that an operator is
/// not definite.
pub(in crate::solve) async fn estimate_ends<T: Scalar>(
    rec: &mut Recorder<'_>,
    system: System<'_, T>,
    steps: usize,
) -> Result<Option<(f64, f64)>> {
    const LOGGED: usize = BETA_CELL + 1;
    let workspace = Box::new(cg::Workspace::new(rec, system)?);
    let (mut engine, [mut x, mut r]) = (Engine::new(rec.gpu(), system, workspace)?, system.vectors(rec)?);
    let mut log = rec.gpu().zeros::<Cell>(steps * LOGGED)?;
    system.randomise(rec, 0, r.view_mut())?;
    system.project(rec, r.view_mut())?;
    if let Some(left) = system.sides().0 {
        left.scale(rec, r.view_mut())?;
    }
    engine.begin(rec, &mut r, epsilon::<T>().sqrt())?;
    for step in 0..steps {
        engine.iterate(rec, x.view_mut(), &mut r)?;
        rec.copy(engine.state().slice(..LOGGED)?, log.slice_mut(step * LOGGED..(step + 1) * LOGGED)?)?;
        rec.flush()?;
    }
    let log = agreed(system.reducer(), log.view().to_vec_async().await?)?;
    let taken = log.chunks(LOGGED).enumerate().take_while(|(step, cells)| engine.decode(cells).iterations > *step);
    let coefficients = taken.map(|(_, cells)| [ALPHA_CELL, BETA_CELL].map(|cell| real_in::<T::Real>(&cells[cell])));
    Ok(lanczos_ends(&coefficients.collect::<Vec<_>>()))
}

/// The ends of the spectrum of the tridiagonal matrix that CG's pairs of alpha and beta give.
fn lanczos_ends(coefficients: &[[f64; 2]]) -> Option<(f64, f64)> {
    let unit = coefficients.first()?[0].recip();
    // The matrix over `unit` is L D Lᵀ, with these pivots and squared multipliers.
    let factors: Vec<_> = coefficients.iter().map(|[alpha, beta]| ((alpha * unit).recip(), *beta)).collect();
    if !factors.iter().all(|&(pivot, beta)| pivot > 0.0 && pivot.is_finite() && beta >= 0.0) {
        return None;
    }
    let count_below = |shift: f64| {
        let (mut carried, mut negative_pivots) = (-shift, 0);
        for &(pivot, beta) in &factors {
            let shifted = if pivot + carried == 0.0 { -f64::EPSILON * pivot } else { pivot + carried };
            carried = carried / shifted * pivot * beta - shift;
            negative_pivots += usize::from(shifted < 0.0);
        }
        negative_pivots
    };
    let eigenvalue = |index: usize| {
        let (mut low, mut high) = (1e-30f64, 1e30);
        for _ in 0..48 {
            let middle = (low * high).sqrt();
            if count_below(middle) > index {
                high = middle;
            } else {
                low = middle;
            }
        }
        high * unit
    };
    Some((eigenvalue(0), eigenvalue(factors.len() - 1)))
}
