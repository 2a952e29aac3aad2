//! The moments of one class's samples, which lie scattered through a table.
//!
//! `z` is a sample standardised by the class's means and deviations, and `R` is the mean of `z·zᵀ`.

use std::ops::Range;

use fisherline_linalg::{GramSum, Mat, MatRef, Real, blocks, memory, simd, threads, vector};

use super::tall::longest_piece;
use super::{Step, Table, correlation_norm};
use crate::Result;

const BLOCK: usize = GramSum::<f64>::BLOCK;

pub(super) struct OneClass<'a, T> {
    table: &'a Table<'a, T>,
    members: &'a [usize],
    /// Fails when the work is to stop.
    report: &'a (dyn Fn() -> Result<()> + Sync),
    pub weight: f64,
    /// The larger of `Σw` and `(Σw)² / Σw²`.
    pub samples: f64,
    pub mean: Vec<f64>,
    pub deviations: Vec<f64>,
    /// One over each deviation; 0 for a constant column.
    pub inverse_scales: Vec<f64>,
}

/// Welford's running sums of each column.
struct Moments {
    weight: f64,
    mean: Vec<f64>,
    squares: Vec<f64>,
}

impl Moments {
    #[inline(always)]
    fn add<T: Real>(&mut self, point: &[T], weight: f64) {
        let Step { share, scale } = Step::new(&mut self.weight, weight);
        for ((mean, square), value) in self.mean.iter_mut().zip(&mut self.squares).zip(point) {
            let gap = value.widen() - *mean;
            (*mean, *square) = (*mean + share * gap, *square + (scale * gap) * (scale * gap));
        }
    }

    fn merge(mut self, other: Self) -> Self {
        self.add(&other.mean, other.weight);
        vector::add_scaled(&mut self.squares, 1.0, &other.squares);
        self
    }
}

impl<'a, T: Real> OneClass<'a, T> {
    /// `members` are rows with weight.
    pub fn new(
        table: &'a Table<'a, T>,
        members: &'a [usize],
        report: &'a (dyn Fn() -> Result<()> + Sync),
    ) -> Result<Self> {
        let features = table.rows.ncols();
        let sum = |piece: Range<usize>| {
            let (mean, squares) = (vec![0.0; features], vec![0.0; features]);
            let (mut moments, mut scratch) = (Moments { weight: 0.0, mean, squares }, Vec::new());
            for rows in members[piece].chunks(BLOCK.min((1 << 20) / features + 1)) {
                report()?;
                simd::dispatch(
                    #[inline(always)]
                    || {
                        blocks::visit_rows(
                            table.rows,
                            rows,
                            &mut scratch,
                            #[inline(always)]
                            |at, sample| moments.add(sample, table.weight(rows[at])),
                        );
                    },
                );
            }
            Ok(moments)
        };
        let longest = longest_piece(members.len(), features);
        let merge = |left: Result<Moments>, right| Ok(left?.merge(right?));
        let Moments { weight, mean, squares } =
            threads::reduce(0..members.len(), longest, &sum, &merge)?;

        let divisor = weight.max(f64::MIN_POSITIVE);
        let deviations: Vec<f64> = squares.iter().map(|square| (square / divisor).sqrt()).collect();
        let inverse = |(&deviation, mean): (&f64, &f64)| {
            if deviation > 2.0 * f64::EPSILON * mean.abs() { deviation.recip() } else { 0.0 }
        };
        let inverse_scales = deviations.iter().zip(&mean).map(inverse).collect();
        let shares = members.iter().map(|&row| table.weight(row) / weight);
        let samples = weight.max(shares.map(|share| share * share).sum::<f64>().recip());
        Ok(Self { table, members, report, weight, samples, mean, deviations, inverse_scales })
    }

    /// How many columns vary.
    pub fn varying(&self) -> f64 {
        self.inverse_scales.iter().filter(|&&scale| scale > 0.0).count() as f64
    }

