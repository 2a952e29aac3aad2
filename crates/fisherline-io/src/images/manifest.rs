//! Tables that list images: `path,label`, with a mask or a group if need be.

use std::path::{Path, PathBuf};

use super::{Entry, SetOptions};
use crate::Cause;
use crate::error::{listed, quoted, refuse};
use crate::signature::has_picture_extension;
use crate::table::{Head, LABEL_NAMES, Layout, Source, cells};

/// What a column of image paths may be called.
pub(super) const PATH_NAMES: &[&str] =
    &["path", "file", "filename", "filepath", "image", "imagepath", "img", "photo", "input"];
const MASK_NAMES: &[&str] = &["mask", "maskpath", "maskfile"];

/// A table with more columns than this is one of features, even if it names a picture in each row.
const MOST_COLUMNS: usize = 8;

/// The first of `folders` that holds `written`, which may have Windows' backslashes.
pub(super) fn find_file(written: &str, folders: &[&Path]) -> Option<PathBuf> {
    let spellings = [written.to_owned(), written.replace('\\', "/")];
    let mut places =
        folders.iter().flat_map(|folder| spellings.iter().map(|name| folder.join(name)));
    places.find(|place| place.is_file())
}

/// Paths start from the manifest's folder or else, as in OpenCV, from the working one.
fn folders(manifest: &Path) -> [&Path; 2] {
    [manifest.parent().unwrap_or(Path::new("")), Path::new("")]
}

/// Where the images that `table` lists are, if none is beside it and one subfolder has the first.
pub fn image_subfolder<'a>(
    table: &Path,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Option<PathBuf> {
    let folders = folders(table);
    let first = names.clone().next()?;
    if names.into_iter().any(|name| find_file(name, &folders).is_some()) {
        return None;
    }
    let beside = folders[0]
        .join(".")
        .read_dir()
        .ok()?
        .flatten()
        .map(|entry| folders[0].join(entry.file_name()));
    let mut holders = beside.filter(|folder| find_file(first, &[folder]).is_some());
    holders.next().filter(|_| holders.next().is_none())
}

fn names_picture(cell: &str, manifest: &Path) -> bool {
    has_picture_extension(Path::new(cell))
        || (!cells::is_numeric(cell) && find_file(cell, &folders(manifest)[..1]).is_some())
        || (cell.contains(['/', '\\']) && find_file(cell, &folders(manifest)).is_some())
}

/// Whether the table at `path` lists images: a narrow one with paths and no measurements.
pub(crate) fn is_manifest(head: &Head, path: &Path) -> bool {
    let Some(last) = head.rows.last() else { return false };
    let is_measured = |cell: &String| cells::is_numeric(cell) && cell.contains(['.', ',']);
    let mut rows = head.rows.iter().map(|row| &row.cells);
    last.cells.iter().filter(|cell| !cell.is_empty()).count() <= MOST_COLUMNS
        && rows.any(|row| {
            row.iter().any(|cell| names_picture(cell, path)) && !row.iter().any(is_measured)
        })
        && !last.cells.iter().any(|cell| is_measured(cell) && !cells::is_whole(cell))
}

pub(super) fn list(
    path: &Path,
    labels: Option<&SetOptions>,
    notices: &mut Vec<String>,
) -> Result<Vec<Entry>, Cause> {
    let mut source = Source::open(path, None)?;
    let head = source.head(Head::ROWS)?;
    let is_path = |cell: &str| names_picture(cell, path);
    let layout = Layout::find(&head, None, &is_path, &|row| {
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

    let locate = |written: &str| {
        let folders = folders(path);
        find_file(written, &folders).unwrap_or_else(|| folders[0].join(written))
    };
    let subfolder = image_subfolder(path, head.samples(&layout).map(|row| row.cell(image)));
    notices
        .extend(subfolder.iter().map(|folder| format!("its images are in {}", folder.display())));
    let locate_image = |written: &str| {
        subfolder
            .as_ref()
            .and_then(|folder| find_file(written, &[folder]))
            .unwrap_or_else(|| locate(written))
    };
    let mut entries = Vec::new();
    source.each_row(&layout, |row| {
        let filled = |column: usize, what: &str| match row.cell(column) {
            "" => Err(format!("{}: the {what} is missing", layout.place(row.line, column))),
            cell => Ok(cell),
        };
        let label = label.map(|column| {
            cells::label(row.cell(column))
                .map_err(|fault| format!("{}: {fault}", layout.place(row.line, column)))
        });
        entries.push(Entry {
            mask: mask.map(|column| row.cell(column)).filter(|cell| !cell.is_empty()).map(locate),
            label: label.transpose()?,
            group: group.map(|column| filled(column, "group")).transpose()?.map(str::to_owned),
            ..Entry::of_file(locate_image(filled(image, "path")?))
        });
        Ok(())
    })?;
    notices.extend(layout.notices);
    notices.extend(source.notices());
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
