//! What the samples were before they were flattened into rows.

use std::fmt;

use fisherline_linalg::{MatRef, Real};
use serde::{Deserialize, Serialize};

use super::ExactLda;
use crate::{Error, Result};

/// A mean value this many times beyond that of every class is on another scale. The nearest usual
/// scales, of 12 and 16 bits, are 16 times apart.
const OTHER_SCALE: f64 = 8.0;

/// The shape and type of samples that have several axes, such as trials or images.
///
/// The model keeps it for whoever flattens later samples: its own methods see only rows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SampleForm {
    /// The length of each axis; the last runs fastest.
    pub shape: Vec<usize>,
    /// 8 or 16 for the unsigned types in which images come; `None` for any other type.
    pub bits: Option<u8>,
}

impl SampleForm {
    pub(super) fn fills(&self, features: usize) -> bool {
        let size = self.shape.iter().try_fold(1, |size: usize, &axis| size.checked_mul(axis));
        self.shape.len() > 1 && size == Some(features)
    }
}

impl fmt::Display for SampleForm {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let axes: Vec<String> = self.shape.iter().map(usize::to_string).collect();
        let kind = self.bits.map_or("numbers".to_owned(), |bits| format!("{bits}-bit values"));
        write!(formatter, "{} {kind}", axes.join("×"))
    }
}

impl ExactLda {
    /// What its rows were flattened from, if that was recorded.
    pub fn sample_form(&self) -> Option<&SampleForm> {
        self.sample_form.as_ref()
    }

    /// Records what its rows were flattened from. Models of different forms do not merge.
    pub fn set_sample_form(&mut self, form: SampleForm) -> Result<()> {
        let features = self.features();
        if !form.fills(features) {
            return Err(Error::Input(format!("{form} do not flatten to {features} columns")));
        }
        self.sample_form = Some(form);
        Ok(())
    }

    /// Fails if `rows` came with other [`bits`](SampleForm::bits) than the samples that it learnt,
    /// and are on another scale too. Rows of the same type may have any size, as in a table.
    pub fn check_scale<T: Real>(&self, rows: MatRef<T>, bits: Option<u8>) -> Result<()> {
        if self.sample_form.as_ref().is_none_or(|form| form.bits == bits) {
            return Ok(());
        }
        let (level, statistics) = (mean_size(rows), self.statistics());
        let levels = statistics.means().col_iter().map(|mean| mean_size(mean.transpose().as_mat()));
        let (low, high) = levels
            .filter(|&level| level > 0.0)
            .fold((f64::INFINITY, 0.0_f64), |(low, high), level| (low.min(level), high.max(level)));
        // Black is the same on every scale, and NaN has an error of its own.
        let is_known = level.is_normal() && high > 0.0;
        if is_known && !(low / OTHER_SCALE..=high * OTHER_SCALE).contains(&level) {
            return Err(Error::Input(format!(
                "the input has another type and scale than the training data: its values are \
                 about {level:.2}, not {:.2}; convert it to that scale and type",
                low.midpoint(high)
            )));
        }
        Ok(())
    }
}

fn mean_size<T: Real>(rows: MatRef<T>) -> f64 {
    let sizes = rows.row_iter().flat_map(|row| row.iter()).map(|value| value.widen().abs());
    sizes.sum::<f64>() / (rows.nrows() * rows.ncols()) as f64
}
