//! The factorisations leave residuals of the size of rounding.

use proptest::prelude::*;

use super::support::{assert_same_matrix, noise, seeded};
use crate::linalg::{self, Cholesky, Mat, SymmetricEigen};

fn positive_definite(size: usize, seed: u64) -> Mat<f64> {
    linalg::gram(noise(2 * size + 5, size, seed).as_ref())
}

fn diagonal(values: &[f64]) -> Mat<f64> {
    Mat::from_fn(values.len(), values.len(), |row, at| if row == at { values[at] } else { 0.0 })
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn cholesky_solves_and_inverts(size in 1..150_usize, seed: u64) {
        let (matrix, identity) = (positive_definite(size, seed), Mat::identity(size, size));
        let factor = Cholesky::new(matrix.clone()).unwrap();
        let (mut solved, mut inverse) = (identity.clone(), factor.inverse());
        factor.solve(solved.as_mut());
        linalg::mirror_lower(inverse.as_mut());
        assert_same_matrix(&(&matrix * &solved), &identity, 1e-12);
        assert_same_matrix(&inverse, &solved, 1e-12);
        assert!(Cholesky::new(-matrix).is_none());
    }

    #[test]
    fn eigenvectors_rebuild_a_matrix_of_any_rank(size in 1..80_usize, rank in 1..80_usize, seed: u64) {
        let matrix = linalg::gram(noise(rank, size, seed).as_ref());
        let SymmetricEigen { values, vectors } = SymmetricEigen::new(matrix.as_ref()).unwrap();
        assert!(values.is_sorted_by(|left, right| left >= right));
        assert_same_matrix(&(&vectors * diagonal(&values) * vectors.transpose()), &matrix, 1e-12);
    }

    #[test]
    fn an_orthonormal_basis_spans_its_columns(width in 1..40_usize, more in 0..60_usize, seed: u64) {
        let tall = noise(width + more, width, seed);
        let basis = linalg::orthonormal_columns(tall.clone());
        assert_same_matrix(&linalg::gram(basis.as_ref()), &Mat::identity(width, width), 1e-12);
        assert_same_matrix(&(&basis * (basis.transpose() * &tall)), &tall, 1e-12);
    }
}

#[test]
fn cholesky_solves_on_several_threads_too() {
    let (matrix, expected) = (positive_definite(601, 0), noise(601, 2, 1));
    let mut solved = &matrix * &expected;
    Cholesky::new(matrix.clone()).unwrap().solve(solved.as_mut());
    assert_same_matrix(&solved, &expected, 1e-12);
    assert!(Cholesky::new(linalg::add_to_diagonal(matrix, -100.0)).is_none());
}
