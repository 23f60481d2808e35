//! The launches of a scan.
//!
//! A built-in operator on integers scans into another array in one pass, by decoupled look-back. Every other scan is a
//! reduce-then-scan, which fixes the order of the arithmetic: an upsweep finds the tiles' totals, those are scanned,
//! and a downsweep scans each tile on top of the total before it.

use crate::gpu::shader::Variant;
use crate::gpu::{Kernel, Launch, Sections, Tunable};
use crate::primitives::combine::{BUILT_IN_OPERATORS, OPERATORS, Operation, SAMPLE_OPERATOR, operator_applies};
use crate::primitives::look_back::{self, POLLS, SILENT_TILES, WINDOW};
use crate::scalar::{INTEGERS, NUMBERS, Source};
use crate::{Array, Element, Gpu, Recorder, Result, View, ViewMut};

static WORKGROUP: Tunable = Tunable::new("SCAN_WORKGROUP", 256, 256);

/// The packs that an invocation holds. Narrow elements take a register each, so there are fewer of them.
static PACKS: Tunable = packs(8, 4);

/// Segments double a pack's total in workgroup memory.
static SEGMENTED_PACKS: Tunable = packs(4, 2);

const fn packs(roomy: u32, compact: u32) -> Tunable {
    Tunable::new("SCAN_PACKS", roomy, compact)
        .fitted(|packs, element, _| (packs * 4 / element.pack().max(4) as u32).max(1))
}

/// The workgroup and the packs of a scan in fixed order, sized so that a tile of large elements fits in 16 KiB.
static ORDERED_WORKGROUP: Tunable =
    Tunable::new("SCAN_ORDERED_WORKGROUP", 256, 256).fitted(|size, element, _| match element.bytes {
        ..=8 if element.source == Source::Fragment => size,
        ..=32 => 128,
        33..=96 => 64,
        _ => 32,
    });

static ORDERED_PACKS: Tunable =
    Tunable::new("SCAN_ORDERED_PACKS", 2, 2).fitted(|packs, element, _| match element.source {
        Source::Fragment => (packs * 4 / element.pack().max(4) as u32).max(1),
        Source::Declaration(_) => (32 / element.bytes as u32).clamp(1, 8),
    });

const SEGMENTS: (&str, &[&str]) = ("segments", &["whole", "segmented"]);

const fn in_one_pass() -> Kernel {
    Kernel::new("primitives/scan/single_pass").types(&[INTEGERS]).workgroup(&WORKGROUP)
}

pub(in crate::primitives) static SINGLE_PASS: Kernel = in_one_pass()
    .choices(&[("op", BUILT_IN_OPERATORS), ("segments", &["whole"])])
    .tuning(&[&PACKS, &WINDOW, &POLLS, &SILENT_TILES]);

pub(in crate::primitives) static SEGMENTED_SINGLE_PASS: Kernel = in_one_pass()
    .choices(&[("op", BUILT_IN_OPERATORS), ("segments", &["segmented"])])
    .tuning(&[&SEGMENTED_PACKS, &WINDOW, &POLLS, &SILENT_TILES]);

const fn in_fixed_order(path: &'static str) -> Kernel {
    static TUNING: [&Tunable; 1] = [&ORDERED_PACKS];
    Kernel::new(path)
        .types(&[NUMBERS])
        .only(operator_applies)
        .sample(|_| SAMPLE_OPERATOR)
        .workgroup(&ORDERED_WORKGROUP)
        .tuning(&TUNING)
}

pub(in crate::primitives) static TOTALS: Kernel =
    in_fixed_order("primitives/scan/totals").choices(&[("op", OPERATORS), SEGMENTS]);

pub(in crate::primitives) static TILES: Kernel = in_fixed_order("primitives/scan/tiles").choices(&[
    ("op", OPERATORS),
    SEGMENTS,
    ("place", &["separate", "in_place"]),
]);

/// A scan's options.
#[derive(Clone, Copy, Debug)]
pub(in crate::primitives) struct Passes<'a> {
    pub(super) operation: Operation,
    pub(super) exclusive: bool,
    pub(super) backward: bool,
    /// Whether what the scan meets later is the left operand. The tiles' totals of a backward scan run forward, swapped.
    pub(super) swapped: bool,
    pub(super) flags: Option<View<'a, u32>>,
    pub(super) row_length: Option<usize>,
    /// The place in its row of the first element.
    pub(super) row_phase: usize,
    pub(super) length: Option<View<'a, u32>>,
}

pub(super) fn ordered_tile<T: Element>(gpu: &Gpu) -> usize {
    gpu.tuned_for::<T>(&ORDERED_WORKGROUP) * gpu.tuned_for::<T>(&ORDERED_PACKS) * T::WGSL.pack()
}

impl<'a> Passes<'a> {
    pub(in crate::primitives) fn new(operation: Operation) -> Self {
        Self {
            operation,
            exclusive: false,
            backward: false,
            swapped: false,
            flags: None,
            row_length: None,
            row_phase: 0,
            length: None,
        }
    }

    pub(super) fn is_segmented(&self) -> bool {
        self.flags.is_some() || self.row_length.is_some()
    }

    /// A kernel's variant with this operator and these segments.
    pub(super) fn variant(&self, typed: Variant) -> Variant {
        self.operation.in_variant(typed).with("segments", if self.is_segmented() { "segmented" } else { "whole" })
    }

