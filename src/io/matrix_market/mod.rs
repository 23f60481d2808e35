//! The Matrix Market exchange format.

mod header;
mod read;
mod write;

pub(super) use header::Header;
pub use header::{Field, Layout};
pub(super) use read::{read_triplets, read_vector};
pub(super) use write::write_vector;
pub use write::{MatrixWriter, write_triplets};
