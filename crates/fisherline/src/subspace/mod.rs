//! The augmented PCA basis of Uray et al. and its update (their Algorithms 2 and 3).
//!
//! The basis holds `k` principal vectors, which reconstruct images, and up to `c − 1` more, which
//! keep all that tells the `c` classes apart. The paper stores the coefficients `A` of every
//! image; PCA and LDA need only their class means and scatter, so those stand in for them.
//!
//! Growing the basis (steps 1 to 5 of Algorithm 2) costs `m·d` for `m` pixels and `d` vectors.
//! Rotating and truncating it (the rest, and Algorithm 3) costs `m·d²`, and can wait for several
//! images without loss.

mod basis;
mod fit;
mod state;
#[cfg(test)]
mod tests;

use fisherline_linalg::{Mat, MatRef, SymmetricEigen, Write, gram, multiply, vector};

use self::basis::Basis;
pub(crate) use self::fit::{Prior, least_squares};
pub(crate) use self::state::Summary;
use crate::discriminant::{self, Discriminant, Shrinkage};
use crate::statistics::ClassStatistics;
use crate::{Error, Result};

/// A residual below this share of the image's norm is rounding error, not a new direction.
const NEGLIGIBLE_RESIDUAL: f64 = 2e-5;
/// Eigenvalues of a single-precision Gram matrix below this share of the largest are noise.
const NEGLIGIBLE_EIGENVALUE: f64 = 1e-6;
/// A residual that leans further than this on the basis is orthogonalised again.
const ALLOWED_LEAN: f64 = 2e-5;
/// Rounding errors add up with each rotation, and are removed after this many.
const ROTATIONS_PER_CLEANING: u64 = 256;
/// The share of the total variance that counts as within-class even if each class has one image.
const WITHIN_FLOOR: f64 = 0.01;

/// How much of the subspace a truncation keeps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Retention {
    /// `k` is the least number of principal vectors that hold this share of the variance,
    pub variance_share: f64,
    /// but no more than this.
    pub max_components: usize,
    /// See [`Subspace::discriminant`].
    pub shrinkage: f64,
}

/// How the coefficients of stored images change with the basis: `new = mapᵀ · (old − shift)`.
pub(crate) struct Rotation {
    pub shift: Vec<f64>,
    pub map: Mat<f64>,
}

/// Images as `origin + basis · coefficients`, with the class statistics of the coefficients.
#[derive(Clone, Debug)]
pub(crate) struct Subspace {
    /// `μ` as of the last truncation.
    origin: Vec<f32>,
    /// `U`, orthonormal.
    basis: Basis,
    statistics: ClassStatistics,
    /// `k`
    principal: usize,
    /// The trace of the total scatter that truncations have dropped,
    dropped_scatter: f64,
    /// and of its within-class part.
    dropped_within: f64,
    rotations: u64,
}

impl Subspace {
    /// A subspace of no images, near the images to come.
    pub(crate) fn new(origin: Vec<f32>) -> Self {
        Self {
            basis: Basis::from_columns(origin.len(), Vec::new()),
            origin,
            statistics: ClassStatistics::new(0),
            principal: 0,
            dropped_scatter: 0.0,
            dropped_within: 0.0,
            rotations: 0,
        }
    }

    pub(crate) fn basis(&self) -> &Basis {
        &self.basis
    }

    pub(crate) fn statistics(&self) -> &ClassStatistics {
        &self.statistics
    }

    pub(crate) fn principal(&self) -> usize {
        self.principal
    }

    /// The mean squared distance of the images learnt: from their mean, and from the subspace.
    pub(crate) fn variances(&self) -> (f64, f64) {
        let count = self.statistics.total_weight();
        ((self.held_scatter().1 + self.dropped_scatter) / count, self.dropped_scatter / count)
    }

    /// `x − μ`
    pub(crate) fn centre(&self, image: &[f32]) -> Vec<f32> {
        image.iter().zip(&self.origin).map(|(value, origin)| value - origin).collect()
    }

    /// `a = Uᵀ(x − μ)`, and the squared distance of `x` from the subspace.
    pub(crate) fn project(&self, image: &[f32]) -> (Vec<f64>, f64) {
        let centred = self.centre(image);
        let coefficients = self.basis.project(&centred);
        let rest =
            f64::from(vector::dot(&centred, &centred)) - vector::dot(&coefficients, &coefficients);
        (coefficients, rest.max(0.0))
    }

