//! The cheapest perfect matching of rows to columns, by shortest augmenting paths (Duff and Koster, 2001).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::NONE;
use crate::{Error, Result};

/// A square matrix of costs that are not negative, in compressed rows.
pub(super) struct Costs {
    pub(super) starts: Vec<usize>,
    pub(super) entries: Vec<(u32, f64)>,
}

impl Costs {
    pub(super) fn row(&self, row: usize) -> &[(u32, f64)] {
        &self.entries[self.starts[row]..self.starts[row + 1]]
    }
}

/// No cost is below the sum of its row's and its column's duals, and a matched one equals that sum.
pub(super) struct Assignment {
    pub(super) row_duals: Vec<f64>,
    pub(super) columns: Vec<Column>,
    column_of: Vec<u32>,
    /// The columns that a search has reached, and those of them that it has yet to go on from.
    reached: Vec<u32>,
    frontier: BinaryHeap<Reverse<(u64, u32, u32)>>,
}

/// All that a search needs of a column, in one cache line.
#[derive(Clone)]
pub(super) struct Column {
    pub(super) dual: f64,
    pub(super) row: u32,
    /// The row that the search came from, and the reduced cost of its path.
    parent: u32,
    distance: f64,
}

impl Assignment {
    pub(super) fn solve(costs: &Costs) -> Result<Self> {
        let size = costs.starts.len() - 1;
        let mut columns = vec![Column { dual: f64::INFINITY, row: NONE, parent: NONE, distance: f64::INFINITY }; size];
        for &(column, cost) in &costs.entries {
            columns[column as usize].dual = columns[column as usize].dual.min(cost);
        }
        if let Some(column) = columns.iter().position(|column| column.dual == f64::INFINITY) {
            return Err(structurally_singular(format!("column {column} (counting from 0) has no nonzero entry")));
        }
        let least = |row| costs.row(row).iter().map(|&(j, cost)| cost - columns[j as usize].dual).fold(f64::MAX, f64::min);
        let row_duals = (0..size).map(least).collect();
        let mut this = Self { row_duals, columns, column_of: vec![NONE; size], reached: Vec::new(), frontier: BinaryHeap::new() };

        // Among equally good matchings, the diagonal disturbs the pattern least.
        (0..size).for_each(|row| this.take_tight_column(costs, row, |column| column as usize == row));
        (0..size).for_each(|row| this.take_tight_column(costs, row, |_| true));
        for row in 0..size {
            if this.column_of[row] == NONE {
                this.augment(costs, row as u32)?;
            }
        }
        Ok(this)
    }

    fn reduced(&self, row: usize, (column, cost): (u32, f64)) -> f64 {
        (cost - self.columns[column as usize].dual - self.row_duals[row]).max(0.0)
    }

    fn take_tight_column(&mut self, costs: &Costs, row: usize, allowed: impl Fn(u32) -> bool) {
        let suits = |&&entry: &&(u32, f64)| {
            allowed(entry.0) && self.columns[entry.0 as usize].row == NONE && self.reduced(row, entry) == 0.0
        };
        if self.column_of[row] == NONE
            && let Some(&(column, _)) = costs.row(row).iter().find(suits)
        {
            (self.column_of[row], self.columns[column as usize].row) = (column, row as u32);
        }
    }

    /// Matches one more row. The work is in proportion to the part of the matrix that is nearer than a free column.
    fn augment(&mut self, costs: &Costs, root: u32) -> Result<()> {
        let (mut column, length) = self.nearest_free_column(costs, root);
        if column == NONE {
            let others = self.reached.len();
            let plural = if others == 1 { "" } else { "s" };
            return Err(structurally_singular(format!(
                "row {root} (counting from 0) and {others} other row{plural} have nonzero entries in only {others} column{plural}"
            )));
        }
        self.row_duals[root as usize] += length;
        for index in self.reached.drain(..) {
            let reached = &mut self.columns[index as usize];
            let slack = length - std::mem::replace(&mut reached.distance, f64::INFINITY);
            if slack > 0.0 {
                reached.dual -= slack;
                self.row_duals[reached.row as usize] += slack;
            }
        }
        while column != NONE {
            let row = self.columns[column as usize].parent;
            self.columns[column as usize].row = row;
            column = std::mem::replace(&mut self.column_of[row as usize], column);
        }
        Ok(())
    }

    /// Dijkstra's search along alternating paths. Equal distances are taken in the order found, which keeps paths short.
    fn nearest_free_column(&mut self, costs: &Costs, root: u32) -> (u32, f64) {
        self.frontier.clear();
        let (mut nearest, mut length) = (NONE, f64::INFINITY);
        let (mut row, mut so_far) = (root, 0.0);
        loop {
            for &entry in costs.row(row as usize) {
                let distance = so_far + self.reduced(row as usize, entry);
                let column = &mut self.columns[entry.0 as usize];
                if distance >= length.min(column.distance) {
                    continue;
                }
                column.parent = row;
                if column.row == NONE {
                    (nearest, length) = (entry.0, distance);
                    continue;
                }
                if std::mem::replace(&mut column.distance, distance) == f64::INFINITY {
                    self.reached.push(entry.0);
                }
                // Floats that are not negative are in the order of their bits.
                self.frontier.push(Reverse((distance.to_bits(), self.reached.len() as u32, entry.0)));
            }
            (row, so_far) = loop {
                match self.frontier.pop().map(|Reverse((bits, _, column))| (f64::from_bits(bits), column)) {
                    Some((distance, column)) if distance < length => {
                        if distance == self.columns[column as usize].distance {
                            break (self.columns[column as usize].row, distance);
                        }
                    }
                    _ => return (nearest, length),
                }
            };
        }
    }
}

pub(super) fn structurally_singular(cause: String) -> Error {
    Error::Singular { message: format!("the matrix is structurally singular: {cause}") }
}
