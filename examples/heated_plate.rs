//! The steady temperature of a square plate whose left edge is hot and whose other edges are cold.
//!
//! It assembles the five-point equations on the host, and solves them on the GPU.

use lanework::io::Triplets;
use lanework::solve::{Cg, Jacobi};
use lanework::sparse::Csr;
use lanework::{Gpu, Result};

/// The points along each side. An odd number puts one at the centre.
const SIDE: usize = 41;
const HOT: f64 = 100.0;

fn centre_temperature() -> Result<f64> {
    let points = SIDE * SIDE;
    let from_edges: Vec<_> = (0..points).map(|point| if point % SIDE == 0 { HOT } else { 0.0 }).collect();
    let mut conduction = Triplets::new(points, points)?;
    for point in 0..points {
        let (y, x) = (point / SIDE, point % SIDE);
        conduction.push(point, point, 4.0)?;
        for earlier in [(x > 0).then(|| point - 1), (y > 0).then(|| point - SIDE)].into_iter().flatten() {
            conduction.push(point, earlier, -1.0)?;
            conduction.push(earlier, point, -1.0)?;
        }
    }

    let gpu = Gpu::open()?;
    let (a, b, mut temperatures) = (Csr::new(&gpu, &conduction)?, gpu.upload(&from_edges)?, gpu.zeros(points)?);
    let report = Cg::new(&a).precondition(&Jacobi::new(&a)?).tolerance(1e-10).solve(&b, &mut temperatures)?;
    println!("{report}");
    Ok(temperatures.slice(points / 2..=points / 2)?.to_vec()?[0])
}

fn main() -> Result<()> {
    println!("the centre is at {:.4} degrees", centre_temperature()?);
    Ok(())
}

/// The plate's four rotations add up to one that is hot all over.
#[test]
fn the_centre_has_a_quarter_of_the_edges_temperature() {
    assert!((centre_temperature().unwrap() - HOT / 4.0).abs() < 1e-6);
}
