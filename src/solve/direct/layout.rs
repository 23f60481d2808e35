//! An analysis on a device: its batches, and the tables that the kernels read.

use std::ops::Range;

use rayon::prelude::*;

use super::Analysis;
use super::batches::Batches;
use super::fronts::Fronts;
use super::host::running_totals;
use super::tasks::{Task, Tasks};
use crate::error::check_limit;
use crate::gpu::{Kernel, Launch};
use crate::{Array, Gpu, Recorder, Result, Scalar, View};

/// Mesa's software adapter ends loops that run for much longer.
const MOST_TURNS: usize = 8192;

pub(super) struct Layout {
    pub(super) analysis: Analysis,
    pub(super) batches: Batches,
    /// The tasks of each batch. Their lists have moved into `task_list`, on the device.
    pub(super) tasks: Vec<Tasks>,
    task_starts: Vec<usize>,
    task_list: Array<Task>,
    pub(super) reaches: Vec<Reach>,
    fronts: Array<[u32; 4]>,
    /// The new number of each row, and then of each column.
    pub(super) places: Array<u32>,
    pub(super) front_of: Array<u32>,
    pub(super) borders: Array<u32>,
    pub(super) parent_rows: Array<u32>,
    pub(super) appearance_starts: Array<u32>,
    pub(super) appearances: Array<u32>,
}

/// The mean and the largest of some lengths.
#[derive(Clone, Copy)]
pub(super) struct Lengths {
    pub(super) mean: usize,
    pub(super) most: usize,
}

/// A batch's unknowns, and the lengths of the sums that the sweeps make for them.
pub(super) struct Reach {
    pub(super) unknowns: Range<usize>,
    pub(super) appearances: Lengths,
    pub(super) borders: Lengths,
}

impl Reach {
    fn of(fronts: &Fronts, batch: Range<usize>) -> Self {
        let own = &fronts.all[batch];
        let unknowns = own[0].pivot_range().start..own[own.len() - 1].pivot_range().end;
        let lengths = |total: usize, most: Option<usize>| Lengths {
            mean: total / unknowns.len().max(1),
            most: most.unwrap_or(0),
        };
        let starts = &fronts.appearances.starts[unknowns.start..=unknowns.end];
        let border_entries = own.iter().map(|front| (front.pivots as usize).saturating_mul(front.border as usize));
        Self {
            appearances: lengths(
                starts[unknowns.len()] - starts[0],
                starts.windows(2).map(|ends| ends[1] - ends[0]).max(),
            ),
            borders: lengths(border_entries.sum(), own.iter().map(|front| front.border as usize).max()),
            unknowns,
        }
    }
}

impl Layout {
    /// Lays an analysis out for factors of type `T`. It also serves factors in a lower precision than `T`.
    pub(super) fn new<T: Scalar>(gpu: &Gpu, analysis: &Analysis) -> Result<Self> {
        let (fronts, sides) = (&analysis.0.fronts, analysis.factoring().sides());
        let capacity = 1 << (gpu.capabilities().binding_bytes / size_of::<T>() as u64).ilog2();
        let (batches, most_turns) = (Batches::new(fronts, sides, capacity), gpu.most_steps::<T>().min(MOST_TURNS));
        let lens = batches.stores.iter().map(|store| store.len).chain(batches.slots.iter().copied());
        check_limit("numbers in one front of a factorisation", lens.max().unwrap_or(0), i32::MAX as u64)?;
        let plan = |index: usize| {
            let (own, parent) = (&batches.all[index].fronts, batches.all[index].parent);
            let parents = parent.map_or(0..0, |parent| batches.all[parent].fronts.clone());
            (Tasks::new(fronts, own.clone(), parents, most_turns), Reach::of(fronts, own.clone()))
        };
        let (mut tasks, reaches): (Vec<_>, _) = (0..batches.all.len()).into_par_iter().map(plan).unzip();
        let lists = Vec::from_iter(tasks.iter_mut().map(|tasks| std::mem::take(&mut tasks.list)));

        let table = fronts.all.iter().zip(&batches.offsets).flat_map(|(front, offsets)| {
            [
                [front.first_pivot, front.pivots, front.border, front.border_start],
                [offsets.panels as u32, offsets.remainders as u32, 0, 0],
            ]
        });
        let mut places = match &analysis.0.moved {
            Some(moved) => moved.iter().map(|&column| fronts.places[column as usize]).collect(),
            None => fronts.places.clone(),
        };
        places.extend(&fronts.places);
        let mut front_of = vec![0; analysis.rows()];
        fronts.all.iter().zip(0..).for_each(|(front, index)| front_of[front.pivot_range()].fill(index));
        Ok(Self {
            task_starts: running_totals(lists.iter().map(Vec::len)),
            task_list: gpu.upload(&lists.concat())?,
            fronts: gpu.upload(&Vec::from_iter(table))?,
            places: gpu.upload(&places)?,
            front_of: gpu.upload(&front_of)?,
            borders: gpu.upload(&fronts.borders)?,
            parent_rows: gpu.upload(&fronts.parent_rows)?,
            appearance_starts: gpu
                .upload(&Vec::from_iter(fronts.appearances.starts.iter().map(|&start| start as u32)))?,
            appearances: gpu.upload(&fronts.appearances.items)?,
            analysis: analysis.clone(),
            batches,
            tasks,
            reaches,
        })
    }

    pub(super) fn sides(&self) -> usize {
        self.analysis.factoring().sides()
    }

    /// Some of a batch's tasks.
    pub(super) fn tasks_of(&self, batch: usize, tasks: &Range<usize>) -> View<'_, Task> {
        self.task_list.view().within(self.task_starts[batch] + tasks.start..self.task_starts[batch] + tasks.end)
    }

    /// Gives a launch the arguments of `shaders/solve/direct/front.wgsl`.
    pub(super) fn describe<'a, 'e>(&'a self, launch: Launch<'a, 'e>) -> Launch<'a, 'e> {
        let launch = launch.param("sides", self.sides() as u32).read("fronts", &self.fronts);
        launch.flag("conjugates", self.analysis.factoring().conjugates())
    }

    /// Begins a launch of a kernel that uses `front.wgsl`.
    pub(super) fn launch<'a, 'e, T: Scalar>(
        &'a self,
        rec: &'a mut Recorder<'e>,
        kernel: &'static Kernel,
    ) -> Launch<'a, 'e> {
        self.describe(rec.launch(kernel.of::<T>()))
    }
}
