//! Plain decimal numbers, read without a branch on any digit.
//!
//! One pass finds where cells end, and another reads each from its end backwards. Whatever is not
//! plain, or cannot be rounded here with certainty, comes out as NaN and is left to the general
//! reader. Both round correctly, so a table's values never depend on the processor.

mod long;
mod short;

use std::arch::x86_64::*;

use bytemuck::cast;

use super::scan::{MARGIN, SPAN, Scan};

const LANES: usize = 32;

pub(super) fn is_supported() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("fma")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("popcnt")
}

/// Fills in the cells of `scan` from its text.
#[target_feature(enable = "avx2,fma,bmi1,lzcnt,popcnt")]
pub(super) fn read_cells(scan: &mut Scan) {
    find_ends(scan);
    if scan.has_long_cells { long::read_cells(scan) } else { short::read_cells(scan) }
}

#[inline]
#[target_feature(enable = "avx2")]
fn load(bytes: &[u8]) -> __m256i {
    cast::<[u8; LANES], _>(*bytes.first_chunk().expect("the text has margins"))
}

#[inline]
#[target_feature(enable = "avx2")]
fn splat(byte: u8) -> __m256i {
    _mm256_set1_epi8(byte as i8)
}

#[inline]
#[target_feature(enable = "avx2,bmi1,popcnt")]
fn find_ends(scan: &mut Scan) {
    let (separator, feed) = (splat(scan.separator), splat(b'\n'));
    let ends_in = |bytes: &[u8]| {
        let bytes = load(bytes);
        let ends =
            _mm256_or_si256(_mm256_cmpeq_epi8(bytes, separator), _mm256_cmpeq_epi8(bytes, feed));
        u64::from(_mm256_movemask_epi8(ends) as u32)
    };
    let mut count = 0;
    for (index, bytes) in scan.text[MARGIN..].as_chunks::<64>().0.iter().enumerate() {
        let mut bits = ends_in(bytes) | ends_in(&bytes[LANES..]) << LANES;
        let mut next = count;
        count += bits.count_ones() as usize;
        // Five at a time, needed or not, so that the loop's length is easy to predict.
        while next < count {
            for end in &mut scan.ends[next % SPAN..][..5] {
                *end = (64 * index) as u16 + bits.trailing_zeros() as u16;
                bits &= bits.wrapping_sub(1);
            }
            next += 5;
        }
    }
    scan.count = count;
}

/// From digits to numbers of four digits each.
#[inline]
#[target_feature(enable = "avx2")]
fn to_fours(digits: __m256i) -> __m256i {
    let twos = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
    _mm256_madd_epi16(twos, _mm256_set1_epi32(1 << 16 | 100))
}

/// On to numbers of eight: in each half of the result, two from `left` and two from `right`.
#[inline]
#[target_feature(enable = "avx2")]
fn to_eights(left: __m256i, right: __m256i) -> __m256i {
    _mm256_madd_epi16(_mm256_packus_epi32(left, right), _mm256_set1_epi32(1 << 16 | 10_000))
}

/// The first and the second of four pairs of 32-bit integers, as floats.
#[inline]
#[target_feature(enable = "avx2")]
fn halves(pairs: __m256i) -> [__m256d; 2] {
    let two_to_52 = _mm256_set1_pd((1_u64 << 52) as f64);
    let float = |bits| _mm256_sub_pd(_mm256_or_pd(_mm256_castsi256_pd(bits), two_to_52), two_to_52);
    let first = _mm256_and_si256(pairs, _mm256_set1_epi64x(u32::MAX.into()));
    [float(first), float(_mm256_srli_epi64::<32>(pairs))]
}

/// Unpacking two registers of two cells each leaves the cells in the order 0, 2, 1, 3.
#[inline]
#[target_feature(enable = "avx2")]
fn in_order(unpacked: __m256d) -> [f64; 4] {
    cast(_mm256_permute4x64_pd::<0b11_01_10_00>(unpacked))
}
