//! Bands that need row exchanges, and whose rows are in very different units.

use lanework::banded::{Band, Factors, Method, Options, Shape};
use lanework::{Complex, Gpu, Scalar};

use super::host::HostBand;
use crate::support::{Random, gpu, narrow_gpu};

/// Scales by powers of two, so that x is exactly that of the plain system, and judges it there.
fn assert_units_do_no_harm<T: Scalar>(gpu: &Gpu, plain: &HostBand<T>, octaves: f64) {
    let mut random = Random(11);
    let units = Vec::from_iter((0..plain.rows).map(|_| (octaves * random.scalar::<f64>()).round().exp2()));
    let in_units = |row: usize, value: T| value * T::from_parts(units[row % plain.rows], 0.0);
    let (host, plain_b) = (plain.map(|i, _, value| in_units(i, value)), random.scalars::<T>(2 * plain.rows));
    let b = gpu.upload(&Vec::from_iter(plain_b.iter().enumerate().map(|(row, &value)| in_units(row, value)))).unwrap();
    let (shape, values) = (Shape::new(host.rows, host.lower, host.upper), gpu.upload(&host.values).unwrap());
    let band = Band::from_lapack(shape, &values, host.lower + host.upper + 1).unwrap();
    let error_of = |factors: &Factors<T>| {
        let mut x = gpu.zeros(b.len()).unwrap();
        factors.solve(&b, &mut x).map_or(f64::INFINITY, |_| plain.backward_error(&plain_b, &x.to_vec().unwrap()))
    };
    let as_lapack = Factors::with(&band, Options::new().method(Method::Pivoted)).unwrap();
    assert!(error_of(&as_lapack) > 1000.0, "plain pivoting must fail on {band:?}");

    let mut factors = Factors::new(&band).unwrap();
    assert!(error_of(&factors) <= 32.0, "{factors:?}");
    let mut x = gpu.zeros(b.len()).unwrap();
    factors.solve_adjoint(&gpu.upload(&plain_b).unwrap(), &mut x).unwrap();
    let plain_x = Vec::from_iter(x.to_vec().unwrap().iter().enumerate().map(|(row, &value)| in_units(row, value)));
    assert!(plain.transposed(true).backward_error(&plain_b, &plain_x) <= 32.0, "{factors:?} adjoint");

    // The scaled factors are not kept for other values.
    let negated = gpu.upload(&host.map(|_, _, value| T::ZERO - value).values).unwrap();
    factors.update_from_lapack(&negated, host.lower + host.upper + 1).unwrap();
    factors.solve(&b, &mut gpu.zeros(b.len()).unwrap()).unwrap();
}

#[test]
fn rows_that_mislead_pivoting_are_scaled_alike() {
    assert_units_do_no_harm(gpu(), &HostBand::<f32>::random(1, 600, 7, 7, 0.0), 40.0);
}

#[test]
fn so_are_complex_and_double_precision_rows() {
    assert_units_do_no_harm(gpu(), &HostBand::<Complex<f32>>::random(2, 1500, 9, 9, 0.0), 50.0);
    assert_units_do_no_harm(gpu(), &HostBand::<f64>::random(3, 1500, 9, 9, 0.0), 300.0);
}

#[test]
fn so_are_the_rows_of_a_band_in_many_segments() {
    assert_units_do_no_harm(narrow_gpu(), &HostBand::<f32>::random(4, 1500, 4, 4, 0.0), 40.0);
}
