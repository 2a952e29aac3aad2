//! The detector.

use fisherline::Image;
use fisherline::detect::{
    Detection, DetectorSettings, Evaluation, Rectangle, ScanOptions, without_boxes,
};
use fisherline_io::ModelFile;
use pyo3::prelude::*;

use crate::arrays::{Pictures, image_to_array, to_array};
use crate::error::Result;
use crate::model::{Handle, kind};
use crate::work::{Watched, run};

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(detector_fit, module)?)?;
    module.add_function(wrap_pyfunction!(detector_detect, module)?)?;
    module.add_function(wrap_pyfunction!(detector_size, module)?)?;
    module.add_function(wrap_pyfunction!(crop_boxes, module)?)?;
    module.add_function(wrap_pyfunction!(average_precision, module)?)
}

/// Rows of `x, y, width, height`.
type Boxes = Vec<[f32; 4]>;

fn rectangles(boxes: &Boxes) -> Vec<Rectangle> {
    boxes.iter().map(|&[x, y, width, height]| Rectangle { x, y, width, height }).collect()
}

/// With `boxes`, the `positives` are photographs, and what lies around the boxes is background.
#[pyfunction]
fn detector_fit(
    py: Python,
    settings: &str,
    positives: Pictures,
    backgrounds: Pictures,
    boxes: Option<Vec<Boxes>>,
    watcher: Option<Py<PyAny>>,
) -> Result<Handle> {
    let settings: DetectorSettings = serde_json::from_str(settings)?;
    let (mut crops, mut backgrounds) = (positives.images()?, backgrounds.images()?);
    let detector = run(py, true, |stop| {
        if let Some(boxes) = &boxes {
            let mut rests = Vec::new();
            for (photograph, boxes) in std::mem::take(&mut crops).into_iter().zip(boxes) {
                let boxes = rectangles(boxes);
                for area in &boxes {
                    crops.push(area.crop(&photograph)?);
                }
                rests.push(without_boxes(photograph, &boxes));
            }
            backgrounds.splice(..0, rests);
        }
        Ok(settings.fit(&crops, &backgrounds, &Watched(stop, &watcher))?)
    })?;
    Ok(Handle::new(ModelFile::new(detector)))
}

/// Rows of `x, y, width, height, score` for the first of the pictures.
#[pyfunction]
fn detector_detect<'py>(
    py: Python<'py>,
    model: &Handle,
    pictures: Pictures,
    false_alarms: Option<f64>,
    smallest: Option<f32>,
    largest: Option<f32>,
) -> Result<Bound<'py, PyAny>> {
    let (images, options) = (pictures.images()?, ScanOptions { false_alarms, smallest, largest });
    let found =
        run(py, false, |_| Ok(kind!(Detector, &model.read().model).detect(&images[0], &options)?))?;
    let rows = found.iter().flat_map(|one| [one.x, one.y, one.width, one.height, one.score]);
    Ok(to_array(py, &[found.len(), 5], rows.map(f64::from).collect()))
}

/// The window's width and height, and the rounds.
#[pyfunction]
fn detector_size(py: Python, model: &Handle) -> Result<((usize, usize), usize)> {
    py.detach(|| {
        let file = model.read();
        let detector = kind!(Detector, &file.model);
        Ok((detector.window(), detector.rounds()))
    })
}

/// The boxes of the first of the pictures, each as height × width × channels.
#[pyfunction]
fn crop_boxes<'py>(
    py: Python<'py>,
    pictures: Pictures,
    boxes: Boxes,
) -> Result<Vec<Bound<'py, PyAny>>> {
    let images: Vec<Image> = pictures.images()?;
    let crop = |area: &Rectangle| Ok(image_to_array(py, &area.crop(&images[0])?));
    rectangles(&boxes).iter().map(crop).collect()
}

/// Takes each image's rows of `x, y, width, height, score`, and its true boxes.
#[pyfunction]
fn average_precision(found: Vec<Vec<[f32; 5]>>, truth: Vec<Boxes>, least_overlap: f32) -> f64 {
    let mut evaluation = Evaluation::new(least_overlap);
    for (rows, boxes) in found.iter().zip(&truth) {
        let detection =
            |&[x, y, width, height, score]: &[f32; 5]| Detection { x, y, width, height, score };
        evaluation.add(&rows.iter().map(detection).collect::<Vec<_>>(), &rectangles(boxes));
    }
    evaluation.average_precision()
}
