//! A matrix in a format that is chosen at run time.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::layout::{self, Layout};
use super::pattern::{Origin, Pattern};
use super::plan::{self, Plan};
use super::product::Schedule;
use super::product::popular::PopularColumns;
use super::product::terms::Term;
use super::product::tiles::Tiles;
use super::sections::Section;
use super::slots::{Narrow, Slots};
use super::{Csr, Format, Storage, Value};
use crate::gpu::block_on;
use crate::{Error, Gpu, Recorder, Result, View};

/// A sparse matrix on the device in any [`Format`], for fast products.
///
/// Build or change a matrix as a [`Csr`], and then convert it.
///
/// ```
/// use lanework::Operator;
/// use lanework::sparse::{Csr, Format, Matrix, Stencil};
///
/// let gpu = lanework::Gpu::open()?;
/// let a = Matrix::new(&Csr::new(&gpu, &Stencil::Poisson2d.triplets::<f32>(2)?)?, Format::Ell)?;
/// let (x, mut y) = (gpu.upload(&[1.0, 0.0, 0.0, 0.0])?, gpu.zeros(4)?);
/// let mut rec = gpu.record();
/// a.apply(&mut rec, x.view(), y.view_mut())?;
/// rec.submit()?;
/// assert_eq!(y.to_vec()?, [4.0, -1.0, -1.0, 0.0]);
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct Matrix<T> {
    gpu: Gpu,
    shape: (usize, usize),
    entries: usize,
    format: Format,
    block: Option<usize>,
    source: Origin,
    /// The matrix is the sum of these, of which there is at least one.
    pub(super) summands: Vec<Summand<T>>,
}

/// Some of a matrix's entries in one layout, such as the ELL or the COO of HYB.
pub(super) struct Summand<T> {
    /// Which section it belongs to, and that section's rows.
    section: usize,
    pub(super) rows: Range<usize>,
    pub(super) places: Places,
    pub(super) slots: Slots<T>,
}

/// Where a summand's slots are in the matrix.
pub(super) enum Places {
    Csr(Arc<Pattern>, Option<PopularColumns>),
    Other(Box<dyn Layout>),
}

impl Places {
    pub(super) fn indices(&self) -> Vec<View<'_, u32>> {
        match self {
            Self::Csr(pattern, popular) => {
                let mut indices = vec![pattern.offsets.view(), pattern.columns.view()];
                if let Some(popular) = popular {
                    indices.extend(popular.indices());
                }
                indices
            }
            Self::Other(layout) => layout.indices(),
        }
    }
}

impl<T: Value> Summand<T> {
    /// All of a matrix in CSR, which its pattern splits if need be.
    async fn csr(rec: &mut Recorder<'_>, pattern: &Arc<Pattern>, slots: Slots<T>) -> Result<Self> {
        let is_split = pattern.is_split(size_of::<T>());
        let popular = if is_split { None } else { PopularColumns::find(rec, pattern, &pattern.columns).await? };
        Ok(Self { section: 0, rows: 0..pattern.rows(), places: Places::Csr(pattern.clone(), popular), slots })
    }

    pub(super) fn terms(&self) -> Result<Vec<Term<'_, T>>> {
        let schedule = match &self.places {
            Places::Csr(pattern, None) => return Term::of_csr(pattern, self.slots.values()),
            Places::Csr(pattern, Some(popular)) => {
                Schedule::Tiles(Tiles { popular: Some(popular), ..pattern.tiles()? })
            }
            Places::Other(layout) => layout.schedule(),
        };
        Ok(vec![Term { rows: self.rows.clone(), schedule, values: self.slots.values() }])
    }
}

impl<T: Value> Matrix<T> {
    /// Converts a matrix on the device, and waits to learn the result's size.
    ///
    /// A format that cannot hold the matrix, or that would be mostly padding, is [`Error::FormatRefused`], which gives the
    /// reason. A format is *wasteful* if it has more than five slots for each entry. CSR, COO, HYB and sliced ELL are never
    /// refused for that.
    ///
    /// | Format | Refused if |
    /// |---|---|
    /// | `Mcsr` | The matrix is not square, or a diagonal entry is not stored |
    /// | `Ell` | It is wasteful and has over 2¹⁶ slots |
    /// | `Dia` | It is wasteful and has over 2¹⁶ slots, or over 2²⁴ with up to 200 diagonals |
    /// | `Bcsr` | It is wasteful and has over 2²⁴ slots |
    /// | `Dense` | It is wasteful and has over 2²⁸ slots |
    /// | Any but `Csr` and `Coo` | The values are `i32` |
    /// | Any with narrow values | A finite value is past the narrow type's range |
    ///
    /// Some matrices with uneven rows and 2¹⁷ columns or more have half of their entries in a sixteenth of the columns, as
    /// power-law graphs do. Their entries in CSR or COO get a second column index, which puts those columns together in the
    /// cache. That costs 4 bytes an entry, and doesn't change a bit of a product.
    pub fn new(matrix: &Csr<T>, storage: impl Into<Storage>) -> Result<Self> {
        block_on(Self::new_async(matrix, storage))
    }

    /// [`new`](Self::new) for [a browser](crate#in-a-browser).
    pub async fn new_async(matrix: &Csr<T>, storage: impl Into<Storage>) -> Result<Self> {
        let mut rec = matrix.gpu().record();
        let (plan, narrow) = matrix.plan(&mut rec, storage.into()).await?;
        Self::filled(rec, matrix, plan, narrow).await
    }

