//! `fisherline eval MODEL DATA`, for a detector.

use std::path::Path;

use anyhow::{Result, ensure};
use fisherline::detect::Detector;
use fisherline_io::{InputKind, ModelFile};

use super::Eval;
use crate::evaluation::detection::survey;
use crate::input::{Pictures, SAME_OBJECT};
use crate::output::facts;
use crate::report::{self, Detections, Report, Results};
use crate::session::Session;
use crate::usage::{refuse_flags, wrong_usage};

impl Eval {
    pub(super) fn score_detector(
        &self,
        detector: &Detector,
        file: &ModelFile,
        data: &Path,
        session: &Session,
    ) -> Result<()> {
        const REASON: &str = "applies to a classifier, and the model is a detector";
        refuse_flags(&self.labels, REASON)?;
        refuse_flags(&self.input.tables, REASON)?;
        refuse_flags(&self.rejection, REASON)?;
        if self.per_class || self.input.finder.detector.is_some() {
            wrong_usage!("--{} {REASON}", if self.per_class { "per-class" } else { "detector" });
        }
        let table = self.input.form.open(data)?;
        ensure!(
            table.kind() == InputKind::Boxes,
            "{}: a detector is measured on a table of boxes, with the header path,x,y,width,height",
            data.display()
        );
        let pictures = Pictures::with_boxes(
            table,
            self.boxes.images.as_deref(),
            &self.input.pictures,
            session,
        )?;
        self.report.check(self.named_files().chain(pictures.files()))?;
        let overlap = self.boxes.overlap.map_or(SAME_OBJECT, |share| share as f32);
        let survey =
            survey(detector, &self.input.finder.scan.options(), &pictures, overlap, session)?;

        if let Some(path) = &self.report.report {
            let results = Results::Detection(Detections {
                data_name: &data.display().to_string(),
                survey: &survey,
                image: &|index| pictures.load(index).ok(),
            });
            let model_name = &self.first.display().to_string();
            report::write(
                path,
                &Report { model_name, file, facts: &facts(file).lines(), results: Some(results) },
            )?;
        }
        survey.summary().print(session)
    }
}
