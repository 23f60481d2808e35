//! The arguments of `lanework solve`.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use clap::builder::TypedValueParser;
use clap::{Args, ValueEnum};
use lanework::solve::{self, Algorithm, Preconditioning, Settings};

use super::{multigrid, spike};
use crate::operands::{Layout, by_name};
use crate::outcome::Failure;
use crate::source::{self, Source};

const AFTER_HELP: &str = "\
If A is not square, x minimises |b - A x|. The factorisations direct, spike, lu, qr and inverse take no --precond.
RHS may have up to 65,536 columns. The solve then fails unless all converge, and the summary and the plot show the worst.
In a CSV file of two columns, write the first number with a decimal point, since 1,5 is refused as a decimal comma.
--deflate and the options for multigrid need one rank.";

#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct Options {
    #[arg(help = source::HELP, value_parser = Source::parser())]
    pub matrix: Source,

    /// The vector b, or a matrix with a b in each column: any matrix format, FILE:NAME, or text with a row on each line
    /// [default: the b that is stored with the matrix, or else A times a vector of ones]
    pub rhs: Option<PathBuf>,

    /// Where to write x, as .npy, .mtx or .txt, with a column for each b; a failed solve writes nothing
    #[arg(short, long, value_name = "X")]
    pub output: Option<PathBuf>,

    /// The x to start from, with a column for each b [default: zeros]
    #[arg(long, value_name = "FILE")]
    pub guess: Option<PathBuf>,

    /// The method; auto picks one from the matrix, and falls back to others
    #[arg(long, ignore_case = true, default_value = "auto", value_parser = by_name(&Vec::from_iter(Algorithm::all()), Algorithm::name))]
    pub method: Algorithm,

    #[command(flatten)]
    pub precond: Precond,

    /// Deflate the preconditioner, which is jacobi unless one is named, by this many subdomains of consecutive rows, up to 2048
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=2048))]
    deflate: Option<u16>,

    #[command(flatten)]
    pub layout: Layout,

    /// The precision, where mixed is f32 corrections under an f64 residual [default: f64, with mixed tried first
    /// on a device without native f64]
    #[arg(long, value_enum, ignore_case = true)]
    pub precision: Option<Precision>,

    /// The true |b - A x| / |b| to reach, also with the rows scaled alike [default: 1e-8, or 1e-5 with f32, or else as
    /// low as rounding allows]
    #[arg(long, value_parser = parse_tolerance, allow_hyphen_values = true)]
    pub tol: Option<f64>,

    /// Also stop once |b - A x| itself is this small; add --tol 0 to stop by this alone
    #[arg(long, value_parser = parse_tolerance, allow_hyphen_values = true)]
    pub atol: Option<f64>,

    /// The most iterations of all attempts on one b [default for each: ten for each row, and at least 1000; 500 with spike]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub max_iter: Option<usize>,

    /// Independent vectors that A maps to zero: a file with one in each column, or the word constant; b's part along them
    /// is left out, and x is orthogonal to them; may be repeated
    #[arg(long, value_name = "VECTORS")]
    null_space: Vec<PathBuf>,

    /// Draw the residual history, as .png or .svg, also if the solve fails
    #[arg(long, value_name = "FILE")]
    pub plot: Option<PathBuf>,

    #[command(flatten)]
    pub multigrid: multigrid::Flags,

    #[command(flatten)]
    of_method: MethodFlags,

    #[command(flatten)]
    pub spike: spike::Flags,
}

#[derive(Args)]
pub struct Precond {
    /// The preconditioner
    #[arg(long, ignore_case = true, default_value = "auto", value_parser = Precond::parser())]
    precond: std::option::Option<Preconditioning>,
}

#[derive(Args)]
#[command(next_help_heading = "Settings of a method")]
struct MethodFlags {
    /// The l of BiCGStab(l), for bicgstab and spike [default: 2]
    #[arg(long, value_name = "L", value_parser = clap::value_parser!(u8).range(1..=8))]
    degree: Option<u8>,

