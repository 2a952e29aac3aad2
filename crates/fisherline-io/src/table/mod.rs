//! Tables of samples: delimited text, worksheets and arrays.
//!
//! Text passes through [`blocks`] (encoding, whole rows), [`cursor`] (cells), [`layout`] (titles
//! and the header), [`roles`] (features, labels, IDs) and [`parse`] (numbers). Manifests and
//! tables of boxes share the first three.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod blocks;
pub(crate) mod cells;
mod cursor;
mod header;
mod layout;
mod options;
mod parse;
pub(crate) mod places;
mod roles;
mod scan;
mod source;
mod text;
mod totals;
mod workbook;

use std::path::{Path, PathBuf};

pub use cells::{DecimalMark, find_class};
use fisherline::Targets;
use fisherline::exact::SampleForm;
use fisherline::linalg::{MatRef, memory};
pub(crate) use layout::{LABEL_NAMES, Layout};
pub use options::{ModelColumns, TableOptions, Target};
pub use places::ColumnPlaces;
pub(crate) use source::{Head, Row, Source};
use text::TextTable;

use crate::array::ArrayTable;
use crate::error::{At, notices_at};
use crate::{Cause, Input, Result};

/// Some or all of the samples of a table.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// The features, sample after sample. All are finite.
    pub values: Vec<f64>,
    /// Features in a sample.
    pub width: usize,
    /// The labels, if they were asked for.
    pub targets: Option<Targets>,
    /// The groups, if they were asked for.
    pub groups: Option<Targets>,
    /// The weights, if they were asked for. None is negative.
    pub weights: Option<Vec<f64>>,
    /// What the samples were flattened from, if they come from an array of three axes or more.
    pub form: Option<SampleForm>,
}

impl Table {
    /// The number of samples.
    pub fn len(&self) -> usize {
        self.values.len().checked_div(self.width).unwrap_or(0)
    }

    /// Whether there is no sample.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The features as a matrix with a row for each sample.
    pub fn rows(&self) -> MatRef<'_, f64> {
        MatRef::from_row_major_slice(&self.values, self.len(), self.width)
    }

    fn append(&mut self, later: Self) {
        self.values.extend(later.values);
        self.form = later.form;
        for (all, more) in [(&mut self.targets, later.targets), (&mut self.groups, later.groups)] {
            if let Some(more) = more {
                let all = all.get_or_insert_default();
                let codes: Vec<_> =
                    more.classes.iter().map(|label| all.classes.insert(label) as u32).collect();
                all.codes.extend(more.codes.iter().map(|&code| codes[code as usize]));
            }
        }
        if let Some(more) = later.weights {
            self.weights.get_or_insert_default().extend(more);
        }
    }
}

/// How many values a chunk has room for: enough rows to be worth the fixed cost of a model's
/// update, which grows with the square of the width, but no more than 64 MiB. Small chunks reuse
/// their memory, and fresh memory takes as long to map as to fill.
pub(crate) fn chunk_values(width: usize) -> usize {
    (512 * width).clamp(1 << 17, 1 << 23)
}

/// What is known of a table before its samples are read.
pub(crate) struct Outline {
    pub width: usize,
    pub names: Option<Vec<String>>,
    pub target: Option<String>,
    pub places: Option<ColumnPlaces>,
    pub notices: Vec<String>,
}

enum Samples {
    Text(Box<TextTable>),
    Array(Box<ArrayTable>),
    Finished,
}

/// Reads a CSV, TSV, xlsx, `.npy` or `.npz` file as chunks of samples, none of them empty.
///
/// Text and uncompressed arrays are streamed in constant memory. The first error is the last item.
pub struct TableReader {
    path: PathBuf,
    outline: Outline,
    samples: Samples,
    has_yielded: bool,
}

impl TableReader {
    /// Works out the table's layout and the role of each column from its first rows.
    pub fn open(path: impl AsRef<Path>, options: &TableOptions) -> Result<Self> {
        Self::from_input(Input::unexamined(path.as_ref(), options), options)
    }

    /// As [`open`](Self::open), for a file that has been looked at.
    pub fn from_input(mut input: Input, options: &TableOptions) -> Result<Self> {
        let mut open = || -> Result<_, Cause> {
            Ok(if input.is_array()? {
                let (table, outline) = ArrayTable::open(&input.path, options)?;
                (Samples::Array(table.into()), outline)
            } else {
                let (source, head) = input.take_rows()?;
                let (table, outline) = TextTable::open(source, head, options)?;
                (Samples::Text(table.into()), outline)
            })
        };
        let (samples, mut outline) = open().at(&input.path)?;
        let path = input.path;
        outline.notices = notices_at(&path, outline.notices);
        Ok(Self { path, outline, samples, has_yielded: false })
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.outline.width
    }

    /// The names of the features, if the table has a header.
    pub fn columns(&self) -> Option<&[String]> {
        self.outline.names.as_deref()
    }

    /// The name of the column of labels, if there is one with a name.
    pub fn target(&self) -> Option<&str> {
        self.outline.target.as_deref()
    }

    /// Where the labels and the columns left out are, if the table is read without a model.
    pub fn places(&self) -> Option<&ColumnPlaces> {
        self.outline.places.as_ref()
    }

    /// What the user should know about how the table is read. Each names the file.
    pub fn notices(&self) -> &[String] {
        &self.outline.notices
    }

    /// How much of the table has been yielded, from 0 to 1. It stays 0 until a pipe ends.
    pub fn share_read(&self) -> f64 {
        match &self.samples {
            Samples::Text(table) => table.share_read(),
            Samples::Array(table) => table.share_read(),
            Samples::Finished => 1.0,
        }
    }

    /// Reads the remaining samples into one table.
    pub fn read_all(&mut self) -> Result<Table> {
        let mut table = Table { width: self.width(), ..Table::default() };
        let start = self.share_read();
        while let Some(chunk) = self.next().transpose()? {
            // Growing step by step would copy the values again, and map their pages one by one.
            if table.is_empty() && self.share_read() > start {
                let chunks = (1.0 - start) / (self.share_read() - start);
                table.values = memory::room((1.02 * chunks * chunk.values.len() as f64) as usize);
            }
            table.append(chunk);
        }
        Ok(table)
    }

    fn next_chunk(&mut self) -> Result<Option<Table>, Cause> {
        loop {
            let chunk = match &mut self.samples {
                Samples::Text(table) => table.next()?,
                Samples::Array(table) => table.next()?,
                Samples::Finished => return Ok(None),
            };
            match chunk {
                Some(chunk) if chunk.is_empty() => {}
                None if !self.has_yielded => return Err("the table has no rows".into()),
                chunk => return Ok(chunk),
            }
        }
    }
}

impl Iterator for TableReader {
    type Item = Result<Table>;

    fn next(&mut self) -> Option<Result<Table>> {
        let chunk = self.next_chunk().at(&self.path).transpose();
        match chunk {
            Some(Ok(_)) => self.has_yielded = true,
            _ => self.samples = Samples::Finished,
        }
        chunk
    }
}
