//! Filling slabs with particles, and keeping room in their pools.

use rayon::prelude::*;

use super::extent::{Extent, HEADROOM, most_words};
use super::listing::Staged;
use super::particle::{Packed, pack, unpack};
use super::ranks::Ranks;
use super::sites::Sites;
use super::slab::Slab;
use super::{Lattice, MOST_PARTICLES_IN_SITE, MOST_SPECIES_IN_SITE, Model};
use crate::{Error, Recorder, Result};

/// The particles of a site that need no room in the pool.
const IN_LAYERS: usize = 7;

/// What one slab will hold.
pub(super) struct Load<'p> {
    extent: Extent,
    particles: &'p [Packed],
    /// The particles that will be in its pool.
    spilled: usize,
}

impl Sites {
    /// Sorts this rank's particles into slabs, or refuses them if those of any rank would crowd a site.
    pub(super) fn loads<'p>(&mut self, particles: &'p mut [Packed], ranks: &dyn Ranks) -> Result<Vec<Load<'p>>> {
        particles.par_sort_unstable();
        check_sites(&self.whole.lattice, particles)?;
        let (mut loads, most) = (Vec::new(), most_words(&self.gpu));
        for extent in self.own.slabs(most)? {
            divide(extent, particles, most, &mut loads)?;
        }
        let mut all = [particles.len() as u64];
        ranks.sum(&mut all)?;
        self.particles = all[0] as usize;
        Ok(loads)
    }

    /// Replaces all particles.
    pub(super) fn fill(&mut self, loads: Vec<Load<'_>>, model: &Model) -> Result<()> {
        let mut rec = self.gpu.record();
        let mut old = std::mem::take(&mut self.slabs).into_iter().peekable();
        for Load { extent, particles, spilled } in loads {
            let words = extent.words(most_words(&self.gpu), spilled);
            let overlapping = std::iter::from_fn(|| old.next_if(|slab| slab.extent.planes.start < extent.planes.end));
            let mut slab = match overlapping.last().filter(|slab| slab.extent == extent && slab.current.len() >= words)
            {
                Some(mut slab) => {
                    for array in [&mut slab.current, &mut slab.next, &mut slab.faults] {
                        rec.fill(array, 0)?;
                    }
                    slab
                }
                None => Slab::new(&self.gpu, extent, model, spilled)?,
            };
            slab.place(&mut rec, &mut self.staged, particles)?;
            self.slabs.push(slab);
        }
        self.staged = Staged::new(&self.gpu)?;
        rec.submit()
    }

    /// Enlarges the pool of a slab, if `spilled` particles have been in it and that leaves too little room.
    /// A slab that would outgrow its binding becomes several. `rec` has nothing to submit.
    pub(super) async fn keep_room(
        &mut self,
        rec: &mut Recorder<'_>,
        extent: &Extent,
        spilled: usize,
        model: &Model,
    ) -> Result<()> {
        let Some(index) = self.slab_of(extent.planes.start).filter(|&index| self.slabs[index].extent == *extent) else {
            return Ok(());
        };
        let (gpu, most, slab) = (&self.gpu, most_words(&self.gpu), &mut self.slabs[index]);
        let (len, words) = (slab.current.len(), extent.words(most, spilled));
        if let Some(halves) = extent.halves(most).filter(|_| extent.is_outgrown(most, spilled)) {
            // Work that is still running may have gone wrong. The caller will soon hear of that from this slab.
            if slab.fault().await?.is_some() {
                return Ok(());
            }
            let (mut particles, mut loads, mut thinner) = (Vec::new(), Vec::new(), Vec::new());
            slab.list(extent.sites(), usize::MAX, &mut particles).await?;
            halves.into_iter().try_for_each(|half| divide(half, &particles, most, &mut loads))?;
            for Load { extent, particles, spilled } in loads {
                thinner.push_mut(Slab::new(gpu, extent, model, spilled)?).place(rec, &mut self.staged, particles)?;
            }
            rec.flush()?;
            self.slabs.splice(index..=index, thinner);
        } else if spilled.saturating_mul(HEADROOM) > extent.room_in(len) && words > len {
            let (mut current, next) = (gpu.zeros(words)?, gpu.zeros(words)?);
            rec.copy(&slab.current, current.slice_mut(..len)?)?;
            rec.flush()?;
            (slab.current, slab.next) = (current, next);
        }
        Ok(())
    }
}

/// Adds the loads of the slabs that hold `extent`'s part of these sorted particles, halving it until they fit.
fn divide<'p>(extent: Extent, particles: &'p [Packed], most: usize, loads: &mut Vec<Load<'p>>) -> Result<()> {
    let [start, end] = [extent.sites().start, extent.sites().end];
    let [start, end] = [start, end].map(|site| particles.partition_point(|&particle| particle < pack(site, 0)));
    let particles = &particles[start..end];
    let spilled = particles.par_windows(IN_LAYERS + 1).filter(|run| in_one_site(run)).count();
    if let Some(halves) = extent.halves(most).filter(|_| extent.is_outgrown(most, spilled)) {
        return halves.into_iter().try_for_each(|half| divide(half, particles, most, loads));
    }
    let room = extent.room_in(extent.words(most, spilled));
    if spilled > room {
        return Err(Error::crowded(format!(
            "the lattice is too crowded: {spilled} particles are past the seventh of their sites, with room for \
             {room}; raise the lattice's `overflow`, or use more sites of a smaller spacing"
        )));
    }
    loads.push(Load { extent, particles, spilled });
    Ok(())
}

fn in_one_site(sorted: &[Packed]) -> bool {
    unpack(sorted[0]).0 == unpack(sorted[sorted.len() - 1]).0
}

/// Fails at the first site that these sorted particles would overfill.
fn check_sites(lattice: &Lattice, particles: &[Packed]) -> Result<()> {
    let species = |site: &[Packed]| site.chunk_by(|a, b| a == b).count();
    let is_overfull = |site: &&[Packed]| {
        site.len() > MOST_PARTICLES_IN_SITE as usize
            || (site.len() > MOST_SPECIES_IN_SITE && species(site) > MOST_SPECIES_IN_SITE)
    };
    let Some(site) = particles.par_chunk_by(|a, b| unpack(*a).0 == unpack(*b).0).find_first(is_overfull) else {
        return Ok(());
    };
    Err(Error::crowded(format!(
        "the lattice is too crowded: site {:?} would hold {} particles of {} species, and the limits are \
         {MOST_PARTICLES_IN_SITE} and {MOST_SPECIES_IN_SITE}; use more sites of a smaller spacing, or fewer particles",
        lattice.site_at(unpack(site[0]).0 % lattice.sites()),
        site.len(),
        species(site)
    )))
}
