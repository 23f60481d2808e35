//! `lanework matrix`: describing, converting and multiplying sparse matrices.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use indicatif::HumanBytes;
use lanework::io::{self, MatrixWriter, Symmetry, Triplets};
use lanework::sparse::{self, Csr, Format, Matrix};
use lanework::{Operator, Scalar};
use serde_json::{Value, json};

use crate::context::Context;
use crate::files::check_apart;
use crate::operands::{Precision, Storage, VectorFile, by_name, describe_size, with_scalar, write_columns};
use crate::outcome::{Failure, Outcome, Success, joined};
use crate::progress;
use crate::source::{self, Opened, Source};

#[derive(Subcommand)]
pub enum Command {
    /// Print a matrix's size and symmetry; this needs no adapter
    Info {
        #[arg(help = source::HELP, value_parser = Source::parser())]
        matrix: Source,
    },
    /// Multiply a vector by a matrix: y = A x
    Apply(Apply),
    /// Write a matrix to another file, or see what a format on the device makes of it
    ///
    /// The entries are written in order, with repeats added up and a symmetric file's other triangle filled in.
    ///
    /// With --format or --store, the matrix first goes to the device in that form, and the file holds what comes back.
    /// So bcsr, dia and dense drop stored zeros. Without those options, converting a file needs no adapter.
    Convert(Convert),
    /// Multiply two matrices: C = A B
    Multiply(Multiply),
    /// Draw a matrix's pattern before and after reordering
    Spy(crate::spy::Options),
}

#[derive(Args)]
pub struct Apply {
    #[arg(help = source::HELP, value_parser = Source::parser())]
    matrix: Source,

    /// The vector x: one column in a matrix format, FILE:NAME, or text with one number a line
    x: PathBuf,

    /// Where to write y, as .npy, .mtx or .txt
    #[arg(short, long, value_name = "Y")]
    output: PathBuf,

    #[command(flatten)]
    device: OnDevice,
}

#[derive(Args)]
pub struct Convert {
    #[arg(help = source::HELP, value_parser = Source::parser())]
    matrix: Source,

    /// Where to write the matrix, as .mtx, .mtx.gz or .npz
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Write only the lower triangle; a matrix that lacks this symmetry is refused
    #[arg(long, ignore_case = true, requires = "output", value_parser = by_name(&SYMMETRIES, Symmetry::name))]
    symmetry: Option<Symmetry>,

    #[command(flatten)]
    device: OnDevice,
}

#[derive(Args)]
pub struct Multiply {
    #[arg(help = source::HELP, value_parser = Source::parser())]
    a: Source,

    /// The matrix on the right
    #[arg(value_parser = Source::parser())]
    b: Source,

    /// Where to write C, as .mtx, .mtx.gz or .npz
    #[arg(short, long, value_name = "C")]
    output: Option<PathBuf>,

    /// The precision of the arithmetic, which is complex if either matrix is
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    precision: Precision,
}

#[derive(Args)]
struct OnDevice {
    #[command(flatten)]
    storage: Storage,

    /// Round the matrix's values to this narrower type; the arithmetic stays as it is
    #[arg(long, value_name = "TYPE", ignore_case = true, value_parser = by_name(&[sparse::Precision::F32, sparse::Precision::F16], stored_name))]
    store: Option<sparse::Precision>,
}

/// In the order in which `info` tries them.
const SYMMETRIES: [Symmetry; 3] = [Symmetry::Hermitian, Symmetry::Symmetric, Symmetry::SkewSymmetric];

fn stored_name(stored: sparse::Precision) -> &'static str {
    if stored == sparse::Precision::F16 { "f16" } else { "f32" }
}

impl OnDevice {
    fn options(&self) -> Result<sparse::Storage, Failure> {
        Ok(self.storage.layout.options()?.values(self.store.unwrap_or_default()))
    }

    /// What the device holds, in words and as the keys of a report.
    fn describe<T: Scalar>(&self, a: &Matrix<T>) -> (String, Value) {
        let blocks = a.block().map(|side| format!(", {side} x {side} blocks")).unwrap_or_default();
        let stored = self.store.map(|stored| format!(", stored as {}", stored_name(stored))).unwrap_or_default();
        let words =
            format!("{}{blocks}{stored}, {}", self.storage.describe::<T>(a.format()), HumanBytes(a.device_bytes()));
        let mut json = json!({
            "format": a.format().name(),
            "bytes": a.device_bytes(),
            "precision": self.storage.precision_name(),
            "adapter": a.gpu().adapter().name,
        });
        if a.format() == Format::Bcsr {
            json["block"] = a.block().into();
        }
        (words, json)
    }
}

pub fn run(command: &Command, context: &Context) -> Outcome {
    match command {
        Command::Info { matrix: source } => {
            let matrix = source.open()?;
            with_scalar!(Precision::F64, matrix.is_complex(), info(source, matrix, context))
        }
        Command::Spy(options) => crate::spy::run(options, context),
        Command::Apply(options) => {
            io::check_vector_path(&options.output)?;
            check_apart(&[options.matrix.path(), Some(&options.x)], &[Some(&options.output)])?;
            let (matrix, x) = (options.matrix.open()?, VectorFile::open(&options.x)?);
            let complex = matrix.is_complex() || x.is_complex();
            with_scalar!(options.device.storage.precision, complex, apply(options, matrix, x, context))
        }
        Command::Convert(options) => {
            check_output(options.output.as_deref(), &[&options.matrix])?;
            let matrix = options.matrix.open()?;
            with_scalar!(options.device.storage.precision, matrix.is_complex(), convert(options, matrix, context))
        }
        Command::Multiply(options) => {
            check_output(options.output.as_deref(), &[&options.a, &options.b])?;
            let (a, b) = (options.a.open()?, options.b.open()?);
            with_scalar!(options.precision, a.is_complex() || b.is_complex(), multiply(options, [a, b], context))
        }
    }
}

