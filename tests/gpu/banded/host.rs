//! Bands on the host, and plain LU with partial pivoting to compare with.

use lanework::banded::{Band, Factors, Report, Shape};
use lanework::{Complex, Operator, Scalar};

use crate::support::{Random, epsilon, gpu};

type C = Complex<f64>;

#[derive(Clone)]
pub struct HostBand<T> {
    pub rows: usize,
    pub lower: usize,
    pub upper: usize,
    /// In LAPACK's layout, with NaNs in the corners.
    pub values: Vec<T>,
}

impl<T: Scalar> HostBand<T> {
    pub fn new(rows: usize, lower: usize, upper: usize, mut entry: impl FnMut(usize, usize) -> T) -> Self {
        let places = (0..rows).flat_map(|j| (j..=j + lower + upper).map(move |i| (i.wrapping_sub(upper), j)));
        let values = places.map(|(i, j)| if i < rows { entry(i, j) } else { T::from_parts(f64::NAN, 0.0) }).collect();
        Self { rows, lower, upper, values }
    }

    /// Constant diagonals, from the lowest to the highest.
    pub fn toeplitz(rows: usize, diagonals: &[f64]) -> Self {
        let width = diagonals.len() / 2;
        Self::new(rows, width, width, |i, j| T::from_parts(diagonals[width + j - i], 0.0))
    }

    /// Random entries, whose diagonal is `dominance` times the sum of the sizes of the rest of its row.
    pub fn random(seed: u64, rows: usize, lower: usize, upper: usize, dominance: f64) -> Self {
        let mut random = Random(seed);
        let band = Self::new(rows, lower, upper, |_, _| random.scalar());
        let sum = |i| band.row(i).filter(|&(j, _)| j != i).map(|(_, value)| value.norm()).sum::<f64>().max(0.5);
        band.map(|i, j, value| if i == j { T::from_parts(dominance * sum(i), 0.0) } else { value })
    }

    /// The 5-point Laplacian on a grid that is `side` points wide, less `shift` on its diagonal.
    pub fn laplacian(rows: usize, side: usize, shift: f64) -> Self {
        Self::new(rows, side, side, |i, j| {
            let is_neighbour = i.abs_diff(j) == side || (i.abs_diff(j) == 1 && i / side == j / side);
            T::from_parts(if i == j { 4.0 - shift } else { -f64::from(is_neighbour) }, 0.0)
        })
    }

    pub fn at(&self, i: usize, j: usize) -> T {
        self.values[j * (self.lower + self.upper) + self.upper + i]
    }

    pub fn map(&self, mut change: impl FnMut(usize, usize, T) -> T) -> Self {
        Self::new(self.rows, self.lower, self.upper, |i, j| change(i, j, self.at(i, j)))
    }

    pub fn transposed(&self, conjugate: bool) -> Self {
        Self::new(self.rows, self.upper, self.lower, |i, j| {
            let value = self.at(j, i).to_complex();
            T::from_parts(value.re, if conjugate { -value.im } else { value.im })
        })
    }

    fn row(&self, i: usize) -> impl Iterator<Item = (usize, C)> {
        (i.saturating_sub(self.lower)..self.rows.min(i + self.upper + 1)).map(move |j| (j, self.at(i, j).to_complex()))
    }

    pub fn times(&self, x: &[T]) -> Vec<C> {
        (0..self.rows).map(|i| self.row(i).map(|(j, value)| value * x[j].to_complex()).sum()).collect()
    }

    pub fn upload(&self) -> Band<T> {
        let (shape, values) = (Shape::new(self.rows, self.lower, self.upper), gpu().upload(&self.values).unwrap());
        Band::from_lapack(shape, &values, self.lower + self.upper + 1).unwrap()
    }

    /// ‖b − Ax‖∞ / ‖b‖∞.
    pub fn relative_residual(&self, b: &[T], x: &[T]) -> f64 {
        largest(self.times(x).iter().zip(b).map(|(ax, b)| (b.to_complex() - ax).norm())) / size(b)
    }

    /// The largest ‖b − Ax‖∞ / (‖A‖∞ ‖x‖∞) among the right-hand sides, in machine epsilons.
    pub fn backward_error(&self, b: &[T], x: &[T]) -> f64 {
        let norm = largest((0..self.rows).map(|i| self.row(i).map(|(_, value)| value.norm()).sum()));
        let sides = b.chunks(self.rows).zip(x.chunks(self.rows));
        largest(sides.map(|(b, x)| self.relative_residual(b, x) * size(b) / (norm * size(x) * epsilon::<T>())))
    }

