//! The kinds of TIFF that the `image` crate refuses: palettes, grey with alpha, grey floats and
//! JPEG-compressed colour.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer, ImageFormat};
use tiff::ColorType;
use tiff::decoder::{Decoder, DecodingResult};
use tiff::tags::Tag;

use super::decode::{check_size, damaged, decode_upright};
use crate::Cause;
use crate::error::refuse;

pub(super) fn decode(bytes: &[u8]) -> Result<DynamicImage, Cause> {
    let mut decoder = Decoder::new(Cursor::new(bytes)).map_err(damaged)?;
    let (width, height) = decoder.dimensions().map_err(damaged)?;
    check_size(width, height)?;
    let interleaved = decoder.get_tag_u32(Tag::PlanarConfiguration).unwrap_or(1) == 1;
    let picture = match decoder.colortype() {
        Err(_) if decoder.get_tag_u32(Tag::PhotometricInterpretation).ok() == Some(3) => {
            let palette = decoder.get_tag_u16_vec(Tag::ColorMap).map_err(damaged)?;
            let directory = decoder.ifd_pointer().map_or(0, |pointer| pointer.0 as usize);
            let colours = look_up(&as_grey(bytes, directory), &palette)?;
            ImageBuffer::from_raw(width, height, colours).map(DynamicImage::ImageRgb8)
        }
        Ok(
            colours @ (ColorType::Gray(32)
            | ColorType::YCbCr(8)
            | ColorType::Multiband { bit_depth: 8, num_samples: 2 }),
        ) if interleaved => match (colours, decoder.read_image().map_err(damaged)?) {
            (ColorType::Gray(_), DecodingResult::F32(values)) => {
                let values = values.iter().flat_map(|&value| [value; 3]).collect();
                ImageBuffer::from_raw(width, height, values).map(DynamicImage::ImageRgb32F)
            }
            (ColorType::YCbCr(_), DecodingResult::U8(values)) => {
                let values = values.as_chunks().0.iter().flat_map(rgb_of_ycbcr).collect();
                ImageBuffer::from_raw(width, height, values).map(DynamicImage::ImageRgb8)
            }
            (_, DecodingResult::U8(values)) => {
                ImageBuffer::from_raw(width, height, values).map(DynamicImage::ImageLumaA8)
            }
            _ => refuse!("TIFF images of signed or 32-bit whole numbers cannot be read"),
        },
        _ => return decode_upright(bytes, ImageFormat::Tiff),
    };
    let mut picture = picture.ok_or_else(|| damaged("pixels are lacking"))?;
    let turn = decoder.get_tag_unsigned(Tag::Orientation).ok().and_then(Orientation::from_exif);
    picture.apply_orientation(turn.unwrap_or(Orientation::NoTransforms));
    Ok(picture)
}

/// The `tiff` crate cannot read palette indices, but it reads the same bytes as shades of grey.
/// This copy of the file says "black is zero" (1) where the original says "palette" (3).
fn as_grey(bytes: &[u8], directory: usize) -> Vec<u8> {
    // The entry's tag (262) and type (short), then a count of 4 bytes, or 8 in a BigTIFF.
    let (entry, low_byte) = if bytes[0] == b'I' { ([6, 1, 3, 0], 0) } else { ([1, 6, 0, 3], 1) };
    let value = if bytes[2..4].contains(&b'+') { 12 } else { 8 } + low_byte;
    let mut copy = bytes.to_vec();
    let entries = copy.get_mut(directory..).unwrap_or_default();
    if let Some(byte) =
        memchr::memmem::find(entries, &entry).and_then(|at| entries.get_mut(at + value))
    {
        *byte = 1;
    }
    copy
}

/// `palette` holds all the reds, then the greens, then the blues.
fn look_up(grey: &[u8], palette: &[u16]) -> Result<Vec<u8>, Cause> {
    let mut decoder = Decoder::new(Cursor::new(grey)).map_err(damaged)?;
    let (width, _) = decoder.dimensions().map_err(damaged)?;
    let (ColorType::Gray(bits @ (1 | 2 | 4 | 8)), DecodingResult::U8(packed)) =
        (decoder.colortype().map_err(damaged)?, decoder.read_image().map_err(damaged)?)
    else {
        refuse!("TIFF palettes of more than 256 colours cannot be read");
    };
    let (width, bits, colours) = (width as usize, usize::from(bits), 1 << bits);
    if palette.len() != 3 * colours || width == 0 {
        return Err(damaged("its palette has the wrong size"));
    }
    let indices = packed.chunks_exact((width * bits).div_ceil(8)).flat_map(|row| {
        let starts = (0..width).map(move |column| column * bits);
        starts.map(move |bit| usize::from(row[bit / 8] >> (8 - bits - bit % 8)) % colours)
    });
    let colour = |index| [0, 1, 2].map(|channel| (palette[channel * colours + index] >> 8) as u8);
    Ok(indices.flat_map(colour).collect())
}

/// Rec. 601 at full range, as JPEG stores it.
fn rgb_of_ycbcr(pixel: &[u8; 3]) -> [u8; 3] {
    let [luma, blue, red] = pixel.map(f32::from);
    let (blue, red) = (blue - 128.0, red - 128.0);
    [luma + 1.402 * red, luma - 0.344_136 * blue - 0.714_136 * red, luma + 1.772 * blue]
        .map(|value| (value + 0.5) as u8)
}
