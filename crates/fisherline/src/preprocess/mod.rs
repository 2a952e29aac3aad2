//! Images as users give them, and the steps that bring them to a model's size, colour and scale.

mod image;

pub use image::{Image, Samples, Shape};
