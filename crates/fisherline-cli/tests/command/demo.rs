//! The demo, and the examples in the documentation, which use its files.

use std::fs;
use std::path::Path;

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

/// The commands of a page's `sh` and `console` blocks that run `fisherline`.
fn examples(page: &str) -> Vec<String> {
    let blocks = page.split("\n```").skip(1).step_by(2);
    let scripts =
        blocks.filter_map(|block| block.strip_prefix("sh\n").or(block.strip_prefix("console\n")));
    let joined = scripts.collect::<Vec<_>>().join("\n").replace("\\\n", " ");
    let lines = joined.lines().map(|line| line.trim_start_matches("$ "));
    let runs_it = |line: &&str| line.starts_with("fisherline ") || line.contains("| fisherline ");
    lines
        .filter(runs_it)
        .filter(|line| !line.starts_with("fisherline demo"))
        .map(str::to_owned)
        .collect()
}

#[cfg(unix)]
#[test]
fn the_examples_in_the_documentation_work() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut count = 0;
    for page in pages.chain([root.join("README.md")]).filter(|page| page.is_file()) {
        let examples = examples(&fs::read_to_string(&page).unwrap());
        let Some(desk) = (!examples.is_empty()).then(Desk::with_demo) else { continue };
        for example in examples {
            let run = desk.shell(&example);
            assert_eq!(run.status, Some(0), "{}: {example}\n{}", page.display(), run.err);
            count += 1;
        }
    }
    assert!(count > 10);
}
