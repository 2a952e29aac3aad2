//! `Σ x·xᵀ` over any number of rows.

use std::ops::Range;

use faer::{Mat, MatRef};
use pulp::{Arch, Simd, WithSimd};

use crate::tile::{DEPTH, Panels, ROWS, VECTORS, lanes, lanes_of};
use crate::{Real, blocks, memory, simd, threads, vector};

/// From this width on, one block of rows is worth sharing among threads.
const PARALLEL_WIDTH: usize = 384;

/// A running sum of outer products: multiplied in `T`, a block at a time, and summed in `f64`.
///
/// Both sides of the product read one packed copy of a block, which a general product cannot do.
#[derive(Clone, Debug)]
pub struct GramSum<T> {
    width: usize,
    arch: Arch,
    panels: Panels<T>,
    /// The upper triangle in strips one tile wide, each row after row down to the diagonal.
    sums: Vec<f64>,
    strips: Vec<Range<usize>>,
}

impl<T: Real> GramSum<T> {
    /// Callers that prepare rows in blocks do best with this many.
    pub const BLOCK: usize = DEPTH;

    /// The sum of no rows of `width` values.
    pub fn new(width: usize) -> Self {
        let arch = simd::current();
        let strip_width = VECTORS * lanes_of::<T>(arch);
        let mut length = 0;
        let strip = |columns: Range<usize>| {
            let start = length;
            length += columns.end.next_multiple_of(ROWS) * strip_width;
            start..length
        };
        let strips = blocks::ranges(0..width, strip_width).map(strip).collect();
        Self { width, arch, panels: Panels::new(), sums: memory::zeros(length), strips }
    }

    /// Adds each row, multiplied by its scale if there are any.
    pub fn add<I: Real>(&mut self, rows: MatRef<I>, scales: Option<&[f64]>) {
        assert_eq!(rows.ncols(), self.width);
        for block in blocks::ranges(0..rows.nrows(), DEPTH) {
            let scales = scales.map(|scales| &scales[block.clone()]);
            self.arch.dispatch(Pack {
                panels: &mut self.panels,
                rows: rows.get(block, ..),
                scales,
            });
            let Self { width, arch, panels, sums, strips } = self;
            let add = |(index, sums): (usize, &mut [f64])| {
                arch.dispatch(AddStrip { panels, width: *width, index, sums });
            };
            // The longest first, so that the threads end together.
            let mut rest = &mut sums[..];
            let strips = strips.iter().enumerate().rev().map(|(index, strip)| {
                (index, rest.split_off_mut(strip.start..).expect("the strips fill the sums"))
            });
            if *width >= PARALLEL_WIDTH {
                threads::map(strips, add);
            } else {
                strips.for_each(add);
            }
        }
    }

    /// Adds another sum of the same width.
    pub fn merge(mut self, other: Self) -> Self {
        assert_eq!(self.width, other.width);
        vector::add_scaled(&mut self.sums, 1.0, &other.sums);
        self
    }

    /// The sum in a lower triangle, with zeros above it.
    pub fn lower(&self) -> Mat<f64> {
        let mut lower = memory::matrix(self.width, self.width);
        self.visit(|column, rows, sums| lower.col_as_slice_mut(column)[rows].copy_from_slice(sums));
        lower
    }

    /// Shows `visit` the lower triangle in runs, each with its column and its rows.
    #[inline(always)]
    pub fn visit(&self, mut visit: impl FnMut(usize, Range<usize>, &[f64])) {
        let strip_width = VECTORS * lanes_of::<T>(self.arch);
        for (rows, strip) in blocks::ranges(0..self.width, strip_width).zip(&self.strips) {
            let strip = &self.sums[strip.clone()];
            for (column, sums) in strip.chunks_exact(strip_width).take(rows.end).enumerate() {
                let top = rows.start.max(column);
                visit(column, top..rows.end, &sums[top - rows.start..rows.len()]);
            }
        }
    }

    /// The summed squares of the whole matrix.
    pub fn squared_norm(&self) -> f64 {
        let mut norm = 0.0;
        self.visit(|column, rows, sums| {
            let diagonal = if rows.start == column { sums[0] } else { 0.0 };
            norm += 2.0 * vector::dot(sums, sums) - diagonal * diagonal;
        });
        norm
    }
}

struct Pack<'a, T, I> {
    panels: &'a mut Panels<T>,
    rows: MatRef<'a, I>,
    scales: Option<&'a [f64]>,
}

impl<T: Real, I: Real> WithSimd for Pack<'_, T, I> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        self.panels.pack::<S, I>(self.rows, self.scales);
    }
}

struct AddStrip<'a, T> {
    panels: &'a Panels<T>,
    width: usize,
    index: usize,
    sums: &'a mut [f64],
}

impl<T: Real> WithSimd for AddStrip<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let lanes = lanes::<T, S>();
        let (start, stride) = (self.index * VECTORS, VECTORS * lanes);
        let end = (start + VECTORS).min(self.width.div_ceil(lanes));
        for (tile, sums) in self.sums.chunks_exact_mut(ROWS * stride).enumerate() {
            let mut left: [&[T]; ROWS] = [&[]; ROWS];
            for (row, left) in left.iter_mut().enumerate() {
                *left = self.panels.column::<S>(tile * ROWS + row);
            }
            // Panels that lie wholly below the diagonal are skipped.
            let first = start.max(tile * ROWS / lanes);
            let out = (&mut sums[(first - start) * lanes..], stride);
            self.panels.multiply(simd, (left, lanes), (first, end - first), out);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check<T: Real>(tolerance: f64) {
        for (count, width) in [(1, 1), (5, 3), (300, 13), (257, 50), (20, 401)] {
            let wave = |row: usize, column: usize| ((row * 31 + column * column) as f64).sin();
            let rows = Mat::from_fn(count, width, |row, column| T::narrow(wave(row, column)));
            let flipped = rows.transpose().to_owned();
            let scales: Vec<f64> = (0..count).map(|row| (row % 3) as f64).collect();
            let scaled =
                Mat::from_fn(count, width, |row, at| scales[row] * rows[(row, at)].widen());
            let expected = crate::gram(scaled.as_ref());
            for level in simd::levels() {
                let mut sum = level.pin(|| GramSum::<T>::new(width));
                sum.add(rows.as_ref(), Some(&scales));
                sum.add(flipped.transpose(), Some(&scales));
                let mut actual = sum.lower();
                crate::mirror_lower(actual.as_mut());
                assert!((actual - &expected * 2.0).norm_max() < tolerance, "{}", level.name);
            }
        }
    }

    #[test]
    fn every_level_and_order_gives_the_gram_matrix() {
        check::<f32>(1e-3);
        check::<f64>(1e-11);
    }
}
