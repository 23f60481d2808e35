//! Recording work, into an encoder of ours or the caller's.

use std::fmt;

use super::binding::BindGroups;
use super::marks::Mark;
use super::parameters::{SLOT_BYTES, Slots};
use super::parts::{MOST_BORROWED_PASSES_ON_METAL, Part, Ticket};
use super::recycle::Claim;
use super::storage::Region;
use super::{Gpu, Work, block_on};
use crate::cuda::Step;
use crate::error::check_limit;
use crate::{Error, Result};

/// A list of GPU work that runs, in order, once it is submitted. Recording never waits for the GPU.
///
/// Dropping a recorder from [`Gpu::record`] discards the work that it has not submitted. One from
/// [`interop::wgpu31::record_into`](crate::interop::wgpu31::record_into) leaves its work in the
/// caller's encoder.
///
/// Long work reaches the GPU as several submissions, each of at most
/// [`submission_microseconds`](crate::Capabilities::submission_microseconds), so that a display doesn't reset it. A
/// caller's encoder is one submission however much it holds, so record long jobs on a recorder from [`Gpu::record`].
///
/// At the CUDA tier, submitting waits only where [`CudaStatus`](crate::CudaStatus) says that it must.
///
/// ```
/// let gpu = lanework::Gpu::open()?;
/// let (mut first, mut second) = (gpu.zeros(3)?, gpu.zeros(4)?);
/// let mut rec = gpu.record();
/// rec.fill(&mut first, 7u32)?;
/// rec.copy(&first, second.slice_mut(1..)?)?;
/// assert_eq!(second.to_vec()?, [0; 4]);
/// rec.submit()?;
/// assert_eq!(second.to_vec()?, [0, 7, 7, 7]);
/// # Ok::<(), lanework::Error>(())
/// ```
#[must_use = "recorded work runs only when it is submitted"]
pub struct Recorder<'e> {
    /// Launches share one pass. It comes first so that it ends before the encoder is dropped.
    pass: Option<wgpu::ComputePass<'static>>,
    encoder: Encoder<'e>,
    slots: Slots,
    claims: Vec<Claim>,
    /// In tests, the scratch of this submission. The next one wipes it, so that data carried across shows.
    pub(super) expiring: Vec<wgpu::Buffer>,
    pub(super) bind_groups: BindGroups,
    pub(super) rounds_scratch: bool,
    /// Whether a test has aborted the open pass.
    #[cfg(feature = "internals")]
    is_aborted: bool,
    /// It comes last, so that it is what closes the device.
    gpu: Gpu,
}

#[allow(clippy::large_enum_variant, reason = "most recorders are owned, and a box would cost each an allocation")]
enum Encoder<'e> {
    Owned { ended: Vec<Part>, current: Part },
    Borrowed { raw: &'e mut wgpu::CommandEncoder, passes: u32 },
}

impl Gpu {
    /// Starts an empty list of work.
    pub fn record(&self) -> Recorder<'static> {
        Recorder::new(self, Encoder::Owned { ended: Vec::new(), current: Part::default() })
    }

    pub(crate) fn record_into<'e>(&self, encoder: &'e mut wgpu::CommandEncoder) -> Recorder<'e> {
        Recorder::new(self, Encoder::Borrowed { raw: encoder, passes: 0 })
    }
}

impl<'e> Recorder<'e> {
    fn new(gpu: &Gpu, encoder: Encoder<'e>) -> Self {
        let (slots, claims, expiring, bind_groups) = Default::default();
        Self {
            pass: None,
            encoder,
            gpu: gpu.clone(),
            slots,
            claims,
            expiring,
            bind_groups,
            rounds_scratch: false,
            #[cfg(feature = "internals")]
            is_aborted: false,
        }
    }

    /// The device that the work runs on.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Submits the work without waiting for it. It is an error on a caller's encoder.
    pub fn submit(mut self) -> Result<()> {
        self.flush()
    }

    /// Submits the work so far without waiting for it, and goes on recording.
    /// It is an error on a caller's encoder.
    pub fn flush(&mut self) -> Result<()> {
        self.check_owned()?;
        self.end_pass();
        let (parts, slots) = (self.take_parts(), std::mem::take(&mut self.slots));
        slots.write(&self.gpu)?;
        self.gpu.submit_parts(parts)?;
        slots.recycle(&self.gpu);
        self.claims.clear();
        std::mem::take(&mut self.expiring).iter().for_each(|buffer| self.encoder().clear_buffer(buffer, 0, None));
        Ok(())
    }

    /// Submits the work so far and waits until it has run. It is an error on a caller's encoder.
    pub fn wait(&mut self) -> Result<()> {
        block_on(self.wait_async())
    }

    pub(super) fn check_owned(&self) -> Result<()> {
        if !self.is_borrowed() {
            return Ok(());
        }
        let message = "this recorder writes into the caller's encoder, which only the caller can submit".into();
        Err(Error::NotSubmitted { message })
    }

    fn take_parts(&mut self) -> Vec<Part> {
        let Encoder::Owned { ended, current } = &mut self.encoder else { return Vec::new() };
        ended.push(std::mem::take(current));
        std::mem::take(ended)
    }

    pub(crate) fn is_borrowed(&self) -> bool {
        matches!(self.encoder, Encoder::Borrowed { .. })
    }

