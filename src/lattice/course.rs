//! What both solvers know about a run.

use std::ops::Range;
use std::sync::OnceLock;

use super::faults::Fault;
use super::ranks::{Ranks, from_each};
use super::spacing::SiteRate;
use super::{Model, tidy};
use crate::Result;
use crate::gpu::Launch;
use crate::progress::Watcher;

/// How far a simulation has got.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The simulated seconds of the replicates that are running.
    pub time: f64,
}

/// What is being simulated, and how far it has got.
pub(super) struct Course {
    pub(super) model: Model,
    pub(super) seed: u64,
    pub(super) replicates: Range<usize>,
    pub(super) step: u64,
    pub(super) time: f64,
    pub(super) on_progress: Watcher<Progress>,
    /// The frequencies of the model's site rates, until a rate changes.
    pub(super) lasting: OnceLock<Vec<f64>>,
}

impl Course {
    /// [`Model::site_rates`], worked out once.
    pub(super) fn site_rates(&self) -> Result<Vec<SiteRate<'_>>> {
        if let Some(known) = self.lasting.get() {
            return self.model.known_site_rates(known);
        }
        let rates = self.model.site_rates()?;
        self.lasting.get_or_init(|| rates.iter().map(|rate| rate.frequency).collect());
        Ok(rates)
    }

    /// The time now and after each of some steps, as doubles in the unit of the model's formulas.
    pub(super) fn ends(&self, seconds: f64, steps: usize) -> Vec<[u32; 2]> {
        let times = std::iter::successors(Some(self.time), |&time| Some(tidy(time + seconds))).take(steps + 1);
        times.map(|time| bytemuck::cast(tidy(time / self.model.kinetics.time_unit))).collect()
    }

    /// Gives a launch what names its random draws. `first` is the first of its replicates, counting from 0.
    pub(super) fn describe<'a, 'e>(&self, launch: Launch<'a, 'e>, first: usize, step: u64) -> Launch<'a, 'e> {
        let launch = launch.param("seed_low", self.seed as u32).param("seed_high", (self.seed >> 32) as u32);
        let launch = launch.param("step_low", step as u32).param("step_high", (step >> 32) as u32);
        launch.param("first_replicate", (self.replicates.start + first) as u32)
    }

    /// Fails with the earliest fault of any rank, which is the one that a single slab would have had.
    pub(super) fn check(&self, fault: Option<Fault>, ranks: &dyn Ranks) -> Result<()> {
        self.agree(fault, false, ranks).map(drop)
    }

    /// The same, and in the same message finds out whether any rank has been cancelled.
    pub(super) fn agree(&self, fault: Option<Fault>, is_cancelled: bool, ranks: &dyn Ranks) -> Result<bool> {
        let [step, cause, place] = fault.unwrap_or(Fault::NONE).words();
        let all = from_each(ranks, [step, cause, place, is_cancelled.into()])?;
        match all.iter().map(|&[step, cause, place, _]| Fault::from_words([step, cause, place])).min() {
            Some(earliest) if earliest != Fault::NONE => Err(earliest.error(&self.model, self.replicates.start)),
            _ => Ok(all.iter().any(|&[.., is_cancelled]| is_cancelled == 1)),
        }
    }

    /// What tells a simulation of some of these replicates from another.
    pub(super) fn identity(&self, replicates: Range<usize>) -> Vec<u64> {
        let (model, first) = (&self.model, self.replicates.start + replicates.start);
        let shape = [replicates.len(), model.regions().len(), model.species().len()];
        let sizes = [shape, model.lattice.map_or([0; 3], |lattice| lattice.size)].concat();
        let sizes = sizes.into_iter().chain([first, model.reactions.len()]).map(|size| size as u64);
        sizes.chain([self.seed, model.timestep.map_or(0, f64::to_bits)]).collect()
    }

    /// Tells the callback that the work in hand has covered this many seconds.
    pub(super) fn report(&self, seconds: f64) -> Result<()> {
        self.on_progress.tell(Progress { time: self.time + seconds })
    }

    /// The same, but returns whether it cancels.
    pub(super) fn cancels_after(&self, seconds: f64) -> bool {
        self.on_progress.ask(Progress { time: self.time + seconds }).is_break()
    }

    pub(super) fn pass(&mut self, steps: u64, seconds: f64) {
        self.step += steps;
        self.time += steps as f64 * seconds;
    }

    /// Passes well-mixed steps one at a time, so that the time's rounding doesn't depend on how they are grouped. With a tree,
    /// eight steps of 0.1 s end at the 0.8 s that an event may name.
    pub(super) fn pass_each(&mut self, steps: usize, seconds: f64) {
        let is_tidied = self.model.has_tree();
        for _ in 0..steps {
            self.pass(1, seconds);
            if is_tidied {
                self.time = tidy(self.time);
            }
        }
    }
}
