//! The masks that `--mask` names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Result, bail, ensure};
use fisherline::Image;
use fisherline_io::{Mask, apply_mask};

use super::Origin;
use super::origin::name_key;

/// What follows an image's name in that of its mask. `repair` writes the first.
pub const MASK_ENDINGS: [&str; 2] = ["mask.png", "png"];

pub(super) enum Masks {
    None,
    /// One for all images.
    File(PathBuf, Mask),
    /// One for each image, named after it.
    Folder(MaskFolder),
}

pub(super) struct MaskFolder {
    path: PathBuf,
    /// The different inputs that ask for each name. Paths on standard input keep adding to them.
    claims: Mutex<HashMap<String, Vec<String>>>,
}

impl Masks {
    pub fn open(path: Option<&Path>) -> Result<Self> {
        Ok(match path {
            None => Self::None,
            Some(folder) if folder.is_dir() => {
                Self::Folder(MaskFolder { path: folder.to_owned(), claims: Mutex::default() })
            }
            Some(file) => Self::File(file.to_owned(), Mask::read(file)?),
        })
    }

    /// Notes an image that will ask for a mask, so that it gets none that may be another's.
    pub fn expect(&self, origin: &Origin) {
        let Self::Folder(folder) = self else { return };
        let mut claims = folder.claims.lock().expect("nothing panics under this lock");
        let rivals = claims.entry(name_key(&origin.stem)).or_default();
        let is_same = |other: &String| *other == origin.name || is_same_file(other, &origin.name);
        // Two show the ambiguity.
        if rivals.len() < 2 && !rivals.iter().any(is_same) {
            rivals.push(origin.name.clone());
        }
    }

    /// The files that may be read for an image or for the frames of a video.
    pub fn files_for(&self, origin: &Origin, is_video: bool) -> Vec<PathBuf> {
        match self {
            Self::None => Vec::new(),
            Self::File(file, _) => vec![file.clone()],
            Self::Folder(folder) => {
                let frames = is_video.then(|| folder.path.join(&origin.stem).read_dir().ok());
                let frames = frames.flatten().into_iter().flatten().flatten();
                folder.find(origin).into_iter().chain(frames.map(|entry| entry.path())).collect()
            }
        }
    }

    pub fn apply(&self, image: Image<'static>, origin: &Origin) -> Result<Image<'static>> {
        match self {
            Self::None => Ok(image),
            Self::File(file, mask) => {
                ensure!(!is_same_file(file, &origin.name), "it cannot be its own mask");
                Ok(mask.apply(image)?)
            }
            Self::Folder(folder) => Ok(apply_mask(image, folder.only_mask(origin)?)?),
        }
    }
}

impl MaskFolder {
    /// A frame without a mask of its own takes that of its video.
    fn find(&self, origin: &Origin) -> Option<PathBuf> {
        let stems = [origin.file_stem(), origin.stem.clone()].map(|stem| self.path.join(stem));
        let mut files =
            stems.iter().flat_map(|stem| MASK_ENDINGS.map(|end| stem.with_added_extension(end)));
        files.find(|file| file.exists() && !is_same_file(file, &origin.name))
    }

    fn only_mask(&self, origin: &Origin) -> Result<PathBuf> {
        let Some(file) = self.find(origin) else {
            let stem = self.path.join(origin.file_stem());
            let [first, second] = MASK_ENDINGS.map(|end| stem.with_added_extension(end));
            match is_same_file(&second, &origin.name) {
                true => bail!("its mask, {}, does not exist", first.display()),
                false => {
                    bail!("its mask, {} or {}, does not exist", first.display(), second.display())
                }
            }
        };
        let claims = self.claims.lock().expect("nothing panics under this lock");
        if let Some([one, other]) = claims.get(&name_key(&origin.stem)).map(Vec::as_slice) {
            bail!(
                "{} could be the mask of {one} or of {other}; name a folder that holds both images, \
                 so that their masks are in different subfolders, or rename one",
                file.display()
            );
        }
        Ok(file)
    }
}

fn is_same_file(one: impl AsRef<Path>, other: impl AsRef<Path>) -> bool {
    let (one, other) = (one.as_ref().canonicalize(), other.as_ref().canonicalize());
    one.is_ok_and(|one| other.is_ok_and(|other| one == other))
}
