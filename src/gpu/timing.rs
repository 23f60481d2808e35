//! GPU timestamps.

use std::time::Duration;

use super::memory::ARRAY_USAGE;
use super::storage::Storage;
use super::{Array, Readback, Recorder, Work};
use crate::{Error, Result};

/// The time that recorded work takes on the GPU, on its way back to the host.
#[derive(Debug)]
#[must_use]
pub struct Timing {
    ticks: Readback<u32>,
    nanoseconds_per_tick: f64,
}

impl Recorder<'_> {
    /// Records `work` between two timestamps. It needs [`Capabilities::timestamps`](crate::Capabilities::timestamps).
    ///
    /// ```
    /// let gpu = lanework::Gpu::open()?;
    /// if gpu.capabilities().timestamps {
    ///     let (mut array, mut rec) = (gpu.zeros(100_000)?, gpu.record());
    ///     let timing = rec.timed(|rec| rec.fill(&mut array, 1.5f32))?;
    ///     rec.submit()?;
    ///     println!("filling took {:?}", timing.wait()?);
    /// }
    /// # Ok::<(), lanework::Error>(())
    /// ```
    pub fn timed(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<Timing> {
        let gpu = self.gpu().clone();
        if !gpu.capabilities().timestamps {
            return Err(Error::Unsupported { message: format!("{} has no timestamp queries", gpu.adapter()) });
        }
        let descriptor = wgpu::QuerySetDescriptor { label: Some("lanework"), ty: wgpu::QueryType::Timestamp, count: 2 };
        let query_set = &gpu.device().guarded(|device| device.create_query_set(&descriptor))?;
        let resolved = Array::<u32>::new(
            Storage::of_buffer::<u32>(&gpu, gpu.allocate(16, ARRAY_USAGE | wgpu::BufferUsages::QUERY_RESOLVE)?),
            0..4,
        );
        let stamp = |index| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(index),
            end_of_pass_write_index: None,
        };
        // Metal stores no timestamp for an empty pass, but every pass has its mark. That also orders the second pass
        // after the first, since both write the counts.
        self.reserve(Work::DISPATCH);
        self.begin_pass(Some(stamp(0)))?;
        work(self)?;
        self.begin_pass(Some(stamp(1)))?;
        self.encoder().resolve_query_set(query_set, 0..2, resolved.view().region().buffer, 0);
        Ok(Timing {
            ticks: self.read(&resolved)?,
            nanoseconds_per_tick: gpu.device().queue.get_timestamp_period().into(),
        })
    }
}

impl Timing {
    /// Blocks until the work has run. It is an error if the work has not been submitted, and [`Error::Unsupported`] if
    /// the adapter gave no time for it.
    pub fn wait(self) -> Result<Duration> {
        elapsed(&self.ticks.wait()?, self.nanoseconds_per_tick)
    }

    /// Polls the device, and returns the time if the work has run. It can be taken once.
    pub fn try_take(&mut self) -> Result<Option<Duration>> {
        self.ticks.try_take()?.map(|words| elapsed(&words, self.nanoseconds_per_tick)).transpose()
    }
}

fn elapsed(words: &[u32], nanoseconds_per_tick: f64) -> Result<Duration> {
    let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(bytemuck::cast_slice(words));
    // Metal gives 0 for a sample that it didn't take, and all ones for one that failed.
    if start == 0 || end <= start || end == u64::MAX {
        let message = "the adapter gave no time for this work: it took no timestamps, or they are too coarse".into();
        return Err(Error::Unsupported { message });
    }
    Ok(Duration::from_nanos(((end - start) as f64 * nanoseconds_per_tick) as u64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timestamps_that_are_missing_or_out_of_order_are_no_time() {
        let between = |start: u64, end: u64| elapsed(bytemuck::cast_slice(&[start, end]), 2.5);
        assert_eq!(between(1 << 40, (1 << 40) + 400).unwrap(), Duration::from_micros(1));
        for (start, end) in [(0, 0), (7, 0), (0, 7), (7, 7), (8, 7), (7, u64::MAX)] {
            assert!(matches!(between(start, end), Err(Error::Unsupported { .. })), "{start} to {end}");
        }
    }
}