    /// The iterations after which gmres and fgmres restart [default: 30]
    #[arg(long, value_name = "M", value_parser = clap::value_parser!(u16).range(1..=1024))]
    restart: Option<u16>,

    /// The s of idr [default: 4]
    #[arg(long, value_name = "S", value_parser = clap::value_parser!(u8).range(1..=8))]
    shadows: Option<u8>,

    /// The ends of the preconditioned spectrum, for chebyshev [default: estimated]
    #[arg(long, value_name = "LOW,HIGH", value_parser = parse_bounds, allow_hyphen_values = true)]
    bounds: Option<RangeInclusive<f64>>,

    /// The step of fixed-point [default: 1]
    #[arg(long, value_name = "OMEGA", allow_hyphen_values = true)]
    relaxation: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Precision {
    F32,
    F64,
    Mixed,
}

impl Precond {
    fn parser() -> impl TypedValueParser<Value = Option<Preconditioning>> {
        let all: Vec<_> = [None].into_iter().chain(Preconditioning::ALL.iter().copied().map(Some)).collect();
        by_name(&all, |choice| choice.map_or("auto", Preconditioning::name))
    }

    /// `None` for auto.
    pub fn given(&self) -> Option<Preconditioning> {
        self.precond
    }
}

pub fn parse_tolerance(text: &str) -> Result<f64, &'static str> {
    let tolerance = text.parse().ok().filter(|value| (0.0..f64::INFINITY).contains(value));
    tolerance.ok_or("write a finite number that is not negative, such as 1e-8")
}

fn parse_bounds(text: &str) -> Result<RangeInclusive<f64>, &'static str> {
    let bounds =
        text.split_once(',').and_then(|(low, high)| Some(low.trim().parse().ok()?..=high.trim().parse().ok()?));
    bounds.ok_or("write two numbers with a comma between, such as 0.01,2")
}

impl Options {
    /// The library's settings, but for the options of SPIKE. It refuses flags that would have no effect.
    pub fn settings(&self) -> Result<Settings, Failure> {
        let MethodFlags { degree, restart, shadows, bounds, relaxation } = &self.of_method;
        let mut settings = Settings::new().method(self.method).storage(self.layout.storage());
        settings.preconditioner = self.precond.given();
        settings.deflation = self.deflate.map(usize::from);
        settings.precision = match self.precision {
            None => solve::Precision::Auto,
            Some(Precision::Mixed) => solve::Precision::Mixed,
            Some(Precision::F32 | Precision::F64) => solve::Precision::Full,
        };
        settings.tolerance = self.tol;
        settings.absolute_tolerance = self.atol.unwrap_or(0.0);
        settings.max_iterations = self.max_iter;
        settings.degree = degree.map(usize::from);
        settings.restart = restart.map(usize::from);
        settings.shadows = shadows.map(usize::from);
        settings.bounds = bounds.clone();
        settings.relaxation = *relaxation;
        settings.check()?;
        self.multigrid.check(&self.layout, &settings)?;
        let names_spike = self.method == Algorithm::Spike || self.precond.given() == Some(Preconditioning::Spike);
        if !names_spike && self.spike != spike::Flags::default() {
            return Err(Failure::bad_input("an option of SPIKE was given for another method; add --method spike"));
        }
        Ok(settings)
    }

    /// The file of each `--null-space`, or `None` for the constants.
    pub fn null_vector_paths(&self) -> impl Iterator<Item = Option<&Path>> {
        self.null_space
            .iter()
            .map(|path| (!path.as_os_str().eq_ignore_ascii_case("constant")).then_some(path.as_path()))
    }

    /// The end of a message about a matrix that may be singular.
    pub fn advice_if(&self, is_singular: bool) -> &'static str {
        match is_singular && self.null_space.is_empty() {
            true => "; --null-space leaves out the part of b along the constants or another null vector",
            false => "",
        }
    }
}
