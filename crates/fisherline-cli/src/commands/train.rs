//! `fisherline train`

use std::path::{Path, PathBuf};
use std::slice;

use anyhow::Result;
use clap::Args;
use fisherline_io::{Model, ModelFile};

use crate::destination::{check_model, lock_model};
use crate::input::{InputFlags, LabelFlags, open_table};
use crate::interrupt::Deferred;
use crate::output::Summary;
use crate::session::Session;
use crate::training::{Form, ModelFlags, train_on_pictures, train_on_table};

/// Make a classifier from labelled images or a table
#[derive(Args)]
#[command(after_help = "\
Examples:
  fisherline train train -o objects.lda
  fisherline train faces --label-pattern '^(subject\\d+)' -o people.lda
  fisherline train photos --detector finder.lda -o photos.lda
  fisherline train shapes.csv --target object -o shapes.lda
  fisherline train train --method boosted --size 32 --mirror -o boosted.lda")]
pub struct Train {
    /// A folder of class folders, a flat folder with --label-pattern, a manifest of path,label, a
    /// table of labelled boxes, a table (CSV, TSV, xlsx; - for standard input), or an .npz with X
    /// and y
    data: PathBuf,
    #[command(flatten)]
    output: NewModel,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    labels: LabelFlags,
    #[command(flatten)]
    input: InputFlags,
}

/// Where a new model goes.
#[derive(Args)]
pub struct NewModel {
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// Replace MODEL if it exists
    #[arg(long)]
    force: bool,
}

impl NewModel {
    pub fn check(
        &self,
        inputs: impl IntoIterator<Item = impl AsRef<Path>>,
        session: &Session,
    ) -> Result<()> {
        check_model(&self.output, inputs, self.force)?;
        // Taking the lock shows that the folder can be written to.
        lock_model(&self.output, session).map(drop)
    }

    /// Saves the model, and starts its summary.
    pub fn save(&self, file: &ModelFile) -> Result<Summary<'static>> {
        // A save is brief, and Ctrl-C in the midst of it would leave a draft behind.
        let _deferred = Deferred::begin();
        if self.force {
            file.save(&self.output)?
        } else {
            file.create(&self.output)?
        }
        let mut summary = Summary::default();
        summary.add("model", self.output.display().to_string()).add("kind", file.model.kind());
        Ok(summary)
    }
}

impl Train {
    pub fn run(self, session: &Session) -> Result<()> {
        let (recipe, form) = self.model.recipe_for(&self.data, &self.input)?;
        let named = || self.input.files().chain([self.data.clone()]);
        let trained = match form {
            Form::Pictures => {
                let labelling = self.labels.for_pictures(None, None)?;
                let (pictures, finder) =
                    self.input.open_pictures(slice::from_ref(&self.data), labelling, session)?;
                self.output.check(named().chain(pictures.files()), session)?;
                train_on_pictures(&recipe, &pictures, &finder, session)
            }
            Form::Rows => {
                self.output.check(named(), session)?;
                let options = self.labels.for_tables(self.input.table_options()?)?;
                train_on_table(&recipe, open_table(&self.data, &options, session)?, session)
            }
        };
        // Only the mathematics does not know which file it is working on.
        let (mut classifier, samples) =
            trained.map_err(|error| match error.is::<fisherline::Error>() {
                true => error.context(self.data.display().to_string()),
                false => error,
            })?;
        classifier.settle()?;
        if let Model::Exact(model) = &classifier.file.model {
            model.check_complete()?;
        }
        if classifier.classes().len() == 1 {
            session.notice("there is only one class so far; `learn` adds more");
        }
        classifier.note_lookalikes(&[], session);
        let mut summary = self.output.save(&classifier.file)?;
        summary.add("samples", samples).add("classes", classifier.classes().len());
        summary.add("images", classifier.frame().map(|frame| frame.shape().to_string()));
        summary.add("columns", classifier.columns()).add("target", classifier.file.target.clone());
        summary.print_after_saving(session);
        Ok(())
    }
}
