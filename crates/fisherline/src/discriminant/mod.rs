//! From class statistics to discriminant axes.

use fisherline_linalg::{Cholesky, Mat, MatRef, SymmetricEigen, gram, mirror_lower, multiply};

use crate::statistics::ClassStatistics;
use crate::{Error, Result};

/// How the within-class covariance `Σ` is made better conditioned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shrinkage {
    /// `Σ + λ·I`
    Ridge(f64),
}

/// The directions that best separate the classes.
#[derive(Clone, Debug, PartialEq)]
pub struct Discriminant {
    /// features × rank. The coordinates of `x` are `axesᵀ · (x − mean)`, and their shrunk
    /// within-class covariance is the identity.
    pub axes: Mat<f64>,
    /// The between-class variance along each axis, from the largest to the smallest.
    pub eigenvalues: Vec<f64>,
    /// The origin of the coordinates.
    pub mean: Vec<f64>,
    /// rank × classes: the coordinates of the class means; zero for an empty class.
    pub centres: Mat<f64>,
}

/// Finds the axes of `statistics`. There are none unless two class means differ.
pub fn solve(statistics: &ClassStatistics, shrinkage: Shrinkage) -> Result<Discriminant> {
    let Shrinkage::Ridge(ridge) = shrinkage;
    let total = statistics.total_weight().max(f64::MIN_POSITIVE);
    let mut covariance = statistics.within_scatter();
    for column in 0..covariance.ncols() {
        covariance.col_as_slice_mut(column).iter_mut().for_each(|value| *value /= total);
        covariance[(column, column)] += ridge;
    }
    let factor = factorise(covariance)?;

    let (mean, means, weights) = (statistics.mean(), statistics.means(), statistics.weights());
    let mut whitened = Mat::from_fn(means.nrows(), means.ncols(), |feature, class| {
        if weights[class] > 0.0 { means[(feature, class)] - mean[feature] } else { 0.0 }
    });
    factor.solve_lower(whitened.as_mut());
    let spread = Mat::from_fn(means.nrows(), means.ncols(), |feature, class| {
        (weights[class] / total).sqrt() * whitened[(feature, class)]
    });
    let eigen = SymmetricEigen::new(gram(spread.as_ref()).as_ref())
        .ok_or(Error::Numerical("the between-class scatter"))?;
    let present = weights.iter().filter(|&&weight| weight > 0.0).count();
    let eigenvalues: Vec<f64> = (eigen.values.iter().copied())
        .take(present.saturating_sub(1).min(means.nrows()))
        .take_while(|&value| value > 1e-12 * eigen.values[0])
        .collect();
    let mixing = Mat::from_fn(means.ncols(), eigenvalues.len(), |class, axis| {
        eigen.vectors[(class, axis)] / eigenvalues[axis].sqrt()
    });
    let mut axes = multiply(spread.as_ref(), mixing.as_ref());
    let centres = multiply(axes.transpose(), whitened.as_ref());
    factor.solve_upper(axes.as_mut());
    Ok(Discriminant { axes, eigenvalues, mean, centres })
}

/// The solutions of `between · a = λ · within · a` with the largest `λ`.
#[derive(Clone, Debug, PartialEq)]
pub struct LeadingAxes {
    /// features × count, scaled so that `axesᵀ · within · axes = I`.
    pub axes: Mat<f64>,
    /// From the largest to the smallest.
    pub eigenvalues: Vec<f64>,
}

/// Finds at most `count` axes of two symmetric matrices, of which the lower triangles are read.
/// `within` is already shrunk; `between` may have any rank.
pub fn leading_axes(within: Mat<f64>, between: MatRef<f64>, count: usize) -> Result<LeadingAxes> {
    let factor = factorise(within)?;
    let mut whitened = between.to_owned();
    mirror_lower(whitened.as_mut());
    factor.solve_lower(whitened.as_mut());
    factor.solve_lower(whitened.as_mut().transpose_mut());
    let eigen = SymmetricEigen::new(whitened.as_ref())
        .ok_or(Error::Numerical("the between-class scatter"))?;
    let count = count.min(eigen.values.len());
    let mut axes = eigen.vectors.subcols(0, count).to_owned();
    factor.solve_upper(axes.as_mut());
    Ok(LeadingAxes { axes, eigenvalues: eigen.values[..count].to_vec() })
}

/// Factorises a covariance, with the least ridge that lets a singular one through.
fn factorise(covariance: Mat<f64>) -> Result<Cholesky> {
    let size = covariance.nrows();
    let largest = (0..size).map(|index| covariance[(index, index)]).fold(0.0, f64::max);
    let scale = if largest > 0.0 { largest } else { 1.0 };
    let attempt = |ridge: f64| {
        let mut shrunk = covariance.clone();
        (0..size).for_each(|index| shrunk[(index, index)] += ridge * scale);
        Cholesky::new(shrunk)
    };
    let factor = [0.0, 1e-10, 1e-6].into_iter().find_map(attempt);
    factor.ok_or(Error::Numerical("the within-class scatter"))
}
