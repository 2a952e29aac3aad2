//! A single result with many fields.

use anyhow::Result;

use super::{Cell, Format, Records};
use crate::session::Session;

/// Named values: a line each for people, one record for programs.
#[derive(Default)]
pub struct Summary<'a> {
    fields: Vec<String>,
    cells: Vec<Cell<'a>>,
}

impl<'a> Summary<'a> {
    /// Adds a field, unless its value is absent.
    pub fn add(&mut self, field: &str, value: impl Into<Cell<'a>>) -> &mut Self {
        let value = value.into();
        if value != Cell::Absent {
            self.fields.push(field.to_owned());
            self.cells.push(value);
        }
        self
    }

    /// Each field's name and value, as people read them.
    pub fn lines(&self) -> Vec<(String, String)> {
        let names = self.fields.iter().map(|field| field.replace('_', " "));
        names.zip(self.cells.iter().map(Cell::to_string)).collect()
    }

    pub fn print(&self, session: &Session) -> Result<()> {
        if session.format != Format::Table {
            let mut records = Records::new(session.format, &self.fields);
            records.push(&self.cells);
            return records.print(session);
        }
        let width = self.fields.iter().map(String::len).max().unwrap_or(0);
        let line = |(name, value)| format!("{name:width$}  {value}\n");
        let text: String = self.lines().into_iter().map(line).collect();
        session.print(&text)
    }

    /// Prints the summary of a change that is already on disk, which no failure here undoes.
    pub fn print_after_saving(&self, session: &Session) {
        if let Err(error) = self.print(session) {
            session.notice(format_args!("the model was saved, but its summary was not: {error:#}"));
        }
    }
}
