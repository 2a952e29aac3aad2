//! Searches backgrounds for the windows that a cascade mistakes for the object.

use std::sync::atomic::{AtomicUsize, Ordering};

use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::alarms::Alarms;
use super::cascade::{Band, Cascade, Hit};
use super::merge::merge;
use super::pyramid::Pyramid;
use super::window::{Place, Window};
use crate::preprocess::{Frame, Region, crop};
use crate::{Error, Image, Progress, Result};

/// One background in this many is held back to set the threshold.
const HELD_BACK: usize = 5;
/// A window is drawn as often as the exponential of this times its score.
const GREED: f32 = 0.5;
/// Larger backgrounds are searched from a reduced size, unless there are few of them.
const USUAL_PIXELS: f32 = 1e6;
/// The pixels that the backgrounds may have together before any is reduced.
const ALL_PIXELS: f32 = 5e7;

/// Images without the object.
pub(super) struct Backgrounds<'a> {
    images: Vec<Image<'a>>,
    window: &'a Window,
    frame: &'a Frame,
    most_pixels: f32,
}

impl<'a> Backgrounds<'a> {
    /// Those to learn from, and those that are held back. If there are few, each gives up a strip.
    pub fn split(
        images: &'a [Image],
        window: &'a Window,
        frame: &'a Frame,
        random: &mut ChaCha8Rng,
    ) -> Result<[Self; 2]> {
        let holds_window = |image: &Image| window.largest_scale(size(image)) >= 0.999;
        let mut kept: Vec<Image> = images.iter().map(Image::view).filter(holds_window).collect();
        let most_pixels = USUAL_PIXELS.max(ALL_PIXELS / kept.len().max(1) as f32);
        kept.shuffle(random);
        let mut held = kept.split_off(kept.len() - kept.len() / HELD_BACK);
        if held.is_empty() {
            for image in &mut kept {
                let (width, height) = size(image);
                let cut =
                    width - (width / HELD_BACK).max(window.size[0].ceil() as usize).min(width / 2);
                let part = |left: usize, width| {
                    crop(image, Region { left: left as i64, top: 0, width, height })
                };
                held.push(part(cut, width - cut)?);
                *image = part(0, cut)?;
            }
        }
        Ok([kept, held].map(|images| Self { images, window, frame, most_pixels }))
    }

