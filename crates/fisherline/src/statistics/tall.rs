//! The statistics of a table in one pass, without a copy of it.
//!
//! Each sample is shifted by a guess at its class mean before it is squared, which keeps large
//! offsets from drowning the variance. What the guess missed is taken out at the end:
//! `S_W = Σ w (x − sₖ)(x − sₖ)ᵀ − Σₖ wₖ (μₖ − sₖ)(μₖ − sₖ)ᵀ`.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use fisherline_linalg::{
    GramSum, Mat, MatRef, Real, Write, blocks, gram_lower_into, memory, simd, threads, vector,
};

use super::mend::mend;
use super::{ClassStatistics, Table};
use crate::{Progress, Result};

/// The guess at a class mean is the mean of this many of its samples.
const GUESS_SAMPLES: usize = 8;
/// The pass is repeated about the true means if taking out the guess leaves less than this share.
const LEAST_SHARE_LEFT: f64 = 1.0 / 32.0;
/// With fewer multiplications than this, `f32` would save too little to be worth its error.
const LEAST_SINGLE_WORK: usize = 1 << 24;
/// Mean squares below this come near the end of the range of `f32`.
const LEAST_SINGLE_SQUARE: f64 = 1e-28;

/// The precision in which `f32` samples are multiplied. Long sums are always in `f64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    /// `f32` for large tables, which is enough for a scatter that will be shrunk.
    Native,
    /// The same, but `f64` where columns are so nearly collinear that an inverse shows the error.
    Invertible,
}

impl Arithmetic {
    /// Whether `count` rows of `width` values are worth multiplying in `f32`.
    pub fn starts_single<T: Real>(self, count: usize, width: usize) -> bool {
        let is_large = count.saturating_mul(width * width) >= LEAST_SINGLE_WORK;
        T::SINGLE && is_large && (self == Self::Native || count >= 2 * width)
    }
}

/// How many of `count` rows of `width` values one thread takes at a time: enough to outweigh a
/// sum of its own, and few enough to share out.
pub(super) fn longest_piece(count: usize, width: usize) -> usize {
    (16 * width).max((1 << 22) / (width * width + 64)).max(count.div_ceil(64))
}

pub(super) fn statistics<T: Real>(
    table: &Table<T>,
    arithmetic: Arithmetic,
    progress: &dyn Progress,
) -> Result<ClassStatistics> {
    let mut guess = guess_means(table);
    if arithmetic.starts_single::<T>(table.rows.nrows(), table.rows.ncols()) {
        let Pass { mut statistics, in_single_range, .. } =
            pass_near_means::<T, T>(table, &guess, progress)?;
        if in_single_range {
            if arithmetic == Arithmetic::Native || mend(table, &mut statistics, progress)? {
                return Ok(statistics);
            }
            guess = statistics.means;
        }
    }
    Ok(pass_near_means::<T, f64>(table, &guess, progress)?.statistics)
}

/// Exact for a column that is constant in a class, whose scatter is then exactly zero.
fn guess_means<T: Real>(table: &Table<T>) -> Mat<f64> {
    let mut guess = Mat::zeros(table.rows.ncols(), table.class_count);
    let mut scratch = Vec::new();
    for (class, members) in table.members(GUESS_SAMPLES).iter().enumerate() {
        let (mean, mut weight) = (guess.col_as_slice_mut(class), 0.0);
        blocks::visit_rows(table.rows, members, &mut scratch, |at, sample| {
            weight += table.weight(members[at]);
            let share = table.weight(members[at]) / weight;
            for (mean, value) in mean.iter_mut().zip(sample) {
                *mean += share * (value.widen() - *mean);
            }
        });
    }
    guess
}

struct Pass {
    statistics: ClassStatistics,
    guess_was_close: bool,
    in_single_range: bool,
}

/// A pass about `guess`, and another about the means that it found if the guess was far off.
fn pass_near_means<T: Real, A: Real>(
    table: &Table<T>,
    guess: &Mat<f64>,
    progress: &dyn Progress,
) -> Result<Pass> {
    let first = pass::<T, A>(table, guess, progress)?;
    if first.guess_was_close {
        Ok(first)
    } else {
        pass::<T, A>(table, &first.statistics.means, progress)
    }
}

