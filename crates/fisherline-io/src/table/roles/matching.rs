//! Finding the columns of a model in a later table.

use std::collections::{HashMap, HashSet};

use super::{Columns, Role};
use crate::Cause;
use crate::error::{listed, quoted, refuse};
use crate::table::places::{Surplus, surplus_advice};
use crate::table::{LABEL_NAMES, ModelColumns, Target, cells};

impl Columns<'_> {
    pub(super) fn by_name(
        &mut self,
        names: &[String],
        model: &ModelColumns,
    ) -> Result<Vec<usize>, Cause> {
        let features = self.match_names(names)?;
        let used: HashSet<_> = features.iter().collect();
        self.free.retain(|column| !used.contains(column));
        let trained_on = model.target.as_ref().and_then(|name| self.layout.column(name).ok());
        let label = (trained_on.or_else(|| self.layout.column_called(LABEL_NAMES)))
            .filter(|column| self.free.contains(column));
        let is_extra = |&column: &usize| Some(column) != label && !self.is_identifier(column);
        let mut extra: Vec<_> = self.free.iter().copied().filter(is_extra).collect();
        if self.options.target == Target::Last {
            match (label, &extra[..], &model.target) {
                (Some(column), ..) => self.give(column, Role::Label)?,
                (None, &[column], _) if self.fault_as_label(column).is_none() => {
                    self.take_instead(column)?;
                    extra.clear();
                }
                (None, _, Some(name)) => refuse!(
                    "there is no column {} with the labels; name theirs with --target",
                    quoted(name)
                ),
                (None, _, None) => refuse!("name the column of labels with --target"),
            }
        }
        if !extra.is_empty() {
            let names = listed(extra.iter().map(|&column| quoted(&self.layout.name(column))));
            self.notices.push(format!("the model does not use {names}"));
        }
        Ok(features)
    }

    /// Finds each name as it is written or, failing that, in another case or spacing.
    fn match_names(&self, names: &[String]) -> Result<Vec<usize>, Cause> {
        let index = |key: &dyn Fn(&str) -> String| {
            let mut index: HashMap<_, Vec<_>> = HashMap::new();
            for &column in &self.free {
                index.entry(key(self.layout.heading(column))).or_default().push(column);
            }
            index
        };
        let (exact, loose) =
            (index(&str::to_owned), std::cell::LazyCell::new(|| index(&cells::simplified)));
        let (mut features, mut lacking, mut used) = (Vec::new(), Vec::new(), HashSet::new());
        for name in names {
            match exact.get(name).or_else(|| loose.get(&cells::simplified(name))).map(Vec::as_slice)
            {
                Some(&[column]) if used.insert(column) => features.push(column),
                Some([_, _, ..]) => refuse!("two columns are called {}", quoted(name)),
                _ => lacking.push(quoted(name)),
            }
        }
        if !lacking.is_empty() {
            refuse!("the table lacks columns that the model was trained on: {}", listed(lacking));
        }
        Ok(features)
    }

    pub(super) fn by_position(&mut self, model: &ModelColumns) -> Result<Vec<usize>, Cause> {
        let wants_label = self.options.target == Target::Last;
        if self.layout.names.is_some() && self.free.len() > model.count + usize::from(wants_label) {
            self.drop_identifiers()?;
        }
        let label_role = if wants_label { Role::Label } else { Role::Unused };
        let called = self.layout.column_called(LABEL_NAMES);
        if let Some(column) = called.filter(|column| self.free.contains(column))
            && self.free.len() > model.count
            && !self.roles.contains(&Role::Label)
        {
            self.give(column, label_role)?;
        }
        if self.free.len() > model.count {
            self.shed_surplus(model, label_role)?;
        }
        let lacks_label = wants_label && !self.roles.contains(&Role::Label);
        if self.free.len() != model.count || lacks_label {
            refuse!(
                "the model takes {} features{}, but the table has {} columns",
                model.count,
                if lacks_label { " and a label" } else { "" },
                self.free.len()
            );
        }
        self.refuse_words()?;
        if model.names.is_some() {
            self.notices
                .push("there is no header, so columns are taken in the model's order".into());
        }
        Ok(std::mem::take(&mut self.free))
    }

    /// Leaves only the model's features free.
    fn shed_surplus(&mut self, model: &ModelColumns, label_role: Role) -> Result<(), Cause> {
        let needs_label = label_role == Role::Label && !self.roles.contains(&Role::Label);
        let cells = &|column| self.cells(column).map(str::to_owned).collect();
        let surplus =
            Surplus { model, columns: &self.layout.filled, free: &self.free, needs_label, cells };
        let Some(division) = surplus.divide() else {
            let (count, advice) = (model.count, surplus_advice(needs_label));
            refuse!(
                "the model takes {count} features, and it is not plain which of the table's {} \
                 columns they are; {advice}",
                self.free.len()
            );
        };
        self.notices.extend(division.notice(&self.free, needs_label));
        if let Some(column) = division.label.filter(|_| needs_label) {
            self.give(column, Role::Label)?;
        }
        self.free = division.features;
        Ok(())
    }
}
