//! From rows or images to blocks of features.

use fisherline_linalg::simd;
use serde::{Deserialize, Serialize};

use super::blocks::{Block, LANES};
use super::channels::{CHANNELS, DIRECTIONS, Grid};
use super::haar;
use super::input::Input;
use super::mask::Layout;
use super::settings::{Basis, BoostedSettings};
use super::warp::{Lattice, Plane, Warp, fill_missing};
use crate::preprocess::{Frame, LUMA};
use crate::{Error, Image, Result};

/// The most pixels of a frame, since every one is a feature or feeds one.
const MOST_PIXELS: usize = 256 * 256;

/// How a model reads its input.
#[derive(Clone, Debug)]
pub(super) enum Encoder {
    Table(Columns),
    Images(Pictures),
}

/// Brings each column of a table to mean 0 and variance 1.
#[derive(Clone, Debug)]
pub(super) struct Columns {
    pub centres: Vec<f64>,
    /// 0 for a constant column.
    pub scales: Vec<f64>,
}

impl Columns {
    /// Measures the given rows of a table, which have the given weights.
    pub fn measure(input: Input, rows: &[usize], weights: &[f32]) -> Self {
        let total: f64 = weights.iter().map(|&weight| f64::from(weight)).sum();
        let measure = |column: usize| {
            let values: Vec<f64> = rows.iter().map(|&row| input.value(row, column)).collect();
            // Working on a scale of about 1 keeps squares from overflowing or vanishing.
            let peak = values.iter().fold(f64::MIN_POSITIVE, |peak, value| value.abs().max(peak));
            let mean = |term: &dyn Fn(f64) -> f64| {
                let terms = values.iter().zip(weights);
                terms.map(|(value, &weight)| f64::from(weight) * term(value / peak)).sum::<f64>()
                    / total
            };
            let centre = mean(&|value| value);
            let spread = mean(&|value| (value - centre).powi(2)).sqrt();
            let varies = spread > 1e-13 && (spread * peak).is_normal();
            (centre * peak, if varies { (spread * peak).recip() } else { 0.0 })
        };
        let (centres, scales) = (0..input.columns().unwrap_or(0)).map(measure).unzip();
        Self { centres, scales }
    }

    /// The features of up to [`LANES`] rows.
    pub fn encode(&self, input: Input, rows: impl Iterator<Item = usize>) -> Block {
        let mut block = Block::zeros(self.centres.len());
        for (lane, row) in rows.enumerate() {
            for (column, feature) in block.iter_mut().enumerate() {
                let gap =
                    (input.value(row, column) - self.centres[column]).clamp(f64::MIN, f64::MAX);
                feature[lane] = (gap * self.scales[column]).clamp(-1e6, 1e6) as f32;
            }
        }
        block
    }
}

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
        let side: f32 = match basis {
            _ if paper => 24.0,
            Basis::Gradients => 50.0,
            Basis::Pixels | Basis::Haar => 32.0,
        };
        let factor = side / (frame.shape().pixels() as f32).sqrt();
        if settings.size.is_none() && factor < 1.0 && frame.shape().height > 1 {
            let reduce = |side: usize| (side as f32 * factor).round().max(2.0) as usize;
            let size = (reduce(frame.shape().width), reduce(frame.shape().height));
            frame = Frame::for_images(images, Some(size), settings.colour)?;
        }

        let shape = frame.shape();
        let grid = (basis == Basis::Gradients).then(|| {
            // Tiny images are enlarged, and large ones get larger cells.
            let side = (shape.pixels() as f32).sqrt();
            let zoom = (24.0 / side).max(1.0);
            let cell = (side / 12.0).round().clamp(2.0, 8.0) as usize;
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

    /// The features of up to [`LANES`] prepared images, each seen through its warp.
    pub fn encode(&self, views: &[(&[f32], Warp)]) -> Block {
        let shape = self.format.frame.shape();
        let canvas = |channel: usize| {
            let sample = |&(planes, warp): &(&[f32], Warp)| {
                let values = &planes[channel * shape.pixels()..][..shape.pixels()];
                self.lattice
                    .sample(Plane { values, width: shape.width, height: shape.height }, warp)
            };
            Block::interleave(&views.iter().map(sample).collect::<Vec<_>>())
        };
        let canvases: Vec<Block> = (0..shape.channels).map(canvas).collect();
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
            for row in block.chunks_mut(planes * grid.columns) {
                // The square root keeps one strong edge from drowning the rest.
                let edges = row[..DIRECTIONS * grid.columns].as_flattened_mut();
                edges.iter_mut().for_each(|edge| *edge = edge.sqrt());
            }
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

impl Encoder {
    pub fn features(&self) -> usize {
        match self {
            Self::Table(columns) => columns.centres.len(),
            Self::Images(pictures) => pictures.layout().features(),
        }
    }

    /// Fails unless `input` is of the kind that the model learnt from.
    pub fn check(&self, input: Input) -> Result<()> {
        let fault = match (self, input.columns()) {
            (Self::Images(_), None) => return Ok(()),
            (Self::Table(_), Some(given)) if given == self.features() => {
                return input.check_finite();
            }
            (Self::Table(_), Some(given)) => {
                format!(
                    "the input has {given} columns, but the model learnt from {}",
                    self.features()
                )
            }
            (Self::Table(_), None) => {
                "the input is images, but the model learnt from a table".into()
            }
            (Self::Images(_), _) => "the input is a table, but the model learnt from images".into(),
        };
        Err(Error::Input(fault))
    }

    /// The features of the samples of one block of a checked input.
    pub fn encode(&self, input: Input, block: usize) -> Result<Block> {
        let samples = block * LANES..input.samples().min((block + 1) * LANES);
        match (self, input) {
            (Self::Images(pictures), Input::Images(images)) => {
                let prepared = images[samples].iter().map(|image| pictures.prepare(image));
                let prepared = prepared.collect::<Result<Vec<_>>>()?;
                let views: Vec<_> =
                    prepared.iter().map(|planes| (&planes[..], pictures.whole())).collect();
                Ok(pictures.encode(&views))
            }
            (Self::Table(columns), _) => Ok(columns.encode(input, samples)),
            (Self::Images(_), _) => unreachable!("the input was checked"),
        }
    }
}
