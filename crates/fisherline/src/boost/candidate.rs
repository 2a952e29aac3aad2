//! One try at a round's axes: LDA on a few features that lie near each other.

use fisherline_linalg::{Mat, simd, vector};

use super::examples::Examples;
use super::panel::Panel;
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
        let table = panel.gather(examples, &features);
        let focused = centre.map(|at| focused(&table, panel, at));
        let (weights, classes) = (focused.as_ref().unwrap_or(&panel.weights), examples.class_count);
        let statistics =
            ClassStatistics::from_rows(table.as_ref(), &panel.codes, Some(weights), classes);
        let variance = statistics.within_diagonal().iter().sum::<f64>() / features.len() as f64;
        let scarcity = features.len() as f64 * vector::dot(weights, weights);
        let ridge = (RIDGE + SCARCITY_RIDGE * scarcity) * variance;
        let found = discriminant::solve(&statistics, Shrinkage::Ridge(ridge + 1e-6))?.axes;

        // Where the class means coincide, as on a chessboard, a curve may still tell them apart.
        let count = found.ncols().clamp(1, most_axes);
        let entry =
            |feature, axis| if found.ncols() == 0 { 1.0 } else { found[(feature, axis)] as f32 };

        let mut candidate = Self { axes: Vec::new(), merit: 0.0 };
        for index in 0..count {
            let mut weights: Vec<f32> = (0..features.len()).map(|at| entry(at, index)).collect();
            let mut ys = vec![0.0; table.nrows()];
            for (feature, &weight) in weights.iter().enumerate() {
                vector::add_scaled(&mut ys, weight, table.col_as_slice(feature));
            }
            let (_, mean, variance) = moments(&ys, &panel.weights);
            let half = (KNOTS - 1) as f64 / 2.0;
            let scale = half / DEVIATIONS / variance.sqrt().max(1e-4);
            let (scale, offset) = (scale as f32, (half - scale * mean) as f32);
            ys.iter_mut().for_each(|y| *y = scale * *y + offset);
            candidate.merit += purity(&ys, panel, classes);
            weights.iter_mut().for_each(|weight| *weight *= scale);
            candidate.axes.push(Axis { features: features.clone(), weights, offset });
        }
        Ok(candidate)
    }
}

/// The panel's weights, falling with the distance from one of its samples. They add up to 1.
fn focused(table: &Mat<f32>, panel: &Panel, centre: usize) -> Vec<f64> {
    let mut squares = vec![0.0; table.nrows()];
    simd::dispatch(
        #[inline(always)]
        || {
            for values in (0..table.ncols()).map(|feature| table.col_as_slice(feature)) {
                let own = values[centre];
                squares.iter_mut().zip(values).for_each(|(sum, x)| *sum += (x - own) * (x - own));
            }
        },
    );
    let mut weights: Vec<f64> = squares.into_iter().map(f64::from).collect();
    let reach = FOCUS_REACH * vector::dot(&weights, &panel.weights) + 1e-12;
    for (weight, own) in weights.iter_mut().zip(&panel.weights) {
        *weight = own / (1.0 + (*weight / reach).powi(2));
    }
    let share = vector::sum(&weights).recip();
    weights.iter_mut().for_each(|weight| *weight *= share);
    weights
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
