//! What is simulated: species, regions, reactions and the starting state.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::equation::Equation;
use super::law::Kinetics;
use super::names::Names;
use super::particle::Packed;
use super::placement::Placement;
use super::reaction::{Lone, ModelReaction};
use super::returns::RegionForm;
use super::schedule::Schedule;
use super::{AVOGADRO, Lattice, MOST_PARTICLES_IN_SITE, MOST_SPECIES_IN_SITE, Reaction, Shape};
use super::{check_not_negative, check_positive};
use crate::error::check_limit;
use crate::{Error, Result};

pub(super) const MOST_SPECIES: usize = 1 << 14;
pub(super) const MOST_REACTIONS: u64 = 1 << 14;
pub(super) const MOST_REGIONS: usize = 256;

/// How one species moves.
#[derive(Clone, Debug)]
pub(super) struct Mobility {
    pub(super) everywhere: f64,
    /// The regions that it may enter, or none for all.
    pub(super) confined_to: Vec<u8>,
    pub(super) directed: BTreeMap<[u8; 2], f64>,
}

impl Mobility {
    pub(super) fn between(&self, from: u8, to: u8) -> f64 {
        let within = |region| self.directed.get(&[region, region]).copied().unwrap_or(self.everywhere);
        let is_closed = from != to && !self.confined_to.is_empty() && self.confined_to.binary_search(&to).is_err();
        self.directed.get(&[from, to]).copied().unwrap_or(if is_closed { 0.0 } else { within(from).min(within(to)) })
    }

    pub(super) fn fastest(&self) -> f64 {
        self.directed.values().copied().fold(self.everywhere, f64::max)
    }
}

/// Species, regions, reactions and a starting state. A call that fails leaves the model as it was.
///
/// Species, regions and reactions are numbered from 0 in the order that they are added. Region 0 is named `outside`
/// and holds the sites that no other region has taken. A model has at most 16,384 species, 16,384 reactions and
/// 256 regions. The [module](super) has an example.
#[derive(Clone, Debug)]
pub struct Model {
    pub(super) lattice: Option<Lattice>,
    /// The particles that one mole a litre puts in a site or in the well-mixed volume.
    /// Without a volume it is `None`, and amounts are counts.
    pub(super) particles_per_molar: Option<f64>,
    pub(super) timestep: Option<f64>,
    pub(super) species: Names,
    pub(super) mobility: Vec<Mobility>,
    pub(super) regions: Names,
    /// Empty while there is one region.
    pub(super) site_regions: Vec<u8>,
    pub(super) reactions: Vec<ModelReaction>,
    pub(super) placements: Vec<Placement>,
    /// Particles with which every replicate starts, in the same sites.
    pub(super) fixed_particles: Vec<Packed>,
    /// The mean count in a site, by region and species.
    pub(super) held: BTreeMap<(u8, u32), f64>,
    /// Whether rates are those within a site, and not those that a well-mixed experiment measures.
    pub(super) has_site_rates: bool,
    /// Whether a step that is known to give a large error is accepted.
    pub(super) allows_coarse_steps: bool,
    /// Whether it goes on from a run of format 1, which let reactions and placements leave a species' regions, and which
    /// rounded amounts to the nearest count.
    pub(super) is_first_format: bool,
    /// Whether it goes on from a well-mixed run that added up all its rates at every firing, however many they are.
    pub(super) is_always_linear: bool,
    pub(super) region_forms: OnceLock<Vec<RegionForm>>,
    pub(super) kinetics: Kinetics,
    pub(super) schedule: Schedule,
}

