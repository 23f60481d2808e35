//! The Krylov solvers, judged by x.

use std::ops::ControlFlow;

use lanework::io::Triplets;
use lanework::solve::{
    Cg, Chebyshev, DefectCorrection, Fgmres, Gmres, Jacobi, Lsqr, Method, NullSpace, Solver, Status,
};
use lanework::sparse::{Csr, Stencil};
use lanework::{Array, Complex, Error, Gpu, Result, Scalar};

use crate::support::{assert_close, mapped, numbers, product, tests};

tests![
    every_square_method_finds_x_with_jacobi,
    lsqr_fits_a_line,
    defect_correction_reaches_double_precision,
    gmres_solves_a_complex_system,
    a_solver_preconditions_another,
    a_null_space_is_left_out,
    a_solve_can_be_cancelled,
    cg_solves_in_software_f64,
    the_manuals_example_runs
];

const SIDE: usize = 12;
const ROWS: usize = SIDE * SIDE;

/// A grid's Laplacian with an uneven diagonal added, a random x, and the b that they give.
struct Problem<T: Scalar> {
    a: Csr<T>,
    b: Array<T>,
    x: Vec<T>,
}

impl<T: Scalar> Problem<T> {
    fn new(gpu: &Gpu) -> Result<Self> {
        let (mut host, x) = (Stencil::Poisson2d.triplets::<T>(SIDE)?, numbers(1, ROWS));
        (0..ROWS).try_for_each(|row| host.push(row, row, T::from_parts((1 + row % 5) as f64, 1.0)))?;
        Ok(Self { a: Csr::new(gpu, &host)?, b: gpu.upload(&product(&host, &x))?, x })
    }
}

async fn every_square_method_finds_x_with_jacobi(gpu: &Gpu) -> Result<()> {
    let Problem { a, b, x } = Problem::<f32>::new(gpu)?;
    let jacobi = Jacobi::new_async(&a).await?;
    for &method in Method::ALL.iter().filter(|&&method| method != Method::LSQR) {
        let mut found = gpu.zeros(ROWS)?;
        let report = Solver::new(method, &a).precondition(&jacobi).solve_async(&b, &mut found).await?;
        assert_eq!(report.method, method.name());
        assert_close(&found.read()?.await?, &x, 2e-4, method.name());
    }
    Ok(())
}

async fn lsqr_fits_a_line(gpu: &Gpu) -> Result<()> {
    // The best line through (0, 1), (1, 3), (2, 2) and (3, 6) is 0.9 + 1.4 t.
    let host = Triplets::from_entries(4, 2, (0..4).flat_map(|t| [(t, 0, 1.0), (t, 1, t as f32)]))?;
    let (a, b, mut x) = (Csr::new(gpu, &host)?, gpu.upload(&[1.0, 3.0, 2.0, 6.0])?, gpu.zeros(2)?);
    Lsqr::new(&a, &a.adjoint_async().await?).solve_async(&b, &mut x).await?;
    assert_close(&x.read()?.await?, &[0.9, 1.4], 1e-4, "lsqr");
    Ok(())
}

async fn defect_correction_reaches_double_precision(gpu: &Gpu) -> Result<()> {
    let (Problem { a, b, x }, mut found) = (Problem::<f64>::new(gpu)?, gpu.zeros(ROWS)?);
    DefectCorrection::new(&a, Cg::new(&a.rounded::<f32>()?)).tolerance(1e-13).solve_async(&b, &mut found).await?;
    assert_close(&found.read()?.await?, &x, 1e-11, "defect correction");
    Ok(())
}

async fn gmres_solves_a_complex_system(gpu: &Gpu) -> Result<()> {
    let (Problem { a, b, x }, mut found) = (Problem::<Complex<f32>>::new(gpu)?, gpu.zeros(ROWS)?);
    Gmres::new(&a).restart(5).solve_async(&b, &mut found).await?;
    assert_close(&found.read()?.await?, &x, 2e-4, "gmres");
    Ok(())
}

