//! Weighted class means and pooled scatter: all that LDA needs to know of its samples.

use fisherline_linalg::{
    Mat, MatRef, Real, Write, gram, gram_lower_into, mirror_lower, multiply, vector,
};

/// The weight and mean of each class, and the scatter of the samples about their class means.
///
/// Scatter is a weighted sum of outer products; divide it by
/// [`total_weight`](Self::total_weight) for a covariance. A class may be empty: its weight and
/// mean are then zero.
#[derive(Clone, Debug, PartialEq)]
pub struct ClassStatistics {
    weights: Vec<f64>,
    /// features × classes
    means: Mat<f64>,
    /// Only the lower triangle counts.
    within: Mat<f64>,
}

impl ClassStatistics {
    /// The statistics of no samples and no classes.
    pub fn new(features: usize) -> Self {
        Self::from_parts(Vec::new(), Mat::zeros(features, 0), Mat::zeros(features, features))
    }

    /// Takes the weight of each class, their means (features × classes) and the within-class
    /// scatter, of which only the lower triangle is read.
    pub fn from_parts(weights: Vec<f64>, means: Mat<f64>, within: Mat<f64>) -> Self {
        assert_eq!(means.shape(), (within.nrows(), weights.len()));
        assert_eq!(within.nrows(), within.ncols());
        Self { weights, means, within }
    }

    /// The statistics of a table with one sample a row. `codes` are below `class_count`, and
    /// `weights` are not negative.
    pub fn from_rows<T: Real>(
        rows: MatRef<T>,
        codes: &[u32],
        weights: Option<&[f64]>,
        class_count: usize,
    ) -> Self {
        let features = rows.ncols();
        let weight = |row: usize| weights.map_or(1.0, |weights| weights[row]);
        let mut totals = vec![0.0; class_count];
        (codes.iter().enumerate()).for_each(|(row, &code)| totals[code as usize] += weight(row));
        let mut means = Mat::<f64>::zeros(features, class_count);
        for (row, &code) in codes.iter().enumerate().filter(|&(row, _)| weight(row) > 0.0) {
            let share = weight(row) / totals[code as usize];
            for (column, mean) in means.col_as_slice_mut(code as usize).iter_mut().enumerate() {
                *mean += share * rows[(row, column)].widen();
            }
        }
        let residuals = Mat::from_fn(features, rows.nrows(), |column, row| {
            weight(row).sqrt()
                * (rows[(row, column)].widen() - means[(column, codes[row] as usize)])
        });
        Self::from_parts(totals, means, gram(residuals.transpose()))
    }

    /// Adds one sample. Classes up to `class` are created if they are new.
    pub fn add_sample(&mut self, sample: &[f64], class: usize, weight: f64) {
        self.grow(class + 1);
        if weight == 0.0 {
            return;
        }
        let mean = self.means.col_as_slice_mut(class);
        let mut gap: Vec<f64> = sample.iter().zip(&*mean).map(|(new, old)| new - old).collect();
        let share = weight / (self.weights[class] + weight);
        vector::add_scaled(mean, share, &gap);
        let scale = (share * self.weights[class]).sqrt();
        gap.iter_mut().for_each(|value| *value *= scale);
        let gap = MatRef::from_row_major_slice(&gap, 1, sample.len());
        gram_lower_into(self.within.as_mut(), Write::Add, gap);
        self.weights[class] += weight;
    }

    /// Adds the samples of `other`, whose classes have the same numbers.
    pub fn merge(&mut self, other: &Self) {
        for (class, &weight) in other.weights.iter().enumerate() {
            self.add_sample(other.means.col_as_slice(class), class, weight);
        }
        self.within += &other.within;
    }

    /// The statistics of the samples `mapᵀ · x`, for a `map` of old × new features.
    pub fn project(&self, map: MatRef<f64>) -> Self {
        let half = multiply(self.within_scatter().as_ref(), map);
        Self::from_parts(
            self.weights.clone(),
            multiply(map.transpose(), self.means.as_ref()),
            multiply(map.transpose(), half.as_ref()),
        )
    }

    fn grow(&mut self, class_count: usize) {
        if class_count > self.class_count() {
            self.weights.resize(class_count, 0.0);
            self.means.resize_with(self.features(), class_count, |_, _| 0.0);
        }
    }

    /// The length of a sample.
    pub fn features(&self) -> usize {
        self.means.nrows()
    }

    /// How many classes there are, empty ones included.
    pub fn class_count(&self) -> usize {
        self.weights.len()
    }

    /// The summed weight of each class.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The summed weight of all samples.
    pub fn total_weight(&self) -> f64 {
        self.weights.iter().sum()
    }

    /// The class means: features × classes.
    pub fn means(&self) -> MatRef<'_, f64> {
        self.means.as_ref()
    }

    /// The mean of all samples.
    pub fn mean(&self) -> Vec<f64> {
        let total = self.total_weight();
        let mut mean = vec![0.0; self.features()];
        for (class, &weight) in self.weights.iter().enumerate().filter(|(_, w)| **w > 0.0) {
            vector::add_scaled(&mut mean, weight / total, self.means.col_as_slice(class));
        }
        mean
    }

    /// `S_W = Σᵢ wᵢ (xᵢ − μ_class)(xᵢ − μ_class)ᵀ`, in full.
    pub fn within_scatter(&self) -> Mat<f64> {
        let mut within = self.within.clone();
        mirror_lower(within.as_mut());
        within
    }

    /// `S_B = Σₖ wₖ (μₖ − μ)(μₖ − μ)ᵀ`, in full.
    pub fn between_scatter(&self) -> Mat<f64> {
        let mean = self.mean();
        let gaps = Mat::from_fn(self.features(), self.class_count(), |feature, class| {
            self.weights[class].sqrt() * (self.means[(feature, class)] - mean[feature])
        });
        gram(gaps.transpose())
    }
}
