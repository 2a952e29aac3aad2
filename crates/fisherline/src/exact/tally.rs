//! The count and weight of the samples.

use serde::{Deserialize, Serialize};

/// What the class weights do not tell of the settled samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Tally {
    pub samples: u64,
    /// The weight behind the scatter, which forgotten classes may still be part of.
    pub weight: f64,
    /// `(Σw)² / Σw²`
    pub effective_samples: f64,
    /// Whether every sample came as `f32`.
    pub single: bool,
}

impl Tally {
    pub fn add(&mut self, other: Self) {
        let weight = self.weight + other.weight;
        let squares = |part: &Self| {
            if part.weight > 0.0 {
                (part.weight / weight).powi(2) / part.effective_samples
            } else {
                0.0
            }
        };
        *self = Self {
            samples: self.samples.saturating_add(other.samples),
            weight,
            effective_samples: if weight > 0.0 {
                (squares(self) + squares(&other)).recip()
            } else {
                0.0
            },
            single: self.single && other.single,
        };
    }
}
