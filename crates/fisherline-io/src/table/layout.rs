//! Where a table starts among titles and notes, and what its columns are called.

use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;

use super::totals::is_total;
use super::{Head, Row, cells};
use crate::Cause;
use crate::error::{listed, quoted, refuse};

/// What a column of labels is usually called, the plainest first.
pub(crate) const LABEL_NAMES: &[&str] = &["label", "labels", "class", "target", "category"];
/// Those that put the last column in doubt. A `category` is as often a feature.
pub(super) const SURE_LABEL_NAMES: &[&str] = &["label", "labels", "class", "target"];

pub(crate) struct Layout {
    /// The header, with a name for every column up to the last filled one.
    pub names: Option<Vec<String>>,
    /// The line of the first sample.
    pub first_line: usize,
    /// The columns with a name or any content, in order.
    pub filled: Vec<usize>,
    /// The columns that mostly hold values, in order.
    pub value_columns: Vec<usize>,
    pub notices: Vec<String>,
}

/// What the rows in the lower half of the head, which are surely samples, have in common.
struct Pattern<'a> {
    is_value: &'a dyn Fn(&str) -> bool,
    usually_filled: Vec<usize>,
    value_columns: Vec<usize>,
}

fn filled_cells(row: &Row) -> usize {
    row.cells.iter().filter(|cell| !cell.is_empty()).count()
}

impl<'a> Pattern<'a> {
    fn of(head: &Head, is_value: &'a dyn Fn(&str) -> bool) -> Self {
        let lower = &head.rows[head.rows.len() / 2..];
        let lower = &lower[..lower.len().min(40)];
        let fullest = lower.iter().map(filled_cells).max().unwrap_or(0);
        let body: Vec<_> = lower.iter().filter(|row| 2 * filled_cells(row) > fullest).collect();
        let width = body.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let mostly = |holds: &dyn Fn(&str) -> bool| -> Vec<usize> {
            let count = |column| body.iter().filter(|row| holds(row.cell(column))).count();
            (0..width).filter(|&column| 2 * count(column) >= body.len()).collect()
        };
        let usually_filled = mostly(&|cell| !cell.is_empty());
        Self { is_value, usually_filled, value_columns: mostly(is_value) }
    }

    fn values(&self, row: &Row) -> usize {
        self.value_columns.iter().filter(|&&column| (self.is_value)(row.cell(column))).count()
    }

    fn is_sample(&self, row: &Row) -> bool {
        2 * self.values(row) > self.value_columns.len()
    }

    fn usual_cells<'r>(&self, row: &'r Row) -> impl Iterator<Item = &'r str> {
        self.usually_filled.iter().map(|&column| row.cell(column)).filter(|cell| !cell.is_empty())
    }

    /// Whether the row spans the table, as a title does not.
    fn is_broad(&self, row: &Row) -> bool {
        2 * self.usual_cells(row).count() > self.usually_filled.len()
    }

    /// Whether a word of the row recurs in a sample below it, as a label does and a name does not.
    fn recurs(&self, row: &Row, below: &[Row]) -> bool {
        let is_words = |column: &&usize| self.value_columns.binary_search(column).is_err();
        self.usually_filled.iter().filter(is_words).any(|&column| {
            let word = row.cell(column);
            !word.is_empty()
                && below.iter().any(|other| other.cell(column) == word && self.is_sample(other))
        })
    }

    /// The row's filled cells in the columns of values.
    fn value_cells<'r>(&self, row: &'r Row) -> impl Iterator<Item = &'r str> {
        self.value_columns.iter().map(|&column| row.cell(column)).filter(|cell| !cell.is_empty())
    }

    /// Whether the row is a sample with gaps, which must not pass for a title or a header.
    fn is_gapped(&self, row: &Row, below: &[Row]) -> bool {
        let has_content = self.value_cells(row).next().is_some() && filled_cells(row) > 1;
        !self.value_columns.is_empty()
            && self
                .value_cells(row)
                .all(|cell| (self.is_value)(cell) || cells::is_placeholder(cell))
            && (has_content || self.recurs(row, below))
    }

    /// Whether the row holds no values but, say, `cm` and `kg` in their place.
    fn is_units(&self, row: &Row, below: &[Row]) -> bool {
        let is_unit =
            |cell: &str| !cells::is_placeholder(cell) && !cell.starts_with(char::is_numeric);
        let is_only_dashes = row.cells.iter().all(|cell| matches!(cell.as_str(), "" | "-"));
        self.value_columns.len() > 1
            && self.values(row) == 0
            && (is_only_dashes || self.value_cells(row).any(is_unit))
            && !self.value_cells(row).any(cells::is_missing)
            && !row.is_comment()
            && !self.recurs(row, below)
    }
}

