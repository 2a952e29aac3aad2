//! Trains a boosted model: features first, then round after round.

use std::cmp::Ordering;

use fisherline_linalg::threads;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::blocks::{Examples, LANES, Lanes};
use super::encoder::{Columns, Encoder, Pictures};
use super::input::Input;
use super::local::{LocalBooster, Neighbourhood, Tuning};
use super::model::{BoostedLda, into_probabilities};
use super::paper::{self, PaperBooster};
use super::round::{Output, Round, vote};
use super::samples::{Selection, sorted_classes};
use super::settings::{Algorithm, BoostedSettings, Mask, PaperRounds};
use super::warp::{Jitter, Warp};
use crate::{Error, Progress, Result, Targets};

const PAPER_ROUNDS: usize = 100;
const IMAGE_ROUNDS: usize = 800;
const TABLE_ROUNDS: usize = 400;
const FOR_IMAGES: Tuning = Tuning {
    taps: (4, 24),
    candidates: 3,
    panel: 1024,
    axes: 4,
    is_guided: false,
    step: 0.4,
    stiffness: 0.5,
    damping: 0.3,
};
const FOR_TABLES: Tuning = Tuning {
    taps: (2, 8),
    candidates: 6,
    is_guided: true,
    stiffness: 3.0,
    damping: 1.5,
    ..FOR_IMAGES
};
/// The most warped copies of an image, unless more are asked for.
const MOST_COPIES: usize = 15;
/// Copies are made until the features of all samples are this many: 320 MB.
const FEATURE_BUDGET: usize = 80_000_000;

