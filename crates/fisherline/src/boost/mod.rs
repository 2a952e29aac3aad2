//! Boosted LDA (Tanigawa and Kurita): many small discriminants, each fitted to the samples that
//! those before it got wrong.
//!
//! An encoder turns rows or images into features. Each round finds discriminant axes on weighted
//! class statistics, and scores the classes by where a sample falls along them.
//!
//! ```
//! use fisherline::boost::BoostedSettings;
//! use fisherline::linalg::Mat;
//! use fisherline::{Silent, Targets};
//!
//! // No single threshold parts the middle of a line from its ends.
//! let rows = Mat::from_fn(90, 1, |row, _| row as f64);
//! let targets: Targets = (0..90).map(|row| if row / 30 == 1 { "middle" } else { "end" }).collect();
//! let model = BoostedSettings::default().fit(rows.as_ref(), &targets, None, &Silent)?;
//! let class = model.predict(rows.as_ref())?[45];
//! assert_eq!(model.classes()[class], "middle".into());
//! # Ok::<(), fisherline::Error>(())
//! ```

pub(crate) mod blocks;
mod candidate;
pub(crate) mod channels;
mod encoder;
pub(crate) mod examples;
mod fit;
mod haar;
mod input;
pub(crate) mod inspect;
pub(crate) mod local;
pub(crate) mod mask;
mod model;
pub(crate) mod neighbourhood;
mod panel;
mod paper;
mod pictures;
pub(crate) mod round;
mod samples;
pub(crate) mod settings;
mod source;
pub(crate) mod state;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod warp;

pub use input::Input;
pub use model::{BoostedLda, Stages};
pub use settings::{
    Algorithm, Basis, BoostedSettings, EarlyStopping, Marginals, Mask, PaperRounds,
};
