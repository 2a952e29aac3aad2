//! Models that earlier releases saved still open, answer the same and go on learning.
//!
//! `fixtures/format-N` holds a file and its recorded answers for each model of [`MODELS`]. A folder
//! is never changed once its format is released. To write those of the current format:
//!
//!     cargo test --release --workspace --test files -- --ignored write_missing_fixtures

use std::fs;
use std::path::PathBuf;

use fisherline_io::{FORMAT_VERSION, ModelFile};

use crate::models::{MODELS, answers, learn_more};

fn folder(version: u32) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(format!("tests/files/fixtures/format-{version}"))
}

/// The answers of the model as it is, and after more learning.
fn record(mut file: ModelFile) -> [Vec<f64>; 2] {
    let before = answers(&file.model).unwrap();
    learn_more(&mut file.model).unwrap();
    [before, answers(&file.model).unwrap()]
}

#[test]
fn every_fixture_gives_its_recorded_answers() {
    for (name, _) in MODELS.iter() {
        assert!(
            folder(FORMAT_VERSION).join(format!("{name}.lda")).exists(),
            "{name} has no fixture"
        );
    }
    let files = (1..=FORMAT_VERSION).flat_map(|version| folder(version).read_dir().unwrap());
    for path in files.map(|entry| entry.unwrap().path()) {
        if path.extension().is_some_and(|extension| extension == "lda") {
            let recorded: [Vec<f64>; 2] =
                serde_json::from_slice(&fs::read(path.with_extension("json")).unwrap()).unwrap();
            let (found, recorded) =
                (record(ModelFile::load(&path).unwrap()).concat(), recorded.concat());
            // Processors round sums differently.
            let is_close = |(found, recorded): (&f64, &f64)| {
                (found - recorded).abs() <= 2e-3 * (1.0 + recorded.abs())
            };
            let agree = found.len() == recorded.len() && found.iter().zip(&recorded).all(is_close);
            assert!(agree && !found.is_empty(), "{}: {found:?}", path.display());
        }
    }
}

#[test]
#[ignore = "writes into the source tree"]
fn write_missing_fixtures() {
    fs::create_dir_all(folder(FORMAT_VERSION)).unwrap();
    for (name, file) in MODELS.iter() {
        let path = folder(FORMAT_VERSION).join(format!("{name}.lda"));
        if !path.exists() {
            let answers = serde_json::to_string(&record(file.clone())).unwrap();
            fs::write(path.with_extension("json"), answers + "\n").unwrap();
            file.create(path).unwrap();
        }
    }
}
