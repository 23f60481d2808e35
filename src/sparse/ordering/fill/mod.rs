//! Orderings that keep the factors of a sparse matrix small.
//!
//! Both give the same order on every run and for any number of threads.

mod cluster;
mod coarsen;
mod degree_queue;
mod dissection;
mod elimination;
mod gain_queue;
mod graph;
mod quotient;
mod reduce;
mod refine;
mod separator;
#[cfg(test)]
mod tests;

use graph::Graph;
use quotient::Quotient;
use reduce::Reduced;

const NONE: u32 = u32::MAX;

type IsCancelled<'a> = &'a (dyn Fn() -> bool + Sync);

/// The pattern of a matrix: symmetric, with no loops and no repeats, and each list ascending.
pub(crate) struct Adjacency {
    pub(crate) starts: Vec<usize>,
    pub(crate) neighbours: Vec<u32>,
}

impl Adjacency {
    fn len(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    /// The neighbours of a vertex.
    pub(crate) fn row(&self, vertex: u32) -> &[u32] {
        &self.neighbours[self.starts[vertex as usize]..self.starts[vertex as usize + 1]]
    }
}

/// The old vertex at each new place, by approximate minimum degree, or `None` once cancelled.
///
/// `weights[v]` is the number of rows that vertex `v` stands for, at least 1.
pub(crate) fn minimum_degree(graph: &Adjacency, weights: &[u32], is_cancelled: IsCancelled) -> Option<Vec<u32>> {
    // Dense rows would fill in anyway, so they go last, and the other rows ignore them.
    let most_neighbours = 10 * graph.len().isqrt().max(2);
    let is_dense: Vec<bool> = graph.starts.windows(2).map(|ends| ends[1] - ends[0] > most_neighbours).collect();
    let mut quotient = Quotient::with_capacity(graph.len(), graph.neighbours.len());
    let mut dense = Vec::new();
    for vertex in 0..graph.len() as u32 {
        poll(vertex as usize, is_cancelled)?;
        if is_dense[vertex as usize] {
            dense.push(vertex);
            quotient.push(0, []);
        } else {
            let sparse = graph.row(vertex).iter().copied().filter(|&next| !is_dense[next as usize]);
            quotient.push(weights[vertex as usize], sparse);
        }
    }
    let mut order = elimination::order(quotient, graph.len(), is_cancelled)?;
    dense.sort_by_key(|&vertex| graph.row(vertex).len());
    order.extend(dense);
    Some(order)
}

/// The old vertex at each new place, by nested dissection on all of rayon's threads, or `None` once cancelled.
///
/// `weights[v]` is the number of rows that vertex `v` stands for, at least 1.
pub(crate) fn nested_dissection(graph: &Adjacency, weights: &[u32], is_cancelled: IsCancelled) -> Option<Vec<u32>> {
    if graph.neighbours.len() as u64 > Graph::MOST_EDGES as u64 {
        return minimum_degree(graph, weights, is_cancelled);
    }
    let reduced = Reduced::new(graph, weights, is_cancelled)?;
    let order = dissection::order(&reduced.graph, reduced.sparse, is_cancelled)?;
    Some(reduced.groups.expand(&order))
}

/// Polls once in a while in a loop whose counter is `step`, and gives `None` once cancelled.
#[inline]
fn poll(step: usize, is_cancelled: IsCancelled) -> Option<()> {
    const STEPS: usize = 4096;
    (step % STEPS != STEPS - 1 || !is_cancelled()).then_some(())
}

/// A hash that stands in for random numbers.
fn scramble(value: u32) -> u32 {
    let product = (u64::from(value) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((product ^ (product >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}
