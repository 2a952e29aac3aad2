//! The scan: every window at every scale, each dropped at the first round that it fails.

use std::ops::RangeInclusive;

use fisherline_linalg::simd;
use rayon::prelude::*;

use super::pyramid::Pyramid;
use super::window::{CELL, Place, Window};
use crate::boost::blocks::LANES;
use crate::boost::channels::{CHANNELS, Grid, REACH, RUN};
use crate::boost::round::{Round, add_curves};

/// How far a window may reach beyond the image, as a share of its side.
const OVERHANG: f32 = 0.12;
/// The rows of windows in one task, which bounds the memory of a scan.
const BAND: usize = 128;

/// A window that passed every round.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Hit {
    pub place: Place,
    pub score: f32,
}

/// Rounds of one axis each, and the least score with which a window goes on after each.
#[derive(Clone, Debug, Default)]
pub(super) struct Cascade {
    pub rounds: Vec<Round>,
    pub thresholds: Vec<f32>,
}

/// Rows of windows, a cell apart, at one scale.
#[derive(Clone, Copy, Debug)]
pub(super) struct Band {
    first: Place,
    columns: usize,
    rows: usize,
}

impl Band {
    /// The bands that cover an image at the scales in a range.
    pub fn covering(
        window: &Window,
        size: (usize, usize),
        scales: RangeInclusive<f32>,
    ) -> Vec<Self> {
        let ratio = (1.0 / 6.0_f32).exp2();
        let largest = scales.end().min(window.largest_scale(size)) * 1.001;
        let scales = std::iter::successors(Some(*scales.start()), |scale| Some(scale * ratio));
        let mut bands = Vec::new();
        for scale in scales.take_while(|&scale| scale <= largest) {
            let step = CELL as f32 * scale;
            let [(columns, left), (rows, top)] =
                [(size.0, window.size[0]), (size.1, window.size[1])].map(|(side, own)| {
                    let steps =
                        ((side as f32 - (1.0 - 2.0 * OVERHANG) * own * scale) / step) as usize;
                    (steps + 1, (side as f32 - steps as f32 * step) / 2.0)
                });
            let height = rows.div_ceil(rows.div_ceil(BAND));
            bands.extend((0..rows).step_by(height).map(|row| Self {
                first: Place { centre: [left, top + row as f32 * step], scale },
                columns,
                rows: height.min(rows - row),
            }));
        }
        bands
    }

    pub fn windows(&self) -> usize {
        self.columns * self.rows
    }

    /// The place of a window, counted row after row.
    pub fn place(&self, window: usize) -> Place {
        let Place { centre: [x, y], scale } = self.first;
        let offset = |cells: usize| (cells * CELL) as f32 * scale;
        Place {
            centre: [x + offset(window % self.columns), y + offset(window / self.columns)],
            scale,
        }
    }
}

impl Cascade {
    /// The hits, band after band. Call it on the thread pool.
    pub fn scan(&self, window: &Window, pyramid: &Pyramid, bands: &[Band]) -> Vec<Hit> {
        let layout = window.layout();
        let features = self.rounds.iter().flat_map(|round| &round.axes[0].features);
        let taps: Vec<_> = features.map(|&feature| layout.locate(feature as usize)).collect();
        let scan_band = |band: &Band| {
            let (grid, channels) = channels(window, pyramid, band);
            let start = |&(column, channel, row): &(usize, usize, usize)| {
                (((row + REACH) * CHANNELS + channel) * grid.columns + column + REACH) as u32
            };
            let starts: Vec<u32> = taps.iter().map(start).collect();
            self.scan_channels(&channels, CHANNELS * grid.columns, &starts, band)
        };
        bands.par_iter().with_max_len(1).flat_map_iter(scan_band).collect()
    }

    /// `starts` say where each tap of each round is for the band's first window.
    fn scan_channels(
        &self,
        channels: &[f32],
        stride: usize,
        starts: &[u32],
        band: &Band,
    ) -> Vec<Hit> {
        let mut hits = Vec::new();
        simd::dispatch(
            #[inline(always)]
            || {
                for row in 0..band.rows {
                    for column in (0..band.columns).step_by(LANES) {
                        let mut scores = [[0.0; LANES]];
                        scores[0][(band.columns - column).min(LANES)..].fill(f32::NEG_INFINITY);
                        let values = &channels[row * stride + column..];
                        if !self.pass(values, starts, &mut scores) {
                            continue;
                        }
                        let passed = (0..).zip(scores[0]).filter(|(_, score)| score.is_finite());
                        hits.extend(passed.map(|(lane, score)| Hit {
                            place: band.place(row * band.columns + column + lane),
                            score,
                        }));
                    }
                }
            },
        );
        hits
    }

    /// Scores neighbouring windows until all are dropped, and says whether any is left.
    #[inline(always)]
    fn pass<const N: usize>(
        &self,
        values: &[f32],
        mut starts: &[u32],
        scores: &mut [[f32; N]; 1],
    ) -> bool {
        for (round, &threshold) in self.rounds.iter().zip(&self.thresholds) {
            let axis = &round.axes[0];
            let own;
            (own, starts) = starts.split_at(axis.weights.len());
            let y = axis.project_from(values, own.iter().map(|&start| start as usize));
            add_curves(&y, &round.tables, scores);
            let mut any = false;
            for score in &mut scores[0] {
                any |= *score >= threshold;
                *score = if *score >= threshold { *score } else { f32::NEG_INFINITY };
            }
            if !any {
                return false;
            }
        }
        true
    }
}

/// The channels under a band's windows and [`REACH`] cells around them.
fn channels(window: &Window, pyramid: &Pyramid, band: &Band) -> (Grid, Vec<f32>) {
    let grid = Grid {
        columns: (band.columns + window.grid.columns - 1 + 2 * REACH).next_multiple_of(RUN),
        rows: band.rows + window.grid.rows - 1 + 2 * REACH,
        cell: CELL,
    };
    let (Place { centre, scale }, own) = (band.first, window.grid.size());
    let corner = |centre: f32, side: usize| centre - (side / 2 + REACH * CELL) as f32 * scale;
    let canvas = pyramid.canvas(grid, [corner(centre[0], own.0), corner(centre[1], own.1)], scale);
    let mut channels = vec![0.0; grid.rows * CHANNELS * grid.columns];
    grid.channels(&canvas, 1, CHANNELS, &mut channels);
    (grid, channels)
}
