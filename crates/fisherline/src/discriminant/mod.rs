//! From class statistics to discriminant axes.

mod axes;
mod covariance;
mod dense;
mod inverse;
mod separators;
mod wide;

pub use axes::{Discriminant, LeadingAxes, leading_axes};
pub(crate) use covariance::{Covariance, Pooling, Ridged};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::statistics::ClassStatistics;

/// A direction whose within-class deviation is a smaller share of its columns' counts as having
/// none. This is scikit-learn's `tol`.
pub const DEFAULT_TOLERANCE: f64 = 1e-4;

/// How the within-class covariance `Σ` is made better conditioned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shrinkage {
    /// `Σ` itself, with a pseudo-inverse if it is singular.
    None,
    /// `(1 − α)·Σ + α·(tr Σ / d)·I` for an `α` from 0 to 1. It depends on the columns' units.
    Fixed(f64),
    /// `Σ + λ·I`
    Ridge(f64),
    /// `(1 − α)·Σ + α·diag(Σ)`, with the `α` that oracle approximating shrinkage (Chen, Wiesel,
    /// Eldar and Hero, 2010) gives for the pooled correlations.
    #[default]
    Oas,
    /// Ledoit and Wolf's shrinkage of each class's correlations: scikit-learn's `"auto"`. It reads
    /// the samples twice, so wherever only their statistics are left, [`Oas`](Self::Oas) stands in.
    LedoitWolf,
}

impl Shrinkage {
    /// Whether this leaves the covariance as it is.
    pub(crate) fn is_none(self) -> bool {
        matches!(self, Self::None | Self::Fixed(0.0) | Self::Ridge(0.0))
    }
}

/// Finds the axes of `statistics`. There are none unless two class means differ.
pub fn solve(statistics: &ClassStatistics, shrinkage: Shrinkage) -> Result<Discriminant> {
    let weight = statistics.total_weight().max(f64::MIN_POSITIVE);
    let pooling = Pooling {
        shrinkage,
        estimate: None,
        weight,
        effective_samples: weight,
        tolerance: DEFAULT_TOLERANCE,
        single: false,
    };
    let mean = statistics.mean();
    let gaps = statistics.gaps(&mean);
    let solved = Covariance::new(statistics, pooling).solve(gaps.as_ref())?;
    let priors: Vec<f64> = statistics.weights().iter().map(|own| own / weight).collect();
    Discriminant::new(mean, gaps.as_ref(), solved.as_ref(), &priors, DEFAULT_TOLERANCE)
}
