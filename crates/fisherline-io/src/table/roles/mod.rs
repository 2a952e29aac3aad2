//! Which columns are features, which holds the labels, and which must not be learnt from.

mod identifiers;
mod matching;

use std::collections::HashSet;

use self::identifiers::{holds_identifiers, is_identifier_name};
use super::layout::SURE_LABEL_NAMES;
use super::{
    ColumnPlaces, Head, LABEL_NAMES, Layout, ModelColumns, Row, TableOptions, Target, cells,
};
use crate::Cause;
use crate::error::{quoted, refuse};

/// A column is judged to hold identifiers or measurements only from so many rows.
pub(super) const TELLING_ROWS: usize = 12;

/// What is done with the cells of a column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    /// The feature at this place in a sample.
    Feature(usize),
    Label,
    Group,
    Weight,
    Unused,
    /// Between the columns of the table, so that anything in it is out of place.
    Gap,
}

/// The role of each column, and the names that a model keeps.
pub(super) struct Roles {
    pub of_column: Vec<Role>,
    /// The column of each feature.
    pub features: Vec<usize>,
    pub names: Option<Vec<String>>,
    pub target: Option<String>,
    pub places: Option<ColumnPlaces>,
    pub notices: Vec<String>,
}

struct Columns<'a> {
    layout: &'a Layout,
    options: &'a TableOptions,
    samples: Vec<&'a Row>,
    roles: Vec<Role>,
    /// The filled columns that have no role yet.
    free: Vec<usize>,
    notices: Vec<String>,
}

impl Roles {
    pub fn assign(head: &Head, layout: &Layout, options: &TableOptions) -> Result<Self, Cause> {
        let mut columns = Columns {
            layout,
            options,
            samples: head.samples(layout).collect(),
            roles: vec![Role::Gap; layout.width()],
            free: layout.filled.clone(),
            notices: Vec::new(),
        };
        layout.filled.iter().for_each(|&column| columns.roles[column] = Role::Unused);
        columns.take_named()?;
        let features = match &options.model {
            None => columns.for_training()?,
            Some(model @ ModelColumns { names: Some(names), .. }) if layout.names.is_some() => {
                columns.by_name(names, model)?
            }
            Some(model) => columns.by_position(model)?,
        };
        let Columns { mut roles, notices, .. } = columns;
        for (place, &column) in features.iter().enumerate() {
            roles[column] = Role::Feature(place);
        }
        let name = |column| layout.names.is_some().then(|| layout.name(column));
        let label = roles.iter().position(|&role| role == Role::Label);
        let places =
            options.model.is_none().then(|| ColumnPlaces::of(&layout.filled, &features, label));
        let names = features.iter().map(|&column| name(column)).collect();
        Ok(Self {
            of_column: roles,
            features,
            names,
            target: label.and_then(name),
            places,
            notices,
        })
    }
}

