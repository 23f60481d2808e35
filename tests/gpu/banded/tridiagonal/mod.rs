mod batches;
mod failures;
mod single;

use lanework::banded::tridiagonal::Tridiagonal;
use lanework::{Complex, Result, Scalar};

use crate::support::{Random, epsilon, gpu};

/// A system on the host.
#[derive(Clone)]
struct System<T> {
    /// Each row's lower, diagonal and upper entries, and its b.
    rows: Vec<[T; 4]>,
    periodic: bool,
    transposed: bool,
    pivoting: bool,
}

impl<T: Scalar> System<T> {
    fn new(rows: Vec<[T; 4]>) -> Self {
        Self { rows, periodic: false, transposed: false, pivoting: true }
    }

    /// Real rows from a function, with a random b.
    fn from_rows(len: usize, mut row: impl FnMut(usize) -> [f64; 3]) -> Self {
        let mut random = Random(len as u64);
        let with_b = |[a, d, c]: [T; 3]| [a, d, c, random.scalar()];
        Self::new((0..len).map(|index| row(index).map(|entry| T::from_parts(entry, 0.0))).map(with_b).collect())
    }

    /// Uniform entries. A system that is not to be pivoted is made dominant.
    fn random(random: &mut Random, len: usize, pivoting: bool) -> Self {
        let shift = T::from_parts(if pivoting { 0.0 } else { 4.0 }, 0.0);
        let row = |_| [random.scalar(), random.scalar::<T>() + shift, random.scalar(), random.scalar()];
        Self { pivoting, ..Self::new((0..len).map(row).collect()) }
    }

    fn options<'a>(&self, matrix: Tridiagonal<'a, T>) -> Tridiagonal<'a, T> {
        matrix.periodic(self.periodic).transposed(self.transposed).pivoting(self.pivoting)
    }

    /// The four arrays, with NaN where a diagonal is outside the matrix.
    fn arrays(&self) -> [Vec<T>; 4] {
        let mut arrays: [Vec<T>; 4] = std::array::from_fn(|which| self.rows.iter().map(|row| row[which]).collect());
        if let (false, Some(last)) = (self.periodic, self.rows.len().checked_sub(1)) {
            (arrays[0][0], arrays[2][last]) = (nan(), nan());
        }
        arrays
    }

    fn solve(&self) -> Result<Vec<T>> {
        let [lower, diagonal, upper, b] = self.arrays().map(|array| gpu().upload(&array).unwrap());
        let mut x = gpu().upload(&vec![nan(); b.len()])?;
        self.options(Tridiagonal::new(&lower, &diagonal, &upper)).solve(&b, &mut x)?;
        x.to_vec()
    }

    /// Asserts that ‖b − Ax‖ / (‖A‖ ‖x‖ + ‖b‖) is a few roundings, as it is after LAPACK's gtsv.
    #[track_caller]
    fn assert_solved_by(&self, x: &[T], context: impl std::fmt::Display) {
        let len = self.rows.len();
        assert_eq!(x.len(), len);
        let mut residual: Vec<Complex<f64>> = self.rows.iter().map(|row| row[3].to_complex()).collect();
        for (row, entries) in self.rows.iter().enumerate() {
            for offset in (0..3).filter(|offset| self.periodic || (1..=len).contains(&(row + offset))) {
                let column = (row + offset + len - 1) % len;
                let (to, from) = if self.transposed { (column, row) } else { (row, column) };
                residual[to] -= entries[offset].to_complex() * x[from].to_complex();
            }
        }
        let size = |value: &T| value.to_complex().norm();
        let norm_a = self.rows.iter().map(|row| row[..3].iter().map(size).sum()).fold(0.0, f64::max);
        let norm_b = self.rows.iter().map(|row| size(&row[3])).fold(0.0, f64::max);
        let bound = 16.0 * epsilon::<T>() * (norm_a * x.iter().map(size).fold(0.0, f64::max) + norm_b);
        if let Some(row) = residual.iter().position(|entry| entry.is_nan() || entry.norm() > bound) {
            panic!("{context}: row {row} of {len} has the residual {}, which is past {bound:e}", residual[row]);
        }
    }

    #[track_caller]
    fn assert_solves(&self, context: impl std::fmt::Display) {
        let x = self.solve().unwrap_or_else(|error| panic!("{context}, {} rows: {error}", self.rows.len()));
        self.assert_solved_by(&x, context);
    }
}

fn nan<T: Scalar>() -> T {
    T::from_parts(f64::NAN, f64::NAN)
}
