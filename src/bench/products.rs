//! The cases of sparse products.

use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use super::{Case, Job, Size, inputs};
use crate::io::Triplets;
use crate::sparse::{Csr, Format, Stencil, Storage, Stored};
use crate::{Gpu, Operator, Result};

/// A case `spmv/MATRIX/FORMAT` for each format.
macro_rules! in_formats {
    ($matrix:literal, $model:ident, $work:literal: $($name:literal $format:ident),*) => {
        &[$(Case::new(concat!("spmv/", $matrix, "/", $name), concat!("f64 product, ", $work), |size| {
            product(Model::$model, size, Format::$format.into())
        })),*]
    };
}

static SEVEN_POINT: &[Case] = in_formats!("7pt", SevenPoint, "7-point Poisson, 256^3":
    "auto" Auto, "csr" Csr, "coo" Coo, "mcsr" Mcsr, "dia" Dia, "ell" Ell, "hyb" Hyb, "sell" Sell);
static BOX: &[Case] = in_formats!("27pt", Box, "27-point stencil, 160^3":
    "auto" Auto, "csr" Csr, "coo" Coo, "mcsr" Mcsr, "dia" Dia, "ell" Ell, "hyb" Hyb, "sell" Sell);
static NARROW: &[Case] = &[Case::new("spmv/27pt/dia-f32", "spmv/27pt/dia with values stored as f32", |size| {
    product(Model::Box, size, Storage::new(Format::Dia).values(Stored::F32))
})];
static RMAT: &[Case] = in_formats!("rmat", Rmat, "R-MAT, 2^22 rows, 16 edges a row":
    "auto" Auto, "csr" Csr, "coo" Coo, "hyb" Hyb, "sell" Sell);
static BLOCK: &[Case] = in_formats!("block", Block, "27-point stencil, 80^3, 3 x 3 blocks":
    "auto" Auto, "csr" Csr, "coo" Coo, "bcsr" Bcsr, "dia" Dia, "ell" Ell, "sell" Sell);

static SQUARES: &[Case] = &[
    Case::new("spgemm", "f64, the square of 7-point Poisson, 128^3", |size| {
        square(Stencil::Poisson3d.triplets(size.pick(128, 12))?)
    }),
    Case::new("spgemm/27pt", "f64, the square of the 27-point stencil, 64^3", |size| {
        square(Stencil::Box27.triplets(size.pick(64, 5))?)
    }),
    Case::new("spgemm/block", "f64, the square of 7-point Poisson, 40^3, 5 x 5 blocks", |size| {
        square(inputs::in_blocks(&Stencil::Poisson3d.triplets(size.pick(40, 3))?, 5)?)
    }),
    Case::new("spgemm/rmat", "f64, the square of R-MAT, 2^15 rows", |size| square(inputs::rmat(size.pick(15, 7))?)),
];

pub(super) fn cases() -> impl Iterator<Item = &'static Case> {
    [SEVEN_POINT, BOX, NARROW, RMAT, BLOCK, SQUARES].into_iter().flatten()
}

#[derive(Clone, Copy, PartialEq)]
enum Model {
    SevenPoint,
    Box,
    Rmat,
    Block,
}

/// A square matrix in compressed rows on the host, with a vector and their product.
struct Problem {
    offsets: Vec<u32>,
    columns: Vec<u32>,
    values: Vec<f64>,
    x: Vec<f64>,
    /// Each row of A x, and the sum of the sizes of its terms.
    product: Vec<(f64, f64)>,
}

impl Problem {
    /// The entries are in order.
    fn new(matrix: Triplets<f64>) -> Self {
        let entries = &matrix.entries;
        let start_of = |row: usize| entries.partition_point(|entry| (entry.row as usize) < row) as u32;
        let offsets = (0..matrix.rows() + 1).into_par_iter().map(start_of).collect();
        let (columns, values) = entries.par_iter().map(|entry| (entry.column, entry.value)).unzip();
        let mut problem = Self { offsets, columns, values, x: inputs::vector(matrix.columns()), product: Vec::new() };
        problem.product = problem.times(|column| (problem.x[column], problem.x[column].abs()));
        problem
    }

