//! How a case is timed.

use std::time::{Duration, Instant};

use crate::{Gpu, Recorder, Result};

const RUNS: usize = 15;

/// Work that takes over a second is timed this many times.
const SLOW_RUNS: usize = 3;

/// Times work on one device.
pub struct Stopwatch<'a> {
    /// The device.
    pub gpu: &'a Gpu,
    /// How long work runs before it is timed. An idle GPU's clock takes about half a second to rise.
    pub warm_up: Duration,
}

/// Seconds, in ascending order.
pub(super) struct Times(Vec<f64>);

impl Times {
    pub(super) fn median(&self) -> f64 {
        self.0[self.0.len() / 2]
    }

    pub(super) fn spread(&self) -> f64 {
        (self.0[self.0.len() * 3 / 4] - self.0[self.0.len() / 4]) / self.median()
    }

    pub(super) fn runs(&self) -> usize {
        self.0.len()
    }

    /// The times for each of `count` equal parts of the work.
    pub(super) fn each_of(self, count: usize) -> Self {
        Self(self.0.iter().map(|seconds| seconds / count as f64).collect())
    }
}

impl Stopwatch<'_> {
    /// Times recorded work by GPU timestamps, or by the wall clock on an adapter that has none.
    pub(super) fn recorded(&self, mut work: impl FnMut(&mut Recorder<'_>) -> Result<()>) -> Result<Times> {
        self.recorded_after(&mut (), |_, _| Ok(()), |rec, _| work(rec))
    }

    /// The same for work that changes its input, which `restore` puts back outside the timed part.
    pub(super) fn recorded_after<S>(
        &self,
        state: &mut S,
        restore: impl Fn(&mut Recorder<'_>, &mut S) -> Result<()>,
        mut work: impl FnMut(&mut Recorder<'_>, &mut S) -> Result<()>,
    ) -> Result<Times> {
        let mut rec = self.gpu.record();
        self.repeat(|| {
            restore(&mut rec, state)?;
            if self.gpu.capabilities().timestamps {
                let timing = rec.timed(|rec| work(rec, state))?;
                rec.flush()?;
                return timing.wait();
            }
            rec.wait()?;
            let start = Instant::now();
            work(&mut rec, state).and_then(|()| rec.wait()).map(|()| start.elapsed())
        })
    }

    /// Times blocking work by the wall clock.
    pub(super) fn blocking(&self, mut work: impl FnMut() -> Result<()>) -> Result<Times> {
        self.repeat(|| {
            let start = Instant::now();
            work().map(|()| start.elapsed())
        })
    }

    fn repeat(&self, mut run: impl FnMut() -> Result<Duration>) -> Result<Times> {
        // The first run compiles the pipelines.
        let mut latest = run()?;
        let start = Instant::now();
        while start.elapsed() < self.warm_up {
            latest = run()?;
        }
        let runs = if latest > Duration::from_secs(1) { SLOW_RUNS } else { RUNS };
        let mut seconds = (0..runs).map(|_| run().map(|time| time.as_secs_f64())).collect::<Result<Vec<_>>>()?;
        seconds.sort_by(f64::total_cmp);
        Ok(Times(seconds))
    }
}
