//! `lanework eigen`: a few extreme eigenvalues of a symmetric or Hermitian matrix.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Instant;

use clap::{Args, ValueEnum};
use lanework::io::{self, Triplets};
use lanework::solve::{Eigenvalues, Lobpcg, Preconditioning, Status, Which};
use lanework::sparse::{Csr, Matrix};
use lanework::{Array, Error, Scalar};
use serde_json::json;

use crate::context::Context;
use crate::operands::{Storage, describe_size, with_scalar};
use crate::outcome::{Failure, Outcome, Success};
use crate::progress::Convergence;
use crate::solve::{Precond, parse_tolerance, system};
use crate::source::{self, Opened, Source};

/// From this many rows on, multigrid repays its set-up.
const LARGE: usize = 10_000;

/// The iterations that a preconditioner gets before the next is tried.
const TURN: usize = 300;

#[derive(Args)]
pub struct Options {
    #[arg(help = source::HELP, value_parser = Source::parser())]
    matrix: Source,

    /// How many eigenvalues, up to 64
    #[arg(short = 'k', long, value_name = "N", default_value_t = 1, allow_negative_numbers = true)]
    count: usize,

    /// The end of the spectrum, by value and not by magnitude
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    which: End,

    /// Where to write the eigenvectors, as the columns of a .npy, .mtx or .txt file
    #[arg(short, long, value_name = "VECTORS")]
    output: Option<PathBuf>,

    #[command(flatten)]
    precond: Precond,

    #[command(flatten)]
    storage: Storage,

    /// The |A x - value x| / |value| to reach [default: 1e-8, or 1e-5 with f32]
    #[arg(long, value_parser = parse_tolerance, allow_hyphen_values = true)]
    tol: Option<f64>,

    /// The most iterations [default: ten for each row, and at least 1000]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    max_iter: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum End {
    #[default]
    Smallest,
    Largest,
}

pub fn run(options: &Options, context: &Context) -> Outcome {
    options.output.iter().try_for_each(io::check_vector_path)?;
    crate::files::check_apart(&[options.matrix.path()], &[options.output.as_deref()])?;
    let matrix = options.matrix.open()?;
    with_scalar!(options.storage.precision, matrix.is_complex(), eigen(options, matrix, context))
}

/// The preconditioners to try. Factors come last, when the vectors are near the low end: from random ones they could
/// lead to the eigenvalues nearest zero.
fn choices<T: Scalar>(options: &Options, matrix: &Triplets<T>) -> Vec<Preconditioning> {
    let positive = || matrix.iter().filter(|(row, column, value)| row == column && value.to_complex().re > 0.0).count();
    match options.precond.given() {
        Some(given) => vec![given],
        None if options.which == End::Largest || positive() < matrix.rows() => vec![Preconditioning::None],
        None => {
            let first = if matrix.rows() < LARGE { Preconditioning::Jacobi } else { Preconditioning::Amg };
            vec![first, Preconditioning::Spike, Preconditioning::Jacobi]
        }
    }
}

fn eigen<T: Scalar>(options: &Options, matrix: Opened, context: &Context) -> Outcome {
    let Options { matrix: source, storage, count, .. } = options;
    let (convert, matrix) = (storage.layout.options()?, system::load_matrix::<T>(source, matrix, context)?);
    system::check_hermitian(source, &matrix)?;
    let (rows, entries, choices) = (matrix.rows(), matrix.entries(), choices(options, &matrix));
    if !(1..=rows.min(64)).contains(count) {
        return Err(Failure::bad_input(format!(
            "-k is {count}, but for {source} it must be from 1 to {}",
            rows.min(64)
        )));
    }

    let (gpu, start) = (context.gpu()?, Instant::now());
    let csr = Csr::new(gpu, &matrix)?;
    drop(matrix);
    let (a, mut vectors) = (Matrix::new(&csr, convert)?, gpu.zeros(rows * count)?);
    let (Eigenvalues { values, residuals, is_zero, report, .. }, preconditioner) =
        search(options, (&csr, &a), &choices, &mut vectors)?;
    let (seconds, preconditioner) = (start.elapsed().as_secs_f64(), preconditioner.name());

    let json = json!({
        "status": report.status.name(),
        "values": values,
        "residuals": residuals,
        "is_zero": is_zero,
        "iterations": report.iterations,
        "preconditioner": preconditioner,
        "rows": rows,
        "entries": entries,
        "adapter": gpu.adapter().name,
        "seconds": seconds,
    });
    let digits = if size_of::<T::Real>() == 4 { 5 } else { 10 };
    let mut lines =
        vec![format!("{source}: {} ({})", describe_size(rows, rows, entries), storage.describe::<T>(a.format()))];
    lines.extend(values.iter().zip(residuals).zip(is_zero).map(|((value, residual), is_zero)| match is_zero {
        true => format!("{value:>19.digits$e}, which is zero to within {:.1e}", value.abs() + residual),
        false => format!("{value:>19.digits$e}, with a residual of {residual:.1e}"),
    }));
    lines.push(format!(
        "iterations {}, preconditioner {preconditioner}, {seconds:.3} s on {}",
        report.iterations,
        gpu.adapter()
    ));
    if let Some(output) = &options.output {
        let written = io::write_columns(output, *count, &vectors.to_vec()?);
        written.map_err(|error| Failure::not_done("write_failed", error).with(json.clone()))?;
        lines.push(format!("wrote {}", output.display()));
    }
    Ok(Success { summary: lines.join("\n"), json })
}

/// Runs LOBPCG with each preconditioner in turn, from the vectors that the one before left.
fn search<T: Scalar>(
    options: &Options,
    (csr, a): (&Csr<T>, &Matrix<T>),
    choices: &[Preconditioning],
    vectors: &mut Array<T>,
) -> lanework::Result<(Eigenvalues, Preconditioning)> {
    let which = if options.which == End::Smallest { Which::Smallest } else { Which::Largest };
    let tolerance = options.tol.unwrap_or(if size_of::<T::Real>() == 4 { 1e-5 } else { 1e-8 });
    let (bar, mut earlier) = (Convergence::new(tolerance), 0);
    let mut attempt = |choice: Preconditioning, turn: Option<usize>| {
        let preconditioner = (choice != Preconditioning::None).then(|| choice.build(csr)).transpose()?;
        let limit = options.max_iter.map(|limit| limit - earlier).into_iter().chain(turn).min();
        let mut solver = Lobpcg::new(a, options.count, which).tolerance(tolerance).on_progress(|progress| {
            bar.show(progress);
            ControlFlow::Continue(())
        });
        solver = preconditioner.as_deref().into_iter().fold(solver, Lobpcg::precondition);
        let mut outcome = limit.into_iter().fold(solver, Lobpcg::max_iterations).solve(&mut *vectors);
        if let Ok(Eigenvalues { report, .. }) | Err(Error::NotConverged { report, .. }) = &mut outcome {
            earlier += report.iterations;
            report.iterations = earlier;
        }
        outcome.map(|found| (found, choice))
    };
    let (&last, others) = choices.split_last().expect("there is a choice");
    for &choice in others {
        match attempt(choice, Some(TURN)) {
            Err(Error::NotConverged { report, .. })
                if report.status != Status::IterationLimit || options.max_iter != Some(report.iterations) => {}
            Err(Error::Singular { .. } | Error::Limit { .. } | Error::OutOfMemory { .. } | Error::NonFinite { .. }) => {
            }
            outcome => return outcome,
        }
    }
    attempt(last, None)
}
