//! Stochastic reaction and diffusion on a lattice, or in a well-mixed volume.
//!
//! Describe a [`Model`], then run any number of its replicates at once as a [`Simulation`]. A seed gives the same
//! trajectory on every adapter and tier. Lengths are in metres, times in seconds and concentrations in moles a litre.
//!
//! ```
//! use lanework::lattice::{Amount, Lattice, Model, Reaction, Simulation};
//!
//! let mut model = Model::on(Lattice::new([8, 8, 16], 32e-9)?);
//! let a = model.add_species("A", 2.5e-12)?;
//! let b = model.add_species("B", 1e-12)?;
//! model.place("A", Amount::Count(200), &[])?;
//! model.add_reaction(Reaction::new("2 A -> B", 9e6))?;
//!
//! let gpu = lanework::Gpu::open()?;
//! let mut simulation = Simulation::builder().seed(1).start(&gpu, &model)?;
//! simulation.advance(0.005)?;
//! let counts = simulation.counts()?.totals(0).unwrap();
//! assert!(counts[b] > 0 && counts[a] + 2 * counts[b] == 200);
//! # Ok::<(), lanework::Error>(())
//! ```

mod access;
mod awaiting;
#[cfg(feature = "files")]
mod checkpoint;
mod confinement;
mod counts;
mod course;
pub(crate) mod crossing;
mod equation;
mod extent;
mod faults;
#[cfg(feature = "model-files")]
pub mod files;
mod filling;
mod geometry;
mod initial;
mod law;
mod listing;
mod mesh;
mod mixed;
mod model;
mod names;
mod particle;
mod spheres;

mod placement;
pub(crate) mod ranks;
mod reaction;
mod returns;
mod schedule;
mod shape;
mod simulation;
mod sites;
mod slab;
mod spacing;
mod start;
mod stepping;
mod tables;
mod timestep;
mod voxels;

pub use counts::Counts;
pub use course::Progress;
pub use geometry::{Axis, Boundary, Lattice};
pub use mesh::Mesh;
pub use model::Model;
pub use particle::Particle;
pub use placement::Amount;
pub use reaction::Reaction;
pub use shape::Shape;
pub use simulation::{Pass, Simulation};
pub use start::SimulationBuilder;

use crate::gpu::Kernel;
use crate::{Error, Result};

pub(crate) static KERNELS: &[&Kernel] = &[
    &stepping::STEP,
    &crossing::CROSS,
    &listing::PLACE,
    &listing::LIST,
    &slab::CENSUS,
    &mixed::LINEAR,
    &mixed::TREE,
    &mixed::NARROW,
    &voxels::PIERCE,
];

const AVOGADRO: f64 = 6.022_140_76e23;

/// These two limits are also in `shaders/lattice/lib`.
const MOST_PARTICLES_IN_SITE: u32 = 1000;
const MOST_SPECIES_IN_SITE: usize = 32;

/// A number without the noise that multiplying leaves in its last digits.
fn tidy(value: f64) -> f64 {
    format!("{value:.13e}").parse().unwrap_or(value)
}

fn check_not_negative(what: impl std::fmt::Display, value: f64) -> Result<f64> {
    if value >= 0.0 && value.is_finite() {
        return Ok(value);
    }
    Err(Error::invalid(format!("{what} must be a finite number that is not negative, but is {value:?}")))
}

fn check_positive(what: impl std::fmt::Display, value: f64) -> Result<f64> {
    if value > 0.0 && value.is_finite() {
        return Ok(value);
    }
    Err(Error::invalid(format!("{what} must be a finite number above 0, but is {value:?}")))
}
