//! Ranges of planes across z: which of them a rank has, and how those are cut into slabs that each fit a binding.
//!
//! The planes of a simulation are numbered through all its replicates, and so are its sites.
//!
//! A slab holds whole replicates, or some planes of one replicate with a ghost plane on each side. Particles hop into a
//! ghost plane as into any other, and `crossing` then moves them to the slab that really has that plane. Each slab has its
//! own pool, and `filling` cuts a slab in two if its pool would outgrow the binding.

use std::ops::Range;

use super::ranks::Ranks;
use super::{Lattice, MOST_PARTICLES_IN_SITE};
use crate::error::check_limit;
use crate::gpu::{Launch, Sections};
use crate::{Gpu, Result};

/// The words of a site, outside the pool.
const LAYERS: usize = 5;
/// A slab is cut to leave its pool at least a word for each site.
const SITE_WORDS: usize = LAYERS + 1;
const SMALLEST_POOL: usize = 1 << 20;
/// A pool grows when it has less than this many times the room that is in use.
pub(super) const HEADROOM: usize = 3;

/// The most words in a slab. The kernels index them with 32 bits.
pub(super) fn most_words(gpu: &Gpu) -> usize {
    (gpu.capabilities().binding_bytes / 4).min(i32::MAX as u64) as usize
}

/// A range of planes. A slab's is either whole replicates, or a part of one with a ghost plane on each side.
#[derive(Clone, PartialEq)]
pub(super) struct Extent {
    pub(super) lattice: Lattice,
    pub(super) planes: Range<usize>,
}

/// A ghost plane that particles can reach.
#[derive(Clone)]
pub(super) struct Ghost {
    /// Where its slab stores it.
    pub(super) stored: Range<usize>,
    /// The plane that it stands for.
    pub(super) plane: usize,
}

impl Extent {
    pub(super) fn whole(lattice: Lattice, replicates: usize) -> Self {
        Self { lattice, planes: 0..replicates * lattice.size[2] }
    }

    fn with(&self, planes: Range<usize>) -> Self {
        Self { planes, ..*self }
    }

    /// The sites in a plane.
    pub(super) fn area(&self) -> usize {
        self.lattice.size[0] * self.lattice.size[1]
    }

    /// The planes in a replicate.
    fn depth(&self) -> usize {
        self.lattice.size[2]
    }

    pub(super) fn sites(&self) -> Range<usize> {
        self.planes.start * self.area()..self.planes.end * self.area()
    }

    /// The replicates that it has a part of.
    pub(super) fn replicates(&self) -> Range<usize> {
        self.planes.start / self.depth()..self.planes.end.div_ceil(self.depth())
    }

    /// Whether sharing it among the ranks cuts its replicates, so that particles pass between them.
    pub(super) fn is_cut_among(&self, ranks: &dyn Ranks) -> bool {
        self.replicates().len() < ranks.count()
    }

    /// A rank's part of a whole simulation, which may be empty.
    pub(super) fn share(&self, rank: usize, ranks: &dyn Ranks) -> Self {
        let grain = if self.is_cut_among(ranks) { 1 } else { self.depth() };
        let Range { start, end } = ranks.share(rank, self.planes.end / grain);
        self.with(start * grain..end * grain)
    }

    /// The rank that has a plane of a whole simulation.
    pub(super) fn owner(&self, plane: usize, ranks: &dyn Ranks) -> usize {
        (0..ranks.count()).take_while(|&rank| self.share(rank, ranks).planes.end <= plane).count()
    }

    /// Splits it into up to three pieces: the last planes of one replicate, whole replicates, and the first planes of another.
    pub(super) fn split_at_replicates(&self) -> impl Iterator<Item = Self> {
        let Range { start, end } = self.planes;
        let first = start.next_multiple_of(self.depth()).min(end);
        let last = (end - end % self.depth()).max(first);
        [start..first, first..last, last..end]
            .into_iter()
            .filter(|piece| !piece.is_empty())
            .map(|piece| self.with(piece))
    }

    pub(super) fn is_whole(&self) -> bool {
        self.planes.len().is_multiple_of(self.depth())
    }

    /// Cuts it into slabs of at most `most` words.
    pub(super) fn slabs(&self, most: usize) -> Result<Vec<Self>> {
        Ok(self.split_at_replicates().map(|piece| piece.slabs_of_piece(most)).collect::<Result<Vec<_>>>()?.concat())
    }

    fn slabs_of_piece(&self, most: usize) -> Result<Vec<Self>> {
        let (area, depth, each) = (self.area(), self.depth(), self.lattice.sites());
        let fixed = self.fixed_pool().map_or(0, |particles| particles.saturating_mul(2));
        let spare = if self.lattice.overflow.is_some() { 2 } else { (2 * SMALLEST_POOL).min(most / 2) };
        let replicate_words = each.saturating_mul(SITE_WORDS).saturating_add(fixed);
        let stays_whole = self.is_whole() && (depth <= 3 || replicate_words <= most.saturating_sub(spare));

        let thinnest = if stays_whole { depth } else { 3 };
        let limit = most.saturating_sub(2) / (SITE_WORDS * thinnest);
        check_limit("sites in a plane across z on this adapter", area as u64, limit as u64)?;
        let limit = (most - LAYERS * thinnest * area - 2) / 2;
        check_limit("particles in the lattice's `overflow` on this adapter", fixed as u64 / 2, limit as u64)?;

        let cut = |planes: Range<usize>, at_once: usize| {
            let sections = Sections::new(planes.len()).at_most(at_once);
            sections.map(move |section| self.with(planes.start + section.start..planes.start + section.end))
        };
        if stays_whole {
            return Ok(cut(self.planes.clone(), ((most - spare) / replicate_words).max(1) * depth).collect());
        }
        let at_once = (most.saturating_sub(spare + fixed) / (SITE_WORDS * area)).max(3) - 2;
        let replicates = cut(self.planes.clone(), depth);
        Ok(replicates.flat_map(|part| cut(part.planes, at_once)).collect())
    }

