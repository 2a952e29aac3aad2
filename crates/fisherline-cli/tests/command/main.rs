//! Runs the real `fisherline` binary as a user would.

mod demo;
mod detection;
mod images;
mod messages;
mod outputs;
mod support;
mod tables;
#[cfg(unix)]
mod updates;
