//! Walks through matrices a block at a time, whatever their strides.

use std::ops::Range;

use faer::{MatMut, MatRef};

use crate::{Real, memory};

/// The processor foresees a long run, but not where the next begins. So this many values at the
/// start of a row are asked for in advance.
const PREFETCHED_VALUES: usize = 128;
const PREFETCHED_ROWS_AHEAD: usize = 12;

/// Cuts `range` into pieces of `length`; the last may be shorter.
pub fn ranges(range: Range<usize>, length: usize) -> impl Iterator<Item = Range<usize>> {
    let end = range.end;
    range.step_by(length).map(move |start| start..end.min(start.saturating_add(length)))
}

/// Cuts a matrix into bands of `length` rows, each with its place.
pub fn row_bands<T>(mut matrix: MatMut<T>, length: usize) -> Vec<(Range<usize>, MatMut<T>)> {
    let mut bands = Vec::new();
    for rows in ranges(0..matrix.nrows(), length) {
        let (band, rest) = matrix.split_at_row_mut(rows.len());
        bands.push((rows, band));
        matrix = rest;
    }
    bands
}

/// A row as a slice, if its values lie side by side.
#[inline(always)]
pub fn row_slice<T>(table: MatRef<'_, T>, row: usize) -> Option<&[T]> {
    table.row(row).try_as_row_major().map(|row| row.as_slice())
}

/// Shows `visit` the rows at `indices` as slices, each with its position in `indices`.
///
/// Rows that do not lie side by side are first gathered in `scratch`, so a few hundred at a time
/// suit the cache best.
#[inline(always)]
pub fn visit_rows<T: Real>(
    table: MatRef<T>,
    indices: &[usize],
    scratch: &mut Vec<T>,
    mut visit: impl FnMut(usize, &[T]),
) {
    let width = table.ncols();
    let in_place = table.col_stride() == 1;
    let stride = if in_place { 0 } else { gather(table, indices, scratch) };
    for (position, &row) in indices.iter().enumerate() {
        let later = indices.get(position + PREFETCHED_ROWS_AHEAD);
        if let Some(later) = later.and_then(|&later| row_slice(table, later)) {
            memory::prefetch(&later[..width.min(PREFETCHED_VALUES)]);
        }
        let own = row_slice(table, row);
        visit(position, own.unwrap_or_else(|| &scratch[position * stride..][..width]));
    }
}

/// Copies rows to `out` and returns the distance between them.
fn gather<T: Real>(table: MatRef<T>, indices: &[usize], out: &mut Vec<T>) -> usize {
    const GROUP: usize = 8;
    assert!(indices.iter().all(|&row| row < table.nrows()));
    let stride = memory::row_stride::<T>(table.ncols());
    out.resize(out.len().max(indices.len() * stride), T::default());
    for start in (0..table.ncols()).step_by(GROUP) {
        let columns: [usize; GROUP] = std::array::from_fn(|at| (start + at).min(table.ncols() - 1));
        for (out, &row) in out.chunks_exact_mut(stride).zip(indices) {
            // SAFETY: the row was checked above, and no column passes the last.
            let values = columns.map(|column| unsafe { *table.get_unchecked(row, column) });
            out[start..start + GROUP].copy_from_slice(&values);
        }
    }
    stride
}
