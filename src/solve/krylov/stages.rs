//! Whether a method runs on a system as it is, on its scaled form, or on one and then the other.

use super::scaling::Scaling;
use crate::solve::units::Units;

/// The plain residual is near enough to the scaled one if b's weight falls short by no more than this factor.
const NEAR_ENOUGH: f64 = 65_536.0;

/// One run of the method, with its restarts.
#[derive(Clone, Copy)]
pub(super) enum Stage<'a> {
    Plain,
    Scaled(Scaling<'a>),
}

impl<'a> Stage<'a> {
    pub(super) fn scaling(self) -> Option<Scaling<'a>> {
        match self {
            Self::Plain => None,
            Self::Scaled(scaling) => Some(scaling),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Stages<'a> {
    Plain,
    Scaled(Scaling<'a>),
    /// The plain system, whose iterations are faster, and the scaled one if that fails.
    PlainFirst(Scaling<'a>),
    /// The scaled system, and the plain one if only the plain residual is left too large.
    ScaledFirst(Scaling<'a>),
    /// Either of those two, as suits b.
    Either(Scaling<'a>),
}

impl<'a> Stages<'a> {
    /// The stages for a square system. A given preconditioner already makes up for the units of the rows, so scaling then
    /// changes only how much each row counts in the method's norms.
    pub(super) fn of_equations(scaling: Option<Scaling<'a>>, units: Option<&Units>, is_preconditioned: bool) -> Self {
        match scaling {
            None => Self::Plain,
            Some(scaling) if is_preconditioned && units.is_some_and(|units| units.balanced.is_none()) => {
                Self::Either(scaling)
            }
            Some(scaling) => Self::ScaledFirst(scaling),
        }
    }

    pub(super) fn scaling(self) -> Option<Scaling<'a>> {
        match self {
            Self::Plain => None,
            Self::Scaled(scaling) | Self::PlainFirst(scaling) | Self::ScaledFirst(scaling) | Self::Either(scaling) => {
                Some(scaling)
            }
        }
    }

    /// The first stage, and the second if there is one. `weight` is ‖W b‖ / ‖b‖.
    ///
    /// If b is not large in the large rows, as with boundary values of zero, the plain residual is the stricter.
    pub(super) fn in_order(self, units: Option<&Units>, weight: f64) -> (Stage<'a>, Option<Stage<'a>>) {
        let is_plain_stricter = units.is_some_and(|units| weight * units.least_row() * NEAR_ENOUGH >= 1.0);
        match self {
            Self::Plain => (Stage::Plain, None),
            Self::Scaled(scaling) => (Stage::Scaled(scaling), None),
            Self::PlainFirst(scaling) => (Stage::Plain, Some(Stage::Scaled(scaling))),
            Self::Either(scaling) if is_plain_stricter => (Stage::Plain, Some(Stage::Scaled(scaling))),
            Self::ScaledFirst(scaling) | Self::Either(scaling) => (Stage::Scaled(scaling), Some(Stage::Plain)),
        }
    }
}
