//! The shrunk within-class covariance, whichever form its scatter has.

use fisherline_linalg::{Mat, MatRef};

use super::dense::Dense;
use super::wide::Wide;
use super::{Shrinkage, separators};
use crate::statistics::{ClassStatistics, Estimate, Scatter};
use crate::{Error, Result};

/// How scatter becomes a covariance.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pooling<'a> {
    pub shrinkage: Shrinkage,
    /// Stands in for the shrunk covariance, if there is one.
    pub estimate: Option<&'a Estimate>,
    /// What the scatter is divided by.
    pub weight: f64,
    /// How many equal samples would be as informative as the weighted ones: `(Σw)² / Σw²`.
    pub effective_samples: f64,
    pub tolerance: f64,
    /// Whether every sample came as `f32`, which is then enough for large products.
    pub single: bool,
}

/// The columns' within-class variances, and which of them have none to speak of.
#[derive(Debug)]
pub(super) struct Columns {
    pub variances: Vec<f64>,
    pub flat: Vec<bool>,
}

impl Columns {
    /// What turns scatter into correlations; 0 for a flat column.
    pub fn standardising(&self, weight: f64) -> Vec<f64> {
        let inverse = |(variance, &flat): (&f64, _)| {
            if flat { 0.0 } else { (variance * weight).sqrt().recip() }
        };
        self.variances.iter().zip(&self.flat).map(inverse).collect()
    }
}

/// The shrunk covariance `kept · Σ + diag(ridge)`.
#[derive(Debug)]
pub(super) struct Blend {
    pub kept: f64,
    pub ridge: Vec<f64>,
}

impl Pooling<'_> {
    /// Whole weights count as repeats, and small ones do not make samples count for less than one.
    pub(super) fn samples(&self) -> f64 {
        self.weight.max(self.effective_samples)
    }

    /// Whether the ridge is the same for every column, flat ones included.
    pub(super) fn is_isotropic(&self) -> bool {
        matches!(self.shrinkage, Shrinkage::Fixed(_) | Shrinkage::Ridge(_))
            && !self.shrinkage.is_none()
    }

    /// The covariance of a scatter with this `diagonal`, whose only flat columns are constant.
    pub fn ridged(&self, diagonal: &[f64], correlation_norm: impl FnOnce() -> f64) -> Ridged {
        let columns = Columns {
            variances: diagonal.iter().map(|square| square / self.weight).collect(),
            flat: diagonal.iter().map(|&square| square == 0.0).collect(),
        };
        let Blend { kept, ridge } = self.blend(&columns, correlation_norm);
        Ridged { factor: kept / self.weight, ridge }
    }

    /// `correlation_norm` gives `‖R‖²` of the columns that vary, and is called only for OAS.
    pub(super) fn blend(&self, columns: &Columns, correlation_norm: impl FnOnce() -> f64) -> Blend {
        let features = columns.variances.len();
        let (kept, ridge) = match self.shrinkage {
            Shrinkage::None => (1.0, 0.0),
            Shrinkage::Ridge(ridge) => (1.0, ridge),
            Shrinkage::Fixed(alpha) => {
                (1.0 - alpha, alpha * columns.variances.iter().sum::<f64>() / features as f64)
            }
            Shrinkage::Oas | Shrinkage::LedoitWolf => {
                let varying = columns.flat.iter().filter(|&&flat| !flat).count() as f64;
                let norm = correlation_norm();
                let (noise, distance) =
                    (norm + varying * varying, (self.samples() + 1.0) * (norm - varying));
                let alpha = if distance > noise { noise / distance } else { 1.0 };
                let ridge = columns.variances.iter().map(|variance| alpha * variance).collect();
                return Blend { kept: 1.0 - alpha, ridge };
            }
        };
        Blend { kept, ridge: vec![ridge; features] }
    }
}

/// `factor · S + diag(ridge)`, for the scatter `S`.
#[derive(Clone, Debug)]
pub(crate) struct Ridged {
    pub factor: f64,
    pub ridge: Vec<f64>,
}

/// The shrunk within-class covariance `Σ`.
#[derive(Debug)]
pub(crate) struct Covariance<'a>(Form<'a>);

#[derive(Debug)]
enum Form<'a> {
    Dense(Dense<'a>),
    Wide(Wide<'a>),
}

impl<'a> Covariance<'a> {
    pub fn new(statistics: &'a ClassStatistics, pooling: Pooling<'a>) -> Self {
        let mut variances = statistics.within().diagonal();
        variances.iter_mut().for_each(|square| *square = (*square / pooling.weight).max(0.0));
        let columns = Columns { flat: separators::flat_columns(statistics, &variances), variances };
        Self(match (pooling.estimate, statistics.within()) {
            (Some(Estimate::Matrix(lower)), _) | (_, Scatter::Dense(lower)) => {
                Form::Dense(Dense::new(statistics, pooling, columns, lower))
            }
            (_, Scatter::Rows(rows)) => Form::Wide(Wide::new(statistics, pooling, &columns, rows)),
        })
    }

    /// The share `α` of the sample covariance that shrinkage took away, unless an estimate did.
    pub fn intensity(&self) -> f64 {
        match &self.0 {
            Form::Dense(dense) => 1.0 - dense.blend.kept,
            Form::Wide(wide) => 1.0 - wide.blend.kept,
        }
    }

    /// `Σ` in full, without the variance that is lent to separating directions.
    pub fn to_matrix(&self) -> Mat<f64> {
        let (mut matrix, ridge) = match &self.0 {
            Form::Dense(dense) => (dense.kept_part(), &dense.blend.ridge),
            Form::Wide(wide) => (wide.kept_part(), &wide.blend.ridge),
        };
        ridge.iter().enumerate().for_each(|(at, ridge)| matrix[(at, at)] += ridge);
        matrix
    }

    /// `Σ⁻¹ · columns`, with the pseudo-inverse of the correlations if `Σ` is singular.
    pub fn solve(&self, columns: MatRef<f64>) -> Result<Mat<f64>> {
        let solved = match &self.0 {
            Form::Dense(dense) => dense.solve(columns),
            Form::Wide(wide) => wide.solve(columns),
        };
        solved
            .filter(|solved| solved.is_all_finite())
            .ok_or(Error::Numerical("the within-class scatter"))
    }

    /// `Σ`, with at least a trace of the scatter in it, and the lower triangle of its inverse.
    /// `None` unless it is a matrix that is regular apart from columns that never vary at all,
    /// whose rows are zero.
    pub fn plain_inverse(&self) -> Option<(Ridged, Mat<f64>)> {
        let Form::Dense(dense) = &self.0 else { return None };
        dense.plain_inverse()
    }
}
