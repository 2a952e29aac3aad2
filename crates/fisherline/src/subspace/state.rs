//! The subspace as part of a saved model.

use serde::{Deserialize, Serialize};

use super::{Basis, Subspace};
use crate::state::State;
use crate::statistics::ClassStatistics;
use crate::{Error, Result};

/// The counts and sums of a subspace; its arrays are tensors.
#[derive(Serialize, Deserialize)]
pub(crate) struct Summary {
    rank: usize,
    principal: usize,
    dropped_scatter: f64,
    dropped_within: f64,
    rotations: u64,
}

impl Subspace {
    pub(crate) fn summary(&self) -> Summary {
        let Self { principal, dropped_scatter, dropped_within, rotations, .. } = *self;
        Summary { rank: self.basis.rank(), principal, dropped_scatter, dropped_within, rotations }
    }

    pub(crate) fn put(&self, state: &mut State) {
        let (length, weights) = (self.origin.len(), self.statistics.weights());
        state.put("origin", &[length], self.origin.clone());
        state.put("basis", &[self.basis.rank(), length], self.basis.values().to_vec());
        state.put("class_counts", &[weights.len()], weights.to_vec());
        state.put_matrix("class_means", self.statistics.means());
        state.put_matrix("within_scatter", self.statistics.within_scatter().as_ref());
    }

    pub(crate) fn take(
        state: &mut State,
        summary: Summary,
        length: usize,
        classes: usize,
    ) -> Result<Self> {
        let Summary { rank, principal, dropped_scatter, dropped_within, rotations } = summary;
        Error::check_state(principal <= rank && rank <= length, "the basis is too large")?;
        Error::check_state(
            dropped_scatter >= 0.0 && dropped_within >= 0.0,
            "a scatter is negative",
        )?;
        Error::check_state(rotations < 1 << 62, "the count of rotations is too large")?;
        let counts: Vec<f64> = state.take("class_counts", &[classes])?;
        Error::check_state(
            counts.iter().all(|count| (1.0..1e15).contains(count)),
            "a class is empty",
        )?;
        Ok(Self {
            origin: state.take("origin", &[length])?,
            basis: Basis::from_columns(length, state.take("basis", &[rank, length])?),
            statistics: ClassStatistics::from_parts(
                counts,
                state.take_matrix("class_means", rank, classes)?,
                state.take_matrix("within_scatter", rank, rank)?,
            ),
            principal,
            dropped_scatter,
            dropped_within,
            rotations,
        })
    }
}
