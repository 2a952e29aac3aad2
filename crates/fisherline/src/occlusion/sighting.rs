//! What earlier lessons had in front.

use fisherline_linalg::vector;

use super::cells::{Cells, Grid};
use super::plane::Plane;
use super::tones::{TONES, density, tone_of};

/// The share of a byte's range that a brightness of 1 takes.
const BRIGHTNESS_SCALE: f32 = 0.5;
/// Occluders are expected once more than this share of the images seem to have one.
const OFTEN_OCCLUDED: f32 = 0.15;
/// No more than this many show what is usual.
const MOST_SIGHTINGS: usize = 64;
/// Before any sighting, occluders have uniform tones, which are worth this many sightings.
const UNIFORM_SIGHTINGS: f32 = 3.0;

/// A short record of an occluder, by which it is known if it comes again.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Sighting {
    /// The covered share of each cell, with 255 for all of it.
    pub covered: Cells,
    pub brightness: Cells,
}

impl Sighting {
    pub(crate) const NOTHING: Self = Self { covered: [0; _], brightness: [0; _] };

    pub(super) fn new(grid: &Grid, mask: &Plane, seen: &Plane) -> Self {
        let brightness = grid.reduce(&seen.map(|value| BRIGHTNESS_SCALE * value));
        Self { covered: grid.reduce(mask), brightness }
    }

    /// The density of the tones of the cells that it covers whole.
    fn tones(&self) -> Option<[f32; TONES]> {
        let tone = |byte: u8| tone_of((f32::from(byte) + 0.5) / (255.0 * BRIGHTNESS_SCALE)) + 0.5;
        let whole = self.covered.iter().zip(self.brightness).filter(|(covered, _)| **covered > 250);
        density(whole.map(|(_, byte)| tone(byte) as u8))
    }

    /// Whether both saw the same thing in the same place.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let (mut both, mut either, mut difference) = (0, 0, 0);
        for cell in 0..self.covered.len() {
            let shared = u32::from(self.covered[cell].min(other.covered[cell]));
            both += shared;
            either += u32::from(self.covered[cell].max(other.covered[cell]));
            difference +=
                shared * u32::from(self.brightness[cell].abs_diff(other.brightness[cell]));
        }
        5 * both > 4 * either && difference < 16 * both
    }
}

/// What the occluders that were seen have in common. A camera tends to meet the same hand or
/// gripper again and again.
#[derive(Clone, Copy, Debug)]
pub(crate) struct UsualOccluder {
    /// The density of their tones.
    pub(super) tones: [f32; TONES],
    /// The median share of the pixels that they covered.
    pub share: f32,
}

impl UsualOccluder {
    /// `None` unless enough of these images seemed to have something in front to expect it of others.
    pub(crate) fn of<'a>(
        grid: &Grid,
        sightings: impl Iterator<Item = &'a Sighting>,
    ) -> Option<Self> {
        let (found, clear): (Vec<_>, Vec<_>) =
            sightings.partition(|one| **one != Sighting::NOTHING);
        if found.len() as f32 <= OFTEN_OCCLUDED * (found.len() + clear.len()) as f32 {
            return None;
        }
        let (mut sum, mut count) = ([UNIFORM_SIGHTINGS; TONES], UNIFORM_SIGHTINGS);
        let sample = || found.iter().step_by(found.len().div_ceil(MOST_SIGHTINGS));
        for own in sample().filter_map(|one| one.tones()) {
            vector::add_scaled(&mut sum, 1.0, &own);
            count += 1.0;
        }
        let mut shares: Vec<f32> = sample().map(|one| grid.share(&one.covered)).collect();
        shares.sort_by(f32::total_cmp);
        Some(Self { tones: sum.map(|sum| sum / count), share: shares[shares.len() / 2] })
    }
}
