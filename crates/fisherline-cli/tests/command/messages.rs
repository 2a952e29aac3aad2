//! What is said, and what is left on disk, when something is wrong.

use crate::support::{Desk, table};

#[test]
fn a_failure_has_one_message_and_changes_no_file() {
    let desk = Desk::with_images();
    desk.put("a.csv", table(30, 1));
    desk.put("bad.csv", table(30, 1) + "1,oops,3,ash\n");
    desk.put("broken.png", &desk.read("train/ash/1.png")[..200]);
    desk.put("cut.lda", &desk.read("m.lda")[..3000]);
    desk.put("empty/README", "");
    desk.ok("train a.csv -o t.lda");
    desk.ok("train a.csv -o b.lda --method boosted --rounds 3");
    desk.ok("train a.csv -o p.lda --priors 1,1,2");
    let before = desk.snapshot();
    for (line, status, words) in [
        ("predict nowhere.lda test", 1, &["nowhere.lda", "no such file"][..]),
        ("learn nowhere.lda test", 1, &["nowhere.lda", "no such file"]),
        ("predict cut.lda test", 1, &["cut.lda"]),
        ("predict test/ash/1.png m.lda", 1, &["1.png", "model"]),
        ("predict m.lda broken.png", 1, &["broken.png"]),
        ("predict m.lda a.csv", 1, &["a.csv", "not an image"]),
        ("predict t.lda test", 1, &["test", "tables"]),
        ("learn m.lda broken.png --label ash", 1, &["broken.png"]),
        ("learn m.lda - --label ash", 1, &["no input"]),
        ("learn t.lda a.csv bad.csv", 1, &["bad.csv", "line 32", "oops"]),
        ("learn b.lda a.csv", 1, &["b.lda", "boosted"]),
        ("forget m.lda ash fir", 1, &["m.lda", "fir", "ash, elm, oak"]),
        ("repair t.lda test -o out", 1, &["t.lda", "robust"]),
        ("repair m.lda test -o a.csv", 1, &["a.csv", "folder"]),
        ("detect m.lda test", 1, &["m.lda", "not a detector"]),
        ("train empty -o new.lda", 1, &["empty", "no PNG"]),
        ("train m.lda -o new.lda", 1, &["m.lda", "model"]),
        ("train bad.csv -o t.lda --force", 1, &["bad.csv", "line 32"]),
        ("train train -o no/new.lda", 1, &["no/new.lda", "no folder"]),
        ("transform t.lda nowhere.csv -o bad.csv", 1, &["nowhere.csv"]),
        ("transform m.lda broken.png -o bad.csv", 1, &["broken.png"]),
        ("info m.lda --report a.csv", 1, &["a.csv", "not a report"]),
        ("train a.csv -o new.lda --components 3", 2, &["--components"]),
        ("learn p.lda a.csv --label yew", 2, &["p.lda", "fixed priors", "new class"]),
        ("learn m.lda test/ash/1.png", 2, &["1.png", "--label"]),
        ("train train -o new.lda --rounds 5", 2, &["--rounds", "boosted"]),
        ("train train -o new.lda --sheet one", 2, &["--sheet", "tables"]),
        ("train train -o new.lda --hypotheses 5", 2, &["--hypotheses", "--repair paper"]),
        ("train a.csv -o new.lda --size 8", 2, &["--size", "images"]),
        ("train a.csv -o new.lda --method boosted --rounds 0", 2, &["rounds"]),
        ("predict t.lda a.csv --false-rejections 5%", 2, &["--false-rejections", "robust"]),
        ("predict m.lda test --smallest 5", 2, &["--smallest", "--detector"]),
        ("eval a.csv", 2, &["--folds"]),
        ("eval t.lda a.csv --groups u", 2, &["--groups", "--folds"]),
        ("eval t.lda a.csv --shrinkage 0.5", 2, &["--shrinkage", "--folds"]),
        ("train-detector train -o new.lda", 2, &["BACKGROUNDS"]),
    ] {
        println!("{line}");
        assert_eq!(desk.run(line).complains(status, words).out, "");
        assert!(desk.snapshot() == before);
    }
}

#[test]
fn a_damaged_image_is_named_and_the_rest_goes_on() {
    let desk = Desk::with_images();
    desk.put("train/elm/0.png", &desk.read("train/ash/1.png")[..200]);
    desk.put("train/elm/.DS_Store", "junk");
    desk.run("train train -o again.lda").complains(3, &["0.png"]);
    assert!(desk.read("again.lda") == desk.read("m.lda"));
    assert_eq!(
        desk.run("predict m.lda train --format json").complains(3, &["0.png"]).records().len(),
        36
    );
    assert_eq!(
        desk.run("eval m.lda train --format json").complains(3, &["0.png"]).records()[0]["skipped"],
        1
    );
    assert_eq!(
        desk.run("learn m.lda train --format json").complains(3, &["0.png"]).records()[0]["learnt"],
        36
    );
    desk.run("transform m.lda train -o shifted.npy").expect(1);
    assert!(!desk.path("shifted.npy").exists());
}

#[test]
fn a_class_that_looks_misspelt_is_pointed_out_once() {
    let desk = Desk::with_tables();
    let learn = || desk.ok("learn t.lda b.csv --label Oak.").err;
    assert!(learn().contains("spelt almost alike") && learn().is_empty());
    desk.put("typed.csv", table(30, 1).replacen("oak", "ｏａｋ", 1));
    assert!(desk.ok("eval --folds 2 typed.csv").err.contains("spelt almost alike"));
}

#[test]
fn standard_input_that_is_no_list_of_paths_is_told_so() {
    let desk = Desk::with_images();
    let run = desk.feed("learn m.lda - --label ash", "test/ash/1.png\na\0b\0\nc\0\n");
    run.complains(3, &["standard input", "one a line"]);
    assert_eq!(desk.record("info m.lda")["samples"], 37);
}

#[test]
fn a_closed_pipe_is_no_failure_and_stops_no_writing() {
    let desk = Desk::with_images();
    for line in ["predict m.lda -", "repair m.lda - -o out", "learn m.lda - --label ash"] {
        let mut child = desk.spawn(line);
        drop(child.stdout.take());
        std::io::Write::write_all(child.stdin.as_mut().unwrap(), b"test\n").unwrap();
        let run = crate::support::Run::from(child.wait_with_output().unwrap()).expect(0);
        assert!(!run.err.contains("error"));
    }
    assert!(desk.path("out/oak/4.mask.png").exists());
    assert_eq!(desk.record("info m.lda")["samples"], 48);
}

#[cfg(target_os = "linux")]
#[test]
fn results_that_cannot_be_written_are_a_failure_unless_a_model_was_saved() {
    let desk = Desk::with_tables();
    desk.shell("fisherline predict t.lda b.csv >/dev/full")
        .complains(1, &["standard output", "space"]);
    desk.shell("fisherline learn t.lda b.csv >/dev/full 2>&1").expect(0);
}

#[test]
fn every_command_has_examples_and_completions() {
    let desk = Desk::new();
    let completions = desk.ok("completions bash").out;
    for command in
        "demo train learn forget predict repair transform eval train-detector detect info"
            .split(' ')
    {
        assert!(
            desk.ok(&format!("{command} --help")).out.contains(&format!("  fisherline {command}"))
        );
        assert!(completions.contains(command));
    }
    desk.run("trian").complains(2, &["trian"]);
}
