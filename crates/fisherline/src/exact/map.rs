//! The product of a table and a model's weights: its precision, its threads and its faults.

use std::ops::Range;
use std::sync::OnceLock;

use fisherline_linalg::lanes::{self, LANES, Lanes};
use fisherline_linalg::{LinearMap, Mat, MatRef, Real, blocks, memory, threads, vector};

use crate::statistics::check_finite;
use crate::{Error, Progress, Result};

/// `f32` rows are multiplied in `f32` while the terms of a typical result add up to less than
/// this, which keeps its error near 0.001 at worst.
const LARGEST_SINGLE_SUM: f64 = 3e4;

/// The weights packed for multiplying, each on first use: for `f64` rows and for `f32` rows.
#[derive(Debug, Default)]
pub(super) struct Maps {
    pub scores: [OnceLock<Map>; 2],
    pub coordinates: [OnceLock<Map>; 2],
}

#[derive(Debug)]
pub(super) enum Map {
    Single(LinearMap<f32>),
    Double(LinearMap<f64>),
}

impl Map {
    /// The first `decisive` columns of `weights` must come out accurately for rows near `gaps`.
    pub fn new<T: Real>(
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

    /// Lets `finish` turn the images of some rows into `width` results for each.
    pub fn apply<T: Real, R: Copy + Default + Send>(
        &self,
        rows: MatRef<T>,
        (outputs, width): (usize, usize),
        progress: &dyn Progress,
        finish: impl Fn(&mut [Lanes], &mut [R]) + Sync,
    ) -> Result<Vec<R>> {
        if width == 0 {
            return check_finite(rows, 0).map(|()| Vec::new());
        }
        let mut results = memory::zeros(rows.nrows() * width);
        let work = (rows.ncols() + 16) * (outputs + 16);
        let height = ((1 << 23) / work)
            .max(rows.nrows().div_ceil(256))
            .max(1)
            .next_multiple_of(LinearMap::<T>::BAND);
        let bands = blocks::ranges(0..rows.nrows(), height).zip(results.chunks_mut(height * width));
        let outcomes = threads::map(bands, |(band, results)| {
            progress.report("predicting", band.start, rows.nrows())?;
            let (first, rows, mut fault) = (band.start, rows.get(band, ..), None);
            let visit = inlined(
                #[inline(always)]
                |rows, images| {
                    // NaN and infinity in a row spread to its image, and from there to this sum.
                    let mut zeros = [0.0; LANES];
                    for &image in &*images {
                        zeros = lanes::zip(zeros, image, |zero, value| zero + 0.0 * value);
                    }
                    if let Some(lane) = zeros.iter().position(|zero| zero.is_nan()) {
                        fault.get_or_insert(rows.start + lane);
                    }
                    finish(images, &mut results[rows.start * width..rows.end * width]);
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
fn inlined<Visit: FnMut(Range<usize>, &mut [Lanes])>(visit: Visit) -> Visit {
    visit
}

pub(super) fn column(matrix: MatRef<'_, f64>, at: usize) -> &[f64] {
    blocks::row_slice(matrix.transpose(), at).expect("the matrix lies by column")
}
