//! Multigrid whose levels are spread over the ranks, down to one that every rank holds.

mod coarsen;

use std::cell::RefCell;
use std::fmt;

use super::Matrix;
use crate::error::check_length;
use crate::operator::check_vectors;
use crate::solve::multigrid::Smoother;
use crate::solve::{Amg, AmgOptions, NullSpace};
use crate::sparse::Csr;
use crate::{Array, Operator, Recorder, Result, Scalar, View, ViewMut, dense};

/// The options of [`Multigrid`], which must be the same on every rank.
#[derive(Clone, Debug)]
#[must_use]
pub struct MultigridOptions<'a, T: Scalar> {
    gathered_rows: usize,
    null_space: Option<&'a NullSpace<T>>,
}

impl<T: Scalar> Default for MultigridOptions<'_, T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a, T: Scalar> MultigridOptions<'a, T> {
    /// The defaults.
    pub fn new() -> Self {
        Self { gathered_rows: 50_000, null_space: None }
    }

    /// Sets the most rows of a coarse level that every rank holds whole. The default is 50,000.
    pub fn gathered_rows(self, gathered_rows: usize) -> Self {
        Self { gathered_rows, ..self }
    }

    /// Declares the [distributed](NullSpace::distributed) null space of a singular matrix. Give the solver the same.
    pub fn null_space(self, null_space: &'a NullSpace<T>) -> Self {
        Self { null_space: Some(null_space), ..self }
    }
}

/// Smoothed aggregation over all ranks, which takes about as many iterations as [`Amg`] does on one.
///
/// Applying it is one V cycle, and is collective. It can also be the coarse correction of
/// [`BlockJacobi`](super::BlockJacobi). [`Matrix`] has an example.
///
/// An aggregate stays within a rank, but its smoothing crosses to the neighbouring ranks. The coarse levels are spread like
/// the matrix, down to a [small one](MultigridOptions::gathered_rows) that every rank holds and treats with [`Amg`].
pub struct Multigrid<T: Scalar> {
    levels: Vec<Level<T>>,
    /// The level under those, unless coarsening stalled above it.
    gathered: Option<Gathered<T>>,
}

/// A level that is spread over the ranks. Products flush, so none of a cycle's vectors can be scratch.
struct Level<T: Scalar> {
    matrix: Matrix<T>,
    smoother: Smoother<T>,
    spare: TwoVectors<T>,
    transfer: Option<Transfer<T>>,
}

struct Transfer<T: Scalar> {
    prolongation: Matrix<T>,
    restriction: Matrix<T>,
    /// The next level's residual and correction.
    coarse: TwoVectors<T>,
}

/// The small level of which every rank holds the whole.
struct Gathered<T: Scalar> {
    cycle: Amg<T>,
    residual: RefCell<Array<T>>,
}

pub(super) type TwoVectors<T> = RefCell<[Array<T>; 2]>;

pub(super) fn two_vectors<T: Scalar>(matrix: &Matrix<T>) -> Result<TwoVectors<T>> {
    Ok(RefCell::new([matrix.gpu().zeros(matrix.rows())?, matrix.gpu().zeros(matrix.rows())?]))
}

impl<T: Scalar> Multigrid<T> {
    /// Builds the levels, and waits for that. It is collective, and shares the matrix's storage.
    pub fn new(matrix: &Matrix<T>) -> Result<Self> {
        Self::with(matrix, MultigridOptions::new())
    }

    /// The same with options.
    pub fn with(matrix: &Matrix<T>, options: MultigridOptions<'_, T>) -> Result<Self> {
        matrix.check_square("multigrid")?;
        matrix.on_block(|block| {
            if let Some(space) = options.null_space {
                check_length("a null vector", space.rows(), block.rows())?;
            }
            block.check_finite().and_then(|()| block.inverse_diagonal())
        })?;
        let mut levels = Vec::new();
        let last = matrix.cluster().together(|| descend(matrix.clone(), options, &mut levels))?;
        let gathered = last.map(|(whole, null_vectors)| Gathered::new(&whole, &null_vectors)).transpose();
        Ok(Self { levels, gathered: matrix.cluster().agree(gathered)? })
    }

    /// The rows and the entries of each level's whole matrix, from the finest.
    pub fn sizes(&self) -> Vec<(usize, u64)> {
        let mut sizes =
            Vec::from_iter(self.levels.iter().map(|level| (level.matrix.shape().0, level.matrix.entries())));
        if let Some(gathered) = &self.gathered {
            sizes.extend(gathered.cycle.sizes().into_iter().map(|(rows, entries)| (rows, entries as u64)));
        }
        sizes
    }

    pub(super) fn matrix(&self) -> &Matrix<T> {
        &self.levels[0].matrix
    }

