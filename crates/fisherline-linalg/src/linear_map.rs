//! `(x − origin) · weights` for many rows, each to the same bits as if it came alone.

use std::ops::Range;

use faer::MatRef;
use pulp::{Arch, Simd, WithSimd};

use crate::blocks::{ranges, row_slice};
use crate::lanes::{self, LANES, Lanes};
use crate::tile::{DEPTH, Panels, ROWS, VECTORS, lanes, lanes_of};
use crate::{Real, memory, simd};

/// A number of rows that fills whole tiles and whole [`Lanes`].
const BAND: usize = 24;

/// A linear map about an origin, multiplied in `A` and summed in `f64`.
#[derive(Clone, Debug)]
pub struct LinearMap<A> {
    arch: Arch,
    origin: Vec<A>,
    /// The image of what rounding the origin to `A` lost, padded to whole vectors.
    offsets: Vec<f64>,
    outputs: usize,
    /// The weights of each run of [`DEPTH`] inputs.
    weights: Vec<Panels<A>>,
}

impl<A: Real> LinearMap<A> {
    /// Callers that cut tables into bands do best with multiples of this many rows.
    pub const BAND: usize = BAND;

    /// `weights` is inputs × outputs.
    pub fn new(origin: &[f64], weights: MatRef<A>) -> Self {
        struct Pack<'a, A>(MatRef<'a, A>);
        impl<A: Real> WithSimd for Pack<'_, A> {
            type Output = Panels<A>;

            #[inline(always)]
            fn with_simd<S: Simd>(self, _: S) -> Panels<A> {
                let mut panels = Panels::new();
                panels.pack::<S, A>(self.0, None);
                panels
            }
        }
        let (arch, outputs) = (simd::current(), weights.ncols());
        let rounded: Vec<A> = origin.iter().map(|&value| A::narrow(value)).collect();
        let mut offsets = vec![0.0; outputs.max(1).next_multiple_of(lanes_of::<A>(arch))];
        if A::SINGLE {
            for (offset, weights) in offsets.iter_mut().zip(weights.col_iter()) {
                let lost = rounded.iter().zip(origin).map(|(near, exact)| near.widen() - exact);
                *offset = lost.zip(weights.iter()).map(|(lost, by)| lost * by.widen()).sum();
            }
        }
        let runs = ranges(0..origin.len(), DEPTH);
        let weights = runs.map(|run| arch.dispatch(Pack(weights.get(run, ..)))).collect();
        Self { arch, origin: rounded, offsets, outputs, weights }
    }

    /// Shows `visit` the images of [`LANES`] rows at a time, in order, with the rows' numbers.
    ///
    /// `visit` must be an `#[inline(always)]` closure to be vectorised.
    pub fn apply<T: Real>(&self, rows: MatRef<T>, visit: impl FnMut(Range<usize>, &mut [Lanes])) {
        assert_eq!(rows.ncols(), self.origin.len());
        self.arch.dispatch(Apply { map: self, rows, visit });
    }
}

struct Apply<'a, A, T, Visit> {
    map: &'a LinearMap<A>,
    rows: MatRef<'a, T>,
    visit: Visit,
}

