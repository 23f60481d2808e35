//! The sizes that the general banded kernels are built with.

use crate::gpu::Tunable;
use crate::gpu::shader::Target;
use crate::{Element, Gpu, WgslType};

/// Shrinks an unrolled length where a multiplication is a long run of integer instructions.
fn unrolled(length: u32, element: WgslType, target: &Target) -> u32 {
    let part = element.part.copied().unwrap_or(element);
    if part.bytes == 8 && !target.f64 { (length * 4 / element.bytes as u32).max(1) } else { length }
}

/// The same, and halved where the elements would not fit in the registers.
fn held(length: u32, element: WgslType, target: &Target) -> u32 {
    let most = if element.bytes > 8 { length.div_ceil(2) } else { length };
    unrolled(length, element, target).min(most)
}

/// 1 where FXC would take long.
fn short(length: u32, element: WgslType, target: &Target) -> u32 {
    if target.is_slow_to_compile(element) { 1 } else { unrolled(length, element, target) }
}

/// The same for a panel's columns, of which there are at least 4.
fn short_tile(columns: u32, element: WgslType, target: &Target) -> u32 {
    if target.is_slow_to_compile(element) { 32 / element.real_part().bytes as u32 } else { columns }
}

/// The widest band that one invocation factors.
pub(super) static NARROW: Tunable = Tunable::new("NARROW", 8, 8).fitted(held);
/// The widest band that one workgroup factors.
pub(super) static MEDIUM: Tunable = Tunable::new("MEDIUM", 48, 48);
/// The columns in a panel: a power of two from 4, whose square is at most four times the panel's workgroup.
pub(super) static MEDIUM_TILE: Tunable = Tunable::new("TILE", 16, 16)
    .fitted(|columns, element, target| short_tile(unrolled(columns, element, target), element, target));
pub(super) static WIDE_TILE: Tunable = Tunable::new("TILE", 32, 16)
    .fitted(|columns, element, target| short_tile(held(columns, element, target), element, target));
pub(super) static PATCH_DEPTH: Tunable = Tunable::new("PATCH_DEPTH", 2, 1).fitted(short);
pub(super) static PATCH_ROWS: Tunable = Tunable::new("PATCH_ROWS", 4, 4).fitted(short);
pub(super) static PATCH_COLUMNS: Tunable = Tunable::new("PATCH_COLUMNS", 4, 4)
    .fitted(|columns, element, target| short(columns, element, target).min(held(columns, element, target)));
pub(super) static SWEEP_ROWS: Tunable = Tunable::new("SWEEP_ROWS", 4, 2).fitted(held);
pub(super) static SWEEP_SIDES: Tunable = Tunable::new("SWEEP_SIDES", 8, 8);
/// The terms of a sum whose loads are issued together.
pub(super) static TERMS: Tunable = Tunable::new("TERMS", 8, 4).fitted(unrolled);

pub(super) static NARROW_WORKGROUP: Tunable = Tunable::new("NARROW_WORKGROUP", 32, 32);
pub(super) static MEDIUM_WORKGROUP: Tunable = Tunable::new("MEDIUM_WORKGROUP", 64, 64);
pub(super) static PANEL_WORKGROUP: Tunable = Tunable::new("PANEL_WORKGROUP", 256, 256);
pub(super) static UPDATE_WORKGROUP: Tunable = Tunable::new("UPDATE_WORKGROUP", 128, 128);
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
