//! The solver that owns its matrix. Each b is made on the host from a known x.

use std::ops::ControlFlow::{Break, Continue};

use lanework::io::Triplets;
use lanework::solve::{
    Algorithm, LinearSystem, Method, NullSpace, Precision, Preconditioning, Settings, SpikeOptions, Status,
};
use lanework::sparse::Stencil;
use lanework::{Array, Error};

use super::{convection, host_residual, report_of};
use crate::support::{Random, gpu, host_product};

fn full() -> Settings {
    Settings::new().precision(Precision::Full)
}

fn system(matrix: &Triplets<f64>, settings: Settings) -> LinearSystem<f64> {
    LinearSystem::from_triplets(gpu(), matrix, settings).unwrap()
}

fn scattered(len: usize) -> Vec<f64> {
    (0..len).map(|index| (index as f64 * 12.9898).sin()).collect()
}

/// The right-hand sides whose solutions are `exact`, and a guess of zero.
fn vectors(matrix: &Triplets<f64>, exact: &[f64]) -> (Array<f64>, Array<f64>) {
    let b = Vec::from_iter(exact.chunks(matrix.columns()).flat_map(|x| host_product(matrix, x)).map(|b| b.re));
    (gpu().upload(&b).unwrap(), gpu().zeros(exact.len()).unwrap())
}

fn values_of(matrix: &Triplets<f64>) -> Array<f64> {
    let mut sorted = matrix.clone();
    sorted.sum_duplicates();
    gpu().upload(&Vec::from_iter(sorted.iter().map(|entry| entry.2))).unwrap()
}

#[track_caller]
fn assert_near(x: &Array<f64>, exact: &[f64]) {
    let x = x.to_vec().unwrap();
    assert!(x.len() == exact.len() && x.iter().zip(exact).all(|(x, exact)| (x - exact).abs() < 1e-5), "{x:?}");
}

#[test]
fn a_system_moves_to_another_thread_and_solves_many_columns_in_one_attempt() {
    let (matrix, exact) = (Stencil::Poisson2d.triplets(7).unwrap(), scattered(3 * 49));
    let (mut system, (b, mut x)) = (system(&matrix, full()), vectors(&matrix, &exact));
    let worker = std::thread::spawn(move || (system.solve(&b, &mut x).unwrap(), system, x));
    let (report, system, x) = worker.join().unwrap();
    assert_near(&x, &exact);
    let details = system.details();
    assert_eq!((details.attempts.len(), details.used().unwrap().columns.clone()), (1, 0..3));
    let residuals = details.columns.iter().map(|column| column.report.relative_residual);
    assert_eq!(residuals.fold(0.0, f64::max), report.relative_residual);
}

#[test]
fn a_column_that_defeats_the_first_plan_hands_the_rest_to_the_next() {
    // CG finds an eigenvector at once.
    let (line, mode) =
        (super::auto::line(2.0).0, (1..=2100).map(|at| (f64::from(at) * 700.0 * std::f64::consts::PI / 2101.0).sin()));
    let exact = [mode.collect(), Random(3).scalars(2 * 2100)].concat();
    let (mut system, (b, mut x)) = (system(&line, full()), vectors(&line, &exact));
    system.solve(&b, &mut x).unwrap();
    assert_near(&x, &exact);
    let details = system.details();
    assert_eq!(Vec::from_iter(details.attempts.iter().map(|attempt| attempt.columns.clone())), [0..2, 1..3]);
    let sources = Vec::from_iter(details.columns.iter().map(|column| (column.attempt, column.report.method)));
    assert_eq!(sources, [(0, "cg"), (1, "direct"), (1, "direct")]);
}

#[test]
fn a_column_that_fails_does_not_stop_the_others() {
    let diagonal = Triplets::from_entries(8, 8, (0..8).map(|row| (row, row, 1.0 + row as f64))).unwrap();
    let exact = [scattered(8), (0..8).map(|row| f64::from(row == 3)).collect()].concat();
    let settings = full().method(Method::CG).preconditioner(Preconditioning::None).max_iterations(2);
    let (mut system, (b, mut x)) = (system(&diagonal, settings), vectors(&diagonal, &exact));
    assert_eq!(report_of(system.solve(&b, &mut x)).status, Status::IterationLimit);
    assert_eq!((system.details().worst(), system.details().columns[1].report.status), (Some(0), Status::Converged));
    assert!((x.to_vec().unwrap()[8 + 3] - 1.0).abs() < 1e-12);
    system.set_max_iterations(None);
    system.solve(&b, &mut x).unwrap();
    assert_near(&x, &exact);
}

