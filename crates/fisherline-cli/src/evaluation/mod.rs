//! Measuring a model against the truth.

pub mod cross_validation;
pub mod detection;
pub mod folds;
pub mod metrics;
pub mod tally;
