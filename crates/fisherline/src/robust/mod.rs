//! Robust incremental LDA: learns one image at a time, and sees through occlusion.
//!
//! ```
//! use fisherline::{Image, RobustSettings, Shape, Silent, Targets};
//!
//! let stripes = |across: usize, down: usize| {
//!     let pixel = |index: usize| ((index % 32 * across + index / 32 * down) / 4 % 2 * 200) as u8;
//!     Image::new(Shape::grey(32, 32), (0..32 * 32).map(pixel).collect::<Vec<_>>())
//! };
//! let labels = Targets::from_iter(["upright"]);
//! let mut model = RobustSettings::default().fit(&[stripes(1, 0)?], &labels, &Silent)?;
//! model.learn(&stripes(0, 1)?, &"level".into())?;
//!
//! let recognition = model.recognise(&stripes(0, 1)?)?;
//! assert_eq!(model.classes()[recognition.class], "level".into());
//! # Ok::<(), fisherline::Error>(())
//! ```

mod calibration;
mod exemplars;
mod fit;
mod founders;
mod jury;
mod learn;
mod likeness;
mod recognise;
mod repair;
mod settings;
mod state;
#[cfg(test)]
mod tests;
mod twins;

use std::sync::OnceLock;

use fisherline_linalg::{Mat, MatRef};

use self::calibration::Calibration;
use self::exemplars::Exemplars;
pub use self::learn::Lesson;
pub use self::recognise::{Recognition, Restoration};
pub use self::settings::{Classifier, Repair, RobustSettings};
use crate::cache::cached;
use crate::discriminant::Discriminant;
pub use crate::occlusion::hypotheses::PaperRepair;
use crate::occlusion::{Canvas, Grid, Sighting, Tone};
use crate::preprocess::{Frame, Prepared};
use crate::subspace::{Prior, Subspace};
use crate::{Classes, Error, Image, Result};

/// How many of a class's latest lessons are remembered, to notice an occluder that stays.
const REMEMBERED_SIGHTINGS: usize = 3;

/// A recogniser that keeps learning. Make one with [`RobustSettings::fit`].
#[derive(Clone, Debug)]
pub struct RobustLda {
    settings: RobustSettings,
    frame: Frame,
    tone: Tone,
    /// `None` if images are not compared part by part.
    grid: Option<Grid>,
    classes: Classes,
    subspace: Subspace,
    /// Images learnt since the last truncation.
    pending: usize,
    /// Whether any image learnt had a grain that looks like noise.
    has_grain: bool,
    exemplars: Exemplars,
    /// For each class, from the oldest to the latest.
    sightings: Vec<[Sighting; REMEMBERED_SIGHTINGS]>,
    calibration: Calibration,
    solution: OnceLock<Solution>,
    prior: OnceLock<Prior>,
}

/// What recognition needs and learning does not, worked out when it is first asked for.
#[derive(Clone, Debug)]
struct Solution {
    discriminant: Discriminant,
    /// axes × exemplars
    exemplars: Mat<f64>,
    /// The mean squared distance of the images from their mean, and from the subspace.
    variances: (f64, f64),
}

impl RobustLda {
    /// The settings that it was made with.
    pub fn settings(&self) -> &RobustSettings {
        &self.settings
    }

    /// The size, colour and scale to which images are brought.
    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    /// The labels, in the order in which they arrived.
    pub fn classes(&self) -> &Classes {
        &self.classes
    }

    /// How many images of each class it has learnt.
    pub fn class_counts(&self) -> Vec<u64> {
        self.subspace.statistics().weights().iter().map(|&count| count as u64).collect()
    }

    /// How many images it keeps as exemplars.
    pub fn exemplar_count(&self) -> usize {
        self.exemplars.len()
    }

    /// `k`, the number of principal vectors.
    pub fn components(&self) -> usize {
        self.subspace.principal()
    }

    /// The augmented basis, with an orthonormal column for each vector and the values of an image
    /// channel after channel.
    pub fn basis(&self) -> MatRef<'_, f32> {
        self.subspace.basis().matrix()
    }

    /// The mean image, channel after channel, with white at 1.
    pub fn mean(&self) -> Vec<f32> {
        self.subspace.reconstruct(&self.subspace.statistics().mean())
    }

    /// The discriminant axes, strongest first, each laid out like [`mean`](Self::mean).
    pub fn axes(&self) -> Result<Vec<Vec<f32>>> {
        let axes = self.subspace.basis().multiply(self.solution()?.discriminant.axes.as_ref());
        Ok(axes.columns().map(<[f32]>::to_vec).collect())
    }

    /// The between-class variance along each axis, in units of the within-class variance.
    pub fn eigenvalues(&self) -> Result<&[f64]> {
        Ok(&self.solution()?.discriminant.eigenvalues)
    }

    /// The discriminant coordinates of each class's mean: classes × axes.
    pub fn class_centres(&self) -> Result<MatRef<'_, f64>> {
        Ok(self.solution()?.discriminant.centres.transpose())
    }

    fn solution(&self) -> Result<&Solution> {
        cached(&self.solution, || {
            let discriminant = self.subspace.discriminant(self.settings.shrinkage)?;
            let exemplars = self.exemplars.coordinates(&discriminant);
            Ok(Solution { discriminant, exemplars, variances: self.subspace.variances() })
        })
    }

    fn prior(&self) -> Result<&Prior> {
        cached(&self.prior, || self.subspace.prior())
    }
}

/// An image in `frame`, with its missing pixels set aside.
fn canvas_of(frame: &Frame, image: &Image) -> Result<Canvas> {
    let Prepared { values, missing } = frame.prepare(image)?;
    let set_aside = missing.unwrap_or_else(|| vec![false; frame.shape().pixels()]);
    if !set_aside.contains(&false) {
        return Err(Error::Input(
            "every pixel of the image is missing; a mask marks the pixels to leave out".to_owned(),
        ));
    }
    Ok(Canvas { values, set_aside })
}