fn info<T: Scalar>(source: &Source, matrix: Opened, context: &Context) -> Outcome {
    let (rows, columns, entries, symmetry) = if let Opened::Generator(generator) = matrix {
        (generator.rows, generator.rows, generator.entries() as usize, Symmetry::Symmetric)
    } else {
        let matrix = matrix.load::<T>(context)?;
        let symmetry = SYMMETRIES
            .into_iter()
            .filter(|&kind| matrix.rows() == matrix.columns() && (T::COMPLEX || kind != Symmetry::Hermitian))
            .find(|&kind| matrix.find_asymmetry(kind, 0.0).is_none());
        (matrix.rows(), matrix.columns(), matrix.entries(), symmetry.unwrap_or_default())
    };
    let (field, symmetry) = (if T::COMPLEX { "complex" } else { "real" }, symmetry.name());
    Ok(Success {
        summary: format!("{source}: {}, {field}, {symmetry}", describe_size(rows, columns, entries)),
        json: json!({ "rows": rows, "columns": columns, "entries": entries, "complex": T::COMPLEX, "symmetry": symmetry }),
    })
}

fn apply<T: Scalar>(options: &Apply, matrix: Opened, x: VectorFile, context: &Context) -> Outcome {
    let Apply { matrix: source, output, device, .. } = options;
    let storage = device.options()?;
    let matrix = matrix.load::<T>(context)?;
    source::check_vectors_fit(context, source, &matrix)?;
    let x = x.read::<T>(matrix.columns(), "column")?;

    let gpu = context.gpu()?;
    let a = Csr::new(gpu, &matrix)?.into_format(storage)?;
    drop(matrix);
    let (x, mut y) = (gpu.upload(&x)?, gpu.zeros(a.rows())?);
    let mut rec = gpu.record();
    a.apply(&mut rec, x.view(), y.view_mut())?;
    rec.submit()?;
    write_columns(output, 1, &y.to_vec()?)?;
    Ok(report::<T>(source, (a.rows(), a.columns(), a.entries()), Some(device.describe(&a)), Some(output)))
}

fn convert<T: Scalar>(options: &Convert, matrix: Opened, context: &Context) -> Outcome {
    let Convert { matrix: source, output, symmetry, device } = options;
    let storage = device.options()?;
    let (mut matrix, mut details) = (matrix.load::<T>(context)?, None);
    if device.storage.layout.format.is_some() || device.store.is_some() {
        source::check_vectors_fit(context, source, &matrix)?;
        let a = Csr::new(context.gpu()?, &matrix)?.into_format(storage)?;
        details = Some(device.describe(&a));
        if output.is_some() {
            matrix = a.to_csr()?.to_triplets()?;
        }
    }
    if let Some(path) = output {
        write_matrix(path, &matrix, *symmetry)?;
    }
    Ok(report::<T>(source, (matrix.rows(), matrix.columns(), matrix.entries()), details, output.as_deref()))
}

fn multiply<T: Scalar>(options: &Multiply, [a, b]: [Opened; 2], context: &Context) -> Outcome {
    let upload = |source: &Source, matrix: Opened| -> Result<Csr<T>, Failure> {
        let matrix = matrix.load::<T>(context)?;
        source::check_vectors_fit(context, source, &matrix)?;
        Ok(Csr::new(context.gpu()?, &matrix)?)
    };
    let name = format!("{} times {}", options.a, options.b);
    let (a, b) = (upload(&options.a, a)?, upload(&options.b, b)?);
    let spinner = progress::spinner("multiplying".into());
    let c = a.multiply(&b).map_err(|error| Failure::from(error).about(&name))?;
    drop((a, b, spinner));
    if let Some(path) = &options.output {
        write_matrix(path, &c.to_triplets()?, None)?;
    }
    let mut success = report::<T>(name, (c.rows(), c.columns(), c.entries()), None, options.output.as_deref());
    success.json["adapter"] = c.gpu().adapter().name.as_str().into();
    Ok(success)
}

/// Fails if a matrix could not be written there, or would replace an input.
fn check_output(output: Option<&Path>, inputs: &[&Source]) -> Result<(), Failure> {
    let Some(output) = output else { return Ok(()) };
    io::check_matrix_path(output)?;
    check_apart(&Vec::from_iter(inputs.iter().map(|input| input.path())), &[Some(output)])
}

fn write_matrix<T: Scalar>(path: &Path, matrix: &Triplets<T>, symmetry: Option<Symmetry>) -> Result<(), Failure> {
    let _spinner = progress::spinner(format!("writing {}", path.display()));
    let written = match symmetry {
        Some(symmetry) => MatrixWriter::new().symmetry(symmetry).write(path, matrix),
        None => io::write_triplets(path, matrix),
    };
    written.map_err(Failure::of_writing)
}

fn report<T: Scalar>(
    name: impl std::fmt::Display,
    (rows, columns, entries): (usize, usize, usize),
    details: Option<(String, Value)>,
    output: Option<&Path>,
) -> Success {
    let mut summary = format!("{name}: {}", describe_size(rows, columns, entries));
    let mut json = json!({ "rows": rows, "columns": columns, "entries": entries, "complex": T::COMPLEX });
    if let Some((words, keys)) = details {
        summary += &format!(" ({words})");
        json = joined(json, keys);
    }
    if let Some(path) = output {
        summary += &format!("\nwrote {}", path.display());
    }
    Success { summary, json }
}
