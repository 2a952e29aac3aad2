//! `fisherline learn`

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use fisherline::{Label, Targets};
use fisherline_io::{TableOptions, Target};

use crate::classifier::{Classifier, note_lookalikes};
use crate::input::{InputFlags, LabelFlags, chunks, open_table};
use crate::interrupt::{self, Deferred};
use crate::output::{Cell, PictureRecords, Summary, counted};
use crate::session::Session;
use crate::training::Lessons;
use crate::usage::WrongUsage;

/// Teach a model more, new classes included
#[derive(Args)]
#[command(after_help = "\
The model is saved once, at the end. Ctrl-C saves what has been learnt so far.

Examples:
  fisherline learn objects.lda stream
  fisherline learn objects.lda strangers/1.png strangers/2.png --label toadstool
  fisherline learn photos.lda clip.mp4 --label mug --every 10 --detector finder.lda
  fisherline learn shapes.lda more-shapes.csv")]
pub struct Learn {
    /// A robust or exact model, which is changed in place
    model: PathBuf,
    /// Labelled data, as for `train`. With --label also images, videos, or - to read paths from
    /// standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// The class of everything in DATA
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    #[arg(allow_negative_numbers = true, conflicts_with_all = ["label_pattern", "target"])]
    label: Option<String>,
    #[command(flatten)]
    labels: LabelFlags,
    #[command(flatten)]
    input: InputFlags,
}

/// What one run has taught.
struct Taught {
    samples: usize,
    /// The mean share of pixels that a robust model distrusted.
    set_aside: Option<f64>,
    /// The last image or row.
    last: String,
    /// Each image has had a record of its own, so a summary would be out of place.
    itemised: bool,
}

impl Learn {
    pub fn run(self, session: &Session) -> Result<()> {
        let (mut classifier, lock) = Classifier::load_to_change(&self.model, session)?;
        let classes_before = classifier.classes().clone();
        let _deferred = Deferred::begin();
        let (taught, noun) = match classifier.frame() {
            Some(_) => (self.on_pictures(&mut classifier, session), "image"),
            None => (self.on_tables(&mut classifier, session), "row"),
        };
        let taught = taught.map_err(|error| self.explained(error))?;
        let (name, interrupted) = (self.model.display(), interrupt::requested());
        if taught.samples == 0 {
            if interrupted {
                session.say(format_args!(
                    "interrupted before anything was learnt; {name} is as it was"
                ));
                Err(fisherline::Error::Interrupted)?;
            }
            return Err(session.nothing_usable());
        }
        classifier.settle().map_err(|error| self.explained(error))?;
        lock.save(&classifier.file)?;
        note_lookalikes(classifier.classes(), &classes_before, session);
        let amount = counted(taught.samples, noun);
        if interrupted {
            let last = &taught.last;
            session.say(format_args!(
                "interrupted; saved {amount} in {name}, up to and including {last}"
            ));
            Err(fisherline::Error::Interrupted)?;
        }
        if taught.itemised {
            session.notice(format_args!("saved {amount} in {name}"));
            return Ok(());
        }
        let classes = classifier.classes().len();
        let mut summary = Summary::default();
        summary.add("model", name.to_string()).add("learnt", taught.samples);
        summary.add("set_aside", taught.set_aside.map(Cell::Share));
        summary.add("classes", classes).add("new_classes", classes - classes_before.len());
        summary.print_after_saving(session);
        Ok(())
    }

    /// Priors were set by `train`, and are no flag of this command.
    fn explained(&self, error: anyhow::Error) -> anyhow::Error {
        let Some(fisherline::Error::Setting { name: "priors", .. }) = error.downcast_ref() else {
            return error;
        };
        let message = format!(
            "{}: it has fixed priors, one for each class, so it cannot learn a new class; train it \
             again with `--priors equal` or without priors",
            self.model.display()
        );
        WrongUsage(message).into()
    }

    fn given_label(&self) -> Option<Label> {
        self.label.as_deref().map(Label::from)
    }

    fn on_pictures(&self, classifier: &mut Classifier, session: &Session) -> Result<Taught> {
        let labelling = self.labels.for_pictures(self.given_label(), None)?;
        let (pictures, finder) = self.input.open_pictures(&self.data, labelling, session)?;
        let itemised = pictures.reads_lines();
        let mut records = PictureRecords::new(session, &pictures, ["label", "set_aside"], true);
        let mut lessons = Lessons::new(classifier, &finder, session);
        let reader = lessons.reader();
        pictures.process("learning", session, reader, |batch| {
            let learnt = lessons.learn(batch);
            if !itemised {
                return Ok(());
            }
            records.print(learnt, |_, set_aside| {
                Ok(vec![vec![self.label.as_deref().into(), set_aside.map(Cell::Share).into()]])
            })
        })?;
        Ok(Taught {
            samples: lessons.count,
            set_aside: lessons.mean_set_aside(),
            last: lessons.last,
            itemised,
        })
    }

    fn on_tables(&self, classifier: &mut Classifier, session: &Session) -> Result<Taught> {
        let mut options =
            self.labels.for_tables(classifier.matched(self.input.table_options()?))?;
        if self.label.is_some() {
            options = TableOptions { target: Target::None, ..options };
        }
        let mut taught =
            Taught { samples: 0, set_aside: None, last: String::new(), itemised: false };
        for path in &self.data {
            let mut rows = 0;
            for table in chunks(open_table(path, &options, session)?, session) {
                let mut table = table?;
                if let Some(label) = self.given_label() {
                    table.targets =
                        Some(Targets { classes: vec![label].into(), codes: vec![0; table.len()] });
                }
                classifier.learn_table(&table).with_context(|| path.display().to_string())?;
                rows += table.len();
                taught.last = format!("row {rows} of {}", path.display());
            }
            taught.samples += rows;
        }
        Ok(taught)
    }
}
