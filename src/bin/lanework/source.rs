//! The MATRIX argument: a file or a generator.

use std::cell::Cell;
use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

use clap::builder::{OsStringValueParser, TypedValueParser};
use indicatif::HumanBytes;
use lanework::Scalar;
use lanework::cluster::Cluster;
use lanework::io::{Reader, Triplets};
use lanework::sparse::{self, Stencil};

use crate::context::Context;
use crate::operands::VectorFile;
use crate::outcome::Failure;
use crate::progress;

pub const HELP: &str = "A Matrix Market, Rutherford-Boeing, MATLAB, PETSc, npy, npz or CSV file; FILE:NAME for one of \
                        its variables; or a generator: poisson2d:N, poisson3d:N or stencil27:N";

/// The name, the stencil and the dimensions of its grid.
const GENERATORS: [(&str, Stencil, u32); 3] =
    [("poisson2d", Stencil::Poisson2d, 2), ("poisson3d", Stencil::Poisson3d, 3), ("stencil27", Stencil::Box27, 3)];

#[derive(Clone)]
pub enum Source {
    File(PathBuf),
    Generator(Generator),
}

#[derive(Clone, Copy)]
pub struct Generator {
    name: &'static str,
    stencil: Stencil,
    side: usize,
    pub rows: usize,
}

/// A source whose type of number is known, and whose entries have not been read or made.
pub enum Opened<'a> {
    File(&'a Path, Box<Reader>),
    Generator(Generator),
}

impl Source {
    pub fn parser() -> impl TypedValueParser<Value = Self> {
        OsStringValueParser::new().try_map(Self::parse)
    }

    fn parse(argument: OsString) -> Result<Self, String> {
        let path = PathBuf::from(argument);
        let text = path.to_string_lossy().to_lowercase();
        let (name, side) = text.split_once(':').unwrap_or((&text, ""));
        let known = GENERATORS.iter().find(|generator| generator.0 == name);
        let Some(&(name, stencil, dimensions)) = known.filter(|_| !path.exists()) else {
            if side.parse::<u64>().is_ok() && !lanework::io::file_of(&path).exists() {
                let names = GENERATORS.map(|generator| generator.0).join(", ");
                return Err(format!("there is no such file, and the generators are {names}"));
            }
            return Ok(Self::File(path));
        };
        let side = side.trim().parse::<usize>().ok().filter(|&side| side > 0);
        let side = side.ok_or_else(|| format!("write {name}:N, where N is the number of points along each axis"))?;
        let limit = Triplets::<f64>::LARGEST;
        let rows = side.checked_pow(dimensions).filter(|&rows| rows <= limit);
        let rows = rows.ok_or_else(|| format!("the matrix would be past the limit of {limit} rows"))?;
        Ok(Self::Generator(Generator { name, stencil, side, rows }))
    }

    pub fn path(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    pub fn open(&self) -> lanework::Result<Opened<'_>> {
        Ok(match self {
            Self::File(path) => Opened::File(path, Box::new(Reader::open(path)?)),
            Self::Generator(generator) => Opened::Generator(*generator),
        })
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Generator(generator) => generator.fmt(f),
        }
    }
}

impl Opened<'_> {
    pub fn is_complex(&self) -> bool {
        matches!(self, Self::File(_, reader) if reader.is_complex())
    }

    /// The right-hand side that the file stores with the matrix.
    pub fn right_hand_side(&self) -> Option<VectorFile> {
        let Self::File(path, reader) = self else { return None };
        let (variable, reader) = reader.right_hand_side()?;
        Some(VectorFile { name: format!("{}:{variable}", lanework::io::file_of(path).display()), reader })
    }

    /// The entries in order, with repeats added up. A generator opens the device, to see whether it would fit.
    pub fn load<T: Scalar>(self, context: &Context) -> Result<Triplets<T>, Failure> {
        match self {
            Self::File(path, reader) => {
                let _spinner = progress::spinner(format!("reading {}", path.display()));
                let mut matrix = reader.triplets()?;
                matrix.sum_duplicates();
                Ok(matrix)
            }
            Self::Generator(generator) => {
                check_fits::<T>(context, generator.entries(), format!("the values of {generator}"))?;
                let _spinner = progress::spinner(format!("making {generator}"));
                Ok(generator.stencil.triplets(generator.side)?)
            }
        }
    }

    /// The same for this rank's share of the rows, with the first of them.
    pub fn load_share<T: Scalar>(self, context: &Context, cluster: &Cluster) -> Result<(usize, Triplets<T>), Failure> {
        match self {
            Self::File(path, reader) => {
                let whole = Cell::new(0);
                let mut matrix = reader.triplets_of_rows(|rows| {
                    whole.set(rows);
                    cluster.share(rows)
                })?;
                matrix.sum_duplicates();
                let own = (matrix.rows(), cluster.share(matrix.columns()).len());
                check_declared_size::<T>(context, path.display(), own, matrix.entries())?;
                Ok((cluster.share(whole.get()).start, matrix))
            }
            Self::Generator(generator) => {
                let (rows, entries) = (cluster.share(generator.rows), generator.entries() / cluster.size() as u64);
                check_fits::<T>(context, entries, format!("a rank's values of {generator}"))?;
                Ok((rows.start, generator.stencil.triplets_of_rows(generator.side, rows)?))
            }
        }
    }
}

/// Fails if the vectors of a matrix with empty rows or columns would be too large.
/// A tiny file can declare billions of them, so this comes before host memory is spent on a vector.
pub fn check_vectors_fit<T: Scalar>(context: &Context, source: &Source, matrix: &Triplets<T>) -> Result<(), Failure> {
    check_declared_size::<T>(context, source, (matrix.rows(), matrix.columns()), matrix.entries())
}

fn check_declared_size<T: Scalar>(
    context: &Context,
    name: impl fmt::Display,
    shape: (usize, usize),
    entries: usize,
) -> Result<(), Failure> {
    sparse::check_declared_size::<T>(context.gpu()?, shape, entries).map_err(|error| Failure::from(error).about(name))
}

/// Fails if `count` numbers are too many for a matrix on the device.
pub fn check_fits<T>(context: &Context, count: u64, what: String) -> Result<(), Failure> {
    let offers = context.gpu()?.capabilities();
    let room = offers.array_bytes.min(i32::MAX as u64 * size_of::<T>() as u64);
    let room = room.min(offers.memory_bytes.unwrap_or(u64::MAX));
    let needed = count.saturating_mul(size_of::<T>() as u64);
    if needed <= room {
        return Ok(());
    }
    let (needed, room) = (HumanBytes(needed), HumanBytes(room));
    Err(Failure::not_done(
        "too_large",
        format!("{what} take {needed}, but on this device a matrix holds at most {room}"),
    ))
}

impl Generator {
    pub fn entries(self) -> u64 {
        self.stencil.entries(self.side)
    }
}

impl fmt::Display for Generator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.name, self.side)
    }
}
