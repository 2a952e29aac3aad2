//! Trains a detector: boosting and the search for hard negatives take turns.

use fisherline_linalg::threads;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::cascade::Cascade;
use super::crops::Crops;
use super::mining::Backgrounds;
use super::refine::Refiner;
use super::window::Window;
use super::{Detector, DetectorSettings};
use crate::boost::blocks::{Block, LANES};
use crate::boost::examples::Examples;
use crate::boost::local::{LocalBooster, Tuning};
use crate::boost::neighbourhood::Neighbourhood;
use crate::boost::round::{Output, Round, vote};
use crate::boost::warp::Jitter;
use crate::preprocess::Frame;
use crate::{Error, Image, Progress, Result};

const TUNING: Tuning = Tuning {
    taps: (12, 24),
    candidates: 4,
    panel: 2048,
    axes: 1,
    is_guided: false,
    focused: 0.0,
    step: 0.7,
    stiffness: 1.0,
    damping: 0.1,
};

/// How far from the nearest window of a scan an object may be, and how its pose and light vary.
const POSES: Jitter = Jitter { shift: 1.2, turn: 0.15, zoom: 0.08, stretch: 0.08, shade: 0.4 };
/// The errors that the refiner learns to undo.
const BOX_ERRORS: Jitter = Jitter { shift: 2.0, turn: 0.05, zoom: 0.12, stretch: 0.02, shade: 0.2 };
/// There is a round for every two crops, within these bounds, unless a number is asked for.
const FEWEST_ROUNDS: usize = 256;
const MOST_ROUNDS: usize = 1500;
/// Each crop is shown in this many ways, or in more to make up [`FEWEST_VIEWS`].
const VIEWS_PER_CROP: usize = 16;
const FEWEST_VIEWS: usize = 3000;
/// The features of all views of the crops: 280 MB. Negatives add up to three times as many.
const VIEW_BUDGET: usize = 70_000_000;
/// How often the backgrounds are searched.
const STAGES: i32 = 6;
/// By how much the cascade grows between two searches.
const GROWTH: f32 = 2.6;
/// The negatives that a search adds for each view of a crop.
const NEGATIVES_PER_VIEW: f32 = 0.5;

/// The σ of the narrowest and the widest mask, as shares of the window's side.
const SIGMAS: [f32; 2] = [0.05, 0.3];
/// The candidates of round `r` are at least this divided by `r + 2`.
const EARLY_CANDIDATES: usize = 128;
/// The share of the views that the thresholds drop, half of it within [`EARLY_ROUNDS`].
const LOST_SHARE: f32 = 0.02;
const EARLY_ROUNDS: f32 = 8.0;
/// The rounds have seen the crops and score other objects lower, so no threshold is above this.
const HIGHEST_THRESHOLD: f32 = -2.0;

impl DetectorSettings {
    /// Trains on crops that each show the object and little else, and on images without it.
    ///
    /// No window that touches a missing pixel of a background is used, so a photograph can serve
    /// once [`without_boxes`](super::without_boxes) has hidden its objects. Colour is ignored.
    pub fn fit(
        &self,
        positives: &[Image],
        backgrounds: &[Image],
        progress: &dyn Progress,
    ) -> Result<Detector> {
        self.check()?;
        if positives.is_empty() || backgrounds.is_empty() {
            let lacking = if positives.is_empty() { "crops of the object" } else { "backgrounds" };
            return Err(Error::Input(format!("there are no {lacking} to learn from")));
        }
        threads::install(|| self.fit_on_pool(positives, backgrounds, progress))
    }

    fn fit_on_pool(
        &self,
        positives: &[Image],
        backgrounds: &[Image],
        progress: &dyn Progress,
    ) -> Result<Detector> {
        let window = match self.window {
            Some((width, height)) => Window::new([width as f32, height as f32])?,
            None => Window::for_crops(positives)?,
        };
        let all: Vec<Image> = positives.iter().chain(backgrounds).map(Image::view).collect();
        let frame = Frame::for_images(&all, Some(window.grid.size()), Some(false))?;
        let random = &mut ChaCha8Rng::seed_from_u64(self.seed);
        let [searched, held] = Backgrounds::split(backgrounds, &window, &frame, random)?;
        let scenery = searched.mine(&Cascade::default(), 1000, random.random(), progress)?;
        if scenery.is_empty() {
            return Err(searched.too_small());
        }
        let crops = Crops::new(positives, &frame, &window, self.mirror, scenery)?;

        let cascade = self.train_cascade(&window, &crops, &searched, random, progress)?;
        let alarms = held.alarms(&cascade, progress)?;

        let count = (positives.len() * VIEWS_PER_CROP).clamp(4000, 12_000);
        let refiner = Refiner::fit(&window, &crops, &crops.show(count, BOX_ERRORS, random))?;

        let trained_on = (positives.len(), backgrounds.len());
        Ok(Detector { settings: self.clone(), frame, window, cascade, alarms, refiner, trained_on })
    }

