//! The replicates of a well-mixed model on the device.
//!
//! One invocation runs Gillespie's direct method for one replicate, and there are two ways to pick the next reaction.
//! `linear` goes through all reactions twice for each firing, which suits a small network of mass action. `tree` updates
//! only the rates that a firing changes. They are the leaves of a tree of sums, which takes about 11 bytes a reaction in
//! each replicate.

mod failure;
mod linear;
mod memory;
mod network;
mod rollback;
mod samples;
mod tree;

use std::ops::Range;

pub(super) use linear::LINEAR;
pub(super) use samples::NARROW;
pub(super) use tree::TREE;

use super::Model;
use super::counts::{MOST_COUNTS, Samples};
use super::course::Course;
use super::extent::most_words;
use super::faults::{self, Fault};
use super::ranks::{Ranks, least};
use crate::error::check_limit;
use crate::gpu::{Sections, Tunable};
use crate::{Array, Gpu, Result};
use linear::Linear;
use memory::Layout;
use tree::Tree;

/// Small workgroups spread a few thousand replicates over a whole GPU.
static WORKGROUP: Tunable = Tunable::new("LATTICE_MIXED_WORKGROUP", 64, 64);

/// A network of mass action with more reactions than this keeps its rates in a tree.
const MOST_WITHOUT_TREE: usize = 32;

const MOST_MEMORY_WORDS: u64 = 1 << 20;

/// The most launches between two looks at how far they have got.
const MOST_LAUNCHES: u32 = 16;

/// The words that follow the faults. See `shaders/lattice/lib/sampling.wgsl`.
const UNFINISHED: usize = faults::WORDS;
const SAMPLE_BITS: usize = UNFINISHED + 1;
const FIRST_FAILED: usize = UNFINISHED + 2;

pub(super) struct Mixed {
    /// The replicates of all ranks.
    replicates: usize,
    species: usize,
    /// This rank's replicates, in order.
    cohorts: Vec<Cohort>,
    faults: Array<u32>,
    method: Option<Method>,
    /// Whether the events and reports have yet to see counts that the host has set.
    is_unsettled: bool,
}

/// The model on the device.
enum Method {
    Linear(Linear),
    Tree(Tree),
}

/// Replicates that share their arrays and their launches. There are only as many as let each array fit a binding.
struct Cohort {
    replicates: Range<usize>,
    /// By species and then by replicate.
    counts: Array<u32>,
    clocks: Array<[u32; 4]>,
    samples: Array<u32>,
    /// These two are only for a tree.
    sums: Array<[u32; 4]>,
    memory: Array<u32>,
}

impl Model {
    /// Whether it is well mixed and keeps its rates in a tree. A seed gives another trajectory than it does without one.
    pub(super) fn has_tree(&self) -> bool {
        self.lattice.is_none()
            && (self.has_formulas() || (self.reactions.len() > MOST_WITHOUT_TREE && !self.is_always_linear))
    }

    /// The words that a well-mixed replicate keeps for its events.
    pub(super) fn event_words(&self) -> usize {
        if self.has_tree() { Layout::of(&self.kinetics).words() } else { 0 }
    }

    /// The words of a well-mixed replicate's tree.
    pub(super) fn tree_words(&self) -> usize {
        if self.has_tree() { 8 * tree::nodes(self) } else { 0 }
    }

    /// Fails if its formulas are past a limit.
    pub(super) fn check_formulas(&self) -> Result<()> {
        if self.has_formulas() {
            check_limit("words that a replicate keeps for its events", self.event_words() as u64, MOST_MEMORY_WORDS)?;
            // Short code has the longer tables.
            network::Network::of(self, true)?;
        }
        Ok(())
    }

    /// Whether these could be the words that so many replicates have for their events.
    pub(super) fn accepts_memory(&self, all: &[u32], replicates: usize) -> bool {
        let layout = Layout::of(&self.kinetics);
        all.len() == layout.words() * replicates && all.chunks(layout.words().max(1)).all(|one| layout.accepts(one))
    }
}