impl Model {
    /// An empty model in a well-mixed volume that is not given. Rates of every order are then in events a second for
    /// each combination of reactants, as if Ω were 1 in the table of [`Reaction`].
    pub fn well_mixed() -> Self {
        let mut regions = Names::new("region");
        regions.add("outside", MOST_REGIONS).expect("the name is plain");
        Self {
            lattice: None,
            particles_per_molar: None,
            timestep: None,
            species: Names::new("species"),
            mobility: Vec::new(),
            regions,
            site_regions: Vec::new(),
            reactions: Vec::new(),
            placements: Vec::new(),
            fixed_particles: Vec::new(),
            held: BTreeMap::new(),
            has_site_rates: false,
            allows_coarse_steps: false,
            is_first_format: false,
            is_always_linear: false,
            region_forms: OnceLock::new(),
            kinetics: Kinetics::default(),
            schedule: Schedule::default(),
        }
    }

    /// An empty model in a well-mixed volume of this many litres.
    pub fn well_mixed_in(litres: f64) -> Result<Self> {
        Ok(Self { particles_per_molar: Some(check_positive("the volume", litres)? * AVOGADRO), ..Self::well_mixed() })
    }

    /// An empty model on a lattice.
    pub fn on(lattice: Lattice) -> Self {
        Self { lattice: Some(lattice), particles_per_molar: Some(lattice.particles_per_molar()), ..Self::well_mixed() }
    }

    /// The lattice, unless the model is well mixed.
    pub fn lattice(&self) -> Option<&Lattice> {
        self.lattice.as_ref()
    }

    /// The names of the species, by number.
    pub fn species(&self) -> &[String] {
        self.species.all()
    }

    /// The names of the regions, by number.
    pub fn regions(&self) -> &[String] {
        self.regions.all()
    }

    /// The equations of the reactions, by number.
    pub fn equations(&self) -> impl ExactSizeIterator<Item = &str> {
        self.reactions.iter().map(|reaction| reaction.equation.text.as_str())
    }

    /// Adds a species that diffuses everywhere with this constant, in m²/s, and returns its number.
    pub fn add_species(&mut self, name: &str, diffusion: f64) -> Result<usize> {
        let everywhere = check_not_negative(format_args!("the diffusion constant of {name}"), diffusion)?;
        let number = self.species.add(name, MOST_SPECIES)?;
        self.mobility.push(Mobility { everywhere, confined_to: Vec::new(), directed: BTreeMap::new() });
        Ok(number)
    }

    /// Adds a region, which takes the sites of `shape` from any earlier region, and returns its number.
    pub fn add_region(&mut self, name: &str, shape: &Shape) -> Result<usize> {
        shape.check_fits(&self.needs_lattice("a region")?)?;
        let number = self.regions.add(name, MOST_REGIONS)?;
        self.site_regions.resize(shape.mask().len(), 0);
        for (region, &is_inside) in self.site_regions.iter_mut().zip(shape.mask()) {
            if is_inside {
                *region = number as u8;
            }
        }
        self.region_forms.take();
        Ok(number)
    }

    /// Replaces all regions, `outside` too. `site_regions` has the number of each site's.
    #[cfg(feature = "model-files")]
    pub(super) fn set_regions(&mut self, names: &[String], site_regions: Vec<u8>) -> Result<()> {
        self.regions = Names::new("region");
        names.iter().try_for_each(|name| self.regions.add(name, MOST_REGIONS).map(drop))?;
        self.site_regions = if names.len() > 1 { site_regions } else { Vec::new() };
        Ok(())
    }

    /// Keeps a species out of all regions but these. By default it is then placed, and made by reactions, only in them.
    /// A reaction or a placement that would put it elsewhere is refused when a simulation starts.
    pub fn confine(&mut self, species: &str, regions: &[&str]) -> Result<()> {
        self.mobility[self.species.find(species)?].confined_to = self.find_regions(regions)?;
        Ok(())
    }

    /// Sets the diffusion constant, in m²/s, for hops from one region to another, or within one if the two are the
    /// same.
    ///
    /// It overrides [`confine`](Self::confine). Between two regions the default is the lower of their own constants.
    pub fn set_diffusion(&mut self, species: &str, from: &str, to: &str, diffusion: f64) -> Result<()> {
        let route = [self.regions.find(from)? as u8, self.regions.find(to)? as u8];
        let diffusion = check_not_negative(format_args!("the diffusion constant of {species}"), diffusion)?;
        self.mobility[self.species.find(species)?].directed.insert(route, diffusion);
        Ok(())
    }

