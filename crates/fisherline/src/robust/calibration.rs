//! Turns scores into probabilities, from how images fared just before they were learnt.

use std::collections::VecDeque;

use crate::state::State;
use crate::{Error, Result};

/// How many of the latest rehearsals count.
const CAPACITY: usize = 512;
/// How many wrong classes of each rehearsal are kept.
const RIVALS: usize = 3;
/// The weights are fitted again after this many rehearsals.
const REFIT_EVERY: u64 = 16;
/// The weights may move from 1 by these half-octaves. Easy training images must not make the model
/// much surer of its parts, which are all that it has under occlusion.
const PART_STEPS: std::ops::RangeInclusive<i32> = -5..=1;
const DISTANCE_STEPS: std::ops::RangeInclusive<i32> = -5..=3;
/// The log likelihood that it costs to move a weight by a half-octave, squared for more.
const STEP_COST: f32 = 0.25;

/// Likeness beyond this says only that images were near copies, as in a video.
const HIGHEST_LIKENESS: f32 = 0.62;
/// Strangers may be this much more like a class than the other classes are, plus the second over
/// the squared number of classes, since a few show little of what there is.
const STRANGER_MARGIN: f32 = 0.02;
const UNSEEN_LIKENESS: f32 = 14.0;
/// The least scale of the logistic kernel on each likeness.
const LEAST_BANDWIDTH: f64 = 0.008;
/// Before any rehearsal, likeness is logistic with this centre and scale, worth this many images.
const PRIOR_CENTRE: f64 = 0.4;
const PRIOR_SCALE: f64 = 0.05;
const PRIOR_IMAGES: f64 = 2.0;

/// What speaks for a class, as log odds: its parts, and its distance in discriminant space.
pub(super) type Terms = [f32; 2];

/// The recognition of an image whose class was known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rehearsal {
    likeness: f32,
    /// Its likeness had its class not been there.
    as_stranger: f32,
    /// The terms of the strongest wrong classes, less those of the right one.
    rivals: [Terms; RIVALS],
}

impl Rehearsal {
    const VALUES: usize = 2 + 2 * RIVALS;

    /// A rehearsal that bears on typicality alone.
    pub fn new(likeness: f32, as_stranger: f32) -> Self {
        Self { likeness: likeness.min(HIGHEST_LIKENESS), as_stranger, rivals: [[-1e3; 2]; RIVALS] }
    }

    /// Lets it bear on the weights too.
    pub fn with_rivals(mut self, terms: &[Terms], class: usize) -> Self {
        let own = terms[class];
        let others = terms.iter().enumerate().filter(|&(other, _)| other != class);
        let mut gaps: Vec<Terms> = others.map(|(_, of)| [of[0] - own[0], of[1] - own[1]]).collect();
        gaps.sort_by(|left, right| (right[0] + right[1]).total_cmp(&(left[0] + left[1])));
        self.rivals.iter_mut().zip(gaps).for_each(|(rival, gap)| *rival = gap);
        self
    }

