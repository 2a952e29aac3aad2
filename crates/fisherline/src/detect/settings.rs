//! What a user chooses about training a detector and about a scan.

use serde::{Deserialize, Serialize};

use crate::boost::settings::check_rounds;
use crate::{Error, Result};

/// How a [`Detector`](super::Detector) is trained. `None` leaves a choice to the library.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DetectorSettings {
    /// The width and height at which objects are examined, each from 8 to 256 pixels and together
    /// at most 4,096. By default it has the crops' median shape and at most 900 pixels.
    pub window: Option<(usize, usize)>,
    /// How many rounds the cascade has. By default, more for more crops.
    pub rounds: Option<usize>,
    /// Whether the mirror image of the object is the object too.
    pub mirror: bool,
    /// The false alarms per image that a scan allows unless it is told otherwise.
    pub false_alarms: f64,
    /// Seeds the warps, the choice of features and the sampling of backgrounds.
    pub seed: u64,
}

impl Default for DetectorSettings {
    fn default() -> Self {
        Self { window: None, rounds: None, mirror: false, false_alarms: 0.1, seed: 0 }
    }
}

impl DetectorSettings {
    pub(super) fn check(&self) -> Result<()> {
        check_rounds(self.rounds)?;
        let rate = self.false_alarms;
        Error::check_setting(rate.is_finite() && rate > 0.0, "false_alarms", "must be above 0")
    }
}

/// What a scan looks for. `None` leaves a choice to the detector.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ScanOptions {
    /// The false alarms to expect in an image like the backgrounds, whatever its size. More finds
    /// more objects; infinity gives every candidate, as a precision-recall curve needs.
    pub false_alarms: Option<f64>,
    /// The shorter side of the smallest box, in pixels: by default the window's, and at least a
    /// quarter of that.
    pub smallest: Option<f32>,
    /// The shorter side of the largest box; by default as large as the image allows.
    pub largest: Option<f32>,
}
