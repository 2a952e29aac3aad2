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
    let (left_blocks, left_tail) = left.as_chunks::<LANES>();
    let (right_blocks, right_tail) = right.as_chunks::<LANES>();
    let lanes = simd::dispatch(
        #[inline(always)]
        || {
            let mut sums = [T::default(); LANES];
            for (left, right) in left_blocks.iter().zip(right_blocks) {
                for lane in 0..LANES {
                    sums[lane] += term(left[lane], right[lane]);
                }
            }
            sums
        },
    );
    // If the compiler sees how the lanes are added up, it no longer keeps them in vectors.
    let lanes = std::hint::black_box(lanes);
    let [a, b, c, d, e, f, g, h]: [T; 8] =
        std::array::from_fn(|i| (lanes[i] + lanes[i + 8]) + (lanes[i + 16] + lanes[i + 24]));
    let tail: T = left_tail.iter().zip(right_tail).map(|(&a, &b)| term(a, b)).sum();
    ((a + e) + (b + f)) + ((c + g) + (d + h)) + tail
}

/// `Σ term(value)`, in the order of [`sum_pairs`].
#[inline(always)]
pub fn sum_of<A: Copy, T: Real>(values: &[A], term: impl Fn(A) -> T) -> T {
    sum_pairs(
        values,
        values,
        #[inline(always)]
        |value, _| term(value),
    )
}

/// `Σ value`, in the order of [`sum_pairs`].
#[inline(always)]
pub fn sum<T: Real>(values: &[T]) -> T {
    sum_of(values, |value| value)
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

/// The position of the first of the largest values; 0 if there are none.
#[inline(always)]
pub fn position_of_largest(values: &[f64]) -> usize {
    let (mut position, mut largest) = (0, f64::NEG_INFINITY);
    for (at, &value) in values.iter().enumerate() {
        position = std::hint::select_unpredictable(value > largest, at, position);
        largest = if value > largest { value } else { largest };
    }
    position
}

/// Replaces each value by `exp(value − largest)` and returns their sum: a softmax but for the
/// division. It is vectorised where it is inlined into a kernel.
#[inline(always)]
pub fn exp_from_largest(values: &mut [f64]) -> f64 {
    let largest = values[position_of_largest(values)];
    values.iter_mut().for_each(|value| *value = exp_of_negative(*value - largest));
    values.iter().sum()
}

/// The larger of two numbers in one instruction, which `f32::max` is not.
#[inline(always)]
pub fn larger(value: f32, floor: f32) -> f32 {
    if value > floor { value } else { floor }
}

/// The smaller of two numbers in one instruction.
#[inline(always)]
pub fn smaller(value: f32, ceiling: f32) -> f32 {
    if value < ceiling { value } else { ceiling }
}

/// The natural logarithm to within 0.03, read off the bits of the float so that it vectorises.
#[inline(always)]
pub fn rough_ln(value: f32) -> f32 {
    (value.to_bits() as i32 as f32 / 8_388_608.0 - 126.957) * std::f32::consts::LN_2
}

/// An integer that sorts as the float does. Comparisons of integers vectorise.
#[inline(always)]
pub fn ordered_bits(value: f32) -> i32 {
    let bits = value.to_bits() as i32;
    bits ^ ((bits >> 31) as u32 >> 1) as i32
}

/// `exp(x)` for `x ≤ 0` to two units in the last place, without branches; 0 below 1e-307.
#[inline(always)]
pub(crate) fn exp_of_negative(x: f64) -> f64 {
    // Adding this rounds to a whole number, and leaves it in the low bits.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    // ln 2 in two parts, of which the first has few enough bits for exact multiples.
    const LN_2: (f64, f64) = (0.693_145_751_953_125, 1.428_606_820_309_417_3e-6);
    const TAYLOR: [f64; 14] = {
        let (mut terms, mut power) = ([1.0; 14], 1);
        while power < 14 {
            terms[power] = terms[power - 1] / power as f64;
            power += 1;
        }
        terms
    };
    let rounded = x * std::f64::consts::LOG2_E + ROUNDER;
    let doublings = rounded - ROUNDER;
    let rest = x - doublings * LN_2.0 - doublings * LN_2.1;
    // Even and odd terms apart, which halves the chain of dependent steps.
    let (square, mut even, mut odd) = (rest * rest, TAYLOR[12], TAYLOR[13]);
    for pair in (0..6).rev() {
        (even, odd) = (even * square + TAYLOR[2 * pair], odd * square + TAYLOR[2 * pair + 1]);
    }
    let power = f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52);
    if x < -707.0 { 0.0 } else { (even + odd * rest) * power }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exponential_agrees_with_the_standard_one() {
        for x in (0..7000).map(|step| -0.101 * f64::from(step)) {
            assert!((exp_of_negative(x) / x.exp() - 1.0).abs() < 3.0 * f64::EPSILON, "{x}");
        }
        assert_eq!([0.0, -800.0, f64::NEG_INFINITY].map(exp_of_negative), [1.0, 0.0, 0.0]);
    }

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
