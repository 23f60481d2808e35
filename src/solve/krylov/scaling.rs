//! Running a method on L A R in place of A, so that its norms and its rounding treat all equations alike.

use std::cell::RefCell;

use super::Method;
use crate::solve::units::{Powers, Sizes, Units};
use crate::{Array, Recorder, Result, Scalar, View};

/// Rows within this many octaves of each other are only judged alike, and the method runs as it is.
const EVEN_ENOUGH: i32 = 16;

/// Room for one scaled vector of any type, which is made when it is first needed.
pub(super) type Spare = RefCell<Option<Array<u32>>>;

/// The method finds y in L A R y = L r, and x gains R y. A preconditioner M becomes R⁻¹ M L⁻¹.
#[derive(Clone, Copy)]
pub(in crate::solve) struct Scaling<'a> {
    pub(super) left: Option<Powers<'a>>,
    pub(super) right: Option<Powers<'a>>,
    /// What stands in for a preconditioner that was not given.
    pub(super) substitute: Option<Powers<'a>>,
    spare: &'a Spare,
}

impl<'a> Scaling<'a> {
    /// For equations whose units are too uneven for the method to run on them as they are.
    pub(super) fn of_equations(units: &'a Units, method: Method, spare: &'a Spare) -> Option<Self> {
        if units.balanced.is_none() && units.rows.spread() <= EVEN_ENOUGH {
            return None;
        }
        let rows = units.of_equations();
        let (left, substitute) = (Powers::over(rows), Some(units.rough_inverse()));
        let (right, substitute) = if method.is(Method::LSQR) {
            (units.of_unknowns().map(Powers::over), None)
        } else if method.needs_hermitian() {
            // The scaled matrix must stay Hermitian.
            (Some(left.times_two_to(rows.least)), substitute)
        } else {
            (None, substitute)
        };
        let identity = substitute.map(|_| Powers::default());
        Some(Self {
            left: Some(left),
            right,
            substitute: if method.has_set_steps() { identity } else { substitute },
            spare,
        })
    }

    /// For least squares, whose rows have the weights that the user gave them.
    pub(super) fn of_columns(columns: &'a Sizes, spare: &'a Spare) -> Self {
        Self { left: None, right: Some(Powers::over(columns)), substitute: None, spare }
    }

    /// The same scaled system, for a matrix that has been multiplied by 2^`exponent`.
    pub(super) fn for_matrix_times_two_to(self, exponent: i32) -> Self {
        let undo = |powers: Option<Powers<'a>>| powers.map(|powers| powers.times_two_to(-exponent));
        Self { left: undo(self.left), substitute: undo(self.substitute), ..self }
    }

    /// Gives `work` the product of x and `powers`, or x itself if there are none.
    pub(super) fn with_scaled<T: Scalar>(
        self,
        rec: &mut Recorder<'_>,
        (powers, x): (Option<Powers<'_>>, View<'_, T>),
        work: impl FnOnce(&mut Recorder<'_>, View<'_, T>) -> Result<()>,
    ) -> Result<()> {
        let Some(powers) = powers else { return work(rec, x) };
        // An operator may flush, so this is not scratch.
        let (words, mut spare) = (x.len() * size_of::<T>() / 4, self.spare.borrow_mut());
        let room = spare.take().filter(|room| room.len() >= words).map_or_else(|| rec.unwritten(words), Ok)?;
        let mut scaled = spare.insert(room).slice_mut(..words)?.cast();
        powers.apply(rec, x, scaled.view_mut())?;
        work(rec, scaled.view())
    }
}
