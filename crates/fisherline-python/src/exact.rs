//! The exact model.

use fisherline::exact::{Output, SampleForm};
use fisherline::linalg::{Mat, MatRef};
use fisherline::preprocess::Frame;
use fisherline::{ExactLda, ExactSettings};
use fisherline_io::ModelFile;
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::arrays::{
    Pictures, Rows, indices_to_array, matrix_to_array, to_array, view, weights, with_rows,
};
use crate::error::{Raised, Result};
use crate::labels::PyTargets;
use crate::model::{Handle, kind};
use crate::work::run;

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<PixelFrame>()?;
    module.add_function(wrap_pyfunction!(exact_fit, module)?)?;
    module.add_function(wrap_pyfunction!(exact_update, module)?)?;
    module.add_function(wrap_pyfunction!(exact_check_complete, module)?)?;
    module.add_function(wrap_pyfunction!(exact_merge, module)?)?;
    module.add_function(wrap_pyfunction!(exact_settle, module)?)?;
    module.add_function(wrap_pyfunction!(exact_reconfigure, module)?)?;
    module.add_function(wrap_pyfunction!(exact_set_covariance, module)?)?;
    module.add_function(wrap_pyfunction!(exact_form, module)?)?;
    module.add_function(wrap_pyfunction!(exact_set_form, module)?)?;
    module.add_function(wrap_pyfunction!(exact_check_samples, module)?)?;
    module.add_function(wrap_pyfunction!(exact_predict, module)?)?;
    module.add_function(wrap_pyfunction!(exact_apply, module)?)?;
    module.add_function(wrap_pyfunction!(exact_quantity, module)?)?;
    module.add_function(wrap_pyfunction!(exact_tally, module)?)
}

/// Whether multiplying `rows` by a matrix of `outputs` columns can take a tenth of a second.
fn is_long<T>(rows: MatRef<T>, outputs: usize) -> bool {
    (rows.nrows() * rows.ncols()).saturating_mul(outputs + 32) > 1 << 30
}

/// The frame through which images become the rows of an exact model.
#[pyclass(frozen, name = "Frame", module = "fisherline._native")]
struct PixelFrame(Frame);

#[pymethods]
impl PixelFrame {
    #[new]
    fn new(py: Python, pictures: Pictures, size: Option<(usize, usize)>) -> Result<Self> {
        let images = pictures.images()?;
        py.detach(|| Ok(Self(Frame::for_images(&images, size, None)?)))
    }

    #[staticmethod]
    fn of(py: Python, model: &Handle) -> Option<Self> {
        py.detach(|| model.read().frame.clone().map(Self))
    }

    fn rows<'py>(&self, py: Python<'py>, pictures: Pictures) -> Result<Bound<'py, PyAny>> {
        let images = pictures.images()?;
        let values = py.detach(|| fisherline_io::image_rows(&self.0, &images))?;
        Ok(to_array(py, &[images.len(), self.0.shape().samples()], values))
    }
}

/// With `is_stream` the rows are only the first of several tables.
#[pyfunction]
fn exact_fit(
    py: Python,
    settings: &str,
    rows: Rows,
    targets: PyTargets,
    sample_weights: Option<PyReadonlyArray1<f64>>,
    frame: Option<&PixelFrame>,
    is_stream: bool,
) -> Result<Handle> {
    let settings: ExactSettings = serde_json::from_str(settings)?;
    let (targets, weights) = (targets.into_targets()?, weights(&sample_weights)?);
    let model = with_rows!(rows, |rows| run(py, is_long(rows, rows.ncols()), |progress| {
        if !is_stream {
            return Ok(settings.fit(rows, &targets, weights, progress)?);
        }
        let mut model = settings.start(rows.ncols())?;
        model.update(rows, &targets, weights, progress)?;
        Ok(model)
    }))?;
    Ok(Handle::new(ModelFile {
        frame: frame.map(|frame| frame.0.clone()),
        ..ModelFile::new(model)
    }))
}

#[pyfunction]
fn exact_update(
    py: Python,
    model: &Handle,
    rows: Rows,
    targets: PyTargets,
    sample_weights: Option<PyReadonlyArray1<f64>>,
) -> Result<()> {
    let (targets, weights) = (targets.into_targets()?, weights(&sample_weights)?);
    with_rows!(rows, |rows| run(py, is_long(rows, rows.ncols()), |progress| {
        Ok(kind!(Exact, &mut model.write().model).update(rows, &targets, weights, progress)?)
    }))
}

#[pyfunction]
fn exact_check_complete(py: Python, model: &Handle) -> Result<()> {
    py.detach(|| Ok(kind!(Exact, &model.read().model).check_complete()?))
}

#[pyfunction]
fn exact_merge(py: Python, model: &Handle, other: &Handle) -> Result<()> {
    let merge = |ours: &mut ModelFile, theirs: &ModelFile| {
        if scale_of(ours)? != scale_of(theirs)? {
            return Err(Raised::value(
                "the models read their samples differently; fit both to samples of one shape and type",
            ));
        }
        Ok(kind!(Exact, &mut ours.model).merge(kind!(Exact, &theirs.model))?)
    };
    // Locks are taken in the order of their addresses, so that opposite merges cannot deadlock.
    py.detach(|| match std::ptr::from_ref(model).cmp(&std::ptr::from_ref(other)) {
        std::cmp::Ordering::Less => merge(&mut model.write(), &other.read()),
        std::cmp::Ordering::Greater => {
            let theirs = other.read();
            merge(&mut model.write(), &theirs)
        }
        std::cmp::Ordering::Equal => {
            let copy = other.read().clone();
            merge(&mut model.write(), &copy)
        }
    })
}

