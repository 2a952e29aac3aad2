//! Algorithm 1 of Uray et al.: hypothesise and test.

use fisherline_linalg::{Mat, MatRef, multiply, threads};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Canvas;
use crate::subspace::{Subspace, least_squares};
use crate::{Error, Result};

/// The paper's thresholds are on grey levels from 0 to 255.
const GREY_LEVELS: f64 = 255.0;
/// Pixels with less than this share of the mean energy of the basis fit any hypothesis, and
/// trimming would keep nothing else. They are not sampled.
const LEAST_ENERGY: f32 = 0.1;

/// The settings of the paper's repair. The defaults are the paper's, where it gives them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PaperRepair {
    /// How many random subsets of pixels are tried. Default 100.
    pub hypotheses: usize,
    /// The size of a subset, in pixels for each basis vector. Default 12.
    pub sample_per_vector: usize,
    /// The size to which it is trimmed, likewise. Default 5.
    pub final_per_vector: usize,
    /// The share of a subset that one step of trimming removes. Default 0.25.
    pub trim_share: f64,
    /// θ: a pixel with a larger error, in grey levels of 255, counts against a hypothesis and is
    /// left out of the refined fit. Default 50.
    pub error_threshold: f64,
    /// ϑ: a pixel with a larger error in the refined fit is replaced. Default 80.
    pub outlier_threshold: f64,
    /// Whether the thresholds bound the squared error, as the paper's formulas have it, rather than
    /// the absolute error, which does far less harm. Default false.
    pub squared_errors: bool,
    /// The most rounds of refinement. Default 10.
    pub refinements: usize,
}

impl Default for PaperRepair {
    fn default() -> Self {
        Self {
            hypotheses: 100,
            sample_per_vector: 12,
            final_per_vector: 5,
            trim_share: 0.25,
            error_threshold: 50.0,
            outlier_threshold: 80.0,
            squared_errors: false,
            refinements: 10,
        }
    }
}

impl PaperRepair {
    pub(crate) fn check(&self) -> Result<()> {
        let check = Error::check_setting;
        check((1..=100_000).contains(&self.hypotheses), "hypotheses", "must be from 1 to 100000")?;
        check(self.final_per_vector >= 1, "final_per_vector", "must be at least 1")?;
        check(
            (self.final_per_vector..=10_000).contains(&self.sample_per_vector),
            "sample_per_vector",
            "must be from final_per_vector to 10000",
        )?;
        check(
            (0.01..1.0).contains(&self.trim_share),
            "trim_share",
            "must be from 0.01 to below 1",
        )?;
        let is_positive = |value: f64| value > 0.0 && value.is_finite();
        check(is_positive(self.error_threshold), "error_threshold", "must be above 0")?;
        check(is_positive(self.outlier_threshold), "outlier_threshold", "must be above 0")?;
        check(self.refinements <= 1000, "refinements", "must be at most 1000")
    }

    /// A threshold as a bound on the absolute error, with white at 1.
    fn bound(&self, threshold: f64) -> f32 {
        (if self.squared_errors { threshold.sqrt() } else { threshold } / GREY_LEVELS) as f32
    }

