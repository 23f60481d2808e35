//! One particle, as users see it and as the host stores it.

/// One particle on a lattice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Particle {
    /// Its replicate, counted from 0 within the simulation.
    pub replicate: usize,
    /// Its x, y and z, counted from 0.
    pub site: [usize; 3],
    /// The number of its species.
    pub species: usize,
}

impl Particle {
    /// A particle of a species at a site of a replicate.
    pub fn new(replicate: usize, site: [usize; 3], species: usize) -> Self {
        Self { replicate, site, species }
    }
}

/// A particle in one number, so that sorting orders particles by site and then by species.
///
/// ```text
/// bits  0..16  its species
/// bits 16..64  its site, among those of all replicates
/// ```
pub(super) type Packed = u64;

pub(super) fn pack(site: usize, species: usize) -> Packed {
    (site as u64) << 16 | species as u64
}

pub(super) fn unpack(particle: Packed) -> (usize, usize) {
    (usize::try_from(particle >> 16).unwrap_or(usize::MAX), usize::from(particle as u16))
}
