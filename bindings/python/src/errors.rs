//! The exception for each of the library's errors.

use lanework::Error;
use pyo3::exceptions::{PyMemoryError, PyOSError, PyRuntimeError, PyValueError};
use pyo3::{PyErr, import_exception};

use crate::report::Report;

import_exception!(numpy.linalg, LinAlgError);
import_exception!(lanework._errors, ConvergenceError);
import_exception!(lanework._errors, DamagedError);
import_exception!(lanework._errors, NoAdapterError);
import_exception!(lanework._errors, SingularError);

pub fn to_python(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Caller { source, .. } => source.downcast().map_or_else(|_| PyRuntimeError::new_err(message), |own| *own),
        Error::NoAdapter { .. } => NoAdapterError::new_err(message),
        Error::NotConverged { report, .. } => ConvergenceError::new_err((message, Report::from(report))),
        Error::Singular { .. } => SingularError::new_err(message),
        Error::Damaged { offset, .. } => DamagedError::new_err((message, offset)),
        Error::OutOfMemory { .. } | Error::OutOfHostMemory { .. } => PyMemoryError::new_err(message),
        Error::Io { path, source, .. } => match source.raw_os_error() {
            Some(number) if cfg!(unix) => PyOSError::new_err((number, source.to_string(), path.into_os_string())),
            _ => std::io::Error::new(source.kind(), message).into(),
        },
        Error::Inconsistent { .. }
        | Error::NotPositiveDefinite { .. }
        | Error::ZeroDiagonal { .. }
        | Error::ZeroPivot { .. } => LinAlgError::new_err(message),
        Error::FormatRefused { .. }
        | Error::InvalidArgument { .. }
        | Error::Limit { .. }
        | Error::NonFinite { .. }
        | Error::Parse { .. }
        | Error::Shape { .. } => PyValueError::new_err(message),
        _ => PyRuntimeError::new_err(message),
    }
}

pub fn value_error(message: impl Into<String>) -> Error {
    Error::caller(PyValueError::new_err(message.into()))
}
