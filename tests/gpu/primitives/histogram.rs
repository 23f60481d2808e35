use lanework::primitives::histogram;
use lanework::primitives::sort::Key;
use lanework::{Error, f16};
use proptest::prelude::*;

use super::gather::written;
use crate::support::{Random, assert_same, gpu, seeded};

fn even<K: Key>(samples: &[K], start: K, end: K, bins: usize) -> Vec<u32> {
    let samples = gpu().upload(samples).unwrap();
    written(&vec![9; bins], |rec, counts| histogram::even(rec, &samples, start..=end, counts))
}

fn tally(bins: usize, found: impl Iterator<Item = usize>) -> Vec<u32> {
    let mut counts = vec![0; bins];
    found.for_each(|bin| counts[bin] += 1);
    counts
}

/// The samples are random ones, and those on both sides of every edge.
fn check_integers<K: Key + Into<i128> + TryFrom<i128>>(start: K, end: K, bins: usize) {
    let (first, width) = (start.into(), end.into() - start.into() + 1);
    let edges = (0..=bins as i128).map(|bin| first + bin * width / bins as i128);
    let mut samples: Vec<K> = edges.flat_map(|edge| edge - 1..=edge + 1).filter_map(|x| x.try_into().ok()).collect();
    samples.extend(bytemuck::pod_collect_to_vec::<u32, K>(&Random(bins as u64).words(20_000)));
    let offsets = samples.iter().map(|&sample| sample.into() - first).filter(|offset| (0..width).contains(offset));
    let expected = tally(bins, offsets.map(|offset| (offset * bins as i128 / width) as usize));
    assert_same(&even(&samples, start, end, bins), &expected, format!("{bins} bins of {width} from {first}"));
}

fn between_edges<K: PartialOrd>(samples: &[K], edges: &[K]) -> Vec<u32> {
    let bins = edges.len() - 1;
    let inside = samples.iter().filter(|&sample| (&edges[0]..=&edges[bins]).contains(&sample));
    tally(bins, inside.map(|sample| edges[..bins].iter().rposition(|edge| edge <= sample).unwrap()))
}

fn check_floats<F: Key + PartialOrd + Into<f64>>(round: fn(f64) -> F, start: f64, end: f64, bins: usize) {
    let (start, end): (f64, f64) = (round(start).into(), round(end).into());
    let step = (end - start) / bins as f64;
    let edges: Vec<F> = (0..bins).map(|bin| start + bin as f64 * step).chain([end]).map(round).collect();
    let mut random = Random(bins as u64);
    let near = edges.iter().flat_map(|&edge| [1.0, 1.0 - 2e-16, 1.0 - 1e-7].map(|factor| edge.into() * factor));
    let special = [f64::NAN, -f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.0, -0.0];
    let spread = (0..9000).map(|_| start + (random.unit() + 0.5) * (end - start));
    let samples: Vec<F> = near.chain(special).chain(spread).map(round).collect();
    let counts = even(&samples, round(start), round(end), bins);
    assert_same(&counts, &between_edges(&samples, &edges), format!("{start}..={end}"));
}

#[test]
fn even_bins_of_integers_are_exact_up_to_the_whole_type() {
    for bins in [1, 3, 256, 1000, 2048, 4096, 4097, 70_001] {
        check_integers(0, u32::MAX, bins);
        check_integers(i32::MIN, i32::MAX - 1, bins);
        check_integers(0, u64::MAX, bins);
        check_integers(i64::MIN + 2, i64::MAX, bins);
        check_integers(-3i64, 3, bins);
        check_integers(i8::MIN, i8::MAX, bins);
        check_integers(7u16, 7, bins);
    }
}

#[test]
fn even_bins_of_floats_agree_with_their_edges() {
    for (start, end, bins) in [(0.0, 49.0, 49), (0.0, 1.0, 10), (-3.7, 0.0, 5000), (1000.0, 1001.0, 300)] {
        check_floats(|x| x, start, end, bins);
        check_floats(|x| x as f32, start, end, bins);
        check_floats(f16::from_f64, start, end, bins.min(49));
    }
    check_floats(|x| x as f32, -3e38, 3e38, 7);
    check_floats(|x| x as f32, 0.0, 1e-42, 7);
    check_floats(|x| x, 1e300, 1.1e300, 7);
}

#[test]
fn explicit_edges_may_repeat_or_be_infinite() {
    let edges = gpu().upload(&[f32::NEG_INFINITY, 0.0, 1.0, 1.0, f32::INFINITY]).unwrap();
    let samples = gpu().upload(&[9.0, -5.0, -0.0, 0.5, 1.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN]).unwrap();
    let counts = written(&[9; 4], |rec, counts| histogram::with_edges(rec, samples.slice(1..)?, &edges, counts));
    assert_eq!(counts, [2, 2, 0, 2]);
}

#[test]
fn no_samples_clear_the_counts_and_equal_samples_share_a_bin() {
    assert_eq!(even::<u32>(&[], 0, 9, 2), [0, 0]);
    assert_eq!(even(&vec![5u32; 300_001], 0, 9, 2), [0, 300_001]);
}

#[test]
fn bad_ranges_and_shapes_are_errors() {
    let (words, floats) = (gpu().zeros::<i32>(3).unwrap(), gpu().zeros::<f32>(3).unwrap());
    let (mut rec, mut counts) = (gpu().record(), gpu().zeros(3).unwrap());
    let (start, end) = (2, -2);
    let error = histogram::even(&mut rec, &words, start..=end, &mut counts).unwrap_err();
    assert_eq!(error.to_string(), "a histogram's range 2..=-2 is empty");
    for range in [1.0..=1.0, 0.0..=f32::INFINITY, f32::NAN..=1.0] {
        assert!(matches!(histogram::even(&mut rec, &floats, range, &mut counts), Err(Error::InvalidArgument { .. })));
    }
    assert!(matches!(histogram::with_edges(&mut rec, &words, &words, &mut counts), Err(Error::Shape { .. })));
    let no_bins = counts.slice_mut(..0).unwrap();
    assert!(matches!(histogram::even(&mut rec, &words, 0..=1, no_bins), Err(Error::Shape { .. })));
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn integer_bins_agree_with_wide_arithmetic(a: i64, b: i64, shift in 0..64u32, bins in 1..6000usize) {
        let (a, b) = (a >> shift, b >> shift);
        check_integers(a.min(b), a.max(b), bins);
        check_integers((a as u32).min(b as u32), (a as u32).max(b as u32), bins);
    }

    #[test]
    fn explicit_edges_agree_with_a_linear_search(seed: u64, len in 0..20_000usize, bins in 1..200usize) {
        let mut samples: Vec<i32> = Random(seed).words(len + bins + 1).iter().map(|&word| word as i32 % 500).collect();
        let mut edges = samples.split_off(len);
        edges.sort();
        let (on_device, device_edges) = (gpu().upload(&samples).unwrap(), gpu().upload(&edges).unwrap());
        let counts = written(&vec![9; bins], |rec, counts| histogram::with_edges(rec, &on_device, &device_edges, counts));
        assert_same(&counts, &between_edges(&samples, &edges), "counts");
    }
}
