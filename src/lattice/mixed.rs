//! The replicates of a well-mixed model on the device.

use std::ops::Range;

use super::Model;
use super::counts::MOST_COUNTS;
use super::course::Course;
use super::extent::most_words;
use super::faults::{self, Fault};
use super::ranks::{Ranks, least};
use super::tables::integer_rate;
use crate::error::check_limit;
use crate::gpu::{Kernel, Panels, Tunable};
use crate::{AdapterKind, Array, Gpu, Result};

/// Small workgroups spread a few thousand replicates over a whole GPU.
static WORKGROUP: Tunable = Tunable::new("LATTICE_MIXED_WORKGROUP", 64, 64);

pub(super) static MIXED: Kernel = Kernel::new("lattice/mixed").workgroup(&WORKGROUP);

pub(super) struct Mixed {
    /// Those of all ranks.
    replicates: usize,
    species: usize,
    /// This rank's replicates, in order.
    panels: Vec<Panel>,
    faults: Array<u32>,
    pub(super) reactions: Option<Reactions>,
}

/// Replicates whose arrays each fit a binding.
struct Panel {
    replicates: Range<usize>,
    /// By species and then by replicate.
    counts: Array<u32>,
    clocks: Array<[u32; 4]>,
    samples: Array<u32>,
}

/// The reactions as the kernel reads them, for one length of step.
pub(super) struct Reactions {
    step: f64,
    list: Array<[u32; 4]>,
    changes: Array<u32>,
    /// The most loop turns in one turn of the kernel.
    work: usize,
}

impl Reactions {
    fn new(gpu: &Gpu, model: &Model, step: f64) -> Result<Self> {
        let (mut list, mut changes, mut most_changes) = (Vec::new(), Vec::new(), 0);
        for rule in &model.rules {
            let lone = (rule.lone.weight > 0.0).then(|| (rule.lone.weight, rule.lone.key(rule.equation.reactants[0])));
            for (weight, reactants) in [(1.0, rule.equation.key())].into_iter().chain(lone) {
                let [mantissa, exponent] = integer_rate(weight * model.frequency(rule) * step);
                list.push([mantissa, exponent, reactants, changes.len() as u32]);
                changes.extend(rule.equation.changes.iter().flat_map(|&(species, change)| [species, change as u32]));
            }
            most_changes = most_changes.max(rule.equation.changes.len());
        }
        list.push([0, 0, 0, changes.len() as u32]);
        let work = 2 * list.len() + most_changes + model.species().len() + 4;
        Ok(Self { step, list: gpu.upload(&list)?, changes: gpu.upload(&changes)?, work })
    }
}

impl Mixed {
    pub(super) fn new(gpu: &Gpu, course @ Course { model, .. }: &Course, ranks: &dyn Ranks) -> Result<Self> {
        let (replicates, species) = (course.replicates.len(), model.species().len());
        check_limit("counts of all replicates", replicates as u64 * species.max(1) as u64, MOST_COUNTS)?;
        let own = ranks.share(ranks.rank(), replicates);
        let panels = Panels::new(own.len()).at_most(most_words(gpu) / species.max(4)).map(|panel| {
            let first = course.replicates.start + own.start + panel.start;
            let counts = model.starting_counts(course.seed, first..first + panel.len())?;
            let (counts, clocks, samples) = (gpu.upload(&counts)?, gpu.zeros(panel.len())?, gpu.zeros(0)?);
            Ok(Panel { replicates: own.start + panel.start..own.start + panel.end, counts, clocks, samples })
        });
        let (panels, faults) = (panels.collect::<Result<_>>()?, gpu.zeros(faults::WORDS)?);
        Ok(Self { replicates, species, panels, faults, reactions: None })
    }

    /// By replicate and then by species.
    pub(super) async fn counts(&self, ranks: &dyn Ranks) -> Result<Vec<u32>> {
        let mut own = Vec::new();
        for Panel { counts, replicates, .. } in &self.panels {
            own.extend(transposed(&counts.view().to_vec_async().await?, replicates.len()));
        }
        ranks.join(own)
    }

