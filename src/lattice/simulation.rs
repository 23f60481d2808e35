//! Advancing a simulation.

use std::fmt;
use std::ops::ControlFlow;

use super::course::Course;
use super::mixed::Mixed;
use super::ranks::{Alone, Ranks, least, meet, together};
use super::sites::Sites;
use super::stepping::Stage;
use super::tables::Tables;
use super::timestep::divide;
use super::{Axis, Counts, Model, check_not_negative};
use crate::error::check_limit;
use crate::gpu::block_on;
use crate::{Error, Recorder, Result};

/// The random draws have room for no more.
pub(super) const MOST_STEPS: u64 = 1 << 48;

pub(super) enum Engine {
    /// With the tables of the latest two lengths of step.
    Lattice(Sites, Vec<Tables>),
    Mixed(Mixed),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    BetweenSteps,
    After(Axis),
    /// Work ended with an error part of the way through.
    Broken,
}

/// One of the four parts of a step on a lattice, for [`Simulation::record`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pass {
    /// Each particle's hop along one axis.
    Diffusion(Axis),
    /// Each site's reactions and held concentrations. It ends the step.
    Reactions,
}

/// The replicates of a [`Model`], running side by side on a device. The [module](super) has an example.
///
/// After an error in mid-run, such as [`Error::Crowded`], only [`restore`](Self::restore) makes it usable again.
/// [Cancelling](super::SimulationBuilder::on_progress) a call leaves it usable.
///
/// Every decision is integer arithmetic on Threefry-4x32-20 bits, which depend only on the seed, the replicate, the step
/// and the site's coordinates. That is why a seed gives one trajectory everywhere. The chance of a hop is rounded to 2⁻³².
/// Waiting times are good to seven digits, down to a chance of about 2⁻⁶⁰ in a step. A reaction with under 2⁻³¹ of its
/// site's total rate may never be picked, or under 2⁻²⁹ in a well-mixed model with formulas or over 32 reactions.
///
/// A `Simulation<Cluster>`, from [`start_on`](super::SimulationBuilder::start_on), is one rank's part of a simulation
/// that several GPUs share. Every rank makes the same calls on it, and a call that fails on one fails on all. A crowded
/// site gives every rank the error that one GPU would.
pub struct Simulation<R = Alone> {
    pub(super) course: Course,
    pub(super) engine: Engine,
    pub(super) phase: Phase,
    /// Whether a change may have left a particle outside its regions. It may take two changes to put that right.
    pub(super) may_have_strays: bool,
    pub(super) ranks: R,
}

