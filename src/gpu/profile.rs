//! Watching a device's dispatches and submissions, for the tuner and the tests.

use std::sync::Mutex;
use std::time::Duration;

use super::pool::lock;
use super::{Gpu, Recorder, Timing, Work};
use crate::Result;

/// A dispatch that was timed on its own.
pub struct Timed {
    /// The variant's name.
    pub kernel: String,
    /// The work that its launch stated for it.
    pub work: Duration,
    /// How long it took.
    pub time: Duration,
}

/// What a submission held.
#[derive(Clone, Copy, Debug)]
pub struct Load {
    /// The work that was counted.
    pub work: Duration,
    /// The passes.
    pub passes: u32,
}

/// A launch's kernel, the work that it stated and its time.
type TimedLaunch = (String, Work, Timing);

#[derive(Default)]
pub(super) struct Profile {
    /// The dispatches that have been timed, and how many more are wanted.
    timings: Mutex<(Vec<TimedLaunch>, usize)>,
    /// The submissions, while they are wanted.
    loads: Mutex<Option<Vec<Load>>>,
}

impl Profile {
    pub(super) fn note_submission(&self, work: Work, passes: u32) {
        if let Some(loads) = &mut *lock(&self.loads) {
            loads.push(Load { work: work.time(), passes });
        }
    }
}

impl Gpu {
    /// Times the first `most` dispatches that `work` records and submits.
    pub(crate) fn profile(&self, most: usize, work: impl FnOnce() -> Result<()>) -> Result<Vec<Timed>> {
        lock(&self.0.profile.timings).1 = most;
        let outcome = work();
        let (timed, _) = std::mem::take(&mut *lock(&self.0.profile.timings));
        outcome?;
        let wait =
            |(kernel, work, timing): (_, Work, Timing)| Ok(Timed { kernel, work: work.time(), time: timing.wait()? });
        timed.into_iter().map(wait).collect()
    }

    /// Gives the submissions that are made while `work` runs.
    pub(crate) fn loads(&self, work: impl FnOnce()) -> Vec<Load> {
        *lock(&self.0.profile.loads) = Some(Vec::new());
        work();
        lock(&self.0.profile.loads).take().unwrap_or_default()
    }
}

impl Recorder<'_> {
    /// Records a dispatch, between timestamps if a profile wants it.
    pub(super) fn profiled(
        &mut self,
        kernel: &str,
        work: Work,
        dispatch: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let gpu = self.gpu().clone();
        let mut profile = lock(&gpu.0.profile.timings);
        let Some(fewer) = profile.1.checked_sub(1) else {
            drop(profile);
            return dispatch(self);
        };
        profile.1 = fewer;
        self.timed(dispatch).map(|timing| profile.0.push((kernel.to_owned(), work, timing)))
    }
}
