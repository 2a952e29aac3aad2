//! From rows or images to blocks of features.

use super::blocks::{Block, LANES};
use super::input::Input;
use super::pictures::Pictures;
use crate::{Error, Result};

/// How a model reads its input.
#[derive(Clone, Debug)]
pub(super) enum Encoder {
    Table(Columns),
    Images(Pictures),
}

/// Brings each column of a table to mean 0 and variance 1.
#[derive(Clone, Debug)]
pub(super) struct Columns {
    pub centres: Vec<f64>,
    /// 0 for a constant column.
    pub scales: Vec<f64>,
}

impl Columns {
    /// Measures the given rows of a table, which have the given weights.
    pub fn measure(input: Input, rows: &[usize], weights: &[f32]) -> Self {
        let total: f64 = weights.iter().map(|&weight| f64::from(weight)).sum();
        let measure = |column: usize| {
            let values: Vec<f64> = rows.iter().map(|&row| input.value(row, column)).collect();
            // Working on a scale of about 1 keeps squares from overflowing or vanishing.
            let peak = values.iter().fold(f64::MIN_POSITIVE, |peak, value| value.abs().max(peak));
            let mean = |term: &dyn Fn(f64) -> f64| {
                let terms = values.iter().zip(weights);
                terms.map(|(value, &weight)| f64::from(weight) * term(value / peak)).sum::<f64>()
                    / total
            };
            let centre = mean(&|value| value);
            let spread = mean(&|value| (value - centre).powi(2)).sqrt();
            let varies = spread > 1e-13 && (spread * peak).is_normal();
            (centre * peak, if varies { (spread * peak).recip() } else { 0.0 })
        };
        let (centres, scales) = (0..input.columns().unwrap_or(0)).map(measure).unzip();
        Self { centres, scales }
    }

    /// The features of up to [`LANES`] rows.
    pub fn encode(&self, input: Input, rows: impl Iterator<Item = usize>) -> Block {
        let mut block = Block::zeros(self.centres.len());
        for (lane, row) in rows.enumerate() {
            for (column, feature) in block.iter_mut().enumerate() {
                let gap =
                    (input.value(row, column) - self.centres[column]).clamp(f64::MIN, f64::MAX);
                feature[lane] = (gap * self.scales[column]).clamp(-1e6, 1e6) as f32;
            }
        }
        block
    }
}

impl Encoder {
    pub fn features(&self) -> usize {
        match self {
            Self::Table(columns) => columns.centres.len(),
            Self::Images(pictures) => pictures.layout().features(),
        }
    }

    /// Fails unless `input` is of the kind that the model learnt from.
    pub fn check(&self, input: Input) -> Result<()> {
        let fault = match (self, input.columns()) {
            (Self::Images(_), None) => return Ok(()),
            (Self::Table(_), Some(given)) if given == self.features() => {
                return input.check_finite();
            }
            (Self::Table(_), Some(given)) => {
                format!(
                    "the input has {given} columns, but the model learnt from {}",
                    self.features()
                )
            }
            (Self::Table(_), None) => {
                "the input is images, but the model learnt from a table".into()
            }
            (Self::Images(_), _) => "the input is a table, but the model learnt from images".into(),
        };
        Err(Error::Input(fault))
    }

    /// The features of the samples of one block of a checked input.
    pub fn encode(&self, input: Input, block: usize) -> Result<Block> {
        let samples = block * LANES..input.samples().min((block + 1) * LANES);
        match (self, input) {
            (Self::Images(pictures), Input::Images(images)) => {
                let prepared = images[samples].iter().map(|image| pictures.prepare(image));
                Ok(pictures.encode(&prepared.collect::<Result<Vec<_>>>()?, pictures.whole()))
            }
            (Self::Table(columns), _) => Ok(columns.encode(input, samples)),
            (Self::Images(_), _) => unreachable!("the input was checked"),
        }
    }
}