impl Columns<'_> {
    fn give(&mut self, column: usize, role: Role) -> Result<(), Cause> {
        if !matches!(self.roles[column], Role::Unused | Role::Gap) {
            refuse!("{} is named for two purposes", self.layout.describe(column));
        }
        self.roles[column] = role;
        self.free.retain(|&other| other != column);
        Ok(())
    }

    /// Gives the roles that the options name.
    fn take_named(&mut self) -> Result<(), Cause> {
        let TableOptions { target, group, weight, ignore, .. } = self.options;
        let target = if let Target::Named(name) = target { Some(name) } else { None };
        let named = (ignore.iter().map(|name| (name, Role::Unused)))
            .chain(target.map(|name| (name, Role::Label)))
            .chain(group.iter().map(|name| (name, Role::Group)))
            .chain(weight.iter().map(|name| (name, Role::Weight)));
        for (name, role) in named {
            self.give(self.layout.column(name)?, role)?;
        }
        Ok(())
    }

    fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.samples.iter().map(move |row| row.cell(column))
    }

    /// The first word in the column, if it holds more words than numbers.
    fn word_in(&self, column: usize) -> Option<&str> {
        if self.layout.value_columns.binary_search(&column).is_ok() {
            return None;
        }
        let is_word = |cell: &&str| !cells::is_missing(cell) && !cells::is_numeric(cell);
        let numbers = self.cells(column).filter(|cell| cells::is_numeric(cell)).count();
        self.cells(column)
            .find(is_word)
            .filter(|_| self.cells(column).filter(is_word).count() > numbers)
    }

    fn is_identifier(&self, column: usize) -> bool {
        let heading = self.layout.heading(column);
        // pandas writes its index first, without a name.
        let is_index = heading.is_empty() && self.layout.filled.first() == Some(&column);
        (is_index && self.layout.names.is_some())
            || is_identifier_name(heading)
            || holds_identifiers(heading, self.cells(column))
    }

    /// Leaves out the columns that name or number the rows, unless the user keeps them.
    fn drop_identifiers(&mut self) -> Result<(), Cause> {
        let kept: Vec<_> = self
            .options
            .keep
            .iter()
            .map(|name| self.layout.column(name))
            .collect::<Result<_, _>>()?;
        let is_identifier = |&column: &usize| !kept.contains(&column) && self.is_identifier(column);
        let (identifiers, free): (Vec<_>, _) = self.free.iter().copied().partition(is_identifier);
        self.free = free;
        for column in identifiers {
            let (described, name) = (self.layout.describe(column), self.layout.name(column));
            // Without names, later tables could not be told which column to leave out.
            if self.layout.names.is_none() {
                refuse!(
                    "{described} looks like an ID; leave it out with --ignore {name}, or learn \
                     from it with --keep {name}"
                );
            }
            self.notices
                .push(format!("{described} looks like an ID, so it is left out (see --keep)"));
        }
        Ok(())
    }

    fn distinct(&self, column: usize) -> usize {
        self.cells(column).collect::<HashSet<_>>().len()
    }

    /// Whether most cells of the column differ, in a table long enough to tell.
    fn is_varied(&self, column: usize) -> bool {
        self.samples.len() >= TELLING_ROWS && 2 * self.distinct(column) > self.samples.len()
    }

    /// Why the column cannot hold the labels, if that is plain.
    fn fault_as_label(&self, column: usize) -> Option<&'static str> {
        let (distinct, is_varied) = (self.distinct(column), self.is_varied(column));
        let is_fraction = |cell| cells::is_numeric(cell) && !cells::is_whole(cell);
        if self.cells(column).any(is_fraction) && (is_varied || distinct > 10) {
            Some("holds measurements, not classes")
        } else {
            (is_varied && distinct == self.samples.len()).then_some("differs in every row")
        }
    }

    /// Makes the last column the labels, unless they are plainly elsewhere or may be.
    fn take_label(&mut self) -> Result<(), Cause> {
        let Some(&last) = self.free.last() else { refuse!("the table has no column of labels") };
        if LABEL_NAMES.contains(&cells::simplified(self.layout.heading(last)).as_str()) {
            return self.give(last, Role::Label);
        }
        let called = self.layout.column_called(SURE_LABEL_NAMES);
        let called = called.filter(|column| self.free.contains(column));
        let is_words = |&column: &usize| self.word_in(column).is_some() && !self.is_varied(column);
        let words: Vec<_> = self.free.iter().copied().filter(is_words).collect();
        let name = quoted(&self.layout.name(last));
        let doubt = match (self.fault_as_label(last), called, &words[..]) {
            (Some(_), Some(other), _) | (Some(_), None, &[other]) => {
                return self.take_instead(other);
            }
            (Some(fault), ..) => fault.to_owned(),
            (None, Some(other), _) => {
                format!(
                    "may not hold the labels, as there is also a {}",
                    self.layout.describe(other)
                )
            }
            (None, None, _) => {
                if self.is_varied(last) && self.word_in(last).is_none() {
                    self.notices.push(format!(
                        "the labels are taken from the last column, {name}, although most of its \
                         values differ (see --target)"
                    ));
                }
                return self.give(last, Role::Label);
            }
        };
        refuse!("the last column, {name}, {doubt}; name the column of labels with --target")
    }

    fn take_instead(&mut self, column: usize) -> Result<(), Cause> {
        let described = self.layout.describe(column);
        self.notices.push(format!("the labels are taken from {described} (see --target)"));
        self.give(column, Role::Label)
    }

    fn refuse_words(&self) -> Result<(), Cause> {
        let mut columns =
            self.free.iter().filter_map(|&column| Some((column, self.word_in(column)?)));
        let Some((column, word)) = columns.next() else { return Ok(()) };
        let name = self.layout.name(column);
        let name = if name.contains(|letter: char| !letter.is_alphanumeric() && letter != '_') {
            format!("'{name}'")
        } else {
            name
        };
        refuse!(
            "{} holds text, such as {}, and only numbers can be learnt from; leave it out with \
             --ignore {name}, or take the labels from it with --target {name}",
            self.layout.describe(column),
            quoted(word)
        )
    }

    fn for_training(&mut self) -> Result<Vec<usize>, Cause> {
        // `class_id` and the like, in the last column and with repeats, are labels and not IDs.
        let last = self.free.last().copied().filter(|_| self.options.target == Target::Last);
        let is_settled = last.is_some_and(|last| self.distinct(last) < self.samples.len());
        if is_settled {
            self.take_label()?;
        }
        self.drop_identifiers()?;
        if self.options.target == Target::Last && !is_settled {
            self.take_label()?;
        }
        self.refuse_words()?;
        if self.free.is_empty() {
            refuse!("the table has no columns of numbers to learn from");
        }
        let mut seen = HashSet::new();
        for &column in self.free.iter().filter(|_| self.layout.names.is_some()) {
            match self.layout.heading(column) {
                "" => refuse!("column {0} has no name; name it, or use --ignore {0}", column + 1),
                name if !seen.insert(name) => refuse!("two columns are called {}", quoted(name)),
                _ => {}
            }
        }
        Ok(std::mem::take(&mut self.free))
    }
}
