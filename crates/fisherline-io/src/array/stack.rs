//! An array of shape `(n, h, w)` or `(n, h, w, 3)` as images.

use std::path::Path;

use fisherline::{Image, Shape};
use npyz::TypeChar;

use super::Arrays;
use super::npy::Array;
use crate::error::refuse;
use crate::{Cause, Entry, SetOptions, limits};

#[derive(Clone, Copy, Debug)]
enum Depth {
    Truth,
    Byte,
    Wide,
    Float,
}

#[derive(Debug)]
pub(crate) struct ImageStack {
    array: Array,
    shape: Shape,
    depth: Depth,
    /// 1, unless the whole array is one image.
    rows_in_image: usize,
}

impl ImageStack {
    pub fn open(path: &Path, labels: Option<&SetOptions>) -> Result<(Self, Vec<Entry>), Cause> {
        let mut arrays = Arrays::open(path)?;
        let array = arrays.samples()?;
        let shape = match array.header.shape[..] {
            // One photograph, which is far likelier than a stack of images three pixels wide.
            [height, width, 3] if labels.is_none() && array.header.element.bytes == 1 => {
                Shape { width, height, channels: 3 }
            }
            [_, height, width] => Shape::grey(width, height),
            [_, height, width, channels @ (1 | 3)] => Shape { width, height, channels },
            _ => refuse!(
                "the array has shape {}, but images need (n, height, width) or (n, height, width, 3)",
                array.header.describe()
            ),
        };
        if shape.pixels() as u64 > limits::PIXELS {
            refuse!("the images are {shape}, past the limit of {} pixels", limits::PIXELS);
        }

        let rows_in_image = shape.samples() / array.header.row_length();
        let count = array.len() / rows_in_image;
        let mut vector = |name: &str| arrays.vector(name, count)?.labels(name, 0..count);
        let targets =
            labels.map(|options| vector(options.target.as_deref().unwrap_or("y"))).transpose()?;
        let groups = labels.and_then(|options| options.group.as_deref()).map(vector).transpose()?;
        let label = |targets: &Option<fisherline::Targets>, index: usize| {
            targets.as_ref().map(|targets| targets.classes[targets.codes[index] as usize].clone())
        };
        let entry = |index| Entry {
            name: format!("{}[{index}]", path.display()),
            label: label(&targets, index),
            group: label(&groups, index).map(|group| group.to_string()),
            ..Entry::default()
        };
        let entries = (0..count).map(entry).collect();
        Ok((Self { depth: depth_of(&array)?, array, shape, rows_in_image }, entries))
    }

    pub fn image(&self, index: usize) -> Result<Image<'static>, Cause> {
        let rows = index * self.rows_in_image..(index + 1) * self.rows_in_image;
        let (data, element) = (self.array.rows(rows)?, self.array.header.element);
        Ok(match self.depth {
            Depth::Byte if element.bytes == 1 => Image::new(self.shape, data.into_owned()),
            Depth::Truth => {
                Image::new(self.shape, element.numbers(&data, |value| (value * 255.0) as u8))
            }
            Depth::Byte => Image::new(self.shape, element.numbers(&data, |value| value as u8)),
            Depth::Wide => Image::new(self.shape, element.numbers(&data, |value| value as u16)),
            Depth::Float => Image::new(self.shape, element.numbers(&data, |value| value as f32)),
        }?)
    }
}

/// Whole numbers of a type that no image has are judged by the range of the whole array.
fn depth_of(array: &Array) -> Result<Depth, Cause> {
    let element = array.header.element;
    match (element.kind, element.bytes) {
        (TypeChar::Bool, _) => return Ok(Depth::Truth),
        (TypeChar::Float, _) => return Ok(Depth::Float),
        (TypeChar::Uint, 1) => return Ok(Depth::Byte),
        (TypeChar::Uint, 2) => return Ok(Depth::Wide),
        _ => {}
    }
    let mut depth = Depth::Byte;
    for index in 0..array.len() {
        for value in element.numbers(&array.rows(index..index + 1)?, |value| value) {
            match value {
                0.0..=255.0 => {}
                0.0..=65535.0 => depth = Depth::Wide,
                _ => refuse!(
                    "image {index} holds {value}, but pixels run from 0 to 65535; if these are \
                     not pictures, use --method exact"
                ),
            }
        }
    }
    Ok(depth)
}
