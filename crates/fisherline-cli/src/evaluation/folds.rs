//! Dealing samples into folds for cross-validation.

use std::cmp::Reverse;

use anyhow::{Result, ensure};
use fisherline::Targets;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use crate::output::counted;

/// How to divide the samples.
pub struct Folds {
    pub count: usize,
    /// Keep neighbours together, as a signal's are too alike to be tested on each other.
    pub contiguous: bool,
    pub seed: u64,
}

impl Folds {
    /// The fold of each sample. No fold is empty, and no group is divided.
    pub fn assign(&self, targets: &Targets, groups: Option<&Targets>) -> Result<Vec<usize>> {
        let (units, noun) = match groups {
            Some(groups) => (groups.classes.len(), "group"),
            None => (targets.codes.len(), "sample"),
        };
        ensure!(self.count <= units, "{} cannot fill {} folds", counted(units, noun), self.count);
        Ok(match groups {
            Some(groups) => self.by_group(targets, groups),
            None if self.contiguous => self.in_stretches(targets),
            None => self.stratified(targets),
        })
    }

    /// Each class is shuffled and dealt round the folds, starting where the last one stopped.
    fn stratified(&self, targets: &Targets) -> Vec<usize> {
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        let mut classes = members(targets);
        classes.iter_mut().for_each(|samples| samples.shuffle(&mut random));
        let mut folds = vec![0; targets.codes.len()];
        for (turn, sample) in classes.into_iter().flatten().enumerate() {
            folds[sample] = turn % self.count;
        }
        folds
    }

    /// Each fold has one unbroken stretch of every class, of the size that dealing would give it.
    /// Stretches of the whole data would hold out whole classes when it is sorted by class.
    fn in_stretches(&self, targets: &Targets) -> Vec<usize> {
        let mut folds = self.stratified(targets);
        for samples in members(targets) {
            let mut dealt: Vec<_> = samples.iter().map(|&sample| folds[sample]).collect();
            dealt.sort_unstable();
            samples.into_iter().zip(dealt).for_each(|(sample, fold)| folds[sample] = fold);
        }
        folds
    }

    fn by_group(&self, targets: &Targets, groups: &Targets) -> Vec<usize> {
        let groups_in_order = members(groups);
        let total = groups_in_order.len();
        let fold_of_group = match self.contiguous {
            true => (0..total).map(|group| group * self.count / total).collect(),
            false => self.balance(targets, &groups_in_order),
        };
        groups.codes.iter().map(|&group| fold_of_group[group as usize]).collect()
    }

    /// Largest group first, each goes to the fold that has least of its classes.
    fn balance(&self, targets: &Targets, groups: &[Vec<usize>]) -> Vec<usize> {
        let mut order: Vec<_> = (0..groups.len()).collect();
        order.shuffle(&mut ChaCha8Rng::seed_from_u64(self.seed));
        order.sort_by_key(|&group| Reverse(groups[group].len()));
        let mut held = vec![vec![0_usize; targets.classes.len()]; self.count];
        let mut sizes = vec![0; self.count];
        let mut fold_of_group = vec![0; groups.len()];
        for group in order {
            let classes = || groups[group].iter().map(|&sample| targets.codes[sample] as usize);
            let overlap = |fold: usize| classes().map(|class| held[fold][class]).sum::<usize>();
            let fold =
                (0..self.count).min_by_key(|&fold| (overlap(fold), sizes[fold])).unwrap_or(0);
            classes().for_each(|class| held[fold][class] += 1);
            sizes[fold] += groups[group].len();
            fold_of_group[group] = fold;
        }
        fold_of_group
    }
}

/// The samples of each class, in order.
pub fn members(targets: &Targets) -> Vec<Vec<usize>> {
    let mut members = vec![Vec::new(); targets.classes.len()];
    for (sample, &class) in targets.codes.iter().enumerate() {
        members[class as usize].push(sample);
    }
    members
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    fn random_labels(random: &mut ChaCha8Rng, samples: usize, kinds: i64) -> Targets {
        (0..samples).map(|_| random.random_range(0..kinds)).collect()
    }

    #[test]
    fn folds_are_even_in_every_class_and_contiguous_ones_are_unbroken() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for seed in 0..50 {
            let (count, contiguous) = (random.random_range(2..9), seed % 2 == 0);
            let targets = random_labels(&mut random, 8 + seed as usize, 5);
            let folds = Folds { count, contiguous, seed }.assign(&targets, None).unwrap();
            assert!((0..count).all(|fold| folds.contains(&fold)));
            for samples in members(&targets) {
                let dealt: Vec<_> = samples.iter().map(|&sample| folds[sample]).collect();
                let size = |fold| dealt.iter().filter(|&&other| other == fold).count();
                assert!((0..count).map(size).max() <= (0..count).map(size).min().map(|n| n + 1));
                assert!(!contiguous || dealt.is_sorted());
            }
        }
    }

    #[test]
    fn no_group_is_divided_and_no_fold_is_empty() {
        let mut random = ChaCha8Rng::seed_from_u64(2);
        for seed in 0..50 {
            let targets = random_labels(&mut random, 60, 3);
            let groups = random_labels(&mut random, 60, 9);
            let count = random.random_range(2..=groups.classes.len());
            let plan = Folds { count, contiguous: seed % 2 == 0, seed };
            let folds = plan.assign(&targets, Some(&groups)).unwrap();
            assert!((0..count).all(|fold| folds.contains(&fold)));
            for samples in members(&groups) {
                assert!(samples.iter().all(|&sample| folds[sample] == folds[samples[0]]));
            }
        }
    }
}
