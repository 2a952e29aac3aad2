//! Compares an image with witnesses part by part, so that what is hidden costs nothing.
//!
//! A cell gives evidence for a witness by as much as it matches better than chance. All witnesses
//! are scored in place; the best are scored again with the whole shifted a little and each
//! neighbourhood of cells shifted a little more.

use fisherline_linalg::simd;

use super::cells::{CELLS, Cells, Grid, evidence};
use super::descriptor::{Dense, Shift, Sparse};
use super::view::{View, Witness};

/// The share of the cost of a chance match below which a cell gives evidence.
const EVIDENCE_SHARE: f32 = 0.75;
/// The cost of a pixel of shift between a part and the whole.
const BENDING_COST: f32 = 3.0;
/// How much of what a class's other matches add to its best one counts.
const TEAMWORK: f32 = 0.5;
/// How many witnesses are aligned, and how many of them may be of one class.
const SHORTLIST: usize = 28;
const SHORTLIST_PER_CLASS: usize = 4;

/// A witness aligned with the image.
#[derive(Clone)]
pub(crate) struct Match<'a> {
    pub class: usize,
    /// The share of all possible evidence that the witness has, from 0 to 1.
    pub score: f32,
    pub(super) witness: &'a Witness,
    /// The cost of each cell at its best shift.
    pub(super) cost: Cells,
    /// That shift, as an index into the square of shifts around `whole`.
    choice: Cells,
    pub(super) whole: Shift,
    reach: isize,
}

impl Match<'_> {
    /// How far a cell has moved beyond the shift of the whole.
    pub(super) fn bend(&self, cell: usize) -> Shift {
        let (choice, side) = (isize::from(self.choice[cell]), 2 * self.reach + 1);
        (choice % side - self.reach, choice / side - self.reach)
    }
}

/// How an image compares with a set of witnesses.
pub(crate) struct Search<'a> {
    /// The shortlist, from the best down.
    pub matches: Vec<Match<'a>>,
    /// The class of every witness and its score before alignment.
    rough: Vec<(usize, f32)>,
    /// The cost below which each cell gives evidence; 0 where the image is hidden.
    chance: Cells,
    /// The same, but 0 where the image is flat: what matches there says nothing of light or motion.
    pub(super) structure: Cells,
}

