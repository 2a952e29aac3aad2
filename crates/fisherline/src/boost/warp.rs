//! Reads an image through a shift, turn, zoom or mirror, and under light from one side.

use fisherline_linalg::simd;
use fisherline_linalg::vector::{larger, smaller};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::blocks::{Block, Lanes};

/// One channel of an image.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plane<'a> {
    pub values: &'a [f32],
    pub width: usize,
    pub height: usize,
}

impl Plane<'_> {
    /// The nearest pixel before a position, and how far past it the position is. Positions
    /// beyond the edges are reflected.
    #[inline(always)]
    pub fn locate(position: f32, side: usize) -> (i32, f32) {
        let reflected = side as f32 - (side as f32 - position.abs()).abs();
        let index = smaller(larger(reflected - 0.5, 0.0), (side - 1) as f32);
        // SAFETY: `index` is not NaN, and lies between 0 and the side of an image.
        let before: i32 = unsafe { index.to_int_unchecked() };
        (before, index - before as f32)
    }
}

/// Maps a canvas onto an image, in coordinates where pixel `i` reaches from `i` to `i + 1`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Warp {
    /// Where the middle of the canvas lands.
    pub centre: [f32; 2],
    /// The step in the image for one pixel to the right on the canvas.
    pub right: [f32; 2],
    /// The step for one pixel down.
    pub down: [f32; 2],
    /// The share by which the right and the lower edge of the canvas are brighter than its middle.
    pub shading: [f32; 2],
}

/// The most that a random warp changes, either way.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Jitter {
    /// In pixels of the canvas.
    pub shift: f32,
    /// In radians.
    pub turn: f32,
    /// As the logarithm of the factor.
    pub zoom: f32,
    /// The same, for the width against the height.
    pub stretch: f32,
    /// As a share of the brightness, at the edges.
    pub shade: f32,
}

impl Warp {
    /// A warp that only moves and scales.
    pub fn upright(centre: [f32; 2], step: [f32; 2]) -> Self {
        Self { centre, right: [step[0], 0.0], down: [0.0, step[1]], shading: [0.0; 2] }
    }

    pub fn mirrored(self) -> Self {
        Self { right: self.right.map(|step| -step), ..self }
    }

    pub fn jittered(self, jitter: Jitter, random: &mut ChaCha8Rng) -> Self {
        let mut draw = |most: f32| most * random.random_range(-1.0..1.0_f32);
        let step = |x: f32, y: f32| [0, 1].map(|axis| x * self.right[axis] + y * self.down[axis]);
        let shift = step(draw(jitter.shift), draw(jitter.shift));
        let (sine, cosine) = draw(jitter.turn).sin_cos();
        let (zoom, stretch) = (draw(jitter.zoom), draw(jitter.stretch) / 2.0);
        let (wide, tall) = ((zoom + stretch).exp(), (zoom - stretch).exp());
        Self {
            centre: [self.centre[0] + shift[0], self.centre[1] + shift[1]],
            right: step(wide * cosine, wide * sine),
            down: step(-tall * sine, tall * cosine),
            shading: [draw(jitter.shade), draw(jitter.shade)],
        }
    }

    /// The same warp of the image with its width and height multiplied by `factors`.
    pub fn resized(self, factors: [f32; 2]) -> Self {
        let resize = |[x, y]: [f32; 2]| [x * factors[0], y * factors[1]];
        Self {
            centre: resize(self.centre),
            right: resize(self.right),
            down: resize(self.down),
            ..self
        }
    }

    /// The pixels of the image for each pixel of the canvas.
    pub fn scale(self) -> f32 {
        (self.right[0] * self.down[1] - self.right[1] * self.down[0]).abs().sqrt()
    }

    #[inline(always)]
    fn position(&self, axis: usize, x: f32, y: f32) -> f32 {
        self.centre[axis] + x * self.right[axis] + y * self.down[axis]
    }
}

/// The points of a canvas in the order in which it stores them, measured from its middle.
#[derive(Clone, Debug)]
pub(crate) struct Lattice {
    xs: Vec<f32>,
    ys: Vec<f32>,
    /// Half of the width and the height.
    halves: [f32; 2],
}

impl Lattice {
    /// A canvas of `width` × `height` pixels, each row of which holds these pixel columns.
    pub fn new(
        (width, height): (usize, usize),
        columns: impl Iterator<Item = usize> + Clone,
    ) -> Self {
        let offset = |pixel: usize, side: usize| pixel as f32 + 0.5 - side as f32 / 2.0;
        let points = (0..height)
            .flat_map(|y| columns.clone().map(move |x| (offset(x, width), offset(y, height))));
        let (xs, ys) = points.unzip();
        Self { xs, ys, halves: [width as f32 / 2.0, height as f32 / 2.0] }
    }

