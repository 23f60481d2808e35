//! A sparse matrix whose rows are spread over the ranks.

mod algebra;
pub(super) mod halo;
mod partition;

use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use super::Cluster;
use crate::io::{Entry, Triplets};
use crate::operator::{Fusion, Gathering, Stored, check_square, check_vectors};
use crate::sparse::{self, Csr, Format, Storage};
use crate::{Error, Gpu, Operator, Recorder, Reducer, Result, Scalar, View, ViewMut, primitives};
use halo::Halo;
pub(super) use partition::Partition;

/// A sparse matrix of which each rank holds some consecutive rows. Clones share its storage.
///
/// A vector is spread alike, and is a plain [`Array`](crate::Array) on each rank: y over
/// [`own_rows`](Self::own_rows), and x over [`own_columns`](Self::own_columns). So as an [`Operator`] it has those
/// sizes, and every solver takes it. Applying it is collective, and flushes the recorder.
///
/// # Messages
///
/// A product multiplies by the rank's own block while the host exchanges the elements that the other columns need.
/// [`Cluster::traffic`] counts what a rank has sent.
///
/// | Step, on P ranks | Messages that a rank sends | Bytes in each, in `f64` |
/// |---|---|---|
/// | A product | One to each rank that needs its elements | 8 for each element |
/// | A sum | log₂ P, rounded up | 8 for each number. An iteration of CG has two sums, of 1 and 2 numbers. |
/// | Every fourth iteration | At most twice log₂ P | Up to 352, to share the state and any cancelling |
/// | A cycle of [`Multigrid`](super::Multigrid) | Those of 6 products on each spread level, and log₂ P to gather the last level | Gathering adds up to 8 for each of its rows. |
/// | Leaving [`Cluster::together`] | P − 1 | None, or an error's message |
///
/// # Example
///
/// ```
/// use lanework::cluster::{Matrix, Multigrid, on_threads};
/// use lanework::{Gpu, solve::Cg, sparse::Stencil};
///
/// let reports = on_threads(2, |cluster| {
///     let gpu = cluster.open(&Gpu::builder())?;
///     let rows = cluster.share(20 * 20);
///     let a = Matrix::<f32>::new(cluster, &gpu, &Stencil::Poisson2d.triplets_of_rows(20, rows.clone())?)?;
///     let (b, mut x) = (gpu.upload(&vec![1.0; rows.len()])?, gpu.zeros(rows.len())?);
///     Cg::new(&a).precondition(&Multigrid::new(&a)?).solve(&b, &mut x)
/// })?;
/// assert!(reports[0] == reports[1] && reports[0].iterations < 20);
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Clone)]
pub struct Matrix<T: Scalar> {
    pub(super) contents: Rc<Contents<T>>,
    /// The block in another format.
    stored: Option<Rc<sparse::Matrix<T>>>,
}

/// What a rank holds of the matrix. Its rows' entries in its own columns are its *block*, and the others its *border*.
pub(super) struct Contents<T: Scalar> {
    pub(super) cluster: Cluster,
    pub(super) rows: Partition,
    pub(super) columns: Partition,
    pub(super) block: Csr<T>,
    /// The entries in other ranks' columns, in order, by own row and by column of the whole.
    pub(super) border: Vec<Entry<T>>,
    pub(super) halo: Halo<T>,
    entries: u64,
}

/// Splits entries into those of a block, which then count from its first column, and those of its border.
fn split<T: Scalar>(entries: &[Entry<T>], rows: usize, own: Range<usize>) -> Result<(Triplets<T>, Vec<Entry<T>>)> {
    let (mut block, mut border) = (Triplets::new(rows, own.len())?, Vec::new());
    crate::io::reserve(&mut block.entries, entries.len())?;
    for &entry in entries {
        if own.contains(&(entry.column as usize)) {
            block.entries.push(Entry { column: entry.column - own.start as u32, ..entry });
        } else {
            border.push(entry);
        }
    }
    Ok((block, border))
}

impl<T: Scalar> Matrix<T> {
    /// Stacks the ranks' rows, which count from 0 on each and have all the columns. It is collective.
    ///
    /// A rank may have any number of rows, or none. The columns of a square matrix are spread as its rows are, and
    /// those of any other evenly.
    pub fn new(cluster: &Cluster, gpu: &Gpu, own_rows: &Triplets<T>) -> Result<Self> {
        cluster.together(|| {
            let (rows, width) = (Partition::stacked(cluster, own_rows.rows())?, own_rows.columns());
            let first = cluster.broadcast(&[width as u64])?[0];
            if first != width as u64 {
                return Err(Error::shape(format!("these rows have {width} columns, but those of rank 0 have {first}")));
            }
            let columns = if rows.total() == width { rows.clone() } else { Partition::even(cluster, width) };
            let (block, border) = split(&own_rows.entries, own_rows.rows(), columns.own())?;
            Self::assemble(cluster, (rows, columns), Csr::new(gpu, &block)?, border)
        })
    }

