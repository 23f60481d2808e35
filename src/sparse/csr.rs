//! Compressed sparse rows: the format that matrices are built and changed in.

use std::fmt;
use std::sync::Arc;

use rayon::prelude::*;

use super::pattern::{Pattern, Profile};
use super::{Value, sections};
use crate::error::{check_length, check_limit};
use crate::gpu::block_on;
use crate::io::{Entry, Triplets, reserve};
use crate::{Array, ConvertsTo, Gpu, Result, Scalar, View, ViewMut};

/// A sparse matrix on the device, in compressed rows whose columns ascend.
///
/// The methods that take a [`Recorder`](crate::Recorder) never wait. Those that return a matrix with another pattern
/// submit their work and wait for its size. [`Matrix`](super::Matrix) holds the other formats.
///
/// ```
/// use lanework::sparse::Csr;
/// use lanework::{Operator, io::Triplets};
///
/// let gpu = lanework::Gpu::open()?;
/// // [[1, 2], [0, 3]]
/// let a = Csr::new(&gpu, &Triplets::from_csr(2, &[0, 2, 3], &[0, 1, 1], &[1.0f32, 2.0, 3.0])?)?;
/// let (x, mut y) = (gpu.upload(&[1.0, 10.0])?, gpu.zeros(2)?);
/// let mut rec = gpu.record();
/// a.apply(&mut rec, x.view(), y.view_mut())?;
/// rec.submit()?;
/// assert_eq!(y.to_vec()?, [21.0, 30.0]);
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct Csr<T> {
    pub(crate) pattern: Arc<Pattern>,
    pub(crate) values: Array<T>,
}

impl<T: Scalar> Csr<T> {
    /// Uploads a matrix, and never waits for a result. Entries at the same place are added up, and stored zeros are kept.
    pub fn new(gpu: &Gpu, matrix: &Triplets<T>) -> Result<Self> {
        // A matrix whose vectors cannot fit is refused before any host memory is spent on it.
        check_vectors_fit::<T>(gpu, matrix.rows(), matrix.columns())?;
        let sorted = matrix.summed();
        let entries = &sorted.entries;
        check_entries_fit::<T>(gpu, entries.len())?;

        let mut offsets = Vec::new();
        reserve(&mut offsets, matrix.rows() + 1)?;
        offsets.extend(sorted.row_offsets().map(|offset| offset as u32));
        let columns: Vec<_> = entries.par_iter().map(|entry| entry.column).collect();
        let pattern = upload_pattern(gpu, matrix.columns(), &offsets, &columns)?;
        Ok(Self { pattern, values: gpu.upload(&entries.par_iter().map(|entry| entry.value).collect::<Vec<_>>())? })
    }

    /// Waits, and returns the entries in order.
    pub fn to_triplets(&self) -> Result<Triplets<T>> {
        block_on(self.to_triplets_async())
    }

    /// [`to_triplets`](Self::to_triplets) for [a browser](crate#in-a-browser).
    pub async fn to_triplets_async(&self) -> Result<Triplets<T>> {
        let offsets = self.offsets().to_vec_async().await?;
        let rows = (0..).zip(offsets.windows(2)).flat_map(|(row, ends)| (ends[0]..ends[1]).map(move |_| row));
        let (columns, values) = (self.column_indices().to_vec_async().await?, self.values().to_vec_async().await?);
        let arrays = (rows.collect::<Vec<u32>>(), columns, values);
        let mut matrix = Triplets::new(self.rows(), self.columns())?;
        matrix.entries = arrays.into_par_iter().map(|(row, column, value)| Entry { row, column, value }).collect();
        Ok(matrix)
    }
}

impl<T: Value> Csr<T> {
    /// The identity matrix with `size` rows.
    pub fn identity(gpu: &Gpu, size: usize) -> Result<Self> {
        block_on(Self::identity_async(gpu, size))
    }

    /// [`identity`](Self::identity) for [a browser](crate#in-a-browser).
    pub async fn identity_async(gpu: &Gpu, size: usize) -> Result<Self> {
        let mut rec = gpu.record();
        let values = rec.filled(T::ONE, size)?;
        let (offsets, columns) = (rec.sequence(0, size + 1)?, rec.sequence(0, size)?);
        let profile = Profile { longest_row: size.min(1), has_empty_rows: false, gap_in_diagonal: None };
        let pattern = Pattern::profiled(&mut rec, size, offsets, columns, profile).await?;
        rec.submit()?;
        Ok(Self { pattern, values })
    }

