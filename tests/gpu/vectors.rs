//! Norms, powers, sums and aggregates of vectors.

use lanework::dense::{self, Aggregates};
use lanework::primitives::{Sum, reduce, scan};
use lanework::{Array, Complex, Element, Recorder, Result, Scalar, Value};

use crate::support::{Random, assert_close, epsilon, gpu};

/// The one value that `work` leaves.
fn result<R: Element>(work: impl FnOnce(&mut Recorder<'_>, &mut Array<R>) -> Result<()>) -> R {
    let (mut rec, mut result) = (gpu().record(), gpu().zeros(1).unwrap());
    work(&mut rec, &mut result).unwrap();
    rec.submit().unwrap();
    result.to_vec().unwrap()[0]
}

/// The 1-, 2- and max-norms and the place of the largest, of a view that starts off a pack.
fn norms<T: Value>(data: &[T]) -> ([f64; 3], u32) {
    let array = gpu().upload(&[&[T::ONE], data].concat()).unwrap();
    let x = array.slice(1..).unwrap();
    let sizes = [
        result(|rec, out| dense::one_norm(rec, x, out)),
        result(|rec, out| dense::norm(rec, x, out)),
        result(|rec, out| dense::max_norm(rec, x, out)),
    ];
    (sizes.map(Into::into), result(|rec, out| dense::arg_max_abs(rec, x, out)))
}

fn check_norms<T: Scalar>(scales: [f64; 3]) {
    for (len, scale) in [1, 4097, 9000].into_iter().zip(scales) {
        let random = &mut Random(len as u64);
        let data: Vec<_> = (0..len).map(|_| T::from_parts(random.unit() * scale, random.unit() * scale)).collect();
        let sizes = || data.iter().map(|value| value.to_complex().unscale(scale).norm());
        let largest = sizes().fold(0.0, f64::max);
        let expected = [sizes().sum(), sizes().map(|size| size * size).sum::<f64>().sqrt(), largest];
        let (found, place) = norms(&data);
        assert_close(
            &found.map(|norm| norm / scale),
            expected.map(|norm| (norm.into(), 50.0 * epsilon::<T>() * norm)),
            len,
        );
        assert_eq!(Some(place as usize), sizes().position(|size| size == largest));
    }
    assert_eq!(norms::<T>(&[]), ([0.0; 3], u32::MAX));
}

#[test]
fn norms_match_the_host_at_scales_whose_squares_are_out_of_range() {
    check_norms::<f32>([1.0, 1e30, 1e-30]);
    check_norms::<f64>([1.0, 1e300, 1e-300]);
    check_norms::<Complex<f32>>([1.0, 1e30, 1e-30]);
    check_norms::<Complex<f64>>([1.0, 1e300, 1e-300]);
}

#[test]
fn the_first_largest_magnitude_wins_unless_there_is_a_nan() {
    let mut data = vec![1.0f32; 9000];
    (data[8000], data[4500], data[4700]) = (2.0, -2.0, 2.0);
    assert_eq!(norms(&data).1, 4500);
    data[8999] = f32::NAN;
    let ([.., largest], place) = norms(&data);
    assert!(largest.is_nan() && place == 8999);
}

#[test]
fn integers_have_exact_norms_and_wrapping_products() {
    assert_eq!(norms(&[3, -4, 0]), ([7.0, 5.0, 4.0], 1));
    let extremes = [vec![i32::MAX; 4096], vec![i32::MIN; 4096]].concat();
    let ([sum, _, largest], place) = norms(&extremes);
    assert_eq!((sum, largest, place), (4096.0 * f64::from(u32::MAX), 2f64.powi(31), 4096));

    let (x, y): (Vec<i32>, Vec<i32>) = (0..5001).map(|i| (i * 7919, 5 - i * 31)).unzip();
    let products = || x.iter().zip(&y).map(|(x, y)| x.wrapping_mul(*y));
    let (left, mut right) = (gpu().upload(&x).unwrap(), gpu().upload(&y).unwrap());
    assert_eq!(result(|rec, out| dense::dot(rec, &left, &right, out)), products().fold(0, i32::wrapping_add));
    result::<u32>(|rec, _| dense::multiply_in_place(rec, &left, &mut right));
    assert_eq!(right.to_vec().unwrap(), products().collect::<Vec<_>>());
}

fn check_complex_sums<T: Scalar>() {
    // Small whole numbers add up exactly.
    let data: Vec<_> = (0..3000).map(|i| T::from_parts(f64::from(i % 7 - 3), f64::from(i % 5))).collect();
    let (x, mut before) = (gpu().upload(&data).unwrap(), gpu().zeros(data.len()).unwrap());
    let running = data.iter().scan(T::ZERO, |sum, &value| Some(std::mem::replace(sum, *sum + value)));
    let total = result(|rec, out| scan::exclusive(rec, &x, &mut before, Sum).and_then(|()| reduce(rec, &x, out, Sum)));
    assert_eq!(before.to_vec().unwrap(), running.collect::<Vec<_>>());
    assert_eq!(total, data.iter().fold(T::ZERO, |sum, &value| sum + value));
    let squares = data.iter().fold(T::ZERO, |sum, &value| sum + value * value);
    assert_eq!(result(|rec, out| dense::dot_unconjugated(rec, &x, &x, out)), squares);
}

#[test]
fn complex_vectors_have_sums_scans_and_unconjugated_products() {
    check_complex_sums::<Complex<f32>>();
    check_complex_sums::<Complex<f64>>();
}

fn raised<T: Value>(data: &[T], exponent: f64) -> Result<Vec<T>> {
    let (mut x, mut rec) = (gpu().upload(data)?, gpu().record());
    dense::power(&mut rec, &mut x, exponent)?;
    rec.submit()?;
    x.to_vec()
}

fn check_powers<T: Scalar>() {
    let random = &mut Random(1);
    let mut base = |_| {
        let size = 10f64.powf(3.0 * random.unit());
        let value = Complex::from_polar(size, if T::COMPLEX { std::f64::consts::PI * random.unit() } else { 0.0 });
        T::from_parts(value.re, value.im)
    };
    let data: Vec<_> = (0..300).map(&mut base).collect();
    for exponent in [0.0, 1.0, 2.0, -1.0, 0.5, -0.5, 1.0 / 3.0, 7.3, -5.25, 1e-9] {
        let expected = data.iter().map(|value| value.to_complex().powf(exponent));
        // The host's own result, through a logarithm, is off by up to 50 units.
        let slack = 20.0 * epsilon::<T>() + 60.0 * f64::EPSILON;
        assert_close(&raised(&data, exponent).unwrap(), expected.map(|power| (power, slack * power.norm())), exponent);
    }
}

#[test]
fn powers_match_the_host_on_the_principal_branch() {
    check_powers::<f32>();
    check_powers::<f64>();
    check_powers::<Complex<f32>>();
    check_powers::<Complex<f64>>();
    assert_eq!(raised(&[Complex::new(-4.0, 0.0)], 0.5).unwrap(), [Complex::new(0.0, 2.0)]);
}

#[test]
fn powers_of_special_values_are_those_of_powf() {
    let data = [0.0, -2.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    for exponent in [0.0, 2.0, 3.0, -1.0, -2.0] {
        let same = |(found, base): (f64, f64)| {
            found == base.powf(exponent) || (found.is_nan() && base.powf(exponent).is_nan())
        };
        assert!(raised(&data, exponent).unwrap().into_iter().zip(data).all(same), "{exponent}");
    }
    assert!(raised(&[-2.0f32], 0.5).unwrap()[0].is_nan());
}

#[test]
fn integers_take_whole_powers_and_wrap() {
    let data = [0, -3, 7, 100_000];
    assert_eq!(raised(&data, 5.0).unwrap(), data.map(|value: i32| value.wrapping_pow(5)));
    insta::assert_snapshot!(raised(&data, -1.0).unwrap_err(), @"the exponent is -1, but integers take a whole one from 0 up");
    insta::assert_snapshot!(raised(&[1.0], f64::NAN).unwrap_err(), @"the exponent is NaN, but its magnitude must be below 2^32");
}

#[test]
fn restriction_adds_up_each_group_and_prolongation_spreads_it() {
    for (len, groups) in [(0, 3), (5, 0), (3000, 1), (3000, 2000)] {
        let random = &mut Random(2);
        let map: Vec<_> = (0..len).map(|_| (random.below(groups + 2) as u32).wrapping_sub(1)).collect();
        let values: Vec<_> = (0..len).map(|i| Complex::new(i as f64, 1.0)).collect();
        let mut sums = vec![Complex::ZERO; groups];
        map.iter()
            .zip(&values)
            .filter(|(group, _)| (**group as usize) < groups)
            .for_each(|(&at, value)| sums[at as usize] += value);

        let (mut fine, mut coarse) =
            (gpu().upload(&values).unwrap(), gpu().upload(&vec![Complex::ONE; groups]).unwrap());
        let mut rec = gpu().record();
        let aggregates = Aggregates::new(&mut rec, &gpu().upload(&map).unwrap(), groups).unwrap();
        aggregates.restrict(&mut rec, &fine, &mut coarse).unwrap();
        aggregates.prolong(&mut rec, &coarse, &mut fine).unwrap();
        assert!(aggregates.prolong(&mut rec, &fine, &mut coarse).is_err());
        rec.submit().unwrap();
        assert_eq!(coarse.to_vec().unwrap(), sums);
        let spread = map.iter().map(|&group| sums.get(group as usize).copied().unwrap_or_default());
        assert_eq!(fine.to_vec().unwrap(), spread.collect::<Vec<_>>());
    }
}
