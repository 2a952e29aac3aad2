//! Training, learning and predicting on tables.

use std::fmt::Write;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::support::{CLASSES, Desk, number, table};

#[test]
fn every_method_learns_a_table() {
    let desk = Desk::with_tables();
    for method in
        ["exact", "exact --shrinkage auto", "boosted --rounds 20", "boosted --paper", "robust"]
    {
        desk.ok(&format!("train a.csv --force -o t.lda --method {method}"));
        let answers = desk.records("predict t.lda b.csv --probabilities");
        assert_eq!(answers.len(), 60);
        for (row, answer) in answers.iter().enumerate() {
            assert_eq!(answer["row"], row + 1);
            assert!(number(&answer[format!("p_{}", CLASSES[row % 3])]) > 0.5, "{method} {answer}");
        }
    }
}

#[test]
fn learning_a_second_table_equals_training_on_both() {
    let desk = Desk::with_tables();
    desk.put("both.csv", table(90, 1) + table(60, 2).split_once('\n').unwrap().1);
    desk.ok("train both.csv -o both.lda");
    assert_eq!(desk.record("learn t.lda b.csv")["learnt"], 60);
    for (one, other) in
        desk.records("transform t.lda a.csv").iter().zip(desk.records("transform both.lda a.csv"))
    {
        assert!((number(&one["ld1"]) - number(&other["ld1"])).abs() < 1e-9);
    }
}

#[test]
fn columns_are_matched_by_name() {
    let desk = Desk::with_tables();
    desk.put("turned.csv", "note;w;u;v\nfirst;4,5;0,1;0,25\nsecond;0,5;3,5;0,25\n");
    let answers = desk.records("predict t.lda turned.csv");
    assert_eq!((&answers[0]["label"], &answers[1]["label"]), (&json!("oak"), &json!("ash")));
    desk.put("short.csv", "u,v\n1,2\n");
    desk.run("predict t.lda short.csv").complains(1, &["short.csv", "`w`"]);
}

#[cfg(unix)]
#[test]
fn a_table_comes_through_standard_input() {
    let desk = Desk::with_tables();
    desk.feed("train - -o piped.lda", &table(90, 1)).expect(0);
    assert!(desk.read("piped.lda") == desk.read("t.lda"));
    assert_eq!(
        desk.feed("predict t.lda - --format json", &table(9, 3)).expect(0).records().len(),
        9
    );
}

#[test]
fn weights_and_priors_move_the_boundary() {
    let desk = Desk::new();
    desk.put("w.csv", "x,times,side\n-3,1,a\n-1,1,a\n1,9,b\n3,9,b\n");
    desk.put("middle.csv", "x\n0\n");
    let chance_of_b = |flags: &str| {
        desk.ok(&format!("train w.csv --force -o w.lda {flags}"));
        number(&desk.record("predict w.lda middle.csv --probabilities")["p_b"])
    };
    assert!((chance_of_b("--ignore times") - 0.5).abs() < 1e-9);
    assert!((chance_of_b("--weights times") - 0.9).abs() < 1e-9);
    assert!((chance_of_b("--weights times --priors equal") - 0.5).abs() < 1e-9);
    assert!((chance_of_b("--ignore times --priors 3,1") - 0.25).abs() < 1e-9);
}

#[test]
fn a_numbered_class_can_be_added_and_removed() {
    let desk = Desk::new();
    desk.put("n.csv", "x,y\n0.1,0\n0.3,0\n5.2,1\n5.1,1\n");
    desk.put("new.csv", "x\n9.1\n9.4\n");
    desk.ok("train n.csv -o n.lda");
    desk.ok("learn n.lda new.csv --label -1");
    assert!(desk.ok("predict n.lda new.csv --format csv").out.contains("new.csv,1,-1,"));
    desk.ok("forget n.lda -1");
    assert!(desk.ok("predict n.lda new.csv --format csv").out.contains("new.csv,1,1,"));
}

/// Each subject has a place of its own and a class that has nothing to do with it.
#[test]
fn groups_keep_a_subject_from_being_tested_on_itself() {
    let desk = Desk::new();
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut text =
        (0..30).map(|column| format!("f{column},")).collect::<String>() + "subject,state\n";
    for subject in 0..24 {
        let place: [f64; 30] = std::array::from_fn(|_| random.random_range(-5.0..5.0));
        for _ in 0..8 {
            place.iter().for_each(|at| {
                write!(text, "{:.4},", at + random.random_range(-0.1..0.1)).unwrap()
            });
            writeln!(text, "s{subject},{}", ["rest", "move"][subject % 2]).unwrap();
        }
    }
    desk.put("trials.csv", text);
    let accuracy = |flags: &str| {
        number(
            &desk.record(&format!("eval --folds 4 trials.csv --shrinkage none {flags}"))["accuracy"],
        )
    };
    assert!(accuracy("--ignore subject") > 0.95);
    assert!(accuracy("--groups subject") < 0.8);
    assert!(accuracy("--ignore subject --contiguous") < 0.8);
    desk.run("eval --folds 25 trials.csv --groups subject")
        .complains(1, &["trials.csv", "24 groups"]);
}

