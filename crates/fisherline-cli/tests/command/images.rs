//! Training, learning and recognising on images.

use std::io::{BufRead, BufReader, Write};

use fisherline::{Image, Samples, Shape};
use serde_json::{Value, json};

use crate::support::{CLASSES, Desk, SIDE, grey, number, pattern, waves};

/// True in a band across the top third.
fn band() -> Vec<bool> {
    (0..SIDE * SIDE).map(|pixel| (2..11).contains(&(pixel / SIDE))).collect()
}

fn occluded(class: usize) -> Image<'static> {
    let levels = waves(class, 50).into_iter().zip(band());
    grey(levels.map(|(level, hidden)| if hidden { 255 } else { level }).collect())
}

#[test]
fn every_method_learns_image_folders() {
    let desk = Desk::with_images();
    for method in
        ["robust", "robust --repair off", "robust --repair paper", "exact", "boosted --rounds 10"]
    {
        desk.ok(&format!("train train --force -o m.lda --method {method}"));
        let figures = desk.record("eval m.lda test");
        assert_eq!(
            (&figures["samples"], &figures["accuracy"]),
            (&json!(12), &json!(1.0)),
            "{method}"
        );
        let run = desk.run("predict m.lda test/oak/1.png gone.png test/ash/1.png --format json");
        let answers = run.complains(3, &["gone.png"]).records();
        assert!(
            answers[0]["input"] == "test/oak/1.png" && answers[1]["label"] == "ash",
            "{method}"
        );
        assert!(desk.record("transform m.lda test/elm/1.png")["ld1"].is_f64());
        assert_eq!(desk.record("info m.lda")["images"], "32×32 grey");
    }
}

#[test]
fn folders_patterns_and_manifests_give_the_same_model() {
    let desk = Desk::with_images();
    let mut manifest = String::new();
    for (class, view) in CLASSES.iter().flat_map(|class| (1..=12).map(move |view| (class, view))) {
        desk.put(&format!("flat/{class}_{view}"), desk.read(&format!("train/{class}/{view}.png")));
        manifest += &format!("train/{class}/{view}.png;{class}\n");
    }
    desk.put("list.txt", manifest);
    desk.ok("train flat --label-pattern ^(.*)_ -o flat.lda");
    desk.ok("train list.txt -o list.lda");
    assert!(
        desk.read("flat.lda") == desk.read("m.lda") && desk.read("list.lda") == desk.read("m.lda")
    );
}

#[test]
fn a_stranger_is_unknown_until_it_is_learnt_and_again_once_forgotten() {
    let desk = Desk::with_images();
    (0..9).for_each(|view| desk.put_image(&format!("yew/{view}.png"), &pattern(4, view)));
    desk.put_image("query.png", &pattern(4, 20));
    assert_eq!(desk.record("predict m.lda query.png")["label"], Value::Null);
    assert!(desk.ok("predict m.lda query.png").out.contains("(unknown)"));
    assert!(desk.record("predict m.lda query.png --false-rejections 0")["label"].is_string());

    let lesson = desk.record("learn m.lda yew --label yew");
    assert_eq!((&lesson["learnt"], &lesson["new_classes"]), (&json!(9), &json!(1)));
    assert_eq!(desk.record("predict m.lda query.png")["label"], "yew");
    assert_eq!(desk.record("forget m.lda yew")["classes"], 3);
    assert_eq!(desk.record("predict m.lda query.png")["label"], Value::Null);
}

#[test]
fn repair_finds_an_occluder_and_restores_what_was_behind_it() {
    let desk = Desk::with_images();
    desk.put_image("in.png", &occluded(1));
    let answer = desk.record("predict m.lda in.png");
    assert_eq!(answer["label"], "elm");
    assert!((0.2..0.45).contains(&number(&answer["set_aside"])), "{answer}");

    desk.ok("repair m.lda in.png -o out");
    let (restored, mask) = (desk.image("out/in.repaired.png"), desk.image("out/in.mask.png"));
    let (Samples::U8(restored), Samples::U8(mask)) = (restored.samples(), mask.samples()) else {
        panic!()
    };
    let wrong =
        mask.iter().zip(band()).filter(|&(&level, hidden)| (level == 255) != hidden).count();
    let error: u32 = restored.iter().zip(waves(1, 50)).map(|(a, b)| u32::from(a.abs_diff(b))).sum();
    assert!(wrong < SIDE * SIDE / 8 && error < 8 * (SIDE * SIDE) as u32, "{wrong} {error}");
}

#[test]
fn a_mask_file_a_mask_folder_and_alpha_mean_the_same() {
    let desk = Desk::with_images();
    let mask = grey(band().iter().map(|&hidden| 255 * u8::from(hidden)).collect());
    desk.put_image("masks/in.png", &mask);
    desk.put_image("in.png", &occluded(2));
    desk.put_image("alpha.png", &pattern(2, 50).with_missing(band()).unwrap());
    let coordinates = |words: &str| desk.record(&format!("transform m.lda {words}"))["ld1"].clone();
    assert_eq!(coordinates("in.png --mask masks/in.png"), coordinates("alpha.png"));
    assert_eq!(coordinates("in.png --mask masks"), coordinates("alpha.png"));
    desk.run("predict m.lda alpha.png --mask masks")
        .complains(1, &["masks", "alpha.png", "does not exist"]);
}

