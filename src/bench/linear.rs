//! The cases of sparse products and solvers.

use super::{Case, Job, Size, inputs};
use crate::io::Triplets;
use crate::solve::{Cg, Jacobi};
use crate::sparse::{Csr, Stencil};
use crate::{Feature, Operator, Result};

pub(super) static CASES: &[Case] = &[
    Case::new("spmv/7pt/csr", "f64 product, 7-point Poisson, 256^3", |size| {
        product(Stencil::Poisson3d.triplets(size.pick(256, 24))?)
    }),
    Case::new("spmv/27pt/csr", "f64 product, 27-point stencil, 160^3", |size| {
        product(Stencil::Box27.triplets(size.pick(160, 16))?)
    }),
    Case::new("spmv/rmat/csr", "f64 product, R-MAT, 2^22 rows, 16 edges a row", |size| {
        product(inputs::rmat(size.pick(22, 12))?)
    }),
    Case::new("cg/64", "One f64 CG iteration, 7-point Poisson, 64^3", |size| cg(size.pick(64, 6), false)),
    Case::new("cg/192", "One f64 CG iteration, 7-point Poisson, 192^3", cg_large),
    Case::new("cg/192-jacobi", "cg/192 with the Jacobi preconditioner", |size| cg(size.pick(192, 10), true)),
    Case::new("cg/192-soft", "cg/192 in software f64", cg_large).without(Feature::F64),
];

/// Each row of A x, and the sum of the sizes of its terms.
fn host_product(matrix: &Triplets<f64>, x: &[f64]) -> Vec<(f64, f64)> {
    let mut rows = vec![(0.0, 0.0); matrix.rows()];
    for (row, column, value) in matrix.iter() {
        let term = value * x[column];
        rows[row] = (rows[row].0 + term, rows[row].1 + term.abs());
    }
    rows
}

fn product(matrix: Triplets<f64>) -> Result<Job> {
    let host_x = inputs::vector(matrix.columns());
    let expected = host_product(&matrix, &host_x);
    Ok(Box::new(move |stopwatch| {
        let gpu = stopwatch.gpu;
        let (a, x, mut y) =
            (Csr::new(gpu, &matrix)?, gpu.upload(&host_x)?, gpu.upload(&vec![f64::NAN; matrix.rows()])?);
        let times = stopwatch.recorded(|rec| a.apply(rec, x.view(), y.view_mut()))?;
        Ok((times, y.to_vec()?.iter().zip(&expected).all(|(y, (exact, size))| (y - exact).abs() <= 1e-13 * size)))
    }))
}

fn cg_large(size: Size) -> Result<Job> {
    cg(size.pick(192, 10), false)
}

/// A whole solve to 1e-8 from x = 0, with its allocations and residual checks, divided by its iterations.
fn cg(side: usize, preconditioned: bool) -> Result<Job> {
    const TOLERANCE: f64 = 1e-8;
    let matrix = Stencil::Poisson3d.triplets(side)?;
    let host_b = inputs::vector(matrix.rows());
    Ok(Box::new(move |stopwatch| {
        let gpu = stopwatch.gpu;
        let (a, b, mut x) = (Csr::new(gpu, &matrix)?, gpu.upload(&host_b)?, gpu.zeros(matrix.rows())?);
        let jacobi = preconditioned.then(|| Jacobi::new(&a)).transpose()?;
        let mut solver =
            jacobi.iter().fold(Cg::new(&a).tolerance(TOLERANCE), |solver, jacobi| solver.precondition(jacobi));
        let mut iterations = 0;
        let times = stopwatch.blocking(|| {
            let mut rec = gpu.record();
            rec.fill(&mut x, 0.0)?;
            rec.submit()?;
            iterations = solver.solve(&b, &mut x)?.iterations;
            Ok(())
        })?;
        let residual: f64 =
            host_product(&matrix, &x.to_vec()?).iter().zip(&host_b).map(|((ax, _), b)| (b - ax).powi(2)).sum();
        let squared_b: f64 = host_b.iter().map(|b| b * b).sum();
        Ok((times.each_of(iterations), (residual / squared_b).sqrt() <= TOLERANCE * 1.0001))
    }))
}
