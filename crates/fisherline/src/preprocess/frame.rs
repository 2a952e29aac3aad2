//! A model's size, colour and scale, and the way into them and back.

use std::ops::Range;

use fisherline_linalg::simd;
use serde::{Deserialize, Serialize};

use super::levels::Levels;
use super::resize::{default_size, resize};
use super::{Image, Samples, Shape, resample};
use crate::{Error, Result};

/// The weights of red, green and blue in grey: Rec. 601, as in Pillow and OpenCV.
pub const LUMA: [f32; 3] = [0.299, 0.587, 0.114];

/// The most pixels that a model's frame may have.
const MOST_PIXELS: usize = 2048 * 2048;
/// Aspect ratios that differ by less are stretched rather than padded.
const ASPECT_TOLERANCE: f64 = 0.03;
/// A row shorter than this says too little about its scale to be converted.
const SHORTEST_IMAGE_ROW: usize = 64;

/// The size, colour and scale to which a model brings every image.
///
/// A frame one pixel high holds rows of features, which are never resized.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "UncheckedFrame")]
pub struct Frame {
    shape: Shape,
    levels: Levels,
}

#[derive(Deserialize)]
struct UncheckedFrame {
    shape: Shape,
    levels: Levels,
}

impl TryFrom<UncheckedFrame> for Frame {
    type Error = Error;

    fn try_from(UncheckedFrame { shape, levels }: UncheckedFrame) -> Result<Self> {
        let fits = shape.is_valid() && shape.pixels() <= MOST_PIXELS;
        Error::check_setting(fits, "size", "must be between 1×1 and 2048×2048 pixels")?;
        Error::check_state(levels.is_valid(), "the white level is not positive")?;
        Ok(Self { shape, levels })
    }
}

/// An image in a model's frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Prepared {
    /// Channel after channel, with black at 0 and white at 1. Missing pixels hold 0.
    pub values: Vec<f32>,
    /// True for each missing pixel; `None` if there is none.
    pub missing: Option<Vec<bool>>,
}

impl Frame {
    /// The frame that suits training images: their median size, reduced to at most 16,384
    /// pixels, and in colour if half of them are. `size` (width, height) and `colour` overrule.
    pub fn for_images(
        images: &[Image],
        size: Option<(usize, usize)>,
        colour: Option<bool>,
    ) -> Result<Self> {
        if images.is_empty() {
            return Err(Error::Input("there are no images to learn from".to_owned()));
        }
        let (width, height) = size.unwrap_or_else(|| default_size(median_size(images)));
        let in_colour = images.iter().filter(|image| image.shape().channels == 3).count();
        let channels = if colour.unwrap_or(2 * in_colour >= images.len()) { 3 } else { 1 };
        let levels = Levels::of(images, height == 1 && width < SHORTEST_IMAGE_ROW)?;
        UncheckedFrame { shape: Shape { width, height, channels }, levels }.try_into()
    }

    /// The size and colour.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Whether an image of this shape has another aspect ratio, and so fills only part of the
    /// frame. The rest counts as missing pixels.
    pub fn pads(&self, shape: Shape) -> bool {
        self.fitted_size(shape) != (self.shape.width, self.shape.height)
    }

    fn fitted_size(&self, shape: Shape) -> (usize, usize) {
        let Shape { width, height, .. } = self.shape;
        let stretch = (shape.width * height) as f64 / (shape.height * width) as f64;
        let shrunk = |side: usize, factor: f64| {
            let gap = side as f64 * (1.0 - factor);
            let negligible = gap < (ASPECT_TOLERANCE * side as f64).max(1.5);
            if negligible { side } else { (side - gap.round() as usize).max(1) }
        };
        (shrunk(width, stretch), shrunk(height, 1.0 / stretch))
    }

    /// The indices in the frame of each row of a centred image of this size.
    fn placement(
        &self,
        (width, height): (usize, usize),
    ) -> impl Iterator<Item = Range<usize>> + use<> {
        let stride = self.shape.width;
        let (left, top) = ((stride - width) / 2, (self.shape.height - height) / 2);
        (top..top + height).map(move |y| y * stride + left..y * stride + left + width)
    }

