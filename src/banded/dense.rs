//! Launching copies and products of small dense blocks.

use std::ops::Range;

use super::Orientation;
use super::block::Block;
use super::sections::{Section, SegmentEnds, hull};
use super::sweep::Sides;
use super::table::{Group, Table, TaskSet};
use super::task::Extent;
use super::tuning::{BLOCK_PATCH, BLOCK_SIDE, BLOCK_WORKGROUP, TERMS};
use crate::gpu::{Kernel, Launch, Work};
use crate::scalar::SCALARS;
use crate::{Gpu, Recorder, Result, Scalar, View, ViewMut};

pub(super) static COPY: Kernel = Kernel::new("banded/copy").types(&[SCALARS]);
pub(super) static PRODUCT: Kernel = Kernel::new("banded/product").types(&[SCALARS]).tuning(&[&TERMS]);
pub(super) static LARGE_PRODUCT: Kernel = Kernel::new("banded/large_product")
    .types(&[SCALARS])
    .tuning(&[&BLOCK_PATCH, &BLOCK_SIDE])
    .workgroup(&BLOCK_WORKGROUP)
    .indexes_within_bounds();

/// A product with this many rows and columns is worth cutting into blocks.
const LARGE: usize = 24;

/// The blocks of `shaders/banded/lib/block_product.wgsl` that cover a result.
pub(super) fn blocks<T: Scalar>(gpu: &Gpu, rows: usize, columns: usize) -> usize {
    let side = gpu.tuned_for::<T>(&BLOCK_PATCH) * gpu.tuned(&BLOCK_SIDE);
    rows.div_ceil(side) * columns.div_ceil(side)
}

/// Records a kernel that uses `shaders/banded/lib/entries.wgsl`.
fn for_each_entry(launch: Launch<'_, '_>, group: &Group, count: usize, sides: Sides, together: usize) -> Result<()> {
    let (rows, columns) = (group.extent.rows, sides.columns(group));
    let together = if count < together { 1 } else { together };
    let launch = launch.param("rows", rows as u32).param("columns", columns as u32);
    launch.param("interleaving", together.ilog2()).invocations(count.next_multiple_of(together) * rows * columns)
}

/// How the tasks of a copy are run.
#[derive(Clone, Copy)]
pub(super) struct Copies<'a> {
    pub(super) table: &'a Table,
    pub(super) sides: Sides,
    /// The permutation that tasks gather or scatter through.
    pub(super) places: Option<View<'a, u32>>,
    /// Whether each task's source and destination change places.
    pub(super) reverse: bool,
    pub(super) add: bool,
    /// How many destinations may be interleaved, a power of two.
    pub(super) together: usize,
}

impl<'a> Copies<'a> {
    pub(super) fn new(table: &'a Table, sides: Sides) -> Self {
        Self { table, sides, places: None, reverse: false, add: false, together: 1 }
    }

    pub(super) fn record<T: Scalar>(
        &self,
        rec: &mut Recorder<'_>,
        set: &TaskSet,
        source: View<'_, T>,
        mut destination: ViewMut<'_, T>,
    ) -> Result<()> {
        // The vectors of a task that are read and written.
        let (from, to) = if self.reverse { (1, 0) } else { (0, 1) };
        let (source_ends, destination_ends) = (SegmentEnds::of(source), SegmentEnds::of(&destination));
        for group in set {
            let reach = |operands: &[Block; 3]| [from, to].map(|part| operands[part].reach_all(self.sides.count));
            for section in group.sections(self.table, [&source_ends, &destination_ends], reach) {
                let ([read, written], mut origins) = (section.ranges.clone(), [0; 3]);
                (origins[from], origins[to]) = (read.start, written.start);
                let launch = section.bind(rec.launch(COPY.of::<T>()), self.table, origins)?;
                let launch =
                    launch.flag("reverse", self.reverse).flag("add", self.add).read_some("places", self.places);
                let launch = launch.read("source", source.slice(read)?);
                let launch = launch.write("destination", destination.slice_mut(written)?);
                for_each_entry(launch, group, section.count(), self.sides, self.together)?;
            }
        }
        Ok(())
    }
}

