//! Products with a tall basis: tens of thousands of rows and about a hundred columns.

use fisherline_linalg::{
    Cholesky, Mat, MatMut, MatRef, Write, blocks, gram_lower_into, memory, mirror_lower,
    multiply_into, threads, vector,
};

use crate::{Error, Result};

/// Rows handled at once: their part of the basis stays in the second-level cache, and parallel
/// sums run over the same blocks whatever the number of threads.
const BLOCK_ROWS: usize = 1024;

/// Columns of equal length, stored one after another.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Basis {
    rows: usize,
    values: Vec<f32>,
}

impl Basis {
    pub(crate) fn from_columns(rows: usize, values: Vec<f32>) -> Self {
        assert!(rows > 0 && values.len().is_multiple_of(rows));
        Self { rows, values }
    }

    pub(crate) fn rank(&self) -> usize {
        self.values.len() / self.rows
    }

    pub(crate) fn values(&self) -> &[f32] {
        &self.values
    }

    pub(crate) fn columns(&self) -> std::slice::ChunksExact<'_, f32> {
        self.values.chunks_exact(self.rows)
    }

    pub(crate) fn matrix(&self) -> MatRef<'_, f32> {
        MatRef::from_column_major_slice(&self.values, self.rows, self.rank())
    }

    /// Appends whole columns.
    pub(crate) fn extend(&mut self, columns: &[f32]) {
        let length = self.values.len() + columns.len();
        if length > self.values.capacity() {
            // A stream goes on to append a few more before it truncates.
            let mut values = memory::room(length + length / 4);
            values.extend_from_slice(&self.values);
            self.values = values;
        }
        self.values.extend_from_slice(columns);
    }

    /// `Uᵀ · image`
    pub(crate) fn project(&self, image: &[f32]) -> Vec<f64> {
        let mut coefficients = vec![0.0; self.rank()];
        for (block, part) in image.chunks(BLOCK_ROWS).enumerate() {
            self.project_block(block, part, &mut coefficients);
        }
        coefficients
    }

    /// `image += scale · U · coefficients`
    pub(crate) fn add_combination(&self, image: &mut [f32], scale: f64, coefficients: &[f64]) {
        for (block, part) in image.chunks_mut(BLOCK_ROWS).enumerate() {
            self.add_block(block, part, scale, coefficients);
        }
    }

    /// `image −= U · coefficients`. Returns `Uᵀ` times what is left, for which each block of the
    /// basis is still in the cache.
    pub(crate) fn remove_combination(&self, image: &mut [f32], coefficients: &[f64]) -> Vec<f64> {
        let mut left = vec![0.0; self.rank()];
        for (block, part) in image.chunks_mut(BLOCK_ROWS).enumerate() {
            self.add_block(block, part, -1.0, coefficients);
            self.project_block(block, part, &mut left);
        }
        left
    }

    fn project_block(&self, block: usize, part: &[f32], coefficients: &mut [f64]) {
        for (coefficient, column) in coefficients.iter_mut().zip(self.columns()) {
            *coefficient +=
                f64::from(vector::dot(&column[block * BLOCK_ROWS..][..part.len()], part));
        }
    }

    fn add_block(&self, block: usize, part: &mut [f32], scale: f64, coefficients: &[f64]) {
        for (coefficient, column) in coefficients.iter().zip(self.columns()) {
            let column = &column[block * BLOCK_ROWS..][..part.len()];
            vector::add_scaled(part, (scale * coefficient) as f32, column);
        }
    }

    /// The given rows of the basis: `U•` in the paper.
    pub(crate) fn gather(&self, rows: &[u32]) -> Mat<f32> {
        let mut gathered = Mat::zeros(rows.len(), self.rank());
        for (index, column) in self.columns().enumerate() {
            for (value, &row) in gathered.col_as_slice_mut(index).iter_mut().zip(rows) {
                *value = column[row as usize];
            }
        }
        gathered
    }

    /// Runs `work` on each block of rows, given its first row, in parallel.
    fn map_blocks<R: Send>(&self, work: impl Fn(usize, MatRef<f32>) -> R + Sync) -> Vec<R> {
        threads::map(blocks::ranges(0..self.rows, BLOCK_ROWS), |rows| {
            work(rows.start, self.matrix().get(rows, ..))
        })
    }

    /// `Uᵀ · other`
    pub(crate) fn project_all(&self, other: &Self) -> Mat<f64> {
        sum(self.map_blocks(|start, block| {
            let mut product = Mat::zeros(self.rank(), other.rank());
            let right = other.matrix().subrows(start, block.nrows());
            multiply_into(product.as_mut(), Write::Replace, block.transpose(), right);
            product
        }))
    }

    /// `Uᵀ · U`
    pub(crate) fn gram(&self) -> Mat<f64> {
        let mut gram = sum(self.map_blocks(|_, block| {
            let mut product = Mat::zeros(self.rank(), self.rank());
            gram_lower_into(product.as_mut(), Write::Replace, block);
            product
        }));
        mirror_lower(gram.as_mut());
        gram
    }

    /// Writes `U · map` to `out`.
    pub(crate) fn multiply_into(&self, out: &mut Self, write: Write, map: MatRef<f64>) {
        let map = Mat::from_fn(map.nrows(), map.ncols(), |row, column| map[(row, column)] as f32);
        let rank = out.rank();
        let out = MatMut::from_column_major_slice_mut(&mut out.values, self.rows, rank);
        threads::map(blocks::row_bands(out, BLOCK_ROWS), |(rows, out)| {
            multiply_into(out, write, self.matrix().get(rows, ..), map.as_ref());
        });
    }

    /// `U · map`
    pub(crate) fn multiply(&self, map: MatRef<f64>) -> Self {
        let mut product = Self::from_columns(self.rows, memory::zeros(self.rows * map.ncols()));
        self.multiply_into(&mut product, Write::Replace, map);
        product
    }

    /// Removes the rounding errors from a nearly orthonormal basis: with `UᵀU = L·Lᵀ`, the basis
    /// becomes `U·L⁻ᵀ`. Returns `L`, whose transpose takes old coefficients to new.
    pub(crate) fn orthonormalise(&mut self) -> Result<Mat<f64>> {
        let mut factor = self.gram();
        let cholesky = Cholesky::new(factor.clone()).ok_or(Error::Numerical("the basis"))?;
        let mut inverse = Mat::identity(self.rank(), self.rank());
        cholesky.solve_upper(inverse.as_mut());
        *self = self.multiply(inverse.as_ref());
        cholesky.solve_lower(factor.as_mut().transpose_mut());
        Ok(factor)
    }
}

fn sum(parts: Vec<Mat<f32>>) -> Mat<f64> {
    let (rows, columns) = parts[0].shape();
    Mat::from_fn(rows, columns, |row, column| {
        parts.iter().map(|part| f64::from(part[(row, column)])).sum()
    })
}
