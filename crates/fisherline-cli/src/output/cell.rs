//! One value of a result.

use std::borrow::Cow;

use fisherline::Label;
use serde::{Serialize, Serializer};

use super::text::{inert, printable};

/// A value that knows how to show itself in each format.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell<'a> {
    /// The field does not apply to this input, and is left out.
    Absent,
    /// The label of what resembles no class: null for programs.
    Unknown,
    Text(Cow<'a, str>),
    Label(&'a Label),
    Count(usize),
    Number(f64),
    /// From 0 to 1: a percentage for people.
    Share(f64),
}

impl Cell<'_> {
    pub fn is_numeric(&self) -> bool {
        matches!(self, Self::Count(_) | Self::Number(_) | Self::Share(_))
    }

    /// Rounded, and safe on a terminal.
    pub fn for_people(&self) -> String {
        match self {
            Self::Absent => String::new(),
            Self::Unknown => "(unknown)".to_owned(),
            Self::Text(text) => printable(text).into_owned(),
            Self::Label(label) => printable(&label.to_string()).into_owned(),
            Self::Count(count) => count.to_string(),
            Self::Number(number) | Self::Share(number) if number.is_nan() => "-".to_owned(),
            Self::Number(number) => format!("{number:.3}"),
            Self::Share(share) => format!("{:.1}%", 100.0 * share),
        }
    }

    /// Appends the value in full, safe in a spreadsheet.
    pub fn push_to(&self, record: &mut csv::ByteRecord) {
        let mut push = |field: &str| record.push_field(field.as_bytes());
        match self {
            Self::Text(text) => push(&inert(text)),
            Self::Label(Label::Text(text)) => push(&inert(text)),
            Self::Label(label) => push(&label.to_string()),
            Self::Count(count) => push(itoa::Buffer::new().format(*count)),
            Self::Number(number) | Self::Share(number) if !number.is_nan() => {
                push(zmij::Buffer::new().format(*number));
            }
            _ => push(""),
        }
    }
}

impl Serialize for Cell<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Absent | Self::Unknown => serializer.serialize_none(),
            Self::Text(text) => text.serialize(serializer),
            Self::Label(label) => label.serialize(serializer),
            Self::Count(count) => count.serialize(serializer),
            Self::Number(number) | Self::Share(number) => number.serialize(serializer),
        }
    }
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Cell<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<usize> for Cell<'_> {
    fn from(count: usize) -> Self {
        Self::Count(count)
    }
}

impl<'a, T: Into<Cell<'a>>> From<Option<T>> for Cell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Absent, Into::into)
    }
}
