//! No command writes over what matters, and users' text stays text.

use serde_json::Value;

use crate::support::{Desk, pattern, table};

#[test]
fn a_model_is_replaced_only_by_force_and_that_is_checked_first() {
    let desk = Desk::with_tables();
    let before = desk.read("t.lda");
    desk.put("bad.csv", table(9, 1) + "1,oops,3,ash\n");
    desk.run("train bad.csv -o t.lda").complains(1, &["t.lda", "--force"]);
    assert!(desk.read("t.lda") == before);
    desk.ok("train b.csv -o t.lda --force");
    assert!(desk.read("t.lda") != before);
}

#[test]
fn no_command_writes_over_its_inputs() {
    let desk = Desk::with_images();
    desk.put("a.csv", table(30, 1));
    desk.ok("train a.csv -o t.lda");
    let mut lines = vec![
        "train a.csv -o ./a.csv --force",
        "train train -o train/../train/oak/3.png --force",
        "train-detector train test -o test/oak/3.png --force",
        "transform t.lda a.csv -o a.csv",
        "transform t.lda a.csv -o t.lda",
        "transform t.lda a.csv -o m.lda",
        "transform m.lda test -o test/ash/1.png",
        "eval t.lda a.csv --report a.csv",
        "eval --folds 2 a.csv --report a.csv",
        "info m.lda --report m.lda",
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("a.csv", desk.path("link")).unwrap();
        lines.push("train a.csv -o link --force");
    }
    let before = desk.snapshot();
    for line in lines {
        desk.run(line).complains(1, &["write to another file"]);
        assert!(desk.snapshot() == before, "{line}");
    }
    #[cfg(unix)]
    desk.shell("fisherline transform t.lda - -o a.csv <a.csv").complains(1, &["a.csv", "input"]);
}

#[test]
fn pictures_of_the_same_name_each_get_files_of_their_own() {
    let desk = Desk::with_images();
    desk.put("test/1.repaired.png", desk.read("train/oak/1.png"));
    desk.put("lists/up.csv", "path\n../test/oak/1.png\n");
    let before = desk.snapshot();
    let records = desk.records(
        "repair m.lda test/ash/1.png test/elm/1.png lists/up.csv test/1.repaired.png -o test",
    );
    let written: Vec<_> = records
        .iter()
        .map(|record| record["repaired"].as_str().unwrap().replace('\\', "/"))
        .collect();
    assert_eq!(
        written,
        [
            "test/1-2.repaired.png",
            "test/1-3.repaired.png",
            "test/1-4.repaired.png",
            "test/1.repaired.repaired.png"
        ]
    );
    let after = desk.snapshot();
    assert!(before.iter().all(|file| after.contains(file)) && after.len() == before.len() + 8);
}

#[cfg(unix)]
#[test]
fn hostile_names_stay_text() {
    let desk = Desk::with_images();
    let (formula, escape) = ("=HYPERLINK(1)", "\x1b[2J\nfake");
    (0..6)
        .for_each(|view| desk.put_image(&format!("more/{formula}/{view}.png"), &pattern(3, view)));
    (0..6).for_each(|view| desk.put_image(&format!("more/{escape}/{view}.png"), &pattern(4, view)));
    desk.put(&format!("more/{escape}/broken.png"), "no image");
    desk.put_image("@x.png", &pattern(3, 0));
    for line in [
        "learn m.lda more",
        "predict m.lda more --probabilities",
        "eval m.lda more --per-class",
        "info m.lda",
    ] {
        let run = desk.run(line);
        let shown = run.out + &run.err;
        assert!(
            shown.contains("fake") && !shown.contains('\x1b') && !shown.contains("\nfake"),
            "{shown}"
        );
    }
    let csv = desk.ok("predict m.lda @x.png --format csv").out;
    assert!(csv.lines().nth(1).unwrap().starts_with("'@x.png,,'=HYPERLINK(1),"), "{csv}");
    assert_eq!(desk.record("predict m.lda @x.png")["label"], Value::from(formula));
}
