//! Weighted class means and pooled scatter: all that LDA needs to know of its samples.

mod estimate;
mod ledoit_wolf;
mod mend;
mod one_class;
mod scatter;
mod table;
mod tall;
mod wide;

pub(crate) use estimate::Estimate;
use fisherline_linalg::{Mat, MatRef, Real, gram, memory, multiply, vector};
pub(crate) use mend::LEAST_SINGLE_EIGENVALUE;
pub(crate) use scatter::{Contrasts, Scatter, correlation_norm};
pub(crate) use table::{Table, check_finite};
pub(crate) use tall::Arithmetic;

use crate::state::State;
use crate::{Error, Result, Silent};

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
    within: Scatter,
}

impl ClassStatistics {
    /// The statistics of no samples and no classes.
    pub fn new(features: usize) -> Self {
        Self::from_parts(Vec::new(), Mat::zeros(features, 0), Mat::zeros(features, features))
    }

    /// Like [`new`](Self::new), but the scatter is kept as rows until a matrix is smaller.
    pub(crate) fn compact(features: usize) -> Self {
        let within = Scatter::Rows(Contrasts::new(features));
        Self { weights: Vec::new(), means: Mat::zeros(features, 0), within }
    }

    /// Takes the weight of each class, their means (features × classes) and the within-class
    /// scatter, of which only the lower triangle is read.
    pub fn from_parts(weights: Vec<f64>, means: Mat<f64>, within: Mat<f64>) -> Self {
        assert_eq!(means.shape(), (within.nrows(), weights.len()));
        assert_eq!(within.nrows(), within.ncols());
        Self { weights, means, within: Scatter::Dense(within) }
    }

    /// The statistics of a table with one sample a row. `codes` are below `class_count`, and
    /// `weights` are not negative.
    pub fn from_rows<T: Real>(
        rows: MatRef<T>,
        codes: &[u32],
        weights: Option<&[f64]>,
        class_count: usize,
    ) -> Self {
        let table = Table { rows, codes, weights, class_count };
        tall::statistics(&table, Arithmetic::Native, &Silent).expect("nothing interrupts it")
    }

    /// Adds one sample. Classes up to `class` are created if they are new.
    pub fn add_sample(&mut self, sample: &[f64], class: usize, weight: f64) {
        self.grow(class + 1);
        let mut contrasts = Contrasts::new(self.features());
        self.move_mean(sample, class, weight, &mut contrasts);
        self.within.add_rows(&contrasts, |class| class);
    }

    /// Adds the samples of `other`, whose classes have the same numbers.
    pub fn merge(&mut self, other: &Self) {
        self.grow(other.class_count());
        self.merge_as(other, &(0..other.class_count()).collect::<Vec<_>>());
    }

    /// Adds the samples of `other`, whose class `k` is `classes[k]` here.
    pub(crate) fn merge_as(&mut self, other: &Self, classes: &[usize]) {
        assert_eq!(self.features(), other.features());
        let mut contrasts = Contrasts::new(self.features());
        for (theirs, &ours) in classes.iter().enumerate() {
            let mean = other.means.col_as_slice(theirs);
            self.move_mean(mean, ours, other.weights[theirs], &mut contrasts);
        }
        self.within.add(&other.within, |class| classes[class]);
        self.within.add_rows(&contrasts, |class| class);
    }

