//! The classes in discriminant space.

use fisherline::Label;
use maud::{Markup, html};

use super::chart::{Chart, Scale, class_colour};
use super::{Classification, Section, text};
use crate::output::{counted, printable};

const TITLE: &str = "Discriminant space";
/// More dots than this only hide one another.
const MOST_DOTS: usize = 3000;
const MOST_IN_LEGEND: usize = 20;

/// Points with a class each.
struct Cloud<'a> {
    classes: &'a [Label],
    /// Points × axes, row after row.
    coordinates: &'a [f64],
    axes: usize,
    /// For each class, its points that are drawn.
    members: Vec<Vec<usize>>,
    /// Those of them that were misclassified.
    mistakes: Vec<usize>,
}

pub(super) fn samples(results: &Classification) -> Option<Section> {
    let axes = Some(results.coordinates.len() / results.len()).filter(|&axes| axes > 0)?;
    let mut members = vec![Vec::new(); results.classes.len()];
    results.truth.iter().enumerate().for_each(|(sample, &class)| members[class].push(sample));
    if axes > 1 && results.len() > MOST_DOTS {
        let each = (MOST_DOTS / members.len()).max(1);
        for class in &mut members {
            *class = class.iter().copied().step_by(class.len().div_ceil(each).max(1)).collect();
        }
    }
    let drawn = members.iter().map(Vec::len).sum::<usize>();
    let mistakes: Vec<_> =
        members.concat().into_iter().filter(|&sample| !results.is_right(sample)).collect();
    let guide = html! {
        @if axes == 1 {
            "How the samples of each class spread along the one axis that separates the classes."
        } @else {
            "Each dot is a sample, in the colour of its true class"
            @if !mistakes.is_empty() { "; mistakes are ringed" } ". "
            @if axes > 4 || axes == 3 { "Classes that overlap here may part on the model's other axes. " }
            @if drawn < results.len() { "Only " (counted(drawn, "sample")) " are drawn. " }
        }
        @if results.folds.is_some() {
            " The axes were fitted to all of these samples, so the classes look further apart than \
             new samples would."
        }
    };
    let cloud = Cloud {
        classes: results.classes,
        coordinates: results.coordinates,
        axes,
        members,
        mistakes,
    };
    let body = html! {
        @if axes == 1 { (cloud.histograms()) } @else { (cloud.scatters("samples")) }
        (cloud.legend())
    };
    Some(Section { title: TITLE, guide, body })
}

/// `coordinates` is classes × axes, row after row.
pub(super) fn centres(classes: &[Label], coordinates: &[f64]) -> Option<Section> {
    let axes = coordinates.len().checked_div(classes.len()).filter(|&axes| axes > 0)?;
    let members = (0..classes.len()).map(|class| vec![class]).collect();
    let cloud = Cloud { classes, coordinates, axes, members, mistakes: Vec::new() };
    let guide = html! {
        "The centre of each class. The samples of a class spread by about one unit along every \
         axis, so centres that are several units apart are rarely confused."
    };
    Some(Section {
        title: TITLE,
        guide,
        body: html! { (cloud.scatters("centres")) (cloud.legend()) },
    })
}

