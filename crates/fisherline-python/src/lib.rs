//! `fisherline._native`: what the estimators in `python/fisherline` call.
//!
//! The estimators check and convert their arguments; this side borrows the arrays, releases the
//! interpreter and calls the library. `_native.pyi` lists every function.

mod arrays;
mod boosted;
mod detector;
mod error;
mod exact;
mod labels;
mod model;
mod robust;
mod work;

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs the `fisherline` command and returns its exit status.
#[pyfunction]
fn run_command(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| fisherline_cli::run(arguments))
}

#[pymodule(name = "_native")]
fn native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(run_command, module)?)?;
    module.add_function(wrap_pyfunction!(labels::number_integers, module)?)?;
    module.add_class::<model::Handle>()?;
    exact::register(module)?;
    robust::register(module)?;
    boosted::register(module)?;
    detector::register(module)?;
    Ok(())
}
