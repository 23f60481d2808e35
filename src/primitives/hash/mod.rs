//! Hash tables on `u32` keys, with bulk insert and look-up.
//!
//! | Table | Maps a key to |
//! |---|---|
//! | [`Table`] | The last value inserted for it |
//! | [`IdTable`] | A dense id, in order of first appearance |
//! | [`MultiTable`] | All its values, in order of insertion |
//!
//! No key or value is reserved, and results are the same on every run. An insert that doesn't fit changes nothing,
//! and neither does any later one until the table is cleared. Each insert returns a [`Receipt`](crate::Receipt), which
//! fails with [`Error::TableFull`](crate::Error::TableFull) if that or an earlier one was refused. So only the last is needed.
//!
//! Single keys cannot be deleted. For each unit of capacity, a [`Table`] takes 28 bytes, an [`IdTable`] 20 and a
//! [`MultiTable`] 32. The capacity is at most a binding's bytes divided by 16, which is 2²³ with WebGPU's default
//! limits.
//!
//! The tables use linear probing, and are at most half full. The hash mixes all 32 bits, so consecutive keys and
//! multiples of a power of two behave like random ones. It is not secret, though. A key gets 1,024 probes. An insert of
//! keys that were chosen to collide beyond that is refused too, with an error that names the collisions. Only near that
//! limit can the outcome differ between runs.

mod fault;
mod ids;
mod multi;
mod plain;

pub use ids::IdTable;
pub use multi::MultiTable;
pub use plain::Table;

use crate::gpu::{Kernel, Tunable};

/// The most slots that are tried for one key. In a half-full table, random keys need a few dozen at worst.
static PROBES: Tunable = Tunable::new("HASH_PROBES", 1024, 1024);

pub(super) static CLAIM: Kernel = Kernel::new("primitives/hash/claim").tuning(&[&PROBES]);
pub(super) static MARK: Kernel = Kernel::new("primitives/hash/mark");
pub(super) static DECIDE: Kernel = Kernel::new("primitives/hash/decide");
pub(super) static COMMIT: Kernel = Kernel::new("primitives/hash/commit");
pub(super) static FIND: Kernel = Kernel::new("primitives/hash/find").tuning(&[&PROBES]);
pub(super) static ELECT: Kernel = Kernel::new("primitives/hash/elect");
pub(super) static ASSIGN: Kernel = Kernel::new("primitives/hash/assign");
pub(super) static APPEND: Kernel = Kernel::new("primitives/hash/append");
pub(super) static BOUNDS: Kernel = Kernel::new("primitives/hash/bounds");
