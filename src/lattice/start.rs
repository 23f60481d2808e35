//! Starting a simulation.

use std::ops::{ControlFlow, Range};
use std::sync::OnceLock;

use super::course::{Course, Progress};
use super::extent::Extent;
use super::mixed::Mixed;
use super::ranks::{Alone, Ranks, check_alike, together};
use super::simulation::{Engine, Phase};
use super::sites::Sites;
use super::tables::Tables;
use super::{Lattice, Model, Simulation};
use crate::error::check_limit;
use crate::progress::Watcher;
use crate::{Error, Gpu, Result};

/// The most replicates on a lattice. The kernel names them with 16 bits.
pub(super) const MOST_ON_LATTICE: usize = 65_535;

impl Simulation {
    /// Options for starting one.
    pub fn builder() -> SimulationBuilder {
        SimulationBuilder { seed: 0, replicates: 0..1, on_progress: Watcher::default() }
    }
}

/// Options for starting a [`Simulation`].
#[derive(Clone, Debug)]
#[must_use]
pub struct SimulationBuilder {
    seed: u64,
    replicates: Range<usize>,
    on_progress: Watcher<Progress>,
}

impl SimulationBuilder {
    /// Sets the seed, all 64 bits of which count. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets which replicates run side by side. The default is `0..1`. A replicate's trajectory depends on its number
    /// and the seed, and not on the others. Everywhere else, the first of them counts as 0.
    pub fn replicates(self, replicates: Range<usize>) -> Self {
        Self { replicates, ..self }
    }

    /// Calls `callback` after each submission. If it breaks, the call that is running fails
    /// with [`Error::Cancelled`]. The simulation can go on from its [`time`](Simulation::time). On a lattice, that is the
    /// end of the step that had begun. A well-mixed model goes back to the start of the intervals that it was working on,
    /// and for that keeps a second copy of its counts while it runs.
    pub fn on_progress(self, callback: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self { on_progress: Watcher::new(callback), ..self }
    }

    /// Puts a copy of the model on the device, in its starting state at time 0.
    pub fn start(&self, gpu: &Gpu, model: &Model) -> Result<Simulation> {
        self.start_on(&Alone, gpu, model)
    }

    /// Like [`start`](Self::start), over the ranks of a [`Cluster`](crate::cluster::Cluster), each of which passes its own device and the
    /// same model and options. The trajectory is the one that a single device gives.
    ///
    /// If the model is well mixed, or has at least as many replicates as there are ranks, each rank takes whole replicates
    /// and a step sends nothing. Otherwise each takes an equal range of the planes across z, or none if there are too few.
    /// A step then sends one message to each neighbour, with 4 bytes for each particle that crosses.
    ///
    /// No rank holds another's particles, or its sites on the device. Every rank does hold the model, which on the host has a
    /// byte a site if it has regions. Every rank also draws the place of each starting particle in its replicates, and keeps
    /// its own.
    ///
    /// ```
    /// use lanework::lattice::{Amount, Lattice, Model, Simulation};
    ///
    /// let mut model = Model::on(Lattice::new([8, 8, 16], 32e-9)?);
    /// model.add_species("A", 2.5e-12)?;
    /// model.place("A", Amount::Count(200), &[])?;
    /// let held = lanework::cluster::on_threads(2, |cluster| {
    ///     let gpu = cluster.open(&lanework::Gpu::builder())?;
    ///     let mut simulation = Simulation::builder().start_on(cluster, &gpu, &model)?;
    ///     simulation.advance(0.001)?;
    ///     assert_eq!(simulation.counts()?.totals(0).unwrap(), [200]);
    ///     Ok(simulation.particles(..)?.len())
    /// })?;
    /// assert_eq!(held[0] + held[1], 200);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    pub fn start_on<R: Ranks + Clone>(&self, cluster: &R, gpu: &Gpu, model: &Model) -> Result<Simulation<R>> {
        let (course, engine) = self.begin(cluster, gpu, model)?;
        Ok(Simulation { course, engine, phase: Phase::BetweenSteps, may_have_strays: false, ranks: cluster.clone() })
    }

    fn begin(&self, ranks: &dyn Ranks, gpu: &Gpu, model: &Model) -> Result<(Course, Engine)> {
        let Self { seed, replicates, on_progress } = self.clone();
        let model = model.clone();
        // A hook may give a reaction its rate after it has moved sites.
        if let Some(lattice) =
            model.lattice.filter(|_| model.reactions.iter().any(|reaction| reaction.equation.reactants.len() == 2))
        {
            model.region_forms(&lattice);
        }
        let mut course = Course { model, seed, replicates, step: 0, time: 0.0, on_progress, lasting: OnceLock::new() };
        let engine = together(ranks, || {
            if course.model.lattice.is_some() {
                let (step, lasting) = course.model.check_on_lattice()?;
                (course.model.timestep, course.lasting) = (Some(step), lasting.into());
            }
            let identity = course.identity(0..course.replicates.len());
            check_alike(ranks, &identity, "their model, seed, time step or replicates")?;
            engine(&course, gpu, ranks)
        })?;
        Ok((course, engine))
    }
}

fn engine(course @ Course { model, seed, replicates, .. }: &Course, gpu: &Gpu, ranks: &dyn Ranks) -> Result<Engine> {
    if replicates.is_empty() {
        return Err(Error::invalid("a simulation needs at least one replicate"));
    }
    check_limit("the number of a replicate", replicates.end as u64, u32::MAX.into())?;
    let Some((lattice, step)) = model.lattice.zip(model.timestep) else {
        return Mixed::new(gpu, course, ranks).map(Engine::Mixed);
    };
    check_limit("replicates of a lattice in one simulation", replicates.len() as u64, MOST_ON_LATTICE as u64)?;
    check_limit("sites of all replicates", lattice.sites() as u64 * replicates.len() as u64, Lattice::MOST_SITES)?;
    let tables = vec![Tables::new(gpu, course, lattice.spacing, step)?];
    // The device refuses a lattice that is too large before the host spends time on it.
    let mut sites = Sites::new(gpu, Extent::whole(lattice, replicates.len()), model, ranks)?;
    let mut particles = model.starting_particles(&sites.own, *seed, replicates.start)?;
    let loads = sites.loads(&mut particles, ranks)?;
    sites.fill(loads, model)?;
    Ok(Engine::Lattice(sites, tables))
}
