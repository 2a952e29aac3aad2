//! Solving with a covariance of few rows, through their Gram matrix.
//!
//! In scaled columns, `Σ = ZᵀZ + τ·I`, and `G = Z·Zᵀ` has a row and a column for each contrast.
//! Then `Σ⁻¹ = (I − Zᵀ(G + τ·I)⁻¹Z) / τ`, and without shrinkage `Σ⁺ = Zᵀ(G⁺)²Z`.

use fisherline_linalg::{
    Cholesky, GramSum, Mat, MatRef, Real, add_to_diagonal, mirror_lower, multiply_in_parallel,
    scale_both_sides, scale_rows,
};

use super::covariance::{Blend, Columns, Pooling};
use super::inverse::Inverse;
use super::separators::Separation;
use crate::statistics::{
    Arithmetic, ClassStatistics, Contrasts, Estimate, LEAST_SINGLE_EIGENVALUE, correlation_norm,
};

/// `Z = diag(row_scales) · contrasts · diag(column_scales)`
#[derive(Debug)]
pub(super) struct Wide<'a> {
    contrasts: &'a Contrasts,
    tolerance: f64,
    pub blend: Blend,
    row_scales: Vec<f64>,
    column_scales: Vec<f64>,
    /// `G` without the row scales.
    gram: Mat<f64>,
    /// `τ`
    ridge: f64,
}

impl<'a> Wide<'a> {
    pub fn new(
        statistics: &ClassStatistics,
        pooling: Pooling,
        columns: &Columns,
        contrasts: &'a Contrasts,
    ) -> Self {
        let (count, features) = contrasts.rows().shape();
        let is_single = pooling.single && Arithmetic::Native.starts_single::<f32>(features, count);
        let single =
            is_single.then(|| Self::multiplied::<f32>(statistics, pooling, columns, contrasts));
        (single.filter(Self::bears_single_precision))
            .unwrap_or_else(|| Self::multiplied::<f64>(statistics, pooling, columns, contrasts))
    }

    /// With the products of `G` in `A`.
    fn multiplied<A: Real>(
        statistics: &ClassStatistics,
        pooling: Pooling,
        columns: &Columns,
        contrasts: &'a Contrasts,
    ) -> Self {
        let (count, features) = contrasts.rows().shape();
        let standardising = columns.standardising(1.0);
        let mut standard_gram = None;
        let (blend, row_scales) =
            if let Some(Estimate::Reweighted { kept, ridge }) = pooling.estimate {
                let scale = |&class: &u32| (kept[class as usize] / pooling.weight).sqrt();
                (
                    Blend { kept: 1.0, ridge: ridge.clone() },
                    contrasts.classes.iter().map(scale).collect(),
                )
            } else {
                let blend = pooling.blend(columns, || {
                    let gram = standard_gram.insert(contrasts.gram::<A>(&standardising));
                    correlation_norm(gram, &vec![pooling.weight.sqrt().recip(); count])
                });
                let scale = (blend.kept / pooling.weight).sqrt();
                (blend, vec![scale; count])
            };

        let is_shrunk = blend.ridge.iter().any(|&ridge| ridge > 0.0);
        let (ridge, mut column_scales) = if standard_gram.is_some() {
            (1.0 - blend.kept, standardising)
        } else if is_shrunk {
            // A smaller ridge would be lost in the rounding of G.
            let floor = 64.0 * f64::EPSILON * features as f64;
            let scale = |(ridge, variance): (&f64, &f64)| {
                if *ridge > 0.0 { ridge.max(floor * variance).sqrt().recip() } else { 0.0 }
            };
            (1.0, blend.ridge.iter().zip(&columns.variances).map(scale).collect())
        } else {
            // With one sample a class there is no scatter, and the nearest mean is the answer.
            (f64::from(!columns.flat.contains(&false)), standardising)
        };
        if ridge > 0.0 && !(is_shrunk && pooling.is_isotropic()) {
            for at in (0..features).filter(|&at| columns.flat[at]) {
                if let Some(separation) = Separation::of_column(statistics, at) {
                    column_scales[at] = ridge.sqrt() / separation.soft_deviation(pooling.samples());
                }
            }
        }
        let gram = standard_gram.unwrap_or_else(|| contrasts.gram::<A>(&column_scales));
        Self {
            contrasts,
            tolerance: pooling.tolerance,
            blend,
            row_scales,
            column_scales,
            gram,
            ridge,
        }
    }

    /// `G + τ·I`
    fn shifted_gram(&self) -> Mat<f64> {
        add_to_diagonal(scale_both_sides(&self.gram, 1.0, &self.row_scales), self.ridge)
    }

    /// Whether `G` is well within the range of `f32`, and no eigenvalue would feel its rounding.
    fn bears_single_precision(&self) -> bool {
        let mut lowered = self.shifted_gram();
        let mut is_lifted = true;
        for at in 0..lowered.ncols() {
            if !(1e-20..1e30).contains(&self.gram[(at, at)]) {
                return false;
            }
            let margin = LEAST_SINGLE_EIGENVALUE * lowered[(at, at)];
            lowered[(at, at)] -= margin;
            is_lifted &= margin < self.ridge;
        }
        is_lifted || Cholesky::new(lowered).is_some()
    }

    /// `Σ` without its ridge.
    pub fn kept_part(&self) -> Mat<f64> {
        let mut sum = GramSum::<f64>::new(self.contrasts.features);
        sum.add(self.contrasts.rows(), Some(&self.row_scales));
        let mut matrix = sum.lower();
        mirror_lower(matrix.as_mut());
        matrix
    }

    pub fn solve(&self, columns: MatRef<f64>) -> Option<Mat<f64>> {
        let noise = 16.0 * f64::EPSILON * self.contrasts.features as f64;
        let least = if self.ridge > 0.0 { 0.0 } else { self.tolerance.powi(2).max(noise) };
        let (inverse, _) = Inverse::new(|| self.shifted_gram(), least, self.ridge)?;

        let squares: Vec<f64> = self.column_scales.iter().map(|scale| scale * scale).collect();
        let scaled = scale_rows(columns.to_owned(), &squares);
        let rows = self.contrasts.rows();
        let mut inner = inverse
            .apply(scale_rows(multiply_in_parallel(rows, scaled.as_ref()), &self.row_scales));
        if self.ridge == 0.0 {
            inner = inverse.apply(inner);
        }
        let inner = scale_rows(inner, &self.row_scales);
        let mut solved =
            scale_rows(multiply_in_parallel(rows.transpose(), inner.as_ref()), &squares);
        if self.ridge > 0.0 {
            for at in 0..solved.ncols() {
                let pairs = solved.col_as_slice_mut(at).iter_mut().zip(scaled.col_as_slice(at));
                pairs.for_each(|(explained, whole)| *explained = (whole - *explained) / self.ridge);
            }
        }
        Some(solved)
    }
}
