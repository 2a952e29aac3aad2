//! Splitting text into rows and cells.
//!
//! Quoting follows RFC 4180, but for what people type: spaces may surround a quoted cell, and a
//! quote inside a cell is just a character. Unlike the `csv` crate, this lets numbers be parsed in
//! place and a file be cut between rows without reading every cell.

use std::borrow::Cow;

use memchr::{memchr, memchr2, memrchr};

use super::cells::is_numeric;

/// The last that fits wins: commas also turn up inside numbers, where the others cannot.
const SEPARATORS: [u8; 4] = *b",|;\t";

/// A place in text that ends with a line feed.
pub(super) struct Cursor<'a> {
    pub text: &'a [u8],
    pub at: usize,
    pub separator: u8,
}

/// A cell as it is written.
#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    pub bytes: &'a [u8],
    pub is_quoted: bool,
    pub ends_row: bool,
}

/// A cell began with a quote that does not end where a cell does.
pub(super) struct OpenQuote;

impl OpenQuote {
    pub const FAULT: &str = "a quotation mark is opened and never closed";
}

impl<'a> Cell<'a> {
    pub const ABSENT: Self = Self { bytes: b"", is_quoted: false, ends_row: true };

    /// The cell's content, without surrounding spaces.
    pub fn text(self) -> Cow<'a, str> {
        let is_blank =
            |letter: char| letter.is_whitespace() || "\0\u{200b}\u{feff}".contains(letter);
        match String::from_utf8_lossy(self.bytes) {
            Cow::Borrowed(text) if !(self.is_quoted && text.contains('"')) => {
                text.trim_matches(is_blank).into()
            }
            text => text.trim_matches(is_blank).replace("\"\"", "\"").into(),
        }
    }
}

fn is_padding(byte: u8, separator: u8) -> bool {
    matches!(byte, b' ' | b'\r') || (byte == b'\t' && separator != b'\t')
}

/// Whether a line is a comment, although it has several cells. A sample may be called `# 5 left` or
/// `# 5.png`, but then it has numbers or names a file.
pub(super) fn is_remark<'a>(mut cells: impl Iterator<Item = &'a str>) -> bool {
    let first = cells.next().unwrap_or_default();
    (first.starts_with("# ") && first.contains(char::is_alphabetic) && !first.contains('.'))
        && !cells.any(|cell| is_numeric(cell.trim().trim_matches('"')))
}

/// The quote that closes the one at `open`.
fn closing_quote(text: &[u8], open: usize) -> Option<usize> {
    let mut at = open + 1;
    loop {
        at += memchr(b'"', &text[at..])?;
        if text.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 2;
    }
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8], separator: u8) -> Self {
        Self { text, at: 0, separator }
    }

    /// Moves past empty rows and comments to the next row, if there is one.
    #[inline]
    pub fn find_row(&mut self, keep_comments: bool) -> bool {
        while let Some(first) = self.text.get(self.at) {
            if first.is_ascii_alphanumeric() || *first == b'-' {
                return true;
            }
            let rest = &self.text[self.at..];
            let line = &rest[..memchr(b'\n', rest).unwrap_or(rest.len())];
            let is_filler = |&byte: &u8| byte == self.separator || is_padding(byte, self.separator);
            let is_empty = line
                .split(is_filler)
                .all(|piece| matches!(piece, b"" | b"\"\"" | b"\xc2\xa0" | b"\x1a"));
            let is_comment = match line {
                [b'#', b' ', ..] if self.separator == b' ' => true,
                // Markdown's fence, pasted along with a table.
                [b'#', ..] | [b'`', b'`', b'`', ..] => {
                    memchr(self.separator, line).is_none()
                        || is_remark(
                            String::from_utf8_lossy(line).split(char::from(self.separator)),
                        )
                }
                _ => false,
            };
            if !is_empty && (keep_comments || !is_comment) {
                return true;
            }
            self.at += line.len() + 1;
        }
        false
    }

    /// Reads a cell and the separator or line feed after it.
    #[inline]
    pub fn cell(&mut self) -> Result<Cell<'a>, OpenQuote> {
        let Self { text, separator, .. } = *self;
        let mut start = self.at;
        while is_padding(text[start], separator) {
            start += 1;
        }
        let is_quoted = text[start] == b'"';
        let close = if is_quoted { closing_quote(text, start).ok_or(OpenQuote)? } else { start };
        let end = close + memchr2(separator, b'\n', &text[close..]).ok_or(OpenQuote)?;
        self.at = end + 1;
        let ends_row = text[end] == b'\n';
        if is_quoted && text[close + 1..end].trim_ascii().is_empty() {
            Ok(Cell { bytes: &text[start + 1..close], is_quoted, ends_row })
        } else if is_quoted && text[start..close].contains(&b'\n') {
            Err(OpenQuote)
        } else {
            Ok(Cell { bytes: text[start..end].trim_ascii_end(), is_quoted: false, ends_row })
        }
    }
}

