//! The latest samples of a stream, which wait outside the statistics.
//!
//! Adding one sample to a scatter matrix takes a pass through all of it, and solving again takes
//! far longer. So single samples are only written down. When an answer is wanted, the
//! [tracker](super::tracker) and the [running sums](super::running) follow them from the settled
//! statistics, and every few hundred they are settled in one product.
//!
//! The journal is saved with the model, and when it settles depends on the updates alone. That
//! makes every answer the same to the last bit, whenever the model was asked or saved.

use fisherline_linalg::{MatRef, Real};

use super::ExactLda;
use crate::state::State;
use crate::statistics::{Scatter, Table};
use crate::{Classes, Error, Result};

/// The most samples in a journal.
const CAPACITY: usize = 256;
/// Larger updates are settled at once: following them would cost as much as solving again.
const LARGEST_UPDATE: usize = 16;
/// With shrinkage the journal is at most this share of the samples, or the ridge drifts too far.
const LARGEST_SHARE: f64 = 1.0 / 16.0;
/// The tracker's errors grow as the settled samples fade, so they keep this much of their weight.
const LEAST_FADING: f64 = 0.01;
/// With fewer features, solving again takes only microseconds.
const LEAST_FEATURES: usize = 32;
/// No sum of squares of such values can overflow, so settling cannot fail.
const LARGEST_VALUE: f64 = 1e50;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Journal {
    /// Row after row.
    values: Vec<f64>,
    codes: Vec<u32>,
    weights: Vec<f64>,
    /// Whether every row came as `f32`.
    pub single: bool,
}

impl Default for Journal {
    fn default() -> Self {
        Self { values: Vec::new(), codes: Vec::new(), weights: Vec::new(), single: true }
    }
}

fn is_moderate(value: f64) -> bool {
    value.abs() <= LARGEST_VALUE
}

impl Journal {
    pub fn len(&self) -> usize {
        self.codes.len()
    }

    pub fn table(&self, features: usize, class_count: usize) -> Table<'_, f64> {
        let rows = MatRef::from_row_major_slice(&self.values, self.len(), features);
        Table { rows, codes: &self.codes, weights: Some(&self.weights), class_count }
    }

    /// A sample with its class and weight.
    pub fn entry(&self, index: usize) -> (&[f64], usize, f64) {
        let features = self.values.len() / self.len();
        (
            &self.values[index * features..][..features],
            self.codes[index] as usize,
            self.weights[index],
        )
    }

    pub fn put(&self, state: &mut State, features: usize) {
        if self.len() > 0 {
            state.put("journal", &[self.len(), features], self.values.clone());
            state.put("journal_classes", &[self.len()], self.codes.clone());
            state.put("journal_weights", &[self.len()], self.weights.clone());
        }
    }

    pub fn take(
        state: &mut State,
        features: usize,
        class_count: usize,
        single: bool,
    ) -> Result<Self> {
        let Some(tensor) = state.tensors.get("journal") else { return Ok(Self::default()) };
        let count = tensor.shape.first().copied().unwrap_or_default();
        let values: Vec<f64> = state.take("journal", &[count, features])?;
        let codes: Vec<u32> = state.take("journal_classes", &[count])?;
        let weights: Vec<f64> = state.take("journal_weights", &[count])?;
        let is_sound = count <= CAPACITY
            && codes.iter().all(|&code| (code as usize) < class_count)
            && weights.iter().all(|&weight| weight > 0.0)
            && values.iter().chain(&weights).all(|&value| is_moderate(value));
        Error::check_state(is_sound, "the journal is not one that a model writes")?;
        Ok(Self { values, codes, weights, single })
    }
}

impl ExactLda {
    /// Writes a small update down, if the tracker will be able to follow it.
    pub(super) fn try_journal<T: Real>(&mut self, table: &Table<T>, classes: &Classes) -> bool {
        let count = table.codes.len();
        if !(1..=LARGEST_UPDATE).contains(&count) || !self.keeps_journal() {
            return false;
        }
        let known = |&code: &u32| {
            let class = self.classes.find(&classes[code as usize])?;
            (self.settled.weights()[class] > 0.0).then_some(class as u32)
        };
        let Some(codes) = table.codes.iter().map(known).collect::<Option<Vec<u32>>>() else {
            return false;
        };
        let values: Vec<f64> =
            table.rows.row_iter().flat_map(|row| row.iter().map(|value| value.widen())).collect();
        let weights: Vec<f64> = (0..count).map(|row| table.weight(row)).collect();
        if classes.iter().any(|label| self.classes.find(label).is_none())
            || weights.contains(&0.0)
            || !values.iter().chain(&weights).all(|&value| is_moderate(value))
            || self.wakes_a_column(&values, &codes)
        {
            return false;
        }

        if !self.has_room_for(self.journal.len() + count) {
            self.settle();
        }
        self.journal.values.extend(values);
        self.journal.codes.extend(codes);
        self.journal.weights.extend(weights);
        self.journal.single &= T::SINGLE;
        self.cache.solution.take();
        true
    }

    fn has_room_for(&self, length: usize) -> bool {
        let is_small_share = length as f64 <= LARGEST_SHARE * self.tally.effective_samples;
        length <= CAPACITY.min(self.features())
            && self.settings.forgetting.powi(length as i32) >= LEAST_FADING
            && (length <= LARGEST_UPDATE || is_small_share || self.settings.shrinkage.is_none())
    }

    pub(super) fn keeps_journal(&self) -> bool {
        self.estimate.is_none()
            && self.features() >= LEAST_FEATURES
            && self.settings.forgetting.powi(LARGEST_UPDATE as i32) >= LEAST_FADING
            && !self.settled.within().is_rows()
    }

    /// Whether a column that was constant, and so is not in the tracker's inverse, now varies.
    fn wakes_a_column(&self, values: &[f64], codes: &[u32]) -> bool {
        let Scatter::Dense(within) = self.settled.within() else { return true };
        (0..self.features()).filter(|&at| within[(at, at)] == 0.0).any(|at| {
            let mut samples = values.chunks_exact(self.features()).zip(codes);
            samples.any(|(sample, &code)| sample[at] != self.settled.class_mean(code as usize)[at])
        })
    }
}
