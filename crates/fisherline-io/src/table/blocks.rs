//! A text file as a stream of blocks of whole rows, in UTF-8.

use std::io::Read;

use memchr::{memchr, memchr_iter, memrchr};

use super::cursor::{find_separator, whole_rows};
use crate::error::refuse;
use crate::{Cause, limits};

/// A block stays in a core's cache from being read until it is parsed.
const BYTES: usize = 96 << 10;

/// Whole rows, ending with a line feed.
pub(super) struct Block {
    pub text: Vec<u8>,
    /// The number of its first line, from 1.
    pub line: usize,
    /// No more rows than this are in it.
    pub lines: usize,
    pub is_last: bool,
}

impl Block {
    /// The number of the line that holds byte `at`.
    pub fn line_at(&self, at: usize) -> usize {
        self.line + count_lines(&self.text[..at])
    }
}

pub(super) fn count_lines(text: &[u8]) -> usize {
    memchr_iter(b'\n', text).count()
}

pub(super) struct Blocks {
    input: Box<dyn Read + Send>,
    /// What has been read but is in no block yet.
    pending: Vec<u8>,
    has_ended: bool,
    line: usize,
    pub separator: u8,
}

impl Blocks {
    pub fn new(input: Box<dyn Read + Send>, separator: Option<u8>) -> Result<Self, Cause> {
        let mut blocks =
            Self { input, pending: Vec::new(), has_ended: false, line: 1, separator: b',' };
        blocks.read_more(BYTES)?;
        if blocks.pending.iter().take(64).filter(|&&byte| byte == 0).count() > 1 {
            refuse!(
                "it is not a table that can be read: CSV or TSV (in UTF-8, or in UTF-16 with a \
                 byte-order mark), xlsx, npy or npz"
            );
        }
        while !blocks.has_ended && count_lines(&blocks.pending) < 10 && blocks.doubling() > 0 {
            blocks.read_more(blocks.doubling())?;
        }
        blocks.separator = match (separator, &blocks.pending[..]) {
            (Some(separator), _) => separator,
            // Excel's hint. The layout passes over it like a title.
            (_, [b's', b'e', b'p', b'=', named @ (b',' | b';' | b'|' | b'\t'), ..]) => *named,
            (_, text) => find_separator(&text[..memrchr(b'\n', text).map_or(0, |end| end + 1)]),
        };
        Ok(blocks)
    }

    /// The bytes that double what is pending, as far as the limit for a line allows.
    fn doubling(&self) -> usize {
        self.pending.len().min(limits::LINE_BYTES.saturating_sub(self.pending.len()))
    }

    fn read_more(&mut self, bytes: usize) -> Result<(), Cause> {
        let start = self.pending.len().saturating_sub(1);
        self.pending.reserve_exact(bytes + 1);
        let read = self.input.by_ref().take(bytes as u64).read_to_end(&mut self.pending)?;
        self.has_ended = read < bytes;
        if self.has_ended && self.pending.last().is_some_and(|&byte| byte != b'\n') {
            self.pending.push(b'\n');
        }
        // A carriage return alone ends a line in files from old Macs.
        let mut rest = &mut self.pending[start..];
        while let Some(at) = memchr(b'\r', rest) {
            if rest.get(at + 1).is_some_and(|next| !matches!(next, b'\n' | b'\r')) {
                rest[at] = b'\n';
            }
            rest = &mut rest[at + 1..];
        }
        Ok(())
    }

    pub fn next(&mut self) -> Result<Option<Block>, Cause> {
        let mut wanted = if self.line == 1 { 0 } else { BYTES };
        let length = loop {
            if !self.has_ended && wanted > 0 {
                self.read_more(wanted)?;
            }
            let length = match self.has_ended {
                true => self.pending.len(),
                false => whole_rows(&self.pending, self.separator),
            };
            if length > 0 || self.has_ended {
                break length;
            }
            wanted = self.doubling();
            if wanted == 0 {
                refuse!(
                    "line {} is longer than the limit of {} MiB, or has a quotation mark that is \
                     never closed",
                    self.line,
                    limits::LINE_BYTES >> 20
                );
            }
        };
        if length == 0 {
            return Ok(None);
        }
        let rest = self.pending.split_off(length);
        let text = std::mem::replace(&mut self.pending, rest);
        let lines = count_lines(&text);
        let block = Block { text, line: self.line, lines, is_last: self.has_ended };
        if !block.text.is_ascii()
            && let Err(fault) = str::from_utf8(&block.text)
        {
            refuse!(
                "line {} is not UTF-8; name the encoding, as in --encoding windows-1252 (Excel's on \
                 Western Windows), or save the file as \"CSV UTF-8\"",
                block.line_at(fault.valid_up_to())
            );
        }
        self.line += lines;
        Ok(Some(block))
    }
}