impl Layout {
    /// `is_value` knows the cells of samples, such as numbers or paths. `is_header` decides on a
    /// first row that looks like a sample, since names can be numbers too. `has_header` is the
    /// user's word, which overrules all guessing.
    pub fn find(
        head: &Head,
        has_header: Option<bool>,
        is_value: &dyn Fn(&str) -> bool,
        is_header: &dyn Fn(&Row) -> Result<bool, Cause>,
    ) -> Result<Self, Cause> {
        let rows = &head.rows;
        if rows.is_empty() {
            refuse!("the file is empty");
        }
        let pattern = Pattern::of(head, is_value);
        let is_complete = |row| pattern.usual_cells(row).count() == pattern.usually_filled.len();
        let is_sample = |row: &Row| pattern.is_sample(row) && !row.cell(0).starts_with("# ");
        let first = (rows.iter().position(|row| is_sample(row) && is_complete(row)))
            .or_else(|| rows.iter().position(is_sample));

        // Of the broad rows of words above the samples, the header has the most distinct names.
        let above = &rows[..first.unwrap_or(rows.len())];
        let candidates = above.iter().enumerate().filter_map(|(index, row)| {
            let names = uncommented(row, head.separator);
            let is_remark = row.cell(0).starts_with('#')
                && filled_cells(&names) != pattern.usually_filled.len();
            let is_candidate = pattern.is_broad(&names)
                && !is_remark
                && !is_sample(row)
                && !pattern.is_gapped(row, &rows[index + 1..])
                && (first.is_none() || !pattern.recurs(row, &rows[index + 1..]));
            let distinct = pattern.usual_cells(&names).collect::<HashSet<_>>().len();
            let adjoins = first.is_some_and(|first| rows[first].line - row.line == first - index);
            is_candidate.then_some((distinct, adjoins, std::cmp::Reverse(index)))
        });
        let first_data = rows.iter().enumerate().position(|(index, row)| {
            !row.cell(0).starts_with("# ")
                && (pattern.is_broad(row) || pattern.is_gapped(row, &rows[index + 1..]))
        });
        let header = match (has_header, candidates.max(), first) {
            (Some(false), ..) => None,
            (_, Some((.., std::cmp::Reverse(index))), _) => Some(index),
            (Some(true), None, _) => first_data.or(Some(0)),
            (None, None, Some(first))
                if first_data.is_none_or(|data| data >= first)
                    && !pattern.recurs(&rows[first], &rows[first + 1..]) =>
            {
                is_header(&rows[first])?.then_some(first)
            }
            _ => None,
        };

        let mut notices = Vec::new();
        let top = header.or(first_data).unwrap_or(0);
        let is_title =
            |row: &&Row| !row.cell(0).starts_with('#') && !row.cell(0).starts_with("sep=");
        if rows[..top].iter().any(|row| is_title(&row)) {
            notices.push(format!("passed over the text above line {}", rows[top].line));
        }
        let mut start = top + usize::from(header.is_some());
        if header.is_some()
            && first == Some(start + 1)
            && pattern.is_units(&rows[start], &rows[start + 1..])
        {
            notices
                .push(format!("passed over line {}, a second row of headings", rows[start].line));
            start += 1;
        }
        let Some(first_row) = rows.get(start) else {
            refuse!("the table has a header but no rows");
        };

        let header = header.map(|index| uncommented(&rows[index], head.separator));
        let mut layout = Self {
            names: None,
            first_line: first_row.line,
            filled: Vec::new(),
            value_columns: pattern.value_columns,
            notices,
        };
        // One overlong row is an error in that row, and no reason to widen the table.
        let width = match &header {
            Some(header) => header.cells.len(),
            None => first_row.cells.len(),
        };
        let width = width.max(pattern.usually_filled.last().map_or(0, |last| last + 1));
        let samples: Vec<_> = header.iter().chain(head.samples(&layout)).collect();
        let is_filled = |&column: &usize| samples.iter().any(|row| !row.cell(column).is_empty());
        layout.filled = (0..width).filter(is_filled).collect();
        layout.names = header.map(|row| {
            (0..layout.width()).map(|column| row.cell(column).nfc().collect()).collect()
        });
        Ok(layout)
    }

