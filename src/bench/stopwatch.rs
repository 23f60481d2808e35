//! How a case is timed.

use std::time::{Duration, Instant};

use crate::{Error, Gpu, Readback, Recorder, Result, Timing};

const RUNS: usize = 15;

/// The longest work, and all work in a brief run, is timed this many times.
const FEW_RUNS: usize = 3;

/// Long work is timed only as often as fits in about this time.
const TIMED: Duration = Duration::from_secs(3);

/// About how long a submission of repeated work runs.
const BATCH: Duration = Duration::from_millis(20);

/// Times work on one device.
pub struct Stopwatch<'a> {
    pub(super) gpu: &'a Gpu,
    /// How long work runs before it is timed. Without this, it runs just once.
    warm_up: Option<Duration>,
    runs: usize,
}

pub(super) struct Times {
    /// In ascending order.
    seconds: Vec<f64>,
    /// Those of a solve that was timed whole.
    pub(super) iterations: Option<usize>,
    /// The entries and the bytes of sparse factors.
    pub(super) factors: Option<(u64, u64)>,
}

impl Times {
    fn collect(times: impl Iterator<Item = Result<Duration>>) -> Result<Self> {
        let mut seconds = times.map(|time| Ok(time?.as_secs_f64())).collect::<Result<Vec<_>>>()?;
        seconds.sort_by(f64::total_cmp);
        Ok(Self { seconds, iterations: None, factors: None })
    }

    pub(super) fn median(&self) -> f64 {
        self.seconds[self.seconds.len() / 2]
    }

    pub(super) fn spread(&self) -> f64 {
        (self.seconds[self.seconds.len() * 3 / 4] - self.seconds[self.seconds.len() / 4]) / self.median()
    }

    pub(super) fn runs(&self) -> usize {
        self.seconds.len()
    }

    /// The times for each of `count` equal parts of the work.
    pub(super) fn each_of(self, count: usize) -> Self {
        Self { seconds: self.seconds.iter().map(|seconds| seconds / count as f64).collect(), ..self }
    }
}

impl<'a> Stopwatch<'a> {
    /// Times work after it has run for `warm_up`. An idle GPU's clock can take over half a second to rise.
    pub fn new(gpu: &'a Gpu, warm_up: Duration) -> Self {
        Self { gpu, warm_up: Some(warm_up), runs: RUNS }
    }

    /// Times work only a few times, for a first look.
    pub fn brief(self) -> Self {
        Self { runs: FEW_RUNS, ..self }
    }

    /// Runs work once, for its result.
    pub fn untimed(gpu: &'a Gpu) -> Self {
        Self { gpu, warm_up: None, runs: 1 }
    }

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
        let mut run_alone = || {
            restore(&mut rec, state)?;
            rec.wait()?;
            wall_time(|| work(&mut rec, state).and_then(|()| rec.wait()))
        };
        let warm_up = match self.warm_up {
            Some(warm_up) if self.has_timestamps()? => warm_up,
            _ => return self.repeat(run_alone),
        };
        // The first run compiles the pipelines.
        let once = run_alone().and_then(|_| run_alone())?;
        let batch = (BATCH.as_nanos() / once.as_nanos().max(1)).max(1) as usize;

        // A driver raises the clock only while the GPU is busy, so one batch always waits behind another.
        let (marker, mut previous, start) = (self.gpu.zeros::<u32>(1)?, None, Instant::now());
        while start.elapsed() < warm_up {
            (0..batch).try_for_each(|_| restore(&mut rec, state).and_then(|()| work(&mut rec, state)))?;
            let finished = rec.read(&marker)?;
            rec.flush()?;
            previous.replace(finished).map(Readback::wait).transpose()?;
        }
        let mut timings = Vec::new();
        for run in 1..=self.runs_of(once) {
            restore(&mut rec, state)?;
            timings.push(rec.timed(|rec| work(rec, state))?);
            if run % batch == 0 {
                rec.flush()?;
            }
        }
        rec.submit()?;
        Times::collect(timings.into_iter().map(Timing::wait))
    }

    /// Some adapters offer timestamps, and then store none.
    fn has_timestamps(&self) -> Result<bool> {
        let (mut words, mut rec) = (self.gpu.zeros(1 << 10)?, self.gpu.record());
        let timing = rec.timed(|rec| rec.fill(&mut words, 0u32));
        rec.submit()?;
        match timing.and_then(Timing::wait) {
            Err(Error::Unsupported { .. }) => Ok(false),
            time => time.map(|_| true),
        }
    }

    /// Times blocking work by the wall clock.
    pub(super) fn blocking(&self, mut work: impl FnMut() -> Result<()>) -> Result<Times> {
        self.repeat(|| wall_time(&mut work))
    }

    /// Times building something, with no memory kept from the run before. Freeing it is not timed.
    pub(super) fn building<B>(&self, mut build: impl FnMut() -> Result<B>) -> Result<Times> {
        self.repeat(|| {
            self.gpu.trim();
            self.gpu.record().wait()?;
            let mut built = None;
            wall_time(|| build().map(|it| built = Some(it)).and_then(|()| self.gpu.record().wait()))
        })
    }

    fn repeat(&self, mut run: impl FnMut() -> Result<Duration>) -> Result<Times> {
        // The first run compiles the pipelines.
        let mut latest = run()?;
        let Some(warm_up) = self.warm_up else { return Times::collect([Ok(latest)].into_iter()) };
        let start = Instant::now();
        while start.elapsed() < warm_up {
            latest = run()?;
        }
        Times::collect((0..self.runs_of(latest)).map(|_| run()))
    }

    /// An odd number, so that one run is the median.
    fn runs_of(&self, time: Duration) -> usize {
        (TIMED.div_duration_f64(time) as usize | 1).clamp(FEW_RUNS, self.runs)
    }
}

fn wall_time(work: impl FnOnce() -> Result<()>) -> Result<Duration> {
    let start = Instant::now();
    work().map(|()| start.elapsed())
}
