//! Where the diagonal blocks of a partitioned matrix are stored.

use std::ops::Range;

use super::block::{Block, Shelf, Square, Stored};
use super::dense::Copies;
use super::eliminate::reads_band;
use super::entries::Entries;
use super::sections::check_window;
use super::sweep::Sides;
use super::table::{Table, TableBuilder, TaskSet};
use super::task::{Task, TaskList};
use super::tuning::WIDE_PANEL_COLUMNS;
use super::{LARGEST_BANDWIDTH, Orientation};
use crate::error::check_limit;
use crate::gpu::Sections;
use crate::{Array, Gpu, Recorder, Result, Scalar, View, ViewMut};

/// An invocation owns a narrow block, so this many are interleaved for neighbours to read neighbouring words.
const INTERLEAVED: usize = 16;

/// Consecutive rows and columns of a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Partition {
    /// At least 1.
    pub(crate) rows: usize,
    /// The bandwidths of the diagonal block, after its own permutation.
    pub(crate) lower: usize,
    pub(crate) upper: usize,
    /// Every entry between this partition and the next lies in its last `coupling` rows and columns and the
    /// next one's first. It is at most the rows of either.
    pub(crate) coupling: usize,
}

/// How the diagonal blocks are factored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Form {
    Lu,
    /// Only the lower triangle is stored.
    Cholesky,
    /// Row exchanges widen the upper triangle.
    Exchanges,
}

impl Form {
    /// The bandwidths that are stored.
    fn widths(self, tasks: &TableBuilder, Partition { rows, lower, upper, .. }: Partition) -> (usize, usize) {
        match self {
            Self::Lu => tasks.padded(rows, lower, upper),
            Self::Cholesky => (tasks.padded(rows, lower, upper).0, 0),
            Self::Exchanges => (lower, (lower + upper).min(rows - 1).max(upper)),
        }
    }
}

/// A partition and its diagonal block.
#[derive(Debug)]
pub(super) struct Part {
    pub(super) rows: Range<usize>,
    pub(super) given: Partition,
    pub(super) stored: Square,
}

impl Part {
    /// The tasks that copy the diagonal block from a whole band.
    fn copies_from_band(&self, tasks: &TableBuilder) -> impl Iterator<Item = Task> + use<> {
        let (Partition { rows, lower, upper, .. }, stored) = (self.given, self.stored);
        let (height, above) = (lower + upper + 1, if stored.stored == Stored::Both { upper } else { 0 });
        let source = Block::new(self.rows.start as u64 * height as u64, height, height, rows).bottom(lower + above + 1);
        let Block { base, down, across, .. } = stored.block;
        let destination = Block { base: base - down * above as i64, across: across + down, ..stored.block };
        let ranges = tasks.small_ranges(height.max(((across + down) / down) as usize), rows);
        ranges.map(move |range| Task::copy(source.columns(&range), destination.columns(&range)))
    }

    /// The diagonal block in a whole band.
    pub(super) fn source(&self) -> Square {
        Square::dense(self.in_band(self.rows.start, self.rows.start, self.rows.len()), 0)
    }

    /// The entries of a whole band from this row and column on.
    pub(super) fn in_band(&self, row: usize, column: usize, side: usize) -> Block {
        let Partition { lower, upper, .. } = self.given;
        let band = Block::new(upper as u64, lower + upper, side, side);
        Block { base: band.place(row, column), ..band }
    }
}

/// The diagonal blocks of all the partitions in one array, and the tasks on them.
#[derive(Debug)]
pub(super) struct Layout {
    pub(super) form: Form,
    pub(super) parts: Vec<Part>,
    pub(super) rows: usize,
    /// The elements of all the blocks.
    pub(super) len: usize,
    /// Factors each block.
    pub(super) factor: TaskSet,
    /// Sweeps each block's rows of every right-hand side.
    pub(super) sweep: TaskSet,
    from_band: TaskSet,
    /// Whether the blocks have just the diagonals that were given.
    is_unpadded: bool,
    is_interleaved: bool,
    /// Whether the kernels that factor the blocks can read them from a band.
    reads_band: bool,
}

