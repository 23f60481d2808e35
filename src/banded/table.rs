//! The table of a plan's tasks. The host writes it once for a shape, and each launch works through a range of it.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;

use super::block::Block;
use super::sections::segment_len;
use super::task::{Extent, Run, Task, TaskList};
use super::widths::{Width, WidthRange};
use crate::{Array, Gpu, Result, Scalar};

/// The tasks whose words one core writes at a time.
const WRITTEN_BY_A_CORE: usize = 4096;

/// The tasks on the device.
pub(super) struct Table {
    pub(super) words: Array<[u32; 4]>,
    /// Each with the number of its first task.
    runs: Vec<(usize, Run)>,
}

impl Table {
    /// For each vector of a task, a block that holds what it reaches.
    pub(super) fn operands(&self, task: usize) -> [Block; 3] {
        let (first, run) = &runs_from(&self.runs, task)[0];
        run.operands(task - first)
    }
}

/// The run that holds a task, and all later ones.
fn runs_from(runs: &[(usize, Run)], task: usize) -> &[(usize, Run)] {
    &runs[runs.partition_point(|(first, _)| *first <= task) - 1..]
}

/// Tasks of a similar size, which share a launch.
#[derive(Debug)]
pub(super) struct Group {
    pub(super) first: usize,
    pub(super) count: usize,
    pub(super) extent: Extent,
    pub(super) width: Width,
    work: u128,
}

impl Group {
    /// Takes in the tasks of `more`, and says whether it did. A launch is sized for its largest task, so it refuses
    /// them if most of the launch would then be idle.
    fn admit(&mut self, more: &Self) -> bool {
        const FREE_WORK: u128 = 1 << 14;
        let (extent, work, count) = (self.extent.max(more.extent), self.work + more.work, self.count + more.count);
        let fits = more.width == self.width && extent.work() * count as u128 <= 4 * work + FREE_WORK;
        if fits {
            (self.extent, self.work, self.count) = (extent, work, count);
        }
        fits
    }
}

/// Tasks that don't depend on each other, in the groups that share a launch.
pub(super) type TaskSet = Vec<Group>;

/// A table that is being written.
#[derive(Debug)]
pub(super) struct TableBuilder {
    runs: Vec<(usize, Run)>,
    /// The elements in a segment of an array.
    segment: usize,
    /// From [`Width::all`].
    widths: Vec<WidthRange>,
}

impl TableBuilder {
    pub(super) fn new<T: Scalar>(gpu: &Gpu) -> Self {
        Self { runs: Vec::new(), segment: segment_len::<T>(gpu), widths: Width::all::<T>(gpu) }
    }

    /// Whether a block of this many elements is small enough to be bound whole, wherever it lies.
    pub(super) fn is_small(&self, len: usize) -> bool {
        len <= self.segment
    }

    /// Cuts the columns of a block into ranges that are small, or single.
    pub(super) fn small_ranges(&self, rows: usize, columns: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let each = (self.segment / rows.max(1)).max(1);
        (0..columns).step_by(each).map(move |first| first..columns.min(first + each))
    }

    pub(super) fn is_narrow(&self, lower: usize, upper: usize) -> bool {
        self.width(lower, upper) == Width::Narrow
    }

    fn width(&self, lower: usize, upper: usize) -> Width {
        self.width_range(lower, upper).width
    }

    fn width_range(&self, lower: usize, upper: usize) -> WidthRange {
        self.widths[self.widths.iter().take_while(|range| range.widest < lower.max(upper)).count()]
    }

    /// The bandwidths to store, so that a band that is factored in panels has room for its inverted pivot blocks.
    pub(super) fn padded(&self, rows: usize, lower: usize, upper: usize) -> (usize, usize) {
        let least = self.width_range(lower, upper).panel_columns.min(rows) - 1;
        (lower.max(least), upper.max(least))
    }

    fn len(&self) -> usize {
        self.runs.last().map_or(0, |(first, run)| first + run.count)
    }

    /// Adds the task of each item.
    pub(super) fn add<I: Sync>(&mut self, items: &[I], task: impl Fn(&I) -> Task + Sync) -> TaskSet {
        self.add_list(TaskList::of(items, task))
    }

    /// Adds tasks that don't depend on each other, and sorts them by size if they are too unlike to share a launch.
    pub(super) fn add_list(&mut self, TaskList(mut runs): TaskList) -> TaskSet {
        let mut set = self.groups(&runs);
        if set.len() > 1 {
            runs.sort_by_key(|run| (self.width(run.extent().lower, run.extent().upper), Reverse(run.extent().work())));
            set = self.groups(&runs);
        }
        for run in runs {
            self.runs.push((self.len(), run));
        }
        set
    }

    /// The groups that these runs would make, if they came next.
    fn groups(&self, runs: &[Run]) -> TaskSet {
        let (mut set, mut first) = (TaskSet::new(), self.len());
        for run in runs {
            let (extent, count) = (run.extent(), run.count);
            let (width, work) = (self.width(extent.lower, extent.upper), extent.work() * count as u128);
            let own = Group { first, count, extent, width, work };
            if !set.last_mut().is_some_and(|group| group.admit(&own)) {
                set.push(own);
            }
            first += count;
        }
        set
    }

    pub(super) fn bytes(&self) -> u64 {
        (self.len() * Task::VECTORS * size_of::<[u32; 4]>()) as u64
    }

    /// Moves the table to the device.
    pub(super) fn upload(&mut self, gpu: &Gpu) -> Result<Table> {
        let (len, runs) = (self.len(), std::mem::take(&mut self.runs));
        let mut table = Table { words: gpu.zeros_in_rows(len, Task::VECTORS)?, runs };
        let mut on_host = vec![[[0; 4]; Task::VECTORS]; len];
        on_host.par_chunks_mut(WRITTEN_BY_A_CORE).enumerate().for_each(|(chunk, places)| {
            let start = chunk * WRITTEN_BY_A_CORE;
            let runs = runs_from(&table.runs, start);
            let words = runs
                .iter()
                .flat_map(|(first, run)| (start.saturating_sub(*first)..run.count).map(|index| run.words(index)));
            places.iter_mut().zip(words).for_each(|(place, words)| *place = words);
        });
        table.words.write(on_host.as_flattened())?;
        Ok(table)
    }
}
