//! Writing vectors and arrays, in the format that the extension names.

use std::path::Path;

use super::text::{self, push_real};
use super::{matrix_market, npy, output};
use crate::{Error, Number, Result, Scalar};

enum Format {
    Npy,
    MatrixMarket,
    Plain,
}

fn format_of(path: &Path) -> Result<Format> {
    match output::extension(path).as_str() {
        "npy" => Ok(Format::Npy),
        "mtx" | "mm" => Ok(Format::MatrixMarket),
        "txt" | "csv" | "tsv" | "dat" => Ok(Format::Plain),
        _ => {
            Err(Error::invalid(format!("{}: the name of a vector file must end in .npy, .mtx or .txt", path.display())))
        }
    }
}

/// Writes a vector in the format that the extension names.
///
/// That is `.npy`, Matrix Market for `.mtx` and `.mm`, or one number a line for `.txt`, `.csv`, `.tsv` and `.dat`.
/// A further `.gz` or `.bz2` packs the file. [`read_vector`](super::read_vector) has an example.
pub fn write_vector<T: Scalar>(path: impl AsRef<Path>, values: &[T]) -> Result<()> {
    write_table(path.as_ref(), &[values.len()], values)
}

/// Writes `count` vectors that lie one after another as the columns of a dense matrix, in the formats of
/// [`write_vector`]. In text, tabs stand between the columns, or commas in `.csv`.
///
/// ```
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("modes.csv");
/// lanework::io::write_columns(&path, 2, &[1.5, 2.5, 3.5, 4.5])?;
/// assert_eq!(std::fs::read_to_string(&path).unwrap(), "1.5,3.5\n2.5,4.5\n");
/// # Ok::<(), lanework::Error>(())
/// ```
pub fn write_columns<T: Scalar>(path: impl AsRef<Path>, count: usize, values: &[T]) -> Result<()> {
    let rows = values.len() / count.max(1);
    crate::error::check_length("the array of columns", values.len(), rows * count)?;
    write_table(path.as_ref(), &[rows, count], values)
}

/// The shape has one or two axes.
fn write_table<T: Scalar>(path: &Path, shape: &[usize], values: &[T]) -> Result<()> {
    let (format, rows, columns) = (format_of(path)?, shape[0], shape.get(1).map_or(1, |&count| count));
    let by_rows = |index: usize| values[index % columns * rows + index / columns];
    let separator = if output::extension(path) == "csv" { b',' } else { b'\t' };
    output::write(path, |out| match format {
        Format::Npy => npy::write_as(out, shape, (0..values.len()).map(by_rows)),
        Format::MatrixMarket => matrix_market::write_columns(out, rows, columns, values),
        Format::Plain => text::write_lines(out, values.len(), |index, line| {
            push_plain(line, by_rows(index));
            if !(index + 1).is_multiple_of(columns) {
                line.pop();
                line.push(separator);
            }
        }),
    })
}

/// Fails if [`write_vector`] would refuse the extension or could not create the file. Call it before long work.
#[doc(hidden)]
pub fn check_vector_path(path: impl AsRef<Path>) -> Result<()> {
    format_of(path.as_ref())?;
    output::check(path.as_ref())
}

/// Writes a vector of any type of number, with that dtype, to a file whose name ends in `.npy` or `.npy.gz`.
///
/// ```
/// use lanework::io::{self, Reader};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("keys.npy");
/// io::write_array(&path, &[7, u64::MAX])?;
/// let file = Reader::open(&path)?;
/// assert_eq!(file.dtype().as_deref(), Some("uint64"));
/// assert_eq!(file.array::<u64>()?, [7, u64::MAX]);
/// # Ok::<(), lanework::Error>(())
/// ```
pub fn write_array<T: Number>(path: impl AsRef<Path>, values: &[T]) -> Result<()> {
    check_npy_extension(path.as_ref())?;
    output::write(path.as_ref(), |out| npy::write(out, values.iter().copied()))
}

/// Like [`write_array`], with NumPy's dtype `bool`.
pub fn write_booleans(path: impl AsRef<Path>, values: &[bool]) -> Result<()> {
    write_plain(path.as_ref(), values)
}

/// Like [`write_array`], with NumPy's dtype `float16`.
pub fn write_halves(path: impl AsRef<Path>, values: &[crate::f16]) -> Result<()> {
    write_plain(path.as_ref(), values)
}

fn write_plain<S: npyz::AutoSerialize + Copy>(path: &Path, values: &[S]) -> Result<()> {
    check_npy_extension(path)?;
    output::write(path, |out| npy::write_shaped(out, &[values.len() as u64], values.iter().copied()))
}

/// Fails if [`write_array`] would refuse the extension or could not create the file. Call it before long work.
#[doc(hidden)]
pub fn check_array_path(path: impl AsRef<Path>) -> Result<()> {
    check_npy_extension(path.as_ref())?;
    output::check(path.as_ref())
}

fn check_npy_extension(path: &Path) -> Result<()> {
    match format_of(path) {
        Ok(Format::Npy) => Ok(()),
        _ => Err(Error::invalid(format!("{}: the name of an array file must end in .npy", path.display()))),
    }
}

/// Writes a complex number as NumPy reads it: `1.5-2.0j`.
fn push_plain<T: Scalar>(line: &mut Vec<u8>, value: T) {
    let value = value.to_complex();
    push_real::<T>(line, value.re);
    if T::COMPLEX {
        line.push(if value.im.is_sign_negative() { b'-' } else { b'+' });
        push_real::<T>(line, value.im.abs());
        line.push(b'j');
    }
    line.push(b'\n');
}
