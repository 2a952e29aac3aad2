//! What there is to say about a model.

use fisherline::Label;
use fisherline_io::{Model, ModelFile};
use serde::Serialize;
use serde_json::Value;

use super::{Cell, Summary};
use crate::classifier::{classes_of, column_count, picture_frame};

/// The samples, or their weight, in each class; empty for a model that does not keep count.
pub fn class_counts(model: &Model) -> Vec<usize> {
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
        // No prediction depends on `centred`, and no flag sets it.
        if !["size", "colour", "rounds", "window", "centred"].contains(&name.as_str()) {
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
