//! What cannot be factored or solved.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use lanework::io::Triplets;
use lanework::solve::{Direct, DirectOptions, DirectProgress, Factoring, FillOrder, Status};
use lanework::sparse::{Csr, Stencil};
use lanework::{Error, Result};

use super::{factored, full};
use crate::solve::report_of;
use crate::support::gpu;

fn from_rows<const N: usize>(rows: &[[f32; N]]) -> Triplets<f32> {
    let entries = rows.as_flattened().iter().enumerate().map(|(at, &value)| (at / N, at % N, value));
    Triplets::from_entries(rows.len(), N, entries.filter(|entry| entry.2 != 0.0)).unwrap()
}

fn solve(matrix: &Triplets<f32>, options: DirectOptions, b: &[f32]) -> Result<Vec<f32>> {
    let mut x = gpu().zeros(b.len())?;
    Direct::with(&Csr::new(gpu(), matrix)?, options)?.solve(&gpu().upload(b)?, &mut x)?;
    x.to_vec()
}

#[test]
fn a_singular_system_fails_unless_it_has_a_solution() {
    for matrix in [
        from_rows(&[[1.0, 2.0], [2.0, 4.0]]),
        from_rows(&[[1.0, 3.0], [2.0, 6.0]]),
        from_rows(&[[1.0, 3.0], [0.0, 0.0]]),
    ] {
        let error = solve(&matrix, full(), &[1.0, 1.0]).unwrap_err();
        assert!(matches!(error, Error::Singular { .. }), "{error}");
    }
    // An x of 10¹⁵ along the null vector leaves a computed residual of exactly zero.
    let counting = Triplets::from_entries(3, 3, (0..9).map(|at| (at / 3, at % 3, at as f64 + 1.0))).unwrap();
    let outcome =
        factored(&counting, full()).solve(&gpu().upload(&[1.0, 0.0, 0.0]).unwrap(), &mut gpu().zeros(3).unwrap());
    assert!(matches!(outcome, Err(Error::Singular { .. })), "{outcome:?}");

    let x = solve(&from_rows(&[[1.0, 2.0], [2.0, 4.0]]), full(), &[1.0, 2.0]).unwrap();
    assert!((x[0] + 2.0 * x[1] - 1.0).abs() < 1e-5);
}

#[test]
fn a_matrix_that_does_not_suit_its_options_is_refused_with_the_cause() {
    let (indefinite, general) = (from_rows(&[[1.0, 0.0], [0.0, -1.0]]), from_rows(&[[1.0, 2.0], [0.0, 1.0]]));
    for (matrix, options, cause) in [
        (&indefinite, full().factoring(Factoring::Cholesky), "not positive definite, as row 1"),
        (&general, full().factoring(Factoring::Cholesky), "not Hermitian"),
        (&general, full().factoring(Factoring::Symmetric), "not symmetric"),
        (&general, full().order(FillOrder::Given([1, 1].into())), "leaves out column 0"),
        (&general, full().order(FillOrder::Given([0].into())), "has length 1"),
        (&from_rows(&[[1.0, 2.0, 3.0], [0.0, 1.0, 0.0]]), full(), "needs a square matrix"),
        (&from_rows(&[[1.0, 2.0], [f32::NAN, 1.0]]), full(), "entry (1, 0)"),
    ] {
        let error = solve(matrix, options, &[1.0; 2]).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(solve(&general, full(), &[1.0; 3]).unwrap_err().to_string().contains("has length 3"));
    assert!(solve(&from_rows::<0>(&[]), full(), &[]).unwrap().is_empty());
    assert_eq!(solve(&general, full(), &[0.0; 2]).unwrap(), [0.0; 2]);
}

#[test]
fn bad_new_values_leave_the_old_factors() {
    let good = Triplets::from_entries(40, 40, (0..40).map(|row| (row, row, 2.0f32))).unwrap();
    let (mut factors, b, mut x) =
        (factored(&good, full()), gpu().upload(&[1.0; 40]).unwrap(), gpu().zeros(40).unwrap());
    for (place, value, cause) in
        [((3, 30), 1.0, "entry (3, 30), counting from 0, is not in the pattern"), ((7, 7), f32::NAN, "entry (7, 7)")]
    {
        let bad = Triplets::from_entries(40, 40, good.iter().chain([(place.0, place.1, value)])).unwrap();
        let error = factors.refactor(&Csr::new(gpu(), &bad).unwrap()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        x.write(&[0.0; 40]).unwrap();
        factors.solve(&b, &mut x).unwrap();
        assert_eq!(x.to_vec().unwrap(), [0.5; 40]);
    }
    factors.refactor(&Csr::new(gpu(), &good).unwrap()).and_then(|()| factors.solve(&b, &mut x)).unwrap();
    assert_eq!(x.to_vec().unwrap(), [0.5; 40]);
    let report = report_of(factors.solve(&gpu().upload(&[f32::NAN; 40]).unwrap(), &mut x));
    assert_eq!(report.status, Status::NonFinite);
}

#[test]
fn a_cancelled_refactoring_leaves_the_old_factors() {
    let diagonal = |value: f32| Triplets::from_entries(40, 40, (0..40).map(|row| (row, row, value))).unwrap();
    let cancels = Arc::new(AtomicBool::new(false));
    let seen = cancels.clone();
    let answer = move |_| if seen.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    let mut factors = factored(&diagonal(2.0), full().on_progress(answer));
    cancels.store(true, Relaxed);
    assert!(matches!(factors.refactor(&Csr::new(gpu(), &diagonal(4.0)).unwrap()), Err(Error::Cancelled { .. })));
    cancels.store(false, Relaxed);
    let mut x = gpu().zeros(40).unwrap();
    factors.solve(&gpu().upload(&[1.0; 40]).unwrap(), &mut x).unwrap();
    assert_eq!(x.to_vec().unwrap(), [0.5; 40]);
}

#[test]
fn each_phase_can_be_cancelled() {
    let matrix = Stencil::Poisson2d.triplets(6).unwrap();
    for phase in [
        DirectProgress::Analysing,
        DirectProgress::Factoring(0.0),
        DirectProgress::Factoring(1.0),
        DirectProgress::Refining,
    ] {
        let options = full()
            .on_progress(move |now| if now == phase { ControlFlow::Break(()) } else { ControlFlow::Continue(()) });
        assert!(matches!(solve(&matrix, options, &[1.0; 36]), Err(Error::Cancelled { .. })), "{phase:?}");
    }
}
