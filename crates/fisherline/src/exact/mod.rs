//! Exact LDA: batch fits, updates and merges, all from the same statistics.
//!
//! ```
//! use fisherline::linalg::MatRef;
//! use fisherline::{ExactSettings, Silent, Targets};
//!
//! let rows = MatRef::from_row_major_slice(&[0.0, 0.1, 0.2, 0.0, 2.0, 2.1, 2.2, 1.9], 4, 2);
//! let targets: Targets = ["near", "near", "far", "far"].into_iter().collect();
//! let model = ExactSettings::default().fit(rows, &targets, None, &Silent)?;
//!
//! let best = model.predict(MatRef::from_row_major_slice(&[1.9, 2.0], 1, 2))?;
//! assert_eq!(model.classes()[best[0]], "far".into());
//! # Ok::<(), fisherline::Error>(())
//! ```

mod batch;
mod bounds;
mod form;
mod journal;
mod learn;
mod map;
mod predict;
mod running;
mod settings;
mod solution;
mod state;
mod tally;
#[cfg(test)]
mod tests;
mod tracker;

use std::borrow::Cow;
use std::sync::{Arc, Mutex, OnceLock};

use fisherline_linalg::Mat;
pub use form::SampleForm;
pub use predict::Output;
pub use settings::{ExactSettings, Priors};
pub use solution::Hyperplanes;

use self::journal::Journal;
use self::running::Running;
use self::solution::Solution;
use self::tally::Tally;
use self::tracker::Tracking;
use crate::cache::cached;
use crate::discriminant::{Covariance, Discriminant, Pooling};
use crate::statistics::{ClassStatistics, Estimate};
use crate::{Classes, Result};

/// Gaussian classes with one covariance. Made by [`ExactSettings::fit`].
///
/// Learning only adds to the statistics; they are solved when an answer first needs it.
#[derive(Clone, Debug)]
pub struct ExactLda {
    settings: ExactSettings,
    /// Sorted, so that the order of the samples leaves no trace.
    classes: Classes,
    /// All samples but those in `journal`.
    settled: ClassStatistics,
    tally: Tally,
    journal: Journal,
    /// A covariance that only the rows of one `fit` could give, and its mean shrinkage.
    estimate: Option<(Estimate, f64)>,
    /// Whether `estimate` came from `set_covariance`, so that nothing may take its place unasked.
    covariance_is_given: bool,
    sample_form: Option<SampleForm>,
    cache: Cache,
}

/// Results that follow from the rest, so that dropping them changes no answer.
#[derive(Debug, Default)]
struct Cache {
    solution: OnceLock<Arc<Solution>>,
    tracking: Mutex<Tracking>,
    running: Mutex<Option<Running>>,
}

impl Clone for Cache {
    fn clone(&self) -> Self {
        Self { solution: self.solution.clone(), ..Self::default() }
    }
}

impl ExactLda {
    /// The settings that it was made with.
    pub fn settings(&self) -> &ExactSettings {
        &self.settings
    }

    /// The classes, sorted by [`Label::order`](crate::Label::order).
    pub fn classes(&self) -> &Classes {
        &self.classes
    }

    /// The number of columns.
    pub fn features(&self) -> usize {
        self.settled.features()
    }

    /// How many rows it has been given, those of forgotten classes included.
    pub fn samples(&self) -> u64 {
        self.tally.samples.saturating_add(self.journal.len() as u64)
    }

    /// Whether every row came as `f32`.
    pub fn is_single_precision(&self) -> bool {
        self.tally.single && self.journal.single
    }

    /// How many vectors it holds from which single samples can be worked out: the contrasts of
    /// wide data, and the latest rows of a stream.
    pub fn rows_held(&self) -> usize {
        self.journal.len() + self.settled.within().row_count()
    }

    /// The weight (without sample weights, the count) and mean of each class, and their scatter.
    pub fn statistics(&self) -> Cow<'_, ClassStatistics> {
        self.current().0
    }

    /// The prior of each class. A class without samples has none.
    pub fn priors(&self) -> Result<Vec<f64>> {
        self.settings.priors.resolve(self.statistics().weights())
    }

    /// The mean of the class means under the priors, from which centred answers are measured.
    pub fn centre(&self) -> Result<&[f64]> {
        Ok(self.solution()?.origin())
    }

    /// The shrunk within-class covariance: features × features, computed on each call.
    pub fn covariance(&self) -> Mat<f64> {
        let (statistics, tally) = self.current();
        Covariance::new(&statistics, self.pooling(tally)).to_matrix()
    }

    /// The share of the sample covariance that shrinkage replaces, from 0 to 1.
    pub fn shrinkage_intensity(&self) -> Result<f64> {
        self.estimate.as_ref().map_or_else(|| Ok(self.solution()?.intensity), |given| Ok(given.1))
    }

    /// The linear functions behind [`decision`](Self::decision).
    pub fn hyperplanes(&self) -> Result<Hyperplanes> {
        Ok(self.solution()?.hyperplanes(self.settings.centred || self.classes.len() == 2))
    }

    /// The axes (the loadings of each column), their eigenvalues and the class centres.
    /// [`transform`](Self::transform) uses the first [`components`](Self::components) of them.
    pub fn discriminant(&self) -> Result<&Discriminant> {
        self.solution()?.discriminant(self.settings.tolerance)
    }

    /// How many coordinates [`transform`](Self::transform) gives a row.
    pub fn components(&self) -> Result<usize> {
        Ok(self
            .discriminant()?
            .eigenvalues
            .len()
            .min(self.settings.components.unwrap_or(usize::MAX)))
    }

    /// The share of the between-class variance along each of the [`components`](Self::components).
    pub fn explained_variance(&self) -> Result<Vec<f64>> {
        let eigenvalues = &self.discriminant()?.eigenvalues;
        let total: f64 = eigenvalues.iter().sum();
        Ok(eigenvalues[..self.components()?].iter().map(|value| value / total).collect())
    }

    fn pooling(&self, tally: Tally) -> Pooling<'_> {
        Pooling {
            shrinkage: self.settings.shrinkage,
            estimate: self.estimate.as_ref().map(|(estimate, _)| estimate),
            weight: tally.weight.max(f64::MIN_POSITIVE),
            effective_samples: tally.effective_samples,
            tolerance: self.settings.tolerance,
            single: tally.single,
        }
    }

    fn solution(&self) -> Result<&Solution> {
        let solve = || {
            let (statistics, tally) = if self.settings.shrinkage.is_none() {
                match self.tracked_solution() {
                    Some(solution) => return solution,
                    None => self.current(),
                }
            } else {
                let running = self.with_running(Running::statistics);
                running.map_or_else(|| self.current(), |(sums, tally)| (Cow::Owned(sums), tally))
            };
            let covariance = Covariance::new(&statistics, self.pooling(tally));
            Solution::solve(&statistics, &covariance, &self.settings)
        };
        cached(&self.cache.solution, || solve().map(Arc::new)).map(Arc::as_ref)
    }
}
