//! One table, summed up as a model's settings ask.

use fisherline_linalg::Real;

use super::{ExactSettings, Tally};
use crate::statistics::{Arithmetic, ClassStatistics, Estimate, Table};
use crate::{Progress, Result};

/// A table summed up, with its later rows weighing more if the model forgets.
pub(super) struct Batch {
    pub statistics: ClassStatistics,
    pub tally: Tally,
    /// What the table does to the weight of earlier samples.
    pub fading: f64,
    pub estimate: Option<(Estimate, f64)>,
}

impl Batch {
    pub fn new<T: Real>(
        settings: &ExactSettings,
        table: &Table<T>,
        with_ledoit_wolf: bool,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let (count, mut fading) = (table.codes.len(), 1.0);
        let mut faded = Vec::new();
        if settings.forgetting < 1.0 {
            faded.resize(count, 0.0);
            for (row, faded) in faded.iter_mut().enumerate().rev() {
                *faded = fading * table.weight(row);
                // Cut off before the slow subnormal numbers, where the product would also stick.
                fading = if fading < 1e-200 { 0.0 } else { fading * settings.forgetting };
            }
        }
        let table = Table {
            weights: if faded.is_empty() { table.weights } else { Some(&faded) },
            ..*table
        };
        let is_inverted = settings.shrinkage.is_none();
        let arithmetic = if is_inverted { Arithmetic::Invertible } else { Arithmetic::Native };
        let (statistics, estimate) = if with_ledoit_wolf {
            table.summarise_with_ledoit_wolf(progress)?
        } else {
            (table.summarise(arithmetic, progress)?, None)
        };

        let weight = statistics.total_weight();
        let effective_samples = match table.weights {
            Some(all) if weight > 0.0 => {
                all.iter().map(|one| (one / weight).powi(2)).sum::<f64>().recip()
            }
            Some(_) => 0.0,
            None => weight,
        };
        let tally = Tally {
            samples: count as u64,
            weight,
            effective_samples,
            single: T::SINGLE || count == 0,
        };
        Ok(Self { statistics, tally, fading, estimate })
    }
}
