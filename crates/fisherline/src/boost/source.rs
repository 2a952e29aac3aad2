//! The training input, and the examples that are made of it: rows, or images and warped copies.

use std::cmp::Ordering;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::blocks::LANES;
use super::encoder::Encoder;
use super::examples::Examples;
use super::input::Input;
use super::pictures::Pictures;
use super::samples::Selection;
use super::settings::BoostedSettings;
use super::warp::{Jitter, Warp};
use crate::{Error, Progress, Result};

/// How far copies are warped, with the shift as a share of the side.
const JITTER: Jitter = Jitter { shift: 0.065, turn: 0.18, zoom: 0.14, stretch: 0.09, shade: 0.5 };
/// The most warped copies of an image, unless more are asked for.
const MOST_COPIES: usize = 15;
/// Copies are made until the features of all samples are this many: 480 MB.
const FEATURE_BUDGET: usize = 120_000_000;

/// The input in the form that it is sorted and encoded from.
pub(super) enum Source<'a> {
    Table(Input<'a>),
    Images(Pictures, Vec<Vec<f32>>),
}

/// How often each image is learnt.
#[derive(Clone, Copy)]
pub(super) struct Views {
    /// The image, and its mirror image if there are two.
    plain: usize,
    /// Warped copies, which take turns at those.
    warped: usize,
}

impl Views {
    /// Each image once, as it is.
    pub const PLAIN: Self = Self { plain: 1, warped: 0 };

    /// Small sets get many warped copies, and large ones as many as a fixed budget allows.
    pub fn for_training(settings: &BoostedSettings, encoder: &Encoder, samples: usize) -> Self {
        let plain = 1 + usize::from(settings.mirror);
        let affordable = FEATURE_BUDGET / (samples * encoder.features());
        let usual = match encoder {
            Encoder::Images(_) if !settings.is_paper() => {
                affordable.saturating_sub(plain).min(MOST_COPIES)
            }
            _ => 0,
        };
        Self { plain, warped: settings.copies.unwrap_or(usual) }
    }

    fn warp(self, view: usize, pictures: &Pictures, random: &mut ChaCha8Rng) -> Warp {
        let whole = pictures.whole();
        let upright = if view % self.plain == 1 { whole.mirrored() } else { whole };
        if view < self.plain {
            return upright;
        }
        let (width, height) = pictures.canvas_size();
        let shift = JITTER.shift * ((width * height) as f32).sqrt();
        upright.jittered(Jitter { shift, ..JITTER }, random)
    }
}

impl<'a> Source<'a> {
    pub fn read(input: Input<'a>, settings: &BoostedSettings) -> Result<Self> {
        if let Input::Images(images) = input {
            let pictures = Pictures::for_images(images, settings)?;
            let prepared = images.par_iter().map(|image| pictures.prepare(image));
            let prepared = prepared.collect::<Result<_>>()?;
            return Ok(Self::Images(pictures, prepared));
        }
        settings.check_for_table()?;
        if input.columns() == Some(0) {
            return Err(Error::Input("the table has no columns to learn from".into()));
        }
        input.check_finite().map(|()| Self::Table(input))
    }

    pub fn compare(&self, a: usize, b: usize) -> Ordering {
        let order = match self {
            Self::Images(_, prepared) => prepared[a].partial_cmp(&prepared[b]),
            Self::Table(input) => {
                let row = |row| {
                    (0..input.columns().unwrap_or(0)).map(move |column| input.value(row, column))
                };
                row(a).partial_cmp(row(b))
            }
        };
        order.expect("the values are finite")
    }

    /// Call it on the thread pool.
    pub fn encode(
        &self,
        encoder: &Encoder,
        selection: &Selection,
        views: Views,
        random: &mut ChaCha8Rng,
        examples: &mut Examples,
        progress: &dyn Progress,
    ) -> Result<()> {
        let count = views.plain + views.warped;
        // The samples of each block, and its view.
        let mut blocks: Vec<(Vec<usize>, usize)> = Vec::new();
        let mut order: Vec<usize> = (0..selection.places.len()).collect();
        for view in 0..count {
            if view >= views.plain {
                // A block shares its warp, so it must not hold one class alone.
                order.shuffle(random);
            }
            blocks.extend(order.chunks(LANES).map(|samples| (samples.to_vec(), view)));
        }
        let describe = |sample: Option<&usize>| {
            sample
                .map_or((0, 0.0), |&at| (selection.codes[at], selection.weights[at] / count as f32))
        };
        let lanes = blocks.iter().flat_map(|(samples, _)| (0..LANES).map(|lane| samples.get(lane)));
        let described: Vec<_> = lanes.map(describe).collect();
        let places = |block: usize| blocks[block].0.iter().map(|&sample| selection.places[sample]);

        match (self, encoder) {
            (Self::Table(input), Encoder::Table(columns)) => {
                examples.extend(&described, |block| Ok(columns.encode(*input, places(block))))
            }
            (Self::Images(pictures, prepared), _) => {
                let warps: Vec<Warp> =
                    blocks.iter().map(|&(_, view)| views.warp(view, pictures, random)).collect();
                let done = AtomicUsize::new(0);
                examples.extend(&described, |block| {
                    progress.report(
                        "measuring features",
                        done.fetch_add(1, Relaxed),
                        warps.len(),
                    )?;
                    let images: Vec<_> = places(block).map(|place| &prepared[place]).collect();
                    Ok(pictures.encode(&images, warps[block]))
                })
            }
            (Self::Table(_), _) => unreachable!("a table gets a table's encoder"),
        }
    }
}
