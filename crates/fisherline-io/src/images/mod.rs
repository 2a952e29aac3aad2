//! Pictures: single files, labelled sets, boxes and video.

mod boxes;
mod decode;
mod encode;
mod folder;
mod jpeg;
mod locate;
mod manifest;
mod mask;
mod rows;
mod set;
mod tiff;
mod video;

pub(crate) use boxes::has_boxes;
pub use boxes::{BoxedImage, Boxes, LabelledBox, read_boxes};
pub use decode::{decode_image, read_image};
pub use encode::{encode_png, write_png};
pub(crate) use manifest::is_manifest;
pub use mask::{Mask, apply_mask};
pub use rows::image_rows;
pub use set::{Entry, ImageSet, SetOptions};
pub use video::Video;
