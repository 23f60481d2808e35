//! Parallel building blocks: reductions, scans, compaction, sorts, searches, hash tables and random numbers.
//!
//! Each is recorded without waiting, works at every tier, and takes any length from 0 up and views that start anywhere.
//! None relies on forward progress between workgroups. Indices, offsets and counts are `u32`. A count stays on the
//! device, in an array of one element, which a later scan, compaction or sort can take as its `length`.
//!
//! # Scratch
//!
//! Temporary memory comes from the device's pool. This table is for n elements, and leaves out a few words for each
//! tile.
//!
//! | Operation | Scratch |
//! |---|---|
//! | [`Sort::keys`], [`Sort::pairs`] | One copy of the input, and under a tenth of the keys' size |
//! | [`Sort::indices`] | Two copies of the keys, and one of the indices |
//! | [`Sort::segments`] | 16n bytes for 4-byte keys and values. Other sizes add up to two copies of the keys and one of the values. |
//! | [`MergeSort`] | One copy of the input |
//! | [`Multisplit`] | A copy of the input, and 8n bytes. Pairs in over 256 buckets take up to 20n. |
//! | [`reduce_segments`] | A copy of the input, and 4n bytes |
//! | [`reduce_by_key`] | A copy of the values, and 8n bytes |
//! | [`run_length::encode`], [`run_length::decode`] | 4n bytes, and 4 bytes for each run |
//! | [`scatter`] | None for 4-byte elements, and otherwise 4 bytes for each element of the output |
//! | [`histogram::even`] on floats | The edges |
//! | [`arg_min`], [`arg_max`] | At most 8 KiB |
//! | [`strings::sort`], [`strings::merge`] | 32n + B / 6 bytes, and 32n + 7B / 6, for strings of B bytes in all |
//! | [`list::rank`], [`list::order`] | About 12n bytes, and about 20n |
//! | An insert into a [`hash`] table | 8n bytes. A [`MultiTable`](hash::MultiTable) adds 8 for each unit of its capacity. |
//! | The others | None |

mod cast;
mod combine;
mod compact;
mod extreme;
pub(crate) mod fold;
mod gather;
pub mod hash;
pub mod histogram;
mod key_bits;
pub mod list;
mod look_back;
mod merge;
mod multisplit;
mod placement;
pub(crate) mod random;
mod reduce;
pub mod run_length;
pub mod scan;
mod search;
mod segments;
pub mod sort;
pub mod strings;

pub use cast::cast;
pub use combine::{And, Combine, Max, Min, Or, Product, Sum, Wgsl, Xor};
pub use compact::Compact;
pub use extreme::{arg_max, arg_min};
pub use gather::{gather, scatter};
pub use merge::{Merge, MergeSort};
pub use multisplit::Multisplit;
pub use random::Random;
pub use reduce::reduce;
pub use scan::Scan;
pub use search::{lower_bound, upper_bound};
pub use segments::{reduce_by_key, reduce_segments};
pub use sort::Sort;

use crate::gpu::Kernel;

pub(crate) static KERNELS: &[&Kernel] = &[
    &cast::CAST,
    &reduce::REDUCE,
    &scan::passes::SEGMENTED_SINGLE_PASS,
    &scan::passes::SINGLE_PASS,
    &scan::passes::TOTALS,
    &scan::passes::TILES,
    &compact::TILES,
    &compact::sections::LENGTHS,
    &placement::PLACE,
    &placement::ADVANCE,
    &gather::GATHER,
    &gather::SCATTER_WORDS,
    &gather::SCATTER_CLAIMED,
    &histogram::COUNT,
    &histogram::EVEN_EDGES,
    &hash::CLAIM,
    &hash::MARK,
    &hash::DECIDE,
    &hash::COMMIT,
    &hash::FIND,
    &hash::ELECT,
    &hash::ASSIGN,
    &hash::APPEND,
    &hash::BOUNDS,
    &list::SHORTEN,
    &list::SPREAD,
    &list::STRAGGLERS,
    &list::JUMP,
    &list::REVERSE,
    &list::COUNT,
    &random::FILL,
    &extreme::EXTREME,
    &multisplit::NUMBERS,
    &run_length::LENGTHS,
    &search::SEARCH,
    &sort::segmented::NUMBERS,
    &sort::segmented::KEEP_OUTSIDE,
    &sort::passes::COPY,
    &sort::passes::COUNT,
    &sort::passes::OFFSETS,
    &sort::shapes::SMALL.scatter,
    &sort::shapes::PAIRS.scatter,
    &sort::shapes::KEYS_ALONE.scatter,
    &merge::passes::SPLITS,
    &merge::passes::TILES,
    &merge::passes::SORT_TILES,
    &strings::ORDER,
    &strings::names::NAMES,
    &strings::text::SUBSTRINGS,
    &strings::text::LENGTHS,
    &strings::text::GATHER,
];
