//! Computing the factors, in one precision.

use std::ops::Range;

use super::DirectProgress;
use super::kernels::{ASSEMBLE, LOAD, PIVOT, PRODUCT};
use super::layout::Layout;
use super::tasks::BLOCK;
use crate::gpu::{Sections, Work};
use crate::progress::Watcher;
use crate::scalar::is_single;
use crate::{Array, Recorder, Result, Scalar, View};

/// The most columns of a product's operands in one launch.
const DEEPEST_PRODUCT: usize = 2048;

/// The device gets its first work after this many launches, so that it runs while the rest is recorded.
const LAUNCHES_AT_ONCE: usize = 48;

/// The multiply-adds of a tile for each column of its operands.
const TILE_ENTRIES: usize = 64 * 64;

pub(super) struct Factors<F> {
    pub(super) stores: Vec<Array<F>>,
    /// Each pivot, and then its inverse.
    pub(super) pivots: Array<F>,
    pub(super) counts: PivotCounts,
}

/// What `shaders/solve/direct/pivot.wgsl` met.
#[derive(Clone, Copy, Default)]
pub(super) struct PivotCounts {
    pub(super) perturbed: usize,
    pub(super) negative: usize,
    /// The perturbed pivots that are negative.
    pub(super) perturbed_negative: usize,
    pub(super) is_finite: bool,
    pub(super) has_odd_exchanges: bool,
    pub(super) last_not_positive: Option<u32>,
}

/// A pivot of the scaled matrix that is under `tiny` is replaced by `substitute`.
#[derive(Clone, Copy)]
pub(super) struct Perturbation {
    pub(super) tiny: f64,
    pub(super) substitute: f64,
}

/// The word that `key_of` in `shaders/lib/size.wgsl` gives.
pub(super) fn key_of<F: Scalar>(size: f64) -> u32 {
    if is_single::<F>() { (size as f32).to_bits() } else { (size.to_bits() >> 32) as u32 }
}

/// The goals of `shaders/solve/direct/product.wgsl`.
#[derive(Clone, Copy, PartialEq)]
enum Goal {
    BelowBlock,
    Panel,
    Remainder,
}

/// A factorisation that is under way.
struct Factoriser<'a, F> {
    rec: Recorder<'static>,
    layout: &'a Layout,
    factors: Factors<F>,
    slots: Vec<Array<F>>,
    counts: Array<u32>,
    submitter: Submitter<'a>,
}

/// Decides when to submit, to wait and to tell of progress.
struct Submitter<'a> {
    watcher: &'a Watcher<DirectProgress>,
    /// Columns of tiles: those of the whole factorisation, those recorded, and those that have been waited for.
    total: f64,
    recorded: f64,
    finished: f64,
    launches: usize,
}

impl<F: Scalar> Factors<F> {
    /// Puts the scaled `values` of a matrix at their `locations`, and waits for its factors.
    pub(super) fn new(
        layout: &Layout,
        (values, locations): (Array<F>, Array<[u32; 2]>),
        perturbation: Perturbation,
        watcher: &Watcher<DirectProgress>,
    ) -> Result<Self> {
        let (mut rec, mut stores) = (values.gpu().record(), Vec::new());
        for store in &layout.batches.stores {
            let mut panels = rec.filled(F::ZERO, store.len as usize)?;
            for section in Sections::new(values.len()).of(&values, 1).of(&locations, 1) {
                rec.launch(LOAD.of::<F>())
                    .param("first_front", store.fronts.start as u32)
                    .param("end_front", store.fronts.end as u32)
                    .read("locations", locations.slice(section.clone())?)
                    .read("values", values.slice(section.clone())?)
                    .write("panels", &mut panels)
                    .invocations(section.len())?;
            }
            stores.push(panels);
        }
        rec.flush()?;
        drop((values, locations));
        let factors =
            Self { stores, pivots: rec.unwritten(2 * layout.analysis.rows())?, counts: PivotCounts::default() };
        let slots = layout.batches.slots.iter().map(|&len| rec.unwritten(len as usize)).collect::<Result<_>>()?;
        let submitter = Submitter { watcher, total: tile_columns(layout), recorded: 0.0, finished: 0.0, launches: 0 };
        Factoriser { counts: rec.filled(0, 6)?, rec, layout, factors, slots, submitter }.run(perturbation)
    }
}

/// The work of all the products.
fn tile_columns(layout: &Layout) -> f64 {
    let of_batch = |tasks: &super::tasks::Tasks| {
        let steps = tasks.steps.iter();
        let panels = steps.map(|step| {
            (step.below_blocks.len() * BLOCK) as f64 + step.panels.len() as f64 * step.panel_update()[0].len() as f64
        });
        panels.sum::<f64>() + tasks.remainders.len() as f64 * (tasks.steps.len() * BLOCK) as f64
    };
    layout.tasks.iter().map(of_batch).sum()
}