#[test]
fn coordinates_are_the_same_in_every_kind_of_file() {
    let desk = Desk::with_tables();
    let records = desk.records("transform t.lda b.csv");
    for name in ["c.csv", "c.npy", "c.jsonl"] {
        desk.ok(&format!("transform t.lda b.csv -o {name}"));
    }
    let last = number(&records[59]["ld2"]);
    assert!(desk.read("c.npy").ends_with(&last.to_le_bytes()));
    assert!(desk.read("c.csv").starts_with(b"input,row,ld1,ld2\n"));
    assert!(desk.read("c.csv").ends_with(format!(",{last}\n").as_bytes()));
    assert_eq!(desk.read("c.jsonl"), desk.ok("transform t.lda b.csv --format json").out.as_bytes());
}

#[test]
fn a_table_of_many_chunks_is_numbered_and_counted_throughout() {
    let desk = Desk::new();
    desk.put("long.csv", table(240_000, 5));
    assert_eq!(desk.record("train long.csv -o t.lda")["samples"], 240_000);
    let out = desk.ok("predict t.lda long.csv --format csv").out;
    assert_eq!(out.lines().count(), 240_001);
    assert!(out.lines().last().unwrap().starts_with("long.csv,240000,oak,"));
    assert_eq!(desk.record("eval t.lda long.csv")["accuracy"], 1.0);
}

#[test]
fn truth_values_match_in_any_case() {
    let desk = Desk::new();
    let text = |yes, no| format!("x,y\n0.1,{no}\n0.3,{no}\n5.2,{yes}\n5.1,{yes}\n");
    desk.put("pandas.csv", text("True", "False"));
    desk.put("excel.csv", text("TRUE", "FALSE"));
    desk.ok("train pandas.csv -o truths.lda");
    // A class from `--label`, Python or a file of format 1 can be such a word as text.
    desk.put("x.csv", "x\n0.1\n0.3\n");
    desk.put("words.csv", text("yes", "no"));
    desk.ok("train words.csv -o words.lda");
    desk.ok("forget words.lda no");
    desk.ok("learn words.lda x.csv --label FALSE");
    assert_eq!(desk.record("eval truths.lda excel.csv")["accuracy"], 1.0);
    assert_eq!(desk.record("eval words.lda excel.csv")["accuracy"], 0.5);
    assert_eq!(desk.record("learn words.lda pandas.csv")["new_classes"], 1);
    assert_eq!(desk.record("forget truths.lda TRUE")["forgotten"], 1);
}

#[test]
fn a_sample_whose_name_looks_like_a_comment_is_learnt() {
    let desk = Desk::new();
    let row = |row: usize| format!("# {row} left,{},{}\n", (row as f64).sin(), CLASSES[row % 2]);
    let rows: String = (0..20).map(row).collect();
    desk.put("named.csv", format!("name,size,kind\n{rows}# second batch, from May\n{rows}"));
    assert_eq!(desk.record("train named.csv --ignore name -o t.lda")["samples"], 40);
}

#[test]
fn a_class_of_the_model_is_no_row_of_totals() {
    let desk = Desk::new();
    desk.put("a.csv", "x,grade\n0.1,poor\n5.2,average\n0.3,poor\n5.1,average\n");
    desk.put("b.csv", "x,grade\n0.2,poor\n5.3,average\n");
    desk.ok("train a.csv -o t.lda");
    assert_eq!(desk.record("eval t.lda b.csv")["samples"], 2);
}

#[test]
fn the_report_ranks_certain_answers_as_the_summary_does() {
    let desk = Desk::new();
    desk.put("a.csv", "x,y\n-0.1,n\n0.1,n\n0.9,p\n1.1,p\n");
    desk.put("b.csv", "x,y\n2.0,n\n2.1,n\n2.2,p\n");
    desk.ok("train a.csv -o t.lda");
    assert_eq!(desk.record("eval t.lda b.csv --report r.html")["auc"], 1.0);
    assert!(String::from_utf8(desk.read("r.html")).unwrap().contains("area 1.000"));
}
