//! How much the parts of an image resemble one class more than the rest: the grounds of typicality.

use crate::occlusion::{CELLS, Search};

/// An image's likeness is measured against a cohort of this many runners-up, and this share of
/// their mean score is taken off it: a stranger resembles them nearly as much as the best class.
const COHORT: usize = 5;
const COHORT_SHARE: f32 = 0.8;
/// The score of a runner-up that is lacking, and the most that one counts, as it may be a twin.
const USUAL_RIVAL: f32 = 0.15;
const STRONGEST_RIVAL: f32 = 0.45;
/// An occluder that is found only in part lowers all scores alike. So they are scaled up until the
/// cohort has this mean, but by no more than `LIFT` times the share repaired beyond `SLIGHT_REPAIR`.
const FAINT_COHORT: f32 = 0.11;
const LIFT: f32 = 3.0;
const SLIGHT_REPAIR: f32 = 0.1;

/// The likeness of what lies outside the `covered` cells to the best class, leaving out the class
/// that is `absent`. `repaired` is the share of the image that was replaced.
pub(super) fn likeness_by_parts(
    search: &Search,
    covered: &[u8; CELLS],
    repaired: f32,
    absent: Option<usize>,
) -> f32 {
    let mut scores = (search.best_of_each_class().filter(|found| Some(found.class) != absent))
        .map(|found| search.score_outside(found, covered))
        .chain(std::iter::repeat(USUAL_RIVAL));
    let best = scores.next().unwrap_or(USUAL_RIVAL);
    let rivals = scores.take(COHORT).map(|rival| rival.min(STRONGEST_RIVAL));
    likeness(best, rivals.sum::<f32>() / COHORT as f32, repaired)
}

fn likeness(best: f32, cohort: f32, repaired: f32) -> f32 {
    let most = 1.0 + LIFT * (repaired - SLIGHT_REPAIR).max(0.0);
    let scale = (FAINT_COHORT / cohort).clamp(1.0, most);
    scale * best - COHORT_SHARE * (scale * cohort - USUAL_RIVAL)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_that_an_occluder_has_halved_count_in_full() {
        let clear = likeness(0.5, FAINT_COHORT, 0.0);
        assert_eq!(likeness(0.25, FAINT_COHORT / 2.0, 0.5), clear);
        assert!(likeness(0.25, FAINT_COHORT / 2.0, 0.0) < 0.7 * clear);
        assert_eq!(likeness(0.0, 0.0, 0.7), likeness(0.0, 0.0, 0.0));
    }
}
