//! One value of a result.

use std::borrow::Cow;
use std::fmt;

use fisherline::Label;
use fisherline_io::listed;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::text::{inert, printable};

/// A value that knows how to show itself in each format.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell<'a> {
    /// The field does not apply to this input, and is left out.
    Absent,
    /// The label of what resembles no class: null for programs.
    Unknown,
    /// The answer for a photograph in which nothing was found: null for programs.
    Nothing,
    Text(Cow<'a, str>),
    Label(&'a Label),
    Integer(i64),
    Number(f64),
    /// From 0 to 1: a percentage for people.
    Share(f64),
    /// Of which people see the first few.
    List(Vec<Label>),
    /// Never rounded.
    Setting(Value),
}

impl Cell<'_> {
    pub fn is_numeric(&self) -> bool {
        matches!(self, Self::Integer(_) | Self::Number(_) | Self::Share(_))
    }

    /// Appends the value in full, safe in a spreadsheet.
    pub fn push_to(&self, record: &mut csv::ByteRecord) {
        let mut push = |field: &str| record.push_field(field.as_bytes());
        match self {
            Self::Text(text) => push(&inert(text)),
            Self::Label(Label::Text(text)) => push(&inert(text)),
            Self::Label(Label::Integer(number)) => push(itoa::Buffer::new().format(*number)),
            Self::Label(label) => push(&label.to_string()),
            Self::List(labels) => push(&json!(labels).to_string()),
            Self::Setting(_) => push(&self.to_string()),
            Self::Integer(number) => push(itoa::Buffer::new().format(*number)),
            Self::Number(number) | Self::Share(number) if !number.is_nan() => {
                push(zmij::Buffer::new().format(*number));
            }
            _ => push(""),
        }
    }
}

/// For people: rounded, and safe on a terminal.
impl fmt::Display for Cell<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Absent => Ok(()),
            Self::Unknown => out.write_str("(unknown)"),
            Self::Nothing => out.write_str("(nothing)"),
            Self::Text(text) => out.write_str(&printable(text)),
            Self::Label(Label::Text(text)) | Self::Setting(Value::String(text)) => {
                out.write_str(&printable(text))
            }
            Self::Label(label) => label.fmt(out),
            Self::List(labels) => out.write_str(&printable(&listed(labels))),
            Self::Setting(value) => value.fmt(out),
            Self::Integer(number) => number.fmt(out),
            Self::Number(number) | Self::Share(number) if number.is_nan() => out.write_str("-"),
            Self::Number(number) => write!(out, "{number:.3}"),
            Self::Share(share) => write!(out, "{:.1}%", 100.0 * share),
        }
    }
}

impl Serialize for Cell<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Absent | Self::Unknown | Self::Nothing => serializer.serialize_none(),
            Self::Text(text) => text.serialize(serializer),
            Self::Label(label) => label.serialize(serializer),
            Self::List(labels) => labels.serialize(serializer),
            Self::Setting(value) => value.serialize(serializer),
            Self::Integer(number) => number.serialize(serializer),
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
        Self::Integer(count as i64)
    }
}

impl<'a, T: Into<Cell<'a>>> From<Option<T>> for Cell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Absent, Into::into)
    }
}
