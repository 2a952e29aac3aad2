//! A trained detector: its scan and its saved state.

use std::ops::RangeInclusive;

use fisherline_linalg::threads;
use serde::{Deserialize, Serialize};

use super::alarms::{Alarms, MOST_SCORES};
use super::cascade::{Band, Cascade};
use super::merge::merge;
use super::pyramid::Pyramid;
use super::refine::Refiner;
use super::window::{Place, Window};
use super::{Detection, DetectorSettings, Rectangle, ScanOptions};
use crate::boost::inspect::draw_strokes;
use crate::boost::round::Output;
use crate::boost::state::{put_rounds, take_bounded, take_rounds};
use crate::preprocess::Frame;
use crate::state::State;
use crate::{Error, Image, Result, Shape};

/// The most that an image is enlarged to find small objects.
const MOST_ENLARGEMENT: f32 = 4.0;

/// Finds one kind of object in images of any size. Made by [`DetectorSettings::fit`].
#[derive(Clone, Debug)]
pub struct Detector {
    pub(super) settings: DetectorSettings,
    /// Only its colour and scale count.
    pub(super) frame: Frame,
    pub(super) window: Window,
    pub(super) cascade: Cascade,
    pub(super) alarms: Alarms,
    pub(super) refiner: Refiner,
    pub(super) trained_on: (usize, usize),
}

#[derive(Serialize, Deserialize)]
struct Description {
    settings: DetectorSettings,
    frame: Frame,
    window: [f32; 2],
    rounds: usize,
    alarms: usize,
    alarm_windows: f64,
    positives: usize,
    backgrounds: usize,
}

impl Detector {
    /// The objects in an image, best first. An image smaller than the smallest box has none.
    pub fn detect(&self, image: &Image, options: &ScanOptions) -> Result<Vec<Detection>> {
        let scales = self.scales(options)?;
        let threshold = self.threshold(image.shape(), options)?;
        threads::install(|| {
            let pyramid = Pyramid::new(image, &self.frame)?;
            let bands = Band::covering(&self.window, pyramid.size(), scales.clone());
            let mut hits = merge(&self.window, self.cascade.scan(&self.window, &pyramid, &bands));
            hits.retain(|hit| hit.score >= threshold);
            let mut places: Vec<Place> = hits.iter().map(|hit| hit.place).collect();
            self.refiner.refine(&self.window, &pyramid, &mut places);

            let least = options.smallest.map_or(0.0, |_| *scales.start());
            let detection = |(place, score): (Place, f32)| {
                let place = Place { scale: place.scale.clamp(least, *scales.end()), ..place };
                let Rectangle { x, y, width, height } = self.window.rectangle(place);
                Detection { x, y, width, height, score }
            };
            Ok(places.into_iter().zip(hits.iter().map(|hit| hit.score)).map(detection).collect())
        })
    }

    /// The least score that [`detect`](Self::detect) reports in an image of this shape. A larger
    /// scan has more chances of a false alarm, and so a higher threshold.
    pub fn threshold(&self, shape: Shape, options: &ScanOptions) -> Result<f32> {
        let allowed = options.false_alarms.unwrap_or(self.settings.false_alarms);
        Error::check_setting(allowed > 0.0, "false_alarms", "must be above 0")?;
        let bands =
            Band::covering(&self.window, (shape.width, shape.height), self.scales(options)?);
        Ok(self.alarms.threshold(allowed, bands.iter().map(Band::windows).sum()))
    }

    fn scales(&self, options: &ScanOptions) -> Result<RangeInclusive<f32>> {
        let side = self.window.shorter_side();
        let largest = options.largest.unwrap_or(f32::INFINITY);
        let smallest = options.smallest.unwrap_or(side.min(largest));
        let least = side / MOST_ENLARGEMENT;
        let limit = format!("must be at least {} pixels for this detector", least.ceil());
        Error::check_setting(largest >= least, "largest", &limit)?;
        Error::check_setting(smallest >= least && smallest.is_finite(), "smallest", &limit)?;
        Error::check_setting(smallest <= largest, "smallest", "must not be more than largest")?;
        Ok(smallest / side..=largest / side)
    }

    /// The settings that it was trained with.
    pub fn settings(&self) -> &DetectorSettings {
        &self.settings
    }

    /// The width and height at which objects are examined, to the nearest pixel.
    pub fn window(&self) -> (usize, usize) {
        self.window.size.map(|side| side.round() as usize).into()
    }

    /// How many rounds the cascade has.
    pub fn rounds(&self) -> usize {
        self.cascade.rounds.len()
    }

    /// How many crops and how many backgrounds it was given.
    pub fn trained_on(&self) -> (usize, usize) {
        self.trained_on
    }

    /// The axis of a round, counted from 0, as strokes along the edges that it weighs.
    ///
    /// # Panics
    /// If there is no such round.
    pub fn feature_picture(&self, round: usize) -> Image<'static> {
        draw_strokes(&self.cascade.rounds[round].axes[0], &self.window.layout())
    }

    /// The detector as a description and tensors.
    pub fn to_state(&self) -> State {
        let mut state = State::new(&Description {
            settings: self.settings.clone(),
            frame: self.frame.clone(),
            window: self.window.size,
            rounds: self.rounds(),
            alarms: self.alarms.scores.len(),
            alarm_windows: self.alarms.windows,
            positives: self.trained_on.0,
            backgrounds: self.trained_on.1,
        });
        put_rounds(&mut state, &self.cascade.rounds, Output::Curves, 2);
        state.put("thresholds", &[self.rounds()], self.cascade.thresholds.clone());
        state.put("alarm_scores", &[self.alarms.scores.len()], self.alarms.scores.clone());
        let axes = &self.refiner.axes;
        let weights = axes.iter().flat_map(|axis| axis.weights.clone());
        state.put("box_weights", &[3, axes[0].weights.len()], weights.collect());
        state.put("box_offsets", &[3], axes.iter().map(|axis| axis.offset).collect());
        state
    }

    /// Restores a detector, checking all of its state.
    pub fn from_state(mut state: State) -> Result<Self> {
        let saved: Description = state.describe()?;
        let damaged = |error: Error| Error::Damaged(error.to_string());
        saved.settings.check().map_err(damaged)?;
        let window = Window::new(saved.window).map_err(damaged)?;
        Error::check_state(saved.frame.shape().channels == 1, "the detector is not grey")?;

        let features = window.layout().features();
        let rounds = take_rounds(&mut state, saved.rounds, Output::Curves, 2, features)?;
        let single = rounds.iter().all(|round| round.axes.len() == 1);
        Error::check_state(single, "a round of the cascade has several axes")?;
        let thresholds = take_bounded(&mut state, "thresholds", &[saved.rounds])?;

        let scores = take_bounded(&mut state, "alarm_scores", &[saved.alarms])?;
        let sound = (1..=MOST_SCORES).contains(&scores.len())
            && scores.is_sorted_by(|a, b| a >= b)
            && saved.alarm_windows >= 1.0;
        Error::check_state(sound, "the false alarms are out of order or range")?;

        let weights = take_bounded(&mut state, "box_weights", &[3, features])?;
        Ok(Self {
            settings: saved.settings,
            frame: saved.frame,
            window,
            cascade: Cascade { rounds, thresholds },
            alarms: Alarms { scores, windows: saved.alarm_windows },
            refiner: Refiner::new(&weights, &take_bounded(&mut state, "box_offsets", &[3])?),
            trained_on: (saved.positives, saved.backgrounds),
        })
    }
}
