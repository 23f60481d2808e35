//! Merges, and sorts by a user's comparison.

use std::cmp::Ordering;
use std::collections::HashSet;

use lanework::primitives::sort::Key;
use lanework::primitives::{Merge, MergeSort, Wgsl};
use lanework::{Array, Element, Gpu, Limit, WgslType};
use proptest::prelude::*;

use super::sort::{any_keys, assert_permuted, nan_last};
use super::user_wgsl::{Affine, maps};
use crate::support::{Random, gpu, open, seeded};

/// Many keys tie, and their other members show whether they kept their order.
const BY_SHIFT: Wgsl = Wgsl::new("fn less(a: Value, b: Value) -> bool { return a.run % 500u < b.run % 500u; }");

fn by_shift(a: &Affine, b: &Affine) -> Ordering {
    (a.shift % 500).cmp(&(b.shift % 500))
}

/// The data with one element of all ones on each side, so that its view starts off any boundary.
pub(super) fn fenced<T: Element>(gpu: &Gpu, data: &[T]) -> Array<T> {
    let fence: T = bytemuck::pod_read_unaligned(&vec![0xff; size_of::<T>()]);
    gpu.upload(&[&[fence], data, &[fence]].concat()).unwrap()
}

/// What lies between the fences, which must still stand.
#[track_caller]
pub(super) fn unfenced<T: Element>(array: &Array<T>) -> Vec<T> {
    let all = array.to_vec().unwrap();
    assert!(bytemuck::cast_slice::<T, u8>(&[all[0], all[all.len() - 1]]).iter().all(|&byte| byte == 0xff));
    all[1..all.len() - 1].to_vec()
}

fn stable_order<K>(keys: &[K], compare: impl Fn(&K, &K) -> Ordering) -> Vec<u32> {
    let mut order: Vec<u32> = (0..keys.len() as u32).collect();
    order.sort_by(|&a, &b| compare(&keys[a as usize], &keys[b as usize]));
    order
}

/// Merges the pairs before `cut` with those after it.
fn merged<K: Element, V: Element>(
    gpu: &Gpu,
    merge: Merge<K>,
    keys: &[K],
    values: &[V],
    cut: usize,
) -> (Vec<K>, Vec<V>) {
    let (from_keys, from_values) = (fenced(gpu, keys), fenced(gpu, values));
    let (mut to_keys, mut to_values) = (fenced(gpu, keys), fenced(gpu, values));
    let end = keys.len() + 1;
    let [a, b] = [1..cut + 1, cut + 1..end]
        .map(|range| (from_keys.slice(range.clone()).unwrap(), from_values.slice(range).unwrap()));
    let mut rec = gpu.record();
    merge.pairs(&mut rec, a, b, (to_keys.slice_mut(1..end).unwrap(), to_values.slice_mut(1..end).unwrap())).unwrap();
    rec.submit().unwrap();
    (unfenced(&to_keys), unfenced(&to_values))
}

/// A stable merge is a stable sort of one run followed by the other.
fn check_merge<K: Element, V: Element>(
    merge: Merge<K>,
    (mut keys, values): (Vec<K>, &[V]),
    cut: usize,
    compare: impl Fn(&K, &K) -> Ordering + Copy,
) {
    keys[..cut].sort_by(compare);
    keys[cut..].sort_by(compare);
    let (order, (merged_keys, merged_values)) =
        (stable_order(&keys, compare), merged(gpu(), merge, &keys, values, cut));
    assert_permuted(&merged_keys, &keys, &order, "merged keys");
    assert_permuted(&merged_values, values, &order, "merged values");
}

fn check_both_ways<K: Key + PartialOrd, V: Element>(seed: u64, len: usize, cut: usize) {
    let values = any_keys::<V>(seed + 1, len);
    check_merge(Merge::<K>::ascending(), (any_keys(seed, len), &values), cut, nan_last);
    check_merge(Merge::<K>::descending(), (any_keys(seed, len), &values), cut, |a, b| nan_last(b, a));
}

fn sorted(gpu: &Gpu, less: Wgsl, keys: &[Affine], values: &[u64], length: Option<usize>) -> (Vec<Affine>, Vec<u64>) {
    let on_device = gpu.upload(&[length.unwrap_or(0) as u32]).unwrap();
    let sort = if length.is_some() { MergeSort::by(less).length(&on_device) } else { MergeSort::by(less) };
    let (inside, mut keys, mut values) = (1..keys.len() + 1, fenced(gpu, keys), fenced(gpu, values));
    let mut rec = gpu.record();
    sort.pairs(&mut rec, keys.slice_mut(inside.clone()).unwrap(), values.slice_mut(inside).unwrap()).unwrap();
    rec.submit().unwrap();
    (unfenced(&keys), unfenced(&values))
}

