//! Queueing iterations ahead of what the host knows.
//!
//! The device decides when a method stops, and its kernels do nothing from then on. So the host can
//! queue batches ahead and read the state back late, and the result doesn't depend on their sizes.

use std::collections::VecDeque;
use std::time::Duration;

use web_time::Instant;

use super::engine::Correction;
use super::state::{HISTORY_CELLS, OWN};
use super::stopping::Stopping;
use crate::solve::Status;
use crate::solve::distributed::{MaybeReducer, agreed, in_any};
use crate::{Array, Recorder, Result, Scalar, ViewMut};

/// Batches shrink to stay under this, far from the 2 s after which Windows resets a GPU.
const LONGEST_BATCH: Duration = Duration::from_millis(200);

/// Iterations that are queued past the stop are wasted. Up to this much time, that costs less than waiting to learn of it.
const NOT_WORTH_SAVING: Duration = Duration::from_millis(1);

const IN_FLIGHT: usize = 2;

const DISTRIBUTED_BATCH: usize = 4;

/// The latest iterations, whose rate says how many are left.
const RATE_WINDOW: usize = 8;

/// One run of a method, from a true residual to the next.
pub(super) struct Batches<'b, 'a, T: Scalar> {
    pub(super) stopping: &'b mut Stopping<'a>,
    /// The relative residuals of the guess and of every iteration so far.
    pub(super) history: &'b mut Vec<f64>,
    /// The most iterations of the whole solve.
    pub(super) limit: usize,
    /// The relative residual at which the method will stop.
    pub(super) aim: f64,
    pub(super) b_norm: f64,
    pub(super) reducer: MaybeReducer<'b, T>,
    /// With this, the iterations run one at a time.
    pub(super) show: Option<&'b Show<'b, T>>,
}

/// A function that gets a copy of the method's x after an iteration.
pub(super) type Show<'a, T> = dyn Fn(&mut Recorder<'_>, Array<T>) -> Result<()> + 'a;

impl<T: Scalar> Batches<'_, '_, T> {
    /// Queues batches until there is a reason to stop. `Converged` only says that the true residual is due.
    pub(super) async fn run(
        self,
        rec: &mut Recorder<'_>,
        method: &mut dyn Correction<T>,
        mut x: ViewMut<'_, T>,
        residual: &mut Array<T>,
    ) -> Result<Status> {
        let earlier = self.done();
        let end = self.limit.min(earlier.saturating_add(method.most_iterations()));
        // The ranks of a distributed system must queue the same batches, whatever their operators and their clocks.
        let mut batch = if self.reducer.is_some() { 1 } else { method.first_batch() };
        let (mut queued, mut in_flight) = (earlier, VecDeque::new());
        let (start, mut cancelled, mut cheap) = (Instant::now(), false, 0);
        let mut last_arrival = start;
        loop {
            let horizon = self.worth_queueing(earlier, batch).max(self.done() + cheap).min(self.next_review()).min(end);
            let horizon = if self.show.is_some() { horizon.min(self.done() + 1) } else { horizon };
            while in_flight.len() < IN_FLIGHT && queued < horizon && !cancelled {
                // Leaving room for a second batch lets the host record that while the device runs the first.
                let count = batch.min(horizon - queued).min((horizon - self.done()).div_ceil(IN_FLIGHT));
                // A sliver of a batch would cost a submission of its own.
                if count < batch.min(cheap / 3) && !in_flight.is_empty() {
                    break;
                }
                (0..count).try_for_each(|_| method.iterate(rec, x.view_mut(), residual))?;
                in_flight.push_back(rec.read(method.state().slice(..OWN)?)?);
                rec.flush()?;
                queued += count;
            }
            let Some(oldest) = in_flight.pop_front() else {
                let finished = if queued < self.limit { Status::Converged } else { Status::IterationLimit };
                return Ok(if cancelled { Status::Cancelled } else { finished });
            };
            let (snapshot, review) =
                (method.decode(&agreed(self.reducer, oldest.wait_async().await?)?), self.next_review());
            let news = snapshot.residuals_from(self.done() - earlier);
            self.history.extend(news.map(|norm| norm / self.b_norm));
            if let Some(show) = self.show.filter(|_| self.done() == queued) {
                let mut iterate = rec.copied(x.view())?;
                method.finish(rec, iterate.view_mut(), residual)?;
                show(rec, iterate)?;
            }
            if let Some(status) = snapshot.status {
                return Ok(status);
            } else if self.done() == review && (self.has_stalled(earlier) || self.is_too_slow(earlier)) {
                return Ok(Status::Stagnated);
            }
            cancelled =
                cancelled || in_any(self.reducer, self.stopping.cancels_at(self.done(), self.history[self.done()]))?;

            let took = std::mem::replace(&mut last_arrival, Instant::now()).elapsed();
            if self.reducer.is_some() {
                batch = DISTRIBUTED_BATCH;
                continue;
            }
            let affordable = NOT_WORTH_SAVING.div_duration_f64(start.elapsed()) * (self.done() - earlier) as f64;
            cheap = (affordable as usize).min(IN_FLIGHT * HISTORY_CELLS);
            if took > LONGEST_BATCH {
                batch = batch.div_ceil(2);
            } else if took < LONGEST_BATCH / 4 {
                batch = (batch * 2).min(HISTORY_CELLS);
            }
        }
    }

