//! The class scores `δₖ(x) = (x − x̄)ᵀ·cₖ − ½·(μₖ − x̄)ᵀ·cₖ + ln πₖ`, with `cₖ = Σ⁻¹·(μₖ − x̄)`.

use std::sync::OnceLock;

use fisherline_linalg::{Mat, MatRef, vector};

use super::map::Maps;
use super::{ExactSettings, cached};
use crate::discriminant::{Covariance, Discriminant};
use crate::statistics::ClassStatistics;
use crate::{Error, Result};

/// The score of class `k` is `x · coefficients[.., k] + intercepts[k]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Hyperplanes {
    /// features × classes
    pub coefficients: Mat<f64>,
    /// Minus infinity for a class without samples or prior.
    pub intercepts: Vec<f64>,
}

/// The class means about a point near them, and their images under an inverse.
#[derive(Debug)]
pub(super) struct System {
    pub anchor: Vec<f64>,
    pub weights: Vec<f64>,
    /// `μₖ − anchor` for each class, and then the anchor itself.
    pub columns: Mat<f64>,
    pub solved: Mat<f64>,
}

impl System {
    pub fn new(
        statistics: &ClassStatistics,
        solve: impl FnOnce(&Mat<f64>) -> Result<Mat<f64>>,
    ) -> Result<Self> {
        let anchor = statistics.mean();
        let mut columns = statistics.gaps(&anchor);
        columns.resize_with(anchor.len(), columns.ncols() + 1, |feature, _| anchor[feature]);
        Ok(Self {
            solved: solve(&columns)?,
            anchor,
            weights: statistics.weights().to_vec(),
            columns,
        })
    }
}

#[derive(Debug)]
pub(super) struct Solution {
    pub priors: Vec<f64>,
    /// `μₖ − x̄` for each class, and then `x̄`, the mean of the class means under the priors.
    gaps: Mat<f64>,
    /// `Σ⁻¹ · gaps`
    pub coefficients: Mat<f64>,
    /// Each class's score at `x̄`, and then what scores that are not centred add there.
    pub intercepts: Vec<f64>,
    pub intensity: f64,
    discriminant: OnceLock<Discriminant>,
    pub maps: Maps,
}

impl Solution {
    pub fn solve(
        statistics: &ClassStatistics,
        covariance: &Covariance,
        settings: &ExactSettings,
    ) -> Result<Self> {
        let system = System::new(statistics, |columns| covariance.solve(columns.as_ref()))?;
        Self::new(&system, 1.0, settings, covariance.intensity())
    }

    /// `factor · system.solved` is solved with the covariance.
    pub fn new(
        system: &System,
        factor: f64,
        settings: &ExactSettings,
        intensity: f64,
    ) -> Result<Self> {
        let priors = settings.priors.resolve(&system.weights)?;
        let classes = priors.len();
        let recentre = |columns: &Mat<f64>, factor: f64| {
            let mut shift = vec![0.0; columns.nrows()];
            for (class, &prior) in priors.iter().enumerate() {
                vector::add_scaled(&mut shift, prior, columns.col_as_slice(class));
            }
            let mut centred = columns.clone();
            for at in 0..=classes {
                let sign = system.weights.get(at).map_or(1.0, |&weight| -f64::from(weight > 0.0));
                for (value, shift) in centred.col_as_slice_mut(at).iter_mut().zip(&shift) {
                    *value = factor * (*value + sign * shift);
                }
            }
            centred
        };
        let (gaps, coefficients) =
            (recentre(&system.columns, 1.0), recentre(&system.solved, factor));
        let halves: Vec<f64> = (0..=classes)
            .map(|at| 0.5 * vector::dot(gaps.col_as_slice(at), coefficients.col_as_slice(at)))
            .collect();
        if !halves.iter().all(|half| half.is_finite()) {
            return Err(Error::Numerical("the within-class scatter"));
        }
        let own = priors.iter().zip(&halves).map(|(prior, half)| prior.ln() - half);
        let intercepts = own.chain([halves[classes]]).collect();
        let (discriminant, maps) = Default::default();
        Ok(Self { priors, gaps, coefficients, intercepts, intensity, discriminant, maps })
    }

    /// `x̄`
    pub fn origin(&self) -> &[f64] {
        self.gaps.col_as_slice(self.priors.len())
    }

    /// `μₖ − x̄`: features × classes.
    pub fn gaps(&self) -> MatRef<'_, f64> {
        self.gaps.get(.., ..self.priors.len())
    }

    pub fn discriminant(&self, tolerance: f64) -> Result<&Discriminant> {
        cached(&self.discriminant, || {
            let solved = self.coefficients.get(.., ..self.priors.len());
            Discriminant::new(self.origin().to_vec(), self.gaps(), solved, &self.priors, tolerance)
        })
    }

    pub fn hyperplanes(&self, centred: bool) -> Hyperplanes {
        let classes = self.priors.len();
        let mut coefficients = self.coefficients.get(.., ..classes).to_owned();
        let mut intercepts = self.intercepts[..classes].to_vec();
        for (class, intercept) in intercepts.iter_mut().enumerate() {
            let own = coefficients.col_as_slice_mut(class);
            *intercept -= vector::dot(own, self.origin());
            if !centred {
                vector::add_scaled(own, 1.0, self.coefficients.col_as_slice(classes));
                *intercept -= self.intercepts[classes];
            }
        }
        Hyperplanes { coefficients, intercepts }
    }
}
