//! What a user chooses about a boosted model.

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The most rounds that a model may have.
pub(crate) const MOST_ROUNDS: usize = 100_000;

/// How a [`BoostedLda`](super::BoostedLda) is trained. `None` leaves a choice to the library.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BoostedSettings {
    /// What a round does.
    pub algorithm: Algorithm,
    /// How many rounds, from 1 to 100,000. By default at most 400 for a table and 1,200 for images,
    /// and fewer once every sample is fitted; 100 in the paper's algorithm.
    pub rounds: Option<usize>,
    /// The features of an image: gradients, or pixels in the paper's algorithm. Not for tables.
    pub basis: Option<Basis>,
    /// How local a round's axes are. A table has no neighbouring columns, and so no mask.
    pub mask: Mask,
    /// The width and height to which images are brought.
    pub size: Option<(usize, usize)>,
    /// Whether images are read in colour.
    pub colour: Option<bool>,
    /// Whether the mirror image of a sample is of the same class.
    pub mirror: bool,
    /// How many slightly warped and shaded copies of each image are learnt besides the image, up to 1,000.
    /// The paper's algorithm makes none unless asked.
    pub copies: Option<usize>,
    /// Holds samples back, to stop when more rounds no longer help.
    pub early_stopping: Option<EarlyStopping>,
    /// Seeds the warps, the choice of features and the held-back samples.
    pub seed: u64,
}

/// What a round of boosting does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Algorithm {
    /// LDA on a few neighbouring features, smooth histogram outputs and logistic weights.
    #[default]
    Auto,
    /// Figure 1 of the paper: LDA on masked scatter, naive Bayes and exponential weights.
    Paper(PaperRounds),
}

/// The choices that the paper offers or leaves open.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PaperRounds {
    /// The form of `p(yᵢ | k)`.
    pub marginals: Marginals,
    /// The axes that a round keeps; by default one fewer than there are classes.
    pub axes: Option<usize>,
    /// The share of variance that PCA keeps of images, in (0, 1]. Tables are not reduced.
    pub variance_share: f64,
}

impl Default for PaperRounds {
    fn default() -> Self {
        Self { marginals: Marginals::Gaussian, axes: None, variance_share: 0.9 }
    }
}

/// How the paper's rounds describe a class along an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Marginals {
    /// A mean and a variance.
    Gaussian,
    /// A histogram of 16 bins.
    Histogram,
}

/// The features of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// For each cell of a grid, edges in eight directions, local contrast and colour.
    Gradients,
    /// The pixels, brought to mean 0 and variance 1.
    Pixels,
    /// The orthonormal Haar transform of those pixels, read from an integral image.
    Haar,
}

/// The Gaussian mask `G` that keeps a round's axes local.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mask {
    /// A mixture of widths. The paper's algorithm takes its own: σ = 1 on pixels, 5 for Haar.
    #[default]
    Auto,
    /// This σ, in pixels of the model's frame.
    Sigma(f64),
    /// No mask: σ = ∞.
    Off,
}

/// Keeps the rounds up to the lowest log loss on samples that are held back from training.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct EarlyStopping {
    /// The share of each class that is held back, in (0, 1).
    pub share: f64,
    /// How many rounds without a new lowest loss end the training.
    pub patience: usize,
}

impl Default for EarlyStopping {
    fn default() -> Self {
        Self { share: 0.1, patience: 30 }
    }
}

/// Fails unless `rounds` is absent or a number that a model may have.
pub(crate) fn check_rounds(rounds: Option<usize>) -> Result<()> {
    let holds = rounds.is_none_or(|rounds| (1..=MOST_ROUNDS).contains(&rounds));
    Error::check_setting(holds, "rounds", "must be between 1 and 100,000")
}

impl BoostedSettings {
    pub(super) fn check(&self) -> Result<()> {
        let check = Error::check_setting;
        check_rounds(self.rounds)?;
        check(self.copies.is_none_or(|copies| copies <= 1000), "copies", "must be at most 1,000")?;
        if let Mask::Sigma(sigma) = self.mask {
            check(sigma.is_finite() && sigma > 0.0, "the mask's sigma", "must be above 0")?;
        }
        if let Algorithm::Paper(PaperRounds { axes, variance_share: share, .. }) = self.algorithm {
            check(axes != Some(0), "axes", "must be at least 1")?;
            check(share > 0.0 && share <= 1.0, "variance_share", "must be above 0 and at most 1")?;
        }
        if let Some(EarlyStopping { share, patience }) = self.early_stopping {
            check(share > 0.0 && share < 1.0, "the held-back share", "must be between 0 and 1")?;
            check(patience > 0, "patience", "must be at least 1")?;
        }
        Ok(())
    }

    /// Fails if a setting was chosen that only images can honour.
    pub(super) fn check_for_table(&self) -> Result<()> {
        let chosen = [
            ("basis", self.basis.is_some()),
            ("the mask's sigma", matches!(self.mask, Mask::Sigma(_))),
            ("size", self.size.is_some()),
            ("colour", self.colour.is_some()),
            ("mirror", self.mirror),
            ("copies", self.copies.is_some_and(|copies| copies > 0)),
        ];
        chosen.into_iter().try_for_each(|(name, is_chosen)| {
            Error::check_setting(!is_chosen, name, "needs images, but the data is a table")
        })
    }

    pub(super) fn is_paper(&self) -> bool {
        matches!(self.algorithm, Algorithm::Paper(_))
    }
}
