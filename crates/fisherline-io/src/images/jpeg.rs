//! JPEG, decoded strictly: the `image` crate fills whatever a damaged file lacks with grey.

use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::decode::{check_size, damaged};
use crate::Cause;

pub(super) fn decode(bytes: &[u8]) -> Result<DynamicImage, Cause> {
    // Cameras write all sorts of harmless oddities into the headers, so those are read leniently.
    let options = DecoderOptions::default()
        .set_strict_mode(false)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(damaged)?;
    let (width, height) = decoder.dimensions().ok_or_else(|| damaged("it has no size"))?;
    let (width, height) = (width as u32, height as u32);
    check_size(width, height)?;

    let grey = decoder.input_colorspace() == Some(ColorSpace::Luma);
    let colours = if grey { ColorSpace::Luma } else { ColorSpace::RGB };
    decoder.set_options(options.set_strict_mode(true).jpeg_set_out_colorspace(colours));
    let values = decoder.decode().map_err(damaged)?;
    let picture = match grey {
        true => ImageBuffer::from_raw(width, height, values).map(DynamicImage::ImageLuma8),
        false => ImageBuffer::from_raw(width, height, values).map(DynamicImage::ImageRgb8),
    };
    let mut picture = picture.ok_or_else(|| damaged("pixels are lacking"))?;
    if let Some(orientation) = decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif)) {
        picture.apply_orientation(orientation);
    }
    Ok(picture)
}
