//! The model file: one format for every kind of model. `docs/model-format.md` specifies it.

mod container;
mod kinds;
mod lock;

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

pub use container::FORMAT_VERSION;
use fisherline::preprocess::Frame;
pub use kinds::Model;
pub use lock::ModelLock;

use crate::error::At;
use crate::{Cause, ColumnPlaces, Result};

/// A model, with what is needed to apply it to files.
#[derive(Clone)]
pub struct ModelFile {
    /// The model itself.
    pub model: Model,
    /// The names of the features, if it was trained on a table that had them.
    pub columns: Option<Vec<String>>,
    /// The name of that table's column of labels.
    pub target: Option<String>,
    /// Where that table's labels and unused columns were, if it had no names.
    pub places: Option<ColumnPlaces>,
    /// For an exact model that was trained on image files: what they were brought to.
    pub frame: Option<Frame>,
}

impl ModelFile {
    /// A model without column names.
    pub fn new(model: impl Into<Model>) -> Self {
        Self { model: model.into(), columns: None, target: None, places: None, frame: None }
    }

    /// Reads a model, and refuses one that is cut short, altered or of a newer format.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(path.as_ref()).at(path.as_ref())
    }

    /// Writes the model in one step, replacing any file at `path`. Waits for its [`ModelLock`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        ModelLock::acquire(path, || ())?.save(self)
    }

    /// As [`save`](Self::save), but fails with [`ErrorKind::AlreadyExists`] if there is a file.
    pub fn create(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let lock = ModelLock::acquire(path, || ())?;
        if path.try_exists().at(path)? {
            return Err(io::Error::new(ErrorKind::AlreadyExists, "it already exists")).at(path);
        }
        lock.save(self)
    }

    /// The bytes that [`save`](Self::save) writes. The same model always gives the same bytes.
    ///
    /// # Panics
    ///
    /// If the labels and column names pass [`MODEL_HEADER_BYTES`](crate::limits::MODEL_HEADER_BYTES).
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        container::write(self, &mut bytes).expect("the model fits the format");
        bytes
    }

    /// As [`load`](Self::load), from memory.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Cause> {
        container::read(bytes, bytes.len() as u64)
    }

    fn read(path: &Path) -> Result<Self, Cause> {
        let file = File::open(path)?;
        let length = file.metadata()?.len();
        container::read(file, length)
    }
}
