//! The launches of a merge and of a merge sort.
//!
//! A merge takes two: one finds where each tile of the output starts in the runs, and one merges the tiles.
//! A sort orders each tile, and then merges pairs of runs until one is left.

use crate::error::check_limit;
use crate::gpu::shader::Variant;
use crate::gpu::{Kernel, Launch, Tunable};
use crate::primitives::Wgsl;
use crate::primitives::key_bits::is_key;
use crate::primitives::strings::names::{Names, Substring};
use crate::scalar::PARTS;
use crate::{Element, Recorder, Result, View, ViewMut, WgslType};

/// About how many comparisons an invocation makes in merging a tile: a search, and then its own items.
const MERGE_COMPARISONS: usize = 20;

/// A tile holds each key and a word in this much workgroup memory.
const TILE_BYTES: usize = 16_000;

/// Invocations hold whole keys, so the time to compile grows with their size.
const LARGEST_KEY: u64 = 1024;

/// Moving a value takes a loop iteration for each word.
const LARGEST_VALUE: u64 = 8192;

fn keys_that_fit(element: WgslType) -> u32 {
    (TILE_BYTES / (element.bytes.max(4) + 4)).max(1) as u32
}

/// A power of two.
static WORKGROUP: Tunable =
    Tunable::new("MERGE_WORKGROUP", 256, 256).fitted(|size, element, _| size.min(1 << keys_that_fit(element).ilog2()));

/// The keys that an invocation merges. An odd number spreads neighbours over the memory banks.
static ITEMS: Tunable =
    Tunable::new("MERGE_ITEMS", 7, 7).fitted(|items, element, _| (keys_that_fit(element) / 256).clamp(1, items));

const SAMPLE_COMPARISON: &str = "fn less(a: Sample, b: Sample) -> bool {
    for (var bit = 0u; bit < a.key; bit++) { if ((a.b ^ b.b) >> bit & 1) != 0 { return (b.b >> bit & 1) != 0; } }
    return a.a < b.a;
}";

const KEYS: &[WgslType] = &[u32::WGSL, u64::WGSL, u16::WGSL, u8::WGSL, Substring::WGSL];

const BY: (&str, &[&str]) = ("by", &["bits", "user", "text"]);
const ORDER: (&str, &[&str]) = ("order", crate::primitives::sort::key::ORDERS);
const VALUES: (&str, &[&str]) = ("values", &["no_values", "with_values"]);

/// What `order` is when the keys are not compared by their bits.
const NO_ORDER: &str = "unsigned";

fn is_launched(variant: &Variant) -> bool {
    let (key, part) = (variant.element(), variant.second_element());
    if variant.has("text") {
        return (key, part) == (Some(Substring::WGSL), Some(u8::WGSL))
            && variant.has(NO_ORDER)
            && !variant.has("with_values");
    }
    let has_order = match variant.has("bits") {
        true => key != Some(Substring::WGSL) && is_key(variant),
        false => variant.has(NO_ORDER),
    };
    has_order && (variant.has("with_values") || part == Some(u32::WGSL))
}

const fn kernel(path: &'static str) -> Kernel {
    static TUNING: [&Tunable; 1] = [&ITEMS];
    Kernel::new(path)
        .types(&[KEYS, PARTS])
        .only(is_launched)
        .sample(|_| SAMPLE_COMPARISON)
        .workgroup(&WORKGROUP)
        .tuning(&TUNING)
}

pub(in crate::primitives) static SPLITS: Kernel = kernel("primitives/merge/splits").choices(&[BY, ORDER]);

pub(in crate::primitives) static TILES: Kernel = kernel("primitives/merge/tiles").choices(&[BY, ORDER, VALUES]);

pub(in crate::primitives) static SORT_TILES: Kernel = kernel("primitives/merge/sort_tiles")
    .choices(&[BY, ORDER, VALUES])
    .only(|variant| is_launched(variant) && !variant.has("bits"));

/// How keys are compared.
#[derive(Clone, Copy, Debug)]
pub(in crate::primitives) enum Comparison<'a> {
    /// As the radix sort does. The keys are of an unsigned type.
    Bits {
        order: &'static str,
        descending: bool,
    },
    User(Wgsl),
    /// The keys are [`Substring`]s.
    Text(Names<'a>),
}

/// Keys, and any values, each of which is the same number of elements of `U`.
#[derive(Clone, Copy)]
pub(in crate::primitives) struct Items<'v, T, U> {
    pub keys: View<'v, T>,
    pub values: Option<View<'v, U>>,
}

/// [`Items`] to write.
pub(in crate::primitives) struct ItemsMut<'v, T, U> {
    pub keys: ViewMut<'v, T>,
    pub values: Option<ViewMut<'v, U>>,
}

impl<T: Element, U: Element> ItemsMut<'_, T, U> {
    fn view(&self) -> Items<'_, T, U> {
        Items { keys: self.keys.view(), values: self.values.as_ref().map(ViewMut::view) }
    }

    fn value_parts(&self) -> usize {
        self.values.as_ref().map_or(0, |values| values.len() / self.keys.len().max(1))
    }

    fn check_sizes(&self) -> Result<()> {
        check_limit("bytes in a key of a merge", size_of::<T>() as u64, LARGEST_KEY)?;
        check_limit("bytes in a value of a merge", (self.value_parts() * size_of::<U>()) as u64, LARGEST_VALUE)
    }
}

