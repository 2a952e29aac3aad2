//! An array as a table: each first index is a sample, and the rest is flattened.

use std::ops::Range;
use std::path::Path;

use fisherline::Targets;
use fisherline::exact::SampleForm;
use npyz::TypeChar;

use super::Arrays;
use super::element::label_of_number;
use super::npy::Array;
use crate::error::{quoted, refuse};
use crate::table::places::{Surplus, surplus_advice};
use crate::table::{Head, Outline, chunk_values};
use crate::{Cause, ColumnPlaces, Table, TableOptions, Target, limits};

/// Where a label, group or weight for each sample comes from.
enum Extra {
    Array(String, Array),
    /// A column of the samples themselves, where the file has no other array.
    Column(usize),
}

pub(crate) struct ArrayTable {
    samples: Array,
    /// The columns that are features.
    features: Vec<usize>,
    targets: Option<Extra>,
    groups: Option<Extra>,
    weights: Option<Extra>,
    next_row: usize,
}

impl ArrayTable {
    pub fn open(path: &Path, options: &TableOptions) -> Result<(Self, Outline), Cause> {
        let mut arrays = Arrays::open(path)?;
        let samples = arrays.samples()?;
        let (count, columns, shape) =
            (samples.len(), samples.header.row_length(), samples.header.describe());
        if samples.header.shape.len() == 1 {
            refuse!("the array has shape {shape}, but a table needs (samples, features)");
        } else if columns > limits::COLUMNS {
            refuse!("the array has shape {shape}, past the limit of {} columns", limits::COLUMNS);
        }
        let column = |name: &str| match name.parse::<usize>() {
            Ok(number) if (1..=columns).contains(&number) => Ok(number - 1),
            _ => Err(format!(
                "there is no column {}; an array's are numbered 1 to {columns}",
                quoted(name)
            )),
        };
        let has_columns = arrays.is_single() && samples.header.shape.len() == 2;
        let mut extra = |name: &str| -> Result<_, Cause> {
            Ok(match has_columns {
                true => Extra::Column(column(name)?),
                false => Extra::Array(name.to_owned(), arrays.vector(name, count)?),
            })
        };
        let mut targets = match &options.target {
            // Where they are is worked out below.
            Target::Last if has_columns && options.model.is_some() => None,
            Target::Last if has_columns => Some(Extra::Column(columns - 1)),
            Target::Last => Some(extra("y")?),
            Target::Named(name) => Some(extra(name)?),
            Target::None => None,
        };
        let groups = options.group.as_deref().map(&mut extra).transpose()?;
        let weights = options.weight.as_deref().map(&mut extra).transpose()?;

        let mut taken =
            options.ignore.iter().map(|name| column(name)).collect::<Result<Vec<_>, _>>()?;
        for extra in [&targets, &groups, &weights] {
            if let Some(Extra::Column(column)) = extra {
                taken.push(*column);
            }
        }
        let all: Vec<_> = (0..columns).collect();
        let mut features: Vec<_> = (0..columns).filter(|column| !taken.contains(column)).collect();
        let mut notices = Vec::new();
        if let Some(model) = &options.model {
            let needs_label = has_columns && options.target == Target::Last;
            if features.len() > model.count {
                let head = numbers(&samples, 0..count.min(Head::rows_of_width(columns)))?;
                let cells = &|column| {
                    head.iter().skip(column).step_by(columns).map(f64::to_string).collect()
                };
                let surplus = Surplus { model, columns: &all, free: &features, needs_label, cells };
                let division = surplus.divide();
                let Some(division) = division.filter(|found| has_columns || found.label.is_none())
                else {
                    refuse!(
                        "the model takes {} features, and it is not plain which columns of the \
                         array of shape {shape} they are; {}",
                        model.count,
                        surplus_advice(needs_label)
                    );
                };
                targets = division.label.filter(|_| needs_label).map(Extra::Column).or(targets);
                notices.extend(division.notice(&features, needs_label));
                features = division.features;
            } else if needs_label {
                refuse!(
                    "the model takes {} features and a label, but the array has shape {shape}",
                    model.count
                );
            }
            if features.len() != model.count {
                let besides =
                    if taken.is_empty() { "" } else { " besides labels and columns left out" };
                refuse!(
                    "the model takes {} features, but the array of shape {shape} has {}{besides}",
                    model.count,
                    features.len()
                );
            }
        } else if features.is_empty() {
            refuse!("the array has shape {shape}, which leaves no column to learn from");
        }
        let label = if let Some(Extra::Column(column)) = targets { Some(column) } else { None };
        let places = (options.model.is_none() && features.len() < columns)
            .then(|| ColumnPlaces::of(&all, &features, label));
        let outline = Outline { width: features.len(), names: None, target: None, places, notices };
        Ok((Self { samples, features, targets, groups, weights, next_row: 0 }, outline))
    }

