//! Where in an image each feature lies, and the covariance mask `G` that follows from it.

use fisherline_linalg::{Mat, multiply};

use super::haar::{self, Wavelet};

/// Features as rows × planes × columns.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    /// The middle of each column of features, in pixels.
    pub xs: Vec<f32>,
    /// The middle of each row.
    pub ys: Vec<f32>,
    pub planes: usize,
    /// Whether the columns and rows are wavelets.
    pub is_haar: bool,
}

impl Layout {
    /// Evenly spaced features on an image of `(width, height)` pixels.
    pub fn even(columns: usize, rows: usize, planes: usize, size: (usize, usize)) -> Self {
        let spread = |count: usize, side: usize| {
            (0..count).map(|index| (index as f32 + 0.5) * side as f32 / count as f32).collect()
        };
        Self { xs: spread(columns, size.0), ys: spread(rows, size.1), planes, is_haar: false }
    }

    pub(super) fn haar(width: usize, height: usize, planes: usize) -> Self {
        let centres = |side| Wavelet::basis(side).into_iter().map(Wavelet::centre).collect();
        Self { xs: centres(width), ys: centres(height), planes, is_haar: true }
    }

    pub fn features(&self) -> usize {
        self.xs.len() * self.ys.len() * self.planes
    }

    /// The column, plane and row of a feature.
    pub fn locate(&self, feature: usize) -> (usize, usize, usize) {
        let line = feature / self.xs.len();
        (feature % self.xs.len(), line % self.planes, line / self.planes)
    }

    /// `Gᵢⱼ = exp(−‖xᵢ − xⱼ‖² / 2σ²)` (equation 9), or `H·G·Hᵀ` in the Haar basis (equation 11).
    /// Both are the product of a mask along the rows and one along the columns.
    pub(super) fn mask(&self, sigma: f64) -> Mat<f64> {
        let along = |positions: &[f32]| {
            let count = positions.len();
            let position = |i: usize| if self.is_haar { i as f64 } else { positions[i].into() };
            let mask = Mat::from_fn(count, count, |i, j| {
                (-0.5 * ((position(i) - position(j)) / sigma).powi(2)).exp()
            });
            if !self.is_haar {
                return mask;
            }
            let basis = haar::matrix(count);
            multiply(multiply(basis.as_ref(), mask.as_ref()).as_ref(), basis.transpose())
        };
        let (across, down) = (along(&self.xs), along(&self.ys));
        Mat::from_fn(self.features(), self.features(), |i, j| {
            let (first, second) = (self.locate(i), self.locate(j));
            across[(first.0, second.0)] * down[(first.2, second.2)]
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_haar_mask_is_the_pixel_mask_in_the_haar_basis() {
        let (across, down) = (haar::matrix(5), haar::matrix(3));
        let basis = Mat::from_fn(15, 15, |i, j| across[(i % 5, j % 5)] * down[(i / 5, j / 5)]);
        let pixels = Layout::even(5, 3, 1, (5, 3)).mask(1.5);
        assert!((pixels[(0, 7)] - (-5.0_f64 / 4.5).exp()).abs() < 1e-12);
        let expected =
            multiply(multiply(basis.as_ref(), pixels.as_ref()).as_ref(), basis.transpose());
        assert!((Layout::haar(5, 3, 1).mask(1.5) - expected).norm_max() < 1e-12);
    }
}
