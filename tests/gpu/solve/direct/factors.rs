//! Factors and solves of each kind.

use lanework::io::{self, Triplets};
use lanework::solve::{Analysis, Direct, DirectOptions, Factoring, FillOrder};
use lanework::sparse::{Csr, Stencil};
use lanework::{Complex, Gpu, Limit, Scalar};
use proptest::prelude::*;

use super::{Mirror, assert_inverts, clique, dominant, factored, full, grid, product};
use crate::solve::host_residual;
use crate::solve::units::{factors, rescaled};
use crate::support::{Random, assert_close, data_file, epsilon, gpu, open, seeded};

fn natural(size: usize) -> FillOrder {
    FillOrder::Given((0..size as u32).collect())
}

fn each_kind<T: Scalar>(mirrors: &[(Mirror, Factoring)]) {
    // Two cliques of several blocks, which meet in a third that is wider than a tile.
    let places = [clique((0..40).chain(110..180)), clique(40..180), grid(9)].concat();
    for &(mirror, factoring) in mirrors {
        let matrix = dominant::<T>(180, &places, mirror, &mut Random(1));
        let factors = factored(&matrix, full());
        assert_eq!(factors.analysis().factoring(), factoring);
        assert_inverts(gpu(), &factors, &matrix, 64.0 * epsilon::<T>());
    }
}

#[test]
fn real_matrices_are_factored_by_their_symmetry() {
    let kinds = [(Mirror::Equal, Factoring::Hermitian), (Mirror::Unrelated, Factoring::Lu)];
    each_kind::<f32>(&kinds);
    each_kind::<f64>(&kinds);
}

#[test]
fn complex_matrices_are_factored_by_their_symmetry() {
    let kinds = [
        (Mirror::Conjugate, Factoring::Hermitian),
        (Mirror::Equal, Factoring::Symmetric),
        (Mirror::Unrelated, Factoring::Lu),
    ];
    each_kind::<Complex<f32>>(&kinds);
    each_kind::<Complex<f64>>(&kinds);
}

#[test]
fn fronts_of_sizes_around_a_block_and_a_tile_are_factored() {
    for (pivots, border) in [(1, 0), (31, 1), (32, 63), (33, 64), (64, 65), (97, 129)] {
        // The last unknown keeps the first front from merging with the second.
        let size = pivots + border + 1;
        let places = [clique(0..size - 1), clique(pivots..size)].concat();
        let matrix = dominant::<f32>(size, &places, Mirror::Unrelated, &mut Random(2));
        assert_inverts(gpu(), &factored(&matrix, full().order(natural(size))), &matrix, 1e-5);
    }
}

/// Each has no diagonal at all. The Hermitian one's couplings are imaginary.
#[test]
fn a_zero_diagonal_takes_pivots_of_two_rows() {
    let (size, coupling) = (70, Complex::new(0.0f32, 1.0));
    for mirrored in [coupling, coupling.conj()] {
        let links = (1..size).map(|row| (row, if row % 2 == 1 { 1.0 } else { 0.25 }));
        let entries =
            links.flat_map(|(row, weight)| [(row, row - 1, coupling * weight), (row - 1, row, mirrored * weight)]);
        let matrix = Triplets::from_entries(size, size, entries).unwrap();
        let factors = factored(&matrix, full());
        assert!(factors.analysis().factoring() != Factoring::Lu && factors.perturbed_pivots() == 0);
        assert_inverts(gpu(), &factors, &matrix, 1e-5);
    }
}

#[test]
fn every_order_gives_the_solution_and_the_same_bits_each_time() {
    let matrix = dominant::<f32>(400, &grid(20), Mirror::Equal, &mut Random(3));
    for order in [FillOrder::MinimumDegree, FillOrder::NestedDissection, natural(400)] {
        let [first, second] =
            [(); 2].map(|()| assert_inverts(gpu(), &factored(&matrix, full().order(order.clone())), &matrix, 1e-5));
        assert_eq!(first, second);
    }
}

/// In the natural order the factor of a grid fills its band, but for the first row of points.
#[test]
fn an_analysis_counts_the_entries_of_the_factors() {
    let matrix = Stencil::Poisson2d.triplets::<f64>(30).unwrap();
    let entries = |options: DirectOptions| Analysis::with(&matrix, &options).unwrap().entries();
    assert_eq!(entries(full().order(natural(900))), 900 + 29 + 870 * 30);
    assert_eq!(entries(full().order(natural(900)).factoring(Factoring::Lu)), 900 + 2 * (29 + 870 * 30));
    assert!(entries(full().order(FillOrder::MinimumDegree)) < 12_000);
}

