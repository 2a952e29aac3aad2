//! Writing PNG.

use std::borrow::Cow;
use std::path::Path;

use fisherline::{Image, Samples};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType as Layout, ImageEncoder};

use crate::{Result, write_file};

/// The image as a PNG file. Floats become 8 bits by their [`white`](Image::white), and missing
/// pixels transparent.
pub fn encode_png(image: &Image) -> Vec<u8> {
    let shape = image.shape();
    let narrow = [Layout::L8, Layout::La8, Layout::Rgb8, Layout::Rgba8];
    let wide = [Layout::L16, Layout::La16, Layout::Rgb16, Layout::Rgba16];
    let (mut bytes, depth, layouts): (Cow<[u8]>, _, _) = match image.samples() {
        Samples::U8(values) => (values[..].into(), 1, narrow),
        Samples::U16(values) => (bytemuck::cast_slice(values).into(), 2, wide),
        Samples::F32(_) => (image.to_8_bits(image.white()).into(), 1, narrow),
    };
    if let Some(missing) = image.missing() {
        let mut with_alpha = Vec::with_capacity(bytes.len() + missing.len() * depth);
        for (pixel, &missing) in bytes.chunks_exact(shape.channels * depth).zip(missing) {
            with_alpha.extend_from_slice(pixel);
            with_alpha.extend(std::iter::repeat_n(if missing { 0 } else { u8::MAX }, depth));
        }
        bytes = with_alpha.into();
    }
    let layout = layouts[shape.channels - usize::from(image.missing().is_none())];
    let mut png = Vec::new();
    PngEncoder::new_with_quality(&mut png, CompressionType::Fast, FilterType::Adaptive)
        .write_image(&bytes, shape.width as u32, shape.height as u32, layout)
        .expect("PNG can hold any valid image");
    png
}

/// Writes [`encode_png`] of the image to `path`, as [`write_file`] does.
pub fn write_png(path: impl AsRef<Path>, image: &Image) -> Result<()> {
    write_file(path, &encode_png(image))
}
