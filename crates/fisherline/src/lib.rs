//! Linear discriminant analysis that keeps learning, sees through occlusion and trains its own
//! detectors.
//!
//! This crate is the mathematics alone; `fisherline-io` reads images and tables and saves models.

pub mod boost;
mod cache;
pub mod detect;
pub mod discriminant;
mod error;
pub mod exact;
mod label;
mod occlusion;
pub mod preprocess;
mod progress;
pub mod robust;
pub mod state;
pub mod statistics;
mod subspace;

pub use error::{Error, Result};
pub use exact::{ExactLda, ExactSettings};
pub use fisherline_linalg as linalg;
pub use label::{Classes, Label, Targets};
pub use preprocess::{Image, Samples, Shape};
pub use progress::{Progress, Silent};
pub use robust::{RobustLda, RobustSettings};
