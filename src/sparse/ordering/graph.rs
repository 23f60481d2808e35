//! The undirected graph of a matrix's pattern.

use rayon::prelude::*;

use super::NONE;

pub(crate) struct Graph {
    starts: Vec<usize>,
    degrees: Vec<u32>,
    /// Each vertex's neighbours, by their degree and then their number. Unused places may follow them.
    neighbours: Vec<u32>,
}

impl Graph {
    /// Edges may repeat, and count in both directions. Loops are left out.
    pub(crate) fn new(vertices: usize, edges: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let edges = edges.filter(|(from, to)| from != to);
        let mut starts = vec![0; vertices + 1];
        edges.clone().for_each(|(from, to)| {
            starts[from as usize] += 1;
            starts[to as usize] += 1;
        });
        (0..vertices).for_each(|vertex| starts[vertex + 1] += starts[vertex]);
        let mut neighbours = vec![0; starts[vertices]];
        for (from, to) in edges.flat_map(|(from, to)| [(from, to), (to, from)]) {
            starts[from as usize] -= 1;
            neighbours[starts[from as usize]] = to;
        }
        Self::tidied(starts, neighbours)
    }

    fn tidied(starts: Vec<usize>, mut neighbours: Vec<u32>) -> Self {
        let mut rest = neighbours.as_mut_slice();
        let mut lists: Vec<_> = starts.windows(2).filter_map(|ends| rest.split_off_mut(..ends[1] - ends[0])).collect();
        let degrees: Vec<u32> = lists.par_iter_mut().map(|list| move_distinct_to_front(list) as u32).collect();
        lists.par_iter_mut().zip(&degrees).for_each(|(list, &degree)| {
            list[..degree as usize].sort_unstable_by_key(|&vertex| (degrees[vertex as usize], vertex));
        });
        Self { starts, degrees, neighbours }
    }

    pub(super) fn vertices(&self) -> std::ops::Range<u32> {
        0..self.degrees.len() as u32
    }

    pub(super) fn degree(&self, vertex: u32) -> u32 {
        self.degrees[vertex as usize]
    }

    pub(super) fn neighbours(&self, vertex: u32) -> &[u32] {
        &self.neighbours[self.starts[vertex as usize]..][..self.degree(vertex) as usize]
    }

    /// The number of each vertex's component.
    pub(super) fn components(&self) -> Vec<u32> {
        let (mut labels, mut count, mut pending) = (vec![NONE; self.degrees.len()], 0, Vec::new());
        for root in self.vertices() {
            if labels[root as usize] != NONE {
                continue;
            }
            labels[root as usize] = count;
            pending.push(root);
            while let Some(vertex) = pending.pop() {
                for &next in self.neighbours(vertex) {
                    if labels[next as usize] == NONE {
                        labels[next as usize] = count;
                        pending.push(next);
                    }
                }
            }
            count += 1;
        }
        labels
    }
}

/// Returns how many distinct values there are.
fn move_distinct_to_front(list: &mut [u32]) -> usize {
    list.sort_unstable();
    let mut kept = 0;
    for index in 0..list.len() {
        if kept == 0 || list[index] != list[kept - 1] {
            list[kept] = list[index];
            kept += 1;
        }
    }
    kept
}
