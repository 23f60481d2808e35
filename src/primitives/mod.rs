//! Parallel building blocks. Each is recorded without waiting, and takes any length from 0 up.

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
pub(crate) mod random;
mod reduce;
pub mod run_length;
mod runs;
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
    &runs::PLACE,
    &runs::ADVANCE,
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
    &sort::passes::CARRY,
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
    &strings::text::PIECES,
    &strings::text::LENGTHS,
    &strings::text::GATHER,
];
