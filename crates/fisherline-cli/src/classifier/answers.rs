//! What a classifier says of its inputs, in one form for every kind of model.

use anyhow::Result;
use clap::Args;
use fisherline::robust::Recognition;
use serde::Serialize;

use crate::usage::wrong_usage;

/// The share of known objects that are called unknown, unless the user says otherwise.
const FALSE_REJECTIONS: f64 = 0.01;

#[derive(Args, Serialize)]
pub struct RejectionFlag {
    /// Answer "unknown" when typicality is below this rate, which is about the share of known
    /// objects that it rejects by mistake; 0 never does. Robust models only [default: 0.01]
    #[arg(long, value_name = "RATE", value_parser = crate::training::parse_share)]
    false_rejections: Option<f64>,
}

impl RejectionFlag {
    pub fn least_typicality(&self, model_is_robust: bool) -> Result<f64> {
        if !model_is_robust && self.false_rejections.is_some_and(|rate| rate > 0.0) {
            wrong_usage!("--false-rejections needs a robust model; the others always name a class");
        }
        Ok(self.false_rejections.unwrap_or(FALSE_REJECTIONS))
    }
}

/// Which parts of [`Answers`] to work out.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub classes: bool,
    pub coordinates: bool,
}

impl Wanted {
    pub const CLASSES: Self = Self { classes: true, coordinates: false };
    pub const COORDINATES: Self = Self { classes: false, coordinates: true };
}

/// What only a robust model can tell.
#[derive(Clone, Copy)]
pub struct Doubt {
    pub typicality: f64,
    pub set_aside: f64,
}

/// The answers for some samples, each part sample after sample. Parts not wanted may be empty.
#[derive(Default)]
pub struct Answers {
    count: usize,
    classes: Vec<usize>,
    probabilities: Vec<f64>,
    coordinates: Vec<f64>,
    doubts: Vec<Doubt>,
}

/// The answer for one sample.
pub struct Answer<'a> {
    /// The best class, by its number in the model.
    pub class: usize,
    pub probabilities: &'a [f64],
    pub coordinates: &'a [f64],
    pub doubt: Option<Doubt>,
}

impl Answer<'_> {
    pub fn is_unknown(&self, least_typicality: f64) -> bool {
        self.doubt.is_some_and(|doubt| doubt.typicality < least_typicality)
    }
}

impl Answers {
    /// Works out the wanted parts for `count` samples.
    pub(super) fn gather(
        count: usize,
        wanted: Wanted,
        probabilities: impl FnOnce() -> fisherline::Result<Vec<f64>>,
        coordinates: impl FnOnce() -> fisherline::Result<Vec<f64>>,
    ) -> Result<Self> {
        let probabilities = if wanted.classes { probabilities()? } else { Vec::new() };
        let coordinates = if wanted.coordinates { coordinates()? } else { Vec::new() };
        // The first of equals, as in the library.
        let best = |row: &[f64]| {
            (0..row.len()).fold(0, |best, class| if row[class] > row[best] { class } else { best })
        };
        let classes =
            probabilities.chunks((probabilities.len() / count).max(1)).map(best).collect();
        Ok(Self { count, classes, probabilities, coordinates, doubts: Vec::new() })
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn get(&self, sample: usize) -> Answer<'_> {
        let part =
            |length: usize| sample * (length / self.count)..(sample + 1) * (length / self.count);
        Answer {
            class: self.classes.get(sample).copied().unwrap_or(0),
            probabilities: &self.probabilities[part(self.probabilities.len())],
            coordinates: &self.coordinates[part(self.coordinates.len())],
            doubt: self.doubts.get(sample).copied(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Answer<'_>> {
        (0..self.count).map(|sample| self.get(sample))
    }
}

impl From<Answer<'_>> for Answers {
    fn from(Answer { class, probabilities, coordinates, doubt }: Answer) -> Self {
        Self {
            count: 1,
            classes: vec![class],
            probabilities: probabilities.to_vec(),
            coordinates: coordinates.to_vec(),
            doubts: doubt.into_iter().collect(),
        }
    }
}

impl FromIterator<Recognition> for Answers {
    fn from_iter<I: IntoIterator<Item = Recognition>>(recognitions: I) -> Self {
        let mut answers = Self::default();
        for Recognition { class, probabilities, coordinates, typicality, set_aside, .. } in
            recognitions
        {
            answers.count += 1;
            answers.classes.push(class);
            answers.probabilities.extend(probabilities);
            answers.coordinates.extend(coordinates);
            answers.doubts.push(Doubt { typicality, set_aside });
        }
        answers
    }
}
