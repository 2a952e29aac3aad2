//! Reading and writing files, through the crate's public interface.
//!
//! Tests whose names start with `needs_` are ignored unless asked for, since they use the folder
//! in `FISHERLINE_DATA` or a program on `PATH`.

mod arrays;
mod boxes;
mod fixtures;
mod hostile_states;
mod images;
mod model_file;
mod models;
mod sets;
mod support;
mod table_columns;
mod table_faults;
mod table_forms;
mod video;
