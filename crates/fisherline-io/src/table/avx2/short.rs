//! Numbers of up to 15 characters without an exponent: two cells to a register.
//!
//! Their digits and their power of ten are both exact as floats, so one division rounds correctly.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::{MARGIN, SPAN, Scan, halves, in_order, splat, to_eights, to_fours};

const HALF: usize = 16;

#[target_feature(enable = "avx2,fma")]
pub(super) fn read_cells(scan: &mut Scan) {
    let mark = splat(scan.mark ^ b'0');
    let fours = scan.ends.as_chunks::<4>().0.iter().zip(scan.numbers.as_chunks_mut().0);
    let mut before = usize::MAX;
    for (ends, numbers) in fours.take(scan.count.div_ceil(4)) {
        let ends = ends.map(|end| usize::from(end) % SPAN);
        let (left, left_flags) = read_pair(&scan.text, [before, ends[0], ends[1]], mark);
        let (right, right_flags) = read_pair(&scan.text, [ends[1], ends[2], ends[3]], mark);
        before = ends[3];

        let whole = |[high, low]: [__m256d; 2]| _mm256_fmadd_pd(high, _mm256_set1_pd(1e8), low);
        let digits = whole(halves(_mm256_unpacklo_epi64(left, right)));
        let power = whole(halves(_mm256_unpackhi_epi64(left, right)));
        let size = _mm256_div_pd(digits, _mm256_max_pd(power, _mm256_set1_pd(1.0)));
        let flags = _mm256_add_epi64(
            _mm256_unpacklo_epi64(left_flags, right_flags),
            _mm256_unpackhi_epi64(left_flags, right_flags),
        );
        let sign_or_nan = _mm256_or_si256(
            _mm256_slli_epi64::<63>(flags),
            _mm256_cmpgt_epi64(flags, _mm256_set1_epi64x(1)),
        );
        *numbers = in_order(_mm256_or_pd(size, _mm256_castsi256_pd(sign_or_nan)));
    }
}

/// Reads the two cells between three separators. For each, gives its digits and its power of ten
/// as two numbers of eight digits each, and two flags whose sum is 1 if it is negative and more
/// if it is not plain.
#[inline]
#[target_feature(enable = "avx2")]
fn read_pair(text: &[u8; MARGIN + SPAN], ends: [usize; 3], mark: __m256i) -> (__m256i, __m256i) {
    static LAST: [[u8; HALF]; 2] = [[0; HALF], [0xff; HALF]];
    let half = |bytes: &[u8]| {
        cast::<[u8; HALF], __m128i>(*bytes.first_chunk().expect("there are margins"))
    };
    let cell = |index: usize| half(&text[MARGIN - HALF + ends[index]..]);
    let extent = |index: usize| {
        let length = ends[index].wrapping_sub(ends[index - 1]).wrapping_sub(1);
        half(&LAST.as_flattened()[length.min(HALF)..])
    };
    let inside = _mm256_set_m128i(extent(2), extent(1));
    let bytes = _mm256_xor_si256(_mm256_set_m128i(cell(2), cell(1)), splat(b'0'));

    let first = _mm256_andnot_si256(_mm256_bslli_epi128::<1>(inside), inside);
    let minus = _mm256_and_si256(_mm256_cmpeq_epi8(bytes, splat(b'-' ^ b'0')), first);
    let unsigned = _mm256_and_si256(bytes, _mm256_xor_si256(inside, minus));

    // All that is up to the mark moves one place to the right, over the mark.
    let point = _mm256_cmpeq_epi8(unsigned, mark);
    let moved = _mm256_or_si256(point, _mm256_bsrli_epi128::<1>(point));
    let moved = _mm256_or_si256(moved, _mm256_bsrli_epi128::<2>(moved));
    let moved = _mm256_or_si256(moved, _mm256_bsrli_epi128::<4>(moved));
    let moved = _mm256_or_si256(moved, _mm256_bsrli_epi128::<8>(moved));
    let digits = _mm256_blendv_epi8(unsigned, _mm256_bslli_epi128::<1>(unsigned), moved);

    // A cell must also end in a digit, and leave the first of the sixteen places free.
    let edges =
        _mm256_or_si256(_mm256_bsrli_epi128::<15>(bytes), _mm256_bslli_epi128::<15>(inside));
    let strays = _mm256_subs_epu8(_mm256_max_epu8(digits, edges), splat(9));
    let flags = _mm256_or_si256(_mm256_adds_epu8(strays, strays), _mm256_abs_epi8(minus));

    // A 1 in the mark's place spells the power of ten.
    let power = to_fours(_mm256_abs_epi8(point));
    (to_eights(to_fours(digits), power), _mm256_sad_epu8(flags, _mm256_setzero_si256()))
}
