//! Comparing with an earlier output of `lanework bench --json`.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use lanework::bench::{Measurement, Size};
use serde::Deserialize;

use crate::outcome::{Failure, note};

/// The version of the output's format. Later releases read every earlier one.
pub const VERSION: u32 = 1;

const LARGEST_FILE: u64 = 16 << 20;

#[derive(Deserialize)]
pub struct Baseline {
    pub adapter: String,
    quick: bool,
    #[serde(default)]
    tenth: bool,
    cases: Vec<Measurement>,
}

impl Baseline {
    pub fn read(path: &Path, size: Size) -> Result<Self, Failure> {
        let refuse = |cause: &dyn std::fmt::Display| Failure::bad_input(format_args!("{}: {cause}", path.display()));
        let malformed =
            |error: serde_json::Error| refuse(&format_args!("not an output of `lanework bench --json`: {error}"));
        let file = File::open(path).map_err(|error| refuse(&error))?;
        let text = DecodeReaderBytesBuilder::new().strip_bom(true).build(file.take(LARGEST_FILE));
        let json: serde_json::Value = serde_json::from_reader(BufReader::new(text)).map_err(malformed)?;
        if let Some(newer) = json["version"].as_u64().filter(|&version| version > VERSION.into()) {
            return Err(refuse(&format_args!(
                "format version {newer} needs a newer lanework; this one reads {VERSION}"
            )));
        }
        let baseline = Self::deserialize(json).map_err(malformed)?;
        let how = match super::size_of_run(baseline.quick, baseline.tenth) {
            same if same == size => return Ok(baseline),
            Size::Full => "at full size",
            Size::Tenth => "with --tenth",
            Size::Quick => "with --quick",
        };
        Err(refuse(&format_args!("it was measured {how}, so this run must be too")))
    }

    /// The cases that have become slower, each with its factor.
    pub fn regressions(&self, measured: &[Measurement]) -> Vec<String> {
        let slowdown = |now: &Measurement| {
            let Some(before) = self.cases.iter().find(|before| before.name == now.name) else {
                note(format_args!("note: the baseline has no case {}", now.name));
                return None;
            };
            now.regression_from(before).map(|factor| format!("{} ({factor:.2} times the time)", now.name))
        };
        measured.iter().filter_map(slowdown).collect()
    }
}
