//! Tables, a chunk at a time.

use std::path::Path;

use anyhow::{Result, bail};
use fisherline_io::{InputKind, ModelFile, Table, TableOptions, TableReader};

use super::as_file;
use crate::interrupt;
use crate::session::Session;

/// A table that is being read a chunk at a time, with its notices and progress shown.
pub struct Chunks<'a> {
    pub reader: TableReader,
    session: &'a Session,
}

impl<'a> Chunks<'a> {
    pub fn open(path: &Path, options: &TableOptions, session: &'a Session) -> Result<Self> {
        let path = as_file(path);
        let found = match InputKind::of(path)? {
            InputKind::Folder => Some("a folder"),
            InputKind::Image => Some("an image"),
            InputKind::Video => Some("a video"),
            InputKind::Model => Some("a model"),
            _ => None,
        };
        if let Some(found) = found {
            bail!("{}: this is {found}, but the model works on tables", path.display());
        }
        let reader = TableReader::open(path, options)?;
        reader.notices().iter().for_each(|notice| session.notice(notice));
        Ok(Self { reader, session })
    }

    /// Records the table's column names in a model that was made from it.
    pub fn name_columns(&self, file: &mut ModelFile) {
        file.columns = self.reader.columns().map(<[String]>::to_vec);
        file.target = self.reader.target().map(str::to_owned);
    }
}

/// A deferred Ctrl-C ends the chunks early.
impl Iterator for Chunks<'_> {
    type Item = Result<Table>;

    fn next(&mut self) -> Option<Result<Table>> {
        let chunk = self.reader.next().filter(|_| !interrupt::requested())?;
        self.session.show_progress("reading", (1000.0 * self.reader.share_read()) as usize, 1000);
        Some(chunk.map_err(Into::into))
    }
}
