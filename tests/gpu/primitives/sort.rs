use std::cmp::Ordering;

use lanework::primitives::Sort;
use lanework::primitives::sort::{self, Key};
use lanework::{Element, Error, Gpu, Limit, f16, internals};
use proptest::prelude::*;

use super::user_wgsl::maps;
use crate::support::{Random, assert_same, gpu, open, seeded, through_cuda};

/// NaNs tie after everything else.
pub(super) fn nan_last<K: PartialOrd>(a: &K, b: &K) -> Ordering {
    let is_nan = |key: &K| key.partial_cmp(key).is_none();
    a.partial_cmp(b).unwrap_or_else(|| is_nan(a).cmp(&is_nan(b)))
}

/// Keys of any bits, among which are ties, zeros of both signs and, for floats, NaNs.
pub(super) fn any_keys<K: Element>(seed: u64, len: usize) -> Vec<K> {
    let mut random = Random(seed);
    let mut key = || {
        let bits = match random.below(8) {
            0 => (random.bits() & 1) << (8 * size_of::<K>() - 1),
            1 => !(random.bits() % 5),
            2 => random.bits() % 5,
            _ => random.bits(),
        };
        bytemuck::pod_read_unaligned(&bits.to_le_bytes()[..size_of::<K>()])
    };
    (0..len).map(|_| key()).collect()
}

/// The elements in `order`, and then those that it doesn't reach.
#[track_caller]
pub(super) fn assert_permuted<T: Element>(actual: &[T], data: &[T], order: &[u32], context: &str) {
    let expected: Vec<T> =
        order.iter().map(|&index| data[index as usize]).chain(data[order.len()..].iter().copied()).collect();
    assert_same::<u8>(
        bytemuck::cast_slice(actual),
        bytemuck::cast_slice(&expected),
        format_args!("bytes of {context}"),
    );
}

/// Checks a sort of keys, of pairs and of indices against Rust's stable sort.
fn check<K: Key, V: Element>(
    gpu: &Gpu,
    sort: Sort<'_>,
    (keys, values): (&[K], &[V]),
    length: Option<usize>,
    compare: impl Fn(&K, &K) -> Ordering,
) {
    let mut order: Vec<u32> = (0..length.unwrap_or(usize::MAX).min(keys.len()) as u32).collect();
    order.sort_by(|&a, &b| compare(&keys[a as usize], &keys[b as usize]));

    let on_device = gpu.upload(&[length.unwrap_or(0) as u32]).unwrap();
    let sort = if length.is_some() { sort.length(&on_device) } else { sort };
    let [fixed, mut alone, mut paired] = [(); 3].map(|()| gpu.upload(keys).unwrap());
    let (mut moved, mut indices) = (gpu.upload(values).unwrap(), gpu.zeros(keys.len()).unwrap());
    let mut rec = gpu.record();
    sort.keys(&mut rec, &mut alone).unwrap();
    sort.pairs(&mut rec, &mut paired, &mut moved).unwrap();
    sort.indices(&mut rec, &fixed, &mut indices).unwrap();
    let is_one_segment = size_of_val(keys) as u64 <= gpu.capabilities().binding_bytes;
    let has_kernel = size_of::<K>() >= 4 && keys.len() > 1 && length.is_none() && is_one_segment;
    through_cuda(gpu, has_kernel && !format!("{sort:?}").contains("bits: Some"), || rec.submit().unwrap());

    assert_permuted(&alone.to_vec().unwrap(), keys, &order, "keys");
    assert_permuted(&paired.to_vec().unwrap(), keys, &order, "paired keys");
    assert_permuted(&moved.to_vec().unwrap(), values, &order, "values");
    order.resize(keys.len(), 0);
    assert_same(&indices.to_vec().unwrap(), &order, "indices");
}

fn check_both_ways<K: Key + PartialOrd, V: Element>(seed: u64, values: &[V]) {
    let keys = any_keys::<K>(seed, values.len());
    check(gpu(), Sort::ascending(), (&keys, values), None, nan_last);
    check(gpu(), Sort::descending(), (&keys, values), None, |a, b| nan_last(b, a));
}

#[test]
fn sorts_are_stable_around_every_edge() {
    for len in [0, 1, 2, 33, 1023, 1025, 2815, 2816, 2817, 3073, 60_001] {
        check_both_ways::<u32, u32>(len as u64, &Random(1).words(len));
    }
}

