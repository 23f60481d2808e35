//! The cheapest perfect matching of rows to columns, by shortest augmenting paths.
//!
//! A search from one free row at a time would cross the same plateaus of equal cost again and again, which takes
//! quadratic time. So each round searches from all the free rows at once, and augments along one path in each tree.

use super::NONE;
use super::forest::{Column, Forest};
use crate::{Error, Result};

/// A round stops when this share of its trees can augment. Waiting for more means searching much further.
const TREES_FOR_EACH_END: usize = 3;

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
}

impl Assignment {
    pub(super) fn solve(costs: &Costs) -> Result<Self> {
        let size = costs.starts.len() - 1;
        let mut columns =
            vec![Column { dual: f64::INFINITY, row: NONE, tree: NONE, parent: NONE, distance: f64::INFINITY }; size];
        for &(column, cost) in &costs.entries {
            columns[column as usize].dual = columns[column as usize].dual.min(cost);
        }
        if let Some(column) = columns.iter().position(|column| column.dual == f64::INFINITY) {
            return Err(structurally_singular(format!("column {column} (counting from 0) has no nonzero entry")));
        }
        let least =
            |row| costs.row(row).iter().map(|&(j, cost)| cost - columns[j as usize].dual).fold(f64::MAX, f64::min);
        let row_duals = (0..size).map(least).collect();
        let mut this = Self { row_duals, columns, column_of: vec![NONE; size] };

        // Among equally good matchings, the diagonal disturbs the pattern least.
        (0..size).for_each(|row| this.take_tight_column(costs, row, |column| column as usize == row));
        (0..size).for_each(|row| this.take_tight_column(costs, row, |_| true));
        let ceilings: Vec<f64> = this.columns.iter().map(|column| column.dual).collect();
        let mut free: Vec<u32> = (0..size as u32).collect();
        loop {
            free.retain(|&row| this.column_of[row as usize] == NONE);
            if free.is_empty() {
                this.relax_duals(costs, &ceilings);
                return Ok(this);
            }
            let forest = this.search(costs, &free);
            this.augment(&free, forest)?;
        }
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

    /// Dijkstra's search along alternating paths, until enough of the trees have reached a free column.
    fn search(&mut self, costs: &Costs, roots: &[u32]) -> Forest {
        let mut forest = Forest::new(roots.len());
        roots.iter().zip(0..).for_each(|(&root, tree)| self.scan(costs, root, tree, &mut forest));
        let mut wanted = roots.len().div_ceil(TREES_FOR_EACH_END);
        while let Some(index) = forest.next(&self.columns, wanted > 0) {
            let Column { row, tree, .. } = self.columns[index as usize];
            if row != NONE {
                self.scan(costs, row, tree, &mut forest);
            } else if forest.ends[tree as usize] == NONE {
                forest.ends[tree as usize] = index;
                wanted = wanted.saturating_sub(1);
            }
        }
        forest
    }

    /// Raises the columns' duals as far back towards `ceilings` as they can go, which makes the scales least extreme.
    fn relax_duals(&mut self, costs: &Costs, ceilings: &[f64]) {
        let mut forest = Forest::new(1);
        for ((column, ceiling), index) in self.columns.iter_mut().zip(ceilings).zip(0..) {
            (column.tree, column.distance) = (0, (ceiling - column.dual).max(0.0));
            forest.add(index, column);
        }
        while let Some(index) = forest.next(&self.columns, true) {
            self.scan(costs, self.columns[index as usize].row, 0, &mut forest);
        }
        for column in &mut self.columns {
            column.dual += column.distance;
            self.row_duals[column.row as usize] -= column.distance;
        }
    }

    fn scan(&mut self, costs: &Costs, row: u32, tree: u32, forest: &mut Forest) {
        for &entry in costs.row(row as usize) {
            let distance = forest.radius + self.reduced(row as usize, entry);
            let column = &mut self.columns[entry.0 as usize];
            if distance >= column.distance {
                continue;
            }
            if column.distance == f64::INFINITY {
                forest.reached.push(entry.0);
            }
            (column.tree, column.parent, column.distance) = (tree, row, distance);
            forest.add(entry.0, column);
        }
    }

    /// Moves the duals so that the forest's edges cost nothing, and matches the root of each tree that has an end.
    fn augment(&mut self, roots: &[u32], forest: Forest) -> Result<()> {
        if forest.ends.iter().all(|&end| end == NONE) {
            let counted = |count: usize, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
            let columns = forest.reached.len();
            return Err(structurally_singular(format!(
                "row {} (counting from 0) and {} have nonzero entries in only {}",
                roots[0],
                counted(columns + roots.len() - 1, "other row"),
                counted(columns, "column")
            )));
        }
        roots.iter().for_each(|&root| self.row_duals[root as usize] += forest.radius);
        for index in forest.reached {
            let column = &mut self.columns[index as usize];
            let slack = (forest.radius - std::mem::replace(&mut column.distance, f64::INFINITY)).max(0.0);
            column.dual -= slack;
            if column.row != NONE {
                self.row_duals[column.row as usize] += slack;
            }
        }
        for mut column in forest.ends {
            while column != NONE {
                let row = self.columns[column as usize].parent;
                self.columns[column as usize].row = row;
                column = std::mem::replace(&mut self.column_of[row as usize], column);
            }
        }
        Ok(())
    }
}

pub(super) fn structurally_singular(cause: String) -> Error {
    Error::Singular { message: format!("the matrix is structurally singular: {cause}") }
}
