//! Reading and writing files, through the crate's public interface.
//!
//! Tests whose names start with `needs_` are ignored unless asked for, since they use the folder
//! in `FISHERLINE_DATA` or a program on `PATH`.

mod arrays;
mod boxes;
mod images;
mod sets;
mod support;
mod table_columns;
mod table_faults;
mod table_forms;
mod video;
