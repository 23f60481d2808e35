//! A packed matrix of bits on the host.

use std::fmt::{self, Write};

use super::block::pitch;
use crate::error::{check_length, check_limit};
use crate::{Error, Result};

/// A matrix of bits on the host. Its rows are packed into 32-bit words, lowest bit first.
///
/// ```
/// let mut a = lanework::bits::HostBitMatrix::zeros(2, 3)?;
/// a.set(0, 2, true)?;
/// a.swap_rows(0, 1)?;
/// assert_eq!(a.to_string(), "000\n001\n");
/// assert_eq!(a.row(1), Some(&[0b100][..]));
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct HostBitMatrix {
    rows: usize,
    columns: usize,
    /// Laid out as on the device.
    pub(super) words: Vec<u32>,
}

/// The most bytes of a matrix, which is 370,000 bits square.
const MOST_BYTES: u64 = 16 << 30;

/// The words that hold a matrix, if it is within the limits.
pub(super) fn checked_words(rows: usize, columns: usize) -> Result<usize> {
    check_limit("rows of a bit matrix", rows as u64, HostBitMatrix::LARGEST as u64)?;
    check_limit("columns of a bit matrix", columns as u64, HostBitMatrix::LARGEST as u64)?;
    let bytes = rows as u64 * pitch(columns) as u64 * 4;
    check_limit(format_args!("bytes of a {rows} x {columns} bit matrix"), bytes, MOST_BYTES.min(isize::MAX as u64))?;
    Ok((bytes / 4) as usize)
}

impl HostBitMatrix {
    /// The most rows or columns of a bit matrix.
    pub const LARGEST: usize = i32::MAX as usize;

    /// A matrix of zeros.
    pub fn zeros(rows: usize, columns: usize) -> Result<Self> {
        let count = checked_words(rows, columns)?;
        let words = crate::io::zeros(count)?;
        Ok(Self { rows, columns, words })
    }

    /// The matrix whose entries are `entry(row, column)`, which is called row by row.
    pub fn from_fn(rows: usize, columns: usize, mut entry: impl FnMut(usize, usize) -> bool) -> Result<Self> {
        let mut matrix = Self::zeros(rows, columns)?;
        for (row, words) in matrix.words.chunks_mut(pitch(columns).max(1)).enumerate() {
            for column in 0..columns {
                words[column / 32] |= u32::from(entry(row, column)) << (column % 32);
            }
        }
        Ok(matrix)
    }

    /// A matrix from rows of `columns.div_ceil(32)` words each. Bits past the last column are ignored.
    pub fn from_words(rows: usize, columns: usize, words: &[u32]) -> Result<Self> {
        let mut matrix = Self::zeros(rows, columns)?;
        let width = columns.div_ceil(32);
        check_length("the list of words", words.len(), rows * width)?;
        if width > 0 {
            for (row, given) in matrix.words.chunks_mut(pitch(columns)).zip(words.chunks(width)) {
                row[..width].copy_from_slice(given);
                row[width - 1] &= u32::MAX >> (width * 32 - columns);
            }
        }
        Ok(matrix)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The words of a row, if there is one. Bits past the last column are zero.
    pub fn row(&self, row: usize) -> Option<&[u32]> {
        (row < self.rows).then(|| &self.words[row * pitch(self.columns)..][..self.columns.div_ceil(32)])
    }

    /// An entry, if it is inside the matrix.
    pub fn get(&self, row: usize, column: usize) -> Option<bool> {
        self.row(row).filter(|_| column < self.columns).map(|words| words[column / 32] >> (column % 32) & 1 == 1)
    }

    /// Sets an entry.
    pub fn set(&mut self, row: usize, column: usize, value: bool) -> Result<()> {
        let Self { rows, columns, .. } = *self;
        let before = self.get(row, column).ok_or_else(|| {
            Error::shape(format!("entry ({row}, {column}), counting from 0, is outside this {rows} x {columns} matrix"))
        })?;
        self.words[row * pitch(columns) + column / 32] ^= u32::from(before != value) << (column % 32);
        Ok(())
    }

    /// Exchanges two rows.
    pub fn swap_rows(&mut self, one: usize, other: usize) -> Result<()> {
        let (last, rows, pitch) = (one.max(other), self.rows, pitch(self.columns));
        if last >= rows {
            return Err(Error::shape(format!("row {last}, counting from 0, is outside a matrix of {rows} rows")));
        }
        for word in 0..pitch {
            self.words.swap(one * pitch + word, other * pitch + word);
        }
        Ok(())
    }

    /// The number of ones.
    pub fn count_ones(&self) -> u64 {
        self.words.iter().map(|word| u64::from(word.count_ones())).sum()
    }

    /// The `(row, column)` of each one, row by row.
    pub fn ones(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        let rows = self.words.chunks(pitch(self.columns).max(1)).enumerate();
        rows.flat_map(|(row, words)| set_bits(words).map(move |column| (row, column)))
    }

    /// Adds a row below the others.
    pub(super) fn push_row(&mut self, entries: &[bool]) -> Result<()> {
        debug_assert_eq!(entries.len(), self.columns);
        let (start, end) = (self.words.len(), checked_words(self.rows + 1, self.columns)?);
        crate::io::reserve(&mut self.words, end - start)?;
        let word = |entries: &[bool]| entries.iter().rev().fold(0, |word, &entry| word << 1 | u32::from(entry));
        self.words.extend(entries.chunks(32).map(word));
        self.words.resize(end, 0);
        self.rows += 1;
        Ok(())
    }
}

/// The positions of the ones in a row.
pub(super) fn set_bits(words: &[u32]) -> impl Iterator<Item = usize> + '_ {
    words.iter().enumerate().flat_map(|(index, &word)| {
        let remainders = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
        remainders.take_while(|&rest| rest != 0).map(move |rest| index * 32 + rest.trailing_zeros() as usize)
    })
}

/// Each row as a line of zeros and ones.
impl fmt::Display for HostBitMatrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for row in 0..self.rows {
            for column in 0..self.columns {
                f.write_char(if self.get(row, column) == Some(true) { '1' } else { '0' })?;
            }
            f.write_char('\n')?;
        }
        Ok(())
    }
}

impl fmt::Debug for HostBitMatrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "HostBitMatrix[{} x {}]", self.rows, self.columns)?;
        if self.rows.max(self.columns) <= 64 { write!(f, "\n{self}") } else { Ok(()) }
    }
}
