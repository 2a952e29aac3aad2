//! Keeping no more of a large photograph than a model will use.

use fisherline::preprocess::{Frame, resample};
use fisherline::{Image, Result, Samples, Shape};

/// `image` at the size that a model of it would have or, if the model's `size` is given, just
/// large enough to cover that. Its aspect ratio, type and scale stay, and it never grows.
pub fn shrink(image: Image<'static>, size: Option<(usize, usize)>) -> Result<Image<'static>> {
    let Shape { width, height, channels } = image.shape();
    let to = match size {
        Some((wanted_width, wanted_height)) => {
            let factor =
                (wanted_width as f64 / width as f64).max(wanted_height as f64 / height as f64);
            [width, height].map(|side| (side as f64 * factor).round().max(2.0) as usize).into()
        }
        None => {
            let shape = Frame::for_images(&[image.view()], None, None)?.shape();
            (shape.width, shape.height)
        }
    };
    // Resizing twice blurs, so it has to save a good deal.
    if 2 * to.0 * to.1 > width * height || height == 1 {
        return Ok(image);
    }

    let resized = |value: &dyn Fn(usize) -> Vec<f32>| -> Vec<f32> {
        let planes: Vec<_> =
            (0..channels).map(|at| resample(&value(at), (width, height), to)).collect();
        (0..to.0 * to.1).flat_map(|pixel| planes.iter().map(move |plane| plane[pixel])).collect()
    };
    fn plane<T: Copy + Into<f32>>(values: &[T], channel: usize, channels: usize) -> Vec<f32> {
        values.chunks_exact(channels).map(|pixel| pixel[channel].into()).collect()
    }
    let samples: Samples = match image.samples() {
        Samples::U8(values) => {
            let small = resized(&|channel| plane(values, channel, channels));
            small.iter().map(|value| value.round() as u8).collect::<Vec<_>>().into()
        }
        Samples::U16(values) => {
            let small = resized(&|channel| plane(values, channel, channels));
            small.iter().map(|value| value.round() as u16).collect::<Vec<_>>().into()
        }
        Samples::F32(values) => resized(&|channel| plane(values, channel, channels)).into(),
    };
    let small = Image::new(Shape { width: to.0, height: to.1, channels }, samples)?;
    let Some(missing) = image.missing() else { return Ok(small) };
    // Whatever lay under the mask has leaked into every pixel that touches it.
    let touched = resample(&plane(missing, 0, 1), (width, height), to);
    small.with_missing(touched.iter().map(|&share| share > 0.05).collect::<Vec<_>>())
}
