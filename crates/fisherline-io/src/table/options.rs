//! What the caller says about a table.

use fisherline::Classes;

use super::{ColumnPlaces, DecimalMark, cells};

/// How to read a table. Columns are given by name, or by number from 1. In an `.npz` archive the
/// target, group and weight name arrays.
#[derive(Clone, Debug, Default)]
pub struct TableOptions {
    /// Where the labels are.
    pub target: Target,
    /// The column that says which samples belong together.
    pub group: Option<String>,
    /// The column of sample weights.
    pub weight: Option<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns to learn from although they look like IDs.
    pub keep: Vec<String>,
    /// The worksheet, where a workbook has several tables.
    pub sheet: Option<String>,
    /// The encoding of text that is not UTF-8 and has no byte-order mark, such as `windows-1252`.
    pub encoding: Option<String>,
    /// Whether the first row is a header, in place of a judgement by its content.
    pub header: Option<bool>,
    /// The decimal mark, where the table leaves it open.
    pub decimal: Option<DecimalMark>,
    /// The columns of the model that the table is for. Without one, every column that has no
    /// other purpose is a feature.
    pub model: Option<ModelColumns>,
}

/// Where the labels of a table are.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Target {
    /// In the column that the model was trained on, or else the last. In an archive, in `y`.
    #[default]
    Last,
    /// In this column.
    Named(String),
    /// None are wanted; a column of them is passed over.
    None,
}

/// The columns that a model expects.
#[derive(Clone, Debug, Default)]
pub struct ModelColumns {
    /// The number of features.
    pub count: usize,
    /// Their names. A table with a header is then matched by name, in any order.
    pub names: Option<Vec<String>>,
    /// The name of the column of labels.
    pub target: Option<String>,
    /// Where the other columns were, if the model's table had no header.
    pub places: Option<ColumnPlaces>,
    /// The model's classes, by which a column of labels is known.
    pub classes: Classes,
}

impl ModelColumns {
    pub(crate) fn has_class(&self, cell: &str) -> bool {
        cells::label(cell).is_ok_and(|label| cells::find_class(&self.classes, &label).is_some())
    }
}
