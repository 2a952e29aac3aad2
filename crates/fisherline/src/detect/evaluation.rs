//! Scores detections against true boxes.

use super::{Detection, Rectangle};

/// The hits and false alarms of a detector over a set of images.
#[derive(Clone, Debug)]
pub struct Evaluation {
    least_overlap: f32,
    /// Each detection's score, and whether it is a hit.
    outcomes: Vec<(f32, bool)>,
    objects: usize,
    images: usize,
}

/// What keeping the detections of `score` or more gives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CurvePoint {
    /// The threshold.
    pub score: f32,
    /// The share of the detections that are hits.
    pub precision: f64,
    /// The share of the objects that are found.
    pub recall: f64,
    /// The false alarms per image.
    pub false_alarms: f64,
}

impl Evaluation {
    /// A detection is a hit if its [`overlap`](Rectangle::overlap) with a true box is at least
    /// `least_overlap`, and no better detection has taken that box.
    pub fn new(least_overlap: f32) -> Self {
        Self { least_overlap, outcomes: Vec::new(), objects: 0, images: 0 }
    }

    /// Adds an image, and gives the true box that each of its detections hit.
    pub fn add(&mut self, found: &[Detection], truth: &[Rectangle]) -> Vec<Option<usize>> {
        let mut order: Vec<usize> = (0..found.len()).collect();
        order.sort_by(|&a, &b| found[b].score.total_cmp(&found[a].score));
        let (mut hits, mut is_taken) = (vec![None; found.len()], vec![false; truth.len()]);
        for index in order {
            let overlaps = truth.iter().map(|&object| found[index].rectangle().overlap(object));
            hits[index] = (overlaps.enumerate())
                .filter(|&(object, overlap)| !is_taken[object] && overlap >= self.least_overlap)
                .max_by(|a, b| a.1.total_cmp(&b.1))
                .map(|(object, _)| object);
            hits[index].inspect(|&object| is_taken[object] = true);
            self.outcomes.push((found[index].score, hits[index].is_some()));
        }
        self.objects += truth.len();
        self.images += 1;
        hits
    }

    /// A point for each distinct score, from the highest.
    pub fn curve(&self) -> Vec<CurvePoint> {
        let mut outcomes = self.outcomes.clone();
        outcomes.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut hits, mut kept) = (0.0, 0.0);
        let point = |tied: &[(f32, bool)]| {
            hits += tied.iter().filter(|(_, is_hit)| *is_hit).count() as f64;
            kept += tied.len() as f64;
            CurvePoint {
                score: tied[0].0,
                precision: hits / kept,
                recall: hits / self.objects.max(1) as f64,
                false_alarms: (kept - hits) / self.images as f64,
            }
        };
        outcomes.chunk_by(|a, b| a.0 == b.0).map(point).collect()
    }

    /// The area under the precision-recall curve, each precision raised to the best at any higher
    /// recall, as in PASCAL VOC since 2010. It is 0 if there are no objects.
    pub fn average_precision(&self) -> f64 {
        let curve = self.curve();
        let (mut area, mut best) = (0.0, 0.0_f64);
        for (index, point) in curve.iter().enumerate().rev() {
            best = best.max(point.precision);
            area += best * (point.recall - curve[..index].last().map_or(0.0, |last| last.recall));
        }
        area
    }
}
