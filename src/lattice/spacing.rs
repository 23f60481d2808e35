//! Making a rate of order 2 mean the same at any spacing.
//!
//! A pair reacts only while it shares a site, and the pairs that have reacted are missing there. So a site rate κ gives the
//! well-mixed rate k = κ / (1 + κ G / h), where h is the pair's hops a second each way, and G counts how often a pair
//! that has met meets again (Erban and Chapman, 2009). The share s = k G / h says how near k is to what diffusion allows.

use std::collections::HashMap;
use std::f64::consts::TAU;

use rayon::prelude::*;

use super::reaction::Rule;
use super::{Boundary, Lattice, Model};
use crate::{Error, Result};

/// What a wall beside the site adds to G: its value one site away in open space.
const EACH_WALL: f64 = 0.086;

/// Further away than this many sites, a particle is likelier to meet some other partner first.
const REACH: usize = 24;

/// Beyond this share, site rates would be over twenty times the given ones, and the steps as much shorter.
const LARGEST_SHARE: f64 = 0.95;

/// For each region, the mean number of a site's faces that lead into each region, and lastly that reflect.
pub(super) type Faces = Vec<Vec<f64>>;

/// A rule in one region, with its events a second in a site for each combination of reactants.
pub(super) struct SiteRate<'m> {
    pub(super) rule: &'m Rule,
    pub(super) region: u8,
    pub(super) frequency: f64,
}

/// G for a periodic box of this size, without the constant mode. It is 0.2527 in open space.
fn returns_in(size: [usize; 3]) -> f64 {
    let [x, y, z] = size
        .map(|side| side.min(REACH))
        .map(|side| Vec::from_iter((0..side).map(|mode| 2.0 - 2.0 * (TAU * mode as f64 / side as f64).cos())));
    let modes = x.iter().flat_map(|x| y.iter().map(move |y| x + y)).flat_map(|xy| z.iter().map(move |z| xy + z));
    let sum: f64 = modes.skip(1).map(f64::recip).sum();
    // Hosts differ in the last bits of a cosine, and a trajectory must not.
    (1000.0 * sum / (x.len() * y.len() * z.len()) as f64).round() / 1000.0
}

fn count_faces(lattice: &Lattice, site_regions: &[u8], regions: usize) -> Faces {
    let axes = Vec::from_iter((0..3).filter(|&axis| lattice.size[axis] > 1));
    if site_regions.is_empty() {
        let reflecting = axes.iter().filter(|&&axis| lattice.boundaries[axis] == Boundary::Reflecting);
        return vec![vec![0.0, reflecting.map(|&axis| 2.0 / lattice.size[axis] as f64).sum()]];
    }
    // The last count in a row is of the region's sites.
    let (width, strides) = (regions + 2, [1, lattice.size[0], lattice.size[0] * lattice.size[1]]);
    let add_site = |mut counts: Vec<u64>, (index, &region): (usize, &u8)| {
        let (site, row) = (lattice.site_at(index), &mut counts[usize::from(region) * width..][..width]);
        row[regions + 1] += 1;
        for &axis in &axes {
            let (side, at) = (lattice.size[axis], site[axis]);
            for (next, is_at_face) in [((at + side - 1) % side, at == 0), ((at + 1) % side, at + 1 == side)] {
                match lattice.boundaries[axis] {
                    Boundary::Reflecting if is_at_face => row[regions] += 1,
                    Boundary::Absorbing if is_at_face => {}
                    _ => row[usize::from(site_regions[index - at * strides[axis] + next * strides[axis]])] += 1,
                }
            }
        }
        counts
    };
    let zeros = || vec![0; regions * width];
    let counts = site_regions.par_iter().enumerate().with_min_len(1 << 20).fold(zeros, add_site);
    let counts = counts.reduce(zeros, |one, other| one.iter().zip(other).map(|(one, other)| one + other).collect());
    let means =
        |row: &[u64]| row[..=regions].iter().map(|&count| count as f64 / row[regions + 1].max(1) as f64).collect();
    counts.chunks(width).map(means).collect()
}

impl Model {
    /// Declares that rates of order 2 are those within one site, as Lattice Microbes takes them, so that they are not
    /// corrected for the spacing. What they amount to then depends on the spacing and on diffusion.
    pub fn use_site_rates(&mut self) -> Result<()> {
        self.needs_lattice("a rate in a site")?;
        self.has_site_rates = true;
        Ok(())
    }

