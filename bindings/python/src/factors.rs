//! The sparse direct solver.

use std::sync::{Arc, Mutex};

use lanework::solve::{Direct, FillOrder};
use lanework::sparse::Csr;
use lanework::{Result, Scalar};
use pyo3::prelude::*;

use crate::buffer::Buffer;
use crate::operators::{InTurns, Matrix, Operator, have_one_pattern};
use crate::process::{detached, gpu, lock};
use crate::report::Report;
use crate::typed::{Typed, typed};
use crate::watch::{Relay, Watch};

#[pyclass(frozen, module = "lanework._native")]
pub struct Factors {
    factors: Typed,
    /// The first matrix, for its pattern.
    matrix: Py<Matrix>,
    relay: Relay,
}

impl Factors {
    fn shared<T: Scalar>(&self) -> Result<&Arc<Mutex<Direct<T>>>> {
        self.factors.get()
    }
}

/// Evaluates the body without the GIL, and with the locked `Direct<T>`.
macro_rules! with_factors {
    ($py:expr, $this:expr, $watch:expr, |$factors:ident: $T:ident| $body:expr) => {
        detached($py, || {
            typed!($this.factors.dtype, $T in scalars => {
                let $factors = &mut *lock($this.shared::<$T>()?);
                $this.relay.switch_to($watch);
                $body
            })
        })
    };
}

#[pymethods]
impl Factors {
    #[new]
    fn new(py: Python<'_>, watch: &Watch, matrix: Py<Matrix>, keeps_order: bool) -> PyResult<Self> {
        let relay = Relay::to(watch);
        let factors = detached(py, || {
            typed!(matrix.get().0.dtype, T in scalars => {
                let (matrix, mut options): (&Csr<T>, _) = (matrix.get().csr()?, relay.direct_options());
                if keeps_order {
                    options = options.order(FillOrder::Given((0..matrix.rows() as u32).collect()));
                }
                Ok(Typed::new::<T>(Arc::new(Mutex::new(Direct::with(matrix, options)?))))
            })
        });
        Ok(Self { factors: factors?, matrix, relay })
    }

    /// Factors the matrix if it has the same pattern, and says whether it has.
    fn update(&self, py: Python<'_>, watch: &Watch, matrix: &Matrix) -> PyResult<bool> {
        with_factors!(py, self, watch, |factors: T| {
            let (old, new) = (self.matrix.get().csr::<T>()?, matrix.csr::<T>()?);
            if have_one_pattern(old, new)? { factors.refactor(new).map(|()| true) } else { Ok(false) }
        })
    }

    fn solve(&self, py: Python<'_>, watch: &Watch, b: &Buffer, trans: char) -> PyResult<(Buffer, Report)> {
        with_factors!(py, self, watch, |factors: T| {
            let (b, mut x) = (b.array::<T>()?, gpu()?.zeros::<T>(b.size)?);
            let outcome = match trans {
                'T' => factors.solve_transposed(b, &mut x),
                'H' => factors.solve_adjoint(b, &mut x),
                _ => factors.solve(b, &mut x),
            };
            Ok((x.into(), Report::of(outcome)?))
        })
    }

    /// The entries of the factors, and the pivots that were too small.
    fn sizes(&self, py: Python<'_>, watch: &Watch) -> PyResult<(u64, usize)> {
        with_factors!(py, self, watch, |factors: T| Ok((factors.analysis().entries(), factors.perturbed_pivots())))
    }

    fn inertia(&self, py: Python<'_>, watch: &Watch) -> PyResult<(usize, usize, usize)> {
        with_factors!(py, self, watch, |factors: T| factors.inertia().map(|it| (it.positive, it.negative, it.zero)))
    }

    /// The two parts of the phase, and the logarithm of the magnitude.
    fn log_determinant(&self, py: Python<'_>, watch: &Watch) -> PyResult<(f64, f64, f64)> {
        with_factors!(py, self, watch, |factors: T| {
            factors
                .log_determinant()
                .map(|(phase, logarithm)| (phase.to_complex().re, phase.to_complex().im, logarithm))
        })
    }

    fn condition(&self, py: Python<'_>, watch: &Watch) -> PyResult<f64> {
        with_factors!(py, self, watch, |factors: T| factors.condition())
    }

    fn operator(&self, py: Python<'_>) -> PyResult<Operator> {
        detached(
            py,
            || typed!(self.factors.dtype, T in scalars => Ok(Operator::new::<T>(InTurns(self.shared::<T>()?.clone())))),
        )
    }
}
