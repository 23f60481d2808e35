//! What the commands on a matrix and vectors share: storage options, vector files and the words for sizes.

use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use lanework::Scalar;
use lanework::io::{self, Reader};
use lanework::sparse::{self, Format};

use crate::outcome::Failure;
use crate::progress;

#[derive(Args)]
pub struct Layout {
    /// How the matrix is stored on the device; without this, whichever format suits it
    #[arg(long, ignore_case = true, value_parser = by_name(Format::ALL, Format::name))]
    pub format: Option<Format>,

    /// The side of bcsr's blocks, and in a solve the unknowns of each node for multigrid [default: found in the matrix]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..), allow_negative_numbers = true)]
    pub block: Option<u16>,
}

#[derive(Args)]
pub struct Storage {
    #[command(flatten)]
    pub layout: Layout,

    /// The precision of the arithmetic, which is complex if the matrix or a vector is
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    pub precision: Precision,
}

/// Parses one of the library's options by its name.
pub fn by_name<V: Copy + Send + Sync + 'static>(
    values: &[V],
    name: fn(V) -> &'static str,
) -> impl TypedValueParser<Value = V> + use<V> {
    let values = values.to_vec();
    PossibleValuesParser::new(values.iter().map(|&value| name(value))).try_map(move |given| {
        values.iter().copied().find(|&value| name(value).eq_ignore_ascii_case(&given)).ok_or("no such value")
    })
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Precision {
    F32,
    #[default]
    F64,
}

impl Layout {
    /// The library's options. Call it before long work, since it refuses flags that don't go together.
    pub fn options(&self) -> Result<sparse::Storage, Failure> {
        match self.block.is_some() && !self.is_bcsr() {
            true => Err(Failure::bad_input("--block needs --format bcsr")),
            false => Ok(self.storage()),
        }
    }

    /// The library's options without that check, for a solve, where `--block` may be meant for multigrid.
    pub fn storage(&self) -> sparse::Storage {
        let storage = sparse::Storage::new(self.format.unwrap_or_default());
        self.block.filter(|_| self.is_bcsr()).map_or(storage, |side| storage.block(side.into()))
    }

    pub fn is_bcsr(&self) -> bool {
        self.format == Some(Format::Bcsr)
    }
}

impl Storage {
    pub fn precision_name(&self) -> &'static str {
        match self.precision {
            Precision::F32 => "f32",
            Precision::F64 => "f64",
        }
    }

    pub fn describe<T: Scalar>(&self, format: Format) -> String {
        describe_storage::<T>(format, self.precision_name())
    }
}

/// Such as `csr, complex f64`.
pub fn describe_storage<T: Scalar>(format: Format, precision: &str) -> String {
    format!("{format}, {}{precision}", if T::COMPLEX { "complex " } else { "" })
}

/// Calls `function::<T>(arguments)` with the scalar type that has this precision and is complex or not.
macro_rules! with_scalar {
    ($precision:expr, $complex:expr, $function:ident $arguments:tt) => {
        match ($precision, $complex) {
            ($crate::operands::Precision::F32, false) => $function::<f32> $arguments,
            ($crate::operands::Precision::F64, false) => $function::<f64> $arguments,
            ($crate::operands::Precision::F32, true) => $function::<lanework::Complex<f32>> $arguments,
            ($crate::operands::Precision::F64, true) => $function::<lanework::Complex<f64>> $arguments,
        }
    };
}

pub(crate) use with_scalar;

/// A vector file whose header has been read.
pub struct VectorFile {
    /// The path, for messages.
    pub name: String,
    pub reader: Reader,
}

impl VectorFile {
    pub fn open(path: &Path) -> lanework::Result<Self> {
        Ok(Self { name: path.display().to_string(), reader: Reader::open(path)? })
    }

    pub fn is_complex(&self) -> bool {
        self.reader.is_complex_vector()
    }

    /// Reads a vector that must have a number for each of the matrix's `count` rows or columns, as `axis` says.
    pub fn read<T: Scalar>(mut self, count: usize, axis: &str) -> Result<Vec<T>, Failure> {
        self.reader.expect_rows(count);
        let path = self.name;
        let _spinner = progress::spinner(format!("reading {path}"));
        let values = self.reader.vector()?;
        if values.len() != count {
            let (held, needed) =
                (counted(values.len(), "number", "numbers"), counted(count, axis, &format!("{axis}s")));
            return Err(Failure::bad_input(format!("{path} holds {held}, but the matrix has {needed}")));
        }
        Ok(values)
    }
}

/// Writes one vector, or several as a matrix.
pub fn write_columns<T: Scalar>(path: &Path, count: usize, values: &[T]) -> Result<(), Failure> {
    let _spinner = progress::spinner(format!("writing {}", path.display()));
    let written = if count == 1 { io::write_vector(path, values) } else { io::write_columns(path, count, values) };
    written.map_err(Failure::of_writing)
}

pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// Such as `3 x 3, 7 entries`.
pub fn describe_size(rows: usize, columns: usize, entries: usize) -> String {
    format!("{rows} x {columns}, {}", counted(entries, "entry", "entries"))
}
