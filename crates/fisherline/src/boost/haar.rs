//! An orthonormal Haar basis for images of any size, read from integral images.
//!
//! Each function is the product of a wavelet along the rows and one along the columns.

use std::collections::VecDeque;

use fisherline_linalg::{Mat, simd};

use super::blocks::{LANES, Lanes};

/// `levels[0]` from `edges[0]` to `edges[1]`, and `levels[1]` from there to `edges[2]`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wavelet {
    edges: [usize; 3],
    levels: [f64; 2],
}

impl Wavelet {
    /// The constant, then the wavelets from coarse to fine. An odd interval splits unevenly, and
    /// its levels make up for that.
    pub fn basis(length: usize) -> Vec<Self> {
        let constant = (length as f64).sqrt().recip();
        let mut basis = vec![Self { edges: [0, length, length], levels: [constant, 0.0] }];
        let mut intervals = VecDeque::from([(0, length)]);
        while let Some((start, end)) = intervals.pop_front() {
            if end - start > 1 {
                let middle = (start + end).div_ceil(2);
                let (first, second) = ((middle - start) as f64, (end - middle) as f64);
                let level = |own: f64, other: f64| (other / own / (own + other)).sqrt();
                let levels = [level(first, second), -level(second, first)];
                basis.push(Self { edges: [start, middle, end], levels });
                intervals.extend([(start, middle), (middle, end)]);
            }
        }
        basis
    }

    /// The middle of the interval.
    pub fn centre(self) -> f32 {
        (self.edges[0] + self.edges[2]) as f32 / 2.0
    }

    /// The places in a running sum, with their factors, that give this wavelet's coefficient.
    #[inline(always)]
    fn corners(self) -> [(usize, f32); 3] {
        let [first, second] = self.levels.map(|level| level as f32);
        [(self.edges[0], -first), (self.edges[1], first - second), (self.edges[2], second)]
    }
}

/// `H` in one dimension: a wavelet a row.
pub(super) fn matrix(length: usize) -> Mat<f64> {
    let basis = Wavelet::basis(length);
    Mat::from_fn(length, length, |wavelet, pixel| {
        let Wavelet { edges, levels } = basis[wavelet];
        let inside = (edges[0]..edges[2]).contains(&pixel);
        if inside { levels[usize::from(pixel >= edges[1])] } else { 0.0 }
    })
}

/// Replaces rows × `planes` × `width` pixels with their coefficients, each from nine points of
/// an integral image.
pub(super) fn transform(pixels: &mut [Lanes], width: usize, planes: usize) {
    let height = pixels.len() / (width * planes);
    let (along, down) = (Wavelet::basis(width), Wavelet::basis(height));
    let mut integral = vec![[0.0; LANES]; (width + 1) * (height + 1)];
    simd::dispatch(
        #[inline(always)]
        || {
            for plane in 0..planes {
                let place = |x: usize, y: usize| (y * planes + plane) * width + x;
                for y in 0..height {
                    let mut row_sum = [0.0; LANES];
                    for x in 0..width {
                        let (pixel, above) =
                            (pixels[place(x, y)], integral[y * (width + 1) + x + 1]);
                        for lane in 0..LANES {
                            row_sum[lane] += pixel[lane];
                            integral[(y + 1) * (width + 1) + x + 1][lane] =
                                above[lane] + row_sum[lane];
                        }
                    }
                }
                for (y, vertical) in down.iter().enumerate() {
                    for (x, horizontal) in along.iter().enumerate() {
                        let mut sums = [0.0; LANES];
                        for (row, row_factor) in vertical.corners() {
                            for (column, factor) in horizontal.corners() {
                                let corner = &integral[row * (width + 1) + column];
                                for lane in 0..LANES {
                                    sums[lane] += row_factor * factor * corner[lane];
                                }
                            }
                        }
                        pixels[place(x, y)] = sums;
                    }
                }
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use fisherline_linalg::{gram, multiply};

    use super::*;

    #[test]
    fn the_basis_is_orthonormal_at_every_size() {
        for length in 1..=33 {
            let residual = gram(matrix(length).as_ref()) - Mat::<f64>::identity(length, length);
            assert!(residual.norm_max() < 1e-14, "{length}");
        }
    }

    #[test]
    fn the_integral_image_gives_the_matrix_product() {
        let image = Mat::from_fn(7, 19, |y, x| ((x * x + 31 * y) as f64).sin());
        let mut pixels: Vec<Lanes> =
            (0..7 * 19).map(|pixel| [image[(pixel / 19, pixel % 19)] as f32; LANES]).collect();
        transform(&mut pixels, 19, 1);
        let half = multiply(matrix(7).as_ref(), image.as_ref());
        let expected = multiply(half.as_ref(), matrix(19).transpose());
        for (index, coefficient) in pixels.iter().enumerate() {
            assert!((f64::from(coefficient[5]) - expected[(index / 19, index % 19)]).abs() < 1e-5);
        }
    }
}