/// The input in the form that it is sorted and encoded from.
enum Source<'a> {
    Table(Input<'a>),
    Images(Pictures, Vec<Vec<f32>>),
}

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
            let mut examples = Examples { class_count: classes.len(), ..Examples::default() };
            source.encode(&encoder, selection, views, &mut random, &mut examples, progress)?;
            Ok(examples)
        };
        let examples = encode(&training, self.views(&encoder, training.places.len()))?;
        let held = encode(&held, Views { plain: 1, warped: 0 })?;
        drop(source);

        let rounds = match self.algorithm {
            Algorithm::Auto => {
                let neighbourhood = self.neighbourhood(&encoder);
                let is_table = matches!(encoder, Encoder::Table(_));
                let (tuning, count) =
                    if is_table { (FOR_TABLES, TABLE_ROUNDS) } else { (FOR_IMAGES, IMAGE_ROUNDS) };
                let mut booster =
                    LocalBooster::new(&examples, &neighbourhood, tuning, &[], random.random());
                self.boost(count, &held, progress, || booster.next_round())?
            }
            Algorithm::Paper(paper) => {
                let mut booster = self.paper_booster(paper, &encoder, &examples)?;
                self.boost(PAPER_ROUNDS, &held, progress, || booster.next_round())?
            }
        };
        Ok(BoostedLda { settings: self.clone(), classes, encoder, rounds })
    }

    /// Small sets get many warped copies, and large ones as many as a fixed budget allows.
    fn views(&self, encoder: &Encoder, samples: usize) -> Views {
        let plain = 1 + usize::from(self.mirror);
        let affordable = FEATURE_BUDGET / (samples * encoder.features());
        let usual = match encoder {
            Encoder::Images(_) if !self.is_paper() => {
                affordable.saturating_sub(plain).min(MOST_COPIES)
            }
            _ => 0,
        };
        Views { plain, warped: self.copies.unwrap_or(usual) }
    }

    fn neighbourhood(&self, encoder: &Encoder) -> Neighbourhood {
        let (Encoder::Images(pictures), false) = (encoder, self.mask == Mask::Off) else {
            return Neighbourhood::Anywhere(encoder.features());
        };
        let side = (pictures.format.frame.shape().pixels() as f32).sqrt();
        let sigmas = match self.mask {
            Mask::Sigma(sigma) => [(sigma as f32).clamp(1e-3, 1e6); 2].into(),
            _ => (side * 0.05, side * 0.2),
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
    fn boost(
        &self,
        usual_count: usize,
        held: &Examples,
        progress: &dyn Progress,
        mut next_round: impl FnMut() -> Result<Round>,
    ) -> Result<Vec<Round>> {
        let count = self.rounds.unwrap_or(usual_count);
        let mut rounds = Vec::new();
        let mut scores = vec![[0.0; LANES]; held.blocks.len() * held.class_count];
        let (mut lowest_loss, mut best_count) = (f64::INFINITY, 1);
        while rounds.len() < count {
            progress.report("boosting", rounds.len(), count)?;
            rounds.push(next_round()?);
            let Some(stopping) = self.early_stopping else {
                best_count = rounds.len();
                continue;
            };
            let loss = log_loss(
                held,
                &rounds[rounds.len() - 1..],
                Output::of(self.algorithm),
                &mut scores,
            );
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
fn log_loss(examples: &Examples, rounds: &[Round], output: Output, scores: &mut [Lanes]) -> f64 {
    let block_loss = |(block, scores): (usize, &mut [Lanes])| {
        vote(rounds, output, &examples.blocks[block], scores);
        let loss = |lane: usize| {
            let mut row: Vec<f64> = scores.iter().map(|score| score[lane].into()).collect();
            into_probabilities(&mut row, output);
            let sample = block * LANES + lane;
            -f64::from(examples.weights[sample])
                * row[examples.codes[sample] as usize].max(1e-12).ln()
        };
        (0..LANES).map(loss).sum::<f64>()
    };
    let losses: Vec<f64> =
        scores.par_chunks_mut(examples.class_count).enumerate().map(block_loss).collect();
    losses.iter().sum()
}

/// How often each image is learnt.
#[derive(Clone, Copy)]
struct Views {
    /// The image, and its mirror image if there are two.
    plain: usize,
    /// Warped copies, which take turns at those.
    warped: usize,
}

impl<'a> Source<'a> {
    fn read(input: Input<'a>, settings: &BoostedSettings) -> Result<Self> {
        if let Input::Images(images) = input {
            let pictures = Pictures::for_images(images, settings)?;
            let prepared = images.par_iter().map(|image| pictures.prepare(image));
            let prepared = prepared.collect::<Result<_>>()?;
            return Ok(Self::Images(pictures, prepared));
        }
        settings.check_for_table()?;
        if input.columns() == Some(0) {
            return Err(Error::Input("the table has no columns to learn from".into()));
        }
        input.check_finite().map(|()| Self::Table(input))
    }

    fn compare(&self, a: usize, b: usize) -> Ordering {
        let order = match self {
            Self::Images(_, prepared) => prepared[a].partial_cmp(&prepared[b]),
            Self::Table(input) => {
                let row = |row| {
                    (0..input.columns().unwrap_or(0)).map(move |column| input.value(row, column))
                };
                row(a).partial_cmp(row(b))
            }
        };
        order.expect("the values are finite")
    }

    fn encode(
        &self,
        encoder: &Encoder,
        selection: &Selection,
        views: Views,
        random: &mut ChaCha8Rng,
        examples: &mut Examples,
        progress: &dyn Progress,
    ) -> Result<()> {
        let count = views.plain + views.warped;
        let blocks = match (self, encoder) {
            (Self::Table(input), Encoder::Table(columns)) => (selection.places.par_chunks(LANES))
                .map(|rows| columns.encode(*input, rows.iter().copied()))
                .collect(),
            (Self::Images(pictures, prepared), _) => {
                let (width, height) = pictures.canvas_size();
                let shift = 0.045 * ((width * height) as f32).sqrt();
                let jitter = Jitter { shift, turn: 0.13, zoom: 0.09, stretch: 0.09 };
                let mut all: Vec<(&[f32], Warp)> = Vec::new();
                for (&place, view) in selection
                    .places
                    .iter()
                    .flat_map(|place| (0..count).map(move |view| (place, view)))
                {
                    let whole = pictures.whole();
                    let warp = if view % views.plain == 1 { whole.mirrored() } else { whole };
                    let warp =
                        if view < views.plain { warp } else { warp.jittered(jitter, random) };
                    all.push((&prepared[place], warp));
                }
                let mut blocks = Vec::new();
                for batch in all.chunks(256 * LANES) {
                    progress.report("measuring features", blocks.len() * LANES, all.len())?;
                    blocks.par_extend(batch.par_chunks(LANES).map(|views| pictures.encode(views)));
                }
                blocks
            }
            (Self::Table(_), _) => unreachable!("a table gets a table's encoder"),
        };
        let samples = selection.codes.iter().zip(&selection.weights);
        examples.extend(
            blocks,
            samples.flat_map(|(&code, weight)| {
                std::iter::repeat_n((code, weight / count as f32), count)
            }),
        );
        Ok(())
    }
}