#[test]
fn another_aspect_ratio_is_fitted_and_noted_once() {
    let desk = Desk::with_images();
    let middle = waves(2, 7)[4 * SIDE..28 * SIDE].to_vec();
    desk.put_image("wide.png", &Image::new(Shape::grey(SIDE, 24), middle).unwrap());
    let run = desk.ok("predict m.lda wide.png wide.png --format json");
    assert_eq!(run.records()[1]["label"], "oak");
    assert_eq!(run.err.matches("aspect ratio").count(), 1);
}

#[test]
fn large_photographs_are_reduced_and_still_recognised() {
    let desk = Desk::new();
    for (class, view) in (0..2).flat_map(|class| (0..4).map(move |view| (class, view))) {
        let small = waves(class, view);
        let levels: Vec<_> =
            (0..320 * 320).map(|pixel| small[pixel / 3200 * SIDE + pixel % 320 / 10]).collect();
        desk.put_image(
            &format!("big/{class}/{view}.png"),
            &Image::new(Shape::grey(320, 320), levels).unwrap(),
        );
    }
    assert_eq!(desk.record("train big -o m.lda")["images"], "128×128 grey");
    assert_eq!(desk.record("train big -o small.lda --size 24")["images"], "24×24 grey");
    assert_eq!(desk.record("eval small.lda big")["accuracy"], 1.0);
}

#[test]
fn a_set_larger_than_the_first_batch_is_learnt_whole() {
    let desk = Desk::with_images();
    let line = |at: usize| format!("train/{0}/{1}.png,{0}\n", CLASSES[at % 3], at / 3 % 12 + 1);
    desk.put("many.csv", (0..2100).map(line).collect::<String>());
    assert_eq!(desk.record("train many.csv --size 8 -o many.lda")["samples"], 2100);
    assert_eq!(desk.record("info many.lda")["samples"], 2100);
    assert_eq!(desk.record("eval many.lda test")["accuracy"], 1.0);
}

#[test]
fn each_path_on_standard_input_is_answered_before_the_next_is_sent() {
    let desk = Desk::with_images();
    let mut child = desk.spawn("predict m.lda - --format json");
    let mut questions = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut ask = |line: &str| -> Value {
        questions.write_all(line.as_bytes()).unwrap();
        serde_json::from_str(&answers.next().unwrap().unwrap()).unwrap()
    };
    assert_eq!(ask("test/oak/1.png\n")["label"], "oak");
    std::fs::remove_file(desk.path("m.lda")).unwrap();
    assert!(ask("nowhere.png\n")["error"].as_str().unwrap().contains("no such file"));
    assert_eq!(ask("\ntest/ash/2.png\r\n")["label"], "ash");
    assert_eq!(ask("\u{feff}\"test/elm/2.png\" \n")["label"], "elm");
    drop(questions);
    assert_eq!(child.wait().unwrap().code(), Some(3));
}

#[cfg(unix)]
#[test]
fn an_image_comes_through_a_pipe() {
    let desk = Desk::with_images();
    let run = desk.shell("cat test/oak/1.png | fisherline predict m.lda /dev/stdin --format json");
    assert_eq!(run.expect(0).records()[0]["nearest"], "oak");
}

#[test]
fn labels_that_the_model_lacks_count_as_mistakes() {
    let desk = Desk::with_images();
    (0..4).for_each(|view| desk.put_image(&format!("test/yew/{view}.png"), &pattern(4, view)));
    let figures = desk.record("eval m.lda test --report r.html");
    assert_eq!((&figures["accuracy"], &figures["strangers_rejected"]), (&json!(0.75), &json!(1.0)));
    assert_eq!(desk.records("eval m.lda test --per-class")[3]["recall"], 0.0);
}

#[test]
fn images_are_cross_validated() {
    let desk = Desk::with_images();
    let figures = desk.record("eval --folds 3 train --contiguous --report r.html");
    assert_eq!((&figures["samples"], &figures["accuracy"]), (&json!(36), &json!(1.0)));
    assert!(String::from_utf8(desk.read("r.html")).unwrap().contains("oak"));
}

#[test]
#[ignore = "needs ffmpeg"]
fn needs_ffmpeg_to_learn_and_name_the_frames_of_a_video() {
    let desk = Desk::with_images();
    (0..10).for_each(|view| desk.put_image(&format!("yew/{view}.png"), &pattern(4, view)));
    desk.shell("ffmpeg -loglevel error -i yew/%d.png -c:v ffv1 clip.mkv").expect(0);
    assert_eq!(desk.record("learn m.lda clip.mkv --label yew")["learnt"], 10);
    let answers = desk.records("predict m.lda clip.mkv --every 4");
    let seen: Vec<_> =
        answers.iter().map(|answer| json!([answer["frame"], answer["nearest"]])).collect();
    assert_eq!(json!(seen), json!([[0, "yew"], [4, "yew"], [8, "yew"]]));
}
