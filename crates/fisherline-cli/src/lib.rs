//! The `fisherline` command, as a library that the Python package also runs.
