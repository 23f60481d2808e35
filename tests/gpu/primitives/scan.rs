use std::fmt::Debug;

use lanework::interop::wgpu31;
use lanework::primitives::{Combine, Max, Min, Scan, Sum, scan};
use lanework::{AdapterKind, Element, Error, Gpu, Limit, internals};
use proptest::prelude::*;
use rayon::prelude::*;

use crate::runtime::borrowed::callers_device;
use crate::support::{Random, assert_same, gpu, open, seeded};

pub(super) fn running<T: Copy>(data: &[T], identity: T, combine: impl Fn(T, T) -> T) -> Vec<T> {
    let later = data.iter().scan(identity, |total, &item| {
        *total = combine(*total, item);
        Some(*total)
    });
    std::iter::once(identity).chain(later).collect()
}

/// Checks all four scans of `data[skip..]`. `expected` is the identity followed by the inclusive scan.
pub(super) fn check<T: Element + PartialEq + Debug>(
    gpu: &Gpu,
    data: &[T],
    skip: usize,
    operator: impl Combine<T>,
    expected: &[T],
) {
    let input = gpu.upload(data).unwrap();
    let padded = [data, &[T::zeroed(); 3]].concat();
    let mut outputs = [(); 4].map(|()| gpu.upload(&padded).unwrap());
    let [a, b, c, d] = outputs.each_mut().map(|output| output.slice_mut(skip..data.len()).unwrap());
    let mut rec = gpu.record();
    scan::inclusive(&mut rec, input.slice(skip..).unwrap(), a, operator).unwrap();
    scan::exclusive(&mut rec, input.slice(skip..).unwrap(), b, operator).unwrap();
    Scan::inclusive(operator).record_in_place(&mut rec, c).unwrap();
    Scan::exclusive(operator).record_in_place(&mut rec, d).unwrap();
    rec.submit().unwrap();
    for (index, output) in outputs.iter().enumerate() {
        let scanned = &expected[1 - index % 2..][..data.len() - skip];
        let whole = [&data[..skip], scanned, &padded[data.len()..]].concat();
        assert_same(&output.to_vec().unwrap(), &whole, format_args!("form {index} from {skip}"));
    }
}

fn check_sums(gpu: &Gpu, len: usize) {
    let data = Random(len as u64).words(len);
    check(gpu, &data, 0, Sum, &running(&data, 0, u32::wrapping_add));
}

#[test]
fn sums_are_right_around_every_edge() {
    for len in [0, 1, 3, 4, 5, 4095, 4096, 4097, 8191, 8192, 8193, 16_385, 100_003, 2_500_001] {
        check_sums(gpu(), len);
    }
}

#[test]
fn small_tiles_need_several_levels_and_windows_on_a_folded_grid() {
    let gpu = open(Gpu::builder().limit(Limit::WorkgroupsPerDimension, 12));
    internals::retune(
        &gpu,
        &[
            ("SCAN_WORKGROUP", 128),
            ("SCAN_PACKS", 1),
            ("LOOK_BACK_WINDOW", 2),
            ("SCAN_ORDERED_WORKGROUP", 128),
            ("SCAN_ORDERED_PACKS", 1),
        ],
    );
    check_sums(&gpu, 512 * 600 + 1);
}

#[test]
fn tiles_that_never_publish_are_computed_again() {
    let gpu = open(Gpu::builder());
    for silent in [1, 6] {
        internals::retune(&gpu, &[("LOOK_BACK_SILENT_TILES", silent)]);
        check_sums(&gpu, 300_001);
    }
}

/// On a real GPU it fills a whole binding.
#[test]
fn a_long_scan_of_ones_counts_up() {
    let is_software = gpu().adapter().kind == AdapterKind::Software;
    let len = if is_software { 1 << 21 } else { gpu().capabilities().binding_bytes as usize / 4 };
    let (mut ones, mut counts) = (gpu().zeros::<u32>(len).unwrap(), gpu().zeros(len).unwrap());
    let mut rec = gpu().record();
    rec.fill(&mut ones, 1).unwrap();
    scan::inclusive(&mut rec, &ones, &mut counts, Sum).unwrap();
    rec.submit().unwrap();
    let counts = counts.to_vec().unwrap();
    let counts_up =
        |(block, part): (usize, &[u32])| part.iter().copied().eq((block as u32 * 65_536 + 1..).take(part.len()));
    assert!(counts.par_chunks(65_536).enumerate().all(counts_up));
}

#[test]
fn a_float_scan_has_the_same_bits_on_every_run() {
    let input = gpu().upload(&vec![0.1f32; 250_000]).unwrap();
    let run = || {
        let mut output = gpu().zeros(input.len()).unwrap();
        let mut rec = gpu().record();
        scan::inclusive(&mut rec, &input, &mut output, Sum).unwrap();
        rec.submit().unwrap();
        output.to_vec().unwrap()
    };
    let first = run();
    assert!(first.iter().zip(1..).all(|(&sum, count)| (f64::from(sum) / f64::from(count) - 0.1).abs() < 1e-6));
    (0..5).for_each(|round| assert_same(&run(), &first, round));
}

#[test]
fn two_of_a_callers_encoders_are_right_when_submitted_late_and_in_either_order() {
    let (device, queue, gpu) = callers_device();
    for reversed in [false, true] {
        // The jobs have other lengths and parameters, and share pooled scratch.
        let mut jobs = [50_000, 41_003].map(|len| {
            let data = Random(len as u64).words(len);
            let (input, mut output) = (gpu.upload(&data).unwrap(), gpu.zeros(len).unwrap());
            let mut encoder = device.create_command_encoder(&Default::default());
            let mut rec = wgpu31::record_into(&gpu, &mut encoder);
            scan::inclusive(&mut rec, &input, &mut output, Sum).unwrap();
            Scan::inclusive(Sum).record_in_place(&mut rec, &mut output).unwrap();
            drop(rec);
            let once = running(&data, 0, u32::wrapping_add);
            (encoder.finish(), output, running(&once[1..], 0, u32::wrapping_add))
        });
        if reversed {
            jobs.reverse();
        }
        for (commands, output, expected) in jobs {
            check_sums(&gpu, 45_000);
            gpu.trim();
            queue.submit([commands]);
            assert_same(&output.to_vec().unwrap(), &expected[1..], format_args!("reversed: {reversed}"));
        }
    }
}

#[test]
fn the_output_must_be_as_long_as_the_input() {
    let (input, mut output) = (gpu().zeros::<u32>(3).unwrap(), gpu().zeros(2).unwrap());
    assert!(matches!(scan::inclusive(&mut gpu().record(), &input, &mut output, Sum), Err(Error::Shape { .. })));
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn scans_agree_with_iterators(seed: u64, len in 5..40_000usize, skip in 0..5usize) {
        let words = Random(seed).words(len);
        let signed: &[i32] = bytemuck::cast_slice(&words);
        check(gpu(), &words, skip, Sum, &running(&words[skip..], 0, u32::wrapping_add));
        check(gpu(), signed, skip, Min, &running(&signed[skip..], i32::MAX, i32::min));

        // Small whole numbers add up exactly in any order.
        let small: Vec<f32> = signed.iter().map(|&item| (item % 200) as f32).collect();
        let large: Vec<f64> = signed.iter().map(|&item| item.into()).collect();
        check(gpu(), &small, skip, Max, &running(&small[skip..], f32::NEG_INFINITY, f32::max));
        check(gpu(), &small, skip, Sum, &running(&small[skip..], 0.0, |a, b| a + b));
        check(gpu(), &large, skip, Sum, &running(&large[skip..], 0.0, |a, b| a + b));
    }
}
