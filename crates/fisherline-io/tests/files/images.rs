//! One picture gives the same pixels in every format.

use std::io::Cursor;
use std::path::Path;
use std::process::Command;

use fisherline::{Image, Samples, Shape};
use fisherline_io::{apply_mask, decode_image, encode_png, read_image};
use image::ImageFormat::{Bmp, Gif, Jpeg, Png, Pnm, Tiff, WebP};
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::{DynamicImage, GrayImage, ImageEncoder, ImageFormat, Luma, Rgb, RgbImage, Rgba};
use proptest::prelude::*;
use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::Tag;

use crate::support::*;

fn grey() -> DynamicImage {
    GrayImage::from_fn(16, 8, |x, y| Luma([(x * 12 + y * 9) as u8])).into()
}

fn colour() -> DynamicImage {
    RgbImage::from_fn(16, 8, |x, y| Rgb([(x * 16) as u8, (y * 30) as u8, 90])).into()
}

fn saved(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    picture.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn pixels_of(picture: &DynamicImage) -> Image<'_> {
    let (width, height) = (picture.width() as usize, picture.height() as usize);
    let shape = Shape { width, height, channels: picture.color().channel_count().into() };
    Image::new(shape, picture.as_bytes()).unwrap()
}

#[test]
fn every_lossless_format_and_depth_gives_the_same_pixels() {
    for picture in [grey(), colour()] {
        let narrow = [Png, Pnm, Bmp, Gif, Tiff, WebP].into_iter().flat_map(|format| {
            [saved(picture.to_rgb8(), format), saved(picture.to_rgba8(), format)]
        });
        let wide = [Png, Tiff].map(|format| saved(picture.to_rgba16(), format));
        for (number, bytes) in narrow.chain(wide).chain([saved(picture.clone(), Png)]).enumerate() {
            assert_eq!(decode_image(&bytes).unwrap(), pixels_of(&picture), "form {number}");
        }
    }
}

#[test]
fn twelve_bits_are_stretched_and_sixteen_are_kept() {
    let wide = |values: Vec<u16>| Image::new(Shape::grey(3, 1), values).unwrap();
    assert_eq!(decode_image(b"P2 3 1 4095 0 2048 4095\n").unwrap(), wide(vec![0, 32776, 65535]));
    assert_eq!(
        decode_image(&encode_png(&wide(vec![1, 300, 4095]))).unwrap(),
        wide(vec![1, 300, 4095])
    );
}

#[test]
fn rarer_tiffs_give_their_colours() {
    fn tiff<C: colortype::ColorType>(data: &[C::Inner], tags: &[(Tag, &[u16])]) -> Image<'static>
    where
        [C::Inner]: tiff::encoder::TiffValue,
    {
        let mut bytes = Cursor::new(Vec::new());
        let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
        let mut page = encoder.new_image::<C>(2, 1).unwrap();
        tags.iter().for_each(|&(tag, values)| page.encoder().write_tag(tag, values).unwrap());
        page.write_data(data).unwrap();
        decode_image(bytes.get_ref()).unwrap()
    }
    let red_and_blue =
        Image::new(Shape { width: 2, height: 1, channels: 3 }, vec![255_u8, 0, 0, 0, 0, 255])
            .unwrap();
    assert_eq!(tiff::<colortype::CMYK8>(&[0, 255, 255, 0, 255, 255, 0, 0], &[]), red_and_blue);
    let mut palette = [0; 768];
    (palette[5], palette[512 + 9]) = (u16::MAX, u16::MAX);
    let tags = [(Tag::PhotometricInterpretation, &[3][..]), (Tag::ColorMap, &palette)];
    assert_eq!(tiff::<colortype::Gray8>(&[5, 9], &tags), red_and_blue);
    assert_eq!(
        *tiff::<colortype::Gray32Float>(&[0.25, 1.0], &[]).samples(),
        vec![0.25_f32, 1.0].into()
    );
}

#[test]
fn a_photograph_is_turned_upright() {
    // One EXIF entry: orientation 6, a quarter turn clockwise.
    let exif = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    let (mut jpeg, mut png) = (Vec::new(), Vec::new());
    let mut encoder = JpegEncoder::new_with_quality(&mut jpeg, 100);
    encoder.set_exif_metadata(exif.to_vec()).unwrap();
    grey().rotate270().write_with_encoder(encoder).unwrap();
    let mut encoder = PngEncoder::new(&mut png);
    encoder.set_exif_metadata(exif.to_vec()).unwrap();
    grey().rotate270().write_with_encoder(encoder).unwrap();

    assert_eq!(decode_image(&png).unwrap(), pixels_of(&grey()));
    let upright = decode_image(&jpeg).unwrap();
    let Samples::U8(values) = upright.samples() else { panic!("JPEG has 8 bits") };
    assert_eq!(upright.shape(), Shape::grey(16, 8));
    assert!(
        values
            .iter()
            .zip(grey().as_bytes())
            .all(|(read, &true_value)| read.abs_diff(true_value) <= 2)
    );
}

