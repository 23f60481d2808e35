//! The arguments that the operations share.

use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::{Args, ValueEnum};
use lanework::bits::{BitFormat, Semiring};

const MATRIX: &str = "A bit matrix: 0/1 text, PNG, JCF or any file that `matrix` reads; a graph: an edge list, DIMACS or \
                      METIS; or a code: alist, qc, MTXE or Stim's dem";

/// The operand of a command that does no arithmetic.
#[derive(Args)]
pub struct AnyMatrix {
    #[command(flatten)]
    pub files: OneMatrix,

    /// How a matrix's entries other than 0 and 1, and repeats, add up
    #[arg(long, ignore_case = true, default_value = "gf2")]
    pub semiring: SemiringName,
}

#[derive(Args)]
pub struct OneMatrix {
    #[arg(help = MATRIX)]
    pub a: PathBuf,

    /// Where to write the result, as .mtx, .alist, .edges, .txt, .csv, .npy or .png
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// The format of a text file, if its name and shape don't tell: text, edges, dimacs, metis, alist, qc, dem or jcf
    #[arg(long, value_name = "FORMAT")]
    pub input_format: Option<BitFormat>,

    /// Let each edge of a graph go both ways; the matrix must be square
    #[arg(long)]
    pub undirected: bool,

    /// The two columns of an edge list, by their headings or by their numbers from 1
    #[arg(long, value_name = "SOURCE,TARGET", value_parser = two_columns)]
    pub columns: Option<(String, String)>,

    /// Whether an edge list's first row is a heading, where the file doesn't tell
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub heading: Option<bool>,

    /// Take an edge list's vertices as names, also those that look like numbers
    #[arg(long)]
    pub names: bool,
}

fn two_columns(text: &str) -> Result<(String, String), &'static str> {
    match Vec::from_iter(text.split(',').map(str::trim))[..] {
        [source, target] if !source.is_empty() && !target.is_empty() && source != target => {
            Ok((source.into(), target.into()))
        }
        _ => Err("give two different columns with a comma between them, such as from,to or 2,3"),
    }
}

#[derive(Args)]
pub struct TwoMatrices {
    #[command(flatten)]
    pub first: OneMatrix,

    /// The second matrix
    pub b: PathBuf,
}

#[derive(Args)]
pub struct SemiringOption {
    /// Whether 1 + 1 is 0 (gf2) or 1 (boolean)
    #[arg(long, ignore_case = true)]
    pub semiring: SemiringName,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SemiringName {
    Gf2,
    Boolean,
}

impl From<SemiringName> for Semiring {
    fn from(name: SemiringName) -> Self {
        match name {
            SemiringName::Gf2 => Self::Gf2,
            SemiringName::Boolean => Self::Boolean,
        }
    }
}
