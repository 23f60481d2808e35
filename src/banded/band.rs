//! A banded matrix on the device, and the ways to make one.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::sections::{check_window, columns_at_once, halves, is_whole};
use super::{LARGEST_BANDWIDTH, MOST_ROWS, Shape};
use crate::error::{check_length, check_limit};
use crate::gpu::Kernel;
use crate::io::Triplets;
use crate::scalar::SCALARS;
use crate::{Array, Error, Gpu, Result, Scalar, View};

pub(super) static IMPORT: Kernel = Kernel::new("banded/import").types(&[SCALARS]);

/// A square banded matrix on the device, or a batch of them. It never changes, and clones share its memory.
///
/// ```
/// use lanework::banded::{Band, Shape};
///
/// let gpu = lanework::Gpu::open()?;
/// // [[4, 2, 0], [1, 4, 2], [0, 1, 4]], column by column. The corners are never read.
/// let columns = gpu.upload(&[f32::NAN, 4.0, 1.0, 2.0, 4.0, 1.0, 2.0, 4.0, f32::NAN])?;
/// let a = Band::from_lapack(Shape::new(3, 1, 1), &columns, 3)?;
/// assert_eq!(a.shape().rows(), 3);
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Clone)]
pub struct Band<T>(Arc<Contents<T>>);

struct Contents<T> {
    shape: Shape,
    rows: usize,
    source: Source,
    /// In LAPACK's layout, with zeros outside the systems.
    values: Array<T>,
}

/// How a caller's array holds the band.
#[derive(Clone, Copy)]
struct Source {
    height: usize,
    /// The row of the main diagonal.
    diagonal: usize,
    /// Whether it is one triangle of a Hermitian matrix.
    hermitian: bool,
}

impl Source {
    fn new(shape: &Shape, hermitian: bool) -> Self {
        Self { height: shape.height(), diagonal: shape.upper, hermitian }
    }

    fn check(&self, rows: usize, len: usize, leading: usize) -> Result<()> {
        let height = self.height;
        if leading < height {
            return Err(Error::shape(format!(
                "the leading dimension is {leading}, but the band has {height} diagonals"
            )));
        }
        let needed = rows.checked_sub(1).map_or(0, |before| before.saturating_mul(leading).saturating_add(height));
        if len < needed {
            return Err(Error::shape(format!(
                "the band's array has length {len}, but {rows} columns that start {leading} apart need {needed}"
            )));
        }
        Ok(())
    }
}

impl<T: Scalar> Band<T> {
    /// Uploads a sparse matrix, in the order that it has, as the narrowest band that holds its stored entries.
    pub fn new(gpu: &Gpu, matrix: &Triplets<T>) -> Result<Self> {
        let (rows, columns) = (matrix.rows(), matrix.columns());
        if rows != columns {
            return Err(Error::shape(format!("a band is square, but this matrix is {rows} x {columns}")));
        }
        Self::from_entries(gpu, rows, || matrix.iter())
    }

