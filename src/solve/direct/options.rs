//! The options of a sparse direct solver.

use std::ops::ControlFlow;
use std::sync::Arc;

use crate::progress::Watcher;

/// A kind of sparse factorisation. Each takes the whole matrix, with both its triangles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Factoring {
    /// L D Lᴴ with a positive D. Any other matrix is [`Error::NotPositiveDefinite`](crate::Error::NotPositiveDefinite).
    Cholesky,
    /// L D Lᴴ with 2 × 2 pivots, for any Hermitian or real symmetric matrix. On a definite one, this is Cholesky's
    /// method without its square roots.
    Hermitian,
    /// L D Lᵀ with 2 × 2 pivots, for a complex symmetric matrix.
    Symmetric,
    /// L D U, for any matrix. It takes twice the memory and the work.
    Lu,
}

impl Factoring {
    /// A fixed name for scripts, such as `"lu"`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cholesky => "cholesky",
            Self::Hermitian => "hermitian",
            Self::Symmetric => "symmetric",
            Self::Lu => "lu",
        }
    }

    /// The triangles that are held.
    pub(super) fn sides(self) -> usize {
        if self == Self::Lu { 2 } else { 1 }
    }

    pub(super) fn conjugates(self) -> bool {
        matches!(self, Self::Cholesky | Self::Hermitian)
    }
}

/// The order in which unknowns are eliminated, which decides the size of the factors.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FillOrder {
    /// Approximate minimum degree, which suits small and irregular matrices.
    MinimumDegree,
    /// Nested dissection, which suits meshes and runs on all cores.
    NestedDissection,
    /// The old index of each column, in the order of elimination.
    Given(Arc<[u32]>),
}

impl FillOrder {
    /// A fixed name for scripts, such as `"nested-dissection"`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::MinimumDegree => "minimum-degree",
            Self::NestedDissection => "nested-dissection",
            Self::Given(_) => "given",
        }
    }
}

/// How far a direct solver has got.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum DirectProgress {
    /// The host is ordering the matrix.
    Analysing,
    /// This fraction of the factorisation's work has been submitted.
    Factoring(f64),
    /// The solution is being refined.
    Refining,
}

/// The options of [`Analysis`](super::Analysis) and [`Direct`](super::Direct). What is not set is chosen from the matrix.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct DirectOptions {
    pub(super) factoring: Option<Factoring>,
    pub(super) order: Option<FillOrder>,
    pub(super) single_precision: Option<bool>,
    pub(super) on_progress: Watcher<DirectProgress>,
}

impl DirectOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Fixes the kind of factors. By default they are symmetric if the matrix is.
    pub fn factoring(self, factoring: Factoring) -> Self {
        Self { factoring: Some(factoring), ..self }
    }

    /// Fixes the order. By default it is the one that is predicted to be faster.
    ///
    /// Nested dissection is always tried. Minimum degree is tried too for up to 200,000 entries off the diagonal, and for a
    /// graph that is unlike a mesh and whose factors are dear. Even in an order that you give, a row of a symmetric matrix waits
    /// for a neighbour if its diagonal entry is weak.
    pub fn order(self, order: FillOrder) -> Self {
        Self { order: Some(order), ..self }
    }

    /// Whether a double-precision matrix gets single-precision factors, whose solutions are refined. By default it does
    /// where that is faster, and is factored again in double precision if refinement is slow.
    ///
    /// They count as faster on a device without native `f64`, and otherwise from 5 × 10¹⁰ operations on. On data-centre cards,
    /// which are known by their names, and on software adapters, that is 2 × 10¹³.
    pub fn single_precision(self, single: bool) -> Self {
        Self { single_precision: Some(single), ..self }
    }

    /// For factors that nothing will refine by itself.
    pub(in crate::solve) fn exact(self) -> Self {
        Self { single_precision: self.single_precision.or(Some(false)), ..self }
    }

    /// Sets a function that is called now and then, on any thread. `Break` gives
    /// [`Error::Cancelled`](crate::Error::Cancelled).
    pub fn on_progress(self, callback: impl Fn(DirectProgress) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self { on_progress: Watcher::new(callback), ..self }
    }
}
