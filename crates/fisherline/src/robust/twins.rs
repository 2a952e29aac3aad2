//! Classes that differ only by what looks like an occluder, such as good parts and faulty ones.

use crate::occlusion::{CELLS, Region, Search};

/// Two classes are twins in an image if the visible part of it is this like the second, as a share
/// of its likeness to the first, less some slack. What is in front may then be what tells them apart.
const TWIN_SHARE: f32 = 0.92;
const TWIN_SLACK: f32 = 0.03;
/// If what is in front is larger than a defect, they must be this alike.
const CLOSE_TWIN_LIKENESS: f32 = 0.75;
/// Between twins, recognition takes anything smaller than this for a defect.
pub(super) const LARGEST_DEFECT: f32 = 0.12;
/// Between twins, scattered noise below this share is taken for a defect.
pub(super) const LARGEST_SPECKLE: f64 = 0.03;

/// Whether a class other than `class` is its twin in this image.
pub(super) fn has_twin(search: &Search, class: usize, region: Option<&Region>) -> bool {
    let covered = region.map_or(&[0; CELLS], |region| &region.sighting.covered);
    let rivals = search.matches.iter().filter(|found| found.class != class);
    let rival = rivals.map(|found| search.score_outside(found, covered)).fold(-1.0, f32::max);
    let own = search.visible_score(class, covered);
    let is_large = region.is_some_and(|region| region.share >= LARGEST_DEFECT);
    rival >= if is_large { CLOSE_TWIN_LIKENESS.max(own) } else { TWIN_SHARE * own - TWIN_SLACK }
}