    /// The number of columns, up to the last filled one.
    pub fn width(&self) -> usize {
        self.filled.last().map_or(0, |last| last + 1)
    }

    /// The column's name in the header; empty if it has none.
    pub fn heading(&self, column: usize) -> &str {
        self.names.as_ref().and_then(|names| names.get(column)).map_or("", String::as_str)
    }

    /// What options call the column: its heading, or else its number from 1.
    pub fn name(&self, column: usize) -> String {
        match self.heading(column) {
            "" => (column + 1).to_string(),
            heading => heading.to_owned(),
        }
    }

    /// ``column `width` `` or `column 3`.
    pub fn describe(&self, column: usize) -> String {
        match self.heading(column) {
            "" => format!("column {}", column + 1),
            heading => format!("column {}", quoted(heading)),
        }
    }

    /// Where a cell is, for messages.
    pub fn place(&self, line: usize, column: usize) -> String {
        format!("line {line}, {}", self.describe(column))
    }

    /// The cell, which must not be empty. `what` says what it holds.
    pub fn filled_cell<'r>(
        &self,
        row: &'r Row,
        column: usize,
        what: &str,
    ) -> Result<&'r str, Cause> {
        match row.cell(column) {
            "" => refuse!("{}: the {what} is missing", self.place(row.line, column)),
            cell => Ok(cell),
        }
    }

    /// The name of the file that a row of a manifest or of boxes is about.
    pub fn file_cell<'r>(&self, row: &'r Row, column: usize) -> Result<&'r str, Cause> {
        let name = self.filled_cell(row, column, "path")?;
        if is_total(name.as_bytes()) {
            refuse!("line {} is a row of totals ({}); remove it", row.line, quoted(name));
        }
        Ok(name)
    }

    pub fn too_long(&self, line: usize) -> String {
        format!(
            "line {line} has more cells than the table's {} columns; a cell that contains the \
             separator must be in quotes",
            self.width()
        )
    }

    /// The column that a user means by a name, in any case and spacing, or by a number from 1.
    pub fn column(&self, wanted: &str) -> Result<usize, Cause> {
        let names = self.names.as_deref().unwrap_or_default();
        let matching = |matches: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..names.len()).filter(|&column| matches(&names[column])).collect()
        };
        let mut found = matching(&|name| name == wanted);
        if found.is_empty() {
            let wanted = cells::simplified(wanted);
            found = matching(&|name| cells::simplified(name) == wanted);
        }
        let number = wanted.parse().ok().filter(|number| (1..=self.width()).contains(number));
        match (&found[..], number) {
            (&[column], _) => Ok(column),
            ([], Some(number)) => Ok(number - 1),
            ([], None) if names.is_empty() => refuse!(
                "there is no column {}: the table has no header, so give a number from 1 to {}",
                quoted(wanted),
                self.width()
            ),
            ([], None) => refuse!(
                "there is no column {}; the columns are {}",
                quoted(wanted),
                listed(self.filled.iter().map(|&column| quoted(&self.name(column))))
            ),
            _ => refuse!("{} columns are called {}; rename them", found.len(), quoted(wanted)),
        }
    }

    /// The column with the first of `names`, which are [simplified](cells::simplified), to occur.
    pub fn column_called(&self, names: &[&str]) -> Option<usize> {
        let headings: Vec<_> =
            self.names.iter().flatten().map(|name| cells::simplified(name)).collect();
        names.iter().find_map(|name| headings.iter().position(|heading| heading == name))
    }
}

/// The row without the `# ` that NumPy's `savetxt` puts before a header.
fn uncommented(row: &Row, separator: u8) -> Row {
    let mut cells = row.cells.clone();
    match cells[0].strip_prefix("# ") {
        Some(name) => cells[0] = name.to_owned(),
        None if cells[0] == "#" && separator == b' ' => drop(cells.remove(0)),
        None => {}
    }
    Row { line: row.line, cells }
}
