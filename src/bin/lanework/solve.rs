//! `lanework solve`: a sparse linear system.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Instant;

use clap::{Args, ValueEnum};
use lanework::io::{Symmetry, Triplets};
use lanework::solve::{BiCgStab, Cg, Jacobi, Report, Spike, Status};
use lanework::sparse::Csr;
use lanework::{Array, Error, Operator, Scalar};
use serde_json::{Value, json};

use crate::context::Context;
use crate::operands::{Precision, Storage, VectorFile, describe_size, with_scalar, write_vector};
use crate::outcome::{Failure, Outcome, Success};
use crate::progress::Convergence;
use crate::source::{self, Opened, Source};
use crate::spike;

#[derive(Args)]
pub struct Options {
    #[arg(help = source::HELP, value_parser = Source::parser())]
    matrix: Source,

    /// The vector b: .npy, .mtx, or text with one number a line [default: A times a vector of ones]
    rhs: Option<PathBuf>,

    /// Where to write x, as .npy, .mtx or .txt; a failed solve writes nothing
    #[arg(short, long, value_name = "X")]
    output: Option<PathBuf>,

    /// The method; auto is cg, after a check that the matrix is symmetric or Hermitian
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    method: Method,

    /// The preconditioner; auto is jacobi, or none if the diagonal has a zero
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    precond: Preconditioner,

    #[command(flatten)]
    storage: Storage,

    /// The true |b - A x| / |b| to reach [default: 1e-8, or 1e-5 with f32]
    #[arg(long, value_parser = parse_tolerance, allow_hyphen_values = true)]
    tol: Option<f64>,

    /// The most iterations [default: ten for each row, and at least 1000; 500 with spike]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    max_iter: Option<usize>,

    /// The l of BiCGStab(l), for bicgstab and spike [default: 2]
    #[arg(long, value_name = "L", value_parser = clap::value_parser!(u8).range(1..=8))]
    degree: Option<u8>,