/// The length of the whole rows at the start of `text`, which may stop anywhere.
pub(super) fn whole_rows(text: &[u8], separator: u8) -> usize {
    let (mut whole, mut at) = (0, 0);
    loop {
        let quote = memchr(b'"', &text[at..]).map(|offset| at + offset);
        if let Some(offset) = memrchr(b'\n', &text[at..quote.unwrap_or(text.len())]) {
            whole = at + offset + 1;
        }
        let Some(quote) = quote else { return whole };
        let before = text[whole..quote]
            .iter()
            .rfind(|&&byte| byte == separator || !is_padding(byte, separator));
        at = 1 + match before {
            Some(&byte) if byte != separator => quote,
            _ => match closing_quote(text, quote) {
                Some(close) => close,
                None => return whole,
            },
        };
    }
}

/// Finds the separator that splits the most rows of `text` into the same number of cells.
pub(super) fn find_separator(text: &[u8]) -> u8 {
    let has_quotes = text.contains(&b'"');
    let agreement = |separator: u8| {
        if !text.contains(&separator) {
            return (0, 0);
        }
        let mut cursor = Cursor::new(text, separator);
        let (mut widths, mut rows) = (Vec::new(), 0);
        while rows < 100 && (rows < 20 || cursor.at < 8 << 10) && cursor.find_row(false) {
            let is_numeric =
                matches!(text[cursor.at..].trim_ascii_start(), [b'-' | b'0'..=b'9', ..]);
            let (mut width, mut filled, mut splits_quotes) = (0, 0, false);
            while let Ok(cell) = cursor.cell() {
                width += 1;
                filled += usize::from(!cell.bytes.is_empty());
                let opens_cell = |pair: &[u8]| SEPARATORS.contains(&pair[0]) && pair[1] == b'"';
                splits_quotes |=
                    has_quotes && !cell.is_quoted && cell.bytes.windows(2).any(opens_cell);
                if cell.ends_row {
                    break;
                }
            }
            rows += 1;
            // Spaces separate only numbers; in a list of paths they are part of the names.
            match separator {
                _ if splits_quotes => {}
                b' ' => widths.extend((is_numeric && filled > 1).then_some(filled)),
                _ => widths.extend((width > 1).then_some(width)),
            }
        }
        widths.sort_unstable();
        (widths.chunk_by(usize::eq).map(<[_]>::len).max().unwrap_or(0), rows)
    };
    let candidates = SEPARATORS.map(|separator| (separator, agreement(separator)));
    let (best, (agreeing, rows)) =
        candidates.into_iter().max_by_key(|(_, (agreeing, _))| *agreeing).expect("there are four");
    match agreeing {
        _ if 2 * agreeing < rows.max(1) && agreement(b' ').0 > agreeing => b' ',
        0 => b',',
        _ => best,
    }
}
