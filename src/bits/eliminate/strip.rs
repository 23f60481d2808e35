//! Eliminating a strip of several panels on a copy, and then updating the rest of the matrix with one long product.
//!
//! That product reads and writes the matrix once for the whole strip, and is long enough for tensor cores. The copy
//! also fits in a binding where the matrix does not.

use std::ops::Range;

use super::panels::{Update, add_mixes};
use crate::bits::arrange::select_rows;
use crate::bits::block::{Block, PACK_BITS, Source, Target};
use crate::bits::place::{Operation, Placement};
use crate::bits::product::strip_width;
use crate::bits::{Product, Semiring};
use crate::{Array, Gpu, Recorder, Result};

/// Some columns of a matrix, and the row operations that have been made on them. It is scratch.
pub(super) struct Strip {
    /// The matrix's columns, with padding.
    columns: Range<usize>,
    /// Those columns, and then for each row which of the chosen rows, as they were at first, have been added to it.
    bits: Block<Array<u32>>,
    chosen: Array<u32>,
    /// The places in `chosen` that panels have taken, which are 128 each.
    taken: usize,
}

impl Strip {
    /// The columns in a strip of `matrix` whose operations go to `updated`, unless panels should update that directly.
    pub(super) fn width(gpu: &Gpu, matrix: Source<'_>, updated: Source<'_>) -> Option<usize> {
        let fitting = (gpu.capabilities().binding_bytes as usize / matrix.area.rows.max(1)).saturating_mul(4);
        strip_width(gpu, updated, matrix.is_split(), fitting)
    }

    /// Records copying some columns, which start on a pack.
    pub(super) fn new(rec: &mut Recorder<'_>, matrix: Source<'_>, columns: Range<usize>) -> Result<Self> {
        let columns = columns.start..columns.end.next_multiple_of(PACK_BITS);
        let (width, copy) = (columns.len(), Placement::new(Operation::Copy));
        let (mut bits, mut chosen) = (Block::scratch(rec, 1, matrix.area.rows, 2 * width)?, rec.scratch(width)?);
        copy.block(rec, matrix.padded().columns(columns.clone()), bits.target().columns(0..width))?;
        copy.zeros(rec, bits.target().columns(width..2 * width))?;
        rec.fill(&mut chosen, u32::MAX)?;
        Ok(Self { columns, bits, chosen, taken: 0 })
    }

    /// These columns of the matrix, as they now are.
    pub(super) fn columns(&self, columns: Range<usize>) -> Source<'_> {
        self.bits.source().columns(columns.start - self.columns.start..columns.end - self.columns.start)
    }

    /// Records a panel's operations on the strip's columns from the matrix's column `first` on.
    pub(super) fn absorb(&mut self, rec: &mut Recorder<'_>, update: &Update, first: usize) -> Result<()> {
        let (depth, place) = (update.chosen().len(), self.taken);
        rec.copy(update.chosen(), self.chosen.slice_mut(place..place + depth)?)?;
        self.taken += PACK_BITS;
        let block = self.bits.target().columns(first - self.columns.start..self.columns.len() + self.taken);
        let width = block.area.columns;
        let mut rows = Block::scratch(rec, 1, depth, width)?;
        select_rows(rec, block.source(), update.chosen(), rows.target())?;
        // A chosen row is itself, and whatever has been added to it.
        Placement::new(Operation::Xor).on_diagonal().ones(rec, rows.target().columns(width - PACK_BITS..width))?;
        Product::new(Semiring::Gf2).add_blocks(rec, update.mixes(), rows.source(), block)
    }

    /// Records all the operations on columns that have had none of them.
    pub(super) fn apply(&self, rec: &mut Recorder<'_>, block: Target<'_>) -> Result<()> {
        let width = self.columns.len();
        add_mixes(rec, self.bits.source().columns(width..2 * width), self.chosen.view(), block)
    }

    /// Records putting the columns back in their matrix, and updating those after them.
    pub(super) fn finish(self, rec: &mut Recorder<'_>, matrix: Target<'_>) -> Result<()> {
        let (mut matrix, own) = (matrix.padded(), self.columns.clone());
        let rest = own.end..matrix.area.columns;
        Placement::new(Operation::Copy).block(rec, self.columns(own.clone()), matrix.target().columns(own))?;
        self.apply(rec, matrix.columns(rest))
    }
}
