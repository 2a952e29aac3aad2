//! The window through which a detector sees an object, and the places where it can stand.

use super::Rectangle;
use super::pyramid::Pyramid;
use crate::boost::blocks::{Block, LANES};
use crate::boost::channels::{CHANNELS, Grid, REACH};
use crate::boost::mask::Layout;
use crate::boost::warp::{Lattice, Warp};
use crate::{Error, Image, Result};

/// The side of a cell, which is also the step of a scan, in pixels of the window.
pub(super) const CELL: usize = 2;

/// The most pixels that a window has, unless its size is chosen.
const USUAL_AREA: f32 = 900.0;

/// Where a window stands in an image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Place {
    pub centre: [f32; 2],
    /// Pixels of the image for each pixel of the window.
    pub scale: f32,
}

impl Place {
    pub fn warp(self) -> Warp {
        Warp::upright(self.centre, [self.scale; 2])
    }
}

#[derive(Clone, Debug)]
pub(super) struct Window {
    /// The object's width and height, which need not be whole.
    pub size: [f32; 2],
    pub grid: Grid,
    /// The canvas of the grid and of the cells around it that its channels depend on.
    pub lattice: Lattice,
}

impl Window {
    pub fn new(size: [f32; 2]) -> Result<Self> {
        let fits =
            size.iter().all(|side| (8.0..=256.0).contains(side)) && size[0] * size[1] <= 4096.0;
        let limits = "must have sides of 8 to 256 pixels, and at most 4,096 pixels in all";
        Error::check_setting(fits, "window", limits)?;
        let grid = Grid::covering(size[0], size[1], CELL);
        let lattice = Lattice::new(surround(grid).size(), surround(grid).pixel_columns());
        Ok(Self { size, grid, lattice })
    }

    /// The median shape of the crops, at their median size or the usual one if that is less.
    pub fn for_crops(crops: &[Image]) -> Result<Self> {
        let median = |measure: fn(f32, f32) -> f32| {
            let shapes = crops.iter().map(Image::shape);
            let mut values: Vec<f32> =
                shapes.map(|shape| measure(shape.width as f32, shape.height as f32)).collect();
            *values.select_nth_unstable_by(crops.len() / 2, f32::total_cmp).1
        };
        let aspect = median(|width, height| width / height).clamp(1.0 / 30.0, 30.0);
        let area = median(|width, height| width * height).clamp(256.0, USUAL_AREA);
        let size = [(area * aspect).sqrt(), (area / aspect).sqrt()];
        let zoom = (8.0 / size[0].min(size[1])).max(1.0);
        Self::new(size.map(|side| (side * zoom).max(8.0)))
    }

    pub fn shorter_side(&self) -> f32 {
        self.size[0].min(self.size[1])
    }

    /// The scale at which the window just fits in an image.
    pub fn largest_scale(&self, (width, height): (usize, usize)) -> f32 {
        (width as f32 / self.size[0]).min(height as f32 / self.size[1])
    }

    pub fn layout(&self) -> Layout {
        let Grid { columns, rows, .. } = self.grid;
        Layout::even(columns, rows, CHANNELS, (columns * CELL, rows * CELL))
    }

    pub fn rectangle(&self, Place { centre, scale }: Place) -> Rectangle {
        let [width, height] = self.size.map(|side| side * scale);
        Rectangle { x: centre[0] - width / 2.0, y: centre[1] - height / 2.0, width, height }
    }

    /// The window that has the middle and the area of a crop.
    pub fn on_crop(&self, (width, height): (usize, usize)) -> Place {
        let scale = (width as f32 * height as f32 / (self.size[0] * self.size[1])).sqrt();
        Place { centre: [width as f32 / 2.0, height as f32 / 2.0], scale }
    }

    /// The pixels that the window's features depend on.
    pub fn canvas(&self, pyramid: &Pyramid, warp: Warp) -> Vec<f32> {
        pyramid.sample(&self.lattice, warp)
    }

    /// The features of up to [`LANES`] canvases: what a scan sees at the same places.
    pub fn encode(&self, canvases: &[Vec<f32>]) -> Block {
        let (inner, outer) = (self.grid, surround(self.grid));
        let mut all = Block::zeros(outer.rows * CHANNELS * outer.columns);
        outer.channels(
            Block::interleave(canvases).as_flattened(),
            LANES,
            CHANNELS,
            all.as_flattened_mut(),
        );
        let mut block = Block::zeros(inner.rows * CHANNELS * inner.columns);
        let lines = all.chunks(outer.columns).skip(REACH * CHANNELS);
        for (out, line) in block.chunks_mut(inner.columns).zip(lines) {
            out.copy_from_slice(&line[REACH..][..inner.columns]);
        }
        block
    }
}

fn surround(grid: Grid) -> Grid {
    Grid { columns: grid.columns + 2 * REACH, rows: grid.rows + 2 * REACH, ..grid }
}
