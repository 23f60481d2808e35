//! Which files in a folder a run wrote, and so which another may replace.

use std::fs;
use std::path::Path;

use super::folder::{CHECKPOINT, RECORD, Record, at};
use super::{Plan, frames, lm, passages};
use crate::io::Draft;
use crate::{Error, Result};

/// The files beside the frames, in the order in which they are removed. The record comes last, so that whatever a kill
/// leaves is still known to be a run's.
const NAMES: [&str; 8] =
    [CHECKPOINT, "counts.csv", "regions.csv", "kymograph.csv", "counts.png", "kymograph.png", frames::INDEX, RECORD];

/// The files that a run has only if its record lists them.
const OPTIONAL: [&str; 5] = ["geometry.png", "histogram.png", passages::TABLE, "passages.png", lm::RESULTS];

pub(super) fn optional_files(record: &Record, has_lm: bool) -> Vec<String> {
    let has_passages = !record.passages.is_empty();
    let has = [record.regions.len() > 1, record.replicates > 1, has_passages, has_passages, has_lm];
    OPTIONAL.into_iter().zip(has).filter(|&(_, has)| has).map(|(name, _)| name.to_owned()).collect()
}

impl Record {
    pub(super) fn also_writes(&self, name: &str) -> bool {
        self.also.iter().any(|own| own == name)
    }

    /// Whether this run writes a file of one of those names, or one of its `frames`.
    fn writes(&self, name: &str, frames: u64) -> bool {
        let has_frames = self.size.is_some() && self.frames;
        match name {
            "regions.csv" => self.regions.len() > 1,
            "kymograph.csv" | "kymograph.png" => self.size.is_some(),
            frames::INDEX => has_frames,
            _ if name.starts_with(frames::FOLDER) => has_frames && frames::is_before(name, frames),
            _ if OPTIONAL.contains(&name) => self.also_writes(name),
            _ => true,
        }
    }
}

/// The names of the files in a folder that `picks` takes.
pub(super) fn list(folder: &Path, picks: impl Fn(&str) -> bool) -> Result<Vec<String>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let names =
        fs::read_dir(folder).map_err(at(folder))?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<std::io::Result<Vec<_>>>().map_err(at(folder))?;
    names.retain(|name| picks(name));
    names.sort();
    Ok(names)
}

fn remove(folder: &Path, names: impl IntoIterator<Item = String>) -> Result<()> {
    names.into_iter().map(|name| folder.join(name)).try_for_each(|path| fs::remove_file(&path).map_err(at(&path)))
}

/// The files in the folder whose names some run could write, in the order for removing them.
fn present(folder: &Path) -> Result<Vec<String>> {
    let among = |names: &[&str]| {
        Vec::from_iter(
            names.iter().filter(|name| folder.join(name).symlink_metadata().is_ok()).map(|&name| name.to_owned()),
        )
    };
    let mut names = among(&NAMES);
    let after_checkpoint = usize::from(names.first().is_some_and(|name| name == CHECKPOINT));
    names.splice(after_checkpoint..after_checkpoint, [frames::list(folder)?, among(&OPTIONAL)].concat());
    Ok(names)
}

impl Plan {
    /// Fails unless the run may use its folder. Returns the files that an earlier run wrote there.
    pub(super) fn claim_folder(&self) -> Result<Vec<String>> {
        let (folder, shown) = (&self.run.folder, self.run.folder.display());
        let earlier = match Record::read(folder) {
            Err(Error::Parse { .. }) if !self.run.resume => None,
            other => other?,
        };
        let may_reuse = self.run.resume || self.run.overwrite;
        if earlier.is_some() && !may_reuse {
            return Err(Error::invalid(format!(
                "{shown} holds an earlier run; go on with it by --resume, replace it by --overwrite, or choose another folder"
            )));
        }
        let begun = earlier.as_ref().map_or(0, |run| frames::begun(folder, run.complete));
        let (own, others): (Vec<_>, Vec<_>) =
            present(folder)?.into_iter().partition(|name| earlier.as_ref().is_some_and(|run| run.writes(name, begun)));
        let is_in_the_way = |name: &&String| {
            self.record.writes(name, self.frames_by(self.intervals)) || !may_reuse && !OPTIONAL.contains(&name.as_str())
        };
        if let Some(name) = others.iter().find(is_in_the_way) {
            return Err(Error::invalid(format!(
                "{shown} holds a file named {name} that no run wrote; move it, or choose another folder"
            )));
        }
        // Another run may have come and gone since this one was planned.
        if let Some(earlier) = &earlier
            && self.run.resume
        {
            self.record.check_continues(earlier, folder)?;
        }
        Ok(own)
    }

    /// Removes the drafts that a killed run left, and the files that this run will write again. For a fresh run those are
    /// all of the earlier run's. A resumed run keeps its tables and its first `frames` frames, and loses the later frames and
    /// the optional files, which are written at the end.
    pub(super) fn clear_folder(&self, frames: u64) -> Result<()> {
        let (folder, own) = (&self.run.folder, self.claim_folder()?);
        if !own.is_empty() {
            for place in [folder.clone(), folder.join(frames::FOLDER)] {
                remove(&place, list(&place, Draft::has_name)?)?;
            }
        }
        let is_later = |name: &str| frames::is_before(name, u64::MAX) && !frames::is_before(name, frames);
        remove(
            folder,
            own.into_iter().filter(|name| !self.resumes || is_later(name) || OPTIONAL.contains(&name.as_str())),
        )
    }
}
