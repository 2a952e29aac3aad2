//! What the neighbourhood of a point looks like, in a way that changes little with the light.
//!
//! Eight bytes hold the square roots of the shares of gradient in eight directions. One more holds
//! brightness, weakly, and two hold colour.

use fisherline_linalg::simd;

use super::cells::{CELL, CELLS, Cells, Grid, PADDING, add_difference, cells_at};
use super::plane::Plane;
use crate::preprocess::{DIRECTIONS, split_gradient};

/// How far gradients are pooled, in pixels of the thumbnail.
const POOLING: usize = 3;
/// Gradients weaker than this are mostly noise, and are not scaled up to full strength.
const GRADIENT_FLOOR: f32 = 0.005;
/// The byte for a direction that has all of the gradient.
const DIRECTION_GAIN: f32 = 55.0;
const BRIGHTNESS_GAIN: f32 = 30.0;
const COLOUR_GAIN: f32 = 60.0;
/// Below this brightness colour is mostly noise.
const COLOUR_FLOOR: f32 = 0.15;

/// Pixels across and down.
pub(super) type Shift = (isize, isize);

/// The planes of bytes for every `step`-th row from `first` on.
fn describe(thumbnail: &[Plane], first: usize, step: usize) -> Vec<Vec<u8>> {
    let grey = grey(thumbnail);
    let pool = |plane: &Plane| plane.blurred_rows::<POOLING>(first, step);
    let (across, down) = grey.gradients();

    macro_rules! pooled {
        ($($direction:literal)*) => { [$(pool(&across.zip(&down, |x, y| split_gradient(x, y)[$direction]))),*] };
    }
    // Each direction is spelt out, so that the other seven are not computed with it.
    let directions: [Plane; DIRECTIONS] = pooled!(0 1 2 3 4 5 6 7);
    let mut total = directions[0].filled(GRADIENT_FLOOR);
    directions.iter().for_each(|direction| total.update(direction, |sum, part| sum + part));
    let scale = total.map(|total| DIRECTION_GAIN * DIRECTION_GAIN / total);

    let mut planes: Vec<Vec<u8>> = (directions.iter())
        .map(|direction| bytes(direction, &scale, |part, scale| (part * scale).sqrt()))
        .collect();
    let brightness = pool(&grey);
    planes.push(bytes(&brightness, &brightness, |value, _| BRIGHTNESS_GAIN * value));
    if let [red, _, blue] = thumbnail {
        planes.extend([red, blue].map(|channel| {
            bytes(&pool(channel), &brightness, |value, grey| {
                128.0 + COLOUR_GAIN * (value - grey) / (grey + COLOUR_FLOOR)
            })
        }));
    }
    planes
}

pub(super) fn grey(thumbnail: &[Plane]) -> Plane {
    let [red, green, blue] = thumbnail else { return thumbnail[0].clone() };
    let planes = [&red.values[..], &green.values, &blue.values].concat();
    Plane { values: crate::preprocess::with_channels(&planes, red.values.len(), 1), ..*red }
}

/// `function(left, right)`, rounded into 0 to 255.
#[inline(always)]
pub(super) fn bytes(left: &Plane, right: &Plane, function: impl Fn(f32, f32) -> f32) -> Vec<u8> {
    // Adding 2²³ leaves the rounded value in the low bits; unlike `as u8`, that vectorises.
    const ROUNDER: f32 = 8_388_608.0;
    let mut bytes = vec![0; left.values.len()];
    simd::dispatch(
        #[inline(always)]
        || {
            for ((byte, &left), &right) in bytes.iter_mut().zip(&left.values).zip(&right.values) {
                *byte = (function(left, right).clamp(0.0, 255.0) + ROUNDER).to_bits() as u8;
            }
        },
    );
    bytes
}

/// The descriptors at the centres of the cells.
#[derive(Clone, Debug)]
pub(super) struct Sparse(Vec<Cells>);

