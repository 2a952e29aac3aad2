//! Whether a first row of numbers is a header, such as wavelengths or pandas' `0,1,2`.

use super::{Head, LABEL_NAMES, Row, TableOptions, Target, cells};
use crate::Cause;
use crate::error::refuse;

/// So many measurements are unlikely to be in order by chance.
const LONG_SEQUENCE: usize = 8;

pub(super) fn is_header(row: &Row, head: &Head, options: &TableOptions) -> Result<bool, Cause> {
    if let Some(names) = options.model.as_ref().and_then(|model| model.names.as_ref()) {
        let present: std::collections::HashSet<_> = row.cells.iter().collect();
        if names.iter().all(|name| present.contains(name)) {
            return Ok(true);
        }
    }
    let is_word = |cell: &str| !cells::is_missing(cell) && !cells::is_numeric(cell);
    let is_label_name = |cell: &String| {
        LABEL_NAMES.contains(&cells::simplified(cell).as_str())
            || matches!(&options.target, Target::Named(name) if name == cell)
    };
    let Some(next) = head.rows.iter().find(|other| other.line > row.line) else { return Ok(false) };
    if row.cells.iter().any(|cell| is_word(cell) && is_label_name(cell)) {
        return Ok(true);
    }

    let (numbers, numbers_below) = (numbers_of(row), numbers_of(next));
    let has_word_over_number = row
        .cells
        .iter()
        .zip(&next.cells)
        .any(|(cell, below)| is_word(cell) && cells::is_numeric(below));
    let counts = numbers.len() > 1
        && (numbers[0] == 0.0 || numbers[0] == 1.0)
        && numbers.windows(2).all(|pair| pair[1] == pair[0] + 1.0);
    let fractions_below = numbers_below.iter().filter(|number| number.fract() != 0.0).count();
    let counts_columns = counts && (has_word_over_number || 2 * fractions_below >= numbers.len());

    let is_scale = if numbers.len() >= LONG_SEQUENCE && is_ordered(&numbers) {
        is_scale(row, &numbers, head)
    } else {
        Some(false)
    };
    match is_scale {
        _ if counts_columns => Ok(true),
        Some(true) => Ok(true),
        Some(false) if !(has_word_over_number || (counts && numbers.len() > 2)) => Ok(false),
        _ => refuse!(
            "line {} could be a header or a sample; say which with --header yes or --header no",
            row.line
        ),
    }
}

fn numbers_of(row: &Row) -> Vec<f64> {
    row.cells.iter().filter_map(|cell| cells::any_number(cell)).collect()
}

fn is_ordered(numbers: &[f64]) -> bool {
    numbers.is_sorted_by(f64::lt) || numbers.is_sorted_by(f64::gt)
}

/// Whether a row of rising or falling numbers is a scale, such as wavelengths, or a curve like the
/// samples below it; `None` if that is open.
fn is_scale(row: &Row, numbers: &[f64], head: &Head) -> Option<bool> {
    let below = || head.rows.iter().filter(|other| other.line > row.line);
    // A label at either end would break the order.
    let has_curves = below().map(numbers_of).any(|numbers| {
        numbers.len() >= LONG_SEQUENCE && is_ordered(&numbers[1..numbers.len() - 1])
    });
    let is_far_out = |(column, cell): (usize, &String)| {
        let values = below().filter_map(|other| cells::any_number(other.cell(column)));
        let (low, high) = values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| {
            (low.min(value), high.max(value))
        });
        let usual = low - (high - low)..=high + (high - low);
        cells::any_number(cell).is_some_and(|number| !usual.contains(&number))
    };
    let stands_apart =
        2 * row.cells.iter().enumerate().filter(|&cell| is_far_out(cell)).count() > numbers.len();
    let step = numbers[1] - numbers[0];
    let is_even = numbers.windows(2).all(|pair| ((pair[1] - pair[0]) / step - 1.0).abs() < 0.05);
    match (has_curves, stands_apart) {
        (true, false) => Some(false),
        (false, _) if stands_apart || is_even => Some(true),
        _ => None,
    }
}
