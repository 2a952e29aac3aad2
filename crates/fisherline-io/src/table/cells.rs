//! What the text of one cell means: a number, a label or a name.

use fisherline::{Classes, Label};
use unicode_normalization::UnicodeNormalization;

use super::{Head, Layout};
use crate::error::quoted;

/// What stands between the whole part of a number and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

impl DecimalMark {
    /// The mark that the numbers in `columns` show; `None` if they show both or leave it open.
    pub(crate) fn of(head: &Head, layout: &Layout, columns: &[usize]) -> Option<Self> {
        let mut cells = head.samples(layout).flat_map(|row| &row.cells);
        if head.separator != b';' && !cells.any(|cell| cell.contains(',')) {
            return Some(Self::Point);
        }
        let (mut point, mut comma, mut has_comma) = (false, false, false);
        for row in head.samples(layout) {
            for cell in columns.iter().map(|&column| row.cell(column)) {
                match (Self::Point.read(cell), Self::Comma.read(cell)) {
                    (Some(_), None) => point = true,
                    (None, Some(_)) => comma = true,
                    (Some(_), Some(_)) => has_comma |= cell.contains(','),
                    (None, None) => {}
                }
            }
        }
        // Spreadsheets write semicolons where the comma is the decimal mark.
        match (point, comma, head.separator == b';', has_comma) {
            (true, false, ..) | (false, false, false, false) => Some(Self::Point),
            (false, true, ..) | (false, false, true, true) => Some(Self::Comma),
            _ => None,
        }
    }

    pub(super) fn byte(self) -> u8 {
        if self == Self::Point { b'.' } else { b',' }
    }

    /// The number, if `cell` is one with this mark and nothing else.
    pub(super) fn read_plain(self, cell: &[u8]) -> Option<f64> {
        if self == Self::Point {
            return fast_float2::parse(cell).ok();
        }
        let mut buffer = [0; 32];
        let swapped = buffer.get_mut(..cell.len())?;
        for (to, &from) in swapped.iter_mut().zip(cell) {
            *to = match from {
                b',' => b'.',
                b'.' => return None,
                other => other,
            };
        }
        fast_float2::parse(swapped).ok()
    }

    /// The number, if `cell` is one with this mark and with thousands grouped or not.
    fn read(self, cell: &str) -> Option<f64> {
        let (mark, grouping) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let plain = self.read_plain(cell.as_bytes());
        if plain.is_some() || cell.starts_with(char::is_alphabetic) {
            return plain;
        }
        let plain: String = match cell.is_ascii() {
            true => cell.to_owned(),
            false => cell.nfkc().map(|letter| if letter == '−' { '-' } else { letter }).collect(),
        };
        let (whole, fraction) = plain.split_once(mark).unwrap_or((&plain, ""));
        let groups: Vec<_> = whole.split([grouping, ' ', '\'', '’']).collect();
        let leading = groups[0].trim_start_matches(['-', '+']);
        let is_grouped = (1..=3).contains(&leading.len())
            && !leading.starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3)
            && !whole.contains(['e', 'E']);
        let point = if plain.contains(mark) { "." } else { "" };
        let bare = format!("{}{point}{fraction}", groups.concat());
        (groups.len() == 1 || is_grouped).then(|| fast_float2::parse(bare).ok())?
    }
}

fn truth(cell: &str) -> Option<f64> {
    ["false", "true"].iter().position(|word| cell.eq_ignore_ascii_case(word)).map(|one| one as f64)
}

/// The finite number that `cell` is with either mark.
pub(crate) fn any_number(cell: &str) -> Option<f64> {
    let read = DecimalMark::Point.read(cell).or_else(|| DecimalMark::Comma.read(cell));
    read.filter(|number| number.is_finite()).or_else(|| truth(cell))
}

pub(crate) fn is_numeric(cell: &str) -> bool {
    any_number(cell).is_some()
}

pub(crate) fn is_whole(cell: &str) -> bool {
    any_number(cell).is_some_and(|number| number.fract() == 0.0)
}

