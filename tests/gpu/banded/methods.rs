//! Each method, asked for by name.

use lanework::banded::{Band, Factors, Method, Options, Tips};
use lanework::io::Triplets;
use lanework::solve::{Cg, Status};
use lanework::{Complex, Error, Scalar};
use proptest::prelude::*;

use super::host::{HostBand, apply, assert_solves_every_way, distance, solve, try_solve};
use crate::support::{Random, epsilon, gpu, host_product, seeded};

/// Rows and bandwidths for the narrow kernels, the small and large medium ones, and the wide ones.
const SHAPES: [(usize, usize, usize); 4] = [(203, 2, 1), (331, 11, 19), (397, 53, 40), (523, 100, 115)];

/// Checks one application against the host's solution, and then every kind of solve.
#[track_caller]
fn assert_is_exact<T: Scalar>(host: &HostBand<T>, options: &Options) {
    let (factors, b) = (Factors::with(&host.upload(), options.clone()).unwrap(), Random(3).scalars(host.rows));
    let error = distance(&apply(&factors, &b), &host.solve(&b));
    assert!(error <= 2000.0 * epsilon::<T>(), "{factors:?} is off by {error:e}");
    assert!(assert_solves_every_way(host, &factors, 2) <= 1, "{factors:?} needs refining");
}

/// Dominant, but with all its other entries negative, so that spikes decay slowly.
fn slowly_decaying<T: Scalar>(seed: u64, rows: usize, lower: usize, upper: usize) -> HostBand<T> {
    HostBand::<T>::random(seed, rows, lower, upper, 1.02).map(|i, j, value| {
        let (size, angle) = value.to_complex().to_polar();
        let turn = if T::COMPLEX { angle / 30.0 } else { 0.0 };
        if i == j { value } else { T::from_parts(-size * turn.cos(), size * turn.sin()) }
    })
}

#[test]
fn one_partition_is_a_plain_lu() {
    for (rows, lower, upper) in
        [(1, 0, 0), (9, 0, 3), (17, 16, 16), (64, 20, 0), (350, 300, 3)].into_iter().chain(SHAPES)
    {
        let host = HostBand::<f64>::random(1, rows, lower, upper, 1.0);
        assert_is_exact(&host, &Options::new().method(Method::BlockDiagonal).partitions(1));
    }
}

#[test]
fn a_plan_with_so_many_partitions_that_cores_share_it_is_exact() {
    let host = slowly_decaying::<f64>(2, 7001, 2, 1);
    assert_is_exact(&host, &Options::new().method(Method::Exact).partitions(1300));
}

#[test]
fn bands_on_both_sides_of_each_window_are_factored() {
    for width in [8, 16, 32, 48, 80, 112].into_iter().flat_map(|widest| [widest, widest + 1]) {
        let (host, b) =
            (HostBand::<f32>::random(1, 2 * width + 21, width, width, 1.0), Random(3).scalars(2 * width + 21));
        let factors = Factors::with(&host.upload(), Options::new().method(Method::Exact).partitions(1)).unwrap();
        assert!(distance(&apply(&factors, &b), &host.solve(&b)) < 2e-6, "{factors:?}");
    }
}

#[test]
fn the_exact_method_needs_no_decay() {
    for ((rows, lower, upper), partitions) in SHAPES.into_iter().zip([23, 12, 5, 3]) {
        let host = slowly_decaying::<f64>(2, rows, lower, upper);
        assert_is_exact(&host, &Options::new().method(Method::Exact).partitions(partitions));
    }
}

#[test]
fn truncation_drops_nothing_from_two_partitions_with_either_kind_of_tips() {
    for (rows, lower, upper) in SHAPES {
        for tips in [Tips::LuUl, Tips::LuOnly] {
            let options = Options::new().method(Method::Truncated).tips(tips).partitions(2);
            assert_is_exact(&slowly_decaying::<f64>(3, rows, lower, upper), &options);
        }
    }
}

#[test]
fn complex_bands_are_solved_at_every_width() {
    for (rows, lower, upper) in SHAPES {
        let host = slowly_decaying::<Complex<f32>>(4, rows, lower, upper);
        assert_is_exact(&host, &Options::new().method(Method::Exact).partitions(4));
    }
    let host = slowly_decaying::<Complex<f64>>(4, 90, 2, 1);
    assert_is_exact(&host, &Options::new().method(Method::Exact).partitions(7));
}