/// How the tasks of a product are run. An operand that is `None` is in the result's array.
#[derive(Clone, Copy)]
pub(super) struct Products<'a, T> {
    pub(super) table: &'a Table,
    pub(super) sides: Sides,
    pub(super) left: Option<View<'a, T>>,
    pub(super) right: Option<View<'a, T>>,
    /// Whether the result starts as the identity.
    pub(super) identity: bool,
}

impl<'a, T: Scalar> Products<'a, T> {
    pub(super) fn new(table: &'a Table, sides: Sides) -> Self {
        Self { table, sides, left: None, right: None, identity: false }
    }

    /// Records result -= left * right. For a transposed solve, `right` and `result` change places in each task.
    pub(super) fn subtract(&self, rec: &mut Recorder<'_>, set: &TaskSet, mut result: ViewMut<'_, T>) -> Result<()> {
        // The vectors of a task that are the right operand and the result.
        let (right_part, result_part) = if self.sides.orientation == Orientation::Plain { (1, 2) } else { (2, 1) };
        let (parts, views) = ([0, right_part, result_part], [self.left, self.right, None]);
        let ends = views.map(|view| SegmentEnds::of(view.unwrap_or(result.view())));
        for group in set {
            let reach = |operands: &[Block; 3]| parts.map(|part| operands[part].reach_all(self.sides.count));
            for section in group.sections(self.table, ends.each_ref(), reach) {
                self.launch(rec, group, &section, parts, &ends[2], result.view_mut())?;
            }
        }
        Ok(())
    }

    /// `parts` are the vectors of a task that hold the left operand, the right one and the result. `ends` are the
    /// result's.
    fn launch(
        &self,
        rec: &mut Recorder<'_>,
        group: &Group,
        section: &Section<3>,
        parts: [usize; 3],
        ends: &SegmentEnds,
        mut result: ViewMut<'_, T>,
    ) -> Result<()> {
        let ([left, right, mut written], mut origins) = (section.ranges.clone(), [0; 3]);
        let whole = result.beside();
        let mut operands = [(self.left, left), (self.right, right)];
        // An operand in the result's array has a binding of its own only where it shares no segment with the result's.
        let is_apart = |range: &Range<usize>, written: &Range<usize>| {
            let [operand, written] = [range, written].map(|range| ends.segments(range));
            operand[1] < written[0] || written[1] < operand[0]
        };
        // Taking in the right operand can bring the result's range up to the left one, so that is looked at again.
        for (view, range) in [&operands[0], &operands[1], &operands[0]] {
            if view.is_none() && !is_apart(range, &written) {
                written = hull(&written, range);
            }
        }
        for ((view, range), part) in operands.iter_mut().zip(parts) {
            if view.is_none() && is_apart(range, &written) {
                *view = Some(whole);
            }
            origins[part] = if view.is_some() { range.start } else { written.start };
        }
        origins[parts[2]] = written.start;
        let [left, right] = operands.map(|(view, range)| view.map(|view| view.slice(range)).transpose());
        let (Extent { rows, columns, .. }, gpu) = (group.extent, rec.gpu().clone());
        let is_large = columns != Block::ALL_SIDES && rows.min(columns) >= LARGE;
        let launch = rec.launch(if is_large { LARGE_PRODUCT.of::<T>() } else { PRODUCT.of::<T>() });
        let launch = section.bind(launch, self.table, origins)?.steps(rows).flag("identity", self.identity);
        let launch =
            launch.read_some("left", left?).read_some("right", right?).write("result", result.slice_mut(written)?);
        if is_large {
            let each = blocks::<T>(&gpu, rows, columns);
            let launch = launch.work(Work::multiply_add::<T>(&gpu) * section.count() * rows * rows * columns);
            return launch.param("groups_per_task", each as u32).workgroups(section.count() * each);
        }
        for_each_entry(
            launch.param("orientation", self.sides.orientation as u32),
            group,
            section.count(),
            self.sides,
            1,
        )
    }
}
