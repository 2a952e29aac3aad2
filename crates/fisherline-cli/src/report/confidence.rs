//! Whether the probabilities can be trusted, and what a threshold on them would give.

use maud::{Markup, html};

use super::chart::{Chart, Scale};
use super::{Classification, Section, percent};
use crate::evaluation::metrics::{area_under_roc, log_odds};
use crate::output::counted;

const BINS: usize = 10;

pub(super) fn section(results: &Classification) -> Section {
    let positives = |class| results.truth.iter().filter(|&&truth| truth == class).count();
    let is_binary = results.classes.len() == 2 && positives(0) > 0 && positives(1) > 0;
    let body = html! {
        div.charts {
            (calibration(results))
            @if is_binary {
                (two_class_curves(results, usize::from(positives(1) <= positives(0))))
            } @else {
                (selective_accuracy(results))
            }
        }
    };
    let guide = html! {
        "Answers given with 80% probability should be right 80% of the time, which puts the dots on \
         the dashed line; larger dots hold more samples. The curves show what a threshold on the \
         probability would give."
    };
    Section { title: "Confidence", guide, body }
}

/// Samples of similar confidence: how many, their mean confidence, and the share that is right.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Bin {
    count: usize,
    confidence: f64,
    accuracy: f64,
}

fn bins(answers: impl Iterator<Item = (f64, bool)>) -> Vec<Bin> {
    let mut bins = vec![Bin::default(); BINS];
    for (confidence, is_right) in answers {
        let bin = &mut bins[((confidence * BINS as f64) as usize).min(BINS - 1)];
        bin.count += 1;
        bin.confidence += (confidence - bin.confidence) / bin.count as f64;
        bin.accuracy += (f64::from(is_right) - bin.accuracy) / bin.count as f64;
    }
    bins.retain(|bin| bin.count > 0);
    bins
}

fn answers(results: &Classification) -> impl Iterator<Item = (f64, bool)> {
    (0..results.len()).map(|sample| (results.confidence(sample), results.is_right(sample)))
}

fn calibration(results: &Classification) -> Markup {
    let bins = bins(answers(results));
    let share = |bin: &Bin| bin.count as f64 / results.len() as f64;
    let error: f64 =
        bins.iter().map(|bin| share(bin) * (bin.accuracy - bin.confidence).abs()).sum();
    let chart =
        Chart { x: Scale::share("Probability of the answer"), y: Scale::share("Right answers") };
    let marks = html! {
        path.ideal d=(chart.line([(0.0, 0.0), (1.0, 1.0)])) {}
        @for bin in &bins {
            path.bin d=(chart.dots([(bin.confidence, bin.accuracy)]))
                stroke-width=(format!("{:.0}", 6.0 + 18.0 * share(bin).sqrt()))
            { title {
                (counted(bin.count, "sample")) " at " (percent(bin.confidence)) ": "
                (percent(bin.accuracy)) " right"
            } }
        }
    };
    let caption = html! { "Calibration " small { "off by " (format!("{:.1}", 100.0 * error)) " points on average" } };
    chart.draw(caption, marks, html! {})
}

/// For each distinct score from the highest: how many positives and negatives reach it.
fn sweep(samples: impl Iterator<Item = (f64, bool)>) -> Vec<(f64, f64)> {
    let mut samples: Vec<_> = samples.collect();
    samples.sort_unstable_by(|left, right| right.0.total_cmp(&left.0));
    let (mut positives, mut negatives) = (0.0, 0.0);
    let tally = |tied: &[(f64, bool)]| {
        let count = tied.iter().filter(|sample| sample.1).count();
        positives += count as f64;
        negatives += (tied.len() - count) as f64;
        (positives, negatives)
    };
    samples.chunk_by(|left, right| left.0 == right.0).map(tally).collect()
}

/// Precision against the positives, and against all samples, that reach each score.
fn precisions(counts: &[(f64, f64)]) -> impl Iterator<Item = (f64, f64, f64)> {
    let precision = |&(hits, misses): &(f64, f64)| (hits, hits + misses, hits / (hits + misses));
    let start = counts.first().map(|first| (0.0, 0.0, precision(first).2));
    start.into_iter().chain(counts.iter().map(precision))
}

/// ROC and precision-recall curves for finding `class`.
fn two_class_curves(results: &Classification, class: usize) -> Markup {
    let score = |sample| {
        log_odds(results.probability(sample, class), results.probability(sample, 1 - class))
    };
    let (scores, is_positive): (Vec<_>, Vec<_>) =
        (0..results.len()).map(|sample| (score(sample), results.truth[sample] == class)).unzip();
    let counts = sweep(scores.iter().copied().zip(is_positive.iter().copied()));
    let (positives, negatives) = counts[counts.len() - 1];
    let rates = counts.iter().map(|&(hits, alarms)| (alarms / negatives, hits / positives));
    let area = format!("{:.3}", area_under_roc(&scores, &is_positive));

    let roc = Chart { x: Scale::share("False alarms"), y: Scale::share("Found") };
    let marks = html! {
        path.ideal d=(roc.line([(0.0, 0.0), (1.0, 1.0)])) {}
        path.curve d=(roc.line([(0.0, 0.0)].into_iter().chain(rates))) {}
    };
    let recall = Chart { x: Scale::share("Found (recall)"), y: Scale::share("Precision") };
    html! {
        (roc.draw(html! { "ROC for " (results.label(class)) " " small { "area " (area) } }, marks, html! {}))
        (recall.curve(
            html! { "Precision for " (results.label(class)) },
            precisions(&counts).map(|(hits, _, precision)| (hits / positives, precision)),
        ))
    }
}

fn selective_accuracy(results: &Classification) -> Markup {
    let counts = sweep(answers(results));
    let points: Vec<_> = precisions(&counts)
        .map(|(_, answered, accuracy)| (answered / results.len() as f64, accuracy))
        .collect();
    let least = points.iter().map(|point| point.1).fold(1.0, f64::min);
    let chart = Chart {
        x: Scale::share("Samples answered, the surest first"),
        y: Scale::share_from("Right answers", least),
    };
    chart.curve(html! { "Answering only when sure" }, points)
}

#[cfg(test)]
mod tests {
    use super::*;

    const ANSWERS: [(f64, bool); 4] = [(1.0, true), (0.55, false), (0.9, false), (0.55, true)];

    #[test]
    fn bins_hold_means() {
        let bin = |confidence| Bin { count: 2, confidence, accuracy: 0.5 };
        assert_eq!(bins(ANSWERS.into_iter()), [bin(0.55), bin(0.95)]);
    }

    #[test]
    fn tied_scores_are_one_point() {
        assert_eq!(sweep(ANSWERS.into_iter()), [(1.0, 0.0), (1.0, 1.0), (2.0, 2.0)]);
    }
}
