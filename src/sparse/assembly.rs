//! Building compressed rows from triplets on the device.

use std::fmt;
use std::sync::Arc;

use super::csr::check_vectors_fit;
use super::indices::index_sort;
use super::pattern::{Pattern, Profile};
use super::product::{Operands, Values, multiply};
use super::{Csr, Value};
use crate::error::check_length;
use crate::gpu::{Kernel, block_on};
use crate::primitives::gather;
use crate::{Error, Recorder, Result, View, ViewMut};

pub(super) static HEADS: Kernel = Kernel::new("sparse/index/heads");

/// The pattern that a list of triplets makes, and where each triplet goes in it.
///
/// The triplets may come in any order, and those at one place add up. They are sorted once, so new values for the
/// same places cost one pass.
///
/// ```
/// use lanework::sparse::Assembly;
///
/// let gpu = lanework::Gpu::open()?;
/// let assembly = Assembly::new(2, 2, &gpu.upload(&[1, 0, 1])?, &gpu.upload(&[1, 0, 1])?)?;
/// let mut a = assembly.matrix(&gpu.upload(&[1.0f32, 2.0, 3.0])?)?;
/// assert_eq!(a.values().to_vec()?, [2.0, 4.0]);
///
/// let mut rec = gpu.record();
/// assembly.update(&mut rec, &gpu.upload(&[5.0, 6.0, 7.0])?, &mut a)?;
/// rec.submit()?;
/// assert_eq!(a.values().to_vec()?, [6.0, 12.0]);
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct Assembly {
    pub(super) pattern: Arc<Pattern>,
    /// A row for each entry, and a column for each triplet that goes to it. Assembling is a product with this.
    sums: Arc<Pattern>,
}

impl Assembly {
    /// Sorts the places of the triplets of a `rows` × `columns` matrix, and waits for that.
    /// An index outside the matrix is an error that names it.
    pub fn new<'v>(
        rows: usize,
        columns: usize,
        row_indices: impl Into<View<'v, u32>>,
        column_indices: impl Into<View<'v, u32>>,
    ) -> Result<Self> {
        block_on(Self::new_async(rows, columns, row_indices, column_indices))
    }

    /// [`new`](Self::new) for [a browser](crate#in-a-browser).
    pub async fn new_async<'v>(
        rows: usize,
        columns: usize,
        row_indices: impl Into<View<'v, u32>>,
        column_indices: impl Into<View<'v, u32>>,
    ) -> Result<Self> {
        let (row_indices, column_indices) = (row_indices.into(), column_indices.into());
        check_length("the array of column indices", column_indices.len(), row_indices.len())?;
        check_vectors_fit::<i32>(row_indices.gpu(), rows, columns)?;
        let mut rec = row_indices.gpu().record();
        for (indices, limit, axis) in [(row_indices, rows, "row"), (column_indices, columns, "column")] {
            if let Some((triplet, index)) = rec.first_misfit(indices, limit, false).await? {
                return Err(Error::shape(format!(
                    "triplet {triplet} has {axis} {index}, counting from 0, which is outside this {rows} x {columns} matrix"
                )));
            }
        }
        Self::sort(&mut rec, (rows, columns), row_indices, column_indices).await
    }

    /// Like [`new`](Self::new), for indices that are known to be inside the matrix.
    pub(crate) async fn sort(
        rec: &mut Recorder<'_>,
        (height, width): (usize, usize),
        rows: View<'_, u32>,
        columns: View<'_, u32>,
    ) -> Result<Self> {
        let triplets = rows.len();
        let mut order = rec.order_of(columns, width)?;
        let mut rows = rec.gathered(rows, order.view())?;
        index_sort(height).pairs(rec, &mut rows, &mut order)?;
        let (columns, mut heads) = (rec.gathered(columns, order.view())?, rec.scratch::<u32>(triplets + 1)?);
        let launch = rec.launch(HEADS.plain()).read("rows", &rows).read("columns", &columns);
        launch.write("flags", &mut heads).invocations(triplets + 1)?;

        let starts = rec.flagged(heads.view(), 0).await?;
        let firsts = starts.slice(..starts.len() - 1)?;
        let (rows, columns) = (rec.gathered(rows.view(), firsts)?, rec.gathered(columns.view(), firsts)?);
        let offsets = rec.offsets_of(rows.view(), height)?;
        Ok(Self {
            pattern: Pattern::measured(rec, width, offsets, columns).await?,
            sums: Pattern::new(
                triplets,
                starts,
                order,
                Profile { has_empty_rows: false, ..Profile::UNKNOWN },
                Vec::new(),
            ),
        })
    }

    /// The matrix that has these values for the triplets. The work is submitted, and nothing waits.
    pub fn matrix<'v, T: Value>(&self, values: impl Into<View<'v, T>>) -> Result<Csr<T>> {
        let mut rec = self.pattern.gpu().record();
        let mut matrix = Csr { pattern: self.pattern.clone(), values: rec.unwritten(self.pattern.entries())? };
        self.add_up(&mut rec, values.into(), matrix.values.view_mut())?;
        rec.submit()?;
        Ok(matrix)
    }

    /// Records putting new values for the triplets into a matrix that this assembly made.
    pub fn update<'v, T: Value>(
        &self,
        rec: &mut Recorder<'_>,
        values: impl Into<View<'v, T>>,
        matrix: &mut Csr<T>,
    ) -> Result<()> {
        if !Arc::ptr_eq(&self.pattern, &matrix.pattern) {
            return Err(Error::invalid("the matrix to update was not made by this assembly"));
        }
        self.add_up(rec, values.into(), matrix.values.view_mut())
    }

    fn add_up<T: Value>(&self, rec: &mut Recorder<'_>, values: View<'_, T>, entries: ViewMut<'_, T>) -> Result<()> {
        check_length("the array of the triplets' values", values.len(), self.sums.width)?;
        if entries.len() == values.len() {
            return gather(rec, values, &self.sums.columns, entries);
        }
        multiply(rec, self.sums.schedule(T::WGSL)?, Values::Ones, Operands::plain(values, entries))
    }
}

impl fmt::Debug for Assembly {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { pattern, sums } = self;
        write!(
            f,
            "Assembly[{} x {}, {} entries of {} triplets]",
            pattern.rows(),
            pattern.width,
            pattern.entries(),
            sums.width
        )
    }
}
