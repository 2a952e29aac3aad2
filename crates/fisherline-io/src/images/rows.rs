//! Images as the rows of a table, for an exact model that has a [`frame`](crate::ModelFile::frame).

use fisherline::Image;
use fisherline::preprocess::Frame;

/// Brings each image to `frame` and flattens it as NumPy would, with levels from 0 to 255.
pub fn image_rows(frame: &Frame, images: &[Image]) -> fisherline::Result<Vec<f32>> {
    let shape = frame.shape();
    let mut values = Vec::with_capacity(images.len() * shape.samples());
    for image in images {
        let planes = frame.prepare(image)?.values;
        let place = |value| value % shape.channels * shape.pixels() + value / shape.channels;
        match shape.channels {
            1 => values.extend(planes.iter().map(|value| 255.0 * value)),
            _ => values.extend((0..shape.samples()).map(|value| 255.0 * planes[place(value)])),
        }
    }
    Ok(values)
}
