//! Three species that compete in a cycle, after May and Leonard. On a surface they chase each other in spirals.

use lanework::lattice::{Amount, Boundary, Lattice, Model, Reaction, Simulation};
use wasm_bindgen::prelude::*;

use crate::Device;

const SIDE: usize = 128;
const SPACING: f64 = 1e-7;
const SPECIES: [&str; 3] = ["A", "B", "C"];
const COLOURS: [[f32; 3]; 3] = [[255.0, 112.0, 92.0], [255.0, 208.0, 96.0], [64.0, 176.0, 240.0]];

/// The particles that a site would hold of a species that was alone.
const CAPACITY: f64 = 5.0;

/// The concentration of one particle in a site, in moles a litre.
const ONE_PARTICLE: f64 = 1.0 / (6.022e23 * 1e3 * SPACING * SPACING * SPACING);

const SECONDS_A_FRAME: f64 = 0.4;

fn model() -> lanework::Result<Model> {
    let faces = [Boundary::Periodic, Boundary::Periodic, Boundary::Reflecting];
    let mut model = Model::on(Lattice::new([SIDE, SIDE, 1], SPACING)?.boundaries(faces));
    for name in SPECIES {
        model.add_species(name, 1.5 * SPACING * SPACING)?;
        model.place(name, Amount::Count(100), &[])?;
    }
    let crowding = 1.0 / (CAPACITY * ONE_PARTICLE);
    for (own, prey) in [("A", "B"), ("B", "C"), ("C", "A")] {
        model.add_reaction(Reaction::new(format!("{own} -> 2 {own}"), 1.0))?;
        model.add_reaction(Reaction::new(format!("2 {own} -> {own}"), crowding))?;
        model.add_reaction(Reaction::new(format!("{own} + {prey} -> {own}"), 6.0 * crowding))?;
    }
    model.use_site_rates()?;
    model.set_timestep(0.1)?;
    Ok(model)
}

/// A running simulation.
#[wasm_bindgen]
pub struct Spirals {
    simulation: Simulation,
    /// Each site's colour, which fades slowly so that the picture is calmer than the particles.
    glow: Vec<[f32; 3]>,
}

#[wasm_bindgen]
impl Spirals {
    /// Scatters a few particles of each species at random.
    #[wasm_bindgen(constructor)]
    pub fn new(device: &Device, seed: u32) -> Result<Spirals, JsError> {
        let simulation = Simulation::builder().seed(seed.into()).start(&device.0, &model()?)?;
        Ok(Self { simulation, glow: vec![[0.0; 3]; SIDE * SIDE] })
    }

    /// Advances by a frame, and returns a square of RGBA pixels.
    pub async fn frame(&mut self) -> Result<Vec<u8>, JsError> {
        self.simulation.advance_async(SECONDS_A_FRAME).await?;
        self.glow.as_flattened_mut().iter_mut().for_each(|level| *level *= 0.7);
        for particle in self.simulation.particles_async(..).await? {
            let (site, colour) =
                (&mut self.glow[particle.site[1] * SIDE + particle.site[0]], COLOURS[particle.species]);
            (0..3).for_each(|channel| site[channel] += 0.3 * colour[channel] / CAPACITY as f32);
        }
        Ok(self.glow.iter().flat_map(|&[red, green, blue]| [red as u8, green as u8, blue as u8, 255]).collect())
    }

    /// The simulated seconds so far.
    pub fn time(&self) -> f64 {
        self.simulation.time()
    }

    /// The particles of each species.
    pub async fn counts(&mut self) -> Result<Vec<u32>, JsError> {
        Ok(self.simulation.counts_async().await?.totals(0).unwrap_or_default())
    }
}
