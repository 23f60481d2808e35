//! Buffers, and the timing method of `lanework bench`, on the device that lampshade opens for itself.

use std::time::{Duration, Instant};

use lampshade::Context;
use wgpu::{Buffer, BufferUsages, CommandEncoder};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const RUNS: u32 = 15;

pub struct Card {
    pub context: Context,
}

impl Card {
    /// lampshade asks for subgroups, timestamps and all of the adapter's limits.
    pub fn open() -> Result<Self> {
        let context = pollster::block_on(Context::init())?;
        if !context.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Err(format!("lampshade has no timestamps on {}", context.adapter_info.name).into());
        }
        Ok(Self { context })
    }

    /// Returns wgpu's errors, which would otherwise panic.
    pub fn catching_errors<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let filters = [wgpu::ErrorFilter::OutOfMemory, wgpu::ErrorFilter::Validation];
        let [outer, inner] = filters.map(|filter| self.context.device.push_error_scope(filter));
        let outcome = work();
        let [invalid, out_of_memory] = [inner, outer].map(|scope| pollster::block_on(scope.pop()));
        out_of_memory.or(invalid).map_or(outcome, |error| Err(error.to_string().into()))
    }

    fn buffer(&self, size: u64, usage: BufferUsages) -> Result<Buffer> {
        let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.catching_errors(|| Ok(self.context.device.create_buffer(&descriptor)))
    }

    pub fn zeros(&self, words: u32) -> Result<Buffer> {
        self.buffer(u64::from(words) * 4, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST)
    }

    pub fn upload(&self, words: &[u32]) -> Result<Buffer> {
        let buffer = self.zeros(words.len() as u32)?;
        self.context.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(words));
        Ok(buffer)
    }

    pub fn download(&self, source: &Buffer) -> Result<Vec<u32>> {
        let staging = self.buffer(source.size(), BufferUsages::MAP_READ | BufferUsages::COPY_DST)?;
        self.copy(&[(source, &staging)])?;
        staging.map_async(wgpu::MapMode::Read, .., |_| {});
        self.context.device.poll(wgpu::PollType::wait_indefinitely())?;
        let words = bytemuck::cast_slice(&staging.get_mapped_range(..)?).to_vec();
        Ok(words)
    }

    /// Records, submits and waits.
    fn run(&self, record: impl FnOnce(&mut CommandEncoder) -> Result<()>) -> Result<()> {
        self.catching_errors(|| {
            let mut encoder = self.context.device.create_command_encoder(&Default::default());
            record(&mut encoder)?;
            self.context.queue.submit([encoder.finish()]);
            self.context.device.poll(wgpu::PollType::wait_indefinitely())?;
            Ok(())
        })
    }

    fn copy(&self, pairs: &[(&Buffer, &Buffer)]) -> Result<()> {
        self.run(|encoder| {
            pairs.iter().for_each(|(from, to)| encoder.copy_buffer_to_buffer(from, 0, to, 0, from.size()));
            Ok(())
        })
    }

    /// The median of 15 runs between timestamps, after two seconds of warming up.
    /// Before each run, and outside its time, the first buffer of each pair in `restore` is copied to the second.
    pub fn median_seconds(
        &self,
        restore: &[(&Buffer, &Buffer)],
        mut work: impl FnMut(&mut CommandEncoder) -> std::result::Result<(), lampshade::Error>,
    ) -> Result<f64> {
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 * RUNS };
        let query_set = &self.context.device.create_query_set(&descriptor);
        let stamps = self.buffer(16 * u64::from(RUNS), BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC)?;
        // lampshade's device allows timestamps only at the ends of a pass.
        let stamp = |encoder: &mut CommandEncoder, index| {
            let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(index),
                end_of_pass_write_index: None,
            });
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        };
        let mut submit_runs = || {
            self.catching_errors(|| {
                let mut encoder = self.context.device.create_command_encoder(&Default::default());
                for run in 0..RUNS {
                    restore.iter().for_each(|(from, to)| encoder.copy_buffer_to_buffer(from, 0, to, 0, from.size()));
                    stamp(&mut encoder, 2 * run);
                    work(&mut encoder)?;
                    stamp(&mut encoder, 2 * run + 1);
                }
                encoder.resolve_query_set(query_set, 0..2 * RUNS, &stamps, 0);
                Ok(self.context.queue.submit([encoder.finish()]))
            })
        };
        // A driver raises the clock only while the GPU is busy, so one batch always waits behind another.
        let mut previous = submit_runs()?;
        let warm = Instant::now() + Duration::from_secs(2);
        while Instant::now() < warm {
            let submission_index = Some(std::mem::replace(&mut previous, submit_runs()?));
            self.context.device.poll(wgpu::PollType::Wait { submission_index, timeout: None })?;
        }
        let words = self.download(&stamps)?;
        let pairs = words.chunks(4).map(|four| bytemuck::pod_read_unaligned::<[u64; 2]>(bytemuck::cast_slice(four)));
        let mut ticks: Vec<u64> = pairs.map(|[start, end]| end.wrapping_sub(start)).collect();
        ticks.sort_unstable();
        Ok(ticks[ticks.len() / 2] as f64 * f64::from(self.context.queue.get_timestamp_period()) / 1e9)
    }
}
