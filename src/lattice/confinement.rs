//! Keeping each species within its regions.

use super::reaction::ModelReaction;
use super::{Counts, Model};
use crate::{Error, Result};

impl Model {
    /// Whether a species may be in a region: it is not confined, or is confined to it, or has been given a way in.
    pub(super) fn may_be(&self, species: usize, region: u8) -> bool {
        let mobility = &self.mobility[species];
        let leads_in = |(&[from, to], &diffusion): (&[u8; 2], &f64)| to == region && from != to && diffusion > 0.0;
        let is_listed = mobility.confined_to.is_empty() || mobility.confined_to.binary_search(&region).is_ok();
        is_listed || self.is_first_format || mobility.directed.iter().any(leads_in)
    }

    /// Fails unless a species may be in a region. `how` says how it would get there.
    pub(super) fn check_may_be(&self, species: usize, region: u8, how: impl std::fmt::Display) -> Result<()> {
        if self.may_be(species, region) {
            return Ok(());
        }
        let (name, region) = (&self.species()[species], &self.regions()[usize::from(region)]);
        Err(Error::invalid(format!("{how} {name} in {region}, which is not among the regions of {name}")))
    }

    /// The regions where a reaction fires: those that it names, or else all, in which its reactants and products may be.
    pub(super) fn regions_of(&self, reaction: &ModelReaction) -> Vec<u8> {
        let species = || reaction.equation.reactants.iter().copied().chain(reaction.equation.products());
        let mut regions = self.or_all_regions(&reaction.regions);
        regions.retain(|&region| species().all(|species| self.may_be(species as usize, region)));
        regions
    }

    /// Fails if a reaction names a region where it would make what may not be there, or if it can fire nowhere.
    pub(super) fn check_reaction(&self, reaction: &ModelReaction) -> Result<()> {
        let (equation, text) = (&reaction.equation, &reaction.equation.text);
        let has_reactants =
            |&&region: &&u8| equation.reactants.iter().all(|&species| self.may_be(species as usize, region));
        for &region in reaction.regions.iter().filter(has_reactants) {
            let how = format_args!("`{text}` would make");
            equation.products().try_for_each(|species| self.check_may_be(species as usize, region, how))?;
        }
        if self.regions_of(reaction).is_empty() {
            let among = if reaction.regions.is_empty() { "no region" } else { "none of its regions" };
            return Err(Error::invalid(format!(
                "`{text}` can happen nowhere, as {among} may hold all its reactants and products; a reaction stays within \
                 one site, so let them share a region"
            )));
        }
        Ok(())
    }

    /// Fails if anything would put a species outside its regions.
    pub(super) fn check_confinement(&self) -> Result<()> {
        for reaction in &self.reactions {
            self.check_reaction(reaction)?;
        }
        for placement in &self.placements {
            self.check_placement(placement)?;
        }
        for &(region, species) in self.held.keys() {
            self.check_may_be(species as usize, region, "the model would hold")?;
        }
        Ok(())
    }

    pub(super) fn has_confined_species(&self) -> bool {
        self.mobility.iter().any(|mobility| !mobility.confined_to.is_empty())
    }

    /// Fails if these counts have a species outside its regions.
    pub(super) fn check_counts(&self, counts: &Counts) -> Result<()> {
        for replicate in 0..counts.replicates() {
            for region in 0..self.regions().len() {
                for (species, &count) in counts.in_region(replicate, region).unwrap_or_default().iter().enumerate() {
                    if count > 0 {
                        self.check_may_be(species, region as u8, "changing the particles or the regions has left")?;
                    }
                }
            }
        }
        Ok(())
    }
}
