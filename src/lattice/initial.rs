//! Drawing the counts and the particles that each replicate starts with.

use std::ops::Range;

use rayon::prelude::*;

use super::extent::Extent;
use super::particle::{Packed, pack, unpack};
use super::placement::{LARGEST_COUNT, Placement};
use super::tables::poisson_thresholds;
use super::{MOST_PARTICLES_IN_SITE, Model};
use crate::error::check_limit;
use crate::io::{reserve, zeros};
use crate::primitives::random::split_mix;
use crate::{Error, Result};

/// The most particles on one GPU. The host holds them at 8 bytes each.
const MOST_AT_START: u64 = 1 << 32;

impl Model {
    /// The counts of a well-mixed volume, by species and then by replicate.
    pub(super) fn starting_counts(&self, seed: u64, replicates: Range<usize>) -> Result<Vec<u32>> {
        let (mut counts, mut most) = (zeros(self.species().len() * replicates.len())?, vec![0; self.species().len()]);
        for (index, placement) in self.placements.iter().enumerate() {
            let (mean, species) = (self.mean_in(placement, 1)?, placement.species);
            most[species] += mean.ceil() as u64;
            check_limit(format_args!("particles of {}", self.species()[species]), most[species], LARGEST_COUNT)?;

            for (count, replicate) in counts[species * replicates.len()..].iter_mut().zip(replicates.clone()) {
                *count += round_at_random(mean, || stream_of(seed, replicate, 2 * index)) as u32;
            }
        }
        Ok(counts)
    }

    /// The particles in `extent`, of a simulation whose replicates start with `first_replicate`.
    pub(super) fn starting_particles(&self, extent: &Extent, seed: u64, first_replicate: usize) -> Result<Vec<Packed>> {
        let stream = |replicate: usize, purpose: usize| stream_of(seed, first_replicate + replicate, purpose);
        let mut particles = Vec::new();
        for planes in extent.split_at_replicates() {
            let (sites, earlier) = (SitesByRegion::new(self, &planes), particles.len());
            for (index, placement) in self.placements.iter().enumerate() {
                self.spread(placement, &sites, |replicate| stream(replicate, 2 * index), &mut particles)?;
            }
            for replicate in planes.replicates() {
                let own = self.fixed_particles.iter().filter(|&&particle| sites.window.contains(&unpack(particle).0));
                make_room(&mut particles, own.clone().count() as u64)?;
                particles.extend(own.map(|particle| particle + pack(replicate * sites.each, 0)));
            }
            if !self.held.is_empty() {
                let region = |site: usize| self.site_regions.get(site % sites.each).copied().unwrap_or(0);
                let is_held = |(site, species): (usize, usize)| self.held.contains_key(&(region(site), species as u32));
                particles.extract_if(earlier.., |&mut particle| is_held(unpack(particle))).for_each(drop);
            }
            for (index, (&(region, species), &mean)) in self.held.iter().enumerate() {
                let thresholds = poisson_thresholds(mean);
                // Too many are refused before any is drawn.
                let held_sites = sites.regions[usize::from(region)].own.len() * sites.replicates.len();
                make_room(&mut particles, (mean * held_sites as f64) as u64)?;
                for replicate in planes.replicates() {
                    let stream = stream(replicate, 2 * index + 1);
                    for draw in sites.regions[usize::from(region)].own.clone() {
                        let count =
                            thresholds.partition_point(|&threshold| threshold <= split_mix(stream, draw) as u32);
                        make_room(&mut particles, count as u64)?;
                        let site = replicate * sites.each + sites.nth(&[region], draw).unwrap_or_default();
                        particles.extend(std::iter::repeat_n(pack(site, species as usize), count));
                    }
                }
            }
        }
        Ok(particles)
    }