#[test]
fn the_tiles_of_large_sorts_are_stable_too() {
    let gpu = open(Gpu::builder());
    internals::retune(&gpu, &[("SORT_FEW_KEYS", 0)]);
    for len in [5375, 5377, 6143, 6145, 10_751, 10_753, 30_001] {
        check(&gpu, Sort::ascending(), (&any_keys(1, len), &Random(1).words(len)), None, u32::cmp);
    }
    check(&gpu, Sort::ascending().bits(0..16), (&any_keys(2, 10_001), &Random(2).words(10_001)), None, |a: &u64, b| {
        (*a as u16).cmp(&(*b as u16))
    });
}

/// Passes over a digit that all keys share cancel in twos, or copy.
#[test]
fn keys_that_share_any_of_their_bytes_sort() {
    let gpu = open(Gpu::builder());
    internals::retune(&gpu, &[("SORT_FEW_KEYS", 0), ("SORT_MANY_KEYS", 0)]);
    let (words, values) = (any_keys::<u64>(31, 11_000), any_keys::<u32>(32, 11_000));
    for varying in [0x00u8, 0x01, 0x07, 0x09, 0x11, 0x3c, 0x80, 0x81, 0xaa] {
        let mask = u64::from_le_bytes(std::array::from_fn(|byte| (varying >> byte & 1) * 0xff));
        let mut keys = Vec::from_iter(words.iter().map(|word| word & mask | 0x0123_4567_89ab_cdef & !mask));
        check(&gpu, Sort::descending(), (&keys, &values), None, |a, b| b.cmp(a));
        // One key is enough to make a digit count, unless it is past the length or the bit is left out.
        keys[10_998] ^= 1 << 40 | 1 << 57;
        keys[10_999] ^= 1 << 48;
        let sorted_bits = |key: &u64| key << 7 >> 10;
        check(&gpu, Sort::ascending().bits(3..57), (&keys, &values), Some(10_999), |a, b| {
            sorted_bits(a).cmp(&sorted_bits(b))
        });
    }
}

#[test]
fn reversed_and_constant_keys_sort() {
    let reversed: Vec<u32> = (0..4097).rev().collect();
    check(gpu(), Sort::ascending(), (&reversed, &reversed), None, u32::cmp);
    check(gpu(), Sort::ascending(), (&[u32::MAX; 4097], &reversed), None, u32::cmp);
}

#[test]
fn signed_and_float_keys_of_32_bits_sort_by_value() {
    check_both_ways::<i32, u32>(1, &Random(1).words(5000));
    check_both_ways::<f32, _>(2, &maps(1, 5000));
}

#[test]
fn keys_of_64_bits_sort_by_value() {
    let values = any_keys::<u64>(9, 6000);
    check_both_ways::<u64, _>(1, &values);
    check_both_ways::<i64, _>(2, &values);
    check_both_ways::<f64, _>(3, &values);
}

#[test]
fn narrow_keys_and_values_sort() {
    check_both_ways::<i8, u16>(1, &any_keys(9, 20_001));
    check_both_ways::<f16, u8>(2, &any_keys(9, 9001));
}

#[test]
fn zeros_of_either_sign_tie_in_both_directions() {
    for sort in [Sort::ascending(), Sort::descending()] {
        let (mut keys, mut values) =
            (gpu().upload(&[0.0f32, -0.0, 0.0]).unwrap(), gpu().upload(&[0u32, 1, 2]).unwrap());
        let mut rec = gpu().record();
        sort.pairs(&mut rec, &mut keys, &mut values).unwrap();
        rec.submit().unwrap();
        assert_eq!(values.to_vec().unwrap(), [0, 1, 2]);
    }
}

/// No pass looks back, so the silence must make no difference.
#[test]
fn a_million_keys_sort_in_long_blocks_on_a_folded_grid_while_alternate_tiles_are_silent() {
    let gpu = open(Gpu::builder().limit(Limit::WorkgroupsPerDimension, 12));
    internals::retune(&gpu, &[("LOOK_BACK_SILENT_TILES", 1), ("SORT_BLOCK_BYTES", 80_000)]);
    let mut expected = Random(1).words(1_000_000);
    let mut keys = gpu.upload(&expected).unwrap();
    let mut rec = gpu.record();
    sort::keys(&mut rec, &mut keys).unwrap();
    rec.submit().unwrap();
    expected.sort_unstable();
    assert_same(&keys.to_vec().unwrap(), &expected, "keys");
}

