//! An open file as a stream of bytes, unpacked if it is gzipped.

use std::fs::File;
use std::io::{self, Cursor, ErrorKind, Read};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;

use crate::{Error, Result};

pub(crate) type Stream = Box<dyn Read + Send>;

/// Where a stream comes from. It words the errors.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    path: PathBuf,
    gzipped: bool,
    /// The file within an archive.
    member: Option<String>,
    /// The size on disk, or 0 for a pipe.
    pub(crate) bytes: u64,
}

impl Origin {
    /// The origin of a member of this archive.
    pub(crate) fn member(&self, name: &str) -> Self {
        Self { member: Some(name.to_owned()), ..self.clone() }
    }

    /// A fault in the contents.
    pub(crate) fn fault(&self, line: Option<u64>, message: impl Into<String>) -> Error {
        let place = self.member.as_ref().map(|name| format!("in {name}, ")).unwrap_or_default();
        let mut message = place + &message.into();
        if message.contains(char::REPLACEMENT_CHARACTER) {
            message += " (the file is not UTF-8; save it with that encoding)";
        }
        Error::Parse { path: self.path.clone(), line, message }
    }

    /// A failure to read from the stream.
    pub(crate) fn failure(&self, source: io::Error) -> Error {
        match source.kind() {
            _ if self.member.is_some() => self.fault(None, format!("the data is damaged ({source})")),
            ErrorKind::UnexpectedEof if self.gzipped => self.fault(None, "the gzip data is cut short"),
            ErrorKind::InvalidInput | ErrorKind::InvalidData if self.gzipped => {
                self.fault(None, format!("the gzip data is damaged ({source})"))
            }
            _ => Error::Io { path: self.path.clone(), source },
        }
    }

    /// The file itself, to seek in, unless it is a pipe or gzipped.
    pub(crate) fn reopen(&self) -> Result<Option<File>> {
        (self.bytes > 0 && !self.gzipped)
            .then(|| File::open(&self.path))
            .transpose()
            .map_err(|error| self.failure(error))
    }

    /// Whether `stream` starts with `magic`, and the stream with nothing taken from it.
    pub(crate) fn starts_with(&self, mut stream: Stream, magic: &[u8]) -> Result<(bool, Stream)> {
        let mut start = Vec::new();
        stream.by_ref().take(magic.len() as u64).read_to_end(&mut start).map_err(|error| self.failure(error))?;
        Ok((start == magic, Box::new(Cursor::new(start).chain(stream))))
    }
}

/// Opens `path`. Nothing seeks in the stream, so it may be a pipe.
pub(crate) fn open(path: &Path) -> Result<(Origin, Stream)> {
    super::check_has_files()?;
    let mut origin = Origin { path: path.to_owned(), gzipped: false, member: None, bytes: 0 };
    let file = File::open(path).map_err(|error| origin.failure(error))?;
    origin.bytes = file.metadata().map_or(0, |metadata| metadata.len());
    let (gzipped, stream) = origin.starts_with(Box::new(file), b"\x1f\x8b")?;
    origin.gzipped = gzipped;
    Ok((origin, if gzipped { Box::new(MultiGzDecoder::new(stream)) } else { stream }))
}
