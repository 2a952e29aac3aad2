//! What kind of input a path is.

use std::fs;
use std::path::Path;

use crate::error::At;
use crate::signature::{Signature, has_picture_extension};
use crate::table::Source;
use crate::{Cause, Result, array, images};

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
        Self::find(path.as_ref()).at(path.as_ref())
    }

    fn find(path: &Path) -> Result<Self, Cause> {
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Ok(if metadata.is_dir() { Self::Folder } else { Self::Table });
        }
        if metadata.len() == 0 {
            return Err("the file is empty".into());
        }
        let signature = Signature::of_file(path)?;
        Ok(match signature {
            Signature::Image(_) | Signature::ForeignImage(_) => Self::Image,
            Signature::Video(_) => Self::Video,
            Signature::Model => Self::Model,
            _ if array::is_array_file(path)? => array::Arrays::open(path)?.kind()?,
            Signature::Unknown if has_picture_extension(path) => Self::Image,
            _ => match Source::open(path, None).and_then(|mut source| source.head(20)) {
                Ok(head) if images::has_boxes(&head) => Self::Boxes,
                Ok(head) if images::is_manifest(&head, path) => Self::Manifest,
                Err(cause) if signature != Signature::Zip => return Err(cause),
                // A workbook with several tables opens once the caller names a sheet.
                _ => Self::Table,
            },
        })
    }
}
