//! Transposing a block.

use super::block::{Block, PACK_BITS, Source, Target};
use super::place::{Operation, Placement};
use super::sections::{item_sections, row_sections};
use crate::gpu::Kernel;
use crate::{Recorder, Result};

pub(super) static TRANSPOSE: Kernel = Kernel::new("bits/transpose");

/// The destination is whole matrices, and its padding is written too.
pub(super) fn transpose(rec: &mut Recorder<'_>, source: Source<'_>, mut destination: Target<'_>) -> Result<()> {
    for items in item_sections(&[source, destination.source()]) {
        let (source, mut destination) = (source.items(items.clone()), destination.target().items(items).padded());
        for columns in row_sections(&[destination.source()]) {
            for rows in row_sections(&[source]) {
                let end = if rows.end == source.area.rows { destination.area.columns } else { rows.end };
                let place = destination.target().rows(columns.clone()).columns(rows.start..end);
                transpose_part(rec, source.rows(rows).columns(columns.clone()), place)?;
            }
        }
    }
    Ok(())
}

/// The kernel reads whole words and writes whole packs, so a part that starts or ends within one goes through scratch.
fn transpose_part(rec: &mut Recorder<'_>, source: Source<'_>, mut destination: Target<'_>) -> Result<()> {
    let (from, to, copy) = (source.area, destination.area, Placement::new(Operation::Copy));
    if !from.first_column.is_multiple_of(32) {
        let mut aligned = Block::scratch(rec, from.items, from.rows, from.columns)?;
        copy.block(rec, source, aligned.target())?;
        return transpose_part(rec, aligned.source(), destination);
    }
    if !(to.first_column | to.columns).is_multiple_of(PACK_BITS) {
        let mut turned = Block::scratch(rec, to.items, to.rows, from.rows)?;
        transpose_part(rec, source, turned.target().padded())?;
        copy.block(rec, turned.source(), destination.target().columns(0..from.rows))?;
        return copy.zeros(rec, destination.columns(from.rows..to.columns));
    }
    rec.launch(TRANSPOSE.plain())
        .size("source_rows", from.rows)
        .size("source_columns", from.columns)
        .read_words("source", source)
        .write_words("destination", destination)
        .cells(from.items, from.rows.div_ceil(PACK_BITS), 4 * from.columns.div_ceil(32))
}
