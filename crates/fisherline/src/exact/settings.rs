//! The choices that are made before an exact model sees data.

use fisherline_linalg::{MatRef, Real};
use serde::{Deserialize, Serialize};

use super::{Cache, ExactLda, Journal, Tally};
use crate::discriminant::{DEFAULT_TOLERANCE, Shrinkage};
use crate::statistics::ClassStatistics;
use crate::{Classes, Error, Progress, Result, Targets};

/// How likely each class is before a sample is seen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Priors {
    /// Its share of the weight seen so far.
    #[default]
    Observed,
    /// The same for all.
    Equal,
    /// In proportion to these, one for each class in sorted order.
    Given(Vec<f64>),
}

impl Priors {
    /// Shares that add up to 1, of which a class without weight has none.
    pub(super) fn resolve(&self, weights: &[f64]) -> Result<Vec<f64>> {
        let mut priors = match self {
            Self::Observed => weights.to_vec(),
            Self::Equal => vec![1.0; weights.len()],
            Self::Given(priors) if priors.len() == weights.len() => priors.clone(),
            Self::Given(priors) => return Err(Self::mismatch(priors.len(), weights.len())),
        };
        (priors.iter_mut().zip(weights)).for_each(|(prior, &own)| *prior *= f64::from(own > 0.0));
        let total: f64 = priors.iter().sum();
        if total == 0.0 {
            return Err(Error::Input("no class has both samples and a prior above zero".into()));
        }
        Ok(priors.iter().map(|prior| prior / total).collect())
    }

    /// Fails if these cannot cover `classes`, even once more have come.
    pub(super) fn check_room(&self, classes: usize) -> Result<()> {
        match self {
            Self::Given(priors) if priors.len() < classes => {
                Err(Self::mismatch(priors.len(), classes))
            }
            _ => Ok(()),
        }
    }

    fn mismatch(priors: usize, classes: usize) -> Error {
        let requirement =
            format!("must be one for each class: there are {priors} for {classes} classes");
        Error::Setting { name: "priors", requirement }
    }
}

/// The settings of an [`ExactLda`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExactSettings {
    /// How the covariance is regularised: any but a ridge. Default: OAS.
    pub shrinkage: Shrinkage,
    /// Default: the observed shares.
    pub priors: Priors,
    /// The most coordinates that `transform` gives. Default: all.
    pub components: Option<usize>,
    /// Each new sample multiplies the weight of those before it by this, so the model remembers
    /// about `1 / (1 − forgetting)` samples. Above 0 and at most 1; default 1.
    pub forgetting: f64,
    /// See [`DEFAULT_TOLERANCE`].
    pub tolerance: f64,
    /// Whether scores and coordinates are measured from the mean of the data (the default) or
    /// from zero, as scikit-learn's `lsqr` and `eigen` solvers do. No prediction depends on it.
    pub centred: bool,
}

impl Default for ExactSettings {
    fn default() -> Self {
        Self {
            shrinkage: Shrinkage::default(),
            priors: Priors::default(),
            components: None,
            forgetting: 1.0,
            tolerance: DEFAULT_TOLERANCE,
            centred: true,
        }
    }
}

impl ExactSettings {
    /// Fits a table with one sample a row, in any memory order, without copying it unless it has
    /// fewer rows than columns. A weight of 2 is the same as giving the row twice.
    pub fn fit<T: Real>(
        &self,
        rows: MatRef<T>,
        targets: &Targets,
        weights: Option<&[f64]>,
        progress: &dyn Progress,
    ) -> Result<ExactLda> {
        let mut model = self.start(rows.ncols())?;
        model.learn(rows, targets, weights, self.shrinkage == Shrinkage::LedoitWolf, progress)?;
        model.check_complete()?;
        Ok(model)
    }

    /// A model that has seen nothing yet, for a stream whose first rows may lack classes.
    /// It predicts once [`update`](ExactLda::update) has given it a sample.
    pub fn start(&self, features: usize) -> Result<ExactLda> {
        self.check()?;
        if features == 0 {
            return Err(Error::Input("there are no columns to learn from".into()));
        }
        Ok(ExactLda {
            settings: self.clone(),
            classes: Classes::default(),
            settled: ClassStatistics::compact(features),
            tally: Tally { single: true, ..Tally::default() },
            journal: Journal::default(),
            estimate: None,
            covariance_is_given: false,
            sample_form: None,
            cache: Cache::default(),
        })
    }

    pub(super) fn check(&self) -> Result<()> {
        let (is_valid, requirement) = match self.shrinkage {
            Shrinkage::Fixed(share) => ((0.0..=1.0).contains(&share), "must be between 0 and 1"),
            Shrinkage::Ridge(_) => (false, "must be a share of the covariance, not a ridge"),
            Shrinkage::None | Shrinkage::Oas | Shrinkage::LedoitWolf => (true, ""),
        };
        Error::check_setting(is_valid, "shrinkage", requirement)?;
        if let Priors::Given(priors) = &self.priors {
            let total: f64 = priors.iter().sum();
            Error::check_setting(
                priors.iter().all(|&prior| prior >= 0.0),
                "priors",
                "must be non-negative",
            )?;
            Error::check_setting(
                total > 0.0 && total.is_finite(),
                "priors",
                "must have a finite sum above zero",
            )?;
        }
        Error::check_setting(self.components != Some(0), "n_components", "must be at least 1")?;
        let forgets = self.forgetting > 0.0 && self.forgetting <= 1.0;
        Error::check_setting(forgets, "forgetting", "must be above 0 and at most 1")?;
        Error::check_setting(
            (0.0..f64::INFINITY).contains(&self.tolerance),
            "tolerance",
            "must not be negative",
        )
    }
}
