//! Where the output goes, and what happens to the input.

use std::fs::{self, File, FileTimes, Metadata};
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use lanework::io::Draft;

use super::stream::{Fault, Job, Totals};
use crate::process;

/// Each extension of a compressed file, and that of its contents.
const EXTENSIONS: [(&str, &str); 4] = [("bz2", ""), ("bz", ""), ("tbz2", "tar"), ("tbz", "tar")];

fn refuse<T>(reason: impl Into<String>) -> Result<T, Fault> {
    Err(Fault::Trouble(reason.into()))
}

fn unwritten(destination: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{} cannot be written: {error}", destination.display()))
}

/// The draft of an output. Its errors name the destination, so that the user doesn't take them for the input's.
struct Output<'a> {
    file: &'a File,
    destination: &'a Path,
}

impl Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|error| unwritten(self.destination, error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

pub fn pipe(job: &Job<'_>) -> Result<Totals, Fault> {
    if !job.arguments.compresses() && io::stdin().is_terminal() {
        return refuse("compressed data is not read from a terminal; name a file");
    }
    without_file(job, &mut io::stdin(), None)
}

/// Tests the input, or sends the result to standard output.
fn without_file(job: &Job<'_>, input: &mut (dyn Read + Send), len: Option<u64>) -> Result<Totals, Fault> {
    if job.arguments.test {
        job.stream(input, len, &mut io::sink())
    } else if job.context.json {
        refuse("--json needs standard output to itself; name a file and leave out -c")
    } else if job.arguments.compresses() && io::stdout().is_terminal() {
        refuse("compressed data is not written to a terminal; redirect it, or see --help")
    } else {
        job.stream(input, len, &mut process::data_output()?)
    }
}

pub fn convert(job: &Job<'_>, path: &Path) -> Result<Totals, Fault> {
    let (arguments, metadata) = (job.arguments, fs::metadata(path)?);
    if metadata.is_dir() {
        return refuse("it is a folder; put it in a tar file first");
    }
    let len = metadata.is_file().then_some(metadata.len());
    if arguments.test || arguments.stdout {
        return without_file(job, &mut File::open(path)?, len);
    }
    let destination = destination(job, path)?;
    if !arguments.force {
        if !fs::symlink_metadata(path)?.is_file() || (has_other_names(&metadata) && !arguments.keep) {
            return refuse("it is a link or a special file; -c or -f takes it");
        }
        if fs::symlink_metadata(&destination).is_ok() {
            return refuse(format!("{} exists; -f overwrites it", destination.display()));
        }
    }

    let mut input = File::open(path)?;
    let folder = destination.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let unwritten = |error| unwritten(&destination, error);
    let output = Draft::new(folder, true).map_err(unwritten)?;
    let totals = job.stream(&mut input, len, &mut Output { file: output.file(), destination: &destination })?;
    if let Err(error) = copy_attributes(&metadata, output.file()) {
        arguments.warn(job.name, format_args!("its mode and times were not kept: {error}"));
    }
    // The input goes only when the output would outlast a power cut.
    let removes = !arguments.keep && !totals.has_garbage;
    if removes {
        output.file().sync_all().map_err(unwritten)?;
    }
    output.finish(&destination, arguments.force).map_err(unwritten)?;
    if removes {
        // Not every system can do this for a folder.
        _ = File::open(folder).and_then(|folder| folder.sync_all());
        drop(input);
        fs::remove_file(path).map_err(|error| Fault::Trouble(format!("it cannot be removed: {error}")))?;
    } else if !arguments.keep {
        arguments.warn(job.name, "it is kept, because the output doesn't hold all of it");
    }
    Ok(totals)
}

fn destination(job: &Job<'_>, path: &Path) -> Result<PathBuf, Fault> {
    let known =
        EXTENSIONS.iter().find(|(packed, _)| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(packed)));
    match (job.arguments.compresses(), known) {
        (true, Some((packed, _))) => refuse(format!("it already ends in .{packed}; -d decompresses it")),
        (true, None) => Ok(path.with_added_extension("bz2")),
        (false, Some((_, plain))) => Ok(path.with_extension(plain)),
        (false, None) => {
            job.arguments.warn(job.name, "its name doesn't end in .bz2, so the output's ends in .out");
            Ok(path.with_added_extension("out"))
        }
    }
}

fn copy_attributes(from: &Metadata, to: &File) -> io::Result<()> {
    to.set_times(FileTimes::new().set_accessed(from.accessed()?).set_modified(from.modified()?))?;
    #[cfg(unix)]
    let permissions = {
        use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
        // Only root may give a file away, and anyone may pick one of their own groups.
        _ = fchown(to, Some(from.uid()), Some(from.gid())).or_else(|_| fchown(to, None, Some(from.gid())));
        // The output may have another owner, who must not lend their rights to its contents.
        fs::Permissions::from_mode(from.mode() & 0o777)
    };
    #[cfg(not(unix))]
    let permissions = from.permissions();
    to.set_permissions(permissions)
}

#[cfg(unix)]
fn has_other_names(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(metadata) > 1
}

#[cfg(not(unix))]
fn has_other_names(_: &Metadata) -> bool {
    false
}
