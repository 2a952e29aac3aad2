//! SIMD kernels on slices.

use crate::{Real, simd};

/// Independent partial sums: enough to hide the latency of an addition at any vector width.
const LANES: usize = 32;

/// `Σ term(left[i], right[i])`, summed in the same order at every SIMD level.
///
/// `term` must be an `#[inline(always)]` closure.
#[inline(always)]
pub fn sum_pairs<A: Copy, B: Copy, T: Real>(
    left: &[A],
    right: &[B],
    term: impl Fn(A, B) -> T,
) -> T {
    assert_eq!(left.len(), right.len());
    simd::dispatch(
        #[inline(always)]
        || {
            let (left_blocks, left_tail) = left.as_chunks::<LANES>();
            let (right_blocks, right_tail) = right.as_chunks::<LANES>();
            let mut sums = [T::default(); LANES];
            for (left, right) in left_blocks.iter().zip(right_blocks) {
                for lane in 0..LANES {
                    sums[lane] += term(left[lane], right[lane]);
                }
            }
            let tail = left_tail.iter().zip(right_tail).map(|(&a, &b)| term(a, b));
            sums.into_iter().chain(tail).sum()
        },
    )
}

/// `left · right`
pub fn dot<T: Real>(left: &[T], right: &[T]) -> T {
    sum_pairs(
        left,
        right,
        #[inline(always)]
        |a, b| a * b,
    )
}

/// `out += scale · values`
pub fn add_scaled<T: Real>(out: &mut [T], scale: T, values: &[T]) {
    assert_eq!(out.len(), values.len());
    simd::dispatch(
        #[inline(always)]
        || {
            for (out, &value) in out.iter_mut().zip(values) {
                *out += scale * value;
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_agrees_with_the_scalar_code() {
        for length in [0, 1, 31, 32, 33, 1000] {
            let left: Vec<f32> = (0..length).map(|i| (i as f32).sin()).collect();
            let right: Vec<f32> = (0..length).map(|i| (0.7 * i as f32).cos()).collect();
            let exact: f64 = left.iter().zip(&right).map(|(a, b)| (a * b).widen()).sum();
            let run = || {
                let mut sum = left.clone();
                add_scaled(&mut sum, 0.3, &right);
                (dot(&left, &right), sum)
            };
            let scalar = simd::levels()[0].pin(run);
            assert!((scalar.0.widen() - exact).abs() < 1e-4);
            for level in simd::levels() {
                assert_eq!(level.pin(run), scalar, "{}", level.name);
            }
        }
    }
}
