//! Eigenvalues of stored matrices and of operators.

use std::sync::Mutex;

use lanework::solve::{self, EigenSettings, Lobpcg, NullSpace, Which};
use pyo3::prelude::*;

use crate::buffer::Buffer;
use crate::operators::{Matrix, Operator};
use crate::process::{detached, gpu, lock};
use crate::report::Report;
use crate::typed::{Typed, typed};
use crate::watch::{Relay, Watch};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    count: usize,
    largest: bool,
    near: Option<f64>,
    method: String,
    preconditioner: Option<String>,
    tol: Option<f64>,
    maxiter: Option<usize>,
}

impl Options {
    fn which(&self) -> Which {
        if self.largest { Which::Largest } else { Which::Smallest }
    }
}

#[pyclass(frozen, get_all, module = "lanework._native")]
pub struct Modes {
    values: Vec<f64>,
    vectors: Py<Buffer>,
    residuals: Vec<f64>,
    is_zero: Vec<bool>,
    proof: Option<String>,
    report: Py<Report>,
}

#[pyclass(frozen, module = "lanework._native")]
pub struct EigenProblem(Typed);

#[pymethods]
impl EigenProblem {
    #[new]
    fn new(py: Python<'_>, matrix: &Matrix, second: Option<&Matrix>, buckling: bool) -> PyResult<Self> {
        detached(py, || {
            typed!(matrix.0.dtype, T in scalars => {
                let matrix = matrix.csr::<T>()?.to_triplets()?;
                let problem = match second.map(|second| second.csr::<T>()?.to_triplets()).transpose()? {
                    None => solve::EigenProblem::new(gpu()?, &matrix),
                    Some(geometric) if buckling => solve::EigenProblem::buckling(gpu()?, &matrix, &geometric),
                    Some(mass) => solve::EigenProblem::with_mass(gpu()?, &matrix, &mass),
                };
                Ok(Self(Typed::new::<T>(Mutex::new(problem?))))
            })
        })
    }

    fn solve(&self, py: Python<'_>, watch: &Watch, options: Options) -> PyResult<Modes> {
        let (values, vectors, residuals, is_zero, proof, report) = detached(py, || {
            let mut settings = EigenSettings::new(options.count).which(options.which()).method(options.method.parse()?);
            settings.preconditioner = options.preconditioner.map(|name| name.parse()).transpose()?;
            (settings.near, settings.tolerance, settings.max_iterations) = (options.near, options.tol, options.maxiter);
            settings.direct = Relay::to(watch).direct_options();
            typed!(self.0.dtype, T in scalars => {
                let problem = lock(self.0.get::<Mutex<solve::EigenProblem<T>>>()?);
                let found = problem.solve_with_progress(&settings, |progress| watch.tell_iterations(progress))?;
                let proof = found.proof.map(|proof| proof.to_string());
                Ok((found.values, Buffer::from(found.vectors), found.residuals, found.is_zero, proof, found.report))
            })
        })?;
        let (vectors, report) = (Py::new(py, vectors)?, Py::new(py, Report::from(report))?);
        Ok(Modes { values, vectors, residuals, is_zero, proof, report })
    }
}

/// The latest vectors, whether or not they have converged. `operators` are the mass and the preconditioner.
#[pyfunction]
pub fn lobpcg(
    py: Python<'_>,
    watch: &Watch,
    matrix: &Operator,
    operators: (Option<Py<Operator>>, Option<Py<Operator>>),
    guesses: &Buffer,
    excluded: Option<&Buffer>,
    options: Options,
) -> PyResult<(Buffer, Report)> {
    detached(py, || {
        typed!(matrix.0.dtype, T in scalars => {
            let matrix = matrix.get::<T>()?;
            let excluded = excluded.map(|vectors| NullSpace::new(matrix.rows(), vectors.array::<T>()?)).transpose()?;
            let mut solver = Lobpcg::new(matrix, options.count, options.which());
            if let Some(mass) = &operators.0 {
                solver = solver.mass(mass.get().get()?);
            }
            if let Some(preconditioner) = &operators.1 {
                solver = solver.precondition(preconditioner.get().get()?);
            }
            if let Some(excluded) = &excluded {
                solver = solver.null_space(excluded);
            }
            if let Some(tolerance) = options.tol {
                solver = solver.tolerance(tolerance);
            }
            if let Some(limit) = options.maxiter {
                solver = solver.max_iterations(limit);
            }
            let mut vectors = guesses.copied::<T>()?;
            let outcome = solver.on_progress(|progress| watch.tell_iterations(progress)).solve(&mut vectors);
            Ok((vectors.into(), Report::of(outcome.map(|found| found.report))?))
        })
    })
}