#[test]
fn new_values_update_the_preconditioner() {
    let (old, new) = (convection::<f64>(0.2.into(), 1.0).0, convection::<f64>(0.4.into(), 1e3).0);
    let exact = scattered(400);
    let choices = [
        full().preconditioner(Preconditioning::Amg),
        full().method(Algorithm::Direct),
        full().method(Algorithm::Spike),
        full().precision(Precision::Mixed).preconditioner(Preconditioning::Jacobi),
    ];
    for settings in choices {
        let mut system = system(&old, settings.tolerance(1e-10));
        let (b, mut x) = vectors(&old, &exact);
        system.solve(&b, &mut x).unwrap();
        system.update(&values_of(&new)).unwrap();
        let (b, mut x) = vectors(&new, &exact);
        system.solve(&b, &mut x).unwrap();
        assert_near(&x, &exact);
        assert_eq!(Vec::from_iter(system.details().attempts.iter().map(|attempt| attempt.updated)), [true]);
    }
}

#[test]
fn values_that_no_longer_suit_the_choice_get_another() {
    let square = |[a, b, c, d]: [f64; 4]| Triplets::from_csr(2, &[0, 2, 4], &[0, 1, 0, 1], &[a, b, c, d]).unwrap();
    // Symmetric factors give way for an unsymmetric matrix, and SPIKE's matching for one with zeros on the diagonal.
    for (settings, new, method) in
        [(full(), [4.0, 3.0, -2.0, 3.0], "direct"), (full().method(Algorithm::Spike), [0.0, 2.0, 3.0, 0.0], "spike")]
    {
        let (old, new) = (square([4.0, 1.0, 1.0, 3.0]), square(new));
        let (mut system, (b, mut x)) = (system(&old, settings), vectors(&old, &[1.0, 2.0]));
        system.solve(&b, &mut x).unwrap();
        system.update(&values_of(&new)).unwrap();
        assert_eq!(system.solve(&vectors(&new, &[-3.0, 5.0]).0, &mut x).unwrap().method, method);
        assert_near(&x, &[-3.0, 5.0]);
    }
}

#[test]
fn a_preconditioner_that_fails_after_an_update_is_built_afresh() {
    // Only the diagonal is factored. The old matching leaves the tiny entries there, and a new one moves the shift there.
    let cycle = |diagonal: f64, shift: f64| {
        let entries = (0..64).flat_map(|row| [(row, row, diagonal), (row, (row + 1) % 64, shift)]);
        Triplets::from_entries(64, 64, entries).unwrap()
    };
    let (old, new, exact) = (cycle(2.0, 1e-9), cycle(1e-9, 2.0), scattered(64));
    let mut system = system(&old, full().method(Algorithm::Spike).spike(SpikeOptions::new().max_bandwidth(0)));
    let (b, mut x) = vectors(&old, &exact);
    system.solve(&b, &mut x).unwrap();
    system.update(&values_of(&new)).unwrap();
    let unit = Vec::from_iter((0..64).map(|row| f64::from(row == 0)));
    let (b, mut x) = vectors(&new, &unit);
    system.solve(&b, &mut x).unwrap();
    assert_near(&x, &unit);
    assert_eq!(Vec::from_iter(system.details().attempts.iter().map(|attempt| attempt.updated)), [true, false]);
}

#[test]
fn an_absolute_tolerance_ends_the_solve_in_the_units_of_b() {
    let (matrix, host_b) = convection::<f64>(0.0.into(), 1.0);
    let norm = host_b.iter().copied().fold(0.0, f64::hypot);
    let (b, mut x) = (gpu().upload(&host_b).unwrap(), gpu().zeros(400).unwrap());
    let mut system = system(&matrix, full().method(Method::CG).tolerance(0.0).absolute_tolerance(0.5));
    assert!(!system.solve(&b, &mut x).unwrap().limited_by_rounding);
    let left = norm * host_residual(&matrix, &host_b, &x.to_vec().unwrap());
    assert!((0.05..=0.5).contains(&left), "{left}");
    assert_eq!(system.solve(&b, &mut x).unwrap().iterations, 0);
}

#[test]
fn a_fit_takes_many_columns_and_does_not_hold_its_normal_residual_to_the_absolute_tolerance() {
    // The line through (0, 0), (1, 1), (2, 1) is 1/6 + t/2, and leaves 0.41. Its guess has a normal residual under 0.3.
    let matrix = Triplets::from_csr(2, &[0, 1, 3, 5], &[0, 0, 1, 0, 1], &[1.0, 1.0, 1.0, 1.0, 2.0]).unwrap();
    let (b, mut x) =
        (gpu().upload(&[0.0, 1.0, 1.0, 3.0, 5.0, 7.0]).unwrap(), gpu().upload(&[0.2, 0.5, 0.0, 0.0]).unwrap());
    system(&matrix, full().absolute_tolerance(0.3)).solve(&b, &mut x).unwrap();
    assert_near(&x, &[1.0 / 6.0, 0.5, 3.0, 2.0]);
}

