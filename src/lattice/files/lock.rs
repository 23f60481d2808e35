//! Keeping a second run out of a folder.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use super::folder::at;
use crate::{Error, Result};

const NAME: &str = ".lanework.lock";

/// The system releases it if the process is killed, and the file that is then left means nothing.
pub(super) struct Lock {
    _file: File,
    path: PathBuf,
    /// The folder, if it was made for this lock. It goes again if the run wrote nothing.
    made: Option<PathBuf>,
}

impl Lock {
    /// Makes the folder if need be.
    pub(super) fn take(folder: &Path) -> Result<Self> {
        let (path, made) = (folder.join(NAME), (!folder.exists()).then(|| folder.to_owned()));
        loop {
            fs::create_dir_all(folder).map_err(at(folder))?;
            let file = File::options().write(true).create(true).truncate(false).open(&path).map_err(at(&path))?;
            // Some shared file systems have no locks, which is no reason to refuse a run.
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                return Err(Error::invalid(format!(
                    "another run is writing to {}; wait for it, or choose another folder",
                    folder.display()
                )));
            }
            if is_still_at(&file, &path) {
                return Ok(Self { _file: file, path, made });
            }
        }
    }
}

/// The last holder may have removed the file between its opening and its locking.
#[cfg(unix)]
fn is_still_at(file: &File, path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let node = |metadata: std::io::Result<fs::Metadata>| metadata.ok().map(|metadata| metadata.ino());
    node(file.metadata()) == node(path.metadata())
}

#[cfg(not(unix))]
fn is_still_at(_: &File, path: &Path) -> bool {
    path.exists()
}

impl Drop for Lock {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
        if let Some(folder) = &self.made {
            _ = fs::remove_dir(folder);
        }
    }
}
