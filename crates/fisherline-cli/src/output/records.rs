//! A stream of results with the same fields.

use std::io::{self, BufWriter, Write};
use std::ops::Range;

use anyhow::{Context, Result};
use fisherline::linalg::threads;
use serde::{Serialize, Serializer};

use super::aligned::{Aligned, Rows};
use super::{Cell, Format};
use crate::session::Session;

/// So many records are encoded on one thread.
const PIECE: usize = 1024;

/// Collects records, and writes them a batch at a time.
pub struct Records {
    format: Format,
    fields: Vec<String>,
    /// The records so far, for people.
    aligned: Aligned,
    /// The records so far, for programs.
    encoded: Vec<Vec<u8>>,
    outlives_reader: bool,
}

/// A record as a JSON object, in the order of its fields.
struct Object<'a>(&'a [String], &'a [Cell<'a>]);

impl Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().zip(self.1).filter(|(_, cell)| **cell != Cell::Absent))
    }
}

impl Records {
    pub fn new(format: Format, fields: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let fields: Vec<String> = fields.into_iter().map(Into::into).collect();
        let header: Vec<_> = fields.iter().cloned().map(Cell::from).collect();
        let (aligned, encoded) = (Aligned::new(&fields), Vec::new());
        let mut records = Self { format, fields, aligned, encoded, outlives_reader: false };
        if format == Format::Csv {
            records.push(&header);
        }
        records
    }

    /// For a command that also writes files: its work goes on when nobody reads the records.
    pub fn beside_files(self, writes_files: bool) -> Self {
        Self { outlives_reader: writes_files, ..self }
    }

    /// Leaves room for each of `texts` in these fields, so that later batches line up too.
    pub fn reserve(&mut self, fields: &[&str], texts: impl IntoIterator<Item = impl ToString>) {
        for text in texts.into_iter().map(|text| text.to_string()) {
            fields.iter().for_each(|field| self.aligned.reserve(field, &text));
        }
    }

    /// Adds a record, with a cell for each field.
    pub fn push(&mut self, cells: &[Cell]) {
        self.push_many(1, |_, record| record.extend_from_slice(cells));
    }

    /// Adds `count` records, on all cores. `fill` gets a record's number and pushes its cells.
    pub fn push_many<'c>(&mut self, count: usize, fill: impl Fn(usize, &mut Vec<Cell<'c>>) + Sync) {
        let pieces = (0..count).step_by(PIECE).map(|start| start..count.min(start + PIECE));
        let each = |piece: Range<usize>, take: &mut dyn FnMut(&[Cell])| {
            let mut cells = Vec::new();
            for number in piece {
                cells.clear();
                fill(number, &mut cells);
                assert_eq!(cells.len(), self.fields.len());
                take(&cells);
            }
        };
        const FITS: &str = "memory takes any record";
        match self.format {
            Format::Table => {
                let measured = threads::map(pieces, |piece| {
                    let mut rows = Rows::default();
                    each(piece, &mut |cells| rows.push(cells));
                    rows
                });
                measured.into_iter().for_each(|rows| self.aligned.add(rows));
            }
            Format::Csv => self.encoded.extend(threads::map(pieces, |piece| {
                let (mut writer, mut record) =
                    (csv::Writer::from_writer(Vec::new()), csv::ByteRecord::new());
                each(piece, &mut |cells| {
                    record.clear();
                    cells.iter().for_each(|cell| cell.push_to(&mut record));
                    writer.write_byte_record(&record).expect(FITS);
                });
                writer.into_inner().expect(FITS)
            })),
            Format::Json => self.encoded.extend(threads::map(pieces, |piece| {
                let mut lines = Vec::new();
                each(piece, &mut |cells| {
                    serde_json::to_writer(&mut lines, &Object(&self.fields, cells)).expect(FITS);
                    lines.push(b'\n');
                });
                lines
            })),
        }
    }

    /// Writes the records so far to `out`.
    pub fn write(&mut self, out: &mut impl Write) -> io::Result<()> {
        let mut out = BufWriter::with_capacity(1 << 15, out);
        self.aligned.write(&mut out)?;
        self.encoded.drain(..).try_for_each(|piece| out.write_all(&piece))?;
        out.flush()
    }

    /// Writes the records so far to standard output.
    pub fn print(&mut self, session: &Session) -> Result<()> {
        session.make_way();
        match self.write(&mut io::stdout().lock()) {
            Err(error) if self.outlives_reader && error.kind() == io::ErrorKind::BrokenPipe => {
                Ok(())
            }
            written => written.context("standard output"),
        }
    }
}
