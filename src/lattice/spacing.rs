//! Making a rate of order 2 mean the same at any spacing.
//!
//! A pair reacts only while it shares a site, and the pairs that have reacted are missing there. So a site rate κ gives the
//! well-mixed rate k = κ / (1 + κ G / h), where h is the pair's hops a second each way, and G counts how often a pair
//! that has met meets again (Erban and Chapman, 2009). The share s = k G / h says how near k is to what diffusion allows.
//!
//! At the start no pairs are missing yet. So G begins at zero, and counts only the returns that there has been time for.
//!
//! | Case | Treatment |
//! |---|---|
//! | Open space | G is 0.25 for dilute reactants. It is computed for the lattice's own size and shape. |
//! | Dense reactants | A pair that other reactions soon break up meets less often, so G is lower. That is reckoned from the starting amounts. |
//! | The start of a run | Site rates begin near k, and are raised whenever the number of steps has doubled. |
//! | A membrane or a filament | The faces that a species cannot cross are averaged over the region. Two for each site give the G of a sheet and four that of a line, and G is interpolated between those. |
//! | Only one reactant is confined to a membrane | Each has its own G, weighted by its diffusion constant. The result is the molar rate for the partner's concentration in those sites. |
//! | 2 A | s is that of two species with the rate 2 k. |
//! | Several reactions of one pair | Their s add up. One that uses up neither reactant adds nothing. |
//! | A reaction whose reverse is in the model | Both are raised by the same factor, so their equilibrium stays where it is. |
//! | s > 0.95 | No rate in a site can reach k. The model is refused, with a spacing at which one can. |
//! | s would move by over 0.15 from its middle value, while reactants that are used up fall to a tenth | No one rate in a site holds throughout. The model is refused in the same way. |
//! | Neither reactant moves | The rate is used as it is. |

use std::collections::{HashMap, HashSet};

use super::reaction::ModelReaction;
use super::returns::{History, RegionForm, Returns, region_forms};
use super::{Lattice, Model};
use crate::{Error, Result};

/// Beyond this share, site rates would be over twenty times the given ones, and the steps as much shorter.
const LARGEST_SHARE: f64 = 0.95;

/// G grows as the reactants thin out, and the rate falls with that. This is the most by which it may be off at either end.
const LARGEST_DRIFT: f64 = 0.15;

/// The lasting site rate is right when this fraction of the reactants is left.
const MIDDLE: f64 = 0.3;

/// The loss of a pair whose partners are all made later: it comes about 24 sites apart.
const UNKNOWN_LOSS: f64 = 0.012;

/// A reaction in one region, with its events a second in a site for each combination of reactants.
pub(super) struct SiteRate<'m> {
    pub(super) reaction: &'m ModelReaction,
    pub(super) number: usize,
    pub(super) region: u8,
    pub(super) frequency: f64,
}

/// The rates at which a particle is used up by reactions.
#[derive(Clone, Copy, Default)]
struct Losses {
    /// With partners whose amount lasts, or with none.
    steady: f64,
    /// At the start, with partners that are used up themselves.
    fading: f64,
}

/// One of the two species of a pair.
#[derive(Clone, Copy, Default)]
struct Member {
    /// Its fraction of the pair's hops.
    fraction: f64,
    /// The mean number of a site's faces that it cannot cross.
    walls: f64,
}

/// The s of the module's comment once it has stopped rising.
#[derive(Default)]
struct LastingShare {
    value: f64,
    /// How far it is from that value at either end, as reactants are used up.
    drift: f64,
}

/// How two species meet in a region. Its rates are for each hop that they make one way.
#[derive(Clone, Copy, Default)]
struct Pair {
    /// The rate of the reactions that use either of them up.
    rate: f64,
    /// Those of both species together.
    losses: Losses,
    members: [Member; 2],
    sites: usize,
    /// The hops a second each way.
    hops: f64,
}

impl Pair {
    /// The share after `seconds`, with the fraction `left` of the partners that are used up, were the spacing multiplied
    /// by `coarsening`.
    fn share(&self, returns: &mut Returns, (seconds, left): (f64, f64), coarsening: f64) -> f64 {
        let loss = (self.losses.steady + left * self.losses.fading) * coarsening * coarsening;
        let history = History { loss: if loss > 0.0 { loss } else { UNKNOWN_LOSS }, age: seconds * self.hops };
        let returns =
            self.members.iter().map(|&Member { fraction, walls }| fraction * returns.among(self.sites, walls, history));
        returns.sum::<f64>() * self.rate / coarsening
    }

