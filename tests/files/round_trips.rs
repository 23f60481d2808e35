//! Whatever is written reads back exactly.

use lanework::io::{self, Field, Layout, MatrixWriter, Symmetry, Triplets};
use lanework::{Complex, Scalar};
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::{dense, seeded, with_path};

/// Any bits make a value, so subnormals and extremes come up. `Debug` tells -0 from 0, and equates NaNs.
fn check_vector<T: Scalar>(name: &str, words: &[u64], special: f64) {
    let mut values: Vec<T> = bytemuck::cast_slice(words).to_vec();
    values.insert(0, T::from_parts(special, special));
    let read = with_path(name, |path| io::write_vector(path, &values).and_then(|()| io::read_vector::<T>(path)));
    assert_eq!(format!("{:?}", read.unwrap()), format!("{values:?}"));
}

/// A 5 x 5 matrix that a file of this kind can hold.
fn matrix_of_kind(entries: &[(usize, usize, f64, f64)], field: Field, symmetry: Symmetry) -> Triplets<Complex<f64>> {
    let mut matrix = Triplets::new(5, 5).unwrap();
    let mut taken = std::collections::HashSet::new();
    for &(row, column, real, imaginary) in entries {
        let value = match field {
            Field::Pattern => Complex::ONE,
            Field::Integer => real.round().into(),
            Field::Real => real.into(),
            _ => Complex::new(real, imaginary),
        };
        let mirrored = match symmetry {
            Symmetry::General => None,
            Symmetry::Symmetric => Some(value),
            Symmetry::SkewSymmetric => Some(-value),
            _ => Some(value.conj()),
        };
        let fits = row != column || mirrored.is_none_or(|mirrored| mirrored == value);
        if fits && taken.insert((row.min(column), row.max(column))) {
            matrix.push(row, column, value).unwrap();
            if let Some(mirrored) = mirrored.filter(|_| row != column) {
                matrix.push(column, row, mirrored).unwrap();
            }
        }
    }
    matrix
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn vectors_keep_their_bits_in_each_format_and_type(
        name in select(vec!["x.npy", "x.mtx", "x.txt", "x.npy.gz", "x.mtx.gz", "x.csv.GZ"]),
        pairs in prop::collection::vec(any::<[u64; 2]>(), 0..20),
        special in select(vec![0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, f64::MAX, 5e-324]),
    ) {
        check_vector::<f32>(name, pairs.as_flattened(), special);
        check_vector::<f64>(name, pairs.as_flattened(), special);
        check_vector::<Complex<f32>>(name, pairs.as_flattened(), special);
        check_vector::<Complex<f64>>(name, pairs.as_flattened(), special);
    }

    #[test]
    fn a_general_file_keeps_order_repeats_and_values(entries in prop::collection::vec((0..3usize, 0..4usize, any::<f32>()), 0..30)) {
        let mut matrix = Triplets::new(3, 4).unwrap();
        entries.into_iter().for_each(|(row, column, value)| matrix.push(row, column, value).unwrap());
        let read = with_path("a.mtx", |path| io::write_triplets(path, &matrix).and_then(|()| io::read_triplets(path)));
        prop_assert_eq!(read.unwrap(), matrix);
    }

    #[test]
    fn each_kind_of_file_keeps_the_matrix(
        entries in prop::collection::vec((0..5usize, 0..5usize, -1e3..1e3, -1e3..1e3), 0..20),
        layout in select(vec![Layout::Coordinate, Layout::Array]),
        field in select(vec![Field::Real, Field::Integer, Field::Complex, Field::Pattern]),
        symmetry in select(vec![Symmetry::General, Symmetry::Symmetric, Symmetry::SkewSymmetric, Symmetry::Hermitian]),
    ) {
        prop_assume!(field != Field::Pattern || (layout != Layout::Array && symmetry != Symmetry::SkewSymmetric));
        let matrix = matrix_of_kind(&entries, field, symmetry);
        let writer = MatrixWriter::new().layout(layout).field(field).symmetry(symmetry);
        let read = with_path("a.mtx", |path| writer.write(path, &matrix).and_then(|()| io::read_triplets(path)));
        prop_assert_eq!(dense::<Complex<f64>>(&read.unwrap()), dense(&matrix));
    }
}