    /// The faces of the regions as they were when this was first called. A hook that moves sites changes no rate.
    pub(super) fn faces(&self, lattice: &Lattice) -> &Faces {
        self.faces.get_or_init(|| count_faces(lattice, &self.site_regions, self.regions().len()))
    }

    /// Each rule that can fire on a lattice, in each region where it can.
    pub(super) fn site_rates(&self) -> Result<Vec<SiteRate<'_>>> {
        let mut rates = Vec::new();
        for rule in self.rules.iter().filter(|rule| rule.rate > 0.0) {
            let frequency = self.frequency(rule);
            rates.extend(self.regions_of(rule).into_iter().map(|region| SiteRate { rule, region, frequency }));
            crate::error::check_limit(
                "reactions times the regions that they happen in",
                rates.len() as u64,
                super::tables::MOST_CHANNELS,
            )?;
        }
        let Some(lattice) = self.lattice.filter(|_| !self.has_site_rates) else { return Ok(rates) };
        let shares = self.shares(&lattice, &rates);
        let present: std::collections::HashSet<_> =
            rates.iter().map(|rate| (rate.rule.equation.sides(), rate.region)).collect();
        let mut worst = None::<(f64, &Rule)>;
        for SiteRate { rule, region, frequency } in &mut rates {
            // A pair that a reaction sets free may react again at once. Scaling both directions alike makes up for that,
            // and leaves their equilibrium where it is.
            let [reactants, products] = rule.equation.sides();
            let share_of = |pair: &Vec<u32>| shares.get(&(pair.as_slice(), *region)).copied().unwrap_or(0.0);
            let (forward, backward) = (share_of(&reactants), share_of(&products));
            let is_reversed = reactants != products && present.contains(&([products, reactants], *region));
            let share = forward + if is_reversed { backward } else { 0.0 };
            *frequency /= 1.0 - share;
            if forward > 0.0 && worst.is_none_or(|(most, _)| share > most) {
                worst = Some((share, rule));
            }
        }
        match worst {
            Some((share, rule)) if share > LARGEST_SHARE => Err(out_of_reach(&lattice, rule, share)),
            _ => Ok(rates),
        }
    }

    /// The share s of each pair of species in each region, from the reactions that use either of them up.
    fn shares<'m>(&self, lattice: &Lattice, rates: &[SiteRate<'m>]) -> HashMap<(&'m [u32], u8), f64> {
        let (mut shares, mut open) = (HashMap::new(), None);
        for &SiteRate { rule, region, frequency } in rates {
            let pair @ &[first, second] = &rule.equation.reactants[..] else { continue };
            if rule.equation.changes.iter().all(|&(_, change)| change > 0) {
                continue;
            }
            let (open, faces) =
                (*open.get_or_insert_with(|| returns_in(lattice.size)), &self.faces(lattice)[usize::from(region)]);
            // Each has its hops, and those times the G that its own walls give.
            let [one, other] = [first, second].map(|species| {
                let mobility = &self.mobility[species as usize];
                let is_closed = |to: usize| to == self.regions().len() || mobility.between(region, to as u8) == 0.0;
                let walls: f64 = faces
                    .iter()
                    .enumerate()
                    .filter(|&(to, &count)| count > 0.0 && is_closed(to))
                    .map(|(_, count)| count)
                    .sum();
                let hops = mobility.between(region, region) / (lattice.spacing * lattice.spacing);
                (hops, hops * (open + EACH_WALL * walls))
            });
            // A species meets itself in twice as many ways as its rate counts.
            let (meetings, hops) = (if first == second { 2.0 * frequency } else { frequency }, one.0 + other.0);
            if hops > 0.0 {
                *shares.entry((pair, region)).or_default() += meetings / hops * ((one.1 + other.1) / hops);
            }
        }
        shares
    }
}

/// The share falls as the spacing grows.
fn out_of_reach(lattice: &Lattice, rule: &Rule, share: f64) -> Error {
    // The margin is for G, which changes a little with the lattice's size.
    let nanometres = lattice.spacing * 1e9 * share / 0.8;
    let unit = 10f64.powf(nanometres.log10().floor() - 1.0);
    Error::invalid(format!(
        "`{}` is too fast for this spacing: its reactants meet in a site too seldom for any rate there to give the one \
         asked for; use a spacing of {} nm or more, or declare that the rates are per site",
        rule.equation.text,
        super::tidy((nanometres / unit).ceil() * unit),
    ))
}
