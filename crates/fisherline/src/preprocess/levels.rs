//! Which stored value means white.
//!
//! The type of an array does not say: `u16` holds 12- and 16-bit images, and floats run to 1 or
//! to 255. An image's peak gives the smallest usual scale that holds it. Where it could also be a
//! dark or a bright image on the model's scale, the reading nearer the model's brightness wins.

use fisherline_linalg::simd;
use serde::{Deserialize, Serialize};

use super::{Image, Samples};
use crate::{Error, Result};

/// White in images of floats, and of 8, 12 and 16 bits.
pub(crate) const USUAL_WHITES: [f32; 4] = [1.0, 255.0, 4095.0, 65535.0];
/// Filters and added noise take floats somewhat past black and white.
const FLOAT_OVERSHOOT: f32 = 0.75;
/// Squares of larger values, summed over an image, would overflow.
const LARGEST_VALUE: f32 = 1e15;

/// How a model reads the values of its input.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Levels {
    /// Light, from 0 for black. Other scales are converted.
    Light {
        /// White in the `u16` training images, if there were any.
        wide_white: Option<f32>,
        /// White in the floating-point training images, if there were any.
        float_white: Option<f32>,
        /// The mean training value, with white at 1.
        brightness: f32,
    },
    /// Signed values, or rows too short to show their scale: all are divided by one `unit`.
    Numbers { unit: f32 },
}

/// The extent of an image's values, missing pixels left out.
#[derive(Clone, Copy)]
struct Extent {
    low: f32,
    high: f32,
    mean: f32,
}

impl Extent {
    fn of(image: &Image) -> Result<Self> {
        fn measure<T: Copy + Into<f32>>(image: &Image, values: &[T]) -> Extent {
            let Some(missing) = image.missing() else { return Extent::of_values(values) };
            let pixels = values.chunks(image.shape().channels).zip(missing);
            let present = pixels.filter(|(_, missing)| !**missing).flat_map(|(pixel, _)| pixel);
            Extent::of_values(&present.copied().collect::<Vec<_>>())
        }
        let extent = match image.samples() {
            Samples::U8(values) => measure(image, values),
            Samples::U16(values) => measure(image, values),
            Samples::F32(values) => measure(image, values),
        };
        if !extent.mean.is_finite() || extent.high.max(-extent.low) > LARGEST_VALUE {
            return Err(Error::Input(format!(
                "an image contains NaN, infinity or a value beyond {LARGEST_VALUE:e}; \
                 mark such pixels as missing"
            )));
        }
        Ok(extent)
    }

    fn of_values<T: Copy + Into<f32>>(values: &[T]) -> Self {
        const LANES: usize = 16;
        simd::dispatch(
            #[inline(always)]
            || {
                let [mut low, mut high, mut sum] = [[0.0_f32; LANES]; 3];
                let (blocks, tail) = values.as_chunks::<LANES>();
                let last: [f32; LANES] =
                    std::array::from_fn(|lane| tail.get(lane).map_or(0.0, |&value| value.into()));
                for block in blocks.iter().map(|block| block.map(Into::into)).chain([last]) {
                    for (lane, value) in block.into_iter().enumerate() {
                        low[lane] = if value < low[lane] { value } else { low[lane] };
                        high[lane] = if value > high[lane] { value } else { high[lane] };
                        sum[lane] += value;
                    }
                }
                Self {
                    low: low.into_iter().fold(0.0, f32::min),
                    high: high.into_iter().fold(0.0, f32::max),
                    mean: sum.iter().sum::<f32>() / values.len().max(1) as f32,
                }
            },
        )
    }

    /// The smallest usual white that holds these values in this type.
    fn plain_white(self, samples: &Samples) -> f32 {
        let (smallest, slack) = match samples {
            Samples::F32(_) => (0, 1.0 + FLOAT_OVERSHOOT),
            _ => (1, 1.0),
        };
        let holds = |white: &f32| self.high <= white * slack;
        USUAL_WHITES[smallest..].iter().copied().find(holds).unwrap_or(self.high)
    }

    fn is_signed(self) -> bool {
        -self.low > FLOAT_OVERSHOOT * self.high.max(f32::MIN_POSITIVE) / 2.0
    }
}

