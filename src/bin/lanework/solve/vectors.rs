//! Reading the vectors of a solve: its right-hand sides, their guesses and the null space.

use std::path::Path;

use lanework::Scalar;

use super::multigrid::Mesh;
use super::{Options, system};
use crate::context::Context;
use crate::operands::{VectorFile, counted};
use crate::outcome::Failure;
use crate::{progress, source};

/// A tiny sparse file could declare billions.
const MOST_COLUMNS: usize = 1 << 16;

/// The files, whose headers have been read.
pub struct VectorFiles {
    pub rhs: Option<VectorFile>,
    guess: Option<VectorFile>,
    /// `None` stands for the constants.
    null_space: Vec<Option<VectorFile>>,
    near_null_space: Option<VectorFile>,
    coordinates: Option<VectorFile>,
}

/// Vectors of one length, one after another. Where none was given, the count is 0.
pub struct Columns<T> {
    pub count: usize,
    pub values: Vec<T>,
}

pub struct Vectors<T> {
    pub rhs: Columns<T>,
    pub guess: Columns<T>,
    pub null_space: Columns<T>,
    pub mesh: Option<Mesh<T>>,
}

impl<T> Vectors<T> {
    pub fn none() -> Self {
        let none = || Columns { count: 0, values: Vec::new() };
        Self { rhs: none(), guess: none(), null_space: none(), mesh: None }
    }
}

impl VectorFiles {
    /// `stored` is the right-hand side that lies with the matrix.
    pub fn open(options: &Options, stored: impl FnOnce() -> Option<VectorFile>) -> lanework::Result<Self> {
        let open = |path: Option<&Path>| path.map(VectorFile::open).transpose();
        Ok(Self {
            rhs: open(options.rhs.as_deref())?.or_else(stored),
            guess: open(options.guess.as_deref())?,
            null_space: options.null_vector_paths().map(open).collect::<Result<_, _>>()?,
            near_null_space: open(options.multigrid.near_null_space.as_deref())?,
            coordinates: open(options.multigrid.coordinates.as_deref())?,
        })
    }

    pub fn is_complex(&self) -> bool {
        [&self.rhs, &self.guess, &self.near_null_space]
            .into_iter()
            .chain(&self.null_space)
            .flatten()
            .any(VectorFile::is_complex)
    }

    /// Reads them all, for a matrix of this shape.
    pub fn read<T: Scalar>(self, (rows, width): (usize, usize), context: &Context) -> Result<Vectors<T>, Failure> {
        let mut vectors = Vectors::<T>::none();
        if let Some(file) = self.rhs {
            vectors.rhs = read_columns(file, (rows, "row"), context)?;
        }
        if let Some(file) = self.guess {
            let (name, count) = (file.name.clone(), vectors.rhs.count.max(1));
            // With one unknown, the guesses make a row, which reads as one vector.
            let length = if width == 1 && count > 1 { (count, "right-hand side") } else { (width, "column") };
            let guess = read_columns(file, length, context)?;
            if guess.values.len() != count * width {
                let (held, needed) = (counted(guess.count, "column", "columns"), counted(count, "column", "columns"));
                return Err(Failure::bad_input(format!("the guess {name} has {held}, but b has {needed}")));
            }
            vectors.guess = Columns { count, ..guess };
        }
        for file in self.null_space {
            let more = match file {
                Some(file) => read_columns(file, (width, "column"), context)?,
                None => Columns { count: 1, values: vec![T::ONE; width] },
            };
            vectors.null_space.count += more.count;
            vectors.null_space.values.extend(more.values);
        }
        if let Some(file) = self.near_null_space {
            let name = file.name.clone();
            vectors.mesh =
                Some(Mesh::NearNullSpace { name, vectors: read_columns(file, (width, "column"), context)?.values });
        } else if let Some(file) = self.coordinates {
            vectors.mesh = Some(Mesh::read_coordinates(file, width)?);
        }
        Ok(vectors)
    }
}

/// Reads a vector or the columns of a matrix, each with a finite number for the matrix's `length` rows or columns, as
/// `axis` says.
fn read_columns<T: Scalar>(
    mut file: VectorFile,
    (length, axis): (usize, &str),
    context: &Context,
) -> Result<Columns<T>, Failure> {
    if file.reader.holds_vector()? {
        return Ok(Columns { count: 1, values: system::load_vector(file, length, axis)? });
    }
    file.reader.expect_rows(length);
    let VectorFile { name, reader } = file;
    let _spinner = progress::spinner(format!("reading {name}"));
    let mut entries = reader.triplets::<T>()?;
    let (rows, count) = (entries.rows(), entries.columns());
    if rows != length || count == 0 {
        let needed = counted(length, axis, &format!("{axis}s"));
        return Err(Failure::bad_input(format!(
            "{name} is {rows} x {count}, but it needs a column for each vector, and a row for each of the matrix's {needed}"
        )));
    } else if count > MOST_COLUMNS {
        return Err(Failure::not_done(
            "too_large",
            format!("{name} has {count} columns, past the limit of {MOST_COLUMNS}"),
        ));
    }
    source::check_fits::<T>(context, rows as u64 * count as u64, format!("the columns of {name}"))?;
    entries.sum_duplicates();
    system::check_finite(&name, &entries, 0)?;
    let mut values = Vec::new();
    values
        .try_reserve_exact(rows * count)
        .map_err(|error| Failure::not_done("out_of_memory", format!("{name}: {error}")))?;
    values.resize(rows * count, T::ZERO);
    for (row, column, value) in entries.iter() {
        values[column * rows + row] = value;
    }
    Ok(Columns { count, values })
}