    fn share_after(&self, returns: &mut Returns, seconds: f64) -> f64 {
        let half_lives = (self.losses.fading / 2.0 * self.hops * seconds).min(f64::MAX);
        self.share(returns, (seconds, (1.0 + half_lives).recip().max(MIDDLE)), 1.0)
    }

    fn lasting_share(&self, returns: &mut Returns, coarsening: f64) -> LastingShare {
        let [start, middle, late] =
            [1.0, MIDDLE, 0.1].map(|left| self.share(returns, (f64::INFINITY, left), coarsening));
        LastingShare { value: middle, drift: (middle - start).max(late - middle) }
    }
}

impl Model {
    /// Declares that rates of order 2 are those within one site, as Lattice Microbes takes them, so that they are not
    /// corrected for the spacing. What they amount to then depends on the spacing and on diffusion.
    pub fn use_site_rates(&mut self) -> Result<()> {
        self.needs_lattice("a rate in a site")?;
        self.has_site_rates = true;
        Ok(())
    }

    /// The regions as they were when this was first called. A hook that moves sites changes no rate.
    pub(super) fn region_forms(&self, lattice: &Lattice) -> &[RegionForm] {
        self.region_forms.get_or_init(|| region_forms(lattice, &self.site_regions, self.regions().len()))
    }

