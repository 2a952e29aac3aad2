//! The labelled, weighted samples that boosting learns from.
//!
//! A round reads a few features of every sample, so the values of a feature lie together.

use std::sync::Mutex;

use fisherline_linalg::{Mat, memory, vector};
use rayon::prelude::*;

use super::blocks::{Block, Features, LANES, Lanes};
use super::round::Axis;
use crate::Result;

/// The most blocks of a sheet. An odd number keeps features out of each other's cache sets.
const SHEET_BLOCKS: usize = 31;

/// The samples that one thread takes at a time. Sums are added sheet by sheet, in order.
#[derive(Debug)]
pub(super) struct Sheet {
    /// features × blocks × lanes
    values: Vec<f32>,
    /// The class of each sample.
    pub codes: Vec<u32>,
    /// The weight of each sample; 0 where the lane of a block is unused.
    pub weights: Vec<f32>,
}

impl Sheet {
    pub fn blocks(&self) -> usize {
        self.codes.len() / LANES
    }

    pub fn block(&self, index: usize) -> Features<'_> {
        Features { values: &self.values[index * LANES..], stride: self.codes.len() }
    }

    /// One feature of every sample.
    #[inline(always)]
    pub fn feature(&self, feature: u32) -> &[f32] {
        &self.values[feature as usize * self.codes.len()..][..self.codes.len()]
    }

    /// Writes the coordinate of every sample on an axis.
    pub fn project(&self, axis: &Axis, coordinates: &mut [f32]) {
        coordinates.fill(axis.offset);
        for (&feature, &weight) in axis.features.iter().zip(&axis.weights) {
            vector::add_scaled(coordinates, weight, self.feature(feature));
        }
    }

    fn put(&mut self, index: usize, block: &[Lanes]) {
        let blocks = self.blocks();
        for (slot, lanes) in
            self.values.as_chunks_mut().0[index..].iter_mut().step_by(blocks).zip(block)
        {
            *slot = *lanes;
        }
    }
}

#[derive(Debug)]
pub(crate) struct Examples {
    pub(super) sheets: Vec<Sheet>,
    pub(super) features: usize,
    pub(super) class_count: usize,
}

impl Examples {
    pub fn new(features: usize, class_count: usize) -> Self {
        Self { sheets: Vec::new(), features, class_count }
    }

    /// Appends samples, given the class and weight of each. `encode` gives the features of a block
    /// of them by its number. Call it on the thread pool.
    pub fn extend(
        &mut self,
        samples: &[(u32, f32)],
        encode: impl Fn(usize) -> Result<Block> + Sync,
    ) -> Result<()> {
        let blank = |samples: &[(u32, f32)]| {
            let length = samples.len().next_multiple_of(LANES);
            let padded = samples.iter().copied().chain(std::iter::repeat((0, 0.0)));
            let (codes, weights) = padded.take(length).unzip();
            Mutex::new(Sheet { values: memory::zeros(self.features * length), codes, weights })
        };
        let sheets: Vec<_> = samples.chunks(SHEET_BLOCKS * LANES).map(blank).collect();
        (0..samples.len().div_ceil(LANES)).into_par_iter().try_for_each(|index| {
            let block = encode(index)?;
            let mut sheet = sheets[index / SHEET_BLOCKS].lock().expect("no writer panics");
            sheet.put(index % SHEET_BLOCKS, &block);
            Ok(())
        })?;
        self.sheets.extend(sheets.into_iter().map(|sheet| sheet.into_inner().expect("as above")));
        Ok(())
    }

    /// How many samples there are, with the unused lanes of their blocks.
    pub(super) fn len(&self) -> usize {
        self.sheets.iter().map(|sheet| sheet.codes.len()).sum()
    }

    pub(super) fn blocks(&self) -> Vec<Features<'_>> {
        self.sheets.iter().flat_map(|sheet| (0..sheet.blocks()).map(|at| sheet.block(at))).collect()
    }

    /// Gives every sample of a class the same weight.
    pub fn weigh_class(&mut self, class: u32, weight: f32) {
        for Sheet { codes, weights, .. } in &mut self.sheets {
            let own =
                weights.iter_mut().zip(codes).filter(|(old, code)| **code == class && **old > 0.0);
            own.for_each(|(old, _)| *old = weight);
        }
    }

    /// samples × features, for the samples at some `places` of each sheet.
    pub(super) fn gather(&self, places: &[Vec<u16>], features: &[u32]) -> Mat<f32> {
        let mut table = Mat::zeros(places.iter().map(Vec::len).sum(), features.len());
        for (column, &feature) in features.iter().enumerate() {
            let mut rest = table.col_as_slice_mut(column);
            for (sheet, places) in self.sheets.iter().zip(places) {
                let own = rest.split_off_mut(..places.len()).expect("the table has room for all");
                let values = sheet.feature(feature);
                own.iter_mut().zip(places).for_each(|(out, &at)| *out = values[usize::from(at)]);
            }
        }
        table
    }
}
