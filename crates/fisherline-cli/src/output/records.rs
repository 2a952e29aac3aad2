//! A stream of results with the same fields.

use std::io::{self, Write};

use anyhow::{Context, Result};
use serde::{Serialize, Serializer};

use super::aligned::Aligned;
use super::{Cell, Format};
use crate::session::Session;

enum Encoder {
    Table(Aligned),
    Csv(Box<csv::Writer<Vec<u8>>>, csv::ByteRecord),
    Json,
}

/// Collects records, and writes them a batch at a time.
pub struct Records {
    fields: Vec<String>,
    encoder: Encoder,
    pending: Vec<u8>,
    outlives_reader: bool,
}

/// A record as a JSON object, in the order of its fields.
pub(super) struct Object<'a, K>(pub &'a [K], pub &'a [Cell<'a>]);

impl<K: Serialize> Serialize for Object<'_, K> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().zip(self.1).filter(|(_, cell)| **cell != Cell::Absent))
    }
}

impl Records {
    pub fn new(format: Format, fields: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let fields: Vec<String> = fields.into_iter().map(Into::into).collect();
        let encoder = match format {
            Format::Table => Encoder::Table(Aligned::new(&fields)),
            Format::Csv => {
                Encoder::Csv(csv::Writer::from_writer(Vec::new()).into(), <_>::default())
            }
            Format::Json => Encoder::Json,
        };
        let mut records = Self { fields, encoder, pending: Vec::new(), outlives_reader: false };
        if format == Format::Csv {
            let header: Vec<_> = records.fields.iter().cloned().map(Cell::from).collect();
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
        if let Encoder::Table(table) = &mut self.encoder {
            for text in texts.into_iter().map(|text| text.to_string()) {
                fields.iter().for_each(|field| table.reserve(field, &text));
            }
        }
    }

    /// Adds a record, with a cell for each field.
    pub fn push(&mut self, cells: &[Cell]) {
        assert_eq!(cells.len(), self.fields.len());
        match &mut self.encoder {
            Encoder::Table(table) => table.push(cells),
            Encoder::Csv(writer, record) => {
                record.clear();
                cells.iter().for_each(|cell| cell.push_to(record));
                writer.write_byte_record(record).expect("memory takes any record");
            }
            Encoder::Json => {
                serde_json::to_writer(&mut self.pending, &Object(&self.fields, cells))
                    .expect("memory takes any record");
                self.pending.push(b'\n');
            }
        }
    }

    /// Writes the records so far to `out`.
    pub fn write(&mut self, out: &mut impl Write) -> io::Result<()> {
        match &mut self.encoder {
            Encoder::Table(table) => table.write(&mut self.pending)?,
            Encoder::Csv(writer, _) => {
                let full = std::mem::replace(&mut **writer, csv::Writer::from_writer(Vec::new()));
                self.pending = full.into_inner().map_err(|error| error.into_error())?;
            }
            Encoder::Json => {}
        }
        let written = out.write_all(&self.pending).and_then(|()| out.flush());
        self.pending.clear();
        written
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
