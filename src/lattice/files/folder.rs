//! The files of a run's folder, apart from its tables and frames.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::io::output;
use crate::{Error, Result};

pub(super) const CHECKPOINT: &str = "checkpoint.bin";
pub(super) const RECORD: &str = "run.json";

/// What `run.json` holds. Nothing in it depends on the machine or on how often the run was resumed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Record {
    pub(super) version: u32,
    pub(super) seed: u64,
    pub(super) model: String,
    pub(super) model_checksum: u32,
    pub(super) parameters: BTreeMap<String, String>,
    pub(super) replicates: usize,
    pub(super) duration: f64,
    pub(super) interval: f64,
    pub(super) timestep: Option<f64>,
    pub(super) size: Option<[usize; 3]>,
    pub(super) spacing: Option<f64>,
    pub(super) species: Vec<String>,
    pub(super) regions: Vec<String>,
    /// The particles in an SBML model's unit of substance, if the user gave that.
    #[serde(default)]
    pub(super) system_size: Option<f64>,
    /// Whether it writes frames, if it is on a lattice. Version 1 doesn't say.
    #[serde(default = "may_have_frames")]
    pub(super) frames: bool,
    /// Whether it is well mixed and keeps its rates in a tree. Without one, a seed gives another trajectory.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) tree: bool,
    /// The species that the options choose for frames and pictures.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) shown: Vec<String>,
    /// The replicate that the frames and the kymograph follow.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub(super) frames_of: usize,
    /// The conditions of `passages.csv`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) passages: Vec<String>,
    /// Its files among those that only some runs have.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) also: Vec<String>,
    pub(super) complete: bool,
}

fn may_have_frames() -> bool {
    true
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

impl Record {
    /// A run of version 1 stays so when it is resumed, because its model is read by [other rules](super::ReadOptions).
    pub(super) const VERSION: u32 = 2;

    /// `None` if the folder holds no run.
    pub(super) fn read(folder: &Path) -> Result<Option<Self>> {
        let (origin, text) = match super::read_text(&folder.join(RECORD)) {
            Err(Error::Io { source, .. }) if source.kind() == ErrorKind::NotFound => return Ok(None),
            other => other?,
        };
        let damaged =
            |error: serde_json::Error| origin.fault(None, format!("this is not the record of a run: {error}"));
        let json: serde_json::Value = serde_json::from_str(&text).map_err(damaged)?;
        if let Some(newer) = json["version"].as_u64().filter(|&version| version > Self::VERSION.into()) {
            let message = format!("format version {newer} needs a newer lanework; this one reads {}", Self::VERSION);
            return Err(origin.fault(None, message));
        }
        Self::deserialize(json).map(Some).map_err(damaged)
    }

    pub(super) fn write(&self, folder: &Path) -> Result<()> {
        output::write(&folder.join(RECORD), |file| {
            serde_json::to_writer_pretty(&mut *file, self)?;
            writeln!(file)
        })
    }

    pub(super) fn check_continues(&self, earlier: &Self, folder: &Path) -> Result<()> {
        let differences = [
            (
                self.version == earlier.version && self.model_checksum != earlier.model_checksum,
                "another model, or the model has been edited".to_owned(),
            ),
            (self.parameters != earlier.parameters, "other parameters".to_owned()),
            (self.system_size != earlier.system_size, "another system size".to_owned()),
            (self.seed != earlier.seed, format!("the seed {}", earlier.seed)),
            (self.replicates != earlier.replicates, format!("{} replicates", earlier.replicates)),
            (self.interval != earlier.interval, format!("an interval of {} s", earlier.interval)),
            (self.frames_of != earlier.frames_of, format!("the frames of replicate {}", earlier.frames_of)),
            (self.size.is_some() && self.shown != earlier.shown, "other species in its frames".to_owned()),
        ];
        match differences.into_iter().find(|(differs, _)| *differs) {
            Some((_, what)) => Err(cannot_resume(folder, &what)),
            None => Ok(()),
        }
    }
}

pub(super) fn cannot_resume(folder: &Path, it_has: &str) -> Error {
    Error::invalid(format!("the run in {} cannot be resumed: it has {it_has}; start it afresh", folder.display()))
}

/// Names this path in an error of the system.
pub(super) fn at(path: &Path) -> impl Fn(io::Error) -> Error {
    move |source| Error::Io { path: path.to_owned(), source }
}
