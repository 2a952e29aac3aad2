//! The training input, and the examples that are made of it: rows, or images and warped copies.

use std::cmp::Ordering;

use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::blocks::{Examples, LANES};
use super::encoder::Encoder;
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
        let mut order: Vec<usize> = (0..selection.places.len()).collect();
        for view in 0..count {
            let place = |&sample: &usize| selection.places[sample];
            let blocks = match (self, encoder) {
                (Self::Table(input), Encoder::Table(columns)) => (order.par_chunks(LANES))
                    .map(|samples| columns.encode(*input, samples.iter().map(place)))
                    .collect(),
                (Self::Images(pictures, prepared), _) => {
                    progress.report("measuring features", view, count)?;
                    let whole = pictures.whole();
                    let upright = if view % views.plain == 1 { whole.mirrored() } else { whole };
                    let mut warps = vec![upright; order.len().div_ceil(LANES)];
                    if view >= views.plain {
                        // A block shares its warp, so it must not hold one class alone.
                        order.shuffle(random);
                        let (width, height) = pictures.canvas_size();
                        let shift = JITTER.shift * ((width * height) as f32).sqrt();
                        warps.fill_with(|| upright.jittered(Jitter { shift, ..JITTER }, random));
                    }
                    let encode = |(samples, warp): (&[usize], Warp)| {
                        let images: Vec<_> =
                            samples.iter().map(|sample| &prepared[place(sample)]).collect();
                        pictures.encode(&images, warp)
                    };
                    order.par_chunks(LANES).zip(warps).map(encode).collect()
                }
                (Self::Table(_), _) => unreachable!("a table gets a table's encoder"),
            };
            let describe = |&sample: &usize| {
                (selection.codes[sample], selection.weights[sample] / count as f32)
            };
            examples.extend(blocks, order.iter().map(describe));
        }
        Ok(())
    }
}
