//! QR by Householder reflections.

use super::sweep::{Sweep, runs};
use super::{FAULTS, REFLECT, Whole, copy_of, count_vectors, dependent_column, fill_corner, singular};
use crate::error::{check_length, check_limit};
use crate::gpu::{Kernel, check_can_block};
use crate::operator::check_vectors;
use crate::{Array, Error, Operator, Recorder, Result, Scalar, View, ViewMut};

/// The most rows, since one workgroup walks a whole column five times in a launch.
const MOST_ROWS: u64 = 1 << 20;

/// The loop turns that an invocation may take in a launch.
const TURNS: usize = 16_000;

/// The QR factors of a dense matrix with at least as many rows as columns. As an [`Operator`], they are its
/// pseudo-inverse.
///
/// ```
/// let gpu = lanework::Gpu::open()?;
/// // The line that is nearest to (0, 1), (1, 2) and (2, 6)
/// let qr = lanework::dense::Qr::new(3, 2, &gpu.upload(&[1.0f32, 1.0, 1.0, 0.0, 1.0, 2.0])?)?;
/// let (heights, mut line) = (gpu.upload(&[1.0, 2.0, 6.0])?, gpu.zeros(2)?);
/// let mut rec = gpu.record();
/// qr.solve(&mut rec, &heights, &mut line)?;
/// rec.submit()?;
/// assert!((line.to_vec()?[1] - 2.5).abs() < 1e-5);
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Debug)]
pub struct Qr<T: Scalar> {
    height: usize,
    /// R, with the reflections below it.
    factors: Array<T>,
    weights: Array<T::Real>,
    dependent_column: Option<usize>,
}

impl<T: Scalar> Qr<T> {
    /// Factors a copy of a matrix that lies column by column, and waits for that. Submit the work that makes the
    /// matrix first. It may have 2²⁰ rows. An infinity or a NaN is [`Error::NonFinite`].
    pub fn new<'v>(rows: usize, columns: usize, matrix: impl Into<View<'v, T>>) -> Result<Self> {
        check_can_block()?;
        if rows < columns {
            return Err(Error::shape(format!(
                "QR needs at least as many rows as columns, but this matrix is {rows} x {columns}; factor its adjoint"
            )));
        }
        check_limit("rows of a dense QR factorisation", rows as u64, MOST_ROWS)?;
        let matrix = matrix.into();
        let (gpu, rec) = (matrix.gpu(), &mut matrix.gpu().record());
        let mut factors = copy_of(rec, rows, columns, matrix)?;
        let (mut weights, mut faults) = (gpu.zeros(columns)?, gpu.zeros(FAULTS)?);
        for left in 0..columns {
            let mut sweep = Sweep { rows, factors: None, sides: factors.view_mut(), left };
            let launch = sweep.launch(rec, &REFLECT, &(left.saturating_sub(1)..left)).flag("backward", false);
            let launch = launch.steps(5 * rows / Kernel::WORKGROUP + 80);
            launch.write("weights", &mut weights).write("faults", &mut faults).workgroups(columns - left)?;
            if left % 64 == 63 {
                rec.flush()?;
            }
        }
        Ok(Self { height: rows, factors, weights, dependent_column: dependent_column(rec, &faults)? })
    }

    /// Records the x that minimises ‖b − A x‖, for each of the right-hand sides that lie one after another in `b`.
    ///
    /// It is [`Error::Singular`] if a column is a combination of those before it, to within about 8 rounding units.
    /// [`q`](Self::q) and [`r`](Self::r) still work then.
    pub fn solve<'v>(
        &self,
        rec: &mut Recorder<'_>,
        b: impl Into<View<'v, T>>,
        x: impl Into<ViewMut<'v, T>>,
    ) -> Result<()> {
        let (b, x, width) = (b.into(), x.into(), self.weights.len());
        if let Some(column) = self.dependent_column {
            return Err(singular(column));
        }
        let count = count_vectors("the array of right-hand sides", b.len(), self.height)?;
        check_length("the array of solutions", x.len(), count * width)?;
        let mut sides = rec.scratch(b.len())?;
        rec.copy(b, &mut sides)?;
        self.reflect(rec, sides.view_mut(), false)?;
        self.sweep(sides.view_mut()).backward(rec, width)?;
        fill_corner(rec, Whole::All(self.height, sides.view()), width, x)
    }

    /// Records writing Q, which has the matrix's shape and orthonormal columns.
    pub fn q<'v>(&self, rec: &mut Recorder<'_>, q: impl Into<ViewMut<'v, T>>) -> Result<()> {
        let mut q = q.into();
        check_length("the array for Q", q.len(), self.factors.len())?;
        fill_corner(rec, Whole::Identity, self.height, q.view_mut())?;
        self.reflect(rec, q, true)
    }

    /// Records writing R, which is square and upper triangular.
    pub fn r<'v>(&self, rec: &mut Recorder<'_>, r: impl Into<ViewMut<'v, T>>) -> Result<()> {
        let (r, width) = (r.into(), self.weights.len());
        check_length("the array for R", r.len(), width * width)?;
        fill_corner(rec, Whole::Upper(self.height, self.factors.view()), width, r)
    }

    fn sweep<'a>(&'a self, sides: ViewMut<'a, T>) -> Sweep<'a, T> {
        Sweep { rows: self.height, factors: Some(self.factors.view()), sides, left: 0 }
    }

    /// Multiplies by the adjoint of the square Q, or `backward` by that Q.
    fn reflect(&self, rec: &mut Recorder<'_>, mut sides: ViewMut<'_, T>, backward: bool) -> Result<()> {
        // The kernel's binding is writable.
        let mut weights = rec.scratch(self.weights.len())?;
        rec.copy(&self.weights, &mut weights)?;
        let mut sweep = self.sweep(sides.view_mut());
        let turns_for_each = 2 * self.height / Kernel::WORKGROUP + 40;
        let mut runs: Vec<_> =
            runs(weights.len(), (TURNS.min(rec.gpu().most_steps::<T>()) / turns_for_each).max(1)).collect();
        if backward {
            runs.reverse();
        }
        runs.iter().try_for_each(|steps| {
            let columns = sweep.columns();
            let launch =
                sweep.launch(rec, &REFLECT, steps).flag("backward", backward).steps(steps.len() * turns_for_each);
            launch.write("weights", &mut weights).unused("faults").workgroups(columns)
        })
    }
}

impl<T: Scalar> Operator<T> for Qr<T> {
    fn rows(&self) -> usize {
        self.weights.len()
    }

    fn columns(&self) -> usize {
        self.height
    }

    fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        check_vectors(self, x.len(), y.len())?;
        self.solve(rec, x, y)
    }
}
