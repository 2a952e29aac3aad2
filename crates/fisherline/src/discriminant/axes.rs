//! The generalised eigenproblem `Σ_B · a = λ · Σ_W · a`.

use fisherline_linalg::{
    Cholesky, Mat, MatRef, SymmetricEigen, mirror_lower, multiply, multiply_in_parallel,
    orthonormal_columns,
};

use crate::{Error, Result};

/// Eigenvalues below this share of the largest are rounding noise.
const NOISE: f64 = 1e-13;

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

impl Discriminant {
    /// `gaps` holds `μₖ − mean` and `solved` is `Σ_W⁻¹ · gaps`, both features × classes.
    ///
    /// With `Σ_B = F·Fᵀ`, the axes are `Σ_W⁻¹·F·v / √λ` for the eigenpairs of `Fᵀ·Σ_W⁻¹·F`, which is
    /// only as large as the fewer of classes and features.
    pub(crate) fn new(
        mean: Vec<f64>,
        gaps: MatRef<f64>,
        solved: MatRef<f64>,
        priors: &[f64],
        tolerance: f64,
    ) -> Result<Self> {
        let (features, classes) = gaps.shape();
        let roots: Vec<f64> = priors.iter().map(|prior| prior.sqrt()).collect();
        let weighted = |matrix: MatRef<f64>| {
            Mat::from_fn(features, classes, |feature, class| {
                roots[class] * matrix[(feature, class)]
            })
        };
        let (mut factor, mut solved) = (weighted(gaps), weighted(solved));
        if classes > features {
            let basis = orthonormal_columns(factor.transpose().to_owned());
            factor = multiply_in_parallel(factor.as_ref(), basis.as_ref());
            solved = multiply_in_parallel(solved.as_ref(), basis.as_ref());
        }
        let small = multiply_in_parallel(factor.transpose(), solved.as_ref());
        let eigen = SymmetricEigen::new(small.as_ref())
            .ok_or(Error::Numerical("the between-class scatter"))?;

        // One very strong axis must not make the others count as weak.
        let largest = eigen.values.first().map_or(0.0, |&value| value.max(0.0));
        let least = (tolerance * tolerance * largest.min(1.0)).max(NOISE * largest);
        let most = priors.iter().filter(|&&prior| prior > 0.0).count().saturating_sub(1);
        let eigenvalues: Vec<f64> =
            eigen.values.iter().copied().take(most).take_while(|&value| value > least).collect();
        let mixing = Mat::from_fn(small.nrows(), eigenvalues.len(), |row, axis| {
            eigen.vectors[(row, axis)] / eigenvalues[axis].sqrt()
        });
        let mut axes = multiply_in_parallel(solved.as_ref(), mixing.as_ref());
        let mut centres = multiply(axes.transpose(), gaps);

        // Each axis points towards the later classes, so that it keeps its sign as a model learns.
        let lean: Vec<f64> =
            (0..classes).map(|class| priors[class] * (class as f64).sqrt()).collect();
        for axis in 0..eigenvalues.len() {
            if centres.row(axis).iter().zip(&lean).map(|(at, by)| at * by).sum::<f64>() < 0.0 {
                let both = axes.col_mut(axis).iter_mut().chain(centres.row_mut(axis).iter_mut());
                both.for_each(|value| *value = -*value);
            }
        }
        Ok(Self { axes, eigenvalues, mean, centres })
    }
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

#[cfg(test)]
mod tests {
    use fisherline_linalg::gram;
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn leading_axes_solve_the_generalised_eigenproblem() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for size in 3..40 {
            let [within, between] = [(); 2].map(|()| {
                gram(
                    Mat::from_fn(2 * size + 5, size, |_, _| random.random_range(-1.0..1.0))
                        .as_ref(),
                )
            });
            let LeadingAxes { axes, eigenvalues } =
                leading_axes(within.clone(), between.as_ref(), 3).unwrap();
            let whitened = &within * &axes;
            let scaled =
                Mat::from_fn(size, 3, |row, axis| whitened[(row, axis)] * eigenvalues[axis]);
            assert!((&between * &axes - &scaled).norm_max() < 1e-10 * scaled.norm_max());
            assert!((axes.transpose() * whitened - Mat::<f64>::identity(3, 3)).norm_max() < 1e-10);
        }
    }
}