    /// Begins a launch with the arguments of `tile.wgsl`, but for the length.
    fn launch<'r, 'e>(&self, rec: &'r mut Recorder<'e>, variant: Variant) -> Launch<'r, 'e>
    where
        'a: 'r,
    {
        let launch = rec.launch(self.variant(variant)).flag("backward", self.backward).flag("swapped", self.swapped);
        if self.is_segmented() {
            launch
                .read_some("flags", self.flags)
                .param("row_length", self.row_length.unwrap_or(0) as u32)
                .param("row_phase", self.row_phase as u32)
        } else {
            launch
        }
    }

    /// With no `input`, the scan is in place.
    pub(super) fn record<T: Element>(
        &self,
        rec: &mut Recorder<'_>,
        input: Option<View<'_, T>>,
        output: ViewMut<'_, T>,
    ) -> Result<()> {
        let sections = Sections::new(output.len()).of(&output, 1).of_some(input, 1).of_some(self.flags, 1);
        if sections.are_several() {
            return self.record_sections(rec, sections, input, output);
        }
        let (len, tile) = (output.len(), ordered_tile::<T>(rec.gpu()));
        let is_exact = INTEGERS.contains(&T::WGSL) && self.operation.is_built_in();
        if is_exact
            && len > tile
            && let Some(input) = input
        {
            return self.single_pass(rec, input, output);
        }

        let earlier_tiles = len.div_ceil(tile).saturating_sub(1);
        let mut prefixes = rec.scratch::<T>(earlier_tiles)?;
        if earlier_tiles > 0 {
            let mut heads = self.is_segmented().then(|| rec.scratch::<u32>(earlier_tiles)).transpose()?;
            self.totals(rec, input.unwrap_or(output.view()), prefixes.view_mut(), heads.as_mut().map(Into::into))
                .up_to(self.length, tile, earlier_tiles * tile)?;
            self.of_totals(heads.as_ref()).record(rec, None, prefixes.view_mut())?;
        }
        self.tiles(rec, input, output, prefixes.view(), false)
    }

    /// Begins the launch that finds each tile's total, and whether a segment starts in it.
    pub(super) fn totals<'r, 'e, T: Element>(
        &self,
        rec: &'r mut Recorder<'e>,
        source: View<'r, T>,
        totals: ViewMut<'r, T>,
        heads: Option<ViewMut<'r, u32>>,
    ) -> Launch<'r, 'e>
    where
        'a: 'r,
    {
        self.launch(rec, TOTALS.of::<T>()).read("source", source).write("totals", totals).write_some("heads", heads)
    }

    /// The scan that turns the tiles' totals into what precedes each.
    pub(super) fn of_totals<'h>(&self, heads: Option<&'h Array<u32>>) -> Passes<'h> {
        Passes { swapped: self.swapped, flags: heads.map(Into::into), ..Passes::new(self.operation) }
    }

    /// Scans each tile on top of its prefix. If a total is `carried` from earlier sections, the first tile has one too.
    pub(super) fn tiles<T: Element>(
        &self,
        rec: &mut Recorder<'_>,
        input: Option<View<'_, T>>,
        output: ViewMut<'_, T>,
        prefixes: View<'_, T>,
        carried: bool,
    ) -> Result<()> {
        let (len, tile) = (output.len(), ordered_tile::<T>(rec.gpu()));
        let launch = match input {
            Some(input) => self.launch(rec, TILES.of::<T>().with("place", "separate")).read("source", input),
            None => self.launch(rec, TILES.of::<T>().with("place", "in_place")),
        };
        let launch = launch.flag("exclusive", self.exclusive).flag("carried", carried);
        launch.read("prefixes", prefixes).write("output", output).up_to(self.length, tile, len)
    }

    fn single_pass<T: Element>(
        &self,
        rec: &mut Recorder<'_>,
        input: View<'_, T>,
        output: ViewMut<'_, T>,
    ) -> Result<()> {
        let (kernel, packs) =
            if self.is_segmented() { (&SEGMENTED_SINGLE_PASS, &SEGMENTED_PACKS) } else { (&SINGLE_PASS, &PACKS) };
        let tile = rec.gpu().tuned(&WORKGROUP) * rec.gpu().tuned_for::<T>(packs) * T::WGSL.pack();
        let mut states = look_back::states::<T>(rec, input.len().div_ceil(tile))?;
        self.launch(rec, kernel.of::<T>())
            .flag("exclusive", self.exclusive)
            .read("source", input)
            .write("output", output)
            .write("states", &mut states)
            .up_to(self.length, tile, input.len())
    }

    /// A reduction that keeps its operands in order: the totals of tiles, until one is left.
    pub(in crate::primitives) fn reduce<T: Element>(
        &self,
        rec: &mut Recorder<'_>,
        input: View<'_, T>,
        result: ViewMut<'_, T>,
    ) -> Result<()> {
        let tiles = input.len().div_ceil(ordered_tile::<T>(rec.gpu())).max(1);
        let launch = |rec: &mut Recorder<'_>, totals: ViewMut<'_, T>| {
            self.totals(rec, input, totals, None).unused("length").workgroups(tiles)
        };
        if tiles == 1 {
            return launch(rec, result);
        }
        let mut totals = rec.scratch(tiles)?;
        launch(rec, totals.view_mut())?;
        self.reduce(rec, totals.view(), result)
    }
}
