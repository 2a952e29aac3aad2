//! What the rounds look at: loadings, importances and pictures.

use std::f32::consts::FRAC_PI_4;

use fisherline_linalg::{Mat, multiply};

use super::encoder::Encoder;
use super::haar;
use super::mask::Layout;
use super::model::BoostedLda;
use super::round::{Axis, Output};
use crate::preprocess::{DIRECTIONS, resample};
use crate::{Image, Result, Shape};

impl BoostedLda {
    /// The first axis of a round, counted from 0: a weight for each standardised column, or for
    /// each pixel of the frame. Gradient cells give the size of their weights, without a sign.
    pub fn loadings(&self, round: usize) -> Result<Vec<f64>> {
        let mut weights = vec![0.0; self.encoder.features()];
        let axis = &self.round(round)?.axes[0];
        for (&feature, &weight) in axis.features.iter().zip(&axis.weights) {
            weights[feature as usize] = weight.into();
        }
        Ok(self.by_input(weights, false))
    }

    /// How much the rounds rely on each column, or each pixel of the frame. They add up to 1.
    ///
    /// An axis counts by the range of its curves, which its features share by their squared
    /// weights. The paper's axes count equally.
    pub fn importances(&self) -> Vec<f64> {
        let mut sums = vec![0.0; self.encoder.features()];
        for (axis, tables) in self.rounds.iter().flat_map(|round| round.axes_with_tables()) {
            let range = |curve: &[f32]| {
                curve.iter().copied().fold(f32::MIN, f32::max)
                    - curve.iter().copied().fold(f32::MAX, f32::min)
            };
            let influence: f32 = match self.output() {
                Output::Curves => tables.chunks(Output::Curves.width()).map(range).sum(),
                Output::Posteriors(_) => 1.0,
            };
            let squares = axis.weights.iter().map(|&weight| f64::from(weight).powi(2));
            let scale = f64::from(influence) / squares.clone().sum::<f64>().max(1e-100);
            for (&feature, square) in axis.features.iter().zip(squares) {
                sums[feature as usize] += scale * square;
            }
        }
        let sums = self.by_input(sums, true);
        let total: f64 = sums.iter().sum();
        let even = (sums.len() as f64).recip();
        sums.iter().map(|sum| if total > 0.0 { sum / total } else { even }).collect()
    }

    /// The first axis of a round as a grey picture, with 0 at mid-grey. Gradient features are
    /// strokes along their edges. `None` for a table, or if there is no such round.
    pub fn feature_picture(&self, round: usize) -> Option<Image<'static>> {
        let (Encoder::Images(pictures), Some(found)) = (&self.encoder, self.rounds.get(round))
        else {
            return None;
        };
        if pictures.format.grid.is_some() {
            return Some(draw_strokes(&found.axes[0], &pictures.layout()));
        }
        let shape = pictures.format.frame.shape();
        let loadings: Vec<f32> =
            self.loadings(round).ok()?.into_iter().map(|weight| weight as f32).collect();
        Some(signed_picture(&loadings, shape.width))
    }

    /// Takes a number for each feature to one for each column or pixel. `are_squares` says that
    /// they are squared weights.
    fn by_input(&self, values: Vec<f64>, are_squares: bool) -> Vec<f64> {
        let Encoder::Images(pictures) = &self.encoder else { return values };
        let (layout, shape) = (pictures.layout(), pictures.format.frame.shape());
        let has_cells = pictures.format.grid.is_some();
        let mut map = Mat::<f64>::zeros(layout.xs.len(), layout.ys.len());
        for (feature, value) in values.into_iter().enumerate() {
            let (column, _, row) = layout.locate(feature);
            map[(column, row)] += if has_cells { value.abs() } else { value };
        }
        if layout.is_haar {
            let inverse = |length: usize| {
                let basis = haar::matrix(length);
                Mat::from_fn(length, length, |i, j| basis[(j, i)].powi(1 + i32::from(are_squares)))
            };
            let half = multiply(inverse(shape.width).as_ref(), map.as_ref());
            map = multiply(half.as_ref(), inverse(shape.height).transpose());
        }
        let cells = map.col_iter().flat_map(|row| row.iter().map(|&value| value as f32));
        let pixels = resample(&cells.collect::<Vec<_>>(), map.shape(), (shape.width, shape.height));
        pixels.into_iter().map(f64::from).collect()
    }
}

/// Draws an axis on gradient channels: a stroke for each edge, a tint for each other channel.
pub(crate) fn draw_strokes(axis: &Axis, layout: &Layout) -> Image<'static> {
    const CELL: usize = 9;
    let width = layout.xs.len() * CELL;
    let mut values = vec![0.0; width * layout.ys.len() * CELL];
    for (&feature, weight) in axis.features.iter().zip(&axis.weights) {
        let (column, channel, row) = layout.locate(feature as usize);
        let (sine, cosine) = (channel as f32 * FRAC_PI_4).sin_cos();
        for (x, y) in (0..CELL * CELL).map(|pixel| (pixel % CELL, pixel / CELL)) {
            let from_middle = |pixel: usize| pixel as f32 - (CELL / 2) as f32;
            // The stroke lies on the bright side of its edge, so opposite edges do not overlap.
            let gap = from_middle(x) * cosine + from_middle(y) * sine - 1.0;
            let ink = if channel < DIRECTIONS { (1.0 - gap.abs()).max(0.0) } else { 0.3 };
            values[(row * CELL + y) * width + column * CELL + x] += weight * ink;
        }
    }
    signed_picture(&values, width)
}

fn signed_picture(values: &[f32], width: usize) -> Image<'static> {
    let peak = values.iter().fold(f32::MIN_POSITIVE, |peak, value| value.abs().max(peak));
    let levels: Vec<u8> =
        values.iter().map(|value| (128.0 + 127.0 * (value / peak)).round() as u8).collect();
    Image::new(Shape::grey(width, values.len() / width), levels).expect("the rows are whole")
}
