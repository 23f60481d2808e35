//! `lanework eigen`: some eigenvalues of a symmetric or Hermitian matrix, or of a pair of them.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Instant;

use clap::{Args, ValueEnum};
use lanework::Scalar;
use lanework::io::{self, Triplets};
use lanework::solve::{EigenMethod, EigenProblem, EigenSettings, Modes, Which};
use serde_json::json;

use crate::context::Context;
use crate::operands::{Storage, by_name, describe_size, with_scalar};
use crate::outcome::{Failure, Outcome, Success};
use crate::progress::Convergence;
use crate::solve::{Precond, direct, parse_tolerance, system};
use crate::source::{self, Opened, Source};

#[derive(Args)]
pub struct Options {
    #[arg(help = source::HELP, value_parser = Source::parser())]
    matrix: Source,

    /// A mass matrix, for K x = value M x. It may be semi-definite, and the body may be free
    #[arg(long, value_name = "M", value_parser = Source::parser())]
    mass: Option<Source>,

    /// A geometric stiffness matrix, for the lowest positive load factors of K x = value G x
    #[arg(long, value_name = "G", value_parser = Source::parser(), conflicts_with = "mass")]
    buckling: Option<Source>,

    /// How many eigenvalues, up to 500
    #[arg(short = 'k', long, value_name = "N", default_value_t = 1, allow_negative_numbers = true)]
    count: usize,

    /// The end of the spectrum, by value and not by magnitude
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    which: End,

    /// Find the eigenvalues nearest this one. For a frequency f, that is (2 pi f)^2
    #[arg(long, value_name = "SHIFT", allow_hyphen_values = true, conflicts_with = "which")]
    near: Option<f64>,

    /// Where to write the eigenvectors, as the columns of a .npy, .mtx or .txt file
    #[arg(short, long, value_name = "VECTORS")]
    output: Option<PathBuf>,

    /// Only shift-invert proves that no value was missed, and only lobpcg takes a preconditioner, so naming one picks lobpcg
    #[arg(long, ignore_case = true, default_value = "auto", value_parser = by_name(EigenMethod::ALL, EigenMethod::name))]
    method: EigenMethod,

    #[command(flatten)]
    precond: Precond,

    #[command(flatten)]
    storage: Storage,

    /// The |K x - value M x| / |value M x| to reach [default: 1e-8, or 1e-5 with f32]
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

impl Options {
    fn second(&self) -> Option<&Source> {
        self.mass.as_ref().or(self.buckling.as_ref())
    }

