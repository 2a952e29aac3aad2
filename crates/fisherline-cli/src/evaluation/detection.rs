//! A detector's boxes against the true ones.

use anyhow::Result;
use fisherline::detect::{Detection, Detector, Evaluation, Rectangle, ScanOptions};

use crate::input::{Origin, Pictures, successes};
use crate::output::{Cell, Summary};
use crate::session::Session;

/// A photograph's boxes at the detector's threshold.
#[derive(Default)]
pub struct Scene {
    /// Its place in [`Pictures::origins`].
    pub index: usize,
    pub name: String,
    pub hits: Vec<Rectangle>,
    pub false_alarms: Vec<Rectangle>,
    pub missed: Vec<Rectangle>,
}

/// What a detector made of some photographs.
pub struct Survey {
    /// The intersection over union from which a find is a hit.
    pub least_overlap: f32,
    pub evaluation: Evaluation,
    pub scenes: Vec<Scene>,
}

impl Survey {
    pub fn new(least_overlap: f32) -> Self {
        Self { least_overlap, evaluation: Evaluation::new(least_overlap), scenes: Vec::new() }
    }

    /// Adds a photograph with every candidate that was `found`, also those below the `threshold`.
    pub fn add(&mut self, index: usize, origin: Origin, found: &[Detection], threshold: f32) {
        let mut scene = Scene { index, name: origin.name, ..Scene::default() };
        let mut is_found = vec![false; origin.boxes.len()];
        let matches = found.iter().zip(self.evaluation.add(found, &origin.boxes));
        for (found, object) in matches.filter(|(found, _)| found.score >= threshold) {
            match object {
                Some(object) => {
                    is_found[object] = true;
                    scene.hits.push(found.rectangle());
                }
                None => scene.false_alarms.push(found.rectangle()),
            }
        }
        let missed = origin.boxes.iter().zip(is_found).filter(|(_, is_found)| !is_found);
        scene.missed = missed.map(|(&object, _)| object).collect();
        self.scenes.push(scene);
    }

    fn total(&self, boxes: fn(&Scene) -> &[Rectangle]) -> usize {
        self.scenes.iter().map(|scene| boxes(scene).len()).sum()
    }

    fn hits(&self) -> usize {
        self.total(|scene| &scene.hits)
    }

    pub fn objects(&self) -> usize {
        self.hits() + self.total(|scene| &scene.missed)
    }

    pub fn recall(&self) -> f64 {
        self.hits() as f64 / self.objects() as f64
    }

    /// The mean number in a photograph.
    pub fn false_alarms(&self) -> f64 {
        self.total(|scene| &scene.false_alarms) as f64 / self.scenes.len() as f64
    }

    pub fn summary(&self) -> Summary<'static> {
        let accepted = self.hits() + self.total(|scene| &scene.false_alarms);
        let mut summary = Summary::default();
        summary.add("images", self.scenes.len()).add("objects", self.objects());
        summary.add("average_precision", Cell::Number(self.evaluation.average_precision()));
        summary.add("recall", Cell::Share(self.recall()));
        summary.add("precision", Cell::Share(self.hits() as f64 / accepted as f64));
        summary.add("false_alarms", Cell::Number(self.false_alarms()));
        summary
    }
}

/// Scans photographs with known boxes. A hit overlaps a true box by at least `overlap`.
pub fn survey(
    detector: &Detector,
    scan: &ScanOptions,
    pictures: &Pictures,
    overlap: f32,
    session: &Session,
) -> Result<Survey> {
    let everything = ScanOptions { false_alarms: Some(f64::INFINITY), ..*scan };
    let mut survey = Survey::new(overlap);
    pictures.process(
        "detecting",
        session,
        |_, image| {
            Ok((detector.detect(&image, &everything)?, detector.threshold(image.shape(), scan)?))
        },
        |batch| {
            for (index, origin, (found, threshold)) in successes(batch) {
                survey.add(index, origin, &found, threshold);
            }
            Ok(())
        },
    )?;
    session.require_results()?;
    Ok(survey)
}
