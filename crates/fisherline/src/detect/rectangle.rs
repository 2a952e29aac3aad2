//! Boxes in an image.

use crate::preprocess::{Region, crop};
use crate::{Image, Result};

/// A box in pixels. Pixel `(0, 0)` is the box at `(0, 0)` with sides of 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rectangle {
    /// The left edge.
    pub x: f32,
    /// The top edge.
    pub y: f32,
    /// The width.
    pub width: f32,
    /// The height.
    pub height: f32,
}

/// An object that a detector found. Its box may reach a little beyond the image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Detection {
    /// The left edge.
    pub x: f32,
    /// The top edge.
    pub y: f32,
    /// The width.
    pub width: f32,
    /// The height.
    pub height: f32,
    /// Higher is surer. Scores of different detectors are not comparable.
    pub score: f32,
}

impl Detection {
    /// The box without its score.
    pub fn rectangle(&self) -> Rectangle {
        Rectangle { x: self.x, y: self.y, width: self.width, height: self.height }
    }
}

impl Rectangle {
    /// The intersection over the union: 0 for boxes apart, 1 for the same box.
    pub fn overlap(self, other: Self) -> f32 {
        let shared = self.shared_area(other);
        if shared > 0.0 { shared / (self.area() + other.area() - shared) } else { 0.0 }
    }

    /// Copies the nearest whole pixels. Those beyond the image's edge are marked missing.
    pub fn crop(self, image: &Image) -> Result<Image<'static>> {
        let [x, y, width, height] = [self.x, self.y, self.width, self.height].map(f64::from);
        crop(image, Region::around(x, y, width, height))
    }

    pub(super) fn area(self) -> f32 {
        self.width * self.height
    }

    pub(super) fn shared_area(self, other: Self) -> f32 {
        let width = (self.x + self.width).min(other.x + other.width) - self.x.max(other.x);
        let height = (self.y + self.height).min(other.y + other.height) - self.y.max(other.y);
        width.max(0.0) * height.max(0.0)
    }

    /// The columns and rows that the box touches in an image of this size.
    pub(super) fn pixels(self, width: usize, height: usize) -> [std::ops::Range<usize>; 2] {
        [(self.x, self.width, width), (self.y, self.height, height)].map(|(start, length, side)| {
            let first = (start as usize).min(side);
            first..((start + length).ceil() as usize).clamp(first, side)
        })
    }
}

/// Marks the boxes of a photograph as missing, so that the rest can serve as a background.
pub fn without_boxes<'a>(image: Image<'a>, boxes: &[Rectangle]) -> Image<'a> {
    let shape = image.shape();
    let mut mask = vec![false; shape.pixels()];
    for [columns, rows] in boxes.iter().map(|area| area.pixels(shape.width, shape.height)) {
        rows.for_each(|row| mask[row * shape.width..][columns.clone()].fill(true));
    }
    image.with_missing(mask).expect("the mask has the image's size")
}