    fn settings(&self) -> Result<EigenSettings, Failure> {
        let which = if self.which == End::Smallest { Which::Smallest } else { Which::Largest };
        let mut settings = EigenSettings::new(self.count).which(which).method(self.method);
        (settings.near, settings.preconditioner) = (self.near, self.precond.given());
        (settings.tolerance, settings.max_iterations) = (self.tol, self.max_iter);
        Ok(settings.storage(self.storage.layout.options()?))
    }
}

pub fn run(options: &Options, context: &Context) -> Outcome {
    if let Some(output) = &options.output {
        io::check_vector_path(output)?;
    }
    let inputs = [options.matrix.path(), options.second().and_then(Source::path)];
    crate::files::check_apart(&inputs, &[options.output.as_deref()])?;
    let (matrix, second) = (options.matrix.open()?, options.second().map(Source::open).transpose()?);
    let is_complex = matrix.is_complex() || second.as_ref().is_some_and(Opened::is_complex);
    with_scalar!(options.storage.precision, is_complex, eigen(options, (matrix, second), context))
}

fn load<T: Scalar>(source: &Source, matrix: Opened, context: &Context) -> Result<Triplets<T>, Failure> {
    let matrix = system::load_matrix::<T>(source, matrix, context)?;
    system::check_hermitian(source, &matrix).map(|()| matrix)
}

fn eigen<T: Scalar>(options: &Options, (matrix, second): (Opened, Option<Opened>), context: &Context) -> Outcome {
    let Options { matrix: source, storage, count, .. } = options;
    let (settings, matrix) = (options.settings()?, load::<T>(source, matrix, context)?);
    let (rows, entries, most) = (matrix.rows(), matrix.entries(), matrix.rows().min(EigenSettings::MOST));
    if !(1..=most).contains(count) {
        return Err(Failure::bad_input(format!("-k is {count}, but for {source} it must be from 1 to {most}")));
    }
    let second = options.second().zip(second).map(|(source, second)| load::<T>(source, second, context)).transpose()?;
    // The library cannot name the files.
    let named = |error: lanework::Error| match (&error, options.second()) {
        (lanework::Error::NotConverged { .. }, _) | (_, None) => Failure::from(error),
        (_, Some(second)) => Failure::from(error).about(format_args!("{source} with {second}")),
    };

    let (gpu, start) = (context.gpu()?, Instant::now());
    let problem = match second {
        None => EigenProblem::new(gpu, &matrix),
        Some(mass) if options.mass.is_some() => EigenProblem::with_mass(gpu, &matrix, &mass),
        Some(geometric) => EigenProblem::buckling(gpu, &matrix, &geometric),
    };
    drop(matrix);
    let modes = problem.and_then(|problem| search(&problem, settings)).map_err(named)?;
    let (seconds, method, preconditioner) =
        (start.elapsed().as_secs_f64(), modes.method.name(), modes.preconditioner.name());

    let proof = modes
        .proof
        .map(|proof| json!({ "lower": proof.lower, "upper": proof.upper, "count": proof.count, "below": proof.below }));
    let json = json!({
        "status": modes.report.status.name(),
        "values": modes.values,
        "residuals": modes.residuals,
        "is_zero": modes.is_zero,
        "proof": proof,
        "method": method,
        "iterations": modes.report.iterations,
        "preconditioner": preconditioner,
        "factorisations": modes.factorisations,
        "rows": rows,
        "entries": entries,
        "adapter": gpu.adapter().name,
        "seconds": seconds,
    });
    let mut lines =
        vec![format!("{source}: {} ({})", describe_size(rows, rows, entries), storage.describe::<T>(modes.format))];
    lines.extend(describe(&modes));
    lines.push(format!(
        "{method}: iterations {}, preconditioner {preconditioner}, {seconds:.3} s on {}",
        modes.report.iterations,
        gpu.adapter()
    ));
    if let Some(output) = &options.output {
        let written = io::write_columns(output, *count, &modes.vectors.to_vec()?);
        written.map_err(|error| Failure::of_writing(error).with(json.clone()))?;
        lines.push(format!("wrote {}", output.display()));
    }
    Ok(Success { summary: lines.join("\n"), json })
}

fn search<T: Scalar>(problem: &EigenProblem<T>, settings: EigenSettings) -> lanework::Result<Modes<T>> {
    let bar = Convergence::new(settings.tolerance.unwrap_or(if size_of::<T::Real>() == 4 { 1e-5 } else { 1e-8 }));
    problem.solve_with_progress(&settings.direct(direct::options(&bar)), |progress| {
        bar.show(progress);
        ControlFlow::Continue(())
    })
}

/// A line for each value, and one for the proof.
fn describe<T: Scalar>(modes: &Modes<T>) -> impl Iterator<Item = String> {
    let digits = if size_of::<T::Real>() == 4 { 5 } else { 10 };
    let values = modes.values.iter().zip(&modes.residuals).zip(&modes.is_zero);
    let lines = values.map(move |((value, residual), is_zero)| match is_zero {
        true => format!("{value:>19.digits$e}, which is zero to within {:.1e}", value.abs() + residual),
        false => format!("{value:>19.digits$e}, with a residual of {residual:.1e}"),
    });
    lines.chain([match (modes.proof, modes.method) {
        (Some(proof), _) if proof.lower == proof.upper => {
            "none that is nearer was missed: these lie at the shift, with many more that tie with them".into()
        }
        (Some(proof), _) if proof.count < modes.values.len() => {
            format!("{proof}, just short of the last values here, with which many more tie")
        }
        (Some(proof), _) => proof.to_string(),
        (None, EigenMethod::Lobpcg) => "there is no proof that none was missed; --method shift-invert gives one".into(),
        (None, _) => "there is no proof that none was missed: the factors are too inexact to count by".into(),
    }])
}
