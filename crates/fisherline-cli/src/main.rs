//! The `fisherline` executable.

fn main() {}
