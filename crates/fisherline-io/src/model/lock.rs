//! Taking turns at changing a model file.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::{ModelFile, container};
use crate::error::At;
use crate::{Result, output};

/// The sole right to replace a model file, held until it is dropped or its process ends.
///
/// Hold it from [`load`](Self::load) to [`save`](Self::save), and no other process's update is
/// lost. Readers need no lock, because a save swaps the whole file at once.
#[derive(Debug)]
pub struct ModelLock {
    /// The path as the caller gave it, for messages.
    path: PathBuf,
    /// The file that it leads to.
    target: PathBuf,
    /// The lock is on a file beside the model, because each save makes the model a new file.
    sidecar: PathBuf,
    _held: Handle,
}

impl ModelLock {
    /// Waits for the lock on the model at `path`, which need not exist yet. Calls `on_wait` first
    /// if someone else holds it.
    pub fn acquire(path: impl AsRef<Path>, on_wait: impl FnOnce()) -> Result<Self> {
        let path = path.as_ref();
        let target = output::follow_links(path).at(path)?;
        if fs::metadata(&target).is_ok_and(|found| !found.is_file()) {
            return Err("it is not a regular file, so it cannot hold a model").at(path);
        }
        let sidecar = output::hidden_beside(&target, "fisherline-lock");
        let held = lock(&sidecar, on_wait).at(path)?;
        Ok(Self { path: path.to_owned(), target, sidecar, _held: held })
    }

    /// Reads the model.
    pub fn load(&self) -> Result<ModelFile> {
        ModelFile::read(&self.target).at(&self.path)
    }

    /// Replaces the model. A failure, a kill or a power cut leaves the old one or the new one.
    pub fn save(&self, model: &ModelFile) -> Result<()> {
        let draft = output::hidden_beside(&self.target, "fisherline-draft");
        let write = |file: &File| {
            output::fill(file, |output| container::write(model, output))?;
            file.sync_all()
        };
        output::replace(&self.target, &draft, write).at(&self.path)?;
        // Makes the rename durable where folders can be synced. The model is in place either way.
        let _ = File::open(self.target.with_file_name("")).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

fn lock(sidecar: &Path, on_wait: impl FnOnce()) -> io::Result<Handle> {
    let mut on_wait = Some(on_wait);
    loop {
        // Another user's sidecar may be only readable, which is enough for a lock.
        let file = (File::options().append(true).read(true).create(true).open(sidecar))
            .or_else(|error| File::open(sidecar).map_err(|_| error))?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) => {
                if let Some(on_wait) = on_wait.take() {
                    on_wait();
                }
                file.lock()?;
            }
        }
        // The last holder removes the sidecar, and a lock on a removed file excludes nobody.
        let held = Handle::from_file(file)?;
        match Handle::from_path(sidecar) {
            Ok(current) if current == held => return Ok(held),
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
}

impl Drop for ModelLock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.sidecar);
    }
}