    /// `y = U·a + μ`
    pub(crate) fn reconstruct(&self, coefficients: &[f64]) -> Vec<f32> {
        let mut image = self.origin.clone();
        self.basis.add_combination(&mut image, 1.0, coefficients);
        image
    }

    /// Algorithm 2, steps 1 to 5: appends the image's residual to the basis, unless there is none.
    /// Returns the image's coefficients.
    pub(crate) fn add_image(&mut self, image: &[f32], class: usize) -> Vec<f64> {
        let norm = |values: &[f32]| f64::from(vector::dot(values, values)).sqrt();
        let mut residual = self.centre(image);
        let negligible = NEGLIGIBLE_RESIDUAL * norm(image).max(norm(&residual));
        let mut coefficients = self.basis.project(&residual);

        // One pass of Gram–Schmidt would pass on, and enlarge, the errors of earlier vectors.
        let lean = self.basis.remove_combination(&mut residual, &coefficients);
        if vector::dot(&lean, &lean).sqrt() > ALLOWED_LEAN * norm(&residual) {
            self.basis.add_combination(&mut residual, -1.0, &lean);
            vector::add_scaled(&mut coefficients, 1.0, &lean);
        }

        let length = norm(&residual);
        if length > negligible.max(1e-15) && self.basis.rank() < image.len() {
            residual.iter_mut().for_each(|value| *value /= length as f32);
            self.append(&residual);
            coefficients.push(length);
        }
        self.statistics.add_sample(&coefficients, class, 1.0);
        coefficients
    }

    /// Batch PCA through the Gram matrix: appends the span of the residuals of `images`, which
    /// follow one another. Returns their coefficients. Truncate with `clean` set afterwards.
    pub(crate) fn add_batch(
        &mut self,
        mut images: Vec<f32>,
        classes: &[usize],
    ) -> Result<Vec<Vec<f64>>> {
        let pixels = self.origin.len();
        let mut energy = 0.0_f64;
        for image in images.chunks_mut(pixels) {
            energy = energy.max(vector::dot(image, image).into());
            vector::add_scaled(image, -1.0, &self.origin);
            energy = energy.max(vector::dot(image, image).into());
        }
        let mut residuals = Basis::from_columns(pixels, images);
        let known = self.basis.project_all(&residuals);
        self.basis.multiply_into(&mut residuals, Write::Subtract, known.as_ref());

        // With RᵀR = V·Λ·Vᵀ, the new vectors are R·V·Λ^(−½) and the coefficients Λ^½·Vᵀ.
        let eigen = eigen(residuals.gram().as_ref())?;
        let noise = (NEGLIGIBLE_EIGENVALUE * eigen.values[0])
            .max(NEGLIGIBLE_RESIDUAL.powi(2) * energy * classes.len() as f64)
            .max(1e-30);
        let lengths: Vec<f64> = (eigen.values.iter().take(pixels - self.basis.rank()))
            .take_while(|&&value| value > noise)
            .map(|value| value.sqrt())
            .collect();
        let mixing = Mat::from_fn(classes.len(), lengths.len(), |image, vector| {
            eigen.vectors[(image, vector)] / lengths[vector]
        });
        self.append(residuals.multiply(mixing.as_ref()).values());

        let mut coefficients = Vec::new();
        for (image, &class) in classes.iter().enumerate() {
            let mut own = known.col_as_slice(image).to_vec();
            own.extend((lengths.iter().enumerate()).map(|(j, l)| l * eigen.vectors[(image, j)]));
            self.statistics.add_sample(&own, class, 1.0);
            coefficients.push(own);
        }
        Ok(coefficients)
    }

    /// Earlier images have zero coefficients on new vectors.
    fn append(&mut self, vectors: &[f32]) {
        self.basis.extend(vectors);
        let rank = self.basis.rank();
        let mut means = self.statistics.means().to_owned();
        let mut within = self.statistics.within_scatter();
        means.resize_with(rank, means.ncols(), |_, _| 0.0);
        within.resize_with(rank, rank, |_, _| 0.0);
        self.statistics =
            ClassStatistics::from_parts(self.statistics.weights().to_vec(), means, within);
    }

    /// The traces of the within-class and total scatter that lie in the subspace.
    fn held_scatter(&self) -> (f64, f64) {
        let trace = |matrix: Mat<f64>| (0..matrix.nrows()).map(|i| matrix[(i, i)]).sum::<f64>();
        let within = trace(self.statistics.within_scatter());
        (within, within + trace(self.statistics.between_scatter()))
    }

