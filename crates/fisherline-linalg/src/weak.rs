//! The few directions in which a positive semi-definite matrix is nearly singular.

use faer::Mat;

use crate::{Cholesky, add_to_diagonal, orthonormal_columns};

/// For directions so evenly spread over the columns that no pivot shows them.
const SPARE_DIRECTIONS: usize = 4;
const ITERATIONS: usize = 3;

/// Orthonormal columns whose span holds the eigenvectors with eigenvalues of about `lift` or less,
/// by inverse iteration with `lower + lift · I`. It costs a tenth of all the eigenvectors.
///
/// There is a column for each squared pivot below `small_pivot`, and a few more; `None` if that
/// makes more than `most`. A direction can be missed, so the caller must check what is left.
pub fn weak_directions(
    lower: Mat<f64>,
    lift: f64,
    small_pivot: f64,
    most: usize,
) -> Option<Mat<f64>> {
    let size = lower.nrows();
    let factor = Cholesky::new(add_to_diagonal(lower, lift))?;
    let small = factor.pivots().filter(|pivot| pivot * pivot < small_pivot).count();
    let count = Some(small + SPARE_DIRECTIONS).filter(|&count| count <= most.min(size))?;
    let mut basis =
        Mat::from_fn(size, count, |row, at| ((row * row + 1) as f64 * (at + 1) as f64).sin());
    for _ in 0..ITERATIONS {
        factor.solve(basis.as_mut());
        basis = orthonormal_columns(basis);
    }
    Some(basis)
}
