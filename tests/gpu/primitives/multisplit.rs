use std::fmt::Debug;

use lanework::primitives::{Multisplit, Wgsl};
use lanework::{Element, Error};
use proptest::prelude::*;

use super::gather::written;
use super::user_wgsl::maps;
use crate::support::{Random, assert_same, gpu, seeded};

fn check<K: Element + PartialEq + Debug>(split: Multisplit<'_, K>, keys: &[K], numbers: &[u32], buckets: usize) {
    let mut members = vec![vec![]; buckets];
    (0..).zip(numbers).for_each(|(index, &number)| members[(buckets - 1).min(number as usize)].push(index));
    let order: Vec<u32> = members.concat();
    let grouped: Vec<K> = order.iter().map(|&index| keys[index as usize]).collect();
    let mut offsets = vec![0];
    members.iter().for_each(|bucket| offsets.push(offsets[offsets.len() - 1] + bucket.len() as u32));

    let [mut alone, mut paired] = [0; 2].map(|_| gpu().upload(keys).unwrap());
    let mut values = gpu().upload(&(0..keys.len() as u32).collect::<Vec<_>>()).unwrap();
    let blank = vec![9; buckets + 1];
    assert_same(&written(&blank, |rec, at| split.keys(rec, &mut alone, at)), &offsets, "offsets");
    assert_same(&written(&blank, |rec, at| split.pairs(rec, &mut paired, &mut values, at)), &offsets, "offsets");
    assert_same(&alone.to_vec().unwrap(), &grouped, "keys");
    assert_same(&paired.to_vec().unwrap(), &grouped, "the keys of pairs");
    assert_same(&values.to_vec().unwrap(), &order, "values");
}

fn check_numbered(seed: u64, len: usize, buckets: usize) {
    let numbers: Vec<u32> = Random(seed).words(len).iter().map(|word| word % (buckets as u32 + 2)).collect();
    check(Multisplit::by_numbers(&gpu().upload(&numbers).unwrap()), &Random(!seed).words(len), &numbers, buckets);
}

#[test]
fn any_number_of_buckets_works_and_the_last_takes_numbers_past_it() {
    for (len, buckets) in [(0, 3), (1, 1), (9000, 1), (9000, 256), (9000, 257), (9000, 70_000)] {
        check_numbered(1, len, buckets);
    }
}

#[test]
fn a_function_splits_the_users_own_keys() {
    const BY_SCALE: Wgsl = Wgsl::new("fn bucket(key: Value) -> u32 { return key.scale % 11u; }");
    let keys = maps(1, 10_001);
    check(Multisplit::by(BY_SCALE), &keys, &keys.iter().map(|key| key.scale % 11).collect::<Vec<_>>(), 9);
}

#[test]
fn the_top_bit_of_a_float_puts_negative_numbers_first() {
    check(Multisplit::by_bits(63..64), &[1.0f64, -2.0, -0.0, -1.0, 0.5], &[1, 0, 1, 0, 1], 2);
}

#[test]
fn offsets_must_suit_the_buckets() {
    let (mut keys, mut offsets) = (gpu().zeros::<u64>(3).unwrap(), gpu().zeros(4).unwrap());
    let mut attempt = |split: Multisplit<'_, u64>, len| {
        split.keys(&mut gpu().record(), &mut keys, offsets.slice_mut(..len).unwrap()).unwrap_err()
    };
    let message = attempt(Multisplit::by_bits(0..2), 4).to_string();
    assert_eq!(message, "the array for the buckets' offsets has length 4, but the bits 0..2 need 5");
    assert!(matches!(attempt(Multisplit::by_bits(0..64), 2), Error::Shape { .. }));
    assert!(matches!(attempt(Multisplit::by_bits(0..0), 1), Error::Shape { .. }));
    assert!(matches!(attempt(Multisplit::by_bits(64..65), 3), Error::InvalidArgument { .. }));
    assert!(matches!(attempt(Multisplit::by_numbers(&gpu().zeros(2).unwrap()), 3), Error::Shape { .. }));
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn buckets_agree_with_lists(seed: u64, len in 1..20_000usize, start in 0..22u32, width in 0..11u32) {
        check_numbered(seed, len, 1 + seed as usize % 600);
        let keys = Random(seed).words(len);
        let numbers: Vec<u32> = keys.iter().map(|key| (key >> start) % (1 << width)).collect();
        check(Multisplit::by_bits(start..start + width), &keys, &numbers, 1 << width);
    }
}