fn check_sort(gpu: &Gpu, seed: u64, len: usize, length: Option<usize>) {
    let (keys, values) = (maps(seed, len), any_keys::<u64>(seed, len));
    let order = stable_order(&keys[..length.unwrap_or(len).min(len)], by_shift);
    let (sorted_keys, sorted_values) = sorted(gpu, BY_SHIFT, &keys, &values, length);
    assert_permuted(&sorted_keys, &keys, &order, "sorted keys");
    assert_permuted(&sorted_values, &values, &order, "sorted values");
}

#[test]
fn float_merges_are_stable_around_every_edge() {
    for (len, cut) in [(0, 0), (1, 0), (1, 1), (1791, 900), (1792, 1792), (1793, 1), (3584, 0), (20_001, 7000)] {
        check_both_ways::<f32, u32>(len as u64, len, cut);
    }
}

#[test]
fn wide_and_narrow_keys_and_values_merge() {
    check_both_ways::<i64, u8>(1, 5000, 2001);
    check_both_ways::<u8, u16>(2, 5000, 2999);
}

#[test]
fn merge_sorts_are_stable_around_every_edge() {
    for len in [0, 1, 2, 767, 768, 769, 1536, 1537, 3073] {
        check_sort(gpu(), len as u64, len, None);
    }
}

#[test]
fn a_merge_sort_runs_on_a_folded_grid() {
    let gpu = open(Gpu::builder().limit(Limit::WorkgroupsPerDimension, 12));
    check_sort(&gpu, 1, 50_000, Some(40_001));
}

#[test]
fn keys_of_a_hundred_bytes_sort_without_values() {
    #[repr(C)]
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    struct Row([u32; 25]);
    impl Element for Row {
        const WGSL: WgslType = WgslType::new::<Self>("Row", "struct Row { cells: array<u32, 25> }");
    }
    const BY_LAST: Wgsl = Wgsl::new("fn less(a: Row, b: Row) -> bool { return a.cells[24] % 9u < b.cells[24] % 9u; }");

    let rows: Vec<Row> = bytemuck::cast_slice(&Random(1).words(25 * 700)).to_vec();
    let (mut keys, mut rec) = (gpu().upload(&rows).unwrap(), gpu().record());
    MergeSort::by(BY_LAST).keys(&mut rec, &mut keys).unwrap();
    rec.submit().unwrap();
    let order = stable_order(&rows, |a, b| (a.0[24] % 9).cmp(&(b.0[24] % 9)));
    assert_permuted(&keys.to_vec().unwrap(), &rows, &order, "rows");
}

#[test]
fn without_an_order_every_output_is_still_an_input_pair_and_nothing_else_is_written() {
    const COIN: Wgsl = Wgsl::new("fn less(a: Value, b: Value) -> bool { return (a.run * 31u + b.run) % 7u < 4u; }");
    let (keys, values) = (maps(1, 9000), any_keys::<u64>(2, 9000));
    let pairs = |keys: &[Affine], values: &[u64]| -> HashSet<_> {
        keys.iter().zip(values).map(|(key, &value)| (key.scale, key.shift, value)).collect()
    };
    let unsorted = merged(gpu(), Merge::by(BY_SHIFT), &keys, &values, 4000);
    for (result_keys, result_values) in [sorted(gpu(), COIN, &keys, &values, None), unsorted] {
        assert!(pairs(&result_keys, &result_values).is_subset(&pairs(&keys, &values)));
    }
}

#[test]
fn a_wrong_length_or_a_missing_comparison_is_named() {
    let (keys, mut output) = (gpu().zeros::<u32>(2).unwrap(), gpu().zeros(3).unwrap());
    let short = Merge::ascending().keys(&mut gpu().record(), &keys, &keys, &mut output).unwrap_err();
    assert!(short.to_string().starts_with("the output of a merge"), "{short}");
    let missing = MergeSort::by(Wgsl::new("")).keys(&mut gpu().record(), &mut output).unwrap_err();
    insta::assert_snapshot!(missing, @"your WGSL must define `fn less(a: u32, b: u32) -> bool`");
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn a_users_order_merges_any_two_lengths(seed: u64, a in 0..3000usize, b in 0..3000usize) {
        check_merge(Merge::by(BY_SHIFT), (maps(seed, a + b), &any_keys::<u64>(seed, a + b)), a, by_shift);
    }

    #[test]
    fn a_merge_sort_takes_a_length_on_the_device(seed: u64, len in 0..7000usize, length in 0..8000usize) {
        check_sort(gpu(), seed, len, Some(length));
    }
}
