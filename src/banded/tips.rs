//! The tips of the spikes V = A⁻¹ [0; B] and W = A⁻¹ [C; 0] of each partition.

use super::block::{Block, Shelf, Square};
use super::dense::Copies;
use super::layout::{Form, Part};
use super::sweep::{Direction, Sides, Sweeps};
use super::table::{TableBuilder, TaskSet};
use super::task::{Task, TaskList};
use crate::{Array, Recorder, Result, Scalar, View};

/// The end of a partition at which a spike's coupling block stands.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    Top,
    Bottom,
}

impl End {
    fn of(self, block: Block, rows: usize) -> Block {
        if self == Self::Top { block.top(rows) } else { block.bottom(rows) }
    }

    fn first_row(self, part: &Part, rows: usize) -> usize {
        if self == Self::Top { part.rows.start } else { part.rows.end - rows }
    }
}

/// One spike, and where its tips go.
pub(super) struct Spike<'a> {
    pub(super) part: &'a Part,
    pub(super) coupling: Block,
    /// The tip at the coupling block's end.
    pub(super) near: Block,
    /// The other one, which truncation drops.
    pub(super) far: Option<Block>,
}

/// How to find the tips of the spikes that start at one end.
#[derive(Debug)]
pub(super) enum TipPlan {
    /// The near tips alone, from the corner at which a factorisation ends.
    Corner { seed: TaskSet, sweep: TaskSet },
    /// From whole spikes, in `len` elements of scratch.
    Whole { seed: TaskSet, forward: TaskSet, backward: TaskSet, gather: TaskSet, len: usize },
}

impl TipPlan {
    /// `factored` gives the factorisation that ends at `end`: LU for the bottom and UL for the top.
    pub(super) fn corner(
        tasks: &mut TableBuilder,
        spikes: &[Spike<'_>],
        end: End,
        factored: impl Fn(&Spike<'_>) -> Square + Sync,
    ) -> Self {
        let seed = tasks.add(spikes, |spike| Task::copy(spike.coupling, spike.near));
        let sweep = tasks.add(spikes, |spike| {
            let sides = if end == End::Top { spike.near.upside_down() } else { spike.near };
            Task::sweep(factored(spike).trailing(sides.rows), sides)
        });
        Self::Corner { seed, sweep }
    }

    pub(super) fn whole(tasks: &mut TableBuilder, spikes: &[Spike<'_>], end: End, permuted: bool, form: Form) -> Self {
        let mut shelf = Shelf::default();
        let [mut seed, mut forward, mut backward, mut gather] = <[TaskList; 4]>::default();
        // A long spike is found a few columns at a time.
        let narrowed = spikes.iter().flat_map(|&Spike { part, coupling, near, far }| {
            tasks.small_ranges(part.rows.len(), coupling.rows).map(move |range| {
                let [coupling, near] = [coupling, near].map(|block| block.columns(&range));
                Spike { part, coupling, near, far: far.map(|far| far.columns(&range)) }
            })
        });
        for Spike { part, coupling, near, far } in narrowed {
            let width = coupling.rows;
            let spike = shelf.take(part.rows.len(), coupling.columns);
            // Where an invocation owns a column, its neighbour's should lie beside it.
            let by_rows = form == Form::Exchanges || tasks.is_narrow(part.stored.lower, part.stored.upper);
            let spike = if by_rows { spike.by_rows() } else { spike };
            let numbered = spike.numbered_from(part.rows.start);
            seed.push(match permuted {
                true => Task::copy(coupling, numbered).scattering(end.first_row(part, width), spike),
                false => Task::copy(coupling, end.of(spike, width)),
            });
            // A forward sweep leaves leading zeros as they are, until an exchange reaches past them.
            let reach = if form == Form::Exchanges { part.stored.lower } else { 0 };
            let swept = if end == End::Bottom && !permuted { spike.rows.min(width + reach) } else { spike.rows };
            forward.push(Task::sweep(part.stored.trailing(swept), spike.bottom(swept)));
            backward.push(Task::sweep(part.stored, spike));
            let other_end = if end == End::Top { End::Bottom } else { End::Top };
            for (end, tip) in [(end, Some(near)), (other_end, far)] {
                let Some(tip) = tip else { continue };
                gather.push(match permuted {
                    true => Task::copy(numbered.top(tip.rows), tip).gathering(end.first_row(part, tip.rows), spike),
                    false => Task::copy(end.of(spike, tip.rows), tip),
                });
            }
        }
        let [seed, forward, backward, gather] = [seed, forward, backward, gather].map(|list| tasks.add_list(list));
        Self::Whole { seed, forward, backward, gather, len: shelf.len() }
    }

    pub(super) fn scratch_len(&self) -> usize {
        match self {
            Self::Corner { .. } => 0,
            Self::Whole { len, .. } => *len,
        }
    }

    /// Records finding the tips with the partitions' factors. Whole spikes take `scratch_len` elements of scratch.
    pub(super) fn record<T: Scalar>(
        &self,
        rec: &mut Recorder<'_>,
        sweeps: &Sweeps<'_, T>,
        places: Option<View<'_, u32>>,
        couplings: &Array<T>,
        tips: &mut Array<T>,
        scratch_len: usize,
    ) -> Result<()> {
        let copies = Copies { places, ..Copies::new(sweeps.table, Sides::FIXED) };
        match self {
            Self::Corner { seed, sweep } => {
                copies.record(rec, seed, couplings.view(), tips.view_mut())?;
                sweeps.solve(rec, sweep, tips.view_mut())
            }
            Self::Whole { seed, forward, backward, gather, .. } => {
                let mut spikes = rec.scratch(scratch_len)?;
                rec.fill(&mut spikes, T::ZERO)?;
                copies.record(rec, seed, couplings.view(), spikes.view_mut())?;
                sweeps.sweep(rec, forward, Direction::Forward, spikes.view_mut())?;
                sweeps.sweep(rec, backward, Direction::Backward, spikes.view_mut())?;
                copies.record(rec, gather, spikes.view(), tips.view_mut())
            }
        }
    }
}
