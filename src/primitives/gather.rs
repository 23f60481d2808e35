//! Moving elements by index. They move as words or less, so one kernel serves every type of a size.

use crate::error::check_length;
use crate::gpu::{Kernel, Work};
use crate::scalar::PARTS;
use crate::{Element, Recorder, Result, View, ViewMut};

pub(super) static GATHER: Kernel = Kernel::new("primitives/gather/gather")
    .types(&[PARTS])
    .choices(&[("source", &["indexed", "segment_ends", "repeated"])]);

pub(super) static SCATTER_WORDS: Kernel = Kernel::new("primitives/scatter/words");

pub(super) static SCATTER_CLAIMED: Kernel = Kernel::new("primitives/scatter/claimed").types(&[PARTS]);

/// Records `output[i] = values[indices[i]]`. An index out of range gives an element of zero bytes.
///
/// ```
/// use lanework::primitives::gather;
///
/// let gpu = lanework::Gpu::open()?;
/// let (masses, species) = (gpu.upload(&[1.0f64, 16.0])?, gpu.upload(&[0u32, 1, 0])?);
/// let mut output = gpu.zeros(3)?;
/// let mut rec = gpu.record();
/// gather(&mut rec, &masses, &species, &mut output)?;
/// rec.submit()?;
/// assert_eq!(output.to_vec()?, [1.0, 16.0, 1.0]);
/// # Ok::<(), lanework::Error>(())
/// ```
pub fn gather<'v, T: Element>(
    rec: &mut Recorder<'_>,
    values: impl Into<View<'v, T>>,
    indices: impl Into<View<'v, u32>>,
    output: impl Into<ViewMut<'v, T>>,
) -> Result<()> {
    let (indices, output) = (indices.into(), output.into());
    check_length("the output of a gather", output.len(), indices.len())?;
    Gather::new("indexed", indices).record(rec, values.into(), output)
}

/// Records `output[indices[i]] = values[i]`. Other elements stay, and an index out of range is skipped.
///
/// Where an index repeats, one of its values arrives whole. Which one may differ between runs.
///
/// ```
/// use lanework::primitives::scatter;
///
/// let gpu = lanework::Gpu::open()?;
/// let (values, places) = (gpu.upload(&[7i32, 8])?, gpu.upload(&[2u32, 0])?);
/// let mut output = gpu.zeros(3)?;
/// let mut rec = gpu.record();
/// scatter(&mut rec, &values, &places, &mut output)?;
/// rec.submit()?;
/// assert_eq!(output.to_vec()?, [8, 0, 7]);
/// # Ok::<(), lanework::Error>(())
/// ```
pub fn scatter<'v, T: Element>(
    rec: &mut Recorder<'_>,
    values: impl Into<View<'v, T>>,
    indices: impl Into<View<'v, u32>>,
    output: impl Into<ViewMut<'v, T>>,
) -> Result<()> {
    let (values, indices, output) = (values.into(), indices.into(), output.into());
    check_length("the array of a scatter's indices", indices.len(), values.len())?;
    match size_of::<T>() {
        1 => scatter_claimed::<T, u8>(rec, values, indices, output),
        2 => scatter_claimed::<T, u16>(rec, values, indices, output),
        4 => scatter_words(rec, Some(values.cast()), indices, None, output.cast()),
        _ => scatter_claimed::<T, u32>(rec, values, indices, output),
    }
}

/// Records `values[i] = values[order[i]]` for every `i`, or for the first `length[0]`.
pub(super) fn permute<T: Element>(
    rec: &mut Recorder<'_>,
    order: View<'_, u32>,
    length: Option<View<'_, u32>>,
    values: ViewMut<'_, T>,
) -> Result<()> {
    let mut original = rec.scratch(values.len())?;
    rec.copy(&values, &mut original)?;
    Gather { length, ..Gather::new("indexed", order) }.record(rec, original.view(), values)
}

/// Scatters all the `values` or the first `length[0]`. `None` stands for 1, 2, 3, …
pub(super) fn scatter_words(
    rec: &mut Recorder<'_>,
    values: Option<View<'_, u32>>,
    indices: View<'_, u32>,
    length: Option<View<'_, u32>>,
    output: ViewMut<'_, u32>,
) -> Result<()> {
    let launch = rec.launch(SCATTER_WORDS.plain()).read_some("values", values).read("indices", indices);
    launch.write("output", output).up_to(length, Kernel::WORKGROUP, indices.len())
}

/// Only a word is stored in one piece, so other elements first race for their places with a word.
fn scatter_claimed<T: Element, Part: Element>(
    rec: &mut Recorder<'_>,
    values: View<'_, T>,
    indices: View<'_, u32>,
    output: ViewMut<'_, T>,
) -> Result<()> {
    let mut claims = rec.scratch::<u32>(output.len())?;
    scatter_words(rec, None, indices, None, claims.view_mut())?;
    let values = values.cast::<Part>();
    rec.launch(SCATTER_CLAIMED.of::<Part>())
        .param("parts", (size_of::<T>() / size_of::<Part>()) as u32)
        .read("values", values)
        .read("indices", indices)
        .read("claims", &claims)
        .write("output", output.cast::<Part>())
        .invocations(values.len())
}

/// A launch of `shaders/primitives/gather/gather.wgsl`.
pub(super) struct Gather<'a, T> {
    /// The fragment that says what the indices mean.
    pub(super) source: &'static str,
    pub(super) indices: View<'a, u32>,
    /// The number of indices that count, if not all.
    pub(super) length: Option<View<'a, u32>>,
    /// The one element that stands for any out of range, if not zeros.
    pub(super) fallback: Option<View<'a, T>>,
}

impl<'a, T: Element> Gather<'a, T> {
    pub(super) fn new(source: &'static str, indices: View<'a, u32>) -> Self {
        Self { source, indices, length: None, fallback: None }
    }

    pub(super) fn record(&self, rec: &mut Recorder<'_>, values: View<'_, T>, output: ViewMut<'_, T>) -> Result<()> {
        match size_of::<T>() {
            1 => self.launch::<u8>(rec, values, output),
            2 => self.launch::<u16>(rec, values, output),
            _ => self.launch::<u32>(rec, values, output),
        }
    }

    fn launch<Part: Element>(&self, rec: &mut Recorder<'_>, values: View<'_, T>, output: ViewMut<'_, T>) -> Result<()> {
        let (elements, output) = (output.len(), output.cast::<Part>());
        let packs = output.view().packs();
        rec.launch(GATHER.of::<Part>().with("source", self.source))
            .param("parts", (size_of::<T>() / size_of::<Part>()) as u32)
            .read("values", values.cast::<Part>())
            .read("indices", self.indices)
            .read_some("length", self.length)
            .read_some("fallback", self.fallback.map(View::cast::<Part>))
            .write("output", output)
            .work(Work::JUMP * elements)
            .invocations(packs)
    }
}
