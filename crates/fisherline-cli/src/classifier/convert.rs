//! Images as rows for an exact model, and rows as images for a robust one.

use anyhow::Result;
use fisherline::linalg::MatRef;
use fisherline::preprocess::Frame;
use fisherline::{Image, Shape};
use fisherline_io::image_rows;

/// Images in a frame, flattened.
pub struct PixelRows {
    values: Vec<f32>,
    width: usize,
}

impl PixelRows {
    pub fn new(frame: &Frame, images: &[Image]) -> Result<Self> {
        Ok(Self { values: image_rows(frame, images)?, width: frame.shape().samples() })
    }

    pub fn rows(&self) -> MatRef<'_, f32> {
        MatRef::from_row_major_slice(&self.values, self.values.len() / self.width, self.width)
    }
}

/// Each row as an image one pixel high.
pub fn strips(rows: MatRef<f64>) -> Result<Vec<Image<'static>>> {
    let shape = Shape::grey(rows.ncols(), 1);
    let values =
        rows.row_iter().map(|row| row.iter().map(|&value| value as f32).collect::<Vec<_>>());
    values.map(|values| Ok(Image::new(shape, values)?)).collect()
}
