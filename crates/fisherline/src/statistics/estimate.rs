//! A covariance that stands in for the shrunk scatter.

use fisherline_linalg::Mat;

use super::ClassStatistics;
use super::scatter::{put_triangle, take_triangle};
use crate::state::State;
use crate::{Error, Result};

/// A within-class covariance that running statistics cannot give.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Estimate {
    /// Its lower triangle.
    Matrix(Mat<f64>),
    /// The covariance of the contrasts, each class's weighted by `kept`, plus `diag(ridge)`.
    Reweighted { kept: Vec<f64>, ridge: Vec<f64> },
}

impl Estimate {
    /// The same for classes that have changed places: class `k` is now `places[k]`.
    pub fn renumbered(mut self, places: &[usize]) -> Self {
        if let Self::Reweighted { kept, .. } = &mut self {
            kept.clone().into_iter().zip(places).for_each(|(share, &place)| kept[place] = share);
        }
        self
    }

    /// Adds the tensor `covariance`, or `kept` and `ridge`.
    pub fn put(&self, state: &mut State) {
        match self {
            Self::Matrix(lower) => put_triangle(state, "covariance", lower),
            Self::Reweighted { kept, ridge } => {
                state.put("kept", &[kept.len()], kept.clone());
                state.put("ridge", &[ridge.len()], ridge.clone());
            }
        }
    }

    /// The inverse of [`put`](Self::put), if that was called.
    pub fn take(state: &mut State, statistics: &ClassStatistics) -> Result<Option<Self>> {
        if state.tensors.contains_key("covariance") {
            let lower = take_triangle(state, "covariance", statistics.features())?;
            return Ok(Some(Self::Matrix(lower)));
        }
        if !state.tensors.contains_key("kept") {
            return Ok(None);
        }
        let kept: Vec<f64> = state.take("kept", &[statistics.class_count()])?;
        let ridge: Vec<f64> = state.take("ridge", &[statistics.features()])?;
        let fits =
            statistics.within().is_rows() && kept.iter().chain(&ridge).all(|&value| value >= 0.0);
        Error::check_state(fits, "the shrinkage does not suit the scatter")?;
        Ok(Some(Self::Reweighted { kept, ridge }))
    }
}
