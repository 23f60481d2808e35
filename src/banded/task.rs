//! The small jobs of a banded factorisation, and lists of them. `shaders/banded/lib/task.wgsl` has the layout of a
//! task.

use std::array::from_fn;
use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::block::{Block, Square};

/// Fewer tasks than this are not worth handing to another core.
const TASKS_FOR_A_CORE: usize = 512;

/// The size of a task, or the largest sizes among several.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Extent {
    pub(super) rows: usize,
    pub(super) columns: usize,
    pub(super) lower: usize,
    pub(super) upper: usize,
}

impl Extent {
    pub(super) fn work(&self) -> u128 {
        let columns = if self.columns == Block::ALL_SIDES { 1 } else { self.columns };
        [self.rows, columns, self.lower + 1, self.upper + 1].map(|size| size as u128).iter().product()
    }

    pub(super) fn max(self, other: Self) -> Self {
        let (rows, columns) = (self.rows.max(other.rows), self.columns.max(other.columns));
        Self { rows, columns, lower: self.lower.max(other.lower), upper: self.upper.max(other.upper) }
    }
}

#[derive(Debug)]
pub(super) struct Task {
    words: [[u32; 4]; Self::VECTORS],
    operands: [Block; 3],
    extent: Extent,
}

impl Task {
    pub(super) const VECTORS: usize = 3;

    pub(super) fn factor(matrix: Square) -> Self {
        Self::sweep(matrix, Block::new(0, 0, 1, 1))
    }

    /// Factors a matrix that is either in place already, or is read from the block `source` of a band.
    pub(super) fn factor_from(matrix: Square, source: Block) -> Self {
        let task = Self::sweep(matrix, source);
        Self { extent: Extent { columns: 1, ..task.extent }, ..task }
    }

    /// Sweeps right-hand sides with a matrix's factors.
    pub(super) fn sweep(matrix: Square, sides: Block) -> Self {
        let ([first, second], columns) = (matrix.words(), sides.columns);
        let extent = Extent { rows: matrix.rows(), columns, lower: matrix.lower, upper: matrix.upper };
        let operands = [matrix.block, matrix.block, sides];
        Self { words: [first, second, sides.words(columns)], operands, extent }
    }

    /// result -= left * right.
    pub(super) fn product(left: Block, right: Block, result: Block) -> Self {
        let extent = Extent { rows: left.rows.max(left.columns), columns: result.columns, ..Extent::default() };
        let words = [left.words(left.rows), right.words(left.columns), result.words(result.columns)];
        Self { words, operands: [left, right, result], extent }
    }

    pub(super) fn copy(source: Block, destination: Block) -> Self {
        let details = [u32::MAX, u32::MAX, i32::MIN.cast_unsigned(), i32::MAX.cast_unsigned()];
        let extent = Extent { rows: source.rows, columns: source.columns, ..Extent::default() };
        let operands = [source, Block { rows: source.rows, columns: source.columns, ..destination }, source];
        Self { words: [source.words(source.rows), destination.words(source.columns), details], operands, extent }
    }

    /// Makes a copy read its row i from row `places[first + i]`, which lies `within` a block.
    pub(super) fn gathering(mut self, first: usize, within: Block) -> Self {
        (self.words[2][0], self.operands[0]) = (first as u32, within);
        self
    }

    /// Makes a copy write its row i to row `places[first + i]`, which lies `within` a block.
    pub(super) fn scattering(mut self, first: usize, within: Block) -> Self {
        (self.words[2][1], self.operands[1]) = (first as u32, within);
        self
    }

    /// Limits a copy to the entries whose column less their row is in this range.
    pub(super) fn only_diagonals(mut self, diagonals: RangeInclusive<i32>) -> Self {
        self.words[2][2..].copy_from_slice(&[diagonals.start().cast_unsigned(), diagonals.end().cast_unsigned()]);
        self
    }
}

/// Tasks that differ only in where they work, by equal steps.
#[derive(Debug)]
pub(super) struct Run {
    first: Task,
    word_steps: [[u32; 4]; Task::VECTORS],
    base_steps: [i64; 3],
    pub(super) count: usize,
}

impl Run {
    pub(super) fn extent(&self) -> Extent {
        self.first.extent
    }

    pub(super) fn words(&self, index: usize) -> [[u32; 4]; Task::VECTORS] {
        let word = |vector: usize, word: usize| {
            self.first.words[vector][word].wrapping_add(self.word_steps[vector][word].wrapping_mul(index as u32))
        };
        from_fn(|vector| from_fn(|at| word(vector, at)))
    }

    /// For each vector of a task, a block that holds what it reaches.
    pub(super) fn operands(&self, index: usize) -> [Block; 3] {
        from_fn(|at| {
            let first = self.first.operands[at];
            Block { base: first.base.wrapping_add(self.base_steps[at].wrapping_mul(index as i64)), ..first }
        })
    }

    /// Takes a task if it is the next in line.
    fn admit(&mut self, task: &Task) -> bool {
        if self.count == 1 {
            let Task { words, operands, .. } = &self.first;
            self.word_steps = from_fn(|vector| from_fn(|at| task.words[vector][at].wrapping_sub(words[vector][at])));
            self.base_steps = from_fn(|at| task.operands[at].base.wrapping_sub(operands[at].base));
        }
        let is_next = self.words(self.count) == task.words
            && self.operands(self.count) == task.operands
            && self.extent() == task.extent;
        self.count += usize::from(is_next);
        is_next
    }
}

/// Tasks in order. Equal partitions make long runs, so planning thousands of them touches little memory.
#[derive(Debug, Default)]
pub(super) struct TaskList(pub(super) Vec<Run>);

impl TaskList {
    /// The task of each item. A narrow band has so many that they are made on all cores.
    pub(super) fn of<I: Sync>(items: &[I], task: impl Fn(&I) -> Task + Sync) -> Self {
        let runs_of = |items: &[I]| {
            let mut list = Self::default();
            list.extend(items.iter().map(&task));
            list.0
        };
        Self(items.par_chunks(TASKS_FOR_A_CORE).flat_map_iter(runs_of).collect())
    }

    pub(super) fn push(&mut self, task: Task) {
        if !self.0.last_mut().is_some_and(|run| run.admit(&task)) {
            self.0.push(Run { first: task, word_steps: Default::default(), base_steps: [0; 3], count: 1 });
        }
    }
}

impl Extend<Task> for TaskList {
    fn extend<I: IntoIterator<Item = Task>>(&mut self, tasks: I) {
        for task in tasks {
            self.push(task);
        }
    }
}
