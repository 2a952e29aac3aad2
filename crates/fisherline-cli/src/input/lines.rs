//! Paths on standard input, one a line.

use std::io::{self, BufRead, Read};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::thread;

use anyhow::{Result, ensure};

/// The most paths that are read ahead.
pub const LINES_AHEAD: usize = 1024;
/// No system has longer paths.
const LINE_BYTES: u64 = 1 << 17;

/// The paths, until the input ends or fails. A thread reads them, so that waiting does not hold
/// up Ctrl-C.
pub fn read_paths() -> Receiver<Result<PathBuf>> {
    let (sender, receiver) = mpsc::sync_channel(LINES_AHEAD);
    thread::spawn(move || {
        while let Some(path) = next_path(&mut io::stdin().lock()).transpose() {
            let has_failed = path.is_err();
            if sender.send(path).is_err() || has_failed {
                break;
            }
        }
    });
    receiver
}

fn next_path(input: &mut impl BufRead) -> Result<Option<PathBuf>> {
    let mut line = Vec::new();
    while line.trim_ascii().is_empty() {
        line.clear();
        if input.take(LINE_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
    }
    ensure!(
        (line.len() as u64) < LINE_BYTES && !line.contains(&0),
        "this is not a list of paths, one a line, so the rest is left unread"
    );
    let line = line.strip_suffix(b"\n").unwrap_or(&line);
    Ok(Some(path_from(line.strip_suffix(b"\r").unwrap_or(line))))
}

fn path_from(line: &[u8]) -> PathBuf {
    // PowerShell starts with a byte-order mark, and Explorer copies paths in quotes.
    let text = String::from_utf8_lossy(line);
    let bare = PathBuf::from(text.trim_start_matches('\u{feff}').trim().trim_matches('"'));
    #[cfg(unix)]
    {
        use std::os::unix::ffi::OsStrExt;
        let exact = PathBuf::from(std::ffi::OsStr::from_bytes(line));
        if exact != bare && exact.exists() {
            return exact;
        }
    }
    bare
}
