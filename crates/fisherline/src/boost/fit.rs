//! Trains a boosted model: features first, then round after round.

use fisherline_linalg::threads;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::blocks::{LANES, Lanes};
use super::encoder::{Columns, Encoder};
use super::examples::{Examples, Sheet};
use super::input::Input;
use super::local::{LocalBooster, Tuning};
use super::model::{BoostedLda, into_probabilities};
use super::neighbourhood::Neighbourhood;
use super::paper::{self, PaperBooster};
use super::round::{Output, Round, vote};
use super::samples::{Selection, sorted_classes};
use super::settings::{Algorithm, BoostedSettings, Mask, PaperRounds};
use super::source::{Source, Views};
use crate::{Progress, Result, Targets};

const PAPER_ROUNDS: usize = 100;
const IMAGE_ROUNDS: usize = 1200;
const TABLE_ROUNDS: usize = 400;
const FOR_IMAGES: Tuning = Tuning {
    taps: (6, 32),
    candidates: 4,
    panel: 1024,
    axes: 4,
    is_guided: false,
    focused: 0.5,
    step: 0.3,
    stiffness: 0.5,
    damping: 0.3,
};
const FOR_TABLES: Tuning = Tuning {
    taps: (2, 8),
    candidates: 6,
    is_guided: true,
    focused: 0.8,
    step: 0.4,
    stiffness: 3.0,
    damping: 1.5,
    ..FOR_IMAGES
};
/// The σ of the narrowest and the widest mask, as shares of the side.
const SIGMAS: [f32; 2] = [0.05, 0.2];