    /// The iterations of the whole solve that the host knows to be finished.
    fn done(&self) -> usize {
        self.history.len() - 1
    }

    /// The iteration to queue up to. Operators still run after the stop, so this is short of where the latest rate
    /// reaches the aim, and at most doubles the iterations of this run.
    fn worth_queueing(&self, earlier: usize, batch: usize) -> usize {
        let (done, own) = (self.done(), self.done() - earlier);
        let (span, latest) = (own.min(RATE_WINDOW), self.history[done]);
        let rate = (self.history[done - span] / latest).ln() / span as f64;
        let left = if rate > 0.0 { (0.75 * (latest / self.aim).ln() / rate).ceil() as usize } else { usize::MAX };
        done + left.clamp(1, own.max(batch))
    }

    /// The next iteration at which progress is judged. It doesn't depend on the batches.
    fn next_review(&self) -> usize {
        let next = |period: usize| (self.done() + 1).next_multiple_of(period);
        let by_patience = self.stopping.patience.map_or(usize::MAX, next);
        by_patience.min(self.stopping.pace.map_or(usize::MAX, |pace| next(pace.grace)))
    }

    /// The least residual of this run before its latest `count` iterations, and that of those. Earlier runs are left out,
    /// since their residuals may be in another norm or may have drifted.
    fn least_around(&self, earlier: usize, count: usize) -> [f64; 2] {
        let own = &self.history[if earlier == 0 { 0 } else { earlier + 1 }..];
        let (before, since) = own.split_at(own.len().saturating_sub(count));
        [before, since].map(|residuals| residuals.iter().copied().fold(f64::INFINITY, f64::min))
    }

    fn has_stalled(&self, earlier: usize) -> bool {
        self.stopping.patience.filter(|&patience| self.done().is_multiple_of(patience)).is_some_and(|patience| {
            let [before, since] = self.least_around(earlier, patience);
            since > before / 2.0
        })
    }

    fn is_too_slow(&self, earlier: usize) -> bool {
        self.stopping.pace.filter(|pace| self.done().is_multiple_of(pace.grace)).is_some_and(|pace| {
            let span = self.done().div_ceil(2);
            let [before, since] = self.least_around(earlier, span);
            let gain = (before / since).ln() / span as f64 * pace.most.saturating_sub(self.done()) as f64;
            self.done() >= pace.most || gain < (since / self.aim).ln()
        })
    }
}
