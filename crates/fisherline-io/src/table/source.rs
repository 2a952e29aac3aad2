//! A text file or a worksheet, opened as rows of cells.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::blocks::{Block, Blocks, count_lines};
use super::cursor::{Cursor, OpenQuote, is_remark};
use super::{Layout, TableOptions, workbook};
use crate::error::{quoted, refuse};
use crate::signature::Signature;
use crate::{Cause, limits};

/// A row that is not empty.
#[derive(Debug)]
pub(crate) struct Row {
    /// The line on which it starts, from 1; in a worksheet, its row.
    pub line: usize,
    pub cells: Vec<String>,
}

impl Row {
    /// The cell's text; empty if the row stops short of it.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    pub(super) fn is_comment(&self) -> bool {
        (self.cells.len() == 1 && self.cell(0).starts_with(['#', '`']))
            || is_remark(self.cells.iter().map(String::as_str))
    }
}

/// The top of a table, from which its layout is worked out.
pub(crate) struct Head {
    pub rows: Vec<Row>,
    pub separator: u8,
}

impl Head {
    /// Enough rows to judge a table by.
    const ROWS: usize = 300;
    /// Wide tables are judged by fewer.
    const CELLS: usize = 50_000;
    const FEWEST_ROWS: usize = 10;

    /// How many rows of this many cells are enough.
    pub fn rows_of_width(width: usize) -> usize {
        (Self::CELLS / width.max(1)).clamp(Self::FEWEST_ROWS, Self::ROWS)
    }

    /// The rows that `layout` takes for samples.
    pub fn samples(&self, layout: &Layout) -> impl Iterator<Item = &Row> + Clone {
        self.rows.iter().filter(move |row| row.line >= layout.first_line && !row.is_comment())
    }
}

pub(crate) struct Source {
    blocks: Blocks,
    /// Blocks that [`Source::head`] has looked at.
    ahead: VecDeque<Block>,
    /// Whether rows leave out their trailing empty cells, as a worksheet's do.
    pub(super) is_ragged: bool,
    /// The length of the text, or 0 for a pipe.
    pub(super) bytes: u64,
}

impl Source {
    /// Goes on with a file whose `start` has been read. Also returns its first rows, which are
    /// left to be read again.
    pub fn open(file: File, start: Vec<u8>, options: &TableOptions) -> Result<(Self, Head), Cause> {
        let sheet = options.sheet.as_deref();
        let signature = Signature::of(&start);
        let (blocks, bytes) = match signature {
            Signature::Zip => {
                let text = workbook::sheet_as_text(file, sheet)?;
                let bytes = text.len() as u64;
                (Blocks::new(Box::new(io::Cursor::new(text)), Some(workbook::SEPARATOR))?, bytes)
            }
            Signature::ForeignTable("gzip") => {
                refuse!("it is compressed; unpack it, or pipe it in with `gunzip -c` and -")
            }
            Signature::ForeignTable(name) => refuse!("{name} files cannot be read; save it as CSV"),
            Signature::Model => refuse!("it is a model, where data was expected"),
            Signature::Video(_) => refuse!("it is a video, not a table or a set of images"),
            _ if signature.is_picture() => refuse!("it is an image, not a table"),
            _ if sheet.is_some() => refuse!("--sheet applies to a workbook, and this is none"),
            _ => {
                let bytes = file.metadata()?.len();
                let has_mark = Encoding::for_bom(&start).is_some();
                let input = io::Cursor::new(start).chain(file);
                let encoding = options.encoding.as_deref().map(encoding_called).transpose()?;
                let encoding = encoding.filter(|&encoding| encoding != UTF_8);
                let mut decoder = DecodeReaderBytesBuilder::new();
                decoder
                    .encoding(encoding.filter(|_| !has_mark))
                    .utf8_passthru(true)
                    .strip_bom(true);
                let input: Box<dyn Read + Send> = match has_mark || encoding.is_some() {
                    true => Box::new(decoder.build(input)),
                    false => Box::new(input),
                };
                (Blocks::new(input, None)?, bytes)
            }
        };
        let is_ragged = signature == Signature::Zip;
        let mut source = Self { blocks, ahead: VecDeque::new(), is_ragged, bytes };
        let head = source.head()?;
        Ok((source, head))
    }

    /// Looks at the first rows, comments included, and leaves them to be read again.
    fn head(&mut self) -> Result<Head, Cause> {
        let separator = self.blocks.separator;
        let (mut rows, mut cells) = (Vec::new(), 0);
        let mut wants_more = true;
        while wants_more && let Some(block) = self.blocks.next()? {
            let seen = rows.len();
            for row in rows_of(&block, separator, true) {
                let row = row?;
                cells += row.cells.len();
                rows.push(row);
                wants_more = rows.len() < Head::ROWS
                    && (cells < Head::CELLS || rows.len() < Head::FEWEST_ROWS);
                if !wants_more {
                    break;
                }
            }
            if rows.len() > seen {
                self.ahead.push_back(block);
            }
        }
        Ok(Head { rows, separator })
    }

    /// The next block, without whatever stands above `first_line`.
    pub(super) fn block(&mut self, first_line: usize) -> Result<Option<Block>, Cause> {
        let Some(mut block) = self.ahead.pop_front() else {
            return self.blocks.next();
        };
        let above = first_line.saturating_sub(block.line);
        let lines = block.text.split_inclusive(|&byte| byte == b'\n');
        block.text.drain(..lines.take(above).map(<[u8]>::len).sum::<usize>());
        block.line += above;
        Ok(Some(block))
    }

    /// Hands each row below the header to `take`.
    pub fn each_row(
        &mut self,
        layout: &Layout,
        mut take: impl FnMut(&Row) -> Result<(), Cause>,
    ) -> Result<(), Cause> {
        while let Some(block) = self.block(layout.first_line)? {
            for row in rows_of(&block, self.blocks.separator, false) {
                let row = row?;
                if row.cells.iter().skip(layout.width()).any(|cell| !cell.is_empty()) {
                    refuse!("{}", layout.too_long(row.line));
                }
                take(&row)?;
            }
        }
        Ok(())
    }
}

fn encoding_called(name: &str) -> Result<&'static Encoding, String> {
    Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
        format!("there is no encoding {}; names are like windows-1252 or shift_jis", quoted(name))
    })
}

fn rows_of(
    block: &Block,
    separator: u8,
    keep_comments: bool,
) -> impl Iterator<Item = Result<Row, Cause>> {
    let mut cursor = Cursor::new(&block.text, separator);
    let (mut line, mut counted) = (block.line, 0);
    std::iter::from_fn(move || {
        cursor.find_row(keep_comments).then(|| {
            line += count_lines(&block.text[counted..cursor.at]);
            counted = cursor.at;
            let mut cells = Vec::new();
            loop {
                let Ok(cell) = cursor.cell() else { refuse!("line {line}: {}", OpenQuote::FAULT) };
                if cells.len() == limits::COLUMNS {
                    refuse!("line {line} has more than the limit of {} columns", limits::COLUMNS);
                }
                cells.push(cell.text().into_owned());
                if cell.ends_row {
                    return Ok(Row { line, cells });
                }
            }
        })
    })
}
