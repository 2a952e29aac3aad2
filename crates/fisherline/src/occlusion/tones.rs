//! How often each tone occurs, in an image or in what may be an occluder.

use super::descriptor::bytes;
use super::plane::Plane;

/// Tones from 0 to `TONE_SPAN` fall into `TONES` bins.
pub(super) const TONES: usize = 48;
const TONE_SPAN: f32 = 1.5;
/// An excess of tones below this share of the pixels says little.
const LEAST_EXCESS: f32 = 0.11;
/// The power to which a density is raised to focus it.
const TONE_FOCUS: f32 = 2.6;

pub(super) fn tones_of(plane: &Plane) -> Vec<u8> {
    bytes(plane, plane, |value, _| tone_of(value))
}

#[inline(always)]
pub(super) fn tone_of(value: f32) -> f32 {
    (value * (TONES as f32 / TONE_SPAN)).min(TONES as f32 - 1.0)
}

/// The smoothed density of the tones, if there are any.
pub(super) fn density(tones: impl Iterator<Item = u8>) -> Option<[f32; TONES]> {
    // Neighbours often share a tone, and would each wait for the last to be counted.
    let mut tallies = [[0_u32; 4]; TONES];
    tones.enumerate().for_each(|(at, tone)| tallies[usize::from(tone)][at % 4] += 1);
    let counts = tallies.map(|tally| tally.iter().sum::<u32>());
    let total: u32 = counts.iter().sum();
    (total > 0).then(|| {
        std::array::from_fn(|tone| {
            let sides = counts[tone.saturating_sub(1)] + counts[(tone + 1).min(TONES - 1)];
            (6 * counts[tone] + sides) as f32 / (8 * total) as f32 * (TONES as f32 / TONE_SPAN)
        })
    })
}

/// The density of the tones that are commoner among those `seen` than among those `expected`.
pub(super) fn excess_tones(seen: [f32; TONES], expected: [f32; TONES]) -> [f32; TONES] {
    normalised(std::array::from_fn(|tone| (seen[tone] - expected[tone]).max(0.0)), LEAST_EXCESS)
}

/// A density with its rarer tones suppressed.
pub(super) fn focused(density: [f32; TONES]) -> [f32; TONES] {
    normalised(density.map(|density| density.powf(TONE_FOCUS)), 0.0)
}

/// Divided by its integral plus `floor`.
fn normalised(density: [f32; TONES], floor: f32) -> [f32; TONES] {
    let total = density.iter().sum::<f32>() * TONE_SPAN / TONES as f32 + floor;
    density.map(|density| density / total)
}

/// What each tone adds to the log odds of an occluder that has this `share` of its tones from
/// `density`, and the rest uniform.
pub(super) fn bonus(density: [f32; TONES], share: f32) -> [f32; TONES] {
    density.map(|density| (share * density + 1.0 - share).ln())
}

/// The entry of `table` for each of the `tones` of a plane.
pub(super) fn look_up(plane: &Plane, tones: &[u8], table: [f32; TONES]) -> Plane {
    Plane { values: tones.iter().map(|&tone| table[usize::from(tone)]).collect(), ..*plane }
}
