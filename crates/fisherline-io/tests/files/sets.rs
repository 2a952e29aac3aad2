//! Folders and manifests.

use std::path::Path;

use fisherline::{Image, Shape};
use fisherline_io::{ImageSet, Input, InputKind, Result, SetOptions, TableOptions, encode_png};

use crate::support::*;

fn labelled(path: &Path) -> Result<ImageSet> {
    ImageSet::labelled(path, &SetOptions::default())
}

fn by_pattern(path: &Path, pattern: &str) -> Result<ImageSet> {
    ImageSet::labelled(
        path,
        &SetOptions { label_pattern: Some(pattern.into()), ..SetOptions::default() },
    )
}

/// `path=label` for each entry, with paths from `folder` on.
fn listing(set: &ImageSet, folder: &Folder) -> Vec<String> {
    let describe = |entry: &fisherline_io::Entry| {
        let path = entry.path.as_ref().unwrap().strip_prefix(folder.path()).unwrap();
        format!("{}={}", path.display(), entry.label.as_ref().unwrap()).replace('\\', "/")
    };
    set.entries().iter().map(describe).collect()
}

fn with_images(names: &[&str]) -> Folder {
    let folder = Folder::new();
    for name in names {
        folder.write(name, plain_png(7));
    }
    folder
}

#[test]
fn class_folders_come_in_natural_order_without_junk() {
    let folder = with_images(&[
        "c10/1.png",
        "c2/10.png",
        "c2/2.jpg",
        "c2/day 2/bare",
        "c2/._2.png",
        "__MACOSX/c2/2.png",
        ".cache/1.png",
        "cover.png",
    ]);
    for junk in [".DS_Store", "c2/Thumbs.db", "c2/README.md", "c2/notes.txt"] {
        folder.write(junk, "BMW and P1");
    }
    assert_eq!(InputKind::of(folder.path()).unwrap(), InputKind::Folder);
    let set = labelled(folder.path()).unwrap();
    assert_eq!(
        listing(&set, &folder),
        ["c2/2.jpg=c2", "c2/10.png=c2", "c2/day 2/bare=c2", "c10/1.png=c10"]
    );
    assert!(set.notices()[0].ends_with("not images: `c2/notes.txt`"));
    assert!(set.notices()[1].ends_with("outside the class folders: `cover.png`"));
    assert_eq!(ImageSet::unlabelled(folder.path()).unwrap().entries().len(), 5);
}

