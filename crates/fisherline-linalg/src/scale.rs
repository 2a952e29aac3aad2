//! Products with diagonal matrices.

use faer::Mat;

use crate::memory;

/// `diag(scales) · matrix`
pub fn scale_rows(mut matrix: Mat<f64>, scales: &[f64]) -> Mat<f64> {
    for column in 0..matrix.ncols() {
        let values = matrix.col_as_slice_mut(column).iter_mut();
        values.zip(scales).for_each(|(value, scale)| *value *= scale);
    }
    matrix
}

/// The lower triangle of `factor · D · lower · D`, with `D = diag(scales)`.
pub fn scale_both_sides(lower: &Mat<f64>, factor: f64, scales: &[f64]) -> Mat<f64> {
    let mut scaled = memory::matrix(lower.nrows(), lower.ncols());
    for (at, &own) in scales.iter().enumerate() {
        let pairs = lower.col_as_slice(at)[at..].iter().zip(&scales[at..]);
        for (out, (value, scale)) in scaled.col_as_slice_mut(at)[at..].iter_mut().zip(pairs) {
            *out = (factor * own) * (value * scale);
        }
    }
    scaled
}

/// `square + amount · I`
pub fn add_to_diagonal(mut square: Mat<f64>, amount: f64) -> Mat<f64> {
    (0..square.ncols()).for_each(|at| square[(at, at)] += amount);
    square
}
