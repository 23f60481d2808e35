//! Sorted search, arg-min and arg-max.

use std::cmp::Ordering;

use lanework::primitives::sort::Key;
use lanework::primitives::{arg_max, arg_min, lower_bound, upper_bound};
use lanework::{Error, f16};
use proptest::prelude::*;

use super::gather::written;
use crate::support::{Random, assert_same, gpu, seeded};

fn is_nan<K: PartialOrd>(key: &K) -> bool {
    key.partial_cmp(key).is_none()
}

fn compare<K: PartialOrd>(a: &K, b: &K) -> Ordering {
    a.partial_cmp(b).unwrap_or(is_nan(a).cmp(&is_nan(b)))
}

fn check_search<K: Key + PartialOrd>(keys: &[K], needles: &[K]) {
    let mut keys = keys.to_vec();
    keys.sort_by(compare);
    let (sorted, wanted, blank) =
        (gpu().upload(&keys).unwrap(), gpu().upload(needles).unwrap(), vec![7; needles.len()]);
    let counted = |test: fn(Ordering) -> bool| -> Vec<u32> {
        needles.iter().map(|needle| keys.partition_point(|key| test(compare(key, needle))) as u32).collect()
    };
    assert_same(&written(&blank, |rec, at| lower_bound(rec, &sorted, &wanted, at)), &counted(Ordering::is_lt), "lower");
    assert_same(&written(&blank, |rec, at| upper_bound(rec, &sorted, &wanted, at)), &counted(Ordering::is_le), "upper");
}

fn extremes<K: Key>(keys: &[K], skip: usize) -> [u32; 2] {
    let keys = gpu().upload(keys).unwrap();
    let keys = keys.slice(skip..).unwrap();
    [written(&[7], |rec, index| arg_min(rec, keys, index))[0], written(&[7], |rec, index| arg_max(rec, keys, index))[0]]
}

fn check_extremes<K: Key + PartialOrd>(keys: &[K], skip: usize) {
    let seen = &keys[skip..];
    let expected = [seen.iter().min_by(compare), seen.iter().max_by(compare)]
        .map(|best| seen.iter().position(is_nan).or(seen.iter().position(|key| Some(key) == best)).unwrap() as u32);
    assert_eq!(extremes(keys, skip), expected);
}

#[test]
fn a_search_ties_the_zeros_and_puts_nans_last() {
    let keys = [f64::NAN, 0.0, -0.0, -f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 5e-324, -1.0, 0.0];
    check_search(&keys, &keys);
    check_search(&keys.map(f16::from_f64)[1..], &keys.map(f16::from_f64));
    check_search(&[], &keys);
    check_search(&keys, &[]);
}

#[test]
fn extremes_prefer_nans_and_then_the_first_of_a_tie() {
    assert_eq!(extremes::<f32>(&[], 0), [u32::MAX; 2]);
    assert_eq!(extremes(&[0.0f32, -0.0, 0.0], 0), [0, 0]);
    assert_eq!(extremes(&[f32::NEG_INFINITY, f32::INFINITY, -f32::NAN, f32::NAN], 0), [2, 2]);
    assert_eq!(extremes(&[f32::INFINITY; 9], 0), [0, 0]);
    assert_eq!([extremes(&[i8::MAX; 70_000], 0), extremes(&[i8::MIN; 70_000], 0)], [[0, 0]; 2]);
    let mut long = vec![1.0f32; (1 << 23) + 4099];
    (long[(1 << 23) + 4098], long[5_000_000], long[(1 << 23) + 1]) = (0.5, 2.0, 2.0);
    assert_eq!(extremes(&long, 0), [(1 << 23) + 4098, 5_000_000]);
}

#[test]
fn results_of_the_wrong_length_are_errors() {
    let (keys, mut two) = (gpu().zeros::<u32>(3).unwrap(), gpu().zeros(2).unwrap());
    assert!(matches!(lower_bound(&mut gpu().record(), &keys, &keys, &mut two), Err(Error::Shape { .. })));
    assert!(matches!(arg_max(&mut gpu().record(), &keys, &mut two), Err(Error::Shape { .. })));
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn searches_and_extremes_agree_with_slices(seed: u64, len in 2..30_000usize, skip in 0..2usize) {
        let words = Random(seed).words(len);
        let bytes: Vec<i8> = words.iter().map(|&word| word as i8).collect();
        let long: Vec<u64> = words.iter().map(|&word| u64::from(word % 999) << 26).collect();
        let floats: Vec<f32> = words.iter().map(|&word| f32::from_bits(word)).collect();
        check_search(&bytes[len / 2..], &bytes);
        check_search(&long[len / 2..], &long);
        check_search(&floats[len / 2..], &floats);
        check_extremes(&bytes, 0);
        check_extremes(&long, 0);
        check_extremes(&floats, skip);
        check_extremes(&Random(seed).scalars::<f32>(len), skip);
    }
}
