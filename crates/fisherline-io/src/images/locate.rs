//! Finding the files that a manifest or a table of boxes names.

use std::path::{Path, PathBuf};

/// The first of `folders` that holds `written`, which may have Windows' backslashes.
pub(super) fn find_file(written: &str, folders: &[impl AsRef<Path>]) -> Option<PathBuf> {
    let spellings = || {
        let with_slashes = written.contains('\\').then(|| written.replace('\\', "/"));
        [written.to_owned()].into_iter().chain(with_slashes)
    };
    let mut places =
        folders.iter().flat_map(|folder| spellings().map(|name| folder.as_ref().join(name)));
    places.find(|place| place.is_file())
}

/// Paths start from the table's folder or else, as in OpenCV, from the working one.
pub(super) fn home_folders(table: &Path) -> [&Path; 2] {
    [table.parent().unwrap_or(Path::new("")), Path::new("")]
}

pub(super) struct Locator {
    /// Where to look, in order.
    folders: Vec<PathBuf>,
    has_guessed: bool,
}

impl Locator {
    /// Looks first in `folder` or, without one, in the subfolder that `names` turn out to be in.
    pub fn new<'a>(
        table: &Path,
        folder: Option<&Path>,
        names: impl Iterator<Item = &'a str> + Clone,
    ) -> Self {
        let guess = folder.is_none().then(|| image_subfolder(table, names)).flatten();
        let folders = folder.or(guess.as_deref()).into_iter().chain(home_folders(table));
        Self { folders: folders.map(Path::to_owned).collect(), has_guessed: guess.is_some() }
    }

    /// Where files are expected.
    pub fn folder(&self) -> &Path {
        &self.folders[0]
    }

    /// The file or, if it is nowhere, the place where it was expected.
    pub fn locate(&self, written: &str) -> PathBuf {
        find_file(written, &self.folders).unwrap_or_else(|| self.folder().join(written))
    }

    pub fn notice(&self) -> Option<String> {
        self.has_guessed.then(|| format!("its images are in {}", self.folder().display()))
    }
}

/// Where the images that `table` lists are, if none is beside it and one subfolder has the first.
fn image_subfolder<'a>(
    table: &Path,
    mut names: impl Iterator<Item = &'a str> + Clone,
) -> Option<PathBuf> {
    let folders = home_folders(table);
    let first = names.clone().next()?;
    if names.any(|name| find_file(name, &folders).is_some()) {
        return None;
    }
    let entries = folders[0].join(".").read_dir().ok()?.flatten();
    let beside = entries.map(|entry| folders[0].join(entry.file_name()));
    let mut holders = beside.filter(|folder| find_file(first, &[folder]).is_some());
    holders.next().filter(|_| holders.next().is_none())
}
