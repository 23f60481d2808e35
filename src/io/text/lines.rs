//! A text stream, taken line by line for a header and then in blocks of whole lines.

use std::io::{self, ErrorKind, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::cursor::{line_break, line_length};
use crate::io::input::{Origin, Stream};
use crate::{Error, Result};

/// A block fits in a core's cache beside what it parses to. By default this is the longest line that is sure to be read.
const BLOCK_BYTES: usize = 128 << 10;

/// Drops a byte-order mark, and decodes the text if the mark is that of UTF-16.
pub(crate) fn as_utf8<R: Read>(bytes: R) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// Why no further block could be read.
pub(super) enum Stop {
    Failure(io::Error),
    /// A line has more than this many bytes.
    LongLine(usize),
}

impl Stop {
    /// The error, given the number of the first line that was not delivered.
    pub(super) fn at(self, origin: &Origin, line: u64) -> Error {
        match self {
            Self::Failure(error) => origin.failure(error),
            Self::LongLine(most) => origin.fault(Some(line), format!("the line is longer than {} KiB", most >> 10)),
        }
    }
}

pub(crate) struct Lines {
    origin: Origin,
    stream: Stream,
    ended: bool,
    /// The start of a line that the last block stopped short of.
    carried: Vec<u8>,
    /// The block that single lines are taken from, and how much of it has been taken.
    head: Vec<u8>,
    taken: usize,
    number: u64,
    longest_line: usize,
}

impl Lines {
    pub(crate) fn new(origin: Origin, bytes: Stream) -> Self {
        let stream = Box::new(as_utf8(bytes));
        let (carried, head) = Default::default();
        Self { origin, stream, ended: false, carried, head, taken: 0, number: 1, longest_line: BLOCK_BYTES }
    }

    /// Sets the most bytes in a line. `None` is the default, which is one block.
    pub(crate) fn with_longest_line(self, longest_line: Option<usize>) -> Self {
        Self { longest_line: longest_line.unwrap_or(BLOCK_BYTES), ..self }
    }

    pub(crate) fn origin(&self) -> &Origin {
        &self.origin
    }

    /// The number of the next line, counted from 1.
    pub(crate) fn number(&self) -> u64 {
        self.number
    }

    /// A fault in the next line, or in the file if no line is left.
    pub(crate) fn fault(&self, message: impl Into<String>) -> Error {
        self.origin.fault((!self.ahead().is_empty()).then_some(self.number), message)
    }

    /// The lines that have been read from the stream but not taken.
    pub(crate) fn ahead(&self) -> &[u8] {
        &self.head[self.taken..]
    }

    /// The next line, without taking it.
    pub(crate) fn peek(&mut self) -> Result<Option<String>> {
        if self.ahead().is_empty() {
            let mut block = Vec::new();
            self.next_block(&mut block).map_err(|stop| stop.at(&self.origin, self.number))?;
            (self.head, self.taken) = (block, 0);
        }
        let ahead = self.ahead();
        Ok((!ahead.is_empty()).then(|| String::from_utf8_lossy(&ahead[..line_length(ahead)]).into_owned()))
    }

    /// Takes the line that [`Lines::peek`] showed.
    pub(crate) fn advance(&mut self) {
        self.taken += line_length(self.ahead());
        self.taken += line_break(self.ahead());
        self.number += 1;
    }

    /// Replaces the contents of `block` with the next whole lines. It is left empty at the end of the file.
    pub(super) fn next_block(&mut self, block: &mut Vec<u8>) -> Result<(), Stop> {
        if !self.ahead().is_empty() {
            self.ahead().clone_into(block);
            self.taken = self.head.len();
            return Ok(());
        }
        let mut filled = self.carried.len();
        block.resize(filled + if self.ended { 0 } else { BLOCK_BYTES + 2 }, 0);
        block[..filled].copy_from_slice(&self.carried);
        self.carried.clear();
        while !self.ended {
            if filled == block.len() {
                // A final CR may be half of a CRLF.
                match memchr::memrchr2(b'\n', b'\r', block.strip_suffix(b"\r").unwrap_or(block)) {
                    Some(last_break) => {
                        filled = last_break + 1;
                        self.carried.extend_from_slice(&block[filled..]);
                        break;
                    }
                    None if filled > self.longest_line => return Err(Stop::LongLine(self.longest_line)),
                    None => block.resize(2 * filled, 0),
                }
            }
            match self.stream.read(&mut block[filled..]) {
                Ok(0) => self.ended = true,
                Ok(count) => filled += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(Stop::Failure(error)),
            }
        }
        block.truncate(filled);
        Ok(())
    }
}
