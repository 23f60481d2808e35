//! Timing each launch on its own, for the tuner.

use std::sync::Mutex;
use std::time::Duration;

use super::pool::lock;
use super::{Gpu, Recorder, Timing};
use crate::Result;

/// The launches that have been timed, and how many more are wanted.
#[derive(Default)]
pub(super) struct Profile(Mutex<(Vec<(String, Timing)>, usize)>);

impl Gpu {
    /// Gives the kernel and the time of the first `most` launches that `work` records and submits.
    pub(crate) fn profile(&self, most: usize, work: impl FnOnce() -> Result<()>) -> Result<Vec<(String, Duration)>> {
        lock(&self.0.profile.0).1 = most;
        let outcome = work();
        let (timed, _) = std::mem::take(&mut *lock(&self.0.profile.0));
        outcome?;
        timed.into_iter().map(|(kernel, timing)| Ok((kernel, timing.wait()?))).collect()
    }
}

impl Recorder<'_> {
    /// Records a dispatch, between timestamps if a profile wants it.
    pub(super) fn profiled(&mut self, kernel: &str, dispatch: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let gpu = self.gpu().clone();
        let mut profile = lock(&gpu.0.profile.0);
        let Some(fewer) = profile.1.checked_sub(1) else {
            drop(profile);
            return dispatch(self);
        };
        profile.1 = fewer;
        self.timed(dispatch).map(|timing| profile.0.push((kernel.to_owned(), timing)))
    }
}
