//! The `fisherline` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    fisherline_cli::run(std::env::args_os()).into()
}
