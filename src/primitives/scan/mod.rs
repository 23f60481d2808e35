//! Running totals.
//!
//! Floats give the same bits on every run, and no scan relies on forward progress.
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

pub(super) mod passes;
mod sections;

use std::marker::PhantomData;

use super::Combine;
use crate::error::{check_length, check_limit};
use crate::gpu::shader::Variant;
use crate::{Element, Error, Recorder, Result, View, ViewMut};
use passes::Passes;

/// Records `output[i] = input[0] ∘ … ∘ input[i]`.
pub fn inclusive<'v, T: Element>(
    rec: &mut Recorder<'_>,
    input: impl Into<View<'v, T>>,
    output: impl Into<ViewMut<'v, T>>,
    operator: impl Combine<T>,
) -> Result<()> {
    Scan::inclusive(operator).record(rec, input, output)
}

/// Records `output[i] = input[0] ∘ … ∘ input[i − 1]`, with the identity first.
pub fn exclusive<'v, T: Element>(
    rec: &mut Recorder<'_>,
    input: impl Into<View<'v, T>>,
    output: impl Into<ViewMut<'v, T>>,
    operator: impl Combine<T>,
) -> Result<()> {
    Scan::exclusive(operator).record(rec, input, output)
}

/// A scan with options, which may be combined.
///
/// ```
/// use lanework::primitives::{Max, Scan};
///
/// let gpu = lanework::Gpu::open()?;
/// let mut rows = gpu.upload(&[1, 5, 2, 9, 3, 4])?;
/// let mut rec = gpu.record();
/// Scan::inclusive(Max).backward(true).rows(3).record_in_place(&mut rec, &mut rows)?;
/// rec.submit()?;
/// assert_eq!(rows.to_vec()?, [5, 5, 2, 9, 4, 4]);
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Scan<'a, T> {
    passes: Passes<'a>,
    element: PhantomData<T>,
}

impl<'a, T: Element> Scan<'a, T> {
    /// Each result includes its own element.
    pub fn inclusive(operator: impl Combine<T>) -> Self {
        Self { passes: Passes::new(operator.operation()), element: PhantomData }
    }

    /// Each result leaves its own element out, so the first is the identity.
    pub fn exclusive(operator: impl Combine<T>) -> Self {
        let mut scan = Self::inclusive(operator);
        scan.passes.exclusive = true;
        scan
    }

    /// Whether to run from the end: `output[i] = input[i] ∘ … ∘ input[n − 1]`. Operands keep their order.
    pub fn backward(mut self, backward: bool) -> Self {
        (self.passes.backward, self.passes.swapped) = (backward, backward);
        self
    }

    /// Scans each segment on its own. A segment starts wherever its flag is not 0, in either direction.
    pub fn segments(mut self, head_flags: impl Into<View<'a, u32>>) -> Self {
        self.passes.flags = Some(head_flags.into());
        self
    }

    /// Scans each row of `row_length` elements on its own. The input holds whole rows.
    pub fn rows(mut self, row_length: usize) -> Self {
        self.passes.row_length = Some(row_length);
        self
    }

    /// Scans only the first `length[0]` elements, or all if there are fewer. The rest of the output stays.
    pub fn length(mut self, length: impl Into<View<'a, u32>>) -> Self {
        self.passes.length = Some(length.into());
        self
    }

    /// Records the scan of `input` into `output`, which has the same length.
    pub fn record<'v>(
        &self,
        rec: &mut Recorder<'_>,
        input: impl Into<View<'v, T>>,
        output: impl Into<ViewMut<'v, T>>,
    ) -> Result<()> {
        let (input, output) = (input.into(), output.into());
        check_length("the output of a scan", output.len(), input.len())?;
        self.check(input.len())?;
        self.passes.record(rec, Some(input), output)
    }

    /// Records the scan with the output replacing the input.
    pub fn record_in_place<'v>(&self, rec: &mut Recorder<'_>, values: impl Into<ViewMut<'v, T>>) -> Result<()> {
        let values = values.into();
        self.check(values.len())?;
        self.passes.record(rec, None, values)
    }

    /// The kernels of this scan in place, without segments.
    pub(crate) fn variants_in_place(&self) -> [Variant; 2] {
        [passes::TILES.of::<T>().with("place", "in_place"), passes::TOTALS.of::<T>()].map(|it| self.passes.variant(it))
    }

    fn check(&self, len: usize) -> Result<()> {
        if let Some(row_length) = self.passes.row_length.filter(|&row_length| !len.is_multiple_of(row_length)) {
            return Err(Error::shape(format!("{len} elements are not a whole number of rows of {row_length}")));
        }
        check_limit("elements in a row of a scan", self.passes.row_length.unwrap_or(0) as u64, 1 << 31)?;
        if let Some(flags) = self.passes.flags {
            check_length("the array of head flags", flags.len(), len)?;
        }
        Ok(())
    }
}
