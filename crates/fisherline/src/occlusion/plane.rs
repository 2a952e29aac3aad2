//! One channel of a small image, and the filters on it.

use fast_image_resize::FilterType;
use fisherline_linalg::simd;
use fisherline_linalg::vector::ordered_bits;

use crate::preprocess::{halve, resample_with};

/// Values row after row.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Plane {
    pub width: usize,
    pub height: usize,
    pub values: Vec<f32>,
}

impl Plane {
    pub fn new(width: usize, height: usize, values: Vec<f32>) -> Self {
        assert_eq!(values.len(), width * height);
        Self { width, height, values }
    }

    /// A plane of the same size that holds one value.
    pub fn filled(&self, value: f32) -> Self {
        Self { values: vec![value; self.values.len()], ..*self }
    }

    #[inline(always)]
    pub fn row(&self, y: usize) -> &[f32] {
        &self.values[y * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn map(&self, function: impl Fn(f32) -> f32) -> Self {
        Self::combine([self], |[value]| function(value))
    }

    #[inline(always)]
    pub fn zip(&self, other: &Self, function: impl Fn(f32, f32) -> f32) -> Self {
        Self::combine([self, other], |[own, other]| function(own, other))
    }

    /// `function` of the values that planes of one size have at each pixel.
    #[inline(always)]
    pub fn combine<const N: usize>(planes: [&Self; N], function: impl Fn([f32; N]) -> f32) -> Self {
        let length = planes[0].values.len();
        let inputs = planes.map(|plane| &plane.values[..]);
        assert!(inputs.iter().all(|input| input.len() == length));
        let mut values = Vec::with_capacity(length);
        let out = &mut values.spare_capacity_mut()[..length];
        simd::dispatch(
            #[inline(always)]
            move || {
                for (pixel, out) in out.iter_mut().enumerate() {
                    let mut arguments = [0.0; N];
                    for (argument, input) in arguments.iter_mut().zip(&inputs) {
                        // SAFETY: every input is as long as `out`.
                        *argument = unsafe { *input.get_unchecked(pixel) };
                    }
                    out.write(function(arguments));
                }
            },
        );
        // SAFETY: the loop has just written `length` values. `collect` would not be inlined into
        // the SIMD code, and filling first costs as much as most of these loops.
        unsafe { values.set_len(length) };
        Self { values, ..*planes[0] }
    }

    /// `self ← function(self, other)`
    #[inline(always)]
    pub fn update(&mut self, other: &Self, function: impl Fn(f32, f32) -> f32) {
        assert_eq!(self.values.len(), other.values.len());
        simd::dispatch(
            #[inline(always)]
            || {
                for (value, &other) in self.values.iter_mut().zip(&other.values) {
                    *value = function(*value, other);
                }
            },
        );
    }

    pub fn sum(&self) -> f32 {
        fisherline_linalg::vector::sum(&self.values)
    }

    /// The least and the greatest value.
    pub fn extent(&self) -> (f32, f32) {
        let (low, high) = simd::dispatch(
            #[inline(always)]
            || {
                let (mut low, mut high) = (i32::MAX, i32::MIN);
                for value in &self.values {
                    let key = ordered_bits(*value);
                    (low, high) = (low.min(key), high.max(key));
                }
                (low, high)
            },
        );
        // The mapping is its own inverse.
        [low, high]
            .map(|key| f32::from_bits(ordered_bits(f32::from_bits(key as u32)) as u32))
            .into()
    }

    /// Sharper than a linear filter when reducing, which keeps fine structure.
    pub fn resized(&self, width: usize, height: usize) -> Self {
        let filter = if width < self.width { FilterType::Hamming } else { FilterType::Bilinear };
        let from = (self.width, self.height);
        Self::new(width, height, resample_with(filter, &self.values, from, (width, height)))
    }

    /// A triangular filter that reaches `REACH` pixels; beyond the border the edge repeats.
    pub fn blurred<const REACH: usize>(&self) -> Self {
        self.blurred_rows::<REACH>(0, 1)
    }

    /// Every `step`-th row of [`blurred`](Self::blurred), from `first` on.
    pub fn blurred_rows<const REACH: usize>(&self, first: usize, step: usize) -> Self {
        let (width, height) = (self.width, (self.height - first).div_ceil(step));
        let weight = |distance: usize| (REACH + 1 - distance) as f32 / (REACH + 1).pow(2) as f32;
        let padded_width = width + 2 * REACH;
        let mut padded = vec![0.0; padded_width * height];
        let mut values = vec![0.0; width * height];
        simd::dispatch(
            #[inline(always)]
            || {
                for (index, line) in padded.chunks_exact_mut(padded_width).enumerate() {
                    let y = first + index * step;
                    let centre = self.row(y);
                    let mut sides = [(centre, centre); REACH];
                    for (near, side) in sides.iter_mut().enumerate() {
                        let below = (y + near + 1).min(self.height - 1);
                        *side = (self.row(y.saturating_sub(near + 1)), self.row(below));
                    }
                    weighted_sum(&mut line[REACH..][..width], centre, sides, weight);
                }
                for line in padded.chunks_exact_mut(padded_width) {
                    let (left, right) = (line[REACH], line[REACH + width - 1]);
                    line[..REACH].fill(left);
                    line[REACH + width..].fill(right);
                }
                let lines = padded.chunks_exact(padded_width);
                for (out, line) in values.chunks_exact_mut(width).zip(lines) {
                    let mut sides = [(line, line); REACH];
                    for (near, side) in sides.iter_mut().enumerate() {
                        *side = (&line[REACH - near - 1..], &line[REACH + near + 1..]);
                    }
                    weighted_sum(out, &line[REACH..], sides, weight);
                }
            },
        );
        Self { width, height, values }
    }

    /// Central differences across and down, not halved.
    pub fn gradients(&self) -> (Self, Self) {
        let (mut across, mut down) = (self.filled(0.0), self.filled(0.0));
        let width = self.width;
        simd::dispatch(
            #[inline(always)]
            || {
                for (y, out) in down.values.chunks_exact_mut(width).enumerate() {
                    let (above, below) = (y.saturating_sub(1), (y + 1).min(self.height - 1));
                    for ((out, above), below) in
                        out.iter_mut().zip(self.row(above)).zip(self.row(below))
                    {
                        *out = below - above;
                    }
                }
                let pairs = self.values.iter().zip(&self.values[2..]);
                for (out, (left, right)) in across.values[1..].iter_mut().zip(pairs) {
                    *out = right - left;
                }
                for (y, out) in across.values.chunks_exact_mut(width).enumerate() {
                    let row = self.row(y);
                    (out[0], out[width - 1]) = (row[1] - row[0], row[width - 1] - row[width - 2]);
                }
            },
        );
        (across, down)
    }

    pub fn transposed(&self) -> Self {
        let mut values = vec![0.0; self.values.len()];
        transpose::transpose(&self.values, &mut values, self.width, self.height);
        Self { width: self.height, height: self.width, values }
    }

    /// The means of blocks of 2×2 pixels; an odd edge repeats.
    pub fn halved(&self) -> Self {
        let (width, height) = (self.width.div_ceil(2), self.height.div_ceil(2));
        Self { width, height, values: halve(&self.values, self.width) }
    }

    /// The way back from [`halved`](Self::halved), by linear interpolation.
    pub fn doubled(&self, width: usize, height: usize) -> Self {
        let mut wide = Vec::with_capacity(2 * self.values.len());
        for row in self.values.chunks_exact(self.width) {
            let between = row.iter().zip(&row[1..]);
            wide.push(row[0]);
            wide.extend(between.flat_map(|(a, b)| [0.75 * a + 0.25 * b, 0.25 * a + 0.75 * b]));
            wide.push(row[self.width - 1]);
        }
        let row = |y: usize| &wide[y.min(self.height - 1) * 2 * self.width..][..width];
        let mut values = Vec::with_capacity(width * height);
        for y in 0..height {
            let other = if y % 2 == 0 { (y / 2).saturating_sub(1) } else { y / 2 + 1 };
            values.extend(row(y / 2).iter().zip(row(other)).map(|(a, b)| 0.75 * a + 0.25 * b));
        }
        Self { width, height, values }
    }

    /// Keeps the values where `weights` is 1 and interpolates smoothly where it is 0, however far.
    pub fn interpolated(&self, weights: &Self) -> Self {
        fn pull_and_push(weighted: Plane, weights: &Plane) -> Plane {
            if weighted.values.len() == 1 {
                return weighted.zip(weights, |value, weight| value / weight.max(1e-12));
            }
            let (mut sums, mut masses) = (weighted.halved(), weights.halved());
            // A block that is half known counts as known.
            sums.update(&masses, |sum, mass| sum / mass.max(0.5));
            masses = masses.map(|mass| mass / mass.max(0.5));
            let mut smooth = pull_and_push(sums, &masses).doubled(weights.width, weights.height);
            smooth.update(weights, |smooth, weight| smooth * (1.0 - weight));
            smooth.update(&weighted, |smooth, known| smooth + known);
            smooth
        }
        pull_and_push(self.zip(weights, |value, weight| value * weight), weights)
    }
}

/// `out = weight(0)·centre + Σ weight(i + 1)·(sides[i].0 + sides[i].1)`
#[inline(always)]
fn weighted_sum<const REACH: usize>(
    out: &mut [f32],
    centre: &[f32],
    mut sides: [(&[f32], &[f32]); REACH],
    weight: impl Fn(usize) -> f32,
) {
    let length = out.len();
    let centre = &centre[..length];
    for side in &mut sides {
        *side = (&side.0[..length], &side.1[..length]);
    }
    for x in 0..length {
        let mut sum = weight(0) * centre[x];
        for (near, (before, after)) in sides.iter().enumerate() {
            sum += weight(near + 1) * (before[x] + after[x]);
        }
        out[x] = sum;
    }
}