    /// `−ln P(the right class)`, cut off so that a wrong label cannot outweigh the rest.
    fn loss(&self, weights: Terms) -> f32 {
        let logits = self.rivals.iter().map(|gap| weights[0] * gap[0] + weights[1] * gap[1]);
        let odds: f32 =
            logits.filter(|&logit| logit > -12.0).map(|logit| logit.min(8.0).exp()).sum();
        if odds > 0.0 { odds.ln_1p() } else { 0.0 }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Calibration {
    rehearsals: VecDeque<Rehearsal>,
    /// How many there have ever been.
    pub count: u64,
    weights: Terms,
}

impl Default for Calibration {
    fn default() -> Self {
        Self { rehearsals: VecDeque::new(), count: 0, weights: [1.0; 2] }
    }
}

impl Calibration {
    pub fn record(&mut self, rehearsals: &[Rehearsal]) {
        self.rehearsals.extend(rehearsals);
        self.rehearsals.drain(..self.rehearsals.len().saturating_sub(CAPACITY));
        let before = self.count / REFIT_EVERY;
        self.count += rehearsals.len() as u64;
        if self.count / REFIT_EVERY > before {
            self.refit();
        }
    }

    fn refit(&mut self) {
        let steps =
            PART_STEPS.flat_map(|parts| DISTANCE_STEPS.map(move |distance| [parts, distance]));
        let costs = steps.map(|steps| {
            let weights = steps.map(|step| (step as f32 / 2.0).exp2());
            let loss: f32 = self.rehearsals.iter().map(|rehearsal| rehearsal.loss(weights)).sum();
            (loss + STEP_COST * (steps[0].pow(2) + steps[1].pow(2)) as f32, weights)
        });
        self.weights = costs.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are steps").1;
    }

    /// The log odds of a class, up to a constant.
    pub fn logit(&self, terms: Terms) -> f64 {
        (self.weights.iter().zip(terms))
            .map(|(&weight, term)| f64::from(weight) * f64::from(term))
            .sum()
    }

    /// The smoothed share of known images that are less like their class than this.
    pub fn typicality(&self, likeness: f32, classes: usize) -> f64 {
        let likeness = likeness + self.allowance(classes);
        let count = self.rehearsals.len() as f64;
        let known = || self.rehearsals.iter().map(|rehearsal| f64::from(rehearsal.likeness));
        let mean = known().sum::<f64>() / count.max(1.0);
        let prior_variance = (std::f64::consts::PI * PRIOR_SCALE).powi(2) / 3.0;
        let squares = known().map(|known| (known - mean).powi(2)).sum::<f64>();
        let spread = ((squares + PRIOR_IMAGES * prior_variance) / (count + PRIOR_IMAGES)).sqrt();
        // A distribution function is best smoothed in proportion to n^(−⅓).
        let bandwidth = (0.5 * spread / count.max(1.0).cbrt()).max(LEAST_BANDWIDTH);
        let below =
            |centre: f64, scale: f64| 1.0 / (1.0 + ((centre - f64::from(likeness)) / scale).exp());
        let seen: f64 = known().map(|known| below(known, bandwidth)).sum();
        (seen + PRIOR_IMAGES * below(PRIOR_CENTRE, PRIOR_SCALE)) / (count + PRIOR_IMAGES)
    }

    /// The gap, if any, between the least like of known images and the most like of strangers.
    /// An image within it is more probably a known object in a new light than a stranger.
    fn allowance(&self, classes: usize) -> f32 {
        let hundredth = |value: fn(&Rehearsal) -> f32| {
            let mut values: Vec<f32> = self.rehearsals.iter().map(value).collect();
            *values.select_nth_unstable_by(self.rehearsals.len() / 100, f32::total_cmp).1
        };
        if self.rehearsals.is_empty() {
            return 0.0;
        }
        let strangers =
            -hundredth(|one| -one.as_stranger) + UNSEEN_LIKENESS / (classes as f32).powi(2);
        (hundredth(|one| one.likeness) - strangers - STRANGER_MARGIN).max(0.0)
    }

    pub fn put(&self, state: &mut State) {
        let values = (self.rehearsals.iter()).flat_map(|one| {
            [one.likeness, one.as_stranger].into_iter().chain(one.rivals.into_iter().flatten())
        });
        state.put("rehearsals", &[self.rehearsals.len(), Rehearsal::VALUES], values.collect());
        state.put("score_weights", &[2], self.weights.to_vec());
    }

    pub fn take(state: &mut State, count: u64) -> Result<Self> {
        Error::check_state(count < 1 << 62, "the count of rehearsals is too large")?;
        let kept = count.min(CAPACITY as u64) as usize;
        let values: Vec<f32> = state.take("rehearsals", &[kept, Rehearsal::VALUES])?;
        let rehearsals = values.chunks(Rehearsal::VALUES).map(|values| Rehearsal {
            likeness: values[0],
            as_stranger: values[1],
            rivals: std::array::from_fn(|rival| [values[2 + 2 * rival], values[3 + 2 * rival]]),
        });
        let weights: Vec<f32> = state.take("score_weights", &[2])?;
        Ok(Self { rehearsals: rehearsals.collect(), count, weights: [weights[0], weights[1]] })
    }
}
