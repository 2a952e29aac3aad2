//! Draws the few features that share an axis.

use fisherline_linalg::vector::{ordered_bits, rough_ln};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::mask::Layout;

/// Which features may share an axis.
#[derive(Clone, Debug)]
pub(crate) enum Neighbourhood {
    /// Any.
    Anywhere,
    /// Those under a Gaussian mask, whose σ is drawn from a range.
    Masked { layout: Layout, sigmas: (f32, f32) },
}

impl Neighbourhood {
    /// Draws `count` distinct features, each about as likely as `exp(appeal)` times its entry in a
    /// row of the mask. The row is that of a feature drawn by appeal alone.
    pub(super) fn draw(&self, count: usize, appeal: &[f32], random: &mut ChaCha8Rng) -> Vec<u32> {
        // Priority sampling: those are taken whose uniform draw, over their weight, is least.
        let mut draws = vec![0_u16; appeal.len()];
        random.fill(&mut draws[..]);
        let cost = |(&draw, appeal): (&u16, &f32)| rough_ln(f32::from(draw) + 0.5) - appeal;
        let mut costs: Vec<f32> = draws.iter().zip(appeal).map(cost).collect();
        if let Self::Masked { layout, sigmas: (narrow, wide) } = self {
            let first = ranked(&costs).min().map_or(0, |rank| rank as u32);
            let (column, _, row) = layout.locate(first as usize);
            let sigma = narrow * (wide / narrow).powf(random.random());
            let falls = |positions: &[f32], from: usize| -> Vec<f32> {
                positions.iter().map(|at| 0.5 * ((at - positions[from]) / sigma).powi(2)).collect()
            };
            let across = falls(&layout.xs, column).repeat(layout.planes);
            for (costs, down) in costs.chunks_mut(across.len()).zip(falls(&layout.ys, row)) {
                costs.iter_mut().zip(&across).for_each(|(cost, across)| *cost += down + across);
            }
        }
        let mut ranks: Vec<i64> = ranked(&costs).collect();
        if count < ranks.len() {
            ranks.select_nth_unstable(count);
        }
        let mut features: Vec<u32> = ranks.iter().take(count).map(|&rank| rank as u32).collect();
        features.sort_unstable();
        features
    }
}

/// Integers in the order of the costs, with the number of each feature in their low half.
fn ranked(costs: &[f32]) -> impl Iterator<Item = i64> {
    let rank =
        |(feature, &cost): (usize, &f32)| i64::from(ordered_bits(cost)) << 32 | feature as i64;
    costs.iter().enumerate().map(rank)
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn features_are_drawn_in_proportion_to_their_appeal() {
        let appeal: Vec<f32> = (0..400).map(|at| if at < 200 { 0.0 } else { 3_f32.ln() }).collect();
        let random = &mut ChaCha8Rng::seed_from_u64(0);
        let drawn = (0..1000).flat_map(|_| Neighbourhood::Anywhere.draw(8, &appeal, random));
        let appealing = drawn.filter(|&feature| feature >= 200).count();
        assert!((5800..6200).contains(&appealing), "{appealing}");
    }

    #[test]
    fn the_narrowest_mask_still_gives_neighbours() {
        let layout = Layout::even(20, 20, 1, (20, 20));
        let masked = Neighbourhood::Masked { layout: layout.clone(), sigmas: (1e-3, 1e-3) };
        for seed in 0..20 {
            let features = masked.draw(9, &[0.0; 400], &mut ChaCha8Rng::seed_from_u64(seed));
            let columns = features.iter().map(|&feature| layout.locate(feature as usize).0);
            assert!(features.len() == 9 && features.is_sorted_by(|a, b| a < b));
            assert!(columns.clone().max().unwrap() - columns.min().unwrap() <= 4);
        }
    }
}
