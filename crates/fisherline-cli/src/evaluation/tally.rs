//! A classifier's answers against the truth, summed up as they come.

use anyhow::Result;
use fisherline::{Classes, Label};

use super::metrics::{Confusion, area_under_roc, log_odds};
use crate::classifier::Answer;
use crate::output::{Cell, Format, Records, Summary};
use crate::session::Session;

/// Probabilities below this count as this in the log loss, which would otherwise be infinite.
const LEAST_PROBABILITY: f64 = 1e-15;
/// The most classes that the summary for people lists.
const WEAKEST_SHOWN: usize = 10;

/// One sample, as a report needs it.
pub struct Sample {
    /// Its place in the data.
    pub index: usize,
    pub truth: usize,
    pub predicted: usize,
    /// For the classes of the tally at the time; later ones have probability 0.
    pub probabilities: Vec<f64>,
    pub coordinates: Vec<f64>,
    pub set_aside: Option<f64>,
}

#[derive(Default)]
pub struct Tally {
    /// The model's classes, then any others in the data.
    pub classes: Classes,
    known_classes: usize,
    /// The number in `classes` of each class of the model that is answering.
    numbers: Vec<usize>,
    least_typicality: f64,
    pub confusion: Confusion,
    count: usize,
    log_loss: f64,
    set_aside: Option<f64>,
    pub rejected: usize,
    strangers_rejected: usize,
    /// With two classes: the log odds of the second, and whether it is the true one.
    ranking: (Vec<f64>, Vec<bool>),
    /// Every sample, if they are being kept.
    pub samples: Option<Vec<Sample>>,
}

impl Tally {
    pub fn new(classes: &Classes, least_typicality: f64, keep_samples: bool) -> Self {
        Self {
            classes: classes.clone(),
            known_classes: classes.len(),
            numbers: (0..classes.len()).collect(),
            least_typicality,
            confusion: Confusion::new(classes.len(), &[], &[]),
            samples: keep_samples.then(Vec::new),
            ..Self::default()
        }
    }

    /// Says that the coming answers are those of a model with these classes.
    pub fn switch_model(&mut self, classes: &Classes) {
        self.numbers = classes.iter().map(|label| self.number_of(label)).collect();
    }

    pub fn number_of(&mut self, label: &Label) -> usize {
        let number = self.classes.insert(label);
        self.confusion.extend_to(self.classes.len());
        number
    }

    /// Counts the answer for the sample at `index`, whose class has the number `truth`.
    pub fn add(&mut self, index: usize, truth: usize, answer: &Answer) {
        let probability = |class: usize| {
            let own = self.numbers.iter().position(|&number| number == class);
            own.map_or(0.0, |own| answer.probabilities[own])
        };
        let predicted = self.numbers[answer.class];
        self.confusion.add(truth, predicted);
        self.count += 1;
        self.log_loss -= probability(truth).max(LEAST_PROBABILITY).ln();
        if self.known_classes == 2 && truth < 2 {
            self.ranking.0.push(log_odds(probability(1), probability(0)));
            self.ranking.1.push(truth == 1);
        }
        if let Some(doubt) = answer.doubt {
            *self.set_aside.get_or_insert(0.0) += doubt.set_aside;
        }
        if answer.is_unknown(self.least_typicality) {
            self.rejected += 1;
            self.strangers_rejected += usize::from(truth >= self.known_classes);
        }
        if let Some(samples) = &mut self.samples {
            let mut probabilities = vec![0.0; self.classes.len()];
            (self.numbers.iter().zip(answer.probabilities))
                .for_each(|(&at, &own)| probabilities[at] = own);
            let coordinates = answer.coordinates.to_vec();
            let set_aside = answer.doubt.map(|doubt| doubt.set_aside);
            samples.push(Sample { index, truth, predicted, probabilities, coordinates, set_aside });
        }
    }

    /// The labels in the data that the model does not have.
    pub fn strangers(&self) -> &[Label] {
        &self.classes[self.known_classes..]
    }

    pub fn summary(&self) -> Summary<'static> {
        let share = |part: f64| Cell::Share(part / self.count as f64);
        let support = |class| self.confusion.support(class);
        let strangers: usize = (self.known_classes..self.classes.len()).map(support).sum();
        let (scores, positives) = &self.ranking;
        let mut summary = Summary::default();
        summary.add("samples", self.count).add("accuracy", Cell::Share(self.confusion.accuracy()));
        summary.add("balanced_accuracy", Cell::Share(self.confusion.balanced_accuracy()));
        summary.add(
            "auc",
            (!scores.is_empty()).then(|| Cell::Number(area_under_roc(scores, positives))),
        );
        summary.add("log_loss", Cell::Number(self.log_loss / self.count as f64));
        summary
            .add("rejected", share(self.rejected as f64))
            .add("set_aside", self.set_aside.map(share));
        if strangers > 0 {
            let rejected = Cell::Share(self.strangers_rejected as f64 / strangers as f64);
            summary.add("strangers", strangers).add("strangers_rejected", rejected);
        }
        summary
    }

    /// Prints a record for each class that has samples.
    pub fn print_classes(&self, session: &Session) -> Result<()> {
        self.print_some(&self.present().collect::<Vec<_>>(), session)
    }

    /// Prints, for people, the classes that went wrong most often.
    pub fn print_weakest(&self, session: &Session) -> Result<()> {
        let recall = |class: &usize| self.confusion.recall(*class);
        let mut weak: Vec<_> = self.present().filter(|class| recall(class) < 1.0).collect();
        if session.format != Format::Table || weak.is_empty() {
            return Ok(());
        }
        weak.sort_by(|left, right| recall(left).total_cmp(&recall(right)));
        weak.truncate(WEAKEST_SHOWN);
        session.print("\n")?;
        self.print_some(&weak, session)
    }

    fn present(&self) -> impl Iterator<Item = usize> {
        (0..self.classes.len()).filter(|&class| self.confusion.support(class) > 0)
    }

    fn print_some(&self, classes: &[usize], session: &Session) -> Result<()> {
        let fields = ["class", "samples", "recall", "precision", "most_taken_for"];
        let mut records = Records::new(session.format, fields);
        for &class in classes {
            records.push(&[
                Cell::Label(&self.classes[class]),
                self.confusion.support(class).into(),
                Cell::Share(self.confusion.recall(class)),
                Cell::Share(self.confusion.precision(class)),
                self.confusion
                    .most_taken_for(class)
                    .map(|other| Cell::Label(&self.classes[other]))
                    .into(),
            ]);
        }
        records.print(session)
    }
}
