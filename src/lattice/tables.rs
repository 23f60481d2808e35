//! A model as the integers that the lattice kernels read, for one length of step and a stretch of the run.
//!
//! Only +, −, × and ÷ make them, so every host makes the same ones. `shaders/lattice/lib/tables.wgsl` has their layout.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::course::Course;
use super::model::Mobility;
use super::spacing::SiteRate;
use super::{MOST_PARTICLES_IN_SITE, Model};
use crate::error::check_limit;
use crate::{Array, Gpu, Result};

/// A chance of 1, in the units of the bounds.
const CERTAIN: u32 = 1 << 24;
/// The words of a species' traits that bound its chance to react.
const SINGLE_CHANCE: usize = 2;
const PAIR_CHANCE: usize = 3;
const TWO_TO_32: f64 = (1u64 << 32) as f64;
const MOST_WORDS: u64 = 1 << 24;
pub(super) const MOST_CHANNELS: u64 = 1 << 21;

/// Site rates that have all reached this fraction of those that last are replaced by them.
const RISEN: f64 = 0.98;

pub(super) struct Tables {
    /// The seconds in a step.
    pub(super) step: f64,
    /// The steps of a run that these are for.
    pub(super) steps: Range<u64>,
    pub(super) traits: Array<[u32; 4]>,
    pub(super) channels: Array<[u32; 4]>,
    pub(super) lists: Array<u32>,
    pub(super) region_count: u32,
    /// Whether an empty site can gain particles.
    pub(super) has_sources: bool,
    /// The most events in a step, for one set of reactants.
    pub(super) most_events: f64,
}

impl Tables {
    /// For the next steps of a run, which take `step` seconds.
    pub(super) fn new(gpu: &Gpu, course @ Course { model, .. }: &Course, spacing: f64, step: f64) -> Result<Self> {
        let regions = model.or_all_regions(&[]);
        let mut builder = Builder { traits: Vec::new(), lists: vec![0; 2 * regions.len()] };
        builder.add_hops(&model.mobility, &regions, step / (spacing * spacing))?;
        builder.add_held(model, &regions)?;
        let (rates, steps) = rates_from(course)?;
        let channels = builder.add_reactions(&rates, step)?;
        let has_sources = builder.lists.iter().step_by(2).take(regions.len()).any(|&chance| chance > 0);
        let (traits, channels, lists) =
            (gpu.upload(&builder.traits)?, gpu.upload(&channels)?, gpu.upload(&builder.lists)?);
        let most_events = rates.iter().map(|rate| rate.frequency * step).fold(0.0, f64::max);
        Ok(Self { step, steps, traits, channels, lists, region_count: regions.len() as u32, has_sources, most_events })
    }
}

/// The site rates for a run's next step, and the steps that they hold for. While they still rise, that is from one power of
/// two to the next, so that they don't depend on how a run is divided.
fn rates_from(course @ Course { model, step: done, .. }: &Course) -> Result<(Vec<SiteRate<'_>>, Range<u64>)> {
    let (lasting, end) = (course.site_rates()?, (done + 1).next_power_of_two());
    let early = model.site_rates_after((end / 2 + end) as f64 / 2.0 * model.timestep.unwrap_or_default())?;
    let has_risen = early.iter().zip(&lasting).all(|(early, lasting)| early.frequency >= RISEN * lasting.frequency);
    Ok(if has_risen { (lasting, end / 2..u64::MAX) } else { (early, end / 2..end) })
}

struct Builder {
    traits: Vec<[u32; 4]>,
    lists: Vec<u32>,
}

impl Builder {
    /// Appends to the lists, and says where.
    fn append(&mut self, words: impl IntoIterator<Item = u32>) -> Result<u32> {
        let start = self.lists.len() as u32;
        self.lists.extend(words);
        check_limit("words in the tables of a model's diffusion and reactions", self.lists.len() as u64, MOST_WORDS)?;
        Ok(start)
    }

    fn append_counted(&mut self, words: Vec<u32>) -> Result<u32> {
        self.append([words.len() as u32].into_iter().chain(words))
    }

    /// Species that move alike share their thresholds between regions.
    fn add_hops(&mut self, species: &[Mobility], regions: &[u8], chance_per_diffusion: f64) -> Result<()> {
        let threshold = |diffusion: f64| ((diffusion * chance_per_diffusion).min(0.5) * TWO_TO_32).round() as u32;
        let mut known = HashMap::new();
        for mobility in species {
            let mut matrix = 0;
            if !mobility.confined_to.is_empty() || !mobility.directed.is_empty() {
                let directed: Vec<_> = mobility.directed.iter().map(|(route, &d)| (route, threshold(d))).collect();
                let key = (threshold(mobility.everywhere), &mobility.confined_to, directed);
                let row = |from| regions.iter().map(move |&to| threshold(mobility.between(from, to)));
                matrix = match known.get(&key) {
                    Some(&shared) => shared,
                    None => self.append(regions.iter().copied().flat_map(row))?,
                };
                known.insert(key, matrix);
            }
            self.traits.push([threshold(mobility.fastest()), matrix, 0, 0]);
        }
        Ok(())
    }

