//! Images as users give them, and the steps that bring them to a model's size, colour and scale.

mod filters;
mod frame;
mod image;
mod levels;
mod resample;
mod resize;
#[cfg(test)]
mod tests;

pub(crate) use filters::{DIRECTIONS, halve, split_gradient};
pub use frame::{Frame, LUMA, Prepared};
pub use image::{Image, Samples, Shape};
pub(crate) use levels::USUAL_WHITES;
pub use resample::{Region, crop, resample};
pub use resize::shrink;
pub(crate) use {frame::with_channels, resample::resample_with};
