//! The one error type.

use std::path::PathBuf;

use crate::report::Report;

/// The result of every call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. The message names the place, the cause and, where there is one, the way out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No adapter exists, or none fits the request.
    #[error("{message}")]
    #[non_exhaustive]
    NoAdapter {
        /// What was looked for, and what to install or choose.
        message: String,
    },

    /// The device has no room for an allocation.
    #[error("out of device memory: {requested} bytes were requested with {in_use} in use")]
    #[non_exhaustive]
    OutOfMemory {
        /// The size of the allocation, or 0 if the driver ran out in its own work.
        requested: u64,
        /// The bytes that this [`Gpu`](crate::Gpu) held at the time.
        in_use: u64,
    },

    /// The host has no room for an allocation.
    #[error("out of host memory: {requested} bytes were requested")]
    #[non_exhaustive]
    OutOfHostMemory {
        /// The size of the allocation.
        requested: u64,
    },

    /// The device was reset, removed or destroyed, and its arrays with it.
    #[error("the device was lost ({reason}); open it again and repeat the work")]
    #[non_exhaustive]
    DeviceLost {
        /// What the driver reported.
        reason: String,
    },

    /// A size is past a limit of the device or of lanework.
    #[error("{what}: {requested} is past the limit of {limit}")]
    #[non_exhaustive]
    Limit {
        /// The quantity that is limited.
        what: String,
        /// The size that the work needs.
        requested: u64,
        /// The largest size allowed.
        limit: u64,
    },

    /// Lengths or dimensions do not fit together.
    #[error("{message}")]
    #[non_exhaustive]
    Shape {
        /// The argument, its size and the size that it should have.
        message: String,
    },

    /// An array or buffer belongs to another device.
    #[error("{what} belongs to another device; read it back and upload it to this one")]
    #[non_exhaustive]
    WrongDevice {
        /// The argument.
        what: String,
    },

    /// One operation would write a buffer that it also reaches through another argument.
    #[error("{what} share a buffer that is written; use separate buffers or an in-place operation")]
    #[non_exhaustive]
    Aliased {
        /// The two arguments.
        what: String,
    },

    /// An argument has a value that the call cannot take.
    #[error("{message}")]
    #[non_exhaustive]
    InvalidArgument {
        /// The argument and what is wrong with it.
        message: String,
    },

    /// The call would submit, or wait for, work that only the caller can submit.
    #[error("{message}")]
    #[non_exhaustive]
    NotSubmitted {
        /// What to submit first.
        message: String,
    },

    /// The adapter lacks something that the call needs.
    #[error("{message}")]
    #[non_exhaustive]
    Unsupported {
        /// What is missing.
        message: String,
    },

    /// WGSL does not compile, or does not match the Rust that launches it.
    #[error("{message}")]
    #[non_exhaustive]
    Shader {
        /// The file, the line and the compiler's message.
        message: String,
    },

    /// wgpu or the driver refused a call.
    #[error("the GPU back end refused a call: {message}")]
    #[non_exhaustive]
    Backend {
        /// wgpu's message.
        message: String,
    },

    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// The operating system's error.
        source: std::io::Error,
    },

    /// A file's contents are not valid.
    #[error("{}{}: {message}", path.display(), line.map(|n| format!(", line {n}")).unwrap_or_default())]
    #[non_exhaustive]
    Parse {
        /// The file.
        path: PathBuf,
        /// The line, counted from 1, where the fault has one.
        line: Option<u64>,
        /// The cause.
        message: String,
    },

    /// Compressed data is truncated or damaged, or is not in the expected format.
    #[error("at byte {offset}: {message}")]
    #[non_exhaustive]
    Damaged {
        /// Where the fault showed, or where its block starts, in bytes from the start of the compressed data.
        offset: u64,
        /// The cause.
        message: String,
    },

    /// Compressed data is followed by bytes that are neither a stream nor zeros. All before them is sound.
    #[error("at byte {offset}: what follows the last stream is not bzip2 data")]
    #[non_exhaustive]
    TrailingBytes {
        /// The length of the sound data.
        offset: u64,
    },

    /// An insert didn't fit in a hash table, which holds exactly what it held before.
    #[error("a hash table of capacity {capacity} is full and refused an insert; make a larger table, or clear it")]
    #[non_exhaustive]
    TableFull {
        /// The keys that the table has room for, or the pairs in a multi-value table.
        capacity: usize,
    },

    /// A sparse format cannot hold the matrix, or would be mostly padding.
    #[error("{message}")]
    #[non_exhaustive]
    FormatRefused {
        /// The format, the reason and, if that is waste, the size that it would have.
        message: String,
    },

    /// A preconditioner would divide by a diagonal entry that is zero or missing.
    #[error("row {row} (counting from 0) has no diagonal entry to divide by; solve without this preconditioner")]
    #[non_exhaustive]
    ZeroDiagonal {
        /// The first such row, counted from 0.
        row: usize,
    },

    /// An incomplete factorisation met a pivot that is 0, or for Cholesky one that is negative.
    #[error(
        "an incomplete factorisation broke down at the pivot of row {row} (counting from 0); \
         shift the diagonal, or use the method spike, which reorders first"
    )]
    #[non_exhaustive]
    ZeroPivot {
        /// The first such row, counted from 0.
        row: usize,
    },

    /// A matrix has no inverse, and the call needs one.
    #[error("{message}")]
    #[non_exhaustive]
    Singular {
        /// What shows that the matrix is singular.
        message: String,
    },

    /// A direct solver was given an infinity or a NaN, or its result overflowed.
    #[error("{message}")]
    #[non_exhaustive]
    NonFinite {
        /// Where it showed.
        message: String,
    },

    /// A Cholesky factorisation met a pivot that is not positive.
    #[error(
        "the matrix is not positive definite, as row {row} (counting from 0) shows; use a method for general matrices"
    )]
    #[non_exhaustive]
    NotPositiveDefinite {
        /// The first row with such a pivot, counted from 0.
        row: usize,
    },

    /// A system of equations has no solution.
    #[error("{message}")]
    #[non_exhaustive]
    Inconsistent {
        /// The right-hand side that cannot be reached.
        message: String,
    },

    /// A simulation has more particles or events in one place than it can hold.
    #[error("{message}")]
    #[non_exhaustive]
    Crowded {
        /// The place, the limit and what to change.
        message: String,
    },

    /// The progress callback of a direct method or a simulation asked to stop.
    #[error("the work was cancelled")]
    #[non_exhaustive]
    Cancelled {},

    /// The caller's own operator or callback failed. [`Error::caller`] makes this.
    #[error("{source}")]
    #[non_exhaustive]
    Caller {
        /// Its error.
        source: Box<dyn std::error::Error + Send + Sync>,
    },

    /// Another rank of a [`Cluster`](crate::cluster::Cluster) failed, and has the error itself.
    #[error("rank {rank}: {message}")]
    #[non_exhaustive]
    OtherRank {
        /// The rank that failed.
        rank: usize,
        /// Its error's message.
        message: String,
    },

    /// A solve stopped short of its tolerance. The best iterate is in the caller's array.
    #[error("{report}")]
    #[non_exhaustive]
    NotConverged {
        /// Why it stopped and how far it got.
        report: Report,
    },
}

