//! The default rounds: local LDA axes, smooth histogram outputs and logistic weights.
//!
//! A sample's *residual* for class `k` is its weight times `[class = k] − P(k)`. Its residual for
//! its own class is its weight in the next LDA. Along each axis, a class's curve is the histogram
//! of its residuals divided by the histogram of their sizes, so it lies between −1 and 1.

use fisherline_linalg::{Cholesky, Mat, simd};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::blocks::{Examples, LANES, Lanes};
use super::candidate::{Candidate, Panel};
pub(crate) use super::candidate::{Neighbourhood, gumbel};
use super::round::{Axis, KNOTS, Output, Round, add_curves, share_of_knot, softmax, vote};
use crate::Result;

/// The blocks that one task works through. Sums are added task by task, in order.
const TASK: usize = 32;
/// How long the appeal of the features is trusted, since measuring it reads them all.
const ROUNDS_PER_APPRAISAL: usize = 16;
/// Added to every bin, as a share of its class's residuals.
const RELATIVE_DAMPING: f64 = 0.005;

/// The sizes and strengths of a round.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tuning {
    /// The fewest and the most features of an axis.
    pub taps: (usize, usize),
    /// The sets of features tried.
    pub candidates: usize,
    /// The samples that they are tried on.
    pub panel: usize,
    /// The most axes kept.
    pub axes: usize,
    /// Whether features that part the classes on their own are tried more often.
    pub is_guided: bool,
    /// The share of the candidates that are fitted around one sample.
    pub focused: f64,
    /// The share of a curve that is added to the scores.
    pub step: f32,
    /// What bending a curve costs, in samples.
    pub stiffness: f64,
    /// Added to every bin, in samples.
    pub damping: f64,
}

/// What boosting knows of the samples of one task, block after block.
struct Task {
    first_block: usize,
    /// blocks × classes
    scores: Vec<Lanes>,
    /// blocks × classes
    residuals: Vec<Lanes>,
    /// blocks × the axes of the round being fitted
    coordinates: Vec<Lanes>,
}

/// For each knot, the sum of the residuals and the sum of their sizes.
type Histogram = [[f64; 2]; KNOTS];

/// Fits one round after another. Call it on the thread pool.
pub(crate) struct LocalBooster<'a> {
    examples: &'a Examples,
    neighbourhood: &'a Neighbourhood,
    pub tuning: Tuning,
    random: ChaCha8Rng,
    tasks: Vec<Task>,
    /// Each sample's residual for its own class.
    weights: Vec<f32>,
    /// The logarithm of how often each feature is tried.
    appeal: Vec<f32>,
    fitted: usize,
}

impl<'a> LocalBooster<'a> {
    /// Goes on from `earlier` rounds.
    pub fn new(
        examples: &'a Examples,
        neighbourhood: &'a Neighbourhood,
        tuning: Tuning,
        earlier: &[Round],
        seed: u64,
    ) -> Self {
        let classes = examples.class_count;
        let task = |(index, blocks): (usize, &[_])| {
            let zeros = vec![[0.0; LANES]; blocks.len() * classes];
            let (scores, residuals) = (zeros.clone(), zeros);
            Task { first_block: index * TASK, scores, residuals, coordinates: Vec::new() }
        };
        let mut booster = Self {
            examples,
            neighbourhood,
            tuning,
            random: ChaCha8Rng::seed_from_u64(seed),
            tasks: examples.blocks.chunks(TASK).enumerate().map(task).collect(),
            weights: vec![0.0; examples.weights.len()],
            appeal: vec![0.0; neighbourhood.features()],
            fitted: 0,
        };
        booster.tasks.par_iter_mut().for_each(|task| {
            let blocks = &examples.blocks[task.first_block..];
            for (block, scores) in blocks.iter().zip(task.scores.chunks_mut(classes)) {
                vote(earlier, Output::Curves, block, scores);
            }
        });
        booster.advance(&[]);
        booster
    }

    pub fn next_round(&mut self) -> Result<Round> {
        let axes = self.choose_axes()?;
        let examples = self.examples;
        let mut histograms = (self.tasks.par_iter_mut())
            .map(|task| task.histograms(examples, &axes))
            .collect::<Vec<_>>()
            .into_iter();
        let mut totals = histograms.next().unwrap_or_default();
        for part in histograms {
            let sums = totals.as_flattened_mut().as_flattened_mut().iter_mut();
            sums.zip(part.as_flattened().as_flattened()).for_each(|(sum, part)| *sum += part);
        }
        // The axes are fitted side by side to the same residuals, so they share the step.
        let step = self.tuning.step / (axes.len() as f32).sqrt();
        let curves = totals.iter().flat_map(|histogram| self.fit_curve(histogram));
        let tables: Vec<f32> = curves.map(|value| step * value).collect();
        self.advance(&tables);
        self.fitted += 1;
        Ok(Round { axes, tables })
    }

