//! The calls of a simulation that a browser can await. Ranks block for each other, so these are for one device.

use std::ops::{ControlFlow, RangeBounds};

use super::{Axis, Counts, Particle, Simulation};
use crate::Result;

/// The forms for [a browser](crate#in-a-browser). Dropping one while it advances leaves the simulation as an error in
/// mid-run does.
impl Simulation {
    /// [`advance`](Self::advance) for a browser.
    pub async fn advance_async(&mut self, seconds: f64) -> Result<()> {
        self.take_time(seconds).await
    }

    /// [`sample`](Self::sample) for a browser.
    pub async fn sample_async(&mut self, interval: f64, samples: usize) -> Result<Vec<Counts>> {
        self.take_samples(interval, samples).await
    }

    /// [`run`](Self::run) for a browser, with a hook that can await too.
    pub async fn run_async(
        &mut self,
        duration: f64,
        interval: f64,
        hook: impl AsyncFnMut(&mut Self) -> Result<ControlFlow<()>>,
    ) -> Result<ControlFlow<()>> {
        self.take_intervals(duration, interval, hook).await
    }

    /// [`counts`](Self::counts) for a browser.
    pub async fn counts_async(&mut self) -> Result<Counts> {
        self.count().await
    }

    /// [`profile`](Self::profile) for a browser.
    pub async fn profile_async(&self, replicate: usize, axis: Axis) -> Result<Vec<Vec<u32>>> {
        self.count_planes(replicate, axis).await
    }

    /// [`particles`](Self::particles) for a browser.
    pub async fn particles_async(&self, replicates: impl RangeBounds<usize>) -> Result<Vec<Particle>> {
        self.list_particles(replicates).await
    }

    /// [`set_particles`](Self::set_particles) for a browser.
    pub async fn set_particles_async(&mut self, particles: &[Particle]) -> Result<()> {
        let own = self.own_share(particles).await?;
        self.fill(own)
    }
}
