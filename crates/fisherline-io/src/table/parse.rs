//! From a block of text to samples. This is where the time goes.

use std::collections::HashMap;

use fisherline::Targets;

use super::blocks::Block;
use super::cursor::{Cell, Cursor, OpenQuote};
use super::roles::Role;
use super::scan::{LONGEST_RUN, Scan};
use super::{DecimalMark, Layout, Table, cells};
use crate::Cause;
use crate::error::quoted;

/// All that is needed to parse any block of a table, on any thread.
pub(super) struct Parser {
    pub layout: Layout,
    pub roles: Vec<Role>,
    /// See [`run_lengths`].
    pub runs: Vec<usize>,
    pub width: usize,
    pub separator: u8,
    pub mark: Option<DecimalMark>,
    pub is_ragged: bool,
}

/// Labels or groups, each distinct spelling of which is interpreted once.
#[derive(Default)]
struct Coded<'a> {
    targets: Targets,
    code_of_cell: HashMap<&'a [u8], u32, foldhash::fast::RandomState>,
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
    /// As many values as `block` can hold, or more. A value takes at least two bytes.
    pub fn room_for(&self, block: &Block) -> usize {
        block.lines.min(block.text.len() / (2 * self.width) + 1) * self.width
    }

    /// Puts the features at the start of `room`, and returns how many there are and all the rest.
    pub fn parse(&self, block: &Block, room: &mut [f64]) -> Result<(usize, Table), Cause> {
        let text = &block.text[..];
        let mut cursor = Cursor::new(text, self.separator);
        let (mut scan, runs) = (Scan::new(self.separator, self.mark), &self.runs);
        let mut filled = 0;
        let (mut labels, mut groups, mut weights) =
            (Coded::default(), Coded::default(), Vec::new());

        while cursor.find_row(false) {
            let start = cursor.at;
            let line = || block.line_at(start);
            let sample = &mut room[filled..][..self.width];
            filled += self.width;
            let (mut column, mut has_ended) = (0, false);
            while let Some(&role) = self.roles.get(column) {
                if let (Role::Feature(place), Some(scan), false) = (role, &mut scan, has_ended)
                    && let Some(ends_row) =
                        scan.read(&mut cursor, &mut sample[place..][..runs[column]])
                {
                    (column, has_ended) = (column + runs[column], ends_row);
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
                let number = || self.number(cell);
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
                column += 1;
            }
            while !has_ended {
                match cursor.cell() {
                    Ok(cell) if cell.text().is_empty() => has_ended = cell.ends_row,
                    _ => return Err(self.layout.too_long(line()).into()),
                }
            }
        }

        let has = |role| self.roles.contains(&role);
        let rest = Table {
            width: self.width,
            targets: has(Role::Label).then_some(labels.targets),
            groups: has(Role::Group).then_some(groups.targets),
            weights: has(Role::Weight).then_some(weights),
            ..Table::default()
        };
        Ok((filled, rest))
    }

    fn number(&self, cell: Cell) -> Result<f64, String> {
        let plain = self.mark.and_then(|mark| mark.read_plain(cell.bytes));
        match plain.filter(|number| number.is_finite()) {
            Some(number) => Ok(number),
            None => cells::number(&cell.text(), self.mark),
        }
    }
}

/// For each column, how many features to read at once: where a run of neighbours starts that are
/// also neighbours in the sample, its length; elsewhere 1.
pub(super) fn run_lengths(roles: &[Role]) -> Vec<usize> {
    let adjoin = |left: &Role, right: &Role| matches!((left, right), (Role::Feature(left), Role::Feature(right)) if left + 1 == *right);
    let runs = roles.chunk_by(adjoin).flat_map(|run| run.chunks(LONGEST_RUN));
    runs.flat_map(|run| std::iter::once(run.len()).chain(std::iter::repeat_n(1, run.len() - 1)))
        .collect()
}
