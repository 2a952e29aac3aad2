//! Whether a first row of numbers is a header, such as wavelengths or pandas' `0,1,2`.

use super::{Head, LABEL_NAMES, Row, TableOptions, Target, cells};
use crate::Cause;
use crate::error::refuse;

/// So many measurements are unlikely to be in order by chance.
const LONG_SEQUENCE: usize = 8;

pub(super) fn is_header(row: &Row, head: &Head, options: &TableOptions) -> Result<bool, Cause> {
    if let Some(answer) = options.header {
        return Ok(answer);
    }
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

    let numbers_of = |row: &Row| -> Vec<f64> {
        row.cells.iter().filter_map(|cell| cells::any_number(cell)).collect()
    };
    let (numbers, numbers_below) = (numbers_of(row), numbers_of(next));
    let has_word_over_number = row
        .cells
        .iter()
        .zip(&next.cells)
        .any(|(cell, below)| is_word(cell) && cells::is_numeric(below));
    let counts = numbers.len() > 1
        && (numbers[0] == 0.0 || numbers[0] == 1.0)
        && numbers.windows(2).all(|pair| pair[1] == pair[0] + 1.0);
    let is_ordered = |numbers: &[f64]| {
        numbers.is_sorted_by(|left, right| left < right)
            || numbers.is_sorted_by(|left, right| left > right)
    };
    let is_sequence =
        numbers.len() >= LONG_SEQUENCE && is_ordered(&numbers) && !is_ordered(&numbers_below);
    let fractions_below = numbers_below.iter().filter(|number| number.fract() != 0.0).count();

    if is_sequence || (counts && (has_word_over_number || 2 * fractions_below >= numbers.len())) {
        Ok(true)
    } else if has_word_over_number || (counts && numbers.len() > 2) {
        refuse!(
            "line {} could be a header or a sample; say which with --header yes or --header no",
            row.line
        )
    } else {
        Ok(false)
    }
}
