//! The paper's rounds, step by step as in its Figure 1.

use fisherline_linalg::{Mat, SymmetricEigen, multiply};
use rayon::prelude::*;

use super::blocks::LANES;
use super::examples::{Examples, Sheet};
use super::round::{Axis, BINS, Output, Round, bin, vote};
use super::samples::moments;
use super::settings::{Marginals, PaperRounds};
use crate::statistics::ClassStatistics;
use crate::{Error, Result, discriminant};

/// Every round works on matrices of features × features.
const MOST_FEATURES: usize = 4096;
/// Added to the within-class variances, as a share of the mean total variance.
const RIDGE: f64 = 1e-6;
/// The least variance of a Gaussian marginal, in bins squared.
const LEAST_VARIANCE: f64 = 1e-4;
/// The share of a class that is spread evenly over its histogram, so that no bin is empty.
const EVEN_SHARE: f64 = 0.01;

/// Fits one round after another. Call it on the thread pool.
pub(super) struct PaperBooster<'a> {
    examples: &'a Examples,
    settings: PaperRounds,
    /// samples × features
    table: Mat<f32>,
    codes: Vec<u32>,
    /// `w`, which adds up to 1.
    weights: Vec<f64>,
    /// `G`
    mask: Option<Mat<f64>>,
    /// The principal axes of the masked scatter, if the features are reduced.
    subspace: Option<Mat<f64>>,
}

/// Fails if the paper's matrices would be too large.
pub(super) fn check_size(features: usize) -> Result<()> {
    if features <= MOST_FEATURES {
        return Ok(());
    }
    Err(Error::Input(format!(
        "the paper's algorithm takes at most {MOST_FEATURES} features, and there are {features}; \
         choose a smaller size or the default algorithm"
    )))
}

impl<'a> PaperBooster<'a> {
    /// Step 2, and the PCA of section 2.1.
    pub fn new(
        examples: &'a Examples,
        settings: PaperRounds,
        mask: Option<Mat<f64>>,
    ) -> Result<Self> {
        let sheets = || examples.sheets.iter();
        let places: Vec<_> =
            sheets().map(|sheet| (0..sheet.codes.len() as u16).collect()).collect();
        let mut booster = Self {
            examples,
            settings,
            table: examples.gather(&places, &(0..examples.features as u32).collect::<Vec<_>>()),
            codes: sheets().flat_map(|sheet| &sheet.codes).copied().collect(),
            weights: sheets().flat_map(|sheet| &sheet.weights).map(|&one| one.into()).collect(),
            mask,
            subspace: None,
        };
        booster.normalise();
        if settings.variance_share < 1.0 {
            let [within, between] = booster.scatters();
            let eigen = SymmetricEigen::new((within + between).as_ref())
                .ok_or(Error::Numerical("the total scatter"))?;
            let mut lacking = settings.variance_share * eigen.values.iter().sum::<f64>();
            let needed = eigen.values.iter().take_while(|&value| {
                let is_needed = lacking > 0.0;
                lacking -= value;
                is_needed
            });
            booster.subspace = Some(eigen.vectors.subcols(0, needed.count().max(1)).to_owned());
        }
        Ok(booster)
    }

    pub fn next_round(&mut self) -> Result<Round> {
        let mut axes = self.axes()?;
        let mut tables = Vec::new();
        for (index, axis) in axes.iter_mut().enumerate() {
            let coordinates = self.spread_over_bins(axis);
            tables.extend(self.marginals(&coordinates, index == 0));
        }
        let round = Round { axes, tables };
        self.reweigh(&round);
        Ok(round)
    }

    /// `Σ_W` and `Σ_B`, masked (equation 8) and reduced.
    fn scatters(&self) -> [Mat<f64>; 2] {
        let (codes, classes) = (&self.codes, self.examples.class_count);
        let statistics =
            ClassStatistics::from_rows(self.table.as_ref(), codes, Some(&self.weights), classes);
        let restrict = |mut scatter: Mat<f64>| {
            if let Some(mask) = &self.mask {
                for column in 0..mask.ncols() {
                    let entries = scatter.col_as_slice_mut(column).iter_mut();
                    entries.zip(mask.col_as_slice(column)).for_each(|(entry, mask)| *entry *= mask);
                }
            }
            match &self.subspace {
                Some(basis) => {
                    multiply(basis.transpose(), multiply(scatter.as_ref(), basis.as_ref()).as_ref())
                }
                None => scatter,
            }
        };
        rayon::join(
            || restrict(statistics.within_scatter()),
            || restrict(statistics.between_scatter()),
        )
        .into()
    }