#[test]
fn a_hub_with_many_leaves_and_unconnected_rows_are_factored() {
    let places = Vec::from_iter((3..700).map(|leaf| (leaf, leaf % 2)));
    let matrix = dominant::<f32>(710, &places, Mirror::Unrelated, &mut Random(4));
    assert_inverts(gpu(), &factored(&matrix, full()), &matrix, 1e-5);
}

#[test]
fn factors_past_one_binding_give_the_same_solution() {
    let narrow = open(Gpu::builder().limit(Limit::BindingBytes, 16_384));
    // The clique's front alone needs two bindings.
    let matrix = dominant::<f32>(400, &[grid(20), clique(330..400)].concat(), Mirror::Equal, &mut Random(6));
    let factors = Direct::with(&Csr::new(&narrow, &matrix).unwrap(), full()).unwrap();
    assert!(factors.analysis().factor_bytes::<f32>() > 2 * 16_384);
    assert_inverts(&narrow, &factors, &matrix, 1e-5);
}

#[test]
fn new_values_in_other_units_are_factored_with_the_old_analysis() {
    let [first, second] = [7, 8].map(|seed| dominant::<f32>(100, &grid(10), Mirror::Equal, &mut Random(seed)));
    let second = rescaled(&second, &[1e-12; 100], &[1.0; 100]);
    let mut factors = factored(&first, full());
    factors.refactor(&Csr::new(gpu(), &second).unwrap()).unwrap();
    assert_inverts(gpu(), &factors, &second, 1e-5);
    let shared = Direct::with_analysis(&Csr::new(gpu(), &first).unwrap(), factors.analysis(), full()).unwrap();
    assert_inverts(gpu(), &shared, &first, 1e-5);
}

#[test]
fn new_values_that_lose_their_symmetry_are_analysed_afresh() {
    type Single = Complex<f32>;
    let matrix = |mirror, seed| dominant::<Single>(36, &grid(6), mirror, &mut Random(seed));
    for (before, after, kind) in [
        (Mirror::Conjugate, Mirror::Conjugate, Factoring::Hermitian),
        (Mirror::Conjugate, Mirror::Unrelated, Factoring::Lu),
        (Mirror::Equal, Mirror::Equal, Factoring::Symmetric),
        (Mirror::Equal, Mirror::Conjugate, Factoring::Hermitian),
    ] {
        let (mut factors, new) = (factored(&matrix(before, 8), full()), matrix(after, 9));
        let (on_device, old) = (Csr::new(gpu(), &new).unwrap(), factors.analysis().clone());
        assert_eq!(Direct::with_analysis(&on_device, &old, full()).is_ok(), old.factoring() == kind);
        factors.refactor(&on_device).unwrap();
        assert_eq!(factors.analysis().factoring(), kind);
        assert_inverts(gpu(), &factors, &new, 1e-5);
    }
}

#[test]
fn a_triangle_that_cannot_be_factored_does_not_hide_the_loss_of_symmetry() {
    let matrix = |upper: f32, lower: f32| {
        Triplets::from_entries(2, 2, [(0, 0, 2.0), (0, 1, upper), (1, 0, lower), (1, 1, 2.0)]).unwrap()
    };
    let cholesky = factored(&matrix(1.0, 1.0), full().factoring(Factoring::Cholesky)).analysis().clone();
    // Each triangle with its mirror image is indefinite.
    let new = matrix(3.0, -3.0);
    let on_device = Csr::new(gpu(), &new).unwrap();
    let error = Direct::with_analysis(&on_device, &cholesky, full()).unwrap_err().to_string();
    assert!(error.contains("Hermitian"), "{error}");

    let mut factors = Direct::with_analysis(&Csr::new(gpu(), &matrix(1.0, 1.0)).unwrap(), &cholesky, full()).unwrap();
    factors.refactor(&on_device).unwrap();
    assert_eq!(factors.analysis().factoring(), Factoring::Lu);
    assert_inverts(gpu(), &factors, &new, 1e-5);
}

#[test]
fn one_unsymmetric_entry_is_noticed_in_a_row_of_tiny_units() {
    let matrix =
        |corner: f32| Triplets::from_entries(2, 2, [(0, 0, 2.0), (0, 1, corner), (1, 0, 1e-15), (1, 1, 2e-30)]);
    let mut factors = factored(&matrix(1e-15).unwrap(), full());
    factors.refactor(&Csr::new(gpu(), &matrix(3e-15).unwrap()).unwrap()).unwrap();
    assert_eq!(factors.analysis().factoring(), Factoring::Lu);
}