impl Layout {
    pub(super) fn new<T: Scalar>(
        gpu: &Gpu,
        tasks: &mut TableBuilder,
        partitions: &[Partition],
        form: Form,
    ) -> Result<Self> {
        let all_rows = partitions.iter().fold(0u64, |sum, given| sum.saturating_add(given.rows as u64));
        check_limit("rows of a band", all_rows, super::MOST_ROWS)?;
        let widest = partitions.iter().map(|given| given.lower.max(given.upper).max(given.coupling)).max();
        check_limit("diagonals on one side of a band", widest.unwrap_or(0) as u64, LARGEST_BANDWIDTH as u64)?;
        let (mut shelf, mut parts) = (Shelf::default(), Vec::with_capacity(partitions.len()));
        let (mut rows, mut is_unpadded, mut is_interleaved) = (0, true, false);
        let alike = partitions.chunk_by(|a, b| (a.rows, a.lower, a.upper) == (b.rows, b.lower, b.upper));
        let together = |given: Partition| {
            let (lower, upper) = form.widths(tasks, given);
            let is_small = tasks.is_small(given.rows.saturating_mul(INTERLEAVED * (lower + upper + 1)));
            if tasks.is_narrow(given.lower, given.upper) && is_small { INTERLEAVED } else { 1 }
        };
        for run in alike.flat_map(|run| run.chunks(together(run[0]))) {
            let (lower, upper) = form.widths(tasks, run[0]);
            is_unpadded &= (lower, upper) == (run[0].lower, run[0].upper);
            is_interleaved |= run.len() > 1;
            for (&given, storage) in run.iter().zip(shelf.take_interleaved(run.len(), lower + upper + 1, run[0].rows)) {
                let band = Square::band(storage, upper, rows);
                let stored = if form == Form::Cholesky { band.mirrored() } else { band };
                parts.push(Part { rows: rows..rows + given.rows, given, stored });
                rows += given.rows;
            }
        }
        if (shelf.len() as u64).saturating_mul(size_of::<T>() as u64) > gpu.capabilities().binding_bytes {
            let panel_columns = gpu.tuned_for::<T>(&WIDE_PANEL_COLUMNS);
            let window = |Part { stored, .. }: &Part| {
                let columns = stored.rows().min(stored.lower.max(stored.upper) + 2 * panel_columns);
                columns * (stored.block.across + stored.block.down) as usize
            };
            check_window::<T>(gpu, parts.iter().map(window).max().unwrap_or(0), 4)?;
        }
        let factor = tasks.add(&parts, |part| Task::factor_from(part.stored, part.source().block));
        let sides = |part: &Part| Block::of_vectors(part.rows.start, part.rows.len(), rows);
        let sweep = tasks.add(&parts, |part| Task::sweep(part.stored, sides(part)));
        let is_plain = form == Form::Lu && is_unpadded && tasks.is_small(shelf.len());
        let reads_band = is_plain && factor.iter().all(|group| reads_band::<T>(gpu, group));
        let copies = parts.iter().filter(|_| !reads_band).flat_map(|part| part.copies_from_band(tasks));
        let mut from_band = TaskList::default();
        from_band.extend(copies);
        Ok(Self {
            reads_band,
            form,
            parts,
            rows,
            len: shelf.len(),
            factor,
            sweep,
            from_band: tasks.add_list(from_band),
            is_unpadded,
            is_interleaved,
        })
    }

    /// The number of the part that holds a row.
    pub(super) fn part_of(&self, row: usize) -> usize {
        self.parts.partition_point(|part| part.rows.end <= row)
    }

    /// Where an entry of a diagonal block is stored.
    pub(super) fn position(&self, row: usize, column: usize) -> Option<u32> {
        let Part { rows, given, stored } = self.parts.get(self.part_of(row))?;
        let is_inside = rows.contains(&column) && row <= column + given.lower && column <= row + given.upper;
        is_inside.then(|| stored.block.place(row - rows.start, column - rows.start) as u32)
    }

    /// Gives the band, if the blocks can be factored straight from it. Otherwise it records putting them in `blocks`.
    pub(super) fn stage<'e, T: Scalar>(
        &self,
        rec: &mut Recorder<'_>,
        table: &Table,
        entries: &Entries<'e, T>,
        blocks: &mut Array<T>,
    ) -> Result<Option<View<'e, T>>> {
        match *entries {
            Entries::Band(band) if self.reads_band => Ok(Some(band)),
            _ => {
                self.fill(rec, table, entries, blocks)?;
                Ok(None)
            }
        }
    }

    /// Records putting the diagonal blocks in `blocks`.
    pub(super) fn fill<T: Scalar>(
        &self,
        rec: &mut Recorder<'_>,
        table: &Table,
        entries: &Entries<'_, T>,
        blocks: &mut Array<T>,
    ) -> Result<()> {
        let copies =
            Copies { together: if self.is_interleaved { INTERLEAVED } else { 1 }, ..Copies::new(table, Sides::FIXED) };
        match *entries {
            Entries::Band(band) if self.is_unpadded && !self.is_interleaved => rec.copy(band, blocks),
            Entries::Band(band) if self.is_unpadded => copies.record(rec, &self.from_band, band, blocks.view_mut()),
            _ => {
                rec.fill(&mut *blocks, T::ZERO)?;
                entries.place(rec, copies, &self.from_band, 0, blocks)
            }
        }
    }

    /// Calls `solve` on runs of right-hand sides that are each in one segment, or are single.
    pub(super) fn by_sides<T: Scalar>(
        &self,
        b: View<'_, T>,
        mut x: ViewMut<'_, T>,
        mut solve: impl FnMut(View<'_, T>, ViewMut<'_, T>) -> Result<()>,
    ) -> Result<()> {
        let mut sections = Sections::new(b.len() / self.rows.max(1)).of(b, self.rows).of(&x, self.rows);
        sections.try_for_each(|sides| solve(b.rows(&sides, self.rows)?, x.rows_mut(&sides, self.rows)?))
    }

    /// The right-hand sides in a vector of this length.
    pub(super) fn sides(&self, len: usize, orientation: Orientation) -> Sides {
        Sides { count: len / self.rows.max(1), orientation }
    }
}
