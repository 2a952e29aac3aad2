//! How much the parts of an image resemble one class more than the rest: the grounds of typicality.

use crate::occlusion::{CELLS, Search};

/// An image's likeness is measured against a cohort of this many runners-up, and this share of
/// their mean score is taken off it: a stranger resembles them nearly as much as the best class.
const COHORT: usize = 5;
const COHORT_SHARE: f32 = 0.8;
/// The score of a runner-up that is lacking, and the most that one counts, as it may be a twin.
const USUAL_RIVAL: f32 = 0.15;
const STRONGEST_RIVAL: f32 = 0.45;

/// The likeness of what lies outside the `covered` cells to the best class, leaving out the class
/// that is `absent`.
pub(super) fn likeness_by_parts(
    search: &Search,
    covered: &[u8; CELLS],
    absent: Option<usize>,
) -> f32 {
    let mut scores = (search.best_of_each_class().filter(|found| Some(found.class) != absent))
        .map(|found| search.score_outside(found, covered))
        .chain(std::iter::repeat(USUAL_RIVAL));
    let best = scores.next().unwrap_or(USUAL_RIVAL);
    let rivals = scores.take(COHORT).map(|rival| rival.min(STRONGEST_RIVAL));
    best - COHORT_SHARE * (rivals.sum::<f32>() / COHORT as f32 - USUAL_RIVAL)
}
