//! Changes the size of an image, or cuts a part out of it.

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::F32;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};

use super::{Image, Samples, Shape};
use crate::{Error, Result};

/// A rectangle of whole pixels. It may reach beyond its image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// The first column.
    pub left: i64,
    /// The first row.
    pub top: i64,
    /// The number of columns.
    pub width: usize,
    /// The number of rows.
    pub height: usize,
}

impl Region {
    /// The pixels nearest to a box with fractional corners; at least one.
    pub fn around(x: f64, y: f64, width: f64, height: f64) -> Self {
        Self {
            left: x.round() as i64,
            top: y.round() as i64,
            width: width.round().max(1.0) as usize,
            height: height.round().max(1.0) as usize,
        }
    }
}

/// Resizes one channel from `(width, height)` to another, with an antialiased linear filter.
pub fn resample(plane: &[f32], from: (usize, usize), to: (usize, usize)) -> Vec<f32> {
    resample_with(FilterType::Bilinear, plane, from, to)
}

pub(crate) fn resample_with(
    filter: FilterType,
    plane: &[f32],
    from: (usize, usize),
    to: (usize, usize),
) -> Vec<f32> {
    if from == to {
        return plane.to_vec();
    }
    let mut resized = vec![0.0_f32; to.0 * to.1];
    let source = TypedImageRef::<F32>::from_buffer(
        from.0 as u32,
        from.1 as u32,
        bytemuck::cast_slice(plane),
    )
    .expect("the plane has the stated size");
    let mut target = TypedImage::<F32>::from_buffer(
        to.0 as u32,
        to.1 as u32,
        bytemuck::cast_slice_mut(&mut resized),
    )
    .expect("the buffer was made to size");
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(filter));
    Resizer::new().resize_typed(&source, &mut target, &options).expect("nothing is cropped");
    resized
}

/// Copies a region. Beyond the image's edge the nearest pixel is repeated and marked missing.
pub fn crop(image: &Image, region: Region) -> Result<Image<'static>> {
    let whole = image.shape();
    let reaches = |start: i64, length: usize, side: usize| {
        length <= 4 * side && start < side as i64 && start + length as i64 > 0
    };
    if !reaches(region.left, region.width, whole.width)
        || !reaches(region.top, region.height, whole.height)
    {
        let Region { left, top, width, height } = region;
        return Err(Error::Input(format!(
            "the {width}×{height} box at ({left}, {top}) does not lie on the {whole} image"
        )));
    }

    let (mut sources, mut missing) = (Vec::new(), Vec::new());
    for y in region.top..region.top + region.height as i64 {
        for x in region.left..region.left + region.width as i64 {
            let nearest = (x.clamp(0, whole.width as i64 - 1), y.clamp(0, whole.height as i64 - 1));
            let source = nearest.1 as usize * whole.width + nearest.0 as usize;
            sources.push(source);
            missing.push(nearest != (x, y) || image.missing().is_some_and(|mask| mask[source]));
        }
    }

    fn gather<T: Copy>(values: &[T], pixels: &[usize], channels: usize) -> Vec<T> {
        pixels.iter().flat_map(|pixel| &values[pixel * channels..][..channels]).copied().collect()
    }
    let samples: Samples = match image.samples() {
        Samples::U8(values) => gather(values, &sources, whole.channels).into(),
        Samples::U16(values) => gather(values, &sources, whole.channels).into(),
        Samples::F32(values) => gather(values, &sources, whole.channels).into(),
    };
    let shape = Shape { width: region.width, height: region.height, ..whole };
    Image::new(shape, samples)?.with_missing(missing)
}
