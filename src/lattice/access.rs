//! Reading and changing the state of a simulation.

use std::ops::RangeBounds;

use super::particle::{Packed, pack, unpack};
use super::placement::LARGEST_COUNT;
use super::ranks::{Ranks, together};
use super::simulation::{Engine, Phase};
use super::sites::Sites;
use super::slab::Census;
use super::{Axis, Counts, Particle, Simulation, check_not_negative};
use crate::error::{check_length, check_limit};
use crate::gpu::{block_on, resolve};
use crate::io::reserve;
use crate::{Error, Result};

impl<R: Ranks + Clone> Simulation<R> {
    /// The replicates, regions and species.
    pub(super) fn shape(&self) -> [usize; 3] {
        [self.course.replicates.len(), self.model().regions().len(), self.model().species().len()]
    }

    /// The lattice, once any passes that were recorded are known to have gone well.
    async fn sound_sites(&self, needed_for: &str) -> Result<&Sites> {
        self.check_usable()?;
        let Engine::Lattice(sites, _) = &self.engine else {
            return Err(self.model().no_lattice(needed_for));
        };
        self.course.check(sites.fault().await?, &self.ranks)?;
        Ok(sites)
    }

    /// Blocks for [`sound_sites`](Self::sound_sites), and looks at them on all ranks or on none.
    pub(super) fn with_sites<T>(&self, needed_for: &str, look: impl FnOnce(&Sites) -> Result<T>) -> Result<T> {
        together(&self.ranks, || look(block_on(self.sound_sites(needed_for))?))
    }

    /// Counts the particles by replicate, region and species, on the device. Every rank gets the counts of all.
    pub fn counts(&mut self) -> Result<Counts> {
        self.jointly(|this| block_on(this.count()))
    }

    pub(super) async fn count(&mut self) -> Result<Counts> {
        let shape @ [replicates, regions, species] = self.shape();
        self.check_usable()?;
        if let Engine::Mixed(mixed) = &mut self.engine {
            self.phase = Phase::Broken;
            mixed.settle(&self.course, &self.ranks).await?;
            self.phase = Phase::BetweenSteps;
            return Ok(Counts::new(mixed.counts(&self.ranks).await?, shape));
        }
        let census = Census::by_region(regions, species);
        let values = self.sound_sites("counting").await?.census(0..replicates, census, &self.ranks).await?;
        if let Engine::Lattice(sites, _) = &mut self.engine {
            sites.particles = values.iter().fold(0, |sum, &count| sum.saturating_add(count as usize));
        }
        Ok(Counts::new(values, shape))
    }

    /// For each plane of sites across `axis`, the count of each species in one replicate. It is made on the device.
    pub fn profile(&self, replicate: usize, axis: Axis) -> Result<Vec<Vec<u32>>> {
        together(&self.ranks, || block_on(self.count_planes(replicate, axis)))
    }

    pub(super) async fn count_planes(&self, replicate: usize, axis: Axis) -> Result<Vec<Vec<u32>>> {
        let ([replicates, _, species], sites) = (self.shape(), self.sound_sites("a profile").await?);
        let census = Census::by_plane(&sites.whole.lattice, axis, species);
        let replicate = resolve(replicate..=replicate, replicates, "replicates")?;
        let values = sites.census(replicate, census, &self.ranks).await?;
        Ok((0..census.bins).map(|plane| values[plane * species..][..species].to_vec()).collect())
    }