    /// An image at its own size, in this frame's colour and scale.
    pub(crate) fn planes(&self, image: &Image) -> Result<Vec<f32>> {
        Ok(planes(image, self.levels.white(image)?, self.shape.channels))
    }

    /// The value of `image` that this frame takes for white.
    pub fn white(&self, image: &Image) -> Result<f32> {
        self.levels.white(image)
    }

    /// Fails if [`prepare`](Self::prepare) would, without its work.
    pub fn check(&self, image: &Image) -> Result<()> {
        self.check_shape(image.shape())?;
        self.levels.white(image).map(drop)
    }

    /// Rows of features are never resized.
    fn check_shape(&self, shape: Shape) -> Result<()> {
        let has_row = (shape.height == 1 && shape.channels == 1) || self.shape.height == 1;
        if has_row && (shape.width, shape.height) != (self.shape.width, self.shape.height) {
            return Err(Error::Input(format!(
                "the input is {}, but the model learnt from {}",
                describe(shape),
                describe(self.shape)
            )));
        }
        Ok(())
    }

    /// Brings an image to this frame.
    pub fn prepare(&self, image: &Image) -> Result<Prepared> {
        let shape = image.shape();
        self.check_shape(shape)?;
        let (from, to) = ((shape.width, shape.height), self.fitted_size(shape));
        let whole = (self.shape.width, self.shape.height);
        if from == whole {
            let missing = image.missing().map(<[bool]>::to_vec);
            return Ok(Prepared { values: self.planes(image)?, missing });
        }
        let (white, mut fitted) = (self.levels.white(image)?, resize(image, to));
        fitted.values.iter_mut().for_each(|value| *value /= white);
        fitted.values = with_channels(&fitted.values, to.0 * to.1, self.shape.channels);
        if to == whole {
            return Ok(fitted);
        }

        let mut values = vec![0.0; self.shape.samples()];
        let mut missing = vec![true; self.shape.pixels()];
        for (from, pixel) in self.placement(to).flatten().enumerate() {
            missing[pixel] = fitted.missing.as_ref().is_some_and(|missing| missing[from]);
            for channel in 0..self.shape.channels {
                values[channel * missing.len() + pixel] =
                    fitted.values[channel * to.0 * to.1 + from];
            }
        }
        Ok(Prepared { values, missing: Some(missing) })
    }

    /// The way back from [`prepare`](Self::prepare): `image` in its own size, colour and type,
    /// with the pixels of `mask` (one value a pixel of the frame) and its own missing pixels taken
    /// from `values`. Also returns which pixels those are.
    pub fn paint(
        &self,
        image: &Image,
        values: &[f32],
        mask: &[bool],
    ) -> Result<(Image<'static>, Vec<bool>)> {
        let shape = image.shape();
        let fitted = self.fitted_size(shape);
        let enlarge = |plane: &[f32]| {
            let rows: Vec<&[f32]> = self.placement(fitted).map(|row| &plane[row]).collect();
            resample(&rows.concat(), fitted, (shape.width, shape.height))
        };
        let shares = enlarge(&mask.iter().map(|&is| f32::from(is)).collect::<Vec<_>>());
        let mut mask: Vec<bool> = shares.iter().map(|&share| share > 0.5).collect();
        mask.iter_mut()
            .zip(image.missing().unwrap_or_default())
            .for_each(|(is, known)| *is |= known);

        let white = self.levels.white(image)?;
        let values = with_channels(values, self.shape.pixels(), shape.channels);
        let fills: Vec<Vec<f32>> = values.chunks(self.shape.pixels()).map(enlarge).collect();
        fn fill<T: Copy>(
            samples: &[T],
            mask: &[bool],
            fills: &[Vec<f32>],
            convert: impl Fn(f32) -> T,
        ) -> Vec<T> {
            let mut samples = samples.to_vec();
            for pixel in (0..mask.len()).filter(|&pixel| mask[pixel]) {
                for (channel, plane) in fills.iter().enumerate() {
                    samples[pixel * fills.len() + channel] = convert(plane[pixel]);
                }
            }
            samples
        }
        let is_light = matches!(self.levels, Levels::Light { .. });
        let level = |value: f32| white * if is_light { value.clamp(0.0, 1.0) } else { value };
        let samples: Samples = match image.samples() {
            Samples::U8(own) => fill(own, &mask, &fills, |v| (level(v) + 0.5) as u8).into(),
            Samples::U16(own) => fill(own, &mask, &fills, |v| (level(v) + 0.5) as u16).into(),
            Samples::F32(own) => fill(own, &mask, &fills, level).into(),
        };
        Ok((Image::new(shape, samples)?, mask))
    }
}

