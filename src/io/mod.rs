//! File formats, as plain host data.

mod triplets;

pub use triplets::Triplets;
