//! Matrices that are longer than a binding.

use lanework::io::Triplets;
use lanework::solve::{Cg, Jacobi};
use lanework::sparse::{Csr, Format, Matrix, Precision, Stencil, Storage};
use lanework::{Error, Gpu, Limit};

use crate::support::{Random, assert_same, narrow_gpu, open};

/// Small whole numbers, whose sums are exact in any order and in `f16`.
fn whole_numbers(random: &mut Random, len: usize) -> Vec<f32> {
    (0..len).map(|_| [-2.0, -1.0, 1.0, 2.0, 3.0][random.below(5)]).collect()
}

fn with_rows(columns: usize, rows: impl Iterator<Item = Vec<usize>>) -> Triplets<f32> {
    let rows: Vec<_> = rows.collect();
    let (mut matrix, mut random) = (Triplets::new(rows.len(), columns).unwrap(), Random(1));
    for (row, places) in rows.into_iter().enumerate() {
        let values = whole_numbers(&mut random, places.len());
        places.into_iter().zip(values).for_each(|(column, value)| matrix.push(row, column, value).unwrap());
    }
    matrix
}

fn banded(size: usize) -> Triplets<f32> {
    with_rows(size, (0..size).map(|row| (row.saturating_sub(6)..size.min(row + 6)).collect()))
}

/// Rows that fill several sections, rows that end with one, and runs of empty rows at both ends and at a cut.
fn ragged() -> Triplets<f32> {
    let lengths = [0, 0, 256, 0, 0, 1000, 3, 21].into_iter().chain((0..300).map(|row| row % 23)).chain([0; 9]);
    with_rows(1000, lengths.map(|length| (0..length).map(|index| index * (1000 / length)).collect()))
}

/// Checks y = 2 A x − 3 y, and y = A x over NaNs.
fn check_products(matrix: &Triplets<f32>, a: &Matrix<f32>, scale: f32) {
    let (gpu, mut random) = (a.gpu(), Random(2));
    let (x, y) = (whole_numbers(&mut random, matrix.columns()), whole_numbers(&mut random, matrix.rows()));
    let mut product = vec![0.0; matrix.rows()];
    matrix.iter().for_each(|(row, column, value)| product[row] += scale * value * x[column]);
    let (x, mut rec) = (gpu.upload(&x).unwrap(), gpu.record());
    let (mut added, mut plain) = (gpu.upload(&y).unwrap(), gpu.upload(&vec![f32::NAN; y.len()]).unwrap());
    a.multiply_add(&mut rec, 2.0, &x, -3.0, &mut added).unwrap();
    a.multiply_add(&mut rec, 1.0, &x, 0.0, &mut plain).unwrap();
    rec.submit().unwrap();
    assert_same(&plain.to_vec().unwrap(), &product, format_args!("{a:?}"));
    let expected: Vec<_> = product.iter().zip(y).map(|(product, y)| 2.0 * product - 3.0 * y).collect();
    assert_same(&added.to_vec().unwrap(), &expected, format_args!("{a:?}, added"));
}

#[test]
fn each_format_multiplies_by_sections_and_takes_new_values() {
    let (gpu, matrix) = (narrow_gpu(), banded(500));
    let csr = Csr::new(gpu, &matrix).unwrap();
    let doubled: Vec<_> = matrix.iter().map(|(.., value)| 2.0 * value).collect();
    let doubled = csr.with_values(&gpu.upload(&doubled).unwrap()).unwrap();
    let formats = [Format::Auto, Format::Coo, Format::Dia, Format::Ell, Format::Hyb, Format::Sell].map(Storage::new);
    let others = [Storage::new(Format::Bcsr).block(3), Storage::new(Format::Csr).values(Precision::F16)];
    for storage in formats.into_iter().chain(others) {
        let (mut a, mut rec) = (Matrix::new(&csr, storage).unwrap(), gpu.record());
        check_products(&matrix, &a, 1.0);
        a.update(&mut rec, &doubled).unwrap();
        rec.submit().unwrap();
        check_products(&matrix, &a, 2.0);
    }
}

