//! The levels of multigrid: their matrices, their smoothers and the transfers between them.

use std::sync::Arc;

use super::options::Cycle;
use super::smoother::Smoother;
use crate::dense::Inverse;
use crate::gpu::Tunable;
use crate::sparse::{Csr, Format, Matrix};
use crate::{Gpu, Operator, Result, Scalar};

/// The launches of a visit to a level take as long as this many entries of its matrix do.
static VISIT_ENTRIES: Tunable = Tunable::new("MULTIGRID_VISIT_ENTRIES", 3 << 20, 3 << 20);

/// A level that is smoothed.
pub(super) struct Level<T: Scalar> {
    pub(super) matrix: LevelMatrix<T>,
    pub(super) smoother: Smoother<T>,
    /// The last level has none if it is too large to invert.
    pub(super) transfer: Option<Transfer<T>>,
}

/// The ways to and from the next coarser level.
pub(super) struct Transfer<T: Scalar> {
    pub(super) prolongation: Arc<Csr<T>>,
    pub(super) restriction: Arc<Csr<T>>,
}

pub(super) struct Hierarchy<T: Scalar> {
    pub(super) cycle: Cycle,
    /// The depths that the cycle visits twice for each visit of the level above.
    pub(super) repeated: Vec<usize>,
    pub(super) levels: Vec<Level<T>>,
    pub(super) coarsest: Option<Coarsest<T>>,
}

/// The level under the smoothed ones, which is solved exactly.
pub(super) struct Coarsest<T: Scalar> {
    pub(super) inverse: Inverse<T>,
    /// The entries of its matrix.
    pub(super) entries: usize,
}

pub(super) enum LevelMatrix<T: Scalar> {
    /// Only this one is converted, since it must be copied anyway.
    Finest(Matrix<T>),
    Coarse(Arc<Csr<T>>),
}

impl<T: Scalar> LevelMatrix<T> {
    pub(super) fn new(finest: &Csr<T>, coarse: Option<Arc<Csr<T>>>) -> Result<Self> {
        match coarse {
            Some(matrix) => Ok(Self::Coarse(matrix)),
            None => Matrix::new(finest, Format::Auto).map(Self::Finest),
        }
    }

    pub(super) fn operator(&self) -> &dyn Operator<T> {
        match self {
            Self::Finest(matrix) => matrix,
            Self::Coarse(matrix) => matrix.as_ref(),
        }
    }

    /// The rows and the entries.
    fn size(&self) -> (usize, usize) {
        match self {
            Self::Finest(matrix) => (matrix.rows(), matrix.entries()),
            Self::Coarse(matrix) => (matrix.rows(), matrix.entries()),
        }
    }
}

impl<T: Scalar> Hierarchy<T> {
    pub(super) fn sizes(&self) -> Vec<(usize, usize)> {
        let mut sizes = Vec::from_iter(self.levels.iter().map(|level| level.matrix.size()));
        if let Some(Coarsest { inverse, entries }) = &self.coarsest {
            sizes.push((inverse.rows(), *entries));
        }
        sizes
    }

    /// The depths that have at most 1 / `ratio` of the rows above. Repeating only those bounds a cycle's work.
    pub(super) fn depths_that_shrink(&self, ratio: usize) -> Vec<usize> {
        (1..self.levels.len()).filter(|&depth| ratio * self.rows(depth) <= self.rows(depth - 1)).collect()
    }

    /// The first depth from which the rest of a V cycle takes under an eighth of the finest level's time.
    pub(super) fn first_cheap_depth(&self, gpu: &Gpu) -> Option<usize> {
        let costs = Vec::from_iter(self.levels.iter().map(|level| level.matrix.size().1 + gpu.tuned(&VISIT_ENTRIES)));
        (1..costs.len()).find(|&depth| 8 * costs[depth..].iter().sum::<usize>() <= costs[0])
    }

    pub(super) fn rows(&self, depth: usize) -> usize {
        let coarsest = || self.coarsest.as_ref().map_or(0, |coarsest| coarsest.inverse.rows());
        self.levels.get(depth).map_or_else(coarsest, |level| level.matrix.size().0)
    }
}
