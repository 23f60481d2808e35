//! Estimated times, by which the automatic choices weigh iterating against factoring.
//!
//! They are the seconds that a large GPU with sixteen host cores takes. They are worked out from counts and never read
//! from a clock, so a choice is the same on every run.

use crate::Scalar;
use crate::sparse::Csr;

/// The time of one product with the matrix, and of the vector operations that go with it in an iteration.
pub(super) fn product_seconds<T: Scalar>(matrix: &Csr<T>) -> f64 {
    25e-6 + (matrix.entries() as f64 * 1.5 + matrix.rows() as f64 * 12.0) * size_of::<T>() as f64 / 3e12
}

/// The time that the direct solver takes to order and analyse the matrix on the host.
pub(super) fn analysis_seconds<T: Scalar>(matrix: &Csr<T>) -> f64 {
    0.015 + 4e-7 * matrix.rows() as f64 + 6e-8 * matrix.entries() as f64
}
