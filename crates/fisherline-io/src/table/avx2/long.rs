//! Numbers of up to 23 digits, with or without an exponent: one cell to a register.

use std::arch::x86_64::*;
use std::sync::LazyLock;

use bytemuck::cast;

use super::{LANES, MARGIN, SPAN, Scan, halves, in_order, load, splat, to_eights, to_fours};

/// With more, the leading digits would not be exact as a float.
const MOST_DIGITS: usize = 23;
const LARGEST_POWER: usize = 63;

/// `±10^power` at `2 · (power + LARGEST_POWER) + is_negative`, as the sum of a float and its
/// rounding error. The last entries are NaN.
static SCALES: LazyLock<[[f64; 2]; 256]> = LazyLock::new(|| {
    let mut scales = [[f64::NAN; 2]; 256];
    let normalised = |high: f64, low: f64| [high + low, low - ((high + low) - high)];
    let (mut up, mut down) = ([1.0_f64, 0.0], [1.0_f64, 0.0]);
    for step in 0..=LARGEST_POWER {
        for (index, [high, low]) in [(LARGEST_POWER + step, up), (LARGEST_POWER - step, down)] {
            scales[2 * index..][..2].copy_from_slice(&[[high, low], [-high, -low]]);
        }
        let (product, quotient) = (up[0] * 10.0, down[0] / 10.0);
        up = normalised(product, up[0].mul_add(10.0, -product) + up[1] * 10.0);
        down = normalised(quotient, (quotient.mul_add(-10.0, down[0]) + down[1]) / 10.0);
    }
    scales
});

#[target_feature(enable = "avx2,fma,lzcnt")]
pub(super) fn read_cells(scan: &mut Scan) {
    const BATCH: usize = 64;
    let (scales, mark) = (&*SCALES, splat(scan.mark));
    let (mut digits, mut factors) = ([[0; 4]; BATCH], [[0.0; 2]; BATCH]);
    let mut start = 0;
    for (ends, numbers) in scan.ends[..scan.count].chunks(BATCH).zip(scan.numbers.chunks_mut(BATCH))
    {
        for ((&end, digits), factor) in ends.iter().zip(&mut digits).zip(&mut factors) {
            let scale;
            (*digits, scale) = read_digits(&scan.text, start % SPAN, usize::from(end) % SPAN, mark);
            *factor = scales[usize::from(scale)];
            start = usize::from(end) + 1;
        }
        let fours =
            digits.as_chunks().0.iter().zip(factors.as_chunks().0).take(ends.len().div_ceil(4));
        for (numbers, (digits, factors)) in numbers.as_chunks_mut().0.iter_mut().zip(fours) {
            *numbers = scale(digits, factors);
        }
    }
}

/// A cell's digits as four numbers of eight, and its index in [`SCALES`].
#[inline]
#[target_feature(enable = "avx2,lzcnt")]
fn read_digits(
    text: &[u8; MARGIN + SPAN],
    start: usize,
    end: usize,
    mark: __m256i,
) -> ([u32; 4], u8) {
    static LAST: [[u8; LANES]; 2] = [[0; LANES], [0xff; LANES]];
    let last = |bytes: usize| load(&LAST.as_flattened()[bytes % LANES..]);
    let (mut start, mut end, mut power) = (MARGIN + start, MARGIN + end, LARGEST_POWER);
    if text[start] == b' ' || text[end - 1] < b'.' || text[end - 4] | 0x20 == b'e' {
        (start, end, power) = without_trimmings(text, start, end);
    }
    let is_negative = usize::from(text[start.min(MARGIN + SPAN - 1)] == b'-');
    let length = end.wrapping_sub(start + is_negative);

    // Right-align the digits: those before the mark come from one place further left.
    let around = &text[(end - LANES - 1).min(MARGIN + SPAN - LANES - 1)..];
    let (shifted, aligned) = (load(around), load(&around[1..]));
    let after_mark =
        _mm256_movemask_epi8(_mm256_cmpeq_epi8(aligned, mark)).leading_zeros() as usize;
    let has_mark = after_mark < length;
    let count = length.wrapping_sub(usize::from(has_mark));
    let joined = _mm256_blendv_epi8(shifted, aligned, last(after_mark.min(LANES - 1)));
    let digits = _mm256_and_si256(_mm256_sub_epi8(joined, splat(b'0')), last(count));
    let strays = _mm256_movemask_epi8(_mm256_adds_epu8(digits, splat(0x80 - 10)));

    let eights = to_eights(to_fours(digits), to_fours(digits));
    let eights = _mm256_castsi256_si128(_mm256_permute4x64_epi64::<0b10_00>(eights));

    let scale = 2 * (power - if has_mark { after_mark } else { 0 }) + is_negative;
    let is_plain = strays == 0 && count.wrapping_sub(1) < MOST_DIGITS;
    (cast(eights), if is_plain { scale as u8 } else { u8::MAX })
}

/// Takes off a leading space, a carriage return and an exponent such as `e-05`. Returns the
/// bounds of the rest, and `LARGEST_POWER` plus the exponent.
#[inline]
fn without_trimmings(text: &[u8], start: usize, end: usize) -> (usize, usize, usize) {
    let start = start + usize::from(text[start] == b' ');
    let end = end - usize::from(text[end - 1] == b'\r');
    match text[end - 4..end] {
        [b'e' | b'E', sign @ (b'+' | b'-'), tens @ b'0'..=b'2', units @ b'0'..=b'9'] => {
            let size = usize::from((tens - b'0') * 10 + (units - b'0'));
            (start, end - 4, if sign == b'-' { LARGEST_POWER - size } else { LARGEST_POWER + size })
        }
        _ => (start, end, LARGEST_POWER),
    }
}

/// Multiplies four numbers by their factors in double-double arithmetic, good to about 95 bits.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn scale(digits: &[[u32; 4]; 4], factors: &[[f64; 2]; 4]) -> [f64; 4] {
    const DOUBT: f64 = 1.0 / (1_u128 << 80) as f64;
    let all = |value: f64| _mm256_set1_pd(value);
    let [left, right]: [__m256i; 2] = cast(*digits);
    let [_, first] = halves(_mm256_unpacklo_epi64(left, right));
    let [second, third] = halves(_mm256_unpackhi_epi64(left, right));
    let [left, right]: [__m256d; 2] = cast(*factors);
    let (factor, factor_error) = (_mm256_unpacklo_pd(left, right), _mm256_unpackhi_pd(left, right));

    let leading = _mm256_fmadd_pd(first, all(1e8), second);
    let whole = _mm256_fmadd_pd(leading, all(1e8), third);
    let whole_error = _mm256_add_pd(_mm256_fmsub_pd(leading, all(1e8), whole), third);
    let product = _mm256_mul_pd(whole, factor);
    let error = _mm256_fmsub_pd(whole, factor, product);
    let error = _mm256_fmadd_pd(whole, factor_error, _mm256_fmadd_pd(whole_error, factor, error));

    // The rounding is certain if it is the same for a slightly larger and a slightly smaller sum.
    let rounded = |doubt| _mm256_add_pd(product, _mm256_fmadd_pd(product, all(doubt), error));
    let (larger, smaller) = (rounded(DOUBT), rounded(-DOUBT));
    let signed = _mm256_or_pd(larger, _mm256_and_pd(factor, all(-0.0)));
    let numbers = _mm256_or_pd(signed, _mm256_cmp_pd::<_CMP_NEQ_UQ>(larger, smaller));
    in_order(numbers)
}
