//! The elimination tree of an order, and the length of each column of its factor.

use crate::sparse::ordering::fill::Adjacency;
use crate::sparse::ordering::inverse;

/// The parent of a root.
pub(super) const NONE: u32 = u32::MAX;

/// Columns are numbered in a postorder, so each subtree is a run that ends with its root.
pub(super) struct Tree {
    /// The graph's vertex for each column.
    pub(super) order: Vec<u32>,
    pub(super) parents: Vec<u32>,
    /// The entries of each column of L below the diagonal.
    pub(super) lengths: Vec<u32>,
}

impl Tree {
    pub(super) fn new(graph: &Adjacency, given: &[u32]) -> Self {
        let given_parents = parents(graph, given);
        let (renumbered, mut order, mut parents) = (postorder(&given_parents), given.to_vec(), given_parents.clone());
        for ((&column, &vertex), parent) in renumbered.iter().zip(given).zip(given_parents) {
            order[column as usize] = vertex;
            parents[column as usize] = renumbered.get(parent as usize).copied().unwrap_or(NONE);
        }
        Self { lengths: lengths(graph, &order, &parents), order, parents }
    }

    /// The entries of L, with its diagonal.
    pub(super) fn entries(&self) -> u64 {
        self.lengths.iter().map(|&length| u64::from(length) + 1).sum()
    }

    /// The additions and multiplications that make L.
    pub(super) fn operations(&self) -> f64 {
        self.lengths.iter().map(|&length| f64::from(length + 1).powi(2)).sum()
    }

    /// The columns on the longest path from a leaf to a root.
    pub(super) fn height(&self) -> usize {
        let mut depths = vec![0u32; self.parents.len()];
        for (column, &parent) in self.parents.iter().enumerate().rev() {
            depths[column] = 1 + depths.get(parent as usize).unwrap_or(&0);
        }
        depths.into_iter().max().unwrap_or(0) as usize
    }
}

/// Liu's method: each column adopts the subtrees that hold its earlier neighbours.
fn parents(graph: &Adjacency, order: &[u32]) -> Vec<u32> {
    let (places, mut parents) = (inverse(order), vec![NONE; order.len()]);
    let mut shortcuts = parents.clone();
    for (&vertex, column) in order.iter().zip(0..) {
        for &neighbour in graph.row(vertex) {
            let mut node = places[neighbour as usize];
            while node < column {
                let next = std::mem::replace(&mut shortcuts[node as usize], column);
                if next == NONE {
                    parents[node as usize] = column;
                }
                node = next;
            }
        }
    }
    parents
}

/// The new number of each node. Siblings keep their order, so a node that came just before its parent still does.
fn postorder(parents: &[u32]) -> Vec<u32> {
    let count = parents.len();
    let slot = |parent: u32| count.min(parent as usize);
    let mut sizes = vec![1u32; count + 1];
    (0..count).for_each(|node| sizes[slot(parents[node])] += sizes[node]);
    // Each node hands out the numbers below its own, from the top down.
    let (mut numbers, mut free_ends) = (vec![0; count], vec![count as u32; count + 1]);
    for node in (0..count).rev() {
        numbers[node] = free_ends[slot(parents[node])] - 1;
        free_ends[slot(parents[node])] -= sizes[node];
        free_ends[node] = numbers[node];
    }
    numbers
}

/// The method of Gilbert, Ng and Peyton (1994). Row i of L is a subtree, whose leaves are among i's neighbours. It adds 1
/// at each of them, and takes 1 where two that follow each other meet, and at i. A column's length is the sum over its subtree.
fn lengths(graph: &Adjacency, order: &[u32], parents: &[u32]) -> Vec<u32> {
    let (places, count) = (inverse(order), order.len());
    let (mut sums, mut tops) = (vec![0u32; count], Vec::from_iter(0..count as u32));
    let (mut subtree_starts, mut latest_neighbours) = (tops.clone(), vec![NONE; count]);
    for (&vertex, column) in order.iter().zip(0..) {
        let (start, mut sum) = (subtree_starts[column as usize], sums[column as usize]);
        for row in graph.row(vertex).iter().map(|&other| places[other as usize]).filter(|&row| row > column) {
            let earlier = std::mem::replace(&mut latest_neighbours[row as usize], column);
            if earlier == NONE || earlier < start {
                let meeting = if earlier == NONE { row } else { top_of(&mut tops, earlier) } as usize;
                (sum, sums[meeting]) = (sum.wrapping_add(1), sums[meeting].wrapping_sub(1));
            }
        }
        sums[column as usize] = sum;
        let parent = parents[column as usize];
        if parent != NONE {
            tops[column as usize] = parent;
            sums[parent as usize] = sums[parent as usize].wrapping_add(sum);
            subtree_starts[parent as usize] = subtree_starts[parent as usize].min(start);
        }
    }
    sums
}

/// The first ancestor that has not been passed yet. It halves the path on the way.
fn top_of(tops: &mut [u32], mut node: u32) -> u32 {
    while tops[node as usize] != node {
        tops[node as usize] = tops[tops[node as usize] as usize];
        node = tops[node as usize];
    }
    node
}
