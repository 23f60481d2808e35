//! Checking a user's arrays on the device.

use super::csr::{check_entries_fit, check_vectors_fit};
use super::pattern::Pattern;
use super::{Assembly, Csr, Value};
use crate::error::check_length;
use crate::gpu::{Kernel, Sections, block_on};
use crate::scalar::REALS;
use crate::{Error, Real, Recorder, Result, Scalar, View};

pub(super) static DISORDER: Kernel = Kernel::new("sparse/index/disorder");
pub(super) static MAGNITUDES: Kernel = Kernel::new("sparse/convert/magnitudes").types(&[REALS]);

impl<T: Value> Csr<T> {
    /// Checks and copies compressed rows that are on the device, and waits for that. Row `i` has the entries from
    /// `offsets[i]` to `offsets[i + 1]`.
    ///
    /// Rows are sorted if they need it, and entries at one place add up. Offsets that don't rise from 0 to the number
    /// of entries, or a column outside the matrix, are an error that names the first such place.
    ///
    /// ```
    /// use lanework::sparse::Csr;
    ///
    /// let gpu = lanework::Gpu::open()?;
    /// let a = Csr::from_arrays(2, &gpu.upload(&[0, 2])?, &gpu.upload(&[1, 0])?, &gpu.upload(&[7, 8])?)?;
    /// assert_eq!(a.values().to_vec()?, [8, 7]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    pub fn from_arrays<'v>(
        columns: usize,
        offsets: impl Into<View<'v, u32>>,
        column_indices: impl Into<View<'v, u32>>,
        values: impl Into<View<'v, T>>,
    ) -> Result<Self> {
        block_on(Self::from_arrays_async(columns, offsets, column_indices, values))
    }

    /// [`from_arrays`](Self::from_arrays) for [a browser](crate#in-a-browser).
    pub async fn from_arrays_async<'v>(
        columns: usize,
        offsets: impl Into<View<'v, u32>>,
        column_indices: impl Into<View<'v, u32>>,
        values: impl Into<View<'v, T>>,
    ) -> Result<Self> {
        let (offsets, indices, values) = (offsets.into(), column_indices.into(), values.into());
        check_length("the array of values", values.len(), indices.len())?;
        let rows = offsets.len().saturating_sub(1);
        check_vectors_fit::<T>(offsets.gpu(), rows, columns)?;
        check_entries_fit::<T>(offsets.gpu(), indices.len())?;
        let mut rec = offsets.gpu().record();
        if check_rows(&mut rec, columns, offsets, indices).await? {
            let (offsets, indices, values) = (rec.copied(offsets)?, rec.copied(indices)?, rec.copied(values)?);
            return Ok(Self { pattern: Pattern::measured(&mut rec, columns, offsets, indices).await?, values });
        }
        let entry_rows = rec.entry_rows(offsets, indices.len())?;
        Assembly::sort(&mut rec, (rows, columns), entry_rows.view(), indices).await?.matrix(values)
    }

    /// Waits for the first entry with a finite part that is greater in magnitude than `largest`.
    pub(super) async fn first_above(&self, largest: f32) -> Result<Option<(usize, usize)>> {
        let entry = match T::WGSL.real_part().bytes {
            4 => first_part(self.values().cast::<f32>(), Some(largest)).await?,
            _ => first_part(self.values().cast::<f64>(), Some(largest.into())).await?,
        };
        self.place_of_part(entry).await
    }

    async fn place_of_part(&self, part: Option<usize>) -> Result<Option<(usize, usize)>> {
        let Some(part) = part else { return Ok(None) };
        let parts_in_value = size_of::<T>() / T::WGSL.real_part().bytes;
        place_of(&self.pattern, part / parts_in_value).await.map(Some)
    }
}

impl<T: Scalar> Csr<T> {
    /// Waits for the row and the column of the first entry that is an infinity or a NaN.
    pub fn find_non_finite(&self) -> Result<Option<(usize, usize)>> {
        block_on(async { self.place_of_part(first_part(self.values().cast::<T::Real>(), None).await?).await })
    }

    /// Waits, and fails if an entry is an infinity or a NaN.
    pub(crate) fn check_finite(&self) -> Result<()> {
        let Some((row, column)) = self.find_non_finite()? else { return Ok(()) };
        let message = format!("entry ({row}, {column}) of the matrix, counting from 0, is an infinity or a NaN");
        Err(Error::NonFinite { message })
    }
}

/// Waits for the index of the first value that is an infinity or a NaN.
pub(crate) fn find_non_finite<T: Scalar>(values: View<'_, T>) -> Result<Option<usize>> {
    let part = block_on(first_part(values.cast::<T::Real>(), None))?;
    Ok(part.map(|part| part / (size_of::<T>() / size_of::<T::Real>())))
}

/// Fails unless the arrays are compressed rows, and says whether the columns ascend within each.
async fn check_rows(
    rec: &mut Recorder<'_>,
    width: usize,
    offsets: View<'_, u32>,
    columns: View<'_, u32>,
) -> Result<bool> {
    let entries = columns.len();
    if offsets.is_empty()
        || rec.wait_for_async(offsets.element(0)).await? != [0]
        || rec.wait_for_async(offsets.element(offsets.len() - 1)).await? != [entries as u32]
    {
        return Err(Error::invalid(format!("the row offsets must run from 0 to the number of entries, {entries}")));
    }
    if let Some((place, offset)) = rec.first_misfit(offsets, entries + 1, true).await? {
        let fault = if offset as usize > entries { "past the last entry" } else { "before it starts" };
        return Err(Error::invalid(format!("row {} (counting from 0) ends at offset {offset}, {fault}", place - 1)));
    }
    if let Some((entry, column)) = rec.first_misfit(columns, width, false).await? {
        let rows = offsets.len() - 1;
        return Err(Error::shape(format!(
            "entry {entry} has column {column}, counting from 0, which is outside this {rows} x {width} matrix"
        )));
    }
    let disorder = rec
        .first_fault(|rec, fault| {
            let launch = rec.launch(DISORDER.plain()).read("a_offsets", offsets).read("a_columns", columns);
            launch.write("fault", fault).invocations(entries)
        })
        .await?;
    Ok(disorder.is_none())
}

/// The first number that is finite and above `largest`, or without that, the first that is not finite.
async fn first_part<R: Real>(numbers: View<'_, R>, largest: Option<R>) -> Result<Option<usize>> {
    for section in Sections::new(numbers.len()).of(numbers, 1) {
        let first = numbers
            .gpu()
            .record()
            .first_fault(|rec, fault| {
                let launch = rec.launch(MAGNITUDES.of::<R>()).flag("wants_large", largest.is_some());
                let launch =
                    launch.param("largest", largest.unwrap_or(R::ZERO)).read("numbers", numbers.rows(&section, 1)?);
                launch.write("fault", fault).invocations(section.len())
            })
            .await?;
        if let Some(first) = first {
            return Ok(Some(section.start + first));
        }
    }
    Ok(None)
}

async fn place_of(pattern: &Pattern, entry: usize) -> Result<(usize, usize)> {
    let mut rec = pattern.gpu().record();
    let next = rec.filled(entry as u32 + 1, 1)?;
    let rows_started = rec.ranks(pattern.offsets.view(), next.view())?;
    let row = rec.wait_for_async(rows_started.view()).await?[0] - 1;
    Ok((row as usize, rec.wait_for_async(pattern.columns.view().element(entry)).await?[0] as usize))
}
