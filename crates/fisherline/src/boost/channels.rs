//! Gradient channels: for each cell of a grid, how strong the edges are in eight directions.
//!
//! One kernel serves a block of small images side by side and one large image. It reads a
//! *canvas*: the grid's pixels and one more all round. A row of a canvas holds the first pixel of
//! every cell, then the second, and so on, which makes every load contiguous.

use std::array::from_fn;

use fisherline_linalg::simd;
use serde::{Deserialize, Serialize};

use crate::preprocess::{DIRECTIONS, split_gradient};

/// The directions, and the cell's brightness against that of its neighbours.
pub(crate) const CHANNELS: usize = DIRECTIONS + 1;
/// Edges are measured against those around them plus this, with white at 1, so that noise in a
/// flat region stays small.
const FAINT: f32 = 0.01;
/// How many cells away a pixel can still change a cell's channels.
pub(crate) const REACH: usize = 2;
/// A row of cells, times its lanes, must be a multiple of this.
pub(crate) const RUN: usize = 16;

/// Square cells, in columns and rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Grid {
    pub columns: usize,
    pub rows: usize,
    /// The side of a cell in pixels; at least 2.
    pub cell: usize,
}

impl Grid {
    /// The grid whose canvas is nearest to this size.
    pub fn covering(width: f32, height: f32, cell: usize) -> Self {
        let cells = |side: f32| ((side - 2.0) / cell as f32).round().max(1.0) as usize;
        Self { columns: cells(width), rows: cells(height), cell }
    }

    /// The width and height of the canvas in pixels.
    pub fn size(self) -> (usize, usize) {
        (self.columns * self.cell + 2, self.rows * self.cell + 2)
    }

    /// The pixel column that each place in a row of the canvas holds.
    pub fn pixel_columns(self) -> impl Iterator<Item = usize> + Clone {
        let Self { columns, cell, .. } = self;
        (0..cell).flat_map(move |phase| (0..=columns).map(move |column| column * cell + phase))
    }

    /// The places in a row of the canvas.
    pub fn stride(self) -> usize {
        (self.columns + 1) * self.cell
    }

    /// Writes the channels of `lanes` interleaved canvases to `out`, as
    /// rows × `planes` × columns × lanes. Planes past [`CHANNELS`] are only smoothed.
    pub fn channels(self, canvas: &[f32], lanes: usize, planes: usize, out: &mut [f32]) {
        let run = self.columns * lanes;
        assert!(run.is_multiple_of(RUN) && out.len() == self.rows * planes * run);
        simd::dispatch(
            #[inline(always)]
            || {
                // rows × (edge strength, brightness) × run
                let mut context = vec![0.0; self.rows * 2 * run];
                let rows = out.chunks_mut(planes * run).zip(context.chunks_mut(2 * run));
                for (row, (out, context)) in rows.enumerate() {
                    self.pool_edges(canvas, lanes, row, out, context);
                }
                blur(&mut context, 2, run, lanes);
                for (out, context) in out.chunks_mut(planes * run).zip(context.chunks_mut(2 * run))
                {
                    let (gain, brightness) = context.split_at_mut(run);
                    gain.iter_mut().for_each(|gain| *gain = 1.0 / (*gain + FAINT));
                    let (edges, contrast) = out.split_at_mut(DIRECTIONS * run);
                    for edges in edges.chunks_mut(run) {
                        for (edge, gain) in edges.iter_mut().zip(&*gain) {
                            *edge *= gain;
                        }
                    }
                    for ((value, gain), around) in contrast.iter_mut().zip(&*gain).zip(brightness) {
                        *value = (*value - *around) * gain;
                    }
                }
                // Smoothing lets a feature respond to an edge that has moved by part of a cell.
                blur(out, planes, run, lanes);
                for row in out.chunks_mut(planes * run) {
                    // The square root keeps one strong edge from drowning the rest.
                    row[..DIRECTIONS * run].iter_mut().for_each(|edge| *edge = edge.sqrt());
                }
            },
        );
    }

