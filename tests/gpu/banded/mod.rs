//! Banded and tridiagonal solvers.

mod tridiagonal;
