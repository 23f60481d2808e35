//! The cases of solvers.

use super::{Case, Job, Size, inputs};
use crate::io::Triplets;
use crate::solve::{Cg, Jacobi};
use crate::sparse::{Csr, Format, Stencil};
use crate::{Feature, Result};

pub(super) static CASES: &[Case] = &[
    Case::new("cg/64", "One f64 CG iteration, 7-point Poisson, 64^3", |size| cg(size.pick(64, 6), false, Format::Csr)),
    Case::new("cg/192", "One f64 CG iteration, 7-point Poisson, 192^3", cg_large),
    Case::new("cg/192-jacobi", "cg/192 with the Jacobi preconditioner", |size| {
        cg(size.pick(192, 10), true, Format::Csr)
    }),
    Case::new("cg/192-auto", "cg/192 in the format that auto picks", |size| {
        cg(size.pick(192, 10), false, Format::Auto)
    }),
    Case::new("cg/192-soft", "cg/192 in software f64", cg_large).without(Feature::F64),
];

fn host_product(matrix: &Triplets<f64>, x: &[f64]) -> Vec<f64> {
    let mut rows = vec![0.0; matrix.rows()];
    matrix.iter().for_each(|(row, column, value)| rows[row] += value * x[column]);
    rows
}

fn cg_large(size: Size) -> Result<Job> {
    cg(size.pick(192, 10), false, Format::Csr)
}

/// A whole solve to 1e-8 from x = 0, with its allocations and residual checks, divided by its iterations.
fn cg(side: usize, preconditioned: bool, format: Format) -> Result<Job> {
    const TOLERANCE: f64 = 1e-8;
    let matrix = Stencil::Poisson3d.triplets(side)?;
    let host_b = inputs::vector(matrix.rows());
    Ok(Box::new(move |stopwatch| {
        let gpu = stopwatch.gpu;
        let (a, b, mut x) = (Csr::new(gpu, &matrix)?, gpu.upload(&host_b)?, gpu.zeros(matrix.rows())?);
        let jacobi = preconditioned.then(|| Jacobi::new(&a)).transpose()?;
        let a = a.into_format(format)?;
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
            host_product(&matrix, &x.to_vec()?).iter().zip(&host_b).map(|(ax, b)| (b - ax).powi(2)).sum();
        let squared_b: f64 = host_b.iter().map(|b| b * b).sum();
        Ok((times.each_of(iterations), (residual / squared_b).sqrt() <= TOLERANCE * 1.0001))
    }))
}
