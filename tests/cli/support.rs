//! Running the command in a scratch folder, and making its output the same on every adapter.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use lanework::Scalar;
use serde_json::Value;
use tempfile::TempDir;

/// A scratch folder that the command runs in.
pub struct Folder(TempDir);

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    /// A folder with these files of tests/data/matrix-cases, each named by its first four letters: `sv07.mtx`.
    pub fn with_cases(names: &[&str]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for name in names {
            let case = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/data/matrix-cases/{name}.mtx"));
            std::fs::copy(case, folder.path(&format!("{}.mtx", &name[..4]))).unwrap();
        }
        folder
    }

    pub fn new() -> Self {
        Self::with_cases(&[])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: &str) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn vector<T: Scalar>(&self, name: &str) -> Vec<T> {
        lanework::io::read_vector(self.path(name)).unwrap()
    }

    /// `lanework` with `arguments`, which are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lanework"));
        command.current_dir(&self.0).args(arguments.split_whitespace()).env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.command(arguments).output().unwrap().into()
    }

    /// What a user would see of these runs, without what depends on the adapter, the clock or rounding.
    pub fn transcript(&self, runs: &[&str]) -> String {
        let mut text = String::new();
        for arguments in runs {
            let Run { status, stdout, stderr } = self.run(arguments);
            // Drivers may print lines of their own before the command's error.
            let errors = stderr.lines().skip_while(|line| !line.starts_with("error: "));
            let errors: String = errors.map(|line| format!("{}\n", format!("! {line}").trim_end())).collect();
            text += &format!("$ lanework {arguments}\n{stdout}{errors}[exit status {status}]\n\n");
        }
        text
    }
}

impl From<Output> for Run {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: status.code().expect("the command exits"), stdout: text(stdout), stderr: text(stderr) }
    }
}

impl Run {
    /// The one object on standard output, after a check of the exit status.
    #[track_caller]
    pub fn json(&self, status: i32) -> Value {
        assert_eq!(self.status, status, "{}", self.stderr);
        let json: Value = serde_json::from_str(&self.stdout).expect("standard output is one JSON value");
        assert!(json.is_object());
        json
    }
}

/// Snapshots a transcript, with adapter names, times, residuals and the system's own words filtered out.
macro_rules! assert_transcript {
    ($transcript:expr) => {{
        let transcript = $transcript;
        let filters = vec![
            (r"[\d.]+ s on .*", "[time] on [adapter]"),
            (r#""adapter": ".*""#, r#""adapter": "[adapter]""#),
            (r#""seconds": [\d.e-]+"#, r#""seconds": [time]"#),
            (r#"(residual of|"relative_residual":|"scaled_residual":|"backward_error":) \d[\d.e+-]*"#, "$1 [residual]"),
            (r#"(?s)"attempts": \[.*?\n  \]"#, r#""attempts": [attempts]"#),
            (r"iterations \d+, pre", "iterations [count], pre"),
            (r"(?m)^(  \w+ +\d*) +\d+\.\d{3}$", "$1 [time]"),
            (r#"(?s)"phase_seconds": \{.*?\}"#, r#""phase_seconds": [times]"#),
            (r"(partitions?,|device_bytes.:|half-width \d+:) [\d.]+( \w*B)?", "$1 [bytes]"),
            (r"(\[bytes\] is past the limit of) \d+", "$1 [room]"),
            (r"the adapters are .*", "the adapters are [adapters]"),
            (r": [^:\n]*\(os error \d+\)", ": [system error]"),
        ];
        insta::with_settings!({ filters => filters, omit_expression => true }, { insta::assert_snapshot!(transcript) });
    }};
}

pub(crate) use assert_transcript;

#[track_caller]
pub fn assert_close<T: Scalar>(actual: &[T], expected: &[T], tolerance: f64) {
    let close = |(&a, &b): (&T, &T)| (a - b).to_complex().norm() <= tolerance;
    assert!(actual.len() == expected.len() && actual.iter().zip(expected).all(close), "{actual:?} is not {expected:?}");
}
