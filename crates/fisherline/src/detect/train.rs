//! Trains a detector: boosting and the search for hard negatives take turns.

use fisherline_linalg::threads;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::cascade::Cascade;
use super::mining::Backgrounds;
use super::pyramid::Pyramid;
use super::refine::{Refiner, correction};
use super::window::Window;
use super::{Detector, DetectorSettings};
use crate::boost::blocks::{Block, Examples, LANES};
use crate::boost::local::{LocalBooster, Neighbourhood, Tuning};
use crate::boost::round::{Output, Round, vote};
use crate::boost::warp::{Jitter, Warp};
use crate::preprocess::Frame;
use crate::{Error, Image, Progress, Result};

const TUNING: Tuning = Tuning {
    taps: (32, 32),
    candidates: 4,
    panel: 2048,
    axes: 1,
    ridge: 0.1,
    step: 0.7,
    stiffness: 0.01,
    firm: 0.0,
    damping: 0.1,
};

/// The crops of the object, and a source of warped views of them.
struct Crops<'a> {
    pyramids: Vec<Pyramid>,
    window: &'a Window,
    mirror: bool,
}

impl Crops<'_> {
    /// `count` views that take turns at the crops and their mirror images.
    fn views(
        &self,
        count: usize,
        jitter: Jitter,
        random: &mut ChaCha8Rng,
    ) -> Vec<(&Pyramid, Warp)> {
        let crops = self.pyramids.len();
        let view = |index: usize| {
            let pyramid =
                &self.pyramids[if count < crops { index * crops / count } else { index % crops }];
            let warp = self.window.on_crop(pyramid.size()).warp();
            let is_mirrored = self.mirror && (index % crops + index / crops) % 2 == 1;
            (pyramid, if is_mirrored { warp.mirrored() } else { warp }.jittered(jitter, random))
        };
        (0..count).map(view).collect()
    }
}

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
        let pyramids = positives.par_iter().map(|crop| Pyramid::new(crop, &frame));
        let crops = Crops {
            pyramids: pyramids.collect::<Result<_>>()?,
            window: &window,
            mirror: self.mirror,
        };

        let cascade = self.train_cascade(&crops, &searched, random, progress)?;
        let alarms = held.alarms(&cascade, progress)?;

        let jitter = Jitter { shift: 2.0_f32, turn: 0.05, zoom: 0.12_f32, stretch: 0.02 };
        let views = crops.views((positives.len() * 16).clamp(3000, 12_000), jitter, random);
        let corrections =
            views.iter().map(|&(crop, view)| correction(view, window.on_crop(crop.size())));
        let refiner = Refiner::fit(&window.encode_views(&views), &corrections.collect::<Vec<_>>())?;

        let trained_on = (positives.len(), backgrounds.len());
        Ok(Detector { settings: self.clone(), frame, window, cascade, alarms, refiner, trained_on })
    }

    fn train_cascade(
        &self,
        crops: &Crops,
        backgrounds: &Backgrounds,
        random: &mut ChaCha8Rng,
        progress: &dyn Progress,
    ) -> Result<Cascade> {
        let window = crops.window;
        let count = crops.pyramids.len();
        let total = self.rounds.unwrap_or((count / 2).clamp(192, 768));
        let views = (count * 16).clamp(3000, 27000);
        let jitter = Jitter { shift: 1.2_f32, turn: 0.15_f32, zoom: 0.08_f32, stretch: 0.08_f32 };
        let mut examples = Examples { class_count: 2, ..Examples::default() };
        examples.extend(
            window.encode_views(&crops.views(views, jitter, random)),
            vec![(1, 1.0); views],
        );
        let fresh = window.encode_views(&crops.views(64 * LANES, jitter, random));
        let side = (window.size[0] * window.size[1]).sqrt();
        let neighbourhood = Neighbourhood::Masked {
            layout: window.layout(),
            sigmas: (0.05_f32 * side, 0.3_f32 * side),
        };

        let mut cascade = Cascade::default();
        let mut negatives = 0;
        let stages = 5;
        for stage in 0..stages {
            let length = (total as f32 * 2.6_f32.powi(stage + 1 - stages)).ceil() as usize;
            let wanted = (views as f32 * 0.35_f32) as usize;
            let (blocks, found) = backgrounds.mine(&cascade, wanted, random.random(), progress)?;
            negatives += found;
            if negatives == 0 {
                return Err(backgrounds.too_small());
            }
            examples.extend(blocks, vec![(0, 1.0); found]);
            examples.weights[..views].fill(negatives as f32 / views as f32);

            let mut rounds = cascade.rounds;
            rounds.truncate(1000000);
            let tuning = TUNING;
            let mut booster =
                LocalBooster::new(&examples, &neighbourhood, tuning, &rounds, random.random());
            while rounds.len() < length {
                // Every window meets the first rounds, so they are worth a longer search.
                booster.tuning.candidates = tuning.candidates.max(128 / (rounds.len() + 2));
                rounds.push(booster.next_round()?);
                progress.report("boosting", rounds.len(), total)?;
            }
            cascade = Cascade { thresholds: rejection_thresholds(&rounds, &fresh), rounds };
        }
        Ok(cascade)
    }
}

/// The score after each round below which a window is dropped. Together they lose a few of the
/// `fresh` views, most of those in the first rounds, where dropping windows saves the most.
fn rejection_thresholds(rounds: &[Round], fresh: &[Block]) -> Vec<f32> {
    let mut scores = vec![[[0.0; LANES]]; fresh.len()];
    let views = fresh.len() * LANES;
    let threshold = |(index, round)| {
        for (block, scores) in fresh.iter().zip(&mut scores) {
            vote(std::slice::from_ref(round), Output::Curves, block, scores);
        }
        let scores = scores.as_flattened_mut().as_flattened_mut();
        let spent = 1.0 - (8.0_f32 / (index as f32 + 8.0_f32 + 1.0));
        let lost = (0.02_f32 * spent * views as f32) as usize;
        let least = *scores.to_vec().select_nth_unstable_by(lost, f32::total_cmp).1;
        // The rounds have seen these crops, and score other objects lower.
        let threshold = (least - 0.0_f32).min(-2.0_f32);
        scores
            .iter_mut()
            .filter(|score| **score < threshold)
            .for_each(|score| *score = f32::NEG_INFINITY);
        threshold
    };
    rounds.iter().enumerate().map(threshold).collect()
}