fn pass<T: Real, A: Real>(
    table: &Table<T>,
    guess: &Mat<f64>,
    progress: &dyn Progress,
) -> Result<Pass> {
    let (count, features) = table.rows.shape();
    let shifts = Mat::from_fn(features, table.class_count, |row, at| A::narrow(guess[(row, at)]));
    let done = AtomicUsize::new(0);
    let report =
        |rows| progress.report("summing", done.fetch_add(rows, Ordering::Relaxed) + rows, count);
    let Sums { weights, mut residuals, squares } = threads::reduce(
        0..count,
        longest_piece(count, features).max(4 * table.class_count),
        &|rows| Sums::of(table, rows, &shifts, &report),
        &|left, right| Ok(left?.merge(right?)),
    )?;

    let mut within = squares.lower();
    let before: Vec<f64> = (0..features).map(|at| within[(at, at)]).collect();
    let least = LEAST_SINGLE_SQUARE * weights.iter().sum::<f64>().max(count as f64);
    let in_single_range = before.iter().enumerate().all(|(feature, &square)| {
        let is_constant = || square == 0.0 && residuals.row(feature).iter().all(|&sum| sum == 0.0);
        (least..f64::INFINITY).contains(&square) || is_constant()
    });
    let mut means = Mat::zeros(features, table.class_count);
    for (class, &weight) in weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0) {
        let pairs = residuals.col_as_slice_mut(class).iter_mut().zip(shifts.col_as_slice(class));
        for (mean, (residual, shift)) in means.col_as_slice_mut(class).iter_mut().zip(pairs) {
            *mean = shift.widen() + *residual / weight;
            *residual /= weight.sqrt();
        }
    }
    gram_lower_into(within.as_mut(), Write::Subtract, residuals.transpose());
    let cancelled = (0..features).any(|at| within[(at, at)] < LEAST_SHARE_LEFT * before[at]);
    let statistics = ClassStatistics::from_parts(weights, means, within);
    Ok(Pass { statistics, guess_was_close: !cancelled, in_single_range })
}

/// Sums over shifted samples `r = x − sₖ`.
struct Sums<A> {
    /// `Σ w` for each class.
    weights: Vec<f64>,
    /// `Σ w·r`: features × classes.
    residuals: Mat<f64>,
    /// `Σ w·r·rᵀ`
    squares: GramSum<A>,
}

impl<A: Real> Sums<A> {
    fn of<T: Real>(
        table: &Table<T>,
        rows: Range<usize>,
        shifts: &Mat<A>,
        report: &impl Fn(usize) -> Result<()>,
    ) -> Result<Self> {
        // Once the work is stopped, the remaining pieces must not each start on a block.
        report(0)?;
        let features = table.rows.ncols();
        let mut weights = vec![0.0; table.class_count];
        let mut residuals = Mat::<f64>::zeros(features, table.class_count);
        let mut squares = GramSum::<A>::new(features);
        let height = rows.len().min(GramSum::<A>::BLOCK);
        let (stride, mut buffer) = (memory::row_stride::<A>(features), Vec::new());
        let shifted = memory::aligned::<A>(&mut buffer, height * stride);
        let (mut indices, mut scratch) = (Vec::new(), Vec::new());
        for block in blocks::ranges(rows, GramSum::<A>::BLOCK) {
            indices.clear();
            indices.extend(block.clone());
            simd::dispatch(
                #[inline(always)]
                || {
                    blocks::visit_rows(
                        table.rows,
                        &indices,
                        &mut scratch,
                        #[inline(always)]
                        |at, sample| {
                            let row = block.start + at;
                            let (class, weight) = (table.codes[row] as usize, table.weight(row));
                            weights[class] += weight;
                            let (shift, sums) =
                                (shifts.col_as_slice(class), residuals.col_as_slice_mut(class));
                            shift_and_add(sample, shift, weight, &mut shifted[at * stride..], sums);
                        },
                    );
                },
            );
            let roots: Option<Vec<f64>> = (table.weights)
                .map(|weights| weights[block.clone()].iter().map(|one| one.sqrt()).collect());
            let shifted = MatRef::from_row_major_slice(shifted, height, stride);
            squares.add(shifted.get(..block.len(), ..features), roots.as_deref());
            report(block.len())?;
        }
        Ok(Self { weights, residuals, squares })
    }

    fn merge(mut self, other: Self) -> Self {
        vector::add_scaled(&mut self.weights, 1.0, &other.weights);
        self.residuals += other.residuals;
        Self { squares: self.squares.merge(other.squares), ..self }
    }
}

#[inline(always)]
fn shift_and_add<T: Real, A: Real>(
    sample: &[T],
    shift: &[A],
    weight: f64,
    shifted: &mut [A],
    sums: &mut [f64],
) {
    for ((value, &shift), (shifted, sum)) in
        sample.iter().zip(shift).zip(shifted.iter_mut().zip(sums))
    {
        *shifted = A::narrow(value.widen()) - shift;
        *sum += weight * shifted.widen();
    }
}
