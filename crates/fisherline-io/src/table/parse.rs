//! From a block of text to samples. This is where the time goes.

use std::borrow::Cow;
use std::collections::HashMap;

use fisherline::Targets;
use memchr::memmem;

use super::blocks::{Block, count_lines};
use super::cursor::{Cell, Cursor, OpenQuote};
use super::roles::Role;
use super::{DecimalMark, Layout, Table, cells};
use crate::Cause;
use crate::error::quoted;

/// All that is needed to parse any block of a table, on any thread.
pub(super) struct Parser {
    pub layout: Layout,
    pub roles: Vec<Role>,
    pub width: usize,
    pub separator: u8,
    pub mark: Option<DecimalMark>,
    pub is_ragged: bool,
}

/// Labels or groups, each distinct spelling of which is interpreted once.
#[derive(Default)]
struct Coded<'a> {
    targets: Targets,
    code_of_cell: HashMap<&'a [u8], u32>,
}

impl<'a> Coded<'a> {
    fn push(&mut self, cell: Cell<'a>) -> Result<(), String> {
        let code = match self.code_of_cell.get(cell.bytes) {
            Some(&code) => code,
            None => {
                let code = self.targets.classes.insert(&cells::label(&cell.text())?) as u32;
                self.code_of_cell.insert(cell.bytes, code);
                code
            }
        };
        self.targets.codes.push(code);
        Ok(())
    }
}

impl Parser {
    pub fn parse(&self, block: &Block) -> Result<Table, Cause> {
        let text = &block.text[..];
        let digits = self.with_decimal_points(text);
        let mut cursor = Cursor::new(text, self.separator);
        let most_values = (count_lines(text) * self.width).min(text.len() / 2);
        let mut values = Vec::with_capacity(most_values);
        let (mut labels, mut groups, mut weights) =
            (Coded::default(), Coded::default(), Vec::new());
        if block.is_last {
            self.refuse_totals(block)?;
        }

        while cursor.find_row(false) {
            let start = cursor.at;
            let line = || block.line_at(start);
            let filled = values.len();
            values.resize(filled + self.width, 0.0);
            let sample = &mut values[filled..];
            let mut has_ended = false;
            for (column, &role) in self.roles.iter().enumerate() {
                if let Role::Feature(place) = role
                    && !has_ended
                    && let Some((number, ends_row)) = plain_number(&digits, &mut cursor)
                {
                    (sample[place], has_ended) = (number, ends_row);
                    continue;
                }
                let fault = |fault: &str| format!("{}: {fault}", self.layout.place(line(), column));
                let cell = match has_ended {
                    false => cursor.cell().map_err(|OpenQuote| fault(OpenQuote::FAULT))?,
                    true if self.is_ragged => Cell::ABSENT,
                    true => {
                        let (line, width) = (line(), self.roles.len());
                        let count = format!("{column} of the table's {width} columns");
                        return Err(format!("line {line} has only {count}").into());
                    }
                };
                has_ended = cell.ends_row;
                let number = || cells::number(&cell.text(), self.mark);
                let outcome = match role {
                    Role::Feature(place) => number().map(|number| sample[place] = number),
                    Role::Label => labels.push(cell),
                    Role::Group => groups.push(cell).map_err(|why| why.replace("label", "group")),
                    Role::Weight => number().and_then(|weight| {
                        weights.push(weight);
                        if weight < 0.0 { Err("the weight is negative".into()) } else { Ok(()) }
                    }),
                    Role::Gap if !cell.text().is_empty() => {
                        Err(format!("{} stands outside the table's columns", quoted(&cell.text())))
                    }
                    Role::Gap | Role::Unused => Ok(()),
                };
                outcome.map_err(|why| fault(&why))?;
            }
            while !has_ended {
                match cursor.cell() {
                    Ok(cell) if cell.text().is_empty() => has_ended = cell.ends_row,
                    _ => return Err(self.layout.too_long(line()).into()),
                }
            }
        }

        let has = |role| self.roles.contains(&role);
        Ok(Table {
            values,
            width: self.width,
            targets: has(Role::Label).then_some(labels.targets),
            groups: has(Role::Group).then_some(groups.targets),
            weights: has(Role::Weight).then_some(weights),
        })
    }

    /// The text with a point for each decimal mark, and no other points, for [`plain_number`].
    fn with_decimal_points<'a>(&self, text: &'a [u8]) -> Cow<'a, [u8]> {
        let has_commas = self.mark == Some(DecimalMark::Comma) && self.separator != b',';
        let convert = |&byte: &u8| match byte {
            b'.' => b'?',
            b',' if has_commas => b'.',
            other => other,
        };
        match self.mark {
            Some(DecimalMark::Point) => text.into(),
            _ => text.iter().map(convert).collect(),
        }
    }

    /// A spreadsheet's closing row of sums would otherwise be learnt as a sample.
    fn refuse_totals(&self, block: &Block) -> Result<(), Cause> {
        const WORDS: [&str; 7] =
            ["total", "totals", "grand total", "sum", "average", "mean", "summe"];
        let Some(end) = block.text.iter().rposition(u8::is_ascii_alphanumeric) else {
            return Ok(());
        };
        let start = memchr::memrchr(b'\n', &block.text[..end]).map_or(0, |feed| feed + 1);
        let cells =
            block.text[start..].split(|&byte| byte == self.separator || b"\"\n".contains(&byte));
        let mut totals = cells
            .map(<[u8]>::trim_ascii)
            .filter(|cell| WORDS.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes())));
        // A class of that name would have turned up before.
        match totals.find(|word| start > 0 && memmem::find(&block.text[..start], word).is_none()) {
            Some(word) => Err(format!(
                "line {} is a row of totals ({}), not a sample; remove it",
                block.line_at(start),
                quoted(&String::from_utf8_lossy(word))
            )
            .into()),
            None => Ok(()),
        }
    }
}

/// Reads the cell at the cursor if it is a finite number and nothing else, and says whether it
/// ends the row. Anything else is left for the general reader.
#[inline(always)]
fn plain_number(digits: &[u8], cursor: &mut Cursor) -> Option<(f64, bool)> {
    let mut start = cursor.at;
    while digits[start] == b' ' {
        start += 1;
    }
    let is_quoted = digits[start] == b'"';
    start += usize::from(is_quoted);
    let (number, length) = fast_float2::parse_partial::<f64, _>(&digits[start..]).ok()?;
    let mut end = start + length;
    if is_quoted {
        (digits[end] == b'"').then(|| end += 1)?;
    }
    end += usize::from(digits[end] == b'\r');
    let ends_row = digits[end] == b'\n';
    ((digits[end] == cursor.separator || ends_row) && number.is_finite()).then(|| {
        cursor.at = end + 1;
        (number, ends_row)
    })
}
