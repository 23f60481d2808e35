//! Additive and restricted Schwarz.

use super::rearrangement::Rearrangement;
use super::row_order::renumbered;
use super::work::WorkVectors;
use super::{Ilu, Preconditioner, square_operator};
use crate::error::check_limit;
use crate::primitives::gather;
use crate::sparse::{Csr, Origin};
use crate::{Array, Error, Operator, Recorder, Result, Scalar, View, ViewMut};

/// The options of [`Schwarz::with`].
#[derive(Clone, Debug)]
#[must_use]
pub struct SchwarzOptions {
    block_rows: usize,
    overlap: usize,
    is_restricted: bool,
}

impl Default for SchwarzOptions {
    fn default() -> Self {
        Self::new()
    }
}

impl SchwarzOptions {
    /// Additive, with blocks of 4,096 rows and an overlap of 1.
    pub fn new() -> Self {
        Self { block_rows: 4096, overlap: 1, is_restricted: false }
    }

    /// Sets the consecutive rows that each block owns. The last may own fewer.
    pub fn block_rows(self, block_rows: usize) -> Self {
        Self { block_rows, ..self }
    }

    /// Sets the steps through the matrix's graph, up to 16, by which each block grows. With 0 it is block Jacobi.
    pub fn overlap(self, overlap: usize) -> Self {
        Self { overlap, ..self }
    }

    /// Takes each row's result from its owner alone. That usually converges faster, but is not symmetric.
    pub fn restricted(self, is_restricted: bool) -> Self {
        Self { is_restricted, ..self }
    }
}

/// Solves on overlapping blocks of rows, and joins the results.
///
/// The blocks lie along the diagonal of one larger matrix, so one preconditioner of that serves them all at once.
/// Blocks are ranges of consecutive rows, so reorder the matrix first if its neighbours are far apart.
///
/// ```
/// use lanework::{Operator, io::Triplets, solve::{Ilu, Schwarz, SchwarzOptions}, sparse::Csr};
///
/// let gpu = lanework::Gpu::open()?;
/// // [[2, 1], [1, 2]], all of which each block reaches
/// let a = Csr::new(&gpu, &Triplets::from_csr(2, &[0, 2, 4], &[0, 1, 0, 1], &[2.0f32, 1.0, 1.0, 2.0])?)?;
/// let (b, mut x, mut rec) = (gpu.upload(&[3.0, 3.0])?, gpu.zeros(2)?, gpu.record());
/// let options = SchwarzOptions::new().block_rows(1).overlap(1).restricted(true);
/// Schwarz::with(&a, options, Ilu::new)?.apply(&mut rec, b.view(), x.view_mut())?;
/// rec.submit()?;
/// assert!(x.to_vec()?.iter().all(|x| (x - 1.0).abs() < 1e-5));
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct Schwarz<T: Scalar, P = Ilu<T>> {
    origin: Origin,
    /// The matrix's row for each row of the blocks.
    members: Array<u32>,
    blocks: Rearrangement,
    local: P,
    /// From the blocks' rows to the matrix's.
    join: Csr<T>,
    /// The blocks' right-hand sides and solutions.
    work: WorkVectors<T, 2>,
}

impl<T: Scalar> Schwarz<T> {
    /// Builds additive Schwarz with ILU(0) on the blocks, and waits for that.
    pub fn new(matrix: &Csr<T>) -> Result<Self> {
        Self::with(matrix, SchwarzOptions::new(), Ilu::new)
    }
}

impl<T: Scalar, P: Preconditioner<T>> Schwarz<T, P> {
    /// Builds it with options, and with the preconditioner that `local` makes of the blocks.
    pub fn with(matrix: &Csr<T>, options: SchwarzOptions, local: impl FnOnce(&Csr<T>) -> Result<P>) -> Result<Self> {
        let (members, blocks, join) = partition(matrix, &options)?;
        let local = local(&blocks.of(&mut matrix.gpu().record(), matrix)?);
        let local = local.map_err(|error| renumbered(error, members.view()))?;
        let work = WorkVectors::new(matrix.gpu(), [members.len(); 2])?;
        Ok(Self { origin: Origin::of(&matrix.pattern), members, blocks, local, join, work })
    }

    fn size(&self) -> usize {
        self.join.rows()
    }

    fn solve(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        let [sides, solutions] = &mut *self.work.lock();
        gather(rec, x, &self.members, sides.view_mut())?;
        self.local.apply(rec, sides.view(), solutions.view_mut())?;
        self.join.apply(rec, solutions.view(), y)
    }
}

/// The members, the blocks and the join of a [`Schwarz`].
fn partition<T: Scalar>(matrix: &Csr<T>, options: &SchwarzOptions) -> Result<(Array<u32>, Rearrangement, Csr<T>)> {
    matrix.pattern.check_square("Schwarz")?;
    if options.block_rows == 0 {
        return Err(Error::invalid("a block must have at least 1 row"));
    }
    check_limit("the overlap of Schwarz blocks", options.overlap as u64, 16)?;
    let (rows, rec) = (matrix.rows(), &mut matrix.gpu().record());
    let owners = rec.quotients(rows, options.block_rows)?;
    // It has a row for each block, and an entry for each of its members.
    let mut reach = Csr::<i32>::indicator(rec, &owners, rows.div_ceil(options.block_rows))?.transpose()?;
    let blocks = Rearrangement::new(&matrix.pattern, |entries| {
        for _ in 0..options.overlap {
            reach = reach.multiply(&entries)?.add(1, 1, &reach)?;
        }
        let taken = entries.take_rows(rec, reach.column_indices())?;
        let (member_blocks, entry_members) = (reach.pattern.entry_rows(rec)?, taken.pattern.entry_rows(rec)?);
        let entry_blocks = rec.gathered(member_blocks.view(), entry_members.view())?;
        let columns = reach.pattern.find(rec, entry_blocks.view(), taken.column_indices())?;
        taken.moved(rec, &columns, reach.entries())
    })?;

    let members = rec.copied(reach.column_indices())?;
    let join = if options.is_restricted {
        let all = rec.sequence(0, rows)?;
        let owned = reach.pattern.find(rec, owners.view(), all.view())?;
        Csr::indicator(rec, &owned, members.len())?
    } else {
        Csr::indicator(rec, &members, rows)?.transpose()?
    };
    Ok((members, blocks, join))
}

impl<T: Scalar, P: Preconditioner<T>> Preconditioner<T> for Schwarz<T, P> {
    fn update(&mut self, matrix: &Csr<T>) -> Result<()> {
        self.origin.check(matrix)?;
        let blocks = self.blocks.of(&mut matrix.gpu().record(), matrix)?;
        self.local.update(&blocks).map_err(|error| renumbered(error, self.members.view()))
    }
}

square_operator!(Schwarz<P: Preconditioner>);