/// Whether the cell is empty, or is how some program writes that a value is unknown.
pub(crate) fn is_missing(cell: &str) -> bool {
    const MARKERS: [&str; 16] = [
        "", "?", "NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NULL", "#N/A", "#NAME?", "#NULL!",
        "#NUM!", "#REF!", "#VALUE!", "#DIV/0!",
    ];
    MARKERS.contains(&cell)
}

/// Whether the cell may stand for an unknown number, although it could be a name or a label too.
pub(crate) fn is_placeholder(cell: &str) -> bool {
    const MARKERS: [&str; 10] =
        ["null", "Null", "None", "none", "nil", "na", "missing", "-", "--", "."];
    is_missing(cell) || MARKERS.contains(&cell) || cell.parse::<f64>().is_ok_and(|n| !n.is_finite())
}

fn missing(what: &str, cell: &str) -> String {
    let marker = if cell.is_empty() { String::new() } else { format!(" ({})", quoted(cell)) };
    format!("the {what} is missing{marker}; fill it in or remove the row")
}

/// The finite number in `cell`, or what is wrong with it.
pub(crate) fn number(cell: &str, mark: Option<DecimalMark>) -> Result<f64, String> {
    if is_missing(cell) {
        return Err(missing("value", cell));
    }
    let with =
        |tried: DecimalMark| mark.is_none_or(|mark| mark == tried).then(|| tried.read(cell))?;
    let shown = || quoted(cell);
    match (with(DecimalMark::Point), with(DecimalMark::Comma)) {
        (Some(number), _) | (_, Some(number)) if !number.is_finite() => {
            Err(format!("{} is not a finite number", shown()))
        }
        (Some(point), Some(comma)) if point != comma => Err(format!(
            "{} could be {point} or {comma}; say which with --decimal point or --decimal comma",
            shown()
        )),
        (Some(number), _) | (_, Some(number)) => Ok(number),
        (None, None) => truth(cell).ok_or_else(|| match is_numeric(cell) {
            true => format!("{} has another decimal mark than the rest of the table", shown()),
            false => format!("{} is not a number", shown()),
        }),
    }
}

/// A space that does not break looks like any other, and must not make another class.
fn plain_space(letter: char) -> char {
    if matches!(letter, '\u{a0}' | '\u{202f}') { ' ' } else { letter }
}

/// The label in `cell`. `3` and `3.0` are the number 3, but `03` stays as it is written.
pub(crate) fn label(cell: &str) -> Result<Label, String> {
    if is_missing(cell) {
        let advice = if cell.is_empty() { "" } else { "; if that is a class, rename it" };
        return Err(missing("label", cell) + advice);
    }
    let integer = cell.parse::<i64>().ok().filter(|number| number.to_string() == cell);
    let with_fraction = || {
        let number = number(cell, None).ok().or_else(|| cell.strip_suffix(".000")?.parse().ok())?;
        let is_whole = cell.contains(['.', ',']) && number.fract() == 0.0 && number.abs() < 1e15;
        is_whole.then_some(number as i64)
    };
    Ok(match (truth(cell), integer.or_else(with_fraction)) {
        (Some(truth), _) => Label::Bool(truth == 1.0),
        (_, Some(number)) => Label::Integer(number),
        _ => Label::Text(cell.nfc().map(plain_space).collect()),
    })
}

/// The one of `classes` that `label` names. Programs spell truth values each in their own case, so
/// `True` also names a class `TRUE` or `true`.
pub fn find_class<'a>(classes: &'a Classes, label: &Label) -> Option<&'a Label> {
    classes.find(label).map(|class| &classes[class]).or_else(|| {
        let wanted = truth(&label.to_string())?;
        classes.iter().find(|class| truth(&class.to_string()) == Some(wanted))
    })
}

/// A column's name without case, spaces, underscores, hyphens and brackets, for comparing.
pub(crate) fn simplified(name: &str) -> String {
    let is_kept = |letter: &char| !letter.is_whitespace() && !"_-()[]".contains(*letter);
    if name.is_ascii() {
        return name.to_ascii_lowercase().chars().filter(is_kept).collect();
    }
    name.nfkc().filter(is_kept).flat_map(char::to_lowercase).collect()
}
