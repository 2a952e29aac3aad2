//! The kinds of model, and the names under which files record them.

use fisherline::boost::BoostedLda;
use fisherline::detect::Detector;
use fisherline::state::State;
use fisherline::{ExactLda, RobustLda};

use crate::Cause;
use crate::error::{quoted, refuse};

/// Any model that a file can hold.
#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "a program holds a model or two")]
pub enum Model {
    /// Robust incremental LDA on images.
    Robust(RobustLda),
    /// Exact LDA on a table.
    Exact(ExactLda),
    /// Boosted LDA on a table or on images.
    Boosted(BoostedLda),
    /// A detector of objects in photographs.
    Detector(Detector),
}

impl Model {
    /// `"exact"`, `"robust"`, `"boosted"` or `"detector"`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Robust(_) => "robust",
            Self::Exact(_) => "exact",
            Self::Boosted(_) => "boosted",
            Self::Detector(_) => "detector",
        }
    }

    /// The model taken apart, as its file holds it.
    pub fn to_state(&self) -> State {
        match self {
            Self::Robust(model) => model.to_state(),
            Self::Exact(model) => model.to_state(),
            Self::Boosted(model) => model.to_state(),
            Self::Detector(model) => model.to_state(),
        }
    }

    /// Puts a model of this [`kind`](Self::kind) together again, checking all of it.
    pub fn from_state(kind: &str, state: State) -> Result<Self, Cause> {
        Ok(match kind {
            "robust" => RobustLda::from_state(state)?.into(),
            "exact" => ExactLda::from_state(state)?.into(),
            "boosted" => BoostedLda::from_state(state)?.into(),
            "detector" => Detector::from_state(state)?.into(),
            _ => refuse!("the model is of an unknown kind, {}; upgrade fisherline", quoted(kind)),
        })
    }
}

impl From<RobustLda> for Model {
    fn from(model: RobustLda) -> Self {
        Self::Robust(model)
    }
}

impl From<ExactLda> for Model {
    fn from(model: ExactLda) -> Self {
        Self::Exact(model)
    }
}

impl From<BoostedLda> for Model {
    fn from(model: BoostedLda) -> Self {
        Self::Boosted(model)
    }
}

impl From<Detector> for Model {
    fn from(model: Detector) -> Self {
        Self::Detector(model)
    }
}
