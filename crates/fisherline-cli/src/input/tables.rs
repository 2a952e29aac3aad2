//! Tables, a chunk at a time.

use std::path::Path;
use std::sync::mpsc;
use std::{iter, thread};

use anyhow::{Result, bail};
use fisherline_io::{Input, InputKind, Table, TableOptions, TableReader};

use super::as_file;
use crate::interrupt;
use crate::session::Session;

/// Opens a table, which may be standard input, and shows its notices.
pub fn open_table(path: &Path, options: &TableOptions, session: &Session) -> Result<TableReader> {
    read_table(Input::open(as_file(path), options)?, options, session)
}

/// As [`open_table`], for an input that has been looked at.
pub fn read_table(input: Input, options: &TableOptions, session: &Session) -> Result<TableReader> {
    let found = match input.kind() {
        InputKind::Folder => Some("a folder"),
        InputKind::Image => Some("an image"),
        InputKind::Video => Some("a video"),
        _ => None,
    };
    if let Some(found) = found {
        bail!("{}: this is {found}, but the model works on tables", input.path().display());
    }
    let reader = TableReader::from_input(input, options)?;
    reader.notices().iter().for_each(|notice| session.notice(notice));
    Ok(reader)
}

/// The table's chunks, with progress shown. Each is read while the caller works on the one before.
/// A deferred Ctrl-C ends them early.
pub fn chunks(mut reader: TableReader, session: &Session) -> impl Iterator<Item = Result<Table>> {
    let mut read = iter::from_fn(move || Some((reader.next()?, reader.share_read())));
    let first = read.next();
    let (sender, later) = mpsc::sync_channel(0);
    let mut reading = Some(thread::spawn(move || read.all(|chunk| sender.send(chunk).is_ok())));
    // A reader that panicked must not pass for the end of the table.
    let later = iter::from_fn(move || {
        later
            .recv()
            .inspect_err(|_| assert!(reading.take().is_none_or(|thread| thread.join().is_ok())))
            .ok()
    });
    first.into_iter().chain(later).take_while(|_| !interrupt::requested()).map(|(chunk, share)| {
        session.show_progress("reading", (1000.0 * share) as usize, 1000);
        Ok(chunk?)
    })
}
