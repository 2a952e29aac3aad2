//! The register tile of our own products, and the layout that it reads.
//!
//! Each result is one chain of multiply-adds over at most [`DEPTH`] terms, added to an `f64`. So
//! `f32` errors do not grow with the length of a sum, and no result depends on its place in a tile.

use bytemuck::Zeroable;
use faer::{Mat, MatRef};
use pulp::{Arch, Simd, WithSimd};

use crate::blocks::row_slice;
use crate::lanes::keep_steps_apart;
use crate::{Real, memory};

/// The most terms that are summed in the input's own precision.
pub(crate) const DEPTH: usize = 256;
/// A tile's rows. With [`VECTORS`], this takes 15 of the 16 registers of AVX2; a tile that takes
/// all of them spills, and runs at half the speed.
pub(crate) const ROWS: usize = 6;
/// A tile's width in vectors.
pub(crate) const VECTORS: usize = 2;

const PREFETCHED_COLUMNS_AHEAD: usize = 2;

/// How many values of `T` a vector holds.
pub(crate) const fn lanes<T: Real, S: Simd>() -> usize {
    size_of::<T::Vector<S>>() / size_of::<T>()
}

/// [`lanes`] at a level chosen at run time.
pub(crate) fn lanes_of<T: Real>(arch: Arch) -> usize {
    struct Count<T>(T);
    impl<T: Real> WithSimd for Count<T> {
        type Output = usize;
        fn with_simd<S: Simd>(self, _: S) -> usize {
            lanes::<T, S>()
        }
    }
    arch.dispatch(Count(T::default()))
}

/// A matrix cut into panels one vector wide, each stored row after row.
#[derive(Clone, Debug)]
pub(crate) struct Panels<T> {
    /// A panel in each column, which faer aligns for any vector.
    values: Mat<T>,
    depth: usize,
}

impl<T: Real> Panels<T> {
    pub fn new() -> Self {
        Self { values: Mat::new(), depth: 0 }
    }

    /// Takes in `diag(scales) · matrix`, padded with zeros to whole tiles.
    #[inline(always)]
    pub fn pack<S: Simd, I: Real>(&mut self, matrix: MatRef<I>, scales: Option<&[f64]>) {
        let lanes = lanes::<T, S>();
        let (depth, width) = matrix.shape();
        if self.values.nrows() <= depth * lanes {
            // The spare cache line keeps the panels out of each other's cache sets.
            let length = depth * lanes + 64 / size_of::<T>();
            self.values = Mat::zeros(length, width.next_multiple_of(ROWS).div_ceil(lanes));
        }
        self.depth = depth;
        let mut factors = vec![I::narrow(1.0); depth];
        for (factor, &scale) in factors.iter_mut().zip(scales.unwrap_or_default()) {
            *factor = I::narrow(scale);
        }
        for (panel, start) in (0..width).step_by(lanes).enumerate() {
            let out = self.values.col_as_slice_mut(panel);
            if matrix.col_stride() == 1 && start + lanes <= width {
                for (row, (out, &factor)) in out.chunks_exact_mut(lanes).zip(&factors).enumerate() {
                    let values = row_slice(matrix, row).expect("the stride is 1");
                    let mut vector = T::Vector::<S>::zeroed();
                    let scaled: &mut [T] =
                        bytemuck::cast_slice_mut(std::slice::from_mut(&mut vector));
                    for (scaled, &value) in scaled.iter_mut().zip(&values[start..start + lanes]) {
                        *scaled = T::narrow((factor * value).widen());
                    }
                    out.copy_from_slice(scaled);
                }
                continue;
            }
            for (lane, column) in (start..width.min(start + lanes)).enumerate() {
                let later = (column + PREFETCHED_COLUMNS_AHEAD).min(width - 1);
                memory::prefetch(row_slice(matrix.transpose(), later).unwrap_or_default());
                for (row, (out, &factor)) in out.chunks_exact_mut(lanes).zip(&factors).enumerate() {
                    // SAFETY: there is a factor for each row, and the column is below the width.
                    let value = unsafe { *matrix.get_unchecked(row, column) };
                    out[lane] = T::narrow((factor * value).widen());
                    keep_steps_apart();
                }
            }
        }
    }

    /// The values from the top of a column on; its next value lies a vector further.
    #[inline(always)]
    pub fn column<S: Simd>(&self, column: usize) -> &[T] {
        &self.values.col_as_slice(column / lanes::<T, S>())[column % lanes::<T, S>()..]
    }

    /// Adds the products of `left` and `count` panels from `first` on to `R` rows of `out`, which
    /// are `stride` apart. The values of a row of `left` are `step` apart.
    #[inline(always)]
    pub fn multiply<S: Simd, const R: usize>(
        &self,
        simd: S,
        left: ([&[T]; R], usize),
        (first, count): (usize, usize),
        out: (&mut [f64], usize),
    ) {
        match count {
            1 => self.tile::<S, R, 1>(simd, left, first, out),
            _ => self.tile::<S, R, VECTORS>(simd, left, first, out),
        }
    }

    #[inline(always)]
    fn tile<S: Simd, const R: usize, const V: usize>(
        &self,
        simd: S,
        (left, step): ([&[T]; R], usize),
        first: usize,
        (out, stride): (&mut [f64], usize),
    ) {
        let (depth, lanes) = (self.depth, lanes::<T, S>());
        let mut right: [&[T::Vector<S>]; V] = [&[]; V];
        for (panel, right) in right.iter_mut().enumerate() {
            *right =
                bytemuck::cast_slice(&self.values.col_as_slice(first + panel)[..depth * lanes]);
        }
        assert!(depth > 0 && left.iter().all(|row| row.len() > (depth - 1) * step));

        let mut sums = [[T::Vector::<S>::zeroed(); V]; R];
        for term in 0..depth {
            for row in 0..R {
                // SAFETY: the lengths of both sides were checked above.
                let scale = unsafe { *left[row].get_unchecked(term * step) };
                for panel in 0..V {
                    let vector = unsafe { *right[panel].get_unchecked(term) };
                    sums[row][panel] = T::fused(simd, sums[row][panel], scale, vector);
                }
            }
        }
        for (row, sums) in sums.into_iter().enumerate() {
            let sums: &[T] = bytemuck::cast_slice(&sums);
            for (out, sum) in out[row * stride..][..V * lanes].iter_mut().zip(sums) {
                *out += sum.widen();
            }
        }
    }
}
