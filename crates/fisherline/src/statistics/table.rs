//! Labelled rows, and the choice of how to sum them up.

use fisherline_linalg::{MatRef, Real};

use super::{Arithmetic, ClassStatistics, tall, wide};
use crate::{Error, Progress, Result};

/// Samples with their classes and weights, all borrowed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Table<'a, T> {
    pub rows: MatRef<'a, T>,
    pub codes: &'a [u32],
    pub weights: Option<&'a [f64]>,
    pub class_count: usize,
}

impl<T: Real> Table<'_, T> {
    #[inline(always)]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// Up to `most` of the first rows of each class, leaving out those without weight.
    pub fn members(&self, most: usize) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.class_count];
        let mut wanting = self.class_count;
        for (row, &code) in self.codes.iter().enumerate() {
            let own = &mut members[code as usize];
            if own.len() < most && self.weight(row) > 0.0 {
                own.push(row);
                wanting -= usize::from(own.len() == most);
                if wanting == 0 {
                    break;
                }
            }
        }
        members
    }

    /// The statistics, with the scatter in its smaller form. Refuses values that are not finite.
    pub fn summarise(
        &self,
        arithmetic: Arithmetic,
        progress: &dyn Progress,
    ) -> Result<ClassStatistics> {
        let features = self.rows.ncols();
        let weightless =
            self.weights.map_or(0, |all| all.iter().filter(|&&one| one == 0.0).count());
        let count = self.codes.len() - weightless;
        let is_wide = count < features + self.class_count
            && count - self.members(1).iter().flatten().count() < features;
        let statistics = if is_wide {
            wide::statistics(self, progress)?
        } else {
            tall::statistics(self, arithmetic, progress)?
        };
        self.checked(statistics)
    }

    /// Refuses the table if its `statistics` show a value that is not finite.
    pub(super) fn checked(&self, statistics: ClassStatistics) -> Result<ClassStatistics> {
        if self.weights.is_some_and(|weights| weights.contains(&0.0)) {
            check_finite(self.rows, 0)?;
        }
        // NaN and infinity spread to these, which spares finite tables a pass of their own.
        let means = statistics.present().flat_map(|class| statistics.class_mean(class));
        let is_wide = statistics.within.is_rows();
        let squares = if is_wide { Vec::new() } else { statistics.within.diagonal() };
        if !means.chain(&squares).all(|value| value.is_finite()) {
            check_finite(self.rows, 0)?;
            return Err(Error::Input("the values are too large: their squares overflow".into()));
        }
        Ok(statistics)
    }
}

/// Names the first value that is not finite, counting rows from `first_row`.
pub(crate) fn check_finite<T: Real>(rows: MatRef<T>, first_row: usize) -> Result<()> {
    if rows.is_all_finite() {
        return Ok(());
    }
    for (row, values) in rows.row_iter().enumerate() {
        if let Some(column) = values.iter().position(|value| !value.widen().is_finite()) {
            let value = values[column].widen();
            return Err(Error::NotFinite { row: first_row + row, column, value });
        }
    }
    Ok(())
}