    /// The mean edges and brightness of one row of cells.
    #[inline(always)]
    fn pool_edges(
        self,
        canvas: &[f32],
        lanes: usize,
        row: usize,
        out: &mut [f32],
        context: &mut [f32],
    ) {
        let run = self.columns * lanes;
        let (stride, share) = (self.stride() * lanes, 1.0 / (self.cell * self.cell) as f32);
        let places: Vec<usize> = (0..self.cell + 2).map(|x| self.place(x) * lanes).collect();
        for start in (0..run).step_by(RUN) {
            let mut sums = [[0.0_f32; RUN]; CHANNELS];
            for y in row * self.cell + 1..(row + 1) * self.cell + 1 {
                for around in places.windows(3) {
                    let at = |y: usize, place: usize| &canvas[y * stride + place + start..][..RUN];
                    let (left, centre) = (at(y, around[0]), at(y, around[1]));
                    let right = at(y, around[2]);
                    let (above, below) = (at(y - 1, around[1]), at(y + 1, around[1]));
                    for lane in 0..RUN {
                        let edges =
                            split_gradient(right[lane] - left[lane], below[lane] - above[lane]);
                        for direction in 0..DIRECTIONS {
                            sums[direction][lane] += edges[direction];
                        }
                        sums[DIRECTIONS][lane] += centre[lane];
                    }
                }
            }
            let mut strength = [0.0; RUN];
            for (channel, sums) in sums.iter().enumerate() {
                let means: [f32; RUN] = from_fn(|lane| sums[lane] * share);
                out[channel * run + start..][..RUN].copy_from_slice(&means);
                if channel < DIRECTIONS {
                    strength = from_fn(|lane| strength[lane] + means[lane]);
                } else {
                    context[run + start..][..RUN].copy_from_slice(&means);
                }
            }
            context[start..][..RUN].copy_from_slice(&strength);
        }
    }

    /// Where pixel column `x` is in a row of the canvas.
    #[inline(always)]
    pub fn place(self, x: usize) -> usize {
        x % self.cell * (self.columns + 1) + x / self.cell
    }
}

/// Filters rows × `planes` × `run` values with [1 2 1] / 4 both ways, repeating the edges.
#[inline(always)]
fn blur(values: &mut [f32], planes: usize, run: usize, lanes: usize) {
    #[inline(always)]
    fn mix(out: &mut [f32], before: &[f32], at: &[f32], after: &[f32]) {
        for (((out, before), at), after) in out.iter_mut().zip(before).zip(at).zip(after) {
            *out = 0.25 * (before + after) + 0.5 * at;
        }
    }
    let (stride, total) = (planes * run, values.len());
    let mut above = values[..stride].to_vec();
    let mut line = vec![0.0; run + 2 * lanes];
    for start in (0..total).step_by(run) {
        let above = &mut above[start % stride..][..run];
        let below = if start + stride < total { start + stride } else { start };
        mix(&mut line[lanes..], above, &values[start..][..run], &values[below..]);
        above.copy_from_slice(&values[start..][..run]);
        line.copy_within(lanes..2 * lanes, 0);
        line.copy_within(run..run + lanes, run + lanes);
        mix(&mut values[start..][..run], &line, &line[lanes..], &line[2 * lanes..]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_agrees_with_the_scalar_code() {
        let grid = Grid { columns: 16, rows: 5, cell: 3 };
        let canvas: Vec<f32> =
            (0..grid.stride() * grid.size().1).map(|i| ((i * i) as f32).sin()).collect();
        let run = || {
            let mut out = vec![0.0; 16 * 5 * CHANNELS];
            grid.channels(&canvas, 1, CHANNELS, &mut out);
            out
        };
        for level in simd::levels() {
            assert_eq!(level.pin(run), simd::levels()[0].pin(run), "{}", level.name);
        }
    }
}
