//! The solver that owns its matrix.

use std::sync::Mutex;

use lanework::solve::{LinearSystem, NullSpace, Settings};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;

use crate::buffer::{Buffer, elements_of, starting_from};
use crate::operators::{Matrix, have_one_pattern};
use crate::process::{detached, lock};
use crate::report::Report;
use crate::typed::{Typed, typed};
use crate::watch::{Relay, Watch};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Options {
    method: String,
    preconditioner: Option<String>,
    precision: String,
    rtol: Option<f64>,
    atol: f64,
    maxiter: Option<usize>,
    restart: Option<usize>,
    block: Option<usize>,
}

#[pyclass(frozen, module = "lanework._native")]
pub struct System {
    system: Typed,
    relay: Relay,
}

/// Evaluates the body without the GIL, and with the locked `LinearSystem<T>`.
macro_rules! with_system {
    ($py:expr, $this:expr, |$system:ident: $T:ident| $body:expr) => {
        detached($py, || {
            typed!($this.system.dtype, $T in scalars => {
                let mut $system = lock($this.system.get::<Mutex<LinearSystem<$T>>>()?);
                $body
            })
        })
    };
}

#[pymethods]
impl System {
    #[new]
    fn new(py: Python<'_>, matrix: &Matrix, options: Options) -> PyResult<Self> {
        detached(py, || {
            let (mut settings, relay) = (Settings::new(), Relay::default());
            settings.method = options.method.parse()?;
            settings.preconditioner = options.preconditioner.map(|name| name.parse()).transpose()?;
            settings.precision = options.precision.parse()?;
            (settings.tolerance, settings.absolute_tolerance) = (options.rtol, options.atol);
            (settings.max_iterations, settings.restart, settings.block) =
                (options.maxiter, options.restart, options.block);
            settings.direct = relay.direct_options();
            let spike_relay = relay.clone();
            settings.spike = settings.spike.on_progress(move |_| spike_relay.tell("factoring the band"));
            typed!(matrix.0.dtype, T in scalars => {
                let matrix = matrix.csr::<T>()?;
                let system = LinearSystem::<T>::new(matrix.with_values(matrix.values())?, settings)?;
                Ok(Self { system: Typed::new::<T>(Mutex::new(system)), relay })
            })
        })
    }

    fn set_coordinates(&self, py: Python<'_>, points: PyBuffer<u8>, dimensions: usize) -> PyResult<()> {
        with_system!(py, self, |system: T| system.set_coordinates(elements_of(&points)?, dimensions))
    }

    fn set_null_space(&self, py: Python<'_>, vectors: &Buffer) -> PyResult<()> {
        with_system!(py, self, |system: T| {
            let space = NullSpace::new(system.matrix().columns(), vectors.array::<T>()?)?;
            system.set_null_space(space)
        })
    }

    /// Takes the matrix's values if it has the same pattern, and says whether it has.
    fn update(&self, py: Python<'_>, matrix: &Matrix) -> PyResult<bool> {
        with_system!(py, self, |system: T| {
            let matrix = matrix.csr::<T>()?;
            if have_one_pattern(matrix, system.matrix())? {
                system.update(matrix.values()).map(|()| true)
            } else {
                Ok(false)
            }
        })
    }

    fn solve(
        &self,
        py: Python<'_>,
        watch: &Watch,
        b: &Buffer,
        count: usize,
        guess: Option<&Buffer>,
    ) -> PyResult<(Buffer, Report)> {
        with_system!(py, self, |system: T| {
            self.relay.switch_to(watch);
            let mut x = starting_from::<T>(guess, count * system.matrix().columns())?;
            let outcome =
                system.solve_with_progress(b.array::<T>()?, &mut x, |progress| watch.tell_iterations(progress));
            Ok((x.into(), Report::of(outcome)?.with(system.details())))
        })
    }
}
