//! Files that are still being written, and that an interrupted process can remove.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

const PREFIX: &str = ".lanework-";
const RANDOM_LETTERS: usize = 6;

/// The drafts of this process.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes this process's drafts, and keeps it from starting or finishing any other. It is for a process that is about to end.
#[doc(hidden)]
pub fn abandon_drafts() {
    let drafts = drafts();
    for path in drafts.iter() {
        _ = fs::remove_file(path);
    }
    // The lock is never released.
    std::mem::forget(drafts);
}

/// A file that is removed unless it is given its name.
#[doc(hidden)]
#[derive(Debug)]
pub struct Draft {
    file: NamedTempFile,
    _entry: Entry,
}

/// A draft's place in the list.
#[derive(Debug)]
struct Entry(PathBuf);

impl Drop for Entry {
    fn drop(&mut self) {
        drafts().retain(|path| *path != self.0);
    }
}

impl Draft {
    /// Makes a draft in `folder`. It has the permissions of any new file, unless it `is_private` to its owner.
    pub fn new(folder: &Path, is_private: bool) -> io::Result<Self> {
        let (mut builder, mut drafts) = (tempfile::Builder::new(), drafts());
        builder.prefix(PREFIX).rand_bytes(RANDOM_LETTERS);
        let file = if is_private {
            builder.tempfile_in(folder)
        } else {
            builder.make_in(folder, |name| File::create_new(name))
        }?;
        drafts.push(file.path().to_owned());
        Ok(Self { _entry: Entry(file.path().to_owned()), file })
    }

    /// Whether a file's name is that of a draft.
    pub fn has_name(name: &str) -> bool {
        let is_random =
            |rest: &str| rest.len() == RANDOM_LETTERS && rest.bytes().all(|byte| byte.is_ascii_alphanumeric());
        name.strip_prefix(PREFIX).is_some_and(is_random)
    }

    /// The open file.
    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// Where it is until it gets its name.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Gives it its name. Unless it `replaces`, a file of that name is an error.
    pub fn finish(self, path: &Path, replaces: bool) -> io::Result<()> {
        let _turn = drafts();
        let kept = if replaces { self.file.persist(path) } else { self.file.persist_noclobber(path) };
        kept.map(drop).map_err(|error| error.error)
    }
}
