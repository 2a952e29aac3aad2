//! Answers for the rows of a table. Each row's is the same alone as among others.

use fisherline_linalg::lanes::{self, Lanes};
use fisherline_linalg::{MatRef, Real, vector};

use super::map::{Map, column};
use super::{ExactLda, cached};
use crate::{Progress, Result, Silent};

/// What [`ExactLda::apply`] gives for each row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// The score of each class: its log posterior, up to a term that the row's classes share.
    Scores,
    /// One value: the last class's score less the first's.
    LogOdds,
    /// The posterior of each class.
    Probabilities,
    /// The logarithm of each posterior, computed without passing through it.
    LogProbabilities,
    /// The first [`components`](ExactLda::components) discriminant coordinates.
    Coordinates,
}

impl ExactLda {
    /// The most probable class of each row, as its number in [`classes`](Self::classes).
    pub fn predict<T: Real>(&self, rows: MatRef<T>) -> Result<Vec<usize>> {
        self.predict_with(rows, &Silent)
    }

    /// [`predict`](Self::predict) for long work, which `progress` may stop.
    pub fn predict_with<T: Real>(
        &self,
        rows: MatRef<T>,
        progress: &dyn Progress,
    ) -> Result<Vec<usize>> {
        self.check_width(rows.ncols())?;
        if let Some(classes) = self.proven_classes(rows) {
            return Ok(classes);
        }
        self.score(
            rows,
            1,
            progress,
            #[inline(always)]
            |scores, _, best| {
                lanes::write(&[lanes::largest(scores).1], best, |class| class as u32 as usize)
            },
        )
    }

    /// The score of each class, row after row.
    pub fn decision<T: Real>(&self, rows: MatRef<T>) -> Result<Vec<T>> {
        self.apply(rows, Output::Scores, &Silent)
    }

    /// The posterior of each class, row after row.
    pub fn probabilities<T: Real>(&self, rows: MatRef<T>) -> Result<Vec<T>> {
        self.apply(rows, Output::Probabilities, &Silent)
    }

    /// The first [`components`](Self::components) discriminant coordinates, row after row.
    pub fn transform<T: Real>(&self, rows: MatRef<T>) -> Result<Vec<T>> {
        self.apply(rows, Output::Coordinates, &Silent)
    }

    /// How many values `output` has for a row.
    pub fn width(&self, output: Output) -> Result<usize> {
        match output {
            Output::LogOdds => Ok(1),
            Output::Coordinates => self.components(),
            _ => Ok(self.classes.len()),
        }
    }

    /// Any output, row after row, for long work that `progress` may stop.
    pub fn apply<T: Real>(
        &self,
        rows: MatRef<T>,
        output: Output,
        progress: &dyn Progress,
    ) -> Result<Vec<T>> {
        if output == Output::Coordinates {
            return self.coordinates(rows, progress);
        }
        self.score(
            rows,
            self.width(output)?,
            progress,
            #[inline(always)]
            |scores, shared, results: &mut [T]| {
                let mut values = &mut scores[..];
                match output {
                    Output::LogOdds => {
                        values[0] = lanes::zip(values[values.len() - 1], values[0], |a, b| a - b);
                        values = &mut values[..1];
                    }
                    Output::Probabilities => {
                        measure_from_largest(values);
                        let scales = lanes::exponentiate(values).map(f64::recip);
                        lanes::combine(values, scales, |odds, scale| odds * scale);
                    }
                    Output::LogProbabilities => {
                        measure_from_largest(values);
                        // Rounded first, so that a posterior of 1 in `T` has the logarithm 0.
                        let best =
                            lanes::sum_exponentials(values).map(|sum| T::narrow(sum.recip()));
                        add(values, best.map(|posterior| posterior.widen().ln()));
                    }
                    _ => add(values, shared),
                }
                lanes::write(values, results, T::narrow);
            },
        )
    }

    /// Gives `finish` each row's centred scores, and what they share if they are not centred.
    fn score<T: Real, R: Copy + Default + Send>(
        &self,
        rows: MatRef<T>,
        width: usize,
        progress: &dyn Progress,
        finish: impl Fn(&mut [Lanes], Lanes, &mut [R]) + Sync,
    ) -> Result<Vec<R>> {
        self.check_width(rows.ncols())?;
        let (solution, classes) = (self.solution()?, self.classes.len());
        let outputs = classes + usize::from(!self.settings.centred && classes != 2);
        let map = cached(&solution.maps.scores[usize::from(T::SINGLE)], || {
            let weights = solution.coefficients.get(.., ..outputs);
            Ok(Map::new::<T>(solution.origin(), weights, solution.gaps(), classes))
        })?;
        map.apply(
            rows,
            (outputs, width),
            progress,
            #[inline(always)]
            |image, results| {
                lanes::add_to_columns(image, &solution.intercepts);
                let shared = image.get(classes).copied().unwrap_or_default();
                finish(&mut image[..classes], shared, results);
            },
        )
    }

    fn coordinates<T: Real>(&self, rows: MatRef<T>, progress: &dyn Progress) -> Result<Vec<T>> {
        self.check_width(rows.ncols())?;
        let (solution, count) = (self.solution()?, self.components()?);
        let axes = self.discriminant()?.axes.get(.., ..count);
        let map = cached(&solution.maps.coordinates[usize::from(T::SINGLE)], || {
            Ok(Map::new::<T>(solution.origin(), axes, solution.gaps(), count))
        })?;
        let offset = |at| {
            if self.settings.centred {
                0.0
            } else {
                vector::dot(column(axes, at), solution.origin())
            }
        };
        let offsets: Vec<f64> = (0..count).map(offset).collect();
        map.apply(
            rows,
            (count, count),
            progress,
            #[inline(always)]
            |image, results: &mut [T]| {
                lanes::add_to_columns(image, &offsets);
                lanes::write(image, results, T::narrow);
            },
        )
    }
}

/// Adds each row's own amount to all of its values.
#[inline(always)]
fn add(columns: &mut [Lanes], amounts: Lanes) {
    lanes::combine(columns, amounts, |value, amount| value + amount);
}

#[inline(always)]
fn measure_from_largest(columns: &mut [Lanes]) {
    let (largest, _) = lanes::largest(columns);
    lanes::combine(columns, largest, |value, largest| value - largest);
}