    /// Solves in double precision, with row exchanges.
    pub fn solve(&self, b: &[T]) -> Vec<C> {
        let (rows, reach) = (self.rows, self.lower + self.upper + 1);
        // Each row is held from its first column that has not been eliminated, and ends with its b.
        let held = |i: usize| {
            let mut row: Vec<_> = self.row(i).map(|(_, value)| value).collect();
            row.resize(reach, C::ZERO);
            (row, b[i].to_complex())
        };
        let mut a: Vec<_> = (0..rows).map(held).collect();
        for j in 0..rows {
            let below = j..rows.min(j + self.lower + 1);
            let best = below.clone().max_by(|&p, &q| a[p].0[0].norm().total_cmp(&a[q].0[0].norm())).unwrap();
            a.swap(j, best);
            let (pivot_row, pivot_b) = a[j].clone();
            for (row, b) in &mut a[j + 1..below.end] {
                let multiplier = row[0] / pivot_row[0];
                *row = (1..reach).map(|k| row[k] - multiplier * pivot_row[k]).chain([C::ZERO]).collect();
                *b -= multiplier * pivot_b;
            }
        }
        let mut x = vec![C::ZERO; rows];
        for (j, (row, b)) in a.iter().enumerate().rev() {
            x[j] = (b - row.iter().zip(&x[j..]).skip(1).map(|(u, x)| u * x).sum::<C>()) / row[0];
        }
        x
    }
}

/// A NaN is the largest of all.
pub fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.map(f64::abs).max_by(f64::total_cmp).unwrap_or(0.0)
}

fn size<T: Scalar>(values: &[T]) -> f64 {
    largest(values.iter().map(|value| value.to_complex().norm()))
}

/// ‖x − expected‖∞ / ‖expected‖∞.
pub fn distance<T: Scalar>(x: &[T], expected: &[C]) -> f64 {
    assert_eq!(x.len(), expected.len());
    largest(x.iter().zip(expected).map(|(x, expected)| (x.to_complex() - expected).norm())) / size(expected)
}

pub fn try_solve<T: Scalar>(factors: &Factors<T>, b: &[T]) -> lanework::Result<(Vec<T>, Report)> {
    let mut x = gpu().upload(&vec![T::from_parts(f64::NAN, 0.0); b.len()])?;
    let report = factors.solve(&gpu().upload(b)?, &mut x)?;
    Ok((x.to_vec()?, report))
}

#[track_caller]
pub fn solve<T: Scalar>(factors: &Factors<T>, b: &[T]) -> (Vec<T>, Report) {
    try_solve(factors, b).unwrap_or_else(|error| panic!("{factors:?}: {error}"))
}

/// One application, which refinement cannot flatter.
pub fn apply<T: Scalar>(operator: &dyn Operator<T>, b: &[T]) -> Vec<T> {
    let (b, mut x, mut rec) = (gpu().upload(b).unwrap(), gpu().zeros(b.len()).unwrap(), gpu().record());
    operator.apply(&mut rec, b.view(), x.view_mut()).unwrap();
    rec.submit().unwrap();
    x.to_vec().unwrap()
}

/// Solves for `count` random right-hand sides with the matrix, its transpose and its adjoint, each to a
/// backward error under 100 machine epsilons. It returns the most refinements that any took.
#[track_caller]
pub fn assert_solves_every_way<T: Scalar>(host: &HostBand<T>, factors: &Factors<T>, count: usize) -> usize {
    let host_b = Random(7).scalars(host.rows * count);
    let (b, mut x) = (gpu().upload(&host_b).unwrap(), gpu().zeros(host_b.len()).unwrap());
    let mut refinements = 0;
    for way in 0..if T::COMPLEX { 3 } else { 2 } {
        let (matrix, report) = match way {
            0 => (host.clone(), factors.solve(&b, &mut x)),
            1 => (host.transposed(false), factors.solve_transposed(&b, &mut x)),
            _ => (host.transposed(true), factors.solve_adjoint(&b, &mut x)),
        };
        let report = report.unwrap_or_else(|error| panic!("{factors:?}, way {way}: {error}"));
        let error = matrix.backward_error(&host_b, &x.to_vec().unwrap());
        assert!(error <= 100.0, "{factors:?}, way {way}: a backward error of {error} epsilons, with {report:?}");
        refinements = refinements.max(report.refinements);
    }
    refinements
}
