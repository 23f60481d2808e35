//! The cases of general bands. Each factors new values and solves, by the default method with its checks.

use rayon::prelude::*;

use super::{Case, Job, Size, inputs};
use crate::Result;
use crate::banded::{Band, Factors, Shape};

pub(super) static CASES: &[Case] = &[
    Case::new("banded/k8", "f64 factor and solve, 10^6 rows, K = 8, dominance 1", |size| {
        updated(dominant(size, 1_000_000, 8))
    }),
    Case::new("banded/k8-first", "banded/k8 with the planning and allocation of a first factorisation", |size| {
        Ok(factor_and_solve(dominant(size, 1_000_000, 8), true))
    }),
    Case::new("banded/k32", "The same with K = 32", |size| updated(dominant(size, 1_000_000, 32))),
    Case::new("banded/k100", "The same with 200,000 rows and K = 100", |size| updated(dominant(size, 200_000, 100))),
    Case::new("banded/k200", "The same with 200,000 rows and K = 200", |size| updated(dominant(size, 200_000, 200))),
    Case::new("banded/k200-large", "The same with 10^6 rows, which is 3.2 GB and past one binding", |size| {
        updated(dominant(size, 1_000_000, 200))
    }),
    Case::new(
        "banded/indefinite",
        "The same for 10^6 rows and K = 32, with random entries that need row exchanges",
        |size| updated(HostBand::new(size.count(1_000_000, 1000), 32, |index, _, _| 10.0 * inputs::unit(6, index))),
    ),
    Case::new("banded/exchanged", "The same with a zero diagonal, and partitions that are singular", exchanged),
    Case::new("banded/laplacian", "The same for the 5-point Laplacian on a 32 x 31,250 grid", laplacian),
];

/// A band with as many diagonals below the main one as above, in LAPACK's layout.
struct HostBand {
    rows: usize,
    width: usize,
    values: Vec<f64>,
}

impl HostBand {
    /// `entry` takes an index into the layout, a row and a column. The row of a corner is out of range.
    fn new(rows: usize, width: usize, entry: impl Fn(usize, usize, usize) -> f64 + Sync) -> Self {
        let height = 2 * width + 1;
        let at = |index| entry(index, (index / height + index % height).wrapping_sub(width), index / height);
        Self { rows, width, values: (0..rows * height).into_par_iter().map(at).collect() }
    }

    /// A row's columns and values.
    fn row(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        let columns = row.saturating_sub(self.width)..self.rows.min(row + self.width + 1);
        columns.map(move |column| (column, self.values[column * 2 * self.width + self.width + row]))
    }

    /// Makes one entry of each row, in this column, the sum of the sizes of the rest.
    fn dominated_at(mut self, column: fn(usize) -> usize) -> Self {
        let others = |row| self.row(row).filter(move |&(at, _)| at != column(row)).map(|(_, value)| value.abs());
        let sums: Vec<f64> = (0..self.rows).into_par_iter().map(|row| others(row).sum()).collect();
        for (row, sum) in sums.into_iter().enumerate() {
            self.values[column(row) * 2 * self.width + self.width + row] = sum;
        }
        self
    }

    /// ‖b − Ax‖ / (‖A‖ ‖x‖) in the largest norm.
    fn backward_error(&self, b: &[f64], x: &[f64]) -> f64 {
        let largest = |values: Vec<f64>| values.into_iter().map(f64::abs).max_by(f64::total_cmp).unwrap_or(0.0);
        let of_rows =
            |measure: &(dyn Fn(usize) -> f64 + Sync)| largest((0..self.rows).into_par_iter().map(measure).collect());
        let residual = of_rows(&|row| b[row] - self.row(row).map(|(column, value)| value * x[column]).sum::<f64>());
        residual / (of_rows(&|row| self.row(row).map(|(_, value)| value.abs()).sum()) * largest(x.to_vec()))
    }
}

/// Entries are uniform in [−10, 10), and the diagonal is the sum of the sizes of the rest of its row.
fn dominant(size: Size, rows: usize, width: usize) -> HostBand {
    HostBand::new(size.count(rows, 1000), width, |index, _, _| 10.0 * inputs::unit(6, index)).dominated_at(|row| row)
}

/// Entries stand only where the row and the column differ in parity, so every diagonal block with an odd number of rows is
/// singular. Exchanging each pair of rows would make the band dominant.
fn exchanged(size: Size) -> Result<Job> {
    let entry = |index, row: usize, column| if (row ^ column) % 2 == 1 { 10.0 * inputs::unit(6, index) } else { 0.0 };
    updated(HostBand::new(size.count(1_000_000, 2100), size.pick(32, 6), entry).dominated_at(|row| row ^ 1))
}

fn laplacian(size: Size) -> Result<Job> {
    const SIDE: usize = 32;
    updated(HostBand::new(size.count(1_000_000, 2048), SIDE, |_, row, column| match row.abs_diff(column) {
        0 => 4.0,
        1 if row / SIDE == column / SIDE => -1.0,
        SIDE => -1.0,
        _ => 0.0,
    }))
}

fn updated(host: HostBand) -> Result<Job> {
    Ok(factor_and_solve(host, false))
}

fn factor_and_solve(host: HostBand, afresh: bool) -> Job {
    let host_b = inputs::vector(host.rows);
    Box::new(move |stopwatch| {
        let (gpu, HostBand { rows, width, .. }) = (stopwatch.gpu, &host);
        let band = Band::from_lapack(Shape::new(*rows, *width, *width), &gpu.upload(&host.values)?, 2 * width + 1)?;
        let (b, mut x, mut factors) = (gpu.upload(&host_b)?, gpu.zeros(*rows)?, Factors::new(&band)?);
        let times = stopwatch.blocking(|| match afresh {
            true => Factors::new(&band)?.solve(&b, &mut x).map(drop),
            false => factors.update(&band).and_then(|()| factors.solve(&b, &mut x)).map(drop),
        })?;
        Ok((times, host.backward_error(&host_b, &x.to_vec()?) <= 100.0 * f64::EPSILON))
    })
}
