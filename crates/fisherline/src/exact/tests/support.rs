//! Generated tables, and comparisons of models.

use std::ops::Range;

use proptest::test_runner::{Config, RngSeed};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::discriminant::Shrinkage;
use crate::linalg::{Mat, MatRef};
use crate::{ExactLda, ExactSettings, Silent, Targets};

/// Those that need only the statistics.
pub const SHRINKAGES: [Shrinkage; 3] = [Shrinkage::None, Shrinkage::Fixed(0.2), Shrinkage::Oas];

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn noise(rows: usize, columns: usize, seed: u64) -> Mat<f64> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    Mat::from_fn(rows, columns, |_, _| random.random_range(-1.0..1.0))
}

pub fn with(shrinkage: Shrinkage) -> ExactSettings {
    ExactSettings { shrinkage, ..ExactSettings::default() }
}

#[derive(Clone, Debug)]
pub struct Data {
    pub rows: Mat<f64>,
    pub labels: Vec<usize>,
    pub weights: Vec<f64>,
}

impl Data {
    /// Classes in turn, with columns that are correlated and off centre.
    pub fn new(count: usize, features: usize, classes: usize, seed: u64) -> Self {
        let (own, means) = (noise(count, features + 1, seed), noise(classes, features, !seed));
        let rows = Mat::from_fn(count, features, |row, at| {
            3.0 + own[(row, at)] + own[(row, features)] + 0.5 * means[(row % classes, at)]
        });
        Self {
            rows,
            labels: (0..count).map(|row| row % classes).collect(),
            weights: vec![1.0; count],
        }
    }

    pub fn weighted(self) -> Self {
        Self { weights: (0..self.labels.len()).map(|row| 0.5 + (row % 7) as f64).collect(), ..self }
    }

    pub fn pick(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        let rows: Vec<usize> = rows.into_iter().collect();
        Self {
            rows: Mat::from_fn(rows.len(), self.rows.ncols(), |at, column| {
                self.rows[(rows[at], column)]
            }),
            labels: rows.iter().map(|&row| self.labels[row]).collect(),
            weights: rows.iter().map(|&row| self.weights[row]).collect(),
        }
    }

    /// With one more column, made from each row's number.
    pub fn and_column(&self, value: impl Fn(usize) -> f64) -> Self {
        let mut wider = self.clone();
        wider.rows.resize_with(self.rows.nrows(), self.rows.ncols() + 1, |row, _| value(row));
        wider
    }

    pub fn mapped(&self, change: impl Fn(f64, usize) -> f64) -> Self {
        let (count, features) = self.rows.shape();
        let rows = Mat::from_fn(count, features, |row, at| change(self.rows[(row, at)], at));
        Self { rows, ..self.clone() }
    }

    pub fn single(&self) -> Mat<f32> {
        Mat::from_fn(self.rows.nrows(), self.rows.ncols(), |row, at| self.rows[(row, at)] as f32)
    }

    pub fn targets(&self) -> Targets {
        self.labels.iter().map(|&label| label as i64).collect()
    }

    pub fn fit(&self, settings: &ExactSettings) -> ExactLda {
        settings.fit(self.rows.as_ref(), &self.targets(), Some(&self.weights), &Silent).unwrap()
    }

    pub fn fit_single(&self, shrinkage: Shrinkage) -> ExactLda {
        let rows = self.single();
        with(shrinkage).fit(rows.as_ref(), &self.targets(), Some(&self.weights), &Silent).unwrap()
    }

    pub fn teach(&self, model: &mut ExactLda, rows: Range<usize>) {
        let part = self.pick(rows);
        model.update(part.rows.as_ref(), &part.targets(), Some(&part.weights), &Silent).unwrap();
    }

    pub fn scores(&self, model: &ExactLda) -> Vec<f64> {
        model.decision(self.rows.as_ref()).unwrap()
    }

    /// The scores of the model that is fitted to these rows.
    pub fn own_scores(&self, shrinkage: Shrinkage) -> Vec<f64> {
        self.scores(&self.fit(&with(shrinkage)))
    }
}

/// Row after row.
pub fn flat(matrix: MatRef<f64>) -> Vec<f64> {
    matrix.row_iter().flat_map(|row| row.iter().copied()).collect()
}

/// Equal but for `tolerance` of the largest expected value.
#[track_caller]
pub fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(actual.len(), expected.len());
    let size = expected.iter().fold(0.0, |size, value| value.abs().max(size));
    for (at, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        assert!((actual - expected).abs() <= tolerance * size, "{actual} for {expected} at {at}");
    }
}

#[track_caller]
pub fn assert_same_matrix(actual: &Mat<f64>, expected: &Mat<f64>, tolerance: f64) {
    assert_eq!(actual.shape(), expected.shape());
    assert_close(&flat(actual.as_ref()), &flat(expected.as_ref()), tolerance);
}
