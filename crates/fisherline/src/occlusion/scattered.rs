//! Wrong values found by the subspace, with no help from their neighbours: for noise that covers
//! most of a picture, and for rows of features, which have no neighbours.

use fisherline_linalg::{Mat, multiply};

use super::plane::Plane;
use super::view::Tone;
use super::{Canvas, residual_density};
use crate::subspace::{Prior, Subspace, least_squares};
use crate::{Result, Shape};

const ROUNDS: usize = 14;
/// The most values that a fit looks at.
const MOST_VALUES: usize = 12_000;
/// The scale of the residuals starts at the first, and never falls below the second.
const FIRST_SCALE: f32 = 0.12;
const LEAST_SCALE: f32 = 0.02;
/// The weight of the prior, against what independent residuals would give it.
const PRIOR_WEIGHT: f32 = 0.5;
/// With less trust than this around a pixel, its neighbours correct the fit only in part.
const LEAST_SUPPORT: f32 = 0.12;

/// A row with fewer values, in all or for each basis vector, cannot outvote its outliers.
const FEWEST_VALUES: usize = 64;
const VALUES_PER_VECTOR: usize = 4;
/// A value of a row is an outlier only if it is this far from the fit.
const ROW_OUTLIER: f32 = 0.2;
/// How many values of a row choose the exemplar that the fit starts from.
const PROBES: usize = 400;

/// An image before the subspace.
pub(crate) struct Judge<'a> {
    pub subspace: &'a Subspace,
    pub prior: &'a Prior,
    pub tone: Tone,
    pub canvas: &'a Canvas,
}

/// The subspace's account of an image.
struct Account {
    fit: Vec<f32>,
    /// The probability that each value is true.
    trust: Vec<f32>,
}