impl<A: Real, T: Real, Visit: FnMut(Range<usize>, &mut [Lanes])> WithSimd
    for Apply<'_, A, T, Visit>
{
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let LinearMap { origin, offsets, outputs, weights, .. } = self.map;
        let (lanes, stride) = (lanes::<A, S>(), offsets.len());
        let by_column = self.rows.row_stride() == 1 && self.rows.col_stride() != 1;
        // Long runs suit memory that lies by column; many outputs repay reusing their weights.
        let height =
            if by_column { 42 * BAND } else { stride.min(2 * BAND).next_multiple_of(BAND) };
        let height = height.min(self.rows.nrows()).max(1);
        let depth = memory::row_stride::<A>(DEPTH.min(origin.len()));
        let (row_step, step) = if by_column { (1, height) } else { (depth, 1) };
        let mut buffers = (Vec::new(), Vec::new());
        let centred = memory::aligned::<A>(&mut buffers.0, height * depth);
        let images = memory::aligned::<f64>(&mut buffers.1, height * stride);
        let mut columns = vec![Lanes::default(); *outputs];

        for block in ranges(0..self.rows.nrows(), height) {
            images.fill(0.0);
            for (run, weights) in ranges(0..origin.len(), DEPTH).zip(weights) {
                let values = self.rows.get(block.clone(), run.clone());
                if by_column {
                    centre_columns(values, &origin[run], centred, height);
                } else {
                    let next = block.end..(block.end + height).min(self.rows.nrows());
                    let next = self.rows.get(next, run.clone());
                    centre_rows(values, next, &origin[run], centred, depth);
                }
                for panels in ranges(0..outputs.div_ceil(lanes), VECTORS) {
                    let mut row = 0;
                    // The tallest tile that fits; one panel needs eight rows to hide latency.
                    macro_rules! tiles {
                        ($count:expr) => {
                            for _ in 0..(block.len() - row) / $count {
                                let mut left: [&[A]; $count] = [&[]; $count];
                                for (at, left) in left.iter_mut().enumerate() {
                                    *left = &centred[(row + at) * row_step..];
                                }
                                let out = &mut images[row * stride + panels.start * lanes..];
                                let panels = (panels.start, panels.len());
                                weights.multiply(simd, (left, step), panels, (out, stride));
                                row += $count;
                            }
                        };
                    }
                    if panels.len() == 1 {
                        tiles!(LANES);
                    }
                    tiles!(ROWS);
                    tiles!(1);
                }
            }
            let groups = images[..block.len() * stride].chunks(LANES * stride);
            for (rows, images) in ranges(block, LANES).zip(groups) {
                lanes::read(images, stride, offsets, &mut columns);
                (self.visit)(rows, &mut columns);
            }
        }
    }
}

/// Also asks for the `next` rows, which then arrive while these are multiplied.
#[inline(always)]
fn centre_rows<T: Real, A: Real>(
    values: MatRef<T>,
    next: MatRef<T>,
    origin: &[A],
    out: &mut [A],
    stride: usize,
) {
    for (row, out) in out.chunks_exact_mut(stride).take(values.nrows()).enumerate() {
        if row < next.nrows() {
            memory::prefetch(row_slice(next, row).unwrap_or_default());
        }
        let pairs = out.iter_mut().zip(origin);
        if let Some(values) = row_slice(values, row) {
            for ((out, &origin), value) in pairs.zip(values) {
                *out = A::narrow(value.widen()) - origin;
            }
        } else {
            for ((out, &origin), value) in pairs.zip(values.row(row).iter()) {
                *out = A::narrow(value.widen()) - origin;
            }
        }
    }
}

#[inline(always)]
fn centre_columns<T: Real, A: Real>(values: MatRef<T>, origin: &[A], out: &mut [A], stride: usize) {
    for (column, (out, &origin)) in out.chunks_exact_mut(stride).zip(origin).enumerate() {
        let values = row_slice(values.transpose(), column).expect("the table lies by column");
        for (out, value) in out.iter_mut().zip(values) {
            *out = A::narrow(value.widen()) - origin;
        }
    }
}

#[cfg(test)]
mod tests {
    use faer::Mat;

    use super::*;

    #[test]
    fn a_row_has_the_same_image_alone_and_in_a_table_of_either_order() {
        for (inputs, outputs) in [(1, 1), (7, 5), (300, 29)] {
            let rows = Mat::from_fn(77, inputs, |row, at| ((row * 7 + at * at) as f32).sin());
            let weights = Mat::from_fn(inputs, outputs, |row, at| ((row + 3 * at) as f32).cos());
            let origin: Vec<f64> = (0..inputs).map(|at| 0.1 * (at % 5) as f64).collect();
            for level in simd::levels() {
                let map = level.pin(|| LinearMap::new(&origin, weights.as_ref()));
                let images = |rows: MatRef<f32>| {
                    let mut all = vec![0.0; rows.nrows() * outputs];
                    map.apply(rows, |rows, images| {
                        let out = &mut all[rows.start * outputs..rows.end * outputs];
                        lanes::write(images, out, |value| value);
                    });
                    all
                };
                let together = images(rows.as_ref());
                let alone: Vec<f64> = (0..77).flat_map(|at| images(rows.subrows(at, 1))).collect();
                assert_eq!(together, alone);
                assert_eq!(together, images(rows.transpose().to_owned().transpose()));
                let term = |at| (rows[(76, at)].widen() - origin[at]) * weights[(at, 0)].widen();
                let expected: f64 = (0..inputs).map(term).sum();
                assert!((together[76 * outputs] - expected).abs() < 1e-4, "{}", level.name);
            }
        }
    }
}
