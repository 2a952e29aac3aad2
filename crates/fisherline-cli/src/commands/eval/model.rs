//! `fisherline eval MODEL DATA`, for a classifier.

use std::path::Path;

use anyhow::{Context, Result};

use super::{Eval, Subject};
use crate::classifier::{Classifier, Wanted};
use crate::evaluation::tally::Tally;
use crate::input::{chunks, open_table, successes};
use crate::session::Session;
use crate::usage::wrong_usage;

impl Eval {
    pub(super) fn score_classifier(
        &self,
        classifier: &Classifier,
        data: &Path,
        session: &Session,
    ) -> Result<()> {
        let reports = self.report.report.is_some();
        let least_typicality = self.rejection.least_typicality(classifier.is_robust())?;
        let mut tally = Tally::new(classifier.classes(), least_typicality, reports);
        let wanted = Wanted { classes: true, coordinates: reports };
        let model_name = &self.first.display().to_string();

        if classifier.frame().is_none() {
            self.report.check(self.named_files())?;
            self.tally_rows(classifier, data, wanted, &mut tally, session)?;
            let name = &|index| format!("row {}", index + 1);
            self.write_report(
                &tally,
                &Subject { model_name, classifier, data, name, image: &|_| None },
            )?;
            return self.print(&tally, session);
        }

        let labelling = self.labels.for_pictures(None, None)?;
        let (pictures, finder) =
            self.input.open_pictures(&[data.to_owned()], labelling, session)?;
        self.report.check(self.named_files().chain(pictures.files()))?;
        classifier.answer_pictures(&pictures, &finder, wanted, session, |batch| {
            for (index, origin, answers) in successes(batch) {
                let truth = tally.number_of(&classifier.conformed(origin.label()));
                tally.add(index, truth, &answers.get(0));
            }
            Ok(())
        })?;
        session.require_results()?;
        let name = &|index| pictures.origin(index).name.clone();
        let image = &|index| {
            finder.subject(pictures.origin(index), pictures.load(index).ok()?, session).ok()
        };
        self.write_report(&tally, &Subject { model_name, classifier, data, name, image })?;
        self.print(&tally, session)
    }

    fn tally_rows(
        &self,
        classifier: &Classifier,
        data: &Path,
        wanted: Wanted,
        tally: &mut Tally,
        session: &Session,
    ) -> Result<()> {
        if self.labels.weights.is_some() {
            wrong_usage!("--weights is for training, and needs --folds");
        }
        let options = self.labels.for_tables(classifier.matched(self.input.table_options()?))?;
        let mut index = 0;
        for table in chunks(open_table(data, &options, session)?, session) {
            let table = table?;
            let targets = table.targets.as_ref().context("the table has no labels")?;
            let numbers: Vec<_> = targets
                .classes
                .iter()
                .map(|label| tally.number_of(&classifier.conformed(label)))
                .collect();
            let mut truths = targets.codes.iter().map(|&code| numbers[code as usize]);
            for answers in classifier.answer_in_parts(&table, wanted) {
                let answers = answers.with_context(|| data.display().to_string())?;
                for (answer, truth) in answers.iter().zip(&mut truths) {
                    tally.add(index, truth, &answer);
                    index += 1;
                }
            }
        }
        session.used(index);
        session.require_results()
    }
}
