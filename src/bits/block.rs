//! Rectangles of bits within an array of words, and how a launch is given them.
//!
//! A matrix's row is a run of words with the lowest bit first, padded with zeros to whole packs of 128 bits.

use std::ops::Range;

use super::place::{Operation, Placement};
use crate::error::check_limit;
use crate::gpu::Launch;
use crate::{Array, Recorder, Result, View, ViewMut};

/// 128 bits.
pub(super) type Pack = [u32; 4];

pub(super) const PACK_BITS: usize = 128;

/// The words from one row of a matrix to the next.
pub(super) fn pitch(columns: usize) -> usize {
    columns.div_ceil(PACK_BITS) * 4
}

/// The same rectangle in each item of a batch.
#[derive(Clone, Copy)]
pub(super) struct Block<Words> {
    words: Words,
    pub(super) area: Area,
}

pub(super) type Source<'a> = Block<View<'a, u32>>;
pub(super) type Target<'a> = Block<ViewMut<'a, u32>>;

/// A block's size and place, in bits, or in words where the name says so.
#[derive(Clone, Copy)]
pub(super) struct Area {
    pub(super) items: usize,
    pub(super) rows: usize,
    pub(super) columns: usize,
    pub(super) first_column: usize,
    first_word: usize,
    pub(super) row_words: usize,
    pub(super) item_words: usize,
}

impl Area {
    /// Whole matrices, one after another.
    pub(super) fn whole(items: usize, rows: usize, columns: usize) -> Self {
        Self::pitched(items, rows, columns, pitch(columns))
    }

    pub(super) fn pitched(items: usize, rows: usize, columns: usize, row_words: usize) -> Self {
        Self { items, rows, columns, first_column: 0, first_word: 0, row_words, item_words: rows * row_words }
    }

    pub(super) fn of<Words>(self, words: Words) -> Block<Words> {
        Block { words, area: self }
    }

    /// The words that whole matrices take.
    pub(super) fn words(&self) -> usize {
        self.items.saturating_mul(self.item_words)
    }

    /// The packs across a block that starts on one.
    pub(super) fn packs(&self) -> usize {
        self.columns.div_ceil(PACK_BITS)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.items == 0 || self.rows == 0 || self.columns == 0
    }

    /// The words from the start of the first row to the end of the last.
    fn reach(&self) -> Range<usize> {
        if self.items == 0 || self.rows == 0 {
            return 0..0;
        }
        self.first_word..self.first_word + (self.items - 1) * self.item_words + self.rows * self.row_words
    }

    /// What `shaders/bits/block.wgsl` takes.
    fn parameter(&self) -> Pack {
        [self.row_words, self.item_words, self.first_column, 0].map(|count| count as u32)
    }
}

impl<Words> Block<Words> {
    pub(super) fn items(mut self, range: Range<usize>) -> Self {
        debug_assert!(range.start <= range.end && range.end <= self.area.items);
        self.area.first_word += range.start * self.area.item_words;
        self.area.items = range.len();
        self
    }

    pub(super) fn rows(mut self, range: Range<usize>) -> Self {
        debug_assert!(range.start <= range.end && range.end <= self.area.rows);
        self.area.first_word += range.start * self.area.row_words;
        self.area.rows = range.len();
        self
    }

    pub(super) fn columns(mut self, range: Range<usize>) -> Self {
        debug_assert!(range.start <= range.end && range.end <= self.area.columns);
        self.area.first_column += range.start;
        self.area.columns = range.len();
        self
    }

    /// Takes in the padding at the end of the rows.
    pub(super) fn padded(mut self) -> Self {
        self.area.columns = self.area.packs() * PACK_BITS;
        self
    }

    /// Sees a stack of `items` matrices as a batch. `items` divides the rows.
    pub(super) fn split(mut self, items: usize) -> Self {
        let rows = self.area.rows.checked_div(items).unwrap_or(0);
        self.area = Area { items, rows, item_words: rows * self.area.row_words, ..self.area };
        self
    }

