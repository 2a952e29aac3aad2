//! A detector's boxes against the true ones.

use anyhow::Result;
use fisherline::detect::{Detector, Evaluation, ScanOptions};

use crate::input::{Pictures, successes};
use crate::output::{Cell, Summary};
use crate::report::Scene;
use crate::session::Session;

/// What a detector made of some photographs.
pub struct Survey {
    /// The place of each scene in [`Pictures::origins`].
    pub indices: Vec<usize>,
    pub scenes: Vec<Scene>,
    pub summary: Summary<'static>,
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
    let mut evaluation = Evaluation::new(overlap);
    let (mut indices, mut scenes) = (Vec::new(), Vec::new());
    let (mut objects, mut accepted, mut hits) = (0, 0, 0);
    pictures.process(
        "detecting",
        session,
        |_, image| {
            Ok((detector.detect(&image, &everything)?, detector.threshold(image.shape(), scan)?))
        },
        |batch| {
            for (index, origin, (found, threshold)) in successes(batch) {
                let matches = evaluation.add(&found, &origin.boxes);
                let confident = found.iter().take_while(|found| found.score >= threshold).count();
                objects += origin.boxes.len();
                accepted += confident;
                hits += matches[..confident].iter().flatten().count();
                indices.push(index);
                scenes.push(Scene { name: origin.name, truth: origin.boxes, found, threshold });
            }
            Ok(())
        },
    )?;
    session.require_results()?;

    let ratio = |part: usize, whole: usize| part as f64 / whole as f64;
    let mut summary = Summary::default();
    summary.add("images", scenes.len()).add("objects", objects);
    summary.add("average_precision", Cell::Number(evaluation.average_precision()));
    summary
        .add("recall", Cell::Share(ratio(hits, objects)))
        .add("precision", Cell::Share(ratio(hits, accepted)));
    summary.add("false_alarms", Cell::Number(ratio(accepted - hits, scenes.len())));
    Ok(Survey { indices, scenes, summary })
}
