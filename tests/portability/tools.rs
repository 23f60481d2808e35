//! The outside checkers. One that cannot be started fails its test.

use std::path::Path;
use std::process::Command;

use rayon::prelude::*;

/// A command that checks files.
pub struct Tool {
    command: &'static [&'static str],
    /// The most files that one process takes.
    batch: usize,
    /// Given what a run that ended with an error said, the lines that matter.
    faults: fn(&str) -> Option<String>,
}

pub const TINT: Tool = Tool {
    command: &["node", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/portability/tint/check.js")],
    batch: 256,
    faults: everything,
};

/// It takes one file, but starts in a few milliseconds.
pub const SPIRV_VAL: Tool = Tool { command: &["spirv-val", "--target-env", "vulkan1.1"], batch: 1, faults: everything };

pub const GLSLANG: Tool = Tool {
    command: &["glslangValidator"],
    batch: 256,
    // It prints each file's name, and then that file's errors.
    faults: |said| {
        let pairs = said.lines().zip(said.lines().skip(1)).filter(|(_, next)| next.starts_with("ERROR"));
        Some(pairs.map(|(line, _)| line).collect::<Vec<_>>().join("\n"))
    },
};

/// It starts slowly, so it gets several files. It parses each, and then insists on linking them into one
/// shader. That always fails, in a time that grows with the square of the batch.
pub const GLSLANG_HLSL: Tool = Tool {
    command: &["glslangValidator", "-D", "-V", "-Od", "-S", "comp", "-e", "main", "-o", "/dev/null"],
    batch: 8,
    faults: |said| {
        let errors = said.lines().filter(|line| line.starts_with("ERROR"));
        let (linking, parsing): (Vec<_>, Vec<_>) = errors.partition(|line| line.starts_with("ERROR: Linking"));
        (linking.is_empty() || !parsing.is_empty()).then(|| parsing.join("\n"))
    },
};

fn everything(said: &str) -> Option<String> {
    Some(said.to_owned())
}

impl Tool {
    /// What the tool says about the files that it refuses.
    pub fn complaints(&self, files: &[&Path]) -> Vec<String> {
        assert!(!files.is_empty(), "there is nothing for {} to check", self.command[0]);
        files.par_chunks(self.batch).filter_map(|batch| self.run(batch)).collect()
    }

    fn run(&self, files: &[&Path]) -> Option<String> {
        let (program, arguments) = (self.command[0], &self.command[1..]);
        let output = Command::new(program).args(arguments).args(files).output();
        let output =
            output.unwrap_or_else(|error| panic!("{program}: {error}; docs/portability.md says what to install"));
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let faults = match output.status.code() {
            Some(0) => return None,
            Some(_) => (self.faults)(&said)?,
            None => said,
        };
        Some(format!("{program} ({}) on {} files from {}:\n{faults}", output.status, files.len(), files[0].display()))
    }
}
