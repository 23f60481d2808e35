//! Where each format keeps its entries. A layout knows nothing of the values or their type.
//!
//! A *slot* is a place for one value. It holds an entry of the matrix, or else padding.

pub(super) mod bcsr;
pub(super) mod coo;
pub(super) mod csr;
pub(super) mod dense;
pub(super) mod dia;
pub(super) mod ell;
pub(super) mod mcsr;
pub(super) mod sell;

use super::Format;
use super::indices::NOWHERE;
use super::pattern::Pattern;
use super::product::Schedule;
use crate::gpu::{Kernel, Launch};
use crate::{Array, Error, Recorder, Result, View, ViewMut};

const STORED_INTO: &[&str] = &["listed_rows", "coo", "mcsr", "bcsr", "dia", "ell", "sell", "dense"];

pub(super) static STORE: Kernel = Kernel::new("sparse/convert/store").choices(&[("layout", STORED_INTO)]);
pub(super) static LOAD: Kernel = Kernel::new("sparse/convert/load").choices(&[("layout", STORED_INTO.split_at(1).1)]);

/// A format is wasteful with more than this many slots for each entry.
const MOST_SLOTS_PER_ENTRY: u64 = 5;

/// The arguments of a fragment in `shaders/sparse/layout/`.
pub(super) trait Bind {
    /// The fragment's file name.
    fn name(&self) -> &'static str;

    fn bind<'a, 'e>(&'a self, launch: Launch<'a, 'e>) -> Launch<'a, 'e>;
}

/// Slots for some or all of a matrix's entries.
pub(super) trait Layout: Bind + crate::gpu::Shareable {
    fn slots(&self) -> usize;

    /// The arrays that say where the slots are in the matrix, in the order in which the format is usually described.
    fn indices(&self) -> Vec<View<'_, u32>>;

    fn schedule(&self) -> Schedule<'_>;

    /// Whether padding is told from entries only by being 0.
    fn pads_with_zeros(&self) -> bool {
        false
    }
}

/// Records moving an element for each entry of `pattern` to its slot, as words.
pub(super) fn store(
    rec: &mut Recorder<'_>,
    pattern: &Pattern,
    layout: &dyn Bind,
    source: View<'_, u32>,
    destination: ViewMut<'_, u32>,
) -> Result<()> {
    let launch = layout.bind(pattern.bind(rec.launch(STORE.plain().with("layout", layout.name())), "a"));
    let launch = launch.param("element_words", (source.len() / pattern.entries().max(1)) as u32);
    launch.read("source", source).write("destination", destination).invocations(pattern.entries())
}

/// The column in each of `slots` slots, or [`NOWHERE`]. The layout's own columns are not looked at.
fn stored_columns(rec: &mut Recorder<'_>, pattern: &Pattern, layout: &dyn Bind, slots: usize) -> Result<Array<u32>> {
    let mut columns = rec.filled(NOWHERE, slots)?;
    store(rec, pattern, layout, pattern.columns.view(), columns.view_mut())?;
    Ok(columns)
}

/// A conversion's source, and the bytes of each value that it will store.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub(super) pattern: &'a Pattern,
    pub(super) value_bytes: usize,
}

/// The size that a format would have.
struct Size {
    format: Format,
    slots: u64,
    /// The bytes of indices in each slot.
    index_bytes: u64,
    /// This many slots are accepted, however few the entries.
    allowance: u64,
}

impl Request<'_> {
    /// Refuses a format that would be mostly padding. `cause` says what gives it its size.
    fn check(
        &self,
        Size { format, slots, index_bytes, allowance }: Size,
        cause: impl FnOnce() -> String,
    ) -> Result<()> {
        let entries = self.pattern.entries() as u64;
        if slots <= allowance.max(MOST_SLOTS_PER_ENTRY * entries) {
            return Ok(());
        }
        let bytes = slots.saturating_mul(self.value_bytes as u64 + index_bytes);
        let message = format!(
            "{format} would waste memory: {}, so it needs {slots} slots ({:.1} MiB) for {entries} entries; use auto, csr or sell",
            cause(),
            bytes as f64 / f64::from(1 << 20),
        );
        Err(Error::FormatRefused { message })
    }
}