    pub(super) fn set_counts(&mut self, all: &[u32]) -> Result<()> {
        self.panels.iter_mut().try_for_each(|Panel { replicates, counts, .. }| {
            counts.write(&transposed(&all[replicates.start * self.species..][..counts.len()], self.species))
        })
    }

    /// The most steps that [`sample`](Self::sample) takes at once.
    pub(super) fn most_steps(&self) -> usize {
        (most_words(self.faults.gpu()).min(1 << 24) / (self.replicates * self.species).max(1)).max(1)
    }

    /// Takes steps of `seconds`, and returns the counts after each, by step, replicate and species.
    pub(super) async fn sample(
        &mut self,
        course: &Course,
        seconds: f64,
        steps: usize,
        ranks: &dyn Ranks,
    ) -> Result<Vec<u32>> {
        let gpu = self.faults.gpu().clone();
        let reactions = match self.reactions.take() {
            Some(known) if known.step == seconds => self.reactions.insert(known),
            _ => self.reactions.insert(Reactions::new(&gpu, &course.model, seconds)?),
        };
        // A launch stays within Mesa's budget of loop turns, and is short enough to report progress.
        let budget = match gpu.adapter().kind {
            AdapterKind::Software => 20_000,
            _ => ((1 << 30) / self.replicates.div_ceil(ranks.count())).min(1 << 17),
        };
        let turns = (budget.min(gpu.most_steps::<u32>()) / reactions.work).max(1);
        let mut rec = gpu.record();
        for Panel { counts, clocks, samples, .. } in &mut self.panels {
            if samples.len() < steps * counts.len() {
                *samples = gpu.zeros(steps * counts.len())?;
            }
            rec.fill(clocks.view_mut().cast::<u32>(), 0)?;
        }
        loop {
            rec.fill(&mut self.faults, 0)?;
            for Panel { replicates, counts, clocks, samples } in &mut self.panels {
                course
                    .describe(rec.launch(MIXED.plain()), replicates.start, course.step)
                    .param("steps", steps as u32)
                    .param("turns", turns as u32)
                    .param("species_count", self.species as u32)
                    .read("reactions", &reactions.list)
                    .read("changes", &reactions.changes)
                    .write("clocks", clocks)
                    .write("counts", counts)
                    .write("samples", samples)
                    .write("faults", &mut self.faults)
                    .steps(turns * reactions.work)
                    .invocations(replicates.len())?;
            }
            let faults = rec.wait_for_async(self.faults.view()).await?;
            course.check(Fault::earliest(&faults, 0), ranks)?;
            if least(ranks, usize::from(faults[faults::UNFINISHED] == 0))? == 1 {
                course.report(seconds * steps as f64)?;
                return self.samples(steps, ranks).await;
            }
            course.report(0.0)?;
        }
    }

    async fn samples(&self, steps: usize, ranks: &dyn Ranks) -> Result<Vec<u32>> {
        let mut parts = Vec::new();
        for Panel { samples, counts, .. } in &self.panels {
            parts.push(samples.slice(..steps * counts.len())?.to_vec_async().await?);
        }
        let own = by_step(parts, steps);
        if ranks.count() == 1 {
            return Ok(own);
        }
        let mut all = ranks.join(own)?.into_iter();
        let of_rank =
            |rank| all.by_ref().take(steps * ranks.share(rank, self.replicates).len() * self.species).collect();
        Ok(by_step((0..ranks.count()).map(of_rank).collect(), steps))
    }
}

/// Joins the samples of several runs of replicates, each of which is by step.
fn by_step(mut parts: Vec<Vec<u32>>, steps: usize) -> Vec<u32> {
    if parts.len() == 1 {
        return parts.remove(0);
    }
    let rows = |step: usize| parts.iter().map(move |part| &part[step * (part.len() / steps)..][..part.len() / steps]);
    Vec::from_iter((0..steps).flat_map(rows)).concat()
}

/// The columns of a table that is stored by rows of `width`, one after another.
fn transposed(values: &[u32], width: usize) -> Vec<u32> {
    (0..width).flat_map(|column| values.iter().skip(column).step_by(width).copied()).collect()
}
