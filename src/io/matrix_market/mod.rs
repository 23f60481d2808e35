//! The Matrix Market exchange format.

mod header;
mod read;
mod write;

pub(crate) use header::Header;
pub use header::{Field, Layout};
pub(crate) use read::{read_triplets, read_vector};
pub(super) use write::write_vector;
pub use write::{MatrixWriter, check_matrix_path, write_triplets};
