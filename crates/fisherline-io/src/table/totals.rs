//! A spreadsheet's closing row of sums, which would otherwise be learnt as a sample.

use memchr::{memmem, memrchr};

use super::blocks::Block;
use super::{Head, Layout, ModelColumns};
use crate::Cause;
use crate::error::refuse;

pub(super) fn is_total(cell: &[u8]) -> bool {
    const WORDS: [&str; 6] = ["total", "totals", "grand total", "sum", "average", "mean"];
    WORDS.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
}

pub(super) struct Totals {
    separator: u8,
    /// The words for a total that are classes here.
    classes: Vec<String>,
}

impl Totals {
    pub fn new(head: &Head, layout: &Layout, model: Option<&ModelColumns>) -> Self {
        let last = head.samples(layout).last().map(|row| row.line);
        let earlier = head.samples(layout).filter(|row| Some(row.line) != last);
        let seen = earlier.flat_map(|row| &row.cells).filter(|cell| is_total(cell.as_bytes()));
        let learnt = model.iter().flat_map(|model| model.classes.iter()).map(ToString::to_string);
        let learnt = learnt.filter(|class| is_total(class.as_bytes()));
        Self { separator: head.separator, classes: seen.cloned().chain(learnt).collect() }
    }

    /// Passes the block on, unless it ends the table with a row of totals.
    pub fn check(&self, block: Block) -> Result<Block, Cause> {
        let end = block.text.iter().rposition(u8::is_ascii_alphanumeric).filter(|_| block.is_last);
        let Some(feed) = end.and_then(|end| memrchr(b'\n', &block.text[..end])) else {
            return Ok(block);
        };
        let (earlier, last) = block.text.split_at(feed + 1);
        let is_class = |cell: &[u8]| {
            self.classes.iter().any(|class| class.as_bytes() == cell)
                || memmem::find(earlier, cell).is_some()
        };
        let cells = last.split(|&byte| byte == self.separator || b"\"\n".contains(&byte));
        match cells.map(<[u8]>::trim_ascii).find(|cell| is_total(cell) && !is_class(cell)) {
            Some(word) => refuse!(
                "line {} is a row of totals (`{}`), not a sample; remove it or, if that is a new \
                 class, move the row up",
                block.line_at(earlier.len()),
                word.escape_ascii()
            ),
            None => Ok(block),
        }
    }
}
