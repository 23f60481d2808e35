//! The automatic choice.

use lanework::io::Triplets;
use lanework::solve::{Attempt, Auto, Ic, Method, Preconditioning, Status};
use lanework::sparse::Csr;
use lanework::{Error, Feature, Gpu};

use super::{convection, host_residual, report_of};
use crate::support::{gpu, matrix_case, open};

fn story(attempts: &[Attempt]) -> Vec<String> {
    let ending = |attempt: &Attempt| attempt.outcome.as_ref().map_or("failed", |report| report.status.name());
    attempts.iter().map(|attempt| format!("{}: {}", attempt.name(), ending(attempt))).collect()
}

/// Solves in full precision, whatever the device, and checks the residual on the host.
fn solve(
    matrix: &Triplets<f64>,
    host_b: &[f64],
    configure: impl for<'a> FnOnce(Auto<'a, f64>) -> Auto<'a, f64>,
) -> Vec<String> {
    let (a, b, mut x) =
        (Csr::new(gpu(), matrix).unwrap(), gpu().upload(host_b).unwrap(), gpu().zeros(matrix.columns()).unwrap());
    let mut auto = configure(Auto::new(&a).mixed_precision(false));
    let report = report_of(auto.solve(&b, &mut x));
    assert!((host_residual(matrix, host_b, &x.to_vec().unwrap()) - report.relative_residual).abs() < 1e-12, "{report}");
    story(auto.attempts())
}

/// A cyclic shift of 64 places, on which GMRES(30) makes no progress from a unit vector.
fn shift() -> (Triplets<f64>, Vec<f64>) {
    let matrix = Triplets::from_entries(64, 64, (0..64).map(|row| (row, (row + 1) % 64, 2.0))).unwrap();
    (matrix, (0..64).map(|row| f64::from(row == 0)).collect())
}

#[test]
fn the_choice_follows_symmetry_the_diagonal_and_the_shape_at_any_scale() {
    for (speed, scale, expected) in [(0.0, -1e150, "cg with jacobi"), (0.2, 1e-150, "bicgstab with jacobi")] {
        let (matrix, b) = convection(speed.into(), scale);
        assert_eq!(solve(&matrix, &b, |auto| auto), [format!("{expected}: converged")]);
    }
    assert_eq!(solve(&matrix_case("sv05_missing_diagonal"), &[5.0, 7.0, 3.0], |auto| auto), ["minres: converged"]);
    assert_eq!(solve(&matrix_case("sv04_breakdown"), &[1.0, 0.0], |auto| auto), ["gmres: converged"]);
    let tall = Triplets::from_csr(1, &[0, 1, 2], &[0, 0], &[1.0, 1.0]).unwrap();
    assert_eq!(solve(&tall, &[1.0, 2.0], |auto| auto), ["lsqr with qr: converged"]);
}

#[test]
fn a_stall_falls_back_to_spike_which_is_kept_for_the_next_side() {
    let (matrix, host_b) = shift();
    let (a, b, mut x) = (Csr::new(gpu(), &matrix).unwrap(), gpu().upload(&host_b).unwrap(), gpu().zeros(64).unwrap());
    let mut auto = Auto::new(&a).mixed_precision(false);
    let report = auto.solve(&b, &mut x).unwrap();
    assert_eq!(story(auto.attempts()), ["gmres: stagnated", "bicgstab with spike: converged"]);
    assert_eq!((report.method, report.iterations, report.history.len()), ("spike", 31, 32));
    assert!(host_residual(&matrix, &host_b, &x.to_vec().unwrap()) < 1e-15);
    assert_eq!(auto.solve(&b, &mut gpu().zeros(64).unwrap()).unwrap().iterations, 1);
}

#[test]
fn what_is_fixed_stays_and_a_limit_covers_all_attempts() {
    let (matrix, b) = shift();
    assert_eq!(solve(&matrix, &b, |auto| auto.max_iterations(10)), ["gmres: iteration_limit"]);
    assert_eq!(solve(&matrix, &b, |auto| auto.method(Method::GMRES)), ["gmres: stagnated"]);
    assert_eq!(solve(&matrix, &b, |auto| auto.preconditioning(Preconditioning::Lu)), ["gmres with lu: converged"]);
}

#[test]
fn incomplete_cholesky_is_shifted_where_it_breaks_down() {
    // Kershaw's matrix (1978) is positive definite, but the last pivot of its IC(0) is −5.
    let rows = [[3.0, -2.0, 0.0, 2.0], [-2.0, 3.0, -2.0, 0.0], [0.0, -2.0, 3.0, -2.0], [2.0, 0.0, -2.0, 3.0]];
    let entries = (0..16).map(|index| (index / 4, index % 4, rows[index / 4][index % 4]));
    let matrix = Triplets::from_entries(4, 4, entries.filter(|entry| entry.2 != 0.0)).unwrap();
    assert!(matches!(Ic::new(&Csr::new(gpu(), &matrix).unwrap()), Err(Error::ZeroPivot { row: 3, .. })));
    let story = solve(&matrix, &[1.0, 2.0, 3.0, 4.0], |auto| auto.preconditioning(Preconditioning::Ic0));
    assert_eq!(story, ["cg with ic0: converged"]);
}

#[test]
fn a_singular_or_non_finite_system_says_so() {
    let outcome = |name, b: &[f64]| {
        let a = Csr::new(gpu(), &matrix_case(name)).unwrap();
        let mut auto = Auto::new(&a).mixed_precision(false);
        (auto.solve(&gpu().upload(b).unwrap(), &mut gpu().zeros(b.len()).unwrap()), auto.attempts().len())
    };
    assert!(matches!(outcome("sv08_inconsistent", &[1.0; 3]), (Err(Error::Singular { .. }), 1)));
    for (name, b) in [("sv07_nan_value", &[1.0; 2][..]), ("sv03_half_step", &[1.0, f64::NAN, 1.0])] {
        let (result, attempts) = outcome(name, b);
        assert_eq!((report_of(result).status, attempts), (Status::NonFinite, 1));
    }
}

#[test]
fn without_native_f64_corrections_are_in_single_precision_even_beyond_its_range() {
    let gpu = open(Gpu::builder().without(Feature::F64));
    let (matrix, host_b) = convection::<f64>(0.0.into(), 1e100);
    let (a, b, mut x) = (Csr::new(&gpu, &matrix).unwrap(), gpu.upload(&host_b).unwrap(), gpu.zeros(400).unwrap());
    let mut auto = Auto::new(&a).tolerance(1e-12);
    auto.solve(&b, &mut x).unwrap();
    assert_eq!(story(auto.attempts()), ["cg with jacobi, in mixed precision: converged"]);
    assert!(host_residual(&matrix, &host_b, &x.to_vec().unwrap()) <= 1e-12);
}
