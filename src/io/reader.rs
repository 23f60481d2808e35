//! Telling a file's format, and handing it to the reader of that format.

use std::fmt;
use std::ops::Range;
use std::path::Path;

use super::Triplets;
use super::detect::{Detected, FORMATS, detect};
use super::input::{self, Origin};
use super::matrix_market::{self, Field, Header};
use super::npy::Npy;
use super::npz::Npz;
use super::table::{self, Table, Text};
use super::text::Lines;
use super::variables::Variables;
use crate::{Number, Result, Scalar};

/// Reads a matrix in any of the [formats](super). A symmetric kind is expanded to the whole matrix.
///
/// Entries stay in the file's order, with repeats and stored zeros. The zeros of a table or a dense binary array are left out.
/// It is an error to read a complex file as real, a finite number that is too large for `T`, or an integer that `T`
/// would round. The [module](super) has an example.
pub fn read_triplets<T: Scalar>(path: impl AsRef<Path>) -> Result<Triplets<T>> {
    Reader::open(path)?.triplets()
}

/// Reads a vector: one column or row in any of the [formats](super), a right-hand side that is stored with a matrix,
/// or text with one number a line.
///
/// It is an error to read a complex file as real, a finite number that is too large for `T`, or an integer that `T`
/// would round.
///
/// ```
/// use lanework::io;
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let (sheet, packed) = (folder.path().join("loads.csv"), folder.path().join("loads.npy"));
/// std::fs::write(&sheet, "Load\r\n1.5\r\n-2\r\n").unwrap();
/// io::write_vector(&packed, &io::read_vector::<f64>(&sheet)?)?;
/// assert_eq!(io::read_vector::<f32>(&packed)?, [1.5, -2.0]);
/// # Ok::<(), lanework::Error>(())
/// ```
pub fn read_vector<T: Scalar>(path: impl AsRef<Path>) -> Result<Vec<T>> {
    Reader::open(path)?.vector()
}

/// A file whose header has been read, for callers who choose the type from the file.
/// It may be a pipe.
///
/// ```
/// use lanework::{Complex, io::Reader};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("a.mtx");
/// std::fs::write(&path, "%%MatrixMarket matrix coordinate complex hermitian\n2 2 1\n2 1 0 3\n").unwrap();
/// let file = Reader::open(&path)?;
/// assert!(file.is_complex());
/// assert_eq!(file.triplets::<Complex<f64>>()?.entries(), 2);
///
/// let last_row = Reader::open(&path)?.triplets_of_rows(|rows| rows - 1..rows)?;
/// assert_eq!(last_row.iter().collect::<Vec<_>>(), [(0, 0, Complex::new(0.0, 3.0))]);
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct Reader {
    origin: Origin,
    contents: Contents,
}

enum Contents {
    MatrixMarket(Header, Lines),
    Npy(Npy),
    Npz(Npz),
    Variables(Variables),
    Table(Box<Table>),
}

