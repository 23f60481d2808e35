//! `lanework solve`: a sparse linear system, or a least-squares problem.

pub mod direct;
mod held;
mod json;
mod multigrid;
mod options;
mod spike;
pub mod system;
mod vectors;

use std::ops::ControlFlow;
use std::path::Path;

use lanework::solve::{Attempt, Settings, Status};
use lanework::{Error, Scalar};
use serde_json::{Value, json};

use held::{Problem, Solved};
use options::Precision;
pub use options::{Options, Precond, parse_tolerance};
use vectors::VectorFiles;

use crate::context::Context;
use crate::operands::{self, describe_size, describe_storage, with_scalar, write_columns};
use crate::outcome::{Failure, Outcome, Success, joined};
use crate::progress::Convergence;
use crate::source::Opened;
use crate::{plot, ranks};

pub fn run(options: &Options, context: &Context) -> Outcome {
    let settings = options.settings()?;
    let mut inputs = vec![options.matrix.path(), options.rhs.as_deref(), options.guess.as_deref()];
    inputs.extend(options.null_vector_paths().chain(options.multigrid.paths()));
    if context.is_first() {
        if let Some(path) = &options.output {
            lanework::io::check_vector_path(path)?;
        }
        if let Some(path) = &options.plot {
            plot::check_path(path)?;
        }
        crate::files::check_apart(&inputs, &[options.output.as_deref(), options.plot.as_deref()])?;
    }
    if let Some(cluster) = &context.cluster {
        options.multigrid.refuse_on_ranks(&options.layout)?;
        let mut files = inputs.into_iter().flatten().map(lanework::io::file_of);
        if let Some(path) = files.find(|path| path.exists() && !path.is_file()) {
            return Err(Failure::bad_input(format!("{} is not a file that every rank can read", path.display())));
        }
        // No rank starts on a long file before rank 0 has accepted the outputs.
        cluster.agree(Ok(()))?;
    }
    context.open_early();
    let matrix = options.matrix.open()?;
    let files = VectorFiles::open(options, || matrix.right_hand_side())?;
    let complex = matrix.is_complex() || files.is_complex();
    let precision =
        if options.precision == Some(Precision::F32) { operands::Precision::F32 } else { operands::Precision::F64 };
    // Scripts find the same keys when the solve never starts.
    let unstarted = json!({ "method": options.method.name(), "iterations": 0, "relative_residual": Value::Null });
    with_scalar!(precision, complex, solve(options, settings, (matrix, files), context))
        .map_err(|failure| failure.with(unstarted))
}

