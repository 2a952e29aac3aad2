//! A fitted round, and the kernels that apply it to many samples or windows at once.

use std::array::from_fn;

use fisherline_linalg::simd;
use fisherline_linalg::vector::{larger, smaller};

use super::blocks::{Features, LANES, Lanes};
use super::settings::{Algorithm, Marginals};

/// The points, one unit apart along an axis, between which a curve is linear.
pub(crate) const KNOTS: usize = 8;
/// The bins, one unit wide, of the paper's histograms.
pub(super) const BINS: usize = 16;

/// `y = offset + Σ weights[i] · x[features[i]]`
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Axis {
    pub features: Vec<u32>,
    pub weights: Vec<f32>,
    pub offset: f32,
}

impl Axis {
    /// The coordinates of `N` samples, given where in `values` each feature's `N` values start.
    #[inline(always)]
    pub fn project_from<const N: usize>(
        &self,
        values: &[f32],
        starts: impl Iterator<Item = usize>,
    ) -> [f32; N] {
        let mut sums = [self.offset; N];
        for (start, &weight) in starts.zip(&self.weights) {
            let values = &values[start..start + N];
            for lane in 0..N {
                sums[lane] += weight * values[lane];
            }
        }
        sums
    }

    /// The coordinates of a block's samples.
    #[inline(always)]
    pub fn project(&self, block: Features) -> Lanes {
        let starts = self.features.iter().map(|&feature| feature as usize * block.stride);
        self.project_from(block.values, starts)
    }
}

/// What the table of an axis and a class holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Output {
    /// The values of a curve at the knots. Rounds add up to log odds.
    Curves,
    /// `log p(y | k)` as `[μ, 1 / 2σ², log of the peak]`, or bin by bin. The first axis also
    /// carries `log P(k)`. Rounds add up their posteriors.
    Posteriors(Marginals),
}

impl Output {
    pub(super) fn of(algorithm: Algorithm) -> Self {
        match algorithm {
            Algorithm::Auto => Self::Curves,
            Algorithm::Paper(paper) => Self::Posteriors(paper.marginals),
        }
    }

    /// The classes that have a table. Of two, the second's log odds say everything.
    pub fn tables(self, classes: usize) -> usize {
        if self == Self::Curves && classes == 2 { 1 } else { classes }
    }

    /// The numbers in a table.
    pub fn width(self) -> usize {
        match self {
            Self::Curves => KNOTS,
            Self::Posteriors(Marginals::Gaussian) => 3,
            Self::Posteriors(Marginals::Histogram) => BINS,
        }
    }
}

/// One weak classifier.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Round {
    /// At least one.
    pub axes: Vec<Axis>,
    /// axes × [`Output::tables`] × [`Output::width`]
    pub tables: Vec<f32>,
}

/// Adds the votes of `rounds` on a block to its `scores`, which hold one entry a class.
pub(crate) fn vote(rounds: &[Round], output: Output, block: Features, scores: &mut [Lanes]) {
    simd::dispatch(
        #[inline(always)]
        || {
            for round in rounds {
                match output {
                    Output::Curves => {
                        for (axis, curves) in round.axes_with_tables() {
                            add_curves(&axis.project(block), curves, scores);
                        }
                    }
                    Output::Posteriors(marginals) => round.add_posteriors(marginals, block, scores),
                }
            }
        },
    );
}

impl Round {
    #[inline(always)]
    pub fn axes_with_tables(&self) -> impl Iterator<Item = (&Axis, &[f32])> {
        self.axes.iter().zip(self.tables.chunks_exact(self.tables.len() / self.axes.len()))
    }

