//! Running totals.
//!
//! Integers are scanned into another array in one pass. Floats, and scans in place, take two passes
//! in a fixed order, so they give the same bits on every run. Neither relies on forward progress.
//!
//! ```
//! use lanework::primitives::{Sum, scan};
//!
//! let gpu = lanework::Gpu::open()?;
//! let (counts, mut offsets) = (gpu.upload(&[3u32, 1, 4])?, gpu.zeros(3)?);
//! let mut rec = gpu.record();
//! scan::exclusive(&mut rec, &counts, &mut offsets, Sum)?;
//! rec.submit()?;
//! assert_eq!(offsets.to_vec()?, [0, 3, 4]);
//! # Ok::<(), lanework::Error>(())
//! ```

use super::Combine;
use super::combine::OPERATORS;
use crate::error::check_length;
use crate::gpu::{Kernel, Tunable};
use crate::scalar::{INTEGERS, ORDERED};
use crate::{Element, Recorder, Result, View, ViewMut};

static WORKGROUP: Tunable = Tunable { name: "SCAN_WORKGROUP", roomy: 256, compact: 256 };
/// The packs that an invocation holds.
static PACKS: Tunable = Tunable { name: "SCAN_PACKS", roomy: 8, compact: 4 };
/// The earlier tiles that are polled at once.
static WINDOW: Tunable = Tunable { name: "SCAN_WINDOW", roomy: 128, compact: 64 };
/// The polls of a silent tile before its total is computed again.
static POLLS: Tunable = Tunable { name: "SCAN_POLLS", roomy: 64, compact: 16 };
/// Tiles whose number has one of these bits never publish. Only tests set it.
static SILENT_TILES: Tunable = Tunable { name: "SCAN_SILENT_TILES", roomy: 0, compact: 0 };

pub(super) static SINGLE_PASS: Kernel = Kernel::new("primitives/scan/single_pass")
    .types(&[INTEGERS])
    .choices(&[("op", OPERATORS)])
    .workgroup(&WORKGROUP)
    .tuning(&[&PACKS, &WINDOW, &POLLS, &SILENT_TILES]);

pub(super) static TOTALS: Kernel = Kernel::new("primitives/scan/totals")
    .types(&[ORDERED])
    .choices(&[("op", OPERATORS)])
    .workgroup(&WORKGROUP)
    .tuning(&[&PACKS]);

pub(super) static TILES: Kernel = Kernel::new("primitives/scan/tiles")
    .types(&[ORDERED])
    .choices(&[("op", OPERATORS), ("place", &["separate", "in_place"])])
    .workgroup(&WORKGROUP)
    .tuning(&[&PACKS]);

/// Records `output[i] = input[0] ∘ … ∘ input[i]`.
pub fn inclusive<'v, T: Element>(
    rec: &mut Recorder<'_>,
    input: impl Into<View<'v, T>>,
    output: impl Into<ViewMut<'v, T>>,
    operator: impl Combine<T>,
) -> Result<()> {
    scan(rec, Some(input.into()), output.into(), operator.fragment(), false)
}

/// Records `output[i] = input[0] ∘ … ∘ input[i − 1]`, with the identity first.
pub fn exclusive<'v, T: Element>(
    rec: &mut Recorder<'_>,
    input: impl Into<View<'v, T>>,
    output: impl Into<ViewMut<'v, T>>,
    operator: impl Combine<T>,
) -> Result<()> {
    scan(rec, Some(input.into()), output.into(), operator.fragment(), true)
}

/// [`inclusive`], with the output replacing the input.
pub fn inclusive_in_place<'v, T: Element>(
    rec: &mut Recorder<'_>,
    values: impl Into<ViewMut<'v, T>>,
    operator: impl Combine<T>,
) -> Result<()> {
    scan(rec, None, values.into(), operator.fragment(), false)
}

/// [`exclusive`], with the output replacing the input.
pub fn exclusive_in_place<'v, T: Element>(
    rec: &mut Recorder<'_>,
    values: impl Into<ViewMut<'v, T>>,
    operator: impl Combine<T>,
) -> Result<()> {
    scan(rec, None, values.into(), operator.fragment(), true)
}

fn scan<T: Element>(
    rec: &mut Recorder<'_>,
    input: Option<View<'_, T>>,
    output: ViewMut<'_, T>,
    op: &'static str,
    exclusive: bool,
) -> Result<()> {
    let source = input.unwrap_or(output.view());
    check_length("the output of a scan", output.len(), source.len())?;
    let tiles = source.packs().div_ceil(rec.gpu().tuned(&WORKGROUP) * rec.gpu().tuned(&PACKS));

    if let Some(input) = input.filter(|_| tiles > 1 && INTEGERS.contains(&T::WGSL)) {
        let mut states = rec.scratch::<u32>((tiles + 1) * size_of::<T>().div_ceil(2))?;
        rec.fill(&mut states, 0)?;
        let launch = rec.launch(SINGLE_PASS.of::<T>().with("op", op)).flag("exclusive", exclusive);
        return launch.read("input", input).write("output", output).write("states", &mut states).workgroups(tiles);
    }

    let mut prefixes = rec.scratch::<T>(tiles.saturating_sub(1))?;
    if tiles > 1 {
        rec.launch(TOTALS.of::<T>().with("op", op))
            .read("input", source)
            .write("totals", &mut prefixes)
            .workgroups(tiles - 1)?;
        scan(rec, None, prefixes.view_mut(), op, false)?;
    }
    let variant = TILES.of::<T>().with("op", op);
    let launch = match input {
        Some(input) => rec.launch(variant.with("place", "separate")).read("input", input),
        None => rec.launch(variant.with("place", "in_place")),
    };
    launch.flag("exclusive", exclusive).read("prefixes", &prefixes).write("output", output).workgroups(tiles)
}
