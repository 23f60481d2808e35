//! The diagonal, a row or a column, as a dense vector.

use super::sections::Section;
use super::{Csr, Value};
use crate::error::check_length;
use crate::gpu::{Kernel, block_on};
use crate::scalar::SCALARS;
use crate::{Array, Error, Recorder, Result, Scalar, ViewMut};

pub(super) static LINE: Kernel = Kernel::new("sparse/edit/line");
pub(super) static INVERT: Kernel = Kernel::new("sparse/edit/invert").types(&[SCALARS]);

impl<T: Value> Csr<T> {
    /// Records writing the diagonal, which is as long as the shorter side, with zeros where there is no entry.
    pub fn diagonal<'v>(&self, rec: &mut Recorder<'_>, output: impl Into<ViewMut<'v, T>>) -> Result<()> {
        let output = output.into();
        check_length("the array for the diagonal", output.len(), self.rows().min(self.columns()))?;
        self.line(rec, [0, 0], [1, 1], output)
    }

    /// Records writing a row, with zeros where there is no entry.
    pub fn row<'v>(&self, rec: &mut Recorder<'_>, row: usize, output: impl Into<ViewMut<'v, T>>) -> Result<()> {
        let output = output.into();
        self.check_inside("row", row, self.rows())?;
        check_length("the array for the row", output.len(), self.columns())?;
        self.line(rec, [row, 0], [0, 1], output)
    }

    /// Records writing a column, with zeros where there is no entry.
    pub fn column<'v>(&self, rec: &mut Recorder<'_>, column: usize, output: impl Into<ViewMut<'v, T>>) -> Result<()> {
        let output = output.into();
        self.check_inside("column", column, self.columns())?;
        check_length("the array for the column", output.len(), self.rows())?;
        self.line(rec, [0, column], [1, 0], output)
    }

    pub(super) fn check_inside(&self, axis: &str, index: usize, limit: usize) -> Result<()> {
        if index < limit {
            return Ok(());
        }
        let (rows, columns) = (self.rows(), self.columns());
        Err(Error::shape(format!("{axis} {index}, counting from 0, is outside this {rows} x {columns} matrix")))
    }

    /// Records writing the values at the places `first`, `first + step` and so on. Each of those is a row and a column.
    fn line(
        &self,
        rec: &mut Recorder<'_>,
        first: [usize; 2],
        step: [usize; 2],
        mut output: ViewMut<'_, T>,
    ) -> Result<()> {
        let (is_split, whole) = (self.pattern.is_split(size_of::<T>()), [Section::whole(&self.pattern)]);
        if is_split {
            rec.fill(&mut output, T::ZERO)?;
        }
        for Section { rows, entries, pattern } in if is_split { self.pattern.sections()? } else { &whole } {
            let places = match step[0] {
                0 if rows.contains(&first[0]) => 0..output.len(),
                0 => continue,
                _ => rows.start.min(output.len())..rows.end.min(output.len()),
            };
            pattern
                .launch(rec, &LINE)
                .param("first_row", first[0].saturating_sub(rows.start) as u32)
                .param("first_column", (first[1] + places.start * step[1]) as u32)
                .param("row_step", step[0] as u32)
                .param("column_step", step[1] as u32)
                .param("element_words", size_of::<T>() as u32 / 4)
                .flag("skips_absent", is_split)
                .read("values", self.values().rows(entries, 1)?.cast::<u32>())
                .write("output", output.rows_mut(&places, 1)?.cast::<u32>())
                .invocations(places.len())?;
        }
        Ok(())
    }
}

impl<T: Scalar> Csr<T> {
    /// The reciprocals of the diagonal. It waits, and a zero or missing entry is [`Error::ZeroDiagonal`].
    pub fn inverse_diagonal(&self) -> Result<Array<T>> {
        block_on(self.inverse_diagonal_async())
    }

    /// [`inverse_diagonal`](Self::inverse_diagonal) for [a browser](crate#in-a-browser).
    pub async fn inverse_diagonal_async(&self) -> Result<Array<T>> {
        let rec = &mut self.gpu().record();
        let mut inverse = self.own_diagonal(rec)?;
        match rec.invert(&mut inverse).await? {
            Some(row) => Err(Error::ZeroDiagonal { row }),
            None => Ok(inverse),
        }
    }

    /// Records writing the diagonal into a new array.
    pub(crate) fn own_diagonal(&self, rec: &mut Recorder<'_>) -> Result<Array<T>> {
        let mut diagonal = rec.unwritten(self.rows().min(self.columns()))?;
        self.diagonal(rec, &mut diagonal)?;
        Ok(diagonal)
    }

    /// Records writing the sum of each row into a new array.
    pub(crate) fn row_sums(&self, rec: &mut Recorder<'_>) -> Result<Array<T>> {
        let (ones, mut sums) = (rec.filled(T::ONE, self.columns())?, rec.unwritten(self.rows())?);
        self.multiply_add(rec, T::ONE, &ones, T::ZERO, &mut sums)?;
        Ok(sums)
    }
}

impl Recorder<'_> {
    /// Replaces each element but the zeros by its reciprocal, and waits for the place of the first zero.
    pub(crate) async fn invert<T: Scalar>(&mut self, values: &mut Array<T>) -> Result<Option<usize>> {
        let len = values.len();
        self.first_fault(|rec, fault| {
            rec.launch(INVERT.of::<T>()).write("values", values).write("fault", fault).invocations(len)
        })
        .await
    }
}
