//! Narrowing a band by breadth-first search.

use super::{Graph, NONE};

/// The searches of a component, each from the far end of the one before (George and Liu).
const MOST_SEARCHES: usize = 6;

/// A component in some order.
#[derive(Default)]
struct Search {
    order: Vec<u32>,
    bandwidth: usize,
    levels: usize,
    /// Where the last level starts in `order`.
    last_level: usize,
}

impl Graph {
    /// The components one after another, each in the narrowest order found.
    pub(crate) fn cuthill_mckee(&self, reverse: bool) -> Vec<u32> {
        let labels = self.components();
        let mut order: Vec<u32> = self.vertices().collect();
        order.sort_by_key(|&vertex| labels[vertex as usize]);
        let mut places = vec![NONE; order.len()];
        for component in order.chunk_by_mut(|&a, &b| labels[a as usize] == labels[b as usize]) {
            let natural = self.bandwidth_of(component, &mut places);
            if natural <= 1 {
                continue;
            }
            let best = self.narrowest_search(component, &mut places);
            if best.bandwidth < natural {
                component.copy_from_slice(&best.order);
                if reverse {
                    component.reverse();
                }
            }
        }
        order
    }

    /// `places` is all `NONE` before and after, here and below.
    fn bandwidth_of(&self, order: &[u32], places: &mut [u32]) -> usize {
        let mut bandwidth = 0;
        for (&vertex, place) in order.iter().zip(0..) {
            let earliest = self.neighbours(vertex).iter().map(|&next| places[next as usize]).fold(place, u32::min);
            bandwidth = bandwidth.max(place - earliest);
            places[vertex as usize] = place;
        }
        order.iter().for_each(|&vertex| places[vertex as usize] = NONE);
        bandwidth as usize
    }

    fn narrowest_search(&self, component: &[u32], places: &mut [u32]) -> Search {
        let least_connected = |among: &[u32]| among.iter().copied().min_by_key(|&vertex| self.degree(vertex));
        let (mut best, mut levels) = (Search { bandwidth: usize::MAX, ..Search::default() }, 0);
        let mut next = least_connected(component);
        for _ in 0..MOST_SEARCHES {
            let Some(start) = next else { break };
            let search = self.search(start, places);
            next = least_connected(&search.order[search.last_level..]).filter(|_| search.levels > levels);
            levels = search.levels;
            if search.bandwidth < best.bandwidth {
                best = search;
            }
        }
        best
    }

    fn search(&self, start: u32, places: &mut [u32]) -> Search {
        let mut search = Search { order: vec![start], ..Search::default() };
        places[start as usize] = 0;
        let (mut head, mut level_end) = (0, 0);
        while let Some(&vertex) = search.order.get(head) {
            if head == level_end {
                (search.levels, search.last_level, level_end) = (search.levels + 1, head, search.order.len());
            }
            for &next in self.neighbours(vertex) {
                if places[next as usize] == NONE {
                    places[next as usize] = search.order.len() as u32;
                    // No neighbour of a vertex comes before the one that found it.
                    search.bandwidth = search.bandwidth.max(search.order.len() - head);
                    search.order.push(next);
                }
            }
            head += 1;
        }
        search.order.iter().for_each(|&vertex| places[vertex as usize] = NONE);
        search
    }
}