    /// Adds a reaction between species that have been added, and returns its number.
    pub fn add_reaction(&mut self, reaction: Reaction) -> Result<usize> {
        let regions: Vec<_> = reaction.regions.iter().map(String::as_str).collect();
        self.add_equation(Equation::parse(&reaction.equation, &self.species)?, reaction.rate, &regions)
    }

    pub(super) fn add_equation(&mut self, equation: Equation, rate: f64, regions: &[&str]) -> Result<usize> {
        check_limit("reactions in a model", self.reactions.len() as u64 + 1, MOST_REACTIONS)?;
        let rate = check_not_negative(format_args!("the rate of `{}`", equation.text), rate)?;
        let made = || equation.changes.iter().map(|&(_, change)| change.max(0) as u64).filter(|&copies| copies > 0);
        if self.lattice.is_some() {
            let what = |things| format!("{things} that `{}` makes in one site", equation.text);
            check_limit(what("particles"), made().sum(), MOST_PARTICLES_IN_SITE.into())?;
            check_limit(what("species"), made().count() as u64, MOST_SPECIES_IN_SITE as u64)?;
        }
        self.reactions.push(ModelReaction {
            equation,
            rate,
            regions: self.find_regions(regions)?,
            lone: Lone::default(),
            law: None,
        });
        Ok(self.reactions.len() - 1)
    }

    /// Holds a species at a concentration in a region. At the start and after each step, its count in each site of the
    /// region is drawn afresh from a Poisson distribution, whose mean may be at most 500.
    pub fn hold(&mut self, species: &str, region: &str, concentration: f64) -> Result<()> {
        self.needs_lattice("holding a concentration")?;
        let key = (self.regions.find(region)? as u8, self.species.find(species)? as u32);
        let mean = self.held_mean(key, concentration)?;
        let others = self.held.range((key.0, 0)..=(key.0, u32::MAX)).filter(|&(&other, _)| other != key).count();
        check_limit(format_args!("species held in {region}"), others as u64 + 1, MOST_SPECIES_IN_SITE as u64)?;
        self.held.insert(key, mean);
        Ok(())
    }

    /// The mean count in a site of a region where a species is held at this concentration.
    pub(super) fn held_mean(&self, (region, species): (u8, u32), concentration: f64) -> Result<f64> {
        let mean = check_not_negative("a concentration", concentration)? * self.particles_per_molar.unwrap_or(1.0);
        let (region, species) = (&self.regions()[usize::from(region)], &self.species()[species as usize]);
        let what = format_args!("particles in a site of {region} at this concentration of {species}");
        check_limit(what, mean.ceil() as u64, u64::from(MOST_PARTICLES_IN_SITE / 2))?;
        Ok(mean)
    }

    /// The numbers of these regions, in ascending order.
    pub(super) fn find_regions(&self, names: &[&str]) -> Result<Vec<u8>> {
        let mut numbers = names.iter().map(|name| Ok(self.regions.find(name)? as u8)).collect::<Result<Vec<_>>>()?;
        numbers.sort_unstable();
        numbers.dedup();
        Ok(numbers)
    }

    /// `chosen`, or all regions if it is empty.
    pub(super) fn or_all_regions(&self, chosen: &[u8]) -> Vec<u8> {
        if chosen.is_empty() { (0..=u8::MAX).take(self.regions().len()).collect() } else { chosen.to_vec() }
    }

    pub(super) fn needs_lattice(&self, what: &str) -> Result<Lattice> {
        self.lattice.ok_or_else(|| self.no_lattice(what))
    }

    pub(super) fn no_lattice(&self, what: &str) -> Error {
        Error::invalid(format!("{what} needs a lattice, and this model is well mixed"))
    }

    pub(super) fn frequency(&self, reaction: &ModelReaction) -> f64 {
        reaction.frequency(self.particles_per_molar.unwrap_or(1.0))
    }
}