    /// The canvases of up to `wanted` windows that pass `cascade`, the higher scores more often.
    pub fn mine(
        &self,
        cascade: &Cascade,
        wanted: usize,
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Vec<Vec<f32>>> {
        let share = wanted.div_ceil(self.images.len().max(1));

        let by_key = |a: &(f32, usize, Place), b: &(f32, usize, Place)| b.0.total_cmp(&a.0);
        let draw = |index: usize, image: &Image| {
            let random = &mut ChaCha8Rng::seed_from_u64(seed.wrapping_add(index as u64));
            let bands = self.bands(image, (random.random::<f32>() / 6.0).exp2());
            let mut hits = if cascade.rounds.is_empty() {
                any_windows(&bands, 4 * share, random)
            } else {
                cascade.scan(self.window, &Pyramid::new(image, self.frame)?, &bands)
            };
            self.drop_hidden(image, &mut hits);
            let key = |hit: &Hit| (GREED * hit.score + gumbel(random), index, hit.place);
            let mut drawn: Vec<_> = hits.iter().map(key).collect();
            drawn.sort_by(by_key);
            // No one background's texture may crowd out the others.
            Ok(drawn[..drawn.len().min(8 * share)].to_vec())
        };
        let mut drawn = self.map("mining hard negatives", progress, draw)?.concat();

        drawn.sort_by(by_key);
        drawn.truncate(wanted);
        drawn.sort_by_key(|&(_, image, _)| image);

        let cut_out = |drawn: &[(f32, usize, Place)]| {
            let pyramid = Pyramid::new(&self.images[drawn[0].1], self.frame)?;
            Ok(drawn
                .iter()
                .map(|(_, _, place)| self.window.canvas(&pyramid, place.warp()))
                .collect())
        };
        let canvases: Vec<Vec<Vec<f32>>> =
            drawn.par_chunk_by(|a, b| a.1 == b.1).map(cut_out).collect::<Result<_>>()?;
        Ok(canvases.into_iter().flatten().collect())
    }

    /// The scores of everything that a detector with this cascade finds.
    pub fn alarms(&self, cascade: &Cascade, progress: &dyn Progress) -> Result<Alarms> {
        let scan = |_, image: &Image| {
            let bands = self.bands(image, 1.0);
            let mut hits = cascade.scan(self.window, &Pyramid::new(image, self.frame)?, &bands);
            self.drop_hidden(image, &mut hits);
            let mut probes = any_windows(&bands, 1000, &mut ChaCha8Rng::seed_from_u64(0));
            self.drop_hidden(image, &mut probes);
            let windows = bands.iter().map(Band::windows).sum::<usize>() as f64
                * probes.len() as f64
                / 1000.0;
            Ok((merge(self.window, hits), windows))
        };
        let (hits, windows): (Vec<_>, Vec<f64>) =
            self.map("setting the threshold", progress, scan)?.into_iter().unzip();
        let windows: f64 = windows.iter().sum();
        if windows < 1.0 {
            return Err(self.too_small());
        }
        let least = *cascade.thresholds.last().expect("the cascade has a round");
        Ok(Alarms::new(hits.iter().flatten().map(|hit| hit.score).collect(), least, windows))
    }

    pub fn too_small(&self) -> Error {
        let [width, height] = self.window.size.map(f32::ceil);
        Error::Input(format!(
            "the backgrounds have too little room for a window of {width}×{height} pixels; \
             give more or larger images without the object"
        ))
    }

    /// `phase` shifts the scales, so that each search sees other windows.
    fn bands(&self, image: &Image, phase: f32) -> Vec<Band> {
        let finest = (image.shape().pixels() as f32 / self.most_pixels).sqrt().max(1.0);
        let largest = self.window.largest_scale(size(image));
        Band::covering(
            self.window,
            size(image),
            (finest * phase).min(largest.max(1.0))..=f32::INFINITY,
        )
    }

    /// Drops the windows that touch a missing pixel.
    fn drop_hidden(&self, image: &Image, hits: &mut Vec<Hit>) {
        let (Some(missing), (width, height)) = (image.missing(), size(image)) else { return };
        let mut integral = vec![0_u32; (width + 1) * (height + 1)];
        for (y, row) in missing.chunks(width).enumerate() {
            let mut count = 0;
            for (x, &is_missing) in row.iter().enumerate() {
                count += u32::from(is_missing);
                integral[(y + 1) * (width + 1) + x + 1] = integral[y * (width + 1) + x + 1] + count;
            }
        }
        hits.retain(|hit| {
            let [columns, rows] = self.window.rectangle(hit.place).pixels(width, height);
            let above = |y: usize| {
                integral[y * (width + 1) + columns.end] - integral[y * (width + 1) + columns.start]
            };
            above(rows.end) == above(rows.start)
        });
    }

    fn map<T: Send>(
        &self,
        stage: &str,
        progress: &dyn Progress,
        work: impl Fn(usize, &Image) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let done = AtomicUsize::new(0);
        let step = |(index, image)| {
            let result = work(index, image)?;
            progress.report(stage, done.fetch_add(1, Ordering::Relaxed) + 1, self.images.len())?;
            Ok(result)
        };
        self.images.par_iter().enumerate().map(step).collect()
    }
}

/// A draw from the standard Gumbel distribution. The largest of logarithms plus such noise are a
/// draw without replacement.
fn gumbel(random: &mut ChaCha8Rng) -> f32 {
    -(-random.random::<f32>().max(1e-9).ln()).ln()
}

fn size(image: &Image) -> (usize, usize) {
    (image.shape().width, image.shape().height)
}

/// Windows drawn evenly from all those of the bands.
fn any_windows(bands: &[Band], count: usize, random: &mut ChaCha8Rng) -> Vec<Hit> {
    let total: usize = bands.iter().map(Band::windows).sum();
    let draw = |_| {
        let mut window = random.random_range(0..total.max(1));
        bands.iter().find_map(|band| {
            let hit =
                (window < band.windows()).then(|| Hit { place: band.place(window), score: 0.0 });
            window = window.saturating_sub(band.windows());
            hit
        })
    };
    (0..count).filter_map(draw).collect()
}
