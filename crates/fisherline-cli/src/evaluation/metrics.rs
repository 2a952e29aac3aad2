//! Figures of merit for a classifier.

use std::collections::BTreeMap;

/// How often each class was taken for each other.
#[derive(Default)]
pub struct Confusion {
    /// By true and predicted class. Thousands of classes would make a matrix mostly zeros.
    counts: BTreeMap<(usize, usize), usize>,
    actual: Vec<usize>,
    claimed: Vec<usize>,
}

impl Confusion {
    pub fn new(classes: usize, truth: &[usize], predicted: &[usize]) -> Self {
        let mut confusion = Self::default();
        confusion.extend_to(classes);
        truth
            .iter()
            .zip(predicted)
            .for_each(|(&truth, &predicted)| confusion.add(truth, predicted));
        confusion
    }

    /// Makes room for this many classes.
    pub fn extend_to(&mut self, classes: usize) {
        self.actual.resize(classes, 0);
        self.claimed.resize(classes, 0);
    }

    pub fn add(&mut self, truth: usize, predicted: usize) {
        *self.counts.entry((truth, predicted)).or_default() += 1;
        self.actual[truth] += 1;
        self.claimed[predicted] += 1;
    }

    pub fn count(&self, truth: usize, predicted: usize) -> usize {
        self.counts.get(&(truth, predicted)).copied().unwrap_or(0)
    }

    /// The true class, the answer and the count of each pair that occurred.
    pub fn cells(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        self.counts.iter().map(|(&(truth, predicted), &count)| (truth, predicted, count))
    }

    /// The number of samples that truly are of `class`.
    pub fn support(&self, class: usize) -> usize {
        self.actual[class]
    }

    pub fn accuracy(&self) -> f64 {
        let right: usize = (0..self.actual.len()).map(|class| self.count(class, class)).sum();
        right as f64 / self.actual.iter().sum::<usize>() as f64
    }

    /// The mean recall of the classes that have samples.
    pub fn balanced_accuracy(&self) -> f64 {
        let present = || (0..self.actual.len()).filter(|&class| self.actual[class] > 0);
        present().map(|class| self.recall(class)).sum::<f64>() / present().count() as f64
    }

    /// The share of a class's samples that were recognised; NaN if it has none.
    pub fn recall(&self, class: usize) -> f64 {
        self.count(class, class) as f64 / self.actual[class] as f64
    }

    /// The share of the answers `class` that were right; NaN if there were none.
    pub fn precision(&self, class: usize) -> f64 {
        self.count(class, class) as f64 / self.claimed[class] as f64
    }

    /// The wrong answer that `class` got most often.
    pub fn most_taken_for(&self, class: usize) -> Option<usize> {
        let row = self.counts.range((class, 0)..(class + 1, 0)).rev();
        let wrong = row.filter(|((_, predicted), _)| *predicted != class);
        wrong.max_by_key(|(_, count)| **count).map(|((_, predicted), _)| *predicted)
    }
}

/// The score by which samples are ranked for one class of two. Unlike its probability, it keeps
/// the order of samples for which that has rounded to 1.
pub fn log_odds(probability: f64, other_probability: f64) -> f64 {
    probability.ln() - other_probability.ln()
}

/// The chance that a positive sample scores above a negative one, with ties counting half.
/// NaN unless there are both.
pub fn area_under_roc(scores: &[f64], positives: &[bool]) -> f64 {
    let mut samples: Vec<_> = scores.iter().zip(positives).collect();
    samples.sort_unstable_by(|left, right| left.0.total_cmp(right.0));
    let (mut wins, mut negatives_below) = (0.0, 0.0);
    for tied in samples.chunk_by(|left, right| left.0 == right.0) {
        let positive = tied.iter().filter(|sample| *sample.1).count() as f64;
        let negative = tied.len() as f64 - positive;
        wins += positive * (negatives_below + negative / 2.0);
        negatives_below += negative;
    }
    wins / (negatives_below * (samples.len() as f64 - negatives_below))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_match_a_worked_example() {
        let confusion = Confusion::new(4, &[0, 0, 0, 0, 1, 2], &[0, 2, 2, 1, 1, 2]);
        assert_eq!(confusion.accuracy(), 0.5);
        assert_eq!(confusion.balanced_accuracy(), 0.75);
        assert_eq!((confusion.recall(0), confusion.precision(1)), (0.25, 0.5));
        assert_eq!((confusion.most_taken_for(0), confusion.most_taken_for(1)), (Some(2), None));
        assert!(confusion.recall(3).is_nan());
    }

    #[test]
    fn ties_count_half_under_the_roc_curve() {
        assert_eq!(area_under_roc(&[0.1, 0.5, 0.5, 0.9], &[false, true, false, true]), 0.875);
    }
}