impl<R: Ranks + Clone> Simulation<R> {
    /// Does `work` so that it succeeds on all ranks or on none.
    pub(super) fn jointly<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        together(&self.ranks.clone(), || work(self))
    }

    /// The model, with any changes to its rates.
    pub fn model(&self) -> &Model {
        &self.course.model
    }

    /// The simulated seconds so far.
    pub fn time(&self) -> f64 {
        self.course.time
    }

    /// Simulates this many seconds, and blocks until that is done.
    ///
    /// On a lattice, what is left after the whole steps is taken as one shorter step. Apart from that, the trajectory
    /// doesn't depend on how a run is divided into calls. A well-mixed one does, although its distribution doesn't.
    pub fn advance(&mut self, seconds: f64) -> Result<()> {
        self.jointly(|this| block_on(this.take_time(seconds)))
    }

    pub(super) async fn take_time(&mut self, seconds: f64) -> Result<()> {
        match self.course.model.timestep {
            Some(step) => self.take_time_in_steps(seconds, step).await,
            None => self.take_samples(seconds, 1).await.map(drop),
        }
    }

    async fn take_time_in_steps(&mut self, seconds: f64, step: f64) -> Result<()> {
        let (whole, rest) = divide(seconds, step)?;
        check_limit("steps in a run", self.course.step.saturating_add(whole), MOST_STEPS - 2)?;
        self.take_steps(whole, step).await?;
        if let Some(rest) = rest {
            self.take_steps(1, rest).await?;
        }
        Ok(())
    }

    async fn take_steps(&mut self, steps: u64, seconds: f64) -> Result<()> {
        self.check_between_steps()?;
        if self.may_have_strays && self.model().has_confined_species() {
            let counts = self.count().await?;
            self.model().check_counts(&counts)?;
        }
        self.may_have_strays = false;
        let mut left = steps;
        while left > 0 {
            self.make_due_changes();
            let latest = self.course.model.next_change().latest;
            let whole = (((latest - self.course.time) / seconds) as u64).min(left);
            let is_cancelled = match whole {
                0 => self.take_step_with_changes(seconds).await?,
                _ => self.take_plain_steps(whole, seconds).await?,
            };
            if is_cancelled {
                // An error ends the other ranks' waits, so they must have finished the step first.
                meet(&self.ranks)?;
                return Err(Error::Cancelled {});
            }
            left -= whole.max(1);
        }
        Ok(())
    }

    /// Cuts a step at each change of the model that falls within it. Returns whether the callback cancelled, which
    /// doesn't end the step early.
    async fn take_step_with_changes(&mut self, seconds: f64) -> Result<bool> {
        let (end, mut is_cancelled) = (self.course.time + seconds, false);
        loop {
            let change = self.course.model.next_change();
            if change.latest >= end {
                return Ok(self.take_plain_steps(1, end - self.course.time).await? || is_cancelled);
            }
            is_cancelled |= self.take_plain_steps(1, change.seconds - self.course.time).await?;
            self.make_due_changes();
        }
    }

    /// Returns whether the callback cancelled, and so fewer steps may have been taken.
    async fn take_plain_steps(&mut self, steps: u64, seconds: f64) -> Result<bool> {
        let Engine::Lattice(sites, known) = &mut self.engine else { return Ok(false) };
        let end = self.course.step + steps;
        while self.course.step < end {
            let tables = tables_for(known, sites, &self.course, seconds)?;
            let steps = end.min(tables.steps.end) - self.course.step;
            self.phase = Phase::Broken;
            let taken = sites.advance(tables, &self.course, steps, &self.ranks).await?;
            self.phase = Phase::BetweenSteps;
            self.course.pass(taken.steps, seconds);
            if taken.is_cancelled {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Makes the changes that a model on a lattice has for this time or an earlier one.
    fn make_due_changes(&mut self) {
        while self.course.model.next_change().earliest <= self.course.time {
            self.course.model.make_next_change();
            self.forget_rates();
        }
    }

    /// Advances by `interval` seconds `samples` times, and returns the counts after each.
    /// A well-mixed model does this without a wait between them.
    pub fn sample(&mut self, interval: f64, samples: usize) -> Result<Vec<Counts>> {
        self.jointly(|this| block_on(this.take_samples(interval, samples)))
    }

    pub(super) async fn take_samples(&mut self, interval: f64, samples: usize) -> Result<Vec<Counts>> {
        check_not_negative("the time to simulate", interval)?;
        self.check_between_steps()?;
        let (mut all, shape) = (Vec::new(), self.shape());
        while all.len() < samples {
            if let Engine::Mixed(mixed) = &mut self.engine {
                let steps = least(&self.ranks, mixed.most_steps())?.min(samples - all.len());
                let saved = self.course.on_progress.can_cancel().then(|| mixed.save()).transpose()?;
                self.phase = Phase::Broken;
                let taken = mixed.sample(&self.course, interval, steps, &self.ranks).await;
                if let (Err(Error::Cancelled {} | Error::OtherRank { .. }), Some(saved)) = (&taken, saved) {
                    mixed.roll_back(saved);
                    self.phase = Phase::BetweenSteps;
                }
                all.extend(Counts::split(taken?, steps, shape));
                self.phase = Phase::BetweenSteps;
                self.course.pass_each(steps, interval);
            } else {
                self.take_time_in_steps(interval, self.course.model.timestep.unwrap_or_default()).await?;
                all.push(self.count().await?);
            }
        }
        Ok(all)
    }

    /// Simulates `duration` seconds, and calls `hook` after every `interval` and at the end. The hook may read and
    /// change the particles, regions and rates. If it breaks, on any rank, the run stops there and the result says so.
    ///
    /// ```
    /// use std::ops::ControlFlow;
    /// use lanework::lattice::{Model, Reaction, Simulation};
    ///
    /// let mut model = Model::well_mixed();
    /// model.add_species("A", 0.0)?;
    /// model.add_reaction(Reaction::new("-> A", 10.0))?;
    /// let mut simulation = Simulation::builder().start(&lanework::Gpu::open()?, &model)?;
    /// let end = simulation.run(100.0, 1.0, |simulation| {
    ///     let enough = simulation.counts()?.totals(0).unwrap()[0] >= 50;
    ///     Ok(if enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    /// })?;
    /// assert!(end.is_break() && simulation.time() < 10.0);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    pub fn run(
        &mut self,
        duration: f64,
        interval: f64,
        mut hook: impl FnMut(&mut Self) -> Result<ControlFlow<()>>,
    ) -> Result<ControlFlow<()>> {
        self.jointly(|this| block_on(this.take_intervals(duration, interval, async |this| hook(this))))
    }

    pub(super) async fn take_intervals(
        &mut self,
        duration: f64,
        interval: f64,
        mut hook: impl AsyncFnMut(&mut Self) -> Result<ControlFlow<()>>,
    ) -> Result<ControlFlow<()>> {
        let (whole, rest) = divide(duration, interval)?;
        for seconds in (0..whole).map(|_| interval).chain(rest) {
            self.take_time(seconds).await?;
            let goes_on = hook(self).await?.is_continue();
            if least(&self.ranks, goes_on.into())? == 0 {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Records one pass of a step on a lattice. A step's passes come in the order x, y, z and reactions, and any of the
    /// first three may be left out. Submit the recorder before using the simulation in any other way.
    ///
    /// Four passes follow the same distribution as a step of [`advance`](Self::advance), which is several times faster.
    /// The trajectory is the same too if particles can move along only one axis. An event that falls within such a step waits for its end.
    ///
    /// If ranks share a replicate, the pass along z submits the recorder and waits, so it cannot be on a caller's encoder.
    pub fn record(&mut self, rec: &mut Recorder<'_>, pass: Pass) -> Result<()> {
        self.jointly(|this| this.record_pass(rec, pass))
    }

    fn record_pass(&mut self, rec: &mut Recorder<'_>, pass: Pass) -> Result<()> {
        if self.phase == Phase::BetweenSteps {
            self.make_due_changes();
        }
        let Self { course, engine: Engine::Lattice(sites, known), phase, ranks, .. } = self else {
            return Err(self.course.model.no_lattice("a pass"));
        };
        let (stage, next) = match (pass, *phase) {
            (_, Phase::Broken) => return self.check_usable(),
            (Pass::Diffusion(axis), Phase::After(done)) if axis as u32 <= done as u32 => {
                return Err(Error::invalid(format!(
                    "{axis:?} cannot follow {done:?}; end the step with its reactions"
                )));
            }
            (Pass::Diffusion(axis), _) => {
                (Stage { step: course.step, reacts: false, axes: 1 << axis as u32 }, Phase::After(axis))
            }
            (Pass::Reactions, _) => (Stage { step: course.step + 1, reacts: true, axes: 0 }, Phase::BetweenSteps),
        };
        let step = course.model.timestep.unwrap_or_default();
        let tables = tables_for(known, sites, course, step)?;
        let submits = sites.exchanges_in(stage, ranks);
        if submits {
            rec.flush()?;
            *phase = Phase::Broken;
        }
        sites.record(rec, tables, course, stage, ranks)?;
        // The particles go back to the array that they were in, so that none is lost if the recorder is never submitted.
        sites.record(rec, tables, course, Stage { reacts: false, axes: 0, ..stage }, ranks)?;
        if submits {
            rec.flush()?;
        }
        course.pass(stage.reacts.into(), step);
        *phase = next;
        Ok(())
    }

    pub(super) fn check_usable(&self) -> Result<()> {
        if self.phase == Phase::Broken {
            return Err(Error::invalid("this simulation stopped with an error; restore a checkpoint or start again"));
        }
        Ok(())
    }

    pub(super) fn check_between_steps(&self) -> Result<()> {
        if let Phase::After(_) = self.phase {
            return Err(Error::invalid("a step has been recorded in part; record its reactions to end it"));
        }
        self.check_usable()
    }
}

fn tables_for<'t>(known: &'t mut Vec<Tables>, sites: &Sites, course: &Course, step: f64) -> Result<&'t Tables> {
    let tables = match known.iter().position(|tables| tables.step == step && tables.steps.contains(&course.step)) {
        Some(index) => known.remove(index),
        None => Tables::new(&sites.gpu, course, sites.whole.lattice.spacing, step)?,
    };
    known.truncate(1);
    Ok(known.insert_mut(0, tables))
}

impl<R> fmt::Debug for Simulation<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Course { replicates, time, .. } = &self.course;
        f.debug_struct("Simulation").field("replicates", replicates).field("time", time).finish_non_exhaustive()
    }
}
