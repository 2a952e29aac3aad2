//! Tables of boxes as the data of a classifier.

use crate::support::{CLASSES, Desk};

/// Two boxes on each of six photographs, which the rows go through twice.
fn desk() -> Desk {
    let desk = Desk::with_images();
    let row = |row: usize| {
        let (class, view, inset) = (CLASSES[row % 3], row % 6 / 3 + 1, row / 6);
        format!("{class}/{view}.png,{inset},0,31,31,{class},k{},day{view}\n", row % 2)
    };
    let rows: String = (0..12).map(row).collect();
    desk.put("test/boxes.csv", format!("path,x,y,width,height,label,other,day\n{rows}"));
    desk
}

fn edit(desk: &Desk, from: &str, to: &str) {
    let text = String::from_utf8(desk.read("test/boxes.csv")).unwrap();
    desk.put("test/boxes.csv", text.replacen(from, to, 1));
}

#[test]
fn answers_come_in_the_order_of_the_rows_with_their_boxes() {
    let desk = desk();
    for command in ["predict", "transform"] {
        let records = desk.records(&format!("{command} m.lda test/boxes.csv"));
        assert_eq!(records.len(), 12);
        for (row, record) in records.iter().enumerate() {
            assert!(record["input"].as_str().unwrap().contains(CLASSES[row % 3]), "{record}");
            assert!(record["x"] == row / 6 && record["width"] == 31, "{record}");
            assert!(command == "transform" || record["nearest"] == CLASSES[row % 3], "{record}");
        }
    }
}

#[test]
fn a_missing_photograph_is_named_and_the_rest_goes_on() {
    let desk = desk();
    edit(&desk, "elm/1.png", "elm/gone.png");
    let run = desk.run("predict m.lda test/boxes.csv --format json").complains(3, &["gone.png"]);
    assert_eq!(run.records().len(), 11);
}

#[test]
fn the_options_for_labels_and_groups_apply() {
    let desk = desk();
    assert_eq!(desk.record("train test/boxes.csv --target other -o b.lda")["classes"], 2);
    desk.run("eval --folds 3 test/boxes.csv --groups day").complains(1, &["2 groups"]);
    desk.run("eval --folds 7 test/boxes.csv").complains(1, &["6 groups"]);
    desk.run("eval m.lda test/boxes.csv --label-pattern a").complains(1, &["--label-pattern"]);
    edit(&desk, "31,elm", "31,");
    desk.run("eval m.lda test/boxes.csv").complains(1, &["line 3", "the label is missing"]);
    edit(&desk, "label", "tree");
    desk.run("eval m.lda test/boxes.csv").complains(1, &["no column `label`", "--target"]);
}

#[test]
fn boxes_and_manifests_take_an_encoding_and_give_notices() {
    let desk = desk();
    for (header, place) in [("path,label", ""), ("path,x,y,w,h,label", "0,0,32,32,")] {
        let text = format!("Trees\n{header}\nash/9.png,{place}fr");
        desk.put("list.csv", [text.as_bytes(), b"\xeane\n"].concat());
        desk.run("learn m.lda list.csv").complains(1, &["line 3", "--encoding"]);
        let run = desk.ok("learn m.lda list.csv --encoding windows-1252");
        assert!(run.err.contains("its images are in train") && run.err.contains("above line 2"));
        assert_eq!(desk.record("info m.lda")["labels"][3], "frêne");
    }
}
