//! Sparse matrices as `scipy.sparse.save_npz` writes them: a zip archive of npy arrays.

mod archive;
pub(super) mod arrays;
mod rows;

use std::io::{self, Read, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

pub(super) use archive::Archive;

use super::input::Origin;
use super::npy::{self, Npy};
use super::{Triplets, reserve};
use crate::{Error, Result, Scalar};

pub(crate) const MAGIC: &[u8] = b"PK\x03\x04";

/// An archive that holds a sparse matrix.
pub(crate) struct Npz {
    archive: Archive,
    is_complex: bool,
}

impl Npz {
    pub(super) fn new(mut archive: Archive) -> Result<Self> {
        let is_complex = archive.read("data", |array, _| Ok(array.is_complex()))?;
        Ok(Self { archive, is_complex })
    }

    pub(super) fn is_complex(&self) -> bool {
        self.is_complex
    }

    fn fault(&self, message: impl Into<String>) -> Error {
        self.archive.origin.fault(None, message)
    }

    /// Fails unless an array's header declares `expected` elements. A few packed bytes can hold billions, so this comes
    /// before any are unpacked.
    fn check_len(&mut self, name: &str, expected: usize) -> Result<()> {
        match self.archive.read(name, |array, _| Ok(array.len()))? {
            found if found == expected => Ok(()),
            found => Err(self.fault(format!("`{name}` has {found} elements, but the other arrays need {expected}"))),
        }
    }

    /// The elements of an array that must have `count`.
    fn integers(&mut self, name: &str, count: usize) -> Result<Vec<i64>> {
        self.check_len(name, count)?;
        self.archive.read(name, |array, origin| {
            let (shape, by_columns, mut values) = (array.shape().to_vec(), array.is_by_columns(), Vec::new());
            reserve(&mut values, count)?;
            visit_integers(array, origin, &mut |value| {
                values.push(value);
                Ok(())
            })?;
            if by_columns { by_rows(&shape, &values) } else { Ok(values) }
        })
    }

    /// The data, in the order of its indices, once `matrix` has room for it.
    fn values<T: Scalar>(&mut self, matrix: &mut Triplets<T>) -> Result<Vec<T>> {
        self.archive.read("data", |array, origin| {
            reserve(&mut matrix.entries, array.len())?;
            let (shape, by_columns) = (array.shape().to_vec(), array.is_by_columns());
            let values = array.scalars::<T>(origin)?;
            if by_columns { by_rows(&shape, &values) } else { Ok(values) }
        })
    }

    /// The name of the format, and an empty matrix of the right shape.
    fn outline<T: Scalar>(&mut self) -> Result<(String, Triplets<T>)> {
        let format = self.archive.read("format", |array, origin| array.text(origin))?;
        if self.archive.read("shape", |array, _| Ok(array.len()))? != 2 {
            return Err(self.fault("the shape is not two sizes, as that of a matrix is"));
        }
        match self.integers("shape", 2)?[..] {
            [rows @ 0..=0xffff_ffff, columns @ 0..=0xffff_ffff] => {
                Ok((format, Triplets::new(rows as usize, columns as usize)?))
            }
            ref shape => Err(self.fault(format!("the shape {shape:?} is not two sizes below 2^32"))),
        }
    }

    pub(crate) fn triplets<T: Scalar>(mut self) -> Result<Triplets<T>> {
        let (format, mut matrix) = self.outline()?;
        let shape = self.archive.read("data", |array, _| Ok(array.shape().to_vec()))?;
        let shape = Vec::from_iter(shape.into_iter().map(|extent| extent.try_into().unwrap_or(usize::MAX)));
        match (format.as_str(), &shape[..]) {
            ("csr", &[count]) => self.compressed(&mut matrix, [count, 1, 1], false),
            ("csc", &[count]) => self.compressed(&mut matrix, [count, 1, 1], true),
            ("bsr", &[count, height @ (1..), width @ (1..)]) => {
                self.compressed(&mut matrix, [count, height, width], false)
            }
            ("coo", &[count]) => self.coordinates(&mut matrix, count),
            ("dia", &[count, length]) => self.diagonals(&mut matrix, [count, length]),
            _ => {
                Err(self.fault(format!("the format {format:?} with data of the shape {shape:?} is not one of SciPy's")))
            }
        }?;
        Ok(matrix)
    }

    fn push<T: Scalar>(&self, matrix: &mut Triplets<T>, (row, column): (i64, i64), value: T) -> Result<()> {
        check_place(&self.archive.origin, matrix, (row, column))?;
        matrix.push(row as usize, column as usize, value)
    }

    fn check_offsets(&self, offsets: &[i64], most: usize) -> Result<()> {
        if offsets[0] == 0 && offsets.is_sorted() && offsets[offsets.len() - 1] as u64 <= most as u64 {
            return Ok(());
        }
        Err(self.fault(format!("`indptr` must rise from 0 to at most {most}")))
    }

    /// Reads CSR, BSR or CSC. The data is `count` blocks of `height` by `width`, which are 1 by 1 except in BSR.
    fn compressed<T: Scalar>(
        &mut self,
        matrix: &mut Triplets<T>,
        [count, height, width]: [usize; 3],
        by_columns: bool,
    ) -> Result<()> {
        let lines = if by_columns { matrix.columns() } else { matrix.rows() } / height;
        self.check_len("indices", count)?;
        let offsets = self.integers("indptr", lines.saturating_add(1))?;
        self.check_offsets(&offsets, count)?;
        let (values, indices) = (self.values(matrix)?, self.integers("indices", count)?);
        for (line, ends) in offsets.windows(2).enumerate() {
            for at in ends[0] as usize..ends[1] as usize {
                for (within, &value) in values[at * height * width..][..height * width].iter().enumerate() {
                    let across = indices[at].saturating_mul(width as i64).saturating_add((within % width) as i64);
                    let along = (line * height + within / width) as i64;
                    self.push(matrix, if by_columns { (across, along) } else { (along, across) }, value)?;
                }
            }
        }
        Ok(())
    }

    fn coordinates<T: Scalar>(&mut self, matrix: &mut Triplets<T>, count: usize) -> Result<()> {
        let is_joined = self.archive.has("coords");
        let (first, len) = if is_joined { ("coords", count.saturating_mul(2)) } else { ("row", count) };
        self.check_len(first, len)?;
        let (values, rows) = (self.values(matrix)?, self.integers(first, len)?);
        let apart = if is_joined { Vec::new() } else { self.integers("col", count)? };
        let places = rows.iter().copied().zip(rows[count..].iter().copied().chain(apart));
        places.zip(values).try_for_each(|(place, value)| self.push(matrix, place, value))
    }

    /// A diagonal is indexed by column. Its zeros and what lies outside the matrix are padding.
    fn diagonals<T: Scalar>(&mut self, matrix: &mut Triplets<T>, [count, length]: [usize; 2]) -> Result<()> {
        let (offsets, values) = (self.integers("offsets", count)?, self.values(matrix)?);
        for (diagonal, offset) in values.chunks(length.max(1)).zip(offsets) {
            for (&value, column) in diagonal.iter().zip(0..matrix.columns() as i64) {
                let row = column.saturating_sub(offset);
                if value != T::ZERO && (0..matrix.rows() as i64).contains(&row) {
                    self.push(matrix, (row, column), value)?;
                }
            }
        }
        Ok(())
    }
}

fn check_place<T: Scalar>(origin: &Origin, matrix: &Triplets<T>, (row, column): (i64, i64)) -> Result<()> {
    let (rows, columns) = (matrix.rows(), matrix.columns());
    if (0..rows as i64).contains(&row) && (0..columns as i64).contains(&column) {
        return Ok(());
    }
    Err(origin.fault(None, format!("entry ({row}, {column}) is outside this {rows} x {columns} matrix")))
}

fn visit_integers(array: Npy<&mut dyn Read>, origin: &Origin, take: &mut dyn FnMut(i64) -> Result<()>) -> Result<()> {
    array.visit_numbers(origin, |value| match value.re.fract() == 0.0 && value.im == 0.0 {
        true => take(value.re as i64),
        false => Err(origin.fault(None, format!("{} is not a whole number", value.re))),
    })
}

/// The elements of an array whose first index changes fastest, with the last changing fastest.
fn by_rows<V: Copy>(shape: &[u64], values: &[V]) -> Result<Vec<V>> {
    let stored_at = |index: usize| {
        let (mut rest, mut place) = (index, 0);
        for &extent in shape.iter().rev() {
            place = place * extent as usize + rest % extent as usize;
            rest /= extent as usize;
        }
        place
    };
    let mut ordered = Vec::new();
    reserve(&mut ordered, values.len())?;
    ordered.extend((0..values.len()).map(|index| values[stored_at(index)]));
    Ok(ordered)
}

/// Writes CSR arrays. The matrix is sorted and has no repeats.
pub(super) fn write<T: Scalar>(out: &mut dyn Write, matrix: &Triplets<T>) -> io::Result<()> {
    let (rows, columns, entries) = (matrix.rows(), matrix.columns(), &matrix.entries);
    let mut archive = ZipWriter::new_stream(out);
    let options = SimpleFileOptions::default().compression_level(Some(3)).large_file(true);
    let mut member = |name: &str, contents: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>| {
        archive.start_file(format!("{name}.npy"), options)?;
        let mut buffered = io::BufWriter::with_capacity(1 << 16, &mut archive);
        contents(&mut buffered)?;
        buffered.into_inner().map(drop).map_err(io::IntoInnerError::into_error)
    };
    // SciPy takes 32-bit indices wherever they are enough.
    let is_narrow = rows.max(columns).max(entries.len()) <= i32::MAX as usize;
    let indices = |out: &mut dyn Write, len: usize, values: &mut dyn Iterator<Item = usize>| match is_narrow {
        true => npy::write_shaped(out, &[len as u64], values.map(|index| index as i32)),
        false => npy::write_shaped(out, &[len as u64], values.map(|index| index as i64)),
    };
    member("format", &mut |out| npy::write_name(out, "csr"))?;
    member("shape", &mut |out| npy::write_shaped(out, &[2], [rows as i64, columns as i64].into_iter()))?;
    member("indptr", &mut |out| indices(out, rows + 1, &mut matrix.row_offsets()))?;
    member("indices", &mut |out| indices(out, entries.len(), &mut entries.iter().map(|entry| entry.column as usize)))?;
    member("data", &mut |out| npy::write(out, entries.iter().map(|entry| entry.value)))?;
    archive.finish()?;
    Ok(())
}
