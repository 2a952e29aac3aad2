//! NumPy files.

use bytemuck::cast_slice;
use fisherline::linalg::MatRef;
use fisherline::{Image, Label, Shape};
use fisherline_io::{
    ImageSet, InputKind, ModelColumns, SetOptions, TableOptions, TableReader, Target, write_npy,
};
use proptest::prelude::*;
use zip::CompressionMethod::{Deflated, Stored};

use crate::support::*;

fn archive(method: zip::CompressionMethod) -> Vec<u8> {
    let letters = ['é', 'h', 'b', '\0'].map(u32::from);
    let parts = [
        ("X.npy", npy("<f4", false, "(2, 2)", cast_slice(&[1.5_f32, 2.0, 3.0, 4.0]))),
        ("y.npy", npy("<U2", false, "(2,)", cast_slice(&letters))),
        ("who.npy", npy("<i8", false, "(2, 1)", cast_slice(&[i64::MAX, i64::MAX - 1]))),
        ("w.npy", npy("<f8", false, "(2,)", cast_slice(&[0.5, 2.0]))),
    ];
    zip(&parts, method)
}

#[test]
fn every_type_and_order_gives_the_same_table() {
    let numbers = [1_u8, 2, 0, 3, 4, 1];
    for bytes in [
        npy("|u1", false, "(2, 3)", &numbers),
        npy("|i1", true, "(2, 3)", &[1, 3, 2, 4, 0, 1]),
        npy("<i8", false, "(2, 3)", cast_slice(&numbers.map(i64::from))),
        npy(">u2", false, "(2, 3)", cast_slice(&numbers.map(|n| u16::from(n).to_be()))),
        npy("<f2", false, "(2, 3)", cast_slice(&numbers.map(|n| half::f16::from(n).to_bits()))),
        npy("<f4", true, "(2, 3)", cast_slice(&[1.0_f32, 3.0, 2.0, 4.0, 0.0, 1.0])),
        npy(">f8", false, "(2, 3)", cast_slice(&numbers.map(|n| f64::from(n).to_be_bytes()))),
    ] {
        let table = read_table(bytes).unwrap();
        assert_eq!(table.values, [1.0, 2.0, 3.0, 4.0]);
        assert_eq!(*table.targets.unwrap().classes, [Label::Integer(0), Label::Integer(1)]);
    }
}

#[test]
fn an_archive_has_labels_groups_and_weights() {
    let options = TableOptions {
        group: Some("who".into()),
        weight: Some("w".into()),
        ..TableOptions::default()
    };
    for method in [Stored, Deflated] {
        let (_, table) = open_table(archive(method), &options).unwrap();
        assert_eq!(table.values, [1.5, 2.0, 3.0, 4.0]);
        assert_eq!(names(&table.targets), ["éh", "b"]);
        assert_eq!(table.groups.unwrap().classes.len(), 2);
        assert_eq!(table.weights.unwrap(), [0.5, 2.0]);
    }
}

#[test]
fn a_written_array_is_read_back_in_chunks() {
    let values: Vec<f64> = (0..600_000).map(|number| f64::from(number) / 7.0).collect();
    let folder = Folder::new();
    let path = folder.path().join("out.npy");
    write_npy(&path, MatRef::from_row_major_slice(&values, 200_000, 3)).unwrap();
    let model = Some(ModelColumns { count: 3, ..ModelColumns::default() });
    let options = TableOptions { target: Target::None, model, ..TableOptions::default() };
    assert!(TableReader::open(&path, &options).unwrap().count() > 1);
    assert!(TableReader::open(&path, &options).unwrap().read_all().unwrap().values == values);
}

#[test]
fn a_stack_is_images_in_any_type_and_order() {
    let folder = Folder::new();
    let pixels: Vec<u8> = (0..12).collect();
    let by_column = [0, 6, 3, 9, 1, 7, 4, 10, 2, 8, 5, 11];
    let wide: Vec<i64> = (0..12).collect();
    for samples in [
        npy("|u1", false, "(2, 2, 3)", &pixels),
        npy("|u1", true, "(2, 2, 3)", &by_column),
        npy("<i8", false, "(2, 2, 3, 1)", cast_slice(&wide)),
    ] {
        let parts = [("X.npy", samples), ("y.npy", npy("|S1", false, "(2,)", b"ab"))];
        let path = folder.write("set.npz", zip(&parts, Stored));
        assert_eq!(InputKind::of(&path).unwrap(), InputKind::ImageArray);
        let set = ImageSet::labelled(&path, &SetOptions::default()).unwrap();
        assert_eq!(set.entries()[1].label, Some("b".into()));
        assert!(set.entries()[1].name.ends_with("set.npz[1]"));
        assert_eq!(set.load(1).unwrap(), Image::new(Shape::grey(3, 2), &pixels[6..]).unwrap());
    }
    let photograph = folder.write("one.npy", npy("|u1", false, "(2, 2, 3)", &pixels));
    let whole = Image::new(Shape { width: 2, height: 2, channels: 3 }, &pixels[..]).unwrap();
    assert_eq!(ImageSet::unlabelled(photograph).unwrap().load(0).unwrap(), whole);
    let trials = folder.write("trials.npy", npy("<f4", false, "(1, 1, 2)", &[0; 8]));
    assert_eq!(InputKind::of(trials).unwrap(), InputKind::FloatImageArray);
    let signed = folder.write("signed.npy", npy("|i1", false, "(1, 1, 1)", &[255]));
    assert_refused(ImageSet::unlabelled(signed), "holds -1");
}

#[test]
fn bad_arrays_are_refused_with_the_cause() {
    let samples = || ("X.npy", npy("|u1", false, "(2, 1)", &[1, 2]));
    let with = |name, labels| zip(&[samples(), (name, labels)], Deflated);
    let mut altered = archive(Stored);
    let value = altered.windows(4).position(|bytes| bytes == 1.5_f32.to_le_bytes()).unwrap();
    altered[value] ^= 1;
    for (bytes, words) in [
        (npy("<f8", false, "(1000000, 1000000)", &[0; 8]), "cut short"),
        (npy("<f8", false, "(4294967296, 4294967296)", &[]), "shape is impossible"),
        (npy("<f8", false, "(0, 3)", &[]), "empty"),
        (npy("<f8", false, "(1,)", &[0; 8]), "needs (samples, features)"),
        (npy("<c8", false, "(1, 1)", &[0; 8]), "type <c8"),
        (npy("<f4", false, "(1, 2)", cast_slice(&[f32::NAN, 1.0])), "NaN at row 0, column 0"),
        (npy("<f4", false, "(1, 2)", cast_slice(&[1.0_f32, 0.5])), "0.5 is no label"),
        (with("y.npy", npy("|O", false, "(2,)", &[0; 16])), "pickled"),
        (with("y.npy", npy("|u1", false, "(3,)", &[0; 3])), "each of 2 samples"),
        (
            with("labels.npy", npy("|u1", false, "(2,)", &[0; 2])),
            "no array `y`; the archive has `X`, `labels`",
        ),
        (with_stated_size(archive(Deflated), u32::MAX - 1), "another size"),
        (altered, "damaged"),
    ] {
        assert_refused(read_table(bytes), words);
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn an_altered_archive_is_refused_or_unchanged(place: prop::sample::Index, byte: u8, packed: bool) {
        let mut bytes = archive(if packed { Deflated } else { Stored });
        *place.get_mut(&mut bytes) = byte;
        if let Ok(table) = read_table(bytes) {
            prop_assert_eq!(table.values, [1.5, 2.0, 3.0, 4.0]);
        }
    }
}
