//! A fitted model of any kind, with what its file holds besides.

use std::path::PathBuf;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use fisherline::preprocess::Frame;
use fisherline::{Classes, Label};
use fisherline_io::{Model, ModelFile};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;

use crate::error::{Raised, Result};
use crate::labels::PyLabel;

/// Python threads may share a model: predictions run side by side, and a change waits for them.
///
/// Take the lock only with the interpreter released, since its holder may need the interpreter.
#[pyclass(frozen, name = "Model", module = "fisherline._native")]
pub struct Handle(RwLock<ModelFile>);

/// Borrows the model of a [`ModelFile`] as one kind: `kind!(Exact, &file.model)`.
macro_rules! kind {
    ($variant:ident, $model:expr) => {
        match $model {
            fisherline_io::Model::$variant(model) => model,
            other => {
                return Err($crate::error::Raised::value(format!(
                    "this is a {} model",
                    other.kind()
                )))
            }
        }
    };
}
pub(crate) use kind;

impl Handle {
    pub fn new(file: ModelFile) -> Self {
        Self(RwLock::new(file))
    }

    pub fn read(&self) -> RwLockReadGuard<'_, ModelFile> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn write(&self) -> RwLockWriteGuard<'_, ModelFile> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }

    fn with_classes<T: Send>(&self, py: Python, look: impl FnOnce(&Classes) -> T + Send) -> T {
        py.detach(|| match &self.read().model {
            Model::Exact(model) => look(model.classes()),
            Model::Robust(model) => look(model.classes()),
            Model::Boosted(model) => look(model.classes()),
            Model::Detector(_) => look(&Classes::default()),
        })
    }
}

#[pymethods]
impl Handle {
    /// Reads the bytes of a model file.
    #[new]
    fn from_bytes(py: Python, bytes: PyBackedBytes) -> Result<Self> {
        py.detach(|| ModelFile::from_bytes(&bytes).map(Self::new).map_err(Raised::value))
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyBytes>,) {
        (PyBytes::new(py, &py.detach(|| self.read().to_bytes())),)
    }

    fn __deepcopy__(&self, py: Python, _memo: &Bound<PyAny>) -> Self {
        py.detach(|| Self::new(self.read().clone()))
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> Result<Self> {
        py.detach(|| Ok(Self::new(ModelFile::load(path)?)))
    }

    fn save(&self, py: Python, path: PathBuf) -> Result<()> {
        py.detach(|| Ok(self.read().save(path)?))
    }

    fn kind(&self, py: Python) -> &'static str {
        py.detach(|| self.read().model.kind())
    }

    /// As JSON.
    fn settings(&self, py: Python) -> Result<String> {
        Ok(py.detach(|| match &self.read().model {
            Model::Exact(model) => serde_json::to_string(model.settings()),
            Model::Robust(model) => serde_json::to_string(model.settings()),
            Model::Boosted(model) => serde_json::to_string(model.settings()),
            Model::Detector(model) => serde_json::to_string(model.settings()),
        })?)
    }

    /// In the model's own order.
    fn labels(&self, py: Python) -> Vec<PyLabel> {
        self.with_classes(py, |classes| classes.iter().cloned().map(PyLabel::from).collect())
    }

    fn class_count(&self, py: Python) -> usize {
        self.with_classes(py, |classes| classes.len())
    }

    /// The number of each label; −1 for an unknown one.
    fn find(&self, py: Python, labels: Vec<PyLabel>) -> Vec<isize> {
        self.with_classes(py, |classes| {
            let find = |label| classes.find(&Label::from(label)).map_or(-1, |class| class as isize);
            labels.into_iter().map(find).collect()
        })
    }

    fn forget(&self, py: Python, label: PyLabel) -> Result<()> {
        py.detach(|| match &mut self.write().model {
            Model::Exact(model) => Ok(model.forget(&label.into())?),
            Model::Robust(model) => Ok(model.forget(&label.into())?),
            other => Err(Raised::value(format!("a {} model cannot forget a class", other.kind()))),
        })
    }

    /// The shape of one sample: `[columns]`, `[height, width, channels]` or the axes of a trial;
    /// empty for a detector.
    fn sample_shape(&self, py: Python) -> Vec<usize> {
        let of_frame = |frame: &Frame| match frame.shape() {
            shape if shape.height == 1 && shape.channels == 1 => vec![shape.width],
            shape => vec![shape.height, shape.width, shape.channels],
        };
        py.detach(|| {
            let file = self.read();
            match &file.model {
                Model::Exact(model) => match (&file.frame, model.sample_form()) {
                    (Some(frame), _) => of_frame(frame),
                    (None, Some(form)) => form.shape.clone(),
                    (None, None) => vec![model.features()],
                },
                Model::Robust(model) => of_frame(model.frame()),
                Model::Boosted(model) => {
                    model.frame().map_or(Vec::from_iter(model.columns()), of_frame)
                }
                Model::Detector(_) => Vec::new(),
            }
        })
    }

    fn columns(&self, py: Python) -> Option<Vec<String>> {
        py.detach(|| self.read().columns.clone())
    }

    /// Records the names of the columns and of the labels' column.
    fn name(&self, py: Python, columns: Option<Vec<String>>, target: Option<String>) {
        py.detach(|| {
            let mut file = self.write();
            (file.columns, file.target) = (columns, target);
        });
    }
}
