//! Charts. The marks are SVG that stretches with the page; the lettering is HTML that does not, so
//! it stays legible on a phone.

use std::fmt::Write;

use maud::{Markup, html};

/// The SVG's width and height. Marks are rounded to these units, which keeps the page small.
const UNITS: f64 = 1000.0;

/// An axis of a chart.
pub struct Scale {
    title: String,
    low: f64,
    high: f64,
    ticks: Vec<(f64, String)>,
}

impl Scale {
    /// From 0% to 100%.
    pub fn share(title: &str) -> Self {
        Self::share_from(title, 0.0)
    }

    /// Up to 100%, from a round share at or below `least`.
    pub fn share_from(title: &str, least: f64) -> Self {
        let range = [0.02, 0.04, 0.08, 0.2, 0.4].into_iter().find(|range| 1.0 - range <= least);
        let range = range.unwrap_or(1.0);
        let tick = |step: u8| {
            let share = 1.0 - range * f64::from(step) / 4.0;
            (share, format!("{}%", (share * 1000.0).round() / 10.0))
        };
        Self {
            title: title.to_owned(),
            low: 1.0 - range,
            high: 1.0,
            ticks: (0..=4).map(tick).collect(),
        }
    }

    /// From `low` to `high`, with ticks at round numbers.
    pub fn linear(title: &str, low: f64, high: f64) -> Self {
        let (low, high) =
            if high - low > 1e-9 * high.abs() { (low, high) } else { (low - 1.0, high + 1.0) };
        let rough = (high - low) / 6.0;
        let power = rough.log10().floor();
        let mut steps = [1.0, 2.0, 5.0].into_iter().map(|digit| digit * 10_f64.powf(power));
        let step = steps.find(|&step| step >= rough).unwrap_or(10_f64.powf(power + 1.0));
        let decimals = (-step.log10().floor()).max(0.0) as usize;
        let ticks = (0..7).map(|count| ((low / step).ceil() + f64::from(count)) * step);
        let label = |value: f64| match low.abs().max(high.abs()) {
            1e-3..1e5 => format!("{value:.decimals$}").replace('-', "−"),
            _ => format!("{value:.1e}"),
        };
        let ticks =
            ticks.filter(|&value| value <= high).map(|value| (value, label(value))).collect();
        Self { title: title.to_owned(), low, high, ticks }
    }

    /// Wide enough for `values` and a margin, but for the farthest few of many.
    pub fn around(title: &str, values: impl Iterator<Item = f64>) -> Self {
        let mut values: Vec<_> = values.filter(|value| value.is_finite()).collect();
        values.sort_unstable_by(f64::total_cmp);
        let kept = &values[values.len() / 500..values.len() - values.len() / 500];
        let (low, high) = (kept.first().unwrap_or(&0.0), kept.last().unwrap_or(&0.0));
        let margin = (high - low) * 0.08;
        Self::linear(title, low - margin, high + margin)
    }

    pub fn without_ticks(self) -> Self {
        Self { ticks: Vec::new(), ..self }
    }

    /// Where `value` lies, from 0 to 1. What is beyond the scale lies on its edge.
    pub fn place(&self, value: f64) -> f64 {
        ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }

    /// The value at a [`place`](Self::place).
    pub fn value(&self, place: f64) -> f64 {
        self.low + place * (self.high - self.low)
    }
}

pub struct Chart {
    pub x: Scale,
    pub y: Scale,
}

impl Chart {
    fn units(&self, (x, y): (f64, f64)) -> (i32, i32) {
        let round = |place: f64| (place * UNITS).round() as i32;
        (round(self.x.place(x)), round(1.0 - self.y.place(y)))
    }

    /// The path of a line through `points`, without those that would not show.
    pub fn line(&self, points: impl IntoIterator<Item = (f64, f64)>) -> String {
        let mut points: Vec<_> = points.into_iter().map(|point| self.units(point)).collect();
        points.dedup();
        let corner = |(index, (x, y))| format!("{}{x} {y}", if index == 0 { 'M' } else { 'L' });
        points.into_iter().enumerate().map(corner).collect()
    }

    /// A path that shows as a dot at each point, however the chart is stretched.
    pub fn dots(&self, points: impl IntoIterator<Item = (f64, f64)>) -> String {
        points.into_iter().map(|point| self.units(point)).fold(String::new(), |mut path, (x, y)| {
            let _ = write!(path, "M{x} {y}h0");
            path
        })
    }

    /// The style that puts a piece of lettering at a point.
    pub fn position(&self, point: (f64, f64)) -> String {
        let (x, y) = self.units(point);
        format!("left:{}%;top:{}%", f64::from(x) / 10.0, f64::from(y) / 10.0)
    }

    pub fn draw(&self, caption: Markup, marks: Markup, lettering: Markup) -> Markup {
        let Self { x, y } = self;
        let across = x.ticks.iter().map(|&(at, _)| self.line([(at, y.low), (at, y.high)]));
        let along = y.ticks.iter().map(|&(at, _)| self.line([(x.low, at), (x.high, at)]));
        html! {
            figure.chart {
                figcaption { (caption) }
                p.y-title { (y.title) }
                div.plot {
                    svg viewBox={ "0 0 " (UNITS) " " (UNITS) } preserveAspectRatio="none" role="img"
                        aria-label={ (y.title) " against " (x.title) }
                    {
                        path.grid d=(across.chain(along).collect::<String>()) {}
                        (marks)
                    }
                    @for (at, label) in &x.ticks { span.x-tick style=(self.position((*at, y.low))) { (label) } }
                    @for (at, label) in &y.ticks { span.y-tick style=(self.position((x.low, *at))) { (label) } }
                    (lettering)
                }
                p.x-title { (x.title) }
            }
        }
    }

    /// A chart of one curve.
    pub fn curve(&self, caption: Markup, points: impl IntoIterator<Item = (f64, f64)>) -> Markup {
        self.draw(caption, html! { path.curve d=(self.line(points)) {} }, html! {})
    }
}

/// The style that gives a class its colour. Steps of the golden angle keep neighbours apart.
pub fn class_colour(class: usize) -> String {
    format!("--hue:{};--shade:{}", (255 + class * 1375 / 10) % 360, [0, 1, -1][class % 3])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_whatever_the_range() {
        let labels = |scale: Scale| scale.ticks.into_iter().map(|tick| tick.1).collect::<Vec<_>>();
        assert_eq!(labels(Scale::linear("", -0.45, 0.5)), ["−0.4", "−0.2", "0.0", "0.2", "0.4"]);
        assert_eq!(labels(Scale::around("", [3.0, f64::NAN].into_iter()))[2], "3.0");
        assert_eq!(labels(Scale::share_from("", 0.97)), ["100%", "99%", "98%", "97%", "96%"]);
    }
}