impl Sparse {
    pub fn new(grid: &Grid, thumbnail: &[Plane]) -> Self {
        let sample = |plane: Vec<u8>| {
            let mut cells = [0; CELLS];
            let rows = plane.as_chunks::<CELL>().0.chunks_exact(grid.columns);
            for (cells, row) in cells.chunks_mut(grid.stride()).zip(rows) {
                cells.iter_mut().zip(row).for_each(|(cell, pixels)| *cell = pixels[CELL / 2]);
            }
            cells
        };
        Self(describe(thumbnail, CELL / 2, CELL).into_iter().map(sample).collect())
    }
}

/// The descriptors at every pixel, sorted by their place within a cell, so that those at the
/// centres of the cells, under any shift up to [`Dense::REACH`], lie side by side.
#[derive(Clone, Debug)]
pub(super) struct Dense {
    /// plane × place in the cell × cells, with a border of one cell
    bytes: Vec<u8>,
    plane_length: usize,
    stride: usize,
}

impl Dense {
    pub const REACH: isize = (CELL + CELL / 2 - 1) as isize;

    pub fn new(grid: &Grid, thumbnail: &[Plane]) -> Self {
        let planes = describe(thumbnail, 0, 1);
        let (width, height, stride) = (thumbnail[0].width, thumbnail[0].height, grid.stride());
        let plane_length = CELLS + 2 * stride + 2;
        let mut bytes = vec![0; CELL * CELL * planes.len() * plane_length];
        // One row of each row of cells, with the border, as a word for each cell.
        let mut words = vec![0_u32; (grid.rows + PADDING) * stride];
        let places = bytes.chunks_exact_mut(CELL * plane_length);
        for ((plane, first), places) in
            planes.iter().flat_map(|of| (0..CELL).map(move |y| (of, y))).zip(places)
        {
            for (line, y) in words.chunks_exact_mut(stride).zip((first..).step_by(CELL)) {
                let row = &plane[y.saturating_sub(CELL).min(height - 1) * width..][..width];
                let ends = [row[0], row[width - 1]].map(|end| u32::from_le_bytes([end; CELL]));
                [line[0], line[stride - 1]] = ends;
                bytemuck::cast_slice_mut(&mut line[1..stride - 1]).copy_from_slice(row);
            }
            simd::dispatch(
                #[inline(always)]
                || {
                    for (place, out) in places.chunks_exact_mut(plane_length).enumerate() {
                        let byte = |word: u32| (u32::from_le(word) >> (8 * place)) as u8;
                        out.iter_mut().zip(&words).for_each(|(out, &word)| *out = byte(word));
                    }
                },
            );
        }
        Self { bytes, plane_length, stride }
    }

    /// The same as [`Sparse::new`] of this image, but for the padding.
    pub fn centres(&self) -> Sparse {
        let planes = self.bytes.len() / (CELL * CELL * self.plane_length);
        Sparse((0..planes).map(|index| *self.plane(index, (0, 0))).collect())
    }

    #[inline(always)]
    fn plane(&self, index: usize, (across, down): Shift) -> &Cells {
        let [x, y] = [across, down].map(|shift| (shift + Self::REACH + 1) as usize);
        let place = y % CELL * CELL + x % CELL;
        let start = (index * CELL * CELL + place) * self.plane_length;
        cells_at(&self.bytes, start + y / CELL * self.stride + x / CELL)
    }

    /// For each cell of `other`, the L1 distance to this image's descriptor `shift` away.
    #[inline(always)]
    pub fn cost(&self, other: &Sparse, shift: Shift) -> Cells {
        let mut cost = [0; CELLS];
        for (index, plane) in other.0.iter().enumerate() {
            add_difference(&mut cost, self.plane(index, shift), plane);
        }
        cost
    }

    /// Half the cost of each cell against its own negative: how much structure it has.
    pub fn structure(&self) -> Cells {
        let mut cost = [0; CELLS];
        for direction in 0..DIRECTIONS / 2 {
            let opposite = self.plane(direction + DIRECTIONS / 2, (0, 0));
            add_difference(&mut cost, self.plane(direction, (0, 0)), opposite);
        }
        cost
    }
}
