//! Proof that work ran.
//!
//! wgpu never reads the status of Metal's command buffers, and a browser drops a whole submission if it refuses one
//! shader in it. Either way a read-back would succeed, with stale data. So every pass ends by adding one to a count on
//! the device, and every read-back brings the counts along.
//!
//! The host knows how many passes lanework has submitted. It cannot know that of a caller's encoder, so such a pass also
//! counts its beginning, and the two counts must agree. Metal may not even begin a pass, so there the host also counts
//! those whose submissions have finished.

use super::binding::{Bound, bind_group};
use super::memory::ARRAY_USAGE;
use super::parameters::{SLOT_BYTES, Slots};
use super::shader::{Kernel, Tunable};
use super::{Gpu, grid};
use crate::Result;

static ALONE: Tunable = Tunable::new("MARK_WORKGROUP", 1, 1);
pub(super) static MARK: Kernel = Kernel::new("gpu/mark").workgroup(&ALONE);

/// The array of `shaders/gpu/check_loops.wgsl`, which is the last word of the counts.
pub(super) const CUT_LOOPS: &str = "lanework_cut_loops";

/// What a mark counts. Each is the index of a word on the device.
#[derive(Clone, Copy)]
pub(super) enum Mark {
    OwnedEnd,
    BorrowedBeginning,
    BorrowedEnd,
}

/// The counts, as the device holds them. They wrap.
#[derive(Clone, Copy, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Counts {
    pub(super) owned_ends: u32,
    borrowed_beginnings: u32,
    borrowed_ends: u32,
    /// Set by `shaders/gpu/check_loops.wgsl`, and never cleared.
    pub(super) has_cut_loops: u32,
}

impl Counts {
    pub(super) const BYTES: u64 = size_of::<Self>() as u64;

    /// Whether these show that all earlier work ran, and that they were copied after it. `stale` is what their staging
    /// buffer held before. `owned_ends` of lanework's own passes came before them: exactly so many, or for a read-back
    /// in a caller's encoder at least so many. At least `borrowed_ends` of the callers' did.
    pub(super) fn prove(self, stale: Self, owned_ends: u32, borrowed_ends: u32) -> bool {
        let has_caught_up = is_at_least(self.owned_ends, owned_ends) && self.has_borrowed_ends(borrowed_ends);
        self != stale && has_caught_up && self.borrowed_beginnings == self.borrowed_ends
    }

    pub(super) fn has_borrowed_ends(self, count: u32) -> bool {
        count == 0 || is_at_least(self.borrowed_ends, count)
    }
}

fn is_at_least(wrapping_count: u32, other: u32) -> bool {
    wrapping_count.wrapping_sub(other).cast_signed() >= 0
}

/// All that a mark needs, made once so that ending a pass is quick and cannot fail. Its few bytes are not counted
/// in the device's memory.
pub(super) struct Marker {
    counts: wgpu::Buffer,
    pipeline: wgpu::ComputePipeline,
    bind_group: wgpu::BindGroup,
    /// For each [`Mark`], a slot whose view starts at its count.
    parameters: Vec<(wgpu::BindGroup, u32)>,
}

impl Gpu {
    pub(super) fn marker(&self) -> Result<&Marker> {
        match self.0.marker.get() {
            Some(marker) => Ok(marker),
            None => Marker::new(self).map(|marker| self.0.marker.get_or_init(|| marker)),
        }
    }
}

impl Marker {
    fn new(gpu: &Gpu) -> Result<Self> {
        let program = gpu.program(&MARK.plain())?;
        #[cfg(feature = "internals")]
        if let Some(watch) = super::WATCHER.get() {
            watch(&program);
        }
        let (pipeline, counts) = (program.pipeline(gpu)?, gpu.allocate(Counts::BYTES, ARRAY_USAGE)?.buffer);
        let bound = Bound { buffer: counts.clone(), bytes: 0..Counts::BYTES };
        let (mut slots, mut parameters) = (Slots::default(), Vec::new());
        for mark in [Mark::OwnedEnd, Mark::BorrowedBeginning, Mark::BorrowedEnd] {
            let mut slot = [0; SLOT_BYTES];
            grid::Slice::ONE.describe(1, &mut slot);
            program.interface.bindings[0].describe_view([mark as u32, 1], &mut slot);
            parameters.push(slots.push(gpu, &slot, true)?);
        }
        let bind_group = bind_group(gpu, &pipeline.layout, &[bound])?;
        Ok(Self { counts, pipeline: pipeline.raw.clone(), bind_group, parameters })
    }

    pub(super) fn record(&self, pass: &mut wgpu::ComputePass<'_>, mark: Mark) {
        let (parameters, offset) = &self.parameters[mark as usize];
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, parameters, &[*offset]);
        pass.set_bind_group(1, &self.bind_group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
    }

    /// What to bind for [`CUT_LOOPS`], with the base and the length of its view.
    pub(super) fn cut_loops(&self) -> (Bound, [u32; 2]) {
        let word = std::mem::offset_of!(Counts, has_cut_loops) / size_of::<u32>();
        (Bound { buffer: self.counts.clone(), bytes: 0..Counts::BYTES }, [word as u32, 1])
    }

    /// Records a copy of the counts to the end of a staging buffer.
    pub(super) fn copy_counts(&self, encoder: &mut wgpu::CommandEncoder, staging: &wgpu::Buffer) {
        encoder.copy_buffer_to_buffer(&self.counts, 0, staging, staging.size() - Counts::BYTES, Counts::BYTES);
    }
}
