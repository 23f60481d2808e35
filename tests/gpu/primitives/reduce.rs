use lanework::primitives::{Combine, Max, Min, Product, Sum, reduce};
use lanework::{Element, Error};
use proptest::prelude::*;

use crate::support::{Random, gpu, seeded};

/// Reduces `data[skip..]` into the middle of three elements, whose neighbours must stay.
pub(super) fn reduced<T: Element>(data: &[T], skip: usize, operator: impl Combine<T>) -> T {
    let (input, mut result) = (gpu().upload(data).unwrap(), gpu().zeros::<T>(3).unwrap());
    let mut rec = gpu().record();
    reduce(&mut rec, input.slice(skip..).unwrap(), result.slice_mut(1..2).unwrap(), operator).unwrap();
    rec.submit().unwrap();
    let result = result.to_vec().unwrap();
    assert!(bytemuck::cast_slice::<T, u8>(&[result[0], result[2]]).iter().all(|&byte| byte == 0));
    result[1]
}

#[test]
fn sums_are_right_around_every_edge() {
    for len in [0, 1, 3, 4, 5, 1023, 1024, 1025, 4095, 4097, 100_003, (1 << 23) + 4099] {
        let data = Random(len as u64).words(len);
        assert_eq!(reduced(&data, 0, Sum), data.iter().fold(0u32, |sum, &item| sum.wrapping_add(item)), "{len}");
    }
}

#[test]
fn no_input_gives_the_identity() {
    assert_eq!([reduced::<u32>(&[], 0, Min), reduced(&[], 0, Max), reduced(&[], 0, Product)], [u32::MAX, 0, 1]);
    assert_eq!([reduced::<i32>(&[], 0, Min), reduced(&[], 0, Max)], [i32::MAX, i32::MIN]);
    assert_eq!([reduced::<f32>(&[], 0, Min), reduced(&[], 0, Max)], [f32::INFINITY, f32::NEG_INFINITY]);
    assert_eq!([reduced::<f64>(&[], 0, Min), reduced(&[], 0, Max)], [f64::INFINITY, f64::NEG_INFINITY]);
}

#[test]
fn a_nan_wins_min_and_max() {
    let mut data = Random(1).scalars::<f64>(10_000);
    data[7777] = f64::NAN;
    assert!(reduced(&data, 0, Min).is_nan() && reduced(&data, 0, Max).is_nan());
    assert!(reduced(&[1.0f32, f32::NAN, 0.0], 0, Min).is_nan());
}

#[test]
fn a_float_sum_has_the_same_bits_on_every_run_and_at_every_offset() {
    let data = Random(2).scalars::<f32>(250_000);
    let first = reduced(&data, 0, Sum);
    for skip in 0..4 {
        assert_eq!(reduced(&[&vec![9.0; skip], &data[..]].concat(), skip, Sum).to_bits(), first.to_bits());
    }
}

#[test]
fn the_result_must_have_one_element() {
    let (input, mut result) = (gpu().zeros::<u32>(3).unwrap(), gpu().zeros(2).unwrap());
    assert!(matches!(reduce(&mut gpu().record(), &input, &mut result, Sum), Err(Error::Shape { .. })));
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn reductions_agree_with_iterators(seed: u64, len in 5..30_000usize, skip in 0..5usize) {
        let words: Vec<u32> = Random(seed).words(len).iter().map(|word| word | 1).collect();
        let signed: &[i32] = bytemuck::cast_slice(&words);
        prop_assert_eq!(reduced(&words, skip, Product), words[skip..].iter().fold(1u32, |all, &item| all.wrapping_mul(item)));
        prop_assert_eq!(Some(&reduced(&words, skip, Min)), words[skip..].iter().min());
        prop_assert_eq!(Some(&reduced(signed, skip, Max)), signed[skip..].iter().max());

        // Small whole numbers add up exactly in any order.
        let small: Vec<f32> = signed.iter().map(|&item| (item % 200) as f32).collect();
        let large: Vec<f64> = signed.iter().map(|&item| item.into()).collect();
        prop_assert_eq!(reduced(&small, skip, Sum), small[skip..].iter().sum::<f32>());
        prop_assert_eq!(reduced(&large, skip, Sum), large[skip..].iter().sum::<f64>());
        prop_assert_eq!(Some(reduced(&large, skip, Min)), large[skip..].iter().copied().reduce(f64::min));
    }
}
