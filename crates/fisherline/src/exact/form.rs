//! What the samples were before they were flattened into rows.

use std::borrow::Cow;
use std::fmt;

use fisherline_linalg::{MatRef, Real};
use serde::{Deserialize, Serialize};

use super::ExactLda;
use crate::preprocess::USUAL_WHITES;
use crate::{Error, Result};

/// A mean value this many times beyond that of every class is on another scale. The nearest usual
/// scales, of 12 and 16 bits, are 16 times apart.
const OTHER_SCALE: f64 = 8.0;
/// The brightest pixel of an image, or of a mean of images, has at least this share of white.
const DIMMEST_PEAK: f64 = 0.3;

/// The shape and type of samples that have several axes, such as trials or images.
///
/// The model keeps it for whoever flattens later samples: its own methods see only rows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SampleForm {
    /// The length of each axis; the last runs fastest.
    pub shape: Vec<usize>,
    /// 8 or 16 for the unsigned types in which images come; `None` for any other type.
    pub bits: Option<u8>,
}

impl SampleForm {
    pub(super) fn fills(&self, features: usize) -> bool {
        let size = self.shape.iter().try_fold(1, |size: usize, &axis| size.checked_mul(axis));
        self.shape.len() > 1 && size == Some(features)
    }
}

impl fmt::Display for SampleForm {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let kind = self.bits.map_or("numbers".to_owned(), |bits| format!("{bits}-bit values"));
        write!(formatter, "{} {kind}", dimensions(&self.shape))
    }
}

impl ExactLda {
    /// What its rows were flattened from, if that was recorded.
    pub fn sample_form(&self) -> Option<&SampleForm> {
        self.sample_form.as_ref()
    }

    /// Records what its rows were flattened from. Models of different forms do not merge.
    pub fn set_sample_form(&mut self, form: SampleForm) -> Result<()> {
        let features = self.features();
        if !form.fills(features) {
            return Err(Error::Input(format!("{form} do not flatten to {features} columns")));
        }
        self.sample_form = Some(form);
        Ok(())
    }

    /// Fails if `rows` were flattened from another `shape` than the samples that it learnt, or are
    /// on another scale. `shape` is `None` for rows that came flat.
    ///
    /// With other [`bits`](SampleForm::bits), any far level is another scale. With the same, it is
    /// only one that the usual whites of images explain, since a trial may have any amplitude.
    pub fn check_samples<T: Real>(
        &self,
        rows: MatRef<T>,
        shape: Option<&[usize]>,
        bits: Option<u8>,
    ) -> Result<()> {
        let Some(form) = &self.sample_form else { return Ok(()) };
        if let Some(shape) = shape.filter(|&shape| shape != form.shape) {
            return Err(Error::Input(format!(
                "the samples have the shape {}, but the model learnt from {}",
                dimensions(shape),
                dimensions(&form.shape)
            )));
        }
        if rows.ncols() != self.features() || (shape.is_none() && bits == form.bits) {
            return Ok(());
        }
        // The latest rows of a stream would take longer to sum than to answer.
        let is_young = self.settled.total_weight() == 0.0;
        let statistics = if is_young { self.statistics() } else { Cow::Borrowed(&self.settled) };
        let (input, means) = (Extent::of(rows), Extent::of(statistics.means().transpose()));
        let is_within =
            |level: f64, margin: f64| (means.low / margin..=means.high * margin).contains(&level);
        // Black is the same on every scale, and NaN has an error of its own.
        let is_far =
            input.mean.is_normal() && means.high > 0.0 && !is_within(input.mean, OTHER_SCALE);
        let is_explained = || {
            input.white.zip(means.white).is_some_and(|(theirs, ours)| {
                // No pixel can vary more than one that is black and white by turns.
                let most = (ours / 2.0).powi(2) * statistics.total_weight();
                is_within(input.mean * ours / theirs, 2.0)
                    && statistics.within_diagonal().iter().all(|&scatter| scatter <= most)
            })
        };
        if is_far && (bits != form.bits || is_explained()) {
            return Err(Error::Input(format!(
                "the input has another scale than the training data: its values are about {:.2}, \
                 not {:.2}; convert it to that scale and type",
                input.mean, means.mean
            )));
        }
        Ok(())
    }
}

fn dimensions(shape: &[usize]) -> String {
    shape.iter().map(usize::to_string).collect::<Vec<_>>().join("×")
}

/// The size of the values of some rows, judged by a few thousand of them.
struct Extent {
    /// The least, the mean and the greatest of the mean sizes of the rows that are not black.
    low: f64,
    mean: f64,
    high: f64,
    /// The usual white that they reach nearly but do not pass, if they look like images.
    white: Option<f64>,
}

impl Extent {
    fn of<T: Real>(rows: MatRef<T>) -> Self {
        // An odd step seldom keeps to one column of an image.
        let few = |count: usize, most: usize| (0..count).step_by((count / most) | 1);
        let (mut levels, mut least, mut peak) = (Vec::new(), 0.0_f64, 0.0_f64);
        for row in few(rows.nrows(), 32) {
            let values = few(rows.ncols(), 128).map(|column| rows[(row, column)].widen());
            (least, peak) = values.clone().fold((least, peak), |(a, b), x| (a.min(x), b.max(x)));
            let level = values.clone().map(f64::abs).sum::<f64>() / values.count() as f64;
            levels.extend((level != 0.0).then_some(level));
        }
        let white = USUAL_WHITES.map(f64::from).into_iter().find(|&white| peak <= white);
        Self {
            low: levels.iter().copied().fold(f64::INFINITY, f64::min),
            mean: levels.iter().sum::<f64>() / levels.len() as f64,
            high: levels.iter().copied().fold(0.0, f64::max),
            white: white.filter(|white| least == 0.0 && peak > DIMMEST_PEAK * white),
        }
    }
}