    async fn filled(mut rec: Recorder<'_>, matrix: &Csr<T>, plan: Plan, narrow: Option<Narrow>) -> Result<Self> {
        let (Plan { format, block, sections }, pattern) = (plan, &matrix.pattern);
        let mut summands = Vec::new();
        if format == Format::Csr {
            let slots = Slots::zeros(&mut rec, pattern.entries(), narrow)?;
            summands.push(Summand::csr(&mut rec, pattern, slots).await?);
        }
        for (section, (rows, layouts)) in sections.into_iter().enumerate() {
            for layout in layouts {
                let slots = Slots::zeros(&mut rec, layout.slots(), narrow)?;
                summands.push(Summand { section, rows: rows.clone(), slots, places: Places::Other(layout) });
            }
        }
        let mut converted = Self { block, ..Self::with_summands(pattern, format, summands) };
        converted.update(&mut rec, matrix)?;
        rec.submit()?;
        Ok(converted)
    }

    fn with_summands(pattern: &Arc<Pattern>, format: Format, summands: Vec<Summand<T>>) -> Self {
        let (gpu, shape, source) = (pattern.gpu().clone(), (pattern.rows(), pattern.width), Origin::of(pattern));
        Self { gpu, shape, entries: pattern.entries(), format, block: None, source, summands }
    }

    /// The same matrix in another format, by way of [`to_csr`](Self::to_csr).
    pub fn convert(&self, storage: impl Into<Storage>) -> Result<Self> {
        self.to_csr()?.into_format(storage)
    }

    /// Records taking new values from the matrix that this one was made from, or from one that shares its pattern.
    /// A value that overflows a narrow type becomes an infinity.
    pub fn update(&mut self, rec: &mut Recorder<'_>, matrix: &Csr<T>) -> Result<()> {
        self.source.check(matrix)?;
        let sections = plan::sections(rec, &matrix.pattern, self.format, self.block, T::WGSL)?;
        self.summands.iter_mut().try_for_each(|Summand { section, places, slots, .. }| {
            let Section { entries, pattern, .. } = &sections[*section];
            let values = matrix.values().rows(entries, 1)?.cast();
            slots.write(rec, |rec, words| match places {
                Places::Csr(..) => rec.copy(values, words),
                Places::Other(layout) => layout::store(rec, pattern, layout.as_ref(), values, words),
            })
        })
    }

    /// The device that holds the matrix.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.shape.0
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.shape.1
    }

    /// The number of entries that it was made from, without padding.
    pub fn entries(&self) -> usize {
        self.entries
    }

    /// The format that it is in, which is never [`Format::Auto`].
    pub fn format(&self) -> Format {
        self.format
    }

    /// The side of the blocks, if the format is BCSR.
    pub fn block(&self) -> Option<usize> {
        self.block
    }

    /// The bytes of its values and indices, with padding.
    pub fn device_bytes(&self) -> u64 {
        let values = self.summands.iter().map(|summand| summand.slots.bytes());
        let indices =
            self.summands.iter().flat_map(|summand| summand.places.indices()).map(|indices| 4 * indices.len());
        values.chain(indices).map(|bytes| bytes as u64).sum()
    }
}

impl<T: Value> Csr<T> {
    /// Like [`Matrix::new`], but gives this matrix up. If it stays in CSR with full values, nothing is copied.
    pub fn into_format(self, storage: impl Into<Storage>) -> Result<Matrix<T>> {
        block_on(self.into_format_async(storage))
    }

    /// [`into_format`](Self::into_format) for [a browser](crate#in-a-browser).
    pub async fn into_format_async(self, storage: impl Into<Storage>) -> Result<Matrix<T>> {
        let mut rec = self.gpu().record();
        let (plan, narrow) = self.plan(&mut rec, storage.into()).await?;
        if plan.format != Format::Csr || narrow.is_some() {
            return Matrix::filled(rec, &self, plan, narrow).await;
        }
        let summand = Summand::csr(&mut rec, &self.pattern, Slots::Full(self.values)).await?;
        rec.submit()?;
        Ok(Matrix::with_summands(&self.pattern, Format::Csr, vec![summand]))
    }

    async fn plan(&self, rec: &mut Recorder<'_>, storage: Storage) -> Result<(Plan, Option<Narrow>)> {
        let narrow = Narrow::of(storage.values, T::WGSL)?;
        if let Some((name, largest)) = narrow.map(Narrow::range)
            && let Some((row, column)) = self.first_above(largest).await?
        {
            let message = format!(
                "entry ({row}, {column}), counting from 0, is too large to store as {name}, which ends at {largest:e}; \
                 scale the matrix or store wider values"
            );
            return Err(Error::FormatRefused { message });
        }
        let value_bytes = narrow.map_or(size_of::<T>(), |narrow| narrow.value_bytes(T::WGSL));
        Ok((Plan::new(rec, &self.pattern, value_bytes, storage, T::WGSL).await?, narrow))
    }
}

impl<T: Value> fmt::Debug for Matrix<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { shape: (rows, columns), entries, format, .. } = self;
        write!(f, "Matrix<{}>[{rows} x {columns}, {entries} entries, {format}]", T::WGSL.name)
    }
}
