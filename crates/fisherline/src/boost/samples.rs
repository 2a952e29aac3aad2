//! Which samples are learnt from, in an order that depends on nothing but their values.
//!
//! Equal samples are merged into one with the sum of their weights. A weight therefore gives
//! exactly the model that repeating its row gives, and shuffling changes nothing.

use std::cmp::Ordering;

use fisherline_linalg::vector::{sum, sum_pairs};
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::{Classes, Error, Label, Result, Targets};

/// Samples, as their places in the input, with classes and weights.
#[derive(Clone, Debug, Default)]
pub(super) struct Selection {
    pub places: Vec<usize>,
    pub codes: Vec<u32>,
    pub weights: Vec<f32>,
}

/// Checks the labels and weights of `count` samples, and gives the classes in sorted order.
pub(super) fn sorted_classes(
    count: usize,
    targets: &Targets,
    weights: Option<&[f64]>,
) -> Result<Classes> {
    let fail = |fault: String| Err(Error::Input(fault));
    targets.check(count, weights)?;
    if count > 0 && weights.is_some_and(|weights| weights.iter().all(|&weight| weight == 0.0)) {
        return fail("all sample weights are zero".into());
    }
    let counts = |&place: &usize| weights.is_none_or(|weights| weights[place] > 0.0);
    let mut codes = (0..count).filter(counts).map(|place| targets.codes[place]);
    let Some(first) = codes.next() else {
        return fail("there are no samples to learn from".into());
    };
    if codes.all(|code| code == first) {
        let only = &targets.classes[first as usize];
        return fail(format!(
            "boosting needs two classes or more, but there is only one class: {only}"
        ));
    }
    let mut labels = targets.classes.to_vec();
    labels.sort_by(Label::order);
    Ok(labels.into())
}

impl Selection {
    /// The distinct samples that have weight, sorted by class and then by `compare`. Their mean
    /// weight is 1, so the scale of the given weights does not matter.
    pub fn distinct(
        targets: &Targets,
        classes: &Classes,
        weights: Option<&[f64]>,
        compare: impl Fn(usize, usize) -> Ordering + Sync,
    ) -> Self {
        let renumber = |label| classes.find(label).expect("the classes are the targets'") as u32;
        let numbers: Vec<u32> = targets.classes.iter().map(renumber).collect();
        let code = |place: usize| numbers[targets.codes[place] as usize];
        let weight = |place: usize| weights.map_or(1.0, |weights| weights[place]);
        let order = |&a: &usize, &b: &usize| code(a).cmp(&code(b)).then_with(|| compare(a, b));

        let mut places: Vec<usize> =
            (0..targets.codes.len()).filter(|&place| weight(place) > 0.0).collect();
        places.par_sort_by(order);
        // A power of two, so that dividing by it rounds nothing and sums cannot overflow.
        let unit =
            places.iter().map(|&place| weight(place)).fold(0.0, f64::max).log2().floor().exp2();
        let (places, sums): (Vec<usize>, Vec<f64>) = (places.chunk_by(|a, b| order(a, b).is_eq()))
            .map(|equal| (equal[0], equal.iter().map(|&place| weight(place) / unit).sum::<f64>()))
            .unzip();
        let mean = sums.iter().sum::<f64>() / sums.len() as f64;
        Self {
            codes: places.iter().map(|&place| code(place)).collect(),
            weights: sums.iter().map(|sum| (sum / mean) as f32).collect(),
            places,
        }
    }

    /// Moves `share` of each class into a selection of its own, leaving at least one sample.
    pub fn hold_back(&mut self, share: f64, random: &mut ChaCha8Rng) -> Result<Self> {
        let mut is_held = Vec::new();
        for class in self.codes.chunk_by(|a, b| a == b) {
            let count = ((share * class.len() as f64).ceil() as usize).min(class.len() - 1);
            let mut flags: Vec<bool> = (0..class.len()).map(|index| index < count).collect();
            flags.shuffle(random);
            is_held.extend(flags);
        }
        let mut parts = [Self::default(), Self::default()];
        for (index, &is_held) in is_held.iter().enumerate() {
            let part = &mut parts[usize::from(is_held)];
            part.places.push(self.places[index]);
            part.codes.push(self.codes[index]);
            part.weights.push(self.weights[index]);
        }
        let [kept, held] = parts;
        *self = kept;
        if held.places.is_empty() {
            return Err(Error::Input(
                "early stopping needs a class with two samples or more".into(),
            ));
        }
        Ok(held)
    }
}

/// The total weight, which is never 0, and the mean and variance of weighted values.
pub(super) fn moments(values: &[f32], weights: &[f64]) -> (f64, f64, f64) {
    let total = sum(weights).max(f64::MIN_POSITIVE);
    let mean = sum_pairs(values, weights, |value, weight| weight * f64::from(value)) / total;
    let square = |value: f32, weight: f64| weight * (f64::from(value) - mean).powi(2);
    (total, mean, sum_pairs(values, weights, square) / total)
}
