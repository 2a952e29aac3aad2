//! The report of `eval` and `info`: one HTML file that needs no script, font or network.
//!
//! Each file here renders a section or two; [`chart`] and [`picture`] draw for all of them. maud
//! escapes every piece of text, and the page's policy forbids scripts and requests besides.

mod chart;
mod classes;
mod confidence;
mod detection;
mod examples;
mod flag;
mod model;
mod picture;
mod space;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::Result;
use fisherline::{Image, Label};
use fisherline_io::{ModelFile, write_file};
use maud::{DOCTYPE, Markup, PreEscaped, html};

pub use flag::ReportFlag;

use crate::evaluation::detection::Survey;
use crate::evaluation::metrics::Confusion;
use crate::output::{counted, printable};

/// What a report is about.
pub struct Report<'a> {
    pub model_name: &'a str,
    pub file: &'a ModelFile,
    /// The lines that `info` prints.
    pub facts: &'a [(String, String)],
    pub results: Option<Results<'a>>,
}

pub enum Results<'a> {
    Classification(Classification<'a>),
    Detection(Detections<'a>),
}

/// Reads the image of a sample or scene again. Only a few dozen are asked for.
pub type ImageAt<'a> = &'a dyn Fn(usize) -> Option<Image<'static>>;

/// A classifier's answers for labelled samples, of which there is at least one.
pub struct Classification<'a> {
    pub data_name: &'a str,
    pub classes: &'a [Label],
    pub truth: &'a [usize],
    /// The best class, even where the sample was rejected.
    pub predicted: &'a [usize],
    /// Samples × classes, row after row.
    pub probabilities: &'a [f64],
    pub confusion: &'a Confusion,
    /// How many samples were called unknown.
    pub rejected: usize,
    pub folds: Option<usize>,
    /// Samples × discriminant axes, row after row; empty if there are none.
    pub coordinates: &'a [f64],
    /// The share of each sample's pixels that were set aside; empty unless the model is robust.
    pub set_aside: &'a [f64],
    pub name: &'a dyn Fn(usize) -> String,
    pub image: ImageAt<'a>,
}

/// A detector's finds in photographs with known boxes.
pub struct Detections<'a> {
    pub data_name: &'a str,
    pub survey: &'a Survey,
    pub image: ImageAt<'a>,
}

impl Classification<'_> {
    fn len(&self) -> usize {
        self.truth.len()
    }

    fn probability(&self, sample: usize, class: usize) -> f64 {
        self.probabilities[sample * self.classes.len() + class]
    }

    /// The probability of the answer that was given.
    fn confidence(&self, sample: usize) -> f64 {
        self.probability(sample, self.predicted[sample])
    }

    fn is_right(&self, sample: usize) -> bool {
        self.truth[sample] == self.predicted[sample]
    }

    fn label(&self, class: usize) -> Markup {
        text(&self.classes[class])
    }
}

/// A part of the page, with a sentence or two on how to read it.
struct Section {
    title: &'static str,
    guide: Markup,
    body: Markup,
}

/// A headline figure: its value, and what it is.
type Figure = (String, String);

pub fn write(path: &Path, report: &Report) -> Result<()> {
    Ok(write_file(path, render(report).into_string().as_bytes())?)
}

fn render(report: &Report) -> Markup {
    let model = &report.file.model;
    let (subtitle, figures, mut sections) = match &report.results {
        Some(Results::Classification(results)) => {
            let confusion = results.confusion;
            let subtitle = html! {
                "Tested on " (counted(results.len(), "sample")) " from " b { (text(results.data_name)) }
                @if let Some(folds) = results.folds { ", by cross-validation in " (folds) " folds" }
            };
            let sections = vec![
                Some(classes::accuracy(results, confusion)),
                Some(classes::confusion(results, confusion)),
                examples::mistakes(results),
                examples::repairs(results, model),
                space::samples(results).or_else(|| model::centres(model)),
                Some(confidence::section(results)),
            ];
            (subtitle, classes::figures(results, confusion), sections)
        }
        Some(Results::Detection(results)) => {
            let subtitle = html! {
                "Tested on " (counted(results.survey.scenes.len(), "photograph")) " from "
                b { (text(results.data_name)) }
            };
            let (figures, sections) = detection::describe(results);
            (subtitle, figures, sections.map(Some).into())
        }
        None => (html! { "What this model has learnt" }, Vec::new(), vec![model::centres(model)]),
    };
    sections.push(model::features(report.file));
    sections.insert(if figures.is_empty() { 0 } else { sections.len() }, Some(facts(report.facts)));
    let sections: Vec<_> = sections.into_iter().flatten().collect();
    let anchor = |section: &Section| section.title.to_lowercase().replace(' ', "-");

    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy"
                    content="default-src 'none'; img-src data:; style-src 'unsafe-inline'";
                title { (printable(report.model_name)) " · fisherline" }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                header {
                    p.kicker { "fisherline · " (model.kind()) " model" }
                    h1 { (text(report.model_name)) }
                    p { (subtitle) }
                    dl.figures {
                        @for (value, meaning) in &figures { div { dt { (meaning) } dd { (value) } } }
                    }
                    nav { @for section in &sections { a href={ "#" (anchor(section)) } { (section.title) } } }
                }
                main {
                    @for section in &sections {
                        section id=(anchor(section)) {
                            h2 { (section.title) }
                            p.guide { (section.guide) }
                            (section.body)
                        }
                    }
                }
                footer { "Made by fisherline " (env!("CARGO_PKG_VERSION")) }
            }
        }
    }
}

fn facts(facts: &[(String, String)]) -> Section {
    let body = html! {
        dl.facts { @for (name, value) in facts { div { dt { (text(name)) } dd { (text(value)) } } } }
    };
    Section { title: "The model", guide: html! {}, body }
}

/// A user's text, which can neither hide characters nor turn the sentence around it backwards.
fn text(words: impl ToString) -> Markup {
    html! { bdi { (printable(&words.to_string())) } }
}

/// A share with one decimal, which is 0% or 100% only if it is exactly that.
fn percent(share: f64) -> String {
    match share {
        _ if share.is_nan() => "–".to_owned(),
        0.0 => "0%".to_owned(),
        1.0 => "100%".to_owned(),
        ..0.001 => "<0.1%".to_owned(),
        _ => format!("{:.1}%", (100.0 * share).min(99.9)),
    }
}
