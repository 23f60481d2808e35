//! A preconditioner that changes from one iteration to the next.

use std::cell::Cell;
use std::fmt;

use super::check_inner;
use crate::operator::{Fusion, check_square};
use crate::{Error, Operator, Recorder, Result, Scalar, View, ViewMut};

/// Applies the preconditioners of a list in turn, one for each call, and then starts over.
///
/// It varies, so it needs [`Fgmres`](crate::solve::Fgmres), [`FlexibleCg`](crate::solve::FlexibleCg) or
/// [`FixedPoint`](crate::solve::FixedPoint). A solver that is given it begins each solve with the first of the list. It
/// borrows them, so make it again after updating them, which costs nothing.
///
/// ```
/// use lanework::solve::{Alternating, Fgmres, GaussSeidel, Ilu};
/// use lanework::sparse::{Csr, Stencil};
///
/// let gpu = lanework::Gpu::open()?;
/// let a = Csr::<f32>::new(&gpu, &Stencil::Poisson2d.triplets(8)?)?;
/// let (b, mut x) = (gpu.upload(&[1.0; 64])?, gpu.zeros(64)?);
/// let (ilu, sweeps) = (Ilu::new(&a)?, GaussSeidel::new(&a)?);
/// let both = Alternating::new(&[&ilu, &sweeps])?;
/// assert!(Fgmres::new(&a).precondition(&both).solve(&b, &mut x)?.iterations < 15);
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct Alternating<'a, T: Scalar> {
    list: Vec<&'a dyn Operator<T>>,
    /// The index of the next to be applied.
    turn: Cell<usize>,
}

impl<'a, T: Scalar> Alternating<'a, T> {
    /// Takes one or more square operators of one size. One may be listed several times.
    pub fn new(list: &[&'a dyn Operator<T>]) -> Result<Self> {
        let first = list.first().ok_or_else(|| Error::invalid("the list of preconditioners to alternate is empty"))?;
        check_square("a preconditioner", first.rows(), first.columns())?;
        for (index, &other) in list.iter().enumerate() {
            check_inner(format_args!("preconditioner {index} of the list (counting from 0)"), other, first.rows())?;
        }
        Ok(Self { list: list.into(), turn: Cell::new(0) })
    }
}

impl<T: Scalar> Operator<T> for Alternating<'_, T> {
    fn rows(&self) -> usize {
        self.list[0].rows()
    }

    fn columns(&self) -> usize {
        self.rows()
    }

    fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        let turn = self.turn.get();
        self.list[turn].apply(rec, x, y)?;
        self.turn.set((turn + 1) % self.list.len());
        Ok(())
    }

    fn fusion(&self) -> Fusion<'_, T> {
        Fusion::Turn(&self.turn)
    }
}

impl<T: Scalar> fmt::Debug for Alternating<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Alternating").field("count", &self.list.len()).finish_non_exhaustive()
    }
}
