//! Brings a whole image, of any type and with any missing pixels, to another size.

use fisherline_linalg::simd;

use super::{Image, Prepared, Samples, Shape, resample};

/// Larger training images are reduced to this many pixels, unless a size is asked for.
const DEFAULT_PIXELS: usize = 128 * 128;
/// A resized pixel is missing once missing pixels make up this share of it.
const MISSING_SHARE: f32 = 0.05;

/// The size that a model gives to images of this size.
pub(super) fn default_size((width, height): (usize, usize)) -> (usize, usize) {
    let factor = (DEFAULT_PIXELS as f64 / (width * height) as f64).sqrt();
    if height == 1 || factor >= 1.0 {
        return (width, height);
    }
    let side = |side: usize| ((side as f64 * factor + 1e-6) as usize).max(2);
    (side(width), side(height))
}

/// Keeps no more of a large image than a model will use: it gets the size that a model of it
/// would have or, if the model's `size` is given, just enough to cover that. Its aspect ratio,
/// type and scale stay, and it never grows.
pub fn shrink(image: Image<'_>, size: Option<(usize, usize)>) -> Image<'_> {
    let Shape { width, height, channels } = image.shape();
    let to = size.map_or(default_size((width, height)), |(wanted_width, wanted_height)| {
        let factor = (wanted_width as f64 / width as f64).max(wanted_height as f64 / height as f64);
        [width, height].map(|side| (side as f64 * factor).round().max(2.0) as usize).into()
    });
    // Resizing twice blurs, so it has to save a good deal.
    if 2 * to.0 * to.1 > width * height || height == 1 {
        return image;
    }
    let shape = Shape { width: to.0, height: to.1, channels };
    let Prepared { values, missing } = resize(&image, to);
    let values =
        (0..shape.samples()).map(|at| values[at % channels * shape.pixels() + at / channels]);
    let samples: Samples = match image.samples() {
        Samples::U8(_) => values.map(|value| (value + 0.5) as u8).collect::<Vec<_>>().into(),
        Samples::U16(_) => values.map(|value| (value + 0.5) as u16).collect::<Vec<_>>().into(),
        Samples::F32(_) => values.collect::<Vec<_>>().into(),
    };
    let missing = missing.unwrap_or_else(|| vec![false; shape.pixels()]);
    Image::new(shape, samples)
        .and_then(|small| small.with_missing(missing))
        .expect("the sizes agree")
}

/// The image at the size `to`, in its own colour and on its own scale.
pub(super) fn resize(image: &Image, to: (usize, usize)) -> Prepared {
    fn known<T: Copy + Default + Into<f32>>(
        image: &Image,
        all: &[T],
        to: (usize, usize),
    ) -> Vec<f32> {
        let shape = image.shape();
        let Some(missing) = image.missing() else { return resized_planes(all, shape, to) };
        let mut known = all.to_vec();
        let hidden = known.chunks_mut(shape.channels).zip(missing).filter(|(_, missing)| **missing);
        hidden.for_each(|(pixel, _)| pixel.fill(T::default()));
        resized_planes(&known, shape, to)
    }
    let mut values = match image.samples() {
        Samples::U8(samples) => known(image, samples, to),
        Samples::U16(samples) => known(image, samples, to),
        Samples::F32(samples) => known(image, samples, to),
    };
    let Some(missing) = image.missing() else { return Prepared { values, missing: None } };

    let lost = resized_planes(missing, Shape { channels: 1, ..image.shape() }, to);
    for (value, &lost) in values.iter_mut().zip(lost.iter().cycle()) {
        // Missing pixels went into the filter as zeros.
        *value = if lost < MISSING_SHARE { *value / (1.0 - lost) } else { 0.0 };
    }
    let missing: Vec<_> = lost.iter().map(|&lost| lost >= MISSING_SHARE).collect();
    Prepared { values, missing: missing.contains(&true).then_some(missing) }
}

/// As [`resample`] on each channel. Rows are blended straight from the samples, since a
/// photograph would take longer to convert to floats than to decode.
fn resized_planes<T: Copy + Into<f32>>(
    samples: &[T],
    shape: Shape,
    to: (usize, usize),
) -> Vec<f32> {
    let Shape { width, height, channels } = shape;
    let step = height as f64 / to.1 as f64;
    let reach = step.max(1.0);
    let mut planes = vec![0.0; channels * to.1 * width];
    let mut sums = vec![0.0_f32; width * channels];
    for row in 0..to.1 {
        let centre = (row as f64 + 0.5) * step;
        let near = (centre - reach + 0.5) as usize..((centre + reach + 0.5) as usize).min(height);
        let weight = |source: usize| 1.0 - (source as f64 + 0.5 - centre).abs() / reach;
        let total: f64 = near.clone().map(weight).sum();
        sums.fill(0.0);
        for source in near {
            let (line, share) = (&samples[source * sums.len()..], (weight(source) / total) as f32);
            simd::dispatch(
                #[inline(always)]
                || sums.iter_mut().zip(line).for_each(|(sum, &value)| *sum += share * value.into()),
            );
        }
        for (channel, plane) in planes.chunks_mut(to.1 * width).enumerate() {
            for (value, pixel) in plane[row * width..].iter_mut().zip(sums.chunks_exact(channels)) {
                *value = pixel[channel];
            }
        }
    }
    // The planes lie one below another, and only their width is left to change.
    resample(&planes, (width, channels * to.1), (to.0, channels * to.1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::preprocess::Frame;

    #[test]
    fn resizing_an_image_is_resampling_each_channel() {
        let shape = Shape { width: 37, height: 53, channels: 3 };
        let levels: Vec<u8> = (0..shape.samples()).map(|at| (at * at % 251) as u8).collect();
        let image = Image::new(shape, &levels[..]).unwrap();
        for to in [(5, 7), (36, 50), (37, 20), (80, 111)] {
            let plane =
                |channel| levels[channel..].iter().step_by(3).map(|&level| f32::from(level));
            let resampled = |channel| resample(&plane(channel).collect::<Vec<_>>(), (37, 53), to);
            let expected = [0, 1, 2].map(resampled).concat();
            for level in simd::levels() {
                let found = level.pin(|| resize(&image, to)).values;
                assert!(found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-3), "{to:?}");
            }
        }
    }

    #[test]
    fn what_lies_under_a_mask_does_not_leak_into_a_smaller_image() {
        let hidden: Vec<_> = (0..64 * 64).map(|at| at % 64 < 21 || at == 3000).collect();
        let values: Vec<_> =
            hidden.iter().map(|&hidden| if hidden { f32::NAN } else { 0.5 }).collect();
        let image = Image::new(Shape::grey(64, 64), values).unwrap().with_missing(hidden).unwrap();
        let small = shrink(image, Some((8, 4)));
        let Samples::F32(values) = small.samples() else { panic!("the type stays") };
        assert_eq!(small.shape(), Shape::grey(8, 8));
        for (at, (value, &missing)) in values.iter().zip(small.missing().unwrap()).enumerate() {
            assert_eq!(missing, at % 8 < 3);
            assert!(missing || (value - 0.5).abs() < 1e-6);
        }
    }

    #[test]
    fn one_odd_image_does_not_shape_the_frame() {
        let blank =
            |(width, height)| Image::new(Shape::grey(width, height), vec![9_u8; width * height]);
        let images =
            [(30, 30), (41, 40), (50, 50), (39, 40), (200, 20)].map(|size| blank(size).unwrap());
        assert_eq!(Frame::for_images(&images, None, None).unwrap().shape(), Shape::grey(40, 40));
    }
}