#[test]
fn a_damaged_image_is_named_and_the_rest_go_on_in_order() {
    let folder = Folder::new();
    for number in 0..12 {
        folder.write(&format!("a/{number}.png"), plain_png(number as u8));
    }
    folder.write("a/5.png", &plain_png(5)[..40]);
    let set = labelled(folder.path()).unwrap();
    assert_refused(set.load_all(), "5.png");
    for index in 0..12 {
        let image = set.load(index);
        match index {
            5 => assert_refused(image, "5.png: the image is damaged"),
            _ => assert_eq!(image.unwrap(), plain(index as u8)),
        }
    }
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_not_in_circles() {
    use std::os::unix::fs::symlink;
    let folder = with_images(&["a/1.png"]);
    symlink("a", folder.path().join("b")).unwrap();
    symlink("..", folder.path().join("a/up")).unwrap();
    symlink("gone", folder.path().join("a/2.png")).unwrap();
    let set = labelled(folder.path()).unwrap();
    assert_eq!(listing(&set, &folder), ["a/1.png=a", "a/2.png=a", "b/1.png=b", "b/2.png=b"]);
    assert_refused(set.load(1), "2.png: no such file");
}

#[test]
fn a_pattern_takes_labels_from_names() {
    let folder = with_images(&["ann.happy", "bob.sad", "cover.png"]);
    assert_refused(labelled(folder.path()), "--label-pattern");
    let set = by_pattern(folder.path(), r"\.(happy|sad)").unwrap();
    assert_eq!(listing(&set, &folder), ["ann.happy=happy", "bob.sad=sad"]);
    assert!(set.notices()[0].ends_with("does not match: `cover.png`"));
    assert_eq!(listing(&by_pattern(folder.path(), "^[ab].").unwrap(), &folder)[1], "bob.sad=bo");
    assert_refused(by_pattern(folder.path(), r"\d"), "matches no file name, such as `ann.happy`");
    assert_refused(by_pattern(folder.path(), "("), "not a regular expression");
}

#[test]
fn the_folder_above_the_classes_is_not_mistaken_for_them() {
    for names in [["train/cat/1.png", "test/dog/1.png"], ["pets/cat/1.png", "pets/dog/1.png"]] {
        let folder = with_images(&names);
        assert_refused(labelled(folder.path()), "one level further down");
        assert_eq!(by_pattern(folder.path(), "^([^/]+)/").unwrap().entries().len(), 2);
    }
    assert!(labelled(with_images(&["train/red/1.png", "bus/blue/1.png"]).path()).is_ok());
}

#[test]
fn every_saved_form_of_a_manifest_gives_the_same_set() {
    let folder = with_images(&["p/1.png", "p/my photo.png", "p/bare"]);
    let clean = "path,label\np/bare,café\np/my photo.png,thé\np/1.png,7\n";
    let more = [
        ("OpenCV", "p/bare;café\np/my photo.png;thé\np/1.png;7\n"),
        ("reordered", "Class,File name\ncafé,p/bare\nthé,p/my photo.png\n7,p/1.png\n"),
        ("other names", "picture,animal\np/bare,café\np/my photo.png,thé\np/1.png,7\n"),
        ("backslashes", &clean.replace('/', "\\")),
    ];
    let more = more.map(|(form, text)| (form, text.as_bytes().to_vec()));
    for (form, bytes) in saved_forms(clean).into_iter().chain(more) {
        let path = folder.write("manifest", bytes);
        assert_eq!(InputKind::of(&path).unwrap(), InputKind::Manifest, "{form}");
        let set = labelled(&path).unwrap_or_else(|error| panic!("{form}: {error}"));
        assert_eq!(
            listing(&set, &folder),
            ["p/bare=café", "p/my photo.png=thé", "p/1.png=7"],
            "{form}"
        );
    }
}

#[test]
fn bare_names_are_found_in_the_one_subfolder_that_has_them() {
    let folder = with_images(&["images/1.png", "images/2.png", "other/2.png"]);
    let set = labelled(&folder.write("list.csv", "1.png,a\n2.png,b\n")).unwrap();
    assert_eq!(listing(&set, &folder), ["images/1.png=a", "images/2.png=b"]);
    let doubtful = labelled(&folder.write("list.csv", "2.png,b\n1.png,a\n")).unwrap();
    assert_refused(doubtful.load(0), "no such file");
}

#[test]
fn a_manifest_has_masks_and_groups() {
    let folder = with_images(&["1.png", "2.png"]);
    let marks: Vec<u8> = (0..12).map(|pixel| u8::from(pixel < 2)).collect();
    folder.write("m.png", encode_png(&Image::new(Shape::grey(4, 3), marks).unwrap()));
    let path = folder
        .write("list.csv", "path,mood,person,mask\n1.png,a,p,m.png\n2.png,b,q\ngone.png,b,q,\n");
    assert_refused(labelled(&path), "any of `mood`, `person`; name their column with --target");
    let options = SetOptions { group: Some("person".into()), ..SetOptions::default() };
    let set = ImageSet::labelled(&path, &options).unwrap();
    assert_eq!(listing(&set, &folder), ["1.png=a", "2.png=b", "gone.png=b"]);
    assert_eq!(set.entries()[1].group.as_deref(), Some("q"));
    assert_eq!(set.load(0).unwrap().missing().unwrap()[..3], [true, true, false]);
    assert_eq!(set.load(1).unwrap(), plain(7));
    assert_refused(set.load(2), "gone.png: no such file");
}

#[test]
fn a_list_of_paths_needs_no_labels_and_features_are_no_manifest() {
    let folder = with_images(&["my 1.png", "my 2.png"]);
    let list = folder.write("list.txt", "my 1.png\nmy 2.png\n");
    assert_eq!(ImageSet::unlabelled(&list).unwrap().entries().len(), 2);
    assert_refused(labelled(&list), "no column of labels");
    let features = folder.write("features.csv", "file,area,label\nmy 1.png,0.25,a\n");
    assert_eq!(InputKind::of(features).unwrap(), InputKind::Table);
}

#[test]
#[ignore = "needs FISHERLINE_DATA"]
fn needs_data_yale_faces_are_labelled_by_pattern() {
    let folder = Path::new(&std::env::var_os("FISHERLINE_DATA").unwrap()).join("yale15");
    let set = by_pattern(&folder, r"subject(\d+)").unwrap();
    assert_eq!(set.entries().len(), 165);
    assert_eq!(set.entries()[164].label, Some("15".into()));
    assert!((0..165).all(|index| set.load(index).unwrap().shape().channels == 1));
}

#[test]
fn the_parts_of_a_data_set_are_no_classes() {
    let flat = with_images(&["train/1.png", "Test set/1.png"]);
    assert_refused(labelled(flat.path()), "`Test set`, `train` seem to be parts of a data set");
    let stray =
        with_images(&["train/a/1.png", "train/b/1.png", "train/preview.png", "test/a/1.png"]);
    assert_refused(labelled(stray.path()), "one level further down");
    assert!(labelled(with_images(&["train/1.png", "valve/1.png"]).path()).is_ok());
    assert!(labelled(with_images(&["dev0/1.png", "dev1/1.png"]).path()).is_ok());
}

#[test]
fn a_manifest_without_rows_is_told_so() {
    let folder = Folder::new();
    let path = folder.write("list.csv", "path,label\n");
    assert_eq!(InputKind::of(&path).unwrap(), InputKind::Manifest);
    assert_refused(labelled(&path), "a header but no rows");
}

#[test]
fn a_named_sheet_can_be_a_manifest() {
    let folder = with_images(&["1.png", "2.png"]);
    let sheets = [("one", "x,kind\n1,a\n"), ("two", "path,label\n1.png,a\n2.png,b\n")];
    let options = TableOptions { sheet: Some("two".into()), ..TableOptions::default() };
    let input = Input::open(folder.write("book.xlsx", xlsx(&sheets)), &options).unwrap();
    assert_eq!(input.kind(), InputKind::Manifest);
    let set = ImageSet::from_input(input, Some(&SetOptions::default())).unwrap();
    assert_eq!(listing(&set, &folder), ["1.png=a", "2.png=b"]);
}