    /// Draws the site of every particle of a placement, and adds those that fall in the window of `sites`.
    fn spread(
        &self,
        placement: &Placement,
        sites: &SitesByRegion,
        stream: impl Fn(usize) -> u64 + Sync,
        particles: &mut Vec<Packed>,
    ) -> Result<()> {
        let (species, name) = (placement.species, &self.species()[placement.species]);
        let (regions, listed) = (self.regions_for(placement), self.listed_sites(placement));
        let in_regions = regions.iter().map(|&region| &sites.regions[usize::from(region)]);
        let (room, own) = match &listed {
            Some(listed) => (listed.len(), listed.iter().filter(|site| sites.window.contains(site)).count()),
            None => in_regions.fold((0, 0), |(room, own), region| (room + region.all, own + region.own.len())),
        };
        let mean = self.mean_in(placement, room)?;
        let count = mean.ceil() as u64;
        if count > room as u64 * u64::from(MOST_PARTICLES_IN_SITE) {
            return Err(Error::crowded(format!(
                "{count} particles of {name} don't fit in the {room} sites where they are placed, as a site holds \
                 {MOST_PARTICLES_IN_SITE}; place fewer, or use more sites of a smaller spacing"
            )));
        }
        if own == 0 {
            return Ok(());
        }
        make_room(particles, (count as f64 * (own as f64 / room as f64)) as u64 * sites.replicates.len() as u64)?;
        for replicate in sites.replicates.clone() {
            let stream = stream(replicate);
            let anywhere = |draw| index_below(split_mix(stream, draw), room);
            let drawn =
                (0..round_at_random(mean, || stream) as usize).into_par_iter().with_min_len(1 << 14).map(|draw| {
                    let site = match &listed {
                        Some(listed) => Some(listed[anywhere(draw)]).filter(|site| sites.window.contains(site))?,
                        None => sites.nth(&regions, anywhere(draw))?,
                    };
                    Some(pack(replicate * sites.each + site, species))
                });
            // A list of known length is written in place.
            if own == room {
                particles.par_extend(drawn.map(Option::unwrap_or_default));
            } else {
                particles.par_extend(drawn.flatten_iter());
            }
        }
        Ok(())
    }
}

/// Random bits as a uniform number below `end`.
pub(super) fn index_below(bits: u64, end: usize) -> usize {
    ((u128::from(bits) * end as u128) >> 64) as usize
}

/// What a replicate draws from, for one purpose.
fn stream_of(seed: u64, replicate: usize, purpose: usize) -> u64 {
    split_mix(split_mix(split_mix(seed, 0), replicate), purpose)
}

/// Rounds `mean` up with the chance of its fraction, and otherwise down. `stream` is called only if there is a fraction.
fn round_at_random(mean: f64, stream: impl FnOnce() -> u64) -> u64 {
    /// No particle's place takes this draw of the stream.
    const DRAW: usize = u32::MAX as usize;
    let (whole, threshold) = (mean as u64, (mean.fract() * 2f64.powi(64)) as u64);
    whole + u64::from(threshold > 0 && split_mix(stream(), DRAW) < threshold)
}

fn make_room(particles: &mut Vec<Packed>, more: u64) -> Result<()> {
    check_limit("particles on one GPU at the start", particles.len() as u64 + more, MOST_AT_START)?;
    reserve(particles, usize::try_from(more).unwrap_or(usize::MAX))
}

/// The sites of each region that a range of planes has in each of its replicates.
struct SitesByRegion {
    replicates: Range<usize>,
    /// The sites in a replicate.
    each: usize,
    window: Range<usize>,
    regions: Vec<RegionSites>,
}

#[derive(Clone, Default)]
struct RegionSites {
    all: usize,
    /// Which of all are in the window.
    own: Range<usize>,
    /// Those sites. With one region there is no list.
    list: Vec<u32>,
}

impl SitesByRegion {
    fn new(model: &Model, planes: &Extent) -> Self {
        let (each, sites) = (planes.lattice.sites(), planes.sites());
        let window = sites.start % each..sites.start % each + sites.len().min(each);
        let mut regions = vec![RegionSites::default(); model.regions().len()];
        if model.site_regions.is_empty() {
            regions[0] = RegionSites { all: each, own: window.clone(), list: Vec::new() };
        }
        for (site, &region) in model.site_regions.iter().enumerate() {
            let RegionSites { all, own, list } = &mut regions[usize::from(region)];
            *all += 1;
            own.start += usize::from(site < window.start);
            own.end += usize::from(site < window.end);
            if window.contains(&site) {
                list.push(site as u32);
            }
        }
        Self { replicates: planes.replicates(), each, window, regions }
    }

    /// The site that has this number among all those of some regions, if it is in the window.
    fn nth(&self, regions: &[u8], mut index: usize) -> Option<usize> {
        for RegionSites { all, own, list } in regions.iter().map(|&region| &self.regions[usize::from(region)]) {
            if index < *all {
                return own.contains(&index).then(|| list.get(index - own.start).map_or(index, |&site| site as usize));
            }
            index -= all;
        }
        None
    }
}
