//! `fisherline info`

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use fisherline::Label;
use fisherline_io::{Model, ModelFile};
use serde::Serialize;
use serde_json::Value;

use crate::classifier::{Classifier, classes_of, column_count, picture_frame};
use crate::destination::check_report;
use crate::output::{Cell, Records, Summary};
use crate::report::{self, Report};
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

#[derive(Args)]
pub struct ReportFlag {
    /// Also write a page of charts and pictures, which needs no network
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
}

impl ReportFlag {
    pub fn check(&self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
        self.report.as_deref().map_or(Ok(()), |path| check_report(path, inputs))
    }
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

/// The samples, or their weight, in each class; empty for a model that does not keep count.
fn class_counts(model: &Model) -> Vec<usize> {
    match model {
        Model::Robust(model) => model.class_counts().iter().map(|&count| count as usize).collect(),
        Model::Exact(model) => {
            model.statistics().weights().iter().map(|weight| weight.round() as usize).collect()
        }
        Model::Boosted(_) | Model::Detector(_) => Vec::new(),
    }
}

/// What `info` says of a model, and a report repeats.
pub fn facts(file: &ModelFile) -> Summary<'static> {
    let mut summary = Summary::default();
    summary.add("kind", file.model.kind());
    let classes = classes_of(&file.model);
    summary.add("classes", classes.map(|classes| classes.len()));
    summary.add("labels", classes.map(|classes| Cell::List(classes.to_vec())));
    summary.add("images", picture_frame(file).map(|frame| frame.shape().to_string()));
    summary.add("columns", column_count(file));
    let names = file.columns.as_ref().map(|names| names.iter().cloned().map(Label::from).collect());
    summary.add("column_names", names.map(Cell::List)).add("target", file.target.clone());
    match &file.model {
        Model::Robust(model) => {
            summary.add("samples", class_counts(&file.model).iter().sum::<usize>());
            summary
                .add("components", model.components())
                .add("exemplars_kept", model.exemplar_count());
            add_settings(&mut summary, model.settings());
        }
        Model::Exact(model) => {
            summary.add("samples", model.samples() as usize);
            summary.add("rows_held", Some(model.rows_held()).filter(|&rows| rows > 0));
            summary.add("shrinkage_intensity", model.shrinkage_intensity().ok().map(Cell::Number));
            add_settings(&mut summary, model.settings());
        }
        Model::Boosted(model) => {
            add_settings(summary.add("rounds", model.rounds()), model.settings())
        }
        Model::Detector(model) => {
            let ((width, height), (positives, backgrounds)) = (model.window(), model.trained_on());
            summary.add("window", format!("{width}×{height}")).add("rounds", model.rounds());
            summary.add("positives", positives).add("backgrounds", backgrounds);
            add_settings(&mut summary, model.settings());
        }
    }
    summary
}

/// Adds each setting that was not left open and that the facts so far do not show.
fn add_settings(summary: &mut Summary, settings: &impl Serialize) {
    let Ok(Value::Object(settings)) = serde_json::to_value(settings) else { return };
    for (name, value) in settings {
        if !["size", "colour", "rounds", "window"].contains(&name.as_str()) {
            add_setting(summary, &name, value);
        }
    }
}

fn add_setting(summary: &mut Summary, name: &str, value: Value) {
    match value {
        Value::Null => {}
        // A choice that has settings of its own, or a group of settings.
        Value::Object(parts) => {
            for (part, value) in parts {
                if value.is_object() {
                    summary.add(name, part);
                    add_setting(summary, name, value);
                } else {
                    add_setting(summary, &format!("{name}_{part}"), value);
                }
            }
        }
        value => {
            summary.add(name, Cell::Setting(value));
        }
    }
}
