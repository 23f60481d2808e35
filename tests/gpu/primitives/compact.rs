use std::fmt::Debug;

use lanework::primitives::{Compact, Wgsl};
use lanework::{Complex, Element, Error, Gpu, Limit, internals};
use proptest::prelude::*;

use super::user_wgsl::{Affine, maps};
use crate::support::{Random, assert_same, gpu, open, seeded};

/// Checks a compaction, or a partition, of the first `length` elements of `data[skip..]`.
fn check<T: Element + Debug, A: Element>(
    gpu: &Gpu,
    compact: Compact<'_, T, A>,
    (data, skip, length): (&[T], usize, Option<usize>),
    partition: bool,
    passes: impl Fn(usize) -> bool,
) {
    let (input, len) = (gpu.upload(data).unwrap(), data.len() - skip);
    let on_device = gpu.upload(&[length.unwrap_or(0) as u32]).unwrap();
    let compact = length.map_or(compact, |_| compact.length(&on_device));
    let mut outputs = [(); 2].map(|()| gpu.upload(&data[skip..]).unwrap());
    let ([kept, rest], mut count) = (&mut outputs, gpu.upload(&[99u32]).unwrap());
    let (mut rec, input) = (gpu.record(), input.slice(skip..).unwrap());
    if partition {
        compact.partition(&mut rec, input, kept, rest, &mut count)
    } else {
        compact.record(&mut rec, input, kept, &mut count)
    }
    .unwrap();
    rec.submit().unwrap();

    let (yes, no): (Vec<_>, Vec<_>) = (skip..skip + length.unwrap_or(len).min(len)).partition(|&index| passes(index));
    assert_eq!(count.to_vec().unwrap(), [yes.len() as u32]);
    for (output, indices) in outputs.iter().zip([yes, if partition { no } else { Vec::new() }]) {
        let expected: Vec<T> =
            indices.iter().map(|&index| data[index]).chain(data[skip + indices.len()..].iter().copied()).collect();
        assert_same::<u8>(bytemuck::cast_slice(&output.to_vec().unwrap()), bytemuck::cast_slice(&expected), "bytes");
    }
}

fn check_flags<T: Element + Debug>(gpu: &Gpu, input: (&[T], usize, Option<usize>), partition: bool, percent: usize) {
    let mut random = Random(input.0.len() as u64);
    let flags: Vec<u32> = input.0.iter().map(|_| u32::from(random.below(100) < percent) << 31).collect();
    let on_device = gpu.upload(&flags[input.1..]).unwrap();
    check(gpu, Compact::flagged(&on_device), input, partition, |index| flags[index] != 0);
}

#[test]
fn none_some_or_all_are_kept_around_every_edge() {
    for len in [0, 1, 5, 4095, 4096, 4097, 8192, 8193, 100_003] {
        for percent in [0, 50, 100] {
            check_flags(gpu(), (&Random(1).words(len), 0, None), false, percent);
        }
    }
    check_flags(gpu(), (&Random(1).words(3_000_001), 0, None), true, 30);
    check_flags(gpu(), (&Random(1).words(10), 0, Some(0)), false, 100);
}

#[test]
fn silent_tiles_and_a_folded_grid_change_nothing() {
    let gpu = open(Gpu::builder().limit(Limit::WorkgroupsPerDimension, 7));
    internals::retune(&gpu, &[("LOOK_BACK_SILENT_TILES", 1)]);
    for length in [None, Some(130_000)] {
        check_flags(&gpu, (&Random(2).words(200_001), 0, length), false, 50);
    }
}

#[test]
fn unique_joins_the_zeros_and_joins_nans() {
    let data = [0.0, -0.0, 1.0, f64::NAN, -f64::NAN, f64::INFINITY, f64::INFINITY, 5e-324, 0.0];
    check(gpu(), Compact::unique(), (&data, 0, None), false, |index| ![1, 4, 6].contains(&index));
    check(gpu(), Compact::unique(), (&data.map(|value| value as f32), 0, None), false, |index| {
        ![1, 4, 6, 8].contains(&index)
    });
}

#[test]
fn outputs_that_do_not_fit_are_errors() {
    let (input, flags) = (gpu().zeros::<u32>(4).unwrap(), gpu().zeros::<u32>(3).unwrap());
    let [mut full, mut short, mut count] = [4, 3, 1].map(|len| gpu().zeros::<u32>(len).unwrap());
    let rec = &mut gpu().record();
    let outcomes = [
        Compact::flagged(&flags).record(rec, &input, &mut full, &mut count),
        Compact::unique().record(rec, &input, &mut short, &mut count),
        Compact::unique().record(rec, &input, &mut full, &mut short),
        Compact::unique().partition(rec, &input, &mut full, &mut short, &mut count),
    ];
    assert!(outcomes.iter().all(|outcome| matches!(outcome, Err(Error::Shape { .. }))), "{outcomes:?}");
    let error = Compact::matching_with(Wgsl::new("fn keep(value: u32) -> bool { return true; }"), 1.0f32)
        .record(rec, &input, &mut full, &mut count);
    insta::assert_snapshot!(error.unwrap_err(), @"your WGSL must define `fn keep(value: u32, argument: f32) -> bool`");
}

/// Left to itself, FXC would take `is_prime` to be always true.
#[test]
fn a_predicate_may_return_early_and_gather_its_answer_in_a_loop() {
    const PRIME: Wgsl = Wgsl::new(
        "fn keep(value: u32) -> bool {
            if value < 2u { return false; }
            var is_prime = true;
            for (var k = 2u; k * k <= value; k++) { is_prime &= value % k != 0u; }
            return is_prime;
        }",
    );
    const PRIMES: [usize; 15] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47];
    let numbers: Vec<u32> = (0..50).collect();
    check(gpu(), Compact::matching(PRIME), (&numbers, 0, None), false, |index| PRIMES.contains(&index));
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn compactions_agree_with_filters(
        seed: u64,
        len in 3..30_000usize,
        skip in 0..2usize,
        length in prop::option::of(0..30_000usize),
        partition: bool,
        percent in 0..=100usize,
    ) {
        const ODD: Wgsl = Wgsl::new("fn keep(value: u32) -> bool { return value % 2u == 1u; }");
        const BELOW: Wgsl = Wgsl::new("fn keep(map: Value, bound: Value) -> bool { return map.run < bound.run; }");
        let (words, maps) = (Random(seed).words(len), maps(seed, len));
        let bytes: Vec<u8> = words.iter().map(|&word| word as u8 % 3).collect();
        let wide: Vec<_> = words.iter().map(|&word| Complex::new(f64::from(word), 1.0)).collect();
        let bound: Affine = maps[0];
        check_flags(gpu(), (&bytes, 0, length), false, percent);
        check_flags(gpu(), (&wide, skip, length), true, percent);
        check(gpu(), Compact::matching(ODD), (&words, skip, length), partition, |index| words[index] % 2 == 1);
        check(gpu(), Compact::matching_with(BELOW, bound), (&maps, skip, length), partition, |index| maps[index].shift < bound.shift);
        check(gpu(), Compact::unique(), (&bytes, skip, length), false, |index| index == skip || bytes[index] != bytes[index - 1]);
    }
}
