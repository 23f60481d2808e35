//! Compressing or decompressing one stream of bytes.

use std::io::{self, ErrorKind, Read, Write};

use indicatif::ProgressBar;
use lanework::compress::bzip2::Bzip2;
use lanework::{Error, Gpu};

use super::Arguments;
use crate::context::Context;
use crate::progress;

const SMALL_BUDGET: u64 = 64 << 20;

/// The work on one input.
pub struct Job<'a> {
    pub arguments: &'a Arguments,
    pub context: &'a Context,
    pub name: &'a str,
}

pub struct Totals {
    pub read: u64,
    pub written: u64,
    /// The most device memory held.
    pub device_bytes: u64,
    /// Whether the input goes on after its last stream.
    pub has_garbage: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("{0}")]
    Trouble(String),
    #[error("{0}")]
    Damaged(String),
    #[error("the output is no longer being read")]
    Unread,
}

impl Fault {
    pub fn exit_status(&self) -> u8 {
        if matches!(self, Self::Damaged(_)) { 2 } else { 1 }
    }
}

fn cause_of(error: &io::Error) -> Option<&Error> {
    error.get_ref()?.downcast_ref()
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        match cause_of(&error) {
            Some(Error::Damaged { .. }) => Self::Damaged(error.to_string()),
            _ if error.kind() == ErrorKind::BrokenPipe => Self::Unread,
            _ => Self::Trouble(error.to_string()),
        }
    }
}

impl Job<'_> {
    fn coder(&self, gpu: &Gpu) -> Bzip2 {
        let Arguments { level, small, device_budget, .. } = self.arguments;
        let level = if *small { level.0.min(2) } else { level.0 };
        let coder = if self.arguments.compresses() { Bzip2::compress(gpu, level) } else { Bzip2::decompress(gpu) };
        match device_budget.or(small.then_some(SMALL_BUDGET)) {
            Some(budget) => coder.device_budget(budget),
            None => coder,
        }
    }

    /// Passes all of `input`, which has `len` bytes if that is known, to `output`.
    pub fn stream(
        &self,
        input: &mut (dyn Read + Send),
        len: Option<u64>,
        output: &mut dyn Write,
    ) -> Result<Totals, Fault> {
        let mut start = Vec::new();
        input.take(4).read_to_end(&mut start)?;
        let mut input = start.chain(input);
        // A file that ends inside the signature may have been cut short.
        let may_be_packed = b"BZh".starts_with(&start) || matches!(start[..], [b'B', b'Z', b'h', b'1'..=b'9']);
        if self.arguments.decompress && self.arguments.force && !may_be_packed {
            let copied = io::copy(&mut input, output)?;
            output.flush()?;
            return Ok(Totals { read: copied, written: copied, device_bytes: 0, has_garbage: false });
        }
        let gpu = self.context.gpu().map_err(|error| Fault::Trouble(error.to_string()))?;
        let bar = if self.arguments.quiet { ProgressBar::hidden() } else { progress::bytes(self.name.into(), len) };
        let written = ProgressBar::hidden();
        let outcome = self.coder(gpu).copy(bar.wrap_read(input), written.wrap_write(&mut *output));
        bar.finish_and_clear();
        let device_bytes = gpu.memory().peak_device_bytes;
        let mut totals = Totals { read: bar.position(), written: written.position(), device_bytes, has_garbage: false };
        if let Err(error) = outcome {
            let Some(&Error::TrailingBytes { offset, .. }) = cause_of(&error) else { return Err(error.into()) };
            output.flush()?;
            self.arguments.warn(self.name, format_args!("{error}, and was ignored"));
            (totals.read, totals.has_garbage) = (offset, true);
        }
        Ok(totals)
    }
}
