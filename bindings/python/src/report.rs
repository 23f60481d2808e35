//! The report of a solve.

use lanework::solve::{self, Details};
use lanework::{Error, Result};
use pyo3::prelude::*;

/// How a solve ended. With several right-hand sides, it is that of the worst.
#[pyclass(frozen, module = "lanework")]
pub struct Report {
    /// The method, such as "cg" or "direct".
    #[pyo3(get)]
    method: &'static str,
    /// The preconditioner that a Solver used, such as "amg".
    #[pyo3(get)]
    preconditioner: Option<&'static str>,
    /// "converged", or why it stopped short, such as "iteration_limit".
    #[pyo3(get)]
    status: &'static str,
    /// The iterations that it completed.
    #[pyo3(get)]
    iterations: usize,
    /// ‖b − Ax‖ / ‖b‖, computed afresh from x.
    #[pyo3(get)]
    relative_residual: f64,
    /// For a stored matrix, a bound on the relative change of A and b that would make x exact.
    #[pyo3(get)]
    backward_error: Option<f64>,
    /// The relative residual of the guess, and the method's estimate of it after each iteration.
    #[pyo3(get)]
    history: Vec<f64>,
    /// A line for each method that a Solver tried.
    #[pyo3(get)]
    attempts: Vec<String>,
    summary: String,
}

impl From<solve::Report> for Report {
    fn from(report: solve::Report) -> Self {
        let summary = report.to_string();
        let solve::Report { method, status, iterations, relative_residual, backward_error, history, .. } = report;
        let (status, preconditioner, attempts) = (status.name(), None, Vec::new());
        Self {
            method,
            preconditioner,
            status,
            iterations,
            relative_residual,
            backward_error,
            history,
            attempts,
            summary,
        }
    }
}

impl Report {
    /// That of a solve which ran, whether or not it converged.
    pub fn of(outcome: Result<solve::Report>) -> Result<Self> {
        match outcome {
            Ok(report) | Err(Error::NotConverged { report, .. }) => Ok(report.into()),
            Err(error) => Err(error),
        }
    }

    pub fn with(self, details: &Details) -> Self {
        let preconditioner = details.used().map(|attempt| attempt.preconditioning.name());
        Self { preconditioner, attempts: details.attempts.iter().map(ToString::to_string).collect(), ..self }
    }
}

#[pymethods]
impl Report {
    fn __str__(&self) -> &str {
        &self.summary
    }

    fn __repr__(&self) -> String {
        format!("<Report: {}>", self.summary)
    }
}