impl BoostedSettings {
    /// Trains on a table or on images. A sample of weight 2 counts as that sample twice, and the
    /// order of the samples does not matter. The model's classes are in sorted order.
    pub fn fit<'a>(
        &self,
        input: impl Into<Input<'a>>,
        targets: &Targets,
        weights: Option<&[f64]>,
        progress: &dyn Progress,
    ) -> Result<BoostedLda> {
        let input = input.into();
        threads::install(|| self.fit_on_pool(input, targets, weights, progress))
    }

    fn fit_on_pool(
        &self,
        input: Input,
        targets: &Targets,
        weights: Option<&[f64]>,
        progress: &dyn Progress,
    ) -> Result<BoostedLda> {
        self.check()?;
        let classes = sorted_classes(input.samples(), targets, weights)?;
        let source = Source::read(input, self)?;
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        let mut training =
            Selection::distinct(targets, &classes, weights, |a, b| source.compare(a, b));
        let held =
            self.early_stopping.map(|stopping| training.hold_back(stopping.share, &mut random));
        let held = held.transpose()?.unwrap_or_default();

        let encoder = match &source {
            Source::Table(_) => {
                Encoder::Table(Columns::measure(input, &training.places, &training.weights))
            }
            Source::Images(pictures, _) => Encoder::Images(pictures.clone()),
        };
        if self.is_paper() {
            paper::check_size(encoder.features())?;
        }
        let mut encode = |selection: &Selection, views: Views| -> Result<Examples> {
            let mut examples = Examples::new(encoder.features(), classes.len());
            source.encode(&encoder, selection, views, &mut random, &mut examples, progress)?;
            Ok(examples)
        };
        let examples =
            encode(&training, Views::for_training(self, &encoder, training.places.len()))?;
        let held = encode(&held, Views::PLAIN)?;
        drop(source);

        let rounds = match self.algorithm {
            Algorithm::Auto => {
                let neighbourhood = self.neighbourhood(&encoder);
                let is_table = matches!(encoder, Encoder::Table(_));
                let (mut tuning, count) =
                    if is_table { (FOR_TABLES, TABLE_ROUNDS) } else { (FOR_IMAGES, IMAGE_ROUNDS) };
                if !is_table {
                    // Copies of few images say much the same, so fewer of them will do.
                    tuning.panel = (examples.len() / 16).clamp(tuning.panel / 4, tuning.panel);
                }
                let mut booster =
                    LocalBooster::new(&examples, &neighbourhood, tuning, &[], random.random());
                self.boost(count, &held, progress, || {
                    Ok((booster.next_round()?, self.rounds.is_none() && booster.has_settled()))
                })?
            }
            Algorithm::Paper(paper) => {
                let mut booster = self.paper_booster(paper, &encoder, &examples)?;
                self.boost(PAPER_ROUNDS, &held, progress, || Ok((booster.next_round()?, false)))?
            }
        };
        Ok(BoostedLda { settings: self.clone(), classes, encoder, rounds })
    }

    fn neighbourhood(&self, encoder: &Encoder) -> Neighbourhood {
        let (Encoder::Images(pictures), false) = (encoder, self.mask == Mask::Off) else {
            return Neighbourhood::Anywhere;
        };
        let side = (pictures.format.frame.shape().pixels() as f32).sqrt();
        let sigmas = match self.mask {
            Mask::Sigma(sigma) => [(sigma as f32).clamp(1e-3, 1e6); 2].into(),
            _ => SIGMAS.map(|share| share * side).into(),
        };
        Neighbourhood::Masked { layout: pictures.layout(), sigmas }
    }

    fn paper_booster<'a>(
        &self,
        paper: PaperRounds,
        encoder: &Encoder,
        examples: &'a Examples,
    ) -> Result<PaperBooster<'a>> {
        let Encoder::Images(pictures) = encoder else {
            return PaperBooster::new(examples, PaperRounds { variance_share: 1.0, ..paper }, None);
        };
        let layout = pictures.layout();
        let sigma = match self.mask {
            Mask::Auto => Some(if layout.is_haar { 5.0 } else { 1.0 }),
            Mask::Sigma(sigma) => Some(sigma),
            Mask::Off => None,
        };
        PaperBooster::new(examples, paper, sigma.map(|sigma| layout.mask(sigma)))
    }

    /// Collects rounds until there are enough, or the `held` samples stop gaining from them.
    /// `next_round` also says whether its round is the last.
    fn boost(
        &self,
        usual_count: usize,
        held: &Examples,
        progress: &dyn Progress,
        mut next_round: impl FnMut() -> Result<(Round, bool)>,
    ) -> Result<Vec<Round>> {
        let count = self.rounds.unwrap_or(usual_count);
        let mut rounds = Vec::new();
        let blank = |sheet: &Sheet| vec![[0.0; LANES]; sheet.blocks() * held.class_count];
        let mut scores: Vec<_> = held.sheets.iter().map(blank).collect();
        let (mut lowest_loss, mut best_count) = (f64::INFINITY, 1);
        let mut is_done = false;
        while rounds.len() < count && !is_done {
            progress.report("boosting", rounds.len(), count)?;
            let round;
            (round, is_done) = next_round()?;
            rounds.push(round);
            let Some(stopping) = self.early_stopping else {
                best_count = rounds.len();
                continue;
            };
            let (latest, output) = (&rounds[rounds.len() - 1..], Output::of(self.algorithm));
            let losses: Vec<f64> = (held.sheets.par_iter().zip(&mut scores))
                .map(|(sheet, scores)| log_loss(sheet, latest, output, scores))
                .collect();
            let loss: f64 = losses.iter().sum();
            if loss < lowest_loss {
                (lowest_loss, best_count) = (loss, rounds.len());
            } else if rounds.len() - best_count >= stopping.patience {
                break;
            }
        }
        progress.report("boosting", count, count)?;
        rounds.truncate(best_count);
        Ok(rounds)
    }
}

/// Adds the votes of `rounds` to `scores`, and gives the weighted log loss that they come to.
fn log_loss(sheet: &Sheet, rounds: &[Round], output: Output, scores: &mut [Lanes]) -> f64 {
    let (classes, mut loss) = (scores.len() / sheet.blocks(), 0.0);
    for (block, scores) in scores.chunks_mut(classes).enumerate() {
        vote(rounds, output, sheet.block(block), scores);
        for (lane, sample) in (block * LANES..).take(LANES).enumerate() {
            let mut row: Vec<f64> = scores.iter().map(|score| score[lane].into()).collect();
            into_probabilities(&mut row, output);
            let own = row[sheet.codes[sample] as usize];
            loss -= f64::from(sheet.weights[sample]) * own.max(1e-12).ln();
        }
    }
    loss
}