    /// The part that is being recorded, unless the encoder is borrowed.
    fn part(&mut self) -> Option<&mut Part> {
        match &mut self.encoder {
            Encoder::Owned { current, .. } => Some(current),
            Encoder::Borrowed { .. } => None,
        }
    }

    fn end_part(&mut self, step: Option<Step>) {
        self.end_pass();
        if let Encoder::Owned { ended, current } = &mut self.encoder {
            ended.push(Part { step, ..std::mem::take(current) });
        }
    }

    /// Counts the `work` that is about to be recorded, in a new part if this one is too full for it.
    pub(super) fn reserve(&mut self, work: Work) {
        if matches!(&self.encoder, Encoder::Owned { current, .. } if current.is_too_full_for(work, &self.gpu)) {
            self.end_part(None);
        }
        if let Some(part) = self.part() {
            part.work += work;
        }
    }

    /// Puts a step after the work so far, in a recorder that is not borrowed.
    pub(crate) fn push_step(&mut self, step: Step) {
        self.end_part(Some(step));
    }

    /// Keeps a region's buffer from being reused before the work that is being recorded is submitted.
    pub(crate) fn claim(&mut self, region: &Region<'_>) {
        match (&self.encoder, region.claim) {
            (Encoder::Borrowed { .. }, Some(claim)) => claim.escape(),
            (_, claim) => self.claims.extend(claim.cloned()),
        }
    }

    /// The ticket of the part that is being recorded, and the passes that have ended in it.
    pub(super) fn ticket(&mut self) -> Option<(Ticket, u32)> {
        self.part().map(|part| (part.ticket.clone(), part.passes))
    }

    /// The encoder, with no pass open.
    pub(crate) fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.end_pass();
        match &mut self.encoder {
            Encoder::Owned { current, .. } => current.encoder.get_or_insert_with(|| self.gpu.device().encoder()),
            Encoder::Borrowed { raw, .. } => raw,
        }
    }

    /// The encoder, for the caller's own passes.
    pub(crate) fn lend_encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.reserve(Work::DISPATCH);
        if let Some(part) = self.part() {
            part.loans += 1;
        }
        self.encoder()
    }

    /// Ends the open pass and begins another.
    pub(super) fn begin_pass(
        &mut self,
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites<'_>>,
    ) -> Result<&mut wgpu::ComputePass<'static>> {
        self.end_pass();
        let gpu = self.gpu.clone();
        let marker = gpu.marker()?;
        if let Encoder::Borrowed { passes, .. } = &mut self.encoder
            && gpu.is_metal()
        {
            let what = "passes in one encoder on Metal, where each read-back or timing ends one";
            check_limit(what, (*passes + 1).into(), MOST_BORROWED_PASSES_ON_METAL.into())?;
            *passes += 1;
            gpu.device().count_when_finished(self.encoder());
        }
        let descriptor = wgpu::ComputePassDescriptor { label: Some("lanework"), timestamp_writes };
        let mut pass = self.encoder().begin_compute_pass(&descriptor).forget_lifetime();
        #[cfg(feature = "internals")]
        if gpu.device().sabotage.pass.blows() {
            self.is_aborted = true;
            return Ok(self.pass.insert(pass));
        }
        if self.is_borrowed() {
            marker.record(&mut pass, Mark::BorrowedBeginning);
        }
        Ok(self.pass.insert(pass))
    }

    /// The open pass, which is begun if there is none.
    pub(super) fn pass(&mut self) -> Result<&mut wgpu::ComputePass<'static>> {
        match self.pass.take() {
            Some(open) => Ok(self.pass.insert(open)),
            None => self.begin_pass(None),
        }
    }

    /// Ends the open pass with its mark.
    fn end_pass(&mut self) {
        let Some(mut pass) = self.pass.take() else { return };
        let mark = match self.part() {
            Some(part) => {
                part.passes += 1;
                Mark::OwnedEnd
            }
            None => Mark::BorrowedEnd,
        };
        #[cfg(feature = "internals")]
        if std::mem::take(&mut self.is_aborted) {
            return;
        }
        // The marker was made before the pass began.
        if let Some(marker) = self.gpu.0.marker.get() {
            marker.record(&mut pass, mark);
        }
    }

    /// Records a dispatch, which `encode` adds to the open pass once its parameters are bound.
    pub(super) fn dispatch(
        &mut self,
        parameters: &[u8; SLOT_BYTES],
        encode: impl FnOnce(&mut wgpu::ComputePass<'_>),
    ) -> Result<()> {
        let borrowed = self.is_borrowed();
        let (bind_group, offset) = self.slots.push(&self.gpu, parameters, borrowed)?;
        #[cfg(feature = "internals")]
        {
            let sabotage = &self.gpu.device().sabotage;
            self.is_aborted |= sabotage.dispatch.blows();
            if self.is_aborted || sabotage.is_dry.load(std::sync::atomic::Ordering::Relaxed) {
                return self.pass().map(drop);
            }
        }
        let pass = self.pass()?;
        pass.set_bind_group(0, &bind_group, &[offset]);
        encode(pass);
        Ok(())
    }
}

// This also makes the compiler hold the borrow of a caller's encoder until the pass has ended.
impl Drop for Recorder<'_> {
    fn drop(&mut self) {
        self.end_pass();
    }
}

impl fmt::Debug for Recorder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder").field("gpu", &self.gpu).finish_non_exhaustive()
    }
}
