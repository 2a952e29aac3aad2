//! Tables that say where the objects in photographs are.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use fisherline::Label;

use super::manifest::{PATH_NAMES, find_file};
use crate::error::{At, quoted, refuse};
use crate::table::{Head, LABEL_NAMES, Layout, Row, Source, cells};
use crate::{Cause, DecimalMark, Result};

const LEFT: &[&str] = &["x", "x1", "xmin", "left"];
const TOP: &[&str] = &["y", "y1", "ymin", "top"];
const RIGHT: &[&str] = &["x2", "xmax", "right"];
const BOTTOM: &[&str] = &["y2", "ymax", "bottom"];
const WIDTH: &[&str] = &["width", "w"];
const HEIGHT: &[&str] = &["height", "h"];

/// A wider table is one of features, among which there may be a position and a size.
const MOST_COLUMNS: usize = 16;

/// A rectangle around an object, in pixels from the top left corner of the upright image.
#[derive(Clone, Debug, PartialEq)]
pub struct LabelledBox {
    /// The left edge.
    pub x: f32,
    /// The top edge.
    pub y: f32,
    /// The width, above zero.
    pub width: f32,
    /// The height, above zero.
    pub height: f32,
    /// What the object is, if the table says.
    pub label: Option<Label>,
}

/// A photograph and the objects in it.
#[derive(Clone, Debug, PartialEq)]
pub struct BoxedImage {
    /// Its file, as the table writes it.
    pub name: String,
    /// Its objects; none if its row has no numbers.
    pub boxes: Vec<LabelledBox>,
}

impl BoxedImage {
    /// Finds the photograph in `folder`, or else beside `table` or in the working folder.
    pub fn locate(&self, table: impl AsRef<Path>, folder: Option<&Path>) -> Result<PathBuf> {
        let table = table.as_ref();
        let folders: Vec<_> =
            [folder, table.parent(), Some(Path::new(""))].into_iter().flatten().collect();
        let missing = || {
            let expected = folders[0].join(&self.name);
            format!("it lists {}, but there is no {}", quoted(&self.name), expected.display())
        };
        find_file(&self.name, &folders).ok_or_else(missing).at(table)
    }
}

/// Reads a table with a row for each object: `file,x,y,width,height` or `file,x1,y1,x2,y2`, in
/// any order, and optionally `label`. Photographs come in the order of their first rows.
pub fn read_boxes(path: impl AsRef<Path>) -> Result<Vec<BoxedImage>> {
    read(path.as_ref()).at(path.as_ref())
}

/// Whether some row of `head` is the header of a table of boxes.
pub(crate) fn has_boxes(head: &Head) -> bool {
    let is_words = |row: &&Row| !row.cells.iter().any(|cell| cells::is_numeric(cell));
    head.rows.iter().filter(is_words).any(|row| {
        let is_there = |names: &[&str]| {
            row.cells.iter().any(|cell| names.contains(&cells::simplified(cell).as_str()))
        };
        row.cells.get(MOST_COLUMNS).is_none_or(String::is_empty)
            && [PATH_NAMES, LEFT, TOP].into_iter().all(is_there)
            && [[RIGHT, BOTTOM], [WIDTH, HEIGHT]]
                .iter()
                .any(|pair| pair.iter().copied().all(is_there))
    })
}

fn read(path: &Path) -> Result<Vec<BoxedImage>, Cause> {
    let mut source = Source::open(path, None)?;
    let head = source.head(Head::ROWS)?;
    let has_no_number = |row: &Row| Ok(!row.cells.iter().any(|cell| cells::is_numeric(cell)));
    let layout = Layout::find(&head, None, &cells::is_numeric, &has_no_number)?;
    let all = |names: [&[&str]; 4]| -> Option<Vec<usize>> {
        names.iter().map(|names| layout.column_called(names)).collect()
    };
    // Corners come first: beside them, `width` and `height` are those of the photograph.
    let corners = all([LEFT, TOP, RIGHT, BOTTOM]);
    let has_corners = corners.is_some();
    let columns = corners.or_else(|| all([LEFT, TOP, WIDTH, HEIGHT]));
    let (Some(file), Some(columns)) = (layout.column_called(PATH_NAMES), columns) else {
        refuse!(
            "a table of boxes needs a header that says what its numbers are: \
             file,x,y,width,height or file,x1,y1,x2,y2"
        );
    };
    let label = layout.column_called(LABEL_NAMES);
    let mark = DecimalMark::of(&head, &layout, &columns);

    let mut images: Vec<BoxedImage> = Vec::new();
    let mut index_of_name = HashMap::new();
    source.each_row(&layout, |row| {
        let fault = |column, fault| format!("{}: {fault}", layout.place(row.line, column));
        let name = row.cell(file);
        if name.is_empty() {
            return Err(fault(file, "the file name is missing".into()).into());
        }
        let index = *index_of_name.entry(name.to_owned()).or_insert_with(|| {
            images.push(BoxedImage { name: name.to_owned(), boxes: Vec::new() });
            images.len() - 1
        });
        if columns.iter().all(|&column| row.cell(column).is_empty()) {
            return Ok(());
        }
        let mut numbers = [0.0; 4];
        for (number, &column) in numbers.iter_mut().zip(&columns) {
            *number =
                cells::number(row.cell(column), mark).map_err(|why| fault(column, why))? as f32;
        }
        let [x, y, mut width, mut height] = numbers;
        if has_corners {
            (width, height) = (width - x, height - y);
        }
        if !(width >= 1.0 && height >= 1.0 && (x + y + width + height).is_finite()) {
            refuse!(
                "line {}: the box is {width} wide and {height} high; boxes are measured in pixels",
                row.line
            );
        }
        let label = label.filter(|&column| !row.cell(column).is_empty());
        let label = label.map(|at| cells::label(row.cell(at)).map_err(|why| fault(at, why)));
        images[index].boxes.push(LabelledBox { x, y, width, height, label: label.transpose()? });
        Ok(())
    })?;
    Ok(images)
}
