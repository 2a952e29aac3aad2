//! A bad table gets a message with the place and the cause.

use fisherline_io::{ImageSet, InputKind, SetOptions, limits, read_boxes};
use proptest::prelude::*;

use crate::support::*;

#[test]
fn a_bad_row_is_named_wherever_it_stands() {
    let good = ["1.5,2.5,3.5,a", "4.5,0.5,1.5,b", "2.5,7.5,0.5,a", "3.5,1.5,9.5,b"];
    for (row, words) in [
        ("1.5,,3.5,a", ", column `y`: the value is missing"),
        ("1.5,NA,3.5,a", ", column `y`: the value is missing (`NA`)"),
        ("NaN,NaN,NaN,a", ", column `x`: the value is missing (`NaN`)"),
        ("null,null,null,a", ", column `x`: `null` is not a number"),
        ("null,null,null,c", ", column `x`: `null` is not a number"),
        ("NA,?,x,c", ", column `x`: the value is missing (`NA`)"),
        (
            "1.5,2.5,3.5,NA",
            ", column `kind`: the label is missing (`NA`); fill it in or remove the row; if that is a class, rename it",
        ),
        (",,,a", ", column `x`: the value is missing"),
        ("1.5,2.5,inf,a", ", column `z`: `inf` is not a finite number"),
        ("1.5,2.5,1e999,a", ", column `z`: `1e999` is not a finite number"),
        ("1.5,2.5 cm,3.5,a", ", column `y`: `2.5 cm` is not a number"),
        ("1.5,\x1b[2J,3.5,a", ", column `y`: `\\u{1b}[2J` is not a number"),
        ("1.5,2.5,3.5,", ", column `kind`: the label is missing"),
        ("1.5,2.5,a", ", column `z`: `a` is not a number"),
        ("1.5,2.5,3.5", " has only 3 of the table's 4 columns"),
        ("1,5,2.5,3.5,a", " has more cells than the table's 4 columns"),
        ("1.5,2.5,3.5,\"a", ": a quotation mark is opened and never closed"),
    ] {
        for place in 0..=good.len() {
            let mut rows = good.to_vec();
            rows.insert(place, row);
            let text = format!("x,y,z,kind\n{}\n", rows.join("\n"));
            assert_refused(read_table(text), &format!("table: line {}{words}", place + 2));
        }
    }
}

#[test]
fn a_bad_first_row_is_not_taken_for_a_header() {
    for first in
        ["1.5,oops,3.5,a", "1.5,,3.5,a", "?,?,3.5,a", "1.5,,,a", "1.5,,,c", ",,,a", "NA,2,?,c"]
    {
        assert_refused(
            read_table(format!("{first}\n1,2,3,a\n4,5,6,b\n1,5,2,b\n")),
            "line 1, column",
        );
    }
}

#[test]
fn a_closing_row_of_totals_is_no_sample() {
    assert_refused(read_table("x,kind\n1,a\n2,b\n3,Total\n"), "line 4 is a row of totals");
    assert_eq!(read_table("x,eclipse\n1,total\n2,partial\n3,total\n").unwrap().len(), 3);
}

#[test]
fn a_worksheet_names_its_own_rows() {
    let workbook = xlsx(&[("Data", "Title\n\nx,y,kind\n1,2,a\n\n3,4\n")]);
    assert_refused(read_table(workbook), "line 6, column `kind`: the label is missing");
}

#[test]
fn what_is_no_table_is_told_so() {
    assert_refused(read_table(""), "the file is empty");
    assert_refused(read_table("x,y,kind\n"), "a header but no rows");
    assert_refused(read_table(plain_png(0)), "it is an image");
    assert_refused(read_table(b"\xd0\xcf\x11\xe0\0\0\0\0"), "Excel 97-2003");
    assert_refused(read_table(b"\x1f\x8b\x08\x08"), "it is compressed");
    assert_refused(read_table(r#"[{"x":1,"y":2}]"#), "JSON files cannot be read");
    assert_refused(read_table(b"x\0,\0y\0"), "not a table that can be read");
    let mixed = [&b"x,kind\n"[..], &"1,é\n".repeat(300).into_bytes(), b"2,\xe9\n"].concat();
    assert_refused(read_table(mixed), "line 302 is not UTF-8");
}

#[test]
fn tables_that_begin_like_images_are_tables() {
    for start in ["BMI,age", "P1,P2", "P5\tP6", "GIF,x"] {
        let folder = Folder::new();
        let path = folder.write("t", format!("{start},and more columns\n1,2,3\n"));
        assert_eq!(InputKind::of(path).unwrap(), InputKind::Table);
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    assert_refused(read_table("1,".repeat(limits::COLUMNS + 1)), "limit of 2000000 columns");
    assert_refused(read_table(vec![b'1'; limits::LINE_BYTES + 1]), "limit of 64 MiB");
    let workbook = || xlsx(&[("Data", "x,kind\n1,a\n")]);
    assert_refused(read_table(with_stated_size(workbook(), 2 << 30)), "limit of 1 GiB");
    assert_refused(read_table(with_stated_size(workbook(), 5)), "damaged");
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn any_text_gives_finite_samples_or_an_error(text in "([0-9]{1,4}|[,;\t\n\r\" #.eé-]|,|\n|x|a.png){0,40}") {
        if let Ok(table) = read_table(&text) {
            prop_assert!(table.values.iter().all(|value| value.is_finite()));
            prop_assert_eq!(table.targets.as_ref().unwrap().codes.len(), table.len());
        }
        let folder = Folder::new();
        let _ = InputKind::of(folder.write("t", &text));
        if let Ok(set) = ImageSet::labelled(folder.path().join("t"), &SetOptions::default()) {
            prop_assert!(!set.entries().is_empty());
        }
        let _ = read_boxes(folder.write("b", format!("file,x,y,w,h\n{text}")));
    }
}
