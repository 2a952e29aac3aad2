//! Moves a window onto its object, by linear regression from the window's features.

use fisherline_linalg::{Cholesky, memory, multiply};
use rayon::prelude::*;

use super::crops::{Crops, View};
use super::pyramid::Pyramid;
use super::window::{Place, Window};
use crate::boost::blocks::LANES;
use crate::boost::round::Axis;
use crate::boost::warp::Warp;
use crate::statistics::ClassStatistics;
use crate::{Error, Result};

/// The most that one pass moves a window, as a share of its size.
const MOST_CHANGE: f32 = 0.15;
/// The regression is linear, and so exact only near the object: each pass starts nearer.
const PASSES: usize = 2;
/// Added to the variances of the features, as a share of their mean.
const RIDGE: f64 = 0.1;

/// Predicts the shift in x and y, in pixels of the window, and the logarithm of the zoom.
#[derive(Clone, Debug)]
pub(super) struct Refiner {
    pub axes: [Axis; 3],
}

/// What a refiner should predict for a view of an object that is at `truth`.
pub(super) fn correction(view: Warp, truth: Place) -> [f32; 3] {
    let gap = [0, 1].map(|axis| truth.centre[axis] - view.centre[axis]);
    let along = |step: [f32; 2]| {
        (gap[0] * step[0] + gap[1] * step[1]) / (step[0].powi(2) + step[1].powi(2))
    };
    [along(view.right), along(view.down), (truth.scale / view.scale()).ln()]
}

impl Refiner {
    /// Takes `weights` as 3 × features.
    pub fn new(weights: &[f32], offsets: &[f32]) -> Self {
        let features = weights.len() / 3;
        let axis = |index: usize| Axis {
            features: (0..features as u32).collect(),
            weights: weights[index * features..][..features].to_vec(),
            offset: offsets[index],
        };
        Self { axes: std::array::from_fn(axis) }
    }

    /// Ridge regression from the features of views to their corrections.
    pub fn fit(window: &Window, crops: &Crops, views: &[View]) -> Result<Self> {
        let (features, count) = (window.layout().features(), views.len());
        // The corrections go last, so that one scatter matrix holds both sides of the equations.
        let mut columns = memory::matrix::<f32>(features + 3, count);
        columns.par_col_chunks_mut(LANES).zip(views.par_chunks(LANES)).for_each(
            |(columns, views)| {
                let block = crops.encode(views);
                for (lane, (column, view)) in columns.col_iter_mut().zip(views).enumerate() {
                    let values = block.iter().map(|lanes| lanes[lane]).chain(view.correction);
                    column.iter_mut().zip(values).for_each(|(out, value)| *out = value);
                }
            },
        );
        let statistics = ClassStatistics::from_rows(columns.transpose(), &vec![0; count], None, 1);
        let (scatter, mean) = (statistics.within_scatter(), statistics.means());

        let mut system = scatter.submatrix(0, 0, features, features).to_owned();
        let ridge = RIDGE * system.diagonal().column_vector().sum() / features as f64 + 1e-3;
        let layout = window.layout();
        for feature in 0..features {
            // The outer cells show where a crop ends, which an object in a photograph does not.
            let (x, _, y) = layout.locate(feature);
            let is_outer = x.min(y) == 0 || x + 1 == layout.xs.len() || y + 1 == layout.ys.len();
            system[(feature, feature)] += if is_outer { 1e6 * ridge } else { ridge };
        }
        let mut weights = scatter.submatrix(0, features, features, 3).to_owned();
        Cholesky::new(system)
            .ok_or(Error::Numerical("the scatter of the crops"))?
            .solve(weights.as_mut());
        let at_mean = multiply(weights.transpose(), mean.subrows(0, features));
        let offsets =
            [0, 1, 2].map(|index| (mean[(features + index, 0)] - at_mean[(index, 0)]) as f32);
        let weights: Vec<f32> =
            weights.col_iter().flat_map(|column| column.iter().map(|&w| w as f32)).collect();
        Ok(Self::new(&weights, &offsets))
    }

    pub fn refine(&self, window: &Window, pyramid: &Pyramid, places: &mut [Place]) {
        places.par_chunks_mut(LANES).for_each(|places| {
            for _ in 0..PASSES {
                let canvas = |place: &Place| window.canvas(pyramid, place.warp());
                let block = window.encode(&places.iter().map(canvas).collect::<Vec<_>>());
                let corrections = self.axes.each_ref().map(|axis| axis.project(block.features()));
                for (lane, place) in places.iter_mut().enumerate() {
                    for (axis, shifts) in corrections[..2].iter().enumerate() {
                        let most = MOST_CHANGE * window.size[axis];
                        place.centre[axis] += place.scale * shifts[lane].clamp(-most, most);
                    }
                    place.scale *= corrections[2][lane].clamp(-MOST_CHANGE, MOST_CHANGE).exp();
                }
            }
        });
    }
}
