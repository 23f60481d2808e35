//! Partitions with their own bandwidths, orders and couplings, as the sparse solver makes them.

use lanework::internals::apply_partitioned;
use lanework::io::Triplets;

use super::host::largest;
use crate::support::{Random, gpu, host_product};

/// Rows, lower and upper bandwidth, and the coupling to the next.
type Partition = [usize; 4];

/// The largest residual of one application to a dominant matrix that fills the partitions.
fn residual(partitions: &[Partition], shuffled: bool, exact: bool) -> f64 {
    let (rows, mut random) = (partitions.iter().map(|partition| partition[0]).sum(), Random(1));
    let (mut matrix, mut places, mut start) = (Triplets::new(rows, rows).unwrap(), vec![0; rows], 0);
    for &[size, lower, upper, coupling] in partitions {
        let end = start + size;
        let mut order: Vec<_> = (start..end).collect();
        (1..size).filter(|_| shuffled).for_each(|last| order.swap(last, random.below(last + 1)));
        for i in 0..size {
            places[order[i]] = (start + i) as u32;
            for j in i.saturating_sub(lower)..size.min(i + upper + 1) {
                matrix.push(order[i], order[j], if i == j { 12.0 } else { random.unit() }).unwrap();
            }
        }
        for (before, after) in
            (end - coupling..end).flat_map(|before| (end..end + coupling).map(move |after| (before, after)))
        {
            matrix.push(before, after, random.unit()).unwrap();
            matrix.push(after, before, random.unit()).unwrap();
        }
        start = end;
    }
    let b = random.scalars(rows);
    let x = apply_partitioned(gpu(), &matrix, partitions, shuffled.then_some(places), exact, &b).unwrap();
    largest(host_product(&matrix, &x).iter().zip(b).map(|(ax, b)| ax.re - b))
}

#[test]
fn partitions_of_mixed_widths_and_orders_are_joined_exactly() {
    let partitions = [
        [30, 2, 1, 3],
        [5, 4, 4, 5],
        [120, 55, 9, 20],
        [40, 0, 17, 1],
        [33, 12, 3, 0],
        [1, 0, 0, 0],
        [9, 1, 1, 9],
        [12, 3, 0, 0],
    ];
    for shuffled in [false, true] {
        assert!(residual(&partitions, shuffled, true) < 1e-13);
    }
}

#[test]
fn truncation_is_exact_for_components_of_two_partitions() {
    let partitions = [[30, 2, 1, 3], [50, 4, 14, 0], [7, 0, 0, 0], [90, 50, 9, 20], [40, 0, 17, 0]];
    for shuffled in [false, true] {
        assert!(residual(&partitions, shuffled, false) < 1e-13);
    }
}
