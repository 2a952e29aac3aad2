//! Images, tables, arrays and model files for fisherline.
//!
//! Every file that the command and the Python package read or write passes through this crate.
//! [`Input::open`] tells what a path holds; [`ImageSet`], [`Video`], [`TableReader`] and
//! [`ModelFile`] open it. Formats are known by content, and every [`Error`] names its file.

mod array;
mod error;
mod images;
mod input;
pub mod limits;
mod model;
mod output;
mod signature;
mod table;

pub use array::write_npy;
pub use error::{Cause, Error, Result, listed};
pub use images::{
    BoxedImage, Boxes, Entry, ImageSet, LabelledBox, Mask, SetOptions, Video, apply_mask,
    decode_image, encode_png, image_rows, read_boxes, read_image, write_png,
};
pub use input::{Input, InputKind};
pub use model::{FORMAT_VERSION, Model, ModelFile, ModelLock};
pub use output::{write_file, write_with};
pub use table::{
    ColumnPlaces, DecimalMark, ModelColumns, Table, TableOptions, TableReader, Target, find_class,
};
