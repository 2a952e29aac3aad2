//! The robust model.

use fisherline::robust::Recognition;
use fisherline::{Image, RobustSettings};
use fisherline_io::ModelFile;
use pyo3::prelude::*;

use crate::arrays::{Pictures, image_to_array, indices_to_array, to_array};
use crate::error::Result;
use crate::labels::PyTargets;
use crate::model::{Handle, kind};
use crate::work::run;

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(robust_fit, module)?)?;
    module.add_function(wrap_pyfunction!(robust_learn, module)?)?;
    module.add_function(wrap_pyfunction!(robust_recognise, module)?)?;
    module.add_function(wrap_pyfunction!(robust_restore, module)?)?;
    module.add_function(wrap_pyfunction!(robust_axes, module)?)?;
    module.add_function(wrap_pyfunction!(robust_counts, module)?)
}

type Array<'py> = Bound<'py, PyAny>;

fn is_long(images: &[Image]) -> bool {
    images.len() > 8
}

#[pyfunction]
fn robust_fit(
    py: Python,
    settings: &str,
    pictures: Pictures,
    targets: PyTargets,
) -> Result<Handle> {
    let settings: RobustSettings = serde_json::from_str(settings)?;
    let (images, targets) = (pictures.images()?, targets.into_targets()?);
    let model =
        run(py, is_long(&images), |progress| Ok(settings.fit(&images, &targets, progress)?))?;
    Ok(Handle::new(ModelFile::new(model)))
}

#[pyfunction]
fn robust_learn(py: Python, model: &Handle, pictures: Pictures, targets: PyTargets) -> Result<()> {
    let (images, targets) = (pictures.images()?, targets.into_targets()?);
    run(py, is_long(&images), |progress| {
        kind!(Robust, &mut model.write().model).learn_all(&images, &targets, progress)?;
        Ok(())
    })
}

/// The class, probabilities, their logarithms, coordinates, typicality and share set aside of
/// each image.
#[pyfunction]
fn robust_recognise<'py>(
    py: Python<'py>,
    model: &Handle,
    pictures: Pictures,
) -> Result<[Array<'py>; 6]> {
    let images = pictures.images()?;
    let found = run(py, is_long(&images), |progress| {
        Ok(kind!(Robust, &model.read().model).recognise_all(&images, progress)?)
    })?;
    let table = |field: fn(&Recognition) -> &[f64]| {
        let width = found.first().map_or(0, |first| field(first).len());
        to_array(py, &[found.len(), width], found.iter().flat_map(field).copied().collect())
    };
    Ok([
        indices_to_array(py, found.iter().map(|one| one.class).collect()),
        table(|one| &one.probabilities),
        table(|one| &one.scores),
        table(|one| &one.coordinates),
        to_array(py, &[found.len()], found.iter().map(|one| one.typicality).collect()),
        to_array(py, &[found.len()], found.iter().map(|one| one.set_aside).collect()),
    ])
}

/// Each image repaired, with its mask.
#[pyfunction]
fn robust_restore<'py>(
    py: Python<'py>,
    model: &Handle,
    pictures: Pictures,
) -> Result<Vec<(Array<'py>, Array<'py>)>> {
    let images = pictures.images()?;
    let restored = run(py, is_long(&images), |progress| {
        Ok(kind!(Robust, &model.read().model).restore_all(&images, progress)?)
    })?;
    let arrays = restored.into_iter().map(|one| {
        let shape = one.image.shape();
        (image_to_array(py, &one.image), to_array(py, &[shape.height, shape.width], one.mask))
    });
    Ok(arrays.collect())
}

/// The axes (count × channels × height × width) and their eigenvalues.
#[pyfunction]
fn robust_axes<'py>(py: Python<'py>, model: &Handle) -> Result<(Array<'py>, Vec<f64>)> {
    let (shape, axes, eigenvalues) = run(py, false, |_| {
        let file = model.read();
        let model = kind!(Robust, &file.model);
        Ok((model.frame().shape(), model.axes()?, model.eigenvalues()?.to_vec()))
    })?;
    let shape = [axes.len(), shape.channels, shape.height, shape.width];
    Ok((to_array(py, &shape, axes.concat()), eigenvalues))
}

#[pyfunction]
fn robust_counts(py: Python, model: &Handle) -> Result<Vec<u64>> {
    py.detach(|| Ok(kind!(Robust, &model.read().model).class_counts()))
}
