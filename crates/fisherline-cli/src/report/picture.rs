//! Pictures, embedded in the page.

use base64::prelude::{BASE64_STANDARD, Engine};
use fisherline::preprocess::resample;
use fisherline::{Image, Shape};
use fisherline_io::encode_png;
use maud::{Markup, html};

use crate::draw::{Canvas, Colour};

/// The longer side of a thumbnail, in pixels.
pub const THUMBNAIL: usize = 160;

/// An `img` of `canvas`, reduced to at most `side` pixels each way.
pub fn embed(canvas: &Canvas, side: usize, description: &str) -> Markup {
    let from = (canvas.width, canvas.height);
    let reduced = |length: usize| (length * side / from.0.max(from.1).max(side)).max(1);
    let (width, height) = (reduced(from.0), reduced(from.1));
    let is_grey = canvas.pixels.iter().all(|&[red, green, blue]| red == green && red == blue);
    let channels = if is_grey { 1 } else { 3 };
    let mut values = vec![0; width * height * channels];
    for channel in 0..channels {
        let plane: Vec<f32> = canvas.pixels.iter().map(|pixel| pixel[channel].into()).collect();
        let targets = values[channel..].iter_mut().step_by(channels);
        for (target, value) in targets.zip(resample(&plane, from, (width, height))) {
            *target = (value + 0.5) as u8;
        }
    }
    let image = Image::new(Shape { width, height, channels }, values).expect("all pixels are set");
    html! {
        img.tiny[width.max(height) < 64] width=(width) height=(height) alt=(description)
            src={ "data:image/png;base64," (BASE64_STANDARD.encode(encode_png(&image))) };
    }
}

pub fn thumbnail(image: &Image, description: &str) -> Markup {
    embed(&Canvas::from_image(image), THUMBNAIL, description)
}

/// Weights as a picture: orange above zero and blue below.
pub fn signed(weights: &[f64], width: usize) -> Canvas {
    const NEUTRAL: Colour = [246, 244, 240];
    const POSITIVE: Colour = [196, 72, 0];
    const NEGATIVE: Colour = [12, 84, 176];
    // A few extreme pixels would leave the rest pale.
    let mut sizes: Vec<_> = weights.iter().map(|weight| weight.abs()).collect();
    sizes.sort_unstable_by(f64::total_cmp);
    let peak = sizes[sizes.len() - 1 - sizes.len() / 200].max(sizes[sizes.len() - 1] / 4.0);
    let mut canvas = Canvas::filled(width, weights.len() / width, NEUTRAL);
    canvas.paint(canvas.whole(), |x, y| {
        let weight = weights[y * width + x] / peak.max(f64::MIN_POSITIVE);
        (if weight > 0.0 { POSITIVE } else { NEGATIVE }, weight.abs().min(1.0) as f32)
    });
    canvas
}

/// As [`signed`], from a picture that has zero at mid-grey.
pub fn signed_from_grey(image: &Image) -> Canvas {
    let canvas = Canvas::from_image(image);
    let weight = |pixel: &Colour| pixel.iter().map(|&level| f64::from(level) - 128.0).sum();
    signed(&canvas.pixels.iter().map(weight).collect::<Vec<_>>(), canvas.width)
}
