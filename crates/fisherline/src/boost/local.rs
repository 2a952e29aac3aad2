//! The default rounds: local LDA axes, smooth histogram outputs and logistic weights.
//!
//! A sample's *residual* for class `k` is its weight times `[class = k] − P(k)`. Its residual for
//! its own class is its weight in the next LDA. Along each axis, a class's curve is the histogram
//! of its residuals divided by the histogram of their sizes, so it lies between −1 and 1.

use fisherline_linalg::lanes::keep_steps_apart;
use fisherline_linalg::{Cholesky, Mat, simd, vector};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::blocks::{LANES, Lanes};
use super::candidate::Candidate;
use super::examples::{Examples, Sheet};
use super::neighbourhood::Neighbourhood;
use super::panel::Panel;
use super::round::{Axis, KNOTS, Output, Round, add_curves, share_of_knot, softmax, vote};
use crate::Result;

/// How long the appeal of the features is trusted, since measuring it reads them all.
const ROUNDS_PER_APPRAISAL: usize = 16;
/// Added to every bin, as a share of its class's residuals.
const RELATIVE_DAMPING: f64 = 0.005;
/// Below this mean probability of a wrong class, more rounds only slow a model down.
const SETTLED: f64 = 0.002;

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

/// What boosting knows of the samples of one sheet.
struct Task<'a> {
    sheet: &'a Sheet,
    /// blocks × classes
    scores: Vec<Lanes>,
    /// blocks × classes
    residuals: Vec<Lanes>,
    /// Each sample's residual for its own class,
    weights: Vec<Lanes>,
    /// and their sum.
    total: f32,
    /// The axes of the round being fitted × blocks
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
    tasks: Vec<Task<'a>>,
    total_weight: f64,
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
        let weights = examples.sheets.iter().flat_map(|sheet| &sheet.weights);
        let task = |sheet| Task::new(sheet, examples.class_count, earlier);
        Self {
            examples,
            neighbourhood,
            tuning,
            random: ChaCha8Rng::seed_from_u64(seed),
            tasks: examples.sheets.par_iter().map(task).collect(),
            total_weight: weights.map(|&weight| f64::from(weight)).sum(),
            appeal: vec![0.0; examples.features],
            fitted: 0,
        }
    }

    /// Whether every sample is given its own class, and nearly all of them beyond doubt.
    pub fn has_settled(&self) -> bool {
        let is_right = |task: &Task| {
            let mut pairs = task.weights.as_flattened().iter().zip(&task.sheet.weights);
            pairs.all(|(residual, weight)| *residual <= 0.5 * weight)
        };
        self.residual() < SETTLED * self.total_weight && self.tasks.iter().all(is_right)
    }

    /// The summed weight of the samples, each times the probability of a wrong class.
    fn residual(&self) -> f64 {
        self.tasks.iter().map(|task| f64::from(task.total)).sum()
    }

    pub fn next_round(&mut self) -> Result<Round> {
        let axes = self.choose_axes()?;
        let mut histograms = (self.tasks.par_iter_mut())
            .map(|task| task.histograms(&axes))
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
        self.tasks.par_iter_mut().for_each(|task| task.advance(&tables));
        self.fitted += 1;
        Ok(Round { axes, tables })
    }

    fn choose_axes(&mut self) -> Result<Vec<Axis>> {
        let Tuning { taps: (fewest, most), candidates, panel, axes, is_guided, .. } = self.tuning;
        let weights = self.tasks.iter().map(|task| task.weights.as_flattened());
        let panel = Panel::draw(self.examples, weights, self.residual(), panel, &mut self.random);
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
                .then(|| random.random_range(0..panel.codes.len()));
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
}

