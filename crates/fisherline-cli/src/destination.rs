//! Where commands may write. Each check runs before the work starts.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use fisherline_io::{InputKind, ModelLock, write_file};

use crate::input::{Origin, Pictures, as_file};
use crate::output::Cell;
use crate::session::Session;

/// Checks that `path` can be written and is none of `inputs`.
fn check_file(path: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
    let name = path.display();
    ensure!(!path.is_dir(), "{name}: this is a folder; name a file");
    let folder = path.parent().filter(|folder| *folder != "").unwrap_or(".".as_ref());
    ensure!(folder.is_dir(), "{name}: there is no folder {}", folder.display());
    if let Some(target) = path.canonicalize().ok().filter(|target| target.is_file()) {
        let is_target =
            |input: &Path| as_file(input).canonicalize().is_ok_and(|input| input == target);
        let is_input = inputs.into_iter().any(|input| is_target(input.as_ref()));
        ensure!(!is_input, "{name}: this is an input of the command; write to another file");
    }
    Ok(())
}

/// Checks the place for a new model. Only with `force` may something be there.
pub fn check_model(
    path: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
    force: bool,
) -> Result<()> {
    check_file(path, inputs)?;
    ensure!(
        force || !path.exists(),
        "{}: it already exists; add --force to replace it",
        path.display()
    );
    Ok(())
}

/// Waits, and says so, for any other command that is changing the model at `path`.
pub fn lock_model(path: &Path, session: &Session) -> Result<ModelLock> {
    let waiting =
        || session.notice(format_args!("waiting for another update of {}", path.display()));
    Ok(ModelLock::acquire(path, waiting)?)
}

/// Checks the place for results, which may replace earlier results but not a model or a picture.
pub fn check_results(
    path: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    check_file(path, inputs)?;
    let precious = match InputKind::of(path) {
        Ok(InputKind::Model) => "a model",
        Ok(InputKind::Image) => "an image",
        Ok(InputKind::Video) => "a video",
        _ => return Ok(()),
    };
    bail!("{}: this would replace {precious}; write to another file", path.display())
}

/// Checks the place for a report, which may replace only another page.
pub fn check_report(path: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
    check_results(path, inputs)?;
    let is_page = path
        .extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("html") || end.eq_ignore_ascii_case("htm"));
    let is_data = !is_page && path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0);
    ensure!(
        !is_data,
        "{}: this would replace what is not a report; write to another file",
        path.display()
    );
    Ok(())
}

/// A folder that gets pictures made from the inputs, under the inputs' names.
pub struct Gallery<'a> {
    folder: &'a Path,
    pictures: &'a Pictures,
    /// In lower case, as some file systems do not tell cases apart.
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
        let mut stem = self.folder.join(&origin.stem);
        stem.extend(origin.frame.map(|frame| format!("{frame:06}")));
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
            let is_new = self.taken.insert(name.to_string_lossy().to_lowercase());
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
