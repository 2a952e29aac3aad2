//! From an image to its class, with probabilities and a typicality.

use fisherline_linalg::{Mat, MatRef, multiply, threads, vector};
use rayon::prelude::*;

use super::calibration::{Rehearsal, Terms};
use super::likeness::likeness_by_parts;
use super::repair::Examined;
use super::{Classifier, RobustLda, canvas_of};
use crate::occlusion::{Canvas, Grid, Search, View};
use crate::progress::each;
use crate::{Image, Progress, Result};

/// The log odds for a unit of difference in the score of parts.
const PART_WEIGHT: f32 = 60.0;
/// In a clear image, scores of parts within this times the square of the best are a tie, which the
/// discriminant settles: it is what sees the small differences between classes that look alike.
const PART_TIE: f32 = 0.16;
/// The log odds for a unit of `−ln distance²`: beside parts, and alone.
const DISTANCE_WEIGHT: f32 = 2.5;
const LONE_DISTANCE_WEIGHT: f32 = 5.0;
/// The discriminant has no say once this share of an image is borrowed from exemplars, for it
/// would only find again the class that they came from.
const MOST_BORROWED: f32 = 0.7;
/// In heavy noise, parts count this much.
const SWAMPED_PARTS: f32 = 0.5;
/// Added to squared distances, in units of the shrunk within-class variance.
const DISTANCE_FLOOR: f64 = 0.3;
/// Each exemplar adds `distance^(−2·SHARPNESS)` to its class, so the nearest ones decide.
const SHARPNESS: i32 = 4;

/// What a model makes of an image.
#[derive(Clone, Debug, PartialEq)]
pub struct Recognition {
    /// The most probable class, as an index into [`RobustLda::classes`].
    pub class: usize,
    /// The probability of each class, given that the image shows one of them.
    pub probabilities: Vec<f64>,
    /// Their natural logarithms, which do not underflow.
    pub scores: Vec<f64>,
    /// The repaired image on the discriminant axes.
    pub coordinates: Vec<f64>,
    /// A p-value: the share of images of known classes that resemble their class less than this
    /// one resembles any. Calling an image unknown below 0.01 rejects about 1% of known images,
    /// or fewer if the classes are far from one another.
    pub typicality: f64,
    /// The share of the frame's pixels that were missing or distrusted.
    pub set_aside: f64,
}

/// A recognition, with what was in the way and what was behind it.
#[derive(Clone, Debug, PartialEq)]
pub struct Restoration {
    /// The same as [`RobustLda::recognise`] gives.
    pub recognition: Recognition,
    /// The input in its own size, colour and type, with the pixels of `mask` replaced.
    pub image: Image<'static>,
    /// For each pixel of the input, whether it was missing or distrusted.
    pub mask: Vec<bool>,
}

/// The grounds for a recognition, before calibration.
struct Grounds {
    canvas: Canvas,
    terms: Vec<Terms>,
    coordinates: Vec<f64>,
    /// How much the image resembles the class most like it, from about 0 to 1.
    likeness: f32,
    /// The same without the class that it is known to have, if that is known and has parts.
    as_stranger: Option<f32>,
}

impl RobustLda {
    /// Classifies an image.
    pub fn recognise(&self, image: &Image) -> Result<Recognition> {
        Ok(self.conclude(&self.weigh(&canvas_of(&self.frame, image)?, None)?))
    }

    /// Classifies an image and repairs it.
    pub fn restore(&self, image: &Image) -> Result<Restoration> {
        let grounds = self.weigh(&canvas_of(&self.frame, image)?, None)?;
        let Canvas { values, set_aside } = &grounds.canvas;
        let (image, mask) = self.frame.paint(image, values, set_aside)?;
        Ok(Restoration { recognition: self.conclude(&grounds), image, mask })
    }

    /// [`recognise`](Self::recognise) for each image, on all cores.
    pub fn recognise_all(
        &self,
        images: &[Image],
        progress: &dyn Progress,
    ) -> Result<Vec<Recognition>> {
        each(images, "recognising", progress, |image| self.recognise(image))
    }

    /// [`restore`](Self::restore) for each image, on all cores.
    pub fn restore_all(
        &self,
        images: &[Image],
        progress: &dyn Progress,
    ) -> Result<Vec<Restoration>> {
        each(images, "repairing", progress, |image| self.restore(image))
    }

    /// Describes the exemplars of a model that was just loaded, on all cores.
    fn warm(&self) {
        let Some(grid) = &self.grid else { return };
        let cold = self.exemplars.iter().filter_map(|exemplar| exemplar.witness.as_deref());
        let cold: Vec<_> = cold.filter(|witness| !witness.is_warm()).collect();
        if cold.len() > 16 {
            threads::install(|| cold.par_iter().for_each(|witness| witness.warm(grid)));
        }
    }

    /// Recognises an image of a known class, before it is learnt.
    pub(super) fn rehearse(&self, given: &Canvas, class: usize) -> Result<Rehearsal> {
        let grounds = self.weigh(given, Some(class))?;
        let as_stranger = grounds.as_stranger.unwrap_or(grounds.likeness);
        Ok(Rehearsal::new(grounds.likeness, as_stranger).with_rivals(&grounds.terms, class))
    }

    /// Compares the parts of an exemplar with all the others.
    pub(super) fn rehearse_parts(&self, grid: &Grid, exemplar: usize) -> Rehearsal {
        let mut others = self.exemplars.witnesses();
        let (class, witness) = others.remove(exemplar);
        let search = Search::new(&View::of_witness(grid, self.tone, witness.clone()), &others);
        let likeness = |absent| likeness_by_parts(&search, &witness.painted, absent);
        Rehearsal::new(likeness(None), likeness(Some(class)))
    }

