//! A text table or worksheet, streamed: blocks are read in turn and parsed on all cores.

use std::collections::VecDeque;
use std::path::Path;

use fisherline::linalg::threads;
use rayon::prelude::*;

use super::header::is_header;
use super::parse::Parser;
use super::roles::{Role, Roles};
use super::{DecimalMark, Head, Heading, Layout, Source, Table, TableOptions, cells};
use crate::Cause;

/// A round parses this much text for each thread, up to a most that bounds the memory.
const BYTES_PER_THREAD: usize = 4 << 20;
const MOST_BYTES: usize = 128 << 20;

pub(super) struct TextTable {
    source: Source,
    parser: Parser,
    /// Chunks with the bytes of text that each came from.
    parsed: VecDeque<(usize, Result<Table, Cause>)>,
    bytes_yielded: usize,
}

impl TextTable {
    pub fn open(path: &Path, options: &TableOptions) -> Result<(Self, Heading), Cause> {
        let mut source = Source::open(path, options.sheet.as_deref())?;
        let head = source.head(Head::ROWS)?;
        let mut layout =
            Layout::find(&head, &cells::is_numeric, &|row| is_header(row, &head, options))?;
        let Roles { of_column, mut features, names, target, notices } =
            Roles::assign(&head, &layout, options)?;
        let width = features.len();
        features.extend(of_column.iter().position(|&role| role == Role::Weight));
        let mark = options.decimal.or_else(|| DecimalMark::of(&head, &layout, &features));

        let mut all_notices = std::mem::take(&mut layout.notices);
        if layout.names.is_none() && options.model.is_none() && options.header.is_none() {
            all_notices.push(format!("there is no header: line {} is a sample", layout.first_line));
        }
        all_notices.extend(notices.into_iter().chain(source.notices()));
        let (separator, is_ragged) = (head.separator, source.is_ragged);
        let parser = Parser { layout, roles: of_column, width, separator, mark, is_ragged };
        let table = Self { source, parser, parsed: VecDeque::new(), bytes_yielded: 0 };
        Ok((table, Heading { width, names, target, notices: all_notices }))
    }

    pub fn share_read(&self) -> f64 {
        match self.source.bytes {
            0 => 0.0,
            bytes => (self.bytes_yielded as f64 / bytes as f64).min(1.0),
        }
    }

    pub fn next(&mut self) -> Result<Option<Table>, Cause> {
        if self.parsed.is_empty() {
            self.parse_round()?;
        }
        let Some((bytes, chunk)) = self.parsed.pop_front() else { return Ok(None) };
        self.bytes_yielded += bytes;
        chunk.map(Some)
    }

    /// Blocks do not depend on the number of threads, so neither does a model learnt from them.
    fn parse_round(&mut self) -> Result<(), Cause> {
        let Self { source, parser, parsed, .. } = self;
        let Some(first) = source.block(parser.layout.first_line)? else { return Ok(()) };
        if first.is_last {
            parsed.push_back((first.text.len(), parser.parse(&first)));
            return Ok(());
        }
        keep_freed_memory();
        threads::install(|| {
            let threads = rayon::current_num_threads();
            let mut allowance = (BYTES_PER_THREAD.max(first.text.len()) * threads).min(MOST_BYTES);
            let later = std::iter::from_fn(|| {
                let block = (allowance > 0).then(|| source.block(parser.layout.first_line))?;
                let block = block.transpose()?;
                allowance =
                    block.as_ref().map_or(0, |block| allowance.saturating_sub(block.text.len()));
                Some(block)
            });
            // Whichever thread is free reads the next block, so reading overlaps with parsing.
            let blocks = std::iter::once(Ok(first)).chain(later).enumerate().par_bridge();
            let mut chunks: Vec<_> = blocks
                .map(|(index, block)| match block {
                    Ok(block) => (index, (block.text.len(), parser.parse(&block))),
                    Err(cause) => (index, (0, Err(cause))),
                })
                .collect();
            chunks.sort_unstable_by_key(|&(index, _)| index);
            parsed.extend(chunks.into_iter().map(|(_, chunk)| chunk));
        });
        Ok(())
    }
}

/// glibc hands freed chunks back to the system, and faulting them in again costs as much as
/// parsing them. Once it has seen a large allocation freed, it keeps up to twice that for reuse.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(30 << 20)));
}
