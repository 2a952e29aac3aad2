//! From images to blocks of features: gradient channels, pixels or Haar coefficients.

use fisherline_linalg::simd;
use serde::{Deserialize, Serialize};

use super::blocks::{Block, LANES};
use super::channels::{CHANNELS, Grid};
use super::haar;
use super::mask::Layout;
use super::settings::{Basis, BoostedSettings};
use super::warp::{Lattice, Warp, fill_missing};
use crate::preprocess::{Frame, LUMA};
use crate::{Error, Image, Result};

/// The most pixels of a frame, since every one is a feature or feeds one.
const MOST_PIXELS: usize = 256 * 256;

/// Images are reduced to the area of a square of this side, unless a size is asked for.
const GRADIENT_SIDE: f32 = 64.0;
const PIXEL_SIDE: f32 = 32.0;
const PAPER_SIDE: f32 = 24.0;
/// Smaller images are enlarged to this side before their gradients are taken.
const SMALLEST_SIDE: f32 = 30.0;
/// Cells grow with the frame, so that a side has about this many.
const CELLS: f32 = 21.0;

/// What a saved model says of its images.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct PictureFormat {
    pub frame: Frame,
    pub basis: Basis,
    /// The cells of [`Basis::Gradients`], whose canvas covers the frame.
    pub grid: Option<Grid>,
}

/// Brings images to a frame and works out their features.
#[derive(Clone, Debug)]
pub(super) struct Pictures {
    pub format: PictureFormat,
    lattice: Lattice,
}

impl Pictures {
    pub fn for_images(images: &[Image], settings: &BoostedSettings) -> Result<Self> {
        let paper = settings.is_paper();
        let basis = settings.basis.unwrap_or(if paper { Basis::Pixels } else { Basis::Gradients });
        let mut frame = Frame::for_images(images, settings.size, settings.colour)?;
        let side = match basis {
            _ if paper => PAPER_SIDE,
            Basis::Gradients => GRADIENT_SIDE,
            Basis::Pixels | Basis::Haar => PIXEL_SIDE,
        };
        let factor = side / (frame.shape().pixels() as f32).sqrt();
        if settings.size.is_none() && factor < 1.0 && frame.shape().height > 1 {
            let reduce = |side: usize| (side as f32 * factor).round().max(2.0) as usize;
            let size = (reduce(frame.shape().width), reduce(frame.shape().height));
            frame = Frame::for_images(images, Some(size), settings.colour)?;
        }

        let shape = frame.shape();
        let grid = (basis == Basis::Gradients).then(|| {
            let side = (shape.pixels() as f32).sqrt();
            let zoom = (SMALLEST_SIDE / side).max(1.0);
            let cell = (side / CELLS).round().clamp(2.0, 8.0) as usize;
            Grid::covering(zoom * shape.width as f32, zoom * shape.height as f32, cell)
        });
        Self::new(PictureFormat { frame, basis, grid })
    }

    pub fn new(format: PictureFormat) -> Result<Self> {
        let shape = format.frame.shape();
        let fits = shape.pixels() <= MOST_PIXELS && shape.width.max(shape.height) <= 1024;
        let limit = "must be at most 65,536 pixels, and 1,024 a side, for a boosted model";
        Error::check_setting(fits, "size", limit)?;
        let sound = |grid: Grid| {
            let cells = 1..=512;
            (cells.contains(&grid.columns) && cells.contains(&grid.rows))
                && (2..=8).contains(&grid.cell)
                && grid.size().0 * grid.size().1 <= 2 * MOST_PIXELS
        };
        let suits = format.grid.map_or(format.basis != Basis::Gradients, |grid| {
            format.basis == Basis::Gradients && sound(grid)
        });
        Error::check_state(suits, "the grid of cells does not suit the basis")?;
        let lattice = match format.grid {
            Some(grid) => Lattice::new(grid.size(), grid.pixel_columns()),
            None => Lattice::new((shape.width, shape.height), 0..shape.width),
        };
        Ok(Self { format, lattice })
    }

    pub fn layout(&self) -> Layout {
        let shape = self.format.frame.shape();
        let size = (shape.width, shape.height);
        match (self.format.grid, self.format.basis) {
            (Some(grid), _) => {
                Layout::even(grid.columns, grid.rows, CHANNELS + shape.channels, size)
            }
            (None, Basis::Haar) => Layout::haar(shape.width, shape.height, shape.channels),
            (None, _) => Layout::even(shape.width, shape.height, shape.channels, size),
        }
    }

