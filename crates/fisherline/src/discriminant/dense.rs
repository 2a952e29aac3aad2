//! Solving with a covariance matrix, as correlations, so that no column's unit matters.

use fisherline_linalg::{
    Mat, MatRef, Write, mirror_lower, multiply, multiply_into, scale_both_sides, scale_rows,
};

use super::covariance::{Blend, Columns, Pooling, Ridged};
use super::inverse::Inverse;
use super::separators::{Separation, separating_directions};
use crate::statistics::{ClassStatistics, correlation_norm};

/// The least share of the scatter in a [`plain_inverse`](Dense::plain_inverse).
const LEAST_KEPT: f64 = 1e-6;

/// `Σ = factor · lower + diag(ridge)`
#[derive(Debug)]
pub(super) struct Dense<'a> {
    statistics: &'a ClassStatistics,
    pooling: Pooling<'a>,
    lower: &'a Mat<f64>,
    factor: f64,
    pub blend: Blend,
    /// One over each column's deviation; 0 if it has none of its own.
    scales: Vec<f64>,
    /// The flat columns that separate the classes, with the deviation that each is lent.
    separators: Vec<(usize, f64)>,
}

impl<'a> Dense<'a> {
    /// `lower` is the estimate, if `pooling` has one, and otherwise the scatter.
    pub fn new(
        statistics: &'a ClassStatistics,
        pooling: Pooling<'a>,
        columns: Columns,
        lower: &'a Mat<f64>,
    ) -> Self {
        let features = statistics.features();
        let (blend, factor) = if pooling.estimate.is_some() {
            (Blend { kept: 1.0, ridge: vec![0.0; features] }, 1.0)
        } else {
            let norm = || correlation_norm(lower, &columns.standardising(pooling.weight));
            let blend = pooling.blend(&columns, norm);
            let factor = blend.kept / pooling.weight;
            (blend, factor)
        };
        let mut separators = Vec::new();
        let mut scale = |at: usize| {
            let variance = factor * lower[(at, at)] + blend.ridge[at];
            if columns.flat[at] && !(pooling.is_isotropic() && blend.ridge[at] > 0.0) {
                let separation = Separation::of_column(statistics, at);
                separators.extend(separation.map(|gap| (at, gap.firm_deviation())));
                if separation.is_some() || pooling.estimate.is_none() {
                    return 0.0;
                }
            }
            if variance > 0.0 { variance.sqrt().recip() } else { 0.0 }
        };
        let scales = (0..features).map(&mut scale).collect();
        Self { statistics, pooling, lower, factor, blend, scales, separators }
    }

    /// `Σ` without its ridge.
    pub fn kept_part(&self) -> Mat<f64> {
        let mut matrix = scale_both_sides(self.lower, self.factor, &vec![1.0; self.scales.len()]);
        mirror_lower(matrix.as_mut());
        matrix
    }

    fn correlations(&self, factor: f64) -> Mat<f64> {
        let mut lower = scale_both_sides(self.lower, factor, &self.scales);
        (0..lower.ncols()).for_each(|at| lower[(at, at)] = 1.0);
        lower
    }

    /// The eigenvalue at or below which a direction counts as having no variance.
    fn least_eigenvalue(&self) -> f64 {
        self.pooling.tolerance.powi(2).max(16.0 * f64::EPSILON * self.scales.len() as f64)
    }

    pub fn solve(&self, columns: MatRef<f64>) -> Option<Mat<f64>> {
        let ridges = self.blend.ridge.iter().zip(&self.scales).filter(|(_, scale)| **scale > 0.0);
        let bound = ridges.map(|(ridge, scale)| ridge * scale * scale).fold(1.0, f64::min);
        let (inverse, null) =
            Inverse::new(|| self.correlations(self.factor), self.least_eigenvalue(), bound)?;
        let standard = || scale_rows(columns.to_owned(), &self.scales);
        let mut solved = inverse.apply(standard());

        if let Some(null) = null.filter(|_| self.is_tall()) {
            let gaps = scale_rows(self.statistics.gaps(&self.statistics.mean()), &self.scales);
            let directions = separating_directions(&null, gaps.as_ref())?;
            let along = multiply(directions.transpose(), standard().as_ref());
            multiply_into(solved.as_mut(), Write::Add, directions.as_ref(), along.as_ref());
        }
        let mut solved = scale_rows(solved, &self.scales);
        for &(row, deviation) in &self.separators {
            for at in 0..columns.ncols() {
                solved[(row, at)] = columns[(row, at)] / deviation / deviation;
            }
        }
        Some(solved)
    }

    /// Whether samples so outnumber features that no direction lacks variance by chance.
    fn is_tall(&self) -> bool {
        let varying = self.scales.iter().filter(|&&scale| scale > 0.0).count();
        let needed = 2 * varying + self.statistics.present().count();
        self.pooling.effective_samples.round() >= needed as f64
    }

    pub fn plain_inverse(&self) -> Option<(Ridged, Mat<f64>)> {
        let is_plain = |at: usize| self.scales[at] > 0.0 || self.lower[(at, at)] == 0.0;
        if !self.separators.is_empty() || !(0..self.scales.len()).all(is_plain) {
            return None;
        }
        let factor = self.factor.max(LEAST_KEPT / self.pooling.weight);
        let lowered = |(at, ridge)| ridge - (factor - self.factor) * self.lower[(at, at)];
        let ridge = self.blend.ridge.iter().enumerate().map(lowered).collect();
        let root = Inverse::regular(self.correlations(factor), self.least_eigenvalue(), 0.0)?;
        Some((Ridged { factor, ridge }, scale_both_sides(&root.inverse(), 1.0, &self.scales)))
    }
}
