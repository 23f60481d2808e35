//! Stable sorts and merges of byte strings of any length.
//!
//! The order is that of Rust's `[u8]`: by unsigned bytes, with a string before those that it starts.
//! For UTF-8 that is the order of code points.
//!
//! Long shared prefixes cannot make a sort slow, and no hash is involved. For n strings of B bytes in all, it makes
//! O((n + B / 256) log(n + B)) comparisons, each of which reads at most 256 bytes of a string. Its longest arrays hold
//! the bytes, and 16 bytes for each string. A merge counts both sets together.
//!
//! ```
//! use lanework::primitives::strings::{self, Strings};
//!
//! let gpu = lanework::Gpu::open()?;
//! let (bytes, offsets) = (gpu.upload(b"pearfigpea")?, gpu.upload(&[0, 4, 7, 10])?);
//! let (mut order, mut sorted, mut sorted_offsets) = (gpu.zeros(3)?, gpu.zeros(10)?, gpu.zeros(4)?);
//! let words = Strings::new(&bytes, &offsets)?;
//! let mut rec = gpu.record();
//! strings::sort(&mut rec, words, &mut order)?;
//! strings::gather(&mut rec, words, &order, &mut sorted, &mut sorted_offsets)?;
//! rec.submit()?;
//! assert_eq!(order.to_vec()?, [1, 2, 0]);
//! assert_eq!((sorted.to_vec()?, sorted_offsets.to_vec()?), (b"figpeapear".to_vec(), vec![0, 3, 6, 10]));
//! # Ok::<(), lanework::Error>(())
//! ```

pub(super) mod names;
pub(super) mod text;

use names::{Named, Substring};
use text::Text;

use super::merge::passes::{Items, ItemsMut};
use crate::error::check_length;
use crate::gpu::Kernel;
use crate::{Array, Element, Error, Recorder, Result, View, ViewMut};

pub(super) static ORDER: Kernel = Kernel::new("primitives/strings/order").types(&[&[Substring::WGSL]]);

/// Byte strings on the device. String `i` is `bytes[offsets[i]..offsets[i + 1]]`.
///
/// An offset past the bytes counts as their end. If offsets decrease, or the sets of a merge are not sorted, the
/// resulting indices are in range but may repeat.
#[derive(Clone, Copy, Debug)]
pub struct Strings<'a> {
    bytes: View<'a, u8>,
    offsets: View<'a, u32>,
}

impl<'a> Strings<'a> {
    /// There is one more offset than there are strings. The first need not be 0.
    pub fn new(bytes: impl Into<View<'a, u8>>, offsets: impl Into<View<'a, u32>>) -> Result<Self> {
        let (bytes, offsets) = (bytes.into(), offsets.into());
        if offsets.is_empty() {
            return Err(Error::shape("the array of offsets is empty, but it needs one more than there are strings"));
        }
        Ok(Self { bytes, offsets })
    }

    /// The number of strings.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Whether there are no strings.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// Records writing the indices of the strings to `order`, least string first. Equal strings keep their order.
pub fn sort<'v>(rec: &mut Recorder<'_>, strings: Strings<'_>, order: impl Into<ViewMut<'v, u32>>) -> Result<()> {
    let order = order.into();
    check_length("the array for the order of the strings", order.len(), strings.len())?;
    if strings.is_empty() {
        return Ok(());
    }
    let text = Text::of(strings);
    let named = Named::new(rec, text)?;
    let mut substrings = text.substrings(rec, 0, strings.len())?;
    named.comparison().sort::<_, u32>(rec, ItemsMut { keys: substrings.view_mut(), values: None }, None)?;
    write_order(rec, &substrings, order)
}

/// Records copying the strings `order[0]`, `order[1]`, … to the start of `bytes`, and writing their `offsets`.
///
/// `offsets` is one longer than `order`, and its last element gets the number of bytes, modulo 2³². Bytes
/// that don't fit are dropped. An index may be repeated, and one that is out of range gives an empty string.
pub fn gather<'v>(
    rec: &mut Recorder<'_>,
    strings: Strings<'_>,
    order: impl Into<View<'v, u32>>,
    bytes: impl Into<ViewMut<'v, u8>>,
    offsets: impl Into<ViewMut<'v, u32>>,
) -> Result<()> {
    let (order, offsets) = (order.into(), offsets.into());
    check_length("the array for the offsets of the gathered strings", offsets.len(), order.len() + 1)?;
    Text::of(strings).gather(rec, order, bytes.into(), offsets)
}

/// Records merging two sorted sets into `bytes` and `offsets`. Equal strings keep their order, with those of `a` first.
///
/// `bytes` is as long as the bytes of both. `order` gets the index of each merged string, with those
/// of `b` counted from `a.len()`.
///
/// ```
/// use lanework::primitives::strings::{self, Strings};
///
/// let gpu = lanework::Gpu::open()?;
/// let (a, a_offsets) = (gpu.upload(b"antcow")?, gpu.upload(&[0, 3, 6])?);
/// let (b, b_offsets) = (gpu.upload(b"bee")?, gpu.upload(&[0, 3])?);
/// let (mut order, mut bytes, mut offsets) = (gpu.zeros(3)?, gpu.zeros(9)?, gpu.zeros(4)?);
/// let (a, b) = (Strings::new(&a, &a_offsets)?, Strings::new(&b, &b_offsets)?);
/// let mut rec = gpu.record();
/// strings::merge(&mut rec, a, b, &mut order, &mut bytes, &mut offsets)?;
/// rec.submit()?;
/// assert_eq!((order.to_vec()?, bytes.to_vec()?), (vec![0, 2, 1], b"antbeecow".to_vec()));
/// # Ok::<(), lanework::Error>(())
/// ```
pub fn merge<'v>(
    rec: &mut Recorder<'_>,
    a: Strings<'_>,
    b: Strings<'_>,
    order: impl Into<ViewMut<'v, u32>>,
    bytes: impl Into<ViewMut<'v, u8>>,
    offsets: impl Into<ViewMut<'v, u32>>,
) -> Result<()> {
    let (mut order, bytes, offsets, count) = (order.into(), bytes.into(), offsets.into(), a.len() + b.len());
    check_length("the array for the order of the strings", order.len(), count)?;
    check_length("the array for the bytes of the merged strings", bytes.len(), a.bytes.len() + b.bytes.len())?;
    check_length("the array for the offsets of the merged strings", offsets.len(), count + 1)?;

    // Chunks of both sets are named together, so they share an array.
    let mut both = rec.scratch::<u8>(bytes.len())?;
    rec.copy(a.bytes, both.slice_mut(..a.bytes.len())?)?;
    rec.copy(b.bytes, both.slice_mut(a.bytes.len()..)?)?;
    let text = Text { bytes: both.view(), first: a, second: Some(b) };

    let named = Named::new(rec, text)?;
    let (substrings, mut merged) = (text.substrings(rec, 0, count)?, rec.scratch(count)?);
    let runs = [
        Items { keys: substrings.slice(..a.len())?, values: None },
        Items { keys: substrings.slice(a.len()..)?, values: None },
    ];
    named.comparison().merge::<_, u32>(rec, runs, ItemsMut { keys: merged.view_mut(), values: None })?;
    write_order(rec, &merged, order.view_mut())?;
    text.gather(rec, order.view(), bytes, offsets)
}

fn write_order(rec: &mut Recorder<'_>, sorted: &Array<Substring>, order: ViewMut<'_, u32>) -> Result<()> {
    rec.launch(ORDER.of::<Substring>()).read("sorted", sorted).write("order", order).invocations(sorted.len())
}
