//! The parts that an owned recorder's work is submitted in.
//!
//! A display resets a GPU whose submission runs for two seconds, so a part ends once it holds enough work. A CUDA step
//! ends one too. Parts are kept until the recorder is flushed, and then submitted one after another with no other
//! submission of lanework's among them. So the cuts change nothing else: scratch outlives them, and a recorder that is
//! dropped runs none of its work.

use std::sync::{Arc, OnceLock};

use super::device::Submission;
use super::{Gpu, Work, traced};
use crate::Result;
use crate::cuda::Step;

/// wgpu makes up to three of Metal's command buffers for a pass and the copies after it, when it finishes an encoder.
/// Metal has 4,096 for all threads, and the device is lost if they run out.
const MOST_PASSES: u32 = 256;

/// The same for a caller's encoder, which cannot be cut.
pub(super) const MOST_BORROWED_PASSES_ON_METAL: u32 = 1024;

/// Filled in when a part is submitted.
pub(super) type Ticket = Arc<OnceLock<Submitted>>;

pub(super) struct Submitted {
    pub(super) submission: Submission,
    /// The marked passes that were submitted before it.
    pub(super) earlier_passes: u32,
}

#[derive(Default)]
pub(super) struct Part {
    /// Made when first needed.
    pub(super) encoder: Option<wgpu::CommandEncoder>,
    pub(super) ticket: Ticket,
    pub(super) work: Work,
    /// The marked passes.
    pub(super) passes: u32,
    /// The times that the caller was lent the encoder, for passes of their own.
    pub(super) loans: u32,
    /// What CUDA does after it.
    pub(super) step: Option<Step>,
}

impl Part {
    /// Whether `more` belongs in the next part.
    pub(super) fn is_too_full_for(&self, more: Work, gpu: &Gpu) -> bool {
        let is_too_long = self.work != Work::default() && (self.work + more).time() > gpu.submission_budget();
        is_too_long || self.passes + self.loans >= MOST_PASSES
    }

    fn finish(&mut self, gpu: &Gpu) -> Result<Option<wgpu::CommandBuffer>> {
        let finish = |encoder: wgpu::CommandEncoder| gpu.device().guarded(|_| encoder.finish());
        traced(format_args!("encoding"), || self.encoder.take().map(finish).transpose())
    }
}

impl Gpu {
    /// Submits parts in order. There is at least one.
    pub(super) fn submit_parts(&self, mut parts: Vec<Part>) -> Result<()> {
        let device = self.device();
        // Finishing takes the host most of the time, so the first part does that before it has its turn.
        let mut finished = parts[0].finish(self)?;
        device.in_turn(|| {
            for mut part in parts {
                #[cfg(feature = "internals")]
                self.0.profile.note_submission(part.work, part.passes + part.loans);
                let (commands, earlier_passes) = (finished.take().or(part.finish(self)?), device.passes());
                let submission = device.submit(commands, part.passes)?;
                part.ticket.get_or_init(|| Submitted { submission, earlier_passes });
                if let (Some(step), Ok(cuda)) = (&part.step, self.cuda()) {
                    cuda.run(device, step)?;
                }
            }
            Ok(())
        })
    }
}
