//! From the paths on a command line to images and rows.

mod batches;
mod finder;
mod flags;
mod lines;
mod masks;
mod origin;
mod photographs;
mod pictures;
mod tables;

use std::path::Path;

pub use batches::{Outcome, successes};
pub use finder::{Finder, SAME_OBJECT, ScanFlags, rectangle_of};
pub use flags::{FileFlags, InputFlags, LabelFlags, PictureFlags};
pub use masks::MASK_ENDINGS;
pub use origin::{Origin, name_key};
pub use pictures::{Labelling, Pictures};
pub use tables::{chunks, open_table, read_table};

/// The input that stands for standard input: paths of images, or a table.
pub const STANDARD_INPUT: &str = "-";

/// A path that can be opened, even for standard input.
pub fn as_file(input: &Path) -> &Path {
    if input == STANDARD_INPUT { "/dev/stdin".as_ref() } else { input }
}
