//! Makes a scatter that was multiplied in `f32` fit to be inverted.
//!
//! `f32` products leave errors near 1e-7 in the correlations `R`, which drown small eigenvalues.
//! If only a few directions `V` have such, `R·V` is summed again in `f64`, at a fraction of the
//! cost of all of `R`. With `E` as its error, adding `E·Vᵀ + V·Eᵀ − V·(VᵀE)·Vᵀ` leaves errors
//! only among the other directions.

use std::ops::Range;

use fisherline_linalg::{
    Cholesky, Mat, MatRef, Real, Write, blocks, gram_lower_into, memory, mirror_lower, multiply,
    multiply_into, scale_both_sides, scale_rows, simd, threads, weak_directions,
};

use super::{ClassStatistics, Scatter, Table};
use crate::{Progress, Result};

/// Smaller eigenvalues of the correlations would suffer from `f32` products.
pub(crate) const LEAST_SINGLE_EIGENVALUE: f64 = 1e-4;
/// A squared pivot below this hints at such an eigenvalue.
const SMALL_PIVOT: f64 = 1e-2;
/// Rows at a time.
const BLOCK: usize = 48;

/// False if so many directions are weak that all had better be summed again.
pub(super) fn mend<T: Real>(
    table: &Table<T>,
    statistics: &mut ClassStatistics,
    progress: &dyn Progress,
) -> Result<bool> {
    let roots: Vec<f64> = statistics.within_diagonal().into_iter().map(f64::sqrt).collect();
    let scales: Vec<f64> =
        roots.iter().map(|&root| if root > 0.0 { root.recip() } else { 0.0 }).collect();
    let Scatter::Dense(scatter) = &mut statistics.within else { return Ok(false) };
    let correlations = |diagonal: f64| {
        let mut lower = scale_both_sides(scatter, 1.0, &scales);
        (0..scales.len()).for_each(|at| lower[(at, at)] = diagonal);
        lower
    };
    if Cholesky::new(correlations(1.0 - LEAST_SINGLE_EIGENVALUE)).is_some() {
        return Ok(true);
    }
    let (lift, most) = (0.1 * LEAST_SINGLE_EIGENVALUE, scales.len() / 8);
    let Some(weak) = weak_directions(correlations(1.0), lift, SMALL_PIVOT, most) else {
        return Ok(false);
    };
    let mut others = correlations(1.0 - LEAST_SINGLE_EIGENVALUE);
    gram_lower_into(others.as_mut(), Write::Add, weak.transpose());
    if Cholesky::new(others).is_none() {
        return Ok(false);
    }

    let directions = scale_rows(weak.clone(), &scales);
    let count = table.codes.len();
    let mut error = threads::reduce(
        0..count,
        count.div_ceil(64).max(16 * BLOCK),
        &|rows| {
            progress.report("summing", rows.start, count)?;
            Ok(scatter_times(table, rows, &statistics.means, directions.as_ref()))
        },
        &|left: Result<Mat<f64>>, right| Ok(left? + right?),
    )?;
    mirror_lower(scatter.as_mut());
    multiply_into(error.as_mut(), Write::Subtract, scatter.as_ref(), directions.as_ref());
    let mut error = scale_rows(error, &scales);
    let twice_counted = multiply(weak.transpose(), error.as_ref()) * 0.5;
    multiply_into(error.as_mut(), Write::Subtract, weak.as_ref(), twice_counted.as_ref());
    let (error, weak) = (scale_rows(error, &roots), scale_rows(weak, &roots));
    multiply_into(scatter.as_mut(), Write::Add, error.as_ref(), weak.transpose());
    multiply_into(scatter.as_mut(), Write::Add, weak.as_ref(), error.transpose());
    Ok(true)
}

/// `Σ w·(x − μₖ)(x − μₖ)ᵀ · directions` over `rows`.
fn scatter_times<T: Real>(
    table: &Table<T>,
    rows: Range<usize>,
    means: &Mat<f64>,
    directions: MatRef<f64>,
) -> Mat<f64> {
    let mut sum = Mat::zeros(directions.nrows(), directions.ncols());
    let mut gaps = memory::matrix(memory::row_stride::<f64>(means.nrows()), BLOCK);
    let mut scratch = Vec::new();
    for block in rows.collect::<Vec<_>>().chunks(BLOCK) {
        simd::dispatch(
            #[inline(always)]
            || {
                blocks::visit_rows(
                    table.rows,
                    block,
                    &mut scratch,
                    #[inline(always)]
                    |at, sample| {
                        let pairs =
                            sample.iter().zip(means.col_as_slice(table.codes[block[at]] as usize));
                        let root = table.weight(block[at]).sqrt();
                        for (gap, (value, mean)) in gaps.col_as_slice_mut(at).iter_mut().zip(pairs)
                        {
                            *gap = root * (value.widen() - mean);
                        }
                    },
                );
            },
        );
        let gaps = gaps.get(..means.nrows(), ..block.len());
        let along = multiply(directions.transpose(), gaps);
        multiply_into(sum.as_mut(), Write::Add, gaps, along.transpose());
    }
    sum
}
