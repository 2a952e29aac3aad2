//! Measuring a model against the truth.

pub mod folds;
pub mod metrics;
