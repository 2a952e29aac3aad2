//! Follows an inverse through the journal, at one pass over half a matrix a sample.
//!
//! The matrix is `M = f·S + diag(ridge)`: the covariance of the settled samples, in which only the
//! scatter `S` moves on. A sample adds `s²·g·gᵀ` to `S`, where `g` is its gap to its class mean.
//! With `u = M⁻¹·g` and `β = f·s² / (1 + f·s²·gᵀu)`, the new inverse is `M⁻¹ − β·u·uᵀ` (Sherman and
//! Morrison), and each solved column `M⁻¹·m` loses `β·(uᵀm)·u`.
//!
//! Without shrinkage the covariance is a multiple of `M`. With it the ridge drifts as well, which
//! no low-rank update follows; [`bounds`](super::bounds) makes up for that.

use fisherline_linalg::{Mat, Symmetric, mirror_lower, multiply_in_parallel, vector};

use super::ExactLda;
use super::solution::{Solution, System};
use crate::Result;
use crate::discriminant::{Covariance, Ridged};
use crate::statistics::Step;

/// A sample with a larger `f·s²·gᵀu` is such an outlier that its update cancels too many digits.
const LARGEST_LEVERAGE: f64 = 1e5;

#[derive(Debug, Default)]
pub(super) enum Tracking {
    #[default]
    NotStarted,
    Following(Box<Tracker>),
    /// Until the journal is next settled.
    Lost,
}

#[derive(Debug)]
pub(super) struct Tracker {
    followed: usize,
    /// `M`
    pub base: Ridged,
    /// `M⁻¹`
    pub inverse: Symmetric,
    /// Solved with `M`.
    pub system: System,
    /// Rows that have been classified since the last sample.
    pub questions: usize,
    /// The weight behind `S`.
    pub weight: f64,
    /// In place of fading earlier samples, later ones weigh this much more.
    inflation: f64,
}

impl ExactLda {
    /// The solution of a model without shrinkage, unless it takes solving again.
    pub(super) fn tracked_solution(&self) -> Option<Result<Solution>> {
        self.with_tracker(|Tracker { base, system, weight, .. }| {
            Some(Solution::new(system, base.factor * *weight, &self.settings, 0.0))
        })
    }

    /// Shows `ask` the tracker at the end of the journal, if there is one that can be followed.
    pub(super) fn with_tracker<R>(&self, ask: impl FnOnce(&mut Tracker) -> Option<R>) -> Option<R> {
        if self.journal.len() == 0 {
            return None;
        }
        // Taken out, so that no lock is held while the pool works.
        let tracking = std::mem::take(&mut *self.cache.tracking.lock().ok()?);
        let tracker = match tracking {
            Tracking::NotStarted => Tracker::start(self).map(Box::new),
            Tracking::Following(tracker) => Some(tracker),
            Tracking::Lost => None,
        };
        let mut tracker = tracker.and_then(|mut tracker| tracker.follow(self).then_some(tracker));
        let answer = tracker.as_deref_mut().and_then(ask);
        *self.cache.tracking.lock().ok()? = tracker.map_or(Tracking::Lost, Tracking::Following);
        answer
    }
}

impl Tracker {
    fn start(model: &ExactLda) -> Option<Self> {
        let pooling = model.pooling(model.tally);
        let (base, mut inverse) = Covariance::new(&model.settled, pooling).plain_inverse()?;
        mirror_lower(inverse.as_mut());
        let solve =
            |columns: &Mat<f64>| Ok(multiply_in_parallel(inverse.as_ref(), columns.as_ref()));
        Some(Self {
            followed: 0,
            base,
            system: System::new(&model.settled, solve).ok()?,
            inverse: Symmetric::new(&inverse),
            questions: 0,
            weight: pooling.weight,
            inflation: 1.0,
        })
    }

    /// False if a sample was too much for it.
    fn follow(&mut self, model: &ExactLda) -> bool {
        (self.followed..model.journal.len()).all(|index| {
            let (sample, class, weight) = model.journal.entry(index);
            (self.followed, self.questions) = (index + 1, 0);
            self.inflation /= model.settings.forgetting;
            self.add(sample, class, self.inflation * weight)
        })
    }

    fn add(&mut self, sample: &[f64], class: usize, weight: f64) -> bool {
        let System { anchor, weights, columns, solved } = &mut self.system;
        let Step { share, scale } = Step::new(&mut weights[class], weight);
        let places = anchor.iter().zip(columns.col_as_slice(class));
        let gap: Vec<f64> =
            sample.iter().zip(places).map(|(x, (anchor, mean))| x - anchor - mean).collect();

        let direction = self.inverse.multiply(&gap);
        let gain = self.base.factor * scale * scale;
        let leverage = gain * vector::dot(&direction, &gap);
        let beta = gain / (1.0 + leverage);
        self.inverse.update(-beta, &direction);
        for at in 0..columns.ncols() {
            let lost = beta * vector::dot(&direction, columns.col_as_slice(at));
            let moved = if at == class { share / (1.0 + leverage) } else { 0.0 };
            vector::add_scaled(solved.col_as_slice_mut(at), moved - lost, &direction);
        }
        vector::add_scaled(columns.col_as_slice_mut(class), share, &gap);

        self.weight += weight;
        (0.0..=LARGEST_LEVERAGE).contains(&leverage)
    }
}
