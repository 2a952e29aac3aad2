//! Single samples: the worst mistakes, and what was set aside and repaired.

use std::collections::HashMap;

use fisherline::robust::Restoration;
use fisherline_io::Model;
use maud::{Markup, html};

use super::picture::{THUMBNAIL, embed, thumbnail};
use super::{Classification, Section, percent, text};
use crate::draw::Canvas;
use crate::output::counted;

const MISTAKES: usize = 12;
const REPAIRS: usize = 6;

/// The `count` samples of highest `score`, but every class has a turn before any has another.
fn varied(
    results: &Classification,
    samples: impl Iterator<Item = usize>,
    score: impl Fn(usize) -> f64,
    count: usize,
) -> Vec<usize> {
    let mut samples: Vec<_> = samples.collect();
    samples.sort_by(|&left, &right| score(right).total_cmp(&score(left)));
    let mut turns = HashMap::new();
    let mut with_turn = |sample: usize| {
        let turn = turns.entry(results.truth[sample]).or_insert(0);
        *turn += 1;
        (*turn, sample)
    };
    let mut queue: Vec<_> = samples.into_iter().map(&mut with_turn).collect();
    queue.sort_by_key(|&(turn, _)| turn);
    queue.into_iter().take(count).map(|(_, sample)| sample).collect()
}

fn verdict(results: &Classification, sample: usize) -> Markup {
    html! {
        b { (results.label(results.truth[sample])) }
        @if results.is_right(sample) { span.right { " recognised" } }
        @else { " taken for " b.wrong { (results.label(results.predicted[sample])) } }
    }
}

pub(super) fn mistakes(results: &Classification) -> Option<Section> {
    let mut wrong: Vec<_> =
        (0..results.len()).filter(|&sample| !results.is_right(sample)).collect();
    let truth_had = |sample: usize| results.probability(sample, results.truth[sample]);
    let order = |&left: &usize, &right: &usize| {
        (results.confidence(right).total_cmp(&results.confidence(left)))
            .then_with(|| truth_had(left).total_cmp(&truth_had(right)))
            .then(left.cmp(&right))
    };
    let last = wrong.len().min(MISTAKES).checked_sub(1)?;
    wrong.select_nth_unstable_by(last, order);
    wrong[..last].sort_by(order);
    let worst = &wrong[..=last];
    let images: Vec<_> = worst.iter().map(|&sample| (results.image)(sample)).collect();
    let body = html! {
        @if images.iter().any(Option::is_some) {
            div.gallery { @for (&sample, image) in worst.iter().zip(&images) { figure {
                @if let Some(image) = image { (thumbnail(image, "The misclassified image")) }
                figcaption {
                    (verdict(results, sample)) " at " (percent(results.confidence(sample)))
                    small { (text((results.name)(sample))) }
                }
            } } }
        } @else {
            table {
                thead { tr { th { "Sample" } th { "True class" } th { "Taken for" } th.number { "Probability" } } }
                tbody { @for &sample in worst { tr {
                    td { (text((results.name)(sample))) }
                    td { (results.label(results.truth[sample])) }
                    td.wrong { (results.label(results.predicted[sample])) }
                    td.number { (percent(results.confidence(sample))) }
                } } }
            }
        }
    };
    let guide = html! {
        @if wrong.len() > worst.len() {
            "The " (worst.len()) " of " (counted(wrong.len(), "mistake")) " that were made with the most confidence."
        } @else { "Every mistake, the most confident first." }
        " Wrong labels in the data tend to turn up here."
    };
    Some(Section { title: "Worst mistakes", guide, body })
}

pub(super) fn repairs(results: &Classification, model: &Model) -> Option<Section> {
    let Model::Robust(model) = model else { return None };
    let set_aside = results.set_aside;
    let occluded = (0..set_aside.len()).filter(|&sample| set_aside[sample] > 0.0);
    let triptych = |sample: usize| {
        let input = (results.image)(sample)?;
        let Restoration { image: restored, mask, .. } = model.restore(&input).ok()?;
        let mut marked = Canvas::from_image(&input);
        let width = marked.width;
        marked.paint(marked.whole(), |x, y| match mask[y * width + x] {
            true => ([255, 140, 40], 0.9),
            false => ([20, 22, 28], 0.6),
        });
        Some(html! {
            figure {
                div { (thumbnail(&input, "Input")) (embed(&marked, THUMBNAIL, "Mask")) (thumbnail(&restored, "Repair")) }
                figcaption {
                    (verdict(results, sample)) ", " (percent(set_aside[sample])) " set aside"
                    small { (text((results.name)(sample))) }
                }
            }
        })
    };
    let chosen = varied(results, occluded, |sample| set_aside[sample], REPAIRS);
    let figures: Vec<_> = chosen.into_iter().filter_map(triptych).collect();
    let guide = html! {
        "The most occluded images of several classes: the input, the pixels that were set aside in "
        span.wrong { "orange" } ", and what the model believes is behind them."
    };
    let body = html! { div.repairs { @for figure in &figures { (figure) } } };
    (!figures.is_empty()).then_some(Section { title: "Repairs", guide, body })
}
