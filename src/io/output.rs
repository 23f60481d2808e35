//! Writing a file so that it appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::Draft;
use super::packing::Packing;
use crate::{Error, Result};

/// Writes `bytes` to a file that appears whole or not at all. It is packed if its name ends in `.gz` or `.bz2`.
#[doc(hidden)]
pub fn write_file(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    write(path.as_ref(), |file| file.write_all(bytes))
}

/// Fails if [`write_file`] could not create `path`, so that long work need not be done first.
#[doc(hidden)]
pub fn check_file_path(path: impl AsRef<Path>) -> Result<()> {
    check(path.as_ref())
}

/// The extension in lower case, not counting a final `.gz` or `.bz2`. It is empty if there is none.
pub(crate) fn extension(path: &Path) -> String {
    let name = if Packing::of_name(path).is_some() { Path::new(path.file_stem().unwrap_or_default()) } else { path };
    name.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Writes what `contents` produces to `path`, packed if the name ends in `.gz` or `.bz2`.
pub(crate) fn write(path: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    super::check_has_files()?;
    let pack = |file: &mut Watched<'_>| {
        let mut buffered = BufWriter::new(file);
        match Packing::of_name(path) {
            Some(packing) => packing.pack(&mut buffered, contents)?,
            None => contents(&mut buffered)?,
        }
        buffered.flush()
    };
    let fill = |file: &File| {
        let mut watched = Watched { file, failure: None };
        pack(&mut watched).map_err(|error| watched.failure.unwrap_or(error))
    };
    let written = draft(path).and_then(|draft| match draft {
        Some((draft, target)) => {
            fill(draft.file())?;
            draft.file().sync_all()?;
            draft.finish(&target, true)
        }
        None => fill(&File::options().write(true).open(path)?),
    });
    written.map_err(|source| Error::Io { path: path.to_owned(), source })
}

/// A file that keeps the system's error from a failed write. An encoder may hand back an error of its own instead, which
/// would no longer show that the disk is full.
struct Watched<'a> {
    file: &'a File,
    failure: Option<io::Error>,
}

impl Write for Watched<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).inspect_err(|error| {
            if error.kind() != ErrorKind::Interrupted {
                self.failure = error.raw_os_error().map(io::Error::from_raw_os_error);
            }
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// Fails if [`write`] could not create `path`. It leaves nothing behind.
pub(crate) fn check(path: &Path) -> Result<()> {
    super::check_has_files()?;
    draft(path).map(drop).map_err(|source| Error::Io { path: path.to_owned(), source })
}

/// A temporary file and the name that it will take, or nothing for a pipe or a device, which must not be replaced.
fn draft(path: &Path) -> io::Result<Option<(Draft, PathBuf)>> {
    let existing = fs::metadata(path).ok();
    let names_folder = path.file_name().is_none() || path.to_string_lossy().ends_with(std::path::is_separator);
    if names_folder || existing.as_ref().is_some_and(fs::Metadata::is_dir) {
        return Err(io::Error::new(ErrorKind::IsADirectory, "this names a folder, not a file"));
    }
    let target = match &existing {
        Some(metadata) if !metadata.is_file() => return Ok(None),
        // A symbolic link stays, and the file that it leads to is replaced.
        Some(_) => fs::canonicalize(path)?,
        None => path.to_owned(),
    };
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if !folder.is_dir() {
        return Err(io::Error::new(ErrorKind::NotFound, format!("the folder {} does not exist", folder.display())));
    }
    let draft = Draft::new(folder, false)?;
    if let Some(metadata) = existing {
        draft.file().set_permissions(metadata.permissions())?;
    }
    Ok(Some((draft, target)))
}