impl<F: Scalar> Factoriser<'_, F> {
    fn run(mut self, perturbation: Perturbation) -> Result<Factors<F>> {
        let batches = &self.layout.batches;
        let mut is_begun = vec![false; batches.all.len()];
        self.submitter.watcher.tell(DirectProgress::Factoring(0.0))?;
        for &index in &batches.sequence {
            for batch in [Some(index), batches.all[index].parent].into_iter().flatten() {
                if !std::mem::replace(&mut is_begun[batch], true) {
                    let batch = &batches.all[batch];
                    self.rec.fill(self.slots[batch.slot].slice_mut(..batch.remainder_len as usize)?, F::ZERO)?;
                }
            }
            self.eliminate(index, perturbation)?;
            self.hand_up(index)?;
        }
        let counts = self.rec.wait_for(self.counts.view())?;
        // A small factorisation waits only here, so this may be its first chance to hear of a cancellation.
        self.submitter.watcher.tell(DirectProgress::Factoring(1.0))?;
        self.factors.counts = PivotCounts {
            perturbed: counts[0] as usize,
            negative: counts[1] as usize,
            is_finite: counts[2] == 0,
            has_odd_exchanges: counts[3] % 2 == 1,
            last_not_positive: counts[4].checked_sub(1),
            perturbed_negative: counts[5] as usize,
        };
        Ok(self.factors)
    }

    fn eliminate(&mut self, batch: usize, Perturbation { tiny, substitute }: Perturbation) -> Result<()> {
        let (layout, tasks) = (self.layout, &self.layout.tasks[batch]);
        for step in &tasks.steps {
            layout
                .launch::<F>(&mut self.rec, &PIVOT)
                .param("first", step.first as u32)
                .param("tiny", key_of::<F>(tiny))
                .param("substitute", F::from_parts(substitute, 0.0))
                .read("tasks", layout.tasks_of(batch, &step.blocks))
                .write("panels", &mut self.factors.stores[layout.batches.all[batch].store])
                .write("pivots", &mut self.factors.pivots)
                .write("counts", &mut self.counts)
                .steps(6 * BLOCK)
                .workgroups(step.blocks.len())?;
            let (block, [finished, updated]) = (step.first..step.first + BLOCK, step.panel_update());
            self.multiply(batch, Goal::BelowBlock, &step.below_blocks, [block.clone(), block])?;
            self.multiply(batch, Goal::Panel, &step.panels, [finished, updated])?;
        }
        self.multiply(batch, Goal::Remainder, &tasks.remainders, [0..tasks.steps.len() * BLOCK, 0..0])
    }

    /// Records a product of the `inner` columns of each front, which changes its `changed` columns or its remainder.
    fn multiply(
        &mut self,
        batch: usize,
        goal: Goal,
        tiles: &Range<usize>,
        [inner, changed]: [Range<usize>; 2],
    ) -> Result<()> {
        let (layout, own) = (self.layout, &self.layout.batches.all[batch]);
        for first in inner.clone().step_by(DEEPEST_PRODUCT).filter(|_| !tiles.is_empty()) {
            let (depth, groups) = (DEEPEST_PRODUCT.min(inner.end - first), tiles.len() * layout.sides());
            let work = Work::multiply_add::<F>(self.rec.gpu()) * TILE_ENTRIES * depth * groups;
            let remainders = self.slots[own.slot].slice_mut(..own.remainder_len as usize)?;
            layout
                .launch::<F>(&mut self.rec, &PRODUCT)
                .param("goal", goal as u32)
                .param("first", first as u32)
                .param("end", (first + depth) as u32)
                .param("left", changed.start as u32)
                .param("right", changed.end as u32)
                .read("tasks", layout.tasks_of(batch, tiles))
                .read("pivots", &self.factors.pivots)
                .write("panels", &mut self.factors.stores[own.store])
                .write_some("remainders", (goal == Goal::Remainder).then_some(remainders))
                .steps(depth / 4 + 16)
                .work(work)
                .workgroups(groups)?;
            self.submitter.count::<F>(&mut self.rec, tiles.len() as f64 * depth as f64)?;
        }
        Ok(())
    }

    /// Records adding a batch's remainders to their parents.
    fn hand_up(&mut self, batch: usize) -> Result<()> {
        let (layout, own) = (self.layout, &self.layout.batches.all[batch]);
        let Some(parent) = own.parent.map(|parent| &layout.batches.all[parent]) else { return Ok(()) };
        let [children, remainders] = self.slots.get_disjoint_mut([own.slot, parent.slot]).expect("both are in use");
        let children: View<'_, F> = children.slice(..own.remainder_len as usize)?;
        layout.tasks[batch].rounds.iter().try_for_each(|round| {
            layout
                .launch::<F>(&mut self.rec, &ASSEMBLE)
                .read("strips", layout.tasks_of(batch, &round.strips))
                .read("visits", layout.tasks_of(batch, &round.visits))
                .read("parent_rows", &layout.parent_rows)
                .read("children", children)
                .write("panels", &mut self.factors.stores[parent.store])
                .write("remainders", remainders.slice_mut(..parent.remainder_len as usize)?)
                .steps(2 * round.turns)
                .workgroups((round.strips.len() - 1) * layout.sides())
        })
    }
}

impl Submitter<'_> {
    /// Notes a launch. It waits once for each submission's worth, so that progress is true and cancelling prompt.
    fn count<F: Scalar>(&mut self, rec: &mut Recorder<'_>, tile_columns: f64) -> Result<()> {
        (self.recorded, self.launches) = (self.recorded + tile_columns, self.launches + 1);
        let most = rec.gpu().fitting(Work::multiply_add::<F>(rec.gpu()) * TILE_ENTRIES);
        if self.recorded - self.finished > most as f64 {
            self.finished = self.recorded;
            rec.wait()?;
        } else if self.launches.is_multiple_of(LAUNCHES_AT_ONCE) {
            rec.flush()?;
        } else {
            return Ok(());
        }
        self.watcher.tell(DirectProgress::Factoring(self.recorded / self.total))
    }
}
