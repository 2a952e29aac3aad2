//! Buffers that suit the processor and the operating system.

use faer::Mat;

use crate::Real;

/// The bytes of a cache line, and of the widest vector.
const LINE: usize = 64;

/// `vec![0; length]`, on huge pages if it is large.
pub fn zeros<T: Copy + Default>(length: usize) -> Vec<T> {
    let values = vec![T::default(); length];
    ask_for_huge_pages(values.as_ptr().addr(), size_of_val(&values[..]));
    values
}

/// An empty vector with room for `length` values if the system grants it, on huge pages.
pub fn room<T>(length: usize) -> Vec<T> {
    let mut values = Vec::<T>::new();
    if values.try_reserve_exact(length).is_ok() {
        ask_for_huge_pages(values.as_ptr().addr(), length * size_of::<T>());
    }
    values
}

/// [`Mat::zeros`], on huge pages if it is large.
pub fn matrix<T: Real>(rows: usize, columns: usize) -> Mat<T> {
    let mut matrix = Mat::<T>::with_capacity(rows, columns);
    ask_for_huge_pages(matrix.as_ptr().addr(), rows * columns * size_of::<T>());
    matrix.resize_with(rows, columns, |_, _| T::default());
    matrix
}

/// glibc hands large freed buffers back to the system, and faulting them in again can cost as much
/// as the work on them. Once it has seen one freed, it keeps up to twice that size for reuse.
pub(crate) fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(30 << 20)));
}

/// The first write to fresh memory stops at each page, which on pages of 4 kB takes longer than
/// the writing.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
fn ask_for_huge_pages(address: usize, bytes: usize) {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = address.next_multiple_of(HUGE_PAGE);
        let length = (address + bytes).saturating_sub(start) / HUGE_PAGE * HUGE_PAGE;
        if length > 0 {
            // SAFETY: this advice changes no content, and the system is free to refuse it.
            unsafe { libc::madvise(start as *mut _, length, libc::MADV_HUGEPAGE) };
        }
    }
}

/// `length` zeros in `buffer`, from the start of a cache line on, so that no vector spans two.
pub fn aligned<T: Real>(buffer: &mut Vec<T>, length: usize) -> &mut [T] {
    *buffer = vec![T::default(); length + LINE / size_of::<T>()];
    let start = buffer.as_ptr().addr().wrapping_neg() % LINE / size_of::<T>();
    &mut buffer[start..start + length]
}

/// A distance for rows of `width` values: an odd number of cache lines, which keeps the rows out
/// of each other's cache sets.
pub fn row_stride<T>(width: usize) -> usize {
    let line = LINE / size_of::<T>();
    (width.div_ceil(line) | 1) * line
}

/// Asks for `values` to be brought into the cache, without waiting for them.
#[inline(always)]
pub(crate) fn prefetch<T>(values: &[T]) {
    #[cfg(target_arch = "x86_64")]
    for line in 0..size_of_val(values).div_ceil(LINE) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        // SAFETY: every x86-64 processor has this instruction, and it reads nothing.
        unsafe {
            _mm_prefetch::<_MM_HINT_T1>(values.as_ptr().cast::<i8>().wrapping_add(line * LINE))
        };
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = values;
}
