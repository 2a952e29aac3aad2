//! Images reduced to thumbnails: the one at hand, and the earlier ones that it is compared with.

use std::borrow::Cow;
use std::sync::OnceLock;

use fisherline_linalg::vector::{smaller, sum_of};
use serde::{Deserialize, Serialize};

use super::Canvas;
use super::cells::{Cells, Grid};
use super::descriptor::{Dense, Sparse, bytes};
use super::plane::Plane;

/// A missing pixel with this share of its neighbourhood present is interpolated from it.
const ENOUGH_NEIGHBOURS: f32 = 0.12;

/// The black and the range of a model's images. Thresholds are shares of this range, so that none
/// depends on how the images are scaled.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tone {
    pub black: f32,
    pub range: f32,
}

impl Tone {
    /// Four standard deviations of the pixels of the first images.
    pub(crate) fn of(images: &[Canvas]) -> Self {
        let (mut black, mut count, mut sum, mut squares) = (f32::MAX, 0.0, 0.0, 0.0);
        for image in images.iter().step_by(images.len().div_ceil(64)) {
            let known: Cow<[f32]> = match image.mask() {
                None => image.values[..].into(),
                Some(_) => {
                    image.trusted().into_iter().map(|at| image.values[at as usize]).collect()
                }
            };
            black = known.iter().fold(black, |black, &value| smaller(value, black));
            count += known.len() as f64;
            sum += sum_of(&known, f64::from);
            squares += sum_of(&known, |value| f64::from(value).powi(2));
        }
        let range = 4.0 * (squares / count - (sum / count).powi(2)).max(0.0).sqrt() as f32;
        // A few images, such as the dark first frames of a camera, say little about the rest.
        let few = images.len() < 8 || range < 1e-6;
        if few {
            Self { black: black.min(0.0), range: range.max(0.5) }
        } else {
            Self { black, range }
        }
    }

    pub(super) fn apply(self, plane: &Plane) -> Plane {
        plane.map(|value| (value - self.black) * (1.0 / self.range))
    }

    pub(super) fn undo(self, plane: &Plane) -> Plane {
        plane.map(|value| value * self.range + self.black)
    }
}

/// A thumbnail in bytes.
#[derive(Clone, Debug)]
pub(crate) struct Witness {
    /// Channel after channel.
    pub levels: Vec<u8>,
    /// The value of level 1.
    pub step: f32,
    /// The share of each cell that is a repair, with 255 for all of it.
    pub painted: Cells,
    descriptors: OnceLock<Sparse>,
}

impl Witness {
    pub(crate) fn from_levels(levels: Vec<u8>, step: f32, painted: Cells) -> Self {
        Self { levels, step, painted, descriptors: OnceLock::new() }
    }

    pub(super) fn new(thumbnail: &[Plane], painted: Cells) -> Self {
        let peak = thumbnail.iter().map(|plane| plane.extent().1).fold(1e-3, f32::max);
        let step = peak.min(1e3) / 255.0;
        let quantise = |plane: &Plane| bytes(plane, plane, |value, _| value * (1.0 / step));
        Self::from_levels(
            thumbnail.iter().map(quantise).collect::<Vec<_>>().concat(),
            step,
            painted,
        )
    }

    pub(super) fn thumbnail(&self, grid: &Grid) -> Vec<Plane> {
        let shape = grid.thumbnail();
        let expand = |levels: &[u8]| {
            let values = levels.iter().map(|&level| f32::from(level) * self.step).collect();
            Plane::new(shape.width, shape.height, values)
        };
        self.levels.chunks(shape.pixels()).map(expand).collect()
    }

    pub(crate) fn is_warm(&self) -> bool {
        self.descriptors.get().is_some()
    }

    /// Computes the descriptors now, if they are not yet there.
    pub(crate) fn warm(&self, grid: &Grid) {
        self.descriptors(grid);
    }

    pub(super) fn descriptors(&self, grid: &Grid) -> &Sparse {
        self.descriptors.get_or_init(|| Sparse::new(grid, &self.thumbnail(grid)))
    }
}

/// The image at hand.
pub(crate) struct View<'a> {
    pub(super) grid: &'a Grid,
    pub(super) tone: Tone,
    pub(super) thumbnail: Vec<Plane>,
    /// How far each pixel of the thumbnail is known to be missing, from 0 to 1.
    pub(super) hidden: Option<Plane>,
    unrepaired: Witness,
    descriptors: OnceLock<Dense>,
}

impl<'a> View<'a> {
    /// `missing` marks pixels of `canvas` that have no value yet. They get one by interpolation,
    /// which will do near present pixels; the others count as hidden.
    pub(crate) fn new(
        grid: &'a Grid,
        tone: Tone,
        canvas: &mut Canvas,
        missing: Option<&[bool]>,
    ) -> Self {
        let (frame, small) = (grid.frame, grid.thumbnail());
        let plane = |values: Vec<f32>| Plane::new(frame.width, frame.height, values);
        let present = missing.map(|mask| plane(mask.iter().map(|&is| f32::from(!is)).collect()));
        let mut thumbnail = Vec::new();
        for values in canvas.values.chunks_mut(frame.pixels()) {
            let mut channel = plane(values.to_vec());
            if let Some(present) = &present {
                channel = channel.interpolated(present);
                values.copy_from_slice(&channel.values);
            }
            thumbnail.push(tone.apply(&channel.resized(small.width, small.height)));
        }
        let hidden = present
            .map(|present| present.blurred::<2>().map(|near| f32::from(near < ENOUGH_NEIGHBOURS)))
            .filter(|hidden| hidden.sum() > 0.0)
            .map(|hidden| hidden.resized(small.width, small.height));

        let painted = hidden.as_ref().map_or([0; _], |hidden| grid.reduce(hidden));
        // Rounded as a witness is, so that an image matches its own copy exactly.
        let unrepaired = Witness::new(&thumbnail, painted);
        let thumbnail = unrepaired.thumbnail(grid);
        Self { grid, tone, thumbnail, hidden, unrepaired, descriptors: OnceLock::new() }
    }

    /// An earlier image, as it was repaired.
    pub(crate) fn of_witness(grid: &'a Grid, tone: Tone, witness: Witness) -> Self {
        let (thumbnail, descriptors) = (witness.thumbnail(grid), OnceLock::new());
        Self { grid, tone, thumbnail, hidden: None, unrepaired: witness, descriptors }
    }

    /// This image as a witness, as it is.
    pub(crate) fn unrepaired(&self) -> &Witness {
        if let Some(dense) = self.descriptors.get() {
            self.unrepaired.descriptors.get_or_init(|| dense.centres());
        }
        &self.unrepaired
    }

    pub(crate) fn has_hidden(&self) -> bool {
        self.hidden.is_some()
    }

    pub(super) fn descriptors(&self) -> &Dense {
        self.descriptors.get_or_init(|| Dense::new(self.grid, &self.thumbnail))
    }
}
