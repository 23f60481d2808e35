//! Orderings of the pattern.

use lanework::Error;
use lanework::io::Triplets;
use lanework::sparse::Stencil;
use lanework::sparse::ordering::{
    bandwidths, by_connectivity, components, cuthill_mckee, permute, reverse_cuthill_mckee,
};
use proptest::prelude::*;

use super::{matrices, matrix, seeded, shuffle};

fn width_after(a: &Triplets<f64>, order: &[u32]) -> usize {
    let (lower, upper) = bandwidths(&permute(a, order, order).unwrap());
    lower.max(upper)
}

fn edges(size: usize, edges: &[(usize, usize)]) -> Triplets<f64> {
    matrix(size, edges.iter().map(|&(from, to)| (from, to, 1.0)))
}

#[test]
fn a_search_starts_at_an_end_and_takes_the_least_connected_neighbour_first() {
    // 3 - 0 - 5 - 1 - 4, with the leaf 2 on 5.
    let a = edges(6, &[(3, 0), (0, 5), (5, 1), (1, 4), (2, 5)]);
    assert_eq!(cuthill_mckee(&a).unwrap(), [2, 5, 0, 1, 3, 4]);
    assert_eq!(reverse_cuthill_mckee(&a).unwrap(), [4, 3, 1, 0, 5, 2]);
    assert_eq!(by_connectivity(&a).unwrap(), [2, 3, 4, 0, 1, 5]);
}

#[test]
fn a_shuffled_grid_gets_its_bandwidth_back() {
    let a = permute(&Stencil::Poisson2d.triplets(300).unwrap(), &shuffle(90_000), &shuffle(90_000)).unwrap();
    assert!(bandwidths(&a).0 > 45_000);
    assert_eq!(width_after(&a, &reverse_cuthill_mckee(&a).unwrap()), 300);
}

#[test]
fn the_natural_order_stays_where_a_search_would_widen_it() {
    let a = Stencil::Box27.triplets::<f64>(8).unwrap();
    assert_eq!(reverse_cuthill_mckee(&a).unwrap(), (0..512).collect::<Vec<_>>());
}

#[test]
fn components_are_numbered_by_their_first_rows_and_made_contiguous() {
    let a = edges(7, &[(0, 4), (5, 1), (6, 4), (3, 3)]);
    assert_eq!(components(&a).unwrap(), [0, 1, 2, 3, 0, 1, 0]);
    assert_eq!(reverse_cuthill_mckee(&a).unwrap(), [0, 4, 6, 1, 5, 2, 3]);
    assert!(reverse_cuthill_mckee(&edges(0, &[])).unwrap().is_empty());
}

#[test]
fn shapes_and_orders_that_do_not_fit_are_named() {
    let errors = [
        components(&Triplets::<f64>::new(2, 3).unwrap()).unwrap_err(),
        permute(&edges(3, &[]), &[0, 1], &[0, 1, 2]).unwrap_err(),
        permute(&edges(3, &[]), &[0, 1, 2], &[0, 9, 2]).unwrap_err(),
    ];
    insta::assert_snapshot!(errors.map(|error| error.to_string()).join("\n"), @r"
    reordering needs a square matrix, but this one is 2 x 3
    the order of the rows has length 2, but 3 is needed
    the order leaves out column 1 (counting from 0)
    ");
    assert!(matches!(cuthill_mckee(&edges(4_000_000_000, &[(0, 1)])), Err(Error::Limit { .. })));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn an_order_never_widens_the_band_and_components_are_those_of_the_closure(a in matrices(24, 2)) {
        let (lower, upper) = bandwidths(&a);
        let width = width_after(&a, &reverse_cuthill_mckee(&a).unwrap());
        prop_assert!(width <= lower.max(upper) && width == width_after(&a, &cuthill_mckee(&a).unwrap()));

        let mut least: Vec<_> = (0..a.rows()).collect();
        for (row, column, _) in (0..a.rows()).flat_map(|_| a.iter()) {
            [least[row], least[column]] = [least[row].min(least[column]); 2];
        }
        let labels: Vec<_> = least.iter().map(|&first| (0..first).filter(|&row| least[row] == row).count() as u32).collect();
        prop_assert_eq!(components(&a).unwrap(), labels);
    }
}
