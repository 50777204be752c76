//! The library's errors as Python's exceptions.

use std::io;

use pyo3::PyErr;
use pyo3::exceptions::{PyMemoryError, PyValueError};

pub(crate) type Result<T> = std::result::Result<T, Exception>;

/// Stands between the library's errors and `PyErr`, since neither crate knows the other.
pub(crate) struct Exception(PyErr);

pub(crate) fn value_error(message: impl ToString) -> Exception {
    Exception(PyValueError::new_err(message.to_string()))
}

impl From<Exception> for PyErr {
    fn from(exception: Exception) -> Self {
        exception.0
    }
}

impl From<PyErr> for Exception {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<rp_core::Error> for Exception {
    fn from(error: rp_core::Error) -> Self {
        match error {
            rp_core::Error::Allocation { .. } => Self(PyMemoryError::new_err(error.to_string())),
            _ => value_error(error),
        }
    }
}

impl From<rp_learners::Error> for Exception {
    fn from(error: rp_learners::Error) -> Self {
        match error {
            rp_learners::Error::Core(error) => error.into(),
            rp_learners::Error::Learner { cause, .. }
                if matches!(*cause, rp_learners::Error::Core(_)) =>
            {
                (*cause).into()
            }
            rp_learners::Error::Io { ref cause, .. } => {
                Self(io::Error::new(cause.kind(), error.to_string()).into())
            }
            _ => value_error(error),
        }
    }
}

impl From<rp_theory::Error> for Exception {
    fn from(error: rp_theory::Error) -> Self {
        value_error(error)
    }
}

impl From<serde_json::Error> for Exception {
    fn from(error: serde_json::Error) -> Self {
        value_error(error)
    }
}
