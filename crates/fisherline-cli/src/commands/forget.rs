//! `fisherline forget`

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use fisherline::Label;
use fisherline_io::{find_class, listed};

use crate::classifier::Classifier;
use crate::interrupt::Deferred;
use crate::output::Summary;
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
        for typed in &self.labels {
            let typed = Label::from(typed.as_str());
            let label = find_class(&before, &typed).with_context(|| {
                format!(
                    "{name}: there is no class `{typed}`; the classes are {}",
                    listed(before.iter())
                )
            })?;
            if classifier.classes().find(label).is_some() {
                classifier.forget(label).with_context(|| name.clone())?;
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
