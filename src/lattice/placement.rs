//! What a model says of its starting state: how much of each species there is, and where.

use std::collections::HashMap;

use super::{MOST_PARTICLES_IN_SITE, Model, Shape, check_not_negative};
use crate::error::check_limit;
use crate::{Error, Result};

/// The most particles of one species in a replicate.
pub(super) const LARGEST_COUNT: u64 = i32::MAX as u64;
/// How much of a species there is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Amount {
    /// This many particles.
    Count(u64),
    /// This many moles a litre, as a [mean](Self::Mean).
    Concentration(f64),
    /// This many particles on average. Each replicate rounds up with the chance of the fraction, and otherwise down.
    Mean(f64),
}

#[derive(Clone, Debug)]
pub(super) struct Placement {
    pub(super) species: usize,
    amount: Amount,
    site: Option<usize>,
    pub(super) within: Option<Shape>,
    /// With none, it is in those where the species may be.
    regions: Vec<u8>,
}

impl Model {
    /// Adds particles to the starting state, spread uniformly over these regions. With none named, they go to the
    /// regions that the species is confined to, or else everywhere. Each replicate draws its own places.
    pub fn place(&mut self, species: &str, amount: Amount, regions: &[&str]) -> Result<()> {
        let placement = Placement {
            species: self.species.find(species)?,
            amount,
            site: None,
            within: None,
            regions: self.find_regions(regions)?,
        };
        let sites = self.lattice.map_or(1, |lattice| lattice.sites());
        self.mean_in(&placement, if regions.is_empty() && self.site_regions.is_empty() { sites } else { 1 })?;
        self.placements.push(placement);
        Ok(())
    }

    /// Like [`place`](Self::place), over those sites of `shape` that are in the regions. A concentration is that in these sites.
    pub fn place_within(&mut self, species: &str, amount: Amount, shape: &Shape, regions: &[&str]) -> Result<()> {
        shape.check_fits(&self.needs_lattice("placing within a shape")?)?;
        let (species, regions) = (self.species.find(species)?, self.find_regions(regions)?);
        let placement = Placement { species, amount, site: None, within: Some(shape.clone()), regions };
        self.mean_in(&placement, 1)?;
        self.placements.push(placement);
        Ok(())
    }

    /// Adds particles to one site of the starting state.
    pub fn place_at(&mut self, species: &str, count: u64, site: [usize; 3]) -> Result<()> {
        let site = Some(self.needs_lattice("placing at a site")?.index_of(site)?);
        check_limit("particles in one site", count, MOST_PARTICLES_IN_SITE.into())?;
        let (species, amount) = (self.species.find(species)?, Amount::Count(count));
        self.placements.push(Placement { species, amount, site, within: None, regions: Vec::new() });
        Ok(())
    }

    pub(super) fn regions_for(&self, Placement { species, regions, .. }: &Placement) -> Vec<u8> {
        self.or_all_regions(if regions.is_empty() { &self.mobility[*species].confined_to } else { regions })
    }

    /// The sites of a placement that has a site or a shape, in ascending order.
    pub(super) fn listed_sites(&self, placement: &Placement) -> Option<Vec<usize>> {
        let Some(shape) = &placement.within else { return placement.site.map(|site| vec![site]) };
        let regions = self.regions_for(placement);
        let is_allowed = |site| regions.binary_search(self.site_regions.get(site).unwrap_or(&0)).is_ok();
        Some((0..shape.mask().len()).filter(|&site| shape.mask()[site] && is_allowed(site)).collect())
    }

    /// Fails if it would put a species outside its regions, or has a shape that misses them.
    pub(super) fn check_placement(
        &self,
        placement @ Placement { species, site, regions, .. }: &Placement,
    ) -> Result<()> {
        if self.listed_sites(placement).is_some_and(|sites| sites.is_empty()) {
            let name = &self.species()[*species];
            return Err(Error::invalid(format!("{name} is placed within a shape that has no site in its regions")));
        }
        let of_site = site.map(|site| self.site_regions.get(site).copied().unwrap_or(0));
        regions
            .iter()
            .copied()
            .chain(of_site)
            .try_for_each(|region| self.check_may_be(*species, region, "the model would place"))
    }

    /// The mean count of a placement over this many sites.
    pub(super) fn mean_in(&self, placement: &Placement, sites: usize) -> Result<f64> {
        let mean = match (placement.amount, self.particles_per_molar) {
            (Amount::Count(count), _) => count as f64,
            (Amount::Mean(mean), _) => check_not_negative("a mean count", mean)?,
            (Amount::Concentration(molar), Some(per_molar)) => {
                check_not_negative("a concentration", molar)? * per_molar * sites as f64
            }
            (Amount::Concentration(_), None) => {
                return Err(Error::invalid("a concentration needs a lattice or a well-mixed volume"));
            }
        };
        let most = if let Amount::Count(count) = placement.amount { count } else { mean.ceil() as u64 };
        check_limit(format_args!("particles of {}", self.species()[placement.species]), most, LARGEST_COUNT)?;
        Ok(if self.is_first_format { mean.round() } else { mean })
    }

    /// The mean particles in a site at the start, by species and region, where each region has this many `sites`.
    pub(super) fn starting_densities(&self, sites: impl Fn(u8) -> usize) -> HashMap<(u32, u8), f64> {
        let mut densities = HashMap::new();
        for placement @ Placement { species, .. } in &self.placements {
            let regions = self.regions_for(placement);
            let room: usize = regions.iter().map(|&region| sites(region)).sum();
            let filled = self.listed_sites(placement).map_or(room, |sites| sites.len());
            let density = self.mean_in(placement, filled).unwrap_or(0.0) / room.max(1) as f64;
            for region in regions {
                *densities.entry((*species as u32, region)).or_default() += density;
            }
        }
        densities.extend(self.held.iter().map(|(&(region, species), &mean)| ((species, region), mean)));
        densities
    }
}
