//! A sparse matrix on the host, as a list of entries.

use std::borrow::Cow;

use rayon::prelude::*;

use crate::error::{check_length, check_limit};
use crate::{Error, Result, Scalar};

/// A sparse matrix on the host: a list of `(row, column, value)` entries, counted from 0.
///
/// Entries may come in any order. Those at the same place add up.
///
/// ```
/// let mut a = lanework::io::Triplets::new(2, 2)?;
/// a.push(1, 1, 4.0)?;
/// a.push(0, 0, 1.0)?;
/// a.push(0, 0, 2.0)?;
/// a.sum_duplicates();
/// assert_eq!(a.iter().collect::<Vec<_>>(), [(0, 0, 3.0), (1, 1, 4.0)]);
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Triplets<T> {
    rows: usize,
    columns: usize,
    /// Every entry is inside the matrix.
    pub(crate) entries: Vec<Entry<T>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Entry<T> {
    pub(crate) row: u32,
    pub(crate) column: u32,
    pub(crate) value: T,
}

impl<T> Entry<T> {
    /// Orders entries by row and then by column.
    fn place(&self) -> u64 {
        u64::from(self.row) << 32 | u64::from(self.column)
    }
}

impl<T: Scalar> Triplets<T> {
    /// The most rows or columns of a matrix, and the most entries that a file may declare.
    pub const LARGEST: usize = u32::MAX as usize;

    /// A matrix with no entries.
    pub fn new(rows: usize, columns: usize) -> Result<Self> {
        check_limit("rows of a matrix", rows as u64, Self::LARGEST as u64)?;
        check_limit("columns of a matrix", columns as u64, Self::LARGEST as u64)?;
        Ok(Self { rows, columns, entries: Vec::new() })
    }

    /// The entries of compressed rows: row `i` has those from `offsets[i]` to `offsets[i + 1]`, in any order.
    pub fn from_csr(columns: usize, offsets: &[u32], column_indices: &[u32], values: &[T]) -> Result<Self> {
        check_length("the list of values", values.len(), column_indices.len())?;
        if offsets.first() != Some(&0) || offsets.last().map(|&end| end as usize) != Some(values.len()) {
            return Err(Error::invalid(format!(
                "the row offsets must run from 0 to the number of entries, {}",
                values.len()
            )));
        }
        if let Some(row) = offsets.windows(2).position(|pair| pair[0] > pair[1]) {
            return Err(Error::invalid(format!(
                "row {row} (counting from 0) ends before it starts; the offsets must not decrease"
            )));
        }
        let mut matrix = Self::new(offsets.len() - 1, columns)?;
        matrix.entries.reserve(values.len());
        for (row, pair) in offsets.windows(2).enumerate() {
            (pair[0] as usize..pair[1] as usize)
                .try_for_each(|k| matrix.push(row, column_indices[k] as usize, values[k]))?;
        }
        Ok(matrix)
    }

    /// A matrix with these `(row, column, value)` entries.
    pub fn from_entries(
        rows: usize,
        columns: usize,
        entries: impl IntoIterator<Item = (usize, usize, T)>,
    ) -> Result<Self> {
        let mut matrix = Self::new(rows, columns)?;
        entries.into_iter().try_for_each(|(row, column, value)| matrix.push(row, column, value))?;
        Ok(matrix)
    }

    /// Adds an entry.
    pub fn push(&mut self, row: usize, column: usize, value: T) -> Result<()> {
        let Self { rows, columns, .. } = *self;
        if row >= rows || column >= columns {
            return Err(Error::shape(format!(
                "entry ({row}, {column}), counting from 0, is outside this {rows} x {columns} matrix"
            )));
        }
        self.entries.push(Entry { row: row as u32, column: column as u32, value });
        Ok(())
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The number of entries, counting repeats and stored zeros.
    pub fn entries(&self) -> usize {
        self.entries.len()
    }

    /// The entries as `(row, column, value)`.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, usize, T)> + Clone + '_ {
        self.entries.iter().map(|entry| (entry.row as usize, entry.column as usize, entry.value))
    }

    /// Sorts the entries by row and column, and adds up those at the same place in the order given.
    /// A sum of zero stays as an entry.
    pub fn sum_duplicates(&mut self) {
        if self.is_sorted_without_duplicates() {
            return;
        }
        self.entries.par_sort_by_key(Entry::place);
        self.entries.dedup_by(|later, kept| {
            let repeats = later.place() == kept.place();
            if repeats {
                kept.value = kept.value + later.value;
            }
            repeats
        });
    }

    /// The matrix after [`sum_duplicates`](Self::sum_duplicates), unless an entry is not finite.
    pub(crate) fn checked_and_sorted(&self) -> Result<Cow<'_, Self>> {
        let sorted = self.summed();
        if let Some(Entry { row, column, .. }) =
            sorted.entries.iter().find(|entry| !entry.value.to_complex().is_finite())
        {
            return Err(Error::NonFinite {
                message: format!("entry ({row}, {column}), counting from 0, is not finite"),
            });
        }
        Ok(sorted)
    }

    /// Where each row starts among entries that are sorted by row, and then their number.
    pub(crate) fn row_offsets(&self) -> impl Iterator<Item = usize> + '_ {
        (0..=self.rows).scan(0, |start, row| {
            *start += self.entries[*start..].iter().take_while(|entry| (entry.row as usize) < row).count();
            Some(*start)
        })
    }

    pub(crate) fn is_sorted_without_duplicates(&self) -> bool {
        self.entries.par_windows(2).all(|pair| pair[0].place() < pair[1].place())
    }
}
