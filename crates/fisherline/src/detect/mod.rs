//! Finds objects in photographs with a cascade of boosted LDA rounds.
//!
//! [`DetectorSettings::fit`] learns from crops of the object and from backgrounds without it.
//! [`Detector::detect`] slides a window over a pyramid of gradient channels, drops each window at
//! the first round where its score is too low, merges those that are left and refines their boxes.

mod alarms;
mod cascade;
mod crops;
mod evaluation;
mod merge;
mod mining;
mod model;
mod pyramid;
mod rectangle;
mod refine;
mod settings;
#[cfg(test)]
mod tests;
mod train;
mod window;

pub use evaluation::{CurvePoint, Evaluation};
pub use model::Detector;
pub use rectangle::{Detection, Rectangle, without_boxes};
pub use settings::{DetectorSettings, ScanOptions};