    fn train_cascade(
        &self,
        window: &Window,
        crops: &Crops,
        backgrounds: &Backgrounds,
        random: &mut ChaCha8Rng,
        progress: &dyn Progress,
    ) -> Result<Cascade> {
        let count = crops.count();
        let total = self.rounds.unwrap_or((count / 2).clamp(FEWEST_ROUNDS, MOST_ROUNDS));
        let views =
            (count * VIEWS_PER_CROP).clamp(FEWEST_VIEWS, VIEW_BUDGET / window.layout().features());

        let mut examples = Examples::new(window.layout().features(), 2);
        let shown = crops.show(views, POSES, random);
        examples
            .extend(&vec![(1, 1.0); views], |block| Ok(crops.encode(block_of(&shown, block))))?;
        let fresh = crops.show(64 * LANES, POSES, random);
        let fresh: Vec<Block> = fresh.par_chunks(LANES).map(|views| crops.encode(views)).collect();
        let side = (window.size[0] * window.size[1]).sqrt();
        let neighbourhood = Neighbourhood::Masked {
            layout: window.layout(),
            sigmas: SIGMAS.map(|share| share * side).into(),
        };

        let mut cascade = Cascade::default();
        let mut negatives = 0;

        for stage in 0..STAGES {
            let length = (total as f32 * GROWTH.powi(stage + 1 - STAGES)).ceil() as usize;
            let wanted = (views as f32 * NEGATIVES_PER_VIEW) as usize;
            let canvases = backgrounds.mine(&cascade, wanted, random.random(), progress)?;
            negatives += canvases.len();
            if negatives == 0 {
                return Err(backgrounds.too_small());
            }
            let encode = |block: usize| Ok(window.encode(block_of(&canvases, block)));
            examples.extend(&vec![(0, 1.0); canvases.len()], encode)?;
            drop(canvases);
            examples.weigh_class(1, negatives as f32 / views as f32);

            let mut rounds = cascade.rounds;
            let mut booster =
                LocalBooster::new(&examples, &neighbourhood, TUNING, &rounds, random.random());
            while rounds.len() < length {
                // Every window meets the first rounds, so they are worth a longer search.
                booster.tuning.candidates =
                    TUNING.candidates.max(EARLY_CANDIDATES / (rounds.len() + 2));
                rounds.push(booster.next_round()?);
                progress.report("boosting", rounds.len(), total)?;
            }
            cascade = Cascade { thresholds: rejection_thresholds(&rounds, &fresh), rounds };
        }
        Ok(cascade)
    }
}

fn block_of<T>(samples: &[T], block: usize) -> &[T] {
    &samples[block * LANES..samples.len().min((block + 1) * LANES)]
}

/// The score after each round below which a window is dropped. Together they lose a few of the
/// `fresh` views, most of those in the first rounds, where dropping windows saves the most.
fn rejection_thresholds(rounds: &[Round], fresh: &[Block]) -> Vec<f32> {
    let mut scores = vec![[[0.0; LANES]]; fresh.len()];
    let views = fresh.len() * LANES;
    let threshold = |(index, round)| {
        for (block, scores) in fresh.iter().zip(&mut scores) {
            vote(std::slice::from_ref(round), Output::Curves, block.features(), scores);
        }
        let scores = scores.as_flattened_mut().as_flattened_mut();
        let spent = 1.0 - EARLY_ROUNDS / (index as f32 + EARLY_ROUNDS + 1.0);
        let lost = (LOST_SHARE * spent * views as f32) as usize;
        let least = *scores.to_vec().select_nth_unstable_by(lost, f32::total_cmp).1;
        let threshold = least.min(HIGHEST_THRESHOLD);
        scores
            .iter_mut()
            .filter(|score| **score < threshold)
            .for_each(|score| *score = f32::NEG_INFINITY);
        threshold
    };
    rounds.iter().enumerate().map(threshold).collect()
}
