//! One try at a round's axes: LDA on a few features that lie near each other.

use fisherline_linalg::{Mat, multiply};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::blocks::Examples;
use super::mask::Layout;
use super::round::{Axis, KNOTS};
use crate::Result;
use crate::discriminant::{self, Shrinkage};
use crate::statistics::ClassStatistics;

/// Which features may share an axis.
#[derive(Clone, Debug)]
pub(crate) enum Neighbourhood {
    /// Any of this many.
    Anywhere(usize),
    /// Those under a Gaussian mask, whose σ is drawn from a range.
    Masked { layout: Layout, sigmas: (f32, f32) },
}

impl Neighbourhood {
    pub(super) fn features(&self) -> usize {
        match self {
            Self::Anywhere(features) => *features,
            Self::Masked { layout, .. } => layout.features(),
        }
    }

    /// Draws `count` distinct features, each as likely as `exp(appeal)` times its entry in a row
    /// of the mask. The row is that of a feature drawn by appeal alone.
    pub(super) fn draw(&self, count: usize, appeal: &[f32], random: &mut ChaCha8Rng) -> Vec<u32> {
        // The largest of logarithms plus Gumbel noise are a draw without replacement.
        let noisy = |appeal: &f32| appeal + gumbel(random);
        let mut keys: Vec<(f32, u32)> = appeal.iter().map(noisy).zip(0..).collect();
        let descending = |a: &(f32, u32), b: &(f32, u32)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
        if let Self::Masked { layout, sigmas: (narrow, wide) } = self {
            let first = keys.iter().copied().min_by(descending).map_or(0, |(_, feature)| feature);
            let (column, _, row) = layout.locate(first as usize);
            let sigma = narrow * (wide / narrow).powf(random.random());
            let fall = |gap: f32| 0.5 * (gap / sigma).powi(2);
            for (line, keys) in keys.chunks_mut(layout.xs.len()).enumerate() {
                let vertical = fall(layout.ys[line / layout.planes] - layout.ys[row]);
                for (key, x) in keys.iter_mut().zip(&layout.xs) {
                    key.0 -= vertical + fall(x - layout.xs[column]);
                }
            }
        }
        if count < keys.len() {
            keys.select_nth_unstable_by(count, descending);
        }
        let mut features: Vec<u32> = keys.iter().take(count).map(|&(_, feature)| feature).collect();
        features.sort_unstable();
        features
    }
}

/// A draw from the standard Gumbel distribution.
pub(crate) fn gumbel(random: &mut ChaCha8Rng) -> f32 {
    -(-random.random::<f32>().max(1e-9).ln()).ln()
}

/// The samples on which a round's candidates are fitted.
#[derive(Debug, Default)]
pub(super) struct Panel {
    pub samples: Vec<u32>,
    pub codes: Vec<u32>,
    /// They add up to 1.
    pub weights: Vec<f64>,
}

impl Panel {
    /// About `size` samples that stand for all under `weights`. Heavy samples keep their weights;
    /// light ones are thinned at even steps, and those left weigh a step each.
    pub fn draw(codes: &[u32], weights: &[f32], size: usize, random: &mut ChaCha8Rng) -> Self {
        let total: f64 = weights.iter().map(|&weight| f64::from(weight)).sum();
        let step = total / size as f64;
        let mut until_next = step * random.random::<f64>();
        let mut panel = Self::default();
        for (sample, &weight) in weights.iter().enumerate() {
            let weight = f64::from(weight);
            if weight < step {
                until_next -= weight;
                if until_next >= 0.0 {
                    continue;
                }
                until_next += step;
            }
            panel.samples.push(sample as u32);
            panel.codes.push(codes[sample]);
            panel.weights.push(weight.max(step) / total);
        }
        panel
    }
}

/// Axes, scaled so that the panel spreads over the knots.
pub(super) struct Candidate {
    pub axes: Vec<Axis>,
    /// The share of the panel's variance that lies between classes, summed over the axes.
    pub merit: f64,
}

impl Candidate {
    /// `ridge` is a share of the mean within-class variance.
    pub fn fit(
        examples: &Examples,
        panel: &Panel,
        features: Vec<u32>,
        most_axes: usize,
        ridge: f64,
    ) -> Result<Self> {
        let columns = examples.gather(&panel.samples, &features);
        let statistics = ClassStatistics::from_rows(
            columns.transpose(),
            &panel.codes,
            Some(&panel.weights),
            examples.class_count,
        );
        let within: Mat<f64> = statistics.within_scatter();
        let variance = within.diagonal().column_vector().sum() / features.len() as f64;
        let found = discriminant::solve(&statistics, Shrinkage::Ridge(ridge * variance + 1e-6))?;

        let count = found.eigenvalues.len().min(most_axes);
        let images = multiply(within.as_ref(), found.axes.subcols(0, count));
        let mut candidate = Self { axes: Vec::new(), merit: 0.0 };
        for (index, between) in found.eigenvalues.iter().take(count).enumerate() {
            let axis = found.axes.col_as_slice(index);
            let along = |other: &[f64]| axis.iter().zip(other).map(|(a, b)| a * b).sum::<f64>();
            let variance = between + along(images.col_as_slice(index));
            let half = (KNOTS - 1) as f64 / 2.0;
            let scale = half / 2.5 / variance.sqrt().max(1e-6);
            candidate.merit += between / (1.0 + between);
            candidate.axes.push(Axis {
                features: features.clone(),
                weights: axis.iter().map(|weight| (scale * weight) as f32).collect(),
                offset: (half - scale * along(&found.mean)) as f32,
            });
        }
        if candidate.axes.is_empty() {
            // The class means coincide, as on a chessboard; a curve may still tell them apart.
            let offset = (KNOTS - 1) as f32 / 2.0;
            let weights = vec![(features.len() as f32).sqrt().recip(); features.len()];
            candidate.axes.push(Axis { features, weights, offset });
        }
        Ok(candidate)
    }
}