impl Cloud<'_> {
    fn coordinate(&self, point: usize, axis: usize) -> f64 {
        if axis < self.axes { self.coordinates[point * self.axes + axis] } else { 0.0 }
    }

    fn scale(&self, axis: usize) -> Scale {
        if axis >= self.axes {
            return Scale::linear("", -1.0, 1.0).without_ticks();
        }
        let values = self.members.iter().flatten().map(|&point| self.coordinate(point, axis));
        Scale::around(&format!("Axis {}", axis + 1), values)
    }

    fn present(&self) -> impl Iterator<Item = (usize, &[usize])> {
        self.members.iter().map(Vec::as_slice).enumerate().filter(|(_, points)| !points.is_empty())
    }

    fn name(&self, class: usize) -> String {
        printable(&self.classes[class].to_string()).into_owned()
    }

    fn scatters(&self, kind: &str) -> Markup {
        html! {
            div.charts.(kind).lone[self.axes < 4].flat[self.axes == 1] {
                (self.scatter(0))
                @if self.axes >= 4 { (self.scatter(2)) }
            }
        }
    }

    fn scatter(&self, axis: usize) -> Markup {
        let chart = Chart { x: self.scale(axis), y: self.scale(axis + 1) };
        let at = |&point: &usize| (self.coordinate(point, axis), self.coordinate(point, axis + 1));
        let marks = html! {
            path.ring d=(chart.dots(self.mistakes.iter().map(at))) {}
            path.ring-gap d=(chart.dots(self.mistakes.iter().map(at))) {}
            @for (class, points) in self.present() {
                path.dots style=(class_colour(class)) d=(chart.dots(points.iter().map(at))) {
                    title { (self.name(class)) }
                }
            }
        };

        // Each class is named at its middle, unless another name is in the way.
        let mut taken: Vec<(f64, f64, f64)> = Vec::new();
        let mut fits = |class: usize, (x, y): (f64, f64)| {
            let reach = 0.015 * (self.name(class).chars().count().min(14) + 1) as f64;
            let (x, y) = (chart.x.place(x), chart.y.place(y));
            let is_clear = |other: &(f64, f64, f64)| {
                (other.0 - x).abs() > reach + other.2 || (other.1 - y).abs() > 0.08
            };
            let fits = taken.len() < 2 * MOST_IN_LEGEND && taken.iter().all(is_clear);
            taken.extend(fits.then_some((x, y, reach)));
            fits
        };
        let lettering = html! {
            @for (class, points) in self.present() {
                @let middle = (self.median(points, axis), self.median(points, axis + 1));
                @if fits(class, middle) {
                    span.tag style={ (chart.position(middle)) ";--along:" (format!("{:.2}", chart.x.place(middle.0))) }
                    { (text(&self.classes[class])) }
                }
            }
        };
        chart.draw(html! {}, marks, lettering)
    }

    fn median(&self, points: &[usize], axis: usize) -> f64 {
        let mut values: Vec<_> = points.iter().map(|&point| self.coordinate(point, axis)).collect();
        *values.select_nth_unstable_by(points.len() / 2, f64::total_cmp).1
    }

    fn histograms(&self) -> Markup {
        let x = self.scale(0);
        let fewest = self.present().map(|(_, points)| points.len()).min().unwrap_or(0);
        let bins = (3 * fewest.isqrt()).clamp(12, 60);
        let shares = |points: &[usize]| {
            let mut shares = vec![0.0; bins];
            for &point in points {
                let bin = (x.place(self.coordinate(point, 0)) * bins as f64) as usize;
                shares[bin.min(bins - 1)] += 100.0 / points.len() as f64;
            }
            shares
        };
        let histograms: Vec<_> =
            self.present().map(|(class, points)| (class, shares(points))).collect();
        let tallest = histograms.iter().flat_map(|(_, shares)| shares).copied().fold(0.0, f64::max);
        let chart = Chart { x, y: Scale::linear("Per cent of the class", 0.0, 1.08 * tallest) };
        let outline = |shares: &[f64]| {
            let edge = |bin: usize| chart.x.value(bin as f64 / bins as f64);
            let tops = shares
                .iter()
                .enumerate()
                .flat_map(|(bin, &share)| [(edge(bin), share), (edge(bin + 1), share)]);
            chart.line([(edge(0), 0.0)].into_iter().chain(tops).chain([(edge(bins), 0.0)]))
        };
        let marks = html! {
            @for (class, shares) in &histograms {
                path.histogram style=(class_colour(*class)) d=(outline(shares)) { title { (self.name(*class)) } }
            }
        };
        html! { div.charts.lone { (chart.draw(html! {}, marks, html! {})) } }
    }

    fn legend(&self) -> Markup {
        html! {
            @if self.present().count() <= MOST_IN_LEGEND {
                ul.legend { @for (class, _) in self.present() {
                    li style=(class_colour(class)) { (text(&self.classes[class])) }
                } }
            }
        }
    }
}
