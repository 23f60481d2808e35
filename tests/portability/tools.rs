//! The outside checkers. One that cannot be started fails its test.

use std::path::Path;
use std::process::Command;

use rayon::prelude::*;

/// A command that checks files.
pub struct Tool {
    command: &'static [&'static str],
    /// The most files that one process takes.
    batch: usize,
}

pub const TINT: Tool =
    Tool { command: &["node", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/portability/tint/check.js")], batch: 256 };

/// It takes one file, but starts in a few milliseconds.
pub const SPIRV_VAL: Tool = Tool { command: &["spirv-val", "--target-env", "vulkan1.1"], batch: 1 };

impl Tool {
    /// What the tool says about the files that it refuses.
    pub fn complaints(&self, files: &[&Path]) -> Vec<String> {
        assert!(!files.is_empty(), "there is nothing for {} to check", self.command[0]);
        files.par_chunks(self.batch).filter_map(|batch| self.run(batch)).collect()
    }

    fn run(&self, files: &[&Path]) -> Option<String> {
        let (program, arguments) = (self.command[0], &self.command[1..]);
        let output = Command::new(program).args(arguments).args(files).output();
        let output = output.unwrap_or_else(|error| panic!("{program}: {error}; scripts/portability installs it"));
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let (status, first) = (output.status, files[0].display());
        (!status.success()).then(|| format!("{program} ({status}) on {} files from {first}:\n{said}", files.len()))
    }
}
