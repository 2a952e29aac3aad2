//! `fisherline transform`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use fisherline::detect::Rectangle;
use fisherline::linalg::MatRef;
use fisherline_io::{write_npy, write_with};

use crate::classifier::{Classifier, Wanted};
use crate::destination::check_results;
use crate::input::{Finder, InputFlags, Labelling, Pictures, successes};
use crate::interrupt::{self, Deferred};
use crate::output::{Cell, Format, PLACE_FIELDS, Records, place_cells};
use crate::session::Session;

/// Write the discriminant coordinates of each image or row
#[derive(Args)]
#[command(after_help = "\
Examples:
  fisherline transform objects.lda test -o coordinates.csv
  fisherline transform shapes.lda more-shapes.csv -o coordinates.npy")]
pub struct Transform {
    /// A classifier, from `train`
    model: PathBuf,
    /// Images, folders, manifests, arrays, videos or tables; - reads paths of images, or a table,
    /// from standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The file to write: an array if it ends in .npy, JSON for .json or .jsonl, or else CSV
    /// [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    input: InputFlags,
}

struct Point<'a> {
    input: &'a str,
    /// The row or frame in the input.
    number: Option<usize>,
    /// The box on it, in a table of boxes.
    place: Option<&'a Rectangle>,
    coordinates: &'a [f64],
}

struct Job<'a> {
    command: &'a Transform,
    classifier: Classifier,
    pictures: Option<(Pictures, Finder)>,
    session: &'a Session,
}

impl Transform {
    pub fn run(self, session: &Session) -> Result<()> {
        let classifier = Classifier::load(&self.model)?;
        let open = |_| self.input.open_pictures(&self.inputs, Labelling::NoneByBox, session);
        let pictures = classifier.frame().map(open).transpose()?;
        let job = Job { command: &self, classifier, pictures, session };
        let Some(path) = &self.output else {
            return job.write_records(session.format, |records| records.print(session));
        };
        let images = job.pictures.iter().flat_map(|(pictures, _)| pictures.files());
        check_results(path, self.inputs.iter().cloned().chain(self.input.files()).chain(images))?;
        let ends_in = |ending| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending));
        match session.format {
            _ if ends_in("npy") => job.write_array(path),
            Format::Table if ends_in("json") || ends_in("jsonl") => {
                job.write_text(path, Format::Json)
            }
            Format::Table => job.write_text(path, Format::Csv),
            format => job.write_text(path, format),
        }
    }
}

impl Job<'_> {
    fn each_batch(&self, mut sink: impl FnMut(&[Point]) -> Result<()>) -> Result<()> {
        let Self { command, classifier, session, .. } = self;
        let Some((pictures, finder)) = &self.pictures else {
            let options = command.input.table_options()?;
            return classifier.answer_tables(
                &command.inputs,
                options,
                Wanted::COORDINATES,
                session,
                |name, first, answers| {
                    let points = (first..).zip(answers.iter()).map(|(row, answer)| Point {
                        input: name,
                        number: Some(row),
                        place: None,
                        coordinates: answer.coordinates,
                    });
                    sink(&points.collect::<Vec<_>>())
                },
            );
        };
        classifier.answer_pictures(pictures, finder, Wanted::COORDINATES, session, |batch| {
            let batch: Vec<_> = successes(batch).collect();
            let points = batch.iter().map(|(_, origin, answers)| Point {
                input: &origin.name,
                number: origin.frame,
                place: origin.boxes.first(),
                coordinates: answers.get(0).coordinates,
            });
            sink(&points.collect::<Vec<_>>())
        })
    }

    fn write_records(
        &self,
        format: Format,
        mut write: impl FnMut(&mut Records) -> Result<()>,
    ) -> Result<()> {
        let has_boxes = self.pictures.as_ref().is_some_and(|(all, _)| all.has_boxes_as_images());
        let counter = if self.pictures.is_some() { "frame" } else { "row" };
        let mut records = None;
        self.each_batch(|points| {
            let Some(Point { coordinates, .. }) = points.first() else { return Ok(()) };
            let axes = (1..=coordinates.len()).map(|axis| format!("ld{axis}"));
            let fields = ["input", counter].map(String::from).into_iter().chain(axes);
            let fields =
                fields.chain(PLACE_FIELDS.iter().filter(|_| has_boxes).map(|&name| name.into()));
            let records = records.get_or_insert_with(|| Records::new(format, fields));
            records.push_many(points.len(), |point, cells| {
                let Point { input, number, place, coordinates } = points[point];
                cells.extend([input.into(), number.into()]);
                cells.extend(coordinates.iter().copied().map(Cell::Number));
                if has_boxes {
                    cells.extend(place_cells(place));
                }
            });
            write(records)
        })
    }

    fn write_text(&self, path: &Path, format: Format) -> Result<()> {
        // Ctrl-C would otherwise leave the draft behind.
        let _deferred = Deferred::begin();
        let mut outcome = Ok(());
        let written = write_with(path, |mut file: &mut dyn Write| {
            let write = |records: &mut Records| {
                records.write(&mut file).with_context(|| path.display().to_string())
            };
            outcome = self
                .write_records(format, write)
                .and(interrupt::check())
                .and(self.session.require_results());
            // Only an error keeps the half-written file from taking the place of the old one.
            if outcome.is_ok() { Ok(()) } else { Err(io::ErrorKind::Other.into()) }
        });
        outcome.and(written.map_err(Into::into))
    }

    fn write_array(&self, path: &Path) -> Result<()> {
        let (mut values, mut rows) = (Vec::new(), 0);
        self.each_batch(|points| {
            rows += points.len();
            values.extend(points.iter().flat_map(|point| point.coordinates));
            Ok(())
        })?;
        ensure!(
            self.session.skipped() == 0,
            "{}: not written, because its rows would not match the inputs; a CSV file names them",
            path.display()
        );
        let columns = values.len().checked_div(rows).unwrap_or(0);
        Ok(write_npy(path, MatRef::from_row_major_slice(&values, rows, columns))?)
    }
}
