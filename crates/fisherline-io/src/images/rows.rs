//! Images as the rows of a table, for an exact model that has a [`frame`](crate::ModelFile::frame).

use fisherline::Image;
use fisherline::linalg::threads;
use fisherline::preprocess::Frame;

/// Brings each image to `frame` and flattens it as NumPy would, with levels from 0 to 255.
pub fn image_rows(frame: &Frame, images: &[Image]) -> fisherline::Result<Vec<f32>> {
    let shape = frame.shape();
    let mut values = vec![0.0; images.len() * shape.samples()];
    let filled = threads::map(values.chunks_mut(shape.samples()).zip(images), |(row, image)| {
        let planes = frame.prepare(image)?.values;
        for (channel, plane) in planes.chunks(shape.pixels()).enumerate() {
            for (pixel, value) in row.chunks_exact_mut(shape.channels).zip(plane) {
                pixel[channel] = 255.0 * value;
            }
        }
        Ok(())
    });
    filled.into_iter().collect::<fisherline::Result<()>>().map(|()| values)
}