    pub fn share_read(&self) -> f64 {
        self.next_row as f64 / self.samples.len() as f64
    }

    pub fn next(&mut self) -> Result<Option<Table>, Cause> {
        let Self { samples, features, .. } = &*self;
        let columns = samples.header.row_length();
        let step = chunk_values(columns) / columns;
        let rows = self.next_row..samples.len().min(self.next_row + step);
        if rows.is_empty() {
            return Ok(None);
        }
        let mut values = numbers(samples, rows.clone())?;
        if features.len() < columns {
            let all =
                std::mem::replace(&mut values, Vec::with_capacity(rows.len() * features.len()));
            for row in all.chunks_exact(columns) {
                values.extend(features.iter().map(|&column| row[column]));
            }
        }
        if !values.iter().fold(true, |all, value| all & value.is_finite()) {
            let at = values.iter().take_while(|value| value.is_finite()).count();
            let (row, column) = (rows.start + at / features.len(), features[at % features.len()]);
            return Err(fisherline::Error::NotFinite { row, column, value: values[at] }.into());
        }
        let coded = |extra: &Option<Extra>| {
            extra.as_ref().map(|extra| labels(extra, samples, rows.clone()))
        };
        let table = Table {
            values,
            width: features.len(),
            targets: coded(&self.targets).transpose()?,
            groups: coded(&self.groups).transpose()?,
            weights: self
                .weights
                .as_ref()
                .map(|extra| weights(extra, samples, rows.clone()))
                .transpose()?,
            form: form_of(samples).filter(|_| features.len() == columns),
        };
        self.next_row = rows.end;
        Ok(Some(table))
    }
}

/// A last axis of one channel says nothing.
fn form_of(samples: &Array) -> Option<SampleForm> {
    let (shape, element) = (&samples.header.shape[1..], samples.header.element);
    let shape = if let [_, _, 1] = shape { &shape[..2] } else { shape };
    let is_unsigned = element.kind == TypeChar::Uint && element.bytes <= 2;
    let bits = is_unsigned.then(|| 8 * element.bytes as u8);
    (shape.len() > 1).then(|| SampleForm { shape: shape.to_vec(), bits })
}

fn numbers(array: &Array, rows: Range<usize>) -> Result<Vec<f64>, Cause> {
    Ok(array.header.element.numbers(&array.rows(rows)?, |number| number))
}

fn column_of(samples: &Array, column: usize, rows: Range<usize>) -> Result<Vec<f64>, Cause> {
    let (element, data) = (samples.header.element, samples.rows(rows)?);
    let cells = data.chunks_exact(element.bytes).skip(column).step_by(samples.header.row_length());
    Ok(element.numbers(&cells.flatten().copied().collect::<Vec<_>>(), |number| number))
}

fn labels(extra: &Extra, samples: &Array, rows: Range<usize>) -> Result<Targets, Cause> {
    match extra {
        Extra::Array(name, array) => array.labels(name, rows),
        Extra::Column(column) => (rows.clone().zip(column_of(samples, *column, rows)?))
            .map(|(row, number)| {
                label_of_number(number).map_err(|fault| {
                    format!("at [{row}, {column}], {fault}; save an .npz archive with `X` and `y`")
                        .into()
                })
            })
            .collect(),
    }
}

fn weights(extra: &Extra, samples: &Array, rows: Range<usize>) -> Result<Vec<f64>, Cause> {
    let weights = match extra {
        Extra::Array(name, array) if array.header.element.is_text() => {
            refuse!("the weights in {} are text", quoted(name))
        }
        Extra::Array(_, array) => numbers(array, rows.clone())?,
        Extra::Column(column) => column_of(samples, *column, rows.clone())?,
    };
    match rows.zip(&weights).find(|(_, weight)| !(0.0..f64::INFINITY).contains(*weight)) {
        Some((row, weight)) => refuse!("the weight of row {row} (counting from 0) is {weight}"),
        None => Ok(weights),
    }
}
