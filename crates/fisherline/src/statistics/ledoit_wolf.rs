//! Ledoit and Wolf's shrinkage of each class's correlations, as scikit-learn applies it to LDA.
//!
//! With `z` a class's standardised samples and `R` their correlations, the class's covariance
//! becomes `(1 − α)·Σₖ + α·m·diag(Σₖ)`, where `m` is the mean diagonal of `R` and
//! `α = (mean ‖z‖⁴ − ‖R‖²) / (n · ‖R − m·I‖²)`, at most 1.

use fisherline_linalg::{GramSum, Mat, MatRef, Real, blocks, memory, simd, threads, vector};

use super::scatter::{put_triangle, take_triangle};
use super::{Arithmetic, ClassStatistics, Scatter, Table, correlation_norm, tall};
use crate::state::State;
use crate::{Error, Progress, Result};

/// A within-class covariance that running statistics cannot give.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Estimate {
    /// Its lower triangle.
    Matrix(Mat<f64>),
    /// The covariance of the contrasts, each class's weighted by `kept`, plus `diag(ridge)`.
    Reweighted { kept: Vec<f64>, ridge: Vec<f64> },
}

impl Estimate {
    /// Reads `table` again; `statistics` are its own. Also returns the mean `α`.
    pub fn ledoit_wolf<T: Real>(
        table: &Table<T>,
        statistics: &ClassStatistics,
        progress: &dyn Progress,
    ) -> Result<(Self, f64)> {
        let (features, total) = (statistics.features(), statistics.total_weight());
        let members = table.members(usize::MAX);
        let single = Arithmetic::Native.starts_single::<T>(table.codes.len(), features);
        let shrink = |classes: std::ops::Range<usize>| {
            let (mut intensities, mut ridge) = (Vec::new(), vec![0.0; features]);
            for class in classes {
                progress.report("shrinking", class, table.class_count)?;
                let sample = Sample::new(table, &members[class], statistics, class);
                let alpha =
                    if single { sample.intensity::<T>() } else { sample.intensity::<f64>() };
                let share = sample.weight / total * alpha * sample.varying() / features as f64;
                // As in scikit-learn, a column that is constant in the class counts as variance 1.
                for (ridge, &scale) in ridge.iter_mut().zip(&sample.inverse_scales) {
                    *ridge += if scale > 0.0 { share / (scale * scale) } else { share };
                }
                intensities.push(alpha);
            }
            Ok((intensities, ridge))
        };
        let is_small = table.codes.len() * features < 1 << 15;
        let longest = if is_small { usize::MAX } else { table.class_count.div_ceil(64) };
        let (intensities, ridge): (Vec<f64>, Vec<f64>) =
            threads::reduce(0..table.class_count, longest, &shrink, &|left: Result<_>, right| {
                let ((mut intensities, mut ridge), (more, added)) = (left?, right?);
                intensities.extend(more);
                vector::add_scaled(&mut ridge, 1.0, &added);
                Ok((intensities, ridge))
            })?;

        let mean = vector::dot(&intensities, statistics.weights()) / total;
        let kept: Vec<f64> = intensities.iter().map(|alpha| 1.0 - alpha).collect();
        if statistics.within().is_rows() {
            return Ok((Self::Reweighted { kept, ridge }, mean));
        }
        let weights: Vec<f64> = (table.codes.iter().enumerate())
            .map(|(row, &code)| table.weight(row) * kept[code as usize])
            .collect();
        let reweighted = Table { weights: Some(&weights), ..*table };
        let mut within = tall::statistics(&reweighted, Arithmetic::Native, progress)?.within;
        within.scale(total.recip());
        let Scatter::Dense(mut lower) = within else { unreachable!("the tall pass is dense") };
        ridge.iter().enumerate().for_each(|(at, ridge)| lower[(at, at)] += ridge);
        Ok((Self::Matrix(lower), mean))
    }

    /// The same for classes that have changed places: class `k` is now `places[k]`.
    pub fn renumbered(mut self, places: &[usize]) -> Self {
        if let Self::Reweighted { kept, .. } = &mut self {
            kept.clone().into_iter().zip(places).for_each(|(share, &place)| kept[place] = share);
        }
        self
    }

    /// Adds the tensor `covariance`, or `kept` and `ridge`.
    pub fn put(&self, state: &mut State) {
        match self {
            Self::Matrix(lower) => put_triangle(state, "covariance", lower),
            Self::Reweighted { kept, ridge } => {
                state.put("kept", &[kept.len()], kept.clone());
                state.put("ridge", &[ridge.len()], ridge.clone());
            }
        }
    }

    /// The inverse of [`put`](Self::put), if that was called.
    pub fn take(state: &mut State, statistics: &ClassStatistics) -> Result<Option<Self>> {
        if state.tensors.contains_key("covariance") {
            let lower = take_triangle(state, "covariance", statistics.features())?;
            return Ok(Some(Self::Matrix(lower)));
        }
        if !state.tensors.contains_key("kept") {
            return Ok(None);
        }
        let kept: Vec<f64> = state.take("kept", &[statistics.class_count()])?;
        let ridge: Vec<f64> = state.take("ridge", &[statistics.features()])?;
        let fits =
            statistics.within().is_rows() && kept.iter().chain(&ridge).all(|&value| value >= 0.0);
        Error::check_state(fits, "the shrinkage does not suit the scatter")?;
        Ok(Some(Self::Reweighted { kept, ridge }))
    }
}

