//! Building the levels.

use std::sync::Arc;

use super::character::Character;
use super::coarsener::{Coarsened, Coarsener};
use super::coarsest;
use super::couplings::Couplings;
use super::hierarchy::{Coarsest, Hierarchy, Level, LevelMatrix, Transfer};
use super::options::{AmgOptions, CoarseLevel, Coarsening, Cycle, MOST_DENSE_ROWS, SWEEPS};
use super::roots::CoarseIndices;
use super::smoother::Smoother;
use super::tentative::Vectors;
use crate::progress::Watcher;
use crate::solve::SetupProgress;
use crate::sparse::Csr;
use crate::{Result, Scalar};

/// The options and the choices of a set-up, which stay when the values change.
pub(super) struct Plan<T: Scalar> {
    pub(super) coarsening: Coarsening,
    pub(super) block: usize,
    threshold: f64,
    coarsest_rows: usize,
    /// Without one, some small levels are visited twice.
    cycle: Option<Cycle>,
    sweeps: usize,
    /// `None` stands for the constant vector, which is constant on every coarse level too.
    near_null_space: Option<Vectors<T>>,
    null_space: Option<Vectors<T>>,
    given: Option<Vec<CoarseLevel<T>>>,
    /// The aggregates or coarse points of each level.
    chosen: Vec<CoarseIndices>,
    has_chosen: bool,
    watcher: Watcher<SetupProgress>,
}

impl<T: Scalar> Plan<T> {
    pub(super) fn new(matrix: &Csr<T>, options: AmgOptions<'_, T>, character: Character) -> Result<Self> {
        let (rows, mut rec) = (matrix.rows(), matrix.gpu().record());
        let coarsening = match options.coarsening {
            Coarsening::Auto if options.levels.is_some() => Coarsening::SmoothedAggregation,
            Coarsening::Auto => Character { block: options.block.unwrap_or(character.block), ..character }
                .coarsening(options.is_described()),
            given => given,
        };
        let block = options.block.unwrap_or(if coarsening.takes_nodes() { character.block } else { 1 });
        let minimises = coarsening == Coarsening::EnergyMinimising;
        let near_null_space = match options.near_null_space.filter(|vectors| !vectors.is_empty()) {
            Some(vectors) => Some(Vectors::balanced(&mut rec, vectors, vectors.len() / rows)?),
            None => (block > 1 || minimises).then(|| Vectors::constants(&mut rec, rows, block)).transpose()?,
        };
        let null_space = match options.null_space.filter(|space| space.dimension() > 0) {
            Some(space) => Some(Vectors { elements: space.vectors(&mut rec)?, count: space.dimension() }),
            None => None,
        };
        rec.submit()?;
        Ok(Self {
            coarsening,
            block,
            threshold: options.threshold,
            coarsest_rows: options.coarsest_rows,
            cycle: options.cycle,
            sweeps: options.sweeps.unwrap_or(SWEEPS + usize::from(minimises)),
            near_null_space,
            null_space,
            given: options.levels,
            chosen: Vec::new(),
            has_chosen: false,
            watcher: options.watcher,
        })
    }

    /// The first call coarsens, and later ones use what it chose.
    pub(super) fn build(&mut self, finest: &Csr<T>, is_symmetric: bool) -> Result<Hierarchy<T>> {
        let rec = &mut finest.gpu().record();
        let cycle = self.cycle.unwrap_or(Cycle::W);
        let mut hierarchy = Hierarchy { cycle, repeated: Vec::new(), levels: Vec::new(), coarsest: None };
        // These belong to the level in hand, once that is not the finest.
        let (mut coarse, mut near_null_space, mut null_space) = (None::<Arc<Csr<T>>>, None, None::<Vectors<T>>);
        loop {
            let (depth, matrix) = (hierarchy.levels.len(), coarse.as_deref().unwrap_or(finest));
            self.watcher
                .tell(SetupProgress { rows_done: finest.rows().saturating_sub(matrix.rows()), rows: finest.rows() })?;
            let null_vectors = null_space.as_ref().or(self.null_space.as_ref());
            let (couplings, weights) = Couplings::new(rec, matrix, is_symmetric)?;
            let smoother = Smoother { weights, sweeps: self.sweeps, is_symmetric };
            let next = if let Some(levels) = &self.given {
                levels.get(depth).cloned()
            } else if self.has_chosen && depth == self.chosen.len() || matrix.rows() <= self.coarsest_rows {
                None
            } else {
                let candidates = near_null_space.as_ref().or(self.near_null_space.as_ref());
                let block = if depth == 0 { self.block } else { candidates.map_or(1, |them| them.count) };
                let (coarsening, threshold) = (self.coarsening, self.threshold);
                let coarsener =
                    Coarsener { coarsening, threshold, smoother: &smoother, chosen: &mut self.chosen, depth };
                let made = match candidates {
                    Some(candidates) => coarsener.of_nodes(rec, matrix, candidates, block)?,
                    None => coarsener.of_rows(rec, &couplings)?,
                };
                made.map(|Coarsened { level, candidates }| {
                    near_null_space = candidates;
                    level
                })
            };
            // With the work submitted, the buffers of the coarsening are free for the products.
            drop(couplings);
            rec.flush()?;

            let Some(CoarseLevel { prolongation, restriction, matrix: next }) = next else {
                if matrix.rows() <= MOST_DENSE_ROWS {
                    let inverse = coarsest::inverse(rec, matrix, null_vectors)?;
                    hierarchy.coarsest = Some(Coarsest { inverse, entries: matrix.entries() });
                } else {
                    let matrix = LevelMatrix::new(finest, coarse)?;
                    hierarchy.levels.push(Level { matrix, smoother, transfer: None });
                }
                hierarchy.repeated = match self.cycle {
                    Some(Cycle::V) => Vec::new(),
                    Some(_) => hierarchy.depths_that_shrink(3),
                    None if self.coarsening == Coarsening::EnergyMinimising => hierarchy.depths_that_shrink(8),
                    None => Vec::from_iter(hierarchy.first_cheap_depth(finest.gpu())),
                };
                self.has_chosen = true;
                return Ok(hierarchy);
            };
            let restriction = restriction.map_or_else(|| prolongation.adjoint().map(Arc::new), Ok)?;
            let galerkin = || restriction.multiply(&matrix.multiply(&prolongation)?).map(Arc::new);
            let next = next.map_or_else(galerkin, Ok)?;
            null_space = null_vectors.map(|vectors| vectors.mapped(rec, &restriction)).transpose()?;
            let matrix = LevelMatrix::new(finest, coarse.replace(next))?;
            hierarchy.levels.push(Level { matrix, smoother, transfer: Some(Transfer { prolongation, restriction }) });
        }
    }
}
