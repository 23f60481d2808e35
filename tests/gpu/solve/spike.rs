//! Sparse systems through the band.

use std::ops::ControlFlow;

use lanework::banded::{Method, Tips};
use lanework::io::Triplets;
use lanework::solve::{Spike, SpikeOptions, SpikePhase};
use lanework::sparse::{Csr, Stencil, ordering};
use lanework::{Complex, Error, Gpu, Limit, Operator, Scalar};
use proptest::prelude::*;

use super::host_residual;
use crate::support::{Random, epsilon, gpu, matrix_case, open, seeded};

fn matrix<T: Scalar>(size: usize, entries: impl IntoIterator<Item = (usize, usize, T)>) -> Triplets<T> {
    let mut matrix = Triplets::new(size, size).unwrap();
    entries.into_iter().for_each(|(row, column, value)| matrix.push(row, column, value).unwrap());
    matrix
}

/// The matrix with its rows and its columns shuffled apart, so that its diagonal is all but empty.
fn shuffled<T: Scalar>(matrix: &Triplets<T>, random: &mut Random) -> Triplets<T> {
    let [rows, columns] = [0; 2].map(|_| {
        let mut order: Vec<u32> = (0..matrix.rows() as u32).collect();
        order.sort_by_cached_key(|_| random.bits());
        order
    });
    ordering::permute(matrix, &rows, &columns).unwrap()
}

/// A five-point stencil on a strip, with `centre` on the diagonal and other weights from −1 to −0.8.
fn strip<T: Scalar>(width: usize, length: usize, centre: f64, random: &mut Random) -> Triplets<T> {
    let mut entries = Vec::new();
    for point in 0..width * length {
        entries.push((point, point, T::from_parts(centre, 0.1)));
        for before in [(point % width > 0).then(|| point - 1), point.checked_sub(width)].into_iter().flatten() {
            let mut weight = || T::from_parts(0.1 * random.unit() - 0.9, 0.0);
            entries.extend([(point, before, weight()), (before, point, weight())]);
        }
    }
    matrix(width * length, entries)
}

/// Solves for a random b, checks the residual on the host, and gives the iterations.
#[track_caller]
fn iterations<T: Scalar>(gpu: &Gpu, spike: &Spike<T>, matrix: &Triplets<T>) -> usize {
    let (a, host_b) = (Csr::new(gpu, matrix).unwrap(), Random(9).scalars(matrix.rows()));
    let (b, mut x) = (gpu.upload(&host_b).unwrap(), gpu.zeros(a.rows()).unwrap());
    let tolerance = if epsilon::<T>() < 1e-10 { 1e-9 } else { 1e-4 };
    let report = spike.solver(&a).tolerance(tolerance).solve(&b, &mut x).unwrap();
    assert!(host_residual(matrix, &host_b, &x.to_vec().unwrap()) <= 1.1 * tolerance, "{report}");
    report.iterations
}

fn bandwidths<T: Scalar>(spike: &Spike<T>) -> Vec<usize> {
    spike.report().steps.iter().map(|step| step.bandwidth).collect()
}

#[test]
fn a_shuffled_and_badly_scaled_strip_is_narrowed_and_solved_at_once() {
    let mut random = Random(1);
    let plain = strip::<f64>(4, 200, 4.0, &mut random);
    let scaled = plain.iter().map(|(row, column, value)| (row, column, value * 1e30f64.powi(column as i32 % 5 - 2)));
    let a = shuffled(&matrix(800, scaled), &mut random);
    let spike = Spike::with(gpu(), &a, SpikeOptions::new().partitions(5)).unwrap();
    let report = spike.report();
    assert!(report.original_bandwidth > 700 && bandwidths(&spike)[1] <= 5, "{report:?}");
    assert_eq!((report.components, report.partitions, report.dropped_entries, report.boosted_pivots), (1, 5, 0, 0));
    assert_eq!(iterations(gpu(), &spike, &a), 1);
}

