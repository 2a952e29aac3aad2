//! Accuracy: overall, for each class, and between classes.

use std::cmp::Reverse;

use maud::{Markup, html};

use super::{Classification, Figure, Section, percent};
use crate::evaluation::metrics::Confusion;
use crate::output::{counted, printable};

/// With more classes, the better ones are folded away and the matrix becomes a picture.
const FEW_CLASSES: usize = 20;
const WORST_SHOWN: usize = 12;
/// The picture of the matrix has at most this many marks off its diagonal.
const MOST_MARKS: usize = 4000;

pub(super) fn figures(results: &Classification, confusion: &Confusion) -> Vec<Figure> {
    let mistakes = (0..results.len()).filter(|&sample| !results.is_right(sample)).count();
    let count = counted(mistakes, "mistake");
    let (number, noun) = count.split_once(' ').expect("a count has a noun");
    let mut figures = vec![
        (percent(confusion.accuracy()), "accuracy".to_owned()),
        (
            percent(confusion.balanced_accuracy()),
            format!("averaged over {}", counted(tested(results, confusion).len(), "class")),
        ),
        (number.to_owned(), noun.to_owned()),
    ];
    if results.rejected > 0 {
        let share = results.rejected as f64 / results.len() as f64;
        figures.push((percent(share), "called unknown".to_owned()));
    }
    figures
}

/// The classes that have samples, in order.
fn tested(results: &Classification, confusion: &Confusion) -> Vec<usize> {
    (0..results.classes.len()).filter(|&class| confusion.support(class) > 0).collect()
}

pub(super) fn accuracy(results: &Classification, confusion: &Confusion) -> Section {
    let mut classes = tested(results, confusion);
    classes.sort_by(|&left, &right| confusion.recall(left).total_cmp(&confusion.recall(right)));
    let (worst, rest) =
        classes.split_at(if classes.len() > FEW_CLASSES { WORST_SHOWN } else { classes.len() });
    let table = |classes: &[usize]| {
        html! {
            table.classes {
                thead { tr {
                    th { "Class" } th colspan="2" { "Recognised" } th.number.roomy { "Precision" }
                    th.number { "Samples" } th.roomy { "Most often taken for" }
                } }
                tbody { @for &class in classes { tr {
                    th scope="row" { (results.label(class)) }
                    td.number { (percent(confusion.recall(class))) }
                    td.track { div { i style={ "width:" (format!("{:.1}", 100.0 * confusion.recall(class))) "%" } {} } }
                    td.number.roomy { (percent(confusion.precision(class))) }
                    td.number { (confusion.support(class)) }
                    td.roomy { @if let Some(other) = confusion.most_taken_for(class) {
                        (results.label(other)) " " small { "×" (confusion.count(class, other)) }
                    } }
                } } }
            }
        }
    };
    Section {
        title: "Accuracy per class",
        guide: html! { "The share of each class that was recognised, the weakest first." },
        body: html! {
            (table(worst))
            @if !rest.is_empty() {
                details { summary { "The other " (counted(rest.len(), "class")) } (table(rest)) }
            }
        },
    }
}

pub(super) fn confusion(results: &Classification, confusion: &Confusion) -> Section {
    let mut errors: Vec<_> =
        confusion.cells().filter(|&(truth, predicted, _)| truth != predicted).collect();
    errors.sort_by_key(|&(.., count)| Reverse(count));
    let body = match results.classes.len() {
        ..=FEW_CLASSES => matrix(results, confusion),
        _ => html! {
            div.pair {
                (heat_map(results, confusion, &errors))
                @if !errors.is_empty() { table {
                    thead { tr { th { "True class" } th { "Taken for" } th.number { "Times" } } }
                    tbody { @for &(truth, predicted, count) in errors.iter().take(WORST_SHOWN) { tr {
                        td { (results.label(truth)) } td { (results.label(predicted)) } td.number { (count) }
                    } } }
                } }
            }
        },
    };
    let guide = html! {
        "Each row is a true class and each column an answer. Right answers lie on the diagonal, in "
        span.right { "blue" } "; mistakes are " span.wrong { "orange" } "."
    };
    Section { title: "Confusion matrix", guide, body }
}

/// How strongly to colour a cell. The root keeps rare mistakes visible.
fn strength(confusion: &Confusion, truth: usize, count: usize) -> f64 {
    (count as f64 / confusion.support(truth) as f64).sqrt()
}

fn matrix(results: &Classification, confusion: &Confusion) -> Markup {
    let classes = 0..results.classes.len();
    let is_long = |class: usize| results.classes[class].to_string().chars().count() > 3;
    let is_large = classes.len() <= 4;
    html! {
        div.scroll tabindex="0" { table.matrix.large[is_large].turned[!is_large && classes.clone().any(is_long)] {
            thead { tr { td {} @for class in classes.clone() { th scope="col" { (results.label(class)) } } } }
            tbody { @for truth in tested(results, confusion) { tr {
                th scope="row" { (results.label(truth)) }
                @for predicted in classes.clone() {
                    @let count = confusion.count(truth, predicted);
                    @let strength = strength(confusion, truth, count);
                    @if count == 0 { td {} } @else {
                        td.hit[truth == predicted].miss[truth != predicted].strong[strength > 0.7]
                            style={ "--strength:" (format!("{:.0}", 100.0 * strength)) "%" } { (count) }
                    }
                }
            } } }
        } }
    }
}

fn heat_map(
    results: &Classification,
    confusion: &Confusion,
    errors: &[(usize, usize, usize)],
) -> Markup {
    let side = results.classes.len();
    let hits = confusion.cells().filter(|&(truth, predicted, _)| truth == predicted);
    let name = |class: usize| printable(&results.classes[class].to_string()).into_owned();
    html! {
        svg.heat viewBox={ "0 0 " (side) " " (side) } role="img" aria-label="Confusion matrix" {
            @for (truth, predicted, count) in hits.chain(errors.iter().copied().take(MOST_MARKS)) {
                rect.hit[truth == predicted] x=(predicted) y=(truth) width="1" height="1"
                    opacity=(format!("{:.2}", 0.25 + 0.75 * strength(confusion, truth, count)))
                { title { (name(truth)) " → " (name(predicted)) ": " (count) } }
            }
        }
    }
}
