//! Tables without a header, whose columns are known only by their places.

use fisherline::linalg::MatRef;
use fisherline_io::{ModelFile, write_npy};

use crate::support::{Desk, number};

/// An ID, a class from 1 to 3, and three features of which the last is a whole number.
fn rows() -> Vec<[f64; 5]> {
    let row = |row: usize| {
        let (class, noise) = ((row % 3 + 1) as f64, |step| ((row * step) as f64).sin() / 4.0);
        [row as f64 + 1.0, class, class + noise(3), noise(5) - class, (row * 37 % 101) as f64]
    };
    (0..60).map(row).collect()
}

/// Writes some columns of [`rows`] as `NAME.csv` and `NAME.npy`.
fn put(desk: &Desk, name: &str, columns: &[usize]) {
    let values: Vec<_> = rows().iter().flat_map(|row| columns.iter().map(|&at| row[at])).collect();
    let line = |row: &[f64]| row.iter().map(f64::to_string).collect::<Vec<_>>().join(",") + "\n";
    desk.put(&format!("{name}.csv"), values.chunks(columns.len()).map(line).collect::<String>());
    let matrix = MatRef::from_row_major_slice(&values, 60, columns.len());
    write_npy(desk.path(&format!("{name}.npy")), matrix).unwrap();
}

fn coordinates(desk: &Desk, table: &str) -> Vec<f64> {
    let records = desk.records(&format!("transform t.lda {table}"));
    records.iter().map(|record| number(&record["ld1"])).collect()
}

#[test]
fn later_tables_are_divided_as_the_training_table_was() {
    for kind in ["csv", "npy"] {
        let desk = Desk::new();
        put(&desk, "whole", &[0, 1, 2, 3, 4]);
        put(&desk, "labelled", &[1, 2, 3, 4]);
        put(&desk, "numbered", &[0, 2, 3, 4]);
        put(&desk, "bare", &[2, 3, 4]);
        desk.ok(&format!("train whole.{kind} --ignore 1 --target 2 -o t.lda"));
        let expected = coordinates(&desk, "bare.csv");
        for name in ["whole", "labelled", "numbered"] {
            assert_eq!(coordinates(&desk, &format!("{name}.{kind}")), expected, "{name}.{kind}");
        }
        assert_eq!(desk.record(&format!("eval t.lda whole.{kind}"))["accuracy"], 1.0);
        assert_eq!(desk.record(&format!("learn t.lda labelled.{kind}"))["new_classes"], 0);
        desk.run(&format!("learn t.lda numbered.{kind}")).complains(1, &["--target"]);
        desk.put("new.csv", "4,4.1,-4.2,1\n4,3.9,-3.8,2\n");
        assert_eq!(desk.record("learn t.lda new.csv")["new_classes"], 1);
    }
}

#[test]
fn a_model_without_places_drops_only_a_column_of_its_classes() {
    let desk = Desk::new();
    put(&desk, "first", &[1, 2, 3, 4]);
    put(&desk, "last", &[2, 3, 4, 1]);
    put(&desk, "numbered", &[0, 2, 3, 4]);
    put(&desk, "bare", &[2, 3, 4]);
    desk.ok("train first.csv --target 1 -o t.lda");
    let file = ModelFile::load(desk.path("t.lda")).unwrap();
    ModelFile { places: None, ..file }.save(desk.path("t.lda")).unwrap();
    let expected = coordinates(&desk, "bare.csv");
    for kind in ["csv", "npy"] {
        for name in ["first", "last"] {
            assert_eq!(coordinates(&desk, &format!("{name}.{kind}")), expected, "{name}.{kind}");
        }
        desk.run(&format!("predict t.lda numbered.{kind}")).complains(1, &["--ignore"]);
        assert_eq!(coordinates(&desk, &format!("numbered.{kind} --ignore 1")), expected);
    }
}

#[test]
fn a_feature_of_zeros_and_ones_is_not_taken_for_the_labels() {
    let lines = |label: fn(usize) -> usize| -> String {
        let line = |row: usize| {
            let size = label(row) as f64 + ((7 * row) as f64).sin() / 4.0;
            format!("{size},{},{},{}\n", row / 2 % 2, (row as f64).cos(), label(row))
        };
        (0..24).map(line).collect()
    };
    let desk = Desk::new();
    desk.put("bare.csv", lines(|row| row % 2));
    desk.put("named.csv", "size,flag,noise,label\n".to_owned() + &lines(|row| row % 2));
    desk.put("new.csv", lines(|row| row + 2));
    for table in ["bare", "named"] {
        desk.ok(&format!("train {table}.csv -o t.lda --force"));
        let file = ModelFile::load(desk.path("t.lda")).unwrap();
        ModelFile { places: None, ..file }.save(desk.path("placeless.lda")).unwrap();
        for model in ["t", "placeless"] {
            assert_eq!(desk.record(&format!("eval {model}.lda bare.csv"))["accuracy"], 1.0);
        }
        desk.run("learn placeless.lda new.csv").complains(1, &["--target"]);
        assert_eq!(desk.record("learn t.lda new.csv")["new_classes"], 24);
    }
}
