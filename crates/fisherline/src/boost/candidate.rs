//! One try at a round's axes: LDA on a few features that lie near each other.

use fisherline_linalg::{Mat, multiply, vector};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::blocks::Examples;
use super::mask::Layout;
use super::round::{Axis, KNOTS};
use super::samples::moments;
use crate::Result;
use crate::discriminant::{self, Shrinkage};
use crate::statistics::ClassStatistics;

/// Added to the within-class variances, as a share of their mean.
const RIDGE: f64 = 0.1;
/// More of the same, times the features for each sample that carries weight.
const SCARCITY_RIDGE: f64 = 2.0;
/// The squared distance at which a focused weight halves, as a share of the mean one.
const FOCUS_REACH: f64 = 0.25;
/// The standard deviations of the panel from the middle of a curve to its end.
const DEVIATIONS: f64 = 2.0;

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

    /// The logarithm of how far apart each feature alone holds the classes: the square root of
    /// the share of its variance that lies between them.
    pub fn appeal(&self, examples: &Examples, features: &[u32]) -> Vec<f32> {
        let columns = examples.gather(&self.samples, features);
        let mut sums = Mat::<f64>::zeros(features.len(), examples.class_count);
        let mut squares = vec![0.0; features.len()];
        let mut totals = vec![f64::MIN_POSITIVE; examples.class_count];
        for (sample, (&code, &weight)) in self.codes.iter().zip(&self.weights).enumerate() {
            totals[code as usize] += weight;
            let values = columns.col_as_slice(sample).iter().map(|&value| f64::from(value));
            for ((value, sum), square) in
                values.zip(sums.col_as_slice_mut(code as usize)).zip(&mut squares)
            {
                *sum += weight * value;
                *square += weight * value * value;
            }
        }
        let appeal = |(feature, square): (usize, &f64)| {
            let sums = sums.row(feature);
            let between: f64 = sums.iter().zip(&totals).map(|(sum, total)| sum * sum / total).sum();
            let centred = |moment: f64| (moment - sums.sum().powi(2)).max(0.0);
            let share = centred(between) / (centred(*square) + 1e-6);
            0.5 * (share as f32 + 1e-6).ln()
        };
        squares.iter().enumerate().map(appeal).collect()
    }
}

/// Axes, scaled so that the panel spreads over the knots.
pub(super) struct Candidate {
    pub axes: Vec<Axis>,
    /// The [`purity`] of the panel, summed over the axes.
    pub merit: f64,
}

impl Candidate {
    /// With a `centre`, the LDA heeds mostly the samples near that one of the panel, and so
    /// follows a boundary that bends.
    pub fn fit(
        examples: &Examples,
        panel: &Panel,
        features: Vec<u32>,
        centre: Option<usize>,
        most_axes: usize,
    ) -> Result<Self> {
        let columns = examples.gather(&panel.samples, &features);
        let weights =
            centre.map_or_else(|| panel.weights.clone(), |at| focused(&columns, panel, at));
        let classes = examples.class_count;
        let statistics =
            ClassStatistics::from_rows(columns.transpose(), &panel.codes, Some(&weights), classes);
        let variance =
            statistics.within_scatter().diagonal().column_vector().sum() / features.len() as f64;
        let scarcity = features.len() as f64 * vector::dot(&weights, &weights);
        let ridge = (RIDGE + SCARCITY_RIDGE * scarcity) * variance;
        let found = discriminant::solve(&statistics, Shrinkage::Ridge(ridge + 1e-6))?.axes;

        // Where the class means coincide, as on a chessboard, a curve may still tell them apart.
        let count = found.ncols().clamp(1, most_axes);
        let entry =
            |feature, axis| if found.ncols() == 0 { 1.0 } else { found[(feature, axis)] as f32 };
        let directions = Mat::from_fn(features.len(), count, entry);
        let mut coordinates = multiply(columns.transpose(), directions.as_ref());

        let mut candidate = Self { axes: Vec::new(), merit: 0.0 };
        for index in 0..count {
            let ys = coordinates.col_as_slice_mut(index);
            let (_, mean, variance) =
                moments(ys.iter().copied().zip(panel.weights.iter().copied()));
            let half = (KNOTS - 1) as f64 / 2.0;
            let scale = half / DEVIATIONS / variance.sqrt().max(1e-4);
            let (scale, offset) = (scale as f32, (half - scale * mean) as f32);
            ys.iter_mut().for_each(|y| *y = scale * *y + offset);
            candidate.merit += purity(ys, panel, classes);
            let weights =
                directions.col_as_slice(index).iter().map(|weight| scale * weight).collect();
            candidate.axes.push(Axis { features: features.clone(), weights, offset });
        }
        Ok(candidate)
    }
}

/// The panel's weights, falling with the distance from one of its samples. They add up to 1.
fn focused(columns: &Mat<f32>, panel: &Panel, centre: usize) -> Vec<f64> {
    let squared_distance = |sample: usize| {
        let pairs = columns.col_as_slice(sample).iter().zip(columns.col_as_slice(centre));
        f64::from(pairs.map(|(a, b)| (a - b).powi(2)).sum::<f32>())
    };
    let mut weights: Vec<f64> = (0..columns.ncols()).map(squared_distance).collect();
    let reach = FOCUS_REACH * vector::dot(&weights, &panel.weights) + 1e-12;
    for (weight, own) in weights.iter_mut().zip(&panel.weights) {
        *weight = own / (1.0 + (*weight / reach).powi(2));
    }
    let total: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / total).collect()
}

/// The chance that two samples near the same knot are of the same class: 1 − Gini impurity.
/// Unlike Fisher's criterion, it rewards an axis along which the classes differ in shape.
fn purity(coordinates: &[f32], panel: &Panel, classes: usize) -> f64 {
    let mut histograms = vec![[0.0; KNOTS + 1]; classes];
    for ((y, &code), weight) in coordinates.iter().zip(&panel.codes).zip(&panel.weights) {
        let y = y.clamp(0.0, (KNOTS - 1) as f32);
        let (knot, histogram) = (y as u8, &mut histograms[code as usize]);
        let past = f64::from(y - f32::from(knot));
        histogram[usize::from(knot)] += weight * (1.0 - past);
        histogram[usize::from(knot) + 1] += weight * past;
    }
    let at = |knot: usize| {
        let weights = histograms.iter().map(|histogram| histogram[knot]);
        weights.clone().map(|weight| weight * weight).sum::<f64>() / (weights.sum::<f64>() + 1e-12)
    };
    (0..KNOTS).map(at).sum()
}
