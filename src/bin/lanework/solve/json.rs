//! The parts of `lanework solve --json`.

use lanework::solve::{Attempt, ColumnReport, Report};
use serde_json::{Value, json};

use super::spike;
use crate::outcome::joined;

/// The keys for the worst right-hand side, whose x came from the attempt `used`.
pub fn result(report: &Report, used: &Attempt, precision: &str) -> Value {
    let mut json = json!({
        "preconditioner": used.preconditioning.name(),
        "format": used.format.name(),
        "precision": precision,
    });
    if let Some(setup) = &used.spike {
        json["spike"] = spike::json(setup, used.solve_time.as_secs_f64());
    }
    if let Some(factors) = &used.direct {
        json["direct"] = super::direct::json(factors);
    }
    if let Some(levels) = &used.multigrid {
        json["multigrid"] = super::multigrid::json(levels);
    }
    joined(of_report(report), json)
}

pub fn column(column: &ColumnReport) -> Value {
    joined(of_report(&column.report), json!({ "attempt": column.attempt }))
}

fn of_report(report: &Report) -> Value {
    let mut json = json!({
        "status": report.status.name(),
        "method": report.method,
        "iterations": report.iterations,
        "relative_residual": report.relative_residual,
        "backward_error": report.backward_error,
        "limited_by_rounding": report.limited_by_rounding,
    });
    if let Some(scaled) = report.scaled_residual {
        json["scaled_residual"] = scaled.into();
    }
    if let Some(normal) = report.normal_residual {
        json["normal_residual"] = normal.into();
    }
    if report.dependent_columns > 0 {
        json["dependent_columns"] = report.dependent_columns.into();
    }
    if report.null_part > 0.0 {
        json["null_part"] = report.null_part.into();
    }
    json
}

pub fn attempt(attempt: &Attempt) -> Value {
    let report = attempt.outcome.as_ref().ok();
    json!({
        "method": attempt.method.name(),
        "preconditioner": attempt.preconditioning.name(),
        "mixed": attempt.mixed_precision,
        "status": report.map_or("failed", |report| report.status.name()),
        "iterations": report.map_or(0, |report| report.iterations),
        "relative_residual": report.map(|report| report.relative_residual),
        "error": attempt.outcome.as_ref().err(),
        "seconds": (attempt.setup_time + attempt.solve_time).as_secs_f64(),
    })
}
