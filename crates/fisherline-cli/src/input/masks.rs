//! The masks that `--mask` names.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fisherline::Image;
use fisherline_io::{apply_mask, read_image};

use super::Origin;

pub(super) enum Masks {
    None,
    /// One for all images.
    File(PathBuf),
    /// One for each image, named after it.
    Folder(PathBuf),
}

impl Masks {
    pub fn open(path: Option<&Path>) -> Result<Self> {
        Ok(match path {
            None => Self::None,
            Some(folder) if folder.is_dir() => Self::Folder(folder.to_owned()),
            // A bad mask is one failure, not one for each image.
            Some(file) => read_image(file).map(|_| Self::File(file.to_owned()))?,
        })
    }

    /// The mask of an image, if it has one. `repair` writes its masks under the first name.
    pub fn file_for(&self, origin: &Origin) -> Option<PathBuf> {
        match self {
            Self::None => None,
            Self::File(file) => Some(file.clone()),
            Self::Folder(folder) => ["mask.png", "png"]
                .map(|ending| folder.join(&origin.stem).with_added_extension(ending))
                .into_iter()
                .find(|file| file.exists()),
        }
    }

    pub fn apply(&self, image: Image<'static>, origin: &Origin) -> Result<Image<'static>> {
        let file = match self {
            Self::None => return Ok(image),
            Self::File(file) => file.clone(),
            Self::Folder(folder) => self.file_for(origin).with_context(|| {
                let expected = folder.join(&origin.stem).with_added_extension("png");
                format!("its mask, {}, does not exist", expected.display())
            })?,
        };
        Ok(apply_mask(image, file)?)
    }
}
