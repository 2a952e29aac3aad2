//! `fisherline eval --folds N DATA`

use std::path::Path;

use anyhow::{Context, Result};
use fisherline::Targets;
use fisherline_io::{Input, ModelFile, TableOptions};

use super::{Eval, Subject};
use crate::classifier::{Wanted, note_lookalikes};
use crate::evaluation::cross_validation::Dataset;
use crate::evaluation::folds::Folds;
use crate::evaluation::tally::Tally;
use crate::input::read_table;
use crate::session::Session;
use crate::training::{Album, Form, Recipe};

/// The data, and what else is known of its samples.
struct Loaded {
    dataset: Dataset,
    groups: Option<Targets>,
    /// Of images.
    names: Vec<String>,
    /// Of a table.
    columns: Option<Vec<String>>,
}

impl Eval {
    pub(super) fn cross_validate(
        &self,
        data: &Path,
        count: usize,
        session: &Session,
    ) -> Result<()> {
        let input = self.input.form.open(data)?;
        let (recipe, form) = self.model.recipe_for(&input, &self.input)?;
        let least_typicality =
            self.rejection.least_typicality(matches!(recipe, Recipe::Robust(_)))?;
        let Loaded { dataset, groups, names, columns } = match form {
            Form::Pictures => self.load_images(input, &recipe, session)?,
            Form::Rows => self.load_rows(input, session)?,
        };
        note_lookalikes(&dataset.targets().classes, &[], session);
        let folds = Folds { count, contiguous: self.folds.contiguous, seed: self.model.seed() };
        let mut tally =
            Tally::new(&dataset.targets().classes, least_typicality, self.report.report.is_some());
        (dataset.cross_validate(&recipe, &folds, groups.as_ref(), &mut tally, session))
            .with_context(|| data.display().to_string())?;

        if let Some(samples) = &mut tally.samples {
            // Each fold has axes of its own, so the report shows those of a model of all the data.
            let all: Vec<_> = (0..samples.len()).collect();
            let mut classifier = dataset.fit(&recipe, &all, session)?;
            classifier.file = ModelFile { columns, ..classifier.file };
            let answers = dataset.answer(&classifier, &all, Wanted::COORDINATES)?;
            samples.sort_by_key(|sample| sample.index);
            for (sample, answer) in samples.iter_mut().zip(answers.iter()) {
                sample.coordinates = answer.coordinates.to_vec();
            }
            let subject = Subject {
                model_name: "Cross-validation",
                classifier: &classifier,
                data,
                name: &|index| {
                    names.get(index).cloned().unwrap_or_else(|| format!("row {}", index + 1))
                },
                image: &|index| match &dataset {
                    Dataset::Images(album) => Some(album.images[index].clone()),
                    Dataset::Rows(_) => None,
                },
            };
            self.write_report(&tally, &subject)?;
        }
        self.print(&tally, session)
    }

    fn load_images(&self, data: Input, recipe: &Recipe, session: &Session) -> Result<Loaded> {
        let labelling = self.labels.for_pictures(None, self.folds.groups.as_deref())?;
        let (pictures, finder) = self.input.list_pictures(data, labelling, session)?;
        self.report.check(self.named_files().chain(pictures.files()))?;
        let all: Vec<_> = (0..pictures.origins().len()).collect();
        let album = Album::load(&pictures, &all, &finder, recipe, session)?;
        let origins = || album.indices.iter().map(|&index| pictures.origin(index));
        Ok(Loaded {
            groups: origins().map(|origin| origin.group.as_deref()).collect(),
            names: origins().map(|origin| origin.name.clone()).collect(),
            columns: None,
            dataset: Dataset::Images(album),
        })
    }

    fn load_rows(&self, data: Input, session: &Session) -> Result<Loaded> {
        self.report.check(self.named_files())?;
        let options = self.labels.for_tables(self.input.table_options()?)?;
        let options = TableOptions { group: self.folds.groups.clone(), ..options };
        let mut reader = read_table(data, &options, session)?;
        let mut table = reader.read_all()?;
        let (groups, columns) = (table.groups.take(), reader.columns().map(<[String]>::to_vec));
        Ok(Loaded { dataset: Dataset::Rows(table), groups, names: Vec::new(), columns })
    }
}