    fn weigh(&self, given: &Canvas, class: Option<usize>) -> Result<Grounds> {
        self.warm();
        let Examined { canvas, search, covered, borrowed, is_swamped } = self.examine(given)?;
        let discriminant = &self.solution()?.discriminant;
        let (coefficients, off_subspace) = self.subspace.project(&canvas.values);
        let centred = Mat::from_fn(coefficients.len(), 1, |row, _| {
            coefficients[row] - discriminant.mean[row]
        });
        let coordinates =
            multiply(discriminant.axes.transpose(), centred.as_ref()).col_as_slice(0).to_vec();
        let nearness = self.nearness(&coordinates)?;

        let Some(search) =
            search.filter(|_| self.settings.chosen_classifier() == Classifier::Parts)
        else {
            let terms: Vec<Terms> =
                nearness.iter().map(|near| [0.0, LONE_DISTANCE_WEIGHT * near]).collect();
            let likeness =
                self.likeness_by_distance(self.best(&terms), &coefficients, off_subspace)?;
            return Ok(Grounds { canvas, terms, coordinates, likeness, as_stranger: None });
        };
        let clarity = (1.0 - borrowed / MOST_BORROWED).max(0.0);
        // Scores lie closer together the less is visible.
        let visible = 1.0 - borrowed.min(MOST_BORROWED);
        let part_weight = if is_swamped { SWAMPED_PARTS } else { 1.0 / visible } * PART_WEIGHT;
        let scores = search.class_scores(self.classes.len());
        let best = scores.iter().copied().fold(0.0, f32::max);
        let tie = best - PART_TIE * best * best * clarity;
        let terms: Vec<Terms> = (scores.iter().zip(nearness))
            .map(|(score, near)| {
                [part_weight * (score - tie).min(0.0), DISTANCE_WEIGHT * clarity * near]
            })
            .collect();
        let without = |absent| likeness_by_parts(&search, &covered, absent);
        let (likeness, as_stranger) = (without(None), class.map(|class| without(Some(class))));
        Ok(Grounds { canvas, terms, coordinates, likeness, as_stranger })
    }

    /// `−ln distance²` in discriminant space to each class.
    fn nearness(&self, coordinates: &[f64]) -> Result<Vec<f32>> {
        let solution = self.solution()?;
        let distances = |points: MatRef<f64>| -> Vec<f64> {
            let squares = |(point, own): (&f64, &f64)| (point - own) * (point - own);
            let columns = points.col_iter();
            columns
                .map(|point| {
                    DISTANCE_FLOOR + point.iter().zip(coordinates).map(squares).sum::<f64>()
                })
                .collect()
        };
        if self.settings.chosen_classifier() == Classifier::Centres {
            let distances = distances(solution.discriminant.centres.as_ref());
            return Ok(distances.into_iter().map(|distance| -distance.ln() as f32).collect());
        }
        let mut densities = vec![f64::MIN_POSITIVE; self.classes.len()];
        for (exemplar, distance) in
            self.exemplars.iter().zip(distances(solution.exemplars.as_ref()))
        {
            densities[exemplar.class] += distance.powi(-SHARPNESS);
        }
        Ok(densities.into_iter().map(|density| density.ln() as f32 / SHARPNESS as f32).collect())
    }

    /// Falls from 1 with the distance, over all pixels, to the nearest exemplar of `class`; it is
    /// a third at the usual distance of an image from the mean.
    fn likeness_by_distance(
        &self,
        class: usize,
        coefficients: &[f64],
        off_subspace: f64,
    ) -> Result<f32> {
        let distances = self.exemplars.iter().filter(|one| one.class == class).map(|exemplar| {
            let (shared, newer) = coefficients.split_at(exemplar.coefficients.len());
            vector::sum_pairs(shared, &exemplar.coefficients, |a, b| (a - b) * (a - b))
                + vector::dot(newer, newer)
        });
        let nearest = distances.fold(f64::MAX, f64::min) + off_subspace;
        // One image, or copies of it, show no variance: take that of a tenth of the range.
        let least = 1e-2 * f64::from(self.tone.range).powi(2) * self.frame.shape().samples() as f64;
        let variance = Some(self.solution()?.variances.0).filter(|&variance| variance > 0.0);
        Ok((1.0 / (1.0 + 2.0 * (nearest / variance.unwrap_or(least)).sqrt())) as f32)
    }

    /// Ties go to the label that sorts first, as they do in NumPy's `argmax` over sorted classes.
    fn best(&self, terms: &[Terms]) -> usize {
        let logit = |class: usize| self.calibration.logit(terms[class]);
        let order = |&left: &usize, &right: &usize| {
            logit(left)
                .total_cmp(&logit(right))
                .then_with(|| self.classes[right].order(&self.classes[left]))
        };
        (0..terms.len()).max_by(order).expect("a model has a class")
    }

    fn conclude(&self, grounds: &Grounds) -> Recognition {
        let class = self.best(&grounds.terms);
        let highest = self.calibration.logit(grounds.terms[class]);
        let mut scores: Vec<f64> =
            grounds.terms.iter().map(|&terms| self.calibration.logit(terms) - highest).collect();
        let normaliser = scores.iter().map(|score| score.exp()).sum::<f64>().ln();
        scores.iter_mut().for_each(|score| *score -= normaliser);
        Recognition {
            class,
            probabilities: scores.iter().map(|score| score.exp()).collect(),
            scores,
            coordinates: grounds.coordinates.clone(),
            typicality: self.calibration.typicality(grounds.likeness, self.classes.len()),
            set_aside: grounds.canvas.share(),
        }
    }
}