    /// A matrix that shares this one's pattern, with a copy of `values` for its entries.
    pub fn with_values<'v, U: Value>(&self, values: impl Into<View<'v, U>>) -> Result<Csr<U>> {
        let (values, mut rec) = (values.into(), self.gpu().record());
        check_length("the array of values", values.len(), self.entries())?;
        let values = rec.copied(values)?;
        rec.submit()?;
        Ok(Csr { pattern: self.pattern.clone(), values })
    }

    /// The same matrix in another precision, with the pattern shared.
    pub fn rounded<U: Value>(&self) -> Result<Csr<U>>
    where
        T: ConvertsTo<U>,
    {
        let (mut values, mut rec) = (self.gpu().zeros(self.entries())?, self.gpu().record());
        rec.convert(&self.values, &mut values)?;
        rec.submit()?;
        Ok(Csr { pattern: self.pattern.clone(), values })
    }

    /// A matrix that shares this one's pattern and takes these values, one for each entry.
    pub(crate) fn holding(&self, values: Array<T>) -> Self {
        Self { pattern: self.pattern.clone(), values }
    }

    /// The same matrix in the same memory, which must not be written while this is in use.
    pub(crate) fn shared(&self) -> Self {
        self.holding(self.values.shared(0..self.entries()))
    }

    /// The device that holds the matrix.
    pub fn gpu(&self) -> &Gpu {
        self.pattern.gpu()
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.pattern.rows()
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.pattern.width
    }

    /// The number of stored entries.
    pub fn entries(&self) -> usize {
        self.values.len()
    }

    /// The first entry of each row, and then the number of entries.
    pub fn offsets(&self) -> View<'_, u32> {
        self.pattern.offsets.view()
    }

    /// The column of each entry.
    pub fn column_indices(&self) -> View<'_, u32> {
        self.pattern.columns.view()
    }

    /// The value of each entry.
    pub fn values(&self) -> View<'_, T> {
        self.values.view()
    }

    /// The value of each entry, for writing.
    pub fn values_mut(&mut self) -> ViewMut<'_, T> {
        self.values.view_mut()
    }
}

/// Fails unless the vectors of a matrix of this shape fit the device. Its indices then fit in 31 bits.
pub(super) fn check_vectors_fit<T: Value>(gpu: &Gpu, rows: usize, columns: usize) -> Result<()> {
    gpu.padded_bytes::<T>(rows.max(columns))?;
    check_limit("rows or columns of a matrix on the device", rows.max(columns) as u64, i32::MAX as u64)
}

/// Fails if a matrix of this shape has fewer entries than rows or columns, and a vector for it would take over 128 MiB
/// or a binding.
///
/// A tiny file can declare billions of empty rows, so call this before you spend memory on its vectors.
pub fn check_declared_size<T: Scalar>(gpu: &Gpu, (rows, columns): (usize, usize), entries: usize) -> Result<()> {
    let (length, offers) = (rows.max(columns), gpu.capabilities());
    if length <= entries {
        return Ok(());
    }
    check_limit(
        "bytes of a vector for a matrix with fewer entries than rows or columns",
        (length as u64).saturating_mul(size_of::<T>() as u64),
        offers.binding_bytes.min(offers.memory_bytes.unwrap_or(u64::MAX)).min(128 << 20),
    )
}

/// Fails unless this many entries fit the device, and their indices 31 bits.
pub(super) fn check_entries_fit<T: Value>(gpu: &Gpu, entries: usize) -> Result<()> {
    check_limit("entries of a matrix on the device", entries as u64, i32::MAX as u64)?;
    gpu.padded_bytes::<T>(entries).map(drop)
}

/// The host measures a pattern that it holds, so that an upload needs no read-back.
fn upload_pattern(gpu: &Gpu, width: usize, offsets: &[u32], columns: &[u32]) -> Result<Arc<Pattern>> {
    let rows = || offsets.par_windows(2).map(|ends| &columns[ends[0] as usize..ends[1] as usize]);
    let lacks_diagonal = |(index, row): (usize, &[u32])| index < width && row.binary_search(&(index as u32)).is_err();
    let profile = Profile {
        longest_row: rows().map(<[u32]>::len).max().unwrap_or(0),
        has_empty_rows: rows().any(<[u32]>::is_empty),
        gap_in_diagonal: rows().enumerate().position_first(lacks_diagonal),
    };
    Ok(Pattern::new(width, gpu.upload(offsets)?, gpu.upload(columns)?, profile, sections::cuts(gpu, offsets)))
}

impl<T: Value> fmt::Debug for Csr<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Csr<{}>[{} x {}, {} entries]", T::WGSL.name, self.rows(), self.columns(), self.entries())
    }
}