    /// Two slabs in place of one, so that each has more room for its pool.
    pub(super) fn halves(&self, most: usize) -> Option<[Self; 2]> {
        let (Range { start, end }, replicates) = (self.planes.clone(), self.replicates().len());
        let middle = start + if replicates > 1 { replicates / 2 * self.depth() } else { self.planes.len() / 2 };
        let halves = [self.with(start..middle), self.with(middle..end)];
        (middle > start && SITE_WORDS * halves[1].stored_sites() + 2 <= most).then_some(halves)
    }

    fn ghosts_below(&self) -> usize {
        usize::from(!self.is_whole())
    }

    /// The z of each plane that a slab stores of a replicate.
    pub(super) fn stored_planes(&self) -> impl ExactSizeIterator<Item = usize> + use<> {
        let (depth, ghosts) = (self.depth(), self.ghosts_below());
        let first = self.planes.start % depth + depth - ghosts;
        (first..first + self.planes.len().min(depth) + 2 * ghosts).map(move |z| z % depth)
    }

    pub(super) fn stored_sites(&self) -> usize {
        (self.planes.len() + 2 * self.ghosts_below()) * self.area()
    }

    /// What to add to a site's index in the slab to get its number in the simulation. It wraps below 0 for a slab that has a
    /// ghost plane under the simulation's first.
    pub(super) fn origin(&self) -> usize {
        self.sites().start.wrapping_sub(self.ghosts_below() * self.area())
    }

    /// Where a slab stores these of its own sites.
    pub(super) fn stored(&self, sites: Range<usize>) -> Range<usize> {
        sites.start.wrapping_sub(self.origin())..sites.end.wrapping_sub(self.origin())
    }

    pub(super) fn ghosts(&self) -> impl Iterator<Item = Ghost> + use<> {
        let (depth, area, len) = (self.depth(), self.area(), self.planes.len());
        let (z, is_periodic) = (self.planes.start % depth, self.lattice.is_periodic(2));
        let ghost = |stored: usize| Ghost {
            stored: stored * area..(stored + 1) * area,
            plane: self.planes.start - z + (z + depth - 1 + stored) % depth,
        };
        // If both stand for the one plane that the slab lacks, the kernel uses the lower.
        let lacks_one = len + 1 == depth;
        let below = !self.is_whole() && (z > 0 || is_periodic || lacks_one);
        let above = !self.is_whole() && (z + len < depth || is_periodic) && !lacks_one;
        [below.then(|| ghost(0)), above.then(|| ghost(len + 1))].into_iter().flatten()
    }

    /// Gives a launch the parameters of `shaders/lattice/lib/coordinates.wgsl`.
    pub(super) fn describe<'a, 'e>(&self, launch: Launch<'a, 'e>) -> Launch<'a, 'e> {
        let ([x, y, z], mut planes) = (self.lattice.size.map(|side| side as u32), self.stored_planes());
        let launch = launch.param("size_x", x).param("size_y", y).param("size_z", z);
        launch.param("depth", planes.len() as u32).param("first_z", planes.next().unwrap_or(0) as u32)
    }

    /// The word of a slab that counts the particles in its pool.
    pub(super) fn pool_start(&self) -> usize {
        LAYERS * self.stored_sites()
    }

    /// The particles that the pool has room for, in a slab of this many words.
    pub(super) fn room_in(&self, words: usize) -> usize {
        (words - self.pool_start() - 2) / 2
    }

    /// The room for each replicate, if the caller has set it.
    fn fixed_pool(&self) -> Option<usize> {
        Some(self.lattice.overflow?.min(self.lattice.sites().saturating_mul(MOST_PARTICLES_IN_SITE as usize)))
    }

    /// The words of a slab that has `spilled` particles in its pool.
    pub(super) fn words(&self, most: usize, spilled: usize) -> usize {
        let sites = self.stored_sites();
        let ample = (sites / 4).max(SMALLEST_POOL).max(spilled.saturating_mul(2 * HEADROOM));
        let pool = self.fixed_pool().map_or(ample, |particles| particles.saturating_mul(self.replicates().len()));
        let useful = sites.saturating_mul(MOST_PARTICLES_IN_SITE as usize);
        self.pool_start() + 2 + 2 * pool.min(useful).min(self.room_in(most))
    }

    /// Whether a slab's pool would be too full with this many particles, however much of a binding it took.
    pub(super) fn is_outgrown(&self, most: usize, spilled: usize) -> bool {
        self.lattice.overflow.is_none() && spilled.saturating_mul(HEADROOM) > self.room_in(most)
    }
}
