//! Banded and tridiagonal solvers.

mod cases;
mod default;
mod host;
mod input;
mod large;
mod methods;
mod partitions;
mod scaled;
mod tridiagonal;
