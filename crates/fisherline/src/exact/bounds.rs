//! The most probable class of a row in a stream, proved without solving for the covariance.
//!
//! The [tracker](super::tracker) inverts a matrix `M` that is close to the covariance
//! `Σ = ratio·M + diag(drift)`. For a row's gap `v` to a class mean, take `r = M⁻¹·v`. Then `Σ·r`
//! needs no matrix, and with `t = rᵀv / rᵀΣr` and `e = v − t·Σ·r` the squared distance is
//!
//! `vᵀΣ⁻¹v = t·rᵀv + eᵀΣ⁻¹e`, where `0 ≤ eᵀΣ⁻¹e ≤ Σⱼ eⱼ² / ridgeⱼ`.
//!
//! If the best class stays ahead at the far end of its range, it is the class that solving gives.

use fisherline_linalg::{MatRef, Real, simd, vector};

use super::ExactLda;
use super::tracker::Tracker;
use crate::discriminant::Ridged;

/// After this many rows without a new sample, solving once is cheaper.
const MOST_QUESTIONS: usize = 16;
/// Room for the rounding of scores, here or in `f32`: an amount, and a share of the distance.
const ROUNDING: (f64, f64) = (0.005, 1e-6);

impl ExactLda {
    /// The class of each of a few rows, if there is a journal and none of them is a close call.
    pub(super) fn proven_classes<T: Real>(&self, rows: MatRef<T>) -> Option<Vec<usize>> {
        if rows.nrows() > MOST_QUESTIONS || self.cache.solution.get().is_some() {
            return None;
        }
        self.with_tracker(|tracker| {
            tracker.questions += rows.nrows();
            if tracker.questions > MOST_QUESTIONS {
                return None;
            }
            let priors = self.settings.priors.resolve(&tracker.system.weights).ok()?;
            let covariance = if self.settings.shrinkage.is_none() {
                Ridged { factor: tracker.weight.recip(), ridge: vec![0.0; self.features()] }
            } else {
                self.with_running(|running| running.covariance(self))?
            };
            let drift = Drift::new(covariance, &tracker.base);
            let classes = rows.row_iter().map(|row| {
                let pairs = row.iter().zip(&tracker.system.anchor);
                let centred: Vec<f64> = pairs.map(|(x, anchor)| x.widen() - anchor).collect();
                drift.proven_class(tracker, &centred, &priors)
            });
            classes.collect()
        })
    }
}

/// `Σ = ratio·M + diag(drift)`, which is at least `diag(ridge)`.
struct Drift {
    ratio: f64,
    drift: Vec<f64>,
    ridge: Vec<f64>,
}

/// `v` and `r` for one class.
struct Gap {
    plain: Vec<f64>,
    solved: Vec<f64>,
}

impl Drift {
    fn new(Ridged { factor, ridge }: Ridged, base: &Ridged) -> Self {
        let ratio = factor / base.factor;
        let drift = ridge.iter().zip(&base.ridge).map(|(now, then)| now - ratio * then).collect();
        Self { ratio, drift, ridge }
    }

    fn proven_class(&self, tracker: &mut Tracker, row: &[f64], priors: &[f64]) -> Option<usize> {
        let (image, system) = (tracker.inverse.multiply(row), &tracker.system);
        let mut gap = Gap { plain: row.to_vec(), solved: image.clone() };
        let measure = |gap: &mut Gap, class: usize| {
            subtract(&mut gap.plain, row, system.columns.col_as_slice(class));
            subtract(&mut gap.solved, &image, system.solved.col_as_slice(class));
            self.least_distance(gap)
        };
        let mut most_scores: Vec<f64> = (priors.iter().enumerate())
            .map(|(class, prior)| prior.ln() - 0.5 * measure(&mut gap, class).0)
            .collect();

        let best = vector::position_of_largest(&most_scores);
        let (distance, step) = measure(&mut gap, best);
        let doubt = 0.5 * self.slack(&gap, step) + ROUNDING.0 + ROUNDING.1 * distance;
        let least_score = most_scores.swap_remove(best) - doubt;
        let is_ahead = most_scores.iter().all(|&score| score < least_score);
        (is_ahead && least_score.is_finite()).then_some(best)
    }

    /// `t·rᵀv` and `t`
    fn least_distance(&self, gap: &Gap) -> (f64, f64) {
        let along = vector::dot(&gap.solved, &gap.plain);
        let drifted: f64 = vector::sum_pairs(
            &gap.solved,
            &self.drift,
            #[inline(always)]
            |solved, drift| drift * solved * solved,
        );
        let step = along / (self.ratio * along + drifted);
        (step * along, step)
    }

    /// The bound on `eᵀΣ⁻¹e`. Where there is no ridge, `M` is exact or the column is left out.
    fn slack(&self, gap: &Gap, step: f64) -> f64 {
        let term = |at: usize| {
            let image = self.ratio * gap.plain[at] + self.drift[at] * gap.solved[at];
            (gap.plain[at] - step * image).powi(2) / self.ridge[at]
        };
        (0..self.ridge.len()).filter(|&at| self.ridge[at] > 0.0).map(term).sum()
    }
}

fn subtract(out: &mut [f64], left: &[f64], right: &[f64]) {
    simd::dispatch(
        #[inline(always)]
        || out.iter_mut().zip(left.iter().zip(right)).for_each(|(out, (a, b))| *out = a - b),
    );
}
