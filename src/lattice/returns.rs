//! G, which counts how often a pair that has met in a site meets there again before either is lost.

use std::collections::HashMap;
use std::f64::consts::TAU;

use rayon::prelude::*;

use super::{Boundary, Lattice};

/// What a wall beside the site adds to G: its value one site away in open space.
const EACH_WALL: f64 = 0.086;

/// The longest side that counts in a box of up to three dimensions. Each has about as many sites.
const REACH: [usize; 4] = [1, 13_824, 117, 24];

/// The form of a region.
#[derive(Clone, Debug)]
pub(super) struct RegionForm {
    pub(super) sites: usize,
    /// The mean number of a site's faces that lead into each region, and lastly that reflect.
    pub(super) faces: Vec<f64>,
}

pub(super) fn region_forms(lattice: &Lattice, site_regions: &[u8], regions: usize) -> Vec<RegionForm> {
    let axes = Vec::from_iter((0..3).filter(|&axis| lattice.size[axis] > 1));
    if site_regions.is_empty() {
        let reflecting = |axis: usize| lattice.faces[axis].iter().filter(|&&face| face == Boundary::Reflecting).count();
        let faces = vec![0.0, axes.iter().map(|&axis| reflecting(axis) as f64 / lattice.size[axis] as f64).sum()];
        return vec![RegionForm { sites: lattice.sites(), faces }];
    }
    // The last count in a row is of the region's sites.
    let (width, strides) = (regions + 2, [1, lattice.size[0], lattice.size[0] * lattice.size[1]]);
    let add_site = |mut counts: Vec<u64>, (index, &region): (usize, &u8)| {
        let (site, row) = (lattice.site_at(index), &mut counts[usize::from(region) * width..][..width]);
        row[regions + 1] += 1;
        for &axis in &axes {
            let (side, at) = (lattice.size[axis], site[axis]);
            let neighbours = [((at + side - 1) % side, at == 0), ((at + 1) % side, at + 1 == side)];
            for ((next, is_at_face), face) in neighbours.into_iter().zip(lattice.faces[axis]) {
                match face {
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
    let form = |row: &[u64]| RegionForm {
        sites: row[regions + 1] as usize,
        faces: row[..=regions].iter().map(|&count| count as f64 / row[regions + 1].max(1) as f64).collect(),
    };
    counts.chunks(width).map(form).collect()
}

/// What limits a pair's returns. The unit of time is that of one hop one way.
#[derive(Clone, Copy)]
pub(super) struct History {
    /// The rate at which the pair is lost.
    pub(super) loss: f64,
    /// The time since the reactants were placed, which may be infinite.
    pub(super) age: f64,
}

pub(super) struct Returns {
    size: [usize; 3],
    /// By the box and the bits of the history.
    known: HashMap<([usize; 3], [u64; 2]), f64>,
}

impl Returns {
    pub(super) fn on(lattice: &Lattice) -> Self {
        Self { size: lattice.size, known: HashMap::new() }
    }

    /// G in a region of this many sites, each with so many walls.
    ///
    /// Two walls make a volume a sheet, and four a line. Between those, this interpolates.
    pub(super) fn among(&mut self, sites: usize, walls: f64, history: History) -> f64 {
        let (line, side) = ([sites.max(1), 1, 1], sites.max(1).isqrt());
        let lower = if self.size.contains(&1) { line } else { [side, side, 1] };
        let [open, lower, lowest] = [self.size, lower, line].map(|size| self.in_box(size, history));
        let (gain, halves) = ((lower - open).max(0.0), walls / 2.0);
        let nearby = gain.min(2.0 * EACH_WALL);
        match halves {
            ..=1.0 => open + halves * (nearby + halves.sqrt() * (gain - nearby)),
            _ => open + gain + (halves - 1.0).min(1.0) * (lowest - open - gain).max(0.0),
        }
    }

    /// G for a periodic box, without the constant mode. With no loss it is 0.2527 in open space.
    fn in_box(&mut self, size: [usize; 3], History { loss, age }: History) -> f64 {
        // The middle of its quarter of an octave stands for each.
        let bits = [loss, age.min(f64::MAX)].map(|value| value.to_bits() >> 50 << 50 | 1 << 49);
        let [loss, age] = bits.map(f64::from_bits);
        *self.known.entry((size, bits)).or_insert_with(|| {
            let reach = REACH[size.iter().filter(|&&side| side > REACH[3]).count()].max(REACH[3]);
            let [x, y, z] = size
                .map(|side| side.min(reach))
                .map(|side| Vec::from_iter((0..side).map(|mode| 2.0 - 2.0 * (TAU * mode as f64 / side as f64).cos())));
            let planes = x.iter().flat_map(|x| y.iter().map(move |y| x + y));
            let modes = planes.flat_map(|xy| z.iter().map(move |z| xy + z));
            let sum: f64 = modes.skip(1).map(|mode| -(-(mode + loss) * age).exp_m1() / (mode + loss)).sum();
            // Hosts differ in the last bits of these functions, and a trajectory must not.
            (1000.0 * sum / (x.len() * y.len() * z.len()) as f64).round() / 1000.0
        })
    }
}
