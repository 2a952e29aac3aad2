//! Answering a command's inputs as they are read.

use std::path::PathBuf;

use anyhow::{Context, Result};
use fisherline::Image;
use fisherline_io::{Table, TableOptions};

use super::{Answers, Classifier, Wanted};
use crate::input::{Finder, Origin, Outcome, Pictures, chunks, open_table};
use crate::session::Session;

const PROBABILITIES_AT_ONCE: usize = 1 << 20;

impl Classifier {
    /// Gives `sink` the answer for the subject of each image, a batch at a time and in order.
    pub fn answer_pictures(
        &self,
        pictures: &Pictures,
        finder: &Finder,
        wanted: Wanted,
        session: &Session,
        mut sink: impl FnMut(Vec<Outcome<Answers>>) -> Result<()>,
    ) -> Result<()> {
        const STAGE: &str = "recognising";
        let frame = self.frame().context("the model does not work on images")?;
        let subject = |origin: &Origin, image| -> Result<Image<'static>> {
            let image = finder.subject(origin, image, session)?;
            frame.check(&image)?;
            origin.note_padding(frame, &image, session);
            Ok(image)
        };
        if self.is_robust() {
            let answer =
                |origin: &Origin, image| self.answer_images(&[subject(origin, image)?], wanted);
            return pictures.process(STAGE, session, answer, sink);
        }
        // The other models give each image a lane of a vector, so one alone costs as much as many.
        pictures.process(STAGE, session, subject, |batch| {
            let images: Vec<_> =
                batch.iter().flat_map(|outcome| &outcome.result).map(Image::view).collect();
            let answers = self.answer_images(&images, wanted)?;
            let mut each = answers.iter().map(Answers::from);
            let answered = |Outcome { index, origin, result }: Outcome<Image>| Outcome {
                index,
                origin,
                result: result.map(|_| each.next().expect("every image was answered")),
            };
            sink(batch.into_iter().map(answered).collect())
        })
    }

    /// As [`answer_rows`](Self::answer_rows), in parts whose size does not grow with the classes.
    pub fn answer_in_parts(
        &self,
        table: &Table,
        wanted: Wanted,
    ) -> impl Iterator<Item = Result<Answers>> {
        let (rows, count) = (table.rows(), table.len());
        let step = (PROBABILITIES_AT_ONCE / self.classes().len().max(1)).max(1);
        (0..count).step_by(step).map(move |start| {
            self.check_form(table)?;
            self.answer_rows(rows.subrows(start, step.min(count - start)), wanted)
        })
    }

    /// Gives `sink` each table's name, the number of a row from 1, and the answers from that row
    /// on. A table that fails is named, and the rest go on.
    pub fn answer_tables(
        &self,
        paths: &[PathBuf],
        options: TableOptions,
        wanted: Wanted,
        session: &Session,
        mut sink: impl FnMut(&str, usize, &Answers) -> Result<()>,
    ) -> Result<()> {
        let options = self.matched(options);
        for path in paths {
            let (name, mut first) = (path.display().to_string(), 1);
            let reader = open_table(path, &options, session).map_err(|error| session.skip(error));
            'table: for table in reader.into_iter().flat_map(|reader| chunks(reader, session)) {
                let Ok(table) = table.map_err(|error| session.skip(error)) else { break };
                for answers in self.answer_in_parts(&table, wanted) {
                    let answers = answers.with_context(|| name.clone());
                    let Ok(answers) = answers.map_err(|error| session.skip(error)) else {
                        break 'table;
                    };
                    session.used(answers.len());
                    sink(&name, first, &answers)?;
                    first += answers.len();
                }
            }
        }
        Ok(())
    }
}