/// The median aspect ratio at the median area. If most images have one size, it is that.
fn median_size(images: &[Image]) -> (usize, usize) {
    let mut shapes: Vec<_> = images.iter().map(Image::shape).collect();
    let middle = shapes.len() / 2;
    let pixels = shapes.select_nth_unstable_by_key(middle, |shape| shape.pixels()).1.pixels();
    let by_aspect = |a: &Shape, b: &Shape| (a.width * b.height).cmp(&(b.width * a.height));
    let typical = *shapes.select_nth_unstable_by(middle, by_aspect).1;
    let factor = (pixels as f64 / typical.pixels() as f64).sqrt();
    [typical.width, typical.height]
        .map(|side| ((side as f64 * factor).round() as usize).max(1))
        .into()
}

fn describe(shape: Shape) -> String {
    match shape.height {
        1 => format!("a row of {} values", shape.samples()),
        _ => format!("a {shape} image"),
    }
}

/// The image as `channels` planes with white at 1 and missing pixels at 0.
fn planes(image: &Image, white: f32, channels: usize) -> Vec<f32> {
    // Dividing, not multiplying by 1/white, gives 8- and 16-bit copies the very same floats.
    fn split<T: Copy + Into<f32>>(samples: &[T], shape: Shape, white: f32) -> Vec<f32> {
        let mut values = vec![0.0; samples.len()];
        simd::dispatch(
            #[inline(always)]
            || {
                if shape.channels == 1 {
                    for (value, &sample) in values.iter_mut().zip(samples) {
                        *value = sample.into() / white;
                    }
                    return;
                }
                for (channel, plane) in values.chunks_mut(shape.pixels()).enumerate() {
                    for (value, pixel) in plane.iter_mut().zip(samples.as_chunks::<3>().0) {
                        *value = pixel[channel].into() / white;
                    }
                }
            },
        );
        values
    }
    let shape = image.shape();
    let mut values = match image.samples() {
        Samples::U8(samples) => split(samples, shape, white),
        Samples::U16(samples) => split(samples, shape, white),
        Samples::F32(samples) => split(samples, shape, white),
    };
    if channels != shape.channels {
        values = with_channels(&values, shape.pixels(), channels);
    }
    if let Some(missing) = image.missing() {
        for plane in values.chunks_mut(shape.pixels()) {
            for (value, &missing) in plane.iter_mut().zip(missing) {
                *value = if missing { 0.0 } else { *value };
            }
        }
    }
    values
}

/// Turns planes of `pixels` values into grey or colour.
pub(crate) fn with_channels(planes: &[f32], pixels: usize, channels: usize) -> Vec<f32> {
    if planes.len() <= pixels * channels {
        return planes.repeat(pixels * channels / planes.len());
    }
    let (red, rest) = planes.split_at(pixels);
    let (green, blue) = rest.split_at(pixels);
    // As an offset from green, so that a grey pixel keeps its exact value.
    (red.iter().zip(green).zip(blue))
        .map(|((red, green), blue)| green + LUMA[0] * (red - green) + LUMA[2] * (blue - green))
        .collect()
}
