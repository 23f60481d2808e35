//! `lanework bits`: products, elimination and closure of bit matrices, and the distance of codes.

mod distance;
mod input;
mod options;
mod output;

use std::ops::ControlFlow;

use clap::Subcommand;
use lanework::bits::{BitMatrix, Elimination, Product, Semiring};
use lanework::{Gpu, Recorder};
use serde_json::json;

use input::Vertices;
use options::{AnyMatrix, OneMatrix, SemiringOption, TwoMatrices};

use crate::context::Context;
use crate::outcome::{Failure, Outcome, Success};
use crate::progress::spinner;

const AFTER_HELP: &str = "\
Without -o, a result of up to 100 x 100 is printed.
closure reads its file as Boolean. The other operations that have no --semiring read theirs over GF(2).
A graph's vertices go on to an edge list that is written, and two graphs must have the same vertices.";

#[derive(Subcommand)]
#[command(after_help = AFTER_HELP)]
pub enum Command {
    /// Multiply two matrices: C = A B
    Multiply {
        #[command(flatten)]
        files: TwoMatrices,
        #[command(flatten)]
        semiring: SemiringOption,
        /// Multiply by the transpose of B
        #[arg(long)]
        transpose_b: bool,
    },
    /// Raise a square matrix to a power
    Power {
        #[command(flatten)]
        files: OneMatrix,
        /// The power, from 0 up
        exponent: u64,
        #[command(flatten)]
        semiring: SemiringOption,
    },
    /// Find the rank over GF(2); -o writes the reduced echelon form
    Rank(OneMatrix),
    /// Find the reduced echelon form over GF(2), and its pivot columns
    Echelon(OneMatrix),
    /// Find a basis of the x with A x = 0 over GF(2), one in each row
    Kernel(OneMatrix),
    /// Invert a square matrix over GF(2)
    Inverse(OneMatrix),
    /// Solve A X = B over GF(2)
    Solve(TwoMatrices),
    /// Bound the minimum distance of a code from above; -o writes the codeword that shows it
    Distance(distance::Options),
    /// Find what reaches what in a graph, by paths of one or more edges
    Closure {
        #[command(flatten)]
        files: OneMatrix,
        /// Let each vertex reach itself
        #[arg(long)]
        reflexive: bool,
    },
    /// Exchange the rows and the columns, which turns a graph's edges round
    Transpose(AnyMatrix),
    /// Describe a matrix, or write it in another format; this needs no adapter
    Convert(AnyMatrix),
}

impl Command {
    fn check_files_apart(&self) -> Result<(), Failure> {
        let (first, second) = match self {
            Self::Multiply { files, .. } | Self::Solve(files) => (&files.first, Some(files.b.as_path())),
            Self::Distance(options) => (&options.files, options.second.as_deref()),
            Self::Power { files, .. } | Self::Closure { files, .. } => (files, None),
            Self::Transpose(AnyMatrix { files, .. }) | Self::Convert(AnyMatrix { files, .. }) => (files, None),
            Self::Rank(files) | Self::Echelon(files) | Self::Kernel(files) | Self::Inverse(files) => (files, None),
        };
        crate::files::check_apart(&[Some(&first.a), second], &[first.output.as_deref()])
    }
}

pub fn run(command: &Command, context: &Context) -> Outcome {
    command.check_files_apart()?;
    match command {
        Command::Multiply { files, semiring, transpose_b } => {
            let semiring = semiring.semiring.into();
            let (a, b) = files.load(semiring, context)?;
            let product = Product::new(semiring).transpose_b(*transpose_b);
            let columns = if *transpose_b { b.matrix.rows() } else { b.matrix.columns() };
            let mut c = BitMatrix::zeros(context.gpu()?, a.matrix.rows(), columns)?;
            recorded(context.gpu()?, |rec| product.multiply(rec, &a.matrix, &b.matrix, &mut c))?;
            files.first.finish("the product", &c, b.vertices.and(a.vertices))
        }
        Command::Power { files, exponent, semiring } => {
            let a = files.load(semiring.semiring.into(), context)?;
            let power = recorded(context.gpu()?, |rec| a.matrix.power(rec, semiring.semiring.into(), *exponent))?;
            files.finish("the power", &power, a.vertices)
        }
        Command::Rank(files) if files.output.is_none() => {
            let a = files.load(Semiring::Gf2, context)?.matrix;
            let (rows, columns, rank) = (a.rows(), a.columns(), elimination().rank(&a)?);
            let summary = format!("{}: {rows} x {columns}, rank {rank} over GF(2)", files.a.display());
            Ok(Success { summary, json: json!({ "rank": rank, "rows": rows, "columns": columns }) })
        }
        Command::Rank(files) | Command::Echelon(files) => {
            let reduced = elimination().reduced_echelon(&files.load(Semiring::Gf2, context)?.matrix)?;
            let rank = reduced.pivots.len();
            let mut success =
                files.finish(&format!("the reduced echelon form, of rank {rank}"), &reduced.matrix, None)?;
            (success.json["rank"], success.json["pivots"]) = (rank.into(), reduced.pivots.into());
            Ok(success)
        }
        Command::Kernel(files) => {
            let basis = elimination().null_space(&files.load(Semiring::Gf2, context)?.matrix)?;
            files.finish("a basis of the kernel", &basis, None)
        }
        Command::Inverse(files) => {
            let a = files.load(Semiring::Gf2, context)?;
            let inverse = elimination().inverse(&a.matrix)?;
            files.finish("the inverse", &inverse, a.vertices)
        }
        Command::Solve(files) => {
            let (a, b) = files.load(Semiring::Gf2, context)?;
            let x = elimination().solve(&a.matrix, &b.matrix)?;
            files.first.finish("a solution", &x, b.vertices.and(a.vertices))
        }
        Command::Distance(options) => distance::run(options, context),
        Command::Closure { files, reflexive } => {
            let graph = files.load(Semiring::Boolean, context)?;
            let close = if *reflexive { BitMatrix::reflexive_closure } else { BitMatrix::closure };
            let closure = recorded(context.gpu()?, |rec| close(&graph.matrix, rec))?;
            files.finish("the closure", &closure, graph.vertices)
        }
        Command::Transpose(AnyMatrix { files, semiring }) => {
            let a = files.load((*semiring).into(), context)?;
            let transpose = recorded(context.gpu()?, |rec| a.matrix.transpose(rec))?;
            files.finish("the transpose", &transpose, a.vertices)
        }
        Command::Convert(AnyMatrix { files, semiring }) => {
            let file = files.read(&files.a, (*semiring).into())?;
            files.finish_on_host(&files.a.display().to_string(), &file.matrix, Vertices::of(&file))
        }
    }
}

fn recorded<T>(gpu: &Gpu, work: impl FnOnce(&mut Recorder<'_>) -> lanework::Result<T>) -> lanework::Result<T> {
    let (mut rec, _spinner) = (gpu.record(), spinner("computing".into()));
    let result = work(&mut rec)?;
    rec.wait().map(|()| result)
}

fn elimination() -> Elimination<'static> {
    let spinner = spinner("eliminating".into());
    Elimination::new().on_progress(move |progress| {
        spinner.set_message(format!("eliminating column {} of {}", progress.columns_done, progress.columns));
        ControlFlow::Continue(())
    })
}
