//! Preconditioners: operators that approximate a matrix's inverse.

mod alternating;
mod approximate;
mod blocks;
mod deflation;
mod diagonals;
mod gauss_seidel;
mod incomplete;
mod jacobi;
mod multi_elimination;
mod polynomial;
mod rearrangement;
mod row_order;
mod schwarz;
mod triangles;
mod work;

pub use alternating::Alternating;
pub use approximate::{BlockJacobi, Fsai, InverseOptions, Spai};
pub(super) use blocks::minus_schur_complement;
pub use blocks::{BlockForm, Blocks};
pub use deflation::{Deflated, DeflationVectors};
use diagonals::first_bad_pivot;
pub(super) use diagonals::inverse_roots;
pub use gauss_seidel::{GaussSeidel, GaussSeidelOptions, Sweep};
pub use incomplete::{Ic, IcOptions, Ilu, IluOptions};
pub use jacobi::Jacobi;
pub use multi_elimination::{MultiElimination, MultiEliminationOptions};
pub use polynomial::{Polynomial, PolynomialOptions};
pub use schwarz::{Schwarz, SchwarzOptions};
pub use triangles::TriangularSolve;

use crate::gpu::Kernel;
use crate::sparse::Csr;
use crate::{Error, Operator, Result, Scalar};

pub(crate) static KERNELS: &[&Kernel] = &[
    &approximate::LOCAL,
    &diagonals::INVERSE_ROOTS,
    &diagonals::PIVOTS,
    &incomplete::ELIMINATE,
    &multi_elimination::CANDIDATES,
    &multi_elimination::SIGNIFICANT,
];

/// An operator that approximates the inverse of a sparse matrix, and can follow that matrix's values.
pub trait Preconditioner<T: Scalar>: Operator<T> {
    /// Rebuilds it for new values, and waits for that. What depends on the pattern alone is kept.
    ///
    /// The matrix is the one that it was made from, or one that shares its pattern, as [`Csr::with_values`] and an
    /// [`Assembly`](crate::sparse::Assembly) make them. Any other is
    /// [`Error::InvalidArgument`](crate::Error::InvalidArgument), even with entries at the same places. After an error
    /// or cancelling, the preconditioner is as it was. [`Jacobi`] has an example.
    fn update(&mut self, matrix: &Csr<T>) -> Result<()>;
}

impl<T: Scalar, P: Preconditioner<T> + ?Sized> Preconditioner<T> for Box<P> {
    fn update(&mut self, matrix: &Csr<T>) -> Result<()> {
        P::update(self, matrix)
    }
}

/// How far the set-up or an update of a preconditioner has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SetupProgress {
    /// The rows that have been factored, or that coarsening has removed.
    pub rows_done: usize,
    /// The rows of the matrix.
    pub rows: usize,
}

/// Fails unless an operator that a preconditioner is made of is `size` × `size`.
fn check_inner<T: Scalar>(what: impl std::fmt::Display, inner: &dyn Operator<T>, size: usize) -> Result<()> {
    match (inner.rows(), inner.columns()) {
        shape if shape == (size, size) => Ok(()),
        (height, width) => Err(Error::shape(format!("{what} is {height} x {width}, not {size} x {size}"))),
    }
}

/// Implements `Operator` and `Debug` for types with the methods `size` and `solve`.
macro_rules! square_operator {
    ($($name:ident $(<$inner:ident: $bound:ident>)?),*) => {$(
        impl<T: Scalar $(, $inner: $bound<T>)?> $crate::Operator<T> for $name<T $(, $inner)?> {
            fn rows(&self) -> usize {
                self.size()
            }

            fn columns(&self) -> usize {
                self.size()
            }

            fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
                $crate::operator::check_vectors(self, x.len(), y.len())?;
                y.check_apart_from(x, "`x` and `y` of a preconditioner")?;
                self.solve(rec, x, y)
            }
        }

        impl<T: Scalar $(, $inner: $bound<T>)?> std::fmt::Debug for $name<T $(, $inner)?> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name)).field("rows", &self.size()).finish_non_exhaustive()
            }
        }
    )*};
}

pub(super) use square_operator;
