//! Crowding: spheres that are dropped into a shape at random.

use std::ops::RangeInclusive;

use super::initial::index_below;
use super::{Lattice, Shape, check_positive};
use crate::primitives::random::split_mix;
use crate::{Error, Result};

/// The search gives up after so many looks for each site of the shape. Large spheres then fill about 35% of open space.
const LOOKS_PER_SITE: u64 = 300;
const FEWEST_LOOKS: u64 = 1 << 20;

impl Shape {
    /// Spheres within this shape that take up `fraction` of its sites, or under one sphere more.
    ///
    /// Each goes to a random place, unless it would share a site with an earlier one or leave the shape. Large ones can fill about
    /// 35% in that way. For more, put smaller ones in what is left. A seed gives the same sites on every machine.
    ///
    /// ```
    /// use lanework::lattice::{Lattice, Shape};
    ///
    /// let cell = Shape::sphere(&Lattice::new([40; 3], 8e-9)?, [160e-9; 3], 150e-9)?;
    /// let ribosomes = cell.packed_spheres(10e-9, 0.2, 1)?;
    /// let proteins = cell.difference(&ribosomes)?.packed_spheres(4e-9, 0.3, 1)?;
    /// # Ok::<(), lanework::Error>(())
    /// ```
    pub fn packed_spheres(&self, radius: f64, fraction: f64, seed: u64) -> Result<Self> {
        let (lattice, reach) = (&self.lattice, check_positive("a radius", radius)? / self.lattice.spacing);
        if !(0.0..=1.0).contains(&fraction) {
            return Err(Error::invalid(format!("the fraction that spheres fill is from 0 to 1, but is {fraction:?}")));
        }
        if lattice.size.iter().any(|&side| side > 1 && 2.0 * reach >= side as f64) {
            return Err(Error::invalid(format!("a sphere with a radius of {radius:e} m is wider than the lattice")));
        }
        let own = Vec::from_iter((0..lattice.sites() as u32).filter(|&site| self.mask()[site as usize]));
        let mut room = Room { lattice, reach, is_free: self.mask().to_vec(), looks: 0, covered: Vec::new() };
        let (wanted, stream) = ((fraction * own.len() as f64).round() as usize, split_mix(seed, 0));
        let (mut taken, mut attempt) = (0, 0);
        while taken < wanted {
            if room.looks > FEWEST_LOOKS + LOOKS_PER_SITE * own.len() as u64 {
                return Err(Error::invalid(format!(
                    "spheres with a radius of {radius:e} m fill only {:.3} of the shape, and not {fraction}; ask for less, \
                     and put smaller ones in what is left",
                    taken as f64 / own.len() as f64
                )));
            }
            let (which, offsets) = (split_mix(stream, 2 * attempt), split_mix(stream, 2 * attempt + 1));
            let site = own[index_below(which, own.len())];
            taken += room.try_sphere(site as usize, offsets);
            attempt += 1;
        }
        Self::from_mask(lattice, self.mask().iter().zip(room.is_free).map(|(&own, is_free)| own && !is_free).collect())
    }
}

struct Room<'a> {
    lattice: &'a Lattice,
    /// The radius in sites.
    reach: f64,
    is_free: Vec<bool>,
    looks: u64,
    covered: Vec<usize>,
}

impl Room<'_> {
    /// Adds a sphere whose centre is in a site, where random `bits` say, if it fits. Returns the sites that it takes.
    fn try_sphere(&mut self, site: usize, bits: u64) -> usize {
        self.looks += 1;
        if !self.is_free[site] {
            return 0;
        }
        let (size, site) = (self.lattice.size, self.lattice.site_at(site));
        // A sphere that is too small to be sure of a site's centre is put on one.
        let offset = |axis: usize| match size[axis] > 1 && self.reach * self.reach >= 0.75 {
            true => f64::from((bits >> (16 * axis)) as u16) / 65_536.0 - 0.5,
            false => 0.0,
        };
        let centre = [0, 1, 2].map(|axis| site[axis] as f64 + offset(axis));
        self.covered.clear();
        if self.cover(centre).is_none() {
            return 0;
        }
        for &site in &self.covered {
            self.is_free[site] = false;
        }
        self.covered.len()
    }

    /// Lists the sites of a sphere, and stops at the first that is not free.
    fn cover(&mut self, centre: [f64; 3]) -> Option<()> {
        let [width, height, _] = self.lattice.size;
        let left_at =
            |square: f64, axis: usize, at: i64| square - (at as f64 - centre[axis]) * (at as f64 - centre[axis]);
        for z in self.span(2, centre[2], self.reach * self.reach) {
            let in_plane = left_at(self.reach * self.reach, 2, z);
            for y in self.span(1, centre[1], in_plane) {
                for x in self.span(0, centre[0], left_at(in_plane, 1, y)) {
                    self.looks += 1;
                    let site = self.wrap(0, x)? + width * (self.wrap(1, y)? + height * self.wrap(2, z)?);
                    self.covered.push(self.is_free[site].then_some(site)?);
                }
            }
        }
        Some(())
    }

    /// The places along an axis whose squared distance from `centre` is at most `square`. A flat lattice cuts discs.
    fn span(&self, axis: usize, centre: f64, square: f64) -> RangeInclusive<i64> {
        let half = if self.lattice.size[axis] > 1 { square.max(0.0).sqrt() } else { 0.0 };
        (centre - half).ceil() as i64..=(centre + half).floor() as i64
    }

    fn wrap(&self, axis: usize, at: i64) -> Option<usize> {
        let side = self.lattice.size[axis] as i64;
        ((0..side).contains(&at) || self.lattice.is_periodic(axis)).then(|| at.rem_euclid(side) as usize)
    }
}
