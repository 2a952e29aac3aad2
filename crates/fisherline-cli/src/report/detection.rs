//! A detector's results: curves, and the photographs on which it did worst.

use std::cmp::Reverse;

use fisherline::detect::{Evaluation, Rectangle};
use maud::{Markup, html};

use super::chart::{Chart, Scale};
use super::picture::embed;
use super::{Detections, Figure, Scene, Section, percent, text};
use crate::draw::Canvas;
use crate::output::counted;

const SCENES: usize = 6;
const SCENE_PIXELS: usize = 420;

/// A scene's boxes at the detector's threshold.
#[derive(Default)]
struct Outcome {
    hits: Vec<Rectangle>,
    false_alarms: Vec<Rectangle>,
    missed: Vec<Rectangle>,
}

impl Outcome {
    fn of(scene: &Scene, evaluation: &mut Evaluation) -> Self {
        let (mut outcome, mut is_found) = (Self::default(), vec![false; scene.truth.len()]);
        let matches = scene.found.iter().zip(evaluation.add(&scene.found, &scene.truth));
        for (found, object) in matches.filter(|(found, _)| found.score >= scene.threshold) {
            match object {
                Some(object) => {
                    is_found[object] = true;
                    outcome.hits.push(found.rectangle());
                }
                None => outcome.false_alarms.push(found.rectangle()),
            }
        }
        let missed = scene.truth.iter().zip(is_found).filter(|(_, is_found)| !is_found);
        Self { missed: missed.map(|(&object, _)| object).collect(), ..outcome }
    }
}

pub(super) fn describe(results: &Detections) -> (Vec<Figure>, [Section; 2]) {
    let mut evaluation = Evaluation::new(results.least_overlap);
    let outcomes: Vec<_> =
        results.scenes.iter().map(|scene| Outcome::of(scene, &mut evaluation)).collect();
    let total = |count: fn(&Outcome) -> usize| outcomes.iter().map(count).sum::<usize>();
    let objects = total(|outcome| outcome.hits.len() + outcome.missed.len());
    let recall = total(|outcome| outcome.hits.len()) as f64 / objects as f64;
    let alarms = total(|outcome| outcome.false_alarms.len()) as f64 / outcomes.len() as f64;
    let figures = vec![
        (format!("{:.3}", evaluation.average_precision()), "average precision".to_owned()),
        (percent(recall), format!("of {} found", counted(objects, "object"))),
        (format!("{alarms:.2}"), "false alarms a photograph".to_owned()),
    ];
    (figures, [curves(results, &evaluation, (alarms, recall)), photographs(results, &outcomes)])
}

fn curves(results: &Detections, evaluation: &Evaluation, threshold: (f64, f64)) -> Section {
    let curve = evaluation.curve();
    let precision = Chart { x: Scale::share("Found (recall)"), y: Scale::share("Precision") };
    let most_alarms = (2.0 * threshold.0).max(2.0);
    let alarms = Chart {
        x: Scale::linear("False alarms a photograph", 0.0, most_alarms),
        y: Scale::share("Found"),
    };
    let affordable = curve.iter().take_while(|point| point.false_alarms <= most_alarms);
    let marks = html! {
        path.curve d=(alarms.line(affordable.map(|point| (point.false_alarms, point.recall)))) {}
        path.bin d=(alarms.dots([threshold])) stroke-width="12" {}
    };
    let start = curve.first().map(|point| (0.0, point.precision));
    let points = start.into_iter().chain(curve.iter().map(|point| (point.recall, point.precision)));
    let body = html! {
        div.charts {
            (precision.curve(html! { "Precision and recall" }, points))
            (alarms.draw(html! { "The cost of finding more " small { "the dot is the threshold in use" } }, marks, html! {}))
        }
    };
    let guide = html! {
        "What each threshold would give. A box is a hit if it overlaps a true one by "
        (format!("{:.0}%", 100.0 * results.least_overlap)) " of their union."
    };
    Section { title: "Thresholds", guide, body }
}

fn photographs(results: &Detections, outcomes: &[Outcome]) -> Section {
    let mut order: Vec<_> = (0..outcomes.len()).collect();
    order.sort_by_key(|&scene| {
        Reverse(outcomes[scene].missed.len() + outcomes[scene].false_alarms.len())
    });
    let figure = |scene: usize| -> Option<Markup> {
        let canvas = Canvas::from_image(&(results.image)(scene)?);
        let Outcome { hits, false_alarms, missed } = &outcomes[scene];
        Some(html! {
            figure {
                div.scene {
                    (embed(&canvas, SCENE_PIXELS, "A photograph with its boxes"))
                    svg viewBox={ "0 0 " (canvas.width) " " (canvas.height) } preserveAspectRatio="none" {
                        @for (kind, boxes) in [("found", hits), ("alarm", false_alarms), ("missed", missed)] {
                            @for area in boxes {
                                rect.(kind) x=(area.x.round()) y=(area.y.round())
                                    width=(area.width.round()) height=(area.height.round()) {}
                            }
                        }
                    }
                }
                figcaption {
                    (hits.len()) " found, " (missed.len()) " missed, " (counted(false_alarms.len(), "false alarm"))
                    small { (text(&results.scenes[scene].name)) }
                }
            }
        })
    };
    let body = html! {
        ul.legend.boxes { li.found { "found" } li.missed { "missed" } li.alarm { "false alarm" } }
        div.scenes { @for figure in order.into_iter().take(SCENES).filter_map(figure) { (figure) } }
    };
    Section {
        title: "Hardest photographs",
        guide: html! { "Those with the most misses and false alarms." },
        body,
    }
}
