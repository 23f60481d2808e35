//! Status codes, the latest message, and the guard around every entry.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use lanework::{Error, Result, solve};

/// LANEWORK_OK, or one of the failures.
pub type Status = i32;

/// The call succeeded.
pub const LANEWORK_OK: Status = 0;
/// An argument is null, out of range or of the wrong size.
pub const LANEWORK_INVALID_ARGUMENT: Status = 1;
/// There is no GPU or software adapter, or none with that name.
pub const LANEWORK_NO_ADAPTER: Status = 2;
/// The device or the host has no room.
pub const LANEWORK_OUT_OF_MEMORY: Status = 3;
/// A size is past a limit of the device or of lanework.
pub const LANEWORK_LIMIT: Status = 4;
/// The matrix is singular, or has a pivot that the chosen method cannot take.
pub const LANEWORK_SINGULAR: Status = 5;
/// A solve stopped short of its tolerance.
pub const LANEWORK_NOT_CONVERGED: Status = 6;
/// The input has an infinity or a NaN, or the result overflowed.
pub const LANEWORK_NON_FINITE: Status = 7;
/// The progress callback asked to stop.
pub const LANEWORK_CANCELLED: Status = 8;
/// The driver refused a call, or the device was lost. Open it again.
pub const LANEWORK_DEVICE_FAILED: Status = 9;
/// A fault in lanework itself. Destroy the handle that the call was given.
pub const LANEWORK_INTERNAL: Status = 10;

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

fn status_of(error: &Error) -> Status {
    match error {
        Error::Caller { .. } | Error::InvalidArgument { .. } | Error::Shape { .. } => LANEWORK_INVALID_ARGUMENT,
        Error::NoAdapter { .. } => LANEWORK_NO_ADAPTER,
        Error::OutOfMemory { .. } | Error::OutOfHostMemory { .. } => LANEWORK_OUT_OF_MEMORY,
        Error::Limit { .. } | Error::FormatRefused { .. } => LANEWORK_LIMIT,
        Error::Singular { .. } | Error::NotPositiveDefinite { .. } => LANEWORK_SINGULAR,
        Error::ZeroDiagonal { .. } | Error::ZeroPivot { .. } => LANEWORK_SINGULAR,
        Error::NonFinite { .. } => LANEWORK_NON_FINITE,
        Error::Cancelled { .. } => LANEWORK_CANCELLED,
        Error::NotConverged { report, .. } => match report.status {
            solve::Status::Cancelled => LANEWORK_CANCELLED,
            solve::Status::Singular => LANEWORK_SINGULAR,
            _ => LANEWORK_NOT_CONVERGED,
        },
        Error::Backend { .. } | Error::DeviceLost { .. } | Error::Shader { .. } | Error::Unsupported { .. } => {
            LANEWORK_DEVICE_FAILED
        }
        _ => LANEWORK_INTERNAL,
    }
}

pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

/// Runs an entry, so that neither an error nor a panic leaves it.
pub(crate) fn guarded(work: impl FnOnce() -> Result<()>) -> Status {
    let (status, message) = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(())) => return LANEWORK_OK,
        Ok(Err(error)) => (status_of(&error), error.to_string()),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            (LANEWORK_INTERNAL, format!("lanework has a fault: {}", text.unwrap_or("it panicked")))
        }
    };
    // A thread that is ending may have lost its locals.
    _ = MESSAGE.try_with(|latest| latest.replace(c_string(&message)));
    status
}

/// Why this thread's latest failed call failed. The text lasts until its next one fails.
#[unsafe(no_mangle)]
pub extern "C" fn lanework_error_message() -> *const c_char {
    MESSAGE.try_with(|latest| latest.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn lanework_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_message() {
        assert_eq!(guarded(|| panic!("index {}", 3 + 4)), LANEWORK_INTERNAL);
        // SAFETY: no call has failed since.
        assert_eq!(unsafe { CStr::from_ptr(lanework_error_message()) }, c"lanework has a fault: index 7");
    }
}
