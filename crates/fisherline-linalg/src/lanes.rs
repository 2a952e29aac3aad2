//! Work on several rows at once, one in each lane of a vector, however short the rows are.
//!
//! No lane depends on another. The functions are vectorised where they are inlined into a kernel.

use std::array::from_fn;

use crate::vector::exp_of_negative;

/// How many rows are taken together.
pub const LANES: usize = 8;

/// One column of [`LANES`] rows.
pub type Lanes = [f64; LANES];

/// `combine` for each lane.
#[inline(always)]
pub fn zip(left: Lanes, right: Lanes, combine: impl Fn(f64, f64) -> f64) -> Lanes {
    let mut out = left;
    for lane in 0..LANES {
        out[lane] = combine(left[lane], right[lane]);
    }
    out
}

/// Replaces each value by `combine(value, own)`, with its row's `own`.
#[inline(always)]
pub fn combine(columns: &mut [Lanes], own: Lanes, combine: impl Fn(f64, f64) -> f64) {
    for column in columns {
        *column = zip(*column, own, &combine);
        keep_steps_apart();
    }
}

/// Adds each column's own amount to all of its values.
#[inline(always)]
pub fn add_to_columns(columns: &mut [Lanes], amounts: &[f64]) {
    for (column, &amount) in columns.iter_mut().zip(amounts) {
        *column = zip(*column, [amount; LANES], |value, amount| value + amount);
        keep_steps_apart();
    }
}

/// Keeps the compiler from vectorising across the steps of a loop, with slow scattered accesses.
#[inline(always)]
pub fn keep_steps_apart() {
    std::hint::black_box(());
}

/// The largest value of each row, and the first column that has it.
#[inline(always)]
pub fn largest(columns: &[Lanes]) -> (Lanes, Lanes) {
    let (mut largest, mut position, mut at) = ([f64::NEG_INFINITY; LANES], [0.0; LANES], 0.0);
    for column in columns {
        for lane in 0..LANES {
            let is_larger = column[lane] > largest[lane];
            position[lane] = std::hint::select_unpredictable(is_larger, at, position[lane]);
            largest[lane] = std::hint::select_unpredictable(is_larger, column[lane], largest[lane]);
        }
        at += 1.0;
    }
    (largest, position)
}

/// Replaces each value, of which none is positive, by its exponential, and returns each row's sum.
#[inline(always)]
pub fn exponentiate(columns: &mut [Lanes]) -> Lanes {
    // One flat loop: the compiler does not reliably vectorise the exponential lane by lane.
    columns.as_flattened_mut().iter_mut().for_each(|value| *value = exp_of_negative(*value));
    let mut sums = [0.0; LANES];
    for &column in &*columns {
        sums = zip(sums, column, |sum, term| sum + term);
    }
    sums
}

/// [`exponentiate`] without changing the values.
#[inline(always)]
pub fn sum_exponentials(columns: &[Lanes]) -> Lanes {
    exponentiate(&mut columns.to_vec())
}

/// Reads the rows of `table`, which are `stride` apart, plus `offsets`. If there are too few, the
/// last stands in for the others.
#[inline(always)]
pub(crate) fn read(table: &[f64], stride: usize, offsets: &[f64], columns: &mut [Lanes]) {
    assert!(columns.len() <= stride && stride <= table.len());
    let last = table.len() / stride - 1;
    let starts: [usize; LANES] = from_fn(|lane| lane.min(last) * stride);
    for (at, (column, &offset)) in columns.iter_mut().zip(offsets).enumerate() {
        // SAFETY: each start is that of a whole row, which is no shorter than `columns`.
        let values = from_fn(|lane| unsafe { *table.get_unchecked(starts[lane] + at) });
        *column = zip(values, [offset; LANES], |value, offset| value + offset);
        keep_steps_apart();
    }
}

/// Writes as many rows as `out` has room for, one after another.
#[inline(always)]
pub fn write<R>(columns: &[Lanes], out: &mut [R], convert: impl Fn(f64) -> R) {
    for (at, column) in columns.iter().enumerate() {
        for (lane, &value) in column.iter().enumerate() {
            if let Some(out) = out.get_mut(lane * columns.len() + at) {
                *out = convert(value);
            }
        }
        keep_steps_apart();
    }
}