#[test]
fn pivoting_solves_bands_with_zero_diagonals() {
    fn check<T: Scalar>(rows: usize, lower: usize, upper: usize) {
        let host = HostBand::<T>::random(5, rows, lower, upper, 0.0);
        let factors = Factors::with(&host.upload(), Options::new().method(Method::Pivoted).max_refinements(0)).unwrap();
        assert_solves_every_way(&host, &factors, 2);
    }
    for (rows, lower, upper) in [(40, 1, 1), (60, 2, 2), (90, 9, 12), (150, 80, 70)] {
        check::<f64>(rows, lower, upper);
    }
    check::<Complex<f32>>(60, 6, 6);
}

#[test]
fn pivoted_partitions_solve_bands_with_zero_diagonals() {
    for (rows, lower, upper, partitions) in [(400, 2, 2, 20), (300, 11, 9, 7), (330, 70, 70, 3)] {
        let host = HostBand::<f64>::random(5, rows, lower, upper, 0.0);
        let options = Options::new().method(Method::PivotedPartitions).partitions(partitions);
        let (factors, b) = (Factors::with(&host.upload(), options).unwrap(), Random(3).scalars(rows));
        assert!(host.relative_residual(&b, &apply(&factors, &b)) < 1e-9);
        assert!(assert_solves_every_way(&host, &factors, 2) <= 1);
    }
}

#[track_caller]
fn assert_reflects<T: Scalar>(host: &HostBand<T>, partitions: usize) {
    let options = Options::new().method(Method::Orthogonal).partitions(partitions).max_refinements(0);
    assert_solves_every_way(host, &Factors::with(&host.upload(), options).unwrap(), 2);
}

#[test]
fn the_orthogonal_method_needs_no_refinement_where_blocks_are_singular() {
    assert_reflects(&HostBand::<f64>::toeplitz(1000, &[1.0, 0.0, 1.0]), 37);
    for (rows, lower, upper, partitions) in [(400, 2, 2, 20), (300, 11, 9, 7), (330, 50, 45, 2), (9, 4, 4, 1)] {
        assert_reflects(&HostBand::<f64>::random(5, rows, lower, upper, 0.0), partitions);
    }
    assert_reflects(&HostBand::<Complex<f32>>::random(5, 200, 6, 6, 0.0), 5);
    for scale in [1e-280, 1e280] {
        assert_reflects(&HostBand::<f64>::random(5, 90, 2, 2, 0.0).map(|_, _, value| scale * value), 3);
    }
}

#[test]
fn single_precision_bands_are_reflected_and_factored_in_blocks() {
    assert_reflects(&HostBand::<f32>::random(5, 100, 5, 4, 0.0), 3);
    assert_is_exact(&slowly_decaying::<f32>(2, 300, 113, 26), &Options::new().method(Method::Exact).partitions(2));
}

/// With row exchanges in place of the reflections, this band's spikes grow by 10⁵.
#[test]
fn the_orthogonal_method_is_stable_on_a_shifted_laplacian() {
    assert_reflects(&HostBand::<f64>::laplacian(2056, 8, 3.7), 8);
}

#[test]
fn a_band_with_too_few_rows_or_diagonals_to_reflect_is_pivoted() {
    for host in [HostBand::<f64>::random(1, 8, 4, 4, 0.1), HostBand::random(1, 8, 0, 0, 1.0)] {
        let factors = Factors::with(&host.upload(), Options::new().method(Method::Orthogonal)).unwrap();
        assert_eq!(factors.method(), Method::Pivoted);
        assert_solves_every_way(&host, &factors, 1);
    }
}

