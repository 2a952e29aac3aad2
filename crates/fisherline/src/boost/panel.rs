//! The thousand or so samples that stand for all in the search for a round's axes.

use fisherline_linalg::{Mat, vector};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::examples::Examples;

/// The samples on which a round's candidates are fitted.
#[derive(Debug, Default)]
pub(super) struct Panel {
    /// Their places in each sheet.
    places: Vec<Vec<u16>>,
    pub codes: Vec<u32>,
    /// They add up to 1.
    pub weights: Vec<f64>,
}

impl Panel {
    /// About `size` samples that stand for all under the `weights` of each sheet, whose sum is
    /// `total`. Heavy samples keep their weights; light ones are thinned at even steps, and those
    /// left weigh a step each.
    pub fn draw<'a>(
        examples: &Examples,
        weights: impl Iterator<Item = &'a [f32]>,
        total: f64,
        size: usize,
        random: &mut ChaCha8Rng,
    ) -> Self {
        // In fixed point, the carry out of a running sum says which samples are taken.
        const BITS: u32 = 24;
        const STEP: u32 = 1 << BITS;
        let scale = (f64::from(STEP) * size as f64 / total) as f32;
        let mut sum = random.random_range(0..STEP);
        let mut panel = Self::default();
        for (sheet, weights) in examples.sheets.iter().zip(weights) {
            let (mut places, mut count) = (vec![0; weights.len()], 0);
            for (place, &weight) in weights.iter().enumerate() {
                sum = sum % STEP + ((weight * scale) as u32).min(STEP);
                places[count] = place as u16;
                count += (sum >> BITS) as usize;
            }
            places.truncate(count);
            let taken = places.iter().map(|&place| usize::from(place));
            let share = |place: usize| (f64::from(weights[place]) / total).max(1.0 / size as f64);
            panel.codes.extend(taken.clone().map(|place| sheet.codes[place]));
            panel.weights.extend(taken.map(share));
            panel.places.push(places);
        }
        panel
    }

    /// samples × features
    pub fn gather(&self, examples: &Examples, features: &[u32]) -> Mat<f32> {
        examples.gather(&self.places, features)
    }

    /// The logarithm of how far apart each feature alone holds the classes: the square root of
    /// the share of its variance that lies between them.
    pub fn appeal(&self, examples: &Examples, features: &[u32]) -> Vec<f32> {
        let table = self.gather(examples, features);
        let class_sums = |term: &dyn Fn(usize) -> f64| {
            let mut sums = vec![f64::MIN_POSITIVE; examples.class_count];
            for (sample, (&code, weight)) in self.codes.iter().zip(&self.weights).enumerate() {
                sums[code as usize] += weight * term(sample);
            }
            sums
        };
        let totals = class_sums(&|_| 1.0);
        let appeal = |feature: usize| {
            let values = table.col_as_slice(feature);
            let sums = class_sums(&|sample| values[sample].into());
            let between: f64 = sums.iter().zip(&totals).map(|(sum, total)| sum * sum / total).sum();
            let square = vector::sum_pairs(values, &self.weights, |x, w| w * f64::from(x * x));
            let centred = |moment: f64| (moment - sums.iter().sum::<f64>().powi(2)).max(0.0);
            0.5 * ((centred(between) / (centred(square) + 1e-6)) as f32 + 1e-6).ln()
        };
        (0..features.len()).map(appeal).collect()
    }
}