    /// The cases of one matrix run together, so the latest is kept for the next.
    fn of(model: Model, size: Size) -> Result<Arc<Self>> {
        static LATEST: Mutex<Option<(Model, Size, Arc<Problem>)>> = Mutex::new(None);
        let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
        let problem = match latest.take().filter(|made| (made.0, made.1) == (model, size)) {
            Some((.., problem)) => problem,
            None => Arc::new(Self::new(match model {
                Model::SevenPoint => Stencil::Poisson3d.triplets(size.pick(256, 28)),
                Model::Box => Stencil::Box27.triplets(size.pick(160, 18)),
                Model::Rmat => inputs::rmat(size.pick(22, 12)),
                Model::Block => inputs::in_blocks(&Stencil::Box27.triplets(size.pick(80, 9))?, 3),
            }?)),
        };
        Ok(latest.insert((model, size, problem)).2.clone())
    }

    fn row(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        let entries = self.offsets[row] as usize..self.offsets[row + 1] as usize;
        entries.map(|entry| (self.columns[entry] as usize, self.values[entry]))
    }

    /// The product with a vector whose elements each come with a size.
    fn times(&self, element: impl Fn(usize) -> (f64, f64) + Sync) -> Vec<(f64, f64)> {
        let add = |(sum, size): (f64, f64), (column, value): (usize, f64)| {
            (sum + value * element(column).0, size + value.abs() * element(column).1)
        };
        (0..self.x.len()).into_par_iter().map(|row| self.row(row).fold((0.0, 0.0), add)).collect()
    }

    fn upload(&self, gpu: &Gpu) -> Result<Csr<f64>> {
        let arrays = (gpu.upload(&self.offsets)?, gpu.upload(&self.columns)?, gpu.upload(&self.values)?);
        Csr::from_arrays(self.x.len(), &arrays.0, &arrays.1, &arrays.2)
    }
}

fn is_close(y: &[f64], expected: &[(f64, f64)]) -> bool {
    y.par_iter().zip(expected).all(|(y, (exact, size))| (y - exact).abs() <= 1e-13 * size)
}

/// The memory that it reports is the format's and the vectors', without the conversion's.
fn product(model: Model, size: Size, storage: Storage) -> Result<Job> {
    let problem = Problem::of(model, size)?;
    Ok(Box::new(move |stopwatch| {
        let gpu = stopwatch.gpu;
        let (a, x) = (problem.upload(gpu)?.into_format(storage)?, gpu.upload(&problem.x)?);
        let (mut y, mut rec) = (gpu.zeros(a.rows())?, gpu.record());
        rec.fill(&mut y, f64::NAN)?;
        rec.submit()?;
        gpu.trim();
        gpu.reset_peak();
        let times = stopwatch.recorded(|rec| a.apply(rec, x.view(), y.view_mut()))?;
        Ok((times, is_close(&y.to_vec()?, &problem.product)))
    }))
}

/// The time includes allocating the result and freeing the one before. The check is its size and a product with it.
fn square(matrix: Triplets<f64>) -> Result<Job> {
    let problem = Problem::new(matrix);
    let expected = problem.times(|column| problem.product[column]);
    let row_length = |row: usize| {
        let mut columns: Vec<_> = problem.row(row).flat_map(|(k, _)| problem.row(k)).map(|term| term.0).collect();
        columns.sort_unstable();
        columns.chunk_by(usize::eq).count()
    };
    let entries: usize = (0..expected.len()).into_par_iter().map(row_length).sum();
    Ok(Box::new(move |stopwatch| {
        let gpu = stopwatch.gpu;
        let a = problem.upload(gpu)?;
        let times = stopwatch.blocking(|| a.multiply(&a).map(drop))?;
        let (c, x, mut y, mut rec) = (a.multiply(&a)?, gpu.upload(&problem.x)?, gpu.zeros(a.rows())?, gpu.record());
        c.apply(&mut rec, x.view(), y.view_mut())?;
        rec.submit()?;
        Ok((times, c.entries() == entries && is_close(&y.to_vec()?, &expected)))
    }))
}
