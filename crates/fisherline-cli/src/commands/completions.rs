//! `fisherline completions`

use std::io::{self, Write};

use anyhow::{Context, Result};
use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::CommandLine;

/// Print a script that completes commands and options in your shell
#[derive(Args)]
#[command(after_help = "\
Examples:
  fisherline completions bash > ~/.local/share/bash-completion/completions/fisherline
  fisherline completions fish > ~/.config/fish/completions/fisherline.fish")]
pub struct Completions {
    /// The shell to write it for
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<()> {
        // `generate` panics if its writer fails, and memory does not.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut CommandLine::command(), "fisherline", &mut script);
        io::stdout().write_all(&script).context("standard output")
    }
}
