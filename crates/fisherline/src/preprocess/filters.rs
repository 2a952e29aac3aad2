//! Small filters that the recogniser and the boosted models share.

use fisherline_linalg::vector::{larger, smaller};

/// Edge directions, 45° apart, from "brighter to the right" towards "brighter below".
pub(crate) const DIRECTIONS: usize = 8;

/// A gradient as a sum of the two directions on either side of it.
#[inline(always)]
pub(crate) fn split_gradient(x: f32, y: f32) -> [f32; DIRECTIONS] {
    let straight = |along: f32, across: f32| larger(along - across.abs(), 0.0);
    let diagonal = |x: f32, y: f32| std::f32::consts::SQRT_2 * larger(smaller(x, y), 0.0);
    [
        straight(x, y),
        diagonal(x, y),
        straight(y, x),
        diagonal(-x, y),
        straight(-x, y),
        diagonal(-x, -y),
        straight(-y, x),
        diagonal(x, -y),
    ]
}

/// The means of squares of four pixels, in a plane of this `width`. An odd edge counts twice.
pub(crate) fn halve(values: &[f32], width: usize) -> Vec<f32> {
    let mut halved = Vec::with_capacity(width.div_ceil(2) * (values.len() / width).div_ceil(2));
    for rows in values.chunks(2 * width) {
        let (upper, lower) =
            (rows[..width].as_chunks::<2>(), rows[rows.len() - width..].as_chunks::<2>());
        halved
            .extend(upper.0.iter().zip(lower.0).map(|([a, b], [c, d])| 0.25 * ((a + b) + (c + d))));
        halved.extend(upper.1.iter().zip(lower.1).map(|(a, c)| 0.5 * (a + c)));
    }
    halved
}

#[cfg(test)]
mod tests {
    use std::f32::consts::FRAC_PI_4;

    use super::*;

    #[test]
    fn the_directions_add_up_to_the_gradient() {
        for step in 0..100 {
            let (y, x) = (0.37 * step as f32).sin_cos();
            let sum = (split_gradient(x, y).iter().enumerate()).fold(
                (0.0, 0.0),
                |sum, (index, length)| {
                    let (sine, cosine) = (index as f32 * FRAC_PI_4).sin_cos();
                    (sum.0 + length * cosine, sum.1 + length * sine)
                },
            );
            assert!((sum.0 - x).abs() < 1e-5 && (sum.1 - y).abs() < 1e-5);
        }
    }

    #[test]
    fn halving_repeats_an_odd_edge() {
        let values = [1.0, 3.0, 5.0, 3.0, 5.0, 9.0, 0.0, 2.0, 8.0];
        assert_eq!(halve(&values, 3), [3.0, 7.0, 1.0, 8.0]);
    }
}
