//! The commands, a file each.

mod completions;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::output::Format;
use crate::session::Session;

/// Linear discriminant analysis that keeps learning, sees through occlusion and trains its own
/// detectors
#[derive(Parser)]
#[command(name = "fisherline", bin_name = "fisherline", version, max_term_width = 100)]
#[command(after_help = "\
Examples:
  fisherline demo                               see it all work on generated pictures
  fisherline train photos -o things.lda         photos/ holds a folder for each class
  fisherline learn things.lda new.jpg --label mug
  fisherline predict things.lda query.jpg

Exit status: 0 done; 1 failed, nothing changed; 2 wrong usage; 3 done except for the inputs named.")]
pub struct CommandLine {
    #[command(subcommand)]
    pub command: Command,
    /// How to write results
    #[arg(long, global = true, value_enum, default_value_t, help_heading = "Output")]
    pub format: Format,
    /// Show no progress and no notices
    #[arg(short, long, global = true, help_heading = "Output")]
    pub quiet: bool,
}

#[derive(Subcommand)]
pub enum Command {
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self, _session: &Session) -> Result<()> {
        match self {
            Self::Completions(command) => command.run(),
        }
    }
}
