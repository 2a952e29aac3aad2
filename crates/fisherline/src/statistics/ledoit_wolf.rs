//! Ledoit and Wolf's shrinkage of each class's correlations, as scikit-learn applies it to LDA.
//!
//! With `z` a class's standardised samples and `R` their correlations, the class's covariance
//! becomes `(1 − α)·Σₖ + α·m·diag(Σₖ)`, where `m` is the mean diagonal of `R` and
//! `α = (mean ‖z‖⁴ − ‖R‖²) / (n · ‖R − m·I‖²)`, at most 1.

use std::ops::Range;

use fisherline_linalg::{GramSum, Mat, Real, memory, scale_both_sides, simd, threads, vector};

use super::one_class::OneClass;
use super::scatter::add_lower;
use super::{Arithmetic, ClassStatistics, Estimate, Scatter, Table, tall};
use crate::{Progress, Result};

/// With this many samples in the average class, a matrix for each costs less than further passes.
const LARGE_CLASS: usize = 160;

impl<T: Real> Table<'_, T> {
    /// [`summarise`](Self::summarise), with the shrunk covariance and the mean `α` unless no row
    /// has weight.
    pub fn summarise_with_ledoit_wolf(
        &self,
        progress: &dyn Progress,
    ) -> Result<(ClassStatistics, Option<(Estimate, f64)>)> {
        let (features, members) = (self.rows.ncols(), self.members(usize::MAX));
        let count: usize = members.iter().map(Vec::len).sum();
        let by_class = count >= (features + 1).min(LARGE_CLASS) * self.class_count
            && count >= features + self.class_count;
        let is_single = Arithmetic::Native.starts_single::<T>(count, features);
        let sum = if is_single { Sums::of::<T, T> } else { Sums::of::<T, f64> };
        let sums = threads::reduce(
            0..self.class_count,
            self.class_count.div_ceil(if count * features < 1 << 15 { 1 } else { 8 }),
            &|classes| sum(self, &members, classes, by_class, progress),
            &|left, right| Ok(left?.merge(right?)),
        )?;
        let Sums { weights, means, intensities, mut ridge, scatters } = sums;

        let total: f64 = weights.iter().sum();
        ridge.iter_mut().for_each(|ridge| *ridge /= total);
        let kept: Vec<f64> = intensities.iter().map(|alpha| 1.0 - alpha).collect();
        let intensity = vector::dot(&intensities, &weights) / total;
        let (statistics, kept_scatter) = match scatters {
            Some([whole, kept]) => {
                let means = Mat::from_fn(features, means.len(), |at, class| means[class][at]);
                (self.checked(ClassStatistics::from_parts(weights, means, whole))?, kept)
            }
            None => {
                let pooled = self.summarise(Arithmetic::Native, progress)?;
                if pooled.within().is_rows() {
                    let estimate = (Estimate::Reweighted { kept, ridge }, intensity);
                    return Ok((pooled, (count > 0).then_some(estimate)));
                }
                (pooled, self.scatter(&kept, progress)?)
            }
        };
        let mut lower = scale_both_sides(&kept_scatter, total.recip(), &vec![1.0; features]);
        ridge.iter().enumerate().for_each(|(at, ridge)| lower[(at, at)] += ridge);
        Ok((statistics, Some((Estimate::Matrix(lower), intensity))))
    }

    /// The scatter with each class's part multiplied by its share.
    fn scatter(&self, shares: &[f64], progress: &dyn Progress) -> Result<Mat<f64>> {
        let weights: Vec<f64> = (self.codes.iter().enumerate())
            .map(|(row, &code)| self.weight(row) * shares[code as usize])
            .collect();
        let reweighted = Table { weights: Some(&weights), ..*self };
        let within = tall::statistics(&reweighted, Arithmetic::Native, progress)?.within;
        let Scatter::Dense(lower) = within else { unreachable!("the tall pass is dense") };
        Ok(lower)
    }
}

