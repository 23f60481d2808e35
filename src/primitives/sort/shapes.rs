//! The tile shapes of the sort's scatter.
//!
//! Large tiles keep stores together, and small ones keep more workgroups running. A large tile passes through
//! workgroup memory in rounds, as far as an invocation's registers hold it.

use super::key::ORDERS;
use crate::gpu::shader::{Target, Variant};
use crate::gpu::{Kernel, Tunable};
use crate::primitives::key_bits::{KEY_BITS, is_key};
use crate::scalar::PARTS;
use crate::{Element, Gpu, WgslType};

/// Up to this many keys, a sort is too short to fill a large GPU with large tiles.
static FEW_KEYS: Tunable = Tunable::new("SORT_FEW_KEYS", 1 << 22, 1 << 21);

/// A block is the fewest tiles that hold this many bytes of keys, so that its counts are under a tenth of that.
static BLOCK_BYTES: Tunable = Tunable::new("SORT_BLOCK_BYTES", 11 << 10, 11 << 10);

/// Without subgroups, teams are half as large and so need twice the counters for each invocation.
const fn workgroup(size: u32) -> Tunable {
    Tunable::new("SORT_WORKGROUP", size, 128).fitted(|size, _, target| if target.subgroups { size } else { 128 })
}

/// Each key's steps are unrolled, and FXC takes half a minute over 28. DXC, which has subgroups, is quicker.
fn compilable(keys: u32, target: &Target) -> u32 {
    if target.short_code && !target.subgroups { keys.min(8) } else { keys }
}

/// The keys that an invocation holds, when a tile passes through workgroup memory in one round.
const fn keys_in_one_round(keys: u32) -> Tunable {
    Tunable::new("SORT_KEYS", keys, 8)
        .fitted(|keys, element, _| if element.bytes > 4 { keys.div_ceil(2) } else { keys })
}

fn keys_in_rounds(keys: u32, element: WgslType, target: &Target) -> u32 {
    let keys = compilable(keys, target);
    if element.bytes > 4 { keys / 4 * 3 } else { keys }
}

static ONE_ROUND: Tunable = Tunable::new("SORT_ROUNDS", 1, 1);
/// These divide the keys that an invocation holds.
static SEVERAL_ROUNDS: Tunable =
    Tunable::new("SORT_ROUNDS", 2, 1).fitted(|rounds, element, _| if element.bytes > 4 { 3 } else { rounds });

/// With values, keys of 64 bits leave too few registers for a second round.
const PAIR_KEYS: Tunable =
    Tunable::new("SORT_KEYS", 28, 8).fitted(|keys, element, target| match (element.bytes > 4, target.roomy) {
        (true, true) => keys / 4,
        (true, false) => keys / 2,
        (false, _) => compilable(keys, target),
    });
static PAIR_ROUNDS: Tunable =
    Tunable::new("SORT_ROUNDS", 2, 1).fitted(|rounds, element, _| if element.bytes > 4 { 1 } else { rounds });

fn is_launched(variant: &Variant) -> bool {
    let needs_words = variant.has("no_values") || variant.has("large_values");
    is_key(variant) && (!needs_words || variant.second_element() == Some(u32::WGSL))
}

/// The scatter kernel at one shape of tile.
pub(in crate::primitives) struct Shape {
    pub(in crate::primitives) scatter: Kernel,
    workgroup: &'static Tunable,
    keys: &'static Tunable,
}

macro_rules! shape {
    ($name:ident, $values:expr, $workgroup:expr, $keys:expr, $rounds:ident) => {
        pub(in crate::primitives) static $name: Shape = {
            static WORKGROUP: Tunable = workgroup($workgroup);
            static KEYS: Tunable = $keys;
            let scatter = Kernel::new("primitives/sort/scatter")
                .types(&[KEY_BITS, PARTS])
                .choices(&[("order", ORDERS), ("values", &$values)])
                .only(is_launched)
                .indexes_within_bounds()
                .workgroup(&WORKGROUP)
                .tuning(&[&KEYS, &$rounds, &BLOCK_BYTES]);
            Shape { scatter, workgroup: &WORKGROUP, keys: &KEYS }
        };
    };
}

shape!(SMALL, ["no_values", "small_values", "large_values"], 256, keys_in_one_round(12), ONE_ROUND);
shape!(PAIRS, ["small_values", "large_values"], 384, PAIR_KEYS, PAIR_ROUNDS);
shape!(KEYS_ALONE, ["no_values"], 256, Tunable::new("SORT_KEYS", 24, 8).fitted(keys_in_rounds), SEVERAL_ROUNDS);

impl Shape {
    pub(super) fn pick(gpu: &Gpu, len: usize, has_values: bool) -> &'static Self {
        match (len <= gpu.tuned(&FEW_KEYS), has_values) {
            (true, _) => &SMALL,
            (false, true) => &PAIRS,
            (false, false) => &KEYS_ALONE,
        }
    }

    /// The keys that one workgroup scatters.
    pub(super) fn block_keys<Bits: Element>(&self, gpu: &Gpu) -> usize {
        let tile = gpu.tuned_for::<Bits>(self.workgroup) * gpu.tuned_for::<Bits>(self.keys);
        gpu.tuned(&BLOCK_BYTES).div_ceil(tile * size_of::<Bits>()) * tile
    }
}
