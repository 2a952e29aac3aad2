//! Features stored for SIMD: a block holds 32 samples side by side, feature after feature.

use bytemuck::{Pod, Zeroable};
use fisherline_linalg::Mat;

/// The samples in a block.
pub(crate) const LANES: usize = 32;

/// One number for each sample of a block.
pub(crate) type Lanes = [f32; LANES];

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
struct Aligned(Lanes);

/// The features of up to [`LANES`] samples.
#[derive(Clone, Debug)]
pub(crate) struct Block(Vec<Aligned>);

impl Block {
    pub fn zeros(features: usize) -> Self {
        Self(bytemuck::zeroed_vec(features))
    }

    /// Sets samples of the same length side by side.
    pub fn interleave<S: AsRef<[f32]>>(samples: &[S]) -> Self {
        let mut block = Self::zeros(samples[0].as_ref().len());
        for (lane, sample) in samples.iter().enumerate() {
            (block.iter_mut().zip(sample.as_ref())).for_each(|(slot, &value)| slot[lane] = value);
        }
        block
    }
}

impl std::ops::Deref for Block {
    type Target = [Lanes];

    #[inline(always)]
    fn deref(&self) -> &[Lanes] {
        bytemuck::cast_slice(&self.0)
    }
}

impl std::ops::DerefMut for Block {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Lanes] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

/// Labelled, weighted samples. Sample `i` is lane `i % LANES` of block `i / LANES`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Examples {
    pub blocks: Vec<Block>,
    /// One for each lane of each block.
    pub codes: Vec<u32>,
    /// One for each lane of each block; 0 where a lane is unused.
    pub weights: Vec<f32>,
    pub class_count: usize,
}

impl Examples {
    /// Appends blocks, with the class and weight of each of their samples.
    pub fn extend(&mut self, blocks: Vec<Block>, samples: impl IntoIterator<Item = (u32, f32)>) {
        self.blocks.extend(blocks);
        for (code, weight) in samples {
            self.codes.push(code);
            self.weights.push(weight);
        }
        self.codes.resize(self.blocks.len() * LANES, 0);
        self.weights.resize(self.blocks.len() * LANES, 0.0);
    }

    /// Some features of some samples, one sample a column.
    pub fn gather(&self, samples: &[u32], features: &[u32]) -> Mat<f32> {
        let mut columns = Mat::zeros(features.len(), samples.len());
        for (column, &sample) in samples.iter().enumerate() {
            let (block, lane) = (&*self.blocks[sample as usize / LANES], sample as usize % LANES);
            for (value, &feature) in columns.col_as_slice_mut(column).iter_mut().zip(features) {
                *value = block[feature as usize][lane];
            }
        }
        columns
    }
}
