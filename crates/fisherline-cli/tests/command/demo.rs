//! The demo.

use std::fs;

use crate::support::{DEMO, Desk, number};

#[test]
fn the_demo_shows_what_repair_is_worth() {
    let desk = Desk::with_demo();
    assert!(DEMO.1.contains("synthetic") && DEMO.1.contains("without repair"));
    let accuracy =
        |model: &str| number(&desk.record(&format!("eval {model} occluded"))["accuracy"]);
    assert!(accuracy("objects.lda") > accuracy("plain.lda").max(0.95));
    assert!(desk.path("report.html").exists() && desk.image("demo.png").shape().width > 600);
}

#[test]
fn the_commands_that_it_prints_make_its_model_again() {
    let desk = Desk::with_demo();
    let model = desk.read("objects.lda");
    fs::remove_file(desk.path("objects.lda")).unwrap();
    let commands = DEMO.1.lines().filter_map(|line| line.strip_prefix("$ fisherline "));
    for command in commands.filter(|command| command.contains("objects.lda")) {
        desk.ok(command);
    }
    assert!(desk.read("objects.lda") == model);
}

#[test]
fn it_keeps_out_of_a_folder_that_is_in_use() {
    let desk = Desk::new();
    desk.put("mine/objects.lda", "precious");
    desk.put("mine/fisherline-demo/report.html", "precious");
    let before = desk.snapshot();
    let mut child = desk.spawn("demo mine");
    let mut lines = std::io::BufRead::lines(std::io::BufReader::new(child.stdout.take().unwrap()));
    assert!(lines.nth(1).unwrap().unwrap().contains("fisherline-demo-2"));
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(before.iter().all(|file| desk.snapshot().contains(file)));
}
