//! Testing every sample on a model that has not seen it.

use anyhow::{Context, Result};
use fisherline::{Image, Targets};
use fisherline_io::Table;

use super::folds::Folds;
use super::tally::Tally;
use crate::classifier::{Answers, Classifier, Wanted};
use crate::session::Session;
use crate::training::{Album, Recipe};

/// Labelled data in memory.
pub enum Dataset {
    Images(Album),
    Rows(Table),
}

impl Dataset {
    pub fn targets(&self) -> &Targets {
        match self {
            Self::Images(album) => &album.targets,
            Self::Rows(table) => table.targets.as_ref().expect("it was read with labels"),
        }
    }

    /// Trains on some of the samples.
    pub fn fit(&self, recipe: &Recipe, samples: &[usize], session: &Session) -> Result<Classifier> {
        let all = self.targets();
        let targets =
            samples.iter().map(|&sample| all.classes[all.codes[sample] as usize].clone()).collect();
        match self {
            Self::Images(album) => recipe.fit_images(&views(album, samples), &targets, session),
            Self::Rows(table) => {
                recipe.fit_table(&Table { targets: Some(targets), ..rows(table, samples) }, session)
            }
        }
    }

    pub fn answer(
        &self,
        classifier: &Classifier,
        samples: &[usize],
        wanted: Wanted,
    ) -> Result<Answers> {
        match self {
            Self::Images(album) => classifier.answer_images(&views(album, samples), wanted),
            Self::Rows(table) => classifier.answer_rows(rows(table, samples).rows(), wanted),
        }
    }

    /// Adds each sample's answer, from the model of the other folds, to `tally`.
    pub fn cross_validate(
        &self,
        recipe: &Recipe,
        folds: &Folds,
        groups: Option<&Targets>,
        tally: &mut Tally,
        session: &Session,
    ) -> Result<()> {
        let targets = self.targets();
        let fold_of = folds.assign(targets, groups)?;
        for fold in 0..folds.count {
            let stage = format!("fold {} of {}", fold + 1, folds.count);
            let (test, train): (Vec<_>, Vec<_>) =
                (0..fold_of.len()).partition(|&sample| fold_of[sample] == fold);
            session.show_progress("folds", fold, folds.count);
            let classifier = self.fit(recipe, &train, session).context(stage)?;
            let answers = self.answer(&classifier, &test, Wanted::CLASSES)?;
            tally.switch_model(classifier.classes());
            if classifier.classes().len() < targets.classes.len() {
                session.notice_once("absent class", || {
                    "some class has all its samples in one fold, where it cannot be recognised"
                        .to_owned()
                });
            }
            for (&sample, answer) in test.iter().zip(answers.iter()) {
                tally.add(sample, targets.codes[sample] as usize, &answer);
            }
        }
        Ok(())
    }
}

fn views<'a>(album: &'a Album, samples: &[usize]) -> Vec<Image<'a>> {
    samples.iter().map(|&sample| album.images[sample].view()).collect()
}

/// The features and weights of some rows.
fn rows(table: &Table, samples: &[usize]) -> Table {
    let width = table.width;
    let mut values = Vec::with_capacity(samples.len() * width);
    samples
        .iter()
        .for_each(|&sample| values.extend_from_slice(&table.values[sample * width..][..width]));
    let weights =
        table.weights.as_ref().map(|all| samples.iter().map(|&sample| all[sample]).collect());
    Table { values, width, weights, ..Table::default() }
}
