//! A solve that cannot succeed says why, and leaves its best x.

use std::ops::ControlFlow;

use lanework::io::Triplets;
use lanework::solve::{Cg, Jacobi, Status};
use lanework::sparse::{Csr, Stencil};
use lanework::{Error, Gpu, Limit};

use super::{host_residual, report_of, run};
use crate::support::{Random, gpu, matrix_case, open};

#[test]
fn a_zero_curvature_is_a_breakdown() {
    let (report, x) = run(&matrix_case("sv04_breakdown"), &[1.0, 0.0], &[0.0; 2], false, |cg| cg);
    assert_eq!((report.status, x), (Status::Breakdown, vec![0.0; 2]));
    insta::assert_snapshot!(report, @"cg broke down after 0 iterations with a relative residual of 1.00e0; the matrix may be singular or unsuited to this method");
}

#[test]
fn an_inconsistent_system_never_converges() {
    for jacobi in [false, true] {
        let (report, x) = run(&matrix_case("sv08_inconsistent"), &[1.0; 3], &[0.0; 3], jacobi, |cg| cg);
        assert!(report.status != Status::Converged && report.relative_residual >= 0.999_999, "{report}");
        assert!(x.iter().all(|value| value.is_finite()));
    }
}

#[test]
fn a_growing_residual_is_divergence_and_the_guess_comes_back() {
    // The first step divides by a curvature that has nearly cancelled.
    let matrix = Triplets::from_csr(2, &[0, 1, 2], &[0, 1], &[1.0, -1.0 + 1e-12]).unwrap();
    let (report, x) = run(&matrix, &[1.0, 1.0], &[0.0; 2], false, |cg| cg);
    assert_eq!((report.status, report.relative_residual, x), (Status::Diverged, 1.0, vec![0.0; 2]));
}

#[test]
fn a_nan_stops_the_solve_at_the_first_check() {
    let (report, x) = run(&matrix_case("sv07_nan_value"), &[1.0; 2], &[0.0; 2], false, |cg| cg);
    assert_eq!((report.status, report.iterations, x), (Status::NonFinite, 0, vec![0.0; 2]));
    let (report, _) = run(&matrix_case("sv03_half_step"), &[1.0, f64::INFINITY, 1.0], &[0.0; 3], false, |cg| cg);
    assert_eq!(report.status, Status::NonFinite);
}

#[test]
fn a_tolerance_below_rounding_is_stagnation_and_not_success() {
    let matrix = Stencil::Poisson2d.triplets::<f32>(24).unwrap();
    let b = Random(1).scalars::<f32>(matrix.rows());
    for tolerance in [1e-8, 0.0] {
        let (report, x) = run(&matrix, &b, &vec![0.0; b.len()], true, |cg| cg.tolerance(tolerance));
        assert_eq!(report.status, Status::Stagnated, "{report}");
        assert!((1e-8..1e-5).contains(&report.relative_residual) && host_residual(&matrix, &b, &x) < 1e-5);
    }
}

#[test]
fn progress_comes_in_batches_and_can_cancel() {
    let matrix = Stencil::Poisson2d.triplets::<f64>(40).unwrap();
    let host_b = Random(2).scalars(matrix.rows());
    let (a, b) = (Csr::new(gpu(), &matrix).unwrap(), gpu().upload(&host_b).unwrap());
    let (mut x, mut seen) = (gpu().zeros(a.rows()).unwrap(), Vec::new());
    let stop_below_a_hundredth = |progress: lanework::solve::Progress| {
        seen.push(progress);
        if progress.relative_residual < 0.01 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let report = report_of(Cg::new(&a).on_progress(stop_below_a_hundredth).solve(&b, &mut x));
    assert_eq!(report.status, Status::Cancelled);
    assert!(seen[0].iterations > 1 && seen.is_sorted_by(|a, b| a.iterations < b.iterations));
    assert!(report.iterations >= seen[seen.len() - 1].iterations);
    assert!((host_residual(&matrix, &host_b, &x.to_vec().unwrap()) / report.relative_residual - 1.0).abs() < 1e-6);
}

#[test]
fn jacobi_names_the_first_row_without_a_diagonal() {
    let error = Jacobi::new(&Csr::new(gpu(), &matrix_case("sv05_missing_diagonal")).unwrap()).unwrap_err();
    assert!(matches!(error, Error::ZeroDiagonal { row: 2, .. }));
    insta::assert_snapshot!(error, @"row 2 (counting from 0) has no diagonal entry to divide by; solve without this preconditioner");
    let stored_zeros = Triplets::from_csr(3, &[0, 1, 2, 3], &[0, 1, 2], &[1.0f32, -0.0, 0.0]).unwrap();
    assert!(matches!(Jacobi::new(&Csr::new(gpu(), &stored_zeros).unwrap()), Err(Error::ZeroDiagonal { row: 1, .. })));
}

#[test]
fn arguments_that_do_not_fit_are_named() {
    let matrix = |side| Csr::<f32>::new(gpu(), &Stencil::Poisson2d.triplets(side).unwrap()).unwrap();
    let (a, other, wide) = (matrix(2), matrix(3), Csr::new(gpu(), &Triplets::new(4, 5).unwrap()).unwrap());
    let (b, mut x) = (gpu().upload(&[1.0; 4]).unwrap(), gpu().zeros(4).unwrap());
    let errors = [
        Cg::new(&wide).solve(&b, &mut x),
        Cg::new(&other).solve(&b, &mut x),
        Cg::new(&a).solve(&b, x.slice_mut(1..).unwrap()),
        Cg::new(&a).precondition(&other).solve(&b, &mut x),
        Cg::new(&a).tolerance(f64::NAN).solve(&b, &mut x),
    ];
    insta::assert_snapshot!(errors.map(|outcome| outcome.unwrap_err().to_string()).join("\n"), @r"
    cg needs a square matrix, but this one is 4 x 5
    the right-hand side has length 4, but 9 is needed
    the solution vector has length 3, but 4 is needed
    the preconditioner is 9 x 9, but the matrix is 4 x 4
    the tolerance is NaN, but it must be finite and not negative
    ");
    let mut elsewhere = open(Gpu::builder()).zeros(4).unwrap();
    assert!(matches!(Cg::new(&a).solve(&b, &mut elsewhere), Err(Error::WrongDevice { .. })));
}

#[test]
fn running_out_of_memory_leaves_the_guess() {
    let gpu = open(Gpu::builder().limit(Limit::MemoryBytes, 2_400_000));
    let a = Csr::<f32>::new(&gpu, &Stencil::Poisson2d.triplets(200).unwrap()).unwrap();
    let (b, mut x) = (gpu.upload(&vec![1.0; a.rows()]).unwrap(), gpu.upload(&vec![2.0; a.rows()]).unwrap());
    assert!(matches!(Cg::new(&a).solve(&b, &mut x), Err(Error::OutOfMemory { .. })));
    assert_eq!(x.to_vec().unwrap(), vec![2.0; a.rows()]);
}