impl Mixed {
    pub(super) fn new(gpu: &Gpu, course @ Course { model, .. }: &Course, ranks: &dyn Ranks) -> Result<Self> {
        let (replicates, species) = (course.replicates.len(), model.species().len());
        check_limit("counts of all replicates", replicates as u64 * species.max(1) as u64, MOST_COUNTS)?;
        let (memory_words, sum_words, memory) =
            (model.event_words(), model.tree_words(), memory::at_start(&model.kinetics));
        check_limit(
            "words that all replicates keep for their events",
            replicates as u64 * memory_words as u64,
            MOST_COUNTS,
        )?;
        let clock_parts = if model.has_tree() { tree::CLOCK_PARTS } else { 1 };
        let widest = species.max(4 * clock_parts).max(memory_words).max(sum_words);
        check_limit("words in one array of a replicate", widest as u64, most_words(gpu) as u64)?;
        let own = ranks.share(ranks.rank(), replicates);
        let mut cohorts = Vec::new();
        for range in Sections::new(own.len()).at_most(most_words(gpu) / widest) {
            let (first, len) = (course.replicates.start + own.start + range.start, range.len());
            cohorts.push(Cohort {
                replicates: own.start + range.start..own.start + range.end,
                counts: gpu.upload(&model.starting_counts(course.seed, first..first + len)?)?,
                clocks: gpu.zeros(clock_parts * len)?,
                samples: gpu.zeros(0)?,
                sums: gpu.zeros(sum_words / 4 * len)?,
                memory: gpu.upload(&Vec::from_iter(memory.iter().flat_map(|&word| std::iter::repeat_n(word, len))))?,
            });
        }
        let faults = gpu.zeros(FIRST_FAILED + 1)?;
        Ok(Self { replicates, species, cohorts, faults, method: None, is_unsettled: true })
    }

    pub(super) fn gpu(&self) -> &Gpu {
        self.faults.gpu()
    }

    /// Drops what was made from the model's rates.
    pub(super) fn forget_rates(&mut self) {
        self.method = None;
    }

    /// By replicate and then by species.
    pub(super) async fn counts(&self, ranks: &dyn Ranks) -> Result<Vec<u32>> {
        self.by_replicate(|cohort| &cohort.counts, ranks).await
    }

    /// The words that each replicate keeps for its events.
    pub(super) async fn memory(&self, ranks: &dyn Ranks) -> Result<Vec<u32>> {
        self.by_replicate(|cohort| &cohort.memory, ranks).await
    }

    async fn by_replicate(&self, array: fn(&Cohort) -> &Array<u32>, ranks: &dyn Ranks) -> Result<Vec<u32>> {
        let mut own = Vec::new();
        for cohort in &self.cohorts {
            own.extend(transposed(&array(cohort).view().to_vec_async().await?, cohort.replicates.len()));
        }
        ranks.join(own)
    }

    pub(super) fn set_counts(&mut self, all: &[u32]) -> Result<()> {
        self.set_by_replicate(|cohort| &mut cohort.counts, all)
    }

    pub(super) fn set_memory(&mut self, all: &[u32]) -> Result<()> {
        self.set_by_replicate(|cohort| &mut cohort.memory, all)
    }

    fn set_by_replicate(&mut self, array: fn(&mut Cohort) -> &mut Array<u32>, all: &[u32]) -> Result<()> {
        let each = all.len() / self.replicates;
        self.is_unsettled = true;
        self.cohorts.iter_mut().try_for_each(|cohort| {
            let own = &all[cohort.replicates.start * each..cohort.replicates.end * each];
            array(cohort).write(&transposed(own, each))
        })
    }

    /// The most steps that [`sample`](Self::sample) takes at once.
    pub(super) fn most_steps(&self) -> usize {
        // The ends of the steps take two words each.
        (most_words(self.gpu()).min(1 << 24) / (self.replicates * self.species).max(4)).max(1)
    }

