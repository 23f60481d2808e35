//! The CSV files of a run, which grow as it goes and are cut back when it is resumed.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use flate2::Crc;

use super::folder::at;
use crate::{Error, Result};

/// How much of a table had been written at a checkpoint.
#[derive(Clone, Copy, Default)]
pub(super) struct TableEnd {
    pub(super) bytes: u64,
    /// The CRC-32 of those bytes.
    pub(super) crc: u64,
}

/// Passes bytes on, and keeps the CRC of all that its file holds.
struct Summed<W> {
    out: W,
    crc: Crc,
}

impl<W: Write> Write for Summed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).inspect(|&count| self.crc.update(&bytes[..count]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// The start of a table, from which a run goes on.
pub(super) struct Kept {
    path: PathBuf,
    bytes: u64,
    crc: Crc,
}

impl Kept {
    /// Fails unless the file still starts with what was written, as it doesn't once a spreadsheet has saved it.
    pub(super) fn check(path: PathBuf, end: TableEnd) -> Result<Self> {
        let bytes = end.bytes;
        let (mut found, mut summed) = (0, Summed { out: io::sink(), crc: Crc::new() });
        if bytes > 0 && path.exists() {
            found =
                File::open(&path).and_then(|file| io::copy(&mut file.take(bytes), &mut summed)).map_err(at(&path))?;
        }
        if found == bytes && end.crc == u64::from(summed.crc.sum()) {
            return Ok(Self { path, bytes, crc: summed.crc });
        }
        let fault = if found < bytes { "is shorter than it was at" } else { "has been changed since" };
        let message = format!("the file {fault} the checkpoint; start the run afresh");
        Err(Error::Parse { path, line: None, message })
    }
}

/// Its names and numbers never need quotes.
pub(super) struct Table {
    path: PathBuf,
    file: BufWriter<Summed<File>>,
}

impl Table {
    /// Cuts the file back to what is kept. With nothing kept, it starts with `header`.
    pub(super) fn open(Kept { path, bytes, crc }: Kept, header: &str) -> Result<Self> {
        let mut file = File::options().write(true).create(true).truncate(false).open(&path).map_err(at(&path))?;
        file.set_len(bytes).and_then(|()| file.seek(SeekFrom::End(0))).map_err(at(&path))?;
        let mut table = Self { path, file: BufWriter::with_capacity(1 << 16, Summed { out: file, crc }) };
        if bytes == 0 {
            table.push(format_args!("{header}"), &[])?;
        }
        Ok(table)
    }

    /// A nameless file for rows that will be appended to this table later.
    pub(super) fn spool(&self) -> Result<Self> {
        let file = tempfile::tempfile_in(self.path.parent().unwrap_or(&self.path)).map_err(at(&self.path))?;
        Ok(Self { path: self.path.clone(), file: BufWriter::new(Summed { out: file, crc: Crc::new() }) })
    }

    pub(super) fn append(&mut self, mut spool: Self) -> Result<()> {
        spool.flush()?;
        let rows = &mut spool.file.get_mut().out;
        rows.rewind().and_then(|()| io::copy(rows, &mut self.file)).map(drop).map_err(at(&self.path))
    }

    pub(super) fn push(&mut self, start: std::fmt::Arguments<'_>, counts: &[u32]) -> Result<()> {
        let (file, mut digits) = (&mut self.file, itoa::Buffer::new());
        let mut write = || {
            file.write_fmt(start)?;
            for &count in counts {
                file.write_all(b",")?;
                file.write_all(digits.format(count).as_bytes())?;
            }
            file.write_all(b"\n")
        };
        write().map_err(at(&self.path))
    }

    /// Lets other programs see the rows so far.
    pub(super) fn flush(&mut self) -> Result<()> {
        self.file.flush().map_err(at(&self.path))
    }

    /// Puts the rows so far on the disk.
    pub(super) fn sync(&mut self) -> Result<TableEnd> {
        self.flush()?;
        let Summed { out, crc } = self.file.get_mut();
        let bytes = out.sync_data().and_then(|()| out.stream_position()).map_err(at(&self.path))?;
        Ok(TableEnd { bytes, crc: crc.sum().into() })
    }
}
