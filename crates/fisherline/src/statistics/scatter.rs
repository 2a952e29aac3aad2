//! Within-class scatter, as a matrix or as the rows whose outer products add up to it.

use fisherline_linalg::{
    GramSum, Mat, MatRef, Real, Write, blocks, gram_lower_into, mirror_lower, simd, threads, vector,
};

use crate::state::State;
use crate::{Error, Result};

/// A sum of outer products.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Scatter {
    /// Only the lower triangle counts.
    Dense(Mat<f64>),
    /// Fewer rows than features.
    Rows(Contrasts),
}

/// Rows `F` with `FᵀF` as the scatter. Each is a scaled gap between a sample and the mean of
/// those before it in its class, so a class of n samples has n − 1, and they are independent.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Contrasts {
    pub features: usize,
    /// Row after row.
    pub values: Vec<f64>,
    /// The class of each row.
    pub classes: Vec<u32>,
}

impl Contrasts {
    pub fn new(features: usize) -> Self {
        Self { features, values: Vec::new(), classes: Vec::new() }
    }

    pub fn rows(&self) -> MatRef<'_, f64> {
        MatRef::from_row_major_slice(&self.values, self.classes.len(), self.features)
    }

    /// Appends a row of zeros, to be filled.
    pub fn push(&mut self, class: usize) -> &mut [f64] {
        let start = self.values.len();
        self.classes.push(class as u32);
        self.values.resize(start + self.features, 0.0);
        &mut self.values[start..]
    }

    /// Moves each class to its new number, or drops its rows.
    pub fn renumber(&mut self, places: &[Option<usize>]) {
        for (row, class) in std::mem::take(&mut self.classes).into_iter().enumerate() {
            let Some(place) = places[class as usize] else { continue };
            let (from, to) = (row * self.features, self.classes.len() * self.features);
            if from != to {
                self.values.copy_within(from..from + self.features, to);
            }
            self.classes.push(place as u32);
        }
        self.values.truncate(self.classes.len() * self.features);
    }

    /// The lower triangle of `Z·Zᵀ`, where `Z` is the rows with each column scaled,
    /// multiplied in `A`.
    pub fn gram<A: Real>(&self, column_scales: &[f64]) -> Mat<f64> {
        let count = self.classes.len();
        let work = |columns: std::ops::Range<usize>| {
            let mut sum = GramSum::<A>::new(count);
            sum.add(
                self.rows().get(.., columns.clone()).transpose(),
                Some(&column_scales[columns]),
            );
            sum
        };
        let longest = super::tall::longest_piece(self.features, count);
        threads::reduce(0..self.features, longest, &work, &GramSum::merge).lower()
    }

    fn add_to(&self, lower: &mut Mat<f64>) {
        match self.classes.len() {
            0 => {}
            1..128 => gram_lower_into(lower.as_mut(), Write::Add, self.rows()),
            _ => {
                let mut sum = GramSum::<f64>::new(self.features);
                sum.add(self.rows(), None);
                add_lower(lower, &sum.lower());
            }
        }
    }
}

impl Scatter {
    /// Adds `other`, whose classes are renumbered by `place`.
    pub fn add(&mut self, other: &Self, place: impl Fn(usize) -> usize) {
        match other {
            Self::Dense(theirs) => add_lower(self.make_dense(), theirs),
            Self::Rows(theirs) => self.add_rows(theirs, place),
        }
    }

    /// Adds rows, whose classes are renumbered by `place`.
    pub fn add_rows(&mut self, rows: &Contrasts, place: impl Fn(usize) -> usize) {
        match self {
            Self::Rows(ours) if ours.classes.len() + rows.classes.len() < ours.features => {
                ours.values.extend_from_slice(&rows.values);
                ours.classes.extend(rows.classes.iter().map(|&class| place(class as usize) as u32));
            }
            _ => rows.add_to(self.make_dense()),
        }
    }

    pub fn is_rows(&self) -> bool {
        matches!(self, Self::Rows(_))
    }

    /// How many rows are held: none for a matrix.
    pub fn row_count(&self) -> usize {
        if let Self::Rows(rows) = self { rows.classes.len() } else { 0 }
    }

    fn make_dense(&mut self) -> &mut Mat<f64> {
        if self.is_rows() {
            *self = Self::Dense(self.to_matrix());
        }
        let Self::Dense(lower) = self else { unreachable!("it was just made dense") };
        lower
    }

