//! A symmetric matrix that alternates between rank-one updates and products with a vector.

use faer::Mat;

use crate::{lanes, memory, simd};

const SIDE: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
struct Run([f64; SIDE]);

/// `values`, padded with zeros.
fn runs(values: &[f64]) -> Vec<Run> {
    let run = |part: &[f64]| Run(std::array::from_fn(|at| part.get(at).copied().unwrap_or(0.0)));
    values.chunks(SIDE).map(run).collect()
}

/// Half of a symmetric matrix. An update waits for the next reading, so that both take one pass
/// through memory, which is what bounds them.
#[derive(Clone, Debug)]
pub struct Symmetric {
    size: usize,
    /// `T` with `matrix = T + Tᵀ`: each column from its diagonal block down, that block halved.
    half: Vec<Run>,
    /// `scale · vector · vectorᵀ` is still to be added.
    waiting: Option<(f64, Vec<Run>)>,
}

impl Symmetric {
    /// Reads the lower triangle.
    pub fn new(lower: &Mat<f64>) -> Self {
        let size = lower.nrows();
        let mut half = Vec::with_capacity(size * (size.div_ceil(SIDE) + 1) / 2);
        for column in 0..size {
            let top = column / SIDE * SIDE;
            half.push(Run(std::array::from_fn(|at| match top + at {
                row if row < size => 0.5 * lower[(row.max(column), row.min(column))],
                _ => 0.0,
            })));
            half.extend(runs(&lower.col_as_slice(column)[size.min(top + SIDE)..]));
        }
        Self { size, half, waiting: None }
    }

    /// Adds `scale · vector · vectorᵀ`.
    pub fn update(&mut self, scale: f64, vector: &[f64]) {
        if self.waiting.is_some() {
            self.visit_columns(|_, _| ());
        }
        self.waiting = Some((scale, runs(vector)));
    }

    /// The lower triangle of `factor · matrix`.
    pub fn lower(&mut self, factor: f64) -> Mat<f64> {
        let mut lower = memory::matrix(self.size, self.size);
        self.visit_columns(|column, runs| {
            let parts = lower.col_as_slice_mut(column)[column / SIDE * SIDE..].chunks_mut(SIDE);
            let mut share = 2.0 * factor;
            for (part, run) in parts.zip(runs) {
                part.iter_mut().zip(run.0).for_each(|(out, value)| *out = share * value);
                share = factor;
            }
        });
        lower
    }

    /// `matrix · vector`
    pub fn multiply(&mut self, vector: &[f64]) -> Vec<f64> {
        let padded = runs(vector);
        let mut product = vec![Run::default(); padded.len()];
        self.visit_columns(
            #[inline(always)]
            |column, runs| {
                let (top, along, mut dot) = (column / SIDE, vector[column], [0.0; SIDE]);
                for ((run, out), by) in runs.iter().zip(&mut product[top..]).zip(&padded[top..]) {
                    let (values, mut sums, by) = (run.0, out.0, by.0);
                    for at in 0..SIDE {
                        sums[at] += along * values[at];
                        dot[at] += by[at] * values[at];
                    }
                    out.0 = sums;
                }
                product[top].0[column % SIDE] += total(dot);
            },
        );
        product.iter().flat_map(|run| run.0).take(self.size).collect()
    }

    /// `Σᵢⱼ weightsᵢ · weightsⱼ · matrixᵢⱼ²`
    pub fn weighted_squares(&mut self, weights: &[f64]) -> f64 {
        let (padded, mut sum) = (runs(weights), 0.0);
        self.visit_columns(
            #[inline(always)]
            |column, runs| {
                // A value counts twice, and one of the halved block four times.
                let (mut share, mut sums) = (4.0 * weights[column], [0.0; SIDE]);
                for (run, by) in runs.iter().zip(&padded[column / SIDE..]) {
                    for (at, sum) in sums.iter_mut().enumerate() {
                        *sum += (share * run.0[at]) * (by.0[at] * run.0[at]);
                    }
                    share = 2.0 * weights[column];
                }
                sum += total(sums);
            },
        );
        sum
    }

    /// Shows `visit` each column of `T`, just after the waiting update has reached it.
    #[inline(always)]
    fn visit_columns(&mut self, mut visit: impl FnMut(usize, &[Run])) {
        let (waiting, height) = (self.waiting.take(), self.size.div_ceil(SIDE));
        simd::dispatch(
            #[inline(always)]
            || {
                let mut rest = &mut self.half[..];
                for column in 0..self.size {
                    let top = column / SIDE;
                    let runs = rest.split_off_mut(..height - top).expect("a whole column");
                    if let Some((scale, vector)) = &waiting {
                        let change = scale * vector[top].0[column % SIDE];
                        let mut share = 0.5 * change;
                        for (run, by) in runs.iter_mut().zip(&vector[top..]) {
                            run.0 = lanes::zip(run.0, by.0, |value, by| value + share * by);
                            share = change;
                            lanes::keep_steps_apart();
                        }
                    }
                    visit(column, runs);
                }
            },
        );
    }
}

#[inline(always)]
fn total(sums: [f64; SIDE]) -> f64 {
    // If the compiler sees how the lanes are added up, it no longer keeps them in a vector.
    let [a, b, c, d, e, f, g, h] = std::hint::black_box(sums);
    ((a + e) + (b + f)) + ((c + g) + (d + h))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn readings_see_every_earlier_update() {
        let size = 21;
        let mut matrix = Mat::from_fn(size, size, |row, column| ((row * column) as f64).cos());
        let mut half = Symmetric::new(&matrix);
        for step in 0..3 {
            let vector = Mat::from_fn(size, 1, |row, _| ((row + step) as f64).sin());
            for scale in [-0.01, 0.3] {
                half.update(scale, vector.col_as_slice(0));
                matrix += &vector * vector.transpose() * scale;
            }
            let product = half.multiply(vector.col_as_slice(0));
            let product = Mat::from_fn(size, 1, |row, _| product[row]);
            assert!((product - &matrix * &vector).norm_max() < 1e-12);
            let squares = half.weighted_squares(&vec![0.5; size]);
            assert!((squares - 0.25 * matrix.squared_norm_l2()).abs() < 1e-10);
            let mut whole = half.lower(2.0);
            crate::mirror_lower(whole.as_mut());
            assert!((whole - &matrix * 2.0).norm_max() < 1e-12);
        }
    }
}