    /// The size of the canvas onto which images are warped.
    pub fn canvas_size(&self) -> (usize, usize) {
        let shape = self.format.frame.shape();
        self.format.grid.map_or((shape.width, shape.height), Grid::size)
    }

    /// The warp that shows the whole frame.
    pub fn whole(&self) -> Warp {
        let (shape, canvas) = (self.format.frame.shape(), self.canvas_size());
        let (width, height) = (shape.width as f32, shape.height as f32);
        Warp::upright(
            [width / 2.0, height / 2.0],
            [width / canvas.0 as f32, height / canvas.1 as f32],
        )
    }

    /// The planes of an image in the frame.
    pub fn prepare(&self, image: &Image) -> Result<Vec<f32>> {
        let mut prepared = self.format.frame.prepare(image)?;
        if let Some(missing) = &prepared.missing {
            prepared
                .values
                .chunks_mut(missing.len())
                .for_each(|plane| fill_missing(plane, missing));
        }
        Ok(prepared.values)
    }

    /// The features of up to [`LANES`] prepared images, seen through a warp.
    pub fn encode(&self, prepared: &[impl AsRef<[f32]>], warp: Warp) -> Block {
        let shape = self.format.frame.shape();
        let canvas = |planes| self.lattice.sample_block(planes, (shape.width, shape.height), warp);
        let canvases: Vec<Block> =
            Block::interleave(prepared).chunks(shape.pixels()).map(canvas).collect();
        if let Some(grid) = self.format.grid {
            return gradients(grid, &canvases);
        }
        let mut block = standardised(&canvases, shape.width);
        if self.format.basis == Basis::Haar {
            haar::transform(&mut block, shape.width, shape.channels);
        }
        block
    }
}

/// The gradient channels of the grey image, and each cell's mean in each colour.
fn gradients(grid: Grid, canvases: &[Block]) -> Block {
    let planes = CHANNELS + canvases.len();
    let mut block = Block::zeros(grid.rows * planes * grid.columns);
    let mixed;
    let grey = match canvases {
        [red, green, blue] => {
            let colours =
                red.as_flattened().iter().zip(green.as_flattened()).zip(blue.as_flattened());
            mixed = colours
                .map(|((r, g), b)| LUMA[0] * r + LUMA[1] * g + LUMA[2] * b)
                .collect::<Vec<_>>();
            &mixed
        }
        _ => canvases[0].as_flattened(),
    };
    grid.channels(grey, LANES, planes, block.as_flattened_mut());

    let (run, share) = (grid.columns * LANES, 1.0 / (grid.cell * grid.cell) as f32);
    simd::dispatch(
        #[inline(always)]
        || {
            for (colour, canvas) in canvases.iter().enumerate() {
                for y in 0..grid.rows * grid.cell {
                    let line = (y / grid.cell * planes + CHANNELS + colour) * grid.columns;
                    let means = &mut block[line..].as_flattened_mut()[..run];
                    for x in 1..=grid.cell {
                        let pixels =
                            canvas[(y + 1) * grid.stride() + grid.place(x)..].as_flattened();
                        means
                            .iter_mut()
                            .zip(pixels)
                            .for_each(|(mean, pixel)| *mean += share * pixel);
                    }
                }
            }
        },
    );
    block
}

/// The pixels as rows × colours × columns, with mean 0 and variance 1 in each image.
fn standardised(canvases: &[Block], width: usize) -> Block {
    /// Keeps the noise of a flat image from being amplified: one grey level, squared.
    const LEAST_VARIANCE: f32 = 1.0 / (255.0 * 255.0);
    let mut block = Block::zeros(canvases.len() * canvases[0].len());
    for (line, pixels) in block.chunks_mut(width).enumerate() {
        pixels.copy_from_slice(
            &canvases[line % canvases.len()][line / canvases.len() * width..][..width],
        );
    }
    let share = (block.len() as f32).recip();
    let (mut mean, mut variance) = ([0.0; LANES], [LEAST_VARIANCE; LANES]);
    for pixel in block.iter() {
        (0..LANES).for_each(|lane| mean[lane] += share * pixel[lane]);
    }
    for pixel in block.iter() {
        (0..LANES).for_each(|lane| variance[lane] += share * (pixel[lane] - mean[lane]).powi(2));
    }
    let gain = variance.map(|variance| variance.sqrt().recip());
    for pixel in block.iter_mut() {
        (0..LANES).for_each(|lane| pixel[lane] = (pixel[lane] - mean[lane]) * gain[lane]);
    }
    block
}