/// What a run of classes adds to the estimate.
struct Sums {
    weights: Vec<f64>,
    intensities: Vec<f64>,
    /// `Σ wₖ·α·m·diag(Σₖ)`
    ridge: Vec<f64>,
    /// `Σ wₖ·Σₖ` and `Σ wₖ·(1 − α)·Σₖ`, if they were asked for, and then each class's mean.
    scatters: Option<[Mat<f64>; 2]>,
    means: Vec<Vec<f64>>,
}

impl Sums {
    /// With products in `A`.
    fn of<T: Real, A: Real>(
        table: &Table<T>,
        members: &[Vec<usize>],
        classes: Range<usize>,
        with_scatters: bool,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let features = table.rows.ncols();
        let (mut weights, mut intensities, mut means) = (Vec::new(), Vec::new(), Vec::new());
        let mut ridge = vec![0.0; features];
        let mut scatters =
            with_scatters.then(|| [(); 2].map(|()| memory::matrix(features, features)));
        for number in classes {
            let report = || progress.report("shrinking", number, table.class_count);
            let class = OneClass::new(table, &members[number], &report)?;
            let alpha = if with_scatters || members[number].len() >= features {
                let (fourth, correlations) = class.correlations::<A>()?;
                let alpha = intensity(&class, fourth, correlations.squared_norm());
                if let Some(scatters) = &mut scatters {
                    add_scatter(scatters, &class, &correlations, 1.0 - alpha);
                    means.push(class.mean.clone());
                }
                alpha
            } else {
                let (fourth, norm) = class.correlation_norm::<A>()?;
                intensity(&class, fourth, norm)
            };
            let share = class.weight * alpha * class.varying() / features as f64;
            // As in scikit-learn, a column that is constant in the class counts as variance 1.
            for (ridge, &scale) in ridge.iter_mut().zip(&class.inverse_scales) {
                *ridge += if scale > 0.0 { share / (scale * scale) } else { share };
            }
            weights.push(class.weight);
            intensities.push(alpha);
        }
        Ok(Self { weights, intensities, ridge, scatters, means })
    }

    fn merge(mut self, later: Self) -> Self {
        self.weights.extend(later.weights);
        self.intensities.extend(later.intensities);
        self.means.extend(later.means);
        vector::add_scaled(&mut self.ridge, 1.0, &later.ridge);
        let pairs = self.scatters.iter_mut().flatten().zip(later.scatters.iter().flatten());
        pairs.for_each(|(ours, theirs)| add_lower(ours, theirs));
        self
    }
}

/// Adds the class's scatter to the first matrix, and its `kept_share` to the second.
fn add_scatter<T: Real, A: Real>(
    [whole, kept]: &mut [Mat<f64>; 2],
    class: &OneClass<T>,
    correlations: &GramSum<A>,
    kept_share: f64,
) {
    simd::dispatch(
        #[inline(always)]
        || {
            correlations.visit(
                #[inline(always)]
                |column, rows, values| {
                    let scale = class.weight * class.deviations[column];
                    let sums = whole.col_as_slice_mut(column)[rows.clone()].iter_mut();
                    let sums = sums.zip(&mut kept.col_as_slice_mut(column)[rows.clone()]);
                    for ((whole, kept), (value, deviation)) in
                        sums.zip(values.iter().zip(&class.deviations[rows]))
                    {
                        let term = scale * deviation * value;
                        (*whole, *kept) = (*whole + term, *kept + kept_share * term);
                    }
                },
            );
        },
    );
}

/// `α`, from the mean `‖z‖⁴` and `‖R‖²`.
fn intensity<T: Real>(class: &OneClass<T>, fourth: f64, norm: f64) -> f64 {
    let (features, varying) = (class.mean.len() as f64, class.varying());
    let (noise, distance) = (fourth - norm, norm - varying * varying / features);
    // Two samples give no noise but rounding.
    if features == 1.0 || noise <= 1e-6 * norm || distance <= 0.0 {
        return 0.0;
    }
    (noise / class.samples / distance).min(1.0)
}