#[test]
fn transparent_pixels_are_missing_and_stay_so_when_written() {
    let mut picture = colour().to_rgba8();
    picture.put_pixel(1, 0, Rgba([9, 9, 9, 127]));
    picture.put_pixel(2, 0, Rgba([9, 9, 9, 128]));
    let image = decode_image(&saved(picture.clone(), Png)).unwrap();
    assert_eq!(image.missing().unwrap()[..4], [false, true, false, false]);
    assert_eq!(decode_image(&saved(picture, WebP)).unwrap(), image);
    assert_eq!(decode_image(&encode_png(&image)).unwrap(), image);
    assert_refused(decode_image(&saved(image::RgbaImage::new(2, 2), Png)), "every pixel");
}

#[test]
fn a_mask_must_have_its_images_size() {
    let folder = Folder::new();
    let mask = folder.write("mask.png", saved(grey(), Png));
    assert_eq!(
        apply_mask(pixels_of(&colour()), &mask).unwrap().missing().unwrap()[10..12],
        [false, true]
    );
    assert_refused(
        apply_mask(plain(0), &mask),
        "mask.png: the mask is 16×8 grey, but its image is 4×3",
    );
}

#[test]
fn a_file_that_is_cut_short_never_gives_other_pixels() {
    for format in [Jpeg, Png, Pnm, Bmp, Gif, Tiff, WebP] {
        let bytes = saved(colour().resize_exact(40, 24, image::imageops::Nearest), format);
        let whole = decode_image(&bytes).unwrap();
        for length in 0..bytes.len() {
            if let Ok(image) = decode_image(&bytes[..length]) {
                assert!(image == whole, "{format:?} cut to {length} of {} bytes", bytes.len());
            }
        }
    }
}

#[test]
fn what_cannot_be_read_is_told_why() {
    assert_refused(decode_image(b"P5 20000 20000 255 "), "past the limit of 250 million");
    let mut jpeg = saved(grey(), Jpeg);
    let frame = jpeg.windows(2).position(|marker| marker == b"\xff\xc0").unwrap();
    jpeg[frame + 5..frame + 9].fill(0xf0);
    assert_refused(decode_image(&jpeg), "past the limit");
    assert_refused(decode_image(b"\0\0\0\x18ftypheic"), "HEIC images cannot be read");
    assert_refused(decode_image(b"<html>"), "it is not a PNG");
    assert_refused(read_image("nowhere.png"), "nowhere.png: ");
}

#[test]
fn a_huge_file_is_refused_from_its_header_or_its_length() {
    let folder = Folder::new();
    for (header, length, words) in
        [("P5 40000 40000 255 ", 1 << 30, "250 million"), ("P5 9 9 255 ", 1 << 34, "2 GiB")]
    {
        // The rest of the file is a hole, which takes no room.
        let path = folder.write("huge", header);
        std::fs::File::options().write(true).open(&path).unwrap().set_len(length).unwrap();
        assert_refused(read_image(path), words);
    }
}

/// ffmpeg has a PNG decoder of its own, which serves as the reference.
#[test]
#[ignore = "needs FISHERLINE_DATA and ffmpeg"]
fn needs_data_and_ffmpeg_all_of_pngsuite_has_the_right_pixels() {
    let suite = Path::new(&std::env::var_os("FISHERLINE_DATA").unwrap()).join("pngsuite");
    let files = suite.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|end| end == "png")).collect();
    assert_eq!(files.len(), 161);
    let folder = Folder::new();
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.current_dir(folder.path()).args(["-loglevel", "error"]);
    for path in &files {
        ffmpeg.arg("-i").arg(path.canonicalize().unwrap());
    }
    for (number, path) in files.iter().enumerate() {
        // Left to itself, ffmpeg drops a palette's transparency.
        if std::fs::read(path).unwrap()[24] < 16 {
            ffmpeg.args(["-pix_fmt", "rgba"]);
        }
        ffmpeg.args(format!("-map {number} -c:v pam {number}.pam").split(' '));
    }
    assert!(ffmpeg.status().unwrap().success());
    for (number, path) in files.iter().enumerate() {
        let reference = read_image(folder.path().join(format!("{number}.pam"))).unwrap();
        let image = read_image(path).unwrap();
        if path.ends_with("tbbn0g04.png") {
            // ffmpeg ignores a transparent shade of 4-bit grey. Here it is white.
            let Samples::U8(shades) = reference.samples() else { panic!("4 bits fit in 8") };
            let clear: Vec<_> = shades.iter().map(|&shade| shade == 255).collect();
            let shades: Vec<_> = shades.iter().map(|shade| shade % 255).collect();
            assert!(
                image
                    == Image::new(reference.shape(), shades).unwrap().with_missing(clear).unwrap()
            );
        } else {
            assert!(image == reference, "{}", path.display());
        }
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn an_altered_file_gives_an_image_or_an_error(
        format in prop::sample::select(&[Jpeg, Png, Pnm, Bmp, Gif, Tiff, WebP][..]),
        place: prop::sample::Index,
        byte: u8,
    ) {
        let mut bytes = saved(colour(), format);
        *place.get_mut(&mut bytes) = byte;
        prop_assert!(decode_image(&bytes).map_or(true, |image| image.shape().is_valid()));
    }
}