    /// Records x ≈ A⁻¹ b on the level at this depth.
    fn cycle(&self, rec: &mut Recorder<'_>, depth: usize, b: View<'_, T>, mut x: ViewMut<'_, T>) -> Result<()> {
        let Level { matrix, smoother, spare, .. } = &self.levels[depth];
        let [product, step] = &mut *spare.borrow_mut();
        smoother.smooth_with(rec, matrix, (b, x.view_mut()), [product, step], true)?;
        matrix.residual(rec, b, x.view(), product)?;
        self.correct(rec, depth, product.view(), step.view_mut())?;
        dense::axpy(rec, T::ONE, &*step, x.view_mut())?;
        smoother.smooth_with(rec, matrix, (b, x), [product, step], false)
    }

    /// Records what the levels under this depth make of a residual on it.
    pub(super) fn correct(
        &self,
        rec: &mut Recorder<'_>,
        depth: usize,
        r: View<'_, T>,
        x: ViewMut<'_, T>,
    ) -> Result<()> {
        let Some(Transfer { prolongation, restriction, coarse }) = &self.levels[depth].transfer else {
            return rec.fill(x, T::ZERO);
        };
        let [residual, correction] = &mut *coarse.borrow_mut();
        restriction.apply(rec, r, residual.view_mut())?;
        if let Some(gathered) = self.gathered.as_ref().filter(|_| depth + 1 == self.levels.len()) {
            let (mut whole, own) = (gathered.residual.borrow_mut(), rec.wait_for(residual.view())?);
            whole.write(&restriction.cluster().all_gather(&own)?.concat())?;
            let mut solution = rec.scratch(whole.len())?;
            gathered.cycle.apply(rec, whole.view(), solution.view_mut())?;
            rec.copy(solution.slice(restriction.own_rows())?, &mut *correction)?;
        } else {
            self.cycle(rec, depth + 1, residual.view(), correction.view_mut())?;
        }
        prolongation.apply(rec, correction.view(), x)
    }
}

/// Adds levels down to one that is small enough, and returns the whole of that, with its null vectors.
fn descend<T: Scalar>(
    mut matrix: Matrix<T>,
    options: MultigridOptions<'_, T>,
    levels: &mut Vec<Level<T>>,
) -> Result<Option<(Csr<T>, Vec<T>)>> {
    let (gpu, mut null_vectors) = (matrix.gpu().clone(), Vec::new());
    let rec = &mut gpu.record();
    if let Some(space) = options.null_space {
        let (all, rows) = (space.vectors(rec)?, space.rows());
        for index in 0..space.dimension() {
            null_vectors.push(rec.copied(all.slice(index * rows..(index + 1) * rows)?)?);
        }
    }
    loop {
        let ((smoother, prolongation), spare) = (coarsen::coarsen(&matrix)?, two_vectors(&matrix)?);
        let Some(prolongation) = prolongation else {
            levels.push(Level { matrix, smoother, spare, transfer: None });
            return Ok(None);
        };
        let restriction = prolongation.adjoint()?;
        let next = restriction.multiply(&matrix.multiply(&prolongation)?)?;
        for vector in &mut null_vectors {
            let fine = std::mem::replace(vector, gpu.zeros(next.rows())?);
            restriction.apply(rec, fine.view(), vector.view_mut())?;
        }
        let transfer = Some(Transfer { prolongation, restriction, coarse: two_vectors(&next)? });
        levels.push(Level { matrix: std::mem::replace(&mut matrix, next), smoother, spare, transfer });
        if matrix.shape().0 <= options.gathered_rows {
            let mut whole_vectors = Vec::new();
            for vector in &null_vectors {
                whole_vectors.extend(matrix.cluster().all_gather(&rec.wait_for(vector.view())?)?.concat());
            }
            return Ok(Some((Csr::new(&gpu, &matrix.gathered()?)?, whole_vectors)));
        }
    }
}

impl<T: Scalar> Gathered<T> {
    fn new(matrix: &Csr<T>, null_vectors: &[T]) -> Result<Self> {
        let null_space = NullSpace::new(matrix.rows(), &matrix.gpu().upload(null_vectors)?)?;
        let cycle = Amg::with(matrix, AmgOptions::new().null_space(&null_space))?;
        Ok(Self { cycle, residual: RefCell::new(matrix.gpu().zeros(matrix.rows())?) })
    }
}

impl<T: Scalar> Operator<T> for Multigrid<T> {
    fn rows(&self) -> usize {
        self.matrix().rows()
    }

    fn columns(&self) -> usize {
        self.rows()
    }

    fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        check_vectors(self, x.len(), y.len())?;
        y.check_apart_from(x, "`x` and `y` of a preconditioner")?;
        self.cycle(rec, 0, x, y)
    }
}

impl<T: Scalar> fmt::Debug for Multigrid<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Multigrid").field("sizes", &self.sizes()).finish_non_exhaustive()
    }
}
