//! Answers for the rows of a table. Each row's is the same alone as among others.

use std::sync::OnceLock;

use fisherline_linalg::{LinearMap, Mat, MatRef, Real, blocks, threads, vector};

use super::{ExactLda, cached};
use crate::statistics::check_finite;
use crate::{Error, Progress, Result, Silent};

/// `f32` rows are multiplied in `f32` while the terms of a typical result add up to less than
/// this, which keeps its error near 0.001 at worst.
const LARGEST_SINGLE_SUM: f64 = 3e4;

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

/// The weights packed for multiplying, each on first use: for `f64` rows and for `f32` rows.
#[derive(Debug, Default)]
pub(super) struct Maps {
    scores: [OnceLock<Map>; 2],
    coordinates: [OnceLock<Map>; 2],
}

#[derive(Debug)]
enum Map {
    Single(LinearMap<f32>),
    Double(LinearMap<f64>),
}

impl Map {
    /// The first `decisive` columns of `weights` must come out accurately for rows near `gaps`.
    fn new<T: Real>(
        origin: &[f64],
        weights: MatRef<f64>,
        gaps: MatRef<f64>,
        decisive: usize,
    ) -> Self {
        if T::SINGLE {
            let mut reach = vec![0.0; origin.len()];
            for class in 0..gaps.ncols() {
                for (reach, gap) in reach.iter_mut().zip(column(gaps, class)) {
                    *reach = if gap.abs() > *reach { gap.abs() } else { *reach };
                }
            }
            let is_safe = |at: usize| {
                let size = vector::dot(column(weights, at), column(weights, at));
                let sum: f64 = vector::sum_pairs(
                    column(weights, at),
                    &reach,
                    #[inline(always)]
                    |weight, reach| (weight * reach).abs(),
                );
                (size == 0.0 || (1e-40..1e40).contains(&size))
                    && (at >= decisive || sum < LARGEST_SINGLE_SUM)
            };
            if (0..weights.ncols()).all(is_safe) {
                let mut narrow = Mat::zeros(weights.nrows(), weights.ncols());
                for at in 0..weights.ncols() {
                    let pairs = narrow.col_as_slice_mut(at).iter_mut().zip(column(weights, at));
                    pairs.for_each(|(narrow, &weight)| *narrow = weight as f32);
                }
                return Self::Single(LinearMap::new(origin, narrow.as_ref()));
            }
        }
        Self::Double(LinearMap::new(origin, weights))
    }

    /// Lets `finish` turn the image of each row into `width` results.
    fn apply<T: Real, R: Copy + Default + Send>(
        &self,
        rows: MatRef<T>,
        (outputs, width): (usize, usize),
        progress: &dyn Progress,
        finish: impl Fn(&mut [f64], &mut [R]) + Sync,
    ) -> Result<Vec<R>> {
        if width == 0 {
            return check_finite(rows, 0).map(|()| Vec::new());
        }
        let mut results = vec![R::default(); rows.nrows() * width];
        let work = (rows.ncols() + 16) * (outputs + 16);
        let height = ((1 << 23) / work).max(rows.nrows().div_ceil(256)).next_multiple_of(8).max(8);
        let bands = blocks::ranges(0..rows.nrows(), height).zip(results.chunks_mut(height * width));
        let outcomes = threads::map(bands, |(band, results)| {
            progress.report("predicting", band.start, rows.nrows())?;
            let (first, rows, mut fault) = (band.start, rows.get(band, ..), None);
            let visit = inlined(
                #[inline(always)]
                |row, image| {
                    // NaN and infinity in a row spread to all of its image.
                    if !image.iter().fold(true, |finite, value| finite & value.is_finite()) {
                        fault.get_or_insert(row);
                    }
                    finish(image, &mut results[row * width..][..width]);
                },
            );
            match self {
                Self::Single(map) => map.apply(rows, visit),
                Self::Double(map) => map.apply(rows, visit),
            }
            let Some(row) = fault else { return Ok(()) };
            check_finite(rows.subrows(row, 1), first + row)?;
            Err(Error::Input(format!(
                "the values of row {} (counting from 0) are too large",
                first + row
            )))
        });
        outcomes.into_iter().collect::<Result<()>>()?;
        Ok(results)
    }
}

/// Rust allows an attribute on a closure only where it is an argument.
fn inlined<Visit: FnMut(usize, &mut [f64])>(visit: Visit) -> Visit {
    visit
}

fn column(matrix: MatRef<'_, f64>, at: usize) -> &[f64] {
    blocks::row_slice(matrix.transpose(), at).expect("the matrix lies by column")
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
        self.score(
            rows,
            1,
            progress,
            #[inline(always)]
            |scores, _, best| best[0] = vector::position_of_largest(scores),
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
            |scores, shared, results: &mut [T]| match output {
                Output::LogOdds => results[0] = T::narrow(scores[scores.len() - 1] - scores[0]),
                Output::Probabilities => {
                    let scale = vector::exp_from_largest(scores).recip();
                    results
                        .iter_mut()
                        .zip(scores)
                        .for_each(|(out, odds)| *out = T::narrow(*odds * scale));
                }
                Output::LogProbabilities => {
                    let largest = scores[vector::position_of_largest(scores)];
                    results
                        .iter_mut()
                        .zip(&*scores)
                        .for_each(|(out, score)| *out = T::narrow(score - largest));
                    // Rounded first, so that a posterior of 1 in `T` has the logarithm 0.
                    let best = T::narrow(vector::exp_from_largest(scores).recip()).widen().ln();
                    results.iter_mut().for_each(|out| *out += T::narrow(best));
                }
                _ => results
                    .iter_mut()
                    .zip(scores)
                    .for_each(|(out, score)| *out = T::narrow(*score + shared)),
            },
        )
    }

    /// Gives `finish` each row's centred scores, and what they share if they are not centred.
    fn score<T: Real, R: Copy + Default + Send>(
        &self,
        rows: MatRef<T>,
        width: usize,
        progress: &dyn Progress,
        finish: impl Fn(&mut [f64], f64, &mut [R]) + Sync,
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
                image.iter_mut().zip(&solution.intercepts).for_each(|(score, add)| *score += add);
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
                for (out, (value, offset)) in results.iter_mut().zip(image.iter().zip(&offsets)) {
                    *out = T::narrow(value + offset);
                }
            },
        )
    }
}
