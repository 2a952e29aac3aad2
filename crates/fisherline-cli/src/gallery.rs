//! The pictures that commands make from their inputs.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use fisherline_io::write_file;

use crate::input::{Origin, Pictures, name_key};
use crate::output::Cell;

/// A folder that gets pictures made from the inputs, under the inputs' names.
pub struct Gallery<'a> {
    folder: &'a Path,
    pictures: &'a Pictures,
    /// The [`name_key`] of each name so far.
    taken: HashSet<String>,
    inputs: OnceCell<HashSet<PathBuf>>,
}

impl<'a> Gallery<'a> {
    pub fn new(folder: &'a Path, pictures: &'a Pictures) -> Result<Self> {
        let is_free = folder.is_dir() || !folder.exists();
        ensure!(is_free, "{}: this is a file; name a folder", folder.display());
        Ok(Self { folder, pictures, taken: HashSet::new(), inputs: OnceCell::new() })
    }

    /// Writes files that belong together, each an ending such as `mask.png` and its content, and
    /// returns their paths. They replace those of an earlier run, but never an input or each other.
    pub fn write<const N: usize>(
        &mut self,
        origin: &Origin,
        files: [(&str, &[u8]); N],
    ) -> Result<[String; N]> {
        let stem = self.folder.join(origin.file_stem());
        let parent = stem.with_file_name("");
        fs::create_dir_all(&parent).with_context(|| parent.display().to_string())?;
        let mut attempt = 0;
        let paths = loop {
            attempt += 1;
            let mut name = stem.clone().into_os_string();
            if attempt > 1 {
                name.push(format!("-{attempt}"));
            }
            let paths = files.map(|(ending, _)| Path::new(&name).with_added_extension(ending));
            let is_new = self.taken.insert(name_key(name.as_ref()));
            if is_new && !paths.iter().any(|path| self.may_be_input(path)) {
                break paths;
            }
        };
        for (path, (_, content)) in paths.iter().zip(files) {
            write_file(path, content)?;
        }
        Ok(paths.map(|path| path.display().to_string()))
    }

    /// Writes the PNG file of an image with boxes, if `--draw` asked for it. Returns its field.
    pub fn write_drawing(
        gallery: &mut Option<Self>,
        origin: &Origin,
        drawing: Option<Vec<u8>>,
    ) -> Result<Option<Cell<'static>>> {
        let Some((gallery, png)) = gallery.as_mut().zip(drawing) else { return Ok(None) };
        let [path] = gallery.write(origin, [("boxes.png", &png)])?;
        Ok(Some(path.into()))
    }

    fn may_be_input(&self, path: &Path) -> bool {
        let Ok(existing) = path.canonicalize() else { return false };
        let inputs = || self.pictures.files().filter_map(|file| file.canonicalize().ok()).collect();
        // Any file may yet be named on standard input.
        self.pictures.reads_lines() || self.inputs.get_or_init(inputs).contains(&existing)
    }
}
