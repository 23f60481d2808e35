//! The part of a product that needs other ranks' elements of x, which are called ghosts.

use std::cell::RefCell;
use std::ops::Range;

use super::Partition;
use crate::cluster::Cluster;
use crate::gpu::Kernel;
use crate::io::{Entry, Triplets};
use crate::scalar::SCALARS;
use crate::sparse::Csr;
use crate::{Array, Element, Gpu, Operator, Readback, Recorder, Result, Scalar, View, ViewMut, primitives};

pub(in crate::cluster) static ADD_AT: Kernel = Kernel::new("cluster/add_at").types(&[SCALARS]);

pub(in crate::cluster) struct Halo<T: Scalar> {
    /// The columns of the ghosts, in ascending order.
    pub(in crate::cluster) ghosts: Vec<u32>,
    /// The ranks that hold them, each with its range of that list.
    pub(super) sources: Vec<(usize, Range<usize>)>,
    /// The places in x of what others need, one rank after another.
    pub(super) wanted: Vec<u32>,
    pub(in crate::cluster) wanted_places: Array<u32>,
    /// Those ranks, each with its range of that list.
    pub(super) targets: Vec<(usize, Range<usize>)>,
    /// The rows that have a ghost, in ascending order.
    pub(in crate::cluster) rows: Vec<u32>,
    pub(in crate::cluster) row_places: Array<u32>,
    /// Those rows by the ghosts.
    pub(super) matrix: Csr<T>,
    ghost_values: RefCell<Array<T>>,
}

/// The different values among some, in ascending order.
pub(super) fn distinct(values: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable();
    values.dedup();
    values
}

/// The place of a value in a list from [`distinct`].
pub(in crate::cluster) fn place_in(list: &[u32], value: u32) -> usize {
    list.partition_point(|&other| other < value)
}

/// Each rank with the range that its list has when they are joined.
fn ranges(lists: &[(usize, Vec<u32>)]) -> Vec<(usize, Range<usize>)> {
    let next = |end: &mut usize, (rank, list): &(usize, Vec<u32>)| {
        *end += list.len();
        Some((*rank, *end - list.len()..*end))
    };
    lists.iter().scan(0, next).collect()
}

impl<T: Scalar> Halo<T> {
    /// Plans the exchange for the entries in other ranks' columns. It is collective.
    pub(super) fn new(cluster: &Cluster, gpu: &Gpu, columns: &Partition, border: &[Entry<T>]) -> Result<Self> {
        let ghosts = distinct(border.iter().map(|entry| entry.column));
        let rows = distinct(border.iter().map(|entry| entry.row));
        let by_owner = ghosts.chunk_by(|&a, &b| columns.owner(a) == columns.owner(b));
        let requests: Vec<_> = by_owner.map(|list| (columns.owner(list[0]), list.to_vec())).collect();
        let orders = cluster.deliver(&requests)?;
        let first = columns.own().start as u32;
        let wanted: Vec<_> = orders.iter().flat_map(|(_, list)| list).map(|column| column - first).collect();
        let compact = |entry: &Entry<T>| (place_in(&rows, entry.row), place_in(&ghosts, entry.column), entry.value);
        Ok(Self {
            matrix: Csr::new(gpu, &Triplets::from_entries(rows.len(), ghosts.len(), border.iter().map(compact))?)?,
            ghost_values: RefCell::new(gpu.zeros(ghosts.len())?),
            sources: ranges(&requests),
            targets: ranges(&orders),
            wanted_places: gpu.upload(&wanted)?,
            row_places: gpu.upload(&rows)?,
            ghosts,
            wanted,
            rows,
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.ghosts.is_empty() && self.wanted.is_empty()
    }

    /// Submits the work so far, with a read-back of the elements that others need.
    pub(super) fn start(&self, rec: &mut Recorder<'_>, x: View<'_, T>) -> Result<Readback<T>> {
        let mut outgoing = rec.scratch(self.wanted.len())?;
        primitives::gather(rec, x, &self.wanted_places, &mut outgoing)?;
        let readback = rec.read(&outgoing)?;
        rec.flush()?;
        Ok(readback)
    }

    /// Sends a value for each of the wanted elements, and returns one for each ghost.
    pub(in crate::cluster) fn swap<V: Element>(&self, cluster: &Cluster, outgoing: &[V]) -> Result<Vec<V>> {
        let messages = self.targets.iter().map(|(rank, range)| (*rank, &outgoing[range.clone()]));
        Ok(cluster.exchange(messages, self.sources.iter().map(|(rank, _)| *rank))?.concat())
    }

    /// Trades the elements from [`start`](Self::start) for the ghosts, and records adding their terms to y.
    /// All earlier work must have been submitted. The host copies each element once on its way out, and once on its way in.
    pub(super) fn finish(
        &self,
        cluster: &Cluster,
        rec: &mut Recorder<'_>,
        outgoing: Readback<T>,
        y: ViewMut<'_, T>,
    ) -> Result<()> {
        let (mut targets, mut message) = (self.targets.iter().peekable(), Vec::new());
        outgoing.visit(|mut chunk| {
            while let Some((rank, range)) = targets.peek().filter(|_| !chunk.is_empty()) {
                let missing = range.len() * size_of::<T>() - message.len();
                let (part, rest) = chunk.split_at(missing.min(chunk.len()));
                message.extend_from_slice(part);
                chunk = rest;
                if part.len() == missing {
                    cluster.send_bytes(*rank, std::mem::take(&mut message))?;
                    targets.next();
                }
            }
            Ok(())
        })?;
        let (mut ghosts, mut terms) = (self.ghost_values.borrow_mut(), rec.scratch(self.rows.len())?);
        for (rank, range) in &self.sources {
            ghosts.slice_mut(range.clone())?.cast::<u8>().write(&cluster.receive_bytes(*rank)?)?;
        }
        cluster.flush();
        self.matrix.apply(rec, ghosts.view(), terms.view_mut())?;
        let launch = rec.launch(ADD_AT.of::<T>()).read("terms", &terms).read("places", &self.row_places);
        launch.write("y", y).invocations(terms.len())
    }
}
