//! Where matrices lie in arrays. `shaders/banded/lib/` has the same two types.

use std::ops::Range;

/// A matrix, by the place of its first entry and the steps to the next row and column. Steps can run
/// backwards. A shader keeps the low 32 bits of each, which is enough within the range that it binds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Block {
    pub(super) base: i64,
    pub(super) down: i64,
    pub(super) across: i64,
    pub(super) rows: usize,
    pub(super) columns: usize,
}

impl Block {
    /// As many columns as the launch has right-hand sides.
    pub(super) const ALL_SIDES: usize = u32::MAX as usize;

    /// Columns that start `leading` elements apart.
    pub(super) fn new(base: u64, leading: usize, rows: usize, columns: usize) -> Self {
        Self { base: base as i64, down: 1, across: leading as i64, rows, columns }
    }

    /// Rows of each right-hand side, for vectors of length `len`.
    pub(super) fn of_vectors(first: usize, rows: usize, len: usize) -> Self {
        Self::new(first as u64, len, rows, Self::ALL_SIDES)
    }

    pub(super) fn place(&self, row: usize, column: usize) -> i64 {
        self.base.wrapping_add(self.down.wrapping_mul(row as i64)).wrapping_add(self.across.wrapping_mul(column as i64))
    }

    /// The elements among which these rows and columns lie. A range past the end stands for the last row or column.
    pub(super) fn reach(&self, rows: &Range<usize>, columns: &Range<usize>) -> Range<usize> {
        let ends = |range: &Range<usize>, count: usize, step: i64| {
            let [first, last] = [range.start, range.end.saturating_sub(1)].map(|at| at.min(count - 1) as i64 * step);
            [first.min(last), first.max(last)]
        };
        let ([top, bottom], [left, right]) =
            (ends(rows, self.rows, self.down), ends(columns, self.columns, self.across));
        (self.base + top + left) as usize..(self.base + bottom + right + 1) as usize
    }

    /// The same for all of it, in a launch with this many right-hand sides.
    pub(super) fn reach_all(&self, sides: usize) -> Range<usize> {
        self.reach(&(0..self.rows), &(0..if self.columns == Self::ALL_SIDES { sides } else { self.columns }))
    }

    pub(super) fn columns(self, columns: &Range<usize>) -> Self {
        Self { base: self.place(0, columns.start), columns: columns.len(), ..self }
    }

    pub(super) fn top(self, rows: usize) -> Self {
        Self { rows, ..self }
    }

    pub(super) fn bottom(self, rows: usize) -> Self {
        Self { base: self.place(self.rows - rows, 0), rows, ..self }
    }

    /// A block that fills its storage, laid out by rows instead.
    pub(super) fn by_rows(self) -> Self {
        Self { down: self.columns as i64, across: 1, ..self }
    }

    pub(super) fn upside_down(self) -> Self {
        Self { base: self.place(self.rows - 1, 0), down: -self.down, ..self }
    }

    /// The same block, with its first row numbered `first`.
    pub(super) fn numbered_from(self, first: usize) -> Self {
        Self { base: self.base - self.down * first as i64, ..self }
    }

    /// One vector of a task, which ends with `count`.
    pub(super) fn words(&self, count: usize) -> [u32; 4] {
        [self.base as u32, self.down as u32, self.across as u32, count as u32]
    }
}

/// Hands out consecutive parts of an array.
#[derive(Debug, Default)]
pub(super) struct Shelf(u64);

impl Shelf {
    pub(super) fn take(&mut self, rows: usize, columns: usize) -> Block {
        let block = Block::new(self.0, rows, rows, columns);
        self.0 = self.0.saturating_add(rows as u64 * columns as u64);
        block
    }

    /// Room for `count` equal blocks, whose entries take turns.
    pub(super) fn take_interleaved(
        &mut self,
        count: usize,
        rows: usize,
        columns: usize,
    ) -> impl Iterator<Item = Block> + use<> {
        let all = self.take(count * rows, columns);
        (0..count).map(move |index| Block { base: all.place(index, 0), down: count as i64, rows, ..all })
    }

    pub(super) fn len(&self) -> usize {
        self.0.try_into().unwrap_or(usize::MAX)
    }
}

/// The triangles of a matrix that are stored. A Hermitian matrix needs only one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stored {
    Lower = 1,
    Upper = 2,
    Both = 3,
}

/// A square band.
#[derive(Clone, Copy, Debug)]
pub(super) struct Square {
    pub(super) block: Block,
    pub(super) lower: usize,
    pub(super) upper: usize,
    pub(super) stored: Stored,
    /// The rows of the factorisation that come before this part of it.
    skew: usize,
    /// The number of its first row, among those of all the matrices in the array.
    origin: usize,
}

impl Square {
    pub(super) fn dense(block: Block, origin: usize) -> Self {
        Self { block, lower: block.rows - 1, upper: block.rows - 1, stored: Stored::Both, skew: 0, origin }
    }

    /// The band whose columns are those of `storage`, with the main diagonal in row `upper`.
    pub(super) fn band(storage: Block, upper: usize, origin: usize) -> Self {
        let (base, rows) = (storage.place(upper, 0), storage.columns);
        let block = Block { base, across: storage.across - storage.down, rows, ..storage };
        Self { block, lower: storage.rows - 1 - upper, upper, stored: Stored::Both, skew: 0, origin }
    }

    /// A matrix with equal bandwidths, laid out by rows instead.
    pub(super) fn by_rows(self) -> Self {
        Self { block: Block { down: self.block.across, across: self.block.down, ..self.block }, ..self }
    }

    /// The Hermitian band with this lower triangle.
    pub(super) fn mirrored(self) -> Self {
        Self { upper: self.lower, stored: Stored::Lower, ..self }
    }

    pub(super) fn rows(&self) -> usize {
        self.block.rows
    }

    /// The first rows and columns.
    pub(super) fn leading(self, rows: usize) -> Self {
        Self { block: Block { rows, columns: rows, ..self.block }, ..self }
    }

    /// The last rows and columns.
    pub(super) fn trailing(self, rows: usize) -> Self {
        let before = self.rows() - rows;
        let block = Block { base: self.block.place(before, before), ..self.block };
        Self { block, skew: self.skew + before, origin: self.origin + before, ..self }.leading(rows)
    }

    /// The matrix turned end for end, whose LU is this one's UL.
    pub(super) fn reversed(self) -> Self {
        let Block { down, across, rows, .. } = self.block;
        let base = self.block.place(rows - 1, rows - 1);
        let block = Block { base, down: -down, across: -across, ..self.block };
        let stored = match self.stored {
            Stored::Lower => Stored::Upper,
            Stored::Upper => Stored::Lower,
            Stored::Both => Stored::Both,
        };
        Self { block, lower: self.upper, upper: self.lower, stored, skew: 0, ..self }
    }

    /// The first two vectors of a task.
    pub(super) fn words(&self) -> [[u32; 4]; 2] {
        [
            self.block.words(self.rows()),
            [self.lower, self.upper, self.stored as usize | self.skew << 2, self.origin].map(|word| word as u32),
        ]
    }
}
