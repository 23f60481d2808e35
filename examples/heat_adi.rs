//! Heat spreading over a rectangular plate with cold edges, by alternating directions (Peaceman and Rachford).
//!
//! Half a step solves one tridiagonal system for each row of the grid, and the other half one for each column.
//! The grid is never transposed, and nothing is read back until the end.

use std::f64::consts::PI;

use lanework::banded::tridiagonal::{Batch, Tridiagonal};
use lanework::{Gpu, Result, dense};

/// The points inside the plate, and the distance between them.
const WIDTH: usize = 95;
const HEIGHT: usize = 63;
const SPACING: f64 = 1.0 / 64.0;

/// The step is four times the longest that an explicit method could take.
const TIME_STEP: f64 = SPACING * SPACING;
const STEPS: usize = 60;

/// The exact solution: two standing waves, each of which decays at its own rate.
fn temperature(column: usize, row: usize, time: f64) -> f64 {
    let wave = |across: f64, down: f64| {
        let (kx, ky) = (across * PI / (WIDTH + 1) as f64, down * PI / (HEIGHT + 1) as f64);
        let decay = (-(kx * kx + ky * ky) / (SPACING * SPACING) * time).exp();
        decay * (kx * column as f64).sin() * (ky * row as f64).sin()
    };
    100.0 * wave(1.0, 1.0) + 40.0 * wave(3.0, 2.0)
}

fn on_grid(value: impl Fn(usize, usize) -> f64) -> Vec<f64> {
    (0..WIDTH * HEIGHT).map(|point| value(point % WIDTH + 1, point / WIDTH + 1)).collect()
}

/// Steps the plate, and returns the largest difference from the exact solution.
fn largest_error() -> Result<f64> {
    // With D the second difference along one axis, a half step solves (1 - r D) v = w.
    let r = TIME_STEP / (2.0 * SPACING * SPACING);
    let gpu = Gpu::open()?;
    let (beside, centre) = (gpu.upload(&[-r; WIDTH])?, gpu.upload(&[1.0 + 2.0 * r; WIDTH])?);
    let (rows, columns) = (Batch::contiguous(WIDTH, HEIGHT), Batch::interleaved(HEIGHT, WIDTH));
    let along = |len: usize, lines| -> Result<_> {
        let (beside, centre) = (beside.slice(..len)?, centre.slice(..len)?);
        Ok(Tridiagonal::new(beside, centre, beside).right_hand_sides(lines).pivoting(false))
    };
    let directions = [along(WIDTH, &rows)?, along(HEIGHT, &columns)?];

    // The first w is (1 + r D) of the starting temperatures, down the columns.
    let start = |column, row| temperature(column, row, 0.0);
    let first = on_grid(|x, y| start(x, y) + r * (start(x, y - 1) - 2.0 * start(x, y) + start(x, y + 1)));
    let (mut w, mut v) = (gpu.upload(&first)?, gpu.zeros(WIDTH * HEIGHT)?);
    let (mut rec, mut receipts) = (gpu.record(), Vec::new());
    for direction in directions.iter().cycle().take(2 * STEPS) {
        receipts.push(direction.record(&mut rec, &w, &mut v)?);
        // The next w is (1 + r D) v along the same axis, which is 2 v - w.
        dense::axpby(&mut rec, 2.0, &v, -1.0, &mut w)?;
    }
    rec.submit()?;
    receipts.into_iter().try_for_each(|receipt| receipt.wait())?;

    let exact = on_grid(|column, row| temperature(column, row, STEPS as f64 * TIME_STEP));
    Ok(v.to_vec()?.iter().zip(exact).map(|(found, exact)| (found - exact).abs()).fold(0.0, f64::max))
}

fn main() -> Result<()> {
    let error = largest_error()?;
    println!("after {STEPS} steps, the temperatures are within {error:.4} degrees of the exact solution");
    assert!(error < 0.02, "this grid's own error is about 0.015 degrees");
    Ok(())
}

#[test]
fn the_plate_cools_as_the_exact_solution_does() {
    main().unwrap();
}