    /// How far each point of the canvas lies outside an image of this size, in its pixels.
    pub fn distances(
        &self,
        (width, height): (usize, usize),
        warp: Warp,
    ) -> impl Iterator<Item = f32> {
        self.xs.iter().zip(&self.ys).map(move |(x, y)| {
            let beyond = |axis: usize, half: f32| (warp.position(axis, *x, *y) - half).abs() - half;
            larger(larger(beyond(0, width as f32 / 2.0), beyond(1, height as f32 / 2.0)), 0.0)
        })
    }

    /// The canvas, by bilinear interpolation. Beyond its edges the plane is reflected.
    pub fn sample(&self, Plane { values, width, height }: Plane, warp: Warp) -> Vec<f32> {
        let mut canvas = vec![0.0; self.xs.len()];
        self.sample_into(
            canvas.as_chunks_mut::<1>().0,
            values.as_chunks().0,
            (width, height),
            warp,
        );
        canvas
    }

    /// The same for a block of planes, all through one warp.
    pub fn sample_block(&self, planes: &[Lanes], size: (usize, usize), warp: Warp) -> Block {
        let mut canvases = Block::zeros(self.xs.len());
        self.sample_into(&mut canvases, planes, size, warp);
        canvases
    }

    fn sample_into<const N: usize>(
        &self,
        canvas: &mut [[f32; N]],
        values: &[[f32; N]],
        (width, height): (usize, usize),
        warp: Warp,
    ) {
        const BATCH: usize = 64;
        let last = values.len() - 1;
        let slopes = [0, 1].map(|axis| warp.shading[axis] / self.halves[axis]);
        simd::dispatch(
            #[inline(always)]
            || {
                let points = self.xs.chunks(BATCH).zip(self.ys.chunks(BATCH));
                for (out, (xs, ys)) in canvas.chunks_mut(BATCH).zip(points) {
                    let mut corners = [0_u32; BATCH];
                    let [mut across, mut down, mut light] = [[0.0; BATCH]; 3];
                    for point in 0..xs.len().min(ys.len()).min(BATCH) {
                        let column = Plane::locate(warp.position(0, xs[point], ys[point]), width);
                        let row = Plane::locate(warp.position(1, xs[point], ys[point]), height);
                        corners[point] = row.0 as u32 * width as u32 + column.0 as u32;
                        (across[point], down[point]) = (column.1, row.1);
                        light[point] = 1.0 + slopes[0] * xs[point] + slopes[1] * ys[point];
                    }
                    for (point, out) in out.iter_mut().take(BATCH).enumerate() {
                        // A neighbour past the last row or column has no weight.
                        let at = |step: usize| values[(corners[point] as usize + step).min(last)];
                        let upper = between(at(0), at(1), across[point]);
                        let lower = between(at(width), at(width + 1), across[point]);
                        *out = between([0.0; N], between(upper, lower, down[point]), light[point]);
                    }
                }
            },
        );
    }
}

#[inline(always)]
fn between<const N: usize>(mut start: [f32; N], end: [f32; N], share: f32) -> [f32; N] {
    for lane in 0..N {
        start[lane] += share * (end[lane] - start[lane]);
    }
    start
}

/// Gives missing pixels the mean of the others, which makes weaker edges than black does.
pub(crate) fn fill_missing(plane: &mut [f32], missing: &[bool]) {
    let present = missing.iter().filter(|&&missing| !missing).count();
    let sum: f32 =
        plane.iter().zip(missing).filter(|(_, missing)| !**missing).map(|(v, _)| v).sum();
    for (value, _) in plane.iter_mut().zip(missing).filter(|(_, missing)| **missing) {
        *value = sum / present.max(1) as f32;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_steps_copy_mirror_and_reflect_pixels() {
        let plane = Plane { values: &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], width: 3, height: 2 };
        let lattice = Lattice::new((3, 2), 0..3);
        let warp = Warp::upright([1.5, 1.0], [1.0, 1.0]);
        assert_eq!(lattice.sample(plane, warp), plane.values);
        assert_eq!(lattice.sample(plane, warp.mirrored()), [3.0, 2.0, 1.0, 6.0, 5.0, 4.0]);
        let shifted = Warp { centre: [3.5, 1.0], ..warp };
        assert_eq!(lattice.sample(plane, shifted), [3.0, 3.0, 2.0, 6.0, 6.0, 5.0]);
        let shaded = Warp { shading: [0.75, 0.0], ..warp };
        assert_eq!(lattice.sample(plane, shaded), [0.5, 2.0, 4.5, 2.0, 5.0, 9.0]);
    }
}
