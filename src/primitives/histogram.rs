//! Counting samples in bins.
//!
//! There is one bin for each element of `counts`, which is overwritten. A bin includes its lower edge, and the
//! last includes its upper edge too. Samples outside the bins, and NaNs, are not counted.
//!
//! Up to 4,096 bins are counted in workgroup memory, or 2,048 at the baseline tier. With more, each sample takes an
//! atomic addition in device memory, which is slow when most samples share a bin.
//!
//! ```
//! use lanework::primitives::histogram;
//!
//! let gpu = lanework::Gpu::open()?;
//! let (heights, mut counts) = (gpu.upload(&[0.1f32, 0.5, 1.0, 7.0, f32::NAN])?, gpu.zeros(2)?);
//! let mut rec = gpu.record();
//! histogram::even(&mut rec, &heights, 0.0..=1.0, &mut counts)?;
//! rec.submit()?;
//! assert_eq!(counts.to_vec()?, [1, 2]);
//! # Ok::<(), lanework::Error>(())
//! ```

use std::ops::RangeInclusive;

use bytemuck::cast;

use super::key_bits::{KEY_BITS, for_key, is_key};
use super::sort::Key;
use super::sort::key::ORDERS;
use crate::error::check_length;
use crate::gpu::shader::Variant;
use crate::gpu::{Kernel, Launch, Tunable, Work};
use crate::scalar::FLOATS;
use crate::{Error, Recorder, Result, View, ViewMut, f16};

/// The counters in workgroup memory.
static COUNTERS: Tunable = Tunable::new("HISTOGRAM_COUNTERS", 4096, 2048);

/// The packs of evenly binned integers that an invocation loads together.
static PACKS: Tunable =
    Tunable::new("HISTOGRAM_PACKS", 4, 2).fitted(|packs, element, _| if element.bytes == 4 { packs } else { 1 });

/// The workgroups to aim for. Fewer add fewer counts to the result.
static GROUPS: Tunable = Tunable::new("HISTOGRAM_GROUPS", 2048, 1024);

/// The fewest and the most samples of an invocation. The most keeps its searches within the budget for loops.
const FEWEST_SAMPLES: usize = 32;
const MOST_SAMPLES: usize = 512;

/// One copy of the bins for each bank of workgroup memory is enough.
const MOST_COPIES: usize = 32;

pub(super) static COUNT: Kernel = Kernel::new("primitives/histogram/count")
    .types(&[KEY_BITS])
    .choices(&[("order", ORDERS), ("bins", &["even", "searched", "guessed"])])
    .only(is_launched)
    .tuning(&[&COUNTERS, &PACKS]);

pub(super) static EVEN_EDGES: Kernel = Kernel::new("primitives/histogram/even_edges").types(&[FLOATS]);

fn is_launched(variant: &Variant) -> bool {
    is_key(variant)
        && (!variant.has("even") || variant.has("unsigned"))
        && (!variant.has("guessed") || variant.has("float"))
}

/// Records counting `samples` in bins of equal width that cover `range`.
///
/// An integer `x` is in bin `(x − start) · bins / (end − start + 1)`, rounded down, exactly.
/// For floats, edge `i` is `start + i · ((end − start) / bins)`, computed in `f64` and rounded to their type.
/// Samples are compared with those edges, so every adapter gives the same counts.
pub fn even<'v, K: Key>(
    rec: &mut Recorder<'_>,
    samples: impl Into<View<'v, K>>,
    range: RangeInclusive<K>,
    counts: impl Into<ViewMut<'v, u32>>,
) -> Result<()> {
    let (samples, counts, (start, end)) = (samples.into(), counts.into(), range.into_inner());
    check_bins(&counts)?;
    match (K::ORDER, size_of::<K>()) {
        ("float", 2) => even_floats::<f16>(rec, samples.cast(), cast(start), cast(end), counts),
        ("float", 4) => even_floats::<f32>(rec, samples.cast(), cast(start), cast(end), counts),
        ("float", _) => even_floats::<f64>(rec, samples.cast(), cast(start), cast(end), counts),
        _ => even_integers(rec, samples, start, end, counts),
    }
}

/// Records counting `samples` in the bins between `edges`, which has one element more than `counts`.
///
/// Edges that decrease or are NaN give unspecified counts.
pub fn with_edges<'v, K: Key>(
    rec: &mut Recorder<'_>,
    samples: impl Into<View<'v, K>>,
    edges: impl Into<View<'v, K>>,
    counts: impl Into<ViewMut<'v, u32>>,
) -> Result<()> {
    let (edges, counts) = (edges.into(), counts.into());
    check_bins(&counts)?;
    check_length("the array of a histogram's edges", edges.len(), counts.len() + 1)?;
    count(rec, for_key::<K>(&COUNT).with("bins", "searched"), samples.into(), Some(edges), counts, |launch| launch)
}

fn check_bins(counts: &ViewMut<'_, u32>) -> Result<()> {
    match counts.len() {
        0 => Err(Error::shape("the array of a histogram's counts is empty, but at least one bin is needed")),
        _ => Ok(()),
    }
}

