//! Coefficients from some of an image's pixels.

use fisherline_linalg::{Cholesky, Mat, MatRef, gram, multiply};

use super::Subspace;
use crate::{Error, Result};

/// Keeps the normal equations solvable when the pixels say nothing about a basis vector.
const JITTER: f64 = 1e-7;
/// More known pixels than this for each basis vector add little to a fit.
const PIXELS_PER_VECTOR: usize = 50;
/// About how many independent values the residual of an image has.
const CORRELATED_PATCHES: f64 = 256.0;

/// A zero-mean Gaussian prior on coefficients.
#[derive(Clone, Debug)]
pub(crate) struct Prior {
    precision: Mat<f64>,
}

impl Subspace {
    /// The spread of the coefficients of all images about their mean.
    pub(crate) fn prior(&self) -> Result<Prior> {
        let mut covariance = self.statistics.within_scatter() + self.statistics.between_scatter();
        let rank = covariance.nrows();
        let trace: f64 = (0..rank).map(|index| covariance[(index, index)]).sum();
        let floor = (1e-3 * trace / rank as f64).max(1e-12);
        (0..rank).for_each(|index| covariance[(index, index)] += floor);
        let count = self.statistics.total_weight();
        let mut precision =
            Mat::from_fn(rank, rank, |row, column| f64::from(row == column) * count);
        let factor = Cholesky::new(covariance).ok_or(Error::Numerical("the images' scatter"))?;
        factor.solve(precision.as_mut());
        Ok(Prior { precision })
    }

    /// The most probable image given the values at `known` alone: how the paper learns with
    /// missing pixels, with a prior so that few pixels give the mean rather than nonsense.
    pub(crate) fn complete(&self, image: &[f32], known: &[u32], prior: &Prior) -> Result<Vec<f32>> {
        let step = known.len().div_ceil(PIXELS_PER_VECTOR * self.basis.rank().max(1));
        let sample: Vec<u32> = known.iter().copied().step_by(step).collect();
        let values: Vec<f32> =
            sample.iter().map(|&i| image[i as usize] - self.origin[i as usize]).collect();
        // Residuals of neighbouring pixels are alike, so the pixels say less than their number.
        let noise = self.variances().1 / (CORRELATED_PATCHES * step as f64);
        let rows = self.basis.gather(&sample);
        Ok(self.reconstruct(&least_squares(rows.as_ref(), &values, Some((prior, noise)))?))
    }
}

/// `argmin ‖values − rows·a‖²`: the paper's `a = U•† x•`. With a prior and the variance of a
/// pixel's noise, the most probable `a` instead.
pub(crate) fn least_squares(
    rows: MatRef<f32>,
    values: &[f32],
    prior: Option<(&Prior, f64)>,
) -> Result<Vec<f64>> {
    let rank = rows.ncols();
    let products = gram(rows);
    let largest = (0..rank).map(|index| products[(index, index)]).fold(1e-12, f32::max);
    let normal = |jitter: f64| {
        Cholesky::new(Mat::from_fn(rank, rank, |row, column| {
            let belief = prior.map_or(0.0, |(prior, noise)| noise * prior.precision[(row, column)]);
            let jitter = f64::from(row == column) * jitter * f64::from(largest);
            f64::from(products[(row, column)]) + belief + jitter
        }))
    };
    let factor = [JITTER, 1e3 * JITTER].into_iter().find_map(normal);
    let values = MatRef::from_column_major_slice(values, values.len(), 1);
    let moments = multiply(rows.transpose(), values);
    let mut solution = Mat::from_fn(rank, 1, |row, _| f64::from(moments[(row, 0)]));
    factor.ok_or(Error::Numerical("the visible part of the basis"))?.solve(solution.as_mut());
    Ok(solution.col_as_slice(0).to_vec())
}