    /// Takes a weighted point into a class mean, and notes what that adds to the scatter.
    fn move_mean(&mut self, point: &[f64], class: usize, weight: f64, added: &mut Contrasts) {
        if weight == 0.0 {
            return;
        }
        let step = Step::new(&mut self.weights[class], weight);
        let mean = self.means.col_as_slice_mut(class);
        step.apply(point, mean, step.adds_scatter().then(|| added.push(class)));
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

    /// Multiplies the weight of every sample so far.
    pub(crate) fn fade(&mut self, factor: f64) {
        self.weights.iter_mut().for_each(|weight| *weight *= factor);
        self.within.scale(factor);
    }

    /// Gives class `k` the number `places[k]` among `class_count` classes, or drops it. A dropped
    /// class leaves the scatter only if that is kept as rows.
    pub(crate) fn renumber(&mut self, places: &[Option<usize>], class_count: usize) {
        let mut weights = vec![0.0; class_count];
        let mut means = memory::matrix(self.features(), class_count);
        for (old, new) in places.iter().enumerate().filter_map(|(old, new)| Some((old, (*new)?))) {
            weights[new] = self.weights[old];
            means.col_as_slice_mut(new).copy_from_slice(self.means.col_as_slice(old));
        }
        (self.weights, self.means) = (weights, means);
        if let Scatter::Rows(contrasts) = &mut self.within {
            contrasts.renumber(places);
        }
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

    /// The mean of one class.
    pub fn class_mean(&self, class: usize) -> &[f64] {
        self.means.col_as_slice(class)
    }

    /// The classes that are not empty.
    pub(crate) fn present(&self) -> impl Iterator<Item = usize> {
        (0..self.class_count()).filter(|&class| self.weights[class] > 0.0)
    }

    /// The mean of all samples.
    pub fn mean(&self) -> Vec<f64> {
        // As an offset from one class, so that a constant column keeps its exact value.
        let Some(first) = self.present().next().map(|class| self.class_mean(class)) else {
            return vec![0.0; self.features()];
        };
        let (total, mut mean) = (self.total_weight(), vec![0.0; self.features()]);
        for class in self.present() {
            let share = self.weights[class] / total;
            for ((mean, own), first) in mean.iter_mut().zip(self.class_mean(class)).zip(first) {
                *mean += share * (own - first);
            }
        }
        vector::add_scaled(&mut mean, 1.0, first);
        mean
    }

    /// `μₖ − origin` for each class, and zero for an empty one: features × classes.
    pub(crate) fn gaps(&self, origin: &[f64]) -> Mat<f64> {
        let mut gaps = memory::matrix(self.features(), self.class_count());
        for class in self.present() {
            let pairs = self.class_mean(class).iter().zip(origin);
            for (gap, (mean, origin)) in gaps.col_as_slice_mut(class).iter_mut().zip(pairs) {
                *gap = mean - origin;
            }
        }
        gaps
    }

    pub(crate) fn within(&self) -> &Scatter {
        &self.within
    }

    /// `S_W = Σᵢ wᵢ (xᵢ − μ_class)(xᵢ − μ_class)ᵀ`, in full.
    pub fn within_scatter(&self) -> Mat<f64> {
        self.within.to_matrix()
    }

    /// The diagonal of [`within_scatter`](Self::within_scatter), without the rest of it.
    pub fn within_diagonal(&self) -> Vec<f64> {
        self.within.diagonal()
    }

    /// `S_B = Σₖ wₖ (μₖ − μ)(μₖ − μ)ᵀ`, in full.
    pub fn between_scatter(&self) -> Mat<f64> {
        let mut gaps = self.gaps(&self.mean());
        for (class, weight) in self.weights.iter().map(|weight| weight.sqrt()).enumerate() {
            gaps.col_as_slice_mut(class).iter_mut().for_each(|gap| *gap *= weight);
        }
        gram(gaps.transpose())
    }

    /// Adds the tensors `weights`, `means`, and `scatter` or `contrasts` with `contrast_classes`.
    pub(crate) fn put(&self, state: &mut State) {
        state.put("weights", &[self.class_count()], self.weights.clone());
        state.put_matrix("means", self.means());
        self.within.put(state);
    }

    /// The inverse of [`put`](Self::put).
    pub(crate) fn take(state: &mut State, features: usize, class_count: usize) -> Result<Self> {
        let weights: Vec<f64> = state.take("weights", &[class_count])?;
        Error::check_state(weights.iter().all(|&weight| weight >= 0.0), "a weight is negative")?;
        let means = state.take_matrix("means", features, class_count)?;
        Ok(Self { weights, means, within: Scatter::take(state, features, class_count)? })
    }
}

/// What a weighted point `x` does to its class (Welford's recurrence): the mean moves by
/// `share · (x − μ)`, and the scatter gains the outer product of `scale · (x − μ)`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub share: f64,
    pub scale: f64,
}

impl Step {
    /// Also adds `weight`, which is positive, to `class_weight`.
    pub fn new(class_weight: &mut f64, weight: f64) -> Self {
        let share = weight / (*class_weight + weight);
        let scale = (share * *class_weight).sqrt();
        *class_weight += weight;
        Self { share, scale }
    }

    /// False for the first point of a class.
    pub fn adds_scatter(self) -> bool {
        self.scale > 0.0
    }

    /// Moves `mean`, and writes `scale · (x − μ)` to `contrast`.
    #[inline(always)]
    pub fn apply<T: Real>(self, point: &[T], mean: &mut [f64], contrast: Option<&mut [f64]>) {
        let pairs = mean.iter_mut().zip(point);
        match contrast {
            Some(contrast) => {
                for ((mean, value), contrast) in pairs.zip(contrast) {
                    let gap = value.widen() - *mean;
                    (*mean, *contrast) = (*mean + self.share * gap, self.scale * gap);
                }
            }
            None if self.share == 1.0 => pairs.for_each(|(mean, value)| *mean = value.widen()),
            None => {}
        }
    }
}
