//! Solves Poisson's equation on a square with no matrix: a kernel of our own applies the stencil.
//!
//! The device is opened without hardware `f64`, as Metal and DX12 always are, and the result still has 12 digits.

use std::f64::consts::PI;

use lanework::solve::Cg;
use lanework::{CustomKernel, Feature, Gpu, Operator, Recorder, Result, View, ViewMut};

/// The points along a side, without the boundary.
const SIDE: usize = 40;
const SPACING: f64 = 1.0 / (SIDE + 1) as f64;

const LAPLACIAN: &str = "
    #param side: u32
    #param weight: Real
    #read x: T
    #write y: T

    // The boundary, where a row or a column has wrapped round or reached the side, is zero.
    fn at(column: u32, row: u32) -> T {
        return t_select(t_zero(), x_at(row * params.side + column), column < params.side && row < params.side);
    }

    fn run(index: u32) {
        let column = index % params.side;
        let row = index / params.side;
        let across = t_add(at(column - 1u, row), at(column + 1u, row));
        let down = t_add(at(column, row - 1u), at(column, row + 1u));
        let centre = t_scale(real_from_i32(4), x_at(index));
        y_set(index, t_scale(params.weight, t_sub(centre, t_add(across, down))));
    }";

struct Laplacian(CustomKernel<f64>);

impl Operator<f64> for Laplacian {
    fn rows(&self) -> usize {
        SIDE * SIDE
    }

    fn columns(&self) -> usize {
        SIDE * SIDE
    }

    fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, f64>, y: ViewMut<'_, f64>) -> Result<()> {
        let launch = self.0.launch(rec).param("side", SIDE as u32).param("weight", 1.0 / (SPACING * SPACING));
        launch.read("x", x).write("y", y).invocations(SIDE * SIDE)
    }
}

/// A standing wave on the grid, with its eigenvalue under the stencil.
fn wave(point: usize, across: f64, down: f64) -> (f64, f64) {
    let along = |waves: f64, place: usize| (waves * PI * (place + 1) as f64 * SPACING).sin();
    let eigenvalue = |waves: f64| (2.0 * (waves * PI * SPACING / 2.0).sin() / SPACING).powi(2);
    (along(across, point % SIDE) * along(down, point / SIDE), eigenvalue(across) + eigenvalue(down))
}

fn main() -> Result<()> {
    // The solution is a sum of waves, so its right-hand side is known exactly.
    let waves = |point| (1..=6).map(move |count| wave(point, f64::from(count), f64::from(2 * count - 1)));
    let exact = Vec::from_iter((0..SIDE * SIDE).map(|point| waves(point).map(|(height, _)| height).sum::<f64>()));
    let source = (0..SIDE * SIDE).map(|point| waves(point).map(|(height, eigenvalue)| eigenvalue * height).sum());

    let gpu = Gpu::builder().without(Feature::F64).open()?;
    let laplacian = Laplacian(CustomKernel::new(&gpu, LAPLACIAN)?);
    let (b, mut x) = (gpu.upload(&Vec::from_iter(source))?, gpu.zeros(SIDE * SIDE)?);
    let report = Cg::new(&laplacian).tolerance(1e-13).solve(&b, &mut x)?;

    let error = x.to_vec()?.iter().zip(exact).map(|(found, exact)| (found - exact).abs()).fold(0.0, f64::max);
    println!("{} iterations in software f64 came within {error:.1e} of the exact solution", report.iterations);
    assert!(error < 1e-12);
    Ok(())
}

#[test]
fn the_solution_has_twelve_digits() {
    main().unwrap();
}
