//! Pairwise aggregation (Notay, 2010), by rounds of proposals.

use super::couplings::{Couplings, Strong};
use super::roots::{CoarseIndices, ROUNDS};
use crate::gpu::Kernel;
use crate::primitives::scatter;
use crate::scalar::SCALARS;
use crate::sparse::{Csr, NOWHERE};
use crate::{Recorder, Result, Scalar};

pub(super) static PAIR: Kernel = Kernel::new("solve/multigrid/pair").types(&[SCALARS]);

/// The most rounds of proposals. A mesh needs about eight.
/// Couplings that fall steeply all along a chain need more, and leave its end to the smoother.
const MOST_ROUNDS: usize = 256;

impl CoarseIndices {
    /// Pairs the rows, and then the pairs.
    pub(super) fn pairs_of_pairs<T: Scalar>(
        rec: &mut Recorder<'_>,
        strong: &Strong<'_, T>,
        threshold: f64,
    ) -> Result<Self> {
        let first = Self::pairs(rec, strong.matrix())?;
        let members = Csr::indicator(rec, &first.indices, first.count)?;
        let of_pairs = members.transpose()?.multiply(&strong.whole.multiply(&members)?)?;
        let strong_pairs = Couplings::new(rec, &of_pairs, false)?.0.strong(rec, threshold)?;
        let second = Self::pairs(rec, strong_pairs.matrix())?;

        let (rows, mut indices) = (members.pattern.entry_rows(rec)?, first.indices);
        let of_members = rec.gathered(second.indices.view(), members.column_indices())?;
        scatter(rec, &of_members, &rows, &mut indices)?;
        Ok(Self { indices, count: second.count })
    }

    /// A matching that no edge can be added to. A coupled vertex that is left over joins a neighbour's pair.
    fn pairs<T: Scalar>(rec: &mut Recorder<'_>, strong: &Csr<T>) -> Result<Self> {
        rec.flush()?;
        let (graph, rows) = (strong.add(T::ONE, T::ONE, &strong.adjoint()?)?, strong.rows());
        let (mut before, mut after) = (rec.filled(NOWHERE, rows)?, rec.unwritten(rows)?);
        let (mut leaders, mut roots) = (rec.unwritten::<u32>(rows)?, rec.unwritten(rows)?);
        for _ in 0..MOST_ROUNDS / ROUNDS {
            let mut unfinished = rec.filled(0u32, ROUNDS)?;
            for round in 0..ROUNDS {
                (graph.pattern.bind(rec.launch(PAIR.of::<T>()), "a"))
                    .read("values", graph.values())
                    .read("before", &before)
                    .write("after", &mut after)
                    .write("leaders", &mut leaders)
                    .write("roots", &mut roots)
                    .write("unfinished", unfinished.slice_mut(round..=round)?)
                    .steps(graph.pattern.profile.longest_row)
                    .invocations(rows)?;
                std::mem::swap(&mut before, &mut after);
            }
            if rec.wait_for(unfinished.view())?.contains(&0) {
                break;
            }
        }
        let Self { indices, count } = Self::of_flagged(rec, &roots)?;
        Self { indices: rec.gathered(indices.view(), leaders.view())?, count }.joined(rec, &graph.pattern, 1)
    }
}
