//! Cutting the objects out of whole photographs.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use fisherline::Image;
use fisherline::detect::{Detection, Detector, Rectangle, ScanOptions};
use fisherline_io::{LabelledBox, Model, ModelFile};
use serde::Serialize;

use super::Origin;
use crate::session::Session;
use crate::usage::refuse_flags;

/// The overlap (intersection over union) at which a detection is the object of a given box.
pub const SAME_OBJECT: f32 = 0.3;

#[derive(Args, Default, Serialize)]
#[command(next_help_heading = "Detection")]
pub struct ScanFlags {
    /// Accept this many false alarms in an image, on average [default: the detector's own]
    #[arg(long, value_name = "N")]
    false_alarms: Option<f64>,
    /// Find no object whose shorter side is below this [default: the detector's window]
    #[arg(long, value_name = "PIXELS")]
    smallest: Option<f32>,
    /// Find no object whose shorter side is above this
    #[arg(long, value_name = "PIXELS")]
    largest: Option<f32>,
}

impl ScanFlags {
    pub fn options(&self) -> ScanOptions {
        ScanOptions {
            false_alarms: self.false_alarms,
            smallest: self.smallest,
            largest: self.largest,
        }
    }
}

#[derive(Args, Default, Serialize)]
#[command(next_help_heading = "Detection")]
pub struct FinderFlags {
    /// Take whole photographs, and let this detector find the objects in them
    #[arg(long, value_name = "MODEL")]
    pub detector: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    pub scan: ScanFlags,
}

/// A detector, or none, that stands between the images and a classifier.
pub struct Finder(Option<(Detector, ScanOptions)>);

impl Finder {
    pub fn open(flags: &FinderFlags) -> Result<Self> {
        match &flags.detector {
            Some(path) => Ok(Self(Some((Self::load_detector(path)?, flags.scan.options())))),
            None => refuse_flags(&flags.scan, "needs --detector").map(|()| Self(None)),
        }
    }

    pub fn load_detector(path: &Path) -> Result<Detector> {
        match ModelFile::load(path)?.model {
            Model::Detector(detector) => Ok(detector),
            other => bail!(
                "{}: this is a classifier ({}), not a detector; `train-detector` makes those",
                path.display(),
                other.kind()
            ),
        }
    }

    /// The objects in a photograph, best first; `None` without a detector.
    pub fn detect(&self, image: &Image) -> Result<Option<Vec<Detection>>> {
        Ok(self.0.as_ref().map(|(detector, scan)| detector.detect(image, scan)).transpose()?)
    }

    /// The part of a labelled image that its label is about.
    pub fn subject(
        &self,
        origin: &Origin,
        image: Image<'static>,
        session: &Session,
    ) -> Result<Image<'static>> {
        let rectangle = match (self.detect(&image)?, origin.boxes.first().copied()) {
            (None, None) => return Ok(image),
            (None, Some(given)) => given,
            (Some(found), Some(given)) => {
                let overlap = |found: &Rectangle| found.overlap(given);
                let best = found
                    .iter()
                    .map(Detection::rectangle)
                    .max_by(|a, b| overlap(a).total_cmp(&overlap(b)));
                best.filter(|best| overlap(best) >= SAME_OBJECT).with_context(|| {
                    format!("the detector missed the object at ({}, {})", given.x, given.y)
                })?
            }
            (Some(found), None) => {
                if found.len() > 1 {
                    session.notice_once("several objects", || {
                        let title = origin.title();
                        format!("where a photograph has several objects, as {title} has, the label goes to the clearest")
                    });
                }
                found
                    .first()
                    .context("the detector found nothing; --false-alarms makes it bolder")?
                    .rectangle()
            }
        };
        Ok(rectangle.crop(&image)?)
    }
}

pub fn rectangle_of(&LabelledBox { x, y, width, height, .. }: &LabelledBox) -> Rectangle {
    Rectangle { x, y, width, height }
}
