//! What a command ends with, and how that is printed.

use std::fmt::{self, Display};
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use lanework::Error;
use serde_json::{Value, json};

pub const EXIT_STATUSES: &str =
    "The exit status is 0 for success, 1 when the job could not be done, and 2 for bad usage or bad input.";

const NOT_DONE: u8 = 1;
const BAD_INPUT: u8 = 2;

const NO_ROOM: [ErrorKind; 3] = [ErrorKind::StorageFull, ErrorKind::QuotaExceeded, ErrorKind::FileTooLarge];

const OTHER_RANK: &str = "other_rank";

pub type Outcome = Result<Success, Failure>;

/// A result in both of its forms.
pub struct Success {
    /// For people, without a final line break.
    pub summary: String,
    /// For scripts: an object.
    pub json: Value,
}

pub struct Failure {
    exit_status: u8,
    message: String,
    /// An object with at least `status` and `error`.
    json: Value,
}

impl Failure {
    /// The job could not be done. `status` names the reason for scripts.
    pub fn not_done(status: &str, message: impl Display) -> Self {
        let message = message.to_string();
        Self { exit_status: NOT_DONE, json: json!({ "status": status, "error": message }), message }
    }

    pub fn bad_input(message: impl Display) -> Self {
        Self { exit_status: BAD_INPUT, ..Self::not_done("bad_input", message) }
    }

    /// An output could not be written. Its path was checked before the work, so this is a full disk or the like, and not
    /// bad input.
    pub fn of_writing(error: Error) -> Self {
        match &error {
            Error::Io { source, .. } if !NO_ROOM.contains(&source.kind()) => Self::not_done("write_failed", error),
            _ => error.into(),
        }
    }

    /// The same failure with another message.
    pub fn reworded(mut self, message: String) -> Self {
        self.json["error"] = message.as_str().into();
        Self { message, ..self }
    }

    /// The same failure with `subject`, such as a file that the library cannot name, before its message.
    pub fn about(self, subject: impl Display) -> Self {
        let message = format!("{subject}: {self}");
        self.reworded(message)
    }

    pub fn exit_status(&self) -> u8 {
        self.exit_status
    }

    /// Whether it is more than the echo of another rank's failure.
    pub fn is_own(&self) -> bool {
        self.json["status"] != OTHER_RANK
    }

    /// The same failure, as one that only some ranks had.
    pub fn on_rank(self, rank: usize) -> Self {
        self.about(format_args!("rank {rank}")).with(json!({ "rank": rank }))
    }

    /// Adds the keys of the object `details` that the JSON does not have yet.
    pub fn with(self, details: Value) -> Self {
        Self { json: joined(self.json, details), ..self }
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// An object with the keys of `details` that it does not have yet.
pub fn joined(mut object: Value, details: Value) -> Value {
    if let (Value::Object(object), Value::Object(details)) = (&mut object, details) {
        for (key, value) in details {
            object.entry(key).or_insert(value);
        }
    }
    object
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match &error {
            Error::Io { source, .. } if NO_ROOM.contains(&source.kind()) => "disk_full",
            Error::Io { .. } | Error::Parse { .. } | Error::Shape { .. } | Error::InvalidArgument { .. } => {
                return Self::bad_input(error);
            }
            Error::NotConverged { report, .. } => report.status.name(),
            Error::NoAdapter { .. } => "no_adapter",
            Error::OutOfMemory { .. } | Error::OutOfHostMemory { .. } => "out_of_memory",
            Error::DeviceLost { .. } => "device_lost",
            Error::Limit { .. } => "too_large",
            Error::Unsupported { .. } => "unsupported",
            Error::FormatRefused { .. } => "format_refused",
            Error::ZeroDiagonal { .. } => "zero_diagonal",
            Error::ZeroPivot { .. } => "zero_pivot",
            Error::NotPositiveDefinite { .. } => "not_positive_definite",
            Error::Singular { .. } => "singular",
            Error::NonFinite { .. } => "non_finite",
            Error::Inconsistent { .. } => "inconsistent",
            Error::Crowded { .. } => "crowded",
            Error::OtherRank { .. } => OTHER_RANK,
            _ => "failed",
        };
        Self::not_done(status, error)
    }
}

/// Prints a line on standard error. Unlike `eprintln!`, it does not panic if nobody is reading.
pub fn note(line: impl Display) {
    _ = writeln!(io::stderr(), "{line}");
}

/// Prints the outcome and gives its exit status.
pub fn print(outcome: Outcome, as_json: bool) -> ExitCode {
    let (summary, json, exit_status) = match outcome {
        Ok(Success { summary, json }) => (Some(summary), json, 0),
        Err(Failure { exit_status, message, json }) => {
            note(format_args!("error: {message}"));
            (None, json, exit_status)
        }
    };
    let text = if as_json { Some(format!("{json:#}")) } else { summary };
    match text.map(|text| writeln!(io::stdout(), "{text}")) {
        // A reader that has left, as `head` does, changes nothing about the job.
        Some(Err(error)) if error.kind() != ErrorKind::BrokenPipe => {
            note(format_args!("error: standard output: {error}"));
            exit_status.max(NOT_DONE).into()
        }
        _ => exit_status.into(),
    }
}
