//! What kind of input a path is, and the way to its reader.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::error::At;
use crate::signature::{Signature, has_picture_extension, read_start};
use crate::table::{Head, Source};
use crate::{Cause, Result, TableOptions, array, images};

/// The kind of a table is judged from so many rows.
const TELLING_ROWS: usize = 20;

/// What a path holds, judged by its content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputKind {
    /// A folder, for [`ImageSet`](crate::ImageSet).
    Folder,
    /// One picture, which may yet turn out to be damaged.
    Image,
    /// A film, for [`Video`](crate::Video).
    Video,
    /// A table of image paths, for [`ImageSet`](crate::ImageSet).
    Manifest,
    /// A table of photographs and boxes in them, for [`read_boxes`](crate::read_boxes).
    Boxes,
    /// A text table, a workbook or an array, for [`TableReader`](crate::TableReader).
    Table,
    /// An array of whole numbers of shape `(n, h, w)` or `(n, h, w, 3)`.
    ImageArray,
    /// An array of floats of such a shape, which may be pictures or, say, EEG trials.
    FloatImageArray,
    /// A saved model.
    Model,
}

impl InputKind {
    /// Looks at the start of the file. A pipe can be read only once, so it is taken for a table.
    pub fn of(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Input::open(path, &TableOptions::default())?.kind)
    }
}

/// A path that has been looked at. Its reader goes on from there, so a workbook is unpacked once.
pub struct Input {
    pub(crate) path: PathBuf,
    pub(crate) options: TableOptions,
    kind: InputKind,
    rows: Option<(Source, Head)>,
}

impl Input {
    /// Finds the kind, as [`InputKind::of`] does. The `sheet`, `encoding`, `header` and `decimal`
    /// of `options` hold for manifests and boxes too.
    pub fn open(path: impl AsRef<Path>, options: &TableOptions) -> Result<Self> {
        let mut input = Self::unexamined(path.as_ref(), options);
        input.kind = input.examine().at(path.as_ref())?;
        Ok(input)
    }

    /// For a caller who knows which reader to use.
    pub(crate) fn unexamined(path: &Path, options: &TableOptions) -> Self {
        Self { path: path.to_owned(), options: options.clone(), kind: InputKind::Table, rows: None }
    }

    /// The path, as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What it holds.
    pub fn kind(&self) -> InputKind {
        self.kind
    }

    pub(crate) fn is_array(&self) -> Result<bool, Cause> {
        Ok(self.rows.is_none() && array::is_array_file(&self.path)?)
    }

    /// The rows of a text file or a worksheet, and the first of them.
    pub(crate) fn take_rows(&mut self) -> Result<(Source, Head), Cause> {
        if let Some(rows) = self.rows.take() {
            return Ok(rows);
        }
        let mut file = File::open(&self.path)?;
        let start = read_start(&mut file)?;
        Source::open(file, start, &self.options)
    }

    fn examine(&mut self) -> Result<InputKind, Cause> {
        let path = &self.path;
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Ok(if metadata.is_dir() { InputKind::Folder } else { InputKind::Table });
        }
        if metadata.len() == 0 {
            return Err("the file is empty".into());
        }
        let mut file = File::open(path)?;
        let start = read_start(&mut file)?;
        Ok(match Signature::of(&start) {
            Signature::Image(_) | Signature::ForeignImage(_) => InputKind::Image,
            Signature::Video(_) => InputKind::Video,
            Signature::Model => InputKind::Model,
            Signature::Npy | Signature::Zip if array::is_array_file(path)? => {
                array::Arrays::open(path)?.kind()?
            }
            Signature::Unknown if has_picture_extension(path) => InputKind::Image,
            _ => {
                let (_, head) = self.rows.insert(Source::open(file, start, &self.options)?);
                let top = &head.rows[..head.rows.len().min(TELLING_ROWS)];
                if images::has_boxes(top) {
                    InputKind::Boxes
                } else if images::is_manifest(top, path) {
                    InputKind::Manifest
                } else {
                    InputKind::Table
                }
            }
        })
    }
}
