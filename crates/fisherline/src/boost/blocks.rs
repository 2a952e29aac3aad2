//! Features stored for SIMD: a block holds 32 samples side by side, feature after feature.

use bytemuck::{Pod, Zeroable};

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

    pub fn features(&self) -> Features<'_> {
        Features { values: self.as_flattened(), stride: LANES }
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

/// The features of a block, wherever they are stored.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Features<'a> {
    pub values: &'a [f32],
    /// The distance in `values` from one feature to the next.
    pub stride: usize,
}
