//! The small files in tests/data/matrix-cases, and the public matrices.

use std::path::PathBuf;

use lanework::io::{self, Reader, Triplets};
use lanework::{Complex, Error};

use crate::support::{case, dense, with_path};

#[test]
fn each_valid_case_reads_as_its_matrix() {
    let cases: [(&str, usize, &[&[f64]]); 8] = [
        ("io01_whitespace_crlf", 2, &[&[1.5, 0.0], &[0.0, -2.0]]),
        ("io04_number_forms", 4, &[&[1.25, 2.0], &[-0.5, 150.0]]),
        ("io05_symmetric_diagonal", 7, &[&[4.0, -1.0, 0.0], &[-1.0, 4.0, -1.0], &[0.0, -1.0, 4.0]]),
        ("io06_skew", 4, &[&[0.0, -2.0, 0.0], &[2.0, 0.0, 5.0], &[0.0, -5.0, 0.0]]),
        ("io08_pattern", 3, &[&[0.0, 1.0, 0.0], &[1.0, 0.0, 0.0], &[0.0, 0.0, 1.0]]),
        ("io09_integer", 2, &[&[0.0, 0.0, -7.0], &[9.0, 0.0, 0.0]]),
        ("io10_array_symmetric", 9, &[&[1.0, 2.0, 3.0], &[2.0, 4.0, 5.0], &[3.0, 5.0, 6.0]]),
        ("op01_duplicates", 3, &[&[3.0, 0.0], &[0.0, 3.0]]),
    ];
    for (name, entries, expected) in cases {
        let mut matrix = io::read_triplets::<f64>(case(name)).unwrap();
        matrix.sum_duplicates();
        assert_eq!(dense(&matrix), expected, "{name}");
        assert_eq!(matrix.entries(), entries, "{name}");
    }
}

#[test]
fn each_invalid_case_names_its_line_and_cause() {
    for (name, expected_line, cause) in [
        ("io02_truncated", None, "4 entries declared, 2 found"),
        ("io07_hermitian", None, "reading it as real would lose a part"),
        ("io11_zero_index", Some(3), "indices start at 1"),
        ("io12_index_too_big", Some(3), "column 3 is outside this 2 x 2 matrix"),
    ] {
        let Err(Error::Parse { path, line, message, .. }) = io::read_triplets::<f64>(case(name)) else {
            panic!("{name} gave no parse error");
        };
        assert_eq!((path, line), (case(name), expected_line));
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_hermitian_file_mirrors_with_the_conjugate() {
    let file = Reader::open(case("io07_hermitian")).unwrap();
    assert!(file.is_complex());
    let z = Complex::<f32>::new;
    assert_eq!(
        dense::<Complex<f32>>(&file.triplets().unwrap()),
        [[z(2.0, 0.0), z(1.0, 3.0)], [z(1.0, -3.0), z(7.0, 0.0)]]
    );
}

#[test]
fn a_nan_is_read_as_a_nan() {
    assert!(dense(&io::read_triplets::<f64>(case("sv07_nan_value")).unwrap())[0][0].is_nan());
}

#[test]
#[ignore = "needs LANEWORK_DATA"]
fn public_matrices_survive_writing_and_reading() {
    let folder = PathBuf::from(std::env::var_os("LANEWORK_DATA").expect("LANEWORK_DATA is set")).join("matrices");
    let files: Vec<_> = folder.read_dir().unwrap().map(|file| file.unwrap().path()).collect();
    assert!(!files.is_empty());
    for file in files {
        let matrix: Triplets<Complex<f64>> = io::read_triplets(&file).unwrap();
        let again =
            with_path("a.mtx.gz", |path| io::write_triplets(path, &matrix).and_then(|()| io::read_triplets(path)));
        assert!(again.unwrap() == matrix, "{}", file.display());
    }
}