#[test]
fn closer_coupling_takes_fewer_iterations() {
    let a = strip::<f64>(6, 24, 3.7, &mut Random(2));
    let count = |method, tips| {
        let spike = Spike::with(gpu(), &a, SpikeOptions::new().method(method).tips(tips).partitions(12)).unwrap();
        assert_eq!(spike.report().method, method);
        iterations(gpu(), &spike, &a)
    };
    let apart = count(Method::BlockDiagonal, Tips::LuUl);
    assert!([Tips::LuUl, Tips::LuOnly].into_iter().all(|tips| (2..apart).contains(&count(Method::Truncated, tips))));
    assert_eq!([Method::Exact, Method::Pivoted].map(|method| count(method, Tips::LuUl)), [1, 1]);
    let refused = Spike::with(gpu(), &a, SpikeOptions::new().method(Method::Orthogonal));
    assert!(matches!(refused, Err(Error::InvalidArgument { .. })));
}

#[test]
fn a_second_reordering_narrows_short_partitions_and_stays_exact() {
    let a = Stencil::Poisson2d.triplets::<f64>(20).unwrap();
    for (method, again, widest) in
        [(Method::Auto, true, 5), (Method::PivotedPartitions, true, 5), (Method::Auto, false, 20)]
    {
        let spike =
            Spike::with(gpu(), &a, SpikeOptions::new().method(method).partitions(5).reorder_partitions(again)).unwrap();
        assert!(bandwidths(&spike)[2] == 20 && bandwidths(&spike)[3].abs_diff(widest) <= 1, "{spike:?}");
        assert_eq!(iterations(gpu(), &spike, &a), 1);
    }
}

#[test]
fn components_are_factored_apart_and_small_ones_share_a_partition() {
    let mut random = Random(3);
    let (narrow, wide) = (strip::<f64>(2, 50, 4.0, &mut random), strip::<f64>(10, 10, 4.0, &mut random));
    let moved = wide.iter().map(|(row, column, value)| (row + 100, column + 100, value));
    let a = matrix(300, narrow.iter().chain(moved).chain((200..300).map(|row| (row, row, 2.0))));
    let spike = Spike::new(gpu(), &a).unwrap();
    assert_eq!((spike.report().components, spike.report().partitions), (102, 4));
    assert_eq!(iterations(gpu(), &spike, &a), 1);
}

#[test]
fn drop_off_and_the_cap_remove_outer_diagonals() {
    // The sums of magnitudes are 400 on the diagonal, 99 beside it, 9.5 five places out and 0.9 ten places out.
    let diagonals = [(0, 4.0), (1, -1.0), (5, 0.1), (10, 0.01)];
    let a = matrix(
        100,
        diagonals.into_iter().flat_map(|(offset, value)| (offset..100).map(move |row| (row, row - offset, value))),
    );
    let options = SpikeOptions::new().scaling(false).reorder(false);
    for (options, bandwidth, dropped) in [
        (options.clone().drop_off(0.001), 10, 0),
        (options.clone().drop_off(0.02), 5, 90),
        (options.clone().drop_off(0.021), 1, 185),
        (options.clone().max_bandwidth(9), 5, 90),
        (options.drop_off(1.0), 0, 284),
    ] {
        let spike = Spike::with(gpu(), &a, options).unwrap();
        assert_eq!((bandwidths(&spike)[2], spike.report().dropped_entries), (bandwidth, dropped));
        assert_eq!(iterations(gpu(), &spike, &a) == 1, dropped == 0);
    }
}

