//! The part of the spectrum that is wanted, and the shift that the search starts from.

use super::pencil::Pencil;
use crate::scalar::epsilon;
use crate::solve::eigen::survey::{Kind, Scales};
use crate::{Error, Result, Scalar};

/// A shift that will not do is followed by one that is this much further off.
const STRIDE: f64 = 64.0;

#[derive(Clone, Copy)]
pub(super) enum Target {
    /// The lowest values above `floor`, where the index is `base`. None of them is below `start`.
    Lowest {
        floor: f64,
        base: isize,
        start: f64,
    },
    Near(f64),
}

/// The least distance from a shift at which the factors are usually sound, even if the shift is an eigenvalue.
pub(super) fn clearance<T: Scalar>(scales: Scales, shift: f64) -> f64 {
    epsilon::<T>().powf(2.0 / 3.0) * scales.least.max(shift.abs())
}

/// For a singular M, eigenvalues beyond this size count as infinite.
fn horizon<T: Scalar>(pencil: &Pencil<'_, T>) -> f64 {
    pencil.survey.scales.largest / epsilon::<T>().cbrt()
}

/// The first shift under `from` whose index is sure and passes a test. They start at a distance of `step`.
fn descend<T: Scalar>(
    pencil: &mut Pencil<'_, T>,
    (from, mut step): (f64, f64),
    accepts: impl Fn(isize) -> bool,
) -> Result<(f64, isize)> {
    let mut limit = STRIDE * pencil.survey.scales.largest.max(from.abs());
    while step <= limit && (from - step).is_finite() {
        match pencil.index(from - step)? {
            Some(index) if accepts(index) => return Ok((from - step, index)),
            Some(_) => limit = limit.max(STRIDE * STRIDE * step),
            None => {}
        }
        step *= STRIDE;
    }
    Err(if pencil.is_definite || pencil.survey.kind == Kind::Buckling {
        Error::NonFinite { message: "K − σ M overflows in this precision; change the units or the shift".into() }
    } else {
        let message = "K − σ M is singular for every σ, so some motion has neither stiffness nor mass; \
            fix it or give it a mass, and remove any constraint that repeats others";
        Error::Singular { message: message.into() }
    })
}

/// The index at the horizon on one side, or as near to it as it is sure.
fn index_at_horizon<T: Scalar>(pencil: &mut Pencil<'_, T>, side: f64) -> Result<Option<(f64, isize)>> {
    for shift in [1.0, 0.1, 0.01].map(|share| side * share * horizon(pencil)) {
        if let Some(index) = pencil.index(shift)? {
            return Ok(Some((shift, index)));
        }
    }
    Ok(None)
}

impl Target {
    /// The target, and the first shift.
    pub(super) fn new<T: Scalar>(pencil: &mut Pencil<'_, T>, near: Option<f64>) -> Result<(Self, f64)> {
        let scales = pencil.survey.scales;
        if let Some(near) = near {
            return Ok((Self::Near(near), descend(pencil, (near, clearance::<T>(scales, near)), |_| true)?.0));
        } else if pencil.survey.kind == Kind::Buckling {
            return Ok((Self::Lowest { floor: 0.0, base: 0, start: 0.0 }, 0.0));
        }
        // The lowest value is under each Rayleigh quotient.
        let from = (pencil.sign * scales.quotients[usize::from(pencil.sign < 0.0)]).min(0.0);
        let (first, index) = descend(pencil, (from, clearance::<T>(scales, from).max(-from)), |_| true)?;
        // Constraints with Lagrange multipliers give negative pivots at every shift.
        let (floor, base) = if index == 0 || pencil.is_definite {
            (f64::NEG_INFINITY, 0)
        } else {
            index_at_horizon(pencil, -1.0)?.ok_or_else(|| {
                Error::invalid(
                    "the end of the spectrum cannot be told in this precision; ask for the values near a shift",
                )
            })?
        };
        let floor = if base == 0 { f64::NEG_INFINITY } else { floor };
        let start = descend(pencil, (from, from - first), |index| index <= base)?.0;
        Ok((Self::Lowest { floor, base, start }, start))
    }

    /// How much a value is wanted: the lower its rank, the sooner it is returned. An unwanted value has an infinite rank.
    pub(super) fn rank(self, value: f64) -> f64 {
        match self {
            _ if value.is_nan() => f64::INFINITY,
            Self::Lowest { start, .. } if value < start => f64::INFINITY,
            Self::Lowest { .. } => value,
            // The distance less |near|, which keeps the digits of a value that is far smaller than the shift.
            Self::Near(near) => (near - near.abs() - value).max(value - (near + near.abs())),
        }
    }

    /// The ends of the range whose ranks are under `limit`.
    pub(super) fn range(self, limit: f64) -> (f64, f64) {
        match self {
            Self::Lowest { floor, .. } => (floor, limit),
            Self::Near(near) => (near - near.abs() - limit, near + near.abs() + limit),
        }
    }

    /// Fails if inertia shows fewer than `count` eigenvalues to choose from.
    pub(super) fn check_enough<T: Scalar>(self, pencil: &mut Pencil<'_, T>, count: usize) -> Result<()> {
        if pencil.is_definite {
            return Ok(());
        }
        let lowest = match self {
            Self::Lowest { base, .. } => Some(base),
            Self::Near(_) => index_at_horizon(pencil, -1.0)?.map(|(_, index)| index),
        };
        let Some((lowest, (_, highest))) = lowest.zip(index_at_horizon(pencil, 1.0)?) else { return Ok(()) };
        let (what, advice) = match (pencil.survey.kind, self) {
            (Kind::Buckling, Self::Lowest { .. }) => {
                ("positive and finite", "; negative load factors, for the reversed load, are among those near 0")
            }
            _ => ("finite", ""),
        };
        match highest - lowest {
            finite if finite >= count as isize => Ok(()),
            finite => Err(Error::invalid(format!(
                "{count} eigenvalues were asked for, but the number that are {what} is {finite}{advice}"
            ))),
        }
    }
}
