//! Colourings and independent sets.

use std::collections::BTreeSet;

use lanework::io::Triplets;
use lanework::sparse::Stencil;
use proptest::prelude::*;

use super::{scattered, triplets, upload};
use crate::support::{Random, matrix_case, seeded};

/// Checks that the colouring is proper and greedy, and the set independent and maximal. Returns the number of colours.
fn check(matrix: &Triplets<f64>) -> usize {
    let mut neighbours = vec![BTreeSet::new(); matrix.rows()];
    for (row, column, _) in matrix.iter().filter(|(row, column, _)| row != column) {
        neighbours[row].insert(column);
        neighbours[column].insert(row);
    }
    let a = upload(matrix);
    let (colouring, set) = (a.colouring().unwrap(), a.independent_set().unwrap().to_vec().unwrap());
    let (colours, order) = (colouring.colours().to_vec().unwrap(), colouring.order().to_vec().unwrap());
    for (row, neighbours) in neighbours.iter().enumerate() {
        let beside: BTreeSet<_> = neighbours.iter().map(|&other| colours[other]).collect();
        assert_eq!((0..).find(|colour| !beside.contains(colour)), Some(colours[row]), "row {row}");
        assert_ne!(
            set.contains(&(row as u32)),
            neighbours.iter().any(|&other| set.contains(&(other as u32))),
            "row {row}"
        );
    }
    let rows_of = |colour: usize| {
        (0..matrix.rows() as u32).filter(|&row| colours[row as usize] == colour as u32).collect::<Vec<_>>()
    };
    assert_eq!(set, rows_of(0));
    assert_eq!(colouring.ranges().map(|range| range.len()).sum::<usize>(), matrix.rows());
    assert!(colouring.ranges().enumerate().all(|(colour, range)| order[range] == rows_of(colour)));
    colouring.count()
}

#[test]
fn known_graphs_get_as_many_colours_as_they_should() {
    assert_eq!(check(&triplets((0, 0), [])), 0);
    assert_eq!(check(&triplets((9, 9), [])), 1);
    assert_eq!(check(&matrix_case("sv10_star")), 2);
    assert!((2..=7).contains(&check(&Stencil::Poisson3d.triplets(9).unwrap())));
    let one_triangle_of_a_clique = (0..70).flat_map(|row| (0..row).map(move |column| ((row, column), 1.0)));
    assert_eq!(check(&triplets((70, 70), one_triangle_of_a_clique)), 70);
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn unsymmetric_graphs_are_coloured_greedily(seed: u64, size in 1..400usize, count in 0..3000usize) {
        check(&scattered(&mut Random(seed), (size, size), count));
    }
}
