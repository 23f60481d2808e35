//! Conversions between `Triplets` and the matrices of faer, sprs and ndarray.

use faer::sparse::{SparseColMat, SparseRowMat};
use lanework::io::Triplets;
use lanework::{Complex, Error};
use ndarray::{Array2, array};
use sprs::{CsMat, CsMatI, TriMat};

/// [[0, 2, 0, 0], [0, 0, 0, 0], [4, 5, 0, 0]], out of order and with the 5 in two parts.
fn scrambled() -> Triplets<f64> {
    Triplets::from_entries(3, 4, [(2, 1, 2.0), (0, 1, 2.0), (2, 0, 4.0), (2, 1, 3.0)]).unwrap()
}

#[track_caller]
fn assert_is_the_matrix(converted: lanework::Result<Triplets<f64>>) {
    let mut converted = converted.unwrap();
    converted.sum_duplicates();
    assert_eq!(converted, Triplets::from_entries(3, 4, [(0, 1, 2.0), (2, 0, 4.0), (2, 1, 5.0)]).unwrap());
}

#[test]
fn faer_gets_compressed_columns_and_rows_and_gives_them_back() {
    let columns = SparseColMat::<u32, f64>::try_from(&scrambled()).unwrap();
    assert_eq!((columns.col_ptr(), columns.row_idx()), (&[0, 1, 3, 3, 3][..], &[2, 0, 2][..]));
    assert_eq!(columns.val(), [4.0, 2.0, 5.0]);
    let rows = SparseRowMat::<usize, f64>::try_from(&scrambled()).unwrap();
    assert_eq!((rows.row_ptr(), rows.col_idx()), (&[0, 1, 1, 3][..], &[1, 0, 1][..]));
    assert_is_the_matrix((&columns).try_into());
    assert_is_the_matrix(rows.as_ref().try_into());
}

#[test]
fn sprs_gets_compressed_rows_and_gives_back_either_order() {
    let rows = CsMat::try_from(&scrambled()).unwrap();
    assert_eq!(rows, CsMat::new((3, 4), vec![0, 1, 1, 3], vec![1, 0, 1], vec![2.0, 4.0, 5.0]));
    assert_is_the_matrix((&rows.to_csc()).try_into());
    assert_is_the_matrix((&rows.view()).try_into());
    let triplets = TriMat::try_from(&scrambled()).unwrap();
    assert_eq!(triplets.to_csr::<usize>(), rows);
    assert_is_the_matrix((&triplets).try_into());
}

#[test]
fn ndarray_gets_a_dense_matrix_and_gives_back_its_nonzeros() {
    let dense = array![[0.0, 2.0, 0.0, 0.0], [0.0; 4], [4.0, 5.0, 0.0, 0.0]];
    assert_eq!(Array2::try_from(&scrambled()).unwrap(), dense);
    assert_is_the_matrix((&dense).try_into());
    let i = Complex::new(0.0f32, 1.0);
    let turned = Triplets::try_from(&array![[Complex::ZERO, i]].t()).unwrap();
    assert_eq!(turned, Triplets::from_entries(2, 1, [(1, 0, i)]).unwrap());
}

#[test]
fn a_matrix_too_large_for_the_other_type_is_an_error() {
    let huge = Triplets::<f64>::new(4_000_000_000, 4_000_000_000).unwrap();
    assert!(matches!(CsMatI::<f64, u16>::try_from(&huge), Err(Error::Limit { .. })));
    assert!(matches!(SparseColMat::<u32, f64>::try_from(&huge), Err(Error::Limit { .. })));
    assert!(matches!(Array2::try_from(&huge), Err(Error::OutOfHostMemory { .. })));
}