/// The frame without the mean brightness, in which any two sets of images differ.
fn scale_of(file: &ModelFile) -> Result<serde_json::Value> {
    let mut frame = serde_json::to_value(&file.frame)?;
    frame.pointer_mut("/levels/light/brightness").map(serde_json::Value::take);
    Ok(frame)
}

#[pyfunction]
fn exact_settle(py: Python, model: &Handle) -> Result<()> {
    py.detach(|| {
        kind!(Exact, &mut model.write().model).settle();
        Ok(())
    })
}

#[pyfunction]
fn exact_reconfigure(py: Python, model: &Handle, settings: &str) -> Result<()> {
    let settings = serde_json::from_str(settings)?;
    py.detach(|| Ok(kind!(Exact, &mut model.write().model).reconfigure(settings)?))
}

#[pyfunction]
fn exact_set_covariance(
    py: Python,
    model: &Handle,
    covariance: PyReadonlyArray2<f64>,
) -> Result<()> {
    let covariance = view(&covariance)?;
    py.detach(|| Ok(kind!(Exact, &mut model.write().model).set_covariance(covariance)?))
}

/// The shape and bits of the samples, if they were flattened.
#[pyfunction]
fn exact_form(py: Python, model: &Handle) -> Result<Option<(Vec<usize>, Option<u8>)>> {
    py.detach(|| {
        let form = kind!(Exact, &model.read().model).sample_form().cloned();
        Ok(form.map(|SampleForm { shape, bits }| (shape, bits)))
    })
}

#[pyfunction]
fn exact_set_form(py: Python, model: &Handle, shape: Vec<usize>, bits: Option<u8>) -> Result<()> {
    let form = SampleForm { shape, bits };
    py.detach(|| Ok(kind!(Exact, &mut model.write().model).set_sample_form(form)?))
}

#[pyfunction]
fn exact_check_samples(
    py: Python,
    model: &Handle,
    rows: Rows,
    shape: Option<Vec<usize>>,
    bits: Option<u8>,
) -> Result<()> {
    let shape = shape.as_deref();
    with_rows!(rows, |rows| py
        .detach(|| Ok(kind!(Exact, &model.read().model).check_samples(rows, shape, bits)?)))
}

#[pyfunction]
fn exact_predict<'py>(
    py: Python<'py>,
    model: &Handle,
    rows: Rows,
    classes: usize,
) -> Result<Bound<'py, PyAny>> {
    let best = with_rows!(rows, |rows| run(py, is_long(rows, classes), |progress| {
        Ok(kind!(Exact, &model.read().model).predict_with(rows, progress)?)
    }))?;
    Ok(indices_to_array(py, best))
}

#[pyfunction]
fn exact_apply<'py>(
    py: Python<'py>,
    model: &Handle,
    rows: Rows,
    classes: usize,
    output: &str,
) -> Result<Bound<'py, PyAny>> {
    let output = match output {
        "scores" => Output::Scores,
        "log_odds" => Output::LogOdds,
        "probabilities" => Output::Probabilities,
        "log_probabilities" => Output::LogProbabilities,
        "coordinates" => Output::Coordinates,
        _ => return Err(Raised::value(format!("there is no output {output}"))),
    };
    with_rows!(rows, |rows| {
        let values = run(py, is_long(rows, classes), |progress| {
            Ok(kind!(Exact, &model.read().model).apply(rows, output, progress)?)
        })?;
        Ok(to_array(py, &[rows.nrows(), values.len() / rows.nrows().max(1)], values))
    })
}

/// A fitted quantity as a matrix; a vector is one row.
#[pyfunction]
fn exact_quantity<'py>(py: Python<'py>, model: &Handle, name: &str) -> Result<Bound<'py, PyAny>> {
    let matrix = py.detach(|| quantity(kind!(Exact, &model.read().model), name))?;
    Ok(matrix_to_array(py, matrix.transpose()))
}

/// The transpose of what Python gets.
fn quantity(model: &ExactLda, name: &str) -> Result<Mat<f64>> {
    let vector = |values: &[f64]| Mat::from_fn(values.len(), 1, |row, _| values[row]);
    Ok(match name {
        "class_weights" => vector(model.statistics().weights()),
        "means" => model.statistics().means().to_owned(),
        "priors" => vector(&model.priors()?),
        "centre" => vector(model.centre()?),
        "covariance" => model.covariance(),
        "shrinkage" => vector(&[model.shrinkage_intensity()?]),
        "coefficients" => model.hyperplanes()?.coefficients,
        "intercepts" => vector(&model.hyperplanes()?.intercepts),
        "axes" => model.discriminant()?.axes.clone(),
        "explained_variance" => vector(&model.explained_variance()?),
        _ => return Err(Raised::value(format!("there is no quantity {name}"))),
    })
}

/// The number of rows learnt, and whether all were `f32`.
#[pyfunction]
fn exact_tally(py: Python, model: &Handle) -> Result<(u64, bool)> {
    py.detach(|| {
        let file = model.read();
        let model = kind!(Exact, &file.model);
        Ok((model.samples(), model.is_single_precision()))
    })
}
