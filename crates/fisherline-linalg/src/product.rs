//! Matrix products, on one thread unless they say otherwise.

use faer::{Accum, Mat, MatMut, MatRef};

use crate::{Real, blocks, memory, threads};

/// What a product does to the matrix that receives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Write {
    /// `out = product`
    Replace,
    /// `out += product`
    Add,
    /// `out -= product`
    Subtract,
}

impl Write {
    pub(crate) fn split(self) -> (Accum, f32) {
        match self {
            Self::Replace => (Accum::Replace, 1.0),
            Self::Add => (Accum::Add, 1.0),
            Self::Subtract => (Accum::Add, -1.0),
        }
    }
}

/// Writes `left · right` to `out`.
pub fn multiply_into<T: Real>(out: MatMut<T>, write: Write, left: MatRef<T>, right: MatRef<T>) {
    T::gemm(out, write, left, right);
}

/// `left · right`
pub fn multiply<T: Real>(left: MatRef<T>, right: MatRef<T>) -> Mat<T> {
    let mut out = Mat::zeros(left.nrows(), right.ncols());
    multiply_into(out.as_mut(), Write::Replace, left, right);
    out
}

/// `left · right`, with bands of rows on separate threads if it is large.
pub fn multiply_in_parallel(left: MatRef<f64>, right: MatRef<f64>) -> Mat<f64> {
    let mut out = memory::matrix(left.nrows(), right.ncols());
    let band = ((1 << 22) / (left.ncols() * right.ncols().max(4)).max(1)).max(48);
    threads::map(blocks::row_bands(out.as_mut(), band), |(rows, out)| {
        multiply_into(out, Write::Replace, left.get(rows, ..), right);
    });
    out
}

/// Writes the lower triangle of `rowsᵀ · rows` to `out`, for half the cost of the whole.
pub fn gram_lower_into<T: Real>(out: MatMut<T>, write: Write, rows: MatRef<T>) {
    T::syrk(out, write, rows);
}

/// `rowsᵀ · rows`
pub fn gram<T: Real>(rows: MatRef<T>) -> Mat<T> {
    let mut out = Mat::zeros(rows.ncols(), rows.ncols());
    gram_lower_into(out.as_mut(), Write::Replace, rows);
    mirror_lower(out.as_mut());
    out
}

/// Makes a square matrix symmetric by copying its lower triangle over the upper.
pub fn mirror_lower<T: Real>(mut square: MatMut<T>) {
    // In bands, so that the cache lines of a row's values serve the next rows too.
    for rows in blocks::ranges(0..square.nrows(), 8) {
        for column in rows.start..square.ncols() {
            for row in rows.start..rows.end.min(column) {
                square[(row, column)] = square[(column, row)];
            }
        }
    }
}
