//! The scan: every window at every scale, each dropped at the first round that it fails.

use std::array::from_fn;
use std::ops::RangeInclusive;

use fisherline_linalg::simd;
use rayon::prelude::*;

use super::pyramid::Pyramid;
use super::window::{CELL, Place, Window};
use crate::boost::blocks::LANES;
use crate::boost::channels::{CHANNELS, Grid, REACH, RUN};
use crate::boost::round::{Round, add_curves};

/// The scales that are scanned from one size to its double.
const SCALES_PER_OCTAVE: f32 = 5.0;
/// How far a window may reach beyond the image, as a share of its side.
const OVERHANG: f32 = 0.12;
/// The rows of windows in one task, which bounds the memory of a scan.
const BAND: usize = 128;

/// Windows are scored side by side while this many of [`LANES`] are left, up to this many rounds.
const FEWEST_ABREAST: u32 = 6;
const MOST_ROUNDS_ABREAST: usize = 48;
/// The rows of windows whose strays are finished together.
const ROWS_IN_CACHE: usize = 16;
const DROPPED: f32 = f32::NEG_INFINITY;

/// A window that goes on without its neighbours.
#[derive(Clone, Copy, Debug)]
struct Stray {
    /// Its place in the band's channels.
    start: u32,
    score: f32,
}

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
        let ratio = SCALES_PER_OCTAVE.recip().exp2();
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
        // Those that left their neighbours before each round.
        let mut strays = vec![Vec::new(); MOST_ROUNDS_ABREAST.min(self.rounds.len()) + 1];
        let mut survivors = Vec::new();
        simd::dispatch(
            #[inline(always)]
            || {
                for first_row in (0..band.rows).step_by(ROWS_IN_CACHE) {
                    for row in first_row..band.rows.min(first_row + ROWS_IN_CACHE) {
                        for column in (0..band.columns).step_by(LANES) {
                            let (first, count) = (row * stride + column, band.columns - column);
                            self.run_abreast(
                                channels,
                                starts,
                                first,
                                count.min(LANES),
                                &mut strays,
                            );
                        }
                    }
                    self.run_strays(channels, starts, &mut strays, &mut survivors);
                    hits.extend(survivors.drain(..).map(|Stray { start, score }| {
                        let (row, column) = (start as usize / stride, start as usize % stride);
                        Hit { place: band.place(row * band.columns + column), score }
                    }));
                }
            },
        );
        hits
    }

    /// Each round with its threshold and the starts of its taps.
    #[inline(always)]
    fn steps<'a>(
        &'a self,
        mut starts: &'a [u32],
    ) -> impl Iterator<Item = (&'a Round, f32, &'a [u32])> {
        self.rounds.iter().zip(&self.thresholds).map(move |(round, &threshold)| {
            let own;
            (own, starts) = starts.split_at(round.axes[0].weights.len());
            (round, threshold, own)
        })
    }

    /// Scores `count` neighbouring windows with vector loads, for as long as enough are left.
    #[inline(always)]
    fn run_abreast(
        &self,
        channels: &[f32],
        starts: &[u32],
        first: usize,
        count: usize,
        strays: &mut [Vec<Stray>],
    ) {
        let mut scores =
            [from_fn::<f32, LANES, _>(|lane| if lane < count { 0.0 } else { DROPPED })];
        let (mut done, mut left) = (0, 0);
        for (round, threshold, starts) in self.steps(starts).take(MOST_ROUNDS_ABREAST) {
            let y = round.axes[0]
                .project_from(&channels[first..], starts.iter().map(|&start| start as usize));
            add_curves(&y, &round.tables, &mut scores);
            (done, left) = (done + 1, 0_u32);
            for (lane, score) in scores[0].iter_mut().enumerate() {
                left |= u32::from(*score >= threshold) << lane;
                *score = if *score >= threshold { *score } else { DROPPED };
            }
            if left.count_ones() < FEWEST_ABREAST {
                break;
            }
        }
        while left != 0 {
            let lane = left.trailing_zeros() as usize;
            strays[done].push(Stray { start: (first + lane) as u32, score: scores[0][lane] });
            left &= left - 1;
        }
    }

    /// Takes the scattered windows through the remaining rounds, eight at a time.
    #[inline(always)]
    fn run_strays(
        &self,
        channels: &[f32],
        starts: &[u32],
        strays: &mut [Vec<Stray>],
        left: &mut Vec<Stray>,
    ) {
        const GROUP: usize = 8;
        let mut joining = strays.iter_mut().skip(1);
        for (round, threshold, starts) in self.steps(starts) {
            let axis = &round.axes[0];
            let reach = starts.iter().copied().max().unwrap_or(0) as usize;
            let mut kept = 0;
            for first in (0..left.len()).step_by(GROUP) {
                let count = GROUP.min(left.len() - first);
                let group: [Stray; GROUP] = from_fn(|lane| left[first + lane.min(count - 1)]);
                let mut windows = [channels; GROUP];
                for (window, stray) in windows.iter_mut().zip(&group) {
                    *window = &channels[stray.start as usize..][..=reach];
                }
                let mut y = [axis.offset; GROUP];
                for (&start, weight) in starts.iter().zip(&axis.weights) {
                    for lane in 0..GROUP {
                        // SAFETY: each window reaches to the largest of `starts`.
                        y[lane] += weight * unsafe { windows[lane].get_unchecked(start as usize) };
                    }
                }
                let mut scores = [from_fn(|lane| group[lane].score)];
                add_curves(&y, &round.tables, &mut scores);
                for (stray, score) in group.into_iter().zip(scores[0]).take(count) {
                    left[kept] = Stray { score, ..stray };
                    kept += usize::from(score >= threshold);
                }
            }
            left.truncate(kept);
            match joining.next() {
                Some(joining) => left.append(joining),
                None if left.is_empty() => return,
                None => {}
            }
        }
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