    #[command(flatten)]
    spike: spike::Flags,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Method {
    #[default]
    Auto,
    Cg,
    Bicgstab,
    Spike,
}

impl Method {
    fn name(self) -> &'static str {
        match self {
            Self::Auto | Self::Cg => "cg",
            Self::Bicgstab => "bicgstab",
            Self::Spike => "spike",
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Preconditioner {
    #[default]
    Auto,
    None,
    Jacobi,
}

/// Mirrored entries that were printed with six digits, or computed in f32, agree to within this.
const ROUNDING: f64 = 2e-5;

fn parse_tolerance(text: &str) -> Result<f64, &'static str> {
    let tolerance = text.parse().ok().filter(|value| (0.0..f64::INFINITY).contains(value));
    tolerance.ok_or("write a finite number that is not negative, such as 1e-8")
}

pub fn run(options: &Options, context: &Context) -> Outcome {
    check_flags_apply(options)?;
    if let Some(output) = &options.output {
        options.matrix.check_output(output)?;
    }
    let matrix = options.matrix.open()?;
    let rhs = options.rhs.as_deref().map(VectorFile::open).transpose()?;
    let complex = matrix.is_complex() || rhs.as_ref().is_some_and(VectorFile::is_complex);
    // Scripts find the same keys when the solve never starts.
    let unstarted = json!({ "method": options.method.name(), "iterations": 0, "relative_residual": Value::Null });
    with_scalar!(options.storage.precision, complex, solve(options, matrix, rhs, context))
        .map_err(|failure| failure.with(unstarted))
}

fn check_flags_apply(options: &Options) -> Result<(), Failure> {
    let is_spike = options.method == Method::Spike;
    let fault = if is_spike && options.precond != Preconditioner::Auto {
        "--method spike is its own preconditioner; leave out --precond"
    } else if !is_spike && options.spike != spike::Flags::default() {
        "an option of SPIKE was given for another method; add --method spike"
    } else if options.degree.is_some() && matches!(options.method, Method::Auto | Method::Cg) {
        "--degree needs --method bicgstab or --method spike"
    } else {
        return Ok(());
    };
    Err(Failure::bad_input(fault))
}

fn solve<T: Scalar>(options: &Options, matrix: Opened, rhs: Option<VectorFile>, context: &Context) -> Outcome {
    let Options { matrix: source, storage, .. } = options;
    let stored_as = storage.options()?;
    let (matrix, rhs) = load_system::<T>(options, matrix, rhs, context)?;
    let (rows, entries) = (matrix.rows(), matrix.entries());
    let tolerance = options.tol.unwrap_or(match storage.precision {
        Precision::F32 => 1e-5,
        Precision::F64 => 1e-8,
    });

    let gpu = context.gpu()?;
    let start = Instant::now();
    let a = Csr::new(gpu, &matrix)?;
    let spike = (options.method == Method::Spike).then(|| options.spike.factor(gpu, &matrix)).transpose()?;
    drop(matrix);
    let b = rhs.map_or_else(|| times_ones(&a), |values| gpu.upload(&values))?;
    let jacobi = match (options.precond != Preconditioner::None && spike.is_none()).then(|| Jacobi::new(&a)) {
        Some(Err(Error::ZeroDiagonal { .. })) if options.precond == Preconditioner::Auto => None,
        other => other.transpose()?,
    };
    let a = a.into_format(stored_as)?;
    let (mut x, prepared) = (gpu.zeros(rows)?, Instant::now());
    let mut report = match iterate(options, tolerance, &a, (jacobi.as_ref(), spike.as_ref()), &b, &mut x) {
        Ok(report) | Err(Error::NotConverged { report, .. }) => report,
        Err(other) => return Err(other.into()),
    };
    report.method = options.method.name();
    let [seconds, iterating] = [start, prepared].map(|since| since.elapsed().as_secs_f64());

    let setup = spike.as_ref().map(Spike::report);
    let preconditioner = setup.map_or(if jacobi.is_some() { "jacobi" } else { "none" }, |_| "spike");
    let mut json = json!({
        "status": report.status.name(),
        "method": report.method,
        "iterations": report.iterations,
        "relative_residual": report.relative_residual,
        "tolerance": tolerance,
        "preconditioner": preconditioner,
        "format": a.format().name(),
        "precision": storage.precision_name(),
        "complex": T::COMPLEX,
        "rows": rows,
        "columns": rows,
        "entries": entries,
        "adapter": gpu.adapter().name,
        "seconds": seconds,
    });
    if let Some(setup) = setup {
        json["spike"] = spike::json(setup, iterating);
    }
    if report.status != Status::Converged {
        let caveat = setup.and_then(spike::caveat).map(|caveat| format!(" ({caveat})")).unwrap_or_default();
        return Err(Failure::not_done(report.status.name(), format!("{report}{caveat}")).with(json));
    }
    let mut lines = vec![
        format!("{source}: {} ({})", describe_size(rows, rows, entries), storage.describe::<T>(a.format())),
        report.to_string(),
        format!("tolerance {tolerance:e}, preconditioner {preconditioner}, {seconds:.3} s on {}", gpu.adapter()),
    ];
    lines.extend(setup.into_iter().flat_map(|setup| spike::summary(setup, iterating)));
    if let Some(output) = &options.output {
        write_vector(output, &x.to_vec()?).map_err(|failure| failure.with(json.clone()))?;
        lines.push(format!("wrote {}", output.display()));
    }
    Ok(Success { summary: lines.join("\n"), json })
}

/// Runs the chosen method, with a progress bar.
fn iterate<T: Scalar>(
    options: &Options,
    tolerance: f64,
    a: &dyn Operator<T>,
    (jacobi, spike): (Option<&Jacobi<T>>, Option<&Spike<T>>),
    b: &Array<T>,
    x: &mut Array<T>,
) -> lanework::Result<Report> {
    let bar = Convergence::new(tolerance);
    // The solvers have the same options, but no trait in common.
    macro_rules! run {
        ($solver:expr) => {{
            let solver = jacobi.into_iter().fold($solver, |solver, jacobi| solver.precondition(jacobi));
            let solver = options.max_iter.into_iter().fold(solver, |solver, limit| solver.max_iterations(limit));
            let show = |progress| {
                bar.show(progress);
                ControlFlow::Continue(())
            };
            solver.tolerance(tolerance).on_progress(show).solve(b, x)
        }};
    }
    match options.method {
        Method::Auto | Method::Cg => run!(Cg::new(a)),
        Method::Bicgstab | Method::Spike => {
            let solver = spike.map_or_else(|| BiCgStab::new(a), |spike| spike.solver(a));
            run!(options.degree.into_iter().fold(solver, |solver, degree| solver.degree(degree.into())))
        }
    }
}

/// Reads A and b, and refuses a system that there is no point in starting on.
fn load_system<T: Scalar>(
    options: &Options,
    matrix: Opened,
    rhs: Option<VectorFile>,
    context: &Context,
) -> Result<(Triplets<T>, Option<Vec<T>>), Failure> {
    let source = &options.matrix;
    let matrix = matrix.load::<T>(context)?;
    let (rows, columns) = (matrix.rows(), matrix.columns());
    if rows != columns {
        return Err(Failure::bad_input(format!("{source} is {rows} x {columns}, but a solve needs a square matrix")));
    }
    source::check_vectors_fit(context, source, &matrix)?;
    let non_finite = |place: String, value: T| {
        Failure::not_done(Status::NonFinite.name(), format!("{place}, counting from 0, is {}", show(value)))
    };
    let is_finite = |value: T| value.to_complex().is_finite();
    let rhs = rhs.map(|file| {
        let path = file.path.display();
        let values = file.read::<T>(rows, "row")?;
        match values.iter().position(|&value| !is_finite(value)) {
            Some(index) => Err(non_finite(format!("{path}: element {index}"), values[index])),
            None => Ok(values),
        }
    });
    let rhs = rhs.transpose()?;
    if matches!(source, Source::Generator(_)) {
        return Ok((matrix, rhs));
    }
    if let Some((row, column, value)) = matrix.iter().find(|&(.., value)| !is_finite(value)) {
        return Err(non_finite(format!("{source}: entry ({row}, {column})"), value));
    }
    if options.method == Method::Auto
        && let Some((row, column)) = matrix.find_asymmetry(Symmetry::Hermitian, ROUNDING)
    {
        return Err(Failure::not_done("unsymmetric", describe_asymmetry(source, &matrix, row, column)));
    }
    Ok((matrix, rhs))
}

fn describe_asymmetry<T: Scalar>(source: &Source, matrix: &Triplets<T>, row: usize, column: usize) -> String {
    let at = |place| show(matrix.iter().find(|&(i, j, _)| (i, j) == place).map_or(T::ZERO, |(.., value)| value));
    let kind = if T::COMPLEX { "Hermitian" } else { "symmetric" };
    let contrast =
        if row == column { "is not real".into() } else { format!("({column}, {row}) is {}", at((column, row))) };
    format!(
        "{source} is not {kind}, as conjugate gradients need: entry ({row}, {column}), counting from 0, is {} and \
         {contrast}; use --method bicgstab or --method spike",
        at((row, column))
    )
}

fn show<T: Scalar>(value: T) -> String {
    let parts = value.to_complex();
    let [real, imaginary] = [parts.re, parts.im].map(|part| T::Real::from_parts(part, 0.0));
    if T::COMPLEX { format!("{real:?}{imaginary:+?}j") } else { format!("{real:?}") }
}

fn times_ones<T: Scalar>(a: &Csr<T>) -> lanework::Result<Array<T>> {
    let gpu = a.gpu();
    let (mut ones, mut product) = (gpu.zeros(a.columns())?, gpu.zeros(a.rows())?);
    let mut rec = gpu.record();
    rec.fill(&mut ones, T::ONE)?;
    a.apply(&mut rec, ones.view(), product.view_mut())?;
    rec.submit()?;
    Ok(product)
}
