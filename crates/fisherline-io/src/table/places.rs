//! Telling a model's features from the other columns of a table, where no names do it.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::roles::TELLING_ROWS;
use super::{ModelColumns, cells};
use crate::error::listed;

/// The columns of a training table that were not learnt from. They are counted from 0,
/// and empty columns do not count.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ColumnPlaces {
    /// The column of labels.
    pub target: Option<usize>,
    /// The others, such as IDs and weights, in order.
    pub left_out: Vec<usize>,
}

impl ColumnPlaces {
    /// The places among `columns` of all but the `features`; both are in order.
    pub(crate) fn of(columns: &[usize], features: &[usize], label: Option<usize>) -> Self {
        let target = label.and_then(|label| columns.binary_search(&label).ok());
        let is_left_out = |&place: &usize| {
            Some(place) != target && features.binary_search(&columns[place]).is_err()
        };
        Self { target, left_out: (0..columns.len()).filter(is_left_out).collect() }
    }
}

/// One way to divide a table's columns.
pub(crate) struct Division {
    pub features: Vec<usize>,
    pub label: Option<usize>,
}

impl Division {
    /// Names those of the `free` columns that go unused, if any do.
    pub fn notice(&self, free: &[usize], uses_label: bool) -> Option<String> {
        let is_unused = |&&column: &&usize| {
            self.features.binary_search(&column).is_err()
                && !(uses_label && self.label == Some(column))
        };
        let unused = free.iter().filter(is_unused).map(|column| format!("column {}", column + 1));
        let names = listed(unused);
        (!names.is_empty()).then(|| format!("the model does not use {names}"))
    }
}

/// A table with more columns than its model has features.
pub(crate) struct Surplus<'a> {
    pub model: &'a ModelColumns,
    /// The filled columns, in order.
    pub columns: &'a [usize],
    /// Those of them that no option has named.
    pub free: &'a [usize],
    /// Whether one of the free columns has to be the labels.
    pub needs_label: bool,
    /// The first cells of a column.
    pub cells: &'a dyn Fn(usize) -> Vec<String>,
}

impl Surplus<'_> {
    /// The division that the training table and the cells show, if they leave no doubt.
    pub fn divide(&self) -> Option<Division> {
        let forms =
            self.model.places.as_ref().map_or_else(Vec::new, |places| self.as_trained(places));
        // Where an ID may stand in place of the labels, only repeats tell them apart.
        let (is_recorded, is_alone) = (!forms.is_empty(), forms.len() == 1);
        let is_plain = |form: &Division| is_alone || form.label.is_none_or(|at| self.repeats(at));
        let mut fitting = forms.into_iter().filter(|form| self.fits(form) && is_plain(form));
        if let Some(first) = fitting.next() {
            return fitting.all(|other| other.features == first.features).then_some(first);
        }
        // Numbers may look like labels by chance, which must not overrule the training table.
        let words = self.free.iter().copied().find(|&column| self.holds_words(column));
        let label = words.or_else(|| self.evident_label().filter(|_| !is_recorded))?;
        let features: Vec<_> =
            self.free.iter().copied().filter(|&column| column != label).collect();
        (features.len() == self.model.count).then_some(Division { features, label: Some(label) })
    }

    /// The ways in which this can be the training table: whole, without its labels, or without
    /// the columns that were left out.
    fn as_trained(&self, places: &ColumnPlaces) -> Vec<Division> {
        let (labels, others) = (usize::from(places.target.is_some()), places.left_out.len());
        let is_left_out = |place: usize| places.left_out.binary_search(&place).is_ok();
        let mut forms = vec![(labels, others), (0, others), (labels, 0)];
        forms.sort_unstable();
        forms.dedup();
        forms.retain(|(labels, others)| self.model.count + labels + others == self.columns.len());

        let divide = |(labels_kept, others_kept)| {
            let is_kept = |&place: &usize| match Some(place) == places.target {
                true => labels_kept > 0,
                false => others_kept > 0 || !is_left_out(place),
            };
            let mut division = Division { features: Vec::new(), label: None };
            for (&column, place) in self.columns.iter().zip((0..).filter(is_kept)) {
                if Some(place) == places.target {
                    division.label = Some(column).filter(|&column| self.is_free(column));
                } else if !is_left_out(place) {
                    division.features.push(column);
                }
            }
            division
        };
        forms.into_iter().map(divide).collect()
    }

    fn fits(&self, Division { features, label }: &Division) -> bool {
        features.len() == self.model.count
            && features.iter().all(|&column| self.is_free(column) && !self.holds_words(column))
            && label.map_or(!self.needs_label, |label| self.may_hold_labels(label))
    }

    /// The last column if it holds the model's classes, or else the only one that does.
    fn evident_label(&self) -> Option<usize> {
        let last = *self.free.last()?;
        let mut known =
            self.free.iter().copied().rev().filter(|&column| self.holds_classes(column));
        let column = known.next()?;
        // New classes may be in the last column, beside a feature that is only ever 0 or 1.
        let is_binary = || (self.cells)(column).iter().collect::<HashSet<_>>().len() <= 2;
        let is_rival = || self.may_hold_labels(last) && (self.repeats(last) || is_binary());
        (column == last || (known.next().is_none() && !is_rival())).then_some(column)
    }

    /// Whether its values recur, as labels do, or are too few to tell.
    fn repeats(&self, column: usize) -> bool {
        let texts = (self.cells)(column);
        texts.len() < TELLING_ROWS || 2 * texts.iter().collect::<HashSet<_>>().len() <= texts.len()
    }

    fn is_free(&self, column: usize) -> bool {
        self.free.binary_search(&column).is_ok()
    }

    fn holds_words(&self, column: usize) -> bool {
        let texts = (self.cells)(column);
        let numbers = texts.iter().filter(|cell| cells::is_numeric(cell)).count();
        2 * numbers < texts.len()
    }

    fn holds_classes(&self, column: usize) -> bool {
        (self.cells)(column).iter().all(|cell| self.model.has_class(cell))
    }

    /// Whether the column holds the model's classes, or could hold new ones.
    fn may_hold_labels(&self, column: usize) -> bool {
        let texts = (self.cells)(column);
        let is_numbered =
            self.model.classes.iter().any(|class| cells::is_whole(&class.to_string()));
        self.holds_words(column)
            || self.holds_classes(column)
            || (is_numbered && texts.iter().all(|cell| cells::is_whole(cell)))
    }
}

/// What settles a surplus that [`Surplus::divide`] cannot.
pub(crate) fn surplus_advice(needs_label: bool) -> &'static str {
    match needs_label {
        true => "name the column of labels with --target, and leave others out with --ignore",
        false => "say which to leave out with --ignore",
    }
}
