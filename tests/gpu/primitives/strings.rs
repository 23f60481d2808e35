//! Sorts, merges and gathers of byte strings.

use lanework::primitives::strings::{self, Strings};
use lanework::{Array, Gpu, Limit};
use proptest::prelude::*;

use super::merge::{fenced, unfenced};
use crate::support::{Random, assert_same, gpu, open, seeded};

fn offsets_of(list: &[Vec<u8>]) -> Vec<u32> {
    let ends = list.iter().scan(0, |end, string| {
        *end += string.len() as u32;
        Some(*end)
    });
    [0].into_iter().chain(ends).collect()
}

/// Strings on the device, in views that start off any boundary.
struct Held(Array<u8>, Array<u32>);

impl Held {
    fn new(gpu: &Gpu, list: &[Vec<u8>]) -> Self {
        Self(fenced(gpu, &list.concat()), fenced(gpu, &offsets_of(list)))
    }

    fn strings(&self) -> Strings<'_> {
        Strings::new(self.0.slice(1..self.0.len() - 1).unwrap(), self.1.slice(1..self.1.len() - 1).unwrap()).unwrap()
    }
}

/// Compares the order, bytes and offsets with those of Rust's stable sort.
#[track_caller]
fn assert_sorted(list: &[Vec<u8>], order: &Array<u32>, bytes: &Array<u8>, offsets: &Array<u32>) {
    let mut expected: Vec<u32> = (0..list.len() as u32).collect();
    expected.sort_by_key(|&index| &list[index as usize]);
    assert_same(&order.to_vec().unwrap(), &expected, "order");
    let sorted: Vec<_> = expected.iter().map(|&index| list[index as usize].clone()).collect();
    assert_same(&offsets.to_vec().unwrap(), &offsets_of(&sorted), "offsets");
    assert!(bytes.to_vec().unwrap() == sorted.concat(), "the bytes differ");
}

fn outputs(gpu: &Gpu, list: &[Vec<u8>]) -> (Array<u32>, Array<u8>, Array<u32>) {
    let bytes = list.iter().map(Vec::len).sum();
    (gpu.zeros(list.len()).unwrap(), gpu.zeros(bytes).unwrap(), gpu.zeros(list.len() + 1).unwrap())
}

/// Sorts the list, and merges its first third with the rest.
fn check(gpu: &Gpu, mut list: Vec<Vec<u8>>) {
    let (held, (mut order, mut bytes, mut offsets)) = (Held::new(gpu, &list), outputs(gpu, &list));
    let mut rec = gpu.record();
    strings::sort(&mut rec, held.strings(), &mut order).unwrap();
    strings::gather(&mut rec, held.strings(), &order, &mut bytes, &mut offsets).unwrap();
    rec.submit().unwrap();
    assert_sorted(&list, &order, &bytes, &offsets);

    let cut = list.len() / 3;
    list[..cut].sort();
    list[cut..].sort();
    let (a, b) = (Held::new(gpu, &list[..cut]), Held::new(gpu, &list[cut..]));
    let (mut order, mut bytes, mut offsets) = outputs(gpu, &list);
    let mut rec = gpu.record();
    strings::merge(&mut rec, a.strings(), b.strings(), &mut order, &mut bytes, &mut offsets).unwrap();
    rec.submit().unwrap();
    assert_sorted(&list, &order, &bytes, &offsets);
}

/// Few letters give many ties, and these are the ones that padding or a sign would confuse.
fn letters(random: &mut Random, len: usize) -> Vec<u8> {
    (0..len).map(|_| [0, 0, 1, 0x80, 0xff][random.below(5)]).collect()
}

/// Prefixes of one string, half of them with one byte changed.
fn relatives(seed: u64, count: usize, longest: usize) -> Vec<Vec<u8>> {
    let mut random = Random(seed);
    let ancestor = letters(&mut random, longest);
    let mut relative = || {
        let mut string = ancestor[..random.below(longest + 1)].to_vec();
        let place = random.below(2 * string.len() + 1);
        string.get_mut(place).into_iter().for_each(|byte| *byte ^= 1);
        string
    };
    (0..count).map(|_| relative()).collect()
}