impl Image<'_> {
    /// The value that is white on the smallest usual scale that holds this image. A model's
    /// [`Frame::white`](super::Frame::white) can also tell a dark image from a smaller scale.
    pub fn white(&self) -> f32 {
        Extent::of(self).map_or(1.0, |extent| extent.plain_white(self.samples()))
    }

    /// The samples in 8 bits, with `white` at 255.
    pub fn to_8_bits(&self, white: f32) -> Vec<u8> {
        let narrow = |value: f32| (value / white * 255.0 + 0.5) as u8;
        match self.samples() {
            Samples::U8(values) => values.to_vec(),
            Samples::U16(values) => values.iter().map(|&value| narrow(value.into())).collect(),
            Samples::F32(values) => values.iter().copied().map(narrow).collect(),
        }
    }
}

impl Levels {
    /// Learns the scale of the training images. `short_rows` are numbers, never light.
    pub(super) fn of(images: &[Image], short_rows: bool) -> Result<Self> {
        let extents = images.iter().map(Extent::of).collect::<Result<Vec<_>>>()?;
        let (low, high) = (extents.iter())
            .fold((0.0_f32, 0.0_f32), |(low, high), of| (low.min(of.low), high.max(of.high)));
        if short_rows || (Extent { low, high, mean: 0.0 }).is_signed() {
            let largest = high.max(-low);
            return Ok(Self::Numbers { unit: if largest.is_normal() { largest } else { 1.0 } });
        }

        let (mut wide_white, mut float_white) = (None::<f32>, None::<f32>);
        for (image, extent) in images.iter().zip(&extents) {
            let white = match image.samples() {
                Samples::U8(_) => continue,
                Samples::U16(_) => &mut wide_white,
                Samples::F32(_) => &mut float_white,
            };
            *white = Some(extent.plain_white(image.samples()).max(white.unwrap_or(0.0)));
        }
        let means = images.iter().zip(&extents).map(|(image, extent)| {
            let white = match image.samples() {
                Samples::U8(_) => None,
                Samples::U16(_) => wide_white,
                Samples::F32(_) => float_white,
            };
            extent.mean.max(0.0) / white.unwrap_or(255.0)
        });
        let brightness = means.sum::<f32>() / images.len() as f32;
        Ok(Self::Light { wide_white, float_white, brightness })
    }

    /// The value of `image` that becomes 1.
    pub(super) fn white(self, image: &Image) -> Result<f32> {
        let is_float = matches!(image.samples(), Samples::F32(_));
        let (own_white, brightness) = match (self, image.samples()) {
            (Self::Light { .. }, Samples::U8(_)) => return Ok(255.0),
            (Self::Light { wide_white, brightness, .. }, Samples::U16(_)) => {
                (wide_white.or(Some(65535.0)), brightness)
            }
            (Self::Light { float_white, brightness, .. }, Samples::F32(_)) => {
                (float_white, brightness)
            }
            (Self::Numbers { unit }, _) => {
                let extent = Extent::of(image)?;
                let largest = extent.high.max(-extent.low);
                let limit = if image.shape().height > 1 { 16.0 } else { 1e12 };
                if largest > limit * unit {
                    return Err(Error::Input(format!(
                        "the input reaches {largest}, but the model learnt values up to {unit}; \
                         scale it as the training data was"
                    )));
                }
                return Ok(unit);
            }
        };

        let extent = Extent::of(image)?;
        let plain_white = extent.plain_white(image.samples());
        let white = match own_white {
            Some(own_white) if extent.mean > 0.0 && brightness > 0.0 => {
                let surprise = |white: f32| (extent.mean / white / brightness).ln().abs();
                if surprise(plain_white) < surprise(own_white) { plain_white } else { own_white }
            }
            _ => own_white.unwrap_or(plain_white),
        };
        if is_float && extent.is_signed() && -extent.low > FLOAT_OVERSHOOT * white {
            return Err(Error::Input(format!(
                "the image has values down to {}, but the model learnt images with black at 0",
                extent.low
            )));
        }
        Ok(white)
    }

    pub(super) fn is_valid(self) -> bool {
        let usable = |white: f32| white.is_normal() && white > 0.0;
        match self {
            Self::Light { wide_white, float_white, brightness } => {
                wide_white.into_iter().chain(float_white).all(usable) && brightness.is_finite()
            }
            Self::Numbers { unit } => usable(unit),
        }
    }
}
