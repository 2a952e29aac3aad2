//! What a model looks at: its axes or features, as pictures or as loadings.

use fisherline::Image;
use fisherline::boost::BoostedLda;
use fisherline_io::{Model, ModelFile};
use maud::{Markup, html};

use super::picture::{THUMBNAIL, embed, signed, signed_from_grey};
use super::{Section, percent, space, text};
use crate::draw::Canvas;
use crate::output::counted;

const PICTURES: usize = 12;
/// Loadings are shown for so many axes, and so many columns of each.
const AXES: usize = 4;
const COLUMNS: usize = 10;

pub(super) fn centres(model: &Model) -> Option<Section> {
    match model {
        Model::Exact(_) | Model::Boosted(_) | Model::Detector(_) => space::centres(&[], &[]),
    }
}

/// The repaired image and its mask, if the model is one that repairs.
pub(super) fn restore(_model: &Model, _input: &Image) -> Option<(Image<'static>, Vec<bool>)> {
    None
}

pub(super) fn features(file: &ModelFile) -> Option<Section> {
    match &file.model {
        Model::Exact(_) => None,
        Model::Boosted(model) => Some(boosted(model, file.columns.as_deref())),
        Model::Detector(detector) => {
            let rounds = (0..detector.rounds())
                .map(|round| round_picture(round, &detector.feature_picture(round)));
            Some(boosted_pictures(rounds, detector.rounds()))
        }
    }
}

fn round_picture(round: usize, picture: &Image) -> (String, Canvas) {
    (format!("Round {}", round + 1), signed_from_grey(picture))
}

fn boosted(model: &BoostedLda, names: Option<&[String]>) -> Section {
    if let Some(frame) = model.frame() {
        let importance =
            ("All rounds".to_owned(), signed(&model.importances(), frame.shape().width));
        let rounds = (0..model.rounds())
            .map_while(|round| Some(round_picture(round, &model.feature_picture(round)?)));
        return boosted_pictures([importance].into_iter().chain(rounds), model.rounds());
    }
    let body = html! {
        div.charts {
            (bars(html! { "Importance " small { "over " (counted(model.rounds(), "round")) } }, &model.importances(), names, percent))
            @for round in 0..model.rounds().min(AXES - 1) {
                (bars(html! { "Round " (round + 1) }, &model.loadings(round), names, loading))
            }
        }
    };
    let guide = html! {
        "The columns that the model relies on most, and the weights of the standardised columns in \
         its first rounds."
    };
    Section { title: "Boosted features", guide, body }
}

fn boosted_pictures(pictures: impl Iterator<Item = (String, Canvas)>, rounds: usize) -> Section {
    let guide = html! {
        "What the first of its " (counted(rounds, "round")) " look at. Strokes are edges; "
        span.wrong { "orange" } " and " span.right { "blue" } " pull in opposite directions."
    };
    Section { title: "Boosted features", guide, body: gallery(pictures) }
}

fn gallery(pictures: impl Iterator<Item = (String, Canvas)>) -> Markup {
    html! {
        div.gallery.compact { @for (caption, canvas) in pictures.take(PICTURES) {
            figure { (embed(&canvas, THUMBNAIL, &caption)) figcaption { (caption) } }
        } }
    }
}

fn loading(weight: f64) -> String {
    format!("{weight:.2}").replace('-', "−")
}

/// The largest of `values`, one for each column, as bars.
fn bars(
    caption: Markup,
    values: &[f64],
    names: Option<&[String]>,
    show: fn(f64) -> String,
) -> Markup {
    let mut columns: Vec<_> = (0..values.len()).filter(|&column| values[column] != 0.0).collect();
    columns.sort_by(|&left, &right| values[right].abs().total_cmp(&values[left].abs()));
    let name = |column: usize| names.and_then(|names| names.get(column)).cloned();
    html! {
        figure {
            figcaption { (caption) }
            table.bars { @for &column in columns.iter().take(COLUMNS) {
                @let length = 100.0 * (values[column] / values[columns[0]]).abs();
                tr {
                    th scope="row" { (text(name(column).unwrap_or_else(|| format!("column {}", column + 1)))) }
                    td.number { (show(values[column])) }
                    td.track { i.positive[values[column] > 0.0] style={ "width:" (format!("{length:.0}")) "%" } {} }
                }
            } }
            @if columns.len() > COLUMNS { small { "and " (counted(columns.len() - COLUMNS, "lesser column")) } }
        }
    }
}