    /// The particles of these replicates, in order of replicate, z, y, x and species.
    ///
    /// A rank gets those of its own sites. The ranks' lists, one after another, are in that order too.
    ///
    /// ```
    /// use lanework::lattice::{Lattice, Model, Particle, Simulation};
    ///
    /// let mut model = Model::on(Lattice::new([4, 4, 4], 32e-9)?);
    /// let a = model.add_species("A", 1e-12)?;
    /// model.place_at("A", 1, [1, 2, 3])?;
    /// let simulation = Simulation::builder().start(&lanework::Gpu::open()?, &model)?;
    /// assert_eq!(simulation.particles(..)?, [Particle::new(0, [1, 2, 3], a)]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    pub fn particles(&self, replicates: impl RangeBounds<usize>) -> Result<Vec<Particle>> {
        together(&self.ranks, || block_on(self.list_particles(replicates)))
    }

    pub(super) async fn list_particles(&self, replicates: impl RangeBounds<usize>) -> Result<Vec<Particle>> {
        let sites = self.sound_sites("listing particles").await?;
        let (lattice, each) = (sites.whole.lattice, sites.whole.lattice.sites());
        let replicates = resolve(replicates, self.course.replicates.len(), "replicates")?;
        let listed = sites.list(replicates.start * each..replicates.end * each).await?;
        let mut particles = Vec::new();
        reserve(&mut particles, listed.len())?;
        let particle = |(site, species)| Particle::new(site / each, lattice.site_at(site % each), species);
        particles.extend(listed.into_iter().map(unpack).map(particle));
        Ok(particles)
    }

    /// Replaces the particles of all replicates. If they are refused, the old ones stay.
    ///
    /// With several ranks, the new particles are those of all their lists together, and any rank may name any site.
    pub fn set_particles(&mut self, particles: &[Particle]) -> Result<()> {
        // No rank replaces its particles before all know that the lists are sound.
        let own = together(&self.ranks, || block_on(self.own_share(particles)))?;
        self.jointly(|this| this.fill(own))
    }

    /// Checks the particles that this rank was given, and returns those of all ranks that are in its sites.
    pub(super) async fn own_share(&self, particles: &[Particle]) -> Result<Vec<Packed>> {
        let ([replicates, _, species], sites) = (self.shape(), self.sound_sites("placing particles").await?);
        let lattice = sites.whole.lattice;
        let packed = particles.iter().map(|particle| {
            if particle.replicate >= replicates || particle.species >= species {
                let message = format!("{particle:?} is not within {replicates} replicates and {species} species");
                return Err(Error::invalid(message));
            }
            Ok(pack(particle.replicate * lattice.sites() + lattice.index_of(particle.site)?, particle.species))
        });
        sites.deliver(packed.collect::<Result<_>>()?, &self.ranks)
    }

    /// Replaces the particles of this rank's sites.
    pub(super) fn fill(&mut self, mut particles: Vec<Packed>) -> Result<()> {
        if let Engine::Lattice(sites, _) = &mut self.engine {
            let loads = sites.loads(&mut particles, &self.ranks)?;
            let phase = std::mem::replace(&mut self.phase, Phase::Broken);
            sites.fill(loads, &self.course.model)?;
            (self.phase, self.may_have_strays) = (phase, true);
        }
        Ok(())
    }

    /// Replaces the counts of a well-mixed model. They are given by replicate and then by species.
    pub fn set_counts(&mut self, counts: &[u32]) -> Result<()> {
        let [replicates, _, species] = self.shape();
        let Engine::Mixed(mixed) = &mut self.engine else {
            return Err(Error::invalid("counts don't say where particles are on a lattice; set the particles instead"));
        };
        check_length("the list of counts", counts.len(), replicates * species)?;
        check_limit("a count", counts.iter().copied().max().unwrap_or(0).into(), LARGEST_COUNT)?;
        together(&self.ranks, || mixed.set_counts(counts))
    }

    /// The number of each site's region, with x changing fastest. All replicates share them.
    pub fn site_regions(&self) -> Vec<u8> {
        let mut regions = self.model().site_regions.clone();
        regions.resize(self.model().lattice.map_or(0, |lattice| lattice.sites()), 0);
        regions
    }

    /// Moves sites between the model's regions. Particles stay where they are, and the next advance is refused while one
    /// is outside the regions of its species.
    pub fn set_site_regions(&mut self, regions: &[u8]) -> Result<()> {
        let model = &mut self.course.model;
        check_length("the list of regions", regions.len(), model.needs_lattice("a region")?.sites())?;
        let highest = regions.iter().copied().max().unwrap_or(0);
        if usize::from(highest) >= model.regions().len() {
            return Err(Error::invalid(format!("there is no region {highest} (counting from 0) in the model")));
        }
        if let Engine::Lattice(sites, _) = &mut self.engine
            && !model.site_regions.is_empty()
        {
            together(&self.ranks, || sites.set_regions(regions))?;
            model.site_regions.copy_from_slice(regions);
            self.may_have_strays = true;
        }
        Ok(())
    }

    /// The rate of each reaction, in the units of [`Reaction`](super::Reaction). For one that has a rate law from a
    /// file, it is a factor on that law, and starts as 1.
    pub fn rates(&self) -> Vec<f64> {
        self.model().reactions.iter().map(|reaction| reaction.rate).collect()
    }

    /// Changes the rate of the reaction with this number. The time step stays as it is, so a rate that is too fast for
    /// that or for the spacing is refused.
    pub fn set_rate(&mut self, reaction: usize, rate: f64) -> Result<()> {
        let unknown = || Error::invalid(format!("there is no reaction {reaction} (counting from 0) in the model"));
        let changed = self.course.model.reactions.get_mut(reaction).ok_or_else(unknown)?;
        let rate = check_not_negative(format_args!("the rate of `{}`", changed.equation.text), rate)?;
        let old = std::mem::replace(&mut changed.rate, rate);
        if self.model().lattice.is_none() {
            self.forget_rates();
            return Ok(());
        }
        let checked = self.model().check_rates();
        let (_, lasting) = checked.inspect_err(|_| self.course.model.reactions[reaction].rate = old)?;
        self.forget_rates();
        self.course.lasting = lasting.into();
        Ok(())
    }

    /// Drops what was made from the model's rates.
    pub(super) fn forget_rates(&mut self) {
        self.course.lasting.take();
        match &mut self.engine {
            Engine::Lattice(_, tables) => tables.clear(),
            Engine::Mixed(mixed) => mixed.forget_rates(),
        }
    }
}