    /// Makes a matrix of each rank's block and border. The border may be in any order, with repeats. It is collective.
    pub(super) fn assemble(
        cluster: &Cluster,
        (rows, columns): (Partition, Partition),
        block: Csr<T>,
        border: Vec<Entry<T>>,
    ) -> Result<Self> {
        let mut summed = Triplets::new(block.rows(), columns.total())?;
        summed.entries = border;
        summed.sum_duplicates();
        let (border, mut entries) = (summed.entries, [block.entries() as u64]);
        entries[0] += border.len() as u64;
        cluster.reduce(&mut entries, |a, b| a + b)?;
        let halo = Halo::new(cluster, block.gpu(), &columns, &border)?;
        let contents = Contents { cluster: cluster.clone(), rows, columns, block, border, halo, entries: entries[0] };
        Ok(Self { contents: Rc::new(contents), stored: None })
    }

    /// The same matrix, with a copy of each rank's block in another format for products. It is collective.
    pub fn convert(&self, storage: impl Into<Storage>) -> Result<Self> {
        let stored = self.cluster().agree(sparse::Matrix::new(self.block(), storage))?;
        Ok(Self { contents: self.contents.clone(), stored: Some(Rc::new(stored)) })
    }

    /// The format that this rank's block has in products.
    pub fn format(&self) -> Format {
        self.stored.as_ref().map_or(Format::Csr, |stored| stored.format())
    }

    /// The ranks that hold it.
    pub fn cluster(&self) -> &Cluster {
        &self.contents.cluster
    }

    /// This rank's device.
    pub fn gpu(&self) -> &Gpu {
        self.block().gpu()
    }

    /// The rows and the columns of the whole matrix.
    pub fn shape(&self) -> (usize, usize) {
        (self.contents.rows.total(), self.contents.columns.total())
    }

    /// The entries of the whole matrix.
    pub fn entries(&self) -> u64 {
        self.contents.entries
    }

    /// The rows that this rank holds, and so its elements of y.
    pub fn own_rows(&self) -> Range<usize> {
        self.contents.rows.own()
    }

    /// This rank's elements of x.
    pub fn own_columns(&self) -> Range<usize> {
        self.contents.columns.own()
    }

    /// The entries in this rank's own rows and own columns, counted from the first of each.
    pub fn block(&self) -> &Csr<T> {
        &self.contents.block
    }

    pub(super) fn check_square(&self, what: &str) -> Result<()> {
        match self.shape() {
            _ if self.contents.rows == self.contents.columns => Ok(()),
            (rows, columns) if rows == columns => {
                Err(Error::shape(format!("{what} needs a matrix whose columns are spread as its rows are")))
            }
            (rows, columns) => check_square(what, rows, columns),
        }
    }

    fn block_operator(&self) -> &dyn Operator<T> {
        self.stored.as_deref().map_or(self.block(), |stored| stored)
    }
}

impl<T: Scalar> Operator<T> for Matrix<T> {
    fn rows(&self) -> usize {
        self.block().rows()
    }

    fn columns(&self) -> usize {
        self.block().columns()
    }

    fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, T>, mut y: ViewMut<'_, T>) -> Result<()> {
        check_vectors(self, x.len(), y.len())?;
        let halo = &self.contents.halo;
        if halo.is_empty() {
            return self.block_operator().apply(rec, x, y);
        }
        // The host reads, sends, receives and uploads the ghosts while the device multiplies by the block.
        let outgoing = halo.start(rec, x)?;
        self.block_operator().apply(rec, x, y.view_mut())?;
        rec.flush()?;
        halo.finish(self.cluster(), rec, outgoing, y)
    }

    fn reducer(&self) -> Option<&dyn Reducer<T::Real>> {
        (self.cluster().size() > 1).then_some(self.cluster())
    }

    fn fusion(&self) -> Fusion<'_, T> {
        if self.contents.halo.is_empty() { self.block_operator().fusion() } else { Fusion::None }
    }

    fn stored(&self) -> Option<&dyn Stored> {
        Some(self)
    }
}

impl<T: Scalar> Stored for Matrix<T> {
    fn whole_shape(&self) -> (usize, usize) {
        self.shape()
    }

    fn gather_sizes(&self, rec: &mut Recorder<'_>, mut gathering: Gathering<'_>) -> Result<()> {
        let Halo { matrix: border, row_places, .. } = &self.contents.halo;
        if let Gathering { by_column: false, across: None, counts: None, totals } = &mut gathering {
            let mut largest = rec.filled(0, border.rows())?;
            border.gather_sizes(
                rec,
                Gathering { by_column: false, across: None, totals: largest.view_mut(), counts: None },
            )?;
            primitives::scatter(rec, &largest, row_places, totals.view_mut())?;
        }
        self.block().gather_sizes(rec, gathering)
    }

    fn max_over_ranks(&self, values: &mut [u32]) -> Result<()> {
        self.cluster().reduce(values, u32::max)
    }
}

impl<T: Scalar> fmt::Debug for Matrix<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ((rows, columns), own) = (self.shape(), self.own_rows());
        write!(f, "cluster::Matrix<{}>[rows {own:?} of {rows} x {columns}]", T::WGSL.name)
    }
}
