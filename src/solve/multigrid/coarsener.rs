//! From one level's matrix to the next level.

use super::couplings::{Couplings, Strong};
use super::energy::{Energy, reach};
use super::interpolation::{JacobiStep, classical, damping, ideal_restriction};
use super::nodes::between_nodes;
use super::options::{CoarseLevel, Coarsening};
use super::roots::CoarseIndices;
use super::smoother::Smoother;
use super::tentative::Vectors;
use crate::sparse::{BlockPattern, Blocked, Csr};
use crate::{Array, Recorder, Result, Scalar, View};

/// A level that would keep more of its rows is the last. That bounds the number of levels too.
pub(crate) const POOREST_COARSENING: f64 = 0.8;

pub(super) struct Coarsened<T: Scalar> {
    pub(super) level: CoarseLevel<T>,
    /// That level's near-null space.
    pub(super) candidates: Option<Vectors<T>>,
}

/// The coarsening of one level. It gives `None` if the level hardly coarsens.
pub(super) struct Coarsener<'a, T: Scalar> {
    pub(super) coarsening: Coarsening,
    pub(super) threshold: f64,
    pub(super) smoother: &'a Smoother<T>,
    /// What each level has chosen. It grows if it doesn't reach this depth.
    pub(super) chosen: &'a mut Vec<CoarseIndices>,
    pub(super) depth: usize,
}

impl<T: Scalar> Coarsener<'_, T> {
    /// Chooses among the vertices of a graph, unless that was done for earlier values. Returns whether there is a choice
    /// that leaves few enough of `rows` rows, with `unknowns` for each coarse index.
    fn choose(&mut self, rec: &mut Recorder<'_>, graph: &Strong<'_, T>, rows: usize, unknowns: usize) -> Result<bool> {
        if self.depth < self.chosen.len() {
            return Ok(true);
        }
        let choice = match self.coarsening {
            Coarsening::Pairwise => CoarseIndices::pairs_of_pairs(rec, graph, self.threshold)?,
            other if other.takes_nodes() => CoarseIndices::aggregates(rec, &graph.matrix().pattern)?,
            _ => CoarseIndices::points(rec, &graph.matrix().pattern)?,
        };
        let is_coarser = choice.count > 0 && (choice.count * unknowns) as f64 <= POOREST_COARSENING * rows as f64;
        if is_coarser {
            self.chosen.push(choice);
        }
        Ok(is_coarser)
    }

    /// Coarsens a level with one unknown at each node, and a constant as the near-null space.
    pub(super) fn of_rows(
        mut self,
        rec: &mut Recorder<'_>,
        couplings: &Couplings<'_, T>,
    ) -> Result<Option<Coarsened<T>>> {
        let (matrix, strong) = (couplings.matrix, couplings.strong(rec, self.threshold)?);
        if !self.choose(rec, &strong, matrix.rows(), 1)? {
            return Ok(None);
        }
        let choice = &self.chosen[self.depth];
        let level = match self.coarsening {
            Coarsening::Classical => CoarseLevel::new(classical(rec, &strong, choice)?),
            Coarsening::IdealRestriction => {
                CoarseLevel::new(classical(rec, &strong, choice)?).restriction(ideal_restriction(rec, matrix, choice)?)
            }
            Coarsening::PlainAggregation | Coarsening::Pairwise => {
                CoarseLevel::new(Csr::indicator(rec, &choice.indices, choice.count)?)
            }
            _ => {
                let (tentative, lumped) = (Csr::indicator(rec, &choice.indices, choice.count)?, strong.lumped(rec)?);
                let (lumped, weights) = (lumped.as_ref().map(Array::view), self.smoother.weights.view());
                let step =
                    JacobiStep { matrix: strong.matrix(), lumped, weights, factor: damping(rec, matrix, weights)? };
                CoarseLevel::new(step.times(rec, &tentative)?)
            }
        };
        Ok(Some(Coarsened { level, candidates: None }))
    }

    /// Coarsens a level with `block` unknowns at each node, and any near-null space.
    pub(super) fn of_nodes(
        mut self,
        rec: &mut Recorder<'_>,
        matrix: &Csr<T>,
        candidates: &Vectors<T>,
        block: usize,
    ) -> Result<Option<Coarsened<T>>> {
        let (weights, nodes) = (&self.smoother.weights, rec.quotients(matrix.rows(), block)?);
        let candidates = candidates.relaxed(rec, matrix, weights)?;
        let condensed = between_nodes(rec, matrix, &candidates, &nodes, block)?;
        let strong = Couplings::new(rec, &condensed, self.smoother.is_symmetric)?.0.strong(rec, self.threshold)?;
        if !self.choose(rec, &strong, matrix.rows(), candidates.count)? {
            return Ok(None);
        }
        let aggregates @ CoarseIndices { indices, count } = &self.chosen[self.depth];
        let of_rows = CoarseIndices { indices: rec.gathered(indices.view(), nodes.view())?, count: *count };
        let tentative = candidates.tentative(rec, &of_rows)?;
        let coarse_candidates = candidates.mapped(rec, &tentative.adjoint()?)?;
        if matches!(self.coarsening, Coarsening::PlainAggregation | Coarsening::Pairwise) {
            return Ok(Some(Coarsened { level: CoarseLevel::new(tentative), candidates: Some(coarse_candidates) }));
        }

        // A matrix that stores its blocks whole has its values in their order already.
        let blocks = BlockPattern { nodes: condensed.pattern.clone(), height: block, width: block };
        let padded = (blocks.entries() != matrix.entries()).then(|| blocks.sample(rec, matrix)).transpose()?;
        let blocked = (&blocks, padded.as_ref().map_or(matrix.values(), Array::view));
        let minimises = self.coarsening == Coarsening::EnergyMinimising;
        let nodes = reach::<T>(rec, &strong.matrix().pattern, aggregates, minimises.then_some(candidates.count))?;
        let pattern = BlockPattern { nodes, height: block, width: candidates.count };
        let prolongation = {
            let energy = Energy::new(rec, blocked, weights, &pattern, &coarse_candidates)?;
            if minimises {
                energy.minimised(rec, &tentative)?
            } else {
                let factor = damping(rec, matrix, weights.view())?;
                energy.smoothed(rec, &tentative, factor)?
            }
        };

        let restriction = prolongation.adjoint()?;
        let next = match block * candidates.count {
            1 => restriction.multiply(&matrix.multiply(&prolongation)?)?,
            _ => galerkin(rec, restriction.values(), blocked, (&pattern, prolongation.values()))?,
        };
        let level = CoarseLevel::new(prolongation).restriction(restriction).matrix(next);
        Ok(Some(Coarsened { level, candidates: Some(coarse_candidates) }))
    }
}

/// R A P by blocks, where R has the transposed blocks of P.
fn galerkin<T: Scalar>(
    rec: &mut Recorder<'_>,
    restriction: View<'_, T>,
    matrix: Blocked<'_, T>,
    prolongation: Blocked<'_, T>,
) -> Result<Csr<T>> {
    let (right, right_values) = BlockPattern::product(rec, matrix, prolongation)?;
    let left = prolongation.0.transposed(rec)?;
    let (blocks, values) = BlockPattern::product(rec, (&left, restriction), (&right, right_values.view()))?;
    Ok(Csr { pattern: blocks.expanded(rec)?, values })
}