/// The samples of one class.
struct Sample<'a, T> {
    table: &'a Table<'a, T>,
    members: &'a [usize],
    mean: &'a [f64],
    weight: f64,
    /// One over each column's deviation; 0 for a constant column.
    inverse_scales: Vec<f64>,
}

impl<'a, T: Real> Sample<'a, T> {
    fn new(
        table: &'a Table<'a, T>,
        members: &'a [usize],
        statistics: &'a ClassStatistics,
        class: usize,
    ) -> Self {
        let (mean, weight) = (statistics.class_mean(class), statistics.weights()[class]);
        let (mut squares, mut scratch) = (vec![0.0; mean.len()], Vec::new());
        simd::dispatch(
            #[inline(always)]
            || {
                for rows in members.chunks(GramSum::<T>::BLOCK) {
                    blocks::visit_rows(
                        table.rows,
                        rows,
                        &mut scratch,
                        #[inline(always)]
                        |at, sample| {
                            let share = table.weight(rows[at]) / weight;
                            for (square, (value, mean)) in
                                squares.iter_mut().zip(sample.iter().zip(mean))
                            {
                                *square += share * (value.widen() - mean) * (value.widen() - mean);
                            }
                        },
                    );
                }
            },
        );
        let inverse = |(square, mean): (&f64, &f64)| {
            if square.sqrt() > 2.0 * f64::EPSILON * mean.abs() {
                square.sqrt().recip()
            } else {
                0.0
            }
        };
        let inverse_scales = squares.iter().zip(mean).map(inverse).collect();
        Self { table, members, mean, weight, inverse_scales }
    }

    /// How many columns vary.
    fn varying(&self) -> f64 {
        self.inverse_scales.iter().filter(|&&scale| scale > 0.0).count() as f64
    }

    /// `α`, with products in `A`.
    fn intensity<A: Real>(&self) -> f64 {
        let (features, varying) = (self.mean.len() as f64, self.varying());
        if self.mean.len() == 1 || varying == 0.0 {
            return 0.0;
        }
        let shares: Vec<f64> =
            self.members.iter().map(|&row| self.table.weight(row) / self.weight).collect();
        let (norms, correlation) = self.norms::<A>(&shares);
        let fourth: f64 = norms.iter().zip(&shares).map(|(norm, share)| share * norm * norm).sum();
        let count = self.weight.max(vector::dot(&shares, &shares).recip());
        let (noise, distance) = (fourth - correlation, correlation - varying * varying / features);
        // Two samples give no noise but rounding.
        if noise <= 1e-6 * correlation || distance <= 0.0 {
            0.0
        } else {
            (noise / count / distance).min(1.0)
        }
    }

    /// `‖z‖²` of each sample, and `‖R‖²` from `ZᵀZ` or `Z·Zᵀ`, whichever is smaller.
    fn norms<A: Real>(&self, shares: &[f64]) -> (Vec<f64>, f64) {
        let (count, features) = (self.members.len(), self.mean.len());
        let roots: Vec<f64> = shares.iter().map(|share| share.sqrt()).collect();
        let is_tall = count >= features;
        let block = GramSum::<A>::BLOCK;
        let (height, width) = if is_tall { (block.min(count), features) } else { (count, block) };
        let (stride, mut buffer) = (memory::row_stride::<A>(width), Vec::new());
        let standard = memory::aligned::<A>(&mut buffer, height * stride);
        let mut sum = GramSum::new(count.min(features));
        let (mut norms, mut scratch) = (vec![0.0; count], Vec::new());
        for rows in blocks::ranges(0..count, height) {
            for columns in blocks::ranges(0..features, width) {
                let (mean, scales) =
                    (&self.mean[columns.clone()], &self.inverse_scales[columns.clone()]);
                simd::dispatch(
                    #[inline(always)]
                    || {
                        blocks::visit_rows(
                            self.table.rows.get(.., columns.clone()),
                            &self.members[rows.clone()],
                            &mut scratch,
                            #[inline(always)]
                            |at, sample| {
                                let out = &mut standard[at * stride..][..sample.len()];
                                let terms = sample.iter().zip(mean.iter().zip(scales));
                                for (out, (value, (mean, scale))) in out.iter_mut().zip(terms) {
                                    *out = A::narrow((value.widen() - mean) * scale);
                                }
                                norms[rows.start + at] += vector::dot(out, out).widen();
                            },
                        );
                    },
                );
                let standard = MatRef::from_row_major_slice(standard, height, stride);
                let standard = standard.get(..rows.len(), ..columns.len());
                if is_tall {
                    sum.add(standard, Some(&roots[rows.clone()]));
                } else {
                    sum.add(standard.transpose(), None);
                }
            }
        }
        let scales = if is_tall { vec![1.0; features] } else { roots };
        (norms, correlation_norm(&sum.lower(), &scales))
    }
}
