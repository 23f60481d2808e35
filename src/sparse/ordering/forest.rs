//! The state of a search for augmenting paths.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::NONE;

/// All that a search needs of a column, in one cache line.
#[derive(Clone)]
pub(super) struct Column {
    pub(super) dual: f64,
    pub(super) row: u32,
    /// The search's tree and the row that it came from, and the reduced cost of its path.
    pub(super) tree: u32,
    pub(super) parent: u32,
    pub(super) distance: f64,
}

/// A search from several free rows, each the root of a tree.
#[derive(Default)]
pub(super) struct Forest {
    /// The free column that each tree reached first.
    pub(super) ends: Vec<u32>,
    pub(super) reached: Vec<u32>,
    /// The distance that the search has got to.
    pub(super) radius: f64,
    /// The columns at that distance. Those of trees with an end are put off, so that the others can grow first.
    level: VecDeque<u32>,
    put_off: Vec<u32>,
    /// The columns that lie further off, by the bits of their distances. Those bits sort as the distances do.
    further: BinaryHeap<Reverse<(u64, u32)>>,
}

impl Forest {
    pub(super) fn new(trees: usize) -> Self {
        Self { ends: vec![NONE; trees], ..Self::default() }
    }

    pub(super) fn add(&mut self, index: u32, column: &Column) {
        if column.distance > self.radius {
            self.further.push(Reverse((column.distance.to_bits(), index)));
        } else if column.row == NONE {
            self.level.push_front(index);
        } else {
            self.level.push_back(index);
        }
    }

    /// The next column to go on from. Without `widen`, only trees with no end go on, and only at this distance.
    pub(super) fn next(&mut self, columns: &[Column], widen: bool) -> Option<u32> {
        while let Some(index) = self.level.pop_front() {
            if self.ends[columns[index as usize].tree as usize] == NONE {
                return Some(index);
            }
            self.put_off.push(index);
        }
        if !widen {
            return None;
        }
        if let Some(index) = self.put_off.pop() {
            return Some(index);
        }
        while let Some(Reverse((bits, index))) = self.further.pop() {
            // An entry is out of date if its column has since been reached by a shorter path.
            if f64::from_bits(bits) == columns[index as usize].distance {
                self.radius = f64::from_bits(bits);
                return Some(index);
            }
        }
        None
    }
}