async fn a_solver_preconditions_another(gpu: &Gpu) -> Result<()> {
    let (Problem { a, b, x }, mut found) = (Problem::<f32>::new(gpu)?, gpu.zeros(ROWS)?);
    let inner = Cg::new(&a).max_iterations(8).into_preconditioner_async(gpu).await?;
    assert!(Fgmres::new(&a).precondition(&inner).solve_async(&b, &mut found).await?.iterations <= 3);
    assert_close(&found.read()?.await?, &x, 2e-4, "fgmres");

    let (polynomial, mut found) = (Chebyshev::new(&a).into_preconditioner_async(gpu).await?, gpu.zeros(ROWS)?);
    Cg::new(&a).precondition(&polynomial).solve_async(&b, &mut found).await?;
    assert_close(&found.read()?.await?, &x, 2e-4, "cg");
    Ok(())
}

async fn a_null_space_is_left_out(gpu: &Gpu) -> Result<()> {
    let ring = (0..16).flat_map(|row| [(row, row, 2.0f32), (row, (row + 1) % 16, -1.0), (row, (row + 15) % 16, -1.0)]);
    let (host, x) = (Triplets::from_entries(16, 16, ring)?, numbers::<f32>(1, 16));
    let (a, b, mean) = (Csr::new(gpu, &host)?, gpu.upload(&product(&host, &x))?, x.iter().sum::<f32>() / 16.0);
    for constants in [NullSpace::constant(gpu, 16)?, NullSpace::new_async(16, &gpu.upload(&[3.0; 16])?).await?] {
        let mut found = gpu.upload(&[5.0; 16])?;
        Cg::new(&a).null_space(&constants).solve_async(&b, &mut found).await?;
        assert_close(&found.read()?.await?, &mapped(&x, |value| value - mean), 1e-3, "a ring");
    }
    Ok(())
}

async fn a_solve_can_be_cancelled(gpu: &Gpu) -> Result<()> {
    let a = Csr::<f32>::new(gpu, &Stencil::Poisson2d.triplets(SIDE)?)?;
    let (b, mut x) = (gpu.upload(&numbers(1, ROWS))?, gpu.zeros(ROWS)?);
    let outcome = Cg::new(&a).on_progress(|_| ControlFlow::Break(())).solve_async(&b, &mut x).await;
    assert!(matches!(outcome, Err(Error::NotConverged { report, .. }) if report.status == Status::Cancelled));

    // A right-hand side of zeros ends in a wait with nothing to read.
    Cg::new(&a).solve_async(&gpu.zeros(ROWS)?, &mut x).await?;
    assert_eq!(x.read()?.await?, [0.0; ROWS]);
    Ok(())
}

async fn cg_solves_in_software_f64(gpu: &Gpu) -> Result<()> {
    let (Problem { a, b, x }, mut found) = (Problem::<f64>::new(gpu)?, gpu.zeros(ROWS)?);
    Cg::new(&a).precondition(&Jacobi::new_async(&a).await?).tolerance(1e-13).solve_async(&b, &mut found).await?;
    assert_close(&found.read()?.await?, &x, 1e-11, "cg");
    Ok(())
}

mod manual {
    include!(concat!(env!("OUT_DIR"), "/example.rs"));
}

async fn the_manuals_example_runs(_: &Gpu) -> Result<()> {
    // By symmetry, the corners, edges and centre have 4 c − 2 e = 4 e − 2 c − m = 4 m − 4 e = 1.
    let (corner, edge, middle) = (11.0 / 16.0, 7.0 / 8.0, 9.0 / 8.0);
    let expected = [corner, edge, corner, edge, middle, edge, corner, edge, corner];
    assert_close(&manual::temperatures(3).await.expect("it solves"), &expected, 1e-3, "a plate");
    Ok(())
}