    /// Steps 1 to 23: sets outliers aside, and replaces them and the missing pixels.
    pub(crate) fn repair(&self, subspace: &Subspace, seed: u64, canvas: &mut Canvas) -> Result<()> {
        let (basis, centred) = (subspace.basis(), subspace.centre(&canvas.values));
        let values_at =
            |rows: &[u32]| -> Vec<f32> { rows.iter().map(|&i| centred[i as usize]).collect() };
        let mut inliers = canvas.trusted();
        let (rows, values) = (basis.gather(&inliers), values_at(&inliers));
        let theta = self.bound(self.error_threshold);

        // Steps 1 to 14.
        let by_pixel = rows.transpose().to_owned();
        let energy = |pixel: usize| by_pixel.col_as_slice(pixel).iter().map(|u| u * u).sum::<f32>();
        let least = LEAST_ENERGY * (0..values.len()).map(energy).sum::<f32>() / values.len() as f32;
        let informative: Vec<usize> = (0..values.len()).filter(|&p| energy(p) >= least).collect();
        let tested = threads::install(|| {
            let test = |hypothesis: usize| {
                let mut random = ChaCha8Rng::seed_from_u64(seed);
                random.set_stream(hypothesis as u64);
                let coefficients =
                    self.hypothesise(&by_pixel, &values, &informative, &mut random)?;
                let errors = errors(rows.as_ref(), &values, &coefficients);
                Ok((errors.iter().filter(|&&error| error > theta).count(), coefficients))
            };
            (0..self.hypotheses).into_par_iter().map(test).collect::<Result<Vec<_>>>()
        })?;
        let (_, mut coefficients) =
            tested.into_iter().min_by_key(|(count, _)| *count).expect("there is a hypothesis");

        // Steps 15 to 19.
        for round in 0..self.refinements {
            let (fit, before) = (subspace.reconstruct(&coefficients), inliers.len());
            inliers.retain(|&i| (canvas.values[i as usize] - fit[i as usize]).abs() <= theta);
            if (round > 0 && inliers.len() == before) || inliers.len() < basis.rank().max(1) {
                break;
            }
            coefficients =
                least_squares(basis.gather(&inliers).as_ref(), &values_at(&inliers), None)?;
        }

        // Steps 20 to 23.
        let fit = subspace.reconstruct(&coefficients);
        let (bound, pixels) = (self.bound(self.outlier_threshold), canvas.set_aside.len());
        for (index, (value, fit)) in canvas.values.iter().zip(&fit).enumerate() {
            canvas.set_aside[index % pixels] |= (value - fit).abs() > bound;
        }
        canvas.fill_from(&fit);
        Ok(())
    }

    /// Steps 2 to 8: the coefficients from a random subset, trimmed of its worst pixels.
    fn hypothesise(
        &self,
        by_pixel: &Mat<f32>,
        values: &[f32],
        informative: &[usize],
        random: &mut ChaCha8Rng,
    ) -> Result<Vec<f64>> {
        let rank = by_pixel.nrows();
        let size = (self.sample_per_vector * rank).min(informative.len());
        let final_size = size * self.final_per_vector / self.sample_per_vector;
        let drawn = rand::seq::index::sample(random, informative.len(), size);
        let mut subset: Vec<usize> = drawn.into_iter().map(|index| informative[index]).collect();
        loop {
            let rows: Vec<&[f32]> =
                subset.iter().map(|&pixel| by_pixel.col_as_slice(pixel)).collect();
            let rows = rows.concat();
            let rows = MatRef::from_row_major_slice(&rows, subset.len(), rank);
            let values: Vec<f32> = subset.iter().map(|&pixel| values[pixel]).collect();
            let coefficients = least_squares(rows, &values, None)?;
            if subset.len() <= final_size.max(rank) {
                return Ok(coefficients);
            }
            let kept = ((1.0 - self.trim_share) * subset.len() as f64) as usize;
            let kept = kept.max(final_size.max(rank));
            let mut ranked: Vec<_> =
                errors(rows, &values, &coefficients).into_iter().zip(subset).collect();
            ranked.select_nth_unstable_by(kept, |left, right| left.0.total_cmp(&right.0));
            subset = ranked[..kept].iter().map(|&(_, pixel)| pixel).collect();
        }
    }
}

/// `|values − rows · coefficients|`
fn errors(rows: MatRef<f32>, values: &[f32], coefficients: &[f64]) -> Vec<f32> {
    let coefficients = Mat::from_fn(coefficients.len(), 1, |row, _| coefficients[row] as f32);
    let fit = multiply(rows, coefficients.as_ref());
    values.iter().zip(fit.col_as_slice(0)).map(|(value, fit)| (value - fit).abs()).collect()
}
