//! A table gives the same samples however it was saved.

use fisherline::Label;
use fisherline_io::{DecimalMark, InputKind, TableOptions, TableReader};
use proptest::prelude::*;

use crate::support::*;

const CLEAN: &str = "length,width,mass,kind\n\
                     5.1,3.5,1400,café\n4.9,-3,950.25,thé\n0.75,1e-3,2100,café\n6,2.25,80,thé\n";
const VALUES: [f64; 12] =
    [5.1, 3.5, 1400.0, 4.9, -3.0, 950.25, 0.75, 1e-3, 2100.0, 6.0, 2.25, 80.0];

#[test]
fn every_saved_form_gives_the_clean_table() {
    let (header, rows) = CLEAN.split_once('\n').unwrap();
    let semicolons = CLEAN.replace(',', ";").replace('.', ",");
    let more = [
        ("clean", CLEAN.to_owned()),
        ("units", format!("{header}\ncm,cm,g,\n{rows}")),
        ("no units", format!("{header}\n-,-,-,\n{rows}")),
        ("grouped header", format!("size,,weight,\n{CLEAN}")),
        ("numpy", format!("# {CLEAN}").replace(',', " ")),
        ("aligned", CLEAN.replace(',', "   ").replace('\n', " \n  ")),
        ("typographic minus", CLEAN.replace("-3,", "−3,")),
        ("thousands commas", CLEAN.replace("1400", "\"1,400\"")),
        ("thousands points", semicolons.replace("1400", "1.400")),
        ("thousands spaces", semicolons.replace("1400", "1\u{a0}400,0")),
    ];
    let more = more.map(|(name, text)| (name, text.into_bytes()));
    for (form, bytes) in saved_forms(CLEAN).into_iter().chain(more) {
        let folder = Folder::new();
        assert_eq!(InputKind::of(folder.write("t", &bytes)).unwrap(), InputKind::Table, "{form}");
        let (reader, table) = open_table(bytes, &TableOptions::default())
            .unwrap_or_else(|error| panic!("{form}: {error}"));
        assert_eq!(table.values, VALUES, "{form}");
        assert_eq!(names(&table.targets), ["café", "thé", "café", "thé"], "{form}");
        assert_eq!(reader.columns().unwrap(), ["length", "width", "mass"], "{form}");
        assert_eq!(reader.target(), Some("kind"), "{form}");
    }
}

#[test]
fn a_table_without_a_header_keeps_its_first_row() {
    let rows = CLEAN.split_once('\n').unwrap().1;
    for text in
        [rows.to_owned(), format!("A title\n{rows}"), rows.replace(',', ";").replace('.', ",")]
    {
        let (reader, table) = open_table(text, &TableOptions::default()).unwrap();
        assert_eq!((&table.values[..], reader.columns()), (&VALUES[..], None));
        assert!(reader.notices().concat().contains("there is no header"));
    }
    assert_eq!(read_table("1.5,2.5,0\n0.5,4,1\n").unwrap().len(), 2);
}

#[test]
fn numbers_can_be_names() {
    let spectrum =
        |start: usize| (start..start + 9).map(|band| format!("{band},")).collect::<String>();
    let readings = "3,1,4,1,5,9,2,6,5,a\n2,7,1,8,2,8,1,8,2,b\n";
    for (text, first) in [
        ("0,1,2\n0.5,1.5,1\n2.5,0.25,0\n".to_owned(), "0"),
        ("2019,2024,label\n5,1,a\n2,3,b\n".to_owned(), "2019"),
        (format!("{}fruit\n{readings}", spectrum(400)), "400"),
    ] {
        let (reader, table) = open_table(text, &TableOptions::default()).unwrap();
        assert_eq!((reader.columns().unwrap()[0].as_str(), table.len()), (first, 2));
    }
}

#[test]
fn a_first_row_that_could_be_either_needs_the_option() {
    let text = "0,1,2\n5,3,1\n4,4,0\n";
    assert_refused(read_table(text), "line 1 could be a header or a sample");
    for (header, rows) in [(true, 2), (false, 3)] {
        let options = TableOptions { header: Some(header), ..TableOptions::default() };
        assert_eq!(open_table(text, &options).unwrap().1.len(), rows);
    }
}

#[test]
fn a_mark_that_could_be_either_needs_the_option() {
    let text = "x;kind\n1.234;a\n12;b\n";
    assert_refused(read_table(text), "line 2, column `x`: `1.234` could be 1.234 or 1234");
    for (mark, value) in [(DecimalMark::Point, 1.234), (DecimalMark::Comma, 1234.0)] {
        let options = TableOptions { decimal: Some(mark), ..TableOptions::default() };
        assert_eq!(open_table(text, &options).unwrap().1.values, [value, 12.0]);
    }
    assert_refused(read_table("x,kind\n\"1,234\",a\n12,b\n"), "could be 1234 or 1.234");
}

#[test]
fn labels_keep_their_spelling_unless_they_are_plain_numbers() {
    let table = read_table(
        "x,label\n1,3\n1,3.0\n1,3.000e+00\n1,03\n1,2E1\n1,1.10\n1,True\n1,TRUE\n1,true\n",
    )
    .unwrap();
    let expected = [3.into(), "03".into(), "2E1".into(), "1.10".into(), Label::Bool(true)];
    assert_eq!(*table.targets.unwrap().classes, expected);
}