    /// The mean `‖z‖⁴` and `R`, with products in `A`.
    pub fn correlations<A: Real>(&self) -> Result<(f64, GramSum<A>)> {
        let (count, features) = (self.members.len(), self.mean.len());
        let sum = |piece: Range<usize>| {
            let (mut fourth, mut sum) = (0.0, GramSum::<A>::new(features));
            let mut block = Block::<A, T>::new(piece.len().min(BLOCK), features);
            for rows in self.members[piece].chunks(BLOCK) {
                let (roots, mut norms) = (self.roots(rows), vec![0.0; rows.len()]);
                sum.add(self.standardise(rows, 0..features, &mut block, &mut norms)?, Some(&roots));
                fourth += mean_square(&norms, &roots);
            }
            Ok((fourth, sum))
        };
        let merge = |left: Result<(f64, GramSum<A>)>, right: Result<_>| {
            let ((fourth, sum), (more, other)) = (left?, right?);
            Ok((fourth + more, sum.merge(other)))
        };
        threads::reduce(0..count, longest_piece(count, features), &sum, &merge)
    }

    /// The mean `‖z‖⁴`, and `‖R‖²` from the products of the samples, for a class that has few.
    pub fn correlation_norm<A: Real>(&self) -> Result<(f64, f64)> {
        let (count, roots) = (self.members.len(), self.roots(self.members));
        let (mut block, mut sum) = (Block::<A, T>::new(count, BLOCK), GramSum::<A>::new(count));
        let mut norms = vec![0.0; count];
        for columns in blocks::ranges(0..self.mean.len(), BLOCK) {
            sum.add(
                self.standardise(self.members, columns, &mut block, &mut norms)?.transpose(),
                None,
            );
        }
        Ok((mean_square(&norms, &roots), correlation_norm(&sum.lower(), &roots)))
    }

    /// The root of each row's share of the weight.
    fn roots(&self, rows: &[usize]) -> Vec<f64> {
        match self.table.weights {
            Some(weights) => rows.iter().map(|&row| (weights[row] / self.weight).sqrt()).collect(),
            None => vec![self.weight.sqrt().recip(); rows.len()],
        }
    }

    /// Some columns of the `z` of some rows. Their squares are added to `norms`.
    fn standardise<'b, A: Real>(
        &self,
        rows: &[usize],
        columns: Range<usize>,
        Block { standard, scratch }: &'b mut Block<A, T>,
        norms: &mut [f64],
    ) -> Result<MatRef<'b, A>> {
        (self.report)()?;
        let (mean, scales) = (&self.mean[columns.clone()], &self.inverse_scales[columns.clone()]);
        simd::dispatch(
            #[inline(always)]
            || {
                blocks::visit_rows(
                    self.table.rows.get(.., columns),
                    rows,
                    scratch,
                    #[inline(always)]
                    |at, sample| {
                        let out = standard.col_as_slice_mut(at).iter_mut();
                        for (out, (value, (mean, scale))) in
                            out.zip(sample.iter().zip(mean.iter().zip(scales)))
                        {
                            *out = A::narrow((value.widen() - mean) * scale);
                        }
                    },
                );
            },
        );
        for (at, norm) in norms.iter_mut().enumerate() {
            let own = &standard.col_as_slice(at)[..mean.len()];
            *norm += vector::dot(own, own).widen();
        }
        Ok(standard.get(..mean.len(), ..rows.len()).transpose())
    }
}

/// Room for standardised rows, one in each column.
struct Block<A, T> {
    standard: Mat<A>,
    scratch: Vec<T>,
}

impl<A: Real, T> Block<A, T> {
    fn new(rows: usize, width: usize) -> Self {
        Self { standard: Mat::zeros(memory::row_stride::<A>(width), rows), scratch: Vec::new() }
    }
}

fn mean_square(values: &[f64], roots: &[f64]) -> f64 {
    values.iter().zip(roots).map(|(value, root)| (value * root).powi(2)).sum()
}
