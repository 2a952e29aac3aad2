//! A fitted boosted model and its predictions.

use std::sync::Arc;

use fisherline_linalg::{Mat, threads, vector};
use rayon::prelude::*;

use super::blocks::{Block, LANES, Lanes};
use super::encoder::Encoder;
use super::input::Input;
use super::round::{Output, Round, vote};
use super::settings::BoostedSettings;
use crate::preprocess::Frame;
use crate::{Classes, Error, Result};

/// A classifier of rows or images, made by [`BoostedSettings::fit`].
#[derive(Clone, Debug)]
pub struct BoostedLda {
    pub(super) settings: BoostedSettings,
    pub(super) classes: Classes,
    pub(super) encoder: Encoder,
    pub(super) rounds: Vec<Round>,
}

impl BoostedLda {
    /// The settings that it was trained with.
    pub fn settings(&self) -> &BoostedSettings {
        &self.settings
    }

    /// The classes, in the order of the columns of the results.
    pub fn classes(&self) -> &Classes {
        &self.classes
    }

    /// How many rounds it has.
    pub fn rounds(&self) -> usize {
        self.rounds.len()
    }

    /// The frame to which images are brought; `None` if it learnt from a table.
    pub fn frame(&self) -> Option<&Frame> {
        match &self.encoder {
            Encoder::Table(_) => None,
            Encoder::Images(pictures) => Some(&pictures.format.frame),
        }
    }

    /// The columns of a table; `None` if it learnt from images.
    pub fn columns(&self) -> Option<usize> {
        self.frame().is_none().then(|| self.encoder.features())
    }

    pub(super) fn round(&self, index: usize) -> Result<&Round> {
        let fault = || Error::Input(format!("the model has only {} rounds", self.rounds.len()));
        self.rounds.get(index).ok_or_else(fault)
    }

    pub(super) fn output(&self) -> Output {
        Output::of(self.settings.algorithm)
    }

    /// The summed votes of the rounds: samples × classes. They are log probabilities up to a
    /// constant or, in the paper's algorithm, sums of posteriors.
    pub fn decision<'a>(&self, input: impl Into<Input<'a>>) -> Result<Mat<f64>> {
        let input = input.into();
        let scores = self.map_blocks(input, |block| {
            let mut scores = vec![[0.0; LANES]; self.classes.len()];
            vote(&self.rounds, self.output(), block.features(), &mut scores);
            scores
        })?;
        Ok(to_matrix(&scores, input.samples(), self.classes.len()))
    }

    /// The probability of each class: samples × classes.
    pub fn probabilities<'a>(&self, input: impl Into<Input<'a>>) -> Result<Mat<f64>> {
        Ok(to_probabilities(self.decision(input)?, self.output()))
    }

    /// The number in [`classes`](Self::classes) of each sample's best class.
    pub fn predict<'a>(&self, input: impl Into<Input<'a>>) -> Result<Vec<usize>> {
        let scores = self.decision(input)?;
        let best = |sample: usize| {
            let better = |best, class| {
                if scores[(sample, class)] > scores[(sample, best)] { class } else { best }
            };
            (1..scores.ncols()).fold(0, better)
        };
        Ok((0..scores.nrows()).map(best).collect())
    }

    /// The [`decision`](Self::decision) after the first round, after the second, and so on.
    pub fn stages<'a>(&self, input: impl Into<Input<'a>>) -> Result<Stages> {
        let input = input.into();
        let blocks = self.map_blocks(input, |block| block)?;
        Ok(Stages {
            rounds: self.rounds.as_slice().into(),
            done: 0,
            output: self.output(),
            scores: vec![vec![[0.0; LANES]; self.classes.len()]; blocks.len()],
            blocks,
            shape: (input.samples(), self.classes.len()),
        })
    }

    /// The coordinates on the first round's axes: samples × axes.
    pub fn transform<'a>(&self, input: impl Into<Input<'a>>) -> Result<Mat<f64>> {
        self.coordinates(input, 0)
    }

    /// The coordinates on the axes of a round, counted from 0: samples × axes.
    pub fn coordinates<'a>(&self, input: impl Into<Input<'a>>, round: usize) -> Result<Mat<f64>> {
        let (axes, input) = (&self.round(round)?.axes, input.into());
        let project =
            |block: Block| axes.iter().map(|axis| axis.project(block.features())).collect();
        Ok(to_matrix(&self.map_blocks(input, project)?, input.samples(), axes.len()))
    }

    fn map_blocks<T: Send>(
        &self,
        input: Input,
        work: impl Fn(Block) -> T + Sync,
    ) -> Result<Vec<T>> {
        self.encoder.check(input)?;
        let blocks = 0..input.samples().div_ceil(LANES);
        let work = |block: usize| self.encoder.encode(input, block).map(&work);
        if blocks.len() <= 1 {
            return blocks.map(work).collect();
        }
        threads::install(|| blocks.into_par_iter().map(work).collect())
    }
}

/// The decisions of a model round by round, from [`BoostedLda::stages`].
#[derive(Clone, Debug)]
pub struct Stages {
    rounds: Arc<[Round]>,
    done: usize,
    output: Output,
    blocks: Vec<Block>,
    scores: Vec<Vec<Lanes>>,
    shape: (usize, usize),
}

impl Stages {
    /// The probabilities after the rounds so far: samples × classes.
    pub fn probabilities(&self) -> Mat<f64> {
        to_probabilities(to_matrix(&self.scores, self.shape.0, self.shape.1), self.output)
    }
}

impl Iterator for Stages {
    type Item = Mat<f64>;

    fn next(&mut self) -> Option<Mat<f64>> {
        let round = self.rounds.get(self.done..=self.done)?;
        self.done += 1;
        for (block, scores) in self.blocks.iter().zip(&mut self.scores) {
            vote(round, self.output, block.features(), scores);
        }
        Some(to_matrix(&self.scores, self.shape.0, self.shape.1))
    }
}

fn to_matrix(blocks: &[Vec<Lanes>], samples: usize, columns: usize) -> Mat<f64> {
    Mat::from_fn(samples, columns, |sample, column| {
        blocks[sample / LANES][column][sample % LANES].into()
    })
}

fn to_probabilities(mut decision: Mat<f64>, output: Output) -> Mat<f64> {
    let mut row = Vec::new();
    for sample in 0..decision.nrows() {
        row.clear();
        row.extend(decision.row(sample).iter());
        into_probabilities(&mut row, output);
        decision.row_mut(sample).iter_mut().zip(&row).for_each(|(out, &value)| *out = value);
    }
    decision
}

/// Turns one sample's summed votes into probabilities.
pub(super) fn into_probabilities(scores: &mut [f64], output: Output) {
    if output == Output::Curves {
        vector::exp_from_largest(scores);
    }
    let total: f64 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
}