    /// Copies a band in LAPACK's layout, where entry (i, j) is `values[j * leading + upper + i - j]`.
    ///
    /// Places that lie outside the matrix, or outside their system in a batch, may hold anything. For an array
    /// laid out for `gbsv`, pass the view that starts at element `lower`.
    pub fn from_lapack<'v>(shape: Shape, values: impl Into<View<'v, T>>, leading: usize) -> Result<Self> {
        Self::import(shape, values.into(), leading, false)
    }

    /// Copies a symmetric or Hermitian band from one triangle in the layout of LAPACK's `pbsv`.
    ///
    /// `triangle` describes what is stored, so one of its bandwidths is 0.
    pub fn from_lapack_triangle<'v>(triangle: Shape, values: impl Into<View<'v, T>>, leading: usize) -> Result<Self> {
        let Shape { lower, upper, .. } = triangle;
        if lower != 0 && upper != 0 {
            return Err(Error::shape(format!(
                "one triangle has a bandwidth of 0, but this shape has {lower} lower and {upper} upper diagonals"
            )));
        }
        Self::import(triangle, values.into(), leading, true)
    }

    /// Uploads a matrix from diagonals and their offsets, which are positive above the main one.
    ///
    /// A diagonal has `rows - |offset|` entries. Those that are left out are zero, and repeats add up.
    pub fn from_diagonals(gpu: &Gpu, rows: usize, diagonals: &[(isize, &[T])]) -> Result<Self> {
        for &(offset, diagonal) in diagonals {
            check_length(&format!("diagonal {offset}"), diagonal.len(), rows.saturating_sub(offset.unsigned_abs()))?;
        }
        Self::from_entries(gpu, rows, || {
            diagonals.iter().flat_map(|&(offset, diagonal)| {
                let (row, column) = (offset.min(0).unsigned_abs(), offset.max(0).unsigned_abs());
                diagonal.iter().enumerate().map(move |(index, &value)| (row + index, column + index, value))
            })
        })
    }

    /// The matrix's rows, bandwidths and systems. A bandwidth that no system could fill has been cut down.
    pub fn shape(&self) -> &Shape {
        &self.0.shape
    }

    /// The device that holds the matrix.
    pub fn gpu(&self) -> &Gpu {
        self.0.values.gpu()
    }

    pub(super) fn size(&self) -> usize {
        self.0.rows
    }

    pub(super) fn values(&self) -> View<'_, T> {
        self.0.values.view()
    }

    fn holding(shape: Shape, source: Source, values: Array<T>) -> Self {
        Self(Arc::new(Contents { rows: shape.rows(), shape, source, values }))
    }

    /// The elements that a shape takes, unless it is past a limit.
    fn checked_len(gpu: &Gpu, shape: &Shape) -> Result<usize> {
        check_limit("diagonals on one side of a band", shape.lower.max(shape.upper) as u64, LARGEST_BANDWIDTH as u64)?;
        let len = shape.rows().saturating_mul(shape.height());
        if gpu.padded_bytes::<T>(len)? > gpu.capabilities().binding_bytes {
            check_window::<T>(gpu, len.min(shape.height().pow(2)), 5)?;
        }
        check_limit("rows of a band", shape.rows() as u64, MOST_ROWS)?;
        Ok(len)
    }

    fn from_entries<I: Iterator<Item = (usize, usize, T)>>(
        gpu: &Gpu,
        rows: usize,
        entries: impl Fn() -> I,
    ) -> Result<Self> {
        let (mut lower, mut upper) = (0, 0);
        for (row, column, _) in entries() {
            lower = row.saturating_sub(column).max(lower);
            upper = column.saturating_sub(row).max(upper);
        }
        let shape = Shape::new(rows, lower, upper);
        let len = Self::checked_len(gpu, &shape)?;
        let mut values: Vec<T> = crate::io::zeros(len)?;
        for (row, column, value) in entries() {
            let sum = &mut values[column * (lower + upper) + upper + row];
            *sum = *sum + value;
        }
        let source = Source::new(&shape, false);
        Ok(Self::holding(shape, source, gpu.upload(&values)?))
    }

    fn import(given: Shape, values: View<'_, T>, leading: usize, hermitian: bool) -> Result<Self> {
        let (gpu, source) = (values.gpu(), Source::new(&given, hermitian));
        source.check(given.rows(), values.len(), leading)?;
        let widest = given.sizes.iter().max().map_or(0, |rows| rows.saturating_sub(1));
        let widths = if hermitian { [source.height - 1; 2] } else { [given.lower, given.upper] };
        let [lower, upper] = widths.map(|width| width.min(widest));
        let shape = Shape { lower, upper, ..given };
        let len = Self::checked_len(gpu, &shape)?;
        let mut band = Self::holding(shape, source, gpu.zeros(len)?);
        band.overwrite(values, leading)?;
        Ok(band)
    }

    /// Submits copying new values in, to new memory if there are clones.
    pub(super) fn overwrite(&mut self, given: View<'_, T>, leading: usize) -> Result<()> {
        self.0.source.check(self.size(), given.len(), leading)?;
        let Some(Contents { shape, source, values, .. }) = Arc::get_mut(&mut self.0) else {
            let mut own = Self::holding(self.shape().clone(), self.0.source, self.gpu().zeros(self.values().len())?);
            own.overwrite(given, leading)?;
            *self = own;
            return Ok(());
        };
        let mut starts = vec![0];
        for &size in &shape.sizes {
            starts.push(starts[starts.len() - 1] + size as u32);
        }
        let (starts, mut rec, height) = (values.gpu().upload(&starts)?, values.gpu().record(), shape.height());
        let (size, mirrored) = (shape.rows(), if source.hermitian { shape.lower } else { 0 });
        let read = |columns: &Range<usize>| {
            let last = size.min(columns.end + mirrored) - 1;
            columns.start.saturating_sub(mirrored) * leading..last * leading + source.height
        };
        let is_whole = |columns: &Range<usize>| {
            is_whole(given, read(columns)) && is_whole(values.view(), columns.start * height..columns.end * height)
        };
        let least = columns_at_once::<T>(rec.gpu(), height.max(leading));
        for columns in halves(0..size, least, &is_whole).into_iter().filter(|columns| !columns.is_empty()) {
            rec.launch(IMPORT.of::<T>())
                .param("lower", shape.lower as u32)
                .param("upper", shape.upper as u32)
                .param("leading", leading as u32)
                .param("diagonal", source.diagonal as u32)
                .flag("hermitian", source.hermitian)
                .param("first_column", columns.start as u32)
                .param("source_column", columns.start.saturating_sub(mirrored) as u32)
                .read("starts", &starts)
                .read("source", given.slice(read(&columns))?)
                .write("band", values.slice_mut(columns.start * height..columns.end * height)?)
                .invocations(columns.len() * height)?;
        }
        rec.submit()
    }
}

impl<T: Scalar> fmt::Debug for Band<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Shape { lower, upper, .. } = self.shape();
        write!(f, "Band<{}>[{} rows, {lower} lower, {upper} upper]", T::WGSL.name, self.size())
    }
}
