//! A rank's part of the lattices of a simulation, as slabs on its device.

use std::ops::Range;

use bytemuck::pod_collect_to_vec;

use super::Model;
use super::counts::MOST_COUNTS;
use super::extent::{Extent, most_words};
use super::faults::Fault;
use super::listing::Staged;
use super::particle::{Packed, pack};
use super::ranks::Ranks;
use super::slab::{Census, Slab};
use crate::error::check_limit;
use crate::gpu::block_on;
use crate::{Gpu, Result};

/// The sites whose particles rank 0 holds at a time, while it writes a file.
pub(super) const SITES_IN_PIECE: usize = 1 << 24;

pub(super) struct Sites {
    pub(super) gpu: Gpu,
    /// The planes of all ranks.
    pub(super) whole: Extent,
    pub(super) own: Extent,
    /// In order of their planes.
    pub(super) slabs: Vec<Slab>,
    pub(super) staged: Staged,
    /// The latest step's messages, each with the rank that it went to. The next step uses their memory again.
    pub(super) messages: Vec<(usize, Vec<u32>)>,
    /// The particles of all ranks, as last counted. It only sizes the work.
    pub(super) particles: usize,
    /// The most particles that went to another rank in one list, in the latest step.
    pub(super) leaving: usize,
}

impl Sites {
    /// Empty sites.
    pub(super) fn new(gpu: &Gpu, whole: Extent, model: &Model, ranks: &dyn Ranks) -> Result<Self> {
        let (own, most) = (whole.share(ranks.rank(), ranks), most_words(gpu));
        let extents = own.slabs(most)?;
        // Making slabs until one is refused would take as long as a lattice that fills the memory does.
        gpu.check_fits_at_all(extents.iter().map(|extent| 8 * extent.words(most, 0) as u64).sum())?;
        let slabs = extents.into_iter().map(|extent| Slab::new(gpu, extent, model, 0)).collect::<Result<_>>()?;
        Ok(Self {
            gpu: gpu.clone(),
            whole,
            own,
            slabs,
            staged: Staged::new(gpu)?,
            messages: Vec::new(),
            particles: 0,
            leaving: 0,
        })
    }

    pub(super) fn set_regions(&mut self, regions: &[u8]) -> Result<()> {
        self.slabs.iter_mut().try_for_each(|slab| slab.set_regions(regions))
    }

    /// The number of the slab that has a plane, unless another rank has it.
    pub(super) fn slab_of(&self, plane: usize) -> Option<usize> {
        self.own.planes.contains(&plane).then(|| self.slabs.partition_point(|slab| slab.extent.planes.end <= plane))
    }

    /// About how many particles this many sites hold.
    pub(super) fn particles_in(&self, sites: usize) -> usize {
        (self.particles as f64 * sites as f64 / self.whole.sites().len() as f64) as usize
    }

    /// Waits for the work so far, and gives this rank's earliest fault.
    pub(super) async fn fault(&self) -> Result<Option<Fault>> {
        let mut faults = Vec::new();
        for slab in &self.slabs {
            faults.extend(slab.fault().await?);
        }
        Ok(faults.into_iter().min())
    }

    /// The slabs that have some of these sites, each with those that it has.
    fn parts(&self, sites: Range<usize>) -> impl Iterator<Item = (&Slab, Range<usize>)> {
        let common = move |own: Range<usize>| own.start.max(sites.start)..own.end.min(sites.end);
        self.slabs.iter().map(move |slab| (slab, common(slab.extent.sites()))).filter(|(_, part)| !part.is_empty())
    }

    /// This rank's particles in a range of sites, in ascending order.
    pub(super) async fn list(&self, sites: Range<usize>) -> Result<Vec<Packed>> {
        let mut all = Vec::new();
        for (slab, part) in self.parts(sites) {
            slab.list(part.clone(), self.particles_in(part.len()).saturating_mul(2), &mut all).await?;
        }
        Ok(all)
    }

    /// A range of sites in pieces, each with the particles of all ranks in ascending order. Only rank 0 gets those.
    pub(super) fn pieces(
        &self,
        sites: Range<usize>,
        ranks: &dyn Ranks,
    ) -> impl Iterator<Item = Result<(Range<usize>, Vec<Packed>)>> {
        sites.clone().step_by(SITES_IN_PIECE).map(move |start| {
            let piece = start..sites.end.min(start + SITES_IN_PIECE);
            Ok((piece.clone(), ranks.gather(block_on(self.list(piece))?)?))
        })
    }

    /// The counts of these replicates on all ranks, by replicate, bin and species.
    pub(super) async fn census(&self, replicates: Range<usize>, census: Census, ranks: &dyn Ranks) -> Result<Vec<u32>> {
        let (each, sites) = (census.bins * census.species, self.whole.lattice.sites());
        check_limit("counts of all replicates", replicates.len() as u64 * each as u64, MOST_COUNTS)?;
        let mut totals = vec![0; replicates.len() * each];
        for (slab, part) in self.parts(replicates.start * sites..replicates.end * sites) {
            let (first, counts) =
                (part.start / sites - replicates.start, slab.census(slab.extent.stored(part), census).await?);
            for (total, count) in totals[first * each..].iter_mut().zip(counts) {
                *total += u64::from(count);
            }
        }
        ranks.sum(&mut totals)?;
        // A species' sum over the bins is checked, so that `Counts::totals` is exact too.
        for replicate in totals.chunks(each.max(1)) {
            let total = |species: usize| replicate[species..].iter().step_by(census.species).sum::<u64>();
            let most = (0..census.species).map(total).max().unwrap_or(0);
            check_limit("particles of one species in a replicate", most, u32::MAX.into())?;
        }
        Ok(totals.into_iter().map(|total| total as u32).collect())
    }

    /// Sends each particle to the rank that has its site, and returns this rank's.
    pub(super) fn deliver(&self, particles: Vec<Packed>, ranks: &dyn Ranks) -> Result<Vec<Packed>> {
        let ends = Vec::from_iter((0..ranks.count()).map(|rank| pack(self.whole.share(rank, ranks).sites().end, 0)));
        let mut messages = Vec::from_iter((0..ranks.count()).map(|rank| (rank, Vec::new())));
        for particle in particles {
            messages[ends.partition_point(|&end| end <= particle)].1.push(particle);
        }
        let mut own = messages.remove(ranks.rank()).1;
        let messages = Vec::from_iter(messages.into_iter().map(|(rank, sent)| (rank, pod_collect_to_vec(&sent))));
        own.extend(ranks.exchange(&messages)?.iter().flat_map(|words| pod_collect_to_vec::<u32, Packed>(words)));
        Ok(own)
    }
}