    fn add_held(&mut self, model: &Model, regions: &[u8]) -> Result<()> {
        for &region in regions {
            let mut list = vec![0];
            for (&(_, species), &mean) in model.held.range((region, 0)..=(region, u32::MAX)) {
                list[0] += 1;
                list.extend([species, self.append_counted(poisson_thresholds(mean))?]);
            }
            self.lists[2 * usize::from(region)] = if list[0] > 0 { CERTAIN } else { 0 };
            self.lists[2 * usize::from(region) + 1] = self.append(list)?;
        }
        Ok(())
    }

    /// Returns the hash table of channels, which is at most a quarter full unless it is very large.
    fn add_reactions(&mut self, rates: &[SiteRate<'_>], step: f64) -> Result<Vec<[u32; 4]>> {
        let mut channels = BTreeMap::<(u32, u8), Vec<(f64, u32)>>::new();
        for of_reaction in rates.chunk_by(|one, other| std::ptr::eq(one.reaction, other.reaction)) {
            let reaction = of_reaction[0].reaction;
            // The kernel starts at the end, so reactants leave before products arrive.
            let mut changes = reaction.equation.changes.clone();
            changes.sort_by_key(|&(_, change)| change < 0);
            let changes = changes.iter().map(|&(species, change)| species << 16 | u32::from(change as u16));
            let changes = self.append_counted(changes.collect())?;
            for rate in of_reaction {
                channels
                    .entry((reaction.equation.key(), rate.region))
                    .or_default()
                    .push((rate.frequency * step, changes));
            }
        }
        let slots = (4 * channels.len() + 1).next_power_of_two().min(2 * MOST_CHANNELS as usize);
        let mut table = vec![[0; 4]; slots];
        for ((reactants, region), reactions) in channels {
            let total: f64 = reactions.iter().map(|(rate, _)| rate).sum();
            let thresholds = running_sums(reactions.iter().map(|(rate, _)| rate / total)).take(reactions.len() - 1);
            let choice = self.append_counted(thresholds.collect())?;
            self.append(reactions.iter().map(|&(_, changes)| changes))?;
            self.raise_bounds(reactants, region, total);

            let (region, [mantissa, exponent]) = (u32::from(region), integer_rate(total));
            let mixed = (reactants ^ reactants >> 15).wrapping_mul(0x9e37_79b1);
            let mut slot = (mixed.wrapping_add(region.wrapping_mul(0x85eb_ca6b)) >> 8) as usize % slots;
            while table[slot][3] != 0 {
                slot = (slot + 1) % slots;
            }
            table[slot] = [reactants, region | exponent << 8, mantissa, choice];
        }
        Ok(table)
    }

    /// The bounds let the kernel pass over a site in which nothing reacts. They leave a margin for its rounding.
    fn raise_bounds(&mut self, reactants: u32, region: u8, events: f64) {
        let raise = |bound: &mut u32, events: f64| {
            *bound = (*bound).max((events * 1.001 * f64::from(CERTAIN) + 4.0).min(CERTAIN.into()) as u32);
        };
        let (first, second) = ((reactants >> 16) as usize, (reactants & 0xffff) as usize);
        if first >= self.traits.len() {
            raise(&mut self.lists[2 * usize::from(region)], events);
        } else if second >= self.traits.len() {
            raise(&mut self.traits[first][SINGLE_CHANCE], events);
        } else {
            raise(&mut self.traits[first][PAIR_CHANCE], if first == second { 2.0 * events } else { events });
            raise(&mut self.traits[second][PAIR_CHANCE], events);
        }
    }
}

/// The mantissa and exponent of a `Rate` in `shaders/lattice/lib/rate.wgsl`.
pub(super) fn integer_rate(value: f64) -> [u32; 2] {
    if value < f64::MIN_POSITIVE {
        return [0, -100_000_i32 as u32];
    }
    let bits = value.to_bits();
    [(bits >> 21) as u32 | 1 << 31, ((bits >> 52) as i32 - 1022) as u32]
}

/// The running sums of chances, on the scale of a random word.
fn running_sums(chances: impl Iterator<Item = f64>) -> impl Iterator<Item = u32> {
    chances.scan(0.0, |sum, chance| {
        *sum += chance;
        Some((*sum * TWO_TO_32).round() as u32)
    })
}

/// A Poisson count is the number of these that a random word reaches. The mean is at most 500.
pub(super) fn poisson_thresholds(mean: f64) -> Vec<u32> {
    let mut terms = vec![1.0];
    for count in 1..=MOST_PARTICLES_IN_SITE {
        terms.push(terms[count as usize - 1] * mean / f64::from(count));
    }
    let total: f64 = terms.iter().sum();
    running_sums(terms.iter().map(|term| term / total)).take_while(|&threshold| threshold < u32::MAX).collect()
}
