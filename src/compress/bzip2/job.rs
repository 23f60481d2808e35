//! Feeding input to either direction a window at a time, and counting what comes out.

use std::ops::ControlFlow;

use rayon::prelude::*;

use crate::ahead::Compiling;
use crate::error::check_limit;
use crate::gpu::Sendable;
use crate::{Error, Result};

/// How far a compression or decompression has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The bytes of input that have been dealt with. It grows a batch at a time.
    pub read: u64,
    /// The bytes of output so far.
    pub written: u64,
}

pub(super) type Callback = Box<dyn FnMut(Progress) -> ControlFlow<()> + Send>;

/// Takes the output, in order.
pub(super) type Sink<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

/// One direction of bzip2.
pub(super) trait Coder: Sendable {
    /// The most input that a step takes.
    fn window(&self) -> usize;

    /// Deals with the start of `input` and returns its length, which is not 0 for a whole window.
    /// The urgency is that of the end of `input`.
    fn step(&mut self, input: &[u8], urgency: Urgency, sink: Sink<'_>) -> Result<usize>;
}

/// Whether input that doesn't fill a window, and output that the GPU is still making, may wait for more input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Urgency {
    Wait,
    Flush,
    Finish,
}

pub(super) struct Job {
    coder: Box<dyn Coder>,
    _compiling: Compiling,
    output_limit: u64,
    on_progress: Option<Callback>,
    pub(super) progress: Progress,
}

impl Job {
    pub(super) fn new(
        coder: Box<dyn Coder>,
        compiling: Compiling,
        output_limit: u64,
        on_progress: Option<Callback>,
    ) -> Self {
        Self { coder, _compiling: compiling, output_limit, on_progress, progress: Progress::default() }
    }

    pub(super) fn window(&self) -> usize {
        self.coder.window()
    }

    /// Returns the input that is left, which must come first next time.
    pub(super) fn feed<'i>(&mut self, mut input: &'i [u8], urgency: Urgency, sink: Sink<'_>) -> Result<&'i [u8]> {
        let Self { coder, output_limit, on_progress, progress, .. } = self;
        let window = coder.window();
        while input.len() >= window || urgency != Urgency::Wait {
            let is_all = input.len() <= window;
            let mut counted = |bytes: &[u8]| {
                progress.written += bytes.len() as u64;
                check_limit("bytes of output", progress.written, *output_limit)?;
                sink(bytes)?;
                match on_progress.as_mut().map(|callback| callback(*progress)) {
                    Some(ControlFlow::Break(())) => Err(Error::Cancelled {}),
                    _ => Ok(()),
                }
            };
            let urgency = if is_all { urgency } else { Urgency::Wait };
            let taken = coder.step(&input[..input.len().min(window)], urgency, &mut counted)?;
            progress.read += taken as u64;
            input = &input[taken..];
            if is_all {
                break;
            }
        }
        Ok(input)
    }
}

/// Appends on all cores, because the page faults of fresh memory would otherwise take longer than the GPU's work.
pub(super) fn append(output: &mut Vec<u8>, bytes: &[u8]) -> Result<()> {
    const SHARE: usize = 1 << 20;
    crate::io::reserve(output, bytes.len())?;
    let room = &mut output.spare_capacity_mut()[..bytes.len()];
    room.par_chunks_mut(SHARE).zip(bytes.par_chunks(SHARE)).for_each(|(to, from)| _ = to.write_copy_of_slice(from));
    // SAFETY: exactly this many bytes after the old length have just been written.
    unsafe { output.set_len(output.len() + bytes.len()) };
    Ok(())
}
