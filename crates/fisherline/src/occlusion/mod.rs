//! Which pixels to distrust, and what was behind them.
//!
//! - [`hypotheses`] is Algorithm 1 of Uray et al.
//! - [`impulses`] removes scattered noise, by what neighbouring pixels say.
//! - [`scattered`] removes it by what the subspace says, when neighbours say too little.
//! - The rest finds compact occluders. A [`View`] of the image is matched, part by part, with
//!   [`Witness`]es, which are earlier images; the best are warped into an [`Expectation`]; and a
//!   [`Region`] is where the image departs from it behind edges of its own.

mod cells;
mod descriptor;
mod expectation;
pub(crate) mod hypotheses;
pub(crate) mod impulses;
mod labelling;
mod matching;
mod plane;
mod region;
pub(crate) mod scattered;
mod sighting;
#[cfg(test)]
mod tests;
mod tones;
mod view;

pub(crate) use cells::{CELLS, Grid};
pub(crate) use expectation::Expectation;
pub(crate) use matching::Search;
pub(crate) use region::{Caution, Region};
pub(crate) use sighting::{Sighting, UsualOccluder};
pub(crate) use view::{Tone, View, Witness};

/// An image in a model's frame, while its untrusted pixels are found and replaced.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Canvas {
    /// Channel after channel.
    pub values: Vec<f32>,
    /// True for each pixel that is missing or distrusted.
    pub set_aside: Vec<bool>,
}

impl Canvas {
    /// The share of the pixels that are set aside.
    pub(crate) fn share(&self) -> f64 {
        self.set_aside.iter().map(|&is| u32::from(is)).sum::<u32>() as f64
            / self.set_aside.len() as f64
    }

    /// The pixels that are set aside, if any are.
    pub(crate) fn mask(&self) -> Option<&[bool]> {
        self.set_aside.contains(&true).then_some(&self.set_aside)
    }

    /// The indices into `values` of the pixels that are not set aside.
    pub(crate) fn trusted(&self) -> Vec<u32> {
        let is_trusted = self.set_aside.iter().cycle().map(|&is| !is);
        (0..self.values.len() as u32)
            .zip(is_trusted)
            .filter_map(|(i, is)| is.then_some(i))
            .collect()
    }

    /// Takes the pixels that are set aside from `source`.
    pub(crate) fn fill_from(&mut self, source: &[f32]) {
        let set_aside = self.set_aside.iter().cycle();
        for ((value, &source), &set_aside) in self.values.iter_mut().zip(source).zip(set_aside) {
            *value = if set_aside { source } else { *value };
        }
    }
}

/// Student's t density with three degrees of freedom: residuals have heavy tails.
#[inline(always)]
fn residual_density(residual: f32, scale: f32) -> f32 {
    let squared = scale * scale;
    let spread = squared + residual * residual * (1.0 / 3.0);
    0.3676 * scale * squared / (spread * spread)
}
