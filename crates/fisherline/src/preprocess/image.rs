//! An image in memory, borrowed or owned.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The size of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Shape {
    /// Pixels in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
    /// 1 for grey, 3 for red, green and blue.
    pub channels: usize,
}

impl Shape {
    /// The shape of a grey image.
    pub const fn grey(width: usize, height: usize) -> Self {
        Self { width, height, channels: 1 }
    }

    /// `width · height`
    pub const fn pixels(self) -> usize {
        self.width * self.height
    }

    /// `width · height · channels`
    pub const fn samples(self) -> usize {
        self.pixels() * self.channels
    }

    /// Whether an image can have this shape: not empty, grey or colour, and not overflowing.
    pub fn is_valid(self) -> bool {
        let pixels = self.width.checked_mul(self.height);
        matches!(self.channels, 1 | 3)
            && pixels.is_some_and(|pixels| (1..=u32::MAX as usize / 3).contains(&pixels))
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let colour = if self.channels == 1 { "grey" } else { "colour" };
        write!(formatter, "{}×{} {colour}", self.width, self.height)
    }
}

/// The values of an image, row after row, with the channels of a pixel side by side.
#[derive(Clone, Debug, PartialEq)]
pub enum Samples<'a> {
    /// 8 bits.
    U8(Cow<'a, [u8]>),
    /// Up to 16 bits.
    U16(Cow<'a, [u16]>),
    /// Floating point, usually from 0 to 1.
    F32(Cow<'a, [f32]>),
}

macro_rules! impl_samples_from {
    ($sample:ty, $variant:ident) => {
        impl From<Vec<$sample>> for Samples<'_> {
            fn from(values: Vec<$sample>) -> Self {
                Self::$variant(values.into())
            }
        }

        impl<'a> From<&'a [$sample]> for Samples<'a> {
            fn from(values: &'a [$sample]) -> Self {
                Self::$variant(values.into())
            }
        }
    };
}

impl_samples_from!(u8, U8);
impl_samples_from!(u16, U16);
impl_samples_from!(f32, F32);

/// A grey or colour image, some of whose pixels may be known to be missing.
#[derive(Clone, Debug, PartialEq)]
pub struct Image<'a> {
    shape: Shape,
    samples: Samples<'a>,
    missing: Option<Cow<'a, [bool]>>,
}

impl<'a> Image<'a> {
    /// Takes a vector or a slice of `u8`, `u16` or `f32`.
    pub fn new(shape: Shape, samples: impl Into<Samples<'a>>) -> Result<Self> {
        let samples = samples.into();
        let length = match &samples {
            Samples::U8(values) => values.len(),
            Samples::U16(values) => values.len(),
            Samples::F32(values) => values.len(),
        };
        if !shape.is_valid() || shape.samples() != length {
            let Shape { width, height, channels } = shape;
            return Err(Error::Input(format!(
                "{length} values are not a grey or colour image of {width}×{height} pixels \
                 with {channels} channels"
            )));
        }
        Ok(Self { shape, samples, missing: None })
    }

    /// Marks pixels as missing, besides any that already are. `mask` has one value a pixel.
    pub fn with_missing(mut self, mask: impl Into<Cow<'a, [bool]>>) -> Result<Self> {
        let mut mask = mask.into();
        if mask.len() != self.shape.pixels() {
            return Err(Error::Input(format!(
                "the mask has {} pixels, but the image is {}",
                mask.len(),
                self.shape
            )));
        }
        if let Some(earlier) = &self.missing {
            (mask.to_mut().iter_mut().zip(earlier.iter())).for_each(|(now, &was)| *now |= was);
        }
        self.missing = mask.contains(&true).then_some(mask);
        Ok(self)
    }

    /// The size.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The values.
    pub fn samples(&self) -> &Samples<'a> {
        &self.samples
    }

    /// True for each missing pixel; `None` if there is none.
    pub fn missing(&self) -> Option<&[bool]> {
        self.missing.as_deref()
    }

    /// The same image, borrowed.
    pub fn view(&self) -> Image<'_> {
        let samples = match &self.samples {
            Samples::U8(values) => values[..].into(),
            Samples::U16(values) => values[..].into(),
            Samples::F32(values) => values[..].into(),
        };
        Image { shape: self.shape, samples, missing: self.missing().map(Cow::Borrowed) }
    }
}
