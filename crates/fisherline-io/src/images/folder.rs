//! The images in a folder, and the labels that their paths give them.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use fisherline::Label;
use regex::Regex;
use unicode_normalization::UnicodeNormalization;
use walkdir::WalkDir;

use super::{Entry, SetOptions};
use crate::Cause;
use crate::error::{listed, quoted, refuse};
use crate::signature::{Signature, has_picture_extension};

pub(super) fn list(
    root: &Path,
    labels: Option<&SetOptions>,
    notices: &mut Vec<String>,
) -> Result<Vec<Entry>, Cause> {
    let files = pictures(root, notices)?;
    let Some(options) = labels else {
        return Ok(files.into_iter().map(Entry::of_file).collect());
    };
    if options.group.is_some() || options.target.is_some() {
        refuse!("a folder has no columns; list its images in a manifest to name one");
    }
    let places: Vec<_> = files.iter().map(|file| place(root, file)).collect();
    let (labels, reason) = match &options.label_pattern {
        Some(pattern) => (by_pattern(&places, pattern)?, "that --label-pattern does not match"),
        None => (by_subfolder(&places)?, "outside the class folders"),
    };
    let unlabelled = places.iter().zip(&labels).filter(|(_, label)| label.is_none());
    if labels.contains(&None) {
        let names = listed(unlabelled.map(|(place, _)| quoted(place)));
        notices.push(format!("passed over images {reason}: {names}"));
    }
    let entry = |(file, label): (PathBuf, Option<&str>)| {
        Some(Entry { label: Some(Label::from(label?)), ..Entry::of_file(file) })
    };
    Ok(files.into_iter().zip(labels).filter_map(entry).collect())
}

/// The path below `root` with `/` between its parts, and accents composed as outside macOS.
fn place(root: &Path, file: &Path) -> String {
    let parts = file.strip_prefix(root).unwrap_or(file).iter().map(OsStr::to_string_lossy);
    parts.collect::<Vec<_>>().join("/").nfc().collect()
}

/// What file managers and archivers leave behind.
fn is_junk(name: &OsStr) -> bool {
    const JUNK: [&str; 5] = ["__MACOSX", "Thumbs.db", "desktop.ini", "@eaDir", "$RECYCLE.BIN"];
    name.as_encoded_bytes().starts_with(b".")
        || JUNK.iter().any(|junk| name.eq_ignore_ascii_case(junk))
}

/// Every file that is a picture or is named like one, in natural order.
fn pictures(root: &Path, notices: &mut Vec<String>) -> Result<Vec<PathBuf>, Cause> {
    let walk = WalkDir::new(root)
        .follow_links(true)
        .sort_by(|left, right| {
            alphanumeric_sort::compare_os_str(left.file_name(), right.file_name())
        })
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !is_junk(entry.file_name()));
    let (mut files, mut others) = (Vec::new(), Vec::new());
    for found in walk {
        match found {
            Ok(entry) if !entry.file_type().is_file() => {}
            Ok(entry) => {
                let path = entry.into_path();
                let is_picture = has_picture_extension(&path)
                    || Signature::of_file(&path).map_or(true, Signature::is_picture);
                if is_picture { &mut files } else { &mut others }.push(path);
            }
            Err(error) if error.loop_ancestor().is_some() => {}
            Err(error) if error.depth() == 0 => {
                return Err(error.into_io_error().map_or("it cannot be listed".into(), Cause::Io));
            }
            // A broken link or a closed folder is listed, so that loading it names the cause.
            Err(error) => files.extend(
                error
                    .path()
                    .filter(|path| !path.file_name().is_some_and(is_junk))
                    .map(Path::to_owned),
            ),
        }
    }
    let is_video = |path: &&PathBuf| matches!(Signature::of_file(path), Ok(Signature::Video(_)));
    if files.is_empty() {
        if let Some(video) = others.iter().find(is_video) {
            let name = quoted(&place(root, video));
            refuse!("the folder holds no images; a video such as {name} must be named itself");
        }
        refuse!("the folder holds no PNG, JPEG, PNM, BMP, GIF, TIFF or WebP images");
    }
    let is_note = |path: &PathBuf| {
        let stem = path.file_stem().unwrap_or_default();
        ["readme", "license", "licence"].iter().any(|note| stem.eq_ignore_ascii_case(note))
    };
    others.retain(|path| !is_note(path));
    if !others.is_empty() {
        let names = listed(others.iter().map(|path| quoted(&place(root, path))));
        notices.push(format!("passed over files that are not images: {names}"));
    }
    Ok(files)
}

fn by_pattern<'a>(places: &'a [String], pattern: &str) -> Result<Vec<Option<&'a str>>, Cause> {
    let regex = Regex::new(pattern)
        .map_err(|error| format!("--label-pattern is not a regular expression: {error}"))?;
    let label = |place: &'a String| {
        let name = place.rsplit('/').next().filter(|_| !pattern.contains('/'));
        let found = regex.captures(name.unwrap_or(place))?;
        let label =
            if found.len() > 1 { found.iter().skip(1).flatten().next() } else { found.get(0) };
        Some(label?.as_str()).filter(|label| !label.is_empty())
    };
    let labels: Vec<_> = places.iter().map(label).collect();
    if labels.iter().all(Option::is_none) {
        refuse!("--label-pattern matches no file name, such as {}", quoted(&places[0]));
    }
    Ok(labels)
}

fn by_subfolder(places: &[String]) -> Result<Vec<Option<&str>>, Cause> {
    let labels: Vec<_> = places.iter().map(|place| Some(place.split_once('/')?.0)).collect();
    let classes: BTreeSet<_> = labels.iter().flatten().copied().collect();
    let Some(first) = classes.first() else {
        refuse!(
            "the images have no labels; put each class in a subfolder, take the labels from the \
             file names with --label-pattern, or give them all one with `learn --label`"
        );
    };

    // One level too high, the folders around the classes would be learnt in their place.
    let inner: Vec<_> = (places.iter().filter_map(|place| place.split_once('/')))
        .filter_map(|(_, rest)| Some(rest.split_once('/')?.0))
        .collect();
    let is_nested = 2 * inner.len() > labels.iter().flatten().count()
        && inner.iter().any(|folder| *folder != inner[0]);
    // `dev0` and `dev1` may be devices, and `train1` and `train2` trains.
    let splits: Option<HashSet<_>> = classes.iter().map(|name| split_of(name)).collect();
    const OTHERWISE: &str = "or use --label-pattern '^([^/]+)/' if this level has the classes";
    if is_nested && (classes.len() == 1 || splits.is_some()) {
        refuse!(
            "the class folders seem to be one level further down, in {}; name that folder, \
             {OTHERWISE}",
            quoted(first)
        );
    } else if splits.is_some_and(|splits| splits.len() > 1) {
        refuse!(
            "{} seem to be parts of a data set, not classes; name one of them, {OTHERWISE}",
            listed(classes.iter().map(|name| quoted(name)))
        );
    }
    Ok(labels)
}

/// The part of a data set that a folder such as `train`, `Test set` or `val2017` is, but not `valve`.
fn split_of(name: &str) -> Option<&'static str> {
    const SPLITS: [&str; 8] =
        ["train", "training", "test", "testing", "val", "valid", "validation", "dev"];
    let letters: String = name.to_lowercase().chars().filter(|at| at.is_alphabetic()).collect();
    let mut stems =
        ["", "set", "data", "images"].iter().filter_map(|end| letters.strip_suffix(end));
    stems.find_map(|stem| SPLITS.into_iter().find(|&split| split == stem))
}