#[test]
fn a_band_too_large_is_dropped_to_fit_or_refused_before_anything_is_allocated() {
    let a = Stencil::Box27.triplets::<f64>(7).unwrap();
    let spike = Spike::with(gpu(), &a, SpikeOptions::new().max_bytes(100_000)).unwrap();
    assert!(spike.report().dropped_to_fit && spike.report().device_bytes <= 100_000, "{spike:?}");
    assert!(iterations(gpu(), &spike, &a) > 1);
    for (limit, bytes, cause) in
        [(Limit::BindingBytes, 1024, "bind at once"), (Limit::MemoryBytes, 250_000, "half-width 57")]
    {
        let small = open(Gpu::builder().limit(limit, bytes).limit(Limit::StorageBindings, 8));
        let refused = Spike::with(&small, &a, SpikeOptions::new().drop_to_fit(false)).unwrap_err();
        assert!(matches!(refused, Error::Limit { .. }) && refused.to_string().contains(cause), "{refused}");
        assert_eq!(small.memory().peak_device_bytes, 0);
    }
}

#[test]
fn factors_longer_than_a_binding_are_kept_whole() {
    let small = open(Gpu::builder().limit(Limit::BindingBytes, 16 << 10));
    let a = Stencil::Poisson2d.triplets::<f32>(24).unwrap();
    let b = Random(6).scalars::<f32>(a.rows());
    for options in [SpikeOptions::new().partitions(4), SpikeOptions::new().method(Method::Pivoted)] {
        let (spike, given, mut x) =
            (Spike::with(&small, &a, options).unwrap(), small.upload(&b).unwrap(), small.zeros(b.len()).unwrap());
        assert!(!spike.report().dropped_to_fit && spike.report().device_bytes > 100_000, "{spike:?}");
        let mut rec = small.record();
        spike.apply(&mut rec, given.view(), x.view_mut()).unwrap();
        rec.submit().unwrap();
        assert!(super::host_residual(&a, &b, &x.to_vec().unwrap()) < 1e-4, "{spike:?}");
    }
}

#[test]
fn zero_pivots_fall_back_to_row_exchanges() {
    for name in ["sv05_missing_diagonal", "sv06_zero_pivot"] {
        assert_eq!(iterations(gpu(), &Spike::new(gpu(), &matrix_case(name)).unwrap(), &matrix_case(name)), 1, "{name}");
    }
    let a = matrix(40, (1..40).flat_map(|row| [(row, row - 1, 1.0), (row - 1, row, 1.0)]));
    let options = SpikeOptions::new().matching(false).partitions(3);
    let spike = Spike::with(gpu(), &a, options.clone()).unwrap();
    assert_eq!((spike.report().method, iterations(gpu(), &spike, &a)), (Method::Pivoted, 1));
    let even_halves = Spike::with(gpu(), &a, options.clone().partitions(2)).unwrap();
    assert_eq!((even_halves.report().method, iterations(gpu(), &even_halves, &a)), (Method::PivotedPartitions, 1));
    // Dropping leaves a zero on the diagonal, but the matrix is not singular for that.
    let spike = Spike::with(gpu(), &matrix_case("sv05_missing_diagonal"), options.max_bandwidth(0)).unwrap();
    assert_eq!((spike.report().method, spike.report().boosted_pivots), (Method::Exact, 1));
}

#[test]
fn new_values_are_factored_in_the_old_order() {
    let version = |centre| shuffled(&strip::<f64>(5, 60, centre, &mut Random(centre as u64)), &mut Random(4));
    let mut spike = Spike::with(gpu(), &version(8.0), SpikeOptions::new().partitions(6)).unwrap();
    let first = spike.report().clone();
    assert_eq!(first.method, Method::Truncated);
    for a in [version(1.0), version(0.0)] {
        let mut spike = Spike::with(gpu(), &version(8.0), SpikeOptions::new().partitions(6)).unwrap();
        spike.update(&a).unwrap();
        assert!(iterations(gpu(), &spike, &a) <= 2, "{spike:?}");
    }
    let mut more = version(8.0);
    more.push(0, 0, f64::NAN).unwrap();
    assert!(matches!(spike.update(&more), Err(Error::NonFinite { .. })));
    assert!(matches!(spike.update(&strip(5, 60, 8.0, &mut Random(1))), Err(Error::Shape { .. })));
    assert!(*spike.report() == first && iterations(gpu(), &spike, &version(8.0)) <= 2);
    spike.update(&version(12.0)).unwrap();
    assert!(spike.report().steps[..4] == first.steps[..4] && iterations(gpu(), &spike, &version(12.0)) == 1);
}

