//! Weighted matching and its scales.

use lanework::io::Triplets;
use lanework::sparse::Stencil;
use lanework::sparse::ordering::{Matching, permute};
use lanework::{Complex, Error};
use proptest::prelude::*;

use super::{matrices, matrix, seeded, shuffle};

/// The greatest product of magnitudes over all ways to give the remaining rows the columns not yet `used`.
fn best_product(rows: &[Vec<f64>], used: u32) -> f64 {
    let Some((row, rest)) = rows.split_first() else { return 1.0 };
    let free = (0..row.len()).filter(|&column| used >> column & 1 == 0 && row[column] != 0.0);
    free.map(|column| row[column].abs() * best_product(rest, used | 1 << column)).fold(0.0, f64::max)
}

/// Such scales prove that the matching is the best.
#[track_caller]
fn assert_scales_to_a_unit_diagonal(a: &Triplets<f64>, matching: &Matching) {
    let mut matched = 0;
    for (row, column, value) in a.iter() {
        let scaled = (matching.row_scales[row] * value * matching.column_scales[column]).abs();
        assert!(scaled <= 1.0 + 1e-10, "({row}, {column}) becomes {scaled}");
        matched += usize::from(matching.rows[column] as usize == row && scaled >= 1.0 - 1e-10);
    }
    assert_eq!(matched, a.rows());
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_product_is_the_greatest_of_all_permutations(mut a in matrices(7, 6)) {
        let outcome = Matching::new(&a);
        a.sum_duplicates();
        let mut dense = vec![vec![0.0; a.rows()]; a.rows()];
        a.iter().for_each(|(row, column, value)| dense[row][column] = value);
        match best_product(&dense, 0) {
            0.0 => prop_assert!(matches!(outcome, Err(Error::Singular { .. })), "no error"),
            best => {
                let matching = outcome.unwrap();
                let product: f64 = matching.rows.iter().enumerate().map(|(column, &row)| dense[row as usize][column]).product();
                prop_assert!((product.abs() / best - 1.0).abs() < 1e-12);
                assert_scales_to_a_unit_diagonal(&a, &matching);
            }
        }
    }
}

#[test]
fn a_large_grid_with_shuffled_rows_and_no_dominant_entries_is_matched() {
    let (grid, size) = (Stencil::Poisson2d.triplets::<f64>(200).unwrap(), 40_000);
    let weights = grid.iter().enumerate().map(|(index, (row, column, _))| (row, column, (index as f64).powi(2).sin()));
    let a = permute(&matrix(size, weights), &shuffle(size), &(0..size as u32).collect::<Vec<_>>()).unwrap();
    assert_scales_to_a_unit_diagonal(&a, &Matching::new(&a).unwrap());
}

#[test]
fn a_tie_keeps_the_diagonal_and_complex_entries_count_by_magnitude() {
    let ones = matrix(3, (0..9).rev().map(|index| (index / 3, index % 3, 1.0)));
    assert_eq!(Matching::new(&ones).unwrap().rows, [0, 1, 2]);
    let values = [Complex::new(1.0f32, 0.0), Complex::new(0.0, 2.0), Complex::new(0.0, -2.0), Complex::new(1.0, 1.0)];
    assert_eq!(
        Matching::new(&Triplets::from_csr(2, &[0, 2, 4], &[0, 1, 0, 1], &values).unwrap()).unwrap().rows,
        [1, 0]
    );
    assert!(Matching::new(&matrix(0, [])).unwrap().rows.is_empty());
}

#[test]
fn scales_stay_in_range_along_a_chain() {
    let a = matrix(3000, (0..3000).map(|row| (row, row, 1.0)).chain((1..3000).map(|row| (row - 1, row, 4.0))));
    let matching = Matching::new(&a).unwrap();
    assert!(matching.row_scales.iter().chain(&matching.column_scales).all(|scale| (0.25..=4.0).contains(scale)));
}

#[test]
fn a_structurally_singular_matrix_names_a_row_or_a_column() {
    let errors = [
        matrix(3, [(0, 0, 1.0), (1, 1, 0.0), (2, 1, 1.0), (2, 2, 1.0)]),
        matrix(2, [(0, 1, 1.0), (1, 1, 1.0)]),
        matrix(3, [(0, 0, 1.0), (1, 0, 1.0), (2, 1, 1.0), (2, 2, 1.0)]),
        matrix(2, [(0, 0, 1.0), (1, 1, f64::NAN)]),
    ];
    insta::assert_snapshot!(errors.map(|a| Matching::new(&a).unwrap_err().to_string()).join("\n"), @r"
    the matrix is structurally singular: row 1 (counting from 0) has no nonzero entry
    the matrix is structurally singular: column 0 (counting from 0) has no nonzero entry
    the matrix is structurally singular: row 1 (counting from 0) and 1 other row have nonzero entries in only 1 column
    entry (1, 1), counting from 0, is not finite
    ");
}
