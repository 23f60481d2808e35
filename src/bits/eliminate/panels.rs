//! Gauss-Jordan elimination by panels of 128 columns, on one matrix or a batch.
//!
//! For each panel, a search chooses the rows that span it, each row works out which of those it needs, and one
//! product adds them. Rows never move: the state lists the pivots' rows, and they are put in order at the end.

use std::ops::Range;

use crate::bits::arrange::select_rows;
use crate::bits::block::{Area, Block, PACK_BITS, Pack, Source, Target};
use crate::bits::sections::row_sections;
use crate::bits::{Product, Semiring};
use crate::gpu::{Kernel, Tunable};
use crate::primitives::{Scan, Sum};
use crate::{Array, Gpu, Recorder, Result, View};

/// The rows that one workgroup searches. It is a multiple of the workgroup's size.
static CANDIDATES: Tunable = Tunable::new("BITS_CANDIDATES", 2048, 2048);
/// At least a panel's columns.
static SEARCH_WORKGROUP: Tunable = Tunable::new("BITS_SEARCH_WORKGROUP", 128, 128);

pub(in crate::bits) static SEARCH: Kernel =
    Kernel::new("bits/eliminate/search").tuning(&[&CANDIDATES]).workgroup(&SEARCH_WORKGROUP);
pub(in crate::bits) static MIXES: Kernel = Kernel::new("bits/eliminate/mixes");
pub(in crate::bits) static COMMIT: Kernel = Kernel::new("bits/eliminate/commit");
pub(in crate::bits) static LOWER: Kernel = Kernel::new("bits/eliminate/lower");
pub(in crate::bits) static UNUSED_ROWS: Kernel = Kernel::new("bits/eliminate/unused_rows");
pub(in crate::bits) static FIRST_COLUMN: Kernel = Kernel::new("bits/eliminate/first_column");

/// What an elimination has found so far. Each array but `ranks` has an entry for each row of each item.
pub(super) struct Pivots {
    items: usize,
    rows: usize,
    /// 1 for a row that has no pivot.
    unused: Array<u32>,
    /// The pivots' rows: in the order of their columns if the form is reduced, and otherwise as they were found.
    pub(super) row_order: Array<u32>,
    /// Their columns, and then `u32::MAX`.
    pub(super) columns: Array<u32>,
    pub(super) ranks: Array<u32>,
}

/// One panel, and what its elimination keeps.
pub(super) struct Panel<'a> {
    pub(super) bits: Source<'a>,
    /// The number of its first column, or that column's place in `orders`.
    pub(super) first_column: usize,
    pub(super) orders: Option<View<'a, u32>>,
    /// The rows that may get a pivot.
    pub(super) candidates: Range<usize>,
    /// Whether the rows of earlier pivots are cleared too.
    pub(super) reduces: bool,
    /// L, in the original order of the rows and without its diagonal.
    pub(super) lower: Option<Target<'a>>,
}

/// The steps that a search found for each workgroup, and in the end for each item. They are scratch.
struct Steps {
    /// The most steps of an item.
    depth: usize,
    chosen: Array<u32>,
    steps: Array<Pack>,
    found: Array<u32>,
}

/// The row operations that eliminate a panel. They are scratch.
pub(super) struct Update {
    steps: Steps,
    mixes: Block<Array<u32>>,
}

impl Pivots {
    pub(super) fn new(gpu: &Gpu, items: usize, rows: usize) -> Result<Self> {
        let for_each_row = || gpu.zeros(items.saturating_mul(rows));
        let (unused, row_order, columns) = (for_each_row()?, for_each_row()?, for_each_row()?);
        Ok(Self { items, rows, unused, row_order, columns, ranks: gpu.zeros(items)? })
    }

    pub(super) fn start(&mut self, rec: &mut Recorder<'_>) -> Result<()> {
        rec.fill(&mut self.unused, 1)?;
        rec.fill(&mut self.columns, u32::MAX)?;
        rec.fill(&mut self.ranks, 0)
    }

    /// Records finding a panel's pivots, in a matrix that has rows.
    pub(super) fn eliminate(&mut self, rec: &mut Recorder<'_>, panel: Panel<'_>) -> Result<Update> {
        let (items, rows, steps) = (self.items, self.rows, self.search(rec, &panel)?);
        let mut mixes = Block::scratch(rec, items, rows, steps.depth)?;
        let mut multipliers = panel.lower.is_some().then(|| rec.scratch::<Pack>(rows)).transpose()?;
        rec.launch(MIXES.plain())
            .size("rows", rows)
            .size("depth", steps.depth)
            .flag("reduces", panel.reduces)
            .read_packs("panel", panel.bits)
            .read("unused", &self.unused)
            .read("chosen", &steps.chosen)
            .read("steps", &steps.steps)
            .read("found", &steps.found)
            .write("mixes", mixes.packs_mut())
            .write_some("multipliers", multipliers.as_mut().map(Array::view_mut))
            .steps(steps.depth)
            .workgroups(items * rows.div_ceil(Kernel::WORKGROUP))?;
        if let Some((mut lower, multipliers)) = panel.lower.zip(multipliers) {
            for rows in row_sections(&[lower.source()]) {
                rec.launch(LOWER.plain())
                    .size("words", lower.area.columns.div_ceil(32))
                    .read("rank", &self.ranks)
                    .read("multipliers", multipliers.slice(rows.clone())?.cast::<u32>())
                    .write_words("lower", lower.target().rows(rows.clone()))
                    .invocations(rows.len())?;
            }
        }
        rec.launch(COMMIT.plain())
            .size("rows", rows)
            .size("depth", steps.depth)
            .size("first_column", panel.first_column)
            .size("order_length", panel.orders.map_or(0, |orders| orders.len() / items))
            .flag("sorts", panel.reduces)
            .read_some("orders", panel.orders)
            .read("chosen", &steps.chosen)
            .read("steps", &steps.steps)
            .read("found", &steps.found)
            .write("unused", &mut self.unused)
            .write("row_order", &mut self.row_order)
            .write("pivots", &mut self.columns)
            .write("ranks", &mut self.ranks)
            .steps(steps.depth)
            .workgroups(items)?;
        Ok(Update { steps, mixes })
    }

