//! Class labels, and their numbering inside a model.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The name of a class. It keeps its type, so that Python gets back what it gave.
///
/// Labels that print the same name the same class: the `3` of an array is the `"3"` of a folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Label {
    /// A truth value.
    Bool(bool),
    /// A whole number.
    Integer(i64),
    /// A finite number.
    Real(f64),
    /// Any text.
    Text(String),
}

impl Label {
    /// The order of NumPy's `unique`: numbers by value, then text by code point.
    pub fn order(&self, other: &Self) -> Ordering {
        let number = |label: &Self| match *label {
            Self::Bool(value) => f64::from(value),
            Self::Integer(value) => value as f64,
            Self::Real(value) => value,
            Self::Text(_) => f64::INFINITY,
        };
        match (self, other) {
            (Self::Text(left), Self::Text(right)) => left.cmp(right),
            (Self::Integer(left), Self::Integer(right)) => left.cmp(right),
            _ => number(self).total_cmp(&number(other)),
        }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool(true) => formatter.pad("True"),
            Self::Bool(false) => formatter.pad("False"),
            Self::Integer(value) => value.fmt(formatter),
            Self::Real(value) => value.fmt(formatter),
            Self::Text(value) => value.fmt(formatter),
        }
    }
}

impl From<&str> for Label {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Label {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<i64> for Label {
    fn from(number: i64) -> Self {
        Self::Integer(number)
    }
}

/// Distinct labels, numbered in the order in which they were added.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<Label>", into = "Vec<Label>")]
pub struct Classes {
    labels: Vec<Label>,
    index_of_name: HashMap<String, usize>,
}

impl Classes {
    /// The number of `label`, if it is known.
    pub fn find(&self, label: &Label) -> Option<usize> {
        self.index_of_name.get(&label.to_string()).copied()
    }

    /// The number of `label`, which is added at the end if it is new.
    pub fn insert(&mut self, label: &Label) -> usize {
        *self.index_of_name.entry(label.to_string()).or_insert_with(|| {
            self.labels.push(label.clone());
            self.labels.len() - 1
        })
    }

    /// Removes a class; those after it move down by one.
    pub fn remove(&mut self, class: usize) {
        self.labels.remove(class);
        *self = std::mem::take(&mut self.labels).into();
    }
}

impl std::ops::Deref for Classes {
    type Target = [Label];

    fn deref(&self) -> &[Label] {
        &self.labels
    }
}

impl From<Vec<Label>> for Classes {
    fn from(labels: Vec<Label>) -> Self {
        Targets::from_iter(labels).classes
    }
}

impl From<Classes> for Vec<Label> {
    fn from(classes: Classes) -> Self {
        classes.labels
    }
}

/// The class of each sample. Collect one from an iterator of labels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Targets {
    /// The distinct labels.
    pub classes: Classes,
    /// For each sample, its number in `classes`.
    pub codes: Vec<u32>,
}

impl Targets {
    /// Appends a sample's label.
    pub fn push(&mut self, label: &Label) {
        self.codes.push(self.classes.insert(label) as u32);
    }

    /// The label of each sample.
    pub fn labels(&self) -> impl ExactSizeIterator<Item = &Label> {
        self.codes.iter().map(|&code| &self.classes[code as usize])
    }

    /// Fails unless each of `count` samples has a label and, if there are weights, a usable one.
    pub(crate) fn check(&self, count: usize, weights: Option<&[f64]>) -> Result<()> {
        let fail = |fault: String| Err(Error::Input(fault));
        for (name, length) in
            [("labels", self.codes.len()), ("weights", weights.map_or(count, <[f64]>::len))]
        {
            if length != count {
                return fail(format!("there are {count} samples, but {length} {name}"));
            }
        }
        if self.codes.iter().copied().max().is_some_and(|code| code as usize >= self.classes.len())
        {
            return fail("a sample's class number has no label".into());
        }
        let weights = weights.unwrap_or_default();
        match weights.iter().position(|weight| !(0.0..=1e100).contains(weight)) {
            Some(at) => fail(format!(
                "the weight of sample {at} (counting from 0) is {:?}; weights must be between 0 and 1e100",
                weights[at]
            )),
            None => Ok(()),
        }
    }
}

impl<L: Into<Label>> FromIterator<L> for Targets {
    fn from_iter<I: IntoIterator<Item = L>>(labels: I) -> Self {
        let mut targets = Self::default();
        for label in labels {
            targets.push(&label.into());
        }
        targets
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_and_its_text_are_one_class() {
        let targets: Targets =
            [Label::Integer(3), "3".into(), Label::Real(3.0), "03".into()].into_iter().collect();
        assert_eq!(targets.codes, [0, 0, 0, 1]);
        assert_eq!(targets.classes[0], Label::Integer(3));
    }

    #[test]
    fn labels_keep_their_types_through_json() {
        let labels = vec![Label::Bool(true), 2.into(), Label::Real(5.0), "7".into()];
        let text = serde_json::to_string(&Classes::from(labels.clone())).unwrap();
        assert_eq!(*serde_json::from_str::<Classes>(&text).unwrap(), labels);
    }
}