#[test]
fn the_block_diagonal_method_solves_each_partition_alone() {
    let (host, b) = (HostBand::<f64>::random(6, 103, 2, 3, 2.0), Random(1).scalars(103));
    let factors = Factors::with(&host.upload(), Options::new().method(Method::BlockDiagonal).partitions(3)).unwrap();
    let part = |row| usize::from(row >= 35) + usize::from(row >= 69);
    let blocks = host.map(|i, j, value| if part(i) == part(j) { value } else { 0.0 });
    assert!(distance(&apply(&factors, &b), &blocks.solve(&b)) < 1e-14);
    assert!(assert_solves_every_way(&host, &factors, 1) > 5);
}

#[test]
fn truncation_is_accurate_only_where_spikes_decay() {
    let residual = |host: &HostBand<f64>, partitions, tips| {
        let options = Options::new().method(Method::Truncated).tips(tips).partitions(partitions);
        let b = vec![1.0; host.rows];
        host.relative_residual(&b, &apply(&Factors::with(&host.upload(), options).unwrap(), &b))
    };
    let (laplacian, dominant) = (HostBand::toeplitz(600, &[-1.0, 2.0, -1.0]), HostBand::random(7, 603, 5, 5, 1.0));
    for tips in [Tips::LuUl, Tips::LuOnly] {
        assert!(residual(&laplacian, 2, tips) < 1e-9);
        assert!(residual(&laplacian, 6, tips) > 1.0);
        assert!(residual(&dominant, 6, tips) < 1e-13);
    }
}

#[test]
fn a_named_method_that_falls_short_is_an_error() {
    let band = HostBand::<f64>::toeplitz(600, &[-1.0, 2.0, -1.0]).upload();
    let factors = |options: Options| Factors::with(&band, options.partitions(6)).unwrap();
    let stopped = |options| match try_solve(&factors(options), &[1.0; 600]) {
        Err(Error::NotConverged { report, .. }) => (report.method, report.status),
        other => panic!("{:?}", other.map(|(_, report)| report)),
    };
    assert_eq!(
        stopped(Options::new().method(Method::Truncated).max_refinements(0)),
        ("truncated", Status::IterationLimit)
    );
    assert_eq!(stopped(Options::new().method(Method::BlockDiagonal)), ("block_diagonal", Status::Stagnated));
}

#[test]
fn cholesky_solves_hermitian_bands_of_every_width() {
    fn check<T: Scalar>(rows: usize, width: usize, options: Options) {
        let half = HostBand::<T>::random(8, rows, width, width, 3.0);
        let mirror = half.transposed(true);
        assert_is_exact(&half.map(|i, j, value| if i >= j { value } else { mirror.at(i, j) }), &options.cholesky(true));
    }
    for (rows, width) in [(101, 2), (170, 11), (230, 50), (250, 113)] {
        check::<f64>(rows, width, Options::new().method(Method::Exact).partitions(4));
        check::<Complex<f32>>(rows, width, Options::new().method(Method::Truncated).partitions(2));
    }
}

#[test]
fn cholesky_names_the_row_that_is_not_positive_definite() {
    for width in [2, 12] {
        let host = HostBand::<f64>::laplacian(120, width, 0.0)
            .map(|i, j, value| if (i, j) == (77, 77) { -4.0 } else { value });
        let outcome = Factors::with(&host.upload(), Options::new().cholesky(true).partitions(3));
        assert!(matches!(outcome, Err(Error::NotPositiveDefinite { row: 77, .. })), "{outcome:?}");
    }
}

#[test]
fn a_zero_pivot_is_boosted_at_any_scale_and_refinement_repairs_it() {
    for (scale, width) in [(1e-30, 2), (1.0, 2), (1e30, 2), (1e-30, 12)] {
        let host = HostBand::<f64>::random(9, 80, width, width, 1.0);
        let host = host.map(|i, j, value| if (i, j) == (0, 0) { 0.0 } else { scale * value });
        let factors = Factors::with(&host.upload(), Options::new().method(Method::Exact).partitions(2)).unwrap();
        assert_eq!(factors.boosted_pivots(), 1);
        assert!(assert_solves_every_way(&host, &factors, 1) >= 1);
    }
}

#[test]
fn the_boost_threshold_is_a_fraction_of_the_largest_entry() {
    let band = HostBand::<f64>::new(3, 0, 0, |i, _| [800.0, 4.0, -20.0][i]).upload();
    let factors = Factors::with(&band, Options::new().method(Method::Exact).boost(0.01)).unwrap();
    assert_eq!((factors.boosted_pivots(), apply(&factors, &[800.0, 8.0, 20.0])), (1, vec![1.0, 1.0, -1.0]));
}

