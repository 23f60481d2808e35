//! The sizes that the general banded kernels are built with.

use crate::gpu::Tunable;
use crate::gpu::shader::Target;
use crate::{Element, Gpu, WgslType};

/// Shrinks an unrolled length where a multiplication is a long run of integer instructions.
fn unrolled(length: u32, element: WgslType, target: &Target) -> u32 {
    let part = element.part.copied().unwrap_or(element);
    if part.bytes == 8 && !target.f64 { (length * 4 / element.bytes as u32).max(1) } else { length }
}

/// As [`unrolled`], and halved where the elements would not fit in the registers.
fn held(length: u32, element: WgslType, target: &Target) -> u32 {
    let most = if element.bytes > 8 { length.div_ceil(2) } else { length };
    unrolled(length, element, target).min(most)
}

/// As [`held`], or 1 where FXC would take long.
fn patch(length: u32, element: WgslType, target: &Target) -> u32 {
    if target.is_slow_to_compile(element) { 1 } else { held(length, element, target) }
}

/// Fewer columns in a panel where FXC would take long, but at least 4.
fn short_panel(columns: u32, element: WgslType, target: &Target) -> u32 {
    if target.is_slow_to_compile(element) { 32 / element.real_part().bytes as u32 } else { columns }
}

/// A window whose side is `panels` times a panel's width. An invocation holds `panels`² entries of it, so large
/// elements and long arithmetic allow fewer.
const fn window(panels: u32) -> Tunable {
    Tunable::new("PATCH", panels, panels).fitted(|panels, element, target| match unrolled(4, element, target) {
        1 => 3,
        2 => panels.min(5),
        _ if element.bytes > 8 || target.short_code => panels.min(5),
        _ => panels,
    })
}

/// The widest band that one invocation factors.
pub(super) static NARROW: Tunable = Tunable::new("NARROW", 8, 8).fitted(held);
/// The columns in a panel of a medium band. The workgroup that factors it is their square.
pub(super) static SMALL_PANEL_COLUMNS: Tunable = Tunable::new("PANEL", 8, 8);
pub(super) static LARGE_PANEL_COLUMNS: Tunable = Tunable::new("PANEL", 16, 16);
/// The window that a workgroup holds, for each kind of medium band.
pub(super) static WINDOWS: [Tunable; 5] = [window(3), window(5), window(7), window(6), window(8)];
/// The columns in a panel of a wide band: a power of two from 4, whose square is at most four times the panel's workgroup.
pub(super) static WIDE_PANEL_COLUMNS: Tunable = Tunable::new("PANEL", 32, 16)
    .fitted(|columns, element, target| short_panel(held(columns, element, target), element, target));
/// The columns in a panel of a QR factorisation.
pub(super) static QR_PANEL_COLUMNS: Tunable = Tunable::new("PANEL", 16, 16)
    .fitted(|columns, element, target| short_panel(held(columns, element, target), element, target));
/// A workgroup's block of a product is this many sub-blocks each way, and a sub-block has an entry for each invocation.
pub(super) static BLOCK_PATCH: Tunable = Tunable::new("BLOCK_PATCH", 4, 4).fitted(patch);
pub(super) static BLOCK_SIDE: Tunable = Tunable::new("SIDE", 8, 8);
pub(super) static BLOCK_WORKGROUP: Tunable = Tunable::new("BLOCK_WORKGROUP", 64, 64);
pub(super) static SWEEP_ROWS: Tunable = Tunable::new("SWEEP_ROWS", 4, 2).fitted(held);
/// The right-hand sides that a workgroup sweeps.
pub(super) static ONE_SIDE: Tunable = Tunable::new("SIDES", 1, 1);
pub(super) static SEVERAL_SIDES: Tunable = Tunable::new("SIDES", 8, 4).fitted(patch);
/// The terms of a sum whose loads are issued together.
pub(super) static TERMS: Tunable = Tunable::new("TERMS", 8, 4).fitted(unrolled);

pub(super) static NARROW_WORKGROUP: Tunable = Tunable::new("NARROW_WORKGROUP", 32, 32);
pub(super) static SMALL_WORKGROUP: Tunable = Tunable::new("SMALL_WORKGROUP", 64, 64);
pub(super) static LARGE_SWEEP_WORKGROUP: Tunable = Tunable::new("LARGE_SWEEP_WORKGROUP", 128, 128);
pub(super) static WHOLE_WORKGROUP: Tunable = Tunable::new("WHOLE_WORKGROUP", 256, 256);
pub(super) static PANEL_WORKGROUP: Tunable = Tunable::new("PANEL_WORKGROUP", 512, 256);
pub(super) static TEAM_WORKGROUP: Tunable = Tunable::new("TEAM_WORKGROUP", 128, 128);

/// The rows of a partition for each diagonal on one side, where that leaves enough partitions. Spikes of a
/// dominant band then decay to rounding error.
pub(super) static PARTITION_LENGTH: Tunable = Tunable::new("PARTITION_LENGTH", 16, 16);

/// The loop iterations that an invocation may run in one launch.
const LOOP_BUDGET: usize = 16_384;

/// The ranges of at most `most` steps for successive launches, when one step runs at most `iterations` loop iterations.
pub(super) fn launches<T: Element>(
    gpu: &Gpu,
    steps: usize,
    iterations: usize,
    most: usize,
) -> impl Iterator<Item = std::ops::Range<usize>> + use<T> {
    let each = (LOOP_BUDGET.min(gpu.most_steps::<T>()) / iterations).min(most).max(1);
    (0..steps).step_by(each).map(move |first| first..steps.min(first + each))
}
