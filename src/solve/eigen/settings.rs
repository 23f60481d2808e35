//! Which eigenvalues are wanted, and how they are to be found, as plain data.

use std::str::FromStr;

use super::Which;
use crate::solve::{DirectOptions, Preconditioning};
use crate::sparse::Storage;
use crate::{Error, Result};

/// A way to find eigenvalues. It parses from its name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EigenMethod {
    /// Whichever is predicted to be faster, and the other if that fails. Naming a preconditioner picks LOBPCG.
    ///
    /// It estimates the time of factoring from the pattern, and lets LOBPCG run for that long first, if that is enough
    /// iterations to be worth starting. LOBPCG also takes over if the factors don't fit, and gets 300 iterations if they are
    /// too inexact.
    #[default]
    Auto,
    /// [`Lobpcg`](super::Lobpcg), which needs no factors. It finds up to 64 values at an end of the spectrum, and gives no proof.
    Lobpcg,
    /// Block Lanczos on the inverse of K − σ M, from [sparse factors](crate::solve::Direct). It proves that no value was missed.
    ///
    /// It usually factors three times: M to check it, unless that is diagonal, then at the shift, and then for the proof. A
    /// shift inside the spectrum takes one more. Buckling with parts in strong tension takes one more for each factor of 4 by
    /// which the lowest positive load factor exceeds the nearest negative one. For k values, the host solves a dense problem of
    /// up to 2 k + 192 rows.
    ShiftInvert,
}

impl EigenMethod {
    /// Every one.
    pub const ALL: &[Self] = &[Self::Auto, Self::Lobpcg, Self::ShiftInvert];

    /// A fixed name for scripts, such as `"shift-invert"`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Lobpcg => "lobpcg",
            Self::ShiftInvert => "shift-invert",
        }
    }
}

impl FromStr for EigenMethod {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        crate::error::find_by_name("eigenvalue method", name, Self::ALL.iter().copied(), Self::name)
    }
}

/// What an [`EigenProblem`](super::EigenProblem) is asked for. Set the fields, or chain the methods of the same names.
#[derive(Clone, Debug)]
#[must_use]
#[non_exhaustive]
pub struct EigenSettings {
    /// How many eigenvalues, up to [`MOST`](Self::MOST). A repeated one counts each time.
    pub count: usize,
    /// The end of the spectrum. For buckling, the smallest are the lowest positive load factors.
    pub which: Which,
    /// Asks for the values nearest this one instead.
    pub near: Option<f64>,
    /// The method.
    pub method: EigenMethod,
    /// LOBPCG's preconditioner. By default it has one only for the smallest values of a matrix with a positive diagonal. It
    /// then tries Jacobi, or multigrid from 10,000 rows on, and then SPIKE, for 300 iterations each, and ends with Jacobi.
    pub preconditioner: Option<Preconditioning>,
    /// The [residual](super::Modes::residuals) to reach, over the size of the value. The default is 1e-8, or 1e-5 in single
    /// precision. Where rounding keeps a residual above that, the tolerance's square root is enough, or that the value is zero.
    ///
    /// The scale of that rounding is one unit in the last place of the terms of K x, for that x, so a few huge rows don't raise
    /// it for the rest. A residual must be within 32 such units, and a value counts as zero within 4. For shift and invert, the
    /// values above a group of zeros must also be 100 times larger. Otherwise they are a structure's own modes, which rounding
    /// hides.
    ///
    /// A later mode can inherit the rounding of an earlier one, as is usual in buckling. Shift and invert accepts the square
    /// root there too, once a stricter search has failed to lower the residual.
    pub tolerance: Option<f64>,
    /// The limit over all methods. An iteration works on a whole block of vectors.
    pub max_iterations: Option<usize>,
    /// How K is stored for its products.
    pub storage: Storage,
    /// The order and the progress callback of the factorisations.
    pub direct: DirectOptions,
}

impl EigenSettings {
    /// The most eigenvalues of one solve.
    pub const MOST: usize = 500;

    /// For the `count` smallest eigenvalues.
    pub fn new(count: usize) -> Self {
        let (which, near, method, preconditioner, tolerance, max_iterations, storage, direct) = Default::default();
        Self { count, which, near, method, preconditioner, tolerance, max_iterations, storage, direct }
    }

    /// Sets [`which`](field@Self::which).
    pub fn which(self, which: Which) -> Self {
        Self { which, ..self }
    }

    /// Sets [`near`](field@Self::near).
    pub fn near(self, shift: f64) -> Self {
        Self { near: Some(shift), ..self }
    }

    /// Sets [`method`](field@Self::method).
    pub fn method(self, method: EigenMethod) -> Self {
        Self { method, ..self }
    }

    /// Sets [`preconditioner`](field@Self::preconditioner).
    pub fn preconditioner(self, preconditioner: Preconditioning) -> Self {
        Self { preconditioner: Some(preconditioner), ..self }
    }

    /// Sets [`tolerance`](field@Self::tolerance).
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// Sets [`max_iterations`](field@Self::max_iterations).
    pub fn max_iterations(self, limit: usize) -> Self {
        Self { max_iterations: Some(limit), ..self }
    }

    /// Sets [`storage`](field@Self::storage).
    pub fn storage(self, storage: impl Into<Storage>) -> Self {
        Self { storage: storage.into(), ..self }
    }

    /// Sets [`direct`](field@Self::direct).
    pub fn direct(self, direct: DirectOptions) -> Self {
        Self { direct, ..self }
    }
}
