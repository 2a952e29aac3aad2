//! The boosted model.

use fisherline::Image;
use fisherline::boost::{BoostedSettings, Input, Stages};
use fisherline::linalg::Mat;
use fisherline_io::ModelFile;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::arrays::{Pictures, Rows, matrix_to_array, weights, with_rows};
use crate::error::{Raised, Result};
use crate::labels::PyTargets;
use crate::model::{Handle, kind};
use crate::work::{Watched, run};

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Staged>()?;
    module.add_function(wrap_pyfunction!(boosted_fit, module)?)?;
    module.add_function(wrap_pyfunction!(boosted_apply, module)?)?;
    module.add_function(wrap_pyfunction!(boosted_coordinates, module)?)?;
    module.add_function(wrap_pyfunction!(boosted_loadings, module)?)?;
    module.add_function(wrap_pyfunction!(boosted_importances, module)?)?;
    module.add_function(wrap_pyfunction!(boosted_rounds, module)?)
}

type Array<'py> = Bound<'py, PyAny>;

#[derive(FromPyObject)]
enum Samples<'py> {
    Table(Rows<'py>),
    Images(Pictures<'py>),
}

impl Samples<'_> {
    fn with_input<T>(&self, work: impl FnOnce(Input) -> Result<T>) -> Result<T> {
        match self {
            Self::Table(rows) => with_rows!(*rows, |rows| work(rows.into())),
            Self::Images(pictures) => work(<&[Image]>::into(&pictures.images()?)),
        }
    }
}

#[pyfunction]
fn boosted_fit(
    py: Python,
    settings: &str,
    samples: Samples,
    targets: PyTargets,
    sample_weights: Option<PyReadonlyArray1<f64>>,
    watcher: Option<Py<PyAny>>,
) -> Result<Handle> {
    let settings: BoostedSettings = serde_json::from_str(settings)?;
    let (targets, weights) = (targets.into_targets()?, weights(&sample_weights)?);
    let model = samples.with_input(|input| {
        run(py, true, |stop| {
            Ok(settings.fit(input, &targets, weights, &Watched(stop, &watcher))?)
        })
    })?;
    Ok(Handle::new(ModelFile::new(model)))
}

/// The probabilities, or else the summed votes: samples × classes.
#[pyfunction]
fn boosted_apply<'py>(
    py: Python<'py>,
    model: &Handle,
    samples: Samples,
    as_probabilities: bool,
) -> Result<Array<'py>> {
    let apply = |input: Input| -> Result<Mat<f64>> {
        let file = model.read();
        let model = kind!(Boosted, &file.model);
        Ok(if as_probabilities { model.probabilities(input) } else { model.decision(input) }?)
    };
    let result = samples.with_input(|input| py.detach(|| apply(input)))?;
    Ok(matrix_to_array(py, result.as_ref()))
}

#[pyfunction]
fn boosted_coordinates<'py>(
    py: Python<'py>,
    model: &Handle,
    samples: Samples,
    round: usize,
) -> Result<Array<'py>> {
    let project = |input: Input| Ok(kind!(Boosted, &model.read().model).coordinates(input, round)?);
    let coordinates = samples.with_input(|input| py.detach(|| project(input)))?;
    Ok(matrix_to_array(py, coordinates.as_ref()))
}

#[pyfunction]
fn boosted_loadings(py: Python, model: &Handle, round: usize) -> Result<Vec<f64>> {
    py.detach(|| Ok(kind!(Boosted, &model.read().model).loadings(round)?))
}

#[pyfunction]
fn boosted_importances(py: Python, model: &Handle) -> Result<Vec<f64>> {
    py.detach(|| Ok(kind!(Boosted, &model.read().model).importances()))
}

#[pyfunction]
fn boosted_rounds(py: Python, model: &Handle) -> Result<usize> {
    py.detach(|| Ok(kind!(Boosted, &model.read().model).rounds()))
}

/// Iterates over what `boosted_apply` would give after each round.
#[pyclass(name = "Stages", module = "fisherline._native")]
struct Staged {
    stages: Stages,
    as_probabilities: bool,
}

#[pymethods]
impl Staged {
    #[new]
    fn new(py: Python, model: &Handle, samples: Samples, as_probabilities: bool) -> Result<Self> {
        let start =
            |input: Input| Ok::<_, Raised>(kind!(Boosted, &model.read().model).stages(input)?);
        let stages = samples.with_input(|input| py.detach(|| start(input)))?;
        Ok(Self { stages, as_probabilities })
    }

    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__<'py>(&mut self, py: Python<'py>) -> Option<Array<'py>> {
        let stage = py.detach(|| {
            let votes = self.stages.next()?;
            Some(if self.as_probabilities { self.stages.probabilities() } else { votes })
        })?;
        Some(matrix_to_array(py, stage.as_ref()))
    }
}
