//! Pictures: single files, labelled sets, boxes and video.

mod boxes;
mod decode;
mod encode;
mod folder;
mod jpeg;
mod manifest;
mod rows;
mod set;
mod tiff;
mod video;

pub(crate) use boxes::has_boxes;
pub use boxes::{BoxedImage, LabelledBox, read_boxes};
pub use decode::{apply_mask, decode_image, read_image};
pub use encode::{encode_png, write_png};
pub use manifest::image_subfolder;
pub(crate) use manifest::is_manifest;
pub use rows::image_rows;
pub use set::{Entry, ImageSet, SetOptions};
pub use video::Video;