#[test]
fn other_encodings_must_be_named() {
    let named =
        |name: &str| TableOptions { encoding: Some(name.into()), ..TableOptions::default() };
    for (encoding, word) in [
        (encoding_rs::WINDOWS_1252, "d (µm)"),
        (encoding_rs::WINDOWS_1251, "яблоко"),
        (encoding_rs::SHIFT_JIS, "ポット"),
    ] {
        let text = format!("x,kind\n1.5,a\n2.5,{word}\n");
        let bytes = encoding.encode(&text).0;
        assert_refused(read_table(&bytes), "line 3 is not UTF-8");
        assert_refused(open_table(&bytes, &named("utf-8")), "--encoding windows-1252");
        for bytes in [&bytes[..], format!("\u{feff}{text}").as_bytes()] {
            let (_, table) = open_table(bytes, &named(encoding.name())).unwrap();
            assert_eq!(names(&table.targets), ["a", word]);
        }
    }
    assert_refused(open_table(CLEAN, &named("western")), "no encoding `western`");
}

#[test]
fn the_header_option_overrules_any_guess() {
    let with = |header| TableOptions { header: Some(header), ..TableOptions::default() };
    let rows = "5.5,3.5,a\n4.5,1.5,b\n2.5,0.5,a\n";
    let (reader, table) = open_table(format!("7,9,a\n{rows}"), &with(true)).unwrap();
    assert_eq!((reader.columns().unwrap(), table.len()), (&["7".into(), "9".into()][..], 3));
    assert_refused(open_table(format!("x,y,kind\n{rows}"), &with(false)), "`x` is not a number");
    assert_eq!(open_table(format!("A title\n{rows}"), &with(false)).unwrap().1.len(), 3);
}

#[test]
fn a_falling_first_row_among_curves_is_a_sample() {
    let curve = |row: usize| {
        let bump = |step: usize| if row % 2 == 1 && step == 4 { 3.0 } else { 0.0 };
        let level = |step| (10.0 + (row * 7 % 5) as f64) * 0.7_f64.powi(step as i32) + bump(step);
        (0..10).map(|step| format!("{:.3},", level(step))).collect::<String>()
            + &format!("{}\n", row % 2)
    };
    assert_eq!(read_table((0..20).map(curve).collect::<String>()).unwrap().len(), 20);
    let only_one: String = [4].into_iter().chain((1..20).step_by(2)).map(curve).collect();
    assert_refused(read_table(only_one), "line 1 could be a header or a sample");
}

#[test]
fn a_workbook_with_two_tables_needs_the_sheet() {
    let workbook = xlsx(&[("Train", CLEAN), ("Test", "x,kind\n1,a\n")]);
    assert_refused(read_table(&workbook), "`Train`, `Test`; choose one with --sheet");
    let options = TableOptions { sheet: Some("test".into()), ..TableOptions::default() };
    assert_eq!(open_table(workbook, &options).unwrap().1.values, [1.0]);
}

#[test]
fn a_long_table_streams_in_the_same_chunks_on_any_number_of_threads() {
    const ROWS: usize = 450_000;
    // Quoted line feeds and stray quotes everywhere, so that some fall on the edges of blocks.
    let label = |row: usize| ["\"two\r\nlines, \"\"quoted\"\"\"", "5\" disk", "plain"][row % 3];
    let rows: String = (0..ROWS).map(|row| format!("{row}.5,{}\r\n", label(row))).collect();
    let folder = Folder::new();
    let path = folder.write("long.csv", format!("x,kind\r\n{rows}"));
    let open = || TableReader::open(&path, &TableOptions::default()).unwrap();
    let chunks_on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| open().map(Result::unwrap).collect::<Vec<_>>())
    };
    let chunks = chunks_on(1);
    assert!(chunks.len() > 1 && chunks == chunks_on(3));

    let table = open().read_all().unwrap();
    assert!(table.values.iter().copied().eq((0..ROWS).map(|row| row as f64 + 0.5)));
    assert_eq!(
        names(&table.targets)[ROWS - 3..],
        ["two\r\nlines, \"quoted\"", "5\" disk", "plain"]
    );

    let last_line = 2 + ROWS + ROWS / 3;
    assert_refused(
        read_table(format!("x,kind\n{rows}oops,a\n")),
        &format!("line {last_line}, column `x`"),
    );
    let late_accent = [format!("x,kind\n{rows}").as_bytes(), b"1,caf\xe9 cr\xe8me\n"].concat();
    assert_refused(read_table(late_accent), &format!("line {last_line} is not UTF-8"));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn whatever_is_written_is_read_back_exactly(
        rows in prop::collection::vec((any::<[f64; 3]>(), "k[a-z ,;\"é\n]{0,6}z"), 1..10),
        separator in prop::sample::select(&[",", ";", "\t", "|"][..]),
        mark in prop::sample::select(&[".", ","][..]),
    ) {
        let quote = |cell: String| match cell.contains([',', ';', '"', '\n']) {
            true => format!("\"{}\"", cell.replace('"', "\"\"")),
            false => cell,
        };
        let mut text = ["a", "b", "c", "label\n"].join(separator);
        for (numbers, label) in &rows {
            let cells = numbers.iter().map(|number| format!("{number:e}").replace('.', mark));
            text += &cells.chain([label.clone()]).map(quote).collect::<Vec<_>>().join(separator);
            text += "\n";
        }
        let table = read_table(&text).unwrap();
        let (numbers, labels): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        prop_assert_eq!((&table.values, names(&table.targets)), (&numbers.concat(), labels));
    }
}