    /// Each reaction that can fire on a lattice, in each region where it can, at the rate that lasts.
    pub(super) fn site_rates(&self) -> Result<Vec<SiteRate<'_>>> {
        self.site_rates_after(f64::INFINITY)
    }

    /// The result of [`site_rates`](Self::site_rates), given the frequencies that an earlier call worked out.
    pub(super) fn known_site_rates(&self, frequencies: &[f64]) -> Result<Vec<SiteRate<'_>>> {
        let rates = self.uncorrected_rates()?.into_iter().zip(frequencies);
        Ok(rates.map(|(rate, &frequency)| SiteRate { frequency, ..rate }).collect())
    }

    fn uncorrected_rates(&self) -> Result<Vec<SiteRate<'_>>> {
        let mut rates = Vec::new();
        for (number, reaction) in self.reactions.iter().enumerate().filter(|(_, reaction)| reaction.rate > 0.0) {
            let frequency = self.frequency(reaction);
            rates.extend(self.regions_of(reaction).into_iter().map(|region| SiteRate {
                reaction,
                number,
                region,
                frequency,
            }));
            crate::error::check_limit(
                "reactions times the regions that they happen in",
                rates.len() as u64,
                super::tables::MOST_CHANNELS,
            )?;
        }
        Ok(rates)
    }

    /// The site rates `seconds` after the start. They rise towards those that last.
    pub(super) fn site_rates_after(&self, seconds: f64) -> Result<Vec<SiteRate<'_>>> {
        let mut rates = self.uncorrected_rates()?;
        let Some(lattice) = self.lattice.filter(|_| !self.has_site_rates) else { return Ok(rates) };
        let (pairs, returns) = (self.pairs(&lattice, &rates), &mut Returns::on(&lattice));
        let present: HashSet<_> = rates.iter().map(|rate| (rate.reaction.equation.sides(), rate.region)).collect();
        let mut worst = None::<(f64, &ModelReaction)>;
        for SiteRate { reaction, region, frequency, .. } in &mut rates {
            // A pair that a reaction sets free may react again at once. Scaling both directions alike makes up for that,
            // and leaves their equilibrium where it is.
            let [reactants, products] = reaction.equation.sides();
            let [forward, backward] = [&reactants, &products].map(|pair| pairs.get(&(pair.as_slice(), *region)));
            let is_reversed =
                reactants != products && present.contains(&([products.clone(), reactants.clone()], *region));
            let each = forward.into_iter().chain(backward.filter(|_| is_reversed));
            if seconds.is_finite() {
                *frequency /= 1.0 - each.map(|pair| pair.share_after(returns, seconds)).sum::<f64>();
                continue;
            }
            let mut share = |coarsening| {
                let mut sum = LastingShare::default();
                for pair in each.clone() {
                    let LastingShare { value, drift } = pair.lasting_share(returns, coarsening);
                    sum.value += value;
                    sum.drift += drift;
                }
                sum
            };
            let LastingShare { value: own, drift } = share(1.0);
            *frequency /= 1.0 - own;
            if forward.is_some() && (own > LARGEST_SHARE || drift > LARGEST_DRIFT) {
                // The margin is for G, which changes a little with the lattice's size.
                let mut coarser = std::iter::successors(Some(1.0), |coarsening| Some(1.05 * coarsening)).take(1000);
                let enough = coarser.find(|&coarsening| {
                    let LastingShare { value: own, drift } = share(coarsening);
                    own <= 0.8 && drift <= 0.8 * LARGEST_DRIFT
                });
                let enough = enough.unwrap_or(f64::MAX);
                if worst.is_none_or(|(most, _)| most < enough) {
                    worst = Some((enough, reaction));
                }
            }
        }
        match worst {
            Some((coarsening, reaction)) => Err(out_of_reach(reaction, lattice.spacing * coarsening)),
            None => Ok(rates),
        }
    }

    /// The pairs that move, and that reactions use up, in each region.
    fn pairs<'m>(&self, lattice: &Lattice, rates: &[SiteRate<'m>]) -> HashMap<(&'m [u32], u8), Pair> {
        let (mut pairs, mut losses) = (HashMap::<_, Pair>::new(), HashMap::<_, Losses>::new());
        if rates.iter().all(|rate| rate.reaction.equation.reactants.len() < 2) {
            return pairs;
        }
        let region_forms = self.region_forms(lattice);
        let densities = self.starting_densities(|region| region_forms[usize::from(region)].sites);
        let uses_up = |reaction: &ModelReaction, species| {
            reaction.equation.changes.iter().any(|&(other, change)| other == species && change < 0)
        };
        for &SiteRate { reaction, region, frequency, .. } in rates {
            let reactants = &reaction.equation.reactants;
            for (index, &species) in reactants.iter().enumerate().filter(|&(_, &species)| uses_up(reaction, species)) {
                let partner = reactants.get(1 - index).copied();
                let density = partner.map_or(1.0, |partner| densities.get(&(partner, region)).copied().unwrap_or(0.0));
                let fades = partner
                    .is_some_and(|partner| uses_up(reaction, partner) && !self.held.contains_key(&(region, partner)));
                let own = losses.entry((species, region)).or_default();
                if fades {
                    own.fading += frequency * density;
                } else {
                    own.steady += frequency * density;
                }
            }
        }
        for &SiteRate { reaction, region, frequency, .. } in rates {
            let species @ &[first, second] = &reaction.equation.reactants[..] else { continue };
            let RegionForm { sites, faces } = &region_forms[usize::from(region)];
            let members = [first, second].map(|species| {
                let mobility = &self.mobility[species as usize];
                let is_closed = |to: usize| to == self.regions().len() || mobility.between(region, to as u8) == 0.0;
                let walls = faces.iter().enumerate().filter(|&(to, &count)| count > 0.0 && is_closed(to));
                (
                    mobility.between(region, region) / (lattice.spacing * lattice.spacing),
                    walls.map(|(_, count)| count).sum(),
                )
            });
            let hops = members[0].0 + members[1].0;
            if hops > 0.0 && (uses_up(reaction, first) || uses_up(reaction, second)) {
                let pair = pairs.entry((species, region)).or_default();
                // A species meets itself in twice as many ways as its rate counts.
                pair.rate += if first == second { 2.0 * frequency } else { frequency } / hops;
                let [one, other] =
                    [first, second].map(|species| losses.get(&(species, region)).copied().unwrap_or_default());
                pair.losses =
                    Losses { steady: (one.steady + other.steady) / hops, fading: (one.fading + other.fading) / hops };
                pair.members = members.map(|(own, walls)| Member { fraction: own / hops, walls });
                (pair.sites, pair.hops) = (*sites, hops);
            }
        }
        pairs
    }
}

fn out_of_reach(reaction: &ModelReaction, enough_metres: f64) -> Error {
    let nanometres = enough_metres * 1e9;
    let unit = 10f64.powf(nanometres.log10().floor() - 1.0);
    Error::invalid(format!(
        "`{}` is too fast for this spacing: its reactants meet in a site too seldom for any rate there to give the one \
         asked for; use a spacing of {} nm or more, or declare that the rates are per site",
        reaction.equation.text,
        super::tidy((nanometres / unit).ceil() * unit),
    ))
}
