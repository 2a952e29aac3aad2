//! A text table or worksheet, streamed: blocks are read in turn and parsed on all cores.

use fisherline::linalg::threads;
use rayon::prelude::*;

use super::blocks::Block;
use super::header::is_header;
use super::parse::{Parser, run_lengths};
use super::roles::{Role, Roles};
use super::totals::Totals;
use super::{DecimalMark, Head, Layout, Outline, Source, Table, TableOptions, cells, chunk_values};
use crate::Cause;

pub(super) struct TextTable {
    source: Source,
    parser: Parser,
    totals: Totals,
    /// What came after the last chunk was full.
    waiting: Option<Result<Block, Cause>>,
    bytes_read: usize,
}

impl TextTable {
    pub fn open(
        source: Source,
        head: Head,
        options: &TableOptions,
    ) -> Result<(Self, Outline), Cause> {
        let mut layout = Layout::find(&head, options.header, &cells::is_numeric, &|row| {
            is_header(row, &head, options)
        })?;
        let Roles { of_column, mut features, names, target, places, notices } =
            Roles::assign(&head, &layout, options)?;
        let width = features.len();
        features.extend(of_column.iter().position(|&role| role == Role::Weight));
        let mark = options.decimal.or_else(|| DecimalMark::of(&head, &layout, &features));

        let mut all_notices = std::mem::take(&mut layout.notices);
        if options.model.is_none() && options.header.is_none() {
            let line = layout.first_line;
            all_notices.extend(match &names {
                None => Some(format!("there is no header: line {line} is a sample")),
                Some(names) => names.iter().all(|name| cells::is_numeric(name)).then(|| {
                    format!("the numbers above line {line} are taken for a header (see --header)")
                }),
            });
        }
        all_notices.extend(notices);
        let (separator, is_ragged) = (head.separator, source.is_ragged);
        let totals = Totals::new(&head, &layout, options.model.as_ref());
        let runs = run_lengths(&of_column);
        let parser = Parser { layout, roles: of_column, runs, width, separator, mark, is_ragged };
        let table = Self { source, parser, totals, waiting: None, bytes_read: 0 };
        Ok((table, Outline { width, names, target, places, notices: all_notices }))
    }

    pub fn share_read(&self) -> f64 {
        match self.source.bytes {
            0 => 0.0,
            bytes => (self.bytes_read as f64 / bytes as f64).min(1.0),
        }
    }

    pub fn next(&mut self) -> Result<Option<Table>, Cause> {
        let Self { source, parser, totals, waiting, bytes_read } = self;
        let mut read = || {
            let block = source.block(parser.layout.first_line).transpose()?;
            Some(block.and_then(|block| totals.check(block)))
        };
        let Some(first) = waiting.take().or_else(&mut read).transpose()? else { return Ok(None) };
        let (needed, is_only) = (parser.room_for(&first), first.is_last);
        let mut values =
            vec![0.0; if is_only { needed } else { chunk_values(parser.width).max(needed) }];

        // Blocks take their shares of the chunk in order, so it is the same on any number of threads.
        let (mut free, mut start, mut first) = (&mut values[..], 0, Some(Ok(first)));
        let shares = std::iter::from_fn(|| match first.take().or_else(&mut read)? {
            Ok(block) if parser.room_for(&block) <= free.len() => {
                let room = free.split_off_mut(..parser.room_for(&block))?;
                (start, *bytes_read) = (start + room.len(), *bytes_read + block.text.len());
                Some((start - room.len(), block, room))
            }
            later => {
                *waiting = Some(later);
                None
            }
        });
        let shares = shares.fuse();
        let parse = |(start, block, room)| (start, parser.parse(&block, room));
        // Whichever thread is free reads the next block, so reading overlaps with parsing.
        let mut parts: Vec<_> = match is_only {
            true => shares.map(parse).collect(),
            false => threads::install(|| shares.par_bridge().map(parse).collect()),
        };
        parts.sort_by_key(|&(start, _)| start);

        let (mut chunk, mut filled) = (Table::default(), 0);
        for (start, part) in parts {
            let (count, rest) = part?;
            // Empty lines leave gaps.
            if start > filled {
                values.copy_within(start..start + count, filled);
            }
            filled += count;
            chunk.append(rest);
        }
        values.truncate(filled);
        Ok(Some(Table { values, width: parser.width, ..chunk }))
    }
}
