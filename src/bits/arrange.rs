//! New matrices from the entries of others.

use std::ops::RangeBounds;

use super::block::{Source, Target};
use super::place::{Operation, Placement};
use super::sections::{item_sections, row_sections, sections};
use super::transpose::transpose;
use super::{BitMatrix, Triangle};
use crate::gpu::{Kernel, resolve};
use crate::{Error, Recorder, Result, View};

pub(super) static SELECT_ROWS: Kernel = Kernel::new("bits/select_rows");
pub(super) static SELECT_COLUMNS: Kernel = Kernel::new("bits/select_columns");
pub(super) static KRONECKER: Kernel = Kernel::new("bits/kronecker");

impl BitMatrix {
    /// Records making the transpose.
    ///
    /// ```
    /// use lanework::bits::{BitMatrix, HostBitMatrix};
    ///
    /// let gpu = lanework::Gpu::open()?;
    /// let (row, mut rec) = (BitMatrix::new(&gpu, &HostBitMatrix::from_words(1, 3, &[0b101])?)?, gpu.record());
    /// let column = BitMatrix::stack(&mut rec, &[&row, &row])?.submatrix(&mut rec, 1.., 1..)?.transpose(&mut rec)?;
    /// rec.submit()?;
    /// assert_eq!(Vec::from_iter(column.to_host()?.ones()), [(1, 0)]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    pub fn transpose(&self, rec: &mut Recorder<'_>) -> Result<Self> {
        let mut result = Self::zeros(rec.gpu(), self.columns(), self.rows())?;
        transpose(rec, self.source(), result.target())?;
        Ok(result)
    }

    /// Records copying a range of the rows and columns.
    pub fn submatrix(
        &self,
        rec: &mut Recorder<'_>,
        rows: impl RangeBounds<usize>,
        columns: impl RangeBounds<usize>,
    ) -> Result<Self> {
        let (rows, columns) = (resolve(rows, self.rows(), "rows")?, resolve(columns, self.columns(), "columns")?);
        let mut result = Self::zeros(rec.gpu(), rows.len(), columns.len())?;
        Placement::new(Operation::Copy).block(rec, self.source().rows(rows).columns(columns), result.target())?;
        Ok(result)
    }

    /// Records overwriting the entries from `(row, column)` on with all of `part`.
    pub fn set_submatrix(&mut self, rec: &mut Recorder<'_>, row: usize, column: usize, part: &Self) -> Result<()> {
        let rows = resolve(row..row.saturating_add(part.rows()), self.rows(), "rows")?;
        let columns = resolve(column..column.saturating_add(part.columns()), self.columns(), "columns")?;
        Placement::new(Operation::Copy).block(rec, part.source(), self.target().rows(rows).columns(columns))
    }

    /// Records copying the diagonal and one side of it. The other side is zero.
    pub fn triangle(&self, rec: &mut Recorder<'_>, triangle: Triangle) -> Result<Self> {
        let (mut result, copy) =
            (Self::zeros(rec.gpu(), self.rows(), self.columns())?, Placement::new(Operation::Copy));
        let placement = if triangle == Triangle::Upper { copy.upper(0) } else { copy.lower(0) };
        placement.block(rec, self.source(), result.target())?;
        Ok(result)
    }

    /// Records placing matrices one below another.
    pub fn stack(rec: &mut Recorder<'_>, parts: &[&Self]) -> Result<Self> {
        let columns = common_size(parts, "columns", Self::columns)?;
        let mut result = Self::zeros(rec.gpu(), total_size(parts, Self::rows), columns)?;
        let mut row = 0;
        for part in parts {
            result.set_submatrix(rec, row, 0, part)?;
            row += part.rows();
        }
        Ok(result)
    }

    /// Records placing matrices side by side.
    pub fn concatenate(rec: &mut Recorder<'_>, parts: &[&Self]) -> Result<Self> {
        let rows = common_size(parts, "rows", Self::rows)?;
        let mut result = Self::zeros(rec.gpu(), rows, total_size(parts, Self::columns))?;
        let mut column = 0;
        for part in parts {
            result.set_submatrix(rec, 0, column, part)?;
            column += part.columns();
        }
        Ok(result)
    }

    /// Records making the matrix whose row `i` is row `rows[i]` of this one, as a permutation does.
    /// Indices may repeat, and one that is out of range gives zeros.
    pub fn select_rows<'v>(&self, rec: &mut Recorder<'_>, rows: impl Into<View<'v, u32>>) -> Result<Self> {
        let rows = rows.into();
        let mut result = Self::zeros(rec.gpu(), rows.len(), self.columns())?;
        select_rows(rec, self.source(), rows, result.target())?;
        Ok(result)
    }

    /// Records making the matrix whose column `j` is column `columns[j]` of this one, as a permutation does.
    /// Indices may repeat, and one that is out of range gives zeros.
    pub fn select_columns<'v>(&self, rec: &mut Recorder<'_>, columns: impl Into<View<'v, u32>>) -> Result<Self> {
        let columns = columns.into();
        let mut result = Self::zeros(rec.gpu(), self.rows(), columns.len())?;
        select_columns(rec, self.source(), columns, 0, result.target())?;
        Ok(result)
    }

    /// Records making the Kronecker product, which has a copy of `other` in the place of each one.
    pub fn kronecker(&self, rec: &mut Recorder<'_>, other: &Self) -> Result<Self> {
        let rows = self.rows().saturating_mul(other.rows());
        let columns = self.columns().saturating_mul(other.columns());
        let mut result = Self::zeros(rec.gpu(), rows, columns)?;
        // Each row of this matrix makes one item of the result.
        for own_rows in row_sections(&[self.source()]) {
            let a = self.source().split(self.rows()).items(own_rows.clone());
            let (b, mut product) =
                (other.source().repeated(own_rows.len()), result.target().split(self.rows()).items(own_rows));
            for section in sections(&[product.source(), b]) {
                rec.launch(KRONECKER.plain())
                    .steps(32)
                    .size("columns", columns)
                    .size("b_columns", other.columns())
                    .read_words("a", a.items(section.items.clone()))
                    .read_words("b", b.section(&section))
                    .write_words("product", product.target().section(&section))
                    .cells(section.items.len(), section.rows.len(), columns.div_ceil(32))?;
            }
        }
        Ok(result)
    }
}

