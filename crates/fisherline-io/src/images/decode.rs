//! From an image file to pixels, in the plainest form that holds them exactly.

use std::fmt::Display;
use std::fs::File;
use std::io::{BufReader, Cursor, Read};
use std::path::Path;

use fisherline::{Image, Samples, Shape};
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits, Primitive};

use super::{jpeg, tiff};
use crate::error::{At, refuse};
use crate::signature::{Signature, read_start};
use crate::{Cause, Result, limits};

/// Reads a PNG, JPEG, PNM, BMP, GIF, TIFF or WebP file, whatever its name.
///
/// The picture is turned upright, and transparent pixels become missing ones. One picture gives
/// one result however it was stored: colour without any hue is grey, and 16 bits that were
/// stretched from 8 are 8 again.
pub fn read_image(path: impl AsRef<Path>) -> Result<Image<'static>> {
    let read = || {
        let mut file = File::open(&path)?;
        let (length, mut bytes) = (file.metadata()?.len(), read_start(&mut file)?);
        // Before the rest is read, since a file that is no picture can be of any size.
        check_large_file(path.as_ref(), length, format_of(&bytes)?)?;
        bytes.reserve(length as usize);
        // A pipe has no length.
        file.take(limits::IMAGE_BYTES).read_to_end(&mut bytes)?;
        decode_image(&bytes)
    };
    read().at(path.as_ref())
}

/// Holds a large file to the limits before it is in memory. Small ones are not worth opening twice.
fn check_large_file(path: &Path, length: u64, format: ImageFormat) -> Result<(), Cause> {
    if length > limits::IMAGE_BYTES {
        refuse!("the file is past the limit of {} GiB for an image", limits::IMAGE_BYTES >> 30);
    } else if length > 64 << 20 {
        let reader = ImageReader::with_format(BufReader::new(File::open(path)?), format);
        return reader
            .into_dimensions()
            .map_or(Ok(()), |(width, height)| check_size(width, height));
    }
    Ok(())
}

/// As [`read_image`], from memory.
pub fn decode_image(bytes: &[u8]) -> Result<Image<'static>, Cause> {
    let picture = match format_of(bytes)? {
        ImageFormat::Jpeg => jpeg::decode(bytes)?,
        ImageFormat::Tiff => tiff::decode(bytes)?,
        format => decode_upright(bytes, format)?,
    };
    simplify(picture)
}

fn format_of(start: &[u8]) -> Result<ImageFormat, Cause> {
    match Signature::of(start) {
        Signature::Image(format) => Ok(format),
        Signature::ForeignImage(name) => {
            refuse!("{name} images cannot be read; convert it to JPEG or PNG")
        }
        _ if start.is_empty() => refuse!("the file is empty"),
        _ => refuse!("it is not a PNG, JPEG, PNM, BMP, GIF, TIFF or WebP image"),
    }
}

pub(super) fn damaged(fault: impl Display) -> Cause {
    format!("the image is damaged or cut short ({})", fault.to_string().trim()).into()
}

pub(super) fn check_size(width: u32, height: u32) -> Result<(), Cause> {
    if u64::from(width) * u64::from(height) > limits::PIXELS {
        let millions = limits::PIXELS / 1_000_000;
        refuse!("the image has {width}×{height} pixels, past the limit of {millions} million");
    }
    Ok(())
}

pub(super) fn decode_upright(bytes: &[u8], format: ImageFormat) -> Result<DynamicImage, Cause> {
    let explain = |error| match error {
        ImageError::Unsupported(what) => format!("this image cannot be read ({what})").into(),
        other => damaged(other),
    };
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut budget = Limits::no_limits();
    budget.max_alloc = Some(limits::PIXELS * 16);
    reader.limits(budget);
    let mut decoder = reader.into_decoder().map_err(explain)?;
    let (width, height) = decoder.dimensions();
    check_size(width, height)?;
    let orientation = decoder.orientation();
    let mut picture = DynamicImage::from_decoder(decoder).map_err(explain)?;
    // Broken metadata is no reason to refuse sound pixels.
    if let Ok(orientation) = orientation {
        picture.apply_orientation(orientation);
    }
    Ok(picture)
}

pub(super) fn simplify(picture: DynamicImage) -> Result<Image<'static>, Cause> {
    let channels = picture.color().channel_count().into();
    let shape =
        Shape { width: picture.width() as usize, height: picture.height() as usize, channels };
    match picture.color().bytes_per_pixel() as usize / channels {
        1 => without_spare_channels(shape, picture.into_bytes()),
        2 => {
            let values: Vec<u16> = bytemuck::pod_collect_to_vec(picture.as_bytes());
            if values.iter().all(|value| value % 257 == 0) {
                without_spare_channels(shape, values.iter().map(|&value| value as u8).collect())
            } else {
                without_spare_channels(shape, values)
            }
        }
        _ => without_spare_channels(
            shape,
            bytemuck::pod_collect_to_vec::<_, f32>(picture.as_bytes()),
        ),
    }
}

/// Turns alpha into missing pixels, and three equal channels into one.
fn without_spare_channels<T>(mut shape: Shape, mut values: Vec<T>) -> Result<Image<'static>, Cause>
where
    T: Primitive,
    Vec<T>: Into<Samples<'static>>,
{
    let mut missing = None;
    if shape.channels.is_multiple_of(2) {
        let (colours, transparent) = match shape.channels {
            2 => split_alpha::<T, 2, 1>(&values),
            _ => split_alpha::<T, 4, 3>(&values),
        };
        if !transparent.contains(&false) {
            refuse!("every pixel of the image is transparent");
        }
        (values, missing) = (colours, Some(transparent));
        shape.channels -= 1;
    }
    let (pixels, _) = values.as_chunks();
    if shape.channels == 3 && pixels.iter().all(|[red, green, blue]| red == green && red == blue) {
        values = pixels.iter().map(|pixel| pixel[0]).collect();
        shape.channels = 1;
    }
    let image = Image::new(shape, values)?;
    Ok(match missing {
        Some(missing) => image.with_missing(missing)?,
        None => image,
    })
}

/// What lies under a transparent pixel is left to the encoder, so it is set to black.
fn split_alpha<T: Primitive, const STORED: usize, const COLOURS: usize>(
    values: &[T],
) -> (Vec<T>, Vec<bool>) {
    let (pixels, _) = values.as_chunks::<STORED>();
    let is_clear = |pixel: &[T; STORED]| pixel[COLOURS] < T::DEFAULT_MAX_VALUE - pixel[COLOURS];
    let colours = |pixel: &[T; STORED]| -> [T; COLOURS] {
        std::array::from_fn(|channel| if is_clear(pixel) { T::zero() } else { pixel[channel] })
    };
    (
        pixels.iter().map(colours).collect::<Vec<_>>().into_flattened(),
        pixels.iter().map(is_clear).collect(),
    )
}
