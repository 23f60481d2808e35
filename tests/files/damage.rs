//! A damaged file gives a valid result or an error that names it, and never a panic.

use lanework::Complex;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::support::{case, gzip, matrix, npy, seeded, vector};

fn samples() -> Vec<Vec<u8>> {
    let cases = ["io04_number_forms", "io06_skew", "io07_hermitian", "io08_pattern", "io10_array_symmetric"];
    let mut samples = cases.map(|name| std::fs::read(case(name)).unwrap()).to_vec();
    samples.extend([
        b"%%MatrixMarket matrix coordinate real general\n3 1 2\n1 1 1\n3 1 2\n".into(),
        "b\n1.5\n(2-3e+1j)\n\u{2212}4 # note\n".into(),
        npy("'<f8'", "(2, 1)", &[7; 16]),
        npy("'|b1'", "(2,)", &[1, 0]),
        gzip(&samples[0]),
    ]);
    samples
}

fn insertion() -> impl Strategy<Value = Vec<u8>> {
    let pieces = vec!["", " ", "\n", "\r", "%", "-", "+", ".", "e", "j", "0", "1", "9999", "4294967296", "(", ",", "é"];
    prop_oneof![3 => select(pieces).prop_map(Vec::from), 1 => any::<u8>().prop_map(|byte| vec![byte])]
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn mutated_files_are_read_or_refused(
        mut bytes in select(samples()),
        edits in prop::collection::vec((any::<Index>(), 0..3usize, insertion()), 1..4),
    ) {
        for (place, removed, inserted) in edits {
            let start = place.index(bytes.len());
            bytes.splice(start..bytes.len().min(start + removed), inserted);
        }
        match matrix::<Complex<f32>>(&bytes) {
            Ok(matrix) => prop_assert!(matrix.iter().all(|(i, j, _)| i < matrix.rows() && j < matrix.columns())),
            Err(message) => prop_assert!(message.starts_with("FILE"), "{message}"),
        }
        if let Err(message) = vector::<Complex<f32>>(&bytes) {
            prop_assert!(message.starts_with("FILE") || message.starts_with("out of host memory"), "{message}");
        }
    }
}