#[test]
fn no_strings_and_only_empty_strings_sort() {
    for count in [0, 1, 2000] {
        check(gpu(), vec![vec![]; count]);
    }
}

#[test]
fn short_strings_with_zeros_and_duplicates_sort_on_a_folded_grid() {
    let mut random = Random(1);
    let list = (0..20_000).map(|index| letters(&mut random, index * 7 % 11)).collect();
    check(&open(Gpu::builder().limit(Limit::WorkgroupsPerDimension, 12)), list);
}

#[test]
fn megabyte_strings_that_are_equal_or_differ_in_one_byte_sort() {
    let long = letters(&mut Random(1), (1 << 20) + 70_000);
    let changed = |place: usize| [&long[..place], &[7], &long[place + 1..]].concat();
    let (last, shorter) = (long.len() - 1, long[..1 << 20].to_vec());
    check(
        gpu(),
        vec![long.clone(), changed(last), vec![], long.clone(), changed((1 << 20) - 1), shorter, long.clone()],
    );
}

#[test]
fn thousands_of_strings_with_a_long_shared_prefix_sort() {
    let mut random = Random(2);
    let list = (0..2000).map(|index| [vec![0; 4600], letters(&mut random, index % 6)].concat()).collect();
    check(gpu(), list);
}

#[test]
fn a_difference_or_an_end_on_either_side_of_a_chunk_counts() {
    let places = [0, 3, 4, 255, 256, 257, 511, 512, 4095, 4096, 4097, 65_535, 65_536];
    let list = places.into_iter().flat_map(|place| {
        [vec![5; place], [vec![5; place], vec![4], vec![5; 300]].concat(), [vec![5; place], vec![6; 5000]].concat()]
    });
    check(gpu(), list.collect());
}

#[test]
fn a_gather_repeats_strings_skips_bad_indices_and_drops_what_does_not_fit() {
    let (bytes, offsets) = (gpu().upload(b"--onethree-").unwrap(), gpu().upload(&[2, 5, 10]).unwrap());
    let (words, order) = (Strings::new(&bytes, &offsets).unwrap(), gpu().upload(&[1, 2, 0, u32::MAX, 1]).unwrap());
    for (room, expected) in [(10, &b"threeoneth"[..]), (15, b"threeonethree..")] {
        let (mut gathered, mut new_offsets) = (fenced(gpu(), &vec![b'.'; room]), gpu().zeros(6).unwrap());
        let mut rec = gpu().record();
        strings::gather(&mut rec, words, &order, gathered.slice_mut(1..=room).unwrap(), &mut new_offsets).unwrap();
        rec.submit().unwrap();
        assert_eq!((&unfenced(&gathered)[..], new_offsets.to_vec().unwrap()), (expected, vec![0, 5, 5, 8, 8, 13]));
    }
}

#[test]
fn offsets_that_decrease_or_pass_the_end_give_indices_in_range() {
    let mut random = Random(3);
    let offsets: Vec<u32> = (0..=2000).map(|_| random.below(30_000) as u32).chain([u32::MAX]).collect();
    let (bytes, offsets) = (gpu().zeros::<u8>(20_000).unwrap(), gpu().upload(&offsets).unwrap());
    let (mut order, mut rec) = (fenced(gpu(), &[u32::MAX; 2001]), gpu().record());
    strings::sort(&mut rec, Strings::new(&bytes, &offsets).unwrap(), order.slice_mut(1..=2001).unwrap()).unwrap();
    rec.submit().unwrap();
    assert!(unfenced(&order).iter().all(|&index| index < 2001));
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn related_strings_of_any_length_sort_and_merge(seed: u64, count in 0..120usize, longest in 0..10_000usize) {
        check(gpu(), relatives(seed, count, longest));
    }
}
