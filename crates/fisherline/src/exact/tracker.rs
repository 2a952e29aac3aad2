//! Follows the solution through the journal, at one pass over half a matrix a sample.
//!
//! A sample adds `s²·g·gᵀ` to the scatter `S`, where `g` is its gap to its class mean. With
//! `u = S⁻¹·g` and `β = s² / (1 + s²·gᵀu)`, the new inverse is `S⁻¹ − β·u·uᵀ` (Sherman and
//! Morrison), and each solved column `S⁻¹·m` loses `β·(uᵀm)·u`.

use fisherline_linalg::{Mat, Symmetric, vector};

use super::ExactLda;
use super::solution::{Solution, System};
use crate::Result;
use crate::discriminant::{Covariance, Pooling};
use crate::statistics::Step;

/// A sample with a larger `s²·gᵀu` is such an outlier that the update would cancel too many digits.
const LARGEST_LEVERAGE: f64 = 1e5;

/// How far the journal has been followed; `None` if it cannot be.
#[derive(Debug)]
pub(super) struct Tracker(Option<Progress>);

#[derive(Debug)]
struct Progress {
    followed: usize,
    /// `S⁻¹`
    inverse: Symmetric,
    /// Solved with `S`, not with the covariance.
    system: System,
    /// The weight behind `S`.
    weight: f64,
    /// In place of fading earlier samples, later ones weigh this much more.
    boost: f64,
}

impl ExactLda {
    /// The solution with the journal's samples, unless it takes solving again.
    pub(super) fn tracked_solution(&self) -> Option<Result<Solution>> {
        if self.journal.len() == 0 {
            return None;
        }
        let kept = self.cache.tracker.lock().ok()?.take();
        let Tracker(progress) = kept.unwrap_or_else(|| Tracker(Progress::start(self)));
        let progress = progress.and_then(|progress| progress.follow(self));
        let solution = (progress.as_ref())
            .map(|progress| Solution::new(&progress.system, progress.weight, &self.settings, 0.0));
        *self.cache.tracker.lock().ok()? = Some(Tracker(progress));
        solution
    }
}

impl Progress {
    fn start(model: &ExactLda) -> Option<Self> {
        let scatter = Pooling { weight: 1.0, ..model.pooling(model.tally) };
        let mut inverse: Mat<f64> = Covariance::new(&model.settled, scatter).plain_inverse()?;
        fisherline_linalg::mirror_lower(inverse.as_mut());
        let solve = |columns: &Mat<f64>| {
            Ok(fisherline_linalg::multiply_in_parallel(inverse.as_ref(), columns.as_ref()))
        };
        let system = System::new(&model.settled, solve).ok()?;
        let inverse = Symmetric::new(inverse.as_ref());
        Some(Self { followed: 0, inverse, system, weight: model.tally.weight, boost: 1.0 })
    }

    fn follow(mut self, model: &ExactLda) -> Option<Self> {
        let System { anchor, weights, columns, solved } = &mut self.system;
        for index in self.followed..model.journal.len() {
            let (sample, class, weight) = model.journal.entry(index);
            self.boost /= model.settings.forgetting;
            self.weight += self.boost * weight;
            let Step { share, scale } = Step::new(&mut weights[class], self.boost * weight);
            let places = anchor.iter().zip(columns.col_as_slice(class));
            let gap: Vec<f64> =
                sample.iter().zip(places).map(|(x, (anchor, mean))| x - anchor - mean).collect();

            let (mut leverage, mut beta) = (0.0, 0.0);
            let direction = self.inverse.multiply_and_update(&gap, |direction| {
                leverage = scale * scale * vector::dot(direction, &gap);
                beta = scale * scale / (1.0 + leverage);
                -beta
            });
            if !(0.0..=LARGEST_LEVERAGE).contains(&leverage) {
                return None;
            }
            for at in 0..columns.ncols() {
                let lost = beta * vector::dot(direction, columns.col_as_slice(at));
                let moved = if at == class { share / (1.0 + leverage) } else { 0.0 };
                vector::add_scaled(solved.col_as_slice_mut(at), moved - lost, direction);
            }
            vector::add_scaled(columns.col_as_slice_mut(class), share, &gap);
        }
        self.followed = model.journal.len();
        Some(self)
    }
}
