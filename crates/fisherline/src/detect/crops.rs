//! The crops of the object, shown in the many ways that a scan may meet it.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rayon::prelude::*;

use super::pyramid::grey;
use super::refine::correction;
use super::window::Window;
use crate::boost::blocks::Block;
use crate::boost::warp::{Jitter, Plane, Warp};
use crate::preprocess::{Frame, resample};
use crate::{Image, Result};

/// A scan never reads an image at more than twice the window's resolution.
const FINEST: f32 = 2.0;
/// The least detail of a view, as when a scan enlarges an image.
const COARSEST: f32 = 0.7;
/// The least contrast of a view, as a share of its crop's.
const FAINTEST: f32 = 0.5;
/// The share of the views that are surrounded by a background.
const SCENERY_SHARE: f64 = 0.7;
/// The pixels of the window over which a crop's reflection gives way to the background.
const FADE: f32 = 3.0;

#[derive(Clone, Debug)]
struct Crop {
    values: Vec<f32>,
    size: (usize, usize),
}

impl Crop {
    /// The crop reduced by about `factor`, if that is below 1.
    fn reduced(&self, factor: f32) -> Self {
        let side = |side: usize| (side as f32 * factor.min(1.0)).round().max(1.0) as usize;
        let size = (side(self.size.0), side(self.size.1));
        Self { values: resample(&self.values, self.size, size), size }
    }
}

/// One way of showing a crop.
pub(super) struct View<'a> {
    crop: &'a Crop,
    warp: Warp,
    /// The pixels of detail for each pixel of the window. It is drawn apart from the zoom, or
    /// sharpness would give the zoom away.
    detail: f32,
    /// Multiplies the contrast.
    gain: f32,
    /// The canvas that takes over from the crop's reflection beyond its edges.
    scenery: Option<&'a [f32]>,
    /// What would put the view back on its object.
    pub correction: [f32; 3],
}

pub(super) struct Crops<'a> {
    crops: Vec<Crop>,
    window: &'a Window,
    mirror: bool,
    /// Canvases of backgrounds.
    scenery: Vec<Vec<f32>>,
}

impl<'a> Crops<'a> {
    pub fn new(
        images: &[Image],
        frame: &Frame,
        window: &'a Window,
        mirror: bool,
        scenery: Vec<Vec<f32>>,
    ) -> Result<Self> {
        let read = |image: &Image| {
            let size = (image.shape().width, image.shape().height);
            Ok(Crop { values: grey(image, frame)?, size }
                .reduced(FINEST / window.on_crop(size).scale))
        };
        Ok(Self {
            crops: images.par_iter().map(read).collect::<Result<_>>()?,
            window,
            mirror,
            scenery,
        })
    }

    pub fn count(&self) -> usize {
        self.crops.len()
    }

    /// Makes `count` views that take turns at the crops and their mirror images.
    pub fn show(&self, count: usize, jitter: Jitter, random: &mut ChaCha8Rng) -> Vec<View<'_>> {
        let crops = self.crops.len();
        let view = |index: usize| {
            let crop =
                &self.crops[if count < crops { index * crops / count } else { index % crops }];
            let place = self.window.on_crop(crop.size);
            let is_mirrored = self.mirror && (index % crops + index / crops) % 2 == 1;
            let warp = if is_mirrored { place.warp().mirrored() } else { place.warp() };
            let warp = warp.jittered(jitter, random);
            let sharpest = place.scale * (-jitter.zoom).exp();
            let detail = sharpest * (COARSEST / sharpest).min(1.0).powf(random.random());
            let gain = FAINTEST.powf(random.random_range(-0.3..1.0));
            let scenery = &self.scenery[random.random_range(0..self.scenery.len())];
            let scenery = random.random_bool(SCENERY_SHARE).then_some(&scenery[..]);
            View { crop, warp, detail, gain, scenery, correction: correction(warp, place) }
        };
        (0..count).map(view).collect()
    }

    /// The features of up to a block of views.
    pub fn encode(&self, views: &[View]) -> Block {
        self.window.encode(&views.iter().map(|view| self.canvas(view)).collect::<Vec<_>>())
    }

    fn canvas(&self, &View { crop, warp, detail, gain, scenery, .. }: &View) -> Vec<f32> {
        let Crop { values, size: (width, height) } = crop.reduced(detail / warp.scale());
        let factors = [width as f32 / crop.size.0 as f32, height as f32 / crop.size.1 as f32];
        let lattice = &self.window.lattice;
        let mut canvas =
            lattice.sample(Plane { values: &values, width, height }, warp.resized(factors));
        if let Some(scenery) = scenery {
            let lift =
                (canvas.iter().sum::<f32>() - scenery.iter().sum::<f32>()) / canvas.len() as f32;
            let fade = FADE * warp.scale();
            for ((value, behind), distance) in
                canvas.iter_mut().zip(scenery).zip(lattice.distances(crop.size, warp))
            {
                *value += (distance / fade).min(1.0) * (behind + lift - *value);
            }
        }
        canvas.iter_mut().for_each(|value| *value *= gain);
        canvas
    }
}
