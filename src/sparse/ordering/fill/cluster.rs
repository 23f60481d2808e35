//! Choosing the small clusters of vertices that coarsening merges.

use super::graph::Graph;
use super::{IsCancelled, NONE, poll, scramble};

/// A cluster stops looking for more candidates once it has this many, which saves time on graphs of high degree.
const ENOUGH_CANDIDATES: usize = 12;

#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// How many vertices a cluster grows to. Leftover vertices may join it later.
    pub(super) members: usize,
    pub(super) weight: u32,
}

pub(super) struct Clusters {
    /// The cluster of each vertex.
    pub(super) parents: Vec<u32>,
    pub(super) weights: Vec<u32>,
}

/// Grows a cluster from each vertex that is still free, in order.
pub(super) fn cluster(graph: &Graph, limits: Limits, seed: u32, is_cancelled: IsCancelled) -> Option<Clusters> {
    // The noise breaks ties. Without it a grid gets square clusters, which hide its better, diagonal separators.
    let noise = |vertex: u32| 1.0 + f32::from(scramble(vertex ^ seed) as u8) / 2048.0;
    let mut growth = Growth {
        graph,
        limits,
        parents: vec![NONE; graph.len()],
        weights: Vec::with_capacity(graph.len() / 2),
        appeals: graph.weights.iter().zip(0..).map(|(&weight, vertex)| noise(vertex) / weight as f32).collect(),
        ties: vec![0; graph.len()],
        candidates: Vec::new(),
        beside: Vec::new(),
    };
    for vertex in graph.vertices() {
        poll(vertex as usize, is_cancelled)?;
        if growth.parents[vertex as usize] == NONE {
            let weight = growth.grow(vertex);
            if weight == graph.weight(vertex)
                && let Some(host) = growth.host(vertex)
            {
                growth.parents[vertex as usize] = host;
                growth.weights[host as usize] += weight;
            } else {
                growth.weights.push(weight);
            }
        }
    }
    Some(Clusters { parents: growth.parents, weights: growth.weights })
}

struct Growth<'a> {
    graph: &'a Graph,
    limits: Limits,
    parents: Vec<u32>,
    weights: Vec<u32>,
    /// Higher for lighter vertices, and 0 for those in a cluster.
    appeals: Vec<f32>,
    /// The weight of the edges from the growing cluster to each candidate.
    ties: Vec<u32>,
    candidates: Vec<u32>,
    /// For each vertex, the last cluster that a leftover neighbour started. It is empty until needed.
    beside: Vec<u32>,
}

/// A key that sorts by `rating`, which is not negative.
///
/// | Bits | Hold |
/// |---|---|
/// | 0..32 | `item` |
/// | 32..64 | The bits of `rating` |
fn key(rating: f32, item: u32) -> u64 {
    u64::from(rating.to_bits()) << 32 | u64::from(item)
}

fn item(key: u64) -> Option<u32> {
    (key >> 32 > 0).then_some(key as u32)
}

impl Growth<'_> {
    /// Starts the next cluster at `start`, adds the free vertices most tied to it, and returns its weight.
    fn grow(&mut self, start: u32) -> u32 {
        let (appeals, ties) = (&mut self.appeals[..], &mut self.ties[..]);
        let (mut newest, mut weight, mut len) = (start, 0, 0);
        for members in 1.. {
            self.parents[newest as usize] = self.weights.len() as u32;
            appeals[newest as usize] = 0.0;
            weight += self.graph.weight(newest);
            if members == self.limits.members {
                break;
            }
            if len < ENOUGH_CANDIDATES {
                let room = len + self.graph.row(newest).len();
                if self.candidates.len() < room {
                    self.candidates.resize(room, 0);
                }
                let candidates = &mut self.candidates[..];
                self.graph.for_each_edge(newest, |next, tie| {
                    candidates[len] = next;
                    len += usize::from((appeals[next as usize] > 0.0) & (ties[next as usize] == 0));
                    ties[next as usize] += tie;
                });
            }
            let rate = |&next: &u32| key(ties[next as usize] as f32 * appeals[next as usize], next);
            match item(self.candidates[..len].iter().map(rate).fold(0, u64::max)) {
                Some(best) if weight + self.graph.weight(best) <= self.limits.weight => newest = best,
                _ => break,
            }
        }
        self.candidates[..len].iter().for_each(|&next| ties[next as usize] = 0);
        weight
    }

    /// A cluster for a vertex that could not grow its own.
    fn host(&mut self, vertex: u32) -> Option<u32> {
        let weight = self.graph.weight(vertex);
        let has_room = |cluster: u32| cluster != NONE && self.weights[cluster as usize] + weight <= self.limits.weight;
        let mut best = 0;
        self.graph.for_each_edge(vertex, |next, tie| {
            let cluster = self.parents[next as usize];
            if has_room(cluster) {
                best = best.max(key(tie as f32 / self.weights[cluster as usize] as f32, cluster));
            }
        });
        if let Some(cluster) = item(best) {
            return Some(cluster);
        }
        // The leaves of a full hub join each other, or a star would hardly shrink.
        let &hub = self.graph.row(vertex).first()?;
        self.beside.resize(self.graph.len(), NONE);
        let sibling = self.beside[hub as usize];
        if has_room(sibling) {
            return Some(sibling);
        }
        self.beside[hub as usize] = self.weights.len() as u32;
        None
    }
}
