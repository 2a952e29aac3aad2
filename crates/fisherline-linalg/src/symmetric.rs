//! A symmetric matrix that alternates between rank-one updates and products with a vector.

use faer::MatRef;

use crate::simd;

const SIDE: usize = 8;
type Run = [f64; SIDE];

/// Half of a symmetric matrix. An update waits for the next product, so that both take one pass
/// through memory, which is what bounds them.
#[derive(Clone, Debug)]
pub struct Symmetric {
    /// `T` with `matrix = T + Tᵀ`: each column from its diagonal block down, that block halved.
    half: Vec<Run>,
    /// `scale · vector · vectorᵀ` is still to be added.
    waiting: (f64, Vec<Run>),
}

impl Symmetric {
    /// Reads the lower triangle.
    pub fn new(lower: MatRef<f64>) -> Self {
        let size = lower.nrows();
        let runs = size.div_ceil(SIDE);
        let mut half = Vec::with_capacity(size * (runs + 1) / 2);
        for column in 0..size {
            half.extend((column / SIDE..runs).map(|run| {
                let share = if run == column / SIDE { 0.5 } else { 1.0 };
                std::array::from_fn(|at| match run * SIDE + at {
                    row if row < size => share * lower[(row.max(column), row.min(column))],
                    _ => 0.0,
                })
            }));
        }
        Self { half, waiting: (0.0, vec![Run::default(); runs]) }
    }

    /// Returns `p = matrix · vector`, and then adds `scale(p) · p · pᵀ` to the matrix.
    pub fn multiply_and_update(
        &mut self,
        vector: &[f64],
        scale: impl FnOnce(&[f64]) -> f64,
    ) -> &[f64] {
        let (size, (waiting_scale, waiting)) = (vector.len(), &self.waiting);
        let mut padded = vec![Run::default(); waiting.len()];
        let mut product = padded.clone();
        padded.as_flattened_mut()[..size].copy_from_slice(vector);
        simd::dispatch(
            #[inline(always)]
            || {
                let mut rest = &mut self.half[..];
                for (column, &along) in vector.iter().enumerate() {
                    let top = column / SIDE;
                    let runs = rest.split_off_mut(..waiting.len() - top).expect("a whole column");
                    let change = waiting_scale * waiting[top][column % SIDE];
                    let mut share = 0.5 * change;
                    let mut dot = Run::default();
                    let vectors = waiting[top..].iter().zip(&padded[top..]);
                    for ((run, out), (update, by)) in
                        runs.iter_mut().zip(&mut product[top..]).zip(vectors)
                    {
                        let (mut values, mut sums, update, by) = (*run, *out, *update, *by);
                        for at in 0..SIDE {
                            values[at] += share * update[at];
                            sums[at] += along * values[at];
                            dot[at] += by[at] * values[at];
                        }
                        (*run, *out, share) = (values, sums, change);
                    }
                    product[top][column % SIDE] += dot.iter().sum::<f64>();
                }
            },
        );
        self.waiting = (scale(&product.as_flattened()[..size]), product);
        &self.waiting.1.as_flattened()[..size]
    }
}

#[cfg(test)]
mod tests {
    use faer::Mat;

    use super::*;

    #[test]
    fn products_see_every_earlier_update() {
        let size = 21;
        let mut matrix = Mat::from_fn(size, size, |row, column| ((row * column) as f64).cos());
        let mut half = Symmetric::new(matrix.as_ref());
        for step in 0..3 {
            let vector = Mat::from_fn(size, 1, |row, _| ((row + step) as f64).sin());
            let expected = &matrix * &vector;
            let product = half.multiply_and_update(vector.col_as_slice(0), |_| -0.01);
            assert!(
                (MatRef::from_column_major_slice(product, size, 1) - &expected).norm_max() < 1e-12
            );
            matrix -= &expected * expected.transpose() * 0.01;
        }
    }
}
