//! What a model looks at: its axes or features, as pictures or as loadings.

use fisherline::boost::BoostedLda;
use fisherline::discriminant::Discriminant;
use fisherline::preprocess::Frame;
use fisherline::{ExactLda, Image, RobustLda, Shape};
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
    let (classes, centres) = match model {
        Model::Exact(model) => (model.classes(), model.discriminant().ok()?.centres.transpose()),
        Model::Robust(model) => (model.classes(), model.class_centres().ok()?),
        Model::Boosted(_) | Model::Detector(_) => return None,
    };
    let coordinates = centres.row_iter().flat_map(|centre| centre.iter().copied());
    space::centres(classes, &coordinates.collect::<Vec<_>>())
}

/// `None` for a model that has no axes yet, having seen only one class.
pub(super) fn features(file: &ModelFile) -> Option<Section> {
    let names = file.columns.as_deref();
    match &file.model {
        Model::Exact(model) => exact(model, file.frame.as_ref().map(Frame::shape), names),
        Model::Robust(model) => robust(model, names),
        Model::Boosted(model) => Some(boosted(model, names)),
        Model::Detector(detector) => {
            let rounds = (0..detector.rounds())
                .map(|round| round_picture(round, &detector.feature_picture(round)));
            Some(boosted_pictures(rounds, detector.rounds()))
        }
    }
}

fn exact(model: &ExactLda, shape: Option<Shape>, names: Option<&[String]>) -> Option<Section> {
    let Discriminant { axes, eigenvalues, .. } = model.discriminant().ok()?;
    let axes = axes.col_iter().map(|axis| axis.iter().copied().collect::<Vec<_>>());
    if let Some(shape) = shape.filter(|shape| shape.samples() == model.features()) {
        let by_pixel =
            |axis: Vec<f64>| axis.chunks(shape.channels).map(|pixel| pixel.iter().sum()).collect();
        return axis_pictures(axes.map(by_pixel), eigenvalues, shape.width);
    }
    let statistics = model.statistics();
    let spreads = statistics
        .within_diagonal()
        .into_iter()
        .map(|sum| (sum / statistics.total_weight()).sqrt());
    let spreads: Vec<_> = spreads.collect();
    // A column that never varies within a class has no spread but for that of the class means.
    let means = statistics.means();
    let unit = |column: usize| match spreads[column] {
        0.0 => means.row(column).max().unwrap_or(0.0) - means.row(column).min().unwrap_or(0.0),
        spread => spread,
    };
    let standardised =
        |axis: Vec<f64>| (0..axis.len()).map(|column| axis[column] * unit(column)).collect();
    let guide = "The weight of each column, in units of its spread within a class, so that columns \
                 can be compared.";
    axis_loadings(axes.map(standardised), eigenvalues, names, guide)
}

fn robust(model: &RobustLda, names: Option<&[String]>) -> Option<Section> {
    let (shape, eigenvalues) = (model.frame().shape(), model.eigenvalues().ok()?);
    let by_pixel = |axis: Vec<f32>| {
        let sum = |pixel: usize| axis[pixel..].iter().step_by(shape.pixels()).sum::<f32>().into();
        (0..shape.pixels()).map(sum).collect()
    };
    let axes = model.axes().ok()?.into_iter().map(by_pixel);
    match shape.height {
        1 => axis_loadings(axes, eigenvalues, names, "The weight of each column."),
        _ => axis_pictures(axes, eigenvalues, shape.width),
    }
}

/// The name of each axis, and its share of the variance between classes.
fn axis_captions(eigenvalues: &[f64]) -> impl Iterator<Item = (String, String)> {
    let total: f64 = eigenvalues.iter().sum();
    (1..)
        .zip(eigenvalues)
        .map(move |(number, value)| (format!("Axis {number}"), percent(value / total)))
}

const SHARES: &str = "Beside each axis is its share of what separates the classes.";

fn axis_pictures(
    axes: impl Iterator<Item = Vec<f64>>,
    eigenvalues: &[f64],
    width: usize,
) -> Option<Section> {
    let pictures = axis_captions(eigenvalues).zip(axes);
    let body = gallery(
        pictures.map(|((name, share), axis)| (format!("{name} · {share}"), signed(&axis, width))),
    );
    let guide = html! {
        "Light on an " span.wrong { "orange" } " pixel moves an image up the axis, and on a "
        span.right { "blue" } " one down. " (SHARES)
    };
    (!eigenvalues.is_empty()).then_some(Section { title: "Discriminant axes", guide, body })
}

fn axis_loadings(
    axes: impl Iterator<Item = Vec<f64>>,
    eigenvalues: &[f64],
    names: Option<&[String]>,
    guide: &str,
) -> Option<Section> {
    let body = html! {
        div.charts { @for ((name, share), axis) in axis_captions(eigenvalues).zip(axes).take(AXES) {
            (bars(html! { (name) " " small { (share) } }, &axis, names, loading))
        } }
    };
    let guide = html! { (guide) " " (SHARES) };
    (!eigenvalues.is_empty()).then_some(Section { title: "Discriminant axes", guide, body })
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
                (bars(html! { "Round " (round + 1) }, &model.loadings(round).unwrap_or_default(), names, loading))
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