#[test]
fn cancelling_names_the_column_and_a_second_call_goes_on() {
    let (matrix, exact) = (Stencil::Poisson2d.triplets(2).unwrap(), scattered(3 * 4));
    let (mut system, (b, mut x)) = (system(&matrix, full().method(Method::CG)), vectors(&matrix, &exact));
    let outcome = system.solve_with_progress(&b, &mut x, |at| if at.column == 1 { Break(()) } else { Continue(()) });
    assert_eq!((report_of(outcome).status, system.details().columns.len()), (Status::Cancelled, 2));
    assert_eq!(x.to_vec().unwrap()[8..], [0.0; 4]);
    system.solve(&b, &mut x).unwrap();
    assert_near(&x, &exact);
}

#[test]
fn a_null_space_makes_a_singular_system_solvable() {
    let matrix = Triplets::from_csr(2, &[0, 2, 4], &[0, 1, 0, 1], &[1.0, -1.0, -1.0, 1.0]).unwrap();
    let (b, mut x) = (gpu().upload(&[2.0, -2.0, 5.0, -3.0]).unwrap(), gpu().zeros(4).unwrap());
    let mut system = system(&matrix, full());
    let error = system.solve(&b, &mut x).unwrap_err();
    assert!(matches!(error, Error::Singular { .. }) && error.to_string().contains("column 1"), "{error}");
    system.set_null_space(NullSpace::constant(gpu(), 2).unwrap()).unwrap();
    system.solve(&b, &mut x).unwrap();
    assert_near(&x, &[1.0, -1.0, 2.0, -2.0]);
}

#[test]
fn bad_input_is_named_and_changes_nothing() {
    let matrix = Triplets::from_csr(2, &[0, 1, 2], &[0, 1], &[2.0, 4.0]).unwrap();
    let (mut system, upload) = (system(&matrix, full()), |values: &[f64]| gpu().upload(values).unwrap());
    let refusal = |matrix, settings| LinearSystem::<f64>::from_triplets(gpu(), matrix, settings).unwrap_err();
    let huge = Triplets::new(1 << 30, 1 << 30).unwrap();
    let errors = [
        (system.solve(&upload(&[1.0; 3]), &mut upload(&[0.0; 3])).unwrap_err(), "needs 2 elements"),
        (system.solve(&upload(&[1.0; 4]), &mut upload(&[0.0; 2])).unwrap_err(), "has length 2, but 4"),
        (system.solve(&upload(&[1.0, 1.0, f64::NAN, 1.0]), &mut upload(&[0.0; 4])).unwrap_err(), "0 of column 1 of b"),
        (system.solve(&upload(&[1.0; 2]), &mut upload(&[0.0, f64::INFINITY])).unwrap_err(), "element 1 of the guess"),
        (system.update(&upload(&[1.0, f64::NAN])).unwrap_err(), "entry (1, 1)"),
        (system.update(&upload(&[1.0])).unwrap_err(), "has length 1, but 2"),
        (system.set_tolerance(-1.0).unwrap_err(), "the tolerance is -1"),
        (system.set_null_space(NullSpace::constant(gpu(), 3).unwrap()).unwrap_err(), "has length 3, but 2"),
        (refusal(&matrix, full().absolute_tolerance(f64::NAN)), "the absolute tolerance is NaN"),
        (refusal(&matrix, full().method(Algorithm::Lu).preconditioner(Preconditioning::Amg)), "its own preconditioner"),
        (refusal(&huge, full()), "fewer entries than rows"),
        ("newton".parse::<Algorithm>().unwrap_err(), "the methods are auto, cg,"),
    ];
    for (error, words) in errors {
        assert!(error.to_string().contains(words), "{error}");
    }
    let mut x = upload(&[0.0; 2]);
    system.solve(&upload(&[2.0, 8.0]), &mut x).unwrap();
    assert_near(&x, &[1.0, 2.0]);
}

#[test]
fn a_prepared_system_has_made_its_choice_or_says_why_it_cannot() {
    let matrix = Stencil::Poisson2d.triplets(6).unwrap();
    let (mut prepared, exact) = (system(&matrix, full()), scattered(36));
    prepared.prepare().unwrap();
    let analysis = prepared.details().used().unwrap().direct.clone().unwrap().analysis;
    assert_eq!(analysis.rows(), 36);
    let (b, mut x) = vectors(&matrix, &exact);
    prepared.solve(&b, &mut x).unwrap();
    assert!(x.to_vec().unwrap().iter().zip(&exact).all(|(x, exact)| (x - exact).abs() < 1e-10));

    let hollow = Triplets::from_entries(2, 2, [(0, 1, 1.0), (1, 0, 1.0)]).unwrap();
    let outcome = system(&hollow, full().preconditioner(Preconditioning::Jacobi)).prepare();
    assert!(matches!(outcome, Err(Error::ZeroDiagonal { row: 0, .. })), "{outcome:?}");
}
