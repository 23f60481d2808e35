//! Standard bzip2: what this writes, `bzip2 -d` reads, and this reads what any encoder writes.
//!
//! ```
//! use lanework::compress::bzip2;
//!
//! let gpu = lanework::Gpu::open()?;
//! let packed = bzip2::compress(&gpu, b"to be or not to be")?;
//! assert_eq!(bzip2::decompress(&gpu, &packed, 1 << 20)?, b"to be or not to be");
//! # Ok::<(), lanework::Error>(())
//! ```
//!
//! [`Bzip2`] has the options, and works on streams of any length in bounded memory.

mod adapters;
mod ahead;
mod budget;
mod format;
mod job;
mod pack;
mod pipe;
mod unpack;

use std::fmt;
use std::io::{self, Read, Write};
use std::ops::ControlFlow;

pub use adapters::{Reader, Writer};
pub use job::Progress;

use crate::ahead::Compiling;
use crate::gpu::check_can_block;
use crate::{Error, Gpu, Result};
use job::{Callback, Coder, Job, Urgency};

/// Compresses `data` at level 9.
pub fn compress(gpu: &Gpu, data: &[u8]) -> Result<Vec<u8>> {
    Bzip2::compress(gpu, 9).run(data)
}

/// Decompresses all the streams in `data`. It is an [`Error::Limit`] if they hold more than `output_limit` bytes.
pub fn decompress(gpu: &Gpu, data: &[u8], output_limit: u64) -> Result<Vec<u8>> {
    Bzip2::decompress(gpu).output_limit(output_limit).run(data)
}

/// One compression or decompression, with options.
///
/// The streaming forms do the GPU's work on a thread of their own. Their [`io::Error`] holds lanework's [`Error`],
/// unless it came from the caller's reader or writer.
///
/// ```
/// use std::io::{Read, Write};
/// use lanework::compress::bzip2::Bzip2;
///
/// let gpu = lanework::Gpu::open()?;
/// let mut writer = Bzip2::compress(&gpu, 1).device_budget(64 << 20).writer(Vec::new())?;
/// write!(writer, "{} bottles", 99)?;
/// let packed = writer.finish()?;
///
/// let mut text = String::new();
/// Bzip2::decompress(&gpu).reader(&packed[..])?.read_to_string(&mut text)?;
/// assert_eq!(text, "99 bottles");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use]
pub struct Bzip2 {
    gpu: Gpu,
    /// `None` to decompress.
    level: Option<u32>,
    device_budget: u64,
    output_limit: u64,
    on_progress: Option<Callback>,
}

impl Bzip2 {
    /// Compresses into one stream, in blocks of `level` × 100,000 bytes. The level is 1 to 9.
    ///
    /// Codes have at most 17 bits. The bytes differ from those of `bzip2`. They depend on the input, the level, the
    /// flushes and the size of a batch, because each batch ends a block.
    pub fn compress(gpu: &Gpu, level: u32) -> Self {
        Self { level: Some(level), ..Self::decompress(gpu) }
    }

    /// Decompresses one or more streams, and checks every CRC. Zeros may follow the last stream.
    ///
    /// It takes all that `bzip2` does: randomised blocks, 20-bit codes, up to 32,767 selectors, counts of up to 255
    /// after a run, and faulty tables that no group selects.
    ///
    /// Bad input is an [`Error::Damaged`] or [`Error::TrailingBytes`]. The streaming forms first hand over the blocks
    /// before it. A block is checked before any of it leaves, unless it expands to more than about an eighteenth of the
    /// [budget](Self::device_budget). No block expands past 47 MB, so with the default budget that happens only on an
    /// adapter whose bindings are under 128 MiB.
    pub fn decompress(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), level: None, device_budget: 2 << 30, output_limit: u64::MAX, on_progress: None }
    }

    /// The most device memory to use, which is 2 GiB by default. Less makes smaller batches.
    ///
    /// A job takes 12 MiB, and 36 bytes for each byte of a batch. The least budget is 43 MiB, or 16 MiB to compress at
    /// level 1. A cap on the device's `memory_bytes` lowers the budget too. A batch has at most 60 MiB, and also fits
    /// in an eighth of a binding when compressing and a fifth when decompressing.
    pub fn device_budget(mut self, bytes: u64) -> Self {
        self.device_budget = bytes;
        self
    }

    /// Fails with [`Error::Limit`] rather than produce more than this. There is no limit by default.
    pub fn output_limit(mut self, bytes: u64) -> Self {
        self.output_limit = bytes;
        self
    }

    /// Calls `callback` whenever output is ready. If it breaks, the work ends with [`Error::Cancelled`].
    pub fn on_progress(mut self, callback: impl FnMut(Progress) -> ControlFlow<()> + Send + 'static) -> Self {
        self.on_progress = Some(Box::new(callback));
        self
    }

    /// Works from memory to memory.
    pub fn run(self, input: &[u8]) -> Result<Vec<u8>> {
        let mut output = Vec::new();
        self.job()?.feed(input, Urgency::Finish, &mut |bytes| job::append(&mut output, bytes))?;
        Ok(output)
    }

    /// Works from `input`, to its end, into `output`. Reading, the GPU and writing each have a thread.
    pub fn copy(self, mut input: impl Read + Send, mut output: impl Write) -> io::Result<Progress> {
        adapters::copy(self.job().map_err(pipe::to_io)?, &mut input, &mut output)
    }

    /// A reader of the result for `input`. It reads up to two batches ahead.
    pub fn reader<R: Read>(self, input: R) -> Result<Reader<R>> {
        Reader::new(self.job()?, input)
    }

    /// A writer that passes its result to `output`. End it with [`Writer::finish`].
    pub fn writer<W: Write>(self, output: W) -> Result<Writer<W>> {
        Writer::new(self.job()?, output)
    }

    fn job(self) -> Result<Job> {
        check_can_block()?;
        let coder: Box<dyn Coder> = match self.level {
            Some(level @ 1..=9) => Box::new(pack::Packer::new(&self.gpu, level as u8, self.device_budget)?),
            Some(level) => return Err(Error::invalid(format!("bzip2's levels are 1 to 9, not {level}"))),
            None => Box::new(unpack::Unpacker::new(&self.gpu, self.device_budget)?),
        };
        let kernels = if self.level.is_some() { &ahead::COMPRESS } else { &ahead::DECOMPRESS };
        Ok(Job::new(coder, Compiling::start::<u32>(&self.gpu, kernels), self.output_limit, self.on_progress))
    }
}

impl fmt::Debug for Bzip2 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bzip2").field("gpu", &self.gpu).field("level", &self.level).finish_non_exhaustive()
    }
}