fn even_integers<K: Key>(
    rec: &mut Recorder<'_>,
    samples: View<'_, K>,
    start: K,
    end: K,
    counts: ViewMut<'_, u32>,
) -> Result<()> {
    let (first, last) = (integer_value(start), integer_value(end));
    if first > last {
        return Err(Error::invalid(format!("a histogram's range {first}..={last} is empty")));
    }
    let (bins, width) = (counts.len() as u128, (last - first + 1) as u128);
    let fraction = fraction_rounded_up(bins % width, width, if size_of::<K>() > 4 { 4 } else { 2 });
    // An offset from the start wraps alike for signed and unsigned samples.
    let variant = COUNT.of::<K::Bits>().with("order", "unsigned").with("bins", "even");
    count(rec, variant, samples, None, counts, |launch| {
        launch
            .param("lowest", cast::<K, K::Bits>(start))
            .param("highest", cast::<K, K::Bits>(end))
            .param("whole", (bins / width) as u32)
            .param("fraction", [0, 1, 2, 3].map(|word| (fraction >> (32 * word)) as u32))
    })
}

fn integer_value<K: Key>(integer: K) -> i128 {
    let mut bytes = [0; 16];
    bytes[16 - size_of::<K>()..].copy_from_slice(bytemuck::bytes_of(&integer));
    let spare_bits = 128 - 8 * size_of::<K>();
    match K::ORDER {
        "signed" => i128::from_le_bytes(bytes) >> spare_bits,
        _ => (u128::from_le_bytes(bytes) >> spare_bits) as i128,
    }
}

/// A proper fraction in fixed point with `words` words of 32 bits, by long division.
fn fraction_rounded_up(numerator: u128, denominator: u128, words: usize) -> u128 {
    let (mut quotient, mut remainder) = (0, numerator);
    for _ in 0..words {
        quotient = (quotient << 32) | ((remainder << 32) / denominator);
        remainder = (remainder << 32) % denominator;
    }
    quotient + u128::from(remainder != 0)
}

fn even_floats<F: Key + Into<f64>>(
    rec: &mut Recorder<'_>,
    samples: View<'_, F>,
    start: F,
    end: F,
    counts: ViewMut<'_, u32>,
) -> Result<()> {
    let (first, last): (f64, f64) = (start.into(), end.into());
    let step = (last - first) / counts.len() as f64;
    if !(step > 0.0 && step.is_finite()) {
        return Err(Error::invalid(format!("a histogram's range {first:?}..={last:?} needs a finite width above 0")));
    }
    let mut edges = rec.scratch::<F>(counts.len() + 1)?;
    rec.launch(EVEN_EDGES.of::<F>())
        .param("lowest", start)
        .param("highest", end)
        .param("step_low", step.to_bits() as u32)
        .param("step_high", (step.to_bits() >> 32) as u32)
        .write("edges", &mut edges)
        .invocations(counts.len() + 1)?;
    count(rec, for_key::<F>(&COUNT).with("bins", "guessed"), samples, Some(edges.view()), counts, |launch| {
        launch.param("lowest", first as f32).param("scale", step.recip() as f32)
    })
}

fn count<K: Key>(
    rec: &mut Recorder<'_>,
    variant: Variant,
    samples: View<'_, K>,
    edges: Option<View<'_, K>>,
    mut counts: ViewMut<'_, u32>,
    with_parameters: impl for<'a, 'e> FnOnce(Launch<'a, 'e>) -> Launch<'a, 'e>,
) -> Result<()> {
    for input in [edges, Some(samples)].into_iter().flatten() {
        counts.check_apart_from(input, "the counts and an input of a histogram")?;
    }
    let gpu = rec.gpu();
    let fitting = (gpu.tuned_for::<K::Bits>(&COUNTERS) / counts.len()).min(MOST_COPIES);
    let copies = fitting.checked_ilog2().map_or(0, |exponent| 1u32 << exponent);
    let share = samples.len().div_ceil(gpu.tuned(&GROUPS) * Kernel::WORKGROUP);
    let step = gpu.tuned_for::<K::Bits>(&PACKS) * K::WGSL.pack();
    let block = share.clamp(FEWEST_SAMPLES, MOST_SAMPLES).next_multiple_of(step) * Kernel::WORKGROUP;

    rec.fill(&mut counts, 0)?;
    let launch = with_parameters(rec.launch(variant));
    let launch = match edges {
        Some(edges) => launch.read("edges", edges.cast::<K::Bits>()),
        None => launch,
    };
    launch
        .param("copies", copies)
        .param("block_packs", (block / K::WGSL.pack()) as u32)
        .read("samples", samples.cast::<K::Bits>())
        .write("counts", counts)
        // Without copies in workgroup memory, every sample may go to one counter of the device.
        .work(if copies == 0 { Work::JUMP * 32 } else { Work::OPERATION * 100 } * samples.len())
        .workgroups(samples.len().div_ceil(block))
}
