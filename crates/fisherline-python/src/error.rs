//! The library's errors as Python's.

use fisherline_io::Cause;
use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError, PyValueError};
use pyo3::prelude::*;

/// Any error on its way to Python, so that `?` takes those of every crate.
pub struct Raised(PyErr);

pub type Result<T> = std::result::Result<T, Raised>;

impl Raised {
    /// A `ValueError`.
    pub fn value(message: impl ToString) -> Self {
        Self(PyValueError::new_err(message.to_string()))
    }
}

impl From<Raised> for PyErr {
    fn from(raised: Raised) -> Self {
        raised.0
    }
}

impl From<PyErr> for Raised {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<fisherline::Error> for Raised {
    fn from(error: fisherline::Error) -> Self {
        match error {
            fisherline::Error::Interrupted => Self(PyKeyboardInterrupt::new_err(())),
            fisherline::Error::Setting { name, requirement } => {
                Self::value(format!("{} {requirement}", parameter(name)))
            }
            error => Self::value(error),
        }
    }
}

/// What the estimators call a setting of the library.
fn parameter(setting: &str) -> &str {
    match setting {
        "axes" => "n_axes",
        "copies" => "n_copies",
        "patience" => "n_iter_no_change",
        "rounds" => "n_rounds",
        "the held-back share" => "validation_fraction",
        "the mask's sigma" => "mask_sigma",
        "tolerance" => "tol",
        same => same,
    }
}

impl From<fisherline_io::Error> for Raised {
    fn from(error: fisherline_io::Error) -> Self {
        let Cause::Io(cause) = &error.cause else { return Self::value(error) };
        // With an errno, Python picks the subclass and fills in `filename`.
        Self(match cause.raw_os_error().filter(|_| cfg!(unix)) {
            Some(code) => {
                PyOSError::new_err((code, error.cause.to_string(), error.path.into_os_string()))
            }
            None => std::io::Error::new(cause.kind(), error.to_string()).into(),
        })
    }
}

impl From<serde_json::Error> for Raised {
    fn from(error: serde_json::Error) -> Self {
        Self::value(format!("a parameter is not valid: {error}"))
    }
}
