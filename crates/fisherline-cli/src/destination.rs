//! Where commands may write. Each check runs before the work starts.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::Args;
use fisherline_io::{InputKind, ModelFile, ModelLock};

use crate::input::as_file;
use crate::interrupt::Deferred;
use crate::output::Summary;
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

/// Where a new model goes.
#[derive(Args)]
pub struct NewModel {
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// Replace MODEL if it exists
    #[arg(long)]
    force: bool,
}

impl NewModel {
    pub fn check(
        &self,
        inputs: impl IntoIterator<Item = impl AsRef<Path>>,
        session: &Session,
    ) -> Result<()> {
        check_file(&self.output, inputs)?;
        ensure!(
            self.force || !self.output.exists(),
            "{}: it already exists; add --force to replace it",
            self.output.display()
        );
        // Taking the lock shows that the folder can be written to.
        lock_model(&self.output, session).map(drop)
    }

    /// Saves the model, and starts its summary.
    pub fn save(&self, file: &ModelFile) -> Result<Summary<'static>> {
        // A save is brief, and Ctrl-C in the midst of it would leave a draft behind.
        let _deferred = Deferred::begin();
        if self.force {
            file.save(&self.output)?
        } else {
            file.create(&self.output)?
        }
        let mut summary = Summary::default();
        summary.add("model", self.output.display().to_string()).add("kind", file.model.kind());
        Ok(summary)
    }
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
