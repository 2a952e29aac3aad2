//! Writing a file so that it is either whole or as it was.

use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use crate::Result;
use crate::error::At;

/// Writes `bytes` to `path`, replacing any file there only once all of them are written.
pub fn write_file(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    write_with(path.as_ref(), |output| output.write_all(bytes))
}

/// As [`write_file`], for content that is produced bit by bit. If `content` fails, nothing
/// is replaced.
pub fn write_with(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    static WRITES: AtomicU64 = AtomicU64::new(0);
    let write = || {
        // A device or a pipe, such as /dev/stdout, is written to and never replaced.
        if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            return fill(&File::options().write(true).open(path)?, content);
        }
        let target = follow_links(path)?;
        let (process, count) = (std::process::id(), WRITES.fetch_add(1, Ordering::Relaxed));
        let draft = target.with_file_name(format!(".fisherline-{process}-{count}"));
        replace(&target, &draft, |file| fill(file, content))
    };
    write().at(path)
}

pub(crate) fn fill(
    file: &File,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut output = BufWriter::with_capacity(1 << 16, file);
    content(&mut output)?;
    output.flush()
}

/// Writes `draft` and renames it to `target`, whose owner and permissions it takes over.
pub(crate) fn replace(
    target: &Path,
    draft: &Path,
    write: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<()> {
    let old = fs::metadata(target).ok();
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
    }
    // A draft of this name can only have been left by a process that was killed.
    let _ = fs::remove_file(draft);
    let outcome = create_like(draft, old.as_ref())
        .and_then(|file| write(&file))
        .and_then(|()| fs::rename(draft, target));
    if outcome.is_err() {
        let _ = fs::remove_file(draft);
    }
    outcome
}

#[cfg(unix)]
fn create_like(path: &Path, old: Option<&Metadata>) -> io::Result<File> {
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
    // Never more open than the old file, even for a moment.
    let mode = old.map_or(0o666, |old| old.mode() & 0o700);
    let file = File::options().write(true).create_new(true).mode(mode).open(path)?;
    if let Some(old) = old {
        // Only root may give a file away, and some file systems have no owners or modes.
        let _ = fchown(&file, Some(old.uid()), Some(old.gid()))
            .or_else(|_| fchown(&file, None, Some(old.gid())));
        let _ = file.set_permissions(old.permissions());
    }
    Ok(file)
}

#[cfg(not(unix))]
fn create_like(path: &Path, _: Option<&Metadata>) -> io::Result<File> {
    File::create_new(path)
}

/// The file that `path` leads to, which need not exist. Replacing that one keeps a link a link.
pub(crate) fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..40 {
        match fs::read_link(&path) {
            Ok(next) => path = path.with_file_name("").join(next),
            Err(_) => return Ok(path),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// `folder/.name.suffix`, for `folder/name`.
pub(crate) fn hidden_beside(path: &Path, suffix: &str) -> PathBuf {
    let parts = [".".as_ref(), path.file_name().unwrap_or_default(), ".".as_ref(), suffix.as_ref()];
    path.with_file_name(OsString::from_iter(parts))
}
