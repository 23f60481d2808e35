//! Keeping a command's outputs apart from its inputs and from each other.

use std::path::{Path, PathBuf};

use crate::outcome::Failure;

/// What tells a file from all others, whatever path or link leads to it.
#[derive(PartialEq)]
enum Identity {
    #[cfg(unix)]
    Inode {
        device: u64,
        number: u64,
    },
    Place(PathBuf),
}

/// `None` for a pipe or a device, which loses nothing by being written.
fn identity(path: &Path) -> Option<Identity> {
    let Ok(metadata) = path.metadata() else {
        let folder = Path::new(".").join(path.parent()?).canonicalize().ok()?;
        return Some(Identity::Place(folder.join(path.file_name()?)));
    };
    #[cfg(unix)]
    let identity = {
        use std::os::unix::fs::MetadataExt;
        Identity::Inode { device: metadata.dev(), number: metadata.ino() }
    };
    #[cfg(not(unix))]
    let identity = Identity::Place(path.canonicalize().ok()?);
    metadata.is_file().then_some(identity)
}

/// Fails if writing an output would replace an input or another output.
pub fn check_apart(inputs: &[Option<&Path>], outputs: &[Option<&Path>]) -> Result<(), Failure> {
    let files = inputs.iter().flatten().map(|path| lanework::io::file_of(path));
    let mut taken = Vec::from_iter(files.filter(|file| file.exists()).map(|file| ("the input", file)));
    for &output in outputs.iter().flatten() {
        let own = identity(output);
        if let Some((role, other)) = taken.iter().find(|(_, other)| own.is_some() && identity(other) == own) {
            let (output, other) = (output.display(), other.display());
            return Err(Failure::bad_input(format!(
                "writing {output} would replace {role} {other}; choose another name"
            )));
        }
        taken.push(("the other output", output.to_owned()));
    }
    Ok(())
}
