//! The wgpu device, with its panics and silent failures turned into errors.

use std::error::Error as _;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::task::{Context, Poll, Waker};

use super::pool::lock;
use super::traced;
use super::verdicts::Verdicts;
use crate::{Error, Result};

pub(super) const IN_BROWSER: bool = cfg!(target_arch = "wasm32");

pub(crate) struct Device {
    pub(crate) raw: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    /// Why nothing on the device can be trusted any more, once that is so.
    ruin: Arc<OnceLock<Fault>>,
    verdicts: Verdicts,
    /// Held for all the parts of a submission, so that no other comes among them.
    turn: Mutex<()>,
    /// The passes that have been submitted. See [`marks`](super::marks).
    passes: AtomicU32,
    /// On Metal, the passes in callers' encoders that it has called finished.
    borrowed_passes: Arc<AtomicU32>,
    #[cfg(feature = "internals")]
    pub(crate) sabotage: super::sabotage::Sabotage,
}

/// What went wrong in the back end.
pub(super) enum Fault {
    Lost(String),
    OutOfMemory,
    Shader(String),
    Call(String),
}

/// A submission that can be waited for. A browser gives no index.
pub(crate) type Submission = Option<wgpu::SubmissionIndex>;

/// The future's output, if it is ready.
pub(super) fn ready<F: Future + ?Sized>(future: Pin<&mut F>) -> Option<F::Output> {
    match future.poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(output) => Some(output),
        Poll::Pending => None,
    }
}

impl Fault {
    /// `shader` names the one that the call compiled, if any.
    fn new(error: wgpu::Error, shader: Option<String>) -> Self {
        // A browser's error has no causes, and a native one's own text only says what kind it is.
        let causes = std::iter::successors(error.source(), |&cause| cause.source()).map(ToString::to_string);
        let message = if IN_BROWSER { error.to_string() } else { causes.collect::<Vec<_>>().join(": ") };
        match (error, shader) {
            (wgpu::Error::OutOfMemory { .. }, _) => Self::OutOfMemory,
            (_, Some(shader)) => Self::Shader(format!("the GPU's compiler refused {shader}: {message}")),
            (_, None) => Self::Call(message),
        }
    }

    fn error(&self) -> Error {
        match self {
            Self::Lost(reason) => Error::DeviceLost { reason: reason.clone() },
            Self::OutOfMemory => Error::OutOfMemory { requested: 0, in_use: 0 },
            Self::Shader(message) => Error::shader(message),
            Self::Call(message) => Error::Backend { message: message.clone() },
        }
    }
}

impl Device {
    pub(super) fn owned(raw: wgpu::Device, queue: wgpu::Queue) -> Self {
        let device = Self::borrowed(raw, queue);
        let ruin = device.ruin.clone();
        device.raw.set_device_lost_callback(move |reason, message| {
            let reason = if message.is_empty() { format!("{reason:?}").to_lowercase() } else { message };
            ruin.get_or_init(|| Fault::Lost(reason));
        });
        device
    }

    /// Leaves the device's handlers alone, so a loss shows only when a call fails.
    pub(crate) fn borrowed(raw: wgpu::Device, queue: wgpu::Queue) -> Self {
        let (ruin, verdicts, turn, passes, borrowed_passes) = Default::default();
        Self {
            raw,
            queue,
            ruin,
            verdicts,
            turn,
            passes,
            borrowed_passes,
            #[cfg(feature = "internals")]
            sabotage: Default::default(),
        }
    }

    /// Fails if the device is known to be lost. In a browser a refused call has the same effect, because by the time
    /// that it is reported, any array may depend on it.
    pub(super) fn check(&self) -> Result<()> {
        if IN_BROWSER && let Some(fault) = self.verdicts.take_fault() {
            self.ruin.get_or_init(|| fault);
        }
        self.ruin.get().map_or(Ok(()), |fault| Err(fault.error()))
    }

    /// Gives the device up.
    pub(super) fn lose(&self, reason: &str) -> Error {
        self.ruin.get_or_init(|| Fault::Lost(reason.to_owned())).error()
    }

    /// A count of the calls so far, for [`Device::poll_calls`].
    pub(super) fn calls(&self) -> u64 {
        self.verdicts.asked()
    }

    /// Whether the back end has accepted the first `count` calls. Only a browser is ever still to say.
    pub(super) fn poll_calls(&self, count: u64, context: &mut Context<'_>) -> Poll<Result<()>> {
        self.check()?;
        self.verdicts.poll_taken(count, context).map(Ok)
    }

    /// Runs wgpu calls inside error scopes.
    pub(super) fn guarded<R>(&self, calls: impl FnOnce(&wgpu::Device) -> R) -> Result<R> {
        self.guarded_for(None, calls)
    }