impl Reader {
    /// Opens the file and reads its header. A path that ends in `:NAME` picks one of the file's variables.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (mut origin, stream) = input::open_named(path.as_ref())?;
        origin.keeps_integers = true;
        let contents = match detect(&origin, stream)? {
            Detected::Npy(npy) => Contents::Npy(npy),
            Detected::Npz(npz) => Contents::Npz(npz),
            Detected::Variables(variables) => Contents::Variables(variables),
            Detected::Other(stream) => open_text(Lines::new(origin.clone(), stream))?,
        };
        Ok(Self { origin, contents })
    }

    /// Whether the file holds complex numbers. Plain text has no header, so its first 128 KiB decide.
    /// In a file with several variables, the matrix decides.
    pub fn is_complex(&self) -> bool {
        match &self.contents {
            Contents::MatrixMarket(header, _) => header.field == Field::Complex,
            Contents::Npy(npy) => npy.is_complex(),
            Contents::Npz(npz) => npz.is_complex(),
            Contents::Variables(variables) => variables.is_complex(),
            Contents::Table(table) => table::has_complex_number(table),
        }
    }

    /// Whether what [`vector`](Self::vector) reads is complex. It may be stored beside a matrix of another type.
    pub fn is_complex_vector(&self) -> bool {
        match &self.contents {
            Contents::Variables(variables) => variables.is_complex_vector(),
            _ => self.is_complex(),
        }
    }

    /// For a file that holds one vector or several: whether to read it by [`vector`](Self::vector), or else as the columns
    /// of [`triplets`](Self::triplets). In a table of text, the first row decides.
    ///
    /// Among several variables it picks as `vector` does, and `triplets` then reads that variable too.
    pub fn holds_vector(&mut self) -> Result<bool> {
        Ok(match &mut self.contents {
            Contents::MatrixMarket(header, _) => header.is_vector(),
            Contents::Npy(npy) => npy.shape().len() != 2 || npy.shape().contains(&1),
            Contents::Npz(_) => false,
            Contents::Variables(variables) => variables.holds_vector(),
            Contents::Table(table) => table::holds_vector(table)?,
        })
    }

    /// Says how many rows the caller needs. A table of text with that many is then read as it stands, even if its first
    /// row may be a heading such as `0,1`, or it may be a list of entries. The caller still checks the length.
    pub fn expect_rows(&mut self, rows: usize) {
        if let Contents::Table(table) = &mut self.contents {
            table.expected_rows = Some(rows);
        }
    }

    /// Says that a table with this many columns starts with the numbers of its rows, which the caller will leave out.
    #[doc(hidden)]
    pub fn expect_numbering(&mut self, columns: usize) {
        if let Contents::Table(table) = &mut self.contents {
            table.numbered_width = Some(columns);
        }
    }

    /// The name of the right-hand sides that are stored with the matrix, and a reader for them.
    ///
    /// They are all those of a Harwell-Boeing file, the first vector of a PETSc file, or the `b` beside the matrix in a
    /// MATLAB or npz file. Each has a number for each of the matrix's rows. [`holds_vector`](Self::holds_vector) tells
    /// one from several.
    ///
    /// ```no_run
    /// let file = lanework::io::Reader::open("illc1033.rra")?;
    /// if let Some((_, stored)) = file.right_hand_side() {
    ///     let (a, b) = (file.triplets::<f64>()?, stored.vector::<f64>()?);
    ///     assert_eq!(a.rows(), b.len());
    /// }
    /// # Ok::<(), lanework::Error>(())
    /// ```
    pub fn right_hand_side(&self) -> Option<(String, Reader)> {
        let Contents::Variables(variables) = &self.contents else { return None };
        let (name, named) = variables.right_hand_side()?;
        Some((name, Self { origin: self.origin.clone(), contents: Contents::Variables(named) }))
    }

    /// NumPy's name for the elements of an npy file, such as `int16` or `float64`. Text has none.
    pub fn dtype(&self) -> Option<String> {
        match &self.contents {
            Contents::Npy(npy) => Some(npy.dtype()),
            _ => None,
        }
    }

    /// Reads the rest of an npy file that holds a vector of `T`, in either byte order. Nothing is converted,
    /// so another [`dtype`](Self::dtype) is an error. [`write_array`](super::write_array) has an example.
    pub fn array<T: Number>(self) -> Result<Vec<T>> {
        match self.contents {
            Contents::Npy(npy) => npy.array(&self.origin),
            _ => Err(self.origin.fault(None, "this is not an npy file")),
        }
    }

    /// Reads the rest as [`read_triplets`] does.
    pub fn triplets<T: Scalar>(self) -> Result<Triplets<T>> {
        match self.contents {
            // Some of SciPy's formats can only be read whole.
            Contents::Npz(npz) => npz.triplets(),
            _ => self.triplets_of_rows(|rows| 0..rows),
        }
    }

    /// Reads the rest, and keeps only the rows that `pick` chooses given their number in all. They count from the first
    /// of them, and have all the columns. Memory follows what is kept.
    ///
    /// A sparse npz file must be in SciPy's csr, csc or coo format. A Rutherford-Boeing file's indices are all held
    /// while its values go by, and a table of text is read whole.
    pub fn triplets_of_rows<T: Scalar>(self, pick: impl Fn(usize) -> Range<usize>) -> Result<Triplets<T>> {
        match self.contents {
            Contents::MatrixMarket(header, lines) => matrix_market::read_rows(&header, lines, &pick),
            Contents::Npy(npy) => npy.rows(&self.origin, &pick),
            Contents::Npz(npz) => npz.rows(&pick),
            Contents::Variables(variables) => variables.rows(&pick),
            Contents::Table(table) => table::read_triplets(*table, &pick),
        }
    }

    /// Reads the rest as [`read_vector`] does.
    pub fn vector<T: Scalar>(self) -> Result<Vec<T>> {
        match self.contents {
            Contents::MatrixMarket(header, lines) => matrix_market::read_vector(&header, lines),
            Contents::Npy(npy) => npy.vector(&self.origin),
            Contents::Npz(_) => Err(self.origin.fault(None, "this is a sparse matrix; save a vector with numpy.save")),
            Contents::Variables(variables) => variables.vector(),
            Contents::Table(table) => table::read_vector(*table),
        }
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("origin", &self.origin).finish_non_exhaustive()
    }
}

fn open_text(lines: Lines) -> Result<Contents> {
    let origin = lines.origin().clone();
    match Text::open(lines, &['[', ']'])? {
        Text::MatrixMarket(banner, mut lines) => Ok(Contents::MatrixMarket(Header::read(&banner, &mut lines)?, lines)),
        Text::Table(table) if table.may_hold_numbers() => Ok(Contents::Table(table)),
        _ => {
            let message = format!("the format is none of {FORMATS} and a table of numbers; unpack an archive first");
            Err(origin.fault(None, message))
        }
    }
}
