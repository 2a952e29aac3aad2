//! A detector's results: curves, and the photographs on which it did worst.

use std::cmp::Reverse;

use maud::{Markup, html};

use super::chart::{Chart, Scale};
use super::picture::embed;
use super::{Detections, Figure, Section, percent, text};
use crate::draw::Canvas;
use crate::evaluation::detection::{Scene, Survey};
use crate::output::counted;

const SCENES: usize = 6;
const SCENE_PIXELS: usize = 420;

pub(super) fn describe(results: &Detections) -> (Vec<Figure>, [Section; 2]) {
    let survey = results.survey;
    let (objects, recall, alarms) = (survey.objects(), survey.recall(), survey.false_alarms());
    let figures = vec![
        (format!("{:.3}", survey.evaluation.average_precision()), "average precision".to_owned()),
        (percent(recall), format!("of {} found", counted(objects, "object"))),
        (format!("{alarms:.2}"), "false alarms a photograph".to_owned()),
    ];
    (figures, [curves(survey, (alarms, recall)), photographs(results)])
}

fn curves(survey: &Survey, threshold: (f64, f64)) -> Section {
    let curve = survey.evaluation.curve();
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
        (format!("{:.0}%", 100.0 * survey.least_overlap)) " of their union."
    };
    Section { title: "Thresholds", guide, body }
}

fn photographs(results: &Detections) -> Section {
    let mut order: Vec<_> = results.survey.scenes.iter().collect();
    order.sort_by_key(|scene| Reverse(scene.missed.len() + scene.false_alarms.len()));
    let figure = |scene: &Scene| -> Option<Markup> {
        let Scene { index, name, hits, false_alarms, missed } = scene;
        let canvas = Canvas::from_image(&(results.image)(*index)?);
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
                    small { (text(name)) }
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