#[test]
fn a_row_may_be_longer_than_a_section_and_a_section_may_end_in_empty_rows() {
    let matrix = ragged();
    let csr = Csr::new(narrow_gpu(), &matrix).unwrap();
    assert!(csr.to_triplets().unwrap().iter().eq(matrix.iter()));
    for format in [Format::Csr, Format::Coo] {
        check_products(&matrix, &Matrix::new(&csr, format).unwrap(), 1.0);
    }
}

#[test]
fn the_diagonal_a_row_and_a_column_are_found_in_whichever_section_has_them() {
    let (gpu, matrix) = (narrow_gpu(), ragged());
    let (csr, rows, mut rec) = (Csr::new(gpu, &matrix).unwrap(), matrix.rows(), gpu.record());
    let [mut diagonal, mut row, mut column] = [rows, 1000, rows].map(|len| gpu.upload(&vec![9.0; len]).unwrap());
    csr.diagonal(&mut rec, &mut diagonal).unwrap();
    csr.row(&mut rec, 5, &mut row).unwrap();
    csr.column(&mut rec, 500, &mut column).unwrap();
    rec.submit().unwrap();
    let mut dense = vec![[0.0; 1000]; rows];
    matrix.iter().for_each(|(row, column, value)| dense[row][column] = value);
    assert_same(&diagonal.to_vec().unwrap(), &(0..rows).map(|at| dense[at][at]).collect::<Vec<_>>(), "the diagonal");
    assert_same(&row.to_vec().unwrap(), &dense[5], "the row");
    assert_same(&column.to_vec().unwrap(), &dense.iter().map(|row| row[500]).collect::<Vec<_>>(), "the column");
}

#[test]
fn a_nan_in_a_late_section_is_found() {
    let mut matrix = banded(500);
    matrix.push(480, 7, f32::NAN).unwrap();
    assert_eq!(Csr::new(narrow_gpu(), &matrix).unwrap().find_non_finite().unwrap(), Some((480, 7)));
}

#[test]
fn cg_solves_with_a_matrix_of_forty_sections() {
    let (gpu, matrix) = (narrow_gpu(), Stencil::Box27.triplets::<f32>(8).unwrap());
    let (a, b) = (Csr::new(gpu, &matrix).unwrap(), Random(3).scalars::<f32>(512));
    let (jacobi, mut x) = (Jacobi::new(&a).unwrap(), gpu.zeros(512).unwrap());
    let report = Cg::new(&a).precondition(&jacobi).tolerance(1e-5).solve(&gpu.upload(&b).unwrap(), &mut x).unwrap();
    let (x, mut residual) = (x.to_vec().unwrap(), b);
    matrix.iter().for_each(|(row, column, value)| residual[row] -= value * x[column]);
    assert!(residual.iter().all(|left| left.abs() < 1e-4) && report.iterations < 20, "{report:?}");
}

/// These go by spanning, so the baseline tier's eight bindings may be too few. Then the error must say so.
#[test]
fn other_operations_on_a_matrix_of_two_segments_are_right_or_name_the_limit() {
    let (gpu, matrix) = (open(Gpu::builder().limit(Limit::BindingBytes, 16_384)), banded(500));
    let csr = Csr::new(&gpu, &matrix).unwrap();
    let back = csr.transpose().and_then(|transposed| transposed.transpose());
    match back.and_then(|csr| Matrix::new(&csr, Format::Ell)?.to_csr()) {
        Ok(csr) => assert!(csr.to_triplets().unwrap().iter().eq(matrix.iter())),
        Err(Error::Limit { what, limit: 8, .. }) => assert!(what.contains("storage bindings"), "{what}"),
        Err(other) => panic!("{other}"),
    }
}