    fn choose_axes(&mut self) -> Result<Vec<Axis>> {
        let Tuning { taps: (fewest, most), candidates, panel, axes, is_guided, .. } = self.tuning;
        let panel = Panel::draw(&self.examples.codes, &self.weights, panel, &mut self.random);
        if is_guided && self.fitted.is_multiple_of(ROUNDS_PER_APPRAISAL) {
            let all: Vec<u32> = (0..self.appeal.len() as u32).collect();
            self.appeal = all
                .par_chunks(64)
                .flat_map_iter(|some| panel.appeal(self.examples, some))
                .collect();
        }
        let [fewest, most] = [fewest, most].map(|taps| taps.min(self.appeal.len()) as f32);
        let taps = (fewest * ((most + 1.0) / fewest).powf(self.random.random())) as usize;

        let seeds: Vec<u64> = (0..candidates).map(|_| self.random.random()).collect();
        let fit = |&seed: &u64| {
            let random = &mut ChaCha8Rng::seed_from_u64(seed);
            let features = self.neighbourhood.draw(taps, &self.appeal, random);
            let centre = random
                .random_bool(self.tuning.focused)
                .then(|| random.random_range(0..panel.samples.len()));
            Candidate::fit(self.examples, &panel, features, centre, axes)
        };
        let candidates = seeds.par_iter().map(fit).collect::<Result<Vec<_>>>()?;
        let best = candidates.into_iter().max_by(|a, b| a.merit.total_cmp(&b.merit));
        Ok(best.expect("there is a candidate").axes)
    }

    /// The curve `f` that minimises `Σ size·(f − residual/size)²` and a penalty on its bends.
    fn fit_curve(&self, histogram: &Histogram) -> [f32; KNOTS] {
        let Tuning { stiffness, damping, .. } = self.tuning;
        let total: f64 = histogram.iter().map(|[_, size]| size).sum();
        let mut system = Mat::<f64>::zeros(KNOTS, KNOTS);
        for knot in 0..KNOTS {
            system[(knot, knot)] = histogram[knot][1] + damping + RELATIVE_DAMPING * total;
        }
        const BEND: [f64; 3] = [1.0, -2.0, 1.0];
        for first in 0..KNOTS - 2 {
            for (i, j) in (0..3).flat_map(|i| (0..=i).map(move |j| (i, j))) {
                system[(first + i, first + j)] += stiffness * BEND[i] * BEND[j];
            }
        }
        let mut curve = Mat::from_fn(KNOTS, 1, |knot, _| histogram[knot][0]);
        Cholesky::new(system).expect("the diagonal is positive").solve(curve.as_mut());
        std::array::from_fn(|knot| curve[(knot, 0)] as f32)
    }

    /// Adds the curves of the round being fitted to the scores, and renews the residuals.
    fn advance(&mut self, curves: &[f32]) {
        let examples = self.examples;
        (self.tasks.par_iter_mut().zip(self.weights.par_chunks_mut(TASK * LANES)))
            .for_each(|(task, weights)| task.advance(examples, curves, weights.as_chunks_mut().0));
    }
}

impl Task {
    /// Projects the samples, and gives axes × tables histograms of their residuals.
    fn histograms(&mut self, examples: &Examples, axes: &[Axis]) -> Vec<Histogram> {
        /// Partial sums are kept for this many lanes.
        const WIDTH: usize = 8;
        let classes = examples.class_count;
        let tables = Output::Curves.tables(classes);
        let mut sums = vec![[[[0.0_f32; WIDTH]; 2]; KNOTS]; axes.len() * tables];
        self.coordinates.clear();
        simd::dispatch(
            #[inline(always)]
            || {
                let blocks = &examples.blocks[self.first_block..];
                for (block, residuals) in blocks.iter().zip(self.residuals.chunks(classes)) {
                    for (axis, sums) in axes.iter().zip(sums.chunks_mut(tables)) {
                        let y = axis.project(block);
                        self.coordinates.push(y);
                        for knot in 0..KNOTS {
                            let shares = share_of_knot(&y, knot);
                            for (sums, residuals) in
                                sums.iter_mut().zip(&residuals[classes - tables..])
                            {
                                let [mut signed, mut sizes] = sums[knot];
                                for start in (0..LANES).step_by(WIDTH) {
                                    for lane in 0..WIDTH {
                                        let part = shares[start + lane] * residuals[start + lane];
                                        signed[lane] += part;
                                        sizes[lane] += part.abs();
                                    }
                                }
                                sums[knot] = [signed, sizes];
                            }
                        }
                    }
                }
            },
        );
        let total = |lanes: [f32; WIDTH]| f64::from(lanes.iter().sum::<f32>());
        sums.iter().map(|knots| knots.map(|pair| pair.map(total))).collect()
    }

    fn advance(&mut self, examples: &Examples, curves: &[f32], own_residuals: &mut [Lanes]) {
        let classes = examples.class_count;
        let curves = curves.chunks(Output::Curves.tables(classes) * KNOTS);
        let codes = &examples.codes.as_chunks::<LANES>().0[self.first_block..];
        let weights = &examples.weights.as_chunks::<LANES>().0[self.first_block..];
        simd::dispatch(
            #[inline(always)]
            || {
                let blocks =
                    self.scores.chunks_mut(classes).zip(self.residuals.chunks_mut(classes));
                for (block, (scores, residuals)) in blocks.enumerate() {
                    for (y, curves) in
                        self.coordinates[block * curves.len()..].iter().zip(curves.clone())
                    {
                        add_curves(y, curves, scores);
                    }
                    residuals.copy_from_slice(scores);
                    softmax(residuals);
                    let (codes, weights) = (&codes[block], &weights[block]);
                    // Summing the other classes keeps digits that 1 − P would lose.
                    let mut own = [0.0; LANES];
                    for (class, residual) in (0..).zip(residuals.iter_mut()) {
                        for lane in 0..LANES {
                            let weight = if codes[lane] == class { 0.0 } else { weights[lane] };
                            residual[lane] *= -weight;
                            own[lane] -= residual[lane];
                        }
                    }
                    for lane in 0..LANES {
                        residuals[codes[lane] as usize][lane] = own[lane];
                    }
                    own_residuals[block] = own;
                }
            },
        );
    }
}