impl<'a> Task<'a> {
    fn new(sheet: &'a Sheet, classes: usize, earlier: &[Round]) -> Self {
        let mut scores = vec![[0.0; LANES]; sheet.blocks() * classes];
        for (block, scores) in scores.chunks_mut(classes).enumerate() {
            vote(earlier, Output::Curves, sheet.block(block), scores);
        }
        let (residuals, weights) = (scores.clone(), vec![[0.0; LANES]; sheet.blocks()]);
        let mut task =
            Self { sheet, scores, residuals, weights, total: 0.0, coordinates: Vec::new() };
        task.advance(&[]);
        task
    }

    fn classes(&self) -> usize {
        self.scores.len() / self.weights.len()
    }

    /// Projects the samples, and gives axes × tables histograms of their residuals.
    fn histograms(&mut self, axes: &[Axis]) -> Vec<Histogram> {
        let (classes, blocks) = (self.classes(), self.sheet.blocks());
        let tables = Output::Curves.tables(classes);
        let mut histograms = vec![Histogram::default(); axes.len() * tables];
        let mut shares = vec![[0.0; LANES]; blocks];
        self.coordinates.resize(axes.len() * blocks, [0.0; LANES]);
        let outputs = self.coordinates.chunks_mut(blocks).zip(histograms.chunks_mut(tables));
        for (axis, (ys, histograms)) in axes.iter().zip(outputs) {
            self.sheet.project(axis, ys.as_flattened_mut());
            simd::dispatch(
                #[inline(always)]
                || {
                    for knot in 0..KNOTS {
                        for (shares, y) in shares.iter_mut().zip(&*ys) {
                            *shares = share_of_knot(y, knot);
                            keep_steps_apart();
                        }
                        for (class, histogram) in (classes - tables..).zip(&mut *histograms) {
                            histogram[knot] = sum_bin(&shares, &self.residuals[class..], classes);
                        }
                    }
                },
            );
        }
        histograms
    }

    /// Adds the curves of the round being fitted to the scores, and renews the residuals.
    fn advance(&mut self, curves: &[f32]) {
        let (classes, count) = (self.classes(), self.sheet.blocks());
        let curves = curves.chunks(Output::Curves.tables(classes) * KNOTS);
        let codes = self.sheet.codes.as_chunks::<LANES>().0;
        let weights = self.sheet.weights.as_chunks::<LANES>().0;
        simd::dispatch(
            #[inline(always)]
            || {
                let blocks =
                    self.scores.chunks_mut(classes).zip(self.residuals.chunks_mut(classes));
                for (block, (scores, residuals)) in blocks.enumerate() {
                    for (axis, curves) in curves.clone().enumerate() {
                        add_curves(&self.coordinates[axis * count + block], curves, scores);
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
                    for (class, residual) in (0..).zip(residuals.iter_mut()) {
                        for lane in 0..LANES {
                            residual[lane] += if codes[lane] == class { own[lane] } else { 0.0 };
                        }
                        keep_steps_apart();
                    }
                    self.weights[block] = own;
                }
            },
        );
        self.total = vector::sum(self.weights.as_flattened());
    }
}

/// `Σ share·residual` and `Σ share·|residual|`, over every `step`-th block of `residuals`.
#[inline(always)]
fn sum_bin(shares: &[Lanes], residuals: &[Lanes], step: usize) -> [f64; 2] {
    const WIDTH: usize = LANES / 2;
    let [mut signed, mut sizes] = [[0.0_f32; WIDTH]; 2];
    for (block, shares) in shares.iter().enumerate() {
        let residuals = &residuals[block * step];
        for lane in 0..WIDTH {
            let [low, high] = [lane, lane + WIDTH].map(|lane| shares[lane] * residuals[lane]);
            signed[lane] += low + high;
            sizes[lane] += low.abs() + high.abs();
        }
        keep_steps_apart();
    }
    // If the compiler sees how the lanes are added up, it no longer keeps them in vectors.
    let [signed, sizes] = std::hint::black_box([signed, sizes]);
    [signed.iter().sum::<f32>().into(), sizes.iter().sum::<f32>().into()]
}
