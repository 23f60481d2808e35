//! Cutting work on blocks into sections, in which each block stays in one segment of its array.

use std::ops::Range;

use super::block::{Block, Source};
use crate::gpu::Sections;

/// Several whole items of a batch, or some rows of one.
#[derive(Clone)]
pub(super) struct Section {
    pub(super) items: Range<usize>,
    pub(super) rows: Range<usize>,
}

impl<Words> Block<Words> {
    pub(super) fn section(self, section: &Section) -> Self {
        self.items(section.items.clone()).rows(section.rows.clone())
    }
}

impl Source<'_> {
    /// Whether the block lies in more than one segment.
    pub(super) fn is_split(&self) -> bool {
        self.tight().segment_count() > 1
    }
}

/// The sections of the items of blocks that all have as many. An item that is split is a section of its own.
pub(super) fn item_sections(blocks: &[Source<'_>]) -> Sections {
    let mut sections = Sections::new(blocks[0].area.items);
    for block in blocks {
        sections = match block.area.item_words {
            0 if block.is_split() => sections.at_most(1),
            item_words => sections.of(block.tight(), item_words),
        };
    }
    sections
}

/// The sections of the rows of blocks that all have as many. The blocks hold just one of the [`item_sections`].
pub(super) fn row_sections(blocks: &[Source<'_>]) -> Sections {
    let whole = Sections::new(blocks[0].area.rows);
    blocks.iter().fold(whole, |sections, block| sections.of(block.tight(), block.area.row_words))
}

/// The sections of blocks that have the same numbers of items and of rows.
pub(super) fn sections(blocks: &[Source<'_>]) -> Vec<Section> {
    let rows_of = |items: Range<usize>| {
        let parts: Vec<_> = blocks.iter().map(|block| block.items(items.clone())).collect();
        row_sections(&parts).map(move |rows| Section { items: items.clone(), rows })
    };
    item_sections(blocks).flat_map(rows_of).collect()
}