impl Judge<'_> {
    /// Replaces the wrong values of a picture, about `share` of all, by the fit, corrected by the
    /// true values near them.
    pub(crate) fn denoise(&self, shape: Shape, share: f32) -> Result<Canvas> {
        let plane = |values: &[f32]| Plane::new(shape.width, shape.height, values.to_vec());
        let start = self
            .canvas
            .values
            .chunks(shape.pixels())
            .map(|values| local_mode(&plane(values)).values);
        let Account { fit, trust } = self.account(start.flatten().collect(), share)?;
        let mut canvas = self.canvas.clone();
        let present = plane(&canvas.set_aside.iter().map(|&is| f32::from(!is)).collect::<Vec<_>>());
        let accounts = fit.chunks(shape.pixels()).zip(trust.chunks(shape.pixels()));
        for (values, (fit, trust)) in canvas.values.chunks_mut(shape.pixels()).zip(accounts) {
            let (fit, trust) = (plane(fit), plane(trust).zip(&present, |trust, is| trust * is));
            let residual = plane(values).zip(&fit, |value, fit| value - fit);
            let mut correction =
                residual.zip(&trust, |residual, trust| residual * trust).blurred::<2>();
            correction.update(&trust.blurred::<2>(), |sum, trust| sum / (trust + LEAST_SUPPORT));
            for (pixel, value) in values.iter_mut().enumerate() {
                if trust.values[pixel] < 0.5 {
                    *value = fit.values[pixel] + correction.values[pixel];
                    canvas.set_aside[pixel] = true;
                }
            }
        }
        Ok(canvas)
    }

    /// Replaces the gross outliers of a row. The fit starts from the one of `exemplars`
    /// (coefficients × exemplars) that agrees best with it under a bounded loss.
    pub(crate) fn replace_outliers(&self, exemplars: &Mat<f64>) -> Result<Canvas> {
        let (mut canvas, trusted) = (self.canvas.clone(), self.canvas.trusted());
        if trusted.len() < FEWEST_VALUES.max(VALUES_PER_VECTOR * exemplars.nrows()) {
            return Ok(canvas);
        }
        let probes = every_few(&trusted, PROBES);
        let narrow =
            Mat::from_fn(exemplars.nrows(), exemplars.ncols(), |i, j| exemplars[(i, j)] as f32);
        let predicted = multiply(self.subspace.basis().gather(&probes).as_ref(), narrow.as_ref());
        let (centred, bound) =
            (self.subspace.centre(&canvas.values), ROW_OUTLIER * self.tone.range);
        let losses = (0..exemplars.ncols()).map(|exemplar| {
            let pairs = predicted.col_as_slice(exemplar).iter().zip(&probes);
            pairs
                .map(|(value, &probe)| (value - centred[probe as usize]).abs().min(bound))
                .sum::<f32>()
        });
        let (nearest, _) =
            losses.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).expect("there is one");

        let Account { fit, trust } =
            self.account(self.subspace.reconstruct(exemplars.col_as_slice(nearest)), 0.2)?;
        let pixels = canvas.set_aside.len();
        for (index, (value, fit)) in canvas.values.iter().zip(&fit).enumerate() {
            canvas.set_aside[index % pixels] |= trust[index] < 0.5 && (value - fit).abs() > bound;
        }
        canvas.fill_from(&fit);
        Ok(canvas)
    }

    /// Fits a mixture of the subspace and uniform noise by reweighted least squares, from a first
    /// `fit` near the true image and a guess of the `share` of wrong values.
    fn account(&self, mut fit: Vec<f32>, mut share: f32) -> Result<Account> {
        let Self { subspace, prior, tone, canvas } = *self;
        let sample = every_few(&canvas.trusted(), MOST_VALUES);
        let rows = subspace.basis().gather(&sample);
        let (rank, centred) = (rows.ncols(), subspace.centre(&canvas.values));
        let mut scale = FIRST_SCALE * tone.range;
        let span =
            canvas.values.iter().fold(tone.range, |span, value| span.max(value - tone.black));
        let trust_of = |residual: f32, scale: f32, share: f32| {
            let own = (1.0 - share) * residual_density(residual, scale);
            own / (own + share / span)
        };

        for _ in 0..ROUNDS {
            // (place in the sample, square root of the weight)
            let mut kept = Vec::new();
            let (mut total_trust, mut squares) = (1e-6, 0.0);
            for (place, &index) in sample.iter().enumerate() {
                let residual = canvas.values[index as usize] - fit[index as usize];
                let trust = trust_of(residual, scale, share);
                let weight = trust * 4.0 / (3.0 + (residual / scale).powi(2));
                total_trust += trust;
                squares += weight * residual * residual;
                if weight > 0.02 {
                    kept.push((place, weight.sqrt()));
                }
            }
            share = (1.0 - total_trust / sample.len() as f32).clamp(0.001, 0.95);
            scale = (squares / total_trust).sqrt().max(LEAST_SCALE * tone.range);

            let mut weighted = Mat::zeros(kept.len(), rank);
            for column in 0..rank {
                let all = rows.col_as_slice(column);
                for (value, &(place, root)) in
                    weighted.col_as_slice_mut(column).iter_mut().zip(&kept)
                {
                    *value = root * all[place];
                }
            }
            let values: Vec<f32> =
                kept.iter().map(|&(place, root)| root * centred[sample[place] as usize]).collect();
            let belief = Some((prior, f64::from(PRIOR_WEIGHT * scale * scale)));
            fit = subspace.reconstruct(&least_squares(weighted.as_ref(), &values, belief)?);
        }
        let residuals = canvas.values.iter().zip(&fit).map(|(value, fit)| value - fit);
        let trust = residuals.map(|residual| trust_of(residual, scale, share)).collect();
        Ok(Account { fit, trust })
    }
}

/// At most `most` of the indices, evenly spaced.
fn every_few(indices: &[u32], most: usize) -> Vec<u32> {
    indices.iter().copied().step_by(indices.len().div_ceil(most) | 1).collect()
}

/// The commonest tone around each pixel: noise spreads its votes, and true pixels agree.
fn local_mode(plane: &Plane) -> Plane {
    const LEVELS: usize = 16;
    let (low, high) = plane.extent();
    let step = (high - low) / LEVELS as f32;
    let near = |plane: &Plane| plane.halved().blurred::<3>();
    let mut sums = plane.halved().filled(0.0);
    let mut total = sums.filled(1e-30);
    for level in 0..LEVELS {
        let tone = low + (level as f32 + 0.5) * step;
        let votes = near(&plane.map(|value| (1.0 - (value - tone).abs() / (1.2 * step)).max(0.0)));
        let weights = votes.map(|votes| (4.0 * votes).powi(8));
        sums.update(&weights, |sum, weight| sum + tone * weight);
        total.update(&weights, |total, weight| total + weight);
    }
    sums.zip(&total, |sum, total| sum / total).doubled(plane.width, plane.height)
}
