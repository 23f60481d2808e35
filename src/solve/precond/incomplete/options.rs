//! The options of the incomplete factorisations.

use std::ops::ControlFlow;

use crate::error::check_limit;
use crate::progress::Watcher;
use crate::solve::{SetupProgress, TriangularSolve};
use crate::{Error, Result};

/// The rows that the host works on between calls of the callback.
const ROWS_PER_CALL: usize = 1024;

/// The entries that a factorisation keeps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kept {
    Levels(usize),
    Largest { tolerance: f64, count: usize },
}

/// The options of [`Ilu::with`](super::Ilu::with).
#[derive(Clone, Debug)]
#[must_use]
pub struct IluOptions {
    pub(super) kept: Kept,
    pub(super) shift: f64,
    pub(super) solve: TriangularSolve,
    pub(super) colour_power: usize,
    watcher: Watcher<SetupProgress>,
}

impl Default for IluOptions {
    fn default() -> Self {
        Self::new()
    }
}

impl IluOptions {
    /// ILU(0), with exact solves in the rows' own order.
    pub fn new() -> Self {
        Self {
            kept: Kept::Levels(0),
            shift: 0.0,
            solve: TriangularSolve::Levels,
            colour_power: 1,
            watcher: Watcher::default(),
        }
    }

    /// ILU(p): keeps the fill that at most `level` steps of elimination lead to, up to 100. The host finds the pattern,
    /// whose column indices must fit in a binding.
    pub fn fill(self, level: usize) -> Self {
        Self { kept: Kept::Levels(level), ..self }
    }

    /// ILUT, which the host factors: drops what is under `tolerance` times the norm of its row of the matrix, and keeps
    /// the `count` largest entries of the rest on each side of the diagonal. An entry of L is judged before it is
    /// divided by the pivot, so the matrix's scale makes no difference.
    pub fn threshold(self, tolerance: f64, count: usize) -> Self {
        Self { kept: Kept::Largest { tolerance, count }, ..self }
    }

    /// Factors the matrix with its diagonal times 1 + `shift`, which keeps pivots away from 0.
    pub fn shift(self, shift: f64) -> Self {
        Self { shift, ..self }
    }

    /// Sets how the factors are solved with.
    pub fn triangular_solve(self, solve: TriangularSolve) -> Self {
        Self { solve, ..self }
    }

    /// Solves by [colours](TriangularSolve::Colours), and takes those of this power of the matrix, from 1 to 8.
    ///
    /// With `fill(p)` that is ILU(p, `power`). From a power of p + 1 on, no fill joins two rows of one colour, so a solve
    /// takes no more launches than there are colours. That order may take more iterations, though.
    ///
    /// ```
    /// use lanework::solve::{Gmres, Ilu, IluOptions};
    /// use lanework::sparse::{Csr, Stencil};
    ///
    /// let gpu = lanework::Gpu::open()?;
    /// let a = Csr::<f32>::new(&gpu, &Stencil::Poisson2d.triplets(8)?)?;
    /// let (b, mut x) = (gpu.upload(&[1.0; 64])?, gpu.zeros(64)?);
    /// let ilu = Ilu::with(&a, IluOptions::new().fill(1).colours_of_power(2))?;
    /// assert!(Gmres::new(&a).precondition(&ilu).solve(&b, &mut x)?.iterations < 10);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    pub fn colours_of_power(self, power: usize) -> Self {
        Self { solve: TriangularSolve::Colours, colour_power: power, ..self }
    }

    /// Sets a function that is called for every 1,024 rows that the host works on, which it does for
    /// [`fill`](Self::fill) and [`threshold`](Self::threshold) alone. `Break` gives [`Error::Cancelled`].
    pub fn on_progress(self, callback: impl Fn(SetupProgress) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self { watcher: Watcher::new(callback), ..self }
    }

    /// The host calls this before each row.
    pub(super) fn report(&self, rows_done: usize, rows: usize) -> Result<()> {
        if rows_done.is_multiple_of(ROWS_PER_CALL) {
            self.watcher.tell(SetupProgress { rows_done, rows })
        } else {
            Ok(())
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        let check = |name, value: f64| {
            if (0.0..f64::INFINITY).contains(&value) {
                return Ok(());
            }
            Err(Error::invalid(format!("a factorisation's {name} is {value}, but must be finite and not negative")))
        };
        check("shift", self.shift)?;
        if !(1..=8).contains(&self.colour_power) {
            let power = self.colour_power;
            return Err(Error::invalid(format!(
                "the power of the matrix to colour is {power}, but must be from 1 to 8"
            )));
        }
        match self.kept {
            Kept::Levels(level) => check_limit("the level of fill", level as u64, 100),
            Kept::Largest { tolerance, .. } => check("tolerance", tolerance),
        }
    }
}

/// The options of [`Ic::with`](super::Ic::with).
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct IcOptions(pub(super) IluOptions);

impl IcOptions {
    /// Exact solves in the rows' own order, and no shift.
    pub fn new() -> Self {
        Self::default()
    }

    /// Factors the matrix with its diagonal times 1 + `shift`. Once that dominates, every pivot is positive.
    pub fn shift(self, shift: f64) -> Self {
        Self(self.0.shift(shift))
    }

    /// Sets how the factors are solved with.
    pub fn triangular_solve(self, solve: TriangularSolve) -> Self {
        Self(self.0.triangular_solve(solve))
    }
}
