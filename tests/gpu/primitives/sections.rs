//! Reductions, scans, compactions and sorts of arrays that are longer than a binding.

use lanework::primitives::{Compact, Max, Scan, Sort, Sum, Wgsl, reduce, run_length};
use lanework::{Array, Element, Gpu, Limit, WgslType};
use proptest::prelude::*;

use crate::support::{Random, assert_same, narrow_gpu, open, seeded};

/// x ↦ scale · x + shift. Composing these doesn't commute, and twelve bytes don't divide a binding.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Map([u32; 3]);

impl Element for Map {
    const WGSL: WgslType = WgslType::new::<Self>("Map", "struct Map { scale: u32, shift: u32, count: u32 }");
}

const THEN: Wgsl = Wgsl::new(
    "fn identity() -> Map { return Map(1u, 0u, 0u); }
     fn combine(a: Map, b: Map) -> Map { return Map(a.scale * b.scale, a.shift * b.scale + b.shift, a.count + b.count); }",
);
const IDENTITY: Map = Map([1, 0, 0]);

fn then(Map(a): Map, Map(b): Map) -> Map {
    Map([a[0].wrapping_mul(b[0]), a[1].wrapping_mul(b[0]).wrapping_add(b[1]), a[2] + b[2]])
}

fn maps(random: &mut Random, len: usize) -> Vec<Map> {
    (0..len).map(|_| Map([random.bits() as u32 | 1, random.bits() as u32, 1])).collect()
}

fn upload<T: Element>(data: &[T]) -> Array<T> {
    narrow_gpu().upload(data).unwrap()
}

#[test]
fn a_reduction_takes_every_section_in_order() {
    let (gpu, mut random) = (narrow_gpu(), Random(1));
    // The totals of these sections are themselves longer than a binding.
    let (words, maps) = (random.words(40_000), maps(&mut random, 256 * 350));
    let (mut largest, mut whole, mut rec) = (gpu.zeros(1).unwrap(), gpu.zeros(1).unwrap(), gpu.record());
    reduce(&mut rec, upload(&words).slice(3..).unwrap(), &mut largest, Max).unwrap();
    reduce(&mut rec, &upload(&maps), &mut whole, THEN).unwrap();
    rec.submit().unwrap();
    assert_eq!(largest.to_vec().unwrap()[0], *words[3..].iter().max().unwrap());
    assert_eq!(whole.to_vec().unwrap()[0], maps.into_iter().fold(IDENTITY, then));
}

#[test]
fn a_scan_of_integers_carries_its_sum_through_forty_sections() {
    let (gpu, words) = (narrow_gpu(), Random(2).words(40_000));
    let (mut sums, mut rec) = (gpu.zeros(40_000).unwrap(), gpu.record());
    Scan::inclusive(Sum).record(&mut rec, &upload(&words), &mut sums).unwrap();
    rec.submit().unwrap();
    let expected = words.iter().scan(0u32, |sum, &word| {
        *sum = sum.wrapping_add(word);
        Some(*sum)
    });
    assert_same(&sums.to_vec().unwrap(), &expected.collect::<Vec<_>>(), "the sums");
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn every_kind_of_scan_crosses_sections(
        seed: u64,
        [backward, exclusive, flagged, shortened]: [bool; 4],
        row_length in prop::option::of(prop::sample::select(vec![1, 128, 256, 384, 768])),
        offset in prop::sample::select(vec![0, 0, 1, 128]),
    ) {
        let (gpu, mut random, len) = (narrow_gpu(), Random(seed), 2304);
        let (items, used) = (maps(&mut random, offset + len), if shortened { random.below(len) } else { len });
        // Half of the sections start with a head.
        let is_head = |index: usize, random: &mut Random| random.below(if index.is_multiple_of(256) { 2 } else { 900 }) == 0;
        let flags: Vec<_> = (0..len).map(|index| u32::from(flagged && is_head(index, &mut random))).collect();
        let (mut array, heads, length) = (upload(&items), upload(&flags), upload(&[used as u32]));
        let mut scan = if exclusive { Scan::exclusive(THEN) } else { Scan::inclusive(THEN) }.segments(&heads);
        scan = scan.backward(backward);
        scan = if shortened { scan.length(&length) } else { scan };
        scan = row_length.into_iter().fold(scan, Scan::rows);
        let mut rec = gpu.record();
        scan.record_in_place(&mut rec, array.slice_mut(offset..).unwrap()).unwrap();
        rec.submit().unwrap();

        let starts = |index: usize| flags.get(index) == Some(&1) || row_length.is_some_and(|row| index.is_multiple_of(row));
        let (mut expected, mut running) = (items, IDENTITY);
        for index in (0..used).map(|step| if backward { used - 1 - step } else { step }) {
            let before = if starts(index + usize::from(backward)) { IDENTITY } else { running };
            let item = &mut expected[offset + index];
            running = if backward { then(*item, before) } else { then(before, *item) };
            *item = if exclusive { before } else { running };
        }
        assert_same(&array.to_vec().unwrap(), &expected, "the scan");
    }
}