impl Error {
    /// Carries an error of your own out of an [`Operator`](crate::Operator) or a callback.
    pub fn caller(source: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Caller { source: source.into() }
    }

    pub(crate) fn shape(message: impl Into<String>) -> Self {
        Self::Shape { message: message.into() }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::InvalidArgument { message: message.into() }
    }

    pub(crate) fn crowded(message: impl Into<String>) -> Self {
        Self::Crowded { message: message.into() }
    }

    pub(crate) fn shader(message: impl Into<String>) -> Self {
        Self::Shader { message: message.into() }
    }
}

/// Fails unless the argument described by `what` has the expected length.
pub(crate) fn check_length(what: &str, length: usize, expected: usize) -> Result<()> {
    if length == expected {
        return Ok(());
    }
    Err(Error::shape(format!("{what} has length {length}, but {expected} is needed")))
}

/// Fails if the quantity described by `what` is past its limit.
pub(crate) fn check_limit(what: impl std::fmt::Display, requested: u64, limit: u64) -> Result<()> {
    if requested <= limit {
        return Ok(());
    }
    Err(Error::Limit { what: what.to_string(), requested, limit })
}

/// The one of `all` that has this name, in either case. `kind` says what they are.
pub(crate) fn find_by_name<V: Copy>(
    kind: &str,
    name: &str,
    all: impl Iterator<Item = V>,
    name_of: fn(V) -> &'static str,
) -> Result<V> {
    let all = Vec::from_iter(all);
    all.iter().copied().find(|&value| name_of(value).eq_ignore_ascii_case(name)).ok_or_else(|| {
        let names = Vec::from_iter(all.into_iter().map(name_of)).join(", ");
        let plural = kind.rsplit(' ').next().unwrap_or(kind);
        Error::invalid(format!("there is no {kind} `{name}`; the {plural}s are {names}"))
    })
}
