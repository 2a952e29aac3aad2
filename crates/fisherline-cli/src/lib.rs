//! The `fisherline` command, as a function, so that the Python package can install it too.

mod classifier;
mod commands;
mod demo;
mod destination;
mod draw;
mod evaluation;
mod gallery;
mod input;
mod interrupt;
mod output;
mod report;
mod session;
mod training;
mod usage;

use std::ffi::OsString;

use clap::Parser;

use crate::commands::CommandLine;
use crate::session::Session;

/// Runs a command line, whose first word is the program's name, and returns the exit status.
///
/// It takes over Ctrl-C for the rest of the process.
pub fn run(args: impl IntoIterator<Item = OsString>) -> u8 {
    match CommandLine::try_parse_from(args) {
        Ok(line) => {
            interrupt::watch();
            let session = Session::new(line.format, line.quiet);
            session.finish(line.command.run(&session))
        }
        Err(error) => {
            // If even the help cannot be printed, there is nobody to tell.
            let _ = error.print();
            error.exit_code() as u8
        }
    }
}
