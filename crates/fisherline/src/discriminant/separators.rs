//! Directions in which no class varies, but the classes differ.
//!
//! They are the best features there are, yet a pseudo-inverse drops them. Each is lent a small
//! variance instead, in proportion to the gaps between the classes, so that units do not matter.

use fisherline_linalg::{Mat, MatRef, SymmetricEigen, gram, multiply};

use super::inverse::NullSpace;
use crate::statistics::ClassStatistics;

/// The closest two classes are put this many deviations apart.
const DEVIATIONS_APART: f64 = 100.0;
/// The farthest two are put no more apart, or their scores would drown the other features.
const MOST_DEVIATIONS_APART: f64 = 1e5;
/// Class means that differ by less than this many times the noise are the same.
const CLEAR_OF_NOISE: f64 = 20.0;
/// The relative error of a null direction's coordinates: the root of the error of its eigenvalue.
const DIRECTION_NOISE: f64 = 1e-7;

/// Which columns vary within the classes by no more than rounding, either that of their values
/// or that of the scores to which the gaps between the classes would lead.
pub(super) fn flat_columns(statistics: &ClassStatistics, variances: &[f64]) -> Vec<bool> {
    let mut low = vec![f64::INFINITY; variances.len()];
    let mut high = vec![f64::NEG_INFINITY; variances.len()];
    for class in statistics.present() {
        for ((low, high), &mean) in low.iter_mut().zip(&mut high).zip(statistics.class_mean(class))
        {
            *low = if mean < *low { mean } else { *low };
            *high = if mean > *high { mean } else { *high };
        }
    }
    let is_flat = |(variance, (low, high)): (&f64, (f64, f64))| {
        variance.sqrt() <= (2.0 * f64::EPSILON * high.max(-low)).max(1e-9 * (high - low)).max(0.0)
    };
    variances.iter().zip(low.into_iter().zip(high)).map(is_flat).collect()
}

/// Where the classes lie along a direction in which none varies.
#[derive(Clone, Copy, Debug)]
pub(super) struct Separation {
    /// From the first class to the last.
    range: f64,
    /// Between the closest two that differ.
    closest: f64,
}

impl Separation {
    /// Along a flat column; `None` if all classes have the same value.
    pub fn of_column(statistics: &ClassStatistics, column: usize) -> Option<Self> {
        let places: Vec<f64> =
            statistics.present().map(|class| statistics.means()[(column, class)]).collect();
        let size = places.iter().fold(0.0, |size, place| place.abs().max(size));
        Self::of(places, f64::EPSILON * size)
    }

    fn of(mut places: Vec<f64>, noise: f64) -> Option<Self> {
        places.sort_by(f64::total_cmp);
        let range = places.last()? - places.first()?;
        let least = (CLEAR_OF_NOISE * noise).max(1e-7 * range);
        let gaps = places.windows(2).map(|pair| pair[1] - pair[0]);
        Some(Self { range, closest: gaps.filter(|&gap| gap > least).min_by(f64::total_cmp)? })
    }

    /// A deviation that lets this direction decide.
    pub fn firm_deviation(self) -> f64 {
        (self.closest / DEVIATIONS_APART).max(self.range / MOST_DEVIATIONS_APART)
    }

    /// The deviation if one of the samples had crossed the range: for wide data, where a column
    /// can be constant by chance.
    pub fn soft_deviation(self, samples: f64) -> f64 {
        self.range / samples.max(1.0).sqrt()
    }
}

/// The null directions that separate the classes, each divided by the deviation that it is lent.
/// `gaps` holds the standardised gaps of the classes that have samples.
pub(super) fn separating_directions(null: &NullSpace, gaps: MatRef<f64>) -> Option<Mat<f64>> {
    let farthest = gaps.col_iter().map(|gap| gap.norm_l2()).fold(0.0, f64::max);
    let noise = null.variance.max(0.0).sqrt() + DIRECTION_NOISE * (1.0 + farthest);
    let inside = multiply(null.basis.transpose(), gaps);
    let principal = SymmetricEigen::new(gram(inside.transpose()).as_ref())?.vectors;
    let principal = principal.get(.., ..principal.ncols().min(gaps.ncols()));
    let places = multiply(inside.transpose(), principal);
    let found: Vec<(usize, f64)> = (0..places.ncols())
        .filter_map(|at| Some((at, Separation::of(places.col_as_slice(at).to_vec(), noise)?)))
        .map(|(at, separation)| (at, separation.firm_deviation().max(noise)))
        .collect();
    let scaled = Mat::from_fn(principal.nrows(), found.len(), |row, at| {
        principal[(row, found[at].0)] / found[at].1
    });
    Some(multiply(null.basis.as_ref(), scaled.as_ref()))
}