    /// Lets the events that new counts trigger happen, and works out the counts that rules give. No time passes.
    pub(super) async fn settle(&mut self, course: &Course, ranks: &dyn Ranks) -> Result<()> {
        let kinetics = &course.model.kinetics;
        if std::mem::take(&mut self.is_unsettled) && !(kinetics.events.is_empty() && kinetics.reports.is_empty()) {
            self.run(course, None, 1, ranks).await?;
        }
        Ok(())
    }

    /// Takes steps of `seconds`, and returns the counts after each, by step, replicate and species.
    pub(super) async fn sample(
        &mut self,
        course: &Course,
        seconds: f64,
        steps: usize,
        ranks: &dyn Ranks,
    ) -> Result<Samples> {
        self.settle(course, ranks).await?;
        let set_bits = self.run(course, Some(seconds), steps, ranks).await?;
        course.report(seconds * steps as f64)?;
        samples::read(&self.cohorts, [steps, self.replicates, self.species], set_bits, ranks).await
    }

    /// With no `seconds`, it only settles. Returns every bit that a sample has set.
    async fn run(&mut self, course: &Course, seconds: Option<f64>, steps: usize, ranks: &dyn Ranks) -> Result<u32> {
        let (gpu, model, step) = (self.gpu().clone(), &course.model, seconds.unwrap_or(0.0));
        let method = match self.method.take() {
            Some(Method::Linear(known)) if known.step == step => Method::Linear(known),
            Some(known @ Method::Tree(_)) => known,
            _ if model.has_tree() => Method::Tree(Tree::new(&gpu, model)?),
            _ => Method::Linear(Linear::new(&gpu, model, step)?),
        };
        let method = &*self.method.insert(method);
        let ends = model.has_tree().then(|| gpu.upload(&course.ends(step, steps))).transpose()?;
        // A launch is short enough to report progress.
        let budget = ((1 << 30) / self.replicates.div_ceil(ranks.count())).min(1 << 17);
        let mut rec = gpu.record();
        rec.fill(&mut self.faults, 0)?;
        for Cohort { counts, clocks, samples, .. } in &mut self.cohorts {
            if samples.len() < steps * counts.len() {
                *samples = rec.unwritten(steps * counts.len())?;
            }
            rec.fill(clocks.view_mut().cast::<u32>(), 0)?;
        }
        let (mut round, mut launches) = (0_u32, 1);
        loop {
            for _ in 0..launches {
                round = round % u32::MAX + 1;
                for cohort in &mut self.cohorts {
                    let replicates = cohort.replicates.clone();
                    let launch = match method {
                        Method::Linear(linear) => linear.describe(rec.launch(LINEAR.plain()), cohort, budget),
                        Method::Tree(tree) => tree
                            .describe(tree.launch(&mut rec), cohort, budget)
                            .flag("purpose", seconds.is_none())
                            .read_some("ends", ends.as_ref().map(Array::view)),
                    };
                    course
                        .describe(launch, replicates.start, course.step)
                        .param("steps", steps as u32)
                        .param("round", round)
                        .param("species_count", self.species as u32)
                        .write("faults", &mut self.faults)
                        .invocations(replicates.len())?;
                }
            }
            let words = rec.wait_for_async(self.faults.view()).await?;
            course.check(Fault::earliest(&words[..UNFINISHED], 0), ranks)?;
            if words[FIRST_FAILED] != 0 {
                return Err(failure::of(&self.cohorts, course, !words[FIRST_FAILED] as usize).await?);
            }
            if least(ranks, usize::from(words[UNFINISHED] != round))? == 1 {
                return Ok(words[SAMPLE_BITS]);
            }
            course.report(0.0)?;
            // The linear method goes on after a fault, so it is looked at after every launch.
            launches = if model.has_tree() { (2 * launches).min(MOST_LAUNCHES) } else { 1 };
        }
    }
}

/// The columns of a table that is stored by rows of `width`, one after another.
fn transposed(values: &[u32], width: usize) -> Vec<u32> {
    (0..width).flat_map(|column| values.iter().skip(column).step_by(width).copied()).collect()
}
