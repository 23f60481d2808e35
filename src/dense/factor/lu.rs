//! LU with partial pivoting.

use super::sweep::{Sweep, panels};
use super::{FAULTS, PANEL, Whole, copy_of, count_vectors, dependent_column, fill_corner, singular};
use crate::error::check_length;
use crate::gpu::{Kernel, check_can_block};
use crate::operator::check_vectors;
use crate::{Array, Operator, Recorder, Result, Scalar, View, ViewMut};

/// The LU factors of a dense square matrix, with partial pivoting. As an [`Operator`], they are its inverse.
///
/// A solve takes about one launch for every four rows. For many solves, [`Inverse`](super::Inverse) takes one in all.
///
/// ```
/// let gpu = lanework::Gpu::open()?;
/// // [[0, 2], [4, 1]], column by column
/// let lu = lanework::dense::Lu::new(2, &gpu.upload(&[0.0f32, 4.0, 2.0, 1.0])?)?;
/// let (b, mut x) = (gpu.upload(&[4.0, 6.0])?, gpu.zeros(2)?);
/// let mut rec = gpu.record();
/// lu.solve(&mut rec, &b, &mut x)?;
/// rec.submit()?;
/// assert_eq!(x.to_vec()?, [1.0, 2.0]);
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Debug)]
pub struct Lu<T: Scalar> {
    /// A panel of L is stored as it was before the exchanges of later panels.
    factors: Array<T>,
    exchanges: Array<u32>,
}

impl<T: Scalar> Lu<T> {
    /// Factors a copy of a `size` × `size` matrix that lies column by column, and waits for that. Submit the work
    /// that makes the matrix first.
    ///
    /// A pivot of exactly zero is [`Error::Singular`](crate::Error::Singular), and an infinity or a NaN is
    /// [`Error::NonFinite`](crate::Error::NonFinite). Both name the column. Rounding can hide that a matrix is singular.
    pub fn new<'v>(size: usize, matrix: impl Into<View<'v, T>>) -> Result<Self> {
        check_can_block()?;
        let matrix = matrix.into();
        let (gpu, rec) = (matrix.gpu(), &mut matrix.gpu().record());
        let mut factors = copy_of(rec, size, size, matrix)?;
        let (mut exchanges, mut faults) = (gpu.zeros(size)?, gpu.zeros(FAULTS)?);
        for panel in panels(gpu, size) {
            let mut sweep = Sweep { rows: size, factors: None, sides: factors.view_mut(), left: panel.end };
            let launch = sweep.launch(rec, &PANEL, &panel).steps(panel.len() * (8 * size / Kernel::WORKGROUP + 20));
            launch.write("exchanges", &mut exchanges).write("faults", &mut faults).workgroups(1)?;
            sweep.forward(rec, &panel, exchanges.view())?;
            if panel.end.is_multiple_of(128) {
                rec.flush()?;
            }
        }
        match dependent_column(rec, &faults)? {
            Some(column) => Err(singular(column)),
            None => Ok(Self { factors, exchanges }),
        }
    }

    /// Records solving A x = b, for each of the right-hand sides that lie one after another in `b`.
    pub fn solve<'v>(
        &self,
        rec: &mut Recorder<'_>,
        b: impl Into<View<'v, T>>,
        x: impl Into<ViewMut<'v, T>>,
    ) -> Result<()> {
        let (b, mut x) = (b.into(), x.into());
        count_vectors("the array of right-hand sides", b.len(), self.rows())?;
        check_length("the array of solutions", x.len(), b.len())?;
        rec.copy(b, x.view_mut())?;
        self.solve_in_place(rec, x)
    }

    /// The same, replacing each right-hand side by its solution.
    pub fn solve_in_place<'v>(&self, rec: &mut Recorder<'_>, sides: impl Into<ViewMut<'v, T>>) -> Result<()> {
        let (mut sides, size) = (sides.into(), self.rows());
        count_vectors("the array of right-hand sides", sides.len(), size)?;
        let mut sweep = Sweep { rows: size, factors: Some(self.factors.view()), sides: sides.view_mut(), left: 0 };
        panels(rec.gpu(), size).try_for_each(|panel| sweep.forward(rec, &panel, self.exchanges.view()))?;
        sweep.backward(rec, size)
    }

    /// Records writing the inverse, column by column.
    pub fn inverse<'v>(&self, rec: &mut Recorder<'_>, inverse: impl Into<ViewMut<'v, T>>) -> Result<()> {
        let mut inverse = inverse.into();
        check_length("the inverse", inverse.len(), self.factors.len())?;
        fill_corner(rec, Whole::Identity, self.rows(), inverse.view_mut())?;
        self.solve_in_place(rec, inverse)
    }
}

impl<T: Scalar> Operator<T> for Lu<T> {
    fn rows(&self) -> usize {
        self.exchanges.len()
    }

    fn columns(&self) -> usize {
        self.rows()
    }

    fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        check_vectors(self, x.len(), y.len())?;
        self.solve(rec, x, y)
    }
}
