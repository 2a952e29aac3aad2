//! Saves and restores boosted models, and the rounds that detectors share with them.

use serde::{Deserialize, Serialize};

use super::encoder::{Columns, Encoder};
use super::model::BoostedLda;
use super::pictures::{PictureFormat, Pictures};
use super::round::{Axis, Output, Round};
use super::settings::{BoostedSettings, MOST_ROUNDS};
use crate::state::State;
use crate::{Classes, Error, Result};

/// No sum of products of such numbers with features overflows.
const LARGEST_NUMBER: f32 = 1e12;

#[derive(Serialize, Deserialize)]
struct Description {
    settings: BoostedSettings,
    classes: Classes,
    input: InputFormat,
    rounds: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum InputFormat {
    Table { columns: usize },
    Images(PictureFormat),
}

impl BoostedLda {
    /// The model as a description and tensors.
    pub fn to_state(&self) -> State {
        let input = match &self.encoder {
            Encoder::Table(columns) => InputFormat::Table { columns: columns.centres.len() },
            Encoder::Images(pictures) => InputFormat::Images(pictures.format.clone()),
        };
        let (settings, classes) = (self.settings.clone(), self.classes.clone());
        let mut state =
            State::new(&Description { settings, classes, input, rounds: self.rounds() });
        if let Encoder::Table(Columns { centres, scales }) = &self.encoder {
            state.put("centres", &[centres.len()], centres.clone());
            state.put("scales", &[scales.len()], scales.clone());
        }
        put_rounds(&mut state, &self.rounds, self.output(), self.classes.len());
        state
    }

    /// Restores a model, checking all of its state.
    pub fn from_state(mut state: State) -> Result<Self> {
        let Description { settings, classes, input, rounds } = state.describe()?;
        let damaged = |error: Error| Error::Damaged(error.to_string());
        settings.check().map_err(damaged)?;
        Error::check_state(classes.len() >= 2, "there are fewer than two classes")?;
        let encoder = match input {
            InputFormat::Images(format) => Encoder::Images(Pictures::new(format)?),
            InputFormat::Table { columns } => Encoder::Table(Columns {
                centres: state.take("centres", &[columns])?,
                scales: state.take("scales", &[columns])?,
            }),
        };
        let output = Output::of(settings.algorithm);
        let rounds = take_rounds(&mut state, rounds, output, classes.len(), encoder.features())?;
        Ok(Self { settings, classes, encoder, rounds })
    }
}

pub(crate) fn put_rounds(state: &mut State, rounds: &[Round], output: Output, classes: usize) {
    let axes = || rounds.iter().flat_map(|round| &round.axes);
    let (count, taps) = (axes().count(), axes().map(|axis| axis.features.len()).sum());
    let axis_counts = rounds.iter().map(|round| round.axes.len() as u32);
    state.put("axis_counts", &[rounds.len()], axis_counts.collect());
    state.put("tap_counts", &[count], axes().map(|axis| axis.features.len() as u32).collect());
    state.put("offsets", &[count], axes().map(|axis| axis.offset).collect());
    state.put("features", &[taps], axes().flat_map(|axis| axis.features.clone()).collect());
    state.put("weights", &[taps], axes().flat_map(|axis| axis.weights.clone()).collect());
    let tables = rounds.iter().flat_map(|round| round.tables.clone());
    state.put("tables", &[count, output.tables(classes), output.width()], tables.collect());
}

/// Removes a tensor of numbers that are safe to compute with.
pub(crate) fn take_bounded(state: &mut State, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
    let values: Vec<f32> = state.take(name, shape)?;
    let bounded = values.iter().all(|value| value.abs() <= LARGEST_NUMBER);
    Error::check_state(bounded, &format!("the tensor `{name}` is out of range"))?;
    Ok(values)
}

pub(crate) fn take_rounds(
    state: &mut State,
    count: usize,
    output: Output,
    classes: usize,
    feature_count: usize,
) -> Result<Vec<Round>> {
    Error::check_state((1..=MOST_ROUNDS).contains(&count), "the number of rounds is out of range")?;
    let mut take_counts = |name: &str, length: usize| -> Result<(Vec<u32>, usize)> {
        let counts: Vec<u32> = state.take(name, &[length])?;
        Error::check_state(!counts.contains(&0), "a round or an axis is empty")?;
        let total = counts.iter().fold(0_usize, |sum, &count| sum.saturating_add(count as usize));
        Ok((counts, total))
    };
    let (axis_counts, axes) = take_counts("axis_counts", count)?;
    let (tap_counts, taps) = take_counts("tap_counts", axes)?;
    let features: Vec<u32> = state.take("features", &[taps])?;
    let known = features.iter().all(|&feature| (feature as usize) < feature_count);
    Error::check_state(known, "an axis uses a feature that does not exist")?;
    let offsets = take_bounded(state, "offsets", &[axes])?;
    let mut weights = take_bounded(state, "weights", &[taps])?.into_iter();
    let (tables, width) = (output.tables(classes), output.width());
    let mut values = take_bounded(state, "tables", &[axes, tables, width])?.into_iter();

    let mut features = features.into_iter();
    let mut axes = tap_counts.into_iter().zip(offsets).map(|(taps, offset)| Axis {
        features: features.by_ref().take(taps as usize).collect(),
        weights: weights.by_ref().take(taps as usize).collect(),
        offset,
    });
    let round = |count: u32| Round {
        axes: axes.by_ref().take(count as usize).collect(),
        tables: values.by_ref().take(count as usize * tables * width).collect(),
    };
    Ok(axis_counts.into_iter().map(round).collect())
}
