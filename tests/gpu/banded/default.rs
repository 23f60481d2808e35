//! The default method, which must be as trustworthy as LAPACK's.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use lanework::banded::{Band, Factors, Method, Options};
use lanework::{Complex, Error, Gpu, Limit};
use proptest::prelude::*;

use super::host::{HostBand, apply, assert_solves_every_way, distance, solve, try_solve};
use crate::solve::Trigger;
use crate::support::{Random, gpu, open, seeded};

/// The method that the default settles on, once it has solved every way.
#[track_caller]
fn method_for(host: &HostBand<f64>, options: Options) -> Method {
    let factors = Factors::with(&host.upload(), options).unwrap();
    assert_solves_every_way(host, &factors, 2);
    factors.method()
}

#[test]
fn a_dominant_band_is_partitioned_and_truncated() {
    for (rows, width) in [(1500, 8), (1500, 20)] {
        let host = HostBand::<f64>::random(1, rows, width, width, 1.0);
        let factors = Factors::new(&host.upload()).unwrap();
        assert!(factors.partitions() >= 8 && factors.method() == Method::Truncated, "{factors:?}");
        assert!(assert_solves_every_way(&host, &factors, 3) <= 2);
    }
}

#[test]
fn a_laplacian_is_solved_exactly_without_pivoting() {
    assert_eq!(method_for(&HostBand::toeplitz(5000, &[-1.0, 2.0, -1.0]), Options::new()), Method::Exact);
    assert_eq!(method_for(&HostBand::laplacian(1200, 16, 0.0), Options::new()), Method::Exact);
}

#[test]
fn indefinite_bands_and_zero_diagonals_are_solved() {
    for host in [
        HostBand::laplacian(800, 8, 3.7),
        HostBand::laplacian(798, 6, 4.0),
        HostBand::random(2, 700, 4, 4, 0.0),
        HostBand::random(3, 700, 12, 12, 0.01),
        HostBand::toeplitz(1000, &[1.0, 0.0, 1.0]),
    ] {
        method_for(&host, Options::new());
    }
}

#[test]
fn singular_partitions_of_a_regular_matrix_do_no_harm() {
    let exchanges = HostBand::new(42, 1, 1, |i, j| f64::from(i == j ^ 1));
    for host in [HostBand::toeplitz(42, &[1.0, 0.0, 1.0]), exchanges] {
        for partitions in [2, 6, 14] {
            assert_ne!(method_for(&host, Options::new().partitions(partitions)), Method::Pivoted);
        }
    }
}

#[test]
fn a_band_that_needs_exchanges_across_its_cuts_is_reflected() {
    let host = HostBand::<f64>::random(3, 606, 4, 4, 1.0);
    let host =
        HostBand::new(
            606,
            5,
            5,
            |i, j| if (i ^ j) % 2 == 1 && (i ^ 1).abs_diff(j) <= 4 { host.at(i ^ 1, j) } else { 0.0 },
        );
    assert_eq!(method_for(&host, Options::new().partitions(6)), Method::Orthogonal);
}

#[test]
fn badly_scaled_rows_and_columns_lose_no_accuracy() {
    let (plain, scale) = (HostBand::<f64>::random(4, 600, 3, 2, 1.0), |index: usize| 1e5f64.powi(index as i32 % 7 - 3));
    let b = Random(5).scalars(600);
    let solved = |host: HostBand<f64>, b: &[f64]| solve(&Factors::new(&host.upload()).unwrap(), b).0;
    let scaled = |vector: &[f64]| vector.iter().enumerate().map(|(i, value)| scale(i) * value).collect::<Vec<_>>();
    assert!(distance(&solved(plain.map(|i, _, value| scale(i) * value), &scaled(&b)), &plain.solve(&b)) < 1e-13);
    assert!(distance(&scaled(&solved(plain.map(|_, j, value| scale(j) * value), &b)), &plain.solve(&b)) < 1e-13);
    let penalised = plain.map(|i, j, value| if i == j && i % 100 == 0 { 1e30 } else { value });
    assert!(distance(&solved(penalised.clone(), &b), &penalised.solve(&b)) < 1e-13);
}

