//! Standard bzip2 in both directions, and its stages on device arrays.
//!
//! [`bzip2`] works from host memory to host memory. Each stage takes any bytes, any length from 0 up, and views that
//! start anywhere. Rubbish in an array gives unspecified bytes within the output.
//!
//! | Stage | Scratch for each byte | Longest text |
//! |---|--:|---|
//! | [`suffix_array`] | 30 bytes | An eighth of a binding |
//! | [`bwt::forward`] | 31 | An eighth of a binding |
//! | [`bwt::inverse`] | 22 | A quarter of a binding |
//! | [`mtf::forward`], [`mtf::inverse`] | 2.6 | |
//! | [`huffman::encode`], [`huffman::decode`] | 2 | |
//! | [`crc()`] | 1 | |

mod blocks;
pub mod bwt;
pub mod bzip2;
mod crc;
pub mod huffman;
mod kernels;
pub mod mtf;

pub use bwt::suffixes::suffix_array;
pub use crc::crc;
pub(crate) use kernels::KERNELS;
