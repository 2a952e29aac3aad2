//! The inverse of a symmetric matrix that may be singular.

use fisherline_linalg::{
    Cholesky, Mat, SymmetricEigen, Write, blocks, gram_lower_into, mirror_lower, multiply,
    multiply_in_parallel, multiply_into, threads, vector, weak_directions,
};

/// Columns that one thread solves for at a time.
const COLUMNS_AT_A_TIME: usize = 48;
/// A squared pivot below this hints at a null direction.
const SMALL_PIVOT: f64 = 1e-4;

#[derive(Debug)]
pub(super) enum Inverse {
    Regular(Cholesky),
    /// The factor of the matrix plus `null · nullᵀ`, which has the same inverse outside `null`.
    Deflated {
        factor: Cholesky,
        null: Mat<f64>,
    },
    /// The inverse is `root · rootᵀ`.
    Pseudo {
        root: Mat<f64>,
    },
}

/// The directions that a pseudo-inverse leaves out.
#[derive(Debug)]
pub(super) struct NullSpace {
    /// Orthonormal columns.
    pub basis: Mat<f64>,
    /// The largest eigenvalue among them.
    pub variance: f64,
}

impl Inverse {
    /// Inverts the matrix whose lower triangle `build` makes, without eigenvalues up to `least`.
    /// They are known to reach `bound`. `None` if the matrix is not finite.
    pub fn new(
        build: impl Fn() -> Mat<f64>,
        least: f64,
        bound: f64,
    ) -> Option<(Self, Option<NullSpace>)> {
        if let Some(factor) = Self::regular(build(), least, bound) {
            return Some((Self::Regular(factor), None));
        }
        if let Some((factor, null)) = deflate(&build, least) {
            return Some((Self::Deflated { factor, null: null.basis.clone() }, Some(null)));
        }
        let SymmetricEigen { values, vectors } = SymmetricEigen::new(build().as_ref())?;
        let rank = values.iter().take_while(|&&value| value > least).count();
        let root =
            Mat::from_fn(values.len(), rank, |row, at| vectors[(row, at)] / values[at].sqrt());
        let null = (values.get(rank))
            .map(|&variance| NullSpace { basis: vectors.get(.., rank..).to_owned(), variance });
        Some((Self::Pseudo { root }, null))
    }

    /// The Cholesky factor, if the smallest eigenvalue is clear of `least`.
    pub fn regular(matrix: Mat<f64>, least: f64, bound: f64) -> Option<Cholesky> {
        let size = matrix.nrows();
        let factor = Cholesky::new(matrix)?;
        (size == 0 || bound > least || smallest_eigenvalue(&factor, size) > 4.0 * least)
            .then_some(factor)
    }

    /// `inverse · columns`
    pub fn apply(&self, mut columns: Mat<f64>) -> Mat<f64> {
        match self {
            Self::Regular(factor) => solve_in_parallel(factor, columns),
            Self::Deflated { factor, null } => {
                let inside = multiply(null.transpose(), columns.as_ref());
                multiply_into(columns.as_mut(), Write::Subtract, null.as_ref(), inside.as_ref());
                solve_in_parallel(factor, columns)
            }
            Self::Pseudo { root } => {
                let half = multiply_in_parallel(root.transpose(), columns.as_ref());
                multiply_in_parallel(root.as_ref(), half.as_ref())
            }
        }
    }
}

fn solve_in_parallel(factor: &Cholesky, mut columns: Mat<f64>) -> Mat<f64> {
    let width = if columns.nrows() >= 256 { COLUMNS_AT_A_TIME } else { usize::MAX };
    let bands = blocks::row_bands(columns.as_mut().transpose_mut(), width);
    threads::map(bands, |(_, band)| factor.solve(band.transpose_mut()));
    columns
}

/// The null space and the factor of the matrix with it filled in, which spares finding every
/// eigenvector. `None` unless the null directions are few and stand well apart from the others.
fn deflate(build: impl Fn() -> Mat<f64>, least: f64) -> Option<(Cholesky, NullSpace)> {
    let mut matrix = build();
    let rounding = 8.0 * f64::EPSILON * matrix.diagonal().column_vector().sum();
    let weak =
        weak_directions(build(), rounding.max(0.01 * least), SMALL_PIVOT, matrix.nrows() / 3)?;
    mirror_lower(matrix.as_mut());
    let images = multiply_in_parallel(matrix.as_ref(), weak.as_ref());
    let SymmetricEigen { values, vectors } =
        SymmetricEigen::new(multiply(weak.transpose(), images.as_ref()).as_ref())?;
    let first = values.iter().position(|&value| value <= least)?;
    let basis = multiply(weak.as_ref(), vectors.get(.., first..));
    let images = multiply(images.as_ref(), vectors.get(.., first..));
    let has_converged = values[first..]
        .iter()
        .enumerate()
        .all(|(at, &value)| (images.col(at) - basis.col(at) * value).norm_l2() <= rounding);
    gram_lower_into(matrix.as_mut(), Write::Add, basis.transpose());
    let factor = Inverse::regular(has_converged.then_some(matrix)?, least, 0.0)?;
    Some((factor, NullSpace { basis, variance: values[first] }))
}

/// An estimate from above, by inverse iteration. Pivots alone can be far too large.
fn smallest_eigenvalue(factor: &Cholesky, size: usize) -> f64 {
    let mut probe = Mat::from_fn(size, 1, |at, _| ((at * at + 1) as f64).sin());
    let mut growth = 1.0;
    for _ in 0..2 {
        let length =
            |probe: &Mat<f64>| vector::dot(probe.col_as_slice(0), probe.col_as_slice(0)).sqrt();
        let before = length(&probe);
        factor.solve(probe.as_mut());
        growth = length(&probe) / before;
    }
    growth.recip()
}