    /// Sees one matrix as a batch of `items` copies.
    pub(super) fn repeated(mut self, items: usize) -> Self {
        self.area = Area { items, item_words: 0, ..self.area };
        self
    }
}

impl<'a> Source<'a> {
    /// The words of the block's own rows. A launch binds only those, so that a section takes one segment.
    pub(super) fn tight(self) -> View<'a, u32> {
        self.words.within(self.area.reach())
    }

    /// The words from the first of the block, which starts on a pack, and the words from row to row.
    pub(super) fn pitched_words(self) -> (View<'a, u32>, usize) {
        (self.tight().within(self.area.first_column / 32..usize::MAX), self.area.row_words)
    }
}

impl<'a> Target<'a> {
    /// See [`Source::tight`].
    pub(super) fn tight(self) -> ViewMut<'a, u32> {
        self.words.within(self.area.reach())
    }

    pub(super) fn source(&self) -> Source<'_> {
        self.area.of(self.words.view())
    }

    pub(super) fn target(&mut self) -> Target<'_> {
        self.area.of(self.words.view_mut())
    }
}

impl Block<Array<u32>> {
    /// Temporary matrices that hold rubbish, in their padding too.
    pub(super) fn scratch(rec: &mut Recorder<'_>, items: usize, rows: usize, columns: usize) -> Result<Self> {
        let area = Area::whole(items, rows, columns);
        Ok(area.of(rec.scratch_in_rows(items.saturating_mul(rows), area.row_words)?))
    }

    /// Records making a temporary copy of a block that starts on a pack, and ends on one or at the end of its rows.
    pub(super) fn copy_of(rec: &mut Recorder<'_>, block: Source<'_>) -> Result<Self> {
        let mut copy = Self::scratch(rec, block.area.items, block.area.rows, block.area.columns)?;
        Placement::new(Operation::Copy).block(rec, block.padded(), copy.target().padded())?;
        Ok(copy)
    }

    pub(super) fn source(&self) -> Source<'_> {
        self.area.of(self.words.view())
    }

    pub(super) fn target(&mut self) -> Target<'_> {
        self.area.of(self.words.view_mut())
    }

    pub(super) fn packs_mut(&mut self) -> ViewMut<'_, Pack> {
        self.words.view_mut().cast()
    }
}

impl<'a> Launch<'a, '_> {
    pub(super) fn area(self, name: &str, area: Area) -> Self {
        self.param(&format!("{name}_block"), area.parameter())
    }

    pub(super) fn read_words(self, name: &str, block: Source<'a>) -> Self {
        self.area(name, block.area).read(name, block.tight())
    }

    pub(super) fn write_words(self, name: &str, block: Target<'a>) -> Self {
        self.area(name, block.area).write(name, block.tight())
    }

    /// Binds a block that starts on a pack, and ends on one or at the end of its rows.
    pub(super) fn read_packs(self, name: &str, block: Source<'a>) -> Self {
        debug_assert_eq!(block.area.first_column % PACK_BITS, 0);
        self.area(name, block.area).read(name, block.tight().cast::<Pack>())
    }

    /// See [`Launch::read_packs`].
    pub(super) fn write_packs(self, name: &str, block: Target<'a>) -> Self {
        debug_assert_eq!(block.area.first_column % PACK_BITS, 0);
        self.area(name, block.area).write(name, block.tight().cast::<Pack>())
    }

    /// Sets a `u32` `#param` from a size or an index.
    pub(super) fn size(self, name: &str, value: usize) -> Self {
        self.param(name, value as u32)
    }

    /// Records the launch of a kernel that uses `bits/cell`.
    pub(super) fn cells(self, items: usize, rows: usize, width: usize) -> Result<()> {
        let cells = items.saturating_mul(rows).saturating_mul(width);
        check_limit("invocations of a bit-matrix kernel", cells as u64, MOST_CELLS as u64)?;
        self.size("items", items).size("rows", rows).size("width", width).invocations(cells)
    }
}

/// Cells are numbered by a `u32`, with room for the last workgroup.
pub(super) const MOST_CELLS: usize = 1 << 31;
