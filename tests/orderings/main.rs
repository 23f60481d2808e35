//! The host orderings. These tests need no adapter.

mod bands;
mod matching;

use lanework::io::Triplets;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn seeded() -> ProptestConfig {
    ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

fn matrix(size: usize, entries: impl IntoIterator<Item = (usize, usize, f64)>) -> Triplets<f64> {
    let mut matrix = Triplets::new(size, size).unwrap();
    entries.into_iter().for_each(|(row, column, value)| matrix.push(row, column, value).unwrap());
    matrix
}

/// Matrices of up to `largest` rows, with repeats, ties and stored zeros.
fn matrices(largest: usize, entries_a_row: usize) -> impl Strategy<Value = Triplets<f64>> {
    (1..=largest).prop_flat_map(move |size| {
        let value = prop_oneof![(-2..=2).prop_map(f64::from), (-9.0..9.0).prop_map(f64::exp2)];
        prop::collection::vec((0..size, 0..size, value), 0..=entries_a_row * size)
            .prop_map(move |list| matrix(size, list))
    })
}

/// A fixed permutation that scatters neighbours, for a size that 7919 doesn't divide.
fn shuffle(size: usize) -> Vec<u32> {
    (0..size).map(|index| (index * 7919 % size) as u32).collect()
}
