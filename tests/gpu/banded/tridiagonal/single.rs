//! One system.

use lanework::banded::tridiagonal::Tridiagonal;
use lanework::{Complex, Scalar};
use proptest::prelude::*;

use super::System;
use crate::support::{Random, assert_close, gpu, seeded};

#[track_caller]
fn assert_all_ones(system: &System<f64>) {
    assert_close(&system.solve().unwrap(), vec![(Complex::ONE, 1e-15); system.rows.len()], "x");
}

fn toeplitz(row: [f64; 3], b: &[f64]) -> System<f64> {
    System::new(b.iter().map(|&b| [row[0], row[1], row[2], b]).collect())
}

#[test]
fn two_rows_solve_with_and_without_pivoting() {
    for pivoting in [true, false] {
        assert_all_ones(&System { pivoting, ..toeplitz([1.0, 2.0, 1.0], &[3.0, 3.0]) });
    }
}

#[test]
fn a_zero_diagonal_solves_although_every_part_of_odd_length_is_singular() {
    assert_all_ones(&toeplitz([1.0, 0.0, 1.0], &[1.0, 2.0, 2.0, 2.0, 2.0, 1.0]));
    for len in [2, 10, 1026, 5000] {
        System::<f64>::from_rows(len, |_| [1.0, 0.0, 1.0]).assert_solves("zero diagonal");
        // One more row in front makes the parts of even length singular instead.
        System::<f64>::from_rows(len + 1, |row| [f64::from(row != 1), f64::from(row == 0), 1.0])
            .assert_solves("shifted");
    }
}

#[test]
fn nan_outside_the_matrix_is_ignored_also_by_the_transpose() {
    for pivoting in [true, false] {
        assert_all_ones(&System { pivoting, ..toeplitz([1.0, 4.0, 2.0], &[6.0, 7.0, 5.0]) });
        assert_all_ones(&System { pivoting, transposed: true, ..toeplitz([1.0, 4.0, 2.0], &[5.0, 7.0, 6.0]) });
    }
}

fn solve_lengths<T: Scalar>(lengths: impl IntoIterator<Item = usize>, pivoting: bool) {
    let mut random = Random(1);
    for len in lengths {
        for periodic in [false, true] {
            let system =
                System { periodic, transposed: len % 3 == 0, ..System::<T>::random(&mut random, len, pivoting) };
            system.assert_solves(format_args!("pivoting {pivoting}, periodic {periodic}"));
        }
    }
}

#[test]
fn lengths_around_a_run_a_tile_and_a_tile_of_tiles_solve() {
    for pivoting in [true, false] {
        solve_lengths::<f32>((0..20).chain([255, 257, 1023, 1024, 1025, 3073, 131_073]), pivoting);
        solve_lengths::<f64>([1, 9, 1024, 2049], pivoting);
    }
}

#[test]
fn complex_systems_solve() {
    solve_lengths::<Complex<f32>>([1, 5, 513, 3000], true);
    solve_lengths::<Complex<f32>>([1, 5, 513], false);
    // A software adapter takes half a minute to compile this in software f64.
    if gpu().capabilities().native_f64 {
        solve_lengths::<Complex<f64>>([1, 6, 101], true);
    }
}

fn solve_hard_matrices<T: Scalar>(len: usize, tiny: f64) {
    let mut random = Random(2);
    let middle = len as f64 / 2.0;
    type Rows<'a> = &'a mut dyn FnMut(usize) -> [f64; 3];
    let families: [(&str, Rows<'_>); 8] = [
        ("Laplacian", &mut |_| [-1.0, 2.0, -1.0]),
        ("Helmholtz", &mut |_| [-1.0, 1.99, -1.0]),
        ("convection", &mut |_| [-50.0, 2.0, 48.0]),
        ("tiny diagonal", &mut |row| [1.0, tiny * (row % 7) as f64, 1.0]),
        ("Wilkinson", &mut |row| [1.0, (row as f64 - middle).abs(), 1.0]),
        ("Clement", &mut |row| {
            [row * (len - row), 0, (row + 1) * (len - row - 1)].map(|square| (square as f64).sqrt())
        }),
        ("tiny entries", &mut |_| [-tiny, 1.5 * tiny, -tiny]),
        ("graded rows", &mut |row| [0; 3].map(|_| random.unit() * tiny.powf((row % 5) as f64 / 4.0))),
    ];
    for (name, row) in families {
        System::<T>::from_rows(len, row).assert_solves(name);
    }
}

#[test]
fn ill_conditioned_indefinite_and_badly_scaled_matrices_solve() {
    solve_hard_matrices::<f64>(3000, 1e-100);
    solve_hard_matrices::<f32>(20_000, 1e-12);
}

#[test]
fn views_start_anywhere_and_their_neighbours_stay() {
    let system = System::<f32>::random(&mut Random(3), 1100, true);
    let all = gpu().upload(&[vec![0.0], system.arrays().concat()].concat()).unwrap();
    let [lower, diagonal, upper, b] =
        [0, 1, 2, 3].map(|which| all.slice(1 + which * 1100..=(which + 1) * 1100).unwrap());
    let mut x = gpu().upload(&[7.0; 1104]).unwrap();
    Tridiagonal::new(lower, diagonal, upper).solve(b, x.slice_mut(3..1103).unwrap()).unwrap();
    assert_eq!(x.to_vec().unwrap(), [vec![7.0; 3], system.solve().unwrap(), vec![7.0]].concat());
}

/// The determinant of integer rows, by the three-term recurrence.
fn continuant(rows: &[[i128; 3]]) -> i128 {
    let step = |(last, before, upper), &[a, d, c]: &[i128; 3]| (d * last - a * upper * before, last, c);
    rows.iter().fold((1, 0, 0), step).0
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_matrix_of_small_integers_solves_unless_its_determinant_is_zero(
        rows in prop::collection::vec(prop::array::uniform3(-3i128..=3), 1..30),
    ) {
        let system = System::<f64>::from_rows(rows.len(), |row| rows[row].map(|entry| entry as f64));
        match continuant(&rows) {
            0 => prop_assert!(matches!(system.solve(), Err(lanework::Error::Singular { .. })), "no error"),
            _ => system.assert_solves("integers"),
        }
    }
}
