//! Columns lined up for a terminal, for results that may never end.

use std::fmt::Write as _;
use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::{Cell, printable};

struct Column {
    heading: String,
    width: usize,
    /// Whether it has had a value. It is hidden until then.
    shown: bool,
    numeric: bool,
}

/// Rows as people read them, measured but not yet padded.
#[derive(Default)]
pub struct Rows {
    /// Every cell, with nothing between them.
    text: String,
    cells: Vec<Measured>,
}

struct Measured {
    bytes: usize,
    width: usize,
    /// `None` if the cell is absent.
    numeric: Option<bool>,
}

impl Rows {
    pub fn push(&mut self, cells: &[Cell]) {
        for cell in cells {
            let start = self.text.len();
            write!(self.text, "{cell}").expect("memory takes any text");
            let text = &self.text[start..];
            let width = if text.is_ascii() { text.len() } else { text.width() };
            let numeric = (*cell != Cell::Absent).then(|| cell.is_numeric());
            self.cells.push(Measured { bytes: text.len(), width, numeric });
        }
    }
}

/// Holds rows back until [`Aligned::write`], to measure them. Columns only ever grow.
pub struct Aligned {
    columns: Vec<Column>,
    waiting: Vec<Rows>,
    needs_headings: bool,
}

impl Aligned {
    pub fn new(fields: &[String]) -> Self {
        let column = |field: &String| {
            let heading = printable(field).into_owned();
            Column { width: heading.width(), heading, shown: false, numeric: false }
        };
        Self {
            columns: fields.iter().map(column).collect(),
            waiting: Vec::new(),
            needs_headings: false,
        }
    }

    /// Makes a column wide enough for text that is still to come.
    pub fn reserve(&mut self, field: &str, text: &str) {
        for column in self.columns.iter_mut().filter(|column| column.heading == field) {
            column.width = column.width.max(text.width());
        }
    }

    pub fn add(&mut self, rows: Rows) {
        for row in rows.cells.chunks(self.columns.len()) {
            for (column, cell) in self.columns.iter_mut().zip(row) {
                if let Some(numeric) = cell.numeric {
                    self.needs_headings |= !std::mem::replace(&mut column.shown, true);
                    (column.width, column.numeric) = (column.width.max(cell.width), numeric);
                }
            }
        }
        self.waiting.push(rows);
    }

    pub fn write(&mut self, out: &mut impl Write) -> io::Result<()> {
        if std::mem::take(&mut self.needs_headings) {
            let mut headings = Rows::default();
            self.columns.iter().for_each(|column| headings.push(&[column.heading.as_str().into()]));
            self.waiting.insert(0, headings);
        }
        let mut line = Vec::new();
        for rows in self.waiting.drain(..) {
            let mut rest = rows.text.as_bytes();
            for row in rows.cells.chunks(self.columns.len()) {
                line.clear();
                for (column, cell) in self.columns.iter().zip(row) {
                    let text = rest.split_off(..cell.bytes).expect("every cell was written");
                    if column.shown {
                        let padding = column.width - cell.width;
                        let before = if column.numeric { padding } else { 0 };
                        line.resize(line.len() + before, b' ');
                        line.extend_from_slice(text);
                        line.resize(line.len() + padding - before + 2, b' ');
                    }
                }
                out.write_all(line.trim_ascii_end())?;
                out.write_all(b"\n")?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_letters_line_up_and_unused_columns_are_hidden() {
        let mut table = Aligned::new(&["label".into(), "frame".into(), "share".into()]);
        let mut rows = Rows::default();
        rows.push(&["猫猫猫".into(), Cell::Absent, Cell::Share(1.0)]);
        rows.push(&["dog".into(), Cell::Absent, Cell::Share(0.05)]);
        table.add(rows);
        let mut out = Vec::new();
        table.write(&mut out).unwrap();
        assert_eq!(
            String::from_utf8(out).unwrap(),
            "label    share\n猫猫猫  100.0%\ndog       5.0%\n"
        );
    }
}
