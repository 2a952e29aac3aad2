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

use crate::blocks::row_bands;
use crate::{Write, gram_lower_into, memory, multiply_into, threads};

/// From this size on, a Cholesky factorisation is shared among threads.
const PARALLEL_SIZE: usize = 480;
/// The columns that it then takes at a time.
const PANEL: usize = 96;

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
        if matrix.nrows() < PARALLEL_SIZE {
            factorise(matrix.as_mut())?;
        } else {
            threads::install(|| factorise_in_parallel(matrix.as_mut()))?;
        }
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
        let mut out = memory::matrix(size, size);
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

fn factorise(matrix: MatMut<f64>) -> Option<()> {
    let parameters = Default::default();
    let scratch = cholesky_in_place_scratch::<f64>(matrix.nrows(), Par::Seq, parameters);
    let mut scratch = MemBuffer::new(scratch);
    let stack = MemStack::new(&mut scratch);
    cholesky_in_place(matrix, Default::default(), Par::Seq, stack, parameters).ok().map(drop)
}

/// Factorises a panel of columns and takes its product out of the rest, until nothing is left.
fn factorise_in_parallel(mut matrix: MatMut<f64>) -> Option<()> {
    while matrix.nrows() > PANEL {
        let (mut corner, _, mut below, mut rest) = matrix.split_at_mut(PANEL, PANEL);
        factorise(corner.as_mut())?;
        threads::map(row_bands(below.as_mut(), PANEL), |(_, band)| {
            solve_lower_triangular_in_place(corner.as_ref(), band.transpose_mut(), Par::Seq);
        });
        threads::map(row_bands(rest.as_mut().transpose_mut(), PANEL), |(columns, band)| {
            let band = band.transpose_mut().get_mut(columns.start.., ..);
            let (diagonal, under) = band.split_at_row_mut(columns.len());
            let own = below.as_ref().get(columns.clone(), ..).transpose();
            gram_lower_into(diagonal, Write::Subtract, own);
            multiply_into(under, Write::Subtract, below.as_ref().get(columns.end.., ..), own);
        });
        matrix = rest;
    }
    factorise(matrix)
}
