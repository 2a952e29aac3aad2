//! A grey image at every scale.

use fisherline_linalg::simd;

use crate::boost::channels::Grid;
use crate::boost::warp::{Lattice, Plane, Warp, fill_missing};
use crate::preprocess::{Frame, halve};
use crate::{Image, Result};

/// An image and its halvings. Scales in between are interpolated from the next finer one.
pub(super) struct Pyramid {
    /// Values, width and height.
    octaves: Vec<(Vec<f32>, usize, usize)>,
}

impl Pyramid {
    pub fn new(image: &Image, frame: &Frame) -> Result<Self> {
        let mut octaves = vec![(grey(image, frame)?, image.shape().width, image.shape().height)];
        while let Some((values, width, height)) = octaves.last()
            && *width.min(height) >= 16
        {
            octaves.push((halve(values, *width), width.div_ceil(2), height.div_ceil(2)));
        }
        Ok(Self { octaves })
    }

    /// The width and height of the image.
    pub fn size(&self) -> (usize, usize) {
        (self.octaves[0].1, self.octaves[0].2)
    }

    /// The octave to read in steps of `scale` pixels, and how far it is reduced.
    fn octave(&self, scale: f32) -> (Plane<'_>, f32) {
        let index = ((scale * 1.05).log2() as usize).min(self.octaves.len() - 1);
        let (values, width, height) = &self.octaves[index];
        (Plane { values, width: *width, height: *height }, (index as f32).exp2())
    }

    /// A small canvas seen through a warp.
    pub fn sample(&self, lattice: &Lattice, warp: Warp) -> Vec<f32> {
        let (plane, factor) = self.octave(warp.scale());
        lattice.sample(plane, warp.resized([factor.recip(); 2]))
    }

    /// The upright canvas of `grid` whose top left corner is at `origin` in the image, and whose
    /// pixels are `scale` pixels apart. It equals [`sample`](Self::sample), a row at a time.
    pub fn canvas(&self, grid: Grid, origin: [f32; 2], scale: f32) -> Vec<f32> {
        let (Plane { values, width, height }, factor) = self.octave(scale);
        let position =
            |axis: usize, pixel: usize| (origin[axis] + (pixel as f32 + 0.5) * scale) / factor;
        let columns: Vec<(i32, f32)> =
            grid.pixel_columns().map(|x| Plane::locate(position(0, x), width)).collect();
        let mut canvas = vec![0.0; grid.stride() * grid.size().1];
        let mut line = vec![0.0; width + 1];
        simd::dispatch(
            #[inline(always)]
            || {
                for (y, out) in canvas.chunks_mut(grid.stride()).enumerate() {
                    let (row, down) = Plane::locate(position(1, y), height);
                    let upper = &values[row as usize * width..][..width];
                    let lower = &values[(row as usize + 1).min(height - 1) * width..][..width];
                    for ((value, upper), lower) in line.iter_mut().zip(upper).zip(lower) {
                        *value = upper + down * (lower - upper);
                    }
                    for (out, &(column, across)) in out.iter_mut().zip(&columns) {
                        let pair = &line[column as usize..column as usize + 2];
                        *out = pair[0] + across * (pair[1] - pair[0]);
                    }
                }
            },
        );
        canvas
    }
}

/// The grey values of an image, on the scale of `frame`.
pub(super) fn grey(image: &Image, frame: &Frame) -> Result<Vec<f32>> {
    let mut values = frame.planes(image)?;
    if let Some(missing) = image.missing() {
        fill_missing(&mut values, missing);
    }
    Ok(values)
}