#[test]
fn a_matrix_near_the_ends_of_the_range_is_solved_even_with_single_precision_factors() {
    for scale in [1e-280, 1e280] {
        let host = HostBand::<f64>::random(5, 300, 2, 2, 1.0).map(|_, _, value| scale * value);
        assert_eq!(method_for(&host, Options::new()), Method::Truncated);
        assert_eq!(method_for(&host, Options::new().single_precision(true)), Method::PivotedPartitions);
    }
}

#[test]
fn a_solve_that_its_factors_cannot_finish_falls_back_to_pivoting() {
    let host = HostBand::<f64>::random(6, 300, 2, 2, 1.0);
    let factors = Factors::with(&host.upload(), Options::new().single_precision(true)).unwrap();
    // In single precision this is zero.
    let b = vec![1e-60; 300];
    let (x, report) = solve(&factors, &b);
    assert_eq!((factors.method(), report.method), (Method::Truncated, Method::Pivoted));
    assert!(host.backward_error(&b, &x) <= 100.0);
}

#[test]
fn a_band_that_needs_pivoting_keeps_its_partitions() {
    let host = HostBand::new(600, 3, 3, |i, j| f64::from(i == j ^ 1) + if i.abs_diff(j) == 3 { 0.4 } else { 0.0 });
    // Boosting at this size spoils every factorisation that doesn't pivot.
    assert_eq!(method_for(&host, Options::new().partitions(6).boost(0.5)), Method::PivotedPartitions);
}

#[test]
fn rounding_to_single_precision_does_not_make_a_matrix_indefinite() {
    let host = HostBand::new(2, 1, 1, |i, j| if i + j == 2 { 1.0 + 1e-10 } else { 1.0 });
    assert_eq!(method_for(&host, Options::new().cholesky(true).single_precision(true)), Method::Pivoted);
}

#[test]
fn a_band_whose_tips_would_not_fit_is_pivoted_instead() {
    // The band and its pivoted factors take 0.9 MB, and the partitions' factors and tips over 1.5 MB with the band.
    let (small, ones) = (open(Gpu::builder().limit(Limit::MemoryBytes, 1_400_000)), [1.0; 8998]);
    let band = Band::from_diagonals(&small, 9000, &[(-2, &ones), (0, &[4.0; 9000]), (2, &ones)]).unwrap();
    let options = Options::new().partitions(3000);
    assert!(matches!(
        Factors::<f64>::with(&band, options.clone().method(Method::Exact)),
        Err(Error::OutOfMemory { .. })
    ));
    assert_eq!(Factors::with(&band, options).unwrap().method(), Method::Pivoted);
}

#[test]
fn singular_matrices_are_errors_wherever_the_fault_lies() {
    let dominant = HostBand::<f64>::random(7, 900, 3, 3, 1.0);
    let neumann =
        HostBand::<f64>::toeplitz(900, &[-1.0, 2.0, -1.0]).map(|i, j, value| value - f64::from(i == j && i % 899 == 0));
    let twin_rows = dominant.map(|i, j, value| match (i, j) {
        (0 | 1, 4) => 0.0,
        (1, _) => dominant.at(0, j),
        _ => value,
    });
    for (host, column) in [
        (neumann, Some(899)),
        (dominant.map(|_, j, value| if j == 500 { 0.0 } else { value }), Some(500)),
        (dominant.map(|i, _, value| if i == 500 { 0.0 } else { value }), None),
        (dominant.map(|_, _, _| 0.0), Some(0)),
        (twin_rows, None),
    ] {
        let Err(Error::Singular { message, .. }) = Factors::new(&host.upload()) else {
            panic!("no error for {column:?}")
        };
        assert!(column.is_none_or(|column| message.contains(&format!("column {column} "))), "{message}");
    }
    let rank_one = HostBand::new(2, 1, 1, |_, j| [Complex::new(0.3f32, 0.7), Complex::new(-1.1, 0.9)][j]);
    assert!(matches!(Factors::new(&rank_one.upload()), Err(Error::Singular { .. })));
}

