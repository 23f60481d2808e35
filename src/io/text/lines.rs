//! A text stream, taken line by line for a header and then in blocks of whole lines.

use std::io::{self, ErrorKind, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::cursor::{line_break, line_length};
use crate::io::input::{Origin, Stream};
use crate::{Error, Result};

/// A block fits in a core's cache beside what it parses to. This is also the longest line that is sure to be read.
const BLOCK_BYTES: usize = 128 << 10;

/// Why no further block could be read.
pub(super) enum Stop {
    Failure(io::Error),
    LongLine,
}

impl Stop {
    /// The error, given the number of the first line that was not delivered.
    pub(super) fn at(self, origin: &Origin, line: u64) -> Error {
        match self {
            Self::Failure(error) => origin.failure(error),
            Self::LongLine => origin.fault(Some(line), format!("the line is longer than {} KiB", BLOCK_BYTES >> 10)),
        }
    }
}

pub(in crate::io) struct Lines {
    origin: Origin,
    stream: Stream,
    ended: bool,
    /// The start of a line that the last block stopped short of.
    carried: Vec<u8>,
    /// The block that single lines are taken from, and how much of it has been taken.
    head: Vec<u8>,
    taken: usize,
    number: u64,
}

impl Lines {
    pub(in crate::io) fn new(origin: Origin, bytes: Stream) -> Self {
        let stream = Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes));
        Self { origin, stream, ended: false, carried: Vec::new(), head: Vec::new(), taken: 0, number: 1 }
    }

    pub(in crate::io) fn origin(&self) -> &Origin {
        &self.origin
    }

    /// The number of the next line, counted from 1.
    pub(in crate::io) fn number(&self) -> u64 {
        self.number
    }

    /// A fault in the next line, or in the file if no line is left.
    pub(in crate::io) fn fault(&self, message: impl Into<String>) -> Error {
        self.origin.fault((!self.ahead().is_empty()).then_some(self.number), message)
    }

    /// The lines that have been read from the stream but not taken.
    pub(in crate::io) fn ahead(&self) -> &[u8] {
        &self.head[self.taken..]
    }

    /// The next line, without taking it.
    pub(in crate::io) fn peek(&mut self) -> Result<Option<String>> {
        if self.ahead().is_empty() {
            let mut block = Vec::new();
            self.next_block(&mut block).map_err(|stop| stop.at(&self.origin, self.number))?;
            (self.head, self.taken) = (block, 0);
        }
        let ahead = self.ahead();
        Ok((!ahead.is_empty()).then(|| String::from_utf8_lossy(&ahead[..line_length(ahead)]).into_owned()))
    }

    /// Takes the line that [`Lines::peek`] showed.
    pub(in crate::io) fn advance(&mut self) {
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
        while filled < block.len() && !self.ended {
            match self.stream.read(&mut block[filled..]) {
                Ok(0) => self.ended = true,
                Ok(count) => filled += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(Stop::Failure(error)),
            }
        }
        if !self.ended {
            // A final CR may be half of a CRLF.
            let settled = block.strip_suffix(b"\r").unwrap_or(block);
            filled = memchr::memrchr2(b'\n', b'\r', settled).ok_or(Stop::LongLine)? + 1;
            self.carried.extend_from_slice(&block[filled..]);
        }
        block.truncate(filled);
        Ok(())
    }
}
