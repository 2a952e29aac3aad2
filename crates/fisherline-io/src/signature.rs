//! What the first bytes of a file say that it is.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use image::ImageFormat;

/// The family of formats that a file belongs to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Signature {
    Image(ImageFormat),
    /// A picture in the named format, for which there is no decoder here.
    ForeignImage(&'static str),
    /// Data in the named format, for which there is no reader here.
    ForeignTable(&'static str),
    /// A container that holds its own frames, by ffmpeg's name for it.
    Video(&'static str),
    Npy,
    Zip,
    Model,
    /// Anything else, text included.
    Unknown,
}

/// Enough for three packets of an MPEG transport stream, which has no other signature.
const LENGTH: u64 = 400;

/// Reads as much of a file as [`Signature::of`] looks at.
pub(crate) fn read_start(source: impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::with_capacity(LENGTH as usize);
    source.take(LENGTH).read_to_end(&mut start)?;
    Ok(start)
}

impl Signature {
    pub fn of_file(path: &Path) -> io::Result<Self> {
        Ok(Self::of(&read_start(File::open(path)?)?))
    }

    /// The short signatures are checked beyond their letters, because a table may well begin with
    /// `BMI` or `P1`.
    pub fn of(start: &[u8]) -> Self {
        let has = |offset: usize, magic: &[u8]| {
            start.get(offset..).is_some_and(|rest| rest.starts_with(magic))
        };
        let any = |offset: usize, magics: &[&[u8]]| magics.iter().any(|magic| has(offset, magic));
        let packets =
            |first: usize, step: usize| (0..3).all(|packet| has(first + packet * step, b"G"));
        match start {
            [0x89, b'P', b'N', b'G', ..] => Self::Image(ImageFormat::Png),
            [0xff, 0xd8, 0xff, ..] => Self::Image(ImageFormat::Jpeg),
            [b'B', b'M', ..] if has(15, &[0, 0, 0]) => Self::Image(ImageFormat::Bmp),
            [b'P', b'1'..=b'7', rest @ ..] if is_pnm_header(rest) => Self::Image(ImageFormat::Pnm),
            _ if any(0, &[b"GIF87a", b"GIF89a"]) => Self::Image(ImageFormat::Gif),
            _ if any(0, &[b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"]) => {
                Self::Image(ImageFormat::Tiff)
            }
            _ if has(0, b"RIFF") && has(8, b"WEBP") => Self::Image(ImageFormat::WebP),
            _ if any(4, &[b"ftypavi"]) => Self::ForeignImage("AVIF"),
            _ if any(4, &[b"ftyphei", b"ftypmif1"]) => Self::ForeignImage("HEIC"),
            _ if has(0, b"\xff\x0a") || has(0, b"\0\0\0\x0cJXL") => Self::ForeignImage("JPEG XL"),
            _ if has(0, b"\0\0\0\x0cjP") => Self::ForeignImage("JPEG 2000"),
            _ if has(0, b"\x93NUMPY") => Self::Npy,
            _ if any(0, &[b"PK\x03\x04", b"PK\x05\x06"]) => Self::Zip,
            _ if has(8, br#"{"__metadata__""#) => Self::Model,
            [0x1f, 0x8b, 8, ..] => Self::ForeignTable("gzip"),
            [0xd0, 0xcf, 0x11, 0xe0, ..] => Self::ForeignTable("Excel 97-2003 or encrypted Office"),
            _ if has(0, b"PAR1\x15") => Self::ForeignTable("Parquet"),
            _ if any(0, &[b"{\"", b"[{", b"{\n", b"[\n"]) => Self::ForeignTable("JSON"),
            [0, ..] if any(4, &[b"ftyp", b"moov", b"mdat", b"wide"]) => Self::Video("mov"),
            [0x1a, 0x45, 0xdf, 0xa3, ..] => Self::Video("matroska"),
            [0x30, 0x26, 0xb2, 0x75, ..] => Self::Video("asf"),
            [0, 0, 1, 0xba, ..] => Self::Video("mpeg"),
            [0, 0, 0, 1, 0x40, ..] => Self::Video("hevc"),
            [0, 0, 0, 1, ..] => Self::Video("h264"),
            _ if has(0, b"RIFF") && has(8, b"AVI ") => Self::Video("avi"),
            _ if has(0, b"FLV\x01") => Self::Video("flv"),
            _ if has(0, b"OggS\0") => Self::Video("ogg"),
            _ if has(0, b"YUV4MPEG2") => Self::Video("yuv4mpegpipe"),
            _ if start.contains(&0) && (packets(0, 188) || packets(4, 192)) => {
                Self::Video("mpegts")
            }
            _ => Self::Unknown,
        }
    }

    pub fn is_picture(self) -> bool {
        matches!(self, Self::Image(_) | Self::ForeignImage(_))
    }
}

/// After its two letters, a PNM file has white space and then a size, a comment or a keyword.
fn is_pnm_header(rest: &[u8]) -> bool {
    let field = rest.trim_ascii_start();
    field.len() < rest.len()
        && (matches!(field, [b'0'..=b'9' | b'#', ..]) || field.starts_with(b"WIDTH"))
}

/// Whether the name claims a picture, so that the file counts as damaged if it is none.
pub(crate) fn has_picture_extension(path: &Path) -> bool {
    const EXTENSIONS: &str = "png jpg jpeg jpe jfif pbm pgm ppm pnm pam bmp gif tif tiff webp \
                              heic heif avif jxl jp2";
    path.extension().is_some_and(|extension| {
        EXTENSIONS.split_whitespace().any(|known| extension.eq_ignore_ascii_case(known))
    })
}
