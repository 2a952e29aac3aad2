//! Pictures that say which pixels of another are missing.

use std::path::{Path, PathBuf};

use fisherline::{Image, Samples, Shape};

use super::read_image;
use crate::Result;
use crate::error::At;

/// A decoded mask, for any number of images of its size.
#[derive(Clone, Debug)]
pub struct Mask {
    path: PathBuf,
    shape: Shape,
    missing: Vec<bool>,
}

impl Mask {
    /// Reads a picture that is light where pixels are missing.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let (path, mask) = (path.as_ref(), read_image(&path)?);
        let shape = mask.shape();
        let missing = match mask.samples() {
            Samples::U8(values) => light_pixels(values, shape.channels),
            Samples::U16(values) => light_pixels(values, shape.channels),
            Samples::F32(values) => light_pixels(values, shape.channels),
        };
        if mask.missing().is_some() && !missing.contains(&true) {
            return Err("the mask is only black and transparent; paint missing pixels white")
                .at(path);
        }
        Ok(Self { path: path.to_owned(), shape, missing })
    }

    /// Marks the mask's pixels of `image` as missing.
    pub fn apply<'a>(&self, image: Image<'a>) -> Result<Image<'a>> {
        let (shape, wanted) = (self.shape, image.shape());
        if (shape.width, shape.height) != (wanted.width, wanted.height) {
            return Err(format!("the mask is {shape}, but its image is {wanted}")).at(&self.path);
        }
        image.with_missing(self.missing.clone()).at(&self.path)
    }
}

/// Marks as missing the pixels of `image` that are light in the picture at `mask`.
pub fn apply_mask<'a>(image: Image<'a>, mask: impl AsRef<Path>) -> Result<Image<'a>> {
    Mask::read(mask)?.apply(image)
}

/// Light is relative to the brightest value, so that masks of 0 and 1 work too.
fn light_pixels<T: Copy + Into<f32>>(values: &[T], channels: usize) -> Vec<bool> {
    let brightest = |values: &[T]| values.iter().fold(0.0, |most, &value| value.into().max(most));
    let half = brightest(values) / 2.0;
    values.chunks_exact(channels).map(|pixel| brightest(pixel) > half).collect()
}
