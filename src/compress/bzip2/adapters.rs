//! The streaming forms.

use std::fmt;
use std::io::{self, BufRead, Read, Write};

use rayon::prelude::*;

use super::job::{Job, Progress, Urgency};
use super::pipe::{self, Event, Inlet, Outlet, to_io};
use crate::Result;

/// One order is worked on while one waits. With no more than that, sending never blocks for long.
const MOST_ORDERS: usize = 2;

/// The smallest page of memory.
const PAGE: usize = 4096;

/// Reads until `buffer` holds a window or the input ends. After an error, it keeps what was read.
fn fill(buffer: &mut Vec<u8>, window: usize, input: &mut dyn Read) -> io::Result<Urgency> {
    const FIRST_STEP: usize = 1 << 20;
    let is_fresh = buffer.capacity() < window;
    buffer.try_reserve_exact(window - buffer.len())?;
    while buffer.len() < window {
        let step = buffer.len().max(FIRST_STEP).min(window - buffer.len());
        if is_fresh {
            // The page faults of fresh memory take longer than the reading, so all cores share them.
            buffer.spare_capacity_mut()[..step]
                .par_chunks_mut(PAGE)
                .with_min_len(64)
                .for_each(|page| _ = page[0].write(0));
        }
        if input.take(step as u64).read_to_end(buffer)? < step {
            return Ok(Urgency::Finish);
        }
    }
    Ok(Urgency::Wait)
}

pub(super) fn copy(job: Job, input: &mut (dyn Read + Send), output: &mut dyn Write) -> io::Result<Progress> {
    let (inlet, mut outlet) = pipe::open(job).map_err(to_io)?;
    std::thread::scope(|scope| {
        let reading = scope.spawn(move || {
            loop {
                let mut buffer = inlet.spares.take();
                let urgency = fill(&mut buffer, inlet.window, input)?;
                if !inlet.send(buffer, urgency) || urgency == Urgency::Finish {
                    return io::Result::Ok(());
                }
            }
        });
        let mut write_all = || loop {
            match outlet.next()? {
                Event::Output(bytes) => output.write_all(&bytes).map(|()| outlet.spares.put(bytes))?,
                Event::Done(Urgency::Finish, progress) => return output.flush().map(|()| progress),
                Event::Done(..) => {}
            }
        };
        let written = write_all();
        drop(outlet);
        reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(written)
    })
}

/// Both ends of a pipe, in the hands of one thread.
struct Ends {
    inlet: Inlet,
    outlet: Outlet,
    /// Input that has not been sent.
    input: Vec<u8>,
    /// Orders that have been sent and are not done.
    orders: usize,
    is_finishing: bool,
}

impl Ends {
    fn new(job: Job) -> Result<Self> {
        let (inlet, outlet) = pipe::open(job)?;
        Ok(Self { inlet, outlet, input: Vec::new(), orders: 0, is_finishing: false })
    }

    fn send(&mut self, urgency: Urgency) {
        self.inlet.send(std::mem::replace(&mut self.input, self.inlet.spares.take()), urgency);
        self.orders += 1;
        self.is_finishing = urgency == Urgency::Finish;
    }

    /// Waits for the next output, or for the end of an order.
    fn receive(&mut self) -> io::Result<Option<Vec<u8>>> {
        if let Event::Output(bytes) = self.outlet.next()? {
            return Ok(Some(bytes));
        }
        self.orders -= 1;
        Ok(None)
    }
}

/// Reads the compressed or decompressed form of another reader. [`Bzip2::reader`](super::Bzip2::reader) makes one.
pub struct Reader<R> {
    ends: Ends,
    input: R,
    output: io::Cursor<Vec<u8>>,
}

impl<R: Read> Reader<R> {
    pub(super) fn new(job: Job, input: R) -> Result<Self> {
        Ok(Self { ends: Ends::new(job)?, input, output: io::Cursor::default() })
    }

    /// The reader underneath, which may have been read further than the output shows.
    pub fn into_inner(self) -> R {
        self.input
    }
}

impl<R: Read> BufRead for Reader<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        let ends = &mut self.ends;
        while self.output.fill_buf()?.is_empty() && (ends.orders > 0 || !ends.is_finishing) {
            if ends.orders < MOST_ORDERS && !ends.is_finishing {
                let urgency = fill(&mut ends.input, ends.inlet.window, &mut self.input)?;
                ends.send(urgency);
            } else if let Some(bytes) = ends.receive()? {
                ends.outlet.spares.put(std::mem::replace(&mut self.output, io::Cursor::new(bytes)).into_inner());
            }
        }
        self.output.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.output.consume(amount);
    }
}

impl<R: Read> Read for Reader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.output.read(buffer)
    }
}

/// Compresses or decompresses into another writer. [`Bzip2::writer`](super::Bzip2::writer) makes one.
///
/// Input is held until it fills a batch, so an error may show in a later call. `flush` deals with what is held; when
/// compressing, that ends a block, whose last few bits wait for the next. Dropping the writer finishes it and ignores
/// any error.
pub struct Writer<W: Write> {
    ends: Ends,
    /// `None` once it has been given back.
    output: Option<W>,
}

impl<W: Write> Writer<W> {
    pub(super) fn new(job: Job, output: W) -> Result<Self> {
        Ok(Self { ends: Ends::new(job)?, output: Some(output) })
    }

    /// Ends the input, writes and flushes the rest of the output, and gives back the writer underneath.
    pub fn finish(mut self) -> io::Result<W> {
        self.send(Urgency::Finish)?;
        Ok(self.output.take().expect("only this takes it"))
    }

    /// Sends the input, and writes output until there is room for more or, if it is urgent, until all is done.
    fn send(&mut self, urgency: Urgency) -> io::Result<()> {
        let (ends, Some(output)) = (&mut self.ends, &mut self.output) else { return Ok(()) };
        ends.outlet.check()?;
        ends.send(urgency);
        while ends.orders >= if urgency == Urgency::Wait { MOST_ORDERS } else { 1 } {
            if let Some(bytes) = ends.receive()? {
                output.write_all(&bytes).map_err(|error| ends.outlet.fail(error))?;
                ends.outlet.spares.put(bytes);
            }
        }
        if urgency == Urgency::Wait { Ok(()) } else { output.flush() }
    }
}

impl<W: Write> Write for Writer<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.ends.outlet.check()?;
        if self.ends.input.len() == self.ends.inlet.window {
            self.send(Urgency::Wait)?;
        }
        let taken = bytes.len().min(self.ends.inlet.window - self.ends.input.len());
        self.ends.input.extend_from_slice(&bytes[..taken]);
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.send(Urgency::Flush)
    }
}

impl<W: Write> Drop for Writer<W> {
    fn drop(&mut self) {
        if !self.ends.is_finishing && !std::thread::panicking() {
            _ = self.send(Urgency::Finish);
        }
    }
}

impl<R> fmt::Debug for Reader<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").finish_non_exhaustive()
    }
}

impl<W: Write> fmt::Debug for Writer<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer").finish_non_exhaustive()
    }
}
