//! Running tasks on arrays that are longer than a binding.
//!
//! A task reaches only a short range of each array in one launch: its own block, or the columns near the steps that the
//! launch takes. So a group is cut into sections whose tasks reach the same segments, and each binds just its own
//! ranges.

use std::ops::Range;

use super::block::Block;
use super::table::{Group, Table};
use super::task::Task;
use crate::error::check_limit;
use crate::gpu::{Launch, Sections};
use crate::{Array, Element, Gpu, Result, View};

/// The elements of a segment of an array of `T`.
pub(super) fn segment_len<T>(gpu: &Gpu) -> usize {
    1 << (gpu.capabilities().binding_bytes / size_of::<T>() as u64).max(1).ilog2()
}

/// The most columns that a launch takes, beside the window that they need, if they are this long.
pub(super) fn columns_at_once<T>(gpu: &Gpu, height: usize) -> usize {
    (segment_len::<T>(gpu) / 4 / height.max(1)).max(1)
}

/// The most columns of a group's matrices that one launch may step through.
pub(super) fn most_steps<T>(gpu: &Gpu, table: &Table, group: &Group, factors: &SegmentEnds) -> usize {
    if !factors.are_several() {
        return usize::MAX;
    }
    let matrices = (group.first..group.first + group.count).map(|task| table.operands(task)[0]);
    let long = matrices.filter(|matrix| matrix.reach_all(matrix.rows).len() > segment_len::<T>(gpu));
    let heights = long.map(|matrix| (matrix.down + matrix.across).unsigned_abs() as usize);
    heights.max().map_or(usize::MAX, |height| columns_at_once::<T>(gpu, height))
}

/// Fails unless a launch that has `others` bindings for other arrays can reach a window of this many elements.
pub(super) fn check_window<T>(gpu: &Gpu, window: usize, others: usize) -> Result<()> {
    let segment = (segment_len::<T>(gpu) * size_of::<T>()) as u64;
    let spare = u64::from(gpu.capabilities().storage_bindings).saturating_sub(others as u64 + 1).max(1);
    let what = "bytes in the columns that one step on this band reaches, which the device must bind at once";
    check_limit(what, window as u64 * size_of::<T>() as u64, spare * segment - segment / 4)
}

/// Halves a range until each part `is_whole` in its segments, or is no longer than `least`.
pub(super) fn halves(range: Range<usize>, least: usize, is_whole: &dyn Fn(&Range<usize>) -> bool) -> Vec<Range<usize>> {
    if range.len() <= least.max(1) || is_whole(&range) {
        return vec![range];
    }
    let middle = range.start + range.len() / 2;
    [range.start..middle, middle..range.end].into_iter().flat_map(|half| halves(half, least, is_whole)).collect()
}

/// Whether this range of a view lies in one segment.
pub(super) fn is_whole<T: Element>(view: View<'_, T>, range: Range<usize>) -> bool {
    view.slice(range).is_ok_and(|part| part.segment_count() == 1)
}

/// Where the segments of a view end.
pub(super) struct SegmentEnds(Vec<usize>);

impl SegmentEnds {
    pub(super) fn of<'v, T: Element>(view: impl Into<View<'v, T>>) -> Self {
        let view = view.into();
        Self(Sections::new(view.len()).of(view, 1).map(|section| section.end).collect())
    }

    fn are_several(&self) -> bool {
        self.0.len() > 1
    }

    fn all(&self) -> Range<usize> {
        0..self.0.last().copied().unwrap_or(0)
    }

    /// The first and the last segment that a range reaches.
    pub(super) fn segments(&self, range: &Range<usize>) -> [usize; 2] {
        [range.start, range.end.saturating_sub(1)].map(|at| self.0.partition_point(|&end| end <= at))
    }
}

pub(super) fn hull(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    a.start.min(b.start)..a.end.max(b.end)
}

/// Consecutive tasks of a group, and what they reach of each array.
pub(super) struct Section<const N: usize> {
    tasks: Range<usize>,
    pub(super) ranges: [Range<usize>; N],
}

impl Group {
    /// The sections of a launch that keeps to these rows and columns of each task's matrix.
    pub(super) fn near(&self, table: &Table, factors: &SegmentEnds, near: Range<usize>) -> Vec<Section<1>> {
        self.sections(table, [factors], |[matrix, ..]| [matrix.reach(&near, &near)])
    }

    /// The sections of a launch in which each task reaches these ranges of the arrays. As a rule there is one.
    pub(super) fn sections<const N: usize>(
        &self,
        table: &Table,
        arrays: [&SegmentEnds; N],
        reach: impl Fn(&[Block; 3]) -> [Range<usize>; N],
    ) -> Vec<Section<N>> {
        let (tasks, own) = (self.first..self.first + self.count, SegmentEnds::of(&table.words));
        if !own.are_several() && !arrays.iter().any(|ends| ends.are_several()) {
            return vec![Section { tasks, ranges: arrays.map(SegmentEnds::all) }];
        }
        let (mut sections, mut latest) = (Vec::<Section<N>>::new(), None);
        for task in tasks {
            let mut ranges = reach(&table.operands(task));
            for (range, ends) in ranges.iter_mut().zip(arrays) {
                if !ends.are_several() {
                    *range = ends.all();
                }
            }
            let segments: [_; N] = std::array::from_fn(|array| arrays[array].segments(&ranges[array]));
            let key = Some((segments, own.segments(&(task * Task::VECTORS..(task + 1) * Task::VECTORS))));
            match sections.last_mut() {
                Some(section) if key == latest => {
                    section.tasks.end += 1;
                    for (all, range) in section.ranges.iter_mut().zip(&ranges) {
                        *all = hull(all, range);
                    }
                }
                _ => sections.push(Section { tasks: task..task + 1, ranges }),
            }
            latest = key;
        }
        sections
    }
}

impl<const N: usize> Section<N> {
    pub(super) fn count(&self) -> usize {
        self.tasks.len()
    }

    /// Binds what `shaders/banded/lib/task.wgsl` declares. `origins` are the elements from which the arrays of the
    /// tasks' three vectors are bound.
    pub(super) fn bind<'a, 'e>(
        &self,
        launch: Launch<'a, 'e>,
        table: &'a Table,
        origins: [usize; 3],
    ) -> Result<Launch<'a, 'e>> {
        let words = table.words.view().rows(&self.tasks, Task::VECTORS)?;
        let launch = launch.param("origins", [origins[0] as u32, origins[1] as u32, origins[2] as u32, 0]);
        Ok(launch.param("task_count", self.count() as u32).read("tasks", words))
    }
}

impl Section<1> {
    /// Binds tasks that work on one matrix each, and their range of the factors.
    pub(super) fn bind_factors<'a, 'e, T: Element>(
        &self,
        launch: Launch<'a, 'e>,
        table: &'a Table,
        factors: &'a mut Array<T>,
    ) -> Result<Launch<'a, 'e>> {
        let [range] = self.ranges.clone();
        Ok(self.bind(launch, table, [range.start, 0, 0])?.write("factors", factors.slice_mut(range)?))
    }
}
