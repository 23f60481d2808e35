//! Saving and restoring a simulation.

pub(super) mod format;

use std::ops::Range;
use std::path::Path;

use super::Simulation;
use super::course::Course;
use super::mixed::Mixed;
use super::particle::{pack, unpack};
use super::placement::LARGEST_COUNT;
use super::ranks::{Ranks, check_alike, meet, together};
use super::simulation::{Engine, Phase};
use super::slab::Census;
use crate::Result;
use crate::gpu::block_on;
use format::{Checkpoint, Clock, Header, Pieces, fault, not_negative};

impl<R: Ranks + Clone> Simulation<R> {
    /// Writes a checkpoint, which appears whole or not at all. It holds everything that a run or a hook can change.
    /// With several ranks, rank 0 writes the one file, and holds the particles of 2²⁴ sites at a time.
    ///
    /// ```
    /// use lanework::lattice::{Model, Reaction, Simulation};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("checkpoint.bin");
    /// let mut model = Model::well_mixed();
    /// model.add_species("A", 0.0)?;
    /// model.add_reaction(Reaction::new("-> A", 100.0))?;
    /// let mut simulation = Simulation::builder().start(&lanework::Gpu::open()?, &model)?;
    /// simulation.save(&path)?;
    /// let first = simulation.sample(1.0, 1)?[0].totals(0);
    /// simulation.restore(&path)?;
    /// assert_eq!(simulation.sample(1.0, 1)?[0].totals(0), first);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_with(path.as_ref(), 0..self.course.replicates.len(), &[])
    }

    /// Goes back, or forward, to a checkpoint of the same model, seed and replicates. It may be from another adapter or
    /// another number of ranks. Every rank reads the file, and keeps its own part.
    ///
    /// One that was saved with [site rates](super::Model::use_site_rates) brings those back, with its time step.
    pub fn restore(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.jointly(|this| this.restore_from(path.as_ref()))
    }

    /// Saves some replicates of a lattice as a simulation of their own, or all well-mixed ones. `notes` are the
    /// caller's own words.
    pub(super) fn save_with(&self, path: &Path, replicates: Range<usize>, notes: &[u64]) -> Result<()> {
        let (Course { model, step, time, .. }, ranks) = (&self.course, &self.ranks);
        let clock = Clock {
            step: *step,
            time: *time,
            has_site_rates: model.has_site_rates,
            has_tree: model.has_tree(),
            changes_made: model.schedule.made as u64,
        };
        let write = |len: u64, state: Pieces<'_>| {
            if ranks.rank() > 0 {
                // Going through the pieces is what sends this rank's particles to rank 0.
                for piece in state {
                    piece?;
                }
            } else {
                let header = Header {
                    identity: self.course.identity(replicates.clone()),
                    clock: clock.words(),
                    rates: self.rates().into_iter().map(f64::to_bits).collect(),
                    regions: bytemuck::pod_collect_to_vec(&model.site_regions),
                    notes: notes.to_vec(),
                };
                header.write(path, len, state)?;
            }
            // No rank may look for the file before it is there.
            meet(ranks)
        };
        together(ranks, || {
            self.check_between_steps()?;
            if let Engine::Mixed(mixed) = &self.engine {
                let words = block_on(mixed.counts(ranks))?.into_iter().chain(block_on(mixed.memory(ranks))?);
                let words = Vec::from_iter(words.map(u64::from));
                return write(words.len() as u64, &mut std::iter::once(Ok(words)));
            }
            self.with_sites("a checkpoint", |sites| {
                let census = Census::totals(model.species().len());
                let len = block_on(sites.census(replicates.clone(), census, ranks))?.into_iter().map(u64::from).sum();
                let [start, end] = [replicates.start, replicates.end].map(|at| at * sites.whole.lattice.sites());
                let renumbered =
                    |(_, piece): (_, Vec<u64>)| piece.into_iter().map(|one| one - pack(start, 0)).collect();
                write(len, &mut sites.pieces(start..end, ranks).map(|piece| piece.map(renumbered)))
            })
        })
    }

    fn restore_from(&mut self, path: &Path) -> Result<()> {
        let (model, [replicates, _, species]) = (&self.course.model, self.shape());
        let damaged = || fault(path, "the checkpoint is damaged");
        let mut is_sound = true;
        let Checkpoint { header, state, crc } = Checkpoint::read(path, &mut |word| match &self.engine {
            Engine::Lattice(sites, _) => {
                let (site, kind) = unpack(word);
                is_sound &= site < sites.whole.sites().end && kind < species;
                sites.own.sites().contains(&site)
            }
            Engine::Mixed(_) => {
                is_sound &= word <= u32::MAX.into();
                true
            }
        })?;
        let (identity, clock) = (&header.identity, Clock::parse(&header.clock).ok_or_else(damaged)?);

        // A checkpoint with site rates brings its own time step, which then need not be the model's.
        let has_site_rates = model.lattice.is_some() && clock.has_site_rates;
        let takes_step = has_site_rates && !model.has_site_rates;
        let timestep = f64::from_bits(identity.last().copied().unwrap_or(0));
        let own = self.course.identity(0..replicates);
        let compared = own.len() - usize::from(takes_step);
        let lacks_formulas = model.has_formulas() && !clock.has_tree;
        if lacks_formulas || identity.len() != own.len() || identity[..compared] != own[..compared] {
            return Err(fault(path, "the checkpoint is of another model, seed, time step or set of replicates"));
        }

        let regions =
            bytemuck::cast_slice::<u64, u8>(&header.regions).get(..model.site_regions.len()).ok_or_else(damaged)?;
        let rates: Vec<_> =
            header.rates.iter().map(|&bits| not_negative(bits).ok_or_else(damaged)).collect::<Result<_>>()?;
        let mixed_words = match model.lattice {
            Some(_) => Vec::new(),
            None => state.iter().map(|&word| word as u32).collect(),
        };
        let (counts, memory) = mixed_words.split_at(mixed_words.len().min(replicates * species));
        is_sound &= rates.len() == model.reactions.len()
            && regions.iter().all(|&region| usize::from(region) < model.regions().len())
            && clock.changes_made <= model.schedule.changes.len() as u64
            && counts.iter().all(|&count| u64::from(count) <= LARGEST_COUNT)
            && model.accepts_memory(memory, replicates)
            && (!takes_step || (timestep.is_normal() && timestep > 0.0 && model.check_stable(timestep).is_ok()))
            && (model.lattice.is_some() || counts.len() == replicates * species);
        if !is_sound {
            return Err(damaged());
        }
        check_alike(&self.ranks, &[crc.into()], "the checkpoint that they read")?;

        self.phase = Phase::Broken;
        let model = &mut self.course.model;
        let had_tree = model.has_tree();
        model.is_always_linear = !clock.has_tree;
        model.return_to_change(clock.changes_made as usize);
        for (reaction, rate) in model.reactions.iter_mut().zip(rates) {
            reaction.rate = rate;
        }
        model.has_site_rates = has_site_rates;
        if takes_step {
            (model.timestep, model.allows_coarse_steps) = (Some(timestep), true);
        }
        self.forget_rates();
        if !regions.is_empty() {
            self.set_site_regions(regions)?;
        }
        match &mut self.engine {
            Engine::Lattice(..) => self.fill(state)?,
            Engine::Mixed(mixed) => {
                if self.course.model.has_tree() != had_tree {
                    *mixed = Mixed::new(&mixed.gpu().clone(), &self.course, &self.ranks)?;
                }
                mixed.set_counts(counts)?;
                mixed.set_memory(memory)?;
            }
        }
        (self.course.step, self.course.time, self.phase) = (clock.step, clock.time, Phase::BetweenSteps);
        self.may_have_strays = false;
        Ok(())
    }
}
