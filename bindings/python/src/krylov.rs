//! One iterative method, on any operators.

use lanework::solve::{Lsqr, Method, Solver};
use lanework::{Error, Result};
use pyo3::prelude::*;

use crate::buffer::{Buffer, starting_from};
use crate::operators::{Operator, call_with};
use crate::process::detached;
use crate::report::Report;
use crate::typed::typed;
use crate::watch::Watch;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    method: String,
    restart: usize,
    rtol: f64,
    maxiter: usize,
    /// It gets the bytes of each iterate.
    callback: Option<Py<PyAny>>,
}

/// `second` is the preconditioner, or for LSQR the adjoint.
#[pyfunction]
pub fn iterate(
    py: Python<'_>,
    watch: &Watch,
    matrix: &Operator,
    second: Option<&Operator>,
    b: &Buffer,
    guess: Option<&Buffer>,
    options: Options,
) -> PyResult<(Buffer, Report)> {
    detached(py, || {
        let method = match &*options.method {
            "cg" => Method::CG,
            "minres" => Method::MINRES,
            "bicgstab" => Method::BICGSTAB.degree(1),
            "gmres" => Method::GMRES.restart(options.restart),
            _ => Method::LSQR,
        };
        typed!(matrix.0.dtype, T in scalars => {
            let matrix = matrix.get::<T>()?;
            let mut solver = match second.map(Operator::get).transpose()? {
                Some(adjoint) if method == Method::LSQR => Lsqr::new(matrix, adjoint).into(),
                Some(preconditioner) => Solver::new(method, matrix).precondition(preconditioner),
                None => Solver::new(method, matrix),
            };
            solver = solver.tolerance(options.rtol).max_iterations(options.maxiter);
            if let Some(callback) = &options.callback {
                solver = solver.on_iterate(|x| -> Result<()> {
                    let x = x.to_vec()?;
                    Python::attach(|py| call_with(py, callback, &x).map(drop)).map_err(Error::caller)
                });
            }
            let mut x = starting_from::<T>(guess, matrix.columns())?;
            let outcome = solver.on_progress(|progress| watch.tell_iterations(progress)).solve(b.array::<T>()?, &mut x);
            Ok((x.into(), Report::of(outcome)?))
        })
    })
}