    pub fn scale(&mut self, factor: f64) {
        match self {
            Self::Dense(lower) => (0..lower.ncols()).for_each(|column| {
                let values = &mut lower.col_as_slice_mut(column)[column..];
                values.iter_mut().for_each(|value| *value *= factor);
            }),
            Self::Rows(rows) => rows.values.iter_mut().for_each(|value| *value *= factor.sqrt()),
        }
    }

    /// Both triangles.
    pub fn to_matrix(&self) -> Mat<f64> {
        let mut matrix = match self {
            Self::Dense(lower) => lower.clone(),
            Self::Rows(rows) => {
                let mut lower = Mat::zeros(rows.features, rows.features);
                rows.add_to(&mut lower);
                lower
            }
        };
        mirror_lower(matrix.as_mut());
        matrix
    }

    pub fn diagonal(&self) -> Vec<f64> {
        let rows = match self {
            Self::Dense(lower) => return (0..lower.ncols()).map(|at| lower[(at, at)]).collect(),
            Self::Rows(rows) => rows,
        };
        let mut diagonal = vec![0.0; rows.features];
        let width = ((1 << 20) / rows.classes.len().max(1)).max(2048);
        let bands = blocks::ranges(0..rows.features, width).zip(diagonal.chunks_mut(width));
        threads::map(bands, |(columns, sums)| {
            simd::dispatch(
                #[inline(always)]
                || {
                    for row in rows.values.chunks_exact(rows.features) {
                        for (sum, value) in sums.iter_mut().zip(&row[columns.clone()]) {
                            *sum += value * value;
                        }
                    }
                },
            );
        });
        diagonal
    }

    pub fn put(&self, state: &mut State) {
        match self {
            Self::Dense(lower) => put_triangle(state, "scatter", lower),
            Self::Rows(Contrasts { features, values, classes }) => {
                state.put("contrasts", &[classes.len(), *features], values.clone());
                state.put("contrast_classes", &[classes.len()], classes.clone());
            }
        }
    }

    pub fn take(state: &mut State, features: usize, class_count: usize) -> Result<Self> {
        let Some(tensor) = state.tensors.get("contrasts") else {
            return take_triangle(state, "scatter", features).map(Self::Dense);
        };
        let count = tensor.shape.first().copied().unwrap_or_default();
        Error::check_state(count < features, "there are more contrasts than features")?;
        let values = state.take("contrasts", &[count, features])?;
        let classes: Vec<u32> = state.take("contrast_classes", &[count])?;
        let known = classes.iter().all(|&class| (class as usize) < class_count);
        Error::check_state(known, "a contrast belongs to no class")?;
        Ok(Self::Rows(Contrasts { features, values, classes }))
    }
}

pub(super) fn add_lower(sum: &mut Mat<f64>, term: &Mat<f64>) {
    for at in 0..sum.ncols() {
        vector::add_scaled(&mut sum.col_as_slice_mut(at)[at..], 1.0, &term.col_as_slice(at)[at..]);
    }
}

/// `‖D·S·D‖²` (Frobenius) for a symmetric `S` given by its lower triangle and `D = diag(scales)`.
pub(crate) fn correlation_norm(lower: &Mat<f64>, scales: &[f64]) -> f64 {
    let column_norm = |at: usize| {
        let (column, scale) = (&lower.col_as_slice(at)[at..], scales[at]);
        let sum: f64 = vector::sum_pairs(
            column,
            &scales[at..],
            #[inline(always)]
            |value, other| (value * other * scale) * (value * other * scale),
        );
        2.0 * sum - (column[0] * scale * scale).powi(2)
    };
    (0..lower.ncols()).map(column_norm).sum()
}

/// Adds a lower triangle, each column from the diagonal down.
pub(super) fn put_triangle(state: &mut State, name: &str, lower: &Mat<f64>) {
    let columns: Vec<&[f64]> = (0..lower.ncols()).map(|at| &lower.col_as_slice(at)[at..]).collect();
    let values = columns.concat();
    state.put(name, &[values.len()], values);
}

pub(super) fn take_triangle(state: &mut State, name: &str, size: usize) -> Result<Mat<f64>> {
    let length = size.saturating_mul(size.saturating_add(1)) / 2;
    let values: Vec<f64> = state.take(name, &[length])?;
    let (mut lower, mut rest) = (Mat::zeros(size, size), &values[..]);
    for at in 0..size {
        let (column, later) = rest.split_at(size - at);
        lower.col_as_slice_mut(at)[at..].copy_from_slice(column);
        rest = later;
    }
    Ok(lower)
}
