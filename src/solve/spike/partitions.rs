//! Cutting a band into components and partitions, each with a bandwidth of its own.

use std::ops::Range;

use rayon::prelude::*;

use super::SpikeOptions;
use crate::Gpu;
use crate::banded::{Partition, automatic_partitions};
use crate::sparse::ordering::{Graph, inverse};

/// Neighbouring components share a partition up to this many rows.
const SMALL: usize = 64;

/// The row and column of each entry, by row.
type Places = [(u32, u32)];

#[derive(Default)]
pub(super) struct Partitions {
    pub(super) components: usize,
    /// Each component, or each run of small ones, whole.
    pub(super) systems: Vec<Partition>,
    /// The partitions that those are cut into.
    pub(super) blocks: Vec<Partition>,
    /// Where each row goes within its partition, if the partitions were reordered.
    pub(super) second_order: Option<Vec<u32>>,
}

impl Partitions {
    pub(super) fn new(gpu: &Gpu, size: usize, places: &Places, options: &SpikeOptions) -> Self {
        let (components, ranges) = independent_ranges(size, places);
        let (mut systems, mut cuts) = (Vec::new(), Vec::new());
        for range in ranges {
            let system = block(places, &range, |index| index);
            let (rows, bandwidth) = (range.len(), system.lower.max(system.upper));
            let share = |count: usize| (count as f64 * rows as f64 / size as f64).round() as usize;
            let count = options.factoring.partitions.map_or_else(|| automatic_partitions(gpu, rows, bandwidth), share);
            let count = count.clamp(1, rows / bandwidth.max(1));
            let start = |partition: usize| range.start + partition * (rows / count) + partition.min(rows % count);
            cuts.extend((0..count).map(|partition| start(partition)..start(partition + 1)));
            systems.push(system);
        }
        let mut blocks: Vec<_> = cuts.par_iter().map(|range| block(places, range, |index| index)).collect();
        for (partition, pair) in blocks.iter_mut().zip(cuts.windows(2)) {
            partition.coupling = coupling(within(places, &(pair[0].start..pair[1].end)), pair[0].end as u32);
        }
        let mut this = Self { components, systems, blocks, second_order: None };
        // A second order is applied to whole vectors at once.
        let fits = size as u64 * size_of::<num_complex::Complex64>() as u64 <= gpu.capabilities().binding_bytes;
        if options.reorder_partitions && fits && this.blocks.len() > this.systems.len() {
            this.reorder(places, &cuts);
        }
        this
    }

    /// A second order costs two passes over each vector and longer sweeps for the tips, so it must save enough.
    fn reorder(&mut self, places: &Places, cuts: &[Range<usize>]) {
        let narrowed = |(range, partition): (&Range<usize>, &Partition)| {
            let first = range.start as u32;
            let edges = inside(places, range).map(|(row, column)| (row - first, column - first));
            let order = inverse(&Graph::new(range.len(), edges).cuthill_mckee(true));
            let partition = Partition {
                coupling: partition.coupling,
                ..block(places, range, |index| order[(index - first) as usize])
            };
            (partition, order.iter().map(|place| first + place).collect::<Vec<_>>())
        };
        let (blocks, orders): (Vec<_>, Vec<_>) = cuts.par_iter().zip(&self.blocks).map(narrowed).unzip();
        let area = |blocks: &[Partition]| {
            blocks
                .iter()
                .map(|partition| partition.rows as f64 * (partition.lower + partition.upper + 1) as f64)
                .sum::<f64>()
        };
        if area(&blocks) <= 0.75 * area(&self.blocks) {
            (self.blocks, self.second_order) = (blocks, Some(orders.concat()));
        }
    }
}

pub(super) fn widest(blocks: &[Partition]) -> usize {
    blocks.iter().map(|partition| partition.lower.max(partition.upper)).max().unwrap_or(0)
}

/// The number of ranges that no entry joins, and those ranges with the small ones run together.
fn independent_ranges(size: usize, places: &Places) -> (usize, Vec<Range<usize>>) {
    let mut reach = vec![0; size];
    for &(row, column) in places {
        let first = &mut reach[row.min(column) as usize];
        *first = row.max(column).max(*first);
    }
    let (mut count, mut ranges, mut start, mut furthest) = (0, Vec::<Range<usize>>::new(), 0, 0);
    for (index, reach) in reach.into_iter().enumerate() {
        furthest = furthest.max(reach as usize);
        if furthest <= index {
            match ranges.last_mut() {
                Some(last) if index < last.start + SMALL => last.end = index + 1,
                _ => ranges.push(start..index + 1),
            }
            (count, start) = (count + 1, index + 1);
        }
    }
    (count, ranges)
}

/// The entries in these rows.
fn within<'a>(places: &'a Places, rows: &Range<usize>) -> &'a Places {
    let [start, end] = [rows.start, rows.end].map(|bound| places.partition_point(|&(row, _)| (row as usize) < bound));
    &places[start..end]
}

/// The entries of a diagonal block.
fn inside(places: &Places, range: &Range<usize>) -> impl Iterator<Item = (u32, u32)> + Clone {
    within(places, range).iter().copied().filter(|&(_, column)| range.contains(&(column as usize)))
}

/// A diagonal block with no coupling, whose rows and columns have been moved.
fn block(places: &Places, range: &Range<usize>, moved: impl Fn(u32) -> u32) -> Partition {
    let (lower, upper) = inside(places, range).fold((0, 0), |(lower, upper), (row, column)| {
        let (row, column) = (moved(row) as usize, moved(column) as usize);
        (row.saturating_sub(column).max(lower), column.saturating_sub(row).max(upper))
    });
    Partition { rows: range.len(), lower, upper, coupling: 0 }
}

/// How far the entries that cross a boundary reach on either side of it.
fn coupling(places: &Places, boundary: u32) -> usize {
    let ends = places.iter().map(|&(row, column)| (row.min(column), row.max(column)));
    let crossing = ends.filter(|&(before, after)| before < boundary && after >= boundary);
    crossing.map(|(before, after)| (boundary - before).max(after + 1 - boundary)).max().unwrap_or(0) as usize
}
