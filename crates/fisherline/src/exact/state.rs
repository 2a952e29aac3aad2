//! Taking an exact model apart for a file, and checking one that comes from a file.

use serde::{Deserialize, Serialize};

use super::{Cache, ExactLda, ExactSettings, Journal, SampleForm, Tally};
use crate::discriminant::Shrinkage;
use crate::state::State;
use crate::statistics::{ClassStatistics, Estimate};
use crate::{Classes, Error, Result};

#[derive(Serialize, Deserialize)]
struct Description {
    settings: ExactSettings,
    classes: Classes,
    features: usize,
    tally: Tally,
    /// The mean shrinkage of the estimate, if there is one.
    estimated_shrinkage: Option<f64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    covariance_is_given: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    sample_form: Option<SampleForm>,
}

impl ExactLda {
    /// All that it has learnt. The solution is left out: it follows from the rest.
    pub fn to_state(&self) -> State {
        let mut state = State::new(&Description {
            settings: self.settings.clone(),
            classes: self.classes.clone(),
            features: self.features(),
            tally: Tally { single: self.is_single_precision(), ..self.tally },
            estimated_shrinkage: self.estimate.as_ref().map(|(_, mean)| *mean),
            covariance_is_given: self.covariance_is_given,
            sample_form: self.sample_form.clone(),
        });
        self.settled.put(&mut state);
        self.journal.put(&mut state, self.features());
        if let Some((estimate, _)) = &self.estimate {
            estimate.put(&mut state);
        }
        state
    }

    /// The inverse of [`to_state`](Self::to_state). Nothing in `state` is trusted.
    pub fn from_state(mut state: State) -> Result<Self> {
        let Description {
            settings,
            classes,
            features,
            tally,
            estimated_shrinkage,
            covariance_is_given,
            sample_form,
        } = state.describe()?;
        let checked = settings.check().and_then(|()| settings.priors.check_room(classes.len()));
        checked.map_err(|error| Error::Damaged(error.to_string()))?;
        // The means are what bounds the number of features by the size of the file.
        Error::check_state(features > 0 && !classes.is_empty(), "it has no columns or no classes")?;
        let fills = sample_form.as_ref().is_none_or(|form| form.fills(features));
        Error::check_state(fills, "the shape of its samples does not suit its columns")?;
        let settled = ClassStatistics::take(&mut state, features, classes.len())?;
        let is_sound = (0.0..1e200).contains(&tally.weight)
            && (0.0..1e200).contains(&settled.total_weight())
            && (0.0..1e200).contains(&tally.effective_samples)
            && (tally.weight == 0.0 || tally.effective_samples > 0.0)
            && estimated_shrinkage.is_none_or(|mean| (0.0..1.001).contains(&mean));
        Error::check_state(is_sound, "its weights are out of range")?;
        let journal = Journal::take(&mut state, features, classes.len(), tally.single)?;
        let estimate = Estimate::take(&mut state, &settled)?;
        let is_expected = estimate.is_some() == estimated_shrinkage.is_some()
            && (estimate.is_some() || !covariance_is_given)
            && (estimate.is_none() || settings.shrinkage == Shrinkage::LedoitWolf);
        Error::check_state(is_expected, "its covariance does not suit its shrinkage")?;

        let estimate = estimate.zip(estimated_shrinkage);
        let model = Self {
            settings,
            classes,
            settled,
            tally,
            journal,
            estimate,
            covariance_is_given,
            sample_form,
            cache: Cache::default(),
        };
        Error::check_state(
            model.journal.len() == 0 || model.keeps_journal(),
            "it cannot have a journal",
        )?;
        Ok(model)
    }
}
