use lanework::{Complex, Error, Real, Scalar, dense};
use proptest::prelude::*;

use crate::support::{Random, assert_close, epsilon, gpu, seeded};

fn norm_of<T: Scalar>(data: &[T]) -> f64 {
    let (x, mut result) = (gpu().upload(data).unwrap(), gpu().zeros(1).unwrap());
    let mut rec = gpu().record();
    dense::norm(&mut rec, &x, &mut result).unwrap();
    rec.submit().unwrap();
    result.to_vec().unwrap()[0].into()
}

/// Runs every operation on views that start at `skip`, and compares with complex f64 on the host.
fn check_operations<T: Scalar>(seed: u64, len: usize, skip: usize) {
    let mut random = Random(seed);
    let host = [(); 3].map(|()| random.scalars::<T>(skip + len));
    let [a, b, c] = [(); 3].map(|()| random.scalar::<T>());
    let arrays = host.each_ref().map(|data| gpu().upload(data).unwrap());
    let [x, y, z] = arrays.each_ref().map(|array| array.slice(skip..).unwrap());
    let mut results = [(); 6].map(|()| gpu().upload(&host[1]).unwrap());
    let (mut dot, mut norm) = (gpu().zeros::<T>(1).unwrap(), gpu().zeros(1).unwrap());

    let mut rec = gpu().record();
    let [y0, y1, y2, y3, y4, y5] = results.each_mut().map(|result| result.slice_mut(skip..).unwrap());
    dense::scale(&mut rec, a, y0).unwrap();
    dense::axpy(&mut rec, a, x, y1).unwrap();
    dense::xpay(&mut rec, x, a, y2).unwrap();
    dense::axpby(&mut rec, a, x, b, y3).unwrap();
    dense::axpbypcz(&mut rec, a, x, b, y4, c, z).unwrap();
    dense::multiply(&mut rec, x, z, y5).unwrap();
    dense::dot(&mut rec, x, y, &mut dot).unwrap();
    dense::norm(&mut rec, x, &mut norm).unwrap();
    rec.submit().unwrap();

    let [a, b, c] = [a, b, c].map(T::to_complex);
    let at = |i: usize| host.each_ref().map(|data| data[i].to_complex());
    for (which, result) in results.iter().enumerate() {
        let expected = (0..skip + len).map(|i| {
            let [x, y, z] = at(i);
            if i < skip { y } else { [a * y, a * x + y, x + a * y, a * x + b * y, a * x + b * y + c * z, x * z][which] }
        });
        assert_close(&result.to_vec().unwrap(), expected.map(|value| (value, 16.0 * epsilon::<T>())), which);
    }
    let inside = || (skip..skip + len).map(at);
    let slack = 8.0 * epsilon::<T>() * len as f64;
    assert_close(&dot.to_vec().unwrap(), [(inside().map(|[x, y, _]| x.conj() * y).sum(), slack)], "dot");
    let expected = inside().map(|[x, ..]| x.norm_sqr()).sum::<f64>().sqrt();
    assert_close(&norm.to_vec().unwrap(), [(expected.into(), 200.0 * epsilon::<T>() * expected)], "norm");
}

fn check_every_type(seed: u64, len: usize, skip: usize) {
    check_operations::<f32>(seed, len, skip);
    check_operations::<f64>(seed, len, skip);
    check_operations::<Complex<f32>>(seed, len, skip);
    check_operations::<Complex<f64>>(seed, len, skip);
}

#[test]
fn operations_are_right_around_every_edge() {
    for len in [0, 1, 2, 1023, 1024, 1025, 70_001] {
        check_every_type(len as u64, len, 0);
    }
}

#[test]
fn a_norm_neither_overflows_nor_underflows() {
    fn check<R: Real>(exponents: impl Iterator<Item = i32>) {
        for exponent in exponents {
            let unit = 2f64.powi(exponent);
            // The values straddle each boundary between ranges at some exponent.
            let data = [2.0, -10.0, 0.0, 11.0].map(|value| R::from_parts(value * unit, 0.0));
            assert!((norm_of(&data) / (15.0 * unit) - 1.0).abs() < 8.0 * epsilon::<R>(), "2^{exponent}");
        }
    }
    check::<f32>([-126, -80, -45, -44, -43, 0, 39, 40, 41, 80, 123].into_iter());
    check::<f64>([-1022, -600, -344, -343, -342, 0, 338, 339, 340, 600, 1019].into_iter());
    assert!((norm_of(&[1e-300, 1.0, 1e300]) / 1e300 - 1.0).abs() < 1e-15);
    assert_eq!(norm_of(&[0.0f64; 5]), 0.0);
}

#[test]
fn a_vector_whose_factor_is_zero_is_not_read() {
    let (finite, rubbish) = (gpu().upload(&[1.0f32, 2.0]).unwrap(), gpu().upload(&[f32::NAN; 2]).unwrap());
    let mut y = gpu().upload(&[f32::NAN; 2]).unwrap();
    let mut rec = gpu().record();
    dense::axpbypcz(&mut rec, 3.0, &finite, 0.0, &mut y, 0.0, &rubbish).unwrap();
    rec.submit().unwrap();
    assert_eq!(y.to_vec().unwrap(), [3.0, 6.0]);
}

#[test]
fn integer_arithmetic_wraps() {
    let (x, mut y) = (gpu().upload(&[i32::MAX, -4]).unwrap(), gpu().upload(&[1, 5]).unwrap());
    let mut rec = gpu().record();
    dense::axpby(&mut rec, 1, &x, 2, &mut y).unwrap();
    rec.submit().unwrap();
    assert_eq!(y.to_vec().unwrap(), [i32::MIN + 1, 6]);
}

#[test]
fn vectors_of_different_lengths_are_shape_errors() {
    let (short, long, mut y) = (gpu().zeros::<f32>(2).unwrap(), gpu().zeros(3).unwrap(), gpu().zeros(3).unwrap());
    let rec = &mut gpu().record();
    let outcomes = [
        dense::axpy(rec, 0.0, &short, &mut y),
        dense::axpbypcz(rec, 1.0, &long, 1.0, &mut y, 1.0, &short),
        dense::multiply(rec, &short, &short, &mut y),
        dense::dot(rec, &short, &long, y.slice_mut(..1).unwrap()),
        dense::norm(rec, &short, &mut y),
    ];
    assert!(outcomes.iter().all(|outcome| matches!(outcome, Err(Error::Shape { .. }))), "{outcomes:?}");
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn operations_agree_with_the_host(seed: u64, len in 0..9000usize, skip in 0..5usize) {
        check_every_type(seed, len, skip);
    }
}
