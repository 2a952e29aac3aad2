//! `fisherline train`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use fisherline_io::Model;

use crate::classifier::note_lookalikes;
use crate::destination::NewModel;
use crate::input::{InputFlags, LabelFlags, read_table};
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

impl Train {
    pub fn run(self, session: &Session) -> Result<()> {
        let data = self.input.form.open(&self.data)?;
        let (recipe, form) = self.model.recipe_for(&data, &self.input)?;
        let named = || self.input.files().chain([self.data.clone()]);
        let trained = match form {
            Form::Pictures => {
                let labelling = self.labels.for_pictures(None, None)?;
                let (pictures, finder) = self.input.list_pictures(data, labelling, session)?;
                self.output.check(named().chain(pictures.files()), session)?;
                train_on_pictures(&recipe, &pictures, &finder, session)
            }
            Form::Rows => {
                self.output.check(named(), session)?;
                let options = self.labels.for_tables(self.input.table_options()?)?;
                train_on_table(&recipe, read_table(data, &options, session)?, session)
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
        note_lookalikes(classifier.classes(), &[], session);
        let mut summary = self.output.save(&classifier.file)?;
        summary.add("samples", samples).add("classes", classifier.classes().len());
        summary.add("images", classifier.frame().map(|frame| frame.shape().to_string()));
        summary.add("columns", classifier.columns()).add("target", classifier.file.target.clone());
        summary.print_after_saving(session);
        Ok(())
    }
}
