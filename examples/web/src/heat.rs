//! The steady temperature of a plate with cold edges, a heater and two insulating walls.

use lanework::io::Triplets;
use lanework::solve::{Cg, Jacobi};
use lanework::sparse::Csr;
use wasm_bindgen::prelude::*;

use crate::Device;

const SIDE: usize = 96;
const HEATER_RADIUS: f32 = 4.0;

/// From cold to hot.
const PALETTE: [[f32; 3]; 5] =
    [[14.0, 16.0, 36.0], [84.0, 36.0, 120.0], [204.0, 62.0, 92.0], [252.0, 158.0, 60.0], [255.0, 248.0, 208.0]];
const WALL_COLOUR: [u8; 4] = [150, 160, 180, 255];

fn is_wall(cell: usize) -> bool {
    matches!((cell % SIDE, cell / SIDE), (30..32, 16..68) | (64..66, 28..80))
}

fn conductivity(cell: usize) -> f32 {
    if is_wall(cell) { 0.02 } else { 1.0 }
}

/// The four cells beside one, or `None` for those past an edge.
fn neighbours(cell: usize) -> [Option<usize>; 4] {
    let (x, y) = (cell % SIDE, cell / SIDE);
    [
        (x > 0).then(|| cell - 1),
        (x + 1 < SIDE).then(|| cell + 1),
        (y > 0).then(|| cell - SIDE),
        (y + 1 < SIDE).then(|| cell + SIDE),
    ]
}

/// The matrix that gives the heat which leaves each cell, from the temperatures.
fn conduction() -> lanework::Result<Triplets<f32>> {
    let mut matrix = Triplets::new(SIDE * SIDE, SIDE * SIDE)?;
    for cell in 0..SIDE * SIDE {
        for neighbour in neighbours(cell) {
            let conductance = 2.0 / (conductivity(cell).recip() + neighbour.map_or(1.0, conductivity).recip());
            matrix.push(cell, cell, conductance)?;
            if let Some(neighbour) = neighbour {
                matrix.push(cell, neighbour, -conductance)?;
            }
        }
    }
    Ok(matrix)
}

fn colour(warmth: f32) -> [u8; 4] {
    let along = warmth.clamp(0.0, 0.999) * (PALETTE.len() - 1) as f32;
    let (from, to) = (PALETTE[along as usize], PALETTE[along as usize + 1]);
    let [red, green, blue] = [0, 1, 2].map(|channel| from[channel] + (to[channel] - from[channel]) * along.fract());
    [red as u8, green as u8, blue as u8, 255]
}

/// The plate's matrix on the device.
#[wasm_bindgen]
pub struct Plate {
    matrix: Csr<f32>,
    jacobi: Jacobi<f32>,
}

/// The outcome of one solve.
#[wasm_bindgen(getter_with_clone)]
pub struct Solution {
    /// A square of RGBA pixels.
    pub pixels: Vec<u8>,
    /// The iterations of conjugate gradients.
    pub iterations: usize,
    /// The heat that leaves through the edges, over what the heater gives. It is 1 in a steady state.
    pub balance: f32,
}

#[wasm_bindgen]
impl Plate {
    /// Uploads the matrix, and builds its preconditioner.
    pub async fn build(device: &Device) -> Result<Plate, JsError> {
        let matrix = Csr::new(&device.0, &conduction()?)?;
        Ok(Self { jacobi: Jacobi::new_async(&matrix).await?, matrix })
    }

    /// Solves with the heater at these fractions of the width and the height.
    pub async fn solve(&self, x: f32, y: f32) -> Result<Solution, JsError> {
        let offset = |at: usize, fraction: f32| at as f32 + 0.5 - fraction.clamp(0.0, 1.0) * SIDE as f32;
        let is_heated = |cell| !is_wall(cell) && offset(cell % SIDE, x).hypot(offset(cell / SIDE, y)) < HEATER_RADIUS;
        let power: Vec<f32> = (0..SIDE * SIDE).map(|cell| is_heated(cell).into()).collect();

        let gpu = self.matrix.gpu();
        let (b, mut unknowns) = (gpu.upload(&power)?, gpu.zeros(power.len())?);
        let mut solver = Cg::new(&self.matrix).precondition(&self.jacobi).tolerance(1e-3);
        let iterations = solver.solve_async(&b, &mut unknowns).await?.iterations;
        let temperatures = unknowns.read()?.await?;

        let hottest = temperatures.iter().copied().fold(0.0, f32::max);
        let pixel = |cell| if is_wall(cell) { WALL_COLOUR } else { colour((temperatures[cell] / hottest).powf(0.7)) };
        let lost = |cell| temperatures[cell] * neighbours(cell).iter().filter(|beside| beside.is_none()).count() as f32;
        Ok(Solution {
            pixels: (0..SIDE * SIDE).flat_map(pixel).collect(),
            iterations,
            balance: (0..SIDE * SIDE).map(lost).sum::<f32>() / power.iter().sum::<f32>(),
        })
    }
}