#[test]
fn a_partition_appends_each_section_to_both_outputs() {
    let (gpu, mut random, len) = (narrow_gpu(), Random(3), 5000);
    let items = maps(&mut random, len);
    for (used, kept_in) in [(len, 2), (len, 1), (3333, 5), (0, 2)] {
        let flags: Vec<_> = (0..len).map(|_| u32::from(random.below(kept_in) == 0)).collect();
        let (mut kept, mut rest) = (gpu.zeros::<Map>(len + 9).unwrap(), gpu.zeros(len).unwrap());
        let (mut count, mut rec) = (gpu.zeros(1).unwrap(), gpu.record());
        let (on_device, length) = (upload(&flags), upload(&[used as u32]));
        let compact = Compact::flagged(&on_device).length(&length);
        compact.partition(&mut rec, &upload(&items), kept.slice_mut(9..).unwrap(), &mut rest, &mut count).unwrap();
        rec.submit().unwrap();
        let side = |flag| items[..used].iter().zip(&flags).filter(move |pair| *pair.1 == flag).map(|pair| *pair.0);
        let padded = |flag| side(flag).chain(std::iter::repeat(Map([0; 3]))).take(len).collect::<Vec<_>>();
        assert_eq!(count.to_vec().unwrap(), [side(1).count() as u32]);
        assert_same(&kept.to_vec().unwrap()[9..], &padded(1), "what was kept");
        assert_same(&rest.to_vec().unwrap(), &padded(0), "the rest");
    }
}

#[test]
fn a_run_that_crosses_sections_is_kept_once() {
    let (gpu, mut random) = (narrow_gpu(), Random(4));
    let lengths = [512, 1, 511, 3000].into_iter().chain((0..900).map(|_| 1 + random.below(40)));
    let bytes: Vec<_> = lengths.enumerate().flat_map(|(run, length)| vec![run as u8; length]).collect();
    let (mut firsts, mut count, mut rec) = (gpu.zeros(bytes.len()).unwrap(), gpu.zeros(1).unwrap(), gpu.record());
    Compact::unique().record(&mut rec, &upload(&bytes), &mut firsts, &mut count).unwrap();
    rec.submit().unwrap();
    assert_eq!(count.to_vec().unwrap(), [904]);
    assert_same(&firsts.to_vec().unwrap()[..904], &(0..904).map(|run| run as u8).collect::<Vec<_>>(), "the runs");

    let (mut values, mut lengths) = (gpu.zeros(2000).unwrap(), gpu.zeros(2000).unwrap());
    let mut rec = gpu.record();
    run_length::encode(&mut rec, &upload(&bytes[..2000]), &mut values, &mut lengths, &mut count).unwrap();
    rec.submit().unwrap();
    assert_eq!(lengths.to_vec().unwrap()[..4], [512, 1, 511, 976]);
}

/// A pair of arrays of two segments is scattered straight to its places, and one of twenty by way of scratch.
#[test]
fn a_sort_of_pairs_keeps_ties_in_order_across_sections() {
    let (gpu, mut random) = (narrow_gpu(), Random(5));
    for (len, used) in [(1100, 1100), (12_000, 12_000), (12_000, 7001)] {
        let keys: Vec<_> = random.words(len + 3).into_iter().map(|word| word & 0x8103_00f1).collect();
        let values = random.words(len);
        let (mut sorted, mut moved, length) = (upload(&keys), upload(&values), upload(&[used as u32]));
        let mut rec = gpu.record();
        Sort::descending().length(&length).pairs(&mut rec, sorted.slice_mut(3..).unwrap(), &mut moved).unwrap();
        rec.submit().unwrap();
        let mut expected: Vec<_> = keys[3..].iter().copied().zip(values).collect();
        expected[..used].sort_by_key(|pair| !pair.0);
        let actual: Vec<_> = sorted.to_vec().unwrap().into_iter().skip(3).zip(moved.to_vec().unwrap()).collect();
        assert_same(&actual, &expected, format_args!("{used} of {len} pairs"));
    }
}

#[test]
fn large_values_and_indices_follow_narrow_keys_across_sections() {
    let (gpu, mut random, len) = (narrow_gpu(), Random(6), 9000);
    let (keys, values) = ((0..len).map(|_| random.bits() as u8).collect::<Vec<_>>(), maps(&mut random, len));
    let (mut sorted, mut moved, mut order) = (upload(&keys), upload(&values), gpu.zeros(len).unwrap());
    let mut rec = gpu.record();
    Sort::ascending().indices(&mut rec, &sorted, &mut order).unwrap();
    Sort::ascending().pairs(&mut rec, &mut sorted, &mut moved).unwrap();
    rec.submit().unwrap();
    let mut expected: Vec<_> = (0..len as u32).collect();
    expected.sort_by_key(|&index| keys[index as usize]);
    assert_same(&order.to_vec().unwrap(), &expected, "the indices");
    let expected: Vec<_> = expected.iter().map(|&index| values[index as usize]).collect();
    assert_same(&moved.to_vec().unwrap(), &expected, "the values");
}

#[test]
fn sections_of_many_tiles_sort_and_scan() {
    let gpu = open(Gpu::builder().limit(Limit::BindingBytes, 100_000));
    for len in [40_000, 200_000] {
        let mut keys = Random(7).words(len);
        let (mut array, mut rec) = (gpu.upload(&keys).unwrap(), gpu.record());
        Sort::ascending().keys(&mut rec, &mut array).unwrap();
        Scan::exclusive(Sum).record_in_place(&mut rec, &mut array).unwrap();
        rec.submit().unwrap();
        keys.sort_unstable();
        let sums = keys.iter().scan(0u32, |sum, &key| Some(std::mem::replace(sum, sum.wrapping_add(key))));
        assert_same(&array.to_vec().unwrap(), &sums.collect::<Vec<_>>(), len);
    }
}