#[test]
fn thousands_of_blocks_are_counted_in_several_steps() {
    let keys: Vec<u64> = (0..900_000u64).map(|index| index.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56).collect();
    let gpu = open(Gpu::builder());
    internals::retune(
        &gpu,
        &[("SORT_WORKGROUP", 128), ("SORT_KEYS", 4), ("SORT_BLOCK_BYTES", 1), ("SORT_STRETCHES", 9999)],
    );
    let mut array = gpu.upload(&keys).unwrap();
    let mut rec = gpu.record();
    Sort::ascending().bits(0..8).keys(&mut rec, &mut array).unwrap();
    rec.submit().unwrap();
    let mut counts = [0; 256];
    keys.iter().for_each(|&key| counts[key as usize] += 1);
    let expected: Vec<_> = (0..256).map(|key| vec![key as u64; counts[key]]).collect();
    assert_same(&array.to_vec().unwrap(), &expected.concat(), "keys");
}

/// The last stretch is short, and so is its last block.
#[test]
fn blocks_that_are_counted_in_stretches_keep_ties_in_order() {
    let (gpu, keys) = (open(Gpu::builder()), Random(2).words(215_001));
    let mut expected = Vec::from_iter(0..keys.len() as u32);
    expected.sort_by_key(|&index| keys[index as usize] % 1024);
    let (keys, mut order) = (gpu.upload(&keys).unwrap(), gpu.zeros(expected.len()).unwrap());
    for stretches in [1, 17] {
        internals::retune(&gpu, &[("SORT_STRETCHES", stretches)]);
        let mut rec = gpu.record();
        rec.fill(&mut order, 0).unwrap();
        Sort::ascending().bits(0..10).indices(&mut rec, &keys, &mut order).unwrap();
        rec.submit().unwrap();
        assert_same(&order.to_vec().unwrap(), &expected, "order");
    }
}

#[test]
fn a_range_of_an_array_sorts_alone() {
    let mut array = gpu().upload(&[9u32, 5, 3, 4, 1, 0]).unwrap();
    let mut rec = gpu().record();
    sort::keys(&mut rec, array.slice_mut(1..5).unwrap()).unwrap();
    rec.submit().unwrap();
    assert_eq!(array.to_vec().unwrap(), [9, 1, 3, 4, 5, 0]);
}

#[test]
fn scratch_is_one_copy_of_the_input_and_at_most_a_tenth_more() {
    let gpu = open(Gpu::builder());
    let mut keys = gpu.zeros::<u32>(1 << 22).unwrap();
    sort::keys(&mut gpu.record(), &mut keys).unwrap();
    let scratch = gpu.memory().peak_device_bytes - (4 << 22);
    assert!(scratch * 10 <= 11 * (4 << 22), "{scratch}");
}

#[test]
fn options_that_do_not_fit_are_errors() {
    let (mut keys, mut short) = (gpu().zeros::<f32>(4).unwrap(), gpu().zeros::<u32>(3).unwrap());
    let rec = &mut gpu().record();
    insta::assert_snapshot!(Sort::ascending().bits(8..33).keys(rec, &mut keys).unwrap_err(), @"8..33 is not a range of the 32 bits of f32");
    assert!(matches!(sort::pairs(rec, &mut keys, &mut short), Err(Error::Shape { .. })));
    assert!(matches!(Sort::ascending().indices(rec, &keys, &mut short), Err(Error::Shape { .. })));
    assert!(matches!(Sort::ascending().length(&short).keys(rec, &mut keys), Err(Error::Shape { .. })));
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_range_of_bits_and_a_length_on_the_device_limit_the_sort(
        seed: u64,
        len in 0..12_000usize,
        length in prop::option::of(0..12_000usize),
        (first, count) in (0..=64u32, 0..30u32),
        descending: bool,
    ) {
        let bits = first..(first + count).min(64);
        let part = |key: &u64| (u128::from(*key) >> bits.start) % (1 << bits.len());
        let sort = if descending { Sort::descending() } else { Sort::ascending() }.bits(bits.clone());
        let compare = |a: &u64, b: &u64| if descending { part(b).cmp(&part(a)) } else { part(a).cmp(&part(b)) };
        check(gpu(), sort, (&any_keys(seed, len), &maps(seed, len)), length, compare);
    }
}
