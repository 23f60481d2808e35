//! `lanework matrix spy`: a matrix's pattern before and after reordering.

use std::path::PathBuf;

use clap::Args;
use lanework::io::{Spy, Triplets};
use lanework::sparse::ordering::{self, Matching};
use lanework::{Error, Scalar};
use serde_json::json;

use crate::context::Context;
use crate::operands::{Precision, describe_size, with_scalar};
use crate::outcome::{Failure, Outcome, Success};
use crate::progress;
use crate::source::{self, Opened, Source};

const AFTER_HELP: &str = "\
The second picture has the order that `solve --method spike` uses. A matrix that is not square is not reordered.";

#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct Options {
    #[arg(help = source::HELP, value_parser = Source::parser())]
    matrix: Source,

    /// Where to write the picture, as .png [default: print a small one]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// The pixels along the matrix's longer side, up to 8192 [default: 512, or 36 when printed]
    #[arg(long, value_name = "PIXELS", value_parser = clap::value_parser!(u16).range(1..=Spy::LARGEST_SIDE as i64))]
    size: Option<u16>,

    /// Reorder rows and columns alike, without first moving large entries onto the diagonal
    #[arg(long)]
    no_matching: bool,
}

pub fn run(options: &Options, context: &Context) -> Outcome {
    if let Some(path) = &options.output {
        Spy::check_path(path)?;
    }
    crate::files::check_apart(&[options.matrix.path()], &[options.output.as_deref()])?;
    let matrix = options.matrix.open()?;
    with_scalar!(Precision::F64, matrix.is_complex(), draw(options, matrix, context))
}

fn draw<T: Scalar>(options: &Options, matrix: Opened, context: &Context) -> Outcome {
    let matrix = matrix.load::<T>(context)?;
    let (rows, columns, entries) = (matrix.rows(), matrix.columns(), matrix.entries());
    let mut lines = vec![format!("{}: {}", options.matrix, describe_size(rows, columns, entries))];
    let reordered = (rows == columns).then(|| reorder(&matrix, !options.no_matching, &mut lines)).transpose()?;

    let (before, after) = (ordering::bandwidths(&matrix), reordered.as_ref().map(ordering::bandwidths));
    let reach = |(lower, upper)| format!("{lower} below and {upper} above");
    lines.push(match after {
        Some(after) => format!("diagonals: {}; after reordering, {}", reach(before), reach(after)),
        None => format!("diagonals: {}; only a square matrix is reordered", reach(before)),
    });
    let json = json!({
        "rows": rows,
        "columns": columns,
        "entries": entries,
        "bandwidths": before,
        "reordered_bandwidths": after,
    });
    let side = options.size.map_or(if options.output.is_some() { 512 } else { 36 }, usize::from);
    let picture = Spy::new(&[&matrix].into_iter().chain(&reordered).collect::<Vec<_>>(), side)?;
    match &options.output {
        Some(path) => {
            picture.write(path).map_err(|error| Failure::of_writing(error).with(json.clone()))?;
            lines.push(format!("wrote {}", path.display()));
        }
        None => lines.push(picture.to_string().trim_end().into()),
    }
    Ok(Success { summary: lines.join("\n"), json })
}

/// The matrix in the order that `solve --method spike` gives it. One that has no matching is still narrowed.
fn reorder<T: Scalar>(matrix: &Triplets<T>, matching: bool, notes: &mut Vec<String>) -> lanework::Result<Triplets<T>> {
    let _spinner = progress::spinner("reordering".into());
    let matched = match matching.then(|| Matching::new(matrix)).transpose() {
        Ok(Some(Matching { rows, .. })) => {
            Some(ordering::permute(matrix, &rows, &(0..).take(rows.len()).collect::<Vec<_>>())?)
        }
        Ok(None) => None,
        Err(error @ (Error::Singular { .. } | Error::NonFinite { .. })) => {
            notes.push(format!("no matching, since {error}"));
            None
        }
        Err(other) => return Err(other),
    };
    let matrix = matched.as_ref().unwrap_or(matrix);
    let order = ordering::reverse_cuthill_mckee(matrix)?;
    ordering::permute(matrix, &order, &order)
}
