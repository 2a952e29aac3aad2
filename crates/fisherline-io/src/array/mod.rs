//! NumPy's `.npy` files and `.npz` archives, as tables or as stacks of images.

mod archive;
mod element;
mod npy;
mod stack;
mod table;

pub(crate) use archive::{Arrays, is_array_file};
pub use npy::write_npy;
pub(crate) use stack::ImageStack;
pub(crate) use table::ArrayTable;
