//! Columns that name, number or time the rows. A model that learnt from one would do well on its
//! own table, where such a column often follows the classes, and badly on every other.

use super::TELLING_ROWS;
use crate::table::cells;

/// Headings that mark an ID whatever the column holds.
const ALWAYS: [&str; 7] = ["#", "index", "idx", "no.", "nr", "row", "uuid"];
/// What whole numbers count, if the heading is one of these, alone or before one of [`ENDINGS`].
const COUNTED: [&str; 12] = [
    "sample",
    "subject",
    "patient",
    "participant",
    "specimen",
    "record",
    "case",
    "trial",
    "session",
    "user",
    "customer",
    "serial",
];
const ENDINGS: [&str; 8] = ["id", "no", "no.", "nr", "num", "number", "key", "#"];
const CLOCKS: [&str; 4] = ["time", "timestamp", "date", "datetime"];

/// Whether the heading alone marks an ID, as `patient_id`, `userId` and pandas' `Unnamed: 0` do.
pub(super) fn is_identifier_name(heading: &str) -> bool {
    let lower = heading.to_lowercase();
    let camel_case_start = heading.strip_suffix("Id").or(heading.strip_suffix("ID"));
    ALWAYS.contains(&lower.as_str())
        || lower.starts_with("unnamed: ")
        || camel_case_start.is_some_and(|start| start.ends_with(char::is_lowercase))
        || words(&lower).any(|word| word == "id")
}

/// Whether a column with this heading, which may be empty, and these first cells is an ID.
pub(super) fn holds_identifiers<'a>(heading: &str, cells: impl Iterator<Item = &'a str>) -> bool {
    let name = cells::simplified(heading);
    let lower = heading.to_lowercase();
    let is_clock = words(&lower).next().is_some_and(|word| CLOCKS.contains(&word));
    let read = |cell| cells::any_number(cell).filter(|number| is_clock || number.fract() == 0.0);
    let Some(mut numbers) = cells.map(read).collect::<Option<Vec<_>>>() else { return false };
    let stem = ENDINGS.iter().find_map(|ending| name.strip_suffix(ending));
    if COUNTED.contains(&stem.unwrap_or(&name)) {
        return true;
    } else if numbers.len() < TELLING_ROWS {
        return false;
    } else if numbers.is_sorted_by(f64::lt) || numbers.is_sorted_by(f64::gt) {
        return true;
    }

    // Shuffled. n measurements with r possible values all differ with a chance of exp(−n² / 2r).
    numbers.sort_unstable_by(f64::total_cmp);
    let (count, range) = (numbers.len() as f64, numbers[numbers.len() - 1] - numbers[0] + 1.0);
    let is_crowded = range == count || count * count > 40.0 * range;
    !is_clock && numbers.is_sorted_by(f64::lt) && (is_crowded || stem.is_some())
}

fn words(heading: &str) -> impl Iterator<Item = &str> {
    heading.split(|letter: char| !letter.is_alphanumeric())
}