fn solve<T: Scalar>(
    options: &Options,
    settings: Settings,
    (matrix, files): (Opened, VectorFiles),
    context: &Context,
) -> Outcome {
    let stored_rhs = files.rhs.as_ref().filter(|_| options.rhs.is_none()).map(|file| file.name.clone());
    let (source, tolerance) = (&options.matrix, settings.tolerance_for::<T>());
    let problem = Problem::<T>::load(source, matrix, files, context)?;
    let (gpu, (rows, columns, entries), count, start) = (context.gpu()?, problem.size(), problem.count, problem.start);
    let settings = multigrid::with_block(settings, &options.layout, columns);
    let bar = Convergence::new(tolerance);
    let settings = settings.direct(direct::options(&bar)).spike(options.spike.options(&bar));
    let Solved { outcome, details, x, asymmetry } = problem.solve(options.method, settings, move |progress| {
        bar.show_of(count, progress);
        ControlFlow::Continue(())
    })?;
    let seconds = start.elapsed().as_secs_f64();

    let mut json = json!({
        "tolerance": tolerance,
        "complex": T::COMPLEX,
        "rows": rows,
        "columns": columns,
        "entries": entries,
        "adapter": gpu.adapter().name,
        "seconds": seconds,
        "attempts": details.attempts.iter().map(json::attempt).collect::<Vec<_>>(),
    });
    if let Some(name) = &stored_rhs {
        json["stored_rhs"] = name.as_str().into();
    }
    if let Some(absolute) = options.atol {
        json["absolute_tolerance"] = absolute.into();
    }
    if count > 1 {
        json["right_hand_sides"] = details.columns.iter().map(json::column).collect();
    }
    // The summary and the plot are of the worst column, or of the one that met an error.
    let has_report = matches!(outcome, Ok(_) | Err(Error::NotConverged { .. }));
    let shown = details.worst().filter(|_| has_report).unwrap_or(details.columns.len());
    let attempts = Vec::from_iter(details.attempts.iter().filter(|attempt| attempt.columns.contains(&shown)));
    let tried = attempts.iter().map(|attempt| format!("tried {attempt}"));
    let with_attempts = |message: String| match attempts.len() {
        0 | 1 => message,
        _ => [message].into_iter().chain(tried.clone()).collect::<Vec<_>>().join("\n  "),
    };
    if let Some(path) = &options.plot
        && context.is_first()
        && attempts.iter().any(|attempt| attempt.outcome.is_ok())
    {
        draw(path, &source.to_string(), &attempts).map_err(|failure| failure.with(json.clone()))?;
    }
    let mut report = match outcome {
        Ok(report) | Err(Error::NotConverged { report, .. }) => report,
        Err(other) => {
            let advice = options.advice_if(matches!(other, Error::Singular { .. }));
            let message = with_attempts(format!("{other}{advice}"));
            return Err(Failure::from(other).reworded(message).with(json));
        }
    };
    let used = details.used().expect("a report comes from an attempt");
    let precision = if used.mixed_precision {
        "mixed"
    } else if size_of::<T::Real>() == 4 {
        "f32"
    } else {
        "f64"
    };
    let mut json = joined(json::result(&report, used, precision), json);
    if let Some(cluster) = &context.cluster {
        json = joined(json, ranks::traffic_json(cluster)?);
    }
    let which = match count {
        1 => String::new(),
        _ => format!("the worst of {count} right-hand sides is column {shown}, counting from 0: "),
    };
    if report.status != Status::Converged {
        let caveat =
            used.spike.as_ref().and_then(spike::caveat).map(|caveat| format!(" ({caveat})")).unwrap_or_default();
        let advice = options.advice_if(report.status == Status::Singular);
        let mut message = with_attempts(format!("{which}{report}{caveat}{advice}"));
        if let Some(fault) = asymmetry {
            message +=
                &format!("\n  {} cannot be relied on, since {source} {fault}; leave out --method", report.method);
        }
        return Err(Failure::not_done(report.status.name(), message).with(json));
    }

    let mut lines = vec![format!(
        "{source}: {} ({})",
        describe_size(rows, columns, entries),
        describe_storage::<T>(used.format, precision)
    )];
    lines.extend(stored_rhs.map(|name| format!("b is {name}")));
    lines.extend(tried.take(attempts.len() - 1));
    if count == 1 {
        report.iterations = used.outcome.as_ref().map_or(0, |own| own.iterations);
    }
    lines.push(format!("{which}{report}"));
    let preconditioner = used.preconditioning.name();
    let absolute = options.atol.map(|absolute| format!(" or {absolute:e} absolute")).unwrap_or_default();
    let ranks = context.cluster.as_ref().map(|cluster| format!("{} ranks, the first with ", cluster.size()));
    let place = format!("{}{}", ranks.unwrap_or_default(), gpu.adapter());
    lines
        .push(format!("tolerance {tolerance:e}{absolute}, preconditioner {preconditioner}, {seconds:.3} s on {place}"));
    if let Some(levels) = &used.multigrid {
        lines.push(multigrid::summary(levels));
    }
    if let Some(factors) = &used.direct {
        lines.push(direct::summary(factors));
    }
    if let Some(setup) = &used.spike {
        lines.extend(spike::summary(setup, used.solve_time.as_secs_f64()));
    }
    if let Some(output) = &options.output {
        let x = held::collect(&x, count, context)?;
        if context.is_first() {
            write_columns(output, count, &x).map_err(|failure| failure.with(json.clone()))?;
        }
    }
    lines.extend(options.output.iter().chain(&options.plot).map(|path| format!("wrote {}", path.display())));
    Ok(Success { summary: lines.join("\n"), json })
}

/// Draws each attempt's residuals, one attempt after another.
fn draw(path: &Path, title: &str, attempts: &[&Attempt]) -> Result<(), Failure> {
    let (mut series, mut first) = (Vec::new(), 0);
    for attempt in attempts {
        let Ok(report) = &attempt.outcome else { continue };
        let points = report.history.iter().zip(first..).map(|(&residual, iteration)| (iteration as f64, residual));
        series.push(plot::Line { name: attempt.name(), points: points.collect(), band: Vec::new() });
        first += report.iterations;
    }
    let labels = plot::Labels { title, x: "iteration", y: "relative residual" };
    plot::write(path, &plot::Lines { labels, series, log_y: true })
}
