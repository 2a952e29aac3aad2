//! Columns lined up for a terminal, for results that may never end.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::Cell;

struct Column {
    heading: String,
    width: usize,
    /// Whether it has had a value. It is hidden until then.
    shown: bool,
    numeric: bool,
}

/// Holds rows back until [`Aligned::write`], to measure them. Columns only ever grow.
pub struct Aligned {
    columns: Vec<Column>,
    rows: Vec<Vec<String>>,
    needs_headings: bool,
}

impl Aligned {
    pub fn new(fields: &[String]) -> Self {
        let column = |field: &String| Column {
            heading: Cell::from(field.as_str()).for_people(),
            width: field.width(),
            shown: false,
            numeric: false,
        };
        Self {
            columns: fields.iter().map(column).collect(),
            rows: Vec::new(),
            needs_headings: false,
        }
    }

    /// Makes a column wide enough for text that is still to come.
    pub fn reserve(&mut self, field: &str, text: &str) {
        for column in self.columns.iter_mut().filter(|column| column.heading == field) {
            column.width = column.width.max(text.width());
        }
    }

    pub fn push(&mut self, cells: &[Cell]) {
        let row: Vec<_> = cells.iter().map(Cell::for_people).collect();
        for ((column, cell), text) in self.columns.iter_mut().zip(cells).zip(&row) {
            if *cell != Cell::Absent {
                self.needs_headings |= !std::mem::replace(&mut column.shown, true);
                column.width = column.width.max(column.heading.width()).max(text.width());
                column.numeric = cell.is_numeric();
            }
        }
        self.rows.push(row);
    }

    pub fn write(&mut self, out: &mut impl Write) -> io::Result<()> {
        if std::mem::take(&mut self.needs_headings) {
            self.rows.insert(0, self.columns.iter().map(|column| column.heading.clone()).collect());
        }
        let mut line = String::new();
        for row in self.rows.drain(..) {
            line.clear();
            for (column, text) in self.columns.iter().zip(&row).filter(|(column, _)| column.shown) {
                let padding = column.width - text.width();
                let before = if column.numeric { padding } else { 0 };
                line.extend(std::iter::repeat_n(' ', before));
                line.push_str(text);
                line.extend(std::iter::repeat_n(' ', padding - before + 2));
            }
            writeln!(out, "{}", line.trim_end())?;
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
        table.push(&["猫猫猫".into(), Cell::Absent, Cell::Share(1.0)]);
        table.push(&["dog".into(), Cell::Absent, Cell::Share(0.05)]);
        let mut out = Vec::new();
        table.write(&mut out).unwrap();
        assert_eq!(
            String::from_utf8(out).unwrap(),
            "label    share\n猫猫猫  100.0%\ndog       5.0%\n"
        );
    }
}
