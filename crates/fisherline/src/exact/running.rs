//! Follows the statistics through the journal, for a shrinkage that changes with every sample.

use fisherline_linalg::{Mat, Symmetric};

use super::{ExactLda, Tally};
use crate::discriminant::Ridged;
use crate::statistics::{ClassStatistics, Scatter, Step};

/// Sums in which later samples weigh `inflation` times more, in place of fading the earlier ones.
#[derive(Debug)]
pub(super) struct Running {
    followed: usize,
    inflation: f64,
    tally: Tally,
    weights: Vec<f64>,
    /// features × classes
    means: Mat<f64>,
    scatter: Symmetric,
    diagonal: Vec<f64>,
}

impl ExactLda {
    /// Shows `ask` the sums at the end of the journal, if there is one.
    pub(super) fn with_running<R>(&self, ask: impl FnOnce(&mut Running) -> R) -> Option<R> {
        if self.journal.len() == 0 {
            return None;
        }
        let mut kept = self.cache.running.lock().ok()?;
        let mut running = kept.take().or_else(|| Running::start(self))?;
        running.follow(self);
        Some(ask(kept.insert(running)))
    }
}

impl Running {
    fn start(model: &ExactLda) -> Option<Self> {
        let Scatter::Dense(scatter) = model.settled.within() else { return None };
        Some(Self {
            followed: 0,
            inflation: 1.0,
            tally: model.tally,
            weights: model.settled.weights().to_vec(),
            means: model.settled.means().to_owned(),
            scatter: Symmetric::new(scatter),
            diagonal: model.settled.within_diagonal(),
        })
    }

    fn follow(&mut self, model: &ExactLda) {
        for index in self.followed..model.journal.len() {
            let (sample, class, weight) = model.journal.entry(index);
            self.inflation /= model.settings.forgetting;
            let (weight, mut contrast) = (self.inflation * weight, vec![0.0; sample.len()]);
            let step = Step::new(&mut self.weights[class], weight);
            step.apply(sample, self.means.col_as_slice_mut(class), Some(&mut contrast));
            self.scatter.update(1.0, &contrast);
            self.diagonal.iter_mut().zip(contrast).for_each(|(sum, value)| *sum += value * value);
            self.tally.add(Tally { samples: 1, weight, effective_samples: 1.0, single: true });
        }
        self.followed = model.journal.len();
    }

    fn faded_tally(&self) -> Tally {
        Tally { weight: self.tally.weight / self.inflation, ..self.tally }
    }

    /// What [`ExactLda::current`] gives but for rounding, without summing the journal anew.
    pub fn statistics(&mut self) -> (ClassStatistics, Tally) {
        let weights = self.weights.iter().map(|weight| weight / self.inflation).collect();
        let scatter = self.scatter.lower(self.inflation.recip());
        (ClassStatistics::from_parts(weights, self.means.clone(), scatter), self.faded_tally())
    }

    /// The shrunk covariance, in terms of the inflated scatter.
    pub fn covariance(&mut self, model: &ExactLda) -> Ridged {
        let faded: Vec<f64> = self.diagonal.iter().map(|square| square / self.inflation).collect();
        let Ridged { factor, ridge } = model.pooling(self.faded_tally()).ridged(&faded, || {
            let inverse = |&square: &f64| if square > 0.0 { square.recip() } else { 0.0 };
            self.scatter.weighted_squares(&self.diagonal.iter().map(inverse).collect::<Vec<_>>())
        });
        Ridged { factor: factor / self.inflation, ridge }
    }
}
