//! The commands, a file each.

mod completions;
mod demo;
mod detect;
mod eval;
mod forget;
mod info;
mod learn;
mod predict;
mod repair;
mod train;
mod train_detector;
mod transform;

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
#[allow(clippy::large_enum_variant, reason = "there is one")]
pub enum Command {
    Demo(demo::Demo),
    Train(train::Train),
    Learn(learn::Learn),
    Forget(forget::Forget),
    Predict(predict::Predict),
    Repair(repair::Repair),
    Transform(transform::Transform),
    Eval(eval::Eval),
    TrainDetector(train_detector::TrainDetector),
    Detect(detect::Detect),
    Info(info::Info),
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self, session: &Session) -> Result<()> {
        match self {
            Self::Demo(command) => command.run(session),
            Self::Train(command) => command.run(session),
            Self::Learn(command) => command.run(session),
            Self::Forget(command) => command.run(session),
            Self::Predict(command) => command.run(session),
            Self::Repair(command) => command.run(session),
            Self::Transform(command) => command.run(session),
            Self::Eval(command) => command.run(session),
            Self::TrainDetector(command) => command.run(session),
            Self::Detect(command) => command.run(session),
            Self::Info(command) => command.run(session),
            Self::Completions(command) => command.run(),
        }
    }
}
