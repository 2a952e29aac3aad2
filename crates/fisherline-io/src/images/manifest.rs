//! Tables that list images: `path,label`, with a mask or a group if need be.

use std::collections::BTreeSet;
use std::path::Path;

use super::locate::{Locator, find_file, home_folders};
use super::{Entry, SetOptions};
use crate::error::{listed, quoted, refuse};
use crate::signature::has_picture_extension;
use crate::table::{LABEL_NAMES, Layout, Row, cells};
use crate::{Cause, Input};

/// What a column of image paths may be called.
pub(super) const PATH_NAMES: &[&str] =
    &["path", "file", "filename", "filepath", "image", "imagepath", "img", "photo", "input"];
const MASK_NAMES: &[&str] = &["mask", "maskpath", "maskfile"];

/// A table with more columns than this is one of features, even if it names a picture in each row.
const MOST_COLUMNS: usize = 8;

fn names_picture(cell: &str, manifest: &Path) -> bool {
    let [beside, working] = home_folders(manifest);
    has_picture_extension(Path::new(cell))
        || (!cells::is_numeric(cell) && find_file(cell, &[beside]).is_some())
        || (cell.contains(['/', '\\']) && find_file(cell, &[working]).is_some())
}

/// Whether the table at `path`, which begins with `rows`, lists images: a narrow one with paths
/// and no measurements.
pub(crate) fn is_manifest(rows: &[Row], path: &Path) -> bool {
    let Some(last) = rows.last() else { return false };
    let is_measured = |cell: &String| cells::is_numeric(cell) && cell.contains(['.', ',']);
    let is_path_name = |cell: &String| PATH_NAMES.contains(&cells::simplified(cell).as_str());
    let is_bare_header = rows.len() == 1 && last.cells.iter().any(is_path_name);
    let unmeasured = rows.iter().filter(|row| !row.cells.iter().any(is_measured));
    // Each is looked for on the disk, and labels repeat.
    let words: BTreeSet<_> = unmeasured.flat_map(|row| &row.cells).collect();
    last.cells.iter().filter(|cell| !cell.is_empty()).count() <= MOST_COLUMNS
        && !last.cells.iter().any(|cell| is_measured(cell) && !cells::is_whole(cell))
        && (is_bare_header || words.iter().any(|cell| names_picture(cell, path)))
}

pub(super) fn list(
    input: &mut Input,
    labels: Option<&SetOptions>,
    notices: &mut Vec<String>,
) -> Result<Vec<Entry>, Cause> {
    let (mut source, head) = input.take_rows()?;
    let path = input.path();
    let is_path = |cell: &str| names_picture(cell, path);
    let layout = Layout::find(&head, input.options.header, &is_path, &|row| {
        Ok(!row.cells.iter().any(|cell| is_path(cell)))
    })?;

    let mask = layout.column_called(MASK_NAMES);
    let mut paths = layout.value_columns.iter().copied().filter(|&column| Some(column) != mask);
    let Some(image) = layout.column_called(PATH_NAMES).or_else(|| paths.next()) else {
        refuse!("it is not an image, and no column of it holds paths of images");
    };
    let mask = mask.or_else(|| layout.names.is_none().then(|| paths.next())?);
    let named = |name: Option<&String>| name.map(|name| layout.column(name)).transpose();
    let group = named(labels.and_then(|options| options.group.as_ref()))?;
    let label = match labels {
        None => None,
        Some(SetOptions { target: Some(name), .. }) => Some(layout.column(name)?),
        Some(_) => Some(label_column(&layout, &[Some(image), mask, group])?),
    };

    let locator = Locator::new(path, None, head.samples(&layout).map(|row| row.cell(image)));
    let mut entries = Vec::new();
    source.each_row(&layout, |row| {
        let label = label.map(|column| {
            cells::label(row.cell(column))
                .map_err(|fault| format!("{}: {fault}", layout.place(row.line, column)))
        });
        entries.push(Entry {
            mask: mask
                .map(|column| row.cell(column))
                .filter(|cell| !cell.is_empty())
                .map(|cell| locator.locate(cell)),
            label: label.transpose()?,
            group: group
                .map(|column| layout.filled_cell(row, column, "group"))
                .transpose()?
                .map(str::to_owned),
            ..Entry::of_file(locator.locate(layout.file_cell(row, image)?))
        });
        Ok(())
    })?;
    notices.extend(layout.notices);
    notices.extend(locator.notice());
    Ok(entries)
}

fn label_column(layout: &Layout, taken: &[Option<usize>]) -> Result<usize, Cause> {
    let free: Vec<_> =
        layout.filled.iter().copied().filter(|&column| !taken.contains(&Some(column))).collect();
    match (layout.column_called(LABEL_NAMES).filter(|column| free.contains(column)), &free[..]) {
        (Some(column), _) | (None, &[column]) => Ok(column),
        (None, []) => refuse!("the manifest has no column of labels"),
        (None, _) => refuse!(
            "the labels could be in any of {}; name their column with --target or, if this is \
             a table of features, leave the paths out with --ignore",
            listed(free.iter().map(|&column| quoted(&layout.name(column))))
        ),
    }
}