#[test]
fn single_precision_factors_are_refined_to_double() {
    fn check<T: Scalar>(rows: usize, lower: usize, upper: usize) {
        let (host, b) = (HostBand::<T>::random(10, rows, lower, upper, 1.0), Random(2).scalars(rows));
        let factors = Factors::with(&host.upload(), Options::new().single_precision(true).partitions(3)).unwrap();
        assert!((1e-9..1e-4).contains(&distance(&apply(&factors, &b), &host.solve(&b))), "{factors:?}");
        assert_ne!(solve(&factors, &b).1.method, Method::Pivoted);
        assert_solves_every_way(&host, &factors, 2);
    }
    SHAPES.into_iter().for_each(|(rows, lower, upper)| check::<f64>(rows, lower, upper));
    check::<Complex<f64>>(100, 2, 1);
}

#[test]
fn block_diagonal_factors_precondition_cg() {
    let (host, host_b) = (HostBand::<f64>::laplacian(240, 8, 0.0), Random(4).scalars(240));
    let (band, b) = (host.upload(), gpu().upload(&host_b).unwrap());
    let factors =
        Factors::with(&band, Options::new().method(Method::BlockDiagonal).cholesky(true).partitions(3)).unwrap();
    let [mut x, mut plain_x] = [(); 2].map(|()| gpu().zeros(240).unwrap());
    let iterations = Cg::new(&band).precondition(&factors).solve(&b, &mut x).unwrap().iterations;
    assert!(2 * iterations < Cg::new(&band).solve(&b, &mut plain_x).unwrap().iterations);
    assert!(distance(&x.to_vec().unwrap(), &host.solve(&host_b)) < 1e-6);
}

#[test]
fn a_partition_longer_than_one_launch_is_factored_and_swept() {
    for (rows, width, options) in [
        (70_000, 2, Options::new().method(Method::Exact).cholesky(true)),
        (70_000, 2, Options::new().method(Method::Exact)),
        (9_000, 9, Options::new().method(Method::Exact)),
        (9_000, 1, Options::new().method(Method::Pivoted)),
    ] {
        let host = HostBand::<f64>::laplacian(rows, width, -0.5);
        assert_solves_every_way(
            &host,
            &Factors::with(&host.upload(), options.partitions(1).max_refinements(0)).unwrap(),
            1,
        );
    }
}

#[test]
fn a_band_of_two_thousand_diagonals_is_solved() {
    let (rows, mut random) = (2100, Random(11));
    let mut matrix = Triplets::<f32>::new(rows, rows).unwrap();
    for (row, offset) in (0..rows).flat_map(|row| [-2000, -700, -1, 0, 3].map(|offset| (row, offset))) {
        if let Some(column) = row.checked_add_signed(offset).filter(|&column| column < rows) {
            matrix.push(row, column, if offset == 0 { 3.0 } else { random.scalar() }).unwrap();
        }
    }
    let (band, b) = (Band::new(gpu(), &matrix).unwrap(), random.scalars(rows));
    for method in [Method::Exact, Method::Pivoted] {
        let x = apply(&Factors::with(&band, Options::new().method(method)).unwrap(), &b);
        assert!(distance(&b, &host_product(&matrix, &x)) < 1e-5);
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn any_shape_and_partitioning_is_solved_exactly(
        seed: u64,
        rows in 1..160usize,
        lower in 0..20usize,
        upper in 0..20usize,
        partitions in 1..40usize,
    ) {
        let host = slowly_decaying::<f64>(seed, rows, lower, upper);
        assert_is_exact(&host, &Options::new().method(Method::Exact).partitions(partitions));
    }

    #[test]
    fn any_shape_and_partitioning_is_solved_by_reflections(
        seed: u64,
        rows in 1..160usize,
        lower in 0..20usize,
        upper in 0..20usize,
        partitions in 1..40usize,
    ) {
        assert_reflects(&HostBand::<f64>::random(seed, rows, lower, upper, 0.4), partitions);
    }
}
