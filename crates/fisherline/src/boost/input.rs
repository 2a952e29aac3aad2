//! The rows or images that a boosted model is given.

use fisherline_linalg::MatRef;

use crate::{Error, Image, Result};

/// A table with one sample a row, or images. Methods take anything that converts into it.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    /// Rows in single precision.
    F32(MatRef<'a, f32>),
    /// Rows in double precision.
    F64(MatRef<'a, f64>),
    /// Images of any sizes.
    Images(&'a [Image<'a>]),
}

impl<'a> From<MatRef<'a, f32>> for Input<'a> {
    fn from(rows: MatRef<'a, f32>) -> Self {
        Self::F32(rows)
    }
}

impl<'a> From<MatRef<'a, f64>> for Input<'a> {
    fn from(rows: MatRef<'a, f64>) -> Self {
        Self::F64(rows)
    }
}

impl<'a, 'b: 'a> From<&'a [Image<'b>]> for Input<'a> {
    fn from(images: &'a [Image<'b>]) -> Self {
        Self::Images(images)
    }
}

impl<'a, 'b: 'a> From<&'a Vec<Image<'b>>> for Input<'a> {
    fn from(images: &'a Vec<Image<'b>>) -> Self {
        Self::Images(images)
    }
}

impl Input<'_> {
    pub(super) fn samples(&self) -> usize {
        match self {
            Self::F32(rows) => rows.nrows(),
            Self::F64(rows) => rows.nrows(),
            Self::Images(images) => images.len(),
        }
    }

    /// `None` for images.
    pub(super) fn columns(&self) -> Option<usize> {
        match self {
            Self::F32(rows) => Some(rows.ncols()),
            Self::F64(rows) => Some(rows.ncols()),
            Self::Images(_) => None,
        }
    }

    /// A value of a table.
    #[inline(always)]
    pub(super) fn value(&self, row: usize, column: usize) -> f64 {
        match self {
            Self::F32(rows) => rows[(row, column)].into(),
            Self::F64(rows) => rows[(row, column)],
            Self::Images(_) => unreachable!("images have no columns"),
        }
    }

    /// Fails at the first NaN or infinity of a table.
    pub(super) fn check_finite(&self) -> Result<()> {
        let columns = self.columns().unwrap_or(0);
        for row in 0..self.samples() {
            if let Some(column) = (0..columns).find(|&at| !self.value(row, at).is_finite()) {
                return Err(Error::NotFinite { row, column, value: self.value(row, column) });
            }
        }
        Ok(())
    }
}
