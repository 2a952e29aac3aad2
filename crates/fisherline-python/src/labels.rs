//! Labels on their way between Python and a model.

use fisherline::{Classes, Label, Targets};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyString};

use crate::error::{Raised, Result};

/// A [`Label`] as Python's `bool`, `int`, `float` or `str`.
#[derive(IntoPyObject)]
pub enum PyLabel {
    Bool(bool),
    Integer(i64),
    Real(f64),
    Text(String),
}

// A derived conversion builds an exception for each variant that fails, which takes microseconds.
impl FromPyObject<'_, '_> for PyLabel {
    type Error = PyErr;

    fn extract(label: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if label.is_instance_of::<PyString>() {
            label.extract().map(Self::Text)
        } else if label.is_instance_of::<PyBool>() {
            label.extract().map(Self::Bool)
        } else {
            label.extract().map(Self::Integer).or_else(|_| label.extract().map(Self::Real))
        }
    }
}

impl From<PyLabel> for Label {
    fn from(label: PyLabel) -> Self {
        match label {
            PyLabel::Bool(value) => Self::Bool(value),
            PyLabel::Integer(value) => Self::Integer(value),
            // Adding zero turns −0 into 0, which NumPy takes for the same label.
            PyLabel::Real(value) => Self::Real(value + 0.0),
            PyLabel::Text(value) => Self::Text(value),
        }
    }
}

impl From<Label> for PyLabel {
    fn from(label: Label) -> Self {
        match label {
            Label::Bool(value) => Self::Bool(value),
            Label::Integer(value) => Self::Integer(value),
            Label::Real(value) => Self::Real(value),
            Label::Text(value) => Self::Text(value),
        }
    }
}

/// The distinct labels, and each sample's number among them.
#[derive(FromPyObject)]
pub struct PyTargets<'py>(Vec<PyLabel>, PyReadonlyArray1<'py, u32>);

impl PyTargets<'_> {
    pub fn into_targets(self) -> Result<Targets> {
        let count = self.0.len();
        let classes = Classes::from(self.0.into_iter().map(Label::from).collect::<Vec<_>>());
        if classes.len() != count {
            return Err(Raised::value("two different labels have the same text"));
        }
        Ok(Targets { classes, codes: self.1.as_array().to_vec() })
    }
}

type Numbering<'py> = (Bound<'py, PyArray1<i64>>, Bound<'py, PyArray1<u32>>);

/// NumPy's `unique` with its inverse, without the sort, which would take longer than a fit.
/// `None` if the labels are too far apart for a table.
#[pyfunction]
pub fn number_integers<'py>(
    py: Python<'py>,
    labels: PyReadonlyArray1<i64>,
) -> Option<Numbering<'py>> {
    let labels = labels.as_slice().ok()?;
    let (low, high) = fisherline::linalg::simd::dispatch(
        #[inline(always)]
        || {
            labels
                .iter()
                .fold((i64::MAX, i64::MIN), |(low, high), &one| (low.min(one), high.max(one)))
        },
    );
    let span =
        usize::try_from(high.checked_sub(low)?).ok().filter(|&span| span < labels.len() + 4096)?;
    let mut numbers = vec![0_u32; span + 1];
    labels.iter().for_each(|label| numbers[(label - low) as usize] = 1);
    let mut distinct = Vec::new();
    for (label, number) in (low..=high).zip(&mut numbers).filter(|(_, seen)| **seen == 1) {
        *number = distinct.len() as u32;
        distinct.push(label);
    }
    let codes: Vec<u32> = labels.iter().map(|label| numbers[(label - low) as usize]).collect();
    Some((distinct.into_pyarray(py), codes.into_pyarray(py)))
}