#[test]
fn many_right_hand_sides_are_solved_with_the_matrix_its_transpose_and_its_adjoint() {
    type Single = Complex<f32>;
    for mirror in [Mirror::Equal, Mirror::Conjugate, Mirror::Unrelated] {
        let mut matrix = dominant::<Single>(49, &grid(7), mirror, &mut Random(10));
        if mirror == Mirror::Unrelated {
            matrix = Triplets::from_entries(
                49,
                49,
                matrix.iter().map(|(row, column, value)| ((row + 3) % 49, column, value)),
            )
            .unwrap();
        }
        let flipped = |change: fn(Single) -> Single| {
            Triplets::from_entries(49, 49, matrix.iter().map(|(row, column, value)| (column, row, change(value))))
                .unwrap()
        };
        let (mut factors, exact, mut x) =
            (factored(&matrix, full()), Random(11).scalars(3 * 49), gpu().zeros(3 * 49).unwrap());
        for (form, matrix) in [matrix.clone(), flipped(|value| value), flipped(|value| value.conj())].iter().enumerate()
        {
            let b = gpu().upload(&Vec::from_iter(exact.chunks(49).flat_map(|x| product(matrix, x)))).unwrap();
            let report = match form {
                0 => factors.solve(&b, &mut x),
                1 => factors.solve_transposed(&b, &mut x),
                _ => factors.solve_adjoint(&b, &mut x),
            };
            assert!(report.unwrap().iterations <= 2);
            assert_close(
                &x.to_vec().unwrap(),
                exact.iter().map(|value| (value.to_complex(), 1e-5)),
                format!("{mirror:?} {form}"),
            );
        }
    }
}

#[test]
fn single_precision_factors_are_refined_to_double() {
    let matrix = rescaled(&Stencil::Poisson2d.triplets::<f64>(12).unwrap(), &[1e-60; 144], &[1.0; 144]);
    let (exact, mut x) = (Random(12).scalars::<f64>(144), gpu().zeros(144).unwrap());
    let mut factors = factored(&matrix, DirectOptions::new().single_precision(true));
    let report = factors.solve(&gpu().upload(&product(&matrix, &exact)).unwrap(), &mut x).unwrap();
    assert!(
        factors.is_single_precision() && report.iterations > 1 && report.backward_error.unwrap() < 1e-14,
        "{report}"
    );
    assert_close(&x.to_vec().unwrap(), exact.iter().map(|value| (value.into(), 1e-12)), "x");
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn shuffled_rows_in_units_of_thirty_decades_are_solved(seed: u64, size in 1usize..90) {
        let mut random = Random(seed);
        let places = Vec::from_iter((0..2 * size).map(|_| (random.below(size), random.below(size))));
        let (matrix, shift) = (dominant::<f64>(size, &places, Mirror::Unrelated, &mut random), random.below(size));
        let matrix = Triplets::from_entries(size, size, matrix.iter().map(|(row, column, value)| ((row + shift) % size, column, value))).unwrap();
        let (exact, rows, columns) = (random.scalars::<f64>(size), factors(&mut random, size, 30.0), factors(&mut random, size, 30.0));
        let b = Vec::from_iter(product(&matrix, &exact).iter().zip(&rows).map(|(b, row)| b * row));
        let mut x = gpu().zeros(size).unwrap();
        factored(&rescaled(&matrix, &rows, &columns), DirectOptions::new()).solve(&gpu().upload(&b).unwrap(), &mut x).unwrap();
        let natural = Vec::from_iter(x.to_vec().unwrap().iter().zip(&columns).map(|(x, column)| x * column));
        assert_close(&natural, exact.iter().map(|value| (value.into(), 1e-9)), "x");
    }
}

/// Beside each is the residual that SuperLU leaves.
#[test]
#[ignore = "needs LANEWORK_DATA"]
fn hard_public_matrices_are_solved_about_as_well_as_by_superlu() {
    for (name, superlu) in
        [("reorientation_1", 5.8e-8), ("nnc1374", 2.0e-6), ("ACTIVSg200", 6.5e-13), ("cvxqp1_m", 2.1e-11)]
    {
        let matrix = io::read_triplets::<f64>(data_file(&format!("hard/{name}.mtx.gz"))).unwrap();
        let (b, mut x) =
            (io::read_vector(data_file(&format!("hard/{name}-b.npy"))).unwrap(), gpu().zeros(matrix.rows()).unwrap());
        factored(&matrix, DirectOptions::new()).solve(&gpu().upload(&b).unwrap(), &mut x).unwrap();
        let residual = host_residual(&matrix, &b, &x.to_vec().unwrap());
        assert!(residual <= 10.0 * superlu, "{name}: {residual:e}");
    }
}
