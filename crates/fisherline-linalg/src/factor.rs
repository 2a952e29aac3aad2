//! Factorisations of symmetric matrices. Only the lower triangle of the input is read.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::cholesky::llt::inverse::{inverse, inverse_scratch};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::{Mat, MatMut, MatRef, Par};

/// `matrix = vectors · diag(values) · vectorsᵀ`
#[derive(Clone, Debug)]
pub struct SymmetricEigen {
    /// From the largest to the smallest.
    pub values: Vec<f64>,
    /// Orthonormal columns, in the order of `values`.
    pub vectors: Mat<f64>,
}

impl SymmetricEigen {
    /// `None` if the matrix is not finite or the iteration does not converge.
    #[inline(never)]
    pub fn new(matrix: MatRef<f64>) -> Option<Self> {
        let size = matrix.nrows();
        let mut values = Diag::<f64>::zeros(size);
        let mut vectors = Mat::zeros(size, size);
        if size > 0 {
            let parameters = Default::default();
            let scratch = self_adjoint_evd_scratch::<f64>(
                size,
                ComputeEigenvectors::Yes,
                Par::Seq,
                parameters,
            );
            self_adjoint_evd(
                matrix,
                values.as_mut(),
                Some(vectors.as_mut()),
                Par::Seq,
                MemStack::new(&mut MemBuffer::new(scratch)),
                parameters,
            )
            .ok()?;
        }
        Some(Self {
            values: values.column_vector().iter().rev().copied().collect(),
            vectors: vectors.as_ref().reverse_cols().to_owned(),
        })
    }
}

/// `matrix = L · Lᵀ` with `L` lower triangular.
#[derive(Clone, Debug)]
pub struct Cholesky {
    /// `L` in the lower triangle; the rest is left as it was given.
    factor: Mat<f64>,
}

impl Cholesky {
    /// `None` if the matrix is not positive definite.
    #[inline(never)]
    pub fn new(mut matrix: Mat<f64>) -> Option<Self> {
        let parameters = Default::default();
        let scratch = cholesky_in_place_scratch::<f64>(matrix.nrows(), Par::Seq, parameters);
        cholesky_in_place(
            matrix.as_mut(),
            Default::default(),
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(scratch)),
            parameters,
        )
        .ok()?;
        Some(Self { factor: matrix })
    }

    /// The diagonal of `L`.
    pub fn pivots(&self) -> impl Iterator<Item = f64> {
        (0..self.factor.nrows()).map(|index| self.factor[(index, index)])
    }

    /// `columns ← L⁻¹ · columns`
    #[inline(never)]
    pub fn solve_lower(&self, columns: MatMut<f64>) {
        solve_lower_triangular_in_place(self.factor.as_ref(), columns, Par::Seq);
    }

    /// `columns ← L⁻ᵀ · columns`
    #[inline(never)]
    pub fn solve_upper(&self, columns: MatMut<f64>) {
        solve_upper_triangular_in_place(self.factor.transpose(), columns, Par::Seq);
    }

    /// The lower triangle of `matrix⁻¹`.
    #[inline(never)]
    pub fn inverse(&self) -> Mat<f64> {
        let size = self.factor.nrows();
        let mut out = Mat::zeros(size, size);
        let mut scratch = MemBuffer::new(inverse_scratch::<f64>(size, Par::Seq));
        inverse(out.as_mut(), self.factor.as_ref(), Par::Seq, MemStack::new(&mut scratch));
        out
    }

    /// `columns ← matrix⁻¹ · columns`
    pub fn solve(&self, mut columns: MatMut<f64>) {
        self.solve_lower(columns.as_mut());
        self.solve_upper(columns);
    }
}
