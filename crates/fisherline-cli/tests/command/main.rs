//! Runs the real `fisherline` binary as a user would.

mod boxes;
mod demo;
mod detection;
mod images;
mod masks;
mod messages;
mod nameless;
mod outputs;
mod support;
mod tables;
#[cfg(unix)]
mod updates;