fn tile<T: Element>(rec: &Recorder<'_>) -> usize {
    rec.gpu().tuned_for::<T>(&WORKGROUP) * rec.gpu().tuned_for::<T>(&ITEMS)
}

impl<'a> Comparison<'a> {
    fn launch<'r, 'e>(self, rec: &'r mut Recorder<'e>, variant: Variant) -> Launch<'r, 'e>
    where
        'a: 'r,
    {
        let variant = variant.with("order", NO_ORDER);
        match self {
            Self::Bits { order, descending } => {
                rec.launch(variant.with("by", "bits").with("order", order)).flag("descending", descending)
            }
            Self::User(Wgsl(text)) => rec.launch(variant.with("by", "user").with_user_wgsl(Some(text))),
            Self::Text(names) => names.bind(rec.launch(variant.with("by", "text").and::<u8>())),
        }
    }

    /// The steps in a comparison. One of text walks along it, unless its first bytes decide.
    fn steps(self) -> usize {
        if matches!(self, Self::Text(_)) { 32 } else { 1 }
    }

    /// Begins a launch of a kernel that uses `stage.wgsl`, with its output and the values that it reads.
    fn launch_into<'r, 'e, T: Element, U: Element>(
        self,
        rec: &'r mut Recorder<'e>,
        kernel: &'static Kernel,
        [a_values, b_values]: [Option<View<'r, U>>; 2],
        output: &'r mut ItemsMut<'_, T, U>,
    ) -> Launch<'r, 'e>
    where
        'a: 'r,
    {
        let (variant, parts) = (kernel.of::<T>().and::<U>(), output.value_parts());
        let launch = match &mut output.values {
            None => self.launch(rec, variant.with("values", "no_values")),
            Some(values) => self
                .launch(rec, variant.with("values", "with_values"))
                .param("value_parts", parts as u32)
                .read_some("a_values", a_values)
                .read_some("b_values", b_values)
                .write("merged_values", values),
        };
        launch.write("merged", &mut output.keys)
    }

    /// Records merging `a` and `b`.
    pub(in crate::primitives) fn merge<T: Element, U: Element>(
        self,
        rec: &mut Recorder<'_>,
        [a, b]: [Items<'_, T, U>; 2],
        mut output: ItemsMut<'_, T, U>,
    ) -> Result<()> {
        output.check_sizes()?;
        self.merge_runs(rec, [a, b], &mut output, 0, None)
    }

    /// `run_length` is as in `runs.wgsl`.
    fn merge_runs<T: Element, U: Element>(
        self,
        rec: &mut Recorder<'_>,
        [a, b]: [Items<'_, T, U>; 2],
        output: &mut ItemsMut<'_, T, U>,
        run_length: usize,
        length: Option<View<'_, u32>>,
    ) -> Result<()> {
        let (len, tile) = (output.keys.len(), tile::<T>(rec));
        let tiles = len.div_ceil(tile);
        let mut splits = rec.scratch::<u32>(tiles + 1)?;
        self.launch(rec, SPLITS.of::<T>().and::<u32>())
            .param("run_length", run_length as u32)
            .read("a", a.keys)
            .read("b", b.keys)
            .read_some("length", length)
            .write("splits", &mut splits)
            .steps(32 * self.steps())
            .invocations(tiles)?;
        self.launch_into(rec, &TILES, [a.values, b.values], output)
            .param("run_length", run_length as u32)
            .read("a", a.keys)
            .read("b", b.keys)
            .read("splits", &splits)
            .steps(MERGE_COMPARISONS * self.steps())
            .covering(length, tile, len)
    }

    /// Records sorting the items, or the first `length[0]`. They go back and forth between their arrays and one copy.
    pub(in crate::primitives) fn sort<T: Element, U: Element>(
        self,
        rec: &mut Recorder<'_>,
        mut items: ItemsMut<'_, T, U>,
        length: Option<View<'_, u32>>,
    ) -> Result<()> {
        items.check_sizes()?;
        let (len, tile, parts) = (items.keys.len(), tile::<T>(rec), items.value_parts());
        let mut spare_keys = rec.scratch::<T>(len)?;
        let mut spare_values = items.values.as_ref().map(|values| rec.scratch::<U>(values.len())).transpose()?;
        let mut from = ItemsMut { keys: items.keys.view_mut(), values: items.values.as_mut().map(ViewMut::view_mut) };
        let mut to = ItemsMut { keys: spare_keys.view_mut(), values: spare_values.as_mut().map(Into::into) };

        let Items { keys, values } = from.view();
        self.launch_into(rec, &SORT_TILES, [values, None], &mut to)
            .read("keys", keys)
            .steps(10 * MERGE_COMPARISONS * self.steps())
            .up_to(length, tile, len)?;
        let merges = len.div_ceil(tile).next_power_of_two().ilog2();
        for pass in 0..merges {
            std::mem::swap(&mut from, &mut to);
            self.merge_runs(rec, [from.view(); 2], &mut to, tile << pass, length)?;
        }
        // The tiles' sort and an even number of merges leave the result in the copy.
        if merges % 2 == 0 {
            let Items { keys, values } = to.view();
            rec.copy_up_to(keys, from.keys, length, 1)?;
            if let (Some(values), Some(home)) = (values, from.values) {
                rec.copy_up_to(values, home, length, parts)?;
            }
        }
        Ok(())
    }
}
