//! Detectors, alone and in front of a recogniser, on the demo's scenes.

use fisherline::{Image, Shape};
use serde_json::Value;

use crate::support::{Desk, number};

#[test]
fn the_detector_finds_the_toys_and_the_recogniser_names_them() {
    let desk = Desk::with_demo();
    let figures = desk.record("eval finder.lda scenes.csv --report r.html");
    assert!(figures["objects"] == 32 && number(&figures["average_precision"]) > 0.95, "{figures}");
    let figures =
        &desk.run("eval photos.lda scenes.csv --detector finder.lda --format json").records()[0];
    assert!(
        number(&figures["samples"]) >= 30.0 && number(&figures["accuracy"]) > 0.85,
        "{figures}"
    );
}

#[test]
fn every_box_of_a_table_is_an_image_of_its_own() {
    let desk = Desk::with_demo();
    // With bare names, whose folder has to be found.
    let boxes = String::from_utf8(desk.read("scenes.csv")).unwrap().replace("scenes/", "");
    desk.put("set/boxes.csv", boxes);
    std::fs::rename(desk.path("scenes"), desk.path("set/images")).unwrap();
    for command in ["predict", "transform"] {
        assert_eq!(desk.records(&format!("{command} photos.lda set/boxes.csv")).len(), 32);
    }
}

#[test]
fn sizes_and_false_alarms_limit_the_boxes_that_are_drawn() {
    let desk = Desk::with_demo();
    let boxes = desk.records("detect finder.lda scenes/2.png --draw out");
    let drawing = desk.image(boxes[0]["drawing"].as_str().unwrap());
    assert!(
        drawing.shape() == desk.image("scenes/2.png").shape()
            && drawing != desk.image("scenes/2.png")
    );
    let bold = desk.records("detect finder.lda scenes/2.png --false-alarms 50");
    assert!(boxes.len() >= 4 && bold.len() >= boxes.len());
    assert_eq!(desk.records("detect finder.lda scenes/2.png --smallest 200").len(), 0);
    desk.run("detect finder.lda scenes --smallest 90 --largest 30").complains(2, &["largest"]);
}

#[test]
fn an_image_without_objects_is_no_error_but_teaches_nothing() {
    let desk = Desk::with_demo();
    desk.put_image("dot.png", &Image::new(Shape::grey(3, 3), vec![9_u8; 9]).unwrap());
    assert_eq!(desk.records("detect finder.lda dot.png").len(), 0);
    assert_eq!(desk.feed("detect finder.lda - --format json", "dot.png\n").records().len(), 1);
    assert_eq!(
        desk.record("predict photos.lda dot.png --detector finder.lda").get("label"),
        Some(&Value::Null)
    );
    desk.run("learn photos.lda dot.png --label dot --detector finder.lda")
        .complains(1, &["dot.png", "nothing"]);
    desk.run("predict finder.lda dot.png").complains(1, &["finder.lda", "detect"]);
}

#[test]
fn a_detector_is_trained_from_crops() {
    let desk = Desk::with_demo();
    let summary =
        desk.record("train-detector train backgrounds -o crops.lda --rounds 12 --window 20");
    assert!(summary["positives"] == 96 && summary["window"] == "20×20", "{summary}");
    assert!(number(&desk.record("eval crops.lda scenes.csv")["average_precision"]) > 0.5);
}

#[test]
#[ignore = "needs ffmpeg"]
fn needs_ffmpeg_to_detect_in_a_video() {
    let desk = Desk::with_demo();
    desk.shell("ffmpeg -loglevel error -i scenes/%d.png -frames:v 3 -c:v ffv1 clip.mkv").expect(0);
    let in_video = desk.records("detect finder.lda clip.mkv --draw out");
    let in_stills = desk.records("detect finder.lda scenes/1.png scenes/2.png scenes/3.png");
    let lefts = |boxes: &[Value]| boxes.iter().map(|found| number(&found["x"])).collect::<Vec<_>>();
    assert_eq!(lefts(&in_video), lefts(&in_stills));
    assert!(desk.path("out/clip/000002.boxes.png").exists());
}
