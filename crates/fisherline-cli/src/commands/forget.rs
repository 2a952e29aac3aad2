//! `fisherline forget`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use fisherline::Label;

use crate::classifier::Classifier;
use crate::interrupt::Deferred;
use crate::output::{Summary, listed};
use crate::session::Session;

/// Remove classes from a model
#[derive(Args)]
#[command(after_help = "\
Example:
  fisherline forget objects.lda mug")]
pub struct Forget {
    /// A robust or exact model, which is changed in place
    model: PathBuf,
    /// The classes to remove
    #[arg(required = true, value_name = "LABEL", allow_negative_numbers = true)]
    labels: Vec<String>,
}

impl Forget {
    pub fn run(self, session: &Session) -> Result<()> {
        let (mut classifier, lock) = Classifier::load_to_change(&self.model, session)?;
        let name = self.model.display().to_string();
        let before = classifier.classes().clone();
        for label in self.labels.iter().map(|label| Label::from(label.as_str())) {
            ensure!(
                before.find(&label).is_some(),
                "{name}: there is no class `{label}`; the classes are {}",
                listed(&before)
            );
            if classifier.classes().find(&label).is_some() {
                classifier.forget(&label).with_context(|| name.clone())?;
            }
        }
        let _deferred = Deferred::begin();
        lock.save(&classifier.file)?;
        let left = classifier.classes().len();
        let mut summary = Summary::default();
        summary.add("model", name).add("forgotten", before.len() - left).add("classes", left);
        summary.print_after_saving(session);
        Ok(())
    }
}