impl<'a> Search<'a> {
    /// `witnesses` come with their classes, and there is at least one.
    pub(crate) fn new(view: &View, witnesses: &[(usize, &'a Witness)]) -> Self {
        let (grid, image) = (view.grid, view.descriptors());
        let described: Vec<&Sparse> =
            witnesses.iter().map(|(_, witness)| witness.descriptors(grid)).collect();
        let (costs, sums) = costs_in_place(grid, image, &described);

        let mut structure = image.structure();
        grid.smooth(&mut structure);
        let hidden = &view.unrepaired().painted;
        let chance: Cells = std::array::from_fn(|cell| {
            let mean = sums[cell] as f32 / witnesses.len() as f32;
            let visible = f32::from(255_u8.saturating_sub(hidden[cell].saturating_mul(2))) / 255.0;
            // Among witnesses that all look alike, their mean cost would leave no room for evidence.
            let chance = mean.max(f32::from(structure[cell]));
            (EVIDENCE_SHARE * visible * chance) as u8 & grid.inside[cell]
        });
        let possible = possible(&chance);

        let mut order = rank(&chance, &costs);
        let class_count = witnesses.iter().map(|(class, _)| class + 1).max().unwrap_or(0);
        let mut taken = vec![0; class_count];
        let rough = (order.iter())
            .map(|&(_, evidence, index)| (witnesses[index].0, evidence as f32 / possible))
            .collect();
        order.retain(|&(.., index)| {
            taken[witnesses[index].0] += 1;
            taken[witnesses[index].0] <= SHORTLIST_PER_CLASS
        });
        let mut matches: Vec<Match> = (order.iter().take(SHORTLIST))
            .map(|&(.., index)| align(grid, image, &chance, witnesses[index]))
            .collect();
        matches.sort_by(|left, right| right.score.total_cmp(&left.score));
        let structure = std::array::from_fn(|cell| {
            chance[cell].min(structure[cell].saturating_add(structure[cell] / 2))
        });
        Self { matches, rough, chance, structure }
    }

    /// The score of each class: that of its best match, and some of what its other matches add where
    /// that one fails, as it does where it was occluded itself. Classes off the shortlist rank
    /// below those on it.
    pub(crate) fn class_scores(&self, class_count: usize) -> Vec<f32> {
        let lowest = self.matches.last().map_or(0.0, |found| found.score);
        let mut scores = vec![0.0_f32; class_count];
        for &(class, score) in &self.rough {
            scores[class] = scores[class].max(score.min(lowest));
        }
        for best in self.best_of_each_class() {
            let mut least = best.cost;
            for found in self.matches.iter().filter(|found| found.class == best.class) {
                least
                    .iter_mut()
                    .zip(found.cost)
                    .for_each(|(least, cost)| *least = cost.min(*least));
            }
            scores[best.class] = best.score + TEAMWORK * (score(&self.chance, &least) - best.score);
        }
        scores
    }

    /// From the best class down.
    pub(crate) fn best_of_each_class(&self) -> impl Iterator<Item = &Match<'a>> {
        let is_first = |(place, best): &(usize, &Match)| {
            self.matches[..*place].iter().all(|found| found.class != best.class)
        };
        self.matches.iter().enumerate().filter(is_first).map(|(_, best)| best)
    }

    /// The best match's share of the possible evidence outside the `covered` cells.
    pub(crate) fn visible_score(&self, class: usize, covered: &Cells) -> f32 {
        let best = self.matches.iter().find(|found| found.class == class);
        best.map_or(0.0, |found| self.score_outside(found, covered))
    }

    /// The same for any match.
    pub(crate) fn score_outside(&self, found: &Match, covered: &Cells) -> f32 {
        score(&self.chance_outside(covered), &found.cost)
    }

    /// How much of the best match's score comes from outside the `covered` cells.
    pub(crate) fn score_left(&self, covered: &Cells) -> f32 {
        evidence(&self.chance_outside(covered), &self.matches[0].cost) as f32
            / possible(&self.chance)
    }

    fn chance_outside(&self, covered: &Cells) -> Cells {
        std::array::from_fn(|cell| if covered[cell] > 0 { 0 } else { self.chance[cell] })
    }
}

/// The cost of each witness without a shift, and their sum.
fn costs_in_place(grid: &Grid, image: &Dense, witnesses: &[&Sparse]) -> (Vec<Cells>, [u32; CELLS]) {
    let (mut costs, mut sums) = (Vec::with_capacity(witnesses.len()), [0; CELLS]);
    simd::dispatch(
        #[inline(always)]
        || {
            for witness in witnesses {
                let mut cost = image.cost(witness, (0, 0));
                grid.smooth(&mut cost);
                for cell in 0..CELLS {
                    sums[cell] += u32::from(cost[cell]);
                }
                costs.push(cost);
            }
        },
    );
    (costs, sums)
}

/// `(key, evidence, index)` of each witness, from the most promising down. Squared evidence favours
/// a few parts that match well over many that match a little, as an occluded image calls for.
fn rank(chance: &Cells, costs: &[Cells]) -> Vec<(u32, u32, usize)> {
    let mut order = Vec::with_capacity(costs.len());
    simd::dispatch(
        #[inline(always)]
        || {
            for (index, cost) in costs.iter().enumerate() {
                order.push((squared_evidence(chance, cost), evidence(chance, cost), index));
            }
        },
    );
    order.sort_unstable_by_key(|&(key, _, index)| {
        std::cmp::Reverse(u64::from(key) << 32 | index as u64)
    });
    order
}

#[inline(always)]
fn squared_evidence(chance: &Cells, cost: &Cells) -> u32 {
    let mut sum = 0;
    for cell in 0..CELLS {
        let evidence = i32::from(chance[cell].saturating_sub(cost[cell]));
        sum += evidence * evidence;
    }
    sum as u32
}

/// The share of all possible evidence, from 0 to 1.
fn score(chance: &Cells, cost: &Cells) -> f32 {
    evidence(chance, cost) as f32 / possible(chance)
}

fn possible(chance: &Cells) -> f32 {
    evidence(chance, &[0; CELLS]).max(1) as f32
}

fn align<'a>(
    grid: &Grid,
    image: &Dense,
    chance: &Cells,
    (class, witness): (usize, &'a Witness),
) -> Match<'a> {
    // About 5% of the side for the whole and 3% more for a part.
    let is_small = grid.columns * grid.rows < 100;
    let (steps, reach): (&[isize], isize) =
        if is_small { (&[-1, 1], 1) } else { (&[-3, -1, 1, 3], 2) };
    debug_assert!(steps[0] - reach >= -Dense::REACH);
    let described = witness.descriptors(grid);
    let (whole, least) = simd::dispatch(
        #[inline(always)]
        || {
            let (mut best, mut whole) = (0, (0, 0));
            let shifts = steps.iter().flat_map(|&down| steps.iter().map(move |&x| (x, down)));
            for shift in std::iter::once((0, 0)).chain(shifts) {
                let mut cost = image.cost(described, shift);
                grid.smooth(&mut cost);
                let evidence = squared_evidence(chance, &cost);
                if evidence > best {
                    (best, whole) = (evidence, shift);
                }
            }

            // The cost in the high byte and its shift in the low, so that one minimum finds both.
            let mut least = [u16::MAX; CELLS];
            let bends = (-reach..=reach).flat_map(|down| (-reach..=reach).map(move |x| (x, down)));
            for (index, (across, down)) in bends.enumerate() {
                let mut cost = image.cost(described, (whole.0 + across, whole.1 + down));
                grid.smooth(&mut cost);
                grid.smooth(&mut cost);
                let bending =
                    (BENDING_COST * ((across * across + down * down) as f32).sqrt()) as u8;
                for cell in 0..CELLS {
                    let key = u16::from(cost[cell].saturating_add(bending)) << 8 | index as u16;
                    least[cell] = least[cell].min(key);
                }
            }
            (whole, least)
        },
    );
    let (cost, choice) = (least.map(|key| (key >> 8) as u8), least.map(|key| key as u8));
    Match { class, score: score(chance, &cost), witness, cost, choice, whole, reach }
}
