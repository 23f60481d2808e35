//! `lanework matrix`: describing a sparse matrix, and multiplying a vector by it.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use lanework::io::Symmetry;
use lanework::sparse::Csr;
use lanework::{Operator, Scalar};
use serde_json::json;

use crate::context::Context;
use crate::operands::{Precision, Storage, VectorFile, describe_size, with_scalar, write_vector};
use crate::outcome::{Outcome, Success};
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
    /// Draw a matrix's pattern before and after reordering
    Spy(crate::spy::Options),
}

#[derive(Args)]
pub struct Apply {
    #[arg(help = source::HELP, value_parser = Source::parser())]
    matrix: Source,

    /// The vector x: .npy, .mtx, or text with one number a line
    x: PathBuf,

    /// Where to write y, as .npy, .mtx or .txt
    #[arg(short, long, value_name = "Y")]
    output: PathBuf,

    #[command(flatten)]
    storage: Storage,
}

pub fn run(command: &Command, context: &Context) -> Outcome {
    match command {
        Command::Info { matrix: source } => {
            let matrix = source.open()?;
            with_scalar!(Precision::F64, matrix.is_complex(), info(source, matrix, context))
        }
        Command::Spy(options) => crate::spy::run(options, context),
        Command::Apply(options) => {
            options.matrix.check_output(&options.output)?;
            let (matrix, x) = (options.matrix.open()?, VectorFile::open(&options.x)?);
            let complex = matrix.is_complex() || x.is_complex();
            with_scalar!(options.storage.precision, complex, apply(options, matrix, x, context))
        }
    }
}

fn info<T: Scalar>(source: &Source, matrix: Opened, context: &Context) -> Outcome {
    let (rows, columns, entries, symmetry) = if let Opened::Generator(generator) = matrix {
        (generator.rows, generator.rows, generator.entries() as usize, Symmetry::Symmetric)
    } else {
        let matrix = matrix.load::<T>(context)?;
        let kinds = [Symmetry::Hermitian, Symmetry::Symmetric, Symmetry::SkewSymmetric];
        let symmetry = kinds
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
    let Apply { matrix: source, output, storage, .. } = options;
    let matrix = matrix.load::<T>(context)?;
    source::check_vectors_fit(context, source, &matrix)?;
    let x = x.read::<T>(matrix.columns(), "column")?;
    let (rows, columns, entries) = (matrix.rows(), matrix.columns(), matrix.entries());

    let gpu = context.gpu()?;
    let a = Csr::new(gpu, &matrix)?;
    drop(matrix);
    let (x, mut y) = (gpu.upload(&x)?, gpu.zeros(rows)?);
    let mut rec = gpu.record();
    a.apply(&mut rec, x.view(), y.view_mut())?;
    rec.submit()?;
    write_vector(output, &y.to_vec()?)?;

    let size = describe_size(rows, columns, entries);
    Ok(Success {
        summary: format!("{source}: {size} ({})\nwrote {}", storage.describe::<T>(), output.display()),
        json: json!({
            "rows": rows,
            "columns": columns,
            "entries": entries,
            "format": storage.format_name(),
            "precision": storage.precision_name(),
            "complex": T::COMPLEX,
            "adapter": gpu.adapter().name,
        }),
    })
}
