//! Results about images, each of which begins with the image's name.

use anyhow::Result;
use fisherline::Label;

use super::{Cell, Records};
use crate::input::{Origin, Outcome, Pictures};
use crate::session::Session;

/// Records with the fields `input` and `frame`, then the command's own.
///
/// A program that sends paths on standard input waits for an answer to each. So there an image
/// without results still gets a record, and one that failed has the cause in a last field, `error`.
pub struct PictureRecords<'a> {
    records: Records,
    own_fields: usize,
    answers_lines: bool,
    session: &'a Session,
}

impl<'a> PictureRecords<'a> {
    pub fn new(
        session: &'a Session,
        pictures: &Pictures,
        fields: impl IntoIterator<Item = impl Into<String>>,
        writes_files: bool,
    ) -> Self {
        let own: Vec<String> = fields.into_iter().map(Into::into).collect();
        let answers_lines = pictures.reads_lines();
        let all = ["input", "frame"].into_iter().chain(own.iter().map(String::as_str));
        let records = Records::new(session.format, all.chain(answers_lines.then_some("error")));
        let mut records = records.beside_files(writes_files);
        records.reserve(&["input"], pictures.origins().map(|origin| &origin.name));
        records.reserve(&["x", "y"], ["1000"]);
        Self { records, own_fields: own.len(), answers_lines, session }
    }

    /// Leaves room for any answer of a model with these classes.
    pub fn reserve_labels(&mut self, classes: &[Label]) {
        self.records.reserve(&["label", "nearest"], classes);
        self.records.reserve(&["label"], [Cell::Unknown]);
    }

    /// Prints the records that `describe` makes of each image's result.
    pub fn print<'c, T>(
        &mut self,
        batch: Vec<Outcome<T>>,
        mut describe: impl FnMut(&Origin, T) -> Result<Vec<Vec<Cell<'c>>>>,
    ) -> Result<()> {
        for Outcome { origin, result, .. } in batch {
            let (mut rows, error) = match result {
                Ok(result) => (describe(&origin, result)?, None),
                Err(error) => (Vec::new(), Some(format!("{error:#}"))),
            };
            if rows.is_empty() && self.answers_lines {
                rows.push(Vec::new());
            }
            for row in rows {
                let mut cells = vec![origin.name.as_str().into(), origin.frame.into()];
                cells.extend(row);
                cells.resize(2 + self.own_fields, Cell::Absent);
                cells.extend(self.answers_lines.then(|| error.as_deref().into()));
                self.records.push(&cells);
            }
        }
        self.records.print(self.session)
    }
}