    /// The same for calls that compile the `shader` of this name.
    pub(super) fn guarded_for<R>(&self, shader: Option<&str>, calls: impl FnOnce(&wgpu::Device) -> R) -> Result<R> {
        self.check()?;
        match self.scoped(shader, calls) {
            (result, None) => Ok(result),
            (_, Some(Fault::OutOfMemory)) => Err(Fault::OutOfMemory.error()),
            (_, Some(fault)) => Err(self.loss().unwrap_or_else(|| fault.error())),
        }
    }

    /// The scopes of a native back end resolve at once, and a browser's join the verdicts.
    fn scoped<R>(&self, shader: Option<&str>, calls: impl FnOnce(&wgpu::Device) -> R) -> (R, Option<Fault>) {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let [outer, middle, inner] = [Validation, Internal, OutOfMemory].map(|kind| self.raw.push_error_scope(kind));
        let result = calls(&self.raw);
        let (scopes, shader) = ([inner.pop(), middle.pop(), outer.pop()], shader.map(str::to_owned));
        let mut verdict = Box::pin(async move {
            for scope in scopes {
                if let Some(error) = scope.await {
                    return Some(Fault::new(error, shader));
                }
            }
            None
        });
        let fault = ready(verdict.as_mut());
        if fault.is_none() {
            self.verdicts.push(verdict);
        }
        (result, fault.flatten())
    }

    /// Explains a failed call.
    pub(crate) fn failure(&self, message: String) -> Error {
        self.loss().unwrap_or(Error::Backend { message })
    }

    /// Scopes don't report a lost device, but it refuses even an empty submission.
    fn loss(&self) -> Option<Error> {
        let (submission, _) = self.scoped(None, |_| self.queue.submit([]));
        self.accepted(submission).and_then(|_| self.check()).err()
    }

    fn accepted(&self, submission: Submission) -> Result<Submission> {
        if submission.is_none() && !IN_BROWSER {
            return Err(self.lose("it accepts no more work"));
        }
        Ok(submission)
    }

    pub(crate) fn encoder(&self) -> wgpu::CommandEncoder {
        self.raw.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("lanework") })
    }

    /// Makes submissions with [`Device::submit`], and lets no other thread's come among them.
    pub(crate) fn in_turn<R>(&self, submissions: impl FnOnce() -> R) -> R {
        let _turn = lock(&self.turn);
        submissions()
    }

    /// Submits work that holds `passes` marked passes, after any writes that are queued. The caller has its turn.
    pub(crate) fn submit(&self, work: Option<wgpu::CommandBuffer>, passes: u32) -> Result<Submission> {
        #[cfg(feature = "internals")]
        if self.sabotage.submission.blows() {
            self.raw.destroy();
        }
        let submission =
            self.accepted(traced(format_args!("submitting"), || self.guarded(|_| self.queue.submit(work)))?)?;
        self.passes.fetch_add(passes, Relaxed);
        Ok(submission)
    }

    /// The marked passes that have been submitted. The count wraps.
    pub(super) fn passes(&self) -> u32 {
        self.passes.load(Relaxed)
    }

    /// Counts one more pass of a caller's encoder, if that is ever submitted and finishes.
    pub(super) fn count_when_finished(&self, encoder: &wgpu::CommandEncoder) {
        let count = self.borrowed_passes.clone();
        encoder.on_submitted_work_done(move || _ = count.fetch_add(1, Relaxed));
    }

    /// The passes that have been counted so. The count wraps.
    pub(super) fn borrowed_passes(&self) -> u32 {
        self.borrowed_passes.load(Relaxed)
    }

    /// Runs the callbacks of finished work, without waiting.
    pub(super) fn poll(&self) -> Result<()> {
        self.drive(wgpu::PollType::Poll)
    }

    /// Waits for one submission, or for all so far if there is no index.
    pub(crate) fn wait(&self, submission: Submission) -> Result<()> {
        if IN_BROWSER {
            let message = "a browser cannot block; record the work and await a read-back".into();
            return Err(Error::Unsupported { message });
        }
        traced(format_args!("waiting"), || {
            self.drive(wgpu::PollType::Wait { submission_index: submission, timeout: None })
        })
    }

    /// The only caller of `Device::poll`, which panics when the driver reports a loss.
    fn drive(&self, poll: wgpu::PollType) -> Result<()> {
        match catch_unwind(AssertUnwindSafe(|| self.raw.poll(poll))) {
            Ok(Ok(_)) => self.check(),
            Ok(Err(error)) => Err(self.failure(error.to_string())),
            Err(_) => Err(self.lose("the driver stopped answering")),
        }
    }
}
