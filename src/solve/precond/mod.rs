//! Preconditioners: operators that approximate a matrix's inverse.

mod jacobi;

pub use jacobi::Jacobi;