fn common_size(parts: &[&BitMatrix], what: &str, size: fn(&BitMatrix) -> usize) -> Result<usize> {
    let first = parts.first().map_or(0, |part| size(part));
    match parts.iter().position(|part| size(part) != first) {
        None => Ok(first),
        Some(index) => Err(Error::shape(format!(
            "part {index} (counting from 0) has {} {what}, but the first part has {first}",
            size(parts[index])
        ))),
    }
}

fn total_size(parts: &[&BitMatrix], size: fn(&BitMatrix) -> usize) -> usize {
    parts.iter().fold(0, |total, part| total.saturating_add(size(part)))
}

/// `chosen` has an index for each row of each item of the destination.
pub(super) fn select_rows(
    rec: &mut Recorder<'_>,
    source: Source<'_>,
    chosen: View<'_, u32>,
    mut destination: Target<'_>,
) -> Result<()> {
    let area = destination.area;
    if source.area.rows == 0 {
        return Placement::new(Operation::Copy).zeros(rec, destination);
    }
    for items in item_sections(&[destination.source(), source]) {
        let (source, mut destination) = (source.items(items.clone()), destination.target().items(items.clone()));
        for rows in row_sections(&[destination.source()]) {
            let chosen = chosen.slice(items.start * area.rows + rows.start..(items.end - 1) * area.rows + rows.end)?;
            for source_rows in row_sections(&[source]) {
                rec.launch(SELECT_ROWS.plain())
                    .size("first_source_row", source_rows.start)
                    .size("source_rows", source_rows.len())
                    .read("chosen", chosen)
                    .read_packs("source", source.rows(source_rows))
                    .write_packs("destination", destination.target().rows(rows.clone()))
                    .cells(items.len(), rows.len(), area.packs())?;
            }
        }
    }
    Ok(())
}

/// Each item's indices are `stride` after the last one's. The destination is whole matrices, and its padding is
/// written too.
pub(super) fn select_columns(
    rec: &mut Recorder<'_>,
    source: Source<'_>,
    chosen: View<'_, u32>,
    stride: usize,
    mut destination: Target<'_>,
) -> Result<()> {
    let area = destination.area;
    for section in sections(&[destination.source(), source]) {
        rec.launch(SELECT_COLUMNS.plain())
            .steps(64)
            .size("source_rows", section.rows.len())
            .size("source_columns", source.area.columns)
            .size("columns", area.columns)
            .size("chosen_stride", stride)
            .read(
                "chosen",
                chosen.within(section.items.start * stride..(section.items.end - 1) * stride + area.columns),
            )
            .read_words("source", source.section(&section))
            .write_words("destination", destination.target().section(&section))
            .cells(section.items.len(), section.rows.len().div_ceil(4), 4 * area.packs())?;
    }
    Ok(())
}
