//! Tables that say where the objects in photographs are.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use fisherline::Label;

use super::SetOptions;
use super::locate::Locator;
use super::manifest::PATH_NAMES;
use crate::error::{At, notices_at, refuse};
use crate::table::{LABEL_NAMES, Layout, Row, cells};
use crate::{Cause, DecimalMark, Input, Result, TableOptions};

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
    /// Its group, if a column of groups was named.
    pub group: Option<String>,
    /// Its line in the table, from 1.
    pub line: usize,
}

/// A photograph and the objects in it.
#[derive(Clone, Debug, PartialEq)]
pub struct BoxedImage {
    /// Its file, as the table writes it.
    pub name: String,
    /// Where that file is or, if it is missing, was expected.
    pub path: PathBuf,
    /// Its objects; none if its row has no numbers.
    pub boxes: Vec<LabelledBox>,
}

/// A table of boxes.
#[derive(Clone, Debug)]
pub struct Boxes {
    /// In the order of their first rows.
    pub photographs: Vec<BoxedImage>,
    /// The folder in which photographs are expected.
    pub folder: PathBuf,
    /// What the user should know about how the table was read. Each names the table.
    pub notices: Vec<String>,
}

impl Boxes {
    /// As [`read_boxes`], for a file that has been looked at. With `labels`, every box must have
    /// one. Photographs are looked for in `folder` first.
    pub fn from_input(
        mut input: Input,
        labels: Option<&SetOptions>,
        folder: Option<&Path>,
    ) -> Result<Self> {
        read(&mut input, labels, folder).at(&input.path)
    }
}

/// Reads a table with a row for each object: `file,x,y,width,height` or `file,x1,y1,x2,y2`, in
/// any order, and optionally `label`. Photographs come in the order of their first rows.
pub fn read_boxes(path: impl AsRef<Path>) -> Result<Vec<BoxedImage>> {
    let input = Input::unexamined(path.as_ref(), &TableOptions::default());
    Ok(Boxes::from_input(input, None, None)?.photographs)
}

/// Whether one of `rows` is the header of a table of boxes.
pub(crate) fn has_boxes(rows: &[Row]) -> bool {
    rows.iter().filter(|row| has_no_number(row)).any(|row| {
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

fn has_no_number(row: &Row) -> bool {
    !row.cells.iter().any(|cell| cells::is_numeric(cell))
}

fn read(
    input: &mut Input,
    labels: Option<&SetOptions>,
    folder: Option<&Path>,
) -> Result<Boxes, Cause> {
    labels.map_or(Ok(()), SetOptions::refuse_pattern)?;
    let (mut source, head) = input.take_rows()?;
    let TableOptions { header, decimal, .. } = input.options;
    let layout = Layout::find(&head, header, &cells::is_numeric, &|row| Ok(has_no_number(row)))?;
    let columns = Columns::find(&layout, labels)?;
    let mark = decimal.or_else(|| DecimalMark::of(&head, &layout, &columns.numbers));
    let names = head.samples(&layout).map(|row| row.cell(columns.file));
    let locator = Locator::new(&input.path, folder, names);

    let (mut photographs, mut index_of_name) = (Vec::new(), HashMap::new());
    source.each_row(&layout, |row| {
        let name = layout.file_cell(row, columns.file)?;
        let index = *index_of_name.entry(name.to_owned()).or_insert_with(|| {
            let path = locator.locate(name);
            photographs.push(BoxedImage { name: name.to_owned(), path, boxes: Vec::new() });
            photographs.len() - 1
        });
        if columns.numbers.iter().any(|&column| !row.cell(column).is_empty()) {
            photographs[index].boxes.push(columns.read(row, mark)?);
        }
        Ok(())
    })?;
    let notices = notices_at(&input.path, layout.notices.iter().cloned().chain(locator.notice()));
    Ok(Boxes { photographs, folder: locator.folder().to_owned(), notices })
}

/// Where the parts of a box are in a row.
struct Columns<'a> {
    layout: &'a Layout,
    file: usize,
    /// Left and top, then right and bottom or else the size.
    numbers: Vec<usize>,
    has_corners: bool,
    label: Option<usize>,
    needs_label: bool,
    group: Option<usize>,
}

impl<'a> Columns<'a> {
    fn find(layout: &'a Layout, labels: Option<&SetOptions>) -> Result<Self, Cause> {
        let all = |names: [&[&str]; 4]| -> Option<Vec<usize>> {
            names.iter().map(|names| layout.column_called(names)).collect()
        };
        // Corners come first: beside them, `width` and `height` are those of the photograph.
        let corners = all([LEFT, TOP, RIGHT, BOTTOM]);
        let has_corners = corners.is_some();
        let numbers = corners.or_else(|| all([LEFT, TOP, WIDTH, HEIGHT]));
        let (Some(file), Some(numbers)) = (layout.column_called(PATH_NAMES), numbers) else {
            refuse!(
                "a table of boxes needs a header that says what its numbers are: \
                 file,x,y,width,height or file,x1,y1,x2,y2"
            );
        };
        let named = |name: Option<&String>| name.map(|name| layout.column(name)).transpose();
        let group = named(labels.and_then(|options| options.group.as_ref()))?;
        let label = named(labels.and_then(|options| options.target.as_ref()))?
            .or_else(|| layout.column_called(LABEL_NAMES));
        if labels.is_some() && label.is_none() {
            refuse!("the boxes have no column `label`; name the column of labels with --target");
        }
        Ok(Self { layout, file, numbers, has_corners, label, needs_label: labels.is_some(), group })
    }

    fn read(&self, row: &Row, mark: Option<DecimalMark>) -> Result<LabelledBox, Cause> {
        let (layout, line) = (self.layout, row.line);
        let fault = |column, fault| format!("{}: {fault}", layout.place(line, column));
        let mut numbers = [0.0; 4];
        for (number, &column) in numbers.iter_mut().zip(&self.numbers) {
            *number =
                cells::number(row.cell(column), mark).map_err(|why| fault(column, why))? as f32;
        }
        let [x, y, mut width, mut height] = numbers;
        if self.has_corners {
            (width, height) = (width - x, height - y);
        }
        if !(width >= 1.0 && height >= 1.0 && (x + y + width + height).is_finite()) {
            refuse!(
                "line {line}: the box is {width} wide and {height} high; boxes are measured in pixels"
            );
        }
        let label = self.label.filter(|&column| self.needs_label || !row.cell(column).is_empty());
        let label = label.map(|at| cells::label(row.cell(at)).map_err(|why| fault(at, why)));
        let group = self.group.map(|at| layout.filled_cell(row, at, "group").map(str::to_owned));
        let (label, group) = (label.transpose()?, group.transpose()?);
        Ok(LabelledBox { x, y, width, height, label, group, line })
    }
}
