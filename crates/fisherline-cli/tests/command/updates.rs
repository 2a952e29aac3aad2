//! A model survives whatever happens while it learns.

use std::io::{BufRead, BufReader, Write};
use std::process::Child;
use std::time::Instant;

use crate::support::{Desk, Run};

/// Starts a `learn` from standard input, and returns once it has learnt one image.
fn midway(desk: &Desk) -> Child {
    let mut child = desk.spawn("learn m.lda - --label ash --format json");
    child.stdin.as_mut().unwrap().write_all(b"test/ash/1.png\n").unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    child
}

#[test]
fn ctrl_c_saves_what_was_learnt_and_says_so() {
    let desk = Desk::with_images();
    let mut child = midway(&desk);
    let _still_open = child.stdin.take();
    desk.shell(&format!("kill -INT {}", child.id())).expect(0);
    let run = Run::from(child.wait_with_output().unwrap()).expect(130);
    assert!(
        run.err.contains("saved 1 image in m.lda, up to and including test/ash/1.png"),
        "{}",
        run.err
    );
    assert_eq!(desk.record("info m.lda")["samples"], 37);
}

#[test]
fn updates_wait_their_turn_and_all_are_kept() {
    let desk = Desk::with_images();
    let first = midway(&desk);
    let mut others: Vec<_> =
        (0..5).map(|n| desk.spawn(&format!("learn m.lda test/elm --label new{n}"))).collect();
    for child in &mut others {
        let mut line = String::new();
        BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        assert!(line.contains("waiting"), "{line}");
    }
    assert_eq!(desk.record("info m.lda")["samples"], 36);
    for child in [first].into_iter().chain(others) {
        Run::from(child.wait_with_output().unwrap()).expect(0);
    }
    let facts = desk.record("info m.lda");
    assert!(facts["samples"] == 57 && facts["classes"] == 8, "{facts}");
}

#[test]
fn a_kill_at_any_moment_leaves_the_old_model_or_the_new() {
    let desk = Desk::with_images();
    let (old, files, started) = (desk.read("m.lda"), desk.snapshot().len(), Instant::now());
    desk.ok("learn m.lda test");
    let (new, duration) = (desk.read("m.lda"), started.elapsed());
    for step in 0..30 {
        desk.put("m.lda", &old);
        let mut child = desk.spawn("learn m.lda test");
        std::thread::sleep(duration * step / 25);
        child.kill().unwrap();
        child.wait().unwrap();
        assert!([&old, &new].contains(&&desk.read("m.lda")));
    }
    desk.ok("learn m.lda test");
    assert_eq!(desk.snapshot().len(), files, "no lock or draft is left");
}

#[test]
fn a_disk_that_fills_up_leaves_the_old_model() {
    let desk = Desk::with_images();
    let before = desk.snapshot();
    for blocks in [0, 1, 16] {
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; fisherline learn m.lda test");
        desk.shell(&script).complains(1, &["m.lda", "too large"]);
        assert!(desk.snapshot() == before);
    }
}