#[test]
fn single_precision_factors_take_half_the_memory_and_reach_double() {
    let plain = strip::<f64>(8, 20, 4.0, &mut Random(5));
    let a = matrix(160, plain.iter().map(|(row, column, value)| (row, column, value * 1e100)));
    let [full, single] =
        [false, true].map(|single| Spike::with(gpu(), &a, SpikeOptions::new().single_precision(single)).unwrap());
    assert!(single.report().device_bytes * 10 < full.report().device_bytes * 6);
    assert!(iterations(gpu(), &single, &a) <= 3);
}

#[test]
fn a_complex_system_solves() {
    let mut random = Random(6);
    let a = shuffled(&strip::<Complex<f32>>(3, 30, 3.0, &mut random), &mut random);
    assert_eq!(iterations(gpu(), &Spike::new(gpu(), &a).unwrap(), &a), 1);
}

#[test]
fn what_cannot_be_factored_is_named() {
    let ones = |size, places: &[(usize, usize)]| matrix(size, places.iter().map(|&(row, column)| (row, column, 1.0)));
    let fine = ones(1, &[(0, 0)]);
    let stop = |step: lanework::solve::SpikeStep| {
        if step.phase == SpikePhase::DropOff { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let errors = [
        Spike::new(gpu(), &matrix_case("sv08_inconsistent")),
        Spike::new(gpu(), &ones(3, &[(0, 0), (0, 2), (1, 1), (2, 0), (2, 2)])),
        Spike::new(gpu(), &ones(2, &[(0, 0), (0, 1)])),
        Spike::new(gpu(), &matrix_case("sv07_nan_value")),
        Spike::new(gpu(), &Triplets::new(2, 3).unwrap()),
        Spike::with(gpu(), &fine, SpikeOptions::new().partitions(0)),
        Spike::with(gpu(), &fine, SpikeOptions::new().drop_off(f64::NAN)),
        Spike::with(gpu(), &fine, SpikeOptions::new().on_progress(stop)),
    ];
    insta::assert_snapshot!(errors.map(|outcome| outcome.unwrap_err().to_string()).join("\n"), @r"
    the matrix is singular: elimination with row exchanges met a zero pivot
    the matrix is singular: rows 0 and 2 (counting from 0) are equal
    the matrix is structurally singular: row 1 (counting from 0) has no nonzero entry
    entry (0, 0), counting from 0, is not finite
    reordering needs a square matrix, but this one is 2 x 3
    the number of partitions is 0, but it must be at least 1
    the drop-off is NaN, but it must be from 0 to 1
    the work was cancelled
    ");
}

#[test]
fn an_empty_system_is_solved() {
    let empty = matrix::<f64>(0, []);
    let (a, b, mut x) = (Csr::new(gpu(), &empty).unwrap(), gpu().zeros(0).unwrap(), gpu().zeros(0).unwrap());
    assert_eq!(Spike::new(gpu(), &empty).unwrap().solver(&a).solve(&b, &mut x).unwrap().iterations, 0);
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_pattern_around_a_permutation_is_factored_exactly(size in 1..150usize, partitions in 1..20usize, seed: u64) {
        let mut random = Random(seed);
        let mut entries: Vec<_> = (0..size).map(|row| (row, row, 3.0 + random.unit())).collect();
        for _ in 0..random.below(3 * size) {
            let row = random.below(size);
            entries.push((row, (row + random.below(9)).saturating_sub(3).min(size - 1), random.unit()));
        }
        let a = shuffled(&matrix(size, entries), &mut random);
        let spike = Spike::with(gpu(), &a, SpikeOptions::new().method(Method::Exact).partitions(partitions)).unwrap();
        prop_assert_eq!(iterations(gpu(), &spike, &a), 1);
    }
}
