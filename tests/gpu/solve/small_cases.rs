//! The small cases of `tests/data/matrix-cases`, and other ways to fail, for every method.

use std::ops::ControlFlow;

use lanework::io::Triplets;
use lanework::solve::{Method, Report, Solver, Status};
use lanework::sparse::Csr;

use super::{convection, host_residual, run_method};
use crate::support::{assert_close, gpu, matrix_case};

const ZEROS: [f64; 3] = [0.0; 3];
const COUNTING: [f64; 3] = [1.0, 2.0, 3.0];

/// Whether the method's steps follow from the residuals, rather than from bounds on the spectrum.
fn is_krylov(method: Method) -> bool {
    method != Method::CHEBYSHEV && method != Method::FIXED_POINT
}

/// Whatever happens, x is finite and the report has its true residual.
fn solve(method: Method, name: &str, b: &[f64], guess: &[f64]) -> (Report, Vec<f64>) {
    let matrix = matrix_case(name);
    let (report, x) = run_method(method, (&matrix, None), (b, guess), |solver| solver.max_iterations(60));
    assert!(x.iter().all(|value| value.is_finite()), "{name}: {report}");
    let residual = host_residual(&matrix, b, &x);
    assert!(residual.is_nan() || (residual - report.relative_residual).abs() < 1e-9 * (1.0 + residual), "{report}");
    (report, x)
}

#[test]
fn solvable_cases_end_within_their_iterations() {
    for &method in Method::ALL {
        let mut cases = vec![
            ("sv01_zero_rhs", ZEROS, ZEROS, 0, ZEROS),
            ("sv02_exact_guess", [2.0, 4.0, 10.0], COUNTING, 0, COUNTING),
        ];
        if is_krylov(method) {
            cases.extend([
                ("sv03_half_step", [2.0, 4.0, 6.0], ZEROS, 1, COUNTING),
                ("sv05_missing_diagonal", [5.0, 7.0, 3.0], ZEROS, 3, COUNTING),
                ("sv06_zero_pivot", [3.0, 6.0, 5.0], ZEROS, 3, COUNTING),
                ("sv08_inconsistent", [-1.0, 0.0, 1.0], ZEROS, 1, [-1.0, 0.0, 1.0]),
            ]);
            assert_close(&solve(method, "sv10_star", &[1.0; 601], &[0.0; 601]).1, [(1.0.into(), 1e-9); 601], "star");
        }
        for (name, b, guess, most, solution) in cases {
            let (report, x) = solve(method, name, &b, &guess);
            // LSQR aims at the rounding errors.
            let most = most + usize::from(method == Method::LSQR && most > 0);
            assert!(report.status == Status::Converged && report.iterations <= most, "{name}: {report}");
            assert_close(&x, solution.map(|value| (value.into(), 1e-9)), format_args!("{name}: {report}"));
        }
    }
    for method in [Method::CHEBYSHEV, Method::FIXED_POINT.relaxation(0.5)] {
        assert_eq!(solve(method, "sv03_half_step", &[2.0, 4.0, 6.0], &ZEROS).0.status, Status::Converged);
    }
}

#[test]
fn a_nan_or_an_inconsistent_side_is_never_a_success() {
    for &method in Method::ALL {
        let (report, _) = solve(method, "sv07_nan_value", &[1.0; 2], &[0.0; 2]);
        assert_eq!((report.status, report.iterations), (Status::NonFinite, 0), "{report}");
        let (report, _) = solve(method, "sv08_inconsistent", &[1.0; 3], &ZEROS);
        assert!(report.relative_residual >= 0.999_999, "{report}");
        // As a problem of least squares, x = 0 solves it.
        assert_eq!(report.status == Status::Converged, method == Method::LSQR, "{report}");
    }
}

#[test]
fn a_rotation_ends_each_method_in_its_own_way() {
    let line = |&method: &Method| {
        let (report, _) = solve(method, "sv04_breakdown", &[1.0, 0.0], &[0.0; 2]);
        format!("{} {}", report.method, report.status.name())
    };
    let others = [Method::GMRES.restart(1), Method::FIXED_POINT.relaxation(2.0)];
    insta::assert_snapshot!(Method::ALL.iter().chain(&others).map(line).collect::<Vec<_>>().join("\n"), @r"
    cg breakdown
    fcg breakdown
    cr breakdown
    minres iteration_limit
    bicgstab breakdown
    qmrcgstab breakdown
    gmres converged
    fgmres converged
    idr converged
    chebyshev breakdown
    fixed-point diverged
    lsqr converged
    gmres stagnated
    fixed-point diverged
    ");
    let (report, x) = solve(Method::GMRES.restart(2), "sv04_breakdown", &[1.0, 0.0], &[0.0; 2]);
    assert_eq!((report.iterations, x), (2, vec![0.0, 1.0]));
}

#[test]
fn a_tolerance_below_rounding_is_never_met_and_a_callback_cancels() {
    let (mut matrix, b) = convection::<f32>(0.0.into(), 0.1);
    (0..400).for_each(|row| matrix.push(row, row, 0.6).unwrap());
    for &method in Method::ALL {
        let (report, _) = run_method(method, (&matrix, None), (&b, &[0.0; 400]), |solver| solver.tolerance(1e-12));
        assert!(report.status == Status::Stagnated && report.relative_residual < 1e-6, "{report}");
        let (report, x) = run_method(method, (&matrix, None), (&b, &[0.0; 400]), |solver| {
            solver.tolerance(0.0).on_progress(|_| ControlFlow::Break(()))
        });
        assert!(report.status == Status::Cancelled && host_residual(&matrix, &b, &x) < 0.1, "{report}");
    }
}

#[test]
fn settings_out_of_range_are_named_and_no_rows_need_no_iteration() {
    let a = Csr::<f64>::new(gpu(), &matrix_case("sv03_half_step")).unwrap();
    let (b, mut x) = (gpu().zeros(3).unwrap(), gpu().zeros(3).unwrap());
    let methods = [
        Method::GMRES.restart(0),
        Method::IDR.shadows(9),
        Method::CHEBYSHEV.bounds(-1.0..=1.0),
        Method::FIXED_POINT.relaxation(f64::NAN),
        Method::LSQR,
    ];
    let errors = methods.map(|method| Solver::new(method, &a).solve(&b, &mut x).unwrap_err().to_string());
    insta::assert_snapshot!(errors.join("\n"), @r"
    GMRES's restart is 0, but it must be from 1 to 1024
    IDR's number of shadows is 9, but it must be from 1 to 8
    Chebyshev's bounds are -1 and 1, but they must be finite, in order and of one sign
    the relaxation is NaN, but it must be finite and not zero
    lsqr needs the matrix's adjoint; start from `Lsqr::new`
    ");
    for &method in Method::ALL {
        let (report, _) = run_method::<f64>(method, (&Triplets::new(0, 0).unwrap(), None), (&[], &[]), |solver| solver);
        assert_eq!((report.status, report.iterations), (Status::Converged, 0));
    }
}