    /// LDA on the coefficients (Algorithm 3, step 1). `shrinkage` times the summed within-class
    /// variance is added to the variance of every direction. That sum includes what truncations
    /// have dropped, so the axes do not depend on when they happen.
    pub(crate) fn discriminant(&self, shrinkage: f64) -> Result<Discriminant> {
        let (within, total) = self.held_scatter();
        let scatter = within + self.dropped_within + WITHIN_FLOOR * (total + self.dropped_scatter);
        let ridge = shrinkage * scatter / self.statistics.total_weight();
        discriminant::solve(&self.statistics, Shrinkage::Ridge(ridge))
    }

    /// Algorithm 2, steps 6 to 9, and Algorithm 3: moves the origin to the mean, and keeps `k`
    /// principal vectors and those that the discriminant axes need besides. With `clean`, or now
    /// and then, rounding errors are removed from the basis too.
    pub(crate) fn truncate(&mut self, retention: Retention, clean: bool) -> Result<Rotation> {
        let rank = self.basis.rank();
        let scatter = self.statistics.within_scatter() + self.statistics.between_scatter();
        let pca = eigen(scatter.as_ref())?;
        let (within, total) = self.held_scatter();
        let wanted = retention.variance_share * (total + self.dropped_scatter);
        let mut held = 0.0;
        let needed = pca.values.iter().take_while(|&&value| {
            held += value;
            held - value < wanted || retention.variance_share == 1.0
        });
        let principal = needed.count().max(self.principal).min(retention.max_components);

        // V_c, the part of the axes beyond the principal vectors. Its span is all that matters,
        // and it may lack full rank, so its singular vectors stand for V_c·(V_cᵀV_c)^(−½).
        let minor = pca.vectors.subcols(principal, rank - principal);
        let axes = self.discriminant(retention.shrinkage)?.axes;
        let beyond = multiply(minor.transpose(), axes.as_ref());
        let spread = eigen(gram(beyond.transpose()).as_ref())?;
        let noise = 1e-14 * axes.squared_norm_l2();
        let extra = spread.values.iter().take(axes.ncols()).filter(|&&value| value > noise).count();
        let mut map = pca.vectors.subcols(0, principal + extra).to_owned();
        let augmentation = multiply(minor, spread.vectors.subcols(0, extra));
        map.subcols_mut(principal, extra).copy_from(augmentation);

        let mut basis = self.basis.multiply(map.as_ref());
        if clean || (self.rotations + 1).is_multiple_of(ROTATIONS_PER_CLEANING) {
            map = multiply(map.as_ref(), basis.orthonormalise()?.as_ref());
        }
        let shift = self.statistics.mean();
        self.basis.add_combination(&mut self.origin, 1.0, &shift);
        let means = self.statistics.means();
        let centred =
            Mat::from_fn(rank, means.ncols(), |row, class| means[(row, class)] - shift[row]);
        let weights = self.statistics.weights().to_vec();
        self.statistics =
            ClassStatistics::from_parts(weights, centred, self.statistics.within_scatter())
                .project(map.as_ref());
        (self.basis, self.principal) = (basis, principal);
        self.rotations += 1;

        let (kept_within, kept_total) = self.held_scatter();
        self.dropped_within += (within - kept_within).max(0.0);
        self.dropped_scatter += (total - kept_total).max(0.0);
        Ok(Rotation { shift, map })
    }

    /// Removes a class's mean and count. Its scatter is pooled with the others' and cannot be
    /// taken out, so the pool is scaled to the images that remain.
    pub(crate) fn forget(&mut self, class: usize) {
        let mut weights = self.statistics.weights().to_vec();
        let remaining = 1.0 - weights.remove(class) / self.statistics.total_weight();
        let (old_means, within) = (self.statistics.means(), self.statistics.within_scatter());
        let rank = self.basis.rank();
        let means = Mat::from_fn(rank, weights.len(), |row, kept| {
            old_means[(row, kept + usize::from(kept >= class))]
        });
        let within = Mat::from_fn(rank, rank, |row, column| remaining * within[(row, column)]);
        self.statistics = ClassStatistics::from_parts(weights, means, within);
        self.dropped_within *= remaining;
        self.dropped_scatter *= remaining;
    }
}

fn eigen(matrix: MatRef<f64>) -> Result<SymmetricEigen> {
    SymmetricEigen::new(matrix).ok_or(Error::Numerical("the scatter of the images"))
}