    /// Equation 5: naive Bayes on the axes.
    #[inline(always)]
    fn add_posteriors(&self, marginals: Marginals, block: Features, scores: &mut [Lanes]) {
        let mut joint = vec![[0.0; LANES]; scores.len()];
        for (axis, tables) in self.axes_with_tables() {
            let y = axis.project(block);
            for (joint, table) in joint.iter_mut().zip(tables.chunks(tables.len() / scores.len())) {
                for (joint, &y) in joint.iter_mut().zip(&y) {
                    *joint += match marginals {
                        Marginals::Gaussian => table[2] - table[1] * (y - table[0]).powi(2),
                        Marginals::Histogram => table[bin(y)],
                    };
                }
            }
        }
        softmax(&mut joint);
        for (score, posterior) in scores.as_flattened_mut().iter_mut().zip(joint.as_flattened()) {
            *score += posterior;
        }
    }
}

/// The histogram bin of a coordinate. The outer bins reach to infinity.
#[inline(always)]
pub(super) fn bin(y: f32) -> usize {
    (y as usize).min(BINS - 1)
}

/// The share that `knot` has in the value of a curve at each coordinate. Working out every
/// knot's share costs less than looking two of them up lane by lane.
#[inline(always)]
pub(crate) fn share_of_knot<const N: usize>(y: &[f32; N], knot: usize) -> [f32; N] {
    let mut shares = [0.0; N];
    for lane in 0..N {
        let y = smaller(larger(y[lane], 0.0), (KNOTS - 1) as f32);
        shares[lane] = larger(1.0 - (y - knot as f32).abs(), 0.0);
    }
    shares
}

/// Adds each curve's value at `y` to a score; the last curve belongs to the last score.
#[inline(always)]
pub(crate) fn add_curves<const N: usize>(y: &[f32; N], curves: &[f32], scores: &mut [[f32; N]]) {
    let mut shares = [[0.0; N]; KNOTS];
    for (knot, shares) in shares.iter_mut().enumerate() {
        *shares = share_of_knot(y, knot);
    }
    for (score, curve) in scores.iter_mut().rev().zip(curves.as_chunks::<KNOTS>().0.iter().rev()) {
        let mut sums = *score;
        for (shares, value) in shares.iter().zip(curve) {
            for lane in 0..N {
                sums[lane] += value * shares[lane];
            }
        }
        *score = sums;
    }
}

/// Turns each sample's log scores into probabilities.
#[inline(always)]
pub(super) fn softmax(scores: &mut [Lanes]) {
    let mut top = [f32::MIN; LANES];
    for score in scores.iter() {
        top = from_fn(|lane| larger(score[lane], top[lane]));
    }
    let mut total = [0.0; LANES];
    for score in scores.iter_mut() {
        for lane in 0..LANES {
            score[lane] = exp_negative(score[lane] - top[lane]);
            total[lane] += score[lane];
        }
    }
    for score in scores {
        *score = from_fn(|lane| score[lane] / total[lane]);
    }
}

/// `eˣ` for `x ≤ 0`, to about six digits and never below 10⁻²⁰, in operations that vectorise.
#[inline(always)]
fn exp_negative(x: f32) -> f32 {
    // Adding 1.5·2²³ leaves the nearest whole number in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let power = larger(x, -46.0) * std::f32::consts::LOG2_E;
    let rounded = power + ROUNDER;
    let rest = (power - (rounded - ROUNDER)) * std::f32::consts::LN_2;
    let series = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let fraction = series.iter().fold(1.0 / 720.0, |sum, term| sum * rest + term);
    f32::from_bits(f32::to_bits(fraction).wrapping_add(rounded.to_bits() << 23))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exponential_has_five_digits() {
        for x in (0..4000).map(|step| -0.01 * step as f32) {
            assert!((exp_negative(x) / x.exp() - 1.0).abs() < 1e-5, "{x}");
        }
    }

    #[test]
    fn a_curve_joins_its_knots_and_is_flat_beyond_them() {
        let curve = [3.0, 1.0, 4.0, 1.0, 5.0, 9.0, 2.0, 6.0];
        let mut score = [[0.0; 5]];
        add_curves(&[-9.0, 0.0, 1.5, 4.25, 70.0], &curve, &mut score);
        assert_eq!(score, [[3.0, 3.0, 2.5, 6.0, 6.0]]);
    }
}
