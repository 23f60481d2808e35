//! Run-length coding.
//!
//! ```
//! use lanework::primitives::run_length;
//!
//! let gpu = lanework::Gpu::open()?;
//! let labels = gpu.upload(&[5u32, 5, 5, 1])?;
//! let (mut values, mut lengths, mut count) = (gpu.zeros(4)?, gpu.zeros(4)?, gpu.zeros(1)?);
//! let mut restored = gpu.zeros(4)?;
//! let mut rec = gpu.record();
//! run_length::encode(&mut rec, &labels, &mut values, &mut lengths, &mut count)?;
//! run_length::decode(&mut rec, &values, &lengths, &mut restored, &mut count)?;
//! rec.submit()?;
//! assert_eq!((lengths.to_vec()?, restored.to_vec()?), (vec![3, 1, 0, 0], vec![5, 5, 5, 1]));
//! # Ok::<(), lanework::Error>(())
//! ```

use super::gather::Gather;
use super::segments::find_runs;
use super::{Wgsl, scan};
use crate::error::check_length;
use crate::gpu::Kernel;
use crate::{Element, Number, Recorder, Result, View, ViewMut};

pub(super) static LENGTHS: Kernel = Kernel::new("primitives/segments/run_lengths");

/// Keeps the ends of runs in order even if their total overflows.
pub(crate) const SATURATING_SUM: Wgsl =
    Wgsl::new("fn identity() -> u32 { return 0u; } fn combine(a: u32, b: u32) -> u32 { return a + min(b, ~a); }");

/// Records writing the first element and the length of each run of equal elements, and their number to `count[0]`.
///
/// `values` and `lengths` are as long as `input`. After the last run, values stay and lengths are 0, so both can be
/// decoded whole. The two zeros are equal, and so are all NaNs.
pub fn encode<'v, T: Number + PartialOrd>(
    rec: &mut Recorder<'_>,
    input: impl Into<View<'v, T>>,
    values: impl Into<ViewMut<'v, T>>,
    lengths: impl Into<ViewMut<'v, u32>>,
    count: impl Into<ViewMut<'v, u32>>,
) -> Result<()> {
    let (input, lengths, mut count) = (input.into(), lengths.into(), count.into());
    check_length("the array for the lengths of runs", lengths.len(), input.len())?;
    let starts = find_runs(rec, input, values.into(), count.view_mut())?;
    let launch = rec.launch(LENGTHS.plain()).read("starts", &starts).read("length", &count);
    launch.write("lengths", lengths).invocations(input.len())
}

/// Records writing `lengths[i]` copies of each `values[i]` to the start of `output`. The rest of it stays.
///
/// `total[0]` gets the sum of the lengths, or `u32::MAX` if that is less. Copies that don't fit are dropped,
/// so a total above the length of `output` says that it was too short.
pub fn decode<'v, T: Element>(
    rec: &mut Recorder<'_>,
    values: impl Into<View<'v, T>>,
    lengths: impl Into<View<'v, u32>>,
    output: impl Into<ViewMut<'v, T>>,
    total: impl Into<ViewMut<'v, u32>>,
) -> Result<()> {
    let (values, lengths, total) = (values.into(), lengths.into(), total.into());
    check_length("the array of the lengths of runs", lengths.len(), values.len())?;
    check_length("the total length of the runs", total.len(), 1)?;
    let Some(last) = lengths.len().checked_sub(1) else {
        return rec.fill(total, 0);
    };
    let mut ends = rec.scratch(lengths.len())?;
    scan::inclusive(rec, lengths, &mut ends, SATURATING_SUM)?;
    Gather::new("repeated", ends.view()).record(rec, values, output.into())?;
    rec.copy(ends.slice(last..)?, total)
}