    /// A tournament: each workgroup keeps the rows that span its candidates, until one workgroup has them all.
    fn search(&self, rec: &mut Recorder<'_>, panel: &Panel<'_>) -> Result<Steps> {
        let (items, mut count) = (self.items, panel.candidates.len());
        let depth = count.min(panel.bits.area.columns).min(PACK_BITS);
        let [candidates, lanes] = [&CANDIDATES, &SEARCH_WORKGROUP].map(|tunable| rec.gpu().tuned(tunable));
        let mut earlier: Option<Steps> = None;
        loop {
            let groups = count.div_ceil(candidates);
            let (mut chosen, mut found) = (rec.scratch(items * groups * depth)?, rec.scratch(items * groups)?);
            let mut steps = rec.scratch(2 * chosen.len())?;
            rec.launch(SEARCH.plain())
                .size("rows", self.rows)
                .size("first_row", panel.candidates.start)
                .size("candidate_count", count)
                .size("depth", depth)
                .read_some("candidates", earlier.as_ref().map(|earlier| earlier.chosen.view()))
                .read_some("candidate_steps", earlier.as_ref().map(|earlier| earlier.steps.view()))
                .read("unused", &self.unused)
                .read_packs("panel", panel.bits)
                .write("chosen", &mut chosen)
                .write("steps", &mut steps)
                .write("found", &mut found)
                .steps(depth * (count.min(candidates) / lanes + 2))
                .workgroups(items * groups)?;
            let level = Steps { depth, chosen, steps, found };
            if groups == 1 {
                return Ok(level);
            }
            (earlier, count) = (Some(level), groups * depth);
        }
    }

    /// Records listing the rows with no pivot after the others in `row_order`, as they come.
    pub(super) fn finish(&mut self, rec: &mut Recorder<'_>) -> Result<()> {
        let mut unused_before = rec.scratch::<u32>(self.unused.len())?;
        Scan::exclusive(Sum).record(rec, &self.unused, &mut unused_before)?;
        rec.launch(UNUSED_ROWS.plain())
            .read("unused", &self.unused)
            .read("unused_before", &unused_before)
            .read("ranks", &self.ranks)
            .write("row_order", &mut self.row_order)
            .cells(self.items, self.rows, 1)
    }

    /// Waits for the first column of a block in which a row with no pivot has a one.
    pub(super) fn first_open_column(&self, rec: &mut Recorder<'_>, block: Source<'_>) -> Result<Option<usize>> {
        let mut first = rec.scratch::<u32>(1)?;
        rec.fill(&mut first, u32::MAX)?;
        for rows in row_sections(&[block]) {
            rec.launch(FIRST_COLUMN.plain())
                .read("unused", self.unused.slice(rows.clone())?)
                .read_packs("matrix", block.rows(rows.clone()))
                .write("first", &mut first)
                .cells(1, rows.len(), block.area.packs())?;
        }
        Ok(Some(rec.wait_for(first.view())?[0] as usize).filter(|&column| column < block.area.columns))
    }
}

impl Update {
    /// The row of each step.
    pub(super) fn chosen(&self) -> View<'_, u32> {
        self.steps.chosen.view()
    }

    /// Which of those are added to each row.
    pub(super) fn mixes(&self) -> Source<'_> {
        self.mixes.source()
    }

    /// Records the row operations on some columns.
    pub(super) fn apply(&self, rec: &mut Recorder<'_>, block: Target<'_>) -> Result<()> {
        add_mixes(rec, self.mixes(), self.chosen(), block)
    }
}

/// Records adding to each row of `block` those of its `chosen` rows that the row's mix picks.
pub(super) fn add_mixes(
    rec: &mut Recorder<'_>,
    mixes: Source<'_>,
    chosen: View<'_, u32>,
    block: Target<'_>,
) -> Result<()> {
    let Area { items, columns, .. } = block.area;
    let mut chosen_rows = Block::scratch(rec, items, mixes.area.columns, columns)?;
    select_rows(rec, block.source(), chosen, chosen_rows.target())?;
    Product::new(Semiring::Gf2).add_blocks(rec, mixes, chosen_rows.source(), block)
}
