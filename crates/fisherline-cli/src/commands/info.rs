//! `fisherline info`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use fisherline_io::ModelFile;

use crate::classifier::Classifier;
use crate::output::{Cell, Records, class_counts, facts};
use crate::report::{self, Report, ReportFlag};
use crate::session::Session;

/// Describe a model
#[derive(Args)]
#[command(after_help = "\
Examples:
  fisherline info objects.lda
  fisherline info finder.lda --report finder.html")]
pub struct Info {
    /// Any model
    model: PathBuf,
    #[command(flatten)]
    report: ReportFlag,
    /// Give a record for each class in place of the summary
    #[arg(long)]
    per_class: bool,
}

impl Info {
    pub fn run(self, session: &Session) -> Result<()> {
        let file = ModelFile::load(&self.model)?;
        self.report.check([&self.model])?;
        if let Some(path) = &self.report.report {
            let (model_name, facts) = (&self.model.display().to_string(), &facts(&file).lines());
            report::write(path, &Report { model_name, file: &file, facts, results: None })?;
        }
        if !self.per_class {
            return facts(&file).print(session);
        }
        let classifier = Classifier::check(file, &self.model)?;
        let counts = class_counts(&classifier.file.model);
        let mut records = Records::new(session.format, ["class", "samples"]);
        for (class, label) in classifier.classes().iter().enumerate() {
            records.push(&[Cell::Label(label), counts.get(class).copied().into()]);
        }
        records.print(session)
    }
}