    /// Steps 3a and 3b: the leading solutions of `Σ_B·U = Σ_W·U·Λ` (equation 2).
    fn axes(&self) -> Result<Vec<Axis>> {
        let [mut within, between] = self.scatters();
        let size = within.nrows();
        let trace: f64 =
            (0..size).map(|index| within[(index, index)] + between[(index, index)]).sum();
        (0..size).for_each(|index| within[(index, index)] += RIDGE * trace / size as f64 + 1e-12);
        let count = self.settings.axes.unwrap_or(self.examples.class_count - 1);
        let mut axes = discriminant::leading_axes(within, between.as_ref(), count)?.axes;
        if let Some(basis) = &self.subspace {
            axes = multiply(basis.as_ref(), axes.as_ref());
        }
        let axis = |index: usize| Axis {
            features: (0..axes.nrows() as u32).collect(),
            weights: axes.col_as_slice(index).iter().map(|&weight| weight as f32).collect(),
            offset: 0.0,
        };
        Ok((0..axes.ncols()).map(axis).collect())
    }

    /// Scales an axis so that the bins cover three standard deviations either way, and gives
    /// the coordinates along it.
    fn spread_over_bins(&self, axis: &mut Axis) -> Vec<f32> {
        let project = |axis: &Axis| -> Vec<f32> {
            let of_sheet = |sheet: &Sheet| {
                let mut coordinates = vec![0.0; sheet.codes.len()];
                sheet.project(axis, &mut coordinates);
                coordinates
            };
            self.examples.sheets.par_iter().flat_map_iter(of_sheet).collect()
        };
        let (_, mean, variance) = moments(&project(axis), &self.weights);
        let scale = BINS as f64 / 6.0 / variance.sqrt().max(1e-3);
        axis.weights.iter_mut().for_each(|weight| *weight *= scale as f32);
        axis.offset = (BINS as f64 / 2.0 - scale * mean) as f32;
        project(axis)
    }

    /// Step 3c: `log p(y | k)` for each class, times `P(k)` if `with_prior`.
    fn marginals(&self, coordinates: &[f32], with_prior: bool) -> Vec<f32> {
        let mut members = vec![(Vec::new(), Vec::new()); self.examples.class_count];
        for ((&y, &weight), &code) in coordinates.iter().zip(&self.weights).zip(&self.codes) {
            members[code as usize].extend([(y, weight)]);
        }
        let table = |(ys, weights): &(Vec<f32>, Vec<f64>)| {
            let (prior, mean, variance) = moments(ys, weights);
            let log_prior = if with_prior { prior.ln() } else { 0.0 };
            if self.settings.marginals == Marginals::Gaussian {
                let variance = variance.max(LEAST_VARIANCE);
                return vec![mean, 0.5 / variance, log_prior - 0.5 * variance.ln()];
            }
            let mut shares = vec![EVEN_SHARE / BINS as f64; BINS];
            ys.iter().zip(weights).for_each(|(&y, weight)| shares[bin(y)] += weight / prior);
            shares.into_iter().map(|share| log_prior + share.ln()).collect()
        };
        members.iter().flat_map(table).map(|value| value as f32).collect()
    }

    /// Steps 3d to 3f: `w ← w · exp(1 − 2·P(true class | y))`.
    fn reweigh(&mut self, round: &Round) {
        let (examples, output) = (self.examples, Output::Posteriors(self.settings.marginals));
        let samples = self.weights.par_chunks_mut(LANES).zip(self.codes.par_chunks(LANES));
        samples.zip(examples.blocks()).for_each(|((weights, codes), block)| {
            let mut posteriors = vec![[0.0; LANES]; examples.class_count];
            vote(std::slice::from_ref(round), output, block, &mut posteriors);
            for (lane, (weight, &code)) in weights.iter_mut().zip(codes).enumerate() {
                *weight *= f64::from(1.0 - 2.0 * posteriors[code as usize][lane]).exp();
            }
        });
        self.normalise();
    }

    fn normalise(&mut self) {
        let total: f64 = self.weights.iter().sum();
        self.weights.iter_mut().for_each(|weight| *weight /= total);
    }
}
