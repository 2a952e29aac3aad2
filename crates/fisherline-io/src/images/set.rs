//! Many images, listed at once and decoded when they are needed.

use std::path::{Path, PathBuf};

use fisherline::linalg::threads;
use fisherline::{Image, Label};

use super::{apply_mask, folder, manifest, read_image};
use crate::array::ImageStack;
use crate::error::{At, notices_at, refuse};
use crate::signature::{Signature, has_picture_extension};
use crate::{Cause, Input, Result, TableOptions};

/// Where the labels of an [`ImageSet`] or of [`Boxes`](crate::Boxes) are.
#[derive(Clone, Debug, Default)]
pub struct SetOptions {
    /// For a folder: a regular expression whose first group, or whole match, in a file's name is
    /// the label. Without one, each subfolder is a class.
    pub label_pattern: Option<String>,
    /// The table's column, or the archive's array, of labels, where it is not evident.
    pub target: Option<String>,
    /// The table's column, or the archive's array, of groups.
    pub group: Option<String>,
}

impl SetOptions {
    pub(super) fn refuse_pattern(&self) -> Result<(), Cause> {
        if self.label_pattern.is_some() {
            refuse!("--label-pattern applies to a folder, and this is a file");
        }
        Ok(())
    }
}

/// One image of an [`ImageSet`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    /// What to call it in results: its path, or `faces.npz[17]`.
    pub name: String,
    /// Its file, unless it is part of an array.
    pub path: Option<PathBuf>,
    /// The file that marks its missing pixels.
    pub mask: Option<PathBuf>,
    /// Its class. Every entry of a labelled set has one.
    pub label: Option<Label>,
    /// Its group, such as the person who is shown, if groups were asked for.
    pub group: Option<String>,
}

impl Entry {
    pub(super) fn of_file(path: PathBuf) -> Self {
        Self { name: path.display().to_string(), path: Some(path), ..Self::default() }
    }
}

/// The images of a folder, a manifest or an array, in order.
#[derive(Debug)]
pub struct ImageSet {
    path: PathBuf,
    entries: Vec<Entry>,
    notices: Vec<String>,
    stack: Option<ImageStack>,
}

impl ImageSet {
    /// Lists class folders, a folder with labels in the file names, a manifest, or an `.npz`
    /// archive with `X` and `y`.
    pub fn labelled(path: impl AsRef<Path>, options: &SetOptions) -> Result<Self> {
        Self::from_input(Input::unexamined(path.as_ref(), &TableOptions::default()), Some(options))
    }

    /// Lists one image, or those of a folder and its subfolders, a manifest or an array.
    pub fn unlabelled(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_input(Input::unexamined(path.as_ref(), &TableOptions::default()), None)
    }

    /// Lists an input that has been looked at, with `labels` or without.
    pub fn from_input(mut input: Input, labels: Option<&SetOptions>) -> Result<Self> {
        Self::list(&mut input, labels).at(&input.path)
    }

    fn list(input: &mut Input, labels: Option<&SetOptions>) -> Result<Self, Cause> {
        let path = &input.path.clone();
        let (mut notices, mut stack) = (Vec::new(), None);
        let metadata = path.metadata()?;
        let entries = if metadata.is_dir() {
            folder::list(path, labels, &mut notices)?
        } else if metadata.is_file()
            && (has_picture_extension(path) || Signature::of_file(path)?.is_picture())
        {
            if labels.is_some() {
                refuse!("one image has no label; give class folders or a manifest, or --label");
            }
            vec![Entry::of_file(path.to_owned())]
        } else if input.is_array()? {
            labels.map_or(Ok(()), SetOptions::refuse_pattern)?;
            let (images, entries) = ImageStack::open(path, labels)?;
            stack = Some(images);
            entries
        } else {
            labels.map_or(Ok(()), SetOptions::refuse_pattern)?;
            manifest::list(input, labels, &mut notices)?
        };
        Ok(Self { path: path.to_owned(), entries, notices: notices_at(path, notices), stack })
    }

    /// The images; there is at least one.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// What the user should know about how the set was read. Each names the set.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// Decodes every image, on all cores. It fails at the first that cannot be read.
    pub fn load_all(&self) -> Result<Vec<Image<'static>>> {
        threads::map(0..self.entries.len(), |index| self.load(index)).into_iter().collect()
    }

    /// Decodes the image of entry `index`, with its mask. Any number of threads may load at once.
    pub fn load(&self, index: usize) -> Result<Image<'static>> {
        let entry = &self.entries[index];
        if let Some(stack) = &self.stack {
            return stack.image(index).at(Path::new(&entry.name));
        }
        let image = read_image(entry.path.as_ref().unwrap_or(&self.path))?;
        match &entry.mask {
            Some(mask) => apply_mask(image, mask),
            None => Ok(image),
        }
    }
}
