//! Driving the elimination of one matrix from the host.
//!
//! Panels are submitted a few at a time, and each submission's rank is read while the next runs. That is enough to stop
//! early, to jump over columns that hold no pivot, and to report progress, without the GPU waiting for the host.

use std::ops::{ControlFlow, Range};

use super::panels::{Panel, Pivots};
use super::strip::Strip;
use super::{Elimination, Progress, Triangle};
use crate::bits::BitMatrix;
use crate::bits::block::PACK_BITS;
use crate::gpu::check_can_block;
use crate::{Error, Readback, Recorder, Result};

/// The columns in one submission, unless that is a strip.
const SUBMITTED_COLUMNS: usize = 8 * PACK_BITS;

/// What a sweep leaves.
pub(super) enum Goal<'a> {
    /// Zeros in the rows with no pivot.
    Forward,
    /// The same, and the multipliers in this matrix of zeros.
    Factors(&'a mut BitMatrix),
    /// Zeros in every pivot's column.
    Reduced,
}

pub(super) struct Pivot {
    pub(super) row: u32,
    pub(super) column: u32,
}

/// The pivots of a finished sweep.
pub(super) struct Swept {
    pub(super) state: Pivots,
    /// In the order of [`Pivots::row_order`].
    pub(super) pivots: Vec<Pivot>,
}

impl Swept {
    fn read(rec: &mut Recorder<'_>, state: Pivots) -> Result<Self> {
        let rank = rec.wait_for(state.ranks.view())?[0] as usize;
        let rows = rec.read(state.row_order.slice(..rank)?)?;
        let columns = rec.wait_for(state.columns.slice(..rank)?)?;
        let pivots = rows.wait()?.into_iter().zip(columns).map(|(row, column)| Pivot { row, column }).collect();
        Ok(Self { pivots, state })
    }

    /// The row of the pivot in each of the first `columns` columns, or `u32::MAX`.
    pub(super) fn row_of_each_column(&self, columns: usize) -> Vec<u32> {
        let mut rows = vec![u32::MAX; columns];
        for pivot in &self.pivots {
            rows[pivot.column as usize] = pivot.row;
        }
        rows
    }
}

/// The rank after each submission, which is read one submission late.
#[derive(Default)]
struct Ranks {
    pending: Option<Readback<u32>>,
    latest: usize,
}

impl Ranks {
    /// Submits the work so far, and gives the pivots that the submission before it found.
    fn submit(&mut self, rec: &mut Recorder<'_>, state: &Pivots) -> Result<Option<usize>> {
        let rank = rec.read(&state.ranks)?;
        rec.flush()?;
        let Some(earlier) = self.pending.replace(rank) else { return Ok(None) };
        let before = std::mem::replace(&mut self.latest, earlier.wait()?[0] as usize);
        Ok(Some(self.latest - before))
    }
}

impl Elimination<'_> {
    /// Eliminates `work` in place, with pivots in its first `columns` columns. What follows them up to the next pack
    /// is zero.
    pub(super) fn sweep(
        &mut self,
        rec: &mut Recorder<'_>,
        work: &mut BitMatrix,
        columns: usize,
        mut goal: Goal<'_>,
    ) -> Result<Swept> {
        check_can_block()?;
        let (rows, width) = (work.rows(), work.columns());
        let mut state = Pivots::new(rec.gpu(), 1, rows)?;
        state.start(rec)?;
        let strip_width = Strip::width(rec.gpu(), work.source(), work.source());
        let (mut ranks, mut done) = (Ranks::default(), 0);
        while done < columns && ranks.latest < rows {
            let end = columns.min(done + strip_width.unwrap_or(SUBMITTED_COLUMNS));
            let mut strip = strip_width.map(|_| Strip::new(rec, work.source(), done..end)).transpose()?;
            for first in (done..end).step_by(PACK_BITS) {
                let part = first..end.min(first + PACK_BITS);
                let panel = Panel {
                    bits: strip.as_ref().map_or(work.source().columns(part.clone()), |strip| strip.columns(part)),
                    first_column: first,
                    orders: None,
                    candidates: 0..rows,
                    reduces: matches!(goal, Goal::Reduced),
                    lower: if let Goal::Factors(lower) = &mut goal { Some(lower.target()) } else { None },
                };
                let update = state.eliminate(rec, panel)?;
                match &mut strip {
                    Some(strip) => strip.absorb(rec, &update, first),
                    None => update.apply(rec, work.target().columns(first..width)),
                }?;
            }
            if let Some(strip) = strip {
                strip.finish(rec, work.target())?;
            }
            done = end;
            if ranks.submit(rec, &state)? == Some(0) && done < columns {
                let open = state.first_open_column(rec, work.source().columns(done..columns))?;
                done = open.map_or(columns, |column| done + column / PACK_BITS * PACK_BITS);
            }
            self.report(done, columns)?;
        }
        Swept::read(rec, state)
    }

    /// Applies to `b` the operations that reduce a triangular matrix, whose other side is zero. Each panel's pivots
    /// are on the diagonal, and their rows are zero in the panels to come, so the triangle itself needs no update.
    pub(super) fn substitute(
        &mut self,
        rec: &mut Recorder<'_>,
        matrix: &BitMatrix,
        triangle: Triangle,
        b: &mut BitMatrix,
    ) -> Result<()> {
        let size = matrix.rows();
        let mut state = Pivots::new(rec.gpu(), 1, size)?;
        state.start(rec)?;
        let strip_width = Strip::width(rec.gpu(), matrix.source(), b.source());
        let in_order = |columns: Range<usize>, width| {
            let mut parts: Vec<_> =
                columns.clone().step_by(width).map(|first| first..columns.end.min(first + width)).collect();
            if triangle == Triangle::Upper {
                parts.reverse();
            }
            parts
        };
        let (mut ranks, mut done) = (Ranks::default(), 0);
        for submitted in in_order(0..size, strip_width.unwrap_or(SUBMITTED_COLUMNS)) {
            let mut strip = strip_width.map(|_| Strip::new(rec, matrix.source(), submitted.clone())).transpose()?;
            for candidates in in_order(submitted.clone(), PACK_BITS) {
                let (first, part) = (candidates.start, candidates.clone());
                let bits = strip.as_ref().map_or(matrix.source().columns(part.clone()), |strip| strip.columns(part));
                let panel = Panel { bits, first_column: first, orders: None, candidates, reduces: true, lower: None };
                let update = state.eliminate(rec, panel)?;
                match &mut strip {
                    Some(strip) => strip.absorb(rec, &update, first),
                    None => update.apply(rec, b.target()),
                }?;
            }
            if let Some(strip) = strip {
                strip.apply(rec, b.target())?;
            }
            ranks.submit(rec, &state)?;
            done += submitted.len();
            self.report(done, size)?;
        }
        Ok(())
    }

    fn report(&mut self, columns_done: usize, columns: usize) -> Result<()> {
        match self.on_progress.as_mut().map(|callback| callback(Progress { columns_done, columns })) {
            Some(ControlFlow::Break(())) => Err(Error::Cancelled {}),
            _ => Ok(()),
        }
    }
}
