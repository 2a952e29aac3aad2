//! `fisherline eval`

mod detector;
mod folds;
mod model;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use fisherline::Image;
use fisherline_io::{Model, ModelFile, listed};
use serde::Serialize;

use crate::classifier::{Classifier, RejectionFlag};
use crate::evaluation::tally::Tally;
use crate::input::{InputFlags, LabelFlags};
use crate::output::facts;
use crate::report::{self, Report, ReportFlag, Results};
use crate::session::Session;
use crate::training::{ModelFlags, parse_share};
use crate::usage::{refuse_flags, wrong_usage};

/// Measure a model on labelled data, or cross-validate on it
#[derive(Args)]
#[command(override_usage = "\
fisherline eval [OPTIONS] <MODEL> <DATA>
       fisherline eval [OPTIONS] --folds <N> <DATA>")]
#[command(after_help = "\
Examples:
  fisherline eval objects.lda occluded --report report.html
  fisherline eval --folds 10 shapes.csv
  fisherline eval --folds 5 trials.csv --groups subject --method boosted
  fisherline eval finder.lda scenes.csv")]
pub struct Eval {
    /// Any model; with --folds, leave it out
    #[arg(value_name = "MODEL")]
    first: PathBuf,
    /// Labelled data, as for `train`; for a detector, a table of boxes
    #[arg(value_name = "DATA")]
    second: Option<PathBuf>,
    #[command(flatten)]
    report: ReportFlag,
    /// Give a record for each class in place of the summary
    #[arg(long)]
    per_class: bool,
    #[command(flatten)]
    rejection: RejectionFlag,
    #[command(flatten)]
    folds: FoldFlags,
    #[command(flatten)]
    boxes: BoxFlags,
    #[command(flatten)]
    labels: LabelFlags,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    model: ModelFlags,
}

#[derive(Args, Serialize)]
#[command(next_help_heading = "Cross-validation")]
struct FoldFlags {
    /// Divide DATA into N parts, and test each on a model trained on the others
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..))]
    folds: Option<u32>,
    /// Keep samples with the same value in this column, such as a subject's, in one fold
    #[arg(long, value_name = "COLUMN")]
    groups: Option<String>,
    /// Do not shuffle: each fold is an unbroken stretch of every class. For signals and video frames
    #[arg(long)]
    contiguous: bool,
}

#[derive(Args, Serialize)]
#[command(next_help_heading = "Scoring a detector")]
struct BoxFlags {
    /// The folder of the photographs that the table of boxes names [default: the table's]
    #[arg(long, value_name = "DIR")]
    images: Option<PathBuf>,
    /// The intersection over union at which a box is a hit [default: 0.3]
    #[arg(long, value_name = "SHARE", value_parser = parse_share)]
    overlap: Option<f64>,
}

/// The model and data of a classification, for its report.
struct Subject<'a> {
    model_name: &'a str,
    classifier: &'a Classifier,
    data: &'a Path,
    name: &'a dyn Fn(usize) -> String,
    image: &'a dyn Fn(usize) -> Option<Image<'static>>,
}

impl Eval {
    pub fn run(self, session: &Session) -> Result<()> {
        let data = match (&self.second, self.folds.folds) {
            (Some(data), None) => data,
            (None, Some(count)) => {
                refuse_flags(&self.boxes, "applies to a detector")?;
                return self.cross_validate(&self.first, count as usize, session);
            }
            (Some(_), Some(_)) => wrong_usage!("--folds trains its own models; give DATA alone"),
            (None, None) => wrong_usage!("give MODEL and DATA, or --folds N and DATA"),
        };
        refuse_flags(&self.folds, "needs --folds")?;
        refuse_flags(&self.model, "is for training, and needs --folds")?;
        let file = ModelFile::load(&self.first)?;
        if let Model::Detector(detector) = &file.model {
            return self.score_detector(detector, &file, data, session);
        }
        refuse_flags(&self.boxes, "applies to a detector")?;
        self.score_classifier(&Classifier { file }, data, session)
    }

    /// The files that the command line names.
    fn named_files(&self) -> impl Iterator<Item = PathBuf> {
        self.second.iter().chain([&self.first]).cloned().chain(self.input.files())
    }

    /// Writes the report, if one was asked for.
    fn write_report(&self, tally: &Tally, subject: &Subject) -> Result<()> {
        if let Some((path, samples)) = self.report.report.as_ref().zip(tally.samples.as_ref()) {
            let mut probabilities = Vec::new();
            for (done, sample) in (1..).zip(samples) {
                probabilities.extend(&sample.probabilities);
                probabilities.resize(done * tally.classes.len(), 0.0);
            }
            let results = Results::Classification(report::Classification {
                data_name: &subject.data.display().to_string(),
                classes: &tally.classes,
                truth: &samples.iter().map(|sample| sample.truth).collect::<Vec<_>>(),
                predicted: &samples.iter().map(|sample| sample.predicted).collect::<Vec<_>>(),
                probabilities: &probabilities,
                confusion: &tally.confusion,
                rejected: tally.rejected,
                folds: self.folds.folds.map(|count| count as usize),
                coordinates: &samples
                    .iter()
                    .flat_map(|sample| &sample.coordinates)
                    .copied()
                    .collect::<Vec<_>>(),
                set_aside: &samples
                    .iter()
                    .filter_map(|sample| sample.set_aside)
                    .collect::<Vec<_>>(),
                name: &|sample| (subject.name)(samples[sample].index),
                image: &|sample| (subject.image)(samples[sample].index),
            });
            let (model_name, file) = (subject.model_name, &subject.classifier.file);
            report::write(
                path,
                &Report { model_name, file, facts: &facts(file).lines(), results: Some(results) },
            )?;
        }
        Ok(())
    }

    fn print(&self, tally: &Tally, session: &Session) -> Result<()> {
        if !tally.strangers().is_empty() {
            let labels = listed(tally.strangers());
            session.notice(format_args!(
                "the model lacks these classes, which count as mistakes: {labels}"
            ));
        }
        if self.per_class {
            return tally.print_classes(session);
        }
        let skipped = Some(session.skipped()).filter(|&skipped| skipped > 0);
        tally
            .summary()
            .add("skipped", skipped)
            .add("folds", self.folds.folds.map(|count| count as usize))
            .print(session)?;
        tally.print_weakest(session)
    }
}