#[test]
fn an_update_gives_the_bits_of_a_fresh_factorisation() {
    let hosts = [
        HostBand::<f64>::random(8, 800, 4, 4, 1.0),
        HostBand::laplacian(800, 4, 0.4),
        HostBand::new(800, 4, 4, |i, j| f64::from(i == j ^ 3)),
        HostBand::random(9, 800, 4, 4, 1.0),
    ];
    let (mut factors, b) = (Factors::new(&hosts[0].upload()).unwrap(), Random(6).scalars(800));
    for host in hosts.iter().chain(&hosts) {
        let band = host.upload();
        factors.update(&band).unwrap();
        let (x, report) = solve(&factors, &b);
        assert!(host.backward_error(&b, &x) <= 100.0);
        assert_eq!((x, report), solve(&Factors::new(&band).unwrap(), &b));
    }
}

#[test]
fn an_update_from_lapack_leaves_the_callers_band_as_it_was() {
    let hosts = [1, 2, 3].map(|seed| HostBand::<f64>::random(seed, 100, 1, 2, 1.0));
    let (band, b) = (hosts[0].upload(), Random(7).scalars(100));
    let mut factors = Factors::new(&band).unwrap();
    for host in &hosts[1..] {
        factors.update_from_lapack(&gpu().upload(&host.values).unwrap(), 4).unwrap();
        assert!(distance(&solve(&factors, &b).0, &host.solve(&b)) < 1e-14);
    }
    assert!(distance(&apply(&band, &b), &hosts[0].times(&b)) < 1e-14);
}

#[test]
fn after_a_failed_update_solves_are_refused_until_one_succeeds() {
    let [good, zero] = [4.0, 0.0].map(|diagonal| HostBand::<f64>::toeplitz(3, &[diagonal]).upload());
    let mut factors = Factors::new(&good).unwrap();
    assert!(matches!(factors.update(&zero), Err(Error::Singular { .. })));
    assert!(matches!(try_solve(&factors, &[4.0; 3]), Err(Error::InvalidArgument { .. })));
    factors.update(&good).unwrap();
    assert_eq!(solve(&factors, &[4.0; 3]).0, [1.0; 3]);
}

#[test]
fn progress_names_each_method_that_is_tried_and_can_cancel() {
    let (band, seen) = (HostBand::<f64>::toeplitz(600, &[-1.0, 2.0, -1.0]).upload(), Arc::new(Mutex::new(Vec::new())));
    let log = Arc::clone(&seen);
    let options = Options::new().on_progress(move |progress| {
        log.lock().unwrap().push((progress.method, progress.columns_done));
        if progress.columns_done == 0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    assert!(matches!(try_solve(&Factors::with(&band, options).unwrap(), &[1.0; 600]), Err(Error::Cancelled { .. })));
    assert_eq!(*seen.lock().unwrap(), [(Method::Truncated, 0), (Method::Exact, 0), (Method::Exact, 600)]);
}

#[test]
fn factors_serve_again_after_a_cancelled_factorisation_solve_or_update() {
    let (host, trigger) = (HostBand::<f64>::toeplitz(600, &[-1.0, 2.0, -1.0]), Trigger::default());
    for method in [Method::Auto, Method::Pivoted] {
        let (band, options) = (host.upload(), Options::new().method(method).on_progress(trigger.callback()));
        trigger.cancel_after(0);
        assert!(matches!(Factors::with(&band, options.clone()), Err(Error::Cancelled { .. })));
        let mut factors = Factors::with(&band, options).unwrap();
        trigger.cancel_after(0);
        assert!(matches!(try_solve(&factors, &[1.0; 600]), Err(Error::Cancelled { .. })));
        assert_solves_every_way(&host, &factors, 1);
        trigger.cancel_after(isize::from(method == Method::Auto));
        assert!(matches!(factors.update(&band), Err(Error::Cancelled { .. })));
        assert!(matches!(try_solve(&factors, &[1.0; 600]), Err(Error::InvalidArgument { .. })));
        factors.update(&band).unwrap();
        assert_solves_every_way(&host, &factors, 1);
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn any_random_band_is_solved_to_a_small_backward_error(
        seed: u64,
        rows in 1..120usize,
        lower in 0..12usize,
        upper in 0..12usize,
        dominance in prop::sample::select(vec![1e-3, 0.05, 0.3, 1.0]),
        partitions in 1..9usize,
    ) {
        // A nearly triangular band with a tiny diagonal has a solution that overflows.
        let dominance = if lower.min(upper) < 2 { 0.3 } else { dominance };
        method_for(&HostBand::random(seed, rows, lower, upper, dominance), Options::new().partitions(partitions));
    }
}
